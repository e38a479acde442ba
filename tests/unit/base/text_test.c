#include "base/text.h"

#include "base/memory.h"
#include "tests/unit/support.h"

Test(text, escapes_as_hbase_does_and_back)
{
    struct buffer escaped = {0};
    text_escape(&escaped, bytes_of("a\0\\~\x7F\xC3", 6));
    cr_assert_str_eq(buffer_string(&escaped), "a\\x00\\x5C~\\x7F\\xC3");

    struct buffer raw = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        uint8_t original[40];
        random_fill(&seed, original, sizeof original);
        escaped.len = raw.len = 0;
        text_escape(&escaped, bytes_of(original, sizeof original));
        text_unescape(&raw, buffer_bytes(&escaped));
        cr_assert(bytes_equal(buffer_bytes(&raw), bytes_of(original, sizeof original)));
    }
    raw.len = 0;
    text_unescape(&raw, bytes_of_string("\\x6a\\n\\x4"));
    cr_assert_str_eq(buffer_string(&raw), "j\\n\\x4");
    buffer_release(&escaped);
    buffer_release(&raw);
}

Test(text, keeps_control_of_the_terminal)
{
    cr_assert_str_eq(text_quote(bytes_of_string("\x1B[2J\xC2\x9B 北京\xFF")).text,
                     "\"\\x1B[2J\\xC2\\x9B 北京\\xFF\"");
    char long_text[500];
    memset(long_text, 1, sizeof long_text);
    struct phrase clipped = text_quote(bytes_of(long_text, sizeof long_text));
    cr_assert_eq(strlen(clipped.text), 85);
    cr_assert_str_eq(clipped.text + 81, "...\"");
}

Test(text, knows_utf8)
{
    const char *const invalid[] = {"\x80",     "\xC0\x80",         "\xE0\x9F\xBF", "\xED\xA0\x80",
                                   "\xE4\xB8", "\xF4\x90\x80\x80", "\xF8\x88\x80", "\xC3("};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        cr_assert_eq(text_utf8_prefix(bytes_of_string(invalid[i])), 0, "case %zu", i);
    cr_assert_eq(text_utf8_prefix(bytes_of_string("12345678é😀\xF4\x8F\xBF\xBF\xE9t")), 18);
}

Test(text, reads_and_writes_amounts)
{
    uint64_t size;
    cr_assert(text_parse_size("256M", &size) && size == 256 * MIB);
    cr_assert(text_parse_size("1.5gib", &size) && size == 1536 * MIB);
    cr_assert(text_parse_size("65536", &size) && size == 65536);
    const char *const invalid[] = {"", "M", "-1", "1X", "1e3", "0x10", "nan", "9999999999T"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        cr_assert_not(text_parse_size(invalid[i], &size), "%s", invalid[i]);
    cr_assert_str_eq(text_size(512).text, "512 B");
    cr_assert_str_eq(text_size(1536 * KIB).text, "1.5 MiB");
    cr_assert_str_eq(text_count(1234567).text, "1,234,567");
    cr_assert_str_eq(text_count(999).text, "999");
}

Test(text, suggests_only_near_misses)
{
    const char *const names[] = {"table", "type", "compression"};
    cr_assert_str_eq(text_suggest("tabel", names, 3).text, "; did you mean \"table\"?");
    cr_assert_str_eq(text_suggest("COMPRESION", names, 3).text, "; did you mean \"compression\"?");
    cr_assert_str_eq(text_suggest("key", names, 3).text, "");
}
