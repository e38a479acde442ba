"""hbulk writes, in every format, and HBase must serve the same cells."""

import os
import random
import subprocess
import time

import pytest

from .cells import (
    ALL_VERSIONS,
    FAMILY_DELETES,
    as_line,
    assert_same,
    escape,
    huge_cells,
    in_order,
    random_cells,
    reverse_rows,
    ttl_tag,
    untagged,
    visible,
)
from .formats import BLOOMS, ENCODINGS, PREFIX, Format, formats_with
from .judge import Cell


def write(hbulk, cells, form, *options):
    """Writes sorted cells as out/<family>/<file>, and gives the last file.

    A slice is only a few rows, so that each file is put together from the work of many tasks.
    """
    command = [
        hbulk.program.parent / "tests" / "write_cells",
        hbulk.folder / "out",
        f"compression={form.codec}",
        f"encoding={form.encoding}",
        f"bloom={form.bloom}",
        f"bloom-prefix={PREFIX if form.bloom == 'rowprefix_fixed_length' else 0}",
        f"block-size={form.block_size}",
        f"index-block-size={form.index_block_size}",
        "slice-rows=17",
        *options,
    ]
    lines = "".join(f"{as_line(cell)[:-1]}\t{escape(cell.tags)}\n" for cell in cells)
    return subprocess.check_output(command, input=lines, text=True).splitlines()[-1]


def assert_file_holds(judge, path, cells, form):
    """What HBase's reader finds in the one file, tags and file info included."""
    assert_same(judge("StoreFiles.read", path), cells, form)
    family_deletes = [cell.row for cell in cells if cell.type in FAMILY_DELETES]
    times = [cell.timestamp for cell in cells]
    if any(cell.type in ("DeleteColumn", "DeleteFamily") for cell in cells):
        times.append(0)  # These markers bear on reads of any earlier time.
    expected = {
        "compression": form.compression,
        "encoding": form.encoding.upper(),
        "bloom": form.bloom.upper(),
        "cells": len(cells),
        "family_deletes": len(family_deletes),
        "first_row": cells[0].row,
        "last_row": cells[-1].row,
        "times": [min(times), max(times)],
    }
    facts = judge("StoreFiles.describe", path)
    assert {name: facts[name] for name in expected} == expected
    assert all(judge("StoreFiles.bloomAdmits", path, [[c.row, c.qualifier] for c in cells])), form
    assert all(judge("StoreFiles.deleteBloomAdmits", path, family_deletes)), form


def assert_serves(hbase, table, cells):
    def read(**query):
        return hbase.scan(table, versions=ALL_VERSIONS, **query)

    cells = untagged(cells)
    assert_same(read(raw=True), cells, "raw")
    live = visible(cells)
    assert_same(read(), live, "live")
    assert_same(read(reverse=True), reverse_rows(live), "in reverse")

    # A Get of a column asks every kind of bloom, and relies on them to find family markers.
    columns = {(cell.row, cell.family, cell.qualifier): [] for cell in cells}
    for cell in live:
        columns[cell.row, cell.family, cell.qualifier].append(cell)
    # But in HBase's own files too, it can skip a marker that lies behind an empty qualifier's cell.
    bare = {(c.row, c.family) for c in cells if not c.qualifier and c.type not in FAMILY_DELETES}
    unsure = bare & {(c.row, c.family) for c in cells if c.type in FAMILY_DELETES}
    columns = {key: found for key, found in columns.items() if key[:2] not in unsure}
    assert_same(hbase.get(table, columns, versions=ALL_VERSIONS), list(columns.values()), "gets")


def test_every_format(hbulk, hbase, judge, codec):
    rng = random.Random(codec)
    cells = []
    for form in formats_with(codec):
        own = random_cells(rng, form.family.encode(), 60, tags=rng.random() < 0.5)
        assert_file_holds(judge, write(hbulk, own, form), own, form)
        cells += own

    families = {form.family: form.for_table(VERSIONS=ALL_VERSIONS) for form in formats_with(codec)}
    table = hbase.create(families)
    hbase.load(table, hbulk.folder / "out")
    assert_serves(hbase, table, in_order(cells))
    hbulk("verify", "out")

    # A compaction reads through other code than a scan does.
    hbase.compact(table)
    assert_same(hbase.scan(table, versions=ALL_VERSIONS), untagged(visible(in_order(cells))))


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_several_families_with_tags(hbulk, judge, encoding):
    rng = random.Random(encoding)
    families = {name: random_cells(rng, name, 200, tags=True) for name in (b"a", b"f" * 127)}
    form = Format(encoding=encoding)
    write(hbulk, in_order(cell for cells in families.values() for cell in cells), form)
    for name, cells in families.items():
        (path,) = (hbulk.folder / "out" / name.decode()).iterdir()
        assert_file_holds(judge, path, cells, form)


def test_huge_cells(hbulk, hbase, judge, codec):
    rng = random.Random(codec)
    form = Format(codec, rng.choice(ENCODINGS), rng.choice(BLOOMS))
    cells = in_order(huge_cells(rng, b"d"))
    assert_file_holds(judge, write(hbulk, cells, form), cells, form)

    table = hbase.create({"d": form.for_table()})
    hbase.load(table, hbulk.folder / "out")
    assert_same(hbase.scan(table), cells)


@pytest.mark.parametrize(
    ("codec", "levels"),
    [("gz", (1, 3)), ("lz4", (1, 12)), ("zstd", (1, 19)), ("zstd-framed", (1, 19))],
    indirect=["codec"],
)
def test_compression_levels(hbulk, judge, codec, levels):
    rng = random.Random(1)
    words = [rng.randbytes(4).hex().encode() for _ in range(300)]
    texts = [b" ".join(rng.choices(words, k=300)) for _ in range(100)]
    cells = [Cell(b"row", b"d", b"%03d" % n, 1, value=text) for n, text in enumerate(texts)]
    form = Format(codec, block_size=65536)
    sizes = []
    for level in levels:
        path = write(hbulk, cells, form, f"level={level}")
        assert_file_holds(judge, path, cells, form)
        sizes.append(os.path.getsize(path))
        os.remove(path)
    assert sizes[1] < sizes[0]


@pytest.mark.parametrize("bloom", BLOOMS[1:])
def test_blooms_turn_away_what_is_not_there(hbulk, judge, bloom):
    rng = random.Random(bloom)
    prefixes = [n.to_bytes(PREFIX, "big") for n in rng.sample(range(256**PREFIX), 8000)]
    rows = [prefix + rng.randbytes(2) for prefix in prefixes]
    present, absent = rows[:4000], rows[4000:]
    markers = [Cell(row, b"d", b"", 1, "DeleteFamily") for row in present]
    cells = in_order(markers + [Cell(row, b"d", b"q", 2) for row in present])
    form = Format(bloom=bloom)
    path = write(hbulk, cells, form)

    assert_file_holds(judge, path, cells, form)
    assert sum(judge("StoreFiles.bloomAdmits", path, [[row, b"q"] for row in absent])) < 80
    if bloom != "rowcol":  # which has no delete-family bloom beside it
        assert sum(judge("StoreFiles.deleteBloomAdmits", path, absent)) < 80


def test_hbase_honours_a_ttl(hbulk, hbase):
    hour = 3_600_000
    written = int(time.time() * 1000) - 2 * hour
    expired = Cell(b"row", b"d", b"expired", written, tags=ttl_tag(hour))
    kept = Cell(b"row", b"d", b"kept", written, tags=ttl_tag(100 * hour))
    write(hbulk, [expired, kept], Format())

    table = hbase.create({"d": Format().for_table()})
    hbase.load(table, hbulk.folder / "out")
    assert hbase.scan(table) == untagged([kept])


def test_a_read_of_a_time_range_finds_the_oldest_and_the_newest(hbulk, hbase):
    cells = [Cell(b"a", b"d", b"q", 500), Cell(b"b", b"d", b"q", 0), Cell(b"c", b"d", b"q", 2**62)]
    write(hbulk, cells, Format())
    table = hbase.create({"d": Format().for_table()})
    hbase.load(table, hbulk.folder / "out")
    for cell in cells:
        assert hbase.scan(table, times=[cell.timestamp, cell.timestamp + 1]) == [cell]
