/* Parallel parsing against a parser that takes one byte at a time. */
#include "tests/unit/mapper/input_support.h"

#include <inttypes.h>

#define FIELDS 3

struct reference {
    const char *at;
    uint64_t line;
    struct buffer records;
    uint64_t rejected;
    uint64_t fatal_line; /* 0 for none */
};

static char next_byte(struct reference *r)
{
    const char *at = r->at++;
    r->line += *at == '\n' || (*at == '\r' && at[1] != '\n' && strncmp(at, "\r\r\n", 3) != 0);
    return *at;
}

struct reference_row {
    struct buffer text;
    size_t count;
    bool has_content, misquoted, spans_lines, unclosed;
};

static void reference_quoted(struct reference *r, struct reference_row *row)
{
    buffer_append_byte(&row->text, '<');
    for (r->at++; *r->at && (*r->at != '"' || r->at[1] == '"');) {
        r->at += *r->at == '"';
        row->spans_lines |= *r->at == '\n' || *r->at == '\r';
        row->has_content |= *r->at != ' ';
        buffer_append_byte(&row->text, (uint8_t)next_byte(r));
    }
    buffer_append_byte(&row->text, '>');
    row->unclosed = !*r->at;
    for (r->at += !row->unclosed; !strchr(",\r\n", *r->at); r->at++)
        row->misquoted |= *r->at != ' ';
}

static void reference_row(struct reference *r, struct reference_row *row)
{
    for (;; r->at++) {
        if (row->count++)
            buffer_append_byte(&row->text, '|');
        if (*r->at == '"')
            reference_quoted(r, row);
        for (; !strchr(",\r\n", *r->at); r->at++) {
            row->has_content |= *r->at != ' ';
            buffer_append_byte(&row->text, (uint8_t)*r->at);
        }
        if (*r->at != ',')
            break;
    }
    if (*r->at)
        next_byte(r);
}

static struct reference parse_slowly(const char *text, uint64_t first_line)
{
    struct reference r = {.at = text, .line = first_line};
    while (*r.at && !r.fatal_line) {
        struct reference_row row = {0};
        uint64_t line = r.line;
        reference_row(&r, &row);
        bool good = row.count == FIELDS && !row.misquoted;
        if (row.unclosed || (!good && row.spans_lines))
            r.fatal_line = line;
        else if (good && row.has_content)
            buffer_printf(&r.records, "%" PRIu64 ": %s\n", line, buffer_string(&row.text));
        else
            r.rejected += row.has_content || row.misquoted;
        buffer_release(&row.text);
    }
    return r;
}

#define PICK(seed, choices) (choices)[random_below(seed, COUNT_OF(choices))]

static void add_field(uint64_t *seed, struct buffer *out, bool wild)
{
    static const char *const bare[] = {
        "x", "5\" snow", " ", "12.5", "é", "w\"\"", "a longer stretch of text"};
    static const char *const inner[] = {"x", ",",         "\"\"",           "\n", "\r\n", "\r",
                                        " ", "\n1,2,3\n", "yyyyyyyyyyyyyyy"};
    static const char *const junk[] = {"\"", ",", "\"x\"y", "\n", "\"a\" "};
    bool quoted = random_below(seed, 3) == 0;
    size_t pieces = random_below(seed, 200) ? random_below(seed, 4) : random_below(seed, 6000);
    buffer_append_string(out, quoted ? "\"" : "");
    while (pieces-- > 0)
        buffer_append_string(out, quoted ? PICK(seed, inner) : PICK(seed, bare));
    buffer_append_string(out, quoted ? "\"" : "");
    if (wild && random_below(seed, 40) == 0)
        buffer_append_string(out, PICK(seed, junk));
}

static void add_rows(uint64_t *seed, struct buffer *out, size_t size, bool wild)
{
    static const char *const ends[] = {"\n", "\n", "\r\n", "\r", "\r\r\n", "\n\n", "\r\r\r\n"};
    while (out->len < size) {
        buffer_append_string(out, PICK(seed, ends));
        for (int i = 0; i < FIELDS; i++) {
            buffer_append_string(out, i ? "," : "");
            add_field(seed, out, wild);
        }
    }
    buffer_append_string(out, random_below(seed, 2) ? PICK(seed, ends) : "");
}

static void check_against_reference(uint64_t seed, size_t size, size_t smallest_chunk, bool wild)
{
    static const char header[] = "one,two,three\n";
    struct buffer text = {0};
    buffer_printf(&text, "%s1,2,3", header);
    add_rows(&seed, &text, size, wild);
    struct reference expected = parse_slowly(buffer_string(&text) + strlen(header), 2);
    const char *path = put_file("input", buffer_bytes(&text));

    for (size_t chunk = smallest_chunk, round = 0; round < 4; round++, chunk *= 6) {
        struct trial trial = {
            .spec = {COLUMNS(WANT("one"), WANT("two"))},
            .chunk_size = chunk + random_below(&seed, chunk),
            .threads = 1 + (int)random_below(&seed, chunk < 30 ? 1 : 4),
            .max_rejects = "100%",
        };
        struct transcript t = read_path(path, trial);
        if (expected.fatal_line) {
            char *words = memory_format("line %" PRIu64 ": a quote opens", expected.fatal_line);
            cr_assert(t.rc < 0 && strstr(t.err.text, words), "%s, not %s", t.err.text, words);
            cr_assert(!strncmp(t.records, buffer_string(&expected.records), expected.records.len));
            free(words);
        } else {
            cr_assert_eq(t.rc, 0, "%s", t.err.text);
            cr_assert(!strcmp(t.records, buffer_string(&expected.records)));
            cr_assert_eq(t.result.records.rejected, expected.rejected);
            cr_assert(digest_equal(t.digest, digest_of(buffer_bytes(&text))));
        }
    }
    buffer_release(&expected.records);
    buffer_release(&text);
}

static void check_many(void)
{
    for (uint64_t seed = 1; seed <= 150; seed++)
        check_against_reference(seed, 20 * seed, 1, seed % 2);
    /* Only what lies past the head is fetched by offset. */
    check_against_reference(1000, 2 * MAX_HEAD_SIZE, 2000, false);
}

Test(input_chunks, any_chunk_size_gives_the_sequential_parse)
{
    check_many();
}

Test(input_chunks, and_so_does_the_portable_code)
{
    scan_use_portable_code();
    check_many();
}

Test(input_chunks, an_unclosed_quote_is_fatal_at_the_record_limit)
{
    struct buffer text = {0};
    buffer_append_string(&text, "a,b\n1,2\n3,\"open\n");
    while (text.len < 3 * MIB)
        buffer_append_string(&text, "5,6\n");
    struct trial trial = {.record_limit = 100 * KIB, .threads = 3, .max_rejects = "100%"};
    struct transcript t = read_bytes(buffer_bytes(&text), trial);
    struct error err = t.err;
    assert_fails(t.rc, "line 3: the record is larger than 100");
    assert_fails(t.rc, "close the quote");
    cr_assert_str_eq(t.records, "2: 1|2\n");
    buffer_release(&text);
}

Test(input_chunks, the_record_limit_is_exact)
{
    struct trial trial = {.record_limit = 10};
    expect_records("a,b\n1234,67890\r\r\n5,6", trial, "2: 1234|67890\n3: 5|6\n");
    expect_failure("a,b\n1,2\n1234,678901\n5,6\n", trial, "line 3: the record is larger");
}

Test(input_chunks, the_field_limit_is_exact)
{
    for (int fields = MAX_FIELDS; fields <= MAX_FIELDS + 1; fields++) {
        struct buffer text = {0};
        buffer_append_string(&text, "a,b\n1,2\n1");
        for (int i = 1; i < fields; i++)
            buffer_append_string(&text, ",1");
        struct transcript t = read_bytes(buffer_bytes(&text), (struct trial){0});
        struct error err = t.err;
        assert_fails(t.rc, fields == MAX_FIELDS ? "has 32768 fields"
                                                : "line 3: the record has more than 32,768");
        buffer_release(&text);
    }
}
