"""Loaders, readers and compaction as real processes, at the same time."""

import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import stores

PLAIN = ("--table", "t", "--key", "k")


def put(hbulk, rows, *options):
    return hbulk("import", "-", *PLAIN, *options, stdin=f"k,v\n{rows}\n")


@contextmanager
def stalled_import(hbulk):
    """An import that has its turn, and waits for its input."""
    with hbulk.start("import", "-", *PLAIN, stdin=subprocess.PIPE) as process:
        try:
            while not list(hbulk.store.glob("staging/*/*")):
                assert process.poll() is None
                time.sleep(0.005)
            yield process
        finally:
            process.kill()


def test_a_writer_says_whom_it_waits_for_and_lands_after_it(hbulk):
    put(hbulk, "a,0")
    source = hbulk.write("late.csv", "k,v\na,2\n")
    with stalled_import(hbulk) as first, hbulk.start("import", source, *PLAIN) as second:
        notice = second.stderr.readline().decode()
        assert "table t" in notice and f"process {first.pid} " in notice and "import -" in notice

        assert [cell.value for cell in hbulk.cells("t")] == [b"0"]
        hbulk("import", source, "--table", "other", "--key", "k")

        first.communicate(b"k,v\na,1\nb,1\n")
        assert (first.returncode, second.wait()) == (0, 0)
    assert [cell.value for cell in hbulk.cells("t")] == [b"2", b"1"]
    assert stores.litter(hbulk.store) == set()


def test_a_waiting_writer_can_be_stopped_and_a_lock_dies_with_its_holder(hbulk):
    source = hbulk.write("late.csv", "k,v\na,2\n")
    with stalled_import(hbulk) as first:
        with hbulk.start("import", source, *PLAIN) as impatient:
            impatient.stderr.readline()
            impatient.terminate()
            assert impatient.wait() == -signal.SIGTERM
        with hbulk.start("import", source, *PLAIN) as patient:
            patient.stderr.readline()
            first.kill()
            assert patient.wait() == 0
    assert stores.litter(hbulk.store) == set()


def test_a_reader_keeps_the_files_that_it_started_with(hbulk):
    hbulk("settings", "--retention", "0")
    rows = "\n".join(f"{i:06},{'x' * 99}" for i in range(100_000))
    put(hbulk, rows, "--regions", "100")
    last_region = max(stores.live_files(hbulk.store))
    with hbulk.start("scan", "t", "--format", "cells", "--threads", "1") as reader:
        reader.stdout.readline()
        hbulk("table", "drop", "t")
        assert (hbulk.store / last_region).exists()
        assert (len(reader.stdout.readlines()), reader.wait()) == (99_999, 0)
    put(hbulk, "a,1")
    assert stores.data_files(hbulk.store) == stores.live_files(hbulk.store)


@pytest.mark.parametrize("has_pin_file", [True, False])
def test_a_store_that_cannot_be_written_can_be_read(hbulk, has_pin_file):
    put(hbulk, "a,1")
    if not has_pin_file:
        (hbulk.store / "readers").unlink()
    subprocess.run(["chmod", "-R", "a-w", hbulk.store], check=True)
    # Root would write all the same.
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*args):
        command = [*powerless, hbulk.program, *args]
        return subprocess.run(command, env=hbulk.env, capture_output=True, text=True)

    before = stores.tree(hbulk.store)
    assert run("count", "t").stdout == "1\n"
    assert run("verify").returncode == run("history").returncode == 0
    assert run("table", "drop", "t").returncode == 1
    assert stores.tree(hbulk.store) == before
    subprocess.run(["chmod", "-R", "u+w", hbulk.store], check=True)


def test_writers_that_make_one_store_at_once_all_land(hbulk):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: put(hbulk, f"{n},1", "--table", f"t{n % 3}"), range(8)))
    assert sum(len(cells) for cells in stores.content(hbulk).values()) == 8
    assert stores.litter(hbulk.store) == set()


def test_loaders_readers_and_compaction_race(hbulk):
    """Each load sets a and z, in two regions of two tables, to one value, and adds a row."""
    hbulk("settings", "--retention", "0", "--compact-after", "3")
    for order in "tu", "ut":
        tables = ", ".join(f"{{name: {name}, key: [k], splits: [m]}}" for name in order)
        hbulk.write(f"{order}.yaml", f"tables: [{tables}]")
    finished = threading.Event()

    def load(name):
        order = "tu" if name[0] in "bc" else "ut"
        rows = f"k,v\na,{name}\n{name},1\nz,{name}\n"
        assert hbulk("import", "-", "--job", f"{order}.yaml", "-q", stdin=rows).stderr == ""

    def loader(letter):
        for night in range(10):
            load(f"{letter}{night}")

    def reader():
        seen = 0
        while not finished.is_set():
            cells = hbulk.cells("t")
            assert cells[0].value == cells[-1].value
            assert cells[0].value in [cell.row for cell in cells] and len(cells) >= seen
            seen = len(cells)
            hbulk("verify")

    def keeper():
        while not finished.is_set():
            for command in ["compact", "t"], ["split", "u", "c5"], ["merge", "u", "c5"]:
                assert hbulk("table", *command, "-q").stderr == ""

    load("b")
    with ThreadPoolExecutor(7) as pool:
        others = [pool.submit(work) for work in (reader, reader, keeper)]
        try:
            list(pool.map(loader, "bcde"))
        finally:
            finished.set()
        for other in others:
            other.result()

    assert hbulk.values("t") == hbulk.values("u") and len(hbulk.values("t")) == 43
    loads = [c for c in hbulk.json("history")["changes"] if c["kind"] == "load"]
    assert [c["timestamp"] for c in loads] == sorted({c["timestamp"] for c in loads})
    hbulk("table", "compact", "t")
    assert stores.data_files(hbulk.store) == stores.live_files(hbulk.store)
    assert stores.litter(hbulk.store) == set()
