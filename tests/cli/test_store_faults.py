"""Fails each system call that touches the disk, and kills the process at each.

With HBULK_FAULTS=all every fault is tried; otherwise a sample of them, to keep the suite quick.
`pytest -s` prints the counts.
"""

import copy
import os
import random
import resource
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import stores
import tracing
from conftest import Hbulk
from stores import FIRST, SECOND, THIRD

EXHAUSTIVE = os.environ.get("HBULK_FAULTS") == "all"
# For each scenario. A sanitized program takes five times as long to start.
SAMPLE = 10 if "ASAN_OPTIONS" in os.environ else 50

FAULTS = {
    "kill": ("signal=KILL", tracing.TRACED),
    "EIO": ("error=EIO", tracing.TRACED),
    "ENOSPC": (
        "error=ENOSPC",
        tracing.WRITES + tracing.SYNCS + tracing.RENAMES + tracing.MAKES + tracing.OPENS,
    ),
    # strace can only pretend to have written, so no bytes is the one short write that is true.
    # test_writes_cut_short has longer ones.
    "short write": ("retval=0", ("write", "pwrite64")),
}


@pytest.fixture
def hbulk():
    """In memory: thousands of syncs prove nothing more on a disk."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Hbulk(Path(folder).resolve())


def importing(hbulk, *options):
    return ["import", hbulk.write("new.csv", THIRD), "--job", hbulk.folder / "job.yaml", *options]


def load_scenario(hbulk):
    return importing(hbulk)


def upkeep_scenario(hbulk):
    """A load that goes on to compact, and to free the old files."""
    hbulk("settings", "--retention", "0", "--compact-after", "2")
    return importing(hbulk)


def replace_scenario(hbulk):
    """From a build with other boundaries, so its files are copied and cut."""
    out = hbulk.folder / "out"
    job = hbulk.write("other.yaml", stores.JOB.replace("splits: [m]", "regions: 1"))
    hbulk("build", hbulk.write("new.csv", THIRD), "--job", job, "--out", out)
    return ["load", out, "--replace"]


def compact_scenario(hbulk):
    hbulk("settings", "--retention", "0")
    return ["table", "compact", "people"]


def rollback_scenario(hbulk):
    return ["rollback", "2"]


def recovery_scenario(hbulk):
    """After a writer died with its files in place, the catalog overwritten and the journal hot."""
    args = importing(hbulk)
    commit = next(c for c in dry_trace(hbulk, args) if is_commit(c))
    tracing.trace(hbulk, args, f"{commit.name}:signal=KILL:when={commit.number}")
    assert (hbulk.store / "catalog.db-journal").stat().st_size > 0
    return args


SCENARIOS = {
    "load": load_scenario,
    "upkeep": upkeep_scenario,
    "replace": replace_scenario,
    "compact": compact_scenario,
    "rollback": rollback_scenario,
    "recovery": recovery_scenario,
}


def is_commit(call):
    return call.name in tracing.REMOVALS and call.paths[0].endswith("catalog.db-journal")


def fork(hbulk):
    """The same program, with a copy of the store in a folder of its own."""
    other = copy.copy(hbulk)
    other.folder = Path(tempfile.mkdtemp(dir=hbulk.folder))
    other.store = shutil.copytree(hbulk.store, other.folder / "store")
    other.env = hbulk.env | {"HBULK_STORE": str(other.store)}
    return other


def dry_trace(hbulk, args):
    run = tracing.trace(fork(hbulk), args)
    assert run.code == 0, run.stderr
    return run.calls


class Trial:
    """One command on a store that has two loads, and what the store holds before and after it."""

    def __init__(self, hbulk, scenario):
        stores.load(hbulk, FIRST)
        stores.load(hbulk, SECOND)
        self.hbulk = hbulk
        self.args = SCENARIOS[scenario](hbulk)
        # Only a raw scan can tell whether a compaction has happened.
        self.view = ["--raw", "--versions", "all"] if scenario == "compact" else []
        self.old = self.state(fork(hbulk))
        done = fork(hbulk)
        done(*self.args)
        self.new = self.state(done)
        self.new_file_count = len(stores.data_files(done.store))
        assert self.old != self.new

    def state(self, hbulk):
        return [
            [cell._replace(timestamp=0) for cell in hbulk.cells(table, *self.view)]
            for table in stores.TABLES
        ]

    def check(self, hbulk, code, stderr):
        allowed = {0: [self.new], 1: [self.old]}.get(code, [self.old, self.new])
        assert code in (0, 1, 5, -signal.SIGKILL), stderr
        assert code <= 0 or stderr.startswith("hbulk: ")
        assert self.state(hbulk) in allowed, f"after exit {code}: {stderr}"
        hbulk("verify")

        hbulk(*self.args)
        assert self.state(hbulk) == self.new
        assert stores.litter(hbulk.store) == set()
        assert len(stores.data_files(hbulk.store)) == self.new_file_count

    def inject(self, fault, call):
        hbulk = fork(self.hbulk)
        before = set(stores.tree(hbulk.store))
        action = f"{call.name}:{FAULTS[fault][0]}:when={call.number}"
        run = tracing.trace(hbulk, self.args, action, only=[call.name])
        try:
            assert run.code < 0 or any("INJECTED" in c.line for c in run.calls)
            if run.code == 1:
                left = set(stores.tree(hbulk.store)) - before
                assert all("locks/" in p or "-journal" in p for p in left), left
            self.check(hbulk, run.code, run.stderr)
        except AssertionError as error:
            raise AssertionError(f"{fault} at {call.line}") from error
        shutil.rmtree(hbulk.folder)
        return run.code


def choose(faults):
    """Those at the calls next to the first commit, and a seeded sample of all."""
    if EXHAUSTIVE:
        return faults
    commit = next(i for i, (_, call) in enumerate(faults) if is_commit(call))
    return faults[commit - 3 : commit + 8] + random.Random(1).sample(faults, SAMPLE)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_each_fault_leaves_all_old_or_all_new(hbulk, scenario):
    trial = Trial(hbulk, scenario)
    faults = choose(
        [
            (fault, call)
            for call in dry_trace(hbulk, trial.args)
            for fault, (_, names) in FAULTS.items()
            if call.name in names
        ]
    )
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        codes = Counter(pool.map(lambda fault: trial.inject(*fault), faults))
    print(f"\n{scenario}: {dict(Counter(fault for fault, _ in faults))}, exits {dict(codes)}")
    assert codes[1] and codes[5] and codes[-signal.SIGKILL]


def test_a_writer_that_gets_the_catalog_read_only_does_no_work(hbulk):
    trial = Trial(hbulk, "recovery")
    calls = dry_trace(hbulk, trial.args)
    opening = next(c for c in calls if 'catalog.db", O_RDWR' in c.line)
    assert trial.inject("EIO", opening) == 1


@pytest.mark.parametrize("scenario", ["load", "compact"])
def test_writes_cut_short(hbulk, scenario):
    """A limit on the size of files cuts a write in the middle, and fails the next."""
    trial = Trial(hbulk, scenario)
    codes = set()
    for limit in [7, 500, 4200, 9000, 30_000, 70_000, 10**6]:
        limited = fork(hbulk)

        def restrict(limit=limit):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

        with limited.start(*trial.args, preexec_fn=restrict, text=True) as process:
            _, stderr = process.communicate()
        trial.check(limited, process.returncode, stderr)
        codes.add(process.returncode)
    assert {0, 1} <= codes


@pytest.mark.parametrize("fault", ["kill", "EIO"])
def test_a_build_appears_whole_or_not_at_all(hbulk, fault):
    parent = hbulk.folder / "builds"
    source = hbulk.write("in.csv", FIRST)
    args = ["build", source, "--table", "t", "--key", "id", "--out", parent / "out"]
    parent.mkdir()
    for call in tracing.trace(hbulk, args).calls:
        shutil.rmtree(parent)
        parent.mkdir()
        run = tracing.trace(hbulk, args, f"{call.name}:{FAULTS[fault][0]}:when={call.number}")
        is_there = (parent / "out").exists()
        assert run.code < 0 or (run.code, is_there) in [(0, True), (1, False)], call.line
        if not is_there:
            hbulk(*args)
            assert [p.name for p in parent.iterdir()] == ["out"], call.line
        hbulk("verify", parent / "out")


@pytest.mark.parametrize("fault", ["kill", "EIO"])
def test_a_store_is_made_whole_or_made_again(hbulk, fault):
    args = ["import", hbulk.write("in.csv", FIRST), "--table", "t", "--key", "id"]
    calls = tracing.trace(hbulk, args).calls
    expected = hbulk.values("t")
    for call in calls if EXHAUSTIVE else calls[::7]:
        shutil.rmtree(hbulk.store)
        tracing.trace(hbulk, args, f"{call.name}:{FAULTS[fault][0]}:when={call.number}")
        hbulk(*args)
        assert hbulk.values("t") == expected, call.line
        assert stores.litter(hbulk.store) == set(), call.line
    print(f"\nnew store, {fault}: {len(calls)}")


def test_a_user_who_may_not_write_reads_after_a_death_inside_a_commit(hbulk):
    stores.load(hbulk, FIRST)
    scans = [("scan", name, "--format", "cells") for name in stores.TABLES]
    reads = [*scans, ("table", "list"), ("history",), ("settings",)]
    old = [hbulk(*read).stdout for read in reads]
    args = recovery_scenario(hbulk)
    left = stores.tree(hbulk.store)

    reader, scratch = copy.copy(hbulk), hbulk.folder / "tmp"
    scratch.mkdir()
    reader.env = hbulk.env | {"TMPDIR": str(scratch)}
    # Permissions bind root only once it has given up its capabilities.
    powerless = "setpriv --bounding-set -all" if os.geteuid() == 0 else ""
    reader.program = hbulk.write("reader", f'#!/bin/sh\nexec {powerless} "{hbulk.program}" "$@"\n')
    reader.program.chmod(0o755)
    subprocess.run(["chmod", "-R", "a-w", hbulk.store], check=True)
    try:
        assert [reader(*read).stdout for read in reads] == old
        reader("verify", hbulk.store)
        reader(*args, "--dry-run", "--skip-loaded")
        assert "has no table" in reader("scan", "nobody", code=2).stderr
    finally:
        subprocess.run(["chmod", "-R", "u+w", hbulk.store], check=True)
    assert stores.tree(hbulk.store) == left
    assert not list(scratch.iterdir())
