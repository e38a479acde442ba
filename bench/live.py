"""From the CSV file to the first successful query, on a running cluster with an empty table.

The cluster shares the machine, and its start is not timed. Each JVM that a user would start is.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from hbase.cluster import Cluster
from hbase.hdfs import start_on_hdfs
from hbase.judge import HBASE, Judge, compile_java
from inputs import BENCH
from runs import HBULK, PEER_JVM, QUALIFIERS, Bench, Run, hourly_table, run_import_tsv
from timing import Timing, fresh, require, timed, typical

Load = Callable[[Bench, Cluster, str], object]


@contextmanager
def running(bench: Bench, on_hdfs: bool) -> Iterator[Cluster]:
    folder = fresh(bench.scratch / "hbase")
    cluster = start_on_hdfs(folder) if on_hdfs else Cluster(Judge(folder))
    with closing(cluster.judge):
        yield cluster


def until_query(load: Load, on_hdfs: bool, repeated: bool = False) -> Run:
    def run(bench: Bench) -> Timing:
        with bench.inputs["joined.csv"].path.open("rb") as source:
            source.seek(-1000, 2)
            last_row = source.readlines()[-1].partition(b",")[0]

        def once() -> Timing:
            table = hourly_table(cluster)
            start = time.perf_counter()
            load(bench, cluster, table)
            (cells,) = cluster.get(table, [last_row])
            seconds = time.perf_counter() - start
            require("cells of the last row", len(cells), 10)
            cluster.judge("Tables.drop", table)
            return Timing(seconds)

        with running(bench, on_hdfs) as cluster:
            if repeated:
                once()  # The first use at a site also compiles the bridge.
            return typical(once, bench.repeats if repeated else 1)

    return run


def hbulk(bench: Bench, cluster: Cluster, table: str) -> None:
    """It gets the file with its header, and joins the key itself."""
    source = bench.inputs["hourly.csv"].path
    job = ("--table", table, "--key", "{station}_{observed}", "--empty", "keep")
    state = bench.scratch / "state"
    timed([HBULK, "import", source, *job, "--hbase", "--state", state], cluster.env)


def import_tsv(bench: Bench, cluster: Cluster, table: str) -> None:
    root = cluster.judge.settings.get("fs.defaultFS", bench.scratch.as_uri())
    out = f"{root}/out-{time.time_ns()}"
    run_import_tsv(bench, cluster.judge, table, out)
    timed([HBASE, "completebulkload", out, table], cluster.env)


def puts(bench: Bench, cluster: Cluster, table: str) -> None:
    source = bench.inputs["joined.csv"].path
    env = {"HBASE_CLASSPATH": str(bench.scratch / "puts"), "HBASE_OPTS": " ".join(PEER_JVM)}
    timed([HBASE, "Puts", table, source, QUALIFIERS], cluster.env | env)


def batched_puts(on_hdfs: bool) -> Run:
    def run(bench: Bench) -> Timing:
        compile_java(BENCH / "puts", bench.scratch / "puts")
        return until_query(puts, on_hdfs)(bench)

    return run
