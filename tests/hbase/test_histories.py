"""A store and a real HBase go through the same random history, and must answer queries alike.

$HBULK_HISTORIES sets how many histories to run.
"""

import csv
import io
import json
import os
import random
from types import SimpleNamespace

import pytest

from .cells import ALL_VERSIONS, assert_same, escape, scanned
from .judge import Cell
from .random_filters import RandomFilters

HISTORIES = int(os.environ.get("HBULK_HISTORIES", "3"))
STEPS = 8
QUERIES = 50  # after each step

FAMILIES = {
    "a": {"versions": 3},
    "b": {"versions": 1},
    "c": {"versions": 2, "keep-deleted": True},
}
WORLD = SimpleNamespace(
    rows=[
        a + b for a in (b"a", b"ab", b"b'", b"\xc3\xa9", b"\xff") for b in (b"", b"\0", b"1", b"a")
    ],
    families=[name.encode() for name in FAMILIES],
    qualifiers=[b"a", b"ab", b"ac", b"b", b"B1", b"\xff"],
    values=[b"a", b"ab", b"Ab", b"b", b"1", b"it's", b"\xc3\xa9a", b"\0\0\0\1", b"\xe2\x82a"],
    timestamps=list(range(1, 9)),
)
DELETES = {"version": 20, "column": 12, "family-version": 4, "family": 3, "row": 1}


def job_entry(family, kind):
    entry = {"name": "t", "key": ["row"], "timestamp": "time", "when": {"f": family, "kind": kind}}
    if kind == "put":
        return entry | {"cells": {f"{family}:{{q|bytes}}": "value"}, "families": FAMILIES}
    if kind in ("column", "version"):
        return entry | {"delete": kind, "cells": [f"{family}:{{q|bytes}}"]}
    return entry | {"delete": kind} | ({} if kind == "row" else {"family": family})


JOB = {
    "fields": {"row": "bytes", "q": "bytes", "value": "bytes"},
    "duplicates": "last",
    "tables": [job_entry(family, kind) for family in FAMILIES for kind in ["put", *DELETES]],
}


def random_changes(rng, deleting):
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(["kind", "f", "time", "row", "q", "value"])
    deletes = rng.choices(list(DELETES), list(DELETES.values()), k=rng.choice([10, 80]))
    for kind in deletes if deleting else ["put"] * rng.choice([40, 150, 500]):
        binary = [escape(rng.choice(s)) for s in (WORLD.rows, WORLD.qualifiers, WORLD.values)]
        writer.writerow([kind, rng.choice(list(FAMILIES)), rng.choice(WORLD.timestamps), *binary])
    return out.getvalue()


def random_query(rng, is_get):
    """As the keywords of Query.java."""
    raw = not is_get and rng.random() < 0.2
    reverse = not is_get and rng.random() < 0.25
    columns = [[family] for family in rng.sample(WORLD.families, rng.randrange(1, 3))]
    if not raw and rng.random() < 0.7:
        family = columns.pop()[0]
        columns += [[family, q] for q in rng.sample(WORLD.qualifiers, rng.randrange(1, 5))]
    optional = {
        "versions": rng.choice([2, 3, ALL_VERSIONS]),
        "times": sorted(rng.sample(range(11), 2)),
        "columns": columns,
    }
    if not is_get:
        optional["limit"] = rng.randrange(1, 8)
        if reverse or rng.random() < 0.7:
            start, stop = sorted(rng.sample(WORLD.rows, 2), reverse=reverse)
            optional |= {"start": start, "stop": stop}
        else:
            optional["prefix"] = rng.choice(WORLD.rows)[: rng.choice([1, 2])]
    query = {name: value for name, value in optional.items() if rng.random() < 0.3}
    if rng.random() < 0.8:
        sees_every_row = is_get or (raw and not {"times", "columns"} & set(query))
        query["filter"] = RandomFilters(rng, WORLD).make(is_get, raw, reverse, sees_every_row)
    return query | {"raw": raw, "reverse": reverse}


def as_options(query):
    spellings = {
        "start": escape,
        "stop": escape,
        "prefix": escape,
        "limit": str,
        "versions": str,
        "times": lambda times: f"{times[0]},{times[1]}",
        "columns": lambda columns: ",".join(":".join(map(escape, c)) for c in columns),
        "filter": lambda text: text.replace(b"\0", rb"\x00"),
    }
    options = ["--bytes"]
    for name, value in query.items():
        if name in spellings:
            options += ["--time-range" if name == "times" else f"--{name}", spellings[name](value)]
        elif value:
            options.append(f"--{name}")
    return options


def compare_answers(hbulk, hbase, table, rng):
    """Gives whether the answer had any cell."""
    is_get = rng.random() < 0.25
    query = random_query(rng, is_get)
    if is_get:
        row = rng.choice(WORLD.rows)
        (expected,) = hbase.get(table, [row], **query)
        found = hbulk.cells("t", escape(row), *as_options(query), command="get")
        assert_same([Cell(*cell) for cell in found], expected, f"get {row} {query}")
    else:
        expected = hbase.scan(table, **query)
        assert_same(scanned(hbulk, "t", *as_options(query)), expected, f"scan {query}")
    return bool(expected)


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_the_same_answers_after_any_history(hbulk, hbase, seed):
    rng = random.Random(seed)
    hbulk.write("job.yaml", json.dumps(JOB))
    settings = {
        name: {"VERSIONS": f["versions"], "KEEP_DELETED_CELLS": str("keep-deleted" in f).upper()}
        for name, f in FAMILIES.items()
    }
    table = hbase.create(settings)
    answered = 0
    for step in range(STEPS):
        if step and rng.random() < 0.25:
            hbulk("table", "compact", "t")
            hbase.compact(table)
        else:
            out = hbulk.folder / f"build{step}"
            build = ("build", "-", "--job", "job.yaml", "--block-size", "1K", "--out", out)
            hbulk(*build, stdin=random_changes(rng, deleting=step and rng.random() < 0.45))
            hbulk("load", out)
            hbase.load(table, out / "default" / "t")
        if not step:
            # A compaction changes what a raw scan gives, so it must happen only when HBase's does.
            hbulk("settings", "--compact-after", 0)
        answered += sum(compare_answers(hbulk, hbase, table, rng) for _ in range(QUERIES))
    assert answered > STEPS * QUERIES / 3
