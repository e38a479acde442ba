"""From CSV to a real HBase, which must then serve exactly the cells that the input calls for."""

import csv
import gzip
import io
import random
import struct

import pytest

from .cells import assert_same, by_row, escape, in_order, reverse_rows, scanned
from .judge import Cell

NOW = 1_700_000_000_000
FAMILY = {"COMPRESSION": "SNAPPY", "DATA_BLOCK_ENCODING": "FAST_DIFF", "BLOOMFILTER": "ROW"}
LETTERS = 'ab,"\n é€😀'


def to_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def build(hbulk, source, *options, out="out", timestamp=NOW):
    """Builds table t, and gives the folder that HBase's loader takes."""
    hbulk("build", source, "--table", "t", "--timestamp", timestamp, "--out", out, *options)
    return hbulk.folder / out / "default" / "t"


def text_cells(rows):
    """The cells of a header and its records, keyed by the first field."""
    names, *records = rows
    return in_order(
        Cell(key.encode(), b"d", name.encode(), NOW, value=value.encode())
        for key, *values in records
        for name, value in zip(names[1:], values)
        if value
    )


def random_rows(seed, count):
    """Most keys end in bytes above 0x7F, which HBase's bloom hash takes as negative."""
    rng = random.Random(seed)

    def text(longest):
        return "".join(rng.choices(LETTERS, k=rng.randrange(longest)))

    keys = sorted({f"k{text(9)}{rng.choice('zé€😀')}" for _ in range(count)})
    rng.shuffle(keys)
    return [("id", "note", "n", "maybe"), *((k, text(40), str(len(k)), text(2)) for k in keys)]


def assert_serves(hbase, table, expected):
    rows = by_row(expected)
    assert_same(hbase.scan(table), expected, "forward")
    assert_same(hbase.scan(table, reverse=True), reverse_rows(expected), "in reverse")
    assert_same(hbase.get(table, rows), list(rows.values()), "gets")


def first_rows(judge, folder):
    return sorted(judge("StoreFiles.describe", path)["first_row"] for path in folder.glob("d/*"))


@pytest.mark.parametrize(
    "options",
    [
        pytest.param([], id="defaults"),
        pytest.param(["--compression", "none", "--block-encoding", "none"], id="plain"),
        pytest.param(["--block-size", "1K", "--threads", 7], id="small blocks"),
    ],
)
def test_scans_and_gets(hbulk, hbase, options):
    rows = random_rows(1, 8000)
    expected = text_cells(rows)
    # One boundary is a row, one lies between rows, and the last region is empty.
    splits = [expected[len(expected) // 4].row, b"k\xc3", b"\xff"]
    splits_file = hbulk.write("splits", "".join(f"{escape(key)}\n" for key in sorted(splits)))
    source = hbulk.write("in.csv", to_csv(rows))
    folder = build(hbulk, source, "--key", "id", "--splits-file", splits_file, *options)
    assert len(list(folder.glob("d/*"))) == 3

    table = hbase.create({"d": FAMILY}, splits)
    hbase.load(table, folder)
    assert_serves(hbase, table, expected)


def test_reads_at_the_edge_of_every_block(hbulk, hbase, judge):
    rows = random_rows(2, 3000)
    expected = by_row(text_cells(rows))
    folder = build(hbulk, hbulk.write("in.csv", to_csv(rows)), "--key", "id", "--block-size", "2K")
    table = hbase.create({"d": FAMILY})
    hbase.load(table, folder)

    (path,) = folder.glob("d/*")
    blocks = judge("StoreFiles.blockEdges", path)
    assert 50 < len(blocks) < len(expected) / 4
    edges = sorted({row for block in blocks for row in block})
    assert_same(hbase.get(table, edges), [expected[row] for row in edges])
    assert not any(hbase.get(table, [row + b"\0" for row in edges]))

    # A scan takes no help from the bloom, so these seeks rest on the index alone.
    following = dict(zip(expected, list(expected.values())[1:]))
    for row in edges:
        assert hbase.scan(table, start=row, limit=1) == expected[row]
        assert hbase.scan(table, start=row + b"\0", limit=1) == following.get(row, [])
        assert hbase.scan(table, start=row + b"\0", limit=1, reverse=True) == expected[row]


@pytest.mark.parametrize(("options", "rate"), [([], 0.01), (["--bloom-error-rate", 0.001], 0.001)])
def test_a_bloom_of_many_chunks(hbulk, judge, options, rate):
    keys = [f"{n}{'zé€'[n % 3]}".encode() for n in range(250_000)]
    source = hbulk.write("in.csv", b"id,v\n" + b"".join(key + b",1\n" for key in keys))
    (path,) = build(hbulk, source, "--key", "id", "--regions", 1, *options).glob("d/*")

    assert judge("StoreFiles.describe", path)["bloom_keys"] == len(keys)
    assert all(judge("StoreFiles.bloomAdmits", path, [[key] for key in keys[::7]]))
    absent = judge("StoreFiles.bloomAdmits", path, [[key + b"!"] for key in keys[::7]])
    assert sum(absent) / len(absent) < 2 * rate


def test_three_index_levels(hbulk, hbase, judge):
    # The keys differ only at their ends, so the index cannot shorten them.
    rows = [("id", "v"), *((f"{'k' * 8000}{n:04}", str(n)) for n in range(700))]
    source = hbulk.write("in.csv", to_csv(rows))
    folder = build(hbulk, source, "--key", "id", "--block-size", "4K", "--regions", 1)
    expected = text_cells(rows)

    (path,) = folder.glob("d/*")
    facts = judge("StoreFiles.describe", path)
    assert facts["index_levels"] == 3
    # HBase splits a region at this key.
    assert expected[340].row < facts["middle_row"] < expected[360].row

    table = hbase.create({"d": FAMILY})
    hbase.load(table, folder)
    assert_serves(hbase, table, expected)


def test_the_defaults_and_the_file_info(hbulk, judge):
    source = hbulk.write("in.csv", "id,a,b\nz,1,2\ny,3,\n")
    (path,) = build(hbulk, source, "--key", "id").glob("d/*")
    facts = judge("StoreFiles.describe", path)
    expected = {
        "version": 3,
        "compression": "SNAPPY",
        "encoding": "FAST_DIFF",
        "bloom": "ROW",
        "bulk_loaded": True,
        "cells": 3,
        "first_row": b"y",
        "last_row": b"z",
        "times": [NOW, NOW],
        "family_deletes": 0,
    }
    assert {name: facts[name] for name in expected} == expected
    assert facts["info"]["EARLIEST_PUT_TS"] == struct.pack(">q", NOW)


def test_a_load_that_spills(hbulk, hbase):
    rng = random.Random(3)
    rows = [("id", "body"), *((f"{rng.getrandbits(64):x}", f"{n} " * 300) for n in range(40_000))]
    source = hbulk.write("in.csv", to_csv(rows))
    assert source.stat().st_size > 64 << 20
    folder = build(hbulk, source, "--key", "id", "--memory", "64M", "--splits", "4,8,c")

    table = hbase.create({"d": FAMILY}, [b"4", b"8", b"c"])
    hbase.load(table, folder)
    assert_same(hbase.scan(table), text_cells(rows))


def test_a_second_load_wins_and_hbase_compacts_both(hbulk, hbase):
    table = hbase.create({"d": FAMILY})
    for n, text in enumerate(["id,a,b\nx,1,2\ny,3,4\n", "id,a,b\ny,5,\nz,6,7\n"]):
        source = hbulk.write(f"{n}.csv", text)
        hbase.load(table, build(hbulk, source, "--key", "id", out=f"out{n}", timestamp=NOW + n))
    expected = [
        Cell(b"x", b"d", b"a", NOW, value=b"1"),
        Cell(b"x", b"d", b"b", NOW, value=b"2"),
        Cell(b"y", b"d", b"a", NOW + 1, value=b"5"),
        Cell(b"y", b"d", b"b", NOW, value=b"4"),
        Cell(b"z", b"d", b"a", NOW + 1, value=b"6"),
        Cell(b"z", b"d", b"b", NOW + 1, value=b"7"),
    ]
    assert_serves(hbase, table, expected)
    hbase.compact(table)
    assert len(hbase.files(table)) == 1
    assert_serves(hbase, table, expected)


def test_completebulkload_and_the_file_dump_take_a_build(hbulk, hbase):
    rows = random_rows(4, 500)
    folder = build(hbulk, hbulk.write("in.csv", to_csv(rows)), "--key", "id", "--regions", 3)
    expected = text_cells(rows)

    dump = hbase.command("hfile", "-m", "-s", "-k", "-a", "-f", next(folder.glob("d/*")))
    assert "WARNING, " not in dump.stderr  # of rows out of order, or of a stray family
    assert "BLOOM_FILTER_TYPE = ROW" in dump.stdout

    # The tool makes a missing table, with a region for each file.
    table, starts = hbase.new_name(), first_rows(hbase.judge, folder)
    hbase.command("completebulkload", folder, table)
    assert hbase.splits(table) == starts[1:]
    assert len(starts) == 3
    assert_serves(hbase, table, expected)


def test_the_files_of_a_store(hbulk, judge):
    rows = random_rows(5, 2000)
    source = hbulk.write("in.csv", to_csv(rows))
    hbulk("import", source, "--table", "t", "--key", "id", "--timestamp", NOW, "--regions", 4)

    files = [judge("StoreFiles.read", path) for path in hbulk.store.glob("data/default/t/*/d/*")]
    assert len(files) == 4
    files.sort(key=lambda cells: cells[0].row)
    assert_same([cell for cells in files for cell in cells], text_cells(rows))
    assert_same(scanned(hbulk, "t"), text_cells(rows))


def test_a_real_station_of_ghcn_daily(hbulk, hbase, judge, shared_data):
    source = shared_data / "ghcn-daily" / "by_station-USW00014920.csv.gz"
    names = ["station", "date", "element", "value", "mflag", "qflag", "sflag", "time"]
    expected = []
    with gzip.open(source, "rt") as lines:
        for station, date, element, value, *flags in csv.reader(lines):
            row = f"{station}\0{date}\0{element}".encode()
            values = [struct.pack(">i", int(value)), *(flag.encode() for flag in flags)]
            columns = zip(names[3:], values)
            expected += [Cell(row, b"d", q.encode(), NOW, value=v) for q, v in columns if v]
    expected = in_order(expected)
    rows = by_row(expected)
    assert len(rows) == 319_208

    job = ["--names", ",".join(names), "--key", "station,date,element", "--type", "value=int"]
    folder = build(hbulk, source, *job, "--regions", 4)
    table = hbase.create({"d": FAMILY}, first_rows(judge, folder)[1:])
    hbase.load(table, folder)

    assert_same(hbase.scan(table), expected)
    some = list(rows)[::37]
    assert_same(hbase.get(table, some), [rows[row] for row in some])
    last = [cell for row in reversed(list(rows)[-5000:]) for cell in rows[row]]
    assert_same(hbase.scan(table, reverse=True, limit=5000), last)
