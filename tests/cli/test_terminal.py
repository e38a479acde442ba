"""What only shows on a terminal or with a signal: the progress bar, Ctrl-C, closed pipes."""

import contextlib
import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios

import pytest

JOB = ("--table", "t", "--key", "k")
PATIENCE = 60


def records(start, stop):
    return "".join(f"{n:08},some text to fill the record up\n" for n in range(start, stop)).encode()


class Terminal:
    """A pseudo-terminal, with the program in its foreground."""

    def __init__(self, hbulk, *args, columns=100, **options):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.seen = b""

        def take_terminal():
            fcntl.ioctl(slave, termios.TIOCSCTTY, 0)
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        options = {"stdout": slave, "stderr": slave, "env": {"TERM": "xterm"}, **options}
        self.process = hbulk.start(
            *args, start_new_session=True, preexec_fn=take_terminal, **options
        )
        os.close(slave)

    def read(self):
        assert select.select([self.master], [], [], PATIENCE)[0], self.seen
        with contextlib.suppress(OSError):  # EIO is how a terminal's output ends
            self.seen += os.read(self.master, 65536)
            return True
        return False

    def wait_for(self, pattern):
        while not re.search(pattern.encode(), self.seen):
            assert self.read(), self.seen

    def finish(self):
        while self.read():
            pass
        os.close(self.master)
        self.process.communicate()
        return self.seen.decode()

    def screen(self):
        """What stays to be seen, once each erased line is gone."""
        return re.sub(r"[^\n]*\r\x1b\[K", "", self.finish().replace("\r\n", "\n"))


def feed(process, start, stop):
    process.stdin.write((b"" if start else b"k,v\n") + records(start, stop))
    process.stdin.flush()


def end_input(process):
    process.stdin.close()
    process.stdin = None


def test_progress_shows_while_input_comes_and_then_makes_way(hbulk):
    terminal = Terminal(hbulk, "import", "-", *JOB, stdin=subprocess.PIPE)
    terminal.wait_for("reading")
    feed(terminal.process, 0, 300_000)
    terminal.wait_for(r"reading .*MiB +[\d.]+ .iB/s")
    end_input(terminal.process)
    assert terminal.screen().startswith("Loaded 300,000 records")
    assert terminal.process.returncode == 0


@pytest.mark.parametrize("columns", [100, 70])
def test_a_known_size_gives_a_bar_and_the_time_left(hbulk, columns):
    lines = "".join(f"{n},{'ab'[n % 2] * 100}\n" for n in range(200_000))
    hbulk("import", "-", *JOB, stdin="k,v\n" + lines)
    slow = "ValueFilter(=, 'regexstring:(.*)(.*)\\d')"
    terminal = Terminal(hbulk, "count", "t", "--filter", slow, "--threads", 1, columns=columns)
    terminal.wait_for(r"scanning +(█|░)+ +\d+% .*B/s +\d+:\d\d left")
    terminal.process.kill()
    assert max(map(len, terminal.finish().split("\r\x1b[K"))) < columns


@pytest.mark.parametrize("how", [["--quiet"], []])
def test_no_progress_when_quiet_or_not_on_a_terminal(hbulk, how):
    options = {} if how else {"stderr": subprocess.PIPE}
    terminal = Terminal(hbulk, "import", "-", *JOB, *how, stdin=subprocess.PIPE, **options)
    feed(terminal.process, 0, 10)
    watched = [terminal.master] if how else [terminal.process.stderr]
    assert not select.select(watched, [], [], 0.4)[0]
    end_input(terminal.process)
    assert "reading" not in terminal.finish()


def files_under(folder):
    return {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}


def test_ctrl_c_leaves_the_store_as_it_was(hbulk):
    hbulk("import", "-", *JOB, stdin="k,v\na,1\n")
    before = files_under(hbulk.store)
    terminal = Terminal(hbulk, "import", "-", *JOB, "--memory", "64M", stdin=subprocess.PIPE)
    feed(terminal.process, 0, 1_000_000)
    terminal.wait_for("reading")
    os.write(terminal.master, b"\x03")
    assert terminal.screen().endswith("hbulk: interrupted; nothing was changed\n")
    assert terminal.process.returncode == -signal.SIGINT
    assert files_under(hbulk.store) == before
    assert hbulk("count", "t").stdout == "1\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_a_build_with_no_litter(hbulk, number):
    def listen():
        signal.signal(number, signal.SIG_DFL)

    line = ("build", "-", *JOB, "--out", "out", "--json")
    with hbulk.start(*line, stdin=subprocess.PIPE, preexec_fn=listen) as process:
        feed(process, 0, 100_000)
        # Twice, as timeout sends it.
        process.send_signal(number)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
        assert json.load(process.stdout)["status"] == "interrupted"
    assert not list(hbulk.folder.iterdir())


def test_nohup_is_respected(hbulk):
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with hbulk.start("import", "-", *JOB, stdin=subprocess.PIPE, preexec_fn=ignore) as process:
        feed(process, 0, 100_000)
        process.send_signal(signal.SIGHUP)
        process.communicate()
    assert (process.returncode, hbulk("count", "t").stdout) == (0, "100000\n")


@pytest.mark.parametrize("form", ["table", "csv", "cells"])
def test_a_closed_pipe_is_quiet(hbulk, form):
    hbulk("import", "-", *JOB, stdin=b"k,v\n" + records(0, 200_000))
    with hbulk.start("scan", "t", "--format", form) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", -signal.SIGPIPE)


HOSTILE = "\x1b]0;title\x07 \x7f \x9b2J \u202e \r"


@pytest.mark.parametrize(
    "how",
    ["--format=table", "--format=csv", "--format=jsonl", "--format=cells", "--json", "--per-cell"],
)
def test_control_characters_never_reach_a_terminal(hbulk, how):
    hbulk("import", "-", *JOB, stdin=f'k,"n\x1b[1m"\n"a{HOSTILE}z","{HOSTILE}"\n')
    shown = Terminal(hbulk, "scan", "t", how).finish().replace("\r\n", "")
    assert "title" in shown
    assert shown.replace("\t", "").isprintable()


def test_long_values_are_clipped_only_on_a_terminal(hbulk):
    value = "é" * 5000
    hbulk("import", "-", *JOB, stdin=f"k,v\na,x{value}\n")
    assert Terminal(hbulk, "scan", "t").screen().endswith("ééé…\n")
    assert value in hbulk("scan", "t").stdout
