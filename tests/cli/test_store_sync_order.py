"""A kill cannot show a missing sync, so these replay the trace as a power cut would see it."""

from pathlib import PurePath

import pytest
import stores
import tracing
from stores import FIRST, SECOND


class Disk:
    """Which contents and which names have changed since they were last synced."""

    def __init__(self):
        self.contents = set()
        self.names = set()

    def play(self, call):
        path = PurePath(call.paths[0])
        if call.name in tracing.WRITES:
            self.contents.add(path)
        elif call.name in tracing.SYNCS:
            self.contents.discard(path)
            self.names = {name for name in self.names if name.parent != path}
        elif call.name in tracing.RENAMES:
            self.rename(path, PurePath(call.paths[1]))
        elif call.name in tracing.MAKES + tracing.REMOVALS or "O_EXCL" in call.line:
            self.names.add(path)

    def rename(self, old, new):
        def moved(paths):
            return {new / p.relative_to(old) if p.is_relative_to(old) else p for p in paths}

        self.contents = moved(self.contents)
        self.names = moved(self.names) | {new}

    def at_risk(self, path):
        return path in self.contents or bool(self.names & {path, *path.parents})


def risks_of_commit(calls, store, new_files):
    """What a power cut could take from a command that made one commit."""
    journal = store / "catalog.db-journal"
    needed = [store / "catalog.db", *(store / path for path in new_files)]
    disk, risks, committed = Disk(), [], False
    for call in (c for c in calls if c.succeeded):
        path = PurePath(call.paths[0])
        takes_away = call.name in tracing.REMOVALS + tracing.RENAMES + tracing.WRITES
        is_durable = committed and not disk.at_risk(journal)
        if takes_away and path.is_relative_to(store / "data") and not is_durable:
            risks.append(f"{path} is touched before the commit is durable")
        if call.name in tracing.REMOVALS and path == journal and not committed:
            committed = True
            risks += [f"{p} is not synced at the commit" for p in needed if disk.at_risk(p)]
        disk.play(call)
    if not committed or journal in disk.names:
        risks.append("success is reported before the commit is durable")
    return risks


def traced_commit(hbulk, args):
    stores.load(hbulk, FIRST)
    hbulk("settings", "--retention", "0")
    old = stores.live_files(hbulk.store)
    run = tracing.trace(hbulk, args)
    assert run.code == 0, run.stderr
    return run.calls, old, stores.live_files(hbulk.store) - old


def importing(hbulk, *options):
    return ["import", hbulk.write("new.csv", SECOND), "--job", hbulk.folder / "job.yaml", *options]


def loading(hbulk):
    job, out = hbulk.write("job.yaml", stores.JOB), hbulk.folder / "out"
    hbulk("build", hbulk.write("new.csv", SECOND), "--job", job, "--out", out)
    return ["load", out]


COMMANDS = {
    "import": importing,
    "new namespace": lambda hbulk: [*importing(hbulk)[:2], "--table", "a:b", "--key", "id"],
    "replace": lambda hbulk: importing(hbulk, "--replace"),
    "load": loading,
    "compact": lambda _: ["table", "compact", "people"],
    "split": lambda _: ["table", "split", "people", "b"],
}


@pytest.mark.parametrize("command", COMMANDS)
def test_all_is_synced_before_the_commit_and_nothing_deleted(hbulk, command):
    calls, old, new = traced_commit(hbulk, COMMANDS[command](hbulk))
    assert new
    assert risks_of_commit(calls, hbulk.store, new) == []
    if command in ("replace", "compact", "split"):
        assert old - stores.data_files(hbulk.store), "the trace has deletions to judge"


@pytest.mark.parametrize("command", ["import", "load", "compact"])
def test_of_the_staging_folders_only_the_top_one_is_synced(hbulk, command):
    calls, _, _ = traced_commit(hbulk, COMMANDS[command](hbulk))
    staging = hbulk.store / "staging"
    synced = {PurePath(c.paths[0]) for c in calls if c.name in tracing.SYNCS}
    moved = {PurePath(c.paths[0]) for c in calls if c.name in tracing.RENAMES}
    folders = {folder for path in moved for folder in path.parents}
    assert {p for p in synced & folders if p.is_relative_to(staging)} == {staging}


@pytest.mark.parametrize("synced", ["/data", "/data/a", "/data/a/b", "/d", "/catalog.db", "/store"])
def test_the_check_notices_a_missing_sync(hbulk, synced):
    calls, _, new = traced_commit(hbulk, COMMANDS["new namespace"](hbulk))
    kept = [c for c in calls if not (c.name in tracing.SYNCS and c.paths[0].endswith(synced))]
    assert risks_of_commit(kept, hbulk.store, new)


def test_the_check_notices_a_file_that_is_not_synced(hbulk):
    calls, _, new = traced_commit(hbulk, importing(hbulk))
    renamed = next(c.paths[0] for c in calls if c.name in tracing.RENAMES)
    kept = [c for c in calls if not (c.name in tracing.SYNCS and c.paths[0] == renamed)]
    assert len(risks_of_commit(kept, hbulk.store, new)) == 1


def test_a_build_is_synced_before_it_appears(hbulk):
    out = hbulk.folder / "new" / "out"
    job = hbulk.write("job.yaml", stores.JOB)
    run = tracing.trace(hbulk, ["build", hbulk.write("a.csv", FIRST), "--job", job, "--out", out])
    files = [out / path for path in stores.tree(out)]
    assert run.code == 0 and len(files) > 3

    disk, appearances = Disk(), 0
    for call in (c for c in run.calls if c.succeeded):
        disk.play(call)
        if call.name in tracing.RENAMES and call.paths[1] == str(out):
            appearances += 1
            inside = {p for p in disk.contents | disk.names if out in p.parents}
            assert inside == set()
    assert appearances == 1
    assert [path for path in files if disk.at_risk(path)] == []
