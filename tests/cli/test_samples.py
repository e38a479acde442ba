"""Runs the commands in each sample's README, and requires the output that it shows.

In a `console` block, a line that begins with `$ ` is a shell command, which a backslash continues.
The lines up to the next one are all that it prints, with `...` for any text within a line. The
commands run in a copy of the sample's folder, with an empty $HBULK_STORE, and must succeed.
"""

import os
import re
import shutil
import subprocess

import pytest
from conftest import PATIENCE, ROOT

SAMPLES = ROOT / "samples"
FOLDERS = sorted(path.name for path in SAMPLES.iterdir() if path.is_dir())
BLOCK = re.compile(r"^```console\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def steps(readme):
    """Each command with its output."""
    return [step for block in BLOCK.findall(readme) for step in STEP.findall(block)]


def matches(shown, printed):
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed)


@pytest.mark.parametrize("name", FOLDERS)
def test_the_readme_shows_what_its_commands_print(hbulk, name):
    folder = shutil.copytree(SAMPLES / name, hbulk.folder / name)
    session = steps((folder / "README.md").read_text(encoding="utf-8"))
    assert session, "the README has no console block"
    path = f"{hbulk.program.parent}{os.pathsep}{hbulk.env['PATH']}"
    for command, shown in session:
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            env=hbulk.env | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert done.returncode == 0, f"$ {command}\n{done.stdout}"
        assert matches(shown, done.stdout), f"$ {command}\n{done.stdout}\nbut it shows\n{shown}"


@pytest.mark.parametrize("name", FOLDERS)
def test_the_index_lists_it(name):
    assert f"]({name}/)" in (SAMPLES / "README.md").read_text(encoding="utf-8")
