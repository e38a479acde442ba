#include "tests/unit/mapper/input_support.h"

#include <stdio.h>
#include <yajl/yajl_tree.h>

Test(input_jsonl, paths_reach_into_objects_and_arrays)
{
    struct trial trial = {.spec = {INPUT_JSONL, COLUMNS(WANT("id"), WANT("wind.speed"),
                                                        WANT("tags.1"), WANT("tags"))}};
    expect_records(
        "{\"id\":1.50e3,\"wind\":{\"dir\":[{}],\"speed\":-0},\"tags\":[\"a\", \"b\"]}\n\n"
        " { \"ID\" : \"x\\u00e9\\ud83d\\ude00\\\"\" , \"wind.speed\":null} \r\n"
        "{\"wind\":7,\"\\u0069d\":true}",
        trial, "1: 1.50e3|-0|<b>|[\"a\", \"b\"]\n3: <xé😀\">||~|~\n4: true|~|~|~\n");
}

Test(input_jsonl, other_paths_become_columns_as_they_appear)
{
    struct trial trial = {
        .spec = {INPUT_JSONL, COLUMNS(WANT("id"), WANT("raw")), .all_columns = true}};
    const char *text = "{\"id\":1,\"a\":{\"b\":2},\"raw\":{\"x\":1}}\n{\"a\":3,\"l\":[{\"y\":1}]}"
                       "\n{\"a\":{\"b\":4}}\n";
    expect_records(text, trial, "1: 1|{\"x\":1}|2\n2: ~|~|~|3|[{\"y\":1}]\n3: ~|~|4|~|~\n");
    cr_assert_str_eq(read_text(text, trial).columns, "id|raw|a.b|a|l");
}

Test(input_jsonl, bad_lines_say_what_is_wrong)
{
    struct trial trial = {.spec = {INPUT_JSONL, COLUMNS(WANT("id"))}};
    expect_failure("{\"id\":1}\n{\"id\":1,}\n", trial,
                   "line 2: not a line of JSON: near byte 9: parse error: invalid object key");
    expect_failure("[{\"id\":1}]\n", trial, "one whole object");
    expect_failure("{\"id\":\"a\n\"}\n", trial, "byte 8: the line ends before its object does");
    expect_failure("{\"id\":\"\\ud83d\"}\n", trial, "surrogate");
    expect_failure("{\"id\":1,\"id\":2}\n", trial, "column id: the record has it twice");

    char deep[2 * MAX_JSON_DEPTH] = "{\"a\":";
    memset(deep + strlen(deep), '[', MAX_JSON_DEPTH);
    expect_failure(deep, trial, "more than 64 deep");
}

static const struct raw_field *split(struct jsonl *jsonl, const char *text, struct rejection *why)
{
    static char line[128 + BYTES_SLACK];
    return jsonl_split(jsonl, bytes_of(line, (size_t)sprintf(line, "%s\n", text) - 1), why);
}

Test(input_jsonl, a_bad_line_leaves_nothing_for_the_next)
{
    static const char *const cases[][2] = {
        {"{\"a\":\"open", "ends before"},
        {"{\"a\":[12", "ends before"},
        {"{\"a\":tr", "ends before"},
        {"{\"a\":1}\"open", "more follows"},
        {"{\"a\":1} {\"b\":2}", "more follows"},
        {"{\"a\":1}2", "more follows"},
        {"{\"a\":01}", "not a line of JSON"},
        {"{\"a\":\f1}", "control character"},
        {"{\"a\":[],\"a\":{}}", "twice"},
        {"{\"a\":\"\\udc00\"}", "surrogate"},
        {"{\"a\":\"\\uD83D\\u0041\"}", "surrogate"},
        {"{\"unwanted\":\"\\ud83d\\\\u\"}", "surrogate"},
        {"{\"\\ud83d\":1}", "surrogate"},
    };
    const struct input_spec spec = {INPUT_JSONL, COLUMNS(WANT("a"), WANT("b.1"))};
    struct jsonl *jsonl = jsonl_new(&spec);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct rejection why = {0};
        cr_assert_null(split(jsonl, cases[i][0], &why), "%s", cases[i][0]);
        cr_assert(strstr(why.reason, cases[i][1]), "%s: %s", cases[i][0], why.reason);
        const struct raw_field *fields =
            split(jsonl, "{\"a\":\"\\\\ud83d\",\"b\":[false,\"\\t\"]} ", &why);
        cr_assert_not_null(fields, "after %s: %s", cases[i][0], why.reason);
        cr_assert(bytes_equal(field_bytes(fields[0]), bytes_of_string("\\ud83d")));
        cr_assert(bytes_equal(field_bytes(fields[1]), bytes_of_string("\t")));
    }
    jsonl_free(jsonl);
}

/* The same parser takes all the lines, so its guesses at the next member are often wrong. */
Test(input_jsonl, agrees_with_yajl_on_damaged_lines)
{
    static const char *const seeds[] = {
        "{\"a\":\"te\\txt\",\"a rather long member name\":[1,{\"x\":null}],\"n\":{\"v\":-12.5e+3}}",
        "{ \"n\" : { \"w\":false, \"v\":0.1 } , \"b\":true,\"a\":\"\\u00e9\\\\\"}",
    };
    static const char alphabet[] = "{}[]\",:\\ 019-+.eEtnuq";
    const struct input_spec spec = {INPUT_JSONL, COLUMNS(WANT("a"), WANT("n.v"))};
    struct jsonl *jsonl = jsonl_new(&spec);
    size_t valid = 0;
    for (uint64_t round = 0, seed = 1; round < 30000; round++) {
        char line[128 + BYTES_SLACK] = {0};
        size_t len = strlen(seeds[round % 2]);
        memcpy(line, seeds[round % 2], len);
        for (size_t changes = random_below(&seed, 3); changes > 0; changes--)
            line[1 + random_below(&seed, len - 2)] =
                alphabet[random_below(&seed, sizeof alphabet - 1)];
        /* In brackets, since yajl lets an unfinished string pass after a whole value. */
        char *wrapped = memory_format("[%s]", line);
        yajl_val list = yajl_tree_parse(wrapped, NULL, 0);
        yajl_val tree = list && list->u.array.len == 1 ? list->u.array.values[0] : NULL;
        line[len] = '\n';
        struct rejection why = {0};
        const struct raw_field *fields = jsonl_split(jsonl, bytes_of(line, len), &why);
        cr_assert(!fields == !tree || why.column, "%s%s", line, why.reason);
        if (fields && tree) {
            yajl_val a = yajl_tree_get(tree, (const char *[]){"a", NULL}, yajl_t_string);
            yajl_val v = yajl_tree_get(tree, (const char *[]){"n", "v", NULL}, yajl_t_number);
            cr_assert(!a || !fields[0].data[0] ||
                          bytes_equal(field_bytes(fields[0]), bytes_of_string(a->u.string)),
                      "%s", line);
            cr_assert(!v || bytes_equal(field_bytes(fields[1]), bytes_of_string(v->u.number.r)));
            valid++;
        }
        yajl_tree_free(list);
        free(wrapped);
    }
    cr_assert(valid > 10000 && valid < 25000);
    jsonl_free(jsonl);
}

Test(input_jsonl, a_misspelt_path_is_refused)
{
    struct trial trial = {.spec = {INPUT_JSONL, COLUMNS(WANT("id"), WANT("wind.sped"))}};
    expect_failure("{\"id\":1,\"wind\":{\"speed\":2}}", trial, "did you mean \"wind.speed\"");
    expect_records("{\"id\":1}", trial, "1: 1|~\n");
}
