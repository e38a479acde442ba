"""Times hbulk and its peers in one run, and prints the ratios as a Markdown table."""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cases import CASES, GROUPS, PEERS
from inputs import BENCH, Inputs
from runs import THREADS, Bench
from timing import Timing

ROW = "| {:<11} | {:>9} | {:>9} | {:<24} | {:>7} | {:<16} | {:<6} |"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=__doc__,
        epilog=f"cases: {' '.join(CASES)}. Groups: main ({' '.join(GROUPS['main'])}), and all (but"
        " tenfold). At full size the inputs of all take 14 GB; tenfold's takes 7.5 GB more.",
    )
    option = parser.add_argument
    option("cases", nargs="*", metavar="CASE", default=["main"], help="default: main")
    option("--rows", type=row_count, default="10M", help="of the hourly workload (default: 10M)")
    option("--repeats", type=int, default=3, help="the median of this many counts (default: 3)")
    option("--seed", type=int, default=1)
    option("--without", default="", metavar="PEER,...", help="such as spark,importtsv or duckdb")
    option("--dir", type=Path, default=BENCH.parent / "build-bench", help="for inputs and outputs")
    option("--json", type=Path, metavar="FILE", help="also save the figures")
    arguments = parser.parse_args()

    arguments.cases = [case for name in arguments.cases for case in GROUPS.get(name, [name])]
    if unknown := [name for name in arguments.cases if name not in CASES]:
        parser.error(f"no case is called {unknown[0]}")
    return arguments


def row_count(text: str) -> int:
    rows = int(text.upper().replace("K", "000").replace("M", "000000"))
    if rows <= 0 or rows % 2000:
        raise argparse.ArgumentTypeError("give a multiple of 2000, such as 200K or 10M")
    return rows


def measure(bench: Bench, names: list[str], without: tuple[str, ...]) -> dict[str, Timing]:
    """Times each case beside what it is compared with. One that fails is left out."""
    runs = PEERS | {name: case.run for name, case in CASES.items()}
    needed = [n for name in names for n in (name, *CASES[name].faster, *CASES[name].within)]
    timings = {}
    for name in dict.fromkeys(needed):
        if name in PEERS and name.startswith(without):
            continue
        try:
            timings[name] = runs[name](bench)
            print(f"{name}: {duration(timings[name])}", file=sys.stderr)
        except RuntimeError as failure:
            print(f"{name}: FAILED: {failure}", file=sys.stderr)
            bench.failures.append(name)
    return timings


def duration(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s" if timing.seconds >= 0.1 else f"{timing.seconds * 1e3:.1f} ms"


def verdicts(name: str, timings: dict[str, Timing]) -> Iterator[tuple[str, str, str, bool]]:
    """Against what, the ratio, the goal, and whether it is met."""
    case, ours = CASES[name], timings[name]
    for other, theirs in timings.items():
        against = f"{other} {duration(theirs)}"
        if goal := case.faster.get(other):
            ratio = theirs.seconds / ours.seconds
            yield against, f"{ratio:.2f}x", f"{goal}x as fast", ratio >= goal
        if goal := case.within.get(other):
            ratio = ours.seconds / theirs.seconds
            yield against, f"{ratio:.2f}x", f"within {goal}x", ratio <= goal
    if case.max_ms:
        yield "", "", f"under {case.max_ms} ms", ours.seconds * 1e3 < case.max_ms
    if case.max_mib and ours.peak_mib:
        yield "", "", f"under {case.max_mib} MiB", ours.peak_mib < case.max_mib


def print_table(names: list[str], timings: dict[str, Timing]) -> None:
    print(ROW.format("Case", "Time", "Peak", "Against", "Ratio", "Goal", "Met"))
    print("|---|--:|--:|---|--:|---|---|")
    for name in filter(timings.__contains__, dict.fromkeys(names)):
        ours = timings[name]
        head = [name, duration(ours), f"{ours.peak_mib:.0f} MiB" if ours.peak_mib else ""]
        rows = [(*texts, "yes" if met else "NO") for *texts, met in verdicts(name, timings)]
        for row in rows or [("", "", "", "")]:
            print(ROW.format(*head, *row))
            head = ["", "", ""]


def main() -> int:
    arguments = parse_arguments()
    folder = arguments.dir.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    inputs = Inputs(folder / "inputs", arguments.rows, arguments.seed)
    with tempfile.TemporaryDirectory(dir=folder, prefix="run-") as scratch:
        bench = Bench(inputs, Path(scratch), arguments.repeats)
        timings = measure(bench, arguments.cases, tuple(filter(None, arguments.without.split(","))))

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{THREADS} cores of {model[1] if model else 'an unnamed processor'}"
    print(f"\n{arguments.rows:,} hourly rows, on {machine}\n")
    print_table(arguments.cases, timings)
    if arguments.json:
        figures = {n: {"seconds": t.seconds, "peak_mib": t.peak_mib} for n, t in timings.items()}
        report = {"rows": arguments.rows, "machine": machine, "runs": figures}
        arguments.json.write_text(json.dumps(report, indent=2) + "\n")
    if bench.failures:
        print(f"\nFailed: {' '.join(bench.failures)}")
    return 1 if bench.failures else 0


if __name__ == "__main__":
    sys.exit(main())
