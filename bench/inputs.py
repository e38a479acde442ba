"""The benchmark's inputs: made on first use, and kept for later runs."""

import gzip
import hashlib
import itertools
import random
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from timing import files_under

BENCH = Path(__file__).resolve().parent
GENERATE = BENCH.parent / "build" / "bench" / "generate"

ROWS_PER_MEMBER = 500  # so 20,000 members at full size
ROWS_PER_BLOB = 2500  # so 4,000 blobs, or 1 GB


@dataclass(frozen=True)
class Input:
    path: Path
    records: int


class Inputs:
    """`rows` is the size of the hourly workload, and the others are in proportion."""

    def __init__(self, cache: Path, rows: int, seed: int):
        sources = b"".join(p.read_bytes() for p in [*sorted(BENCH.glob("*.[ch]")), Path(__file__)])
        self.folder = cache / f"{rows}-{seed}-{hashlib.sha256(sources).hexdigest()[:8]}"
        self.rows = rows
        self.seed = seed

    def __getitem__(self, name: str) -> Input:
        """The input, read once so that it is in the page cache."""
        path = self.folder / name
        if not path.exists():
            print(f"  making {path}", file=sys.stderr)
            # It gets its name only when it is whole.
            draft = self.folder / "unfinished" / name
            draft.parent.mkdir(parents=True, exist_ok=True)
            self.make(name, draft)
            draft.rename(path)
        for each in files_under(path):
            with each.open("rb") as file:
                while file.read(1 << 20):
                    pass
        return Input(path, self.records(name))

    def records(self, name: str) -> int:
        return {
            "daily.csv": self.rows * 3,
            "posts.csv": self.rows * 2 // 5,
            "tenfold.csv": self.rows * 10,
            "small.csv": 1000,
            "blobs": max(1, self.rows // ROWS_PER_BLOB),
        }.get(name, self.rows)

    def make(self, name: str, path: Path) -> None:
        match name:
            case "hourly.csv.gz":
                save(["gzip", "--stdout", self["hourly.csv"].path], path)
            case "hourly.csv.zst":
                save(["zstd", "--quiet", "--stdout", self["hourly.csv"].path], path)
            case "members":
                cut_into_members(self["hourly.csv"].path, path)
            case "members.tar":
                with tarfile.open(path, "w") as tar:
                    tar.add(self["members"].path, "members")
            case "blobs":
                path.mkdir(exist_ok=True)
                rng = random.Random(self.seed)
                for n in range(self.records(name)):
                    (path / f"{n:06}.bin").write_bytes(rng.randbytes(rng.randrange(1, 500_000)))
            case _:
                workload = "hourly" if path.stem in ("small", "tenfold") else path.stem
                save([GENERATE, workload, str(self.records(name)), str(self.seed)], path)


def save(command: list[str | Path], path: Path) -> None:
    with path.open("wb") as file:
        subprocess.run(command, stdout=file, check=True)


def cut_into_members(source: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with source.open("rb") as lines:
        header = next(lines)
        pieces = iter(lambda: b"".join(itertools.islice(lines, ROWS_PER_MEMBER)), b"")
        for n, piece in enumerate(pieces):
            (folder / f"{n:06}.csv.gz").write_bytes(gzip.compress(header + piece, 6, mtime=0))
