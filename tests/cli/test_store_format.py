"""Every release must open the store that the first one wrote, and go on with it."""

import shutil
import subprocess

import pytest
import stores
from conftest import ROOT

KEPT = ROOT / "tests" / "stores"


def all_cells(hbulk):
    view = ("--raw", "--versions", "all", "--format", "cells")
    return "".join(hbulk("scan", table, *view).stdout for table in stores.TABLES)


@pytest.fixture
def kept(hbulk):
    shutil.copytree(KEPT / "format-1", hbulk.folder, dirs_exist_ok=True)
    return hbulk


def test_format_1_is_read(kept):
    kept("verify")
    assert all_cells(kept) == (kept.folder / "cells.txt").read_text()
    assert "ann,Lima,1990-01-31" in kept("scan", "people", "--format", "csv").stdout
    changes = kept.json("history")["changes"]
    assert [c["kind"] for c in changes] == ["load", "load", "load", "rollback", "load", "compact"]
    assert [c["id"] for c in changes if c["rolled_back"]] == [3]


def test_format_1_takes_loads_and_rollbacks(kept):
    kept("import", "-", "--job", "job.yaml", stdin="id,city,born,score\nzoe,Kyiv,2001-12-24,6\n")
    assert {c.row for c in kept.cells("by_city")} == {b"Kyiv\0zoe", b"Lima\0ann", b"Rome\0yan"}
    kept("rollback", 2)
    assert {c.row for c in kept.cells("by_city")} == {b"Oslo\0ann", b"Oslo\0zoe", b"Rome\0bob"}
    kept("verify")


def test_the_script_still_makes_those_cells(hbulk):
    subprocess.run([KEPT / "make-format-1", hbulk.program, hbulk.folder / "new"], check=True)
    made, expected = hbulk.folder / "new" / "cells.txt", KEPT / "format-1" / "cells.txt"
    assert made.read_text() == expected.read_text()
