"""--hbase on Phoenix tables. Whatever happens, a query through an index agrees with the table."""

import pytest

from .test_cluster import finish, held_up

DDL = """CREATE TABLE S.{0} (id VARCHAR PRIMARY KEY, gone INTEGER, city VARCHAR, temp INTEGER);
         CREATE INDEX {0}_BY_CITY ON S.{0} (city) INCLUDE (temp)"""
NEW = "id,city,temp\na,Rome,10\nb,Bern,\nd,Oslo,40\n"
LOADED = [("a", "Rome", "10"), ("b", "Bern", None), ("c", "Cork", "3"), ("d", "Oslo", "40")]


@pytest.fixture
def table(live):
    name = live.new_name()
    live.sql(*DDL.format(name).split(";"))
    old = ("'a', 0, 'Aden', 1", "'b', 0, 'Bern', 2", "'c', 0, 'Cork', 3")
    live.sql(*(f"UPSERT INTO S.{name} VALUES ({row})" for row in old))
    return f"S.{name}"


def rows(live, table):
    """Of the table, after requiring that its index gives the same."""
    query = f"id, city, temp FROM {table} WHERE city > ' '"
    assert "_BY_CITY" in str(live.sql(f"EXPLAIN SELECT {query}"))
    direct = sorted(live.sql(f"SELECT /*+ NO_INDEX */ {query}"))
    assert sorted(live.sql(f"SELECT {query}"), key=str) == direct
    return direct


def test_an_altered_table_is_loaded_by_its_catalog_and_not_by_its_old_ddl(hbulk, live, table):
    live.sql(f"ALTER TABLE {table} DROP COLUMN gone", f"ALTER TABLE {table} ADD note VARCHAR")
    source = hbulk.write("in.csv", NEW.replace("\n", ",x\n").replace("temp,x", "temp,note"))
    stale = hbulk.write("old.sql", DDL.format(table[2:]))
    refused = hbulk("import", source, "--hbase", "--phoenix", stale, code=2)
    assert "the live table differs" in refused.stderr

    hbulk("import", source, "--hbase", "--phoenix-table", table.lower())
    markers = [c.value for c in live.scan(f"{table}_BY_CITY") if c.qualifier == bytes(4)]
    assert markers == [b"\x01"] * 4  # All are verified, and none is left over.
    assert rows(live, table) == LOADED
    assert live.sql(f"SELECT id FROM {table} WHERE note = 'x'") == [("a",), ("b",), ("d",)]
    hbulk("verify", "--hbase", "--phoenix-table", table, "--against", source)


def test_queries_are_right_between_the_steps(hbulk, live, table):
    command = ("import", hbulk.write("in.csv", NEW), "--hbase", "--phoenix-table", table)
    before = rows(live, table)
    with held_up(hbulk, live, table, b"A", command) as process:
        assert rows(live, table) == before
        live.judge("Gate.close", f"{table}_BY_CITY", b"A")
        live.judge("Gate.open", True)
        live.judge("Gate.awaitLoad")
        assert rows(live, table) == LOADED
        live.judge("Gate.open", True)
        finish(process, 0)
    assert rows(live, table) == LOADED


def test_a_write_that_overtakes_the_load_leaves_no_stale_entry(hbulk, live, table):
    command = ("import", hbulk.write("in.csv", NEW), "--hbase", "--phoenix-table", table)
    with held_up(hbulk, live, f"{table}_BY_CITY", b"A", command) as process:
        live.sql(f"UPSERT INTO {table} (id, city, temp) VALUES ('a', 'Lima', 7)")
        live.judge("Gate.open", True)
        assert "left for Phoenix to verify" in finish(process, 0)
    assert rows(live, table) == [("a", "Lima", "7"), *LOADED[1:]]


@pytest.mark.parametrize("salt", ["", "SALT_BUCKETS=0"])
def test_a_salted_table_and_its_index_agree_before_the_rows_arrive(hbulk, live, salt):
    name = live.new_name()
    create, index = DDL.format(name).split(";")
    live.sql(f"{create} SALT_BUCKETS=1", f"{index} {salt}")
    table = f"S.{name}"
    live.sql(*(f"UPSERT INTO {table} VALUES ('{id}', 0, 'Cork', 3)" for id in "ac"))
    before = rows(live, table)
    command = ("import", hbulk.write("in.csv", NEW), "--hbase", "--phoenix-table", table)
    with held_up(hbulk, live, table, b"\0", command) as process:
        assert rows(live, table) == before
        live.judge("Gate.open", True)
        finish(process, 0)
    assert rows(live, table) == LOADED
