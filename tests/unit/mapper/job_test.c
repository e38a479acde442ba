#include "base/memory.h"
#include "tests/unit/mapper/plan_support.h"

#define TABLE "tables: [{name: t, key: k}]\n"
#define ENTRY "tables:\n  - name: t\n    key: k\n"

static const char *const mistakes[][2] = {
    {"tabels: []", "job.yaml: line 1: \"tabels\" is no setting of a job; did you mean \"tables\"?"},
    {"# nothing\n", "the job has no tables"},
    {"just words", "line 1: a job must be settings"},
    {TABLE "---\n" TABLE, "line 3: a second document"},
    {TABLE TABLE, "line 2: \"tables\" is given twice; the first is on line 1"},
    {"tables:\n\t- name: t",
     "line 2: found character that cannot start any token; indent with blanks"},
    {"tables:\n  - key: {a}_{b}", "put templates, formats and patterns in quotes"},
    {"tables:\n  - name: t\n    key: {a}",
     "line 3: one value is expected here; put a template in quotes"},
    {"fields: {a: {match: \"\\d\"}}", "in single quotes"},
    {"fields: {a: \"caf\xE9\"}", "saved as UTF-8"},
    {"fields:\n  a:\xC2\xA0int\n  b: int", "no-break spaces"},
    {"```yaml\n" TABLE, "backticks"},
    {"a: &x [*x]", "no anchor &x"},
    {"a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested more than"},
    {"input: {format: cvs}\n" TABLE, "did you mean \"csv\"?"},
    {"input: {delimiter: '::'}\n" TABLE, "not one ASCII character"},
    {"input: {names: [a, b, a]}\n" TABLE, "two columns are named \"a\""},
    {"input: {names: [kay, b]}\ntables: [{name: t, key: key}]",
     "line 2: there is no field \"key\"; did you mean \"kay\"?"},
    {"input: {format: fixed}\n" TABLE, "each needs its place"},
    {"input: {zone: Mars/Olympus}\n" TABLE, "line 1: "},
    {TABLE "fields:\n  a: dubble",
     "line 3: \"dubble\" is not known here; did you mean \"double\"?"},
    {TABLE "fields:\n  a: {tpye: int}",
     "line 3: \"tpye\" is no setting of a field; did you mean \"type\"?"},
    {TABLE "fields: {a: {scale: 0.1}}", "scale does nothing for a field of type text"},
    {TABLE "fields: {a: {type: int, scale: 1x}}", "line 2: \"1x\""},
    {TABLE "fields: {a: {type: int, default: x}}", "line 2: \"x\""},
    {TABLE "fields: {a: {at: 1-3}}", "at is for fixed-width input"},
    {"input: {format: fixed}\nfields: {k: {at: 5-2}}\n" TABLE, "not a place"},
    {TABLE "fields: {a: {column: x, from: y}}", "both column and from"},
    {TABLE "fields: {a: {match: '('}}", "line 2: the pattern '(' is wrong"},
    {TABLE "fields: {a: {from: b}, b: {from: a}}", "made from each other"},
    {TABLE "fields: {a: {from: '{$fiel}'}}", "did you mean \"$file\"?"},
    {TABLE "fields: {a: {from: '{$size}'}}", "only the blob format"},
    {TABLE "repeat: {for: i, in: 1-3}", "repeat needs"},
    {TABLE "repeat: {for: i, in: 1-99999999, fields: {v: }}", "at most 10000"},
    {TABLE "repeat: {for: i, in: 1-3, fields: {v: {column: x}}}", "named by {i}"},
    {ENTRY "    cells: [a]\nrepeat: {for: i, in: 1-3, fields: {v: }}", "no entry of tables uses"},
    {"tables: [{name: t}]", "line 1: a key is needed"},
    {"tables: [{name: 'a b', key: k}]", "line 1: "},
    {"tables: [{name: t, key: '{k|pda:3}'}]", "line 1: "},
    {ENTRY "    cells: ['d:{a}']", "line 4: this cell needs a value"},
    {ENTRY "    cells: {a: x, 'd:a': y}", "d:a is written twice"},
    {ENTRY "    cells: {'a/b:c': x}", "cannot name a family"},
    {ENTRY "    when: a == b", "line 4: when takes fields"},
    {ENTRY "    when: {a: {min: 3}}", "give a a type"},
    {ENTRY "    timestamp: at", "line 4: timestamps from a field need versions"},
    {ENTRY "    timestamp: -5", "line 4: "},
    {ENTRY "    delete: column", "must name them"},
    {ENTRY "    delete: version\n    cells: [a]", "needs the timestamp"},
    {ENTRY "    families: {d: {bloom: rowcols}}",
     "line 4: \"rowcols\" is not known here; did you mean"},
    {ENTRY "    compression-level: 3", "snappy has no levels"},
    {ENTRY "    versions: 2\n  - {name: t, key: k, versions: 3}", "3 here, but 2 on line 4"},
    {ENTRY "    regions: 4\n    splits: [a]", "only one of"},
    {ENTRY "    indexes: [{name: t, key: a}]", "a table of its own"},
};

Test(job, mistakes_say_where_and_what)
{
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        struct trial t;
        cr_expect_eq(trial_try(&t, mistakes[i][0], NULL, NULL), -1, "%s", mistakes[i][0]);
        cr_expect(t.err.code == ERROR_USAGE && strstr(t.err.text, mistakes[i][1]), "%s\ngave: %s",
                  mistakes[i][0], t.err.text);
        trial_end(&t);
    }
}

Test(job, mistakes_in_flags_name_the_flag)
{
    static const char *const cases[][3] = {
        {"", "key=k", "name the table with --table"},
        {"", "table=t", "--key"},
        {"", "table=t key=k type=a", "--type: \"a\" is not FIELD=TYPE"},
        {"", "table=t key=k block-size=big", "--block-size: \"big\""},
        {"tables: [{name: t, key: k}, {name: u, key: k}]", "table=v",
         "--table: the job has 2 entries"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trial t;
        cr_expect_eq(trial_try(&t, cases[i][0], cases[i][1], NULL), -1);
        cr_expect(strstr(t.err.text, cases[i][2]), "%s", t.err.text);
        trial_end(&t);
    }
}

Test(job, flags_override_the_file)
{
    struct trial t;
    size_t count = 0;
    cr_assert_eq(
        trial_try(
            &t,
            "input: {missing: [x]}\n"
            "fields: {a: &tenths {type: double, scale: 10}, b: *tenths}\n"
            "tables:\n"
            "  - {name: t, key: a, splits: [m], timestamp: 1, cells: {v: '{b}', a: a, c: c},\n"
            "     families: {d: {compression: gz, Block_Size: 4K}}}",
            "table=ns:u key=k type=a=short missing=y missing=z compression=zstd "
            "regions=4 split-algorithm=hex timestamp=2",
            NULL),
        0, "%s", t.err.text);
    const struct target *target = plan_targets(t.plan, &count);
    cr_assert_str_eq(job_table_names(t.job, &count)[0], "ns:u");
    cr_assert_eq(target->layout->families->files.codec, CODEC_ZSTD);
    cr_assert_eq(target->layout->families->files.block_size, 4096);
    cr_assert(target->splits.count == 3 &&
              bytes_equal(target->splits.keys[0], bytes_of("40000000", 8)));
    cr_assert_eq(trial_bind(&t, "k|a|b|c"), 0);
    assert_maps(&t, "r|1|0.25|x", "r d:v=2.5@2; r d:a=\\x00\\x0A@2; r d:c=x@2");
    assert_maps(&t, "r|y|z|z", "skipped");
    trial_end(&t);
}

static struct digest digest_for(const char *yaml, const char *flags)
{
    struct trial t;
    cr_assert_eq(trial_try(&t, yaml, flags, NULL), 0, "%s", t.err.text);
    struct digest digest = plan_digest(t.plan);
    trial_end(&t);
    return digest;
}

Test(job, the_digest_is_of_the_cells_alone)
{
    static const char *const base = "table=t key=k,j type=a=int,b=long";
    static const char *const others[] = {
        "table=u",    "key=j,k",     "key=k,j|desc",    "type=a=long",
        "missing=x",  "empty=keep",  "duplicates=last", "timestamp=1700000000000",
        "omit=c",     "family=e",    "skip=1",          "salt=4",
        "cell-ttl=9", "zone=+01:00", "decimal=comma",   "trim=true",
        "cells=a,b"};
    struct digest digests[COUNT_OF(others) + 1] = {digest_for("", base)};
    cr_assert(digest_equal(
        digests[0],
        digest_for("fields: {b: long, a: {type: int}}\n"
                   "tables: {name: 'default:t', key: [k, j], compression: gz, regions: 3}",
                   NULL)));
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        digests[i + 1] = digest_for("", arena_format(&arena, "%s %s", base, others[i]));
        for (size_t earlier = 0; earlier <= i; earlier++)
            cr_expect(!digest_equal(digests[earlier], digests[i + 1]), "%s", others[i]);
    }
    arena_release(&arena);
}

Test(job, buckets_are_split_at_once)
{
    static const struct {
        const char *flags;
        size_t splits;
    } cases[] = {{"table=t key=k salt=8", 7},
                 {"table=t key={k|bucket:4}_{k}", 3},
                 {"table=t key=k salt=8 splits=a", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trial t;
        size_t count = 0;
        cr_assert_eq(trial_try(&t, "", cases[i].flags, NULL), 0, "%s", t.err.text);
        const struct target *target = plan_targets(t.plan, &count);
        cr_assert(target->splits_fixed && target->splits.count == cases[i].splits);
        trial_end(&t);
    }
}

/* Whatever is typed, the result is a plan or a message. */
Test(job, damaged_jobs_fail_cleanly)
{
    static const char original[] =
        "input: {names: [k, a, b, v1, v2], missing: [x]}\n"
        "fields: {a: &t {type: double, scale: {by: k, p: 2, default: 1}}, b: {<<: *t, match: "
        "'(.)'}}\n"
        "repeat: {for: i, in: 1-2, fields: {v: {column: 'v{i}'}}}\n"
        "tables:\n"
        "  - {name: t, key: [k, i|desc], cells: {'d:{i}': v, c: {value: a, ttl: 1d}, '*': '*'},\n"
        "     when: [{a: {min: 1}}], indexes: [{name: x, key: a, include: b}], families: {d: {ttl: "
        "9}}}\n"
        "  - {name: u, key: '{k}', delete: row, splits: [a, b]}\n";
    static const char marks[] = "[]{},:*&'| \n-$0";
    uint64_t seed = 7;
    size_t compiled = 0;
    for (int round = 0; round < 3000; round++) {
        char yaml[sizeof original];
        memcpy(yaml, original, sizeof yaml);
        size_t at = random_below(&seed, sizeof yaml - 1);
        size_t cut = size_min(random_below(&seed, 12), sizeof yaml - 2 - at);
        memmove(yaml + at, yaml + at + cut, sizeof yaml - at - cut);
        if (round % 2)
            yaml[at] = marks[random_below(&seed, sizeof marks - 1)];
        struct trial t;
        if (trial_try(&t, yaml, round % 3 ? NULL : "type=a=int versions=2", NULL) == 0)
            compiled++;
        else
            cr_assert(t.err.code == ERROR_USAGE && *t.err.text, "%s", yaml);
        trial_end(&t);
    }
    cr_assert(compiled > 100);
}
