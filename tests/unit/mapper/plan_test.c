#include "base/memory.h"
#include "tests/unit/mapper/plan_support.h"

#define KEYED_BY_K "tables: [{name: t, key: k}]\n"

static struct trial t;

static void end_trial(void)
{
    trial_end(&t);
}

TestSuite(plan, .fini = end_trial);

static void restart(const char *yaml, const char *header)
{
    trial_end(&t);
    trial_start(&t, yaml, header);
}

static const struct target *target_at(size_t index)
{
    size_t count = 0;
    const struct target *targets = plan_targets(t.plan, &count);
    cr_assert(index < count);
    return &targets[index];
}

Test(plan, other_columns_become_text_cells)
{
    trial_start(&t, KEYED_BY_K, "a|k|b");
    cr_assert_eq(target_at(0)->shape, PACKED_ROWS);
    assert_maps(&t, " x | r |y", "r d:a= x ; r d:b=y");
    assert_maps(&t, "|\" r\"|y", " r d:b=y");
    assert_maps(&t, "|r|", "skipped");
    assert_rejects(&t, "x| |y", "k: the value is empty or missing, but the key needs one");
}

Test(plan, a_key_part_is_trimmed_but_its_cell_is_not)
{
    trial_start(&t, "tables: [{name: t, key: '{k}', cells: [k]}]", "k");
    assert_maps(&t, " r ", "r d:k= r ");
}

Test(plan, a_field_that_the_key_holds_in_part_is_stored)
{
    trial_start(&t,
                "fields: {at: timestamp}\ntables: [{name: t, key: '{a|md5:2}{b}_{at|date:%Y}'}]",
                "a|b|at");
    assert_maps(&t, "x|y|1970-01-01T00:00:00.001Z",
                "9dy_1970 d:at=\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x01; 9dy_1970 d:a=x");
}

Test(plan, steps_run_in_order)
{
    trial_start(
        &t,
        "input: {missing: [NA]}\n"
        "fields:\n"
        "  v: {type: double, match: '^([-\\d.]+)[#*]?$', substitute: {'^0(\\d\\d)$': '1$1'},\n"
        "      missing: [-9999, x], replace: {T: 0}, scale: 0.1}\n"
        "tables: [{name: t, key: k, cells: {v: '{v}'}}]",
        "k|v");
    assert_maps(&t, "r| 157# ", "r d:v=15.7");
    assert_maps(&t, "r|049", "r d:v=14.9");
    assert_maps(&t, "r|T", "r d:v=0");
    assert_maps(&t, "r|-9999.0", "skipped");
    assert_maps(&t, "r|x", "skipped");
    assert_maps(&t, "r|NA", "skipped");
    assert_rejects(&t, "r|12!", "v: \"12!\" does not match");
    assert_rejects(&t, "r|1-2", "v: \"1-2\" is not a double");
}

Test(plan, a_field_can_decline_the_common_markers)
{
    trial_start(&t, "input: {missing: NA}\nfields: {region: {missing: []}}\n" KEYED_BY_K,
                "k|region|x");
    assert_maps(&t, "r|NA|NA", "r d:region=NA");
}

Test(plan, scales_come_from_other_fields)
{
    trial_start(&t,
                "fields:\n"
                "  v: {type: decimal, scale: {by: k, [TMAX, TMIN]: 0.1, SNOW: 1}}\n"
                "  total: {from: v, type: decimal, scale: n}\n"
                "tables: [{name: t, key: k, cells: {v: '{v} {total}'}}]",
                "k|v|n");
    assert_maps(&t, "TMIN|157|3", "TMIN d:v=15.7 47.1");
    assert_maps(&t, "SNOW|157|0.5", "SNOW d:v=157 78.5");
    assert_maps(&t, "WT01||", "skipped");
    assert_rejects(&t, "WT01|1|1", "k: \"WT01\" gives no scale for v");
    assert_rejects(&t, "SNOW|1|", "n: \"\" gives no scale for total");
}

Test(plan, a_derived_number_ignores_the_inputs_decimal_comma)
{
    trial_start(
        &t,
        "input: {decimal: comma}\nfields: {a: double, b: {from: a, type: double, scale: 2}}\n"
        "tables: [{name: t, key: k, cells: {b: '{b}'}}]",
        "k|a");
    assert_maps(&t, "r|1,234", "r d:b=2.468");
}

Test(plan, derived_fields)
{
    trial_start(&t,
                "fields:\n"
                "  station: {from: '{$file}', match: '^(\\d+)-'}\n"
                "  date: {from: '{date} {hour}', type: timestamp, format: '%Y%m%d %H'}\n"
                "  hour: omit\n"
                "  note: {from: '{a}/{b}'}\n"
                "  a: {omit: true, default: none}\n"
                "tables: [{name: t, key: '{station}_{date}', omit: b}]",
                "date|hour|a|b");
    cr_assert(plan_uses_file_names(t.plan));
    assert_maps(&t, "20001231|   24|x|y", "725755_2001-01-01T00:00:00Z d:note=x/y");
    assert_maps(&t, "20001231|1||", "725755_2000-12-31T01:00:00Z d:note=none/");
    assert_rejects(&t, "20001231||x|y", "hour: there is no value, but date needs one");
}

Test(plan, empty_rules_leave_absent_columns_alone)
{
    restart("empty: keep\nfields: {n: int, o: {optional: true}}\n" KEYED_BY_K, "k|n|a|b");
    assert_maps(&t, "r|||~", "r d:n=; r d:a=");
    restart("empty: delete\nfields: {n: {type: int, missing: -9, match: '.*'}}\n" KEYED_BY_K,
            "k|n|a");
    assert_maps(&t, "r|-9|", "r d:n DeleteColumn; r d:a DeleteColumn");
    assert_maps(&t, "r|~|~", "skipped");
}

Test(plan, a_reject_takes_back_every_table)
{
    trial_start(&t,
                "fields: {n: short}\n"
                "tables: [{name: t, key: k, cells: [a]}, {name: u, key: a, cells: {'f:{k}': n}}]",
                "k|a|n");
    assert_maps(&t, "r|x|1", "r d:a=x; 1/x f:r=\\x00\\x01");
    assert_rejects(&t, "r|x|40000", "n: ");
}

Test(plan, conditions)
{
    trial_start(
        &t,
        "fields: {n: int, late: int}\n"
        "tables:\n"
        "  - name: t\n"
        "    key: k\n"
        "    when: [{k: [a, b], q: ''}, {n: {above: 9, max: 11, not: 10}}, {q: {match: ^z}}]\n"
        "    cells: {x: '{late}', y: {constant: low, when: {n: {below: 0}}}}",
        "k|q|n|late");
    assert_maps(&t, " b||-1|1", "b d:x=1; b d:y=low");
    assert_maps(&t, "b|G|9|bad", "skipped");
    assert_maps(&t, "c||10|1", "skipped");
    assert_maps(&t, "c||011|1", "c d:x=1");
    assert_maps(&t, "c|zz||1", "c d:x=1");
    assert_rejects(&t, "c||x|1", "n: \"x\"");
}

Test(plan, groups_with_no_value_are_dropped_unread)
{
    trial_start(&t,
                "fields: {date: {from: '{month}-{day|pad:2}', type: timestamp}}\n"
                "repeat: {for: day, in: 28-30, fields: {v: {column: 'v{day}', missing: -9}}}\n"
                "tables:\n"
                "  - {name: t, key: '{date|date:%m%d}', cells: [v]}\n"
                "  - {name: u, key: month, cells: {seen: ''}}",
                "month|v28|v29|v30");
    assert_maps(&t, "2020-02|a|b|-9", "1/2020-02 d:seen=; 0228 d:v=a; 0229 d:v=b");
    assert_rejects(&t, "2020-02|a|b|c", "date: for day 30: \"2020-02-30\"");
}

Test(plan, wide_tables_follow_each_header)
{
    trial_start(&t,
                "repeat: {for: e, columns: '^([A-Z]+)$', fields: {v: , q: {column: '{e}_q', "
                "optional: true}}}\n"
                "tables: [{name: t, key: k, cells: {'d:{e}': v, 'q:{e}': q, 'x:*': '*'}}]",
                "k|TMAX|TMAX_q|PRCP");
    assert_maps(&t, "r|1|G|2", "r d:TMAX=1; r q:TMAX=G; r d:PRCP=2");
    cr_assert_eq(trial_bind(&t, "SNOW|k|note"), 0);
    assert_maps(&t, "3|r|hi", "r d:SNOW=3; r x:note=hi");
    cr_assert_eq(trial_bind(&t, "k|note"), -1);
}

Test(plan, timestamps_and_ttls)
{
    trial_start(&t,
                "tables:\n"
                "  - {name: t, key: k, timestamp: at, versions: 2, ttl: 1d, cell-ttl: life,\n"
                "     cells: {a: k, b: {value: k, ttl: 2h, when: {k: both}}}}",
                "k|at|life");
    cr_assert(target_at(0)->has_tags);
    assert_maps(&t, "r|1699999999000|", "r d:a=r@1699999999000");
    assert_maps(&t, "both|1700000000000|5", "both d:a=both ttl 5000; both d:b=both ttl 7200000");
    assert_maps(&t, "r|1699913600001|", "r d:a=r@1699913600001");
    assert_rejects(&t, "r|1699913600000|", "past its family's TTL of 86,400 seconds");
    assert_rejects(&t, "r|1699999995000|5", "past its TTL of 5 seconds");
    assert_rejects(&t, "r|1700000000000|0", "life: 0 is not a TTL");
    assert_rejects(&t, "r|-1|", "before 1970");
    assert_rejects(&t, "r|20231114|", "may be a date or milliseconds");
    assert_rejects(&t, "r|2023-11-14|", "give at the type timestamp");
    assert_rejects(&t, "r|9223372036854775807|", "greatest long");
    assert_rejects(&t, "r||", "at: the value is empty");
}

Test(plan, a_fixed_timestamp_keeps_rows_unless_it_has_expired)
{
    restart("timestamp: 5\n" KEYED_BY_K, "k|a");
    cr_assert_eq(target_at(0)->shape, PACKED_ROWS);
    assert_maps(&t, "r|x", "r d:a=x@5");
    restart("tables: [{name: t, key: k, timestamp: 5, ttl: 60}]", "k|a");
    assert_rejects(&t, "r|x", "TTL");
    restart("tables: [{name: t, key: k, timestamp: 5, ttl: 60, min-versions: 1}]", "k|a");
    assert_maps(&t, "r|x", "r d:a=x@5");
}

Test(plan, every_kind_of_delete)
{
    trial_start(&t,
                "tables:\n"
                "  - {name: t, key: k, delete: column, cells: [a, 'f:{q}']}\n"
                "  - {name: t, key: k, delete: version, cells: [a], timestamp: 7}\n"
                "  - {name: t, key: k, delete: family, family: [f, g]}\n"
                "  - {name: t, key: k, delete: family-version, timestamp: 8}\n"
                "  - {name: u, key: k, delete: row, families: {x: , y: }}",
                "k|q");
    assert_maps(
        &t, "r|z",
        "r d:a DeleteColumn; r f:z DeleteColumn; r d:a Delete@7; r f: DeleteFamily; "
        "r g: DeleteFamily; r d: DeleteFamilyVersion@8; 1/r x: DeleteFamily; 1/r y: DeleteFamily");
    assert_rejects(&t, "r|", "q: the value is empty or missing, but the qualifier needs one");
}

Test(plan, values_of_any_length_survive_a_growing_batch)
{
    trial_start(&t, "fields: {b: {trim: true}, n: short}\n" KEYED_BY_K, "k|a|b|n");
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        int lens[] = {1 + (int)random_below(&seed, 300), 1 + (int)random_below(&seed, 20000)};
        const char *a = arena_format(&t.arena, "%0*d", lens[round % 2], 1);
        const char *b = arena_format(&t.arena, "%0*d", lens[1 - round % 2], 2);
        buffer_release(&t.batch.entries);
        assert_maps(&t, arena_format(&t.arena, "r|%s|%s|1", a, b),
                    arena_format(&t.arena, "r d:b=%s; r d:n=\\x00\\x01; r d:a=%s", b, a));
    }
    assert_rejects(&t, arena_format(&t.arena, "%032768d|a|b|1", 0), "32767");
}

static const char *column_order(void)
{
    const struct table_layout *layout = target_at(0)->layout;
    const char *names = "";
    for (size_t i = 0; i < layout->column_count; i++)
        names = arena_format(&t.arena, "%s%s ", names, layout->columns[i].qualifier.data);
    return names;
}

Test(plan, the_order_of_columns_does_not_depend_on_the_order_of_files)
{
    static const char *const headers[] = {"k|z|n|b", "k|z|c|n"};
    for (int first = 0; first < 2; first++) {
        restart("fields: {n: int}\n" KEYED_BY_K, headers[first]);
        cr_assert_eq(trial_bind(&t, headers[1 - first]), 0);
        cr_assert_str_eq(column_order(), "z c n b ");
    }
    assert_maps(&t, "r|Z||B", "r d:z=Z; r d:b=B");
}

Test(plan, headers_that_do_not_suit_the_job)
{
    static const char *const cases[][3] = {
        {KEYED_BY_K, "k", "a row needs a cell"},
        {"fields: {a: {column: b}}\n" KEYED_BY_K, "k|a|b", "would both go to d:a"},
        {"fields: {K: int}\n" KEYED_BY_K, "k|a", "both \"K\" and \"k\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        trial_end(&t);
        cr_assert_eq(trial_try(&t, cases[i][0], NULL, NULL), 0);
        cr_assert_eq(trial_bind(&t, cases[i][1]), -1);
        cr_assert(strstr(t.err.text, cases[i][2]), "%s", t.err.text);
    }
}

Test(plan, a_table_that_exists)
{
    struct trial old;
    trial_start(&old,
                "fields: {n: int}\n"
                "tables: [{name: t, key: k, versions: 3, compression: gz, splits: [m],\n"
                "          indexes: {name: i, key: Temp}}]",
                "k|n|Temp");
    size_t count = 0;
    const struct target *made = plan_targets(old.plan, &count);
    struct existing_table existing = {made->layout, made->splits};

    cr_assert_eq(
        trial_try(&t, "", "table=t key=k compression=lz4 regions=9 timestamp=at", &existing), 0);
    cr_assert_eq(target_at(0)->layout->families->files.codec, CODEC_GZ);
    cr_assert(target_at(0)->splits_fixed && target_at(0)->splits.count == 1);
    cr_assert_eq(target_at(1)->indexed, target_at(0));
    cr_assert_eq(trial_bind(&t, "k|TEMP|at"), 0);
    assert_maps(&t, "r|x|5", "r d:at=5@5; r d:Temp=x@5");
    cr_assert_eq(trial_bind(&t, "k|n|at"), -1);
    cr_assert(strstr(t.err.text, "--type n=int"), "%s", t.err.text);

    static const char *const refused[][2] = {
        {"table=t key=k versions=1", "versions"},
        {"table=t key=k ttl=9", "TTL"},
        {"table=t key=k,j", "key"},
        {"table=t key=k type=n=long", "holds int"},
        {"table=t key=k delete=family family=x", "no family \"x\""},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        trial_end(&t);
        cr_assert_eq(trial_try(&t, "", refused[i][0], &existing), -1, "%s", refused[i][0]);
        cr_assert(t.err.code == ERROR_USAGE && strstr(t.err.text, refused[i][1]), "%s", t.err.text);
    }
    trial_end(&old);
}
