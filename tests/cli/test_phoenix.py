"""Phoenix tables in a store. That the bytes are Phoenix's is shown in tests/hbase."""

import json

import pytest

TABLE = """
CREATE TABLE obs (station VARCHAR NOT NULL, day DATE NOT NULL, temp DECIMAL(4,1), sky VARCHAR,
    hits INTEGER DEFAULT 1 CONSTRAINT pk PRIMARY KEY (station, day DESC)) {};
CREATE INDEX by_sky ON obs (sky) INCLUDE (temp);
"""
HEADER = "station,day,temp,sky\n"
SCHEMES = ["SALT_BUCKETS=3", "IMMUTABLE_ROWS=true"]


def load(hbulk, sql, text, *options, code=0):
    return hbulk(
        "import", "-", "--phoenix", hbulk.write("s.sql", sql), *options, stdin=text, code=code
    )


def lines(hbulk, *args, command="scan"):
    return hbulk(command, *args, "--format", "csv").stdout.splitlines()[1:]


@pytest.mark.parametrize("options", SCHEMES)
def test_reads_show_what_select_would(hbulk, options):
    load(
        hbulk,
        TABLE.format(options),
        HEADER + "A,2020-01-01,1.29,rain\nA,2020-01-02,,\nB,1500-01-01,-3,rain\n",
    )
    assert lines(hbulk, "OBS", "A,2020-01-01", command="get") == [
        "A,2020-01-01T00:00:00Z,1.2,rain,1"
    ]
    assert sorted(lines(hbulk, "OBS", "--prefix", "A", "--columns", "temp")) == [
        "A,2020-01-01T00:00:00Z,1.2",
        "A,2020-01-02T00:00:00Z,",
    ]
    by_index = lines(hbulk, "OBS", "--index", "BY_SKY", "--prefix", "rain", "--columns", "temp")
    assert sorted(by_index) == ["A,2020-01-01T00:00:00Z,1.2", "B,1500-01-01T00:00:00Z,-3"]
    sums = hbulk.json("count", "OBS", "--sum", "temp,hits")["sums"]
    assert (sums["temp"]["sum"], sums["hits"]["sum"]) == ("-1.8", "3")


@pytest.mark.parametrize("options", SCHEMES)
def test_duplicates_resolve_by_whole_rows(hbulk, options):
    text = HEADER + "A,2020-01-01,1,rain\nA,2020-01-01,,snow\n"
    assert "line 3" in load(hbulk, TABLE.format(options), text, code=3).stderr
    load(hbulk, TABLE.format(options), text, "--duplicates", "last")
    assert lines(hbulk, "OBS") == ["A,2020-01-01T00:00:00Z,,snow,1"]
    assert lines(hbulk, "BY_SKY") == ["snow,A,2020-01-01T00:00:00Z,"]


def test_reloading_keeps_the_index_true(hbulk):
    sql = TABLE.format("")
    load(hbulk, sql, HEADER + "A,2020-01-01,1,rain\nB,2020-01-01,2,rain\n")
    load(hbulk, sql, "station,day,sky\nA,2020-01-01,snow\n")
    load(hbulk, sql, "station,day,temp\nB,2020-01-01,\n")
    assert lines(hbulk, "BY_SKY") == [
        "rain,B,2020-01-01T00:00:00Z,",
        "snow,A,2020-01-01T00:00:00Z,1",
    ]


@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [
        ("FLOAT", "0.1", "0.2"),
        ("DOUBLE", "2e23", "1e100"),
        ("BOOLEAN", "false", "true"),
        ("DATE", "1500-01-01", "2020-01-01"),
        ("TIMESTAMP", "1969-12-31 23:59:59.000000001", "1969-12-31 23:59:59.000000002"),
    ],
)
def test_index_is_asked_for_values_of_the_column(hbulk, kind, low, high):
    sql = f"CREATE TABLE t (k INTEGER PRIMARY KEY, v {kind}); CREATE INDEX i ON t (v)"
    load(hbulk, sql, f"k,v\n1,{low}\n2,{high}\n3,\n")

    def keys(*args, command="scan"):
        return [line[0] for line in lines(hbulk, "T", *args, "--index", "I", command=command)]

    assert keys(low, command="get") == ["1"]
    assert keys("--prefix", high) == ["2"]
    assert keys("--start", low, "--stop", high) == ["1"]
    assert '"soon"' in hbulk("get", "T", "soon", "--index", "I", code=2).stderr


def test_job_cleans_fields_for_their_columns(hbulk):
    hbulk.write("jobs/s.sql", TABLE.format(""))
    job = """
    input: {format: fixed}
    fields:
      station: {from: "{$file}", match: '^\\w+'}
      day:     {at: 1-8, format: "%d%m%Y"}
      temp:    {at: 9-14, scale: 0.1, missing: ["-9999"]}
    tables: [{phoenix: s.sql}]
    """
    source = hbulk.write("X1.txt", "03042020   157\n04042020 -9999\n")
    hbulk("import", source, "--job", hbulk.write("jobs/j.yaml", job))
    assert lines(hbulk, "OBS") == ["X1,2020-04-04T00:00:00Z,,,1", "X1,2020-04-03T00:00:00Z,15.7,,1"]
    misspelt = hbulk.write("jobs/j.yaml", job.replace("temp:", "tmp:").replace("scale: 0.1,", ""))
    assert '"TEMP"' in hbulk("import", source, "--job", misspelt, code=2).stderr


def test_columns_meet_by_name_or_by_position(hbulk):
    sql = TABLE.format("")
    text = "Sky, DAY ,station,note\nrain,2020-01-01,A,x\n"
    assert '"note"' in load(hbulk, sql, text, code=2).stderr
    load(hbulk, sql, text, "--omit", "note")
    load(hbulk, sql, "B,2020-01-01,x,snow\n", "--names", "station,day,,sky")
    load(hbulk, sql, "C,2020-01-01,1,a\nD,2020-01-01\n", "--names", "station,day,temp,sky", code=3)
    assert [line.split(",")[3] for line in lines(hbulk, "OBS")] == ["rain", "snow"]


def test_arrays_binary_and_json(hbulk):
    sql = """CREATE TABLE t (k VARBINARY PRIMARY KEY, n INTEGER[], s VARCHAR ARRAY,
        d VARCHAR DEFAULT 'x')"""
    load(hbulk, sql, "k,n,s\nAAE=,1:2,a::b\n")
    load(
        hbulk, sql, "k,n\n02,3;4\n", "--binary", "hex", "--array-delimiter", ";", "--delimiter", ","
    )
    load(
        hbulk,
        sql,
        json.dumps({"k": "Aw==", "n": [5], "s": ["a:b", None], "d": None}),
        "--format",
        "jsonl",
    )
    assert lines(hbulk, "T") == [
        'AAE=,"[1,2]","[""a"",null,""b""]",x',
        'Ag==,"[3,4]",,x',
        'Aw==,[5],"[""a:b"",null]",',
    ]
    assert len(lines(hbulk, "T", "Ag==", command="get")) == 1


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("v TINYINT", "128", "out of range"),
        ("v UNSIGNED_INT", "-1", "negative"),
        ("v UNSIGNED_DATE", "1969-01-01", "before 1970"),
        ("v DATE", "1582-10-10", "October 1582"),
        ("v DATE", "2020-01-01 00:00:00.0001", "finer"),
        ("v DOUBLE", "NaN", "finite"),
        ("v CHAR(2)", "é", "ASCII"),
        ("v VARCHAR(1)", "😀", "too long"),
        ("v DECIMAL(3,1)", "100", "too many digits"),
        ("v DECIMAL", "1e126", "1e126"),
        ("v TIME ARRAY", "2020-01-01 10:00:00", "--array-delimiter"),
        ("v INTEGER NOT NULL", "", "NOT NULL"),
    ],
)
def test_values_that_do_not_fit_are_rejects(hbulk, column, value, words):
    sql = f"CREATE IMMUTABLE TABLE t (k INTEGER PRIMARY KEY, {column})"
    refusal = load(hbulk, sql, f"k,v\n1,{value}\n", code=3).stderr
    assert "line 2" in refusal and words in refusal


@pytest.mark.parametrize(
    ("sql", "row", "words"),
    [
        ("(k DECIMAL(3,1) PRIMARY KEY DESC, v INTEGER)", "1.25,1", "misread"),
        ("(k BIGINT PRIMARY KEY ROW_TIMESTAMP, v INTEGER)", "-1,1", "1970"),
        ("(k VARCHAR PRIMARY KEY, v INTEGER)", "a\0b,1", "zero byte"),
        ("(k VARBINARY PRIMARY KEY, v INTEGER); CREATE INDEX i ON t (v)", "AQA=,1", "zero byte"),
        ("(k BIGINT PRIMARY KEY ROW_TIMESTAMP, v INTEGER) TTL=60", "1,1", "TTL"),
        ("(k INTEGER PRIMARY KEY, v INTEGER DEFAULT 1); CREATE INDEX i ON t (v)", "1,", "DEFAULT"),
        ("(j VARCHAR, k VARCHAR, v CHAR(1) CONSTRAINT p PRIMARY KEY (j, k))", ",x", "empty"),
    ],
)
def test_rows_that_phoenix_would_lose_are_rejects(hbulk, sql, row, words):
    assert words in load(hbulk, f"CREATE TABLE t {sql}", f"k,v\n{row}\n", code=3).stderr


@pytest.mark.parametrize("options", SCHEMES)
def test_value_that_no_index_key_can_hold_rejects_only_its_record(hbulk, options):
    sql = f"""CREATE TABLE t (k INTEGER PRIMARY KEY, a VARCHAR, c CHAR(3), d DOUBLE) {options};
        CREATE INDEX i ON t (a); CREATE INDEX j ON t (c, d DESC)"""
    good = ["1,x,y,9e125", f"2,{'x' * 32000},y,1e-126", "3,,,0"]
    bad = ["4,x\0y,y,1", "5,x,y\0,1", "6,x,y,1e200", "7,x,y,-1e-200", f"8,{'x' * 32767},y,1"]
    text = "\n".join(["k,a,c,d", *good, *bad])
    refusal = load(hbulk, sql, text, code=3).stderr
    assert "line 5" in refusal and "index I" in refusal
    load(hbulk, sql, text, "--max-rejects", "5", code=4)
    assert [len(lines(hbulk, table)) for table in "TIJ"] == [3, 3, 3]


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("TRANSACTIONAL=true", "transactional"),
        ("COMPRESSION='LZO'", "LZO"),
        ("IMMUTABLE_ROWS=true, COLUMN_ENCODED_BYTES=0", "ONE_CELL_PER_COLUMN"),
        ("; ALTER TABLE t ADD b VARCHAR", "SYSTEM.CATALOG"),
        ("\nCREATE LOCAL INDEX i ON t (a)", "line 2: I is a local index"),
        ("; CREATE INDEX i ON t (a || 'x')", "functional"),
        ("; CREATE INDEX i ON t (b)", "no column B"),
        ("; CREATE INDEX i ON s.t (a)", "does not create"),
        ("; CREATE VIEW v AS SELECT * FROM t; CREATE INDEX i ON v (a)", "index of a view"),
        ("; CREATE TABLE u (k INTEGER PRIMARY KEY)", "T, U; say which with --table"),
        ("/* unfinished", "never closed"),
        ("; CRAETE INDEX i ON t (a)", 'starts with "CRAETE"'),
        (";\n!run indexes.sql", "does not follow !run"),
        (";\n# a change\nALTER TABLE t DROP COLUMN a", "SYSTEM.CATALOG"),
        ("; UPSERT INTO t VALUES (1, 'x')\nALTER TABLE t DROP COLUMN a", "SYSTEM.CATALOG"),
        ("; CREATE INDEX i ON t (a); ALTER INDEX i ON t ACTIVE COLUMN_ENCODED_BYTES=1", "ALTER"),
        ("TTL=-1", "TTL"),
        ("SALT_BUCKETS=-4", "SALT_BUCKETS"),
        ("b.COMPRESSION='GZ'", "no family B"),
        ('DEFAULT_COLUMN_FAMILY="cf"', "double quotes"),
        ("PHYSICAL_TABLE_NAME=u", "SYSTEM.CATALOG"),
    ],
)
def test_what_cannot_be_written_exactly_is_refused(hbulk, rest, words):
    sql = f"CREATE TABLE t (k INTEGER PRIMARY KEY, a VARCHAR) {rest}"
    assert words in load(hbulk, sql, "k,a\n1,x\n", code=2).stderr
    assert not (hbulk.store / "data").exists()


@pytest.mark.parametrize(
    "rest",
    [
        "\ufeffCREATE INDEX i ON t (a);",
        "\u200bCREATE\u00a0INDEX i ON t (a);",
        "# it's new\nCREATE INDEX i ON t (a);\n# that's all",
        "CREATE INDEX i ON t (a); ALTER INDEX i ON t REBUILD;\n# CREATE LOCAL INDEX j ON t (a);",
        "SHOW CREATE TABLE t; EXPLAIN DROP TABLE t; CREATE INDEX i ON t (a)",
        "CREATE OR REPLACE FUNCTION f(VARCHAR) RETURNS VARCHAR AS 'F'; CREATE INDEX i ON t (a)",
    ],
)
def test_no_index_hides_in_a_script(hbulk, rest):
    load(hbulk, f"CREATE TABLE t (k INTEGER PRIMARY KEY, a VARCHAR);\n{rest}", "k,a\n1,x\n")
    assert lines(hbulk, "I") == ["x,1"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("default_column_family=cf", "DEFAULT_COLUMN_FAMILY='cf'"),
        ('"salt_buckets"=4', ""),
        ("IMMUTABLE_ROWS=true, IMMUTABLE_ROWS=false", ""),
    ],
)
def test_options_mean_what_they_do_to_phoenix(hbulk, written, meant):
    for name, options in (("t", written), ("u", meant)):
        sql = f"CREATE TABLE {name} (k INTEGER PRIMARY KEY, a VARCHAR) {options}"
        load(hbulk, sql, "k,a\n1,x\n", "--timestamp", "1")
    first, second = (hbulk("scan", name, "--format", "cells").stdout for name in "TU")
    assert first and first == second


def test_use_of_a_schema_implies_its_namespace(hbulk):
    load(hbulk, "USE s; CREATE TABLE t (k INTEGER PRIMARY KEY, a VARCHAR)", "k,a\n1,x\n")
    assert lines(hbulk, "S:T") == ["1,x"]


def test_only_comments_may_be_in_another_encoding(hbulk):
    sql = "-- café\nCREATE TABLE t (k INTEGER PRIMARY KEY, a VARCHAR DEFAULT 'café')"
    schema = hbulk.write("s.sql", sql.encode("latin-1"))
    refusal = hbulk("import", "-", "--phoenix", schema, stdin="k\n1\n", code=2).stderr
    assert "line 2" in refusal and "UTF-8" in refusal


def test_column_may_have_the_name_of_one_in_the_key(hbulk):
    sql = "CREATE TABLE t (k INTEGER PRIMARY KEY, a.k VARCHAR)"
    load(hbulk, sql, "k,a.k\n1,x\n")
    load(hbulk, sql, "k\n2\n")
    assert hbulk("scan", "T", "--format", "csv").stdout == "K,A.K\n1,x\n2,\n"


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"LINK_TYPE": 2, "COLUMN_FAMILY": "_IDX_T"}, "I is an index of a view"),
        ({"TABLE_TYPE": "i", "DATA_TABLE_NAME": "T"}, "link T to its indexes"),
    ],
)
def test_no_index_hides_in_a_catalog(hbulk, row, words):
    rows = [
        {"TABLE_NAME": "T", "TABLE_TYPE": "u", "SALT_BUCKETS": None, "COLUMN_COUNT": 1},
        {"TABLE_NAME": "T", "COLUMN_NAME": "K", "DATA_TYPE": 4, "KEY_SEQ": 1},
    ]
    load(hbulk, json.dumps({"resultset": rows}), "k\n1\n")
    rows.append({"TABLE_NAME": "I", **row})
    assert words in load(hbulk, json.dumps({"resultset": rows}), "k\n2\n", code=2).stderr


def test_script_is_read_as_phoenix_would_run_it(hbulk):
    sql = """\ufeff!set silent true\r
    DROP TABLE IF EXISTS s."Obs"; -- a comment; with a semicolon\r
    create table other (k json primary key);\r
    create table s."Obs" (k integer primary key, "Grad ä" varchar, höhe integer);\r
    create local index gone on s."Obs" (höhe); drop index gone on s."Obs";\r
    upsert into other values ('CREATE INDEX');"""
    text = "k,Grad ä,HÖHE\n1,x,2\n"
    load(hbulk, sql, text, "--table", "obs")
    load(hbulk, sql, text, "--table", "obs", "--namespace-mapping", "true")
    for name in ("S.Obs", "S:Obs"):
        assert hbulk("scan", name, "--format", "csv").stdout == "K,Grad ä,HÖHE\n1,x,2\n"


def test_another_layout_for_a_table_is_refused(hbulk):
    def table(columns, options=""):
        return f"CREATE TABLE t (k INTEGER PRIMARY KEY, {columns}) {options}"

    text = "k,a\n1,2\n"
    load(hbulk, table("a INTEGER"), text)
    assert "as number 11" in load(hbulk, table("b INTEGER, a INTEGER"), text, code=2).stderr
    assert "BIGINT" in load(hbulk, table("a BIGINT"), text, code=2).stderr
    assert "salted" in load(hbulk, table("a INTEGER", "SALT_BUCKETS=2"), text, code=2).stderr
    assert (
        "Phoenix" in hbulk("import", "-", "--table", "T", "--key", "k", stdin=text, code=2).stderr
    )
    load(hbulk, table("a INTEGER, b VARCHAR"), "k,b\n1,x\n")
    assert lines(hbulk, "T") == ["1,2,x"]


def test_table_is_created_with_its_index(hbulk):
    sql = TABLE.format("SALT_BUCKETS=2")
    hbulk("table", "create", "--phoenix", hbulk.write("s.sql", sql))
    assert lines(hbulk, "BY_SKY") == []
    load(hbulk, sql, HEADER + "A,2020-01-01,1,rain\n")
    assert lines(hbulk, "BY_SKY") == ["rain,A,2020-01-01T00:00:00Z,1"]
