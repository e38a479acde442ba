"""The things that are timed: hbulk's commands, and the peers' ways to do the same work.

The peers have every advantage. They do not sync their output; ImportTsv and Spark get a file with
no header and the key already joined; and DuckDB and HBase's reader are timed without their start.
"""

import json
import os
import sys
import sysconfig
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hbase.cluster import Cluster
from hbase.judge import HARNESS, HBASE, Judge, compile_java, hbase_classpath
from inputs import BENCH, Inputs
from timing import Timing, files_under, fresh, require, timed, typical

HBULK = Path(os.environ.get("HBULK", BENCH.parent / "build" / "hbulk"))
THREADS = len(os.sched_getaffinity(0))
QUICK_REPEATS = 21

HOURLY = ("--table", "t", "--key", "station,observed")
QUALIFIERS = "temp,dewpoint,pressure,humidity,wind_dir,wind_speed,visibility,precip,sky,quality"
SPLITS = ("BRM", "CA0", "FRE", "INM", "SWE", "USC", "USW")  # eight even regions
PHOENIX_TABLE = BENCH / "jobs" / "phoenix.sql"
PEER_JVM = ("-Xmx8g", "-XX:+UseParallelGC")


@dataclass
class Bench:
    inputs: Inputs
    scratch: Path
    repeats: int
    failures: list[str] = field(default_factory=list)

    @cached_property
    def store(self) -> Path:
        """The hourly table, for reading. It has several files, so HBase can use every core."""
        store = self.scratch / "hourly"
        source = self.inputs["hourly.csv"].path
        timed([HBULK, "import", source, *HOURLY, "--regions", "8", "--store", store])
        return store

    def judge(self) -> "closing[Judge]":
        return closing(Judge(fresh(self.scratch / "hbase")))

    def require_hourly_cells(self, judge: Judge, folder: Path) -> None:
        files = folder.glob("d/[!.]*")
        cells = sum(judge("StoreFiles.describe", path)["cells"] for path in files)
        require("cells written", cells, self.inputs.rows * 10)


Run = Callable[[Bench], Timing]


def load(name: str, *options: str | Path, quick: bool = False) -> Run:
    """`hbulk import` into a new store, which is on the disk when it returns."""

    def run(bench: Bench) -> Timing:
        source = bench.inputs[name]

        def once() -> Timing:
            store = fresh(bench.scratch / "out")
            command = [HBULK, "import", source.path, *options, "--store", store, "--json"]
            timing = timed(command, watch_memory=not quick)
            require("loaded", json.loads(timing.output)["records"]["loaded"], source.records)
            return timing

        return typical(once, QUICK_REPEATS if quick else bench.repeats)

    return run


def verify(bench: Bench) -> Timing:
    return typical(lambda: timed([HBULK, "verify", bench.store]), bench.repeats)


def scan_to_csv(bench: Bench) -> Timing:
    command: list[str | Path] = [HBULK, "scan", "t", "--store", bench.store, "--format", "csv"]
    return typical(lambda: timed(command, keep_output=False), bench.repeats)


def compact(bench: Bench) -> Timing:
    """The hourly table and a small load on top, into one file."""

    def once() -> Timing:
        store = fresh(bench.scratch / "out")
        for name in ("hourly.csv", "small.csv"):
            timed([HBULK, "import", bench.inputs[name].path, *HOURLY, "--store", store])
        return timed([HBULK, "table", "compact", "t", "--store", store])

    return typical(once, bench.repeats)


def get(from_disk: bool) -> Run:
    """One row, by a new process; if `from_disk`, with none of the store in the page cache."""

    def run(bench: Bench) -> Timing:
        table: list[str | Path] = ["t", "--store", bench.store, "--format", "cells"]
        first = timed([HBULK, "scan", *table, "--reverse", "--limit", "1"])
        key = first.output.partition("\t")[0].split("\\x00")

        def once() -> Timing:
            for path in files_under(bench.store) if from_disk else []:
                with path.open("rb") as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            timing = timed([HBULK, "get", *table, *key], watch_memory=False)
            require("the row", timing.output, first.output)
            return timing

        return typical(once, QUICK_REPEATS)

    return run


DUCKDB = """
import duckdb, sys, time
threads, source, key, out = sys.argv[1:]
db = duckdb.connect(config={"threads": threads, "temp_directory": out})
db.execute("SET enable_progress_bar = false")
start = time.perf_counter()
copy = f"COPY (FROM query_table($source) ORDER BY {key}) TO $out (COMPRESSION snappy)"
(rows,) = db.execute(copy, {"source": source, "out": out + "/out.parquet"}).fetchone()
print(time.perf_counter() - start, rows)
"""


def duckdb(name: str, key: str) -> Run:
    """Reads, sorts, and writes Parquet."""

    def run(bench: Bench) -> Timing:
        source = bench.inputs[name]
        files = source.path / "*.csv.gz" if source.path.is_dir() else source.path

        def once() -> Timing:
            out = fresh(bench.scratch / "out")
            out.mkdir()
            timing = timed([sys.executable, "-c", DUCKDB, str(THREADS), files, key, out])
            seconds, rows = timing.output.split()
            require("rows written", int(rows), source.records)
            return Timing(float(seconds), timing.peak_mib)

        return typical(once, bench.repeats)

    return run


def spark(bench: Bench) -> Timing:
    """Runs once, as does ImportTsv: they take long enough for noise not to matter."""
    # Spark brings a Hadoop of its own, so only HBase's own jars and their few needs are added.
    needs = ("hbase-", "audience-", "caffeine", "disruptor", "opentelemetry-", "protobuf-java")
    all_jars = Path(hbase_classpath().rpartition(":")[2]).parent.glob("*.jar")
    jars = [str(jar) for jar in all_jars if jar.name.startswith(needs)]
    classes = bench.scratch / "spark"
    classpath = ":".join([f"{sysconfig.get_path('purelib')}/pyspark/jars/*", *jars, str(classes)])
    compile_java(BENCH / "spark", classes, classpath)

    source = bench.inputs["joined.csv"].path
    out = fresh(bench.scratch / "out")
    opens = (
        "java.lang.invoke",
        "java.net",
        "sun.nio.cs",
        "sun.security.action",
        "sun.util.calendar",
    )
    java = ["java", f"@{HARNESS}/conf/java.options", *PEER_JVM, "-cp", classpath]
    java += [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in opens]
    env = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(bench.scratch / "shuffle")}
    timing = timed([*java, "SparkJob", str(THREADS), source, out, QUALIFIERS, *SPLITS], env)
    with bench.judge() as judge:
        bench.require_hourly_cells(judge, out)
    return timing


def map_reduce(
    judge: Judge, tool: str, settings: Mapping[str, object], *args: str | Path
) -> Timing:
    """With every core and a large sort buffer."""
    tuning = {
        "mapreduce.client.completion.pollinterval": 100,
        "mapreduce.local.map.tasks.maximum": THREADS,
        "mapreduce.local.reduce.tasks.maximum": THREADS,
        "mapreduce.task.io.sort.mb": min(512, 4096 // THREADS),
    }
    flags = [f"-D{name}={value}" for name, value in {**tuning, **settings}.items()]
    return timed([HBASE, tool, *flags, *args], {**judge.env, "HBASE_OPTS": " ".join(PEER_JVM)})


def hourly_table(cluster: Cluster) -> str:
    family = {"COMPRESSION": "SNAPPY", "DATA_BLOCK_ENCODING": "FAST_DIFF", "BLOOMFILTER": "ROW"}
    return cluster.create({"d": family}, [split.encode() for split in SPLITS])


def run_import_tsv(bench: Bench, judge: Judge, table: str, out: str | Path) -> Timing:
    """With its faster mapper."""
    package = "org.apache.hadoop.hbase.mapreduce"
    settings = {
        "importtsv.bulk.output": out,
        "importtsv.columns": "HBASE_ROW_KEY,d:" + QUALIFIERS.replace(",", ",d:"),
        "importtsv.mapper.class": f"{package}.TsvImporterTextMapper",
        "importtsv.separator": ",",
    }
    source = bench.inputs["joined.csv"].path.as_uri()
    return map_reduce(judge, f"{package}.ImportTsv", settings, table, source)


def import_tsv(bench: Bench) -> Timing:
    """Loading the files is left out."""
    with bench.judge() as judge:
        out = fresh(bench.scratch / "out")
        timing = run_import_tsv(bench, judge, hourly_table(Cluster(judge)), out)
        bench.require_hourly_cells(judge, out)
    return timing


def csv_bulk_load(bench: Bench) -> Timing:
    """Phoenix's loader. It always ends by handing its files to HBase, which only renames them."""
    source = bench.inputs["hourly.csv"]
    with bench.judge() as judge:
        cluster = Cluster(judge)
        cluster.sql(PHOENIX_TABLE.read_text().rstrip(";\n"))
        quorum = f"127.0.0.1:{judge.settings['hbase.zookeeper.property.clientPort']}"
        options: list[str | Path] = ["-t", "HOURLY", "-i", source.path, "-k", "-z", quorum]
        options += ["-o", fresh(bench.scratch / "out")]
        timing = map_reduce(judge, "org.apache.phoenix.mapreduce.CsvBulkLoadTool", {}, *options)
        require("rows loaded", cluster.sql("SELECT COUNT(*) FROM hourly"), [(str(source.records),)])
    return timing


def hbase_reader(bench: Bench) -> Timing:
    """HBase's file reader over the store's files, several at a time."""
    files = files_under(bench.store / "data")
    with bench.judge() as judge:

        def once() -> Timing:
            start = time.perf_counter()
            require("cells read", judge("StoreFiles.count", files), bench.inputs.rows * 10)
            return Timing(time.perf_counter() - start)

        return typical(once, bench.repeats)


def synced_copy(bench: Bench) -> Timing:
    source = bench.inputs["blobs"].path
    copy = ["sh", "-c", 'cp -r --reflink=never "$0" "$1" && sync --file-system "$1"']
    return typical(lambda: timed([*copy, source, fresh(bench.scratch / "out")]), bench.repeats)
