"""Times one command."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float | None = None
    output: str = ""


def timed(
    command: Command,
    env: Mapping[str, str] | None = None,
    watch_memory: bool = True,
    keep_output: bool = True,
) -> Timing:
    """Watching memory costs a millisecond, since GNU time has to stand in between.

    The kernel's figure for a child of ours would start from this process's own size.
    """
    with tempfile.NamedTemporaryFile("r") as report:
        watcher = ["time", "--format=%M", f"--output={report.name}"] if watch_memory else []
        start = time.perf_counter()
        done = subprocess.run(
            [*watcher, *command],
            env={**os.environ, **(env or {})},
            stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{command[0]} exited with {done.returncode}: {done.stderr[-2000:]}")
        return Timing(seconds, int(report.read()) / 1024 if watch_memory else None, done.stdout)


def typical(run: Callable[[], Timing], times: int) -> Timing:
    """The median time, with the highest peak."""
    runs = [run() for _ in range(times)]
    peaks = [each.peak_mib for each in runs if each.peak_mib]
    return Timing(statistics.median(each.seconds for each in runs), max(peaks, default=None))


def fresh(path: Path) -> Path:
    """Removes the folder, and lets the disk settle so that no run pays for the one before."""
    shutil.rmtree(path, ignore_errors=True)
    os.sync()
    return path


def require(what: str, found: object, expected: object) -> None:
    """A time counts only if the work was done."""
    if found != expected:
        raise RuntimeError(f"{what}: {found}, not {expected}")


def files_under(path: Path) -> list[Path]:
    return [each for each in [path, *path.rglob("*")] if each.is_file()]
