"""Phoenix is the judge: a table that it filled by UPSERT, against a twin that took our files.

PHOENIX_SEEDS=0-400 tries that many schemas in place of the quick set.
"""

import csv
import io
import json
import os
from dataclasses import replace

import pytest

from .cells import assert_same, scanned
from .phoenix_schemas import random_rows, random_schema

SEEDS = range(*map(int, os.environ.get("PHOENIX_SEEDS", "0-16").split("-")))


def csv_of(names, rows):
    text = io.StringIO()
    csv.writer(text).writerows([names, *rows])
    return text.getvalue()


def field_of(value):
    return "|".join(element or "" for element in value) if isinstance(value, list) else value


def export_catalog(hbase, hbulk, table):
    name = table.rpartition(".")[2]
    query = f"SELECT * FROM SYSTEM.CATALOG WHERE TABLE_NAME = '{name}' OR DATA_TABLE_NAME = '{name}'"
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
    assert hbase.sql(f"SELECT COUNT(*) FROM {ours}") == [(str(len(taken)),)]

    hbulk("verify", "out", "--against", *source, "--phoenix", export_catalog(hbase, hbulk, ours))
    hbulk("import", *source, "--phoenix", ddl)
    for table in (ours, *schema.index_tables(ours)):
        assert_same(timeless(scanned(hbulk, table)), timeless(hbase.scan(table)), "in the store")
    assert_export_loads_again(hbulk, ours, ddl)
    for index in schema.index_tables(ours):
        assert sorted(hbulk.cells(ours, "--index", index)) == sorted(hbulk.cells(ours))
    if seed >= 16:  # Hundreds of tables would swamp the server.
        hbase.sql(f"DROP TABLE {theirs}", f"DROP TABLE {ours}")


def assert_export_loads_again(hbulk, table, ddl):
    export = hbulk("scan", table, "--format", "csv").stdout
    hbulk("import", "-", "--phoenix", ddl, "--store", "again", stdin=export)
    assert hbulk("scan", table, "--format", "csv", "--store", "again").stdout == export
