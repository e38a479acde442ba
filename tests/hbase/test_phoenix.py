"""Phoenix is the judge: a table that it filled by UPSERT, against a twin that took our files.

PHOENIX_SEEDS=0-400 tries that many schemas in place of the quick set.
"""

import csv
import io
import json
import os
from dataclasses import replace

import pytest
from cli.conftest import ROOT

from .cells import assert_same, escape, scanned
from .phoenix_schemas import random_rows, random_schema

SEEDS = range(*map(int, os.environ.get("PHOENIX_SEEDS", "0-12").split("-")))


def csv_of(names, rows):
    text = io.StringIO()
    csv.writer(text).writerows([names, *rows])
    return text.getvalue()


def field_of(value):
    return "|".join(element or "" for element in value) if isinstance(value, list) else value


def export_catalog(hbase, hbulk, table):
    name = table.rpartition(".")[2]
    query = (
        f"SELECT * FROM SYSTEM.CATALOG WHERE TABLE_NAME = '{name}' OR DATA_TABLE_NAME = '{name}'"
        " OR INSTR(COLUMN_FAMILY, '_IDX_') > 0"
    )
    rows = hbase.judge("Phoenix.export", query)
    (hbulk.folder / "catalog.json").write_text(json.dumps({"resultset": rows}))
    return "catalog.json"


def create(hbase, hbulk, *statements):
    hbase.sql(*statements)
    (hbulk.folder / "schema.sql").write_text(";\n".join(statements))
    return "schema.sql"


def build_and_load(hbase, hbulk, *args, out="out"):
    hbulk("build", *args, "--out", out)
    for folder in (hbulk.folder / out / "default").iterdir():
        hbase.load(folder.name, folder)


def timeless(cells):
    return [replace(cell, timestamp=0) for cell in cells]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_schema_gives_the_cells_of_upsert(hbase, hbulk, seed):
    schema = random_schema(seed)
    theirs, ours = ("S." * (seed % 3 == 0) + hbase.new_name() for _ in range(2))
    print(*schema.statements(ours), sep=";\n")
    hbase.sql(*schema.statements(theirs))
    ddl = create(hbase, hbulk, *schema.statements(ours))

    columns, rows = random_rows(seed, schema, 60)
    kinds = [column.kind for column in columns]
    taken = hbase.judge("Phoenix.upsert", theirs, [c.sql for c in columns], kinds, rows)
    records = [map(field_of, rows[at]) for at in taken]
    (hbulk.folder / "in.csv").write_text(csv_of([c.name for c in columns], records))
    source = ("in.csv", "--array-delimiter", "|")
    build_and_load(hbase, hbulk, *source, "--phoenix", ddl)

    # Only a table's own delete markers are the same: an UPSERT writes each index row in two steps.
    comparable = list if any(c.row_timestamp for c in schema.columns) else timeless
    for a, b in zip([theirs, *schema.index_tables(theirs)], [ours, *schema.index_tables(ours)]):
        found, expected = (hbase.scan(table, raw=b == ours) for table in (b, a))
        assert len({cell.row for cell in expected}) == len(taken)
        assert_same(comparable(found), comparable(expected), b)
    assert hbase.sql(f"SELECT /*+ NO_INDEX */ COUNT(*) FROM {ours}") == [(str(len(taken)),)]
    assert hbase.sql(f"SELECT COUNT(*) FROM {ours}") == hbase.sql(f"SELECT COUNT(*) FROM {theirs}")

    hbulk("verify", "out", "--against", *source, "--phoenix", export_catalog(hbase, hbulk, ours))
    hbulk("import", *source, "--phoenix", ddl)
    for table in (ours, *schema.index_tables(ours)):
        assert_same(timeless(scanned(hbulk, table)), timeless(hbase.scan(table)), "in the store")
    assert_export_loads_again(hbulk, ours, ddl)
    for index in schema.index_tables(ours):
        assert sorted(hbulk.cells(ours, "--index", index)) == sorted(hbulk.cells(ours))
    if len(SEEDS) > 40:  # Hundreds of tables would swamp the server.
        hbase.sql(f"DROP TABLE {theirs}", f"DROP TABLE {ours}")


def assert_export_loads_again(hbulk, table, ddl):
    export = hbulk("scan", table, "--format", "csv").stdout
    hbulk("import", "-", "--phoenix", ddl, "--store", "again", stdin=export)
    assert hbulk("scan", table, "--format", "csv", "--store", "again").stdout == export


def test_sql_finds_the_sample_by_key_range_and_index(hbase, hbulk):
    ddl = ROOT / "samples" / "phoenix" / "schema.sql"
    source = ROOT / "samples" / "weather.csv"
    hbase.sql(*filter(str.strip, ddl.read_text().split(";")))
    build_and_load(hbase, hbulk, source, "--phoenix", ddl)
    rows = list(csv.DictReader(source.read_text().splitlines()))

    def select(columns, rest=""):
        return hbase.sql(f"SELECT {columns} FROM weather.hourly {rest}")

    assert select("COUNT(*), COUNT(wind)") == [
        (str(len(rows)), str(sum(bool(row["wind"]) for row in rows)))
    ]
    row = rows[100]
    point = f"WHERE station = '{row['station']}' AND observed = TIMESTAMP '{row['observed']}'"
    assert select("humidity, sky", point) == [(row["humidity"], row["sky"])]

    first, last = "2024-02-02 03:00:00", "2024-02-02 20:00:00"
    span = f"observed BETWEEN TIMESTAMP '{first}' AND TIMESTAMP '{last}'"
    wanted = [r for r in rows if r["station"] == "CAIRO" and first <= r["observed"] <= last]
    found = select("humidity", f"WHERE station = 'CAIRO' AND {span} ORDER BY observed DESC")
    assert len(wanted) == 18
    assert found == [(r["humidity"],) for r in reversed(wanted)]

    frosts = "SELECT station, sky FROM weather.hourly WHERE temp < -2.5"
    assert "HOURLY_BY_TEMP" in hbase.sql(f"EXPLAIN {frosts}")[0][0]
    cold = [(r["station"], r["sky"]) for r in rows if float(r["temp"]) < -2.5]
    assert cold and sorted(hbase.sql(frosts)) == sorted(cold)


@pytest.mark.parametrize("tail", ["SALT_BUCKETS=3", "SPLIT ON ('a', 'abcd', ('b', 'c'), 7)"])
def test_regions_are_those_of_phoenix(hbase, hbulk, tail):
    table = hbase.new_name()
    columns = "a CHAR(2) NOT NULL, b VARCHAR, c INTEGER NOT NULL CONSTRAINT k PRIMARY KEY (a, b, c)"
    ddl = create(hbase, hbulk, f"CREATE TABLE {table} ({columns}) {tail}")
    hbulk("build", "-", "--phoenix", ddl, "--out", "out", stdin="a,b,c\nx,y,1\n")
    manifest = json.loads((hbulk.folder / "out" / "_manifest.json").read_text())
    assert manifest["tables"][0]["splits"] == [escape(key) for key in hbase.splits(table)]


@pytest.mark.parametrize("options", ["", "IMMUTABLE_ROWS=true"])
def test_altered_table_loads_from_its_catalog(hbase, hbulk, options):
    table = hbase.new_name()
    columns = "k INTEGER PRIMARY KEY, a.gone VARCHAR, b.x INTEGER, b.y VARCHAR DEFAULT 'it''s'"
    changes = ["DROP COLUMN a.gone", "DROP COLUMN x", "ADD b.z INTEGER ARRAY DEFAULT ARRAY[-1, 2]"]
    hbase.sql(f"CREATE TABLE {table} ({columns}) {options}")
    hbase.sql(*(f"ALTER TABLE {table} {change}" for change in changes))
    hbase.sql(f"CREATE INDEX {table}_I ON {table} (y)")
    catalog = export_catalog(hbase, hbulk, table)
    hbulk.write("a.csv", "k,y,z\n1,one,3:4\n")
    hbulk.write("b.csv", "k\n2\n")
    build_and_load(hbase, hbulk, "a.csv", "b.csv", "--phoenix", catalog)
    assert hbase.sql(f"SELECT * FROM {table}") == [("1", "one", "[3, 4]"), ("2", "it's", "[-1, 2]")]
    assert hbase.sql(f"SELECT k FROM {table} WHERE y = 'it''s'") == [("2",)]

    hbulk("import", "a.csv", "b.csv", "--phoenix", catalog)
    shown = hbulk("scan", table, "--format", "csv").stdout
    assert shown == 'K,Y,Z\n1,one,"[3,4]"\n2,it\'s,"[-1,2]"\n'


def test_append_only_columns_are_numbered_by_position(hbase, hbulk):
    table = hbase.new_name()
    options = (
        "IMMUTABLE_ROWS=true, APPEND_ONLY_SCHEMA=true, UPDATE_CACHE_FREQUENCY=1, SALT_BUCKETS=2"
    )
    statement = f"CREATE TABLE {table} (k INTEGER PRIMARY KEY, a VARCHAR, b VARCHAR) {options}"
    hbulk.write("in.csv", "k,a,b\n1,x,y\n")
    build_and_load(hbase, hbulk, "in.csv", "--phoenix", create(hbase, hbulk, statement))
    assert hbase.sql(f"SELECT * FROM {table}") == [("1", "x", "y")]


@pytest.mark.parametrize("options", ["", "COLUMN_ENCODED_BYTES=0"])
def test_show_create_table_is_refused(hbase, hbulk, options):
    table = hbase.new_name()
    hbase.sql(f"CREATE TABLE {table} (k INTEGER PRIMARY KEY, a VARCHAR) {options}")
    (row,) = hbase.judge("Phoenix.export", f"SHOW CREATE TABLE {table}")
    shown = hbulk.write("shown.sql", *row.values())
    refusal = hbulk("import", "-", "--phoenix", shown, stdin="k,a\n1,x\n", code=2).stderr
    assert "SHOW CREATE TABLE" in refusal and "SYSTEM.CATALOG" in refusal


@pytest.mark.parametrize(
    ("index", "words"),
    [
        ("LOCAL INDEX {0}_I ON {0} (a)", "local index"),
        ("INDEX {0}_I ON {0} (UPPER(a))", "functional index"),
        ("INDEX {0}_I ON {0} (a) WHERE a > 'b'", "partial index"),
    ],
)
def test_other_kinds_of_index_are_refused(hbase, hbulk, index, words):
    table = hbase.new_name()
    statement = f"CREATE TABLE {table} (k INTEGER PRIMARY KEY, a VARCHAR)"
    ddl = create(hbase, hbulk, statement, "CREATE " + index.format(table))
    for schema in (ddl, export_catalog(hbase, hbulk, table)):
        refusal = hbulk("import", "-", "--phoenix", schema, stdin="k,a\n1,x\n", code=2).stderr
        assert f"{table}_I" in refusal and words in refusal


def test_index_of_a_view_is_refused_from_the_catalog(hbase, hbulk):
    table = "S." + hbase.new_name()
    hbase.sql(
        f"CREATE TABLE {table} (k INTEGER PRIMARY KEY, a VARCHAR)",
        f"CREATE VIEW {table}_V AS SELECT * FROM {table} WHERE k = 1",
        f"CREATE INDEX OF_VIEW ON {table}_V (a)",
    )
    catalog = export_catalog(hbase, hbulk, table)
    refusal = hbulk("import", "-", "--phoenix", catalog, stdin="k,a\n1,x\n", code=2).stderr
    assert "OF_VIEW is an index of a view" in refusal


def test_unquoted_default_family_keeps_its_case(hbase, hbulk):
    table = hbase.new_name()
    ddl = create(
        hbase,
        hbulk,
        f"CREATE TABLE {table} (k INTEGER PRIMARY KEY, a VARCHAR, b.k VARCHAR) "
        'default_column_family=cf, "salt_buckets"=4',
    )
    hbulk.write("in.csv", "k,a,b.k\n1,x,y\n")
    build_and_load(hbase, hbulk, "in.csv", "--phoenix", ddl)
    assert hbase.sql(f"SELECT a, b.k FROM {table} WHERE k = 1") == [("x", "y")]
