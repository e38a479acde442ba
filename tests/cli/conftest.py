"""Fixtures for tests that run hbulk as a user would.

The program is $HBULK, by default build/hbulk. Each test runs in an empty folder of its own.
"""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120  # seconds; only so that a hang ends the test

# A shell starts a background job with Ctrl-C ignored, and hbulk would inherit and respect that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Cell(NamedTuple):
    """One line of `--format cells`."""

    row: bytes
    family: bytes
    qualifier: bytes
    timestamp: int
    type: str
    value: bytes

    @classmethod
    def parse(cls, line):
        row, column, timestamp, kind, value = line.split("\t")
        family, _, qualifier = column.partition(":")
        key = (unescape(row), unescape(family), unescape(qualifier))
        return cls(*key, int(timestamp), kind, unescape(value))


def unescape(text):
    return re.sub(rb"\\x([0-9A-F]{2})", lambda m: bytes([int(m[1], 16)]), text.encode())


class Hbulk:
    """Runs the program in `folder`, with `folder/store` as $HBULK_STORE."""

    def __init__(self, folder):
        self.program = Path(os.environ.get("HBULK", ROOT / "build" / "hbulk")).resolve()
        self.folder = folder
        self.store = folder / "store"
        self.env = {**os.environ, "HBULK_STORE": str(self.store)}

    def start(self, *args, env=None, **options):
        """The running process. `options` go to Popen; its output is piped unless they say."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        options.setdefault("stdin", subprocess.DEVNULL)
        command = [self.program, *(a if isinstance(a, bytes) else str(a) for a in args)]
        return subprocess.Popen(command, cwd=self.folder, env=self.env | (env or {}), **options)

    def __call__(self, *args, code=0, stdin=b"", env=None):
        """Runs to the end, and requires the exit code. Gives `.stdout` and `.stderr` as text."""
        with self.start(*args, env=env, stdin=subprocess.PIPE) as process:
            try:
                output = process.communicate(as_bytes(stdin), timeout=PATIENCE)
            finally:
                process.kill()
        out, err = (stream.decode(errors="surrogateescape") for stream in output)
        assert process.returncode == code, f"exit {process.returncode}, not {code}\n{out}{err}"
        return subprocess.CompletedProcess(args, process.returncode, out, err)

    def json(self, *args, **options):
        """The object that the command prints with --json."""
        return json.loads(self(*args, "--json", **options).stdout)

    def cells(self, *args, command="scan"):
        """Every cell that `scan ARGS` gives, in order."""
        lines = self(command, *args, "--format", "cells").stdout.splitlines()
        return [Cell.parse(line) for line in lines]

    def values(self, *args):
        """As {(row, b"family:qualifier"): value}, for when timestamps do not matter."""
        return {(c.row, c.family + b":" + c.qualifier): c.value for c in self.cells(*args)}

    def write(self, name, content):
        """Saves text or bytes in the folder, and gives the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def hbulk(tmp_path):
    return Hbulk(tmp_path)


@pytest.fixture
def shared_data():
    """Files that others published, kept outside the repository. Skips the test without them."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"{folder} is not there")
    return folder
