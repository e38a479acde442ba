"""HBase flushes and loads random histories; its own directory must then read as it answers."""

import random
import shutil
import subprocess
import time
from dataclasses import astuple

import pytest
from cli.conftest import Cell as Line

from .cells import ALL_VERSIONS, FAMILY_DELETES, TYPE_CODES, assert_same, in_order, ttl_tag
from .judge import Cell

HOUR = 3_600_000
TTL = 45 * 360  # seconds: four and a half hours, so that no cell expires while a test runs
# Not the empty one: HBase can miss the family markers behind its puts, and show deleted cells.
QUALIFIERS = [b"a", b"b", b"c"]

FAMILIES = {
    "one version": {"VERSIONS": 1},
    "three versions": {"VERSIONS": 3, "BLOOMFILTER": "ROWCOL"},
    "ttl": {"VERSIONS": 3, "TTL": TTL, "DATA_BLOCK_ENCODING": "FAST_DIFF"},
    "min versions": {"VERSIONS": 4, "MIN_VERSIONS": 2, "TTL": TTL},
    "keep deleted": {"VERSIONS": 3, "KEEP_DELETED_CELLS": "TRUE"},
    "everything": {"VERSIONS": 3, "MIN_VERSIONS": 1, "TTL": TTL, "KEEP_DELETED_CELLS": "TRUE"},
}


def random_changes(rng, times, label, tags):
    cells = []
    for _ in range(500):
        row, timestamp = b"r%02d" % rng.randrange(60), rng.choice(times)
        kind = "Put" if rng.random() < 0.9 else rng.choice(list(TYPE_CODES)[1:])
        qualifier = b"" if kind in FAMILY_DELETES else rng.choice(QUALIFIERS)
        ttl = ttl_tag(HOUR * 5 // 2) if tags and rng.random() < 0.2 else b""
        content = (label, ttl) if kind == "Put" else ()
        cells.append(Cell(row, b"d", qualifier, timestamp, kind, *content))
    return in_order(cells)


def random_query(rng, times):
    """As keywords for HBase, and as arguments for our reader."""
    query = {"versions": rng.choice([1, 2, ALL_VERSIONS]), "reverse": rng.random() < 0.3}
    arguments = [f"versions={query['versions']}", *["reverse"] * query["reverse"]]
    if rng.random() < 0.6:
        query["times"] = low, high = sorted(rng.sample(times, 2))
        arguments += [f"from={low}", f"until={high}"]
    if rng.random() < 0.25:
        query["raw"] = True
        arguments.append("view=raw")
    elif rng.random() < 0.5:
        qualifiers = rng.sample(QUALIFIERS, rng.choice([1, 2]))
        query["columns"] = [[b"d", qualifier] for qualifier in qualifiers]
        arguments += [f"column={qualifier.decode()}" for qualifier in qualifiers]
    return query, arguments


@pytest.mark.parametrize("name", FAMILIES)
def test_scans_and_major_compaction(hbase, judge, hbulk, tmp_path, name):
    rng, family = random.Random(name), FAMILIES[name]
    now = int(time.time() * 1000)
    times = [now - hours * HOUR for hours in range(9)]
    table = hbase.create({"d": {"BLOCKSIZE": 1024, **family}}, splits=[b"r30"])
    for step in range(4):
        cells = random_changes(rng, times, b"%d" % step, tags=step % 2)
        if step % 2:
            for region, file in enumerate(("0a", "0b")):
                part = [cell for cell in cells if (cell.row >= b"r30") == region]
                judge("StoreFiles.write", tmp_path / str(step) / "d" / file, part, {"tags": True})
            hbase.load(table, tmp_path / str(step))
        else:
            hbase.write(table, cells)
            hbase.flush(table)

    def copy_directory(copy_name):
        return shutil.copytree(hbase.files(table)[0].parents[2], tmp_path / copy_name)

    def read(folder, *arguments):
        keys = ("VERSIONS", "MIN_VERSIONS", "TTL", "KEEP_DELETED_CELLS")
        settings = [f"{key}={family[key]}" for key in keys if key in family]
        tool = hbulk.program.parent / "tests" / "scan_folder"
        command = [tool, folder, f"now={now}", *settings, *arguments]
        return [
            Line.parse(line) for line in subprocess.check_output(command, text=True).splitlines()
        ]

    before = copy_directory("before")
    for _ in range(40):
        query, arguments = random_query(rng, times)
        expected = [astuple(cell)[:6] for cell in hbase.scan(table, **query)]
        assert_same(read(before, *arguments), expected, str(arguments))

    hbase.compact(table)
    compacted = read(copy_directory("after"), "view=stored")
    assert compacted
    assert_same(read(before, "view=major"), compacted, "major compaction")
