"""What is compared with what, and the goals. To add a case, add a line."""

from dataclasses import dataclass, field

import live
import nightly
import runs
from inputs import BENCH
from runs import HOURLY, Run, duckdb, load


@dataclass(frozen=True)
class Case:
    run: Run
    # By the name of another case or of a peer: the least ratio of its time to ours, or the
    # greatest ratio of ours to its.
    faster: dict[str, float] = field(default_factory=dict)
    within: dict[str, float] = field(default_factory=dict)
    max_ms: float | None = None
    max_mib: float | None = None


BY_STATION = "station, observed"
PEERS: dict[str, Run] = {
    "duckdb": duckdb("hourly.csv", BY_STATION),
    "duckdb-daily": duckdb("daily.csv", "#1, #2, #3"),
    "duckdb-posts": duckdb("posts.csv", "id"),
    "duckdb-gz": duckdb("hourly.csv.gz", BY_STATION),
    "duckdb-zst": duckdb("hourly.csv.zst", BY_STATION),
    "duckdb-members": duckdb("members", BY_STATION),  # It reads no tar, so it gets them unpacked.
    "duckdb-jsonl": duckdb("jsonl.jsonl", BY_STATION),
    "spark": runs.spark,
    "importtsv": runs.import_tsv,
    "csvbulkload": runs.csv_bulk_load,
    "importtsv-live": live.until_query(live.import_tsv, on_hdfs=True),
    "importtsv-local": live.until_query(live.import_tsv, on_hdfs=False),
    "puts-live": live.batched_puts(on_hdfs=True),
    "puts-local": live.batched_puts(on_hdfs=False),
    "hbase-reader": runs.hbase_reader,
    "synced-copy": runs.synced_copy,
}

TYPES = (
    "observed=timestamp,temp=float,dewpoint=float,pressure=float,humidity=short,wind_dir=short,"
    "wind_speed=float,visibility=int,precip=float,quality=short"
)
DAILY = ("--table", "t", "--key", "station,date,element")
DAILY_NAMES = ("--names", "station,date,element,value,mflag,qflag,sflag,time")
BLOBS = ("--format", "blob", "--table", "t", "--key", "{$file}")
JOBS = BENCH / "jobs"


def like_hourly(ratio: float, name: str, *options: str) -> Case:
    return Case(load(name, *HOURLY, *options), within={"hourly": ratio})


CASES: dict[str, Case] = {
    "hourly": Case(load("hourly.csv", *HOURLY), faster={"duckdb": 2, "spark": 12, "importtsv": 30}),
    "256M": Case(
        load("hourly.csv", *HOURLY, "--memory", "256M"), within={"hourly": 1.5}, max_mib=256
    ),
    "typed": like_hourly(1.15, "hourly.csv", "--type", TYPES),
    "phoenix": Case(
        load("hourly.csv", "--phoenix", runs.PHOENIX_TABLE), faster={"csvbulkload": 55}
    ),
    "live": Case(
        live.until_query(live.hbulk, on_hdfs=True, repeated=True),
        faster={"importtsv-live": 10, "puts-live": 10},
    ),
    "live-local": Case(
        live.until_query(live.hbulk, on_hdfs=False, repeated=True),
        faster={"importtsv-local": 10, "puts-local": 10},
    ),
    "indexed": Case(load("hourly.csv", "--phoenix", JOBS / "indexed.sql"), within={"phoenix": 2}),
    "daily": Case(load("daily.csv", *DAILY, *DAILY_NAMES), faster={"duckdb-daily": 2}),
    "posts": Case(load("posts.csv", "--table", "t", "--key", "id"), faster={"duckdb-posts": 2}),
    "gz": Case(load("hourly.csv.gz", *HOURLY), faster={"duckdb-gz": 2}),
    "zst": Case(load("hourly.csv.zst", *HOURLY), faster={"duckdb-zst": 2}),
    "tar": Case(load("members.tar", *HOURLY), faster={"duckdb-members": 2}),
    "jsonl": Case(load("jsonl.jsonl", *HOURLY, "--format", "jsonl"), faster={"duckdb-jsonl": 1}),
    "quoted": like_hourly(1.5, "quoted.csv"),
    "fixed": Case(load("fixed.txt", "--job", JOBS / "fixed.yaml"), within={"hourly": 1.5}),
    "template": Case(
        load("hourly.csv", "--table", "t", "--key", "{station}_{observed}"), within={"hourly": 1.5}
    ),
    "dynamic": Case(load("daily.csv", "--job", JOBS / "dynamic.yaml"), within={"daily": 1.5}),
    "one-region": like_hourly(1.3, "hourly.csv", "--regions", "1"),
    "hot": like_hourly(1.3, "hot.csv"),
    "long-keys": like_hourly(1.3, "long-keys.csv"),
    "sorted": like_hourly(1.3, "sorted.csv"),
    "reversed": like_hourly(1.3, "reversed.csv"),
    "1-thread": Case(load("hourly.csv", *HOURLY, "--threads", "1")),
    "2-threads": Case(load("hourly.csv", *HOURLY, "--threads", "2"), faster={"1-thread": 1.85}),
    "blobs": Case(load("blobs", *BLOBS), faster={"synced-copy": 0.8}),
    "verify": Case(runs.verify, faster={"hbase-reader": 3}, within={"hourly": 1}),
    "scan": Case(runs.scan_to_csv, within={"hourly": 1}),
    "compact": Case(runs.compact, within={"hourly": 1}),
    "small": Case(load("small.csv", *HOURLY, quick=True), max_ms=50),
    "get": Case(runs.get(from_disk=False), max_ms=5),
    "get-cold": Case(runs.get(from_disk=True), max_ms=10),
    "load-10": Case(nightly.load_after(10)),
    "load-3650": Case(nightly.load_after(3650), within={"load-10": 2}),
    "get-10": Case(nightly.get_after(10)),
    "get-3650": Case(nightly.get_after(3650), within={"get-10": 2}),
    # Ten times the rows, so 15 times the time is 1.5 times the time for each row.
    "tenfold": Case(
        load("tenfold.csv", *HOURLY, "--memory", "1G"), within={"hourly": 15}, max_mib=1024
    ),
}

GROUPS = {
    "main": ["hourly", "256M", "verify", "get-cold"],
    "all": [name for name in CASES if name != "tenfold"],
}
