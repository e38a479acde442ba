"""A table after many small loads, each of one more day of 100 stations."""

import datetime
import statistics
from functools import cache
from pathlib import Path

from runs import HBULK, QUICK_REPEATS, Bench, Run
from timing import Timing, fresh, timed, typical

FIRST_DAY = datetime.date(2015, 1, 1)


@cache
def aged(scratch: Path, nights: int) -> tuple[Path, list[float]]:
    """The store, and how long each of its loads took."""
    store, source = fresh(scratch / f"nights-{nights}"), scratch / "night.csv"
    seconds = []
    for night in range(nights):
        day = FIRST_DAY + datetime.timedelta(night)
        rows = (f"S{n:03},{day},{(n * night) % 400 / 10}\n" for n in range(100))
        source.write_text("station,day,temp\n" + "".join(rows))
        job = ("--table", "t", "--key", "station,day")
        command: list[str | Path] = [HBULK, "import", source, *job, "--store", store]
        seconds.append(timed(command, watch_memory=False).seconds)
    return store, seconds


def load_after(nights: int) -> Run:
    """The mean of up to the last 100, so that those which compact count too."""
    return lambda bench: Timing(statistics.mean(aged(bench.scratch, nights)[1][1:][-100:]))


def get_after(nights: int) -> Run:
    def run(bench: Bench) -> Timing:
        store, _ = aged(bench.scratch, nights)
        command: list[str | Path] = [HBULK, "get", "t", "S050", str(FIRST_DAY), "--store", store]
        return typical(lambda: timed(command, watch_memory=False), QUICK_REPEATS)

    return run
