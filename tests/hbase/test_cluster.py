"""--hbase, against a real cluster. Each run starts a JVM, so each shows several things."""

import os
import signal
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from .hdfs import STAGING
from .judge import Cell

ROWS = [f"{letter}{n:02}" for letter in "agnt" for n in range(50)]


def csv(value, rows=ROWS):
    return "id,v\n" + "".join(f"{row},{value}\n" for row in rows)


def values(cluster, table):
    """With every version, so that a doubled one shows."""
    return [(c.row.decode(), c.value.decode()) for c in cluster.scan(table, versions=10)]


def load(table, *more):
    return ("import", "--hbase", "--table", table, "--key", "id", *more)


@contextmanager
def held_up(hbulk, live, table, row, command):
    """Runs the command until the server is about to load the region of that row."""
    live.judge("Gate.close", table, row)
    with hbulk.start(*command) as process:
        try:
            live.judge("Gate.awaitLoad")
            yield process
        finally:
            live.judge("Gate.open", False)
            process.kill()


def finish(process, code):
    _, err = process.communicate(timeout=120)
    assert process.returncode == code, err
    return err.decode()


def bridge_of(process):
    return int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text())


def test_without_hbase_the_error_says_what_is_needed(hbulk):
    done = hbulk(*load("t", hbulk.write("in.csv", csv(1))), env={"PATH": "/nowhere"}, code=2)
    assert "no hbase command on PATH" in done.stderr


def test_a_local_cluster_takes_a_build_in_another_codec_once(hbulk, hbase):
    table = hbase.create({"d": {"COMPRESSION": "ZSTD"}}, [b"n"])
    job = ("--table", table, "--key", "id", "--compression", "zstd")  # the layout that it lacks
    hbulk("build", hbulk.write("in.csv", csv(1)), *job, "--out", "out")
    hbulk("load", "out", "--hbase", "--state", "état", env={**hbase.env, "LC_ALL": "C"})
    assert values(hbase, table) == [(row, "1") for row in ROWS]
    assert len(hbase.files(table)) == 2

    again = load(table, "in.csv", "--compression", "zstd", "--state", "état")
    assert hbulk.json(*again, env=hbase.env)["status"] == "already-loaded"
    hbase.write(table, [replace(cell, type="DeleteColumn") for cell in hbase.scan(table)])
    assert hbulk.json(*again, env=hbase.env)["status"] == "ok"
    assert len(values(hbase, table)) == len(ROWS)


def test_a_new_table_from_hdfs_to_a_proof(hbulk, live):
    table = f"new{live.new_name()}:t"
    live.judge("Hdfs.write", f"/{table[:-2]}/in.csv", csv(1).encode())
    live.judge("Hdfs.write", f"/{table[:-2]}/_SUCCESS", b"no data")
    source = f"{live.judge.settings['fs.defaultFS']}/{table[:-2]}"
    live.judge("Gate.takePaths")
    hbulk(*load(table, source, "--regions", 4, "--compression", "zstd"))
    assert values(live, table) == [(row, "1") for row in ROWS]
    assert len(live.splits(table)) == 3
    paths = live.judge("Gate.takePaths")
    assert len(paths) == 4 and all(path.startswith("hdfs://") for path in paths)
    assert live.judge("Hdfs.list", STAGING) == []
    assert not [path for path in hbulk.folder.glob("state/*/*/*/*") if path.parent.name != "locks"]

    live.write(table, [Cell(b"g07", b"d", b"v", 2**62, value=b"other")])
    job = ("--table", table, "--key", "id")
    found = hbulk.json("verify", "--hbase", "--against", source, *job, code=1)["against"]
    assert [difference["row"] for difference in found["differences"]] == ["g07"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--family", "x"), 'no family "x", only d'),
        (("--staging", "file:///tmp"), "it is on this machine, but the servers read hdfs://"),
    ],
)
def test_the_target_is_checked_before_any_input(hbulk, live, options, message):
    table = live.create({"d": {}})
    os.mkfifo(hbulk.folder / "never")  # Reading it would never end.
    assert message in hbulk(*load(table, "never", *options), code=2).stderr


def test_cron_knows_a_split_table_from_a_truncated_one(hbulk, live):
    table = live.create({"d": {}})
    nightly = load(table, "incoming", "--skip-loaded", "--metrics", "metrics")
    hbulk.write("incoming/1.csv", csv(1, ROWS[:100]))
    hbulk(*nightly)
    live.judge("Operator.split", table, b"g")  # No region of the first load is left.
    hbulk.write("incoming/2.csv", csv(2, ROWS[100:]))
    assert hbulk.json(*nightly)["inputs"]["passed_over"] == 1
    both = values(live, table)
    assert [value for _, value in both] == ["1"] * 100 + ["2"] * 100

    live.judge("Operator.truncate", table)
    assert hbulk.json(*nightly)["inputs"]["passed_over"] == 0
    assert values(live, table) == both
    assert "records" in (hbulk.folder / "metrics").read_text()
    changes = hbulk.json("history", table, "--hbase")["changes"]
    assert [change["kind"] for change in changes] == ["load", "load", "truncate", "load"]


def test_a_killed_bridge_and_a_split_lose_and_revive_nothing(hbulk, live):
    table = live.create({"d": {"VERSIONS": 5}}, [b"g", b"n"])
    command = load(table, hbulk.write("in.csv", csv(1)))
    with held_up(hbulk, live, table, b"t", command) as process:
        while len(list(hbulk.folder.glob("state/*/*/pending/*/loaded-*"))) < 2:
            assert process.poll() is None
        os.kill(bridge_of(process), signal.SIGKILL)
        assert "run the same command again" in finish(process, 5)
    assert len(values(live, table)) == 100

    live.write(table, [Cell(b"a00", b"d", b"v", 2**62, "DeleteColumn")])
    live.flush(table)
    live.compact(table)
    live.judge("Operator.split", table, b"t")
    assert hbulk.json(*command)["status"] == "ok"
    assert values(live, table) == [(row, "1") for row in ROWS[1:]]
    assert live.judge("Hdfs.list", STAGING) == []


def test_our_own_death_is_made_good_by_whoever_has_the_next_turn(hbulk, live):
    table = live.create({"d": {}}, [b"n"])
    first = load(table, hbulk.write("1.csv", csv(1)), "--timestamp", 7)
    second = load(table, hbulk.write("2.csv", csv(2, ROWS[150:])), "--timestamp", 7)
    with held_up(hbulk, live, table, b"t", first) as process, hbulk.start(*second) as waiting:
        assert b"waiting for the table" in waiting.stderr.readline()
        process.kill()
        assert "finishing a load" in finish(waiting, 0)
    assert [value for _, value in values(live, table)] == ["1"] * 150 + ["2"] * 50


def test_a_server_dies_and_a_region_splits_under_a_load(hbulk, live):
    table = live.create({"d": {"VERSIONS": 5}}, [b"n"])
    live.judge("Operator.moveToNewServer", table, b"t")
    os.mkfifo(hbulk.folder / "pipe")
    live.judge("Gate.close", table, b"t")
    with hbulk.start(*load(table, "pipe")) as process:
        with (hbulk.folder / "pipe").open("w") as pipe:  # It opens once the regions are known.
            live.judge("Operator.split", table, b"g")
            pipe.write(csv(1))
        live.judge("Gate.awaitLoad")
        live.judge("Operator.abortNewServer")
        live.judge("Gate.open", True)
        process.communicate(timeout=120)
    assert process.returncode in (0, 5)  # HBase's client may ride it out, or give up.
    if process.returncode:
        hbulk(*load(table, "-"), stdin=csv(1))
    assert values(live, table) == [(row, "1") for row in ROWS]


def test_a_plain_index_stays_true_and_is_verified_by_whole_rows(hbulk, hbase):
    hbulk.env |= {**hbase.env, "XDG_STATE_HOME": str(hbulk.folder / "state")}
    table, index = hbase.new_name(), hbase.new_name()
    indexes = f"[{{name: {index}, key: [v, w]}}]"
    job = hbulk.write("j.yaml", f"tables: [{{name: {table}, key: [id], indexes: {indexes}}}]")
    hbulk("import", "--hbase", "--job", job, "-", stdin=csv("1,x").replace("v", "v,w"))
    part = hbulk.write("2.csv", csv("2,", ROWS[::2]).replace("v", "v,w"))  # It gives no w.
    hbulk(*load(table, part))
    entries = {(cell.row[:3], cell.value.decode()) for cell in hbase.scan(index)}
    assert entries == {(b"1\0x" if n % 2 else b"2\0x", row) for n, row in enumerate(ROWS)}

    hbase.write(index, [replace(hbase.scan(index)[-1], type="DeleteColumn")])
    found = hbulk.json("verify", "--hbase", "--job", job, "--against", part, code=1)["against"]
    assert [difference["table"] for difference in found["differences"]] == [index]
