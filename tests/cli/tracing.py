"""Runs hbulk under strace, to see its system calls or to make one of them fail."""

import re
import subprocess
from collections import Counter
from typing import NamedTuple

WRITES = ("write", "pwrite64", "writev", "pwritev", "ftruncate", "fallocate")
SYNCS = ("fsync", "fdatasync")
RENAMES = ("rename", "renameat", "renameat2", "link", "linkat")
MAKES = ("mkdir", "mkdirat")
REMOVALS = ("unlink", "unlinkat", "rmdir")
OPENS = ("open", "openat")
LOCKS = ("flock",)
TRACED = WRITES + SYNCS + RENAMES + MAKES + REMOVALS + OPENS + LOCKS


class Call(NamedTuple):
    name: str
    number: int  # among the calls of that name, from 1
    paths: list  # those that it names, or else that of its descriptor
    line: str

    @property
    def succeeded(self):
        return not re.search(r"\) += (-1|\?)", self.line)


class Run(NamedTuple):
    code: int
    stderr: str
    calls: list  # only those on files in the test's folder


def parse(text, folder):
    calls, counts = [], Counter()
    for line in text.splitlines():
        match = re.match(r"\d+ +(\w+)\((?:\d+<([^>]*)>)?", line)
        if not match:
            continue
        name, descriptor = match.groups()
        counts[name] += 1
        paths = [descriptor] if descriptor else re.findall(r'"([^"]*)"', line)
        if any(path.startswith(str(folder)) for path in paths):
            calls.append(Call(name, counts[name], paths, line))
    return calls


def trace(hbulk, args, inject=None, only=TRACED):
    """All paths in `args` must be absolute. On one thread, since strace counts for each thread."""
    log = hbulk.folder / "strace.log"
    # A "?" lets strace pass over a name that this processor lacks.
    command = ["strace", "-fy", "-s0", "-o", log, "-e", "trace=" + ",".join("?" + n for n in only)]
    if inject:
        command += ["-e", f"inject={inject}"]
    command += [hbulk.program, *args, "--threads", "1", "--quiet"]
    # The leak checker of a sanitized build cannot run under a tracer.
    env = hbulk.env | {"LSAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    return Run(done.returncode, done.stderr, parse(log.read_text(), hbulk.folder))
