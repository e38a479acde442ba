"""Builds, and loads into a store: adding, repeating, replacing, passing over, and refusing."""

import json
import re
import shutil
import signal
import tempfile
import time

import pytest
import stores
from conftest import PATIENCE
from stores import FIRST, SECOND, THIRD

PLAIN = ("--table", "t", "--key", "k")


def put(hbulk, rows, *options, name="in.csv", **expected):
    return hbulk.json("import", hbulk.write(name, f"k,v\n{rows}\n"), *PLAIN, *options, **expected)


def values(hbulk, table="t"):
    return {row.decode(): value.decode() for (row, _), value in hbulk.values(table).items()}


def build(hbulk, rows, *options, out="out"):
    hbulk("build", hbulk.write("b.csv", f"k,v\n{rows}\n"), *PLAIN, "--out", out, *options)
    return hbulk.folder / out


def test_a_second_load_adds_and_the_later_value_wins(hbulk):
    put(hbulk, "a,1\nb,1")
    put(hbulk, "b,2\nc,2")
    assert values(hbulk) == {"a": "1", "b": "2", "c": "2"}
    assert stores.litter(hbulk.store) == set()
    for path in stores.live_files(hbulk.store):
        assert re.fullmatch(r"data/default/t/[0-9a-f]{32}/d/[0-9a-f]+", path)


def test_at_one_timestamp_the_later_load_wins(hbulk):
    for value in range(9):
        put(hbulk, f"a,{value}", "--timestamp", "5")
        assert values(hbulk) == {"a": str(value)}


def test_an_import_is_later_than_the_last_even_if_the_clock_is_not(hbulk):
    future = 4102444800000
    put(hbulk, "a,1", "--timestamp", future)
    assert put(hbulk, "a,2")["timestamp"] == future + 1
    assert values(hbulk) == {"a": "2"}


def test_only_the_latest_load_is_a_repeat(hbulk):
    first = put(hbulk, "a,1")
    before = stores.tree(hbulk.store)
    again = put(hbulk, "a,1", name="renamed.csv")
    assert (again["status"], again["change"]) == ("already-loaded", first["change"])
    assert "Nothing changed" in hbulk("import", "in.csv", *PLAIN).stdout
    assert stores.tree(hbulk.store) == before

    put(hbulk, "a,2")
    assert put(hbulk, "a,1")["status"] == "ok"
    assert values(hbulk) == {"a": "1"}


def test_replace_leaves_only_the_new_content(hbulk):
    put(hbulk, "a,1")
    put(hbulk, "b,2")
    assert put(hbulk, "b,2", "--replace")["status"] == "ok"
    assert values(hbulk) == {"b": "2"}
    assert put(hbulk, "b,2", "--replace")["status"] == "already-loaded"
    assert "truncate" in put(hbulk, "", "--replace", code=3)["error"]
    assert "--skip-loaded" in put(hbulk, "c,3", "--replace", "--skip-loaded", code=2)["error"]


@pytest.mark.parametrize(
    "options, words",
    [
        (["--key", "v"], ["k text", "v text"]),
        (["--type", "v=int"], ["text", "int"]),
        (["--versions", "3"], ["1", "3"]),
    ],
)
def test_a_load_that_disagrees_with_the_table_is_refused(hbulk, options, words):
    put(hbulk, "a,1")
    before = stores.tree(hbulk.store)
    build(hbulk, "b,2", *options)
    for refusal in put(hbulk, "b,2", *options, code=2), hbulk.json("load", "out", code=2):
        assert all(word in refusal["error"] for word in words), refusal["error"]
    assert stores.tree(hbulk.store) == before


def test_a_bad_record_changes_no_table(hbulk):
    stores.load(hbulk, FIRST)
    before = stores.tree(hbulk.store)
    stores.load(hbulk, SECOND + ",Oslo,9\n", "--replace", code=3)
    assert stores.tree(hbulk.store) == before
    assert stores.litter(hbulk.store) == set()


def nightly(hbulk, *options):
    result = hbulk.json("import", "in", *PLAIN, "--skip-loaded", *options)
    inputs = result["inputs"]
    return result["status"], inputs["files"], inputs["passed_over"], inputs["changed"]


def test_skip_loaded_takes_only_what_is_new_or_changed(hbulk):
    (hbulk.folder / "in").mkdir()
    assert nightly(hbulk) == ("nothing-new", 0, 0, [])
    hbulk.write("in/1.csv", "k,v\na,1\n")
    assert nightly(hbulk) == ("ok", 1, 0, [])
    hbulk.write("in/2.csv", "k,v\nb,1\n")
    assert nightly(hbulk) == ("ok", 1, 1, [])
    hbulk.write("in/copy of 1.csv", "k,v\na,1\n")
    assert nightly(hbulk) == ("nothing-new", 0, 3, [])

    for value in "2", "1":
        hbulk.write("in/2.csv", f"k,v\nb,{value}\n")
        assert nightly(hbulk) == ("ok", 1, 2, ["in/2.csv"])
        assert values(hbulk) == {"a": "1", "b": value}
    quiet = hbulk("import", "in", *PLAIN, "--skip-loaded", "--quiet")
    assert quiet.stdout + quiet.stderr == ""


def test_a_dry_run_passes_over_the_same_inputs(hbulk):
    hbulk.write("in/1.csv", "k,v\na,1\n")
    nightly(hbulk)
    preview = ("import", "in", *PLAIN, "--skip-loaded", "--dry-run")
    assert hbulk.json(*preview)["records"]["read"] == 0
    hbulk(*preview)
    hbulk.write("in/2.csv", "k,v\nb,1\nc,1\n")
    assert hbulk.json(*preview)["records"]["read"] == 2


def test_a_change_back_is_seen_however_the_folder_is_spelled(hbulk):
    for folder, value in ("in", 1), ("./in/", 2), (hbulk.folder / "in", 1), ("in", 2):
        hbulk.write("in/1.csv", f"k,v\na,{value}\n")
        hbulk("import", folder, *PLAIN, "--skip-loaded")
        assert values(hbulk) == {"a": str(value)}


def test_the_same_content_under_another_name_is_new_if_the_job_uses_names(hbulk):
    for name in "x", "y":
        hbulk.write(f"in/{name}", "k,v\na,1\n")
        assert nightly(hbulk, "--key", "{$file}_{k}")[:2] == ("ok", 1)
    assert set(values(hbulk)) == {"x_a", "y_a"}


@pytest.mark.parametrize(
    "reset, reloaded",
    [
        (["table", "truncate", "t"], 2),
        (["table", "drop", "t"], 2),
        (["import", "in/2.csv", *PLAIN, "--replace"], 1),
        (["rollback", "2"], 1),
        (["table", "compact", "t"], 0),
    ],
)
def test_what_counts_as_loaded_follows_the_table(hbulk, reset, reloaded):
    for name, row in ("1", "a"), ("2", "b"):
        hbulk.write(f"in/{name}.csv", f"k,v\n{row},1\n")
        nightly(hbulk)
    hbulk(*reset)
    assert nightly(hbulk)[1] == reloaded
    assert values(hbulk) == {"a": "1", "b": "1"}


def test_load_leaves_the_build_as_it_was(hbulk):
    out = build(hbulk, "a,1\nz,2", "--splits", "m")
    before = stores.tree(out)
    hbulk("load", out)
    assert stores.tree(out) == before
    assert hbulk.cells("t") == hbulk.cells(out)
    assert hbulk.json("load", out)["status"] == "already-loaded"
    assert put(hbulk, "a,1\nz,2", "--splits", "m")["status"] == "already-loaded"


def test_load_cuts_a_build_to_the_tables_boundaries(hbulk):
    put(hbulk, "a,0\nx,0", "--splits", "g,p")
    rows = {f"{letter}{i}": str(i) for letter in "ahz" for i in range(3000)}
    hbulk("load", build(hbulk, "\n".join(map(",".join, rows.items())), "--splits", "h5"))
    assert values(hbulk) == rows | {"a": "0", "x": "0"}
    assert [r["start"] for r in hbulk.json("table", "describe", "t")["regions"]] == ["", "g", "p"]
    hbulk("verify")


@pytest.mark.parametrize("harm", ["flip", "cut", "remove"])
def test_a_damaged_build_is_not_loaded(hbulk, harm):
    put(hbulk, "a,1")
    before = stores.tree(hbulk.store)
    (file,) = build(hbulk, "b,2").glob("default/t/d/*")
    content = file.read_bytes()
    file.unlink()
    if harm != "remove":
        file.write_bytes(content[:-1] if harm == "cut" else content[:-99] + b"!" + content[-98:])
    assert file.name in hbulk("load", "out", code=1).stderr
    assert stores.tree(hbulk.store) == before


def test_out_must_be_new_or_empty(hbulk):
    source = hbulk.write("in.csv", "k,v\na,1\n")
    (hbulk.folder / "empty").mkdir(mode=0o700)
    (hbulk.folder / "link").symlink_to("empty")
    hbulk("build", source, *PLAIN, "--out", "link/")
    assert (hbulk.folder / "empty").stat().st_mode & 0o777 == 0o700
    before = stores.tree(hbulk.folder)
    for taken in "empty", "in.csv", ".":
        assert "is there already" in hbulk("build", source, *PLAIN, "--out", taken, code=2).stderr
    hbulk("build", source, *PLAIN, "--type", "k=int", "--out", "new", code=3)
    assert stores.tree(hbulk.folder) == before
    assert sorted(p.name for p in hbulk.folder.iterdir()) == ["empty", "in.csv", "link"]


@pytest.mark.parametrize("command, sign", [("build", ".hbulk-*"), ("import", "store/staging/*/*")])
def test_an_interrupt_leaves_no_litter(hbulk, command, sign):
    put(hbulk, "a,1")
    before = set(hbulk.folder.rglob("*"))
    out = ["--out", "out"] if command == "build" else []
    with hbulk.start(command, "-", *PLAIN, *out, stdin=-1) as process:
        while not list(hbulk.folder.glob(sign)):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
    assert set(hbulk.folder.rglob("*")) == before


def other_tools_folder(hbulk, *builds):
    folder = hbulk.folder / "hfiles"
    for out in builds:
        shutil.copytree(out / "default" / "t", folder, dirs_exist_ok=True)
    hbulk.write("hfiles/_SUCCESS", "")
    hbulk.write("hfiles/d/.x.crc", "not a checksum")
    return folder


def test_a_folder_of_families_is_loaded_with_its_regions(hbulk):
    folder = other_tools_folder(hbulk, build(hbulk, "a,1\nn,2\nz,3", "--splits", "m"))
    before = stores.tree(folder)
    assert "--table" in hbulk("load", folder, code=2).stderr
    assert "<family>/<file>" in hbulk("load", "out/default", "--table", "u", code=2).stderr
    hbulk("load", "hfiles/", "--table", "u")
    assert values(hbulk, "u") == {"a": "1", "n": "2", "z": "3"}
    assert [r["start"] for r in hbulk.json("table", "describe", "u")["regions"]] == ["", "n"]
    assert hbulk.json("load", folder, "--table", "u")["status"] == "already-loaded"
    assert stores.tree(folder) == before
    hbulk("verify")


def test_such_a_folder_takes_the_settings_and_boundaries_of_the_table(hbulk):
    put(hbulk, "a,0", "--versions", "3", "--splits", "b", "--timestamp", "1")
    small = build(hbulk, "a,small", "--timestamp", "2", out="small")
    large = build(hbulk, "a,large\n" + "\n".join(f"z{i},1" for i in range(99)), "--timestamp", "2")
    for path in small.glob("default/t/d/*"):
        path.rename(path.with_name("0"))
    hbulk("load", other_tools_folder(hbulk, small, large), "--table", "t")
    assert [c.value for c in hbulk.cells("t", "--stop", "b", "--versions", "3")] == [b"small", b"0"]
    hbulk("verify")


def test_a_build_is_loaded_from_another_file_system(hbulk):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        hbulk("load", build(hbulk, "a,1", out=f"{elsewhere}/out"))
    assert values(hbulk) == {"a": "1"}


def test_such_a_folder_is_verified_first(hbulk):
    (file,) = other_tools_folder(hbulk, build(hbulk, "a,1")).glob("d/[0-9a-f]*")
    content = bytearray(file.read_bytes())
    content[40] ^= 1
    file.write_bytes(content)
    assert file.name in hbulk("load", "hfiles", "--table", "t", code=1).stderr
    assert not hbulk.store.exists()


def test_a_table_written_out_loads_again_to_the_same_cells(hbulk):
    for content in FIRST, SECOND, THIRD:
        stores.load(hbulk, content)
    hbulk("build", "--from-store", "people", "--out", "out")
    hbulk("verify", "out")
    manifest = json.loads((hbulk.folder / "out" / "_manifest.json").read_text())
    assert [len(table["files"]) for table in manifest["tables"]] == [4, 2]
    hbulk("load", "out", "--store", "other")
    for table in "people", "by_city":
        assert hbulk.cells(table, "--store", "other") == hbulk.cells(table)


@pytest.mark.parametrize("harm", ["remove", "empty", "garble"])
def test_data_without_a_catalog_is_an_error_and_is_kept(hbulk, harm):
    put(hbulk, "a,1")
    catalog = hbulk.store / "catalog.db"
    catalog.unlink()
    if harm != "remove":
        catalog.write_bytes(b"" if harm == "empty" else b"garbage" * 999)
    before = stores.tree(hbulk.store)
    assert "catalog.db" in put(hbulk, "b,2", code=1)["error"]
    assert "catalog.db" in hbulk("verify", hbulk.store, code=1).stderr
    assert stores.tree(hbulk.store) == before


def test_a_newer_format_is_refused(hbulk):
    put(hbulk, "a,1")
    stores.query(hbulk.store, "PRAGMA user_version = 2")
    assert "newer hbulk" in put(hbulk, "b,2", code=1)["error"]


def test_a_store_may_have_any_name(hbulk):
    name = "file:a b?mode=memory#%41"
    put(hbulk, "a,1", "--store", name)
    assert (hbulk.folder / name / "catalog.db").exists()
    assert hbulk("count", "t", "--store", name).stdout == "1\n"


def metrics(hbulk):
    lines = (hbulk.folder / "night.prom").read_text().splitlines()
    samples = [
        re.fullmatch(r'hbulk_(\w+)\{name="night"(?:,state="(\w+)")?\} (\S+)', line)
        for line in lines
        if line[0] != "#"
    ]
    return {(s[1], s[2]) if s[2] else s[1]: float(s[3]) for s in samples}


def test_metrics_are_written_after_a_failure_too(hbulk):
    put(hbulk, "a,1\nb,2", "--metrics", "night.prom")
    good = metrics(hbulk)
    assert (good["success"], good["exit_code"], good["records", "loaded"]) == (1, 0, 2)
    assert good["last_success_timestamp_seconds"] == good["last_run_timestamp_seconds"] > 0

    for code, rows, options in (3, ",1", []), (2, "c,3", ["--no-such-option"]):
        put(hbulk, rows, "--metrics", "night.prom", *options, code=code)
        bad = metrics(hbulk)
        assert (bad["success"], bad["exit_code"], bad["changed"]) == (0, code, 0)
        assert bad["last_success_timestamp_seconds"] == good["last_success_timestamp_seconds"]


def test_metrics_that_cannot_be_written_do_not_hide_the_load(hbulk):
    source = hbulk.write("in.csv", "k,v\na,1\n")
    assert "warning" in hbulk("import", source, *PLAIN, "--metrics", "no/such.prom", "-q").stderr
    assert values(hbulk) == {"a": "1"}
