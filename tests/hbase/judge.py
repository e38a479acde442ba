"""One long-lived JVM, and calls into the classes of java/ over a pipe."""

import json
import os
import select
import socket
import subprocess
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

HARNESS = Path(__file__).resolve().parent
HBASE = HARNESS / "bin" / "hbase"
PATIENCE = 600  # seconds for one call; only so that a hang ends the run
# The last two keep a killed JVM from leaving anything outside its folder.
JVM_OPTIONS = "-Xmx3g -XX:+UseParallelGC -XX:-UsePerfData -Djava.io.tmpdir=."

FRAMED_ZSTD = "org.apache.hadoop.hbase.io.compress.zstd.ZstdCodec"
BARE_ZSTD = "StreamZstdCodec"


@dataclass(frozen=True, slots=True)
class Cell:
    row: bytes
    family: bytes
    qualifier: bytes
    timestamp: int
    type: str = "Put"
    value: bytes = b""
    tags: bytes = b""


class JavaError(Exception):
    """What a call threw, with its stack trace."""


def site_settings(folder: Path) -> dict[str, object]:
    """A cluster that lives in `folder` and on free ports of the loopback interface."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free_port = probe.getsockname()[1]
    return {
        "hbase.rootdir": (folder / "root").as_uri(),
        "hbase.tmp.dir": folder / "tmp",
        "hbase.fs.tmp.dir": folder / "staging",
        "hadoop.tmp.dir": folder / "hadoop",
        "mapreduce.jobtracker.staging.root.dir": folder / "jobs",
        "hbase.zookeeper.property.dataDir": folder / "zookeeper",
        "hbase.zookeeper.property.clientPort": free_port,
        "hbase.zookeeper.quorum": "127.0.0.1",
        "hbase.master.hostname": "localhost",
        "hbase.master.ipc.address": "127.0.0.1",
        "hbase.master.port": 0,
        "hbase.master.info.port": -1,
        "hbase.unsafe.regionserver.hostname": "localhost",
        "hbase.regionserver.ipc.address": "127.0.0.1",
        "hbase.regionserver.port": 0,
        "hbase.regionserver.info.port": -1,
        # A local file system cannot sync a write-ahead log as HDFS does.
        "hbase.unsafe.stream.capability.enforce": "false",
        "hbase.wal.provider": "filesystem",
        # Phoenix's indexes need this.
        "hbase.regionserver.wal.codec": (
            "org.apache.hadoop.hbase.regionserver.wal.IndexedWALEditCodec"
        ),
        "hbase.io.compress.zstd.codec": FRAMED_ZSTD,
        # Files stay as they were loaded, and regions as they were made, until a test says.
        "hbase.hstore.compaction.min": 1000,
        "hbase.hstore.compaction.max": 1000,
        "hbase.hstore.blockingStoreFiles": 1000,
        "hbase.hregion.majorcompaction": 0,
        "hbase.regionserver.region.split.policy": (
            "org.apache.hadoop.hbase.regionserver.DisabledRegionSplitPolicy"
        ),
        # Waits that suit a large cluster would be most of the tests' time.
        "hbase.client.pause": 20,
        "phoenix.index.population.wait.time": 0,
        "hbase.procedure.remote.dispatcher.delay.msec": 5,
        "hbase.assignment.dispatch.wait.msec": 5,
        "hbase.master.wait.on.regionservers.maxtostart": 1,
        "hbase.regionserver.msginterval": 200,
        # A machine that is busy for a while must not look like a dead server.
        "zookeeper.session.timeout": 600_000,
        "hbase.zookeeper.property.maxSessionTimeout": 600_000,
    }


class Judge:
    """The JVM. Its configuration, data and log are in `folder`, so several can run side by side.

    `settings` add to hbase-site.xml. It ends with `close`, or with this process, however that ends.
    """

    def __init__(self, folder: Path, settings: Mapping[str, object] | None = None):
        self.log = folder / "judge.log"
        self.log_seen = 0
        self.settings = {**site_settings(folder), **(settings or {})}
        write_site_file(folder / "conf" / "hbase-site.xml", self.settings)
        compile_java(HARNESS / "java", folder / "classes")
        # For programs that run `hbase`, and should find this cluster.
        self.env = {
            "PATH": f"{HBASE.parent}{os.pathsep}{os.environ['PATH']}",
            "HBASE_CONF_DIR": str(folder / "conf"),
            "HBASE_CLASSPATH": str(folder / "classes"),
        }
        options = f"{JVM_OPTIONS} {os.environ.get('HBASE_OPTS', '')}"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [HBASE, "Judge"],
                cwd=folder,
                env={**os.environ, **self.env, "HBASE_OPTS": options},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )

    def __call__(self, method: str, *args: object) -> Any:
        """Calls "Class.method". Bytes, cells and paths travel as well as what JSON has."""
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        try:
            requests.write(json.dumps([method, *args], default=to_wire).encode() + b"\n")
            requests.flush()
            line = answers.readline() if select.select([answers], [], [], PATIENCE)[0] else b""
            if not line:
                log = self.log.read_text(errors="replace")[-4000:]
                raise JavaError(f"no answer to {method}; the log ends:\n{log}")
        except BaseException:
            self.close()  # A late answer would be taken for that of the next call.
            raise
        answer = json.loads(line, object_hook=from_wire)
        if "error" in answer:
            raise JavaError(answer["error"])
        return answer["result"]

    def take_checksum_failures(self) -> int:
        """Since the last call. The server's metrics reset HBase's count, so the log counts too."""
        counted = int(self("Server.takeChecksumFailures"))
        log = self.log.read_bytes()
        logged = log.count(b"checksum verification failed", self.log_seen)
        self.log_seen = len(log)
        return max(counted, logged)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def write_site_file(path: Path, settings: Mapping[str, object]) -> None:
    properties = "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
        for name, value in settings.items()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<configuration>\n{properties}</configuration>\n")


def hbase_classpath() -> str:
    return subprocess.check_output([HBASE, "classpath"], text=True).strip()


def compile_java(sources: Path, classes: Path, classpath: str = "") -> None:
    """Against HBase's jars, unless told."""
    classpath = classpath or hbase_classpath()
    javac = ["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-nowarn", "-cp", classpath]
    subprocess.run([*javac, "-d", classes, *sources.glob("*.java")], check=True)


def to_wire(value: object) -> object:
    def text(binary: bytes) -> str:
        return b64encode(binary).decode()

    if isinstance(value, Cell):
        key = [text(value.row), text(value.family), text(value.qualifier), value.timestamp]
        return {"$cell": [*key, value.type, text(value.value), text(value.tags)]}
    if isinstance(value, bytes):
        return {"$bytes": text(value)}
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"cannot send {value!r}")


def from_wire(value: dict[str, Any]) -> object:
    if "$cell" in value:
        row, family, qualifier, timestamp, kind, content, tags = value["$cell"]
        key = b64decode(row), b64decode(family), b64decode(qualifier)
        return Cell(*key, timestamp, kind, b64decode(content), b64decode(tags))
    return b64decode(value["$bytes"]) if "$bytes" in value else value
