"""HBase writes, in every format, and hbulk must read the same cells and find nothing wrong."""

import random
import shutil
import time
from dataclasses import replace

import pytest

from .cells import (
    ALL_VERSIONS,
    as_line,
    assert_same,
    by_row,
    escape,
    huge_cells,
    in_order,
    random_cells,
    reverse_rows,
    scanned,
    ttl_tag,
    untagged,
    visible,
)
from .formats import BLOOMS, ENCODINGS, Format, formats_with
from .judge import Cell

EVERY_VERSION = ("--versions", ALL_VERSIONS)


def assert_reads(hbulk, path, cells):
    assert_same(scanned(hbulk, path, "--raw", *EVERY_VERSION), untagged(cells), "raw")
    hbulk("verify", path)


def assert_gets(hbulk, path, rows):
    for row, expected in rows:
        output = hbulk("get", path, escape(row), *EVERY_VERSION, "--format", "cells").stdout
        assert output == "".join(map(as_line, expected))


def test_every_format(hbulk, judge, codec, tmp_path):
    rng = random.Random(codec)
    cells = []
    for form in formats_with(codec):
        tags = rng.random() < 0.5
        own = random_cells(rng, form.family.encode(), 60, tags)
        settings = form.for_file(
            tags=tags,
            sequenceIds=rng.random() < 0.5,
            checksum=rng.choice(["CRC32", "CRC32C"]),
            bytesPerChecksum=rng.choice([512, 16384]),
        )
        judge("StoreFiles.write", tmp_path / "t" / form.family / "0a", own, settings)
        cells += own
    cells = in_order(cells)

    assert_reads(hbulk, "./t", cells)
    live = untagged(visible(cells))
    assert_same(scanned(hbulk, "./t", *EVERY_VERSION), live, "live")
    assert_same(scanned(hbulk, "./t", *EVERY_VERSION, "--reverse"), reverse_rows(live), "reverse")
    assert_gets(hbulk, "./t", rng.sample(list(by_row(live).items()), 20))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("tags", [False, True], ids=["", "tags"])
@pytest.mark.parametrize("sequence_ids", [False, True], ids=["", "sequence ids"])
def test_what_may_follow_a_value(hbulk, judge, tmp_path, encoding, tags, sequence_ids):
    cells = random_cells(random.Random(encoding), b"d", 100, tags)
    settings = Format(encoding=encoding).for_file(tags=tags, sequenceIds=sequence_ids)
    judge("StoreFiles.write", tmp_path / "0a", cells, settings)
    assert_reads(hbulk, "./0a", cells)


@pytest.mark.parametrize("encoding", ["prefix", "diff", "fast_diff"])
def test_compressed_tags(hbulk, judge, tmp_path, encoding):
    # A block has more kinds of tag than one byte can number. Which cells have expired shows
    # whether each reference to the block's dictionary was followed to the right tag.
    rng = random.Random(encoding)
    ttls = [rng.choice([0, 2**60]) + n for n in range(400)]
    chosen = rng.choices(ttls, k=5000)
    cells = [Cell(b"%04d" % n, b"d", b"q", 1, tags=ttl_tag(ttl)) for n, ttl in enumerate(chosen)]
    settings = Format(encoding=encoding, block_size=65536).for_file(tags=True, compressTags=True)
    judge("StoreFiles.write", tmp_path / "0a", cells, settings)
    assert_reads(hbulk, "./0a", [cell for cell, ttl in zip(cells, chosen) if ttl >= 2**60])


def test_huge_cells(hbulk, judge, codec, tmp_path):
    rng = random.Random(codec)
    cells = in_order(huge_cells(rng, b"d"))
    form = Format(codec, rng.choice(ENCODINGS), rng.choice(BLOOMS))
    judge("StoreFiles.write", tmp_path / "0a", cells, form.for_file())
    assert_reads(hbulk, "./0a", cells)


@pytest.mark.parametrize("bloom", BLOOMS[1:])
@pytest.mark.parametrize("hash_type", ["murmur", "murmur3", "jenkins"])
def test_a_deep_index_and_a_bloom_of_many_chunks(hbulk, judge, tmp_path, bloom, hash_type):
    rng = random.Random(bloom)
    cells = random_cells(rng, b"d", 1000)
    form = Format(bloom=bloom, block_size=256, index_block_size=256)
    settings = form.for_file({"io.storefile.bloom.block.size": "128", "hbase.hash.type": hash_type})
    judge("StoreFiles.write", tmp_path / "0a", cells, settings)
    assert judge("StoreFiles.describe", tmp_path / "0a")["index_levels"] >= 3

    assert_reads(hbulk, "./0a", cells)
    assert_gets(hbulk, "./0a", rng.sample(list(by_row(visible(cells)).items()), 20))


def test_a_file_with_no_cells(hbulk, judge, codec, tmp_path):
    judge("StoreFiles.write", tmp_path / "0a", [], Format(codec).for_file())
    assert_reads(hbulk, "./0a", [])


def test_a_cell_past_its_ttl_is_gone(hbulk, judge, tmp_path):
    hour = 3_600_000
    written = int(time.time() * 1000) - 2 * hour
    expired = Cell(b"row", b"d", b"expired", written, tags=ttl_tag(hour))
    kept = Cell(b"row", b"d", b"kept", written, tags=ttl_tag(100 * hour))
    judge("StoreFiles.write", tmp_path / "0a", [expired, kept], {"tags": True})
    assert scanned(hbulk, "./0a") == untagged([kept])


def test_files_that_the_server_flushed_and_compacted(hbulk, hbase, codec):
    rng = random.Random(codec)
    forms = [Format(codec, encoding, rng.choice(BLOOMS)) for encoding in ENCODINGS]
    families = {form.family: form.for_table(VERSIONS=ALL_VERSIONS) for form in forms}
    table = hbase.create(families, splits=[b"\x80"])

    cells = [cell for form in forms for cell in random_cells(rng, form.family.encode(), 60)]
    rng.shuffle(cells)
    # The third flush also overwrites some cells, which only sequence ids can then tell apart.
    again = [replace(cell, value=b"again") for cell in cells[::9] if cell.type == "Put"]
    for part in cells[0::3], cells[1::3], cells[2::3] + again:
        hbase.write(table, in_order(part))
        hbase.flush(table)
    folder = hbase.files(table)[0].parents[2]

    def assert_agrees():
        assert_reads(hbulk, folder, hbase.scan(table, raw=True, versions=ALL_VERSIONS))
        live = visible(in_order(cells + again))
        assert_same(hbase.scan(table, versions=ALL_VERSIONS), live, "HBase")
        assert_same(scanned(hbulk, folder, *EVERY_VERSION), live, "hbulk")

    assert len(hbase.files(table)) > 2 * len(forms)
    assert_agrees()
    hbase.compact(table)
    assert len(hbase.files(table)) <= 2 * len(forms)
    assert_agrees()


def test_verify_finds_a_file_in_the_wrong_region(hbulk, hbase):
    table = hbase.create({"d": Format().for_table()}, splits=[b"m"])
    hbase.write(table, [Cell(row, b"d", b"q", 1) for row in (b"l\xff", b"m")])
    hbase.flush(table)
    copy = shutil.copytree(hbase.files(table)[0].parents[2], hbulk.folder / "copy")
    assert hbulk.json("verify", copy)["ignored"] == []

    one, other = copy.glob("*/d/*")
    swapped = [one.rename(other.with_name(one.name)), other.rename(one.with_name(other.name))]
    damaged = hbulk.json("verify", copy, code=1)["damaged"]
    assert {entry["path"] for entry in damaged} == set(map(str, swapped))
    assert all("outside the file's region" in entry["cause"] for entry in damaged)
