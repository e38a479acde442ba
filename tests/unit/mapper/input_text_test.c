/* Headers, separators, lines and encodings as people save them; whitespace and fixed width. */
#include "mapper/input/sample.h"
#include "tests/unit/mapper/input_support.h"

#define BOM "\xEF\xBB\xBF"

static const struct trial by_id = {.spec = {COLUMNS(WANT("id")), .all_columns = true}};
static const struct trial named = {.spec = {NAMES("id", "t", "n"), COLUMNS(WANT("id"))}};

Test(input_text, the_header_and_its_separator_follow_from_the_names)
{
    static const char *const cases[][2] = {
        {BOM "\"id\",t,n\r\n1,2,3", "2: 1|2|3\n"},
        {"id;t;n\n1;2,5;3\n", "2: 1|2,5|3\n"},
        {"id\tt\tn\n1\t\t3\n", "2: 1||3\n"},
        {"id|t|n|\n1|2|3|\n4|5|6\n", "2: 1|2|3\n3: 4|5|6\n"},
        {"id,t,n\n1,2,3,\n4,5,6,\n", "2: 1|2|3\n3: 4|5|6\n"},
        {"\"A title, unclosed\n\n# id,t,n\n\n1,2,3\n", "5: 1|2|3\n"},
        {"ID;Heathrow\nHeight;25\nid;t;n\n1;2;3\n", "4: 1|2|3\n"},
        {"sep=;\nid;t;n\n1;2;3\n", "3: 1|2|3\n"},
        {"id, t, n\n1, \"a, b\", c\n1,x, y\n", "2: 1|<a, b>|c\n3: 1|x| y\n"},
        {"id,t,n\n1, 2 ,\"3\" \n", "2: 1| 2 |<3>\n"},
        {"id,t,n\n,,\n  \n\"\",,\n1,2,3\n\x1A", "5: 1|2|3\n"},
        {"id,t,n\r\r\n1,2,3\r\r\n4,5,6\r7,8,9", "2: 1|2|3\n3: 4|5|6\n4: 7|8|9\n"},
        {"T\nid,t,n\n1,2,3\n" BOM "T\n" BOM "\"ID\", T ,N\n#id,t,n\n4,5,6\n",
         "3: 1|2|3\n7: 4|5|6\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_records(cases[i][0], by_id, cases[i][1]);
        cr_assert_str_eq(read_text(cases[i][0], by_id).columns, "id|t|n");
    }
}

Test(input_text, records_that_resemble_a_header_are_kept)
{
    expect_records("id\nid\n", by_id, "2: id\n");
    expect_records("id,t\nid,id\nt,1\n", by_id, "2: id|id\n3: t|1\n");
    expect_records("#id,t\n#f00,red\n#0f0,green\n", by_id, "2: #f00|red\n3: #0f0|green\n");
    expect_records("1,2,3\nid,t,n\n4,5,6\n", named, "1: 1|2|3\n3: 4|5|6\n");
    expect_failure("a,b,c\n1,2,3\n1,2,4\n1,2,5\n1,id,6\n7,8,9\n", by_id, "nearest is line 1");
}

Test(input_text, two_readings_are_named)
{
    expect_failure("1,5;2,5;3\n", named, "--delimiter");
    expect_failure("id,t,n\n1,2,3\n4,5,6,\n", by_id, "line 3: \"4,5,6,\" has 4 fields");
    expect_failure("id,t,n\n1,2,3\nt,id,n\n", by_id, "line 3: the header comes again");
    expect_failure("id,t,t\n1,2,3\n", by_id, "two columns are named \"t\"");
    expect_failure("idd,t\n1,2\n", by_id, "did you mean \"idd\"");
    expect_failure("id,t\n1,\"a\"b\n", by_id, "line 2: column t: text follows the closing quote");
    expect_failure("id,t\n1,caf\xE9\n", by_id, "column t: \"caf\\xE9\" is not UTF-8");
    expect_failure("id,\xE9\n1,2\n", by_id, "--encoding");
}

Test(input_text, names_stand_in_for_a_header_or_meet_one)
{
    expect_records("1;2,5;3\n" BOM "\"4\";5;6\n", named, "1: 1|2,5|3\n2: <4>|5|6\n");
    expect_records("Title\nN,T,ID\n3,2,1\n", named, "3: 3|2|1\n");
    cr_assert_str_eq(read_text("N,T,ID\n3,2,1\n", named).columns, "N|T|ID");
    struct trial sparse = {.spec = {NAMES("id", "", "n")}};
    cr_assert_str_eq(read_text("1,2,3\n", sparse).columns, "id||n");
    cr_assert_str_eq(read_text("id,t,n\n1,2,3\n", sparse).columns, "id||n");
    cr_assert_str_eq(read_text(",id\n0,1\n", by_id).columns, "column1|id");
}

Test(input_text, columns_are_spelled_as_in_the_first_file)
{
    put_file("in/a.csv", bytes_of_string("id,Température\n1,2\n"));
    put_file("in/b.csv", bytes_of_string("TEMPÉRATURE ;ID;new\n4;3;5\n"));
    struct trial trial = by_id;
    trial.threads = 4;
    struct transcript t = read_path(scratch_path("in"), trial);
    cr_assert_str_eq(t.records, "a.csv: line 2: 1|2\nb.csv: line 2: 4|3|5\n");
    cr_assert_str_eq(t.columns, "Température|id|new");
}

Test(input_text, other_quotes_and_none)
{
    expect_records("a,b\n'x,''y',\"z\n", (struct trial){.spec.quote = '\''}, "2: <x,'y>|\"z\n");
    expect_records("a,b\n\"x,y\"\n", (struct trial){.spec.unquoted = true}, "2: \"x|y\"\n");
}

Test(input_text, whitespace)
{
    struct trial buoy = {.spec = {INPUT_WHITESPACE, COLUMNS(WANT("YY"), WANT("MM"), WANT("mm"))}};
    expect_records("#YY  MM mm\n#yr mo m/s\n2019 04\t 50 \n\n 2020 05 MM\n", buoy,
                   "3: 2019|04|50\n5: 2020|05|MM\n");
    expect_failure("YY MM\n1 2\n", buoy, "no header names the column \"mm\"");
    expect_failure("YY MM mm\n1 2\n", buoy, "has 2 fields");
    struct trial noted = {.spec = {INPUT_WHITESPACE, NAMES("a", "note"), .skip = 1,
                                   COLUMNS({.name = "note", .optional = true})}};
    expect_records("prose\n1\n2 Provisional\n", noted, "2: 1|~\n3: 2|Provisional\n");
}

Test(input_text, fixed_width_counts_characters)
{
    struct trial fixed = {.spec = {INPUT_FIXED, COLUMNS({"id", 1, 3, false}, {"name", 4, 8, false},
                                                        {"rest", 9, 0, false})}};
    expect_records("001Köln  x\"\r\n   \n002Ulm\n", fixed, "1: 001|Köln | x\"\n3: 002|Ulm|\n");
    expect_records("Title\nID NAME REST\n001Bonn  y\nID NAME REST\n", fixed, "3: 001|Bonn | y\n");
    fixed.spec.skip = 1;
    fixed.spec.encoding = "latin1";
    expect_records("STN--- x\n001K\xF6ln  x\nSTN--- x\n", fixed, "2: 001|Köln | x\n");
}

Test(input_text, encodings)
{
    struct trial trial = by_id;
    static const char wide[] = "\xFF\xFEi\0d\0\n\0\xE9\0\n\0";
    cr_assert_str_eq(read_bytes(bytes_of(wide, sizeof wide - 1), trial).records, "2: é\n");
    trial.spec.encoding = "gbk";
    trial.max_rejects = "100%";
    expect_records("id,c\n1,\xB1\xB1\xBE\xA9", trial, "2: 1|北京\n");
    expect_records(BOM "id,c\n1,北京", trial, "2: 1|北京\n");
    expect_failure("id,c\n1,a\n2,\xB1", trial,
                   "line 3: \"\\xFF\" has a byte that the file's encoding");
}

static struct sample_records sample(const char *text, bool whole, const struct input_spec *spec,
                                    struct arena *arena)
{
    struct error err;
    struct sample_records out;
    struct sample_file file = {"a", false, arena_bytes(arena, bytes_of_string(text)), whole};
    assert_ok(sample_records(&file, spec, arena, &out, &err));
    return out;
}

Test(input_text, labels_give_values_from_the_preamble)
{
    static const char *const cases[][2] = {
        {"\"Station Name\",\"X\"\n\"Station\",\"A, B\"\nid,t,n\n", "A, B"},
        {"STATION:;,5;;\nid;t;n\n", ",5"},
        {"# station = 7\nid,t,n\n", "7"},
        {"Station 12 north\nid,t,n\n", "12 north"},
    };
    struct input_spec spec = by_id.spec;
    spec.labels = (const char *[]){"Station", "absent"};
    spec.label_count = 2;
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct raw_field *values = sample(cases[i][0], true, &spec, &arena).source.labelled;
        cr_assert_str_eq((const char *)values[0].data, cases[i][1]);
        cr_assert_eq(values[1].form, FIELD_ABSENT);
    }
    arena_release(&arena);
}

Test(input_text, a_sample_leaves_out_a_record_that_is_cut)
{
    struct arena arena = {0};
    cr_assert_eq(sample("id,t\n1,2\n3,4", true, &by_id.spec, &arena).count, 2);
    cr_assert_eq(sample("id,t\n1,2\n3,4", false, &by_id.spec, &arena).count, 1);
    cr_assert_eq(sample("id,t\n1,2\n3,\"a\nb", false, &by_id.spec, &arena).count, 1);
    cr_assert_eq(sample("id,t\n1\n", true, &by_id.spec, &arena).malformed, 1);
    arena_release(&arena);
}
