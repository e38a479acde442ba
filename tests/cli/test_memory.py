"""--memory bounds the whole process, on inputs several times its size and of awkward shapes."""

import json
import os
import random
import subprocess

import pytest

BUDGET_MIB = 64

INDEXED_JOB = "tables: [{name: t, key: id, indexes: [{name: by_n, key: [n], include: [text]}]}]"


def short_rows(hbulk):
    hbulk.write(
        "in.csv", "id,n\n" + "".join(f"{n * 7919 % 2_000_003},1\n" for n in range(2_000_000))
    )
    return ("in.csv", "--table", "t", "--key", "id"), 2_000_000


def one_row_of_millions_of_cells(hbulk):
    hbulk.write("in.csv", "id,n\n" + "".join(f"r,{n}\n" for n in range(2_000_000)))
    job = ("--table", "t", "--key", "id", "--cells", "d:{n}=n", "--bloom", "rowcol")
    return ("in.csv", *job), 2_000_000


def an_index_as_large_as_its_table(hbulk):
    rng = random.Random(1)
    lines = (f"{n},{rng.getrandbits(40)},{rng.randbytes(60).hex()}\n" for n in range(500_000))
    hbulk.write("in.csv", "id,n,text\n" + "".join(lines))
    return ("in.csv", "--job", hbulk.write("job.yaml", INDEXED_JOB)), 2_000_000


def blobs_near_the_limit(hbulk):
    rng = random.Random(2)
    for n in range(40):
        hbulk.write(f"in/{n}", rng.randbytes(2_900_000))
    return ("in", "--format", "blob", "--table", "t", "--key", "{$file}", "--cells", "b=$bytes"), 40


@pytest.mark.parametrize(
    "shape",
    [
        short_rows,
        one_row_of_millions_of_cells,
        an_index_as_large_as_its_table,
        blobs_near_the_limit,
    ],
)
def test_the_peak_stays_within_the_budget(hbulk, shape):
    job, cells = shape(hbulk)
    options = ("--memory", f"{BUDGET_MIB}M", "--threads", "8", "--out", "out", "--json")
    # The kernel's figure for our own child would start from this process's size.
    command = ["time", "--format=%M", hbulk.program, "build", *job, *options]
    done = subprocess.run(command, cwd=hbulk.folder, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["cells"]["written"] == cells
    hbulk("verify", "out")
    if "ASAN_OPTIONS" not in os.environ:  # the sanitizer's own memory would count
        assert int(done.stderr.split()[-1]) < BUDGET_MIB * 1024
