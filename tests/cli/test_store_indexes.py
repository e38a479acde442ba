"""Whatever changes a table, its index is what a fresh load of its rows would give."""

import random
import time

import pytest
import stores
from stores import FIRST, SECOND

PEOPLE = ("--table", "people", "--key", "id")


def rows_of(hbulk):
    rows = {}
    for (row, column), value in hbulk.values("people").items():
        rows.setdefault(row.decode(), {})[column.decode()] = value.decode()
    return rows


def entries_for(rows):
    entries = {}
    for row, columns in rows.items():
        if "d:city" in columns:
            key = f"{columns['d:city']}\0{row}".encode()
            entries[key] = sorted([row, *filter(None, [columns.get("x:score")])])
    return entries


def entries_of(hbulk):
    entries = {}
    for cell in hbulk.cells("by_city"):
        entries.setdefault(cell.row, []).append(cell.value.decode())
    return {key: sorted(values) for key, values in entries.items()}


def change(hbulk, content, *options):
    """A load that knows nothing of the index."""
    hbulk("import", hbulk.write("change.csv", content), *PEOPLE, *options)


def test_a_changed_value_moves_its_entry(hbulk):
    stores.load(hbulk, FIRST)
    stores.load(hbulk, SECOND)
    assert entries_of(hbulk) == {
        b"Lima\0ann": ["4", "ann"],
        b"Oslo\0zoe": ["3", "zoe"],
        b"Rome\0bob": ["2", "bob"],
        b"Rome\0yan": ["5", "yan"],
    }


def random_change(hbulk, rng, timestamp):
    ids = rng.sample(["ann", "bob", "eve", "yan", "zoe"], 3)
    when = ["--timestamp", timestamp] if timestamp else []
    empty = ["--empty", rng.choice(["skip", "delete"])]
    kind = rng.choice(["city", "city", "score", "both", "build", "delete", "upkeep"])

    def lines(*columns):
        return "".join(",".join([i, *(rng.choice(c) for c in columns)]) + "\n" for i in ids)

    cities, scores = ["Oslo", "Rome", ""], ["1", "2", ""]
    if kind == "city":
        change(hbulk, "id,city\n" + lines(cities), *empty, *when)
    elif kind == "score":
        change(hbulk, "id,score\n" + lines(scores), "--family", "x", *empty, *when)
    elif kind == "both":
        replace = ["--replace"] * (rng.random() < 0.2)
        stores.load(hbulk, "id,city,score\n" + lines(cities, scores), *empty, *when, *replace)
    elif kind == "build":
        source = hbulk.write("b.csv", "id,city,score\n" + lines(cities, scores))
        out = f"out{rng.getrandbits(32)}"
        hbulk("build", source, "--job", "job.yaml", "--out", out, *when)
        hbulk("load", out)
    elif kind == "delete":
        change(hbulk, "id\n" + lines(), "--delete", "row", *when)
    else:
        hbulk("table", rng.choice(["compact", "compact", "truncate"]), "people")


@pytest.mark.parametrize("timestamps", ["of the clock", "in any order"])
def test_the_index_stays_true_through_a_random_history(hbulk, timestamps):
    rng = random.Random(timestamps)
    stores.load(hbulk, FIRST, *(["--timestamp", 5] if timestamps == "in any order" else []))
    for step in range(50):
        random_change(
            hbulk, rng, step // 4 + rng.randint(1, 9) if timestamps == "in any order" else None
        )
        assert entries_of(hbulk) == entries_for(rows_of(hbulk)), step
    hbulk("verify")


def test_rows_far_apart_in_a_large_table_are_corrected(hbulk):
    stores.load(hbulk, "id,city,score\n" + "".join(f"{i:05},c{i % 7},1\n" for i in range(20_000)))
    ids = [*range(0, 20_000, 4999), *range(7000, 7100), 99_999]
    change(hbulk, "id,city\n" + "".join(f"{i:05},Lima\n" for i in ids))
    assert entries_of(hbulk) == entries_for(rows_of(hbulk))


def test_a_new_index_covers_the_rows_that_were_there(hbulk):
    stores.load(hbulk, FIRST)
    hbulk("table", "drop", "by_city")
    change(hbulk, "id,city\nbob,Lima\n")
    assert "by_city" not in stores.table_names(hbulk)
    stores.load(hbulk, SECOND)
    assert len(entries_of(hbulk)) == 4
    assert entries_of(hbulk) == entries_for(rows_of(hbulk))


def test_a_lookup_passes_over_the_entry_of_a_value_that_expired(hbulk):
    job = stores.JOB.replace('"d:city": city', '"d:city": {value: city, ttl: 1s}')
    source = hbulk.write("a.csv", FIRST)
    hbulk("import", source, "--job", hbulk.write("ttl.yaml", job))
    time.sleep(1.1)
    assert b"Oslo\0ann" in entries_of(hbulk)
    hbulk("table", "compact", "people")
    change(hbulk, "id,city\nann,Lima\n")
    assert {cell.row for cell in hbulk.cells("people", "--index", "by_city")} == {b"ann"}
    assert hbulk.cells("people", "--index", "by_city", "--prefix", "Oslo") == []


def test_an_index_and_a_table_cannot_take_each_others_place(hbulk):
    source = hbulk.write("a.csv", FIRST)
    hbulk("import", source, "--table", "by_city", "--key", "id")
    assert "by_city" in stores.load(hbulk, FIRST, code=2)["error"]
    hbulk("table", "drop", "by_city")
    stores.load(hbulk, FIRST)
    assert "index" in hbulk("import", source, "--table", "by_city", "--key", "id", code=2).stderr
