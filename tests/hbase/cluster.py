"""A running HBase with Phoenix, as the tests use it."""

import hashlib
import itertools
import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from .judge import HBASE, Cell, Judge

Key = bytes | tuple[bytes, ...]


class Cluster:
    """Starts the server inside a judge. The keywords of a read are the fields of Query.java."""

    def __init__(self, judge: Judge):
        self.judge = judge
        self.env = judge.env
        self.numbers = itertools.count(1)
        judge("Server.start")

    def create(
        self,
        families: Mapping[str, Mapping[str, object]],
        splits: Sequence[bytes] = (),
        name: str | None = None,
    ) -> str:
        """A new table, such as create({"d": {"VERSIONS": 3}}). Gives its name."""
        name = name or self.new_name()
        settings = {f: {k: str(v) for k, v in values.items()} for f, values in families.items()}
        self.judge("Tables.create", name, settings, splits or None)
        return name

    def new_name(self) -> str:
        """One that no table has had. It is the same name to HBase and to Phoenix."""
        return f"T{next(self.numbers)}"

    def load(self, table: str, folder: Path) -> None:
        """Bulk-loads FOLDER/<family>/<file>, and requires that HBase then serves those very bytes.

        It would otherwise skip a file, or cut one up and write it anew, and still report success.
        """
        ours = {path: digest(path) for path in folder.glob("*/*")}
        assert ours, f"{folder} has no files"
        before = set(self.files(table))
        self.judge("Tables.bulkLoad", table, folder)
        served = {digest(path) for path in set(self.files(table)) - before}
        for path, content in ours.items():
            assert content in served, f"HBase skipped or rewrote {path}"

    def write(self, table: str, cells: Sequence[Cell]) -> None:
        """As Puts and Deletes."""
        self.judge("Tables.write", table, cells)

    def scan(self, table: str, **query: object) -> list[Cell]:
        return list(self.judge("Tables.scan", table, query))

    def get(self, table: str, keys: Iterable[Key], **query: object) -> list[list[Cell]]:
        """One Get for each row, (row, family) or (row, family, qualifier)."""
        parts = [[key] if isinstance(key, bytes) else key for key in keys]
        return list(self.judge("Tables.get", table, parts, query))

    def flush(self, table: str) -> None:
        self.judge("Tables.flush", table)

    def compact(self, table: str) -> None:
        """A major compaction."""
        self.judge("Tables.compact", table)

    def splits(self, table: str) -> list[bytes]:
        return list(self.judge("Tables.splits", table))

    def files(self, table: str) -> list[Path]:
        return [Path(path) for path in self.judge("Tables.files", table)]

    def sql(self, *statements: str) -> list[tuple[str | None, ...]]:
        """Runs them in Phoenix and commits. Gives the rows of the last, as text."""
        return [tuple(row) for row in self.judge("Sql.run", statements)]

    def command(self, *args: str | Path) -> subprocess.CompletedProcess[str]:
        """Runs `hbase ARGS` against this cluster, in a JVM of its own. It must succeed."""
        env = {**os.environ, **self.env}
        done = subprocess.run([HBASE, *args], env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done


def digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
