#include "base/memory.h"
#include "schema/lookup.h"
#include "tests/unit/schema/support.h"

static struct bytes made(const char *shape, const char *types, const char *const *words)
{
    struct error err;
    struct key_layout key = typed_key(shape, types);
    const struct bytes *row = row_of(&key, words, &err);
    cr_assert(row, "%s", err.text);
    return *row;
}

static void assert_refused(const char *shape, const char *types, const char *const *words,
                           const char *reason)
{
    struct error err;
    struct key_layout key = typed_key(shape, types);
    assert_fails(row_of(&key, words, &err) ? 0 : -1, reason);
    cr_assert_eq(err.code, ERROR_REFUSED);
}

Test(key, lists_are_laid_out_as_phoenix_does)
{
    static const char *const cases[][3] = {
        {"i", "1", "80000001"},
        {"s", "-1", "7fff"},
        {"b", "true", "01"},
        {"d", "0", "8000000000000001"},
        {"d", "-1", "4010000000000000"},
        {"f", "1", "bf800001"},
        {"c", "0", "80"},
        {"c", "100", "c202"},
        {"c", "0.05", "c006"},
        {"c", "12.50", "c10d33"},
        {"c", "-12.5", "3e593366"},
        {"c", "-0.001", "405b66"},
        {"m", "1969-12-31T23:59:59.999Z", "7fffffffffffffff"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_text(hex_of(made("a", cases[i][0], WORDS(cases[i][1]))), cases[i][2]);
    assert_text(hex_of(made("a,b,c", "tst", WORDS("A", "1", "B"))), "4100800142");
    assert_text(hex_of(made("-a,-b", "st", WORDS("1", "A"))), "7ffebeff");

    struct error err;
    struct key_layout salted = typed_key("a", "t");
    salted.salt = 10;
    assert_text(hex_of(*row_of(&salted, WORDS("KSFO"), &err)), "084b53464f");
}

Test(key, refuses_what_it_cannot_hold)
{
    assert_refused("a,b", "tt", WORDS("x", ""), "key field b is empty");
    assert_refused("a", "d", WORDS("NaN"), "finite");
    assert_refused("a", "c", WORDS("1e126"), "1e126");
    assert_refused("{a|pad:2}", "i", WORDS("100"), "too long for pad:2");
    assert_refused("{a|desc}", "m", WORDS("1969-01-01"), "before 1970");
    assert_refused("a", "t", WORDS(arena_format(test_arena(), "%32768d", 0)), "at most 32767");

    struct error err;
    struct buffer out = {0};
    struct key_layout key = typed_key("a,b", "tt");
    struct value zero = value_of_string(TYPE_TEXT, parsed(TYPE_BYTES, "12345678\\x00").bytes);
    assert_fails(key_append(&key, (const struct value *[]){&zero, &zero}, &out, &err), "zero byte");
    buffer_release(&out);
    key = key_shape("a,b");
    key.fields[0].type = TYPE_BYTES;
    assert_fails(key_bind(&key, &err), "must come last");
}

static struct key_layout random_list(uint64_t *state)
{
    struct error err;
    struct key_layout key = {0};
    for (size_t i = 0, count = 1 + random_below(state, 4); i < count; i++) {
        enum value_type type = (enum value_type)random_below(state, TYPE_COUNT);
        type = type == TYPE_BYTES && i + 1 < count ? TYPE_TEXT : type;
        key_add_part(&key, arena_format(test_arena(), "f%zu", i),
                     type != TYPE_BYTES && random_below(state, 2), test_arena());
        key.fields[i].type = type;
    }
    assert_ok(key_bind(&key, &err));
    return key;
}

Test(key, lists_sort_by_value_and_read_back)
{
    uint64_t state = 1;
    struct error err;
    struct buffer rows[2] = {0};
    struct buffer room = {0};
    for (int round = 0; round < 20000; round++) {
        struct key_layout key = random_list(&state);
        struct value values[2][4];
        const struct value *pointers[2][4];
        int order = 0;
        for (size_t i = 0; i < key.field_count; i++) {
            values[0][i] = random_value(&state, key.fields[i].type);
            values[1][i] =
                random_below(&state, 3) ? random_value(&state, key.fields[i].type) : values[0][i];
            pointers[0][i] = &values[0][i];
            pointers[1][i] = &values[1][i];
            if (!order)
                order = value_compare(&values[0][i], &values[1][i]) *
                        (key.parts[i].descending ? -1 : 1);
        }
        rows[0].len = rows[1].len = 0;
        bool ok = key_append(&key, pointers[0], &rows[0], &err) == 0 &&
                  key_append(&key, pointers[1], &rows[1], &err) == 0;
        int found = bytes_compare(buffer_bytes(&rows[0]), buffer_bytes(&rows[1]));
        ok = ok && (found < 0) == (order < 0) && (found > 0) == (order > 0) &&
             key_decode(&key, buffer_bytes(&rows[0]), &room, values[1]);
        for (size_t i = 0; ok && i < key.field_count; i++)
            ok = !value_compare(&values[0][i], &values[1][i]);
        if (!ok)
            cr_assert_fail("%s: %s", key_describe(&key, test_arena()),
                           hex_of(buffer_bytes(&rows[0])));

        random_fill(&state, rows[1].data, rows[1].len);
        key_decode(&key, buffer_bytes(&rows[1]), &room, values[1]);
    }
    buffer_release(&rows[0]);
    buffer_release(&rows[1]);
    buffer_release(&room);
}

/* Hashes and reversals were printed by the Java in docs/types.md. */
Test(template, filters_make_what_java_makes)
{
    static const char *const cases[][4] = {
        {"{a|bucket:1000}-{a|md5:32}", "t", "KSFO", "337-c737909200c061d86dc7275e2d5b19c3"},
        {"{a|bucket:1000}", "t", "polygenelubricants", "352"}, /* hashes to Integer.MIN_VALUE */
        {"{a|bucket:1000}{a|reverse}", "t", "a\U0001F600\u00E9",
         "829\\xC3\\xA9\\xF0\\x9F\\x98\\x80a"},
        {"{a|bucket:1000}-{a|md5:3}", "l", "+01234567890123", "999-ee7"},
        {"{a|bytes|bucket:1000|pad:4}", "l", "-5", "0357"},
        {"{a|pad:5}", "i", "-12", "-0012"},
        {"{a|pad:5}", "t", "ab", "000ab"},
        {"{a|desc}", "m", "1970-01-01 00:00:01", "9223372036854774807"},
        {"{a|millis}", "m", "1969-12-31 23:59:59", "-1000"},
        {"{a|date:%Y%m%d %T.%L %j}", "m", "1763-02-01 03:04:05.006", "17630201 03:04:05.006 032"},
        {"{a}", "m", "2020-01-01 01:00+01", "2020-01-01T00:00:00Z"},
        {"{a}", "c", "+01.500", "1.5"},
        {"{a}", "d", "1e2", "100"},
        {"{{{ a | bytes }}}\\x00", "s", "258", "{\\x01\\x02}\\x00"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_text(escaped(made(cases[i][0], cases[i][1], WORDS(cases[i][2]))), cases[i][3]);
}

Test(template, mistakes_are_named)
{
    static const char *const cases[][2] = {
        {"{a", "never closed"},          {"a}", "closes nothing"},
        {"{}", "names no field"},        {"{a|pda:3}", "not a filter"},
        {"{a|pad}", "needs a number"},   {"{a|md5:33}", "1 to 32"},
        {"{a|desc:1}", "takes nothing"}, {"{a|millis}", "needs a timestamp"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        struct text_template *t = template_parse(cases[i][0], test_arena(), &err);
        assert_fails(t ? template_bind(t, &err) : -1, cases[i][1]);
    }
}

static const char *read_back(const char *shape, const char *types, const char *const *words)
{
    struct key_layout key = typed_key(shape, types);
    struct buffer room = {0};
    struct value values[KEY_MAX_FIELDS];
    bool ok = key_decode(&key, made(shape, types, words), &room, values);
    const char *text = ok ? "" : "ambiguous";
    for (size_t i = 0; ok && i < key.field_count; i++)
        text = arena_format(test_arena(), "%s[%s]", text, shown(&values[i]));
    buffer_release(&room);
    return text;
}

Test(template, reads_back_only_what_is_certain)
{
    assert_text(read_back("{a}-{b}-{c}", "ttt", WORDS("x", "y", "z")), "[x][y][z]");
    assert_text(read_back("{a}-{b}-{c}", "ttt", WORDS("x", "y-y", "z")), "ambiguous");
    assert_text(read_back("{a}_{b}", "tl", WORDS("x_1", "2")), "[x_1][2]");
    assert_text(read_back("{a}-{b}", "im", WORDS("-1", "2020-01-01")),
                "[-1][2020-01-01T00:00:00Z]");
    assert_text(read_back("{a|md5:2}{b|reverse}{c|desc}", "ttm", WORDS("x", "abc", "2020-01-01")),
                "[(missing)][abc][2020-01-01T00:00:00Z]");
    assert_text(read_back("{a|bucket:16|pad:2}{b|date:%Y%m%d}{a|pad:4}", "im",
                          WORDS("7", "2020-01-02 03:04")),
                "[7][2020-01-02T00:00:00Z]");
    assert_text(read_back("{a|bytes}{b}", "dt", WORDS("1.5", "x")), "[1.5][x]");

    struct key_layout touching = typed_key("{a}{b}", "tl");
    cr_assert_eq(key_readable_fields(&touching), 0);
}

Test(template, a_key_that_loses_an_indexed_field_is_refused)
{
    struct error err;
    struct buffer room = {0};
    struct key_layout key = typed_key("{a}-{b|date:%Y}", "tm");
    struct value a = parsed(TYPE_TEXT, "x");
    struct value b = parsed(TYPE_TIMESTAMP, "2020-05-06");
    const struct value *values[] = {&a, &b};
    assert_ok(key_check_reads_back(&key, bytes_of_string("x-2020"), values, 1, &room, &err));
    assert_fails(key_check_reads_back(&key, bytes_of_string("x-2020"), values, 2, &room, &err),
                 "needs b");
    buffer_release(&room);
}

static const char *looked_up(struct key_layout key, enum lookup_kind kind, const char *const *words)
{
    struct error err;
    struct bytes *keys;
    size_t count = 0;
    while (words[count])
        count++;
    if (lookup_keys(table_with(key, WORDS("tx")), kind, words, count, test_arena(), &keys, &count,
                    &err) < 0)
        return arena_string(test_arena(), err.text);
    const char *text = escaped(keys[0]);
    for (size_t i = 1; i < count; i++)
        text = arena_format(test_arena(), "%s %s", text, escaped(keys[i]));
    return text;
}

Test(lookup, takes_values_of_lists)
{
    struct key_layout key = typed_key("a,b", "ts");
    assert_text(looked_up(key, LOOKUP_ROW, WORDS("x", "+1")), "x\\x00\\x80\\x01");
    assert_text(looked_up(key, LOOKUP_PREFIX, WORDS("x")), "x");
    assert_text(looked_up(key, LOOKUP_PREFIX, WORDS("x", "")), "x\\x00");
    assert_text(looked_up(key, LOOKUP_ROW, WORDS("x")),
                "1 key value is given, but the key is a text, b short");
    assert_text(looked_up(key, LOOKUP_BOUND, WORDS("x", "y")), "key field b: \"y\" is not a short");
    assert_text(looked_up(typed_key("-a", "t"), LOOKUP_PREFIX, WORDS("A")), "\\xBE");
    assert_text(looked_up(typed_key("-a", "t"), LOOKUP_BOUND, WORDS("A")), "\\xBE\\xFF");
    key.salt = 2;
    assert_text(looked_up(key, LOOKUP_PREFIX, WORDS("x")), "\\x00x \\x01x");
}

Test(lookup, takes_values_or_bytes_of_templates)
{
    struct key_layout key = typed_key("{a|pad:3}_{b}", "it");
    assert_text(looked_up(key, LOOKUP_ROW, WORDS("7", "x")), "007_x");
    assert_text(looked_up(key, LOOKUP_ROW, WORDS("007_\\x78")), "007_x");
    assert_text(looked_up(key, LOOKUP_PREFIX, WORDS("7", "")), "007_");
    key = typed_key("{a|md5:2}-{a}", "t");
    assert_text(looked_up(key, LOOKUP_ROW, WORDS("KSFO")), "c7-KSFO");
    assert_text(looked_up(key, LOOKUP_ROW, WORDS("c7-KSFO")), "c7-KSFO");
}
