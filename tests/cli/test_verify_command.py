"""What verify and inspect report."""

import re
import shutil

import pytest

CSV = "k,v\n" + "".join(f"{n:04},value {n}\n" for n in range(3000))
JOB = ("--table", "t", "--key", "k", "--splits", "1000,2000")


@pytest.fixture
def loaded(hbulk):
    hbulk("build", hbulk.write("in.csv", CSV), *JOB, "--out", "out")
    hbulk("load", "out")
    shutil.copytree(hbulk.folder / "out/default/t", hbulk.folder / "bare")
    return hbulk


def hfiles(hbulk, folder):
    found = sorted((hbulk.folder / folder).rglob("d/*"))
    for path in found:
        path.chmod(0o644)
    return found


@pytest.mark.parametrize(
    ("path", "kind"), [("store", "store"), ("out/", "build"), ("bare", "files")]
)
def test_every_damaged_file_is_reported(loaded, path, kind):
    report = loaded.json("verify", path)
    assert (report["kind"], report["files"], report["cells"]) == (kind, 3, 3000)
    assert "no damage" in loaded("verify", path).stdout

    flipped, sound, cut = hfiles(loaded, path)
    content = bytearray(flipped.read_bytes())
    content[100] ^= 4
    flipped.write_bytes(content)
    cut.write_bytes(cut.read_bytes()[:-1])

    done = loaded("verify", path, "--quiet", code=1)
    assert re.search(rf"{flipped.name}: offset 0: .*checksum", done.stdout)
    assert cut.name in done.stdout and sound.name not in done.stdout
    assert "2 of 3 files failed" in done.stderr
    report = loaded.json("verify", path, code=1)
    assert (report["status"], len(report["damaged"])) == ("failed", 2)
    loaded("verify", sound)


@pytest.mark.parametrize("path", ["store", "out"])
def test_sound_files_in_the_wrong_place_are_found(loaded, path):
    first, second, third = hfiles(loaded, path)
    first.write_bytes(second.read_bytes())
    third.unlink()
    damaged = loaded.json("verify", path, code=1)["damaged"]
    assert {d["path"].split("/")[-1] for d in damaged} == {first.name, third.name}


def test_a_build_holds_no_other_hfile(loaded):
    first = hfiles(loaded, "out")[0]
    shutil.copy(first, first.with_name("abc123"))
    assert "abc123: offset 0: it is not part of the build" in loaded("verify", "out", code=1).stdout


def test_nothing_to_check_is_no_success(hbulk):
    hbulk.write("folder/notes.txt", "hello")
    assert "holds no HFile" in hbulk("verify", "folder", code=1).stderr


@pytest.mark.parametrize("path", ["store", "out"])
def test_against_names_the_rows_that_differ(loaded, path):
    agreed = loaded("verify", path, "--against", "in.csv", *JOB)
    assert "3,000 cells of 3,000 records: all there" in agreed.stdout

    loaded.write("a.csv", CSV.replace("value 17\n", "other\n"))
    loaded.write("b.csv", "k,v\nnew,row\n")
    line = ("verify", path, "--against", "a.csv", "b.csv", *JOB)
    done = loaded(*line, code=1)
    assert "t: row 0017: " in done.stdout and "differs from the input in 2 rows" in done.stderr
    differences = loaded.json(*line, code=1)["against"]["differences"]
    assert [difference["row"] for difference in differences] == ["0017", "new"]


def test_inspect(hbulk):
    hbulk(
        "build", "-", "--table", "t", "--key", "k", "--out", "out", "--block-size", "4K", stdin=CSV
    )
    (file,) = hfiles(hbulk, "out")
    facts = hbulk.json("inspect", file)
    assert (facts["size"], facts["cells"]) == (file.stat().st_size, 3000)
    assert (facts["compression"], facts["block_encoding"]) == ("snappy", "fast_diff")
    assert (facts["first_key"]["row"], facts["last_key"]["row"]) == ("0000", "2999")
    assert len(facts["index"]["root"]) == facts["data_blocks"] > 10
    assert facts["bloom"]["keys"] == 3000 and facts["bloom"]["false_positive_rate"] < 0.03
    assert facts["data"]["value_sizes"]["buckets"] == [
        {"from": 4, "to": 7, "count": 10},
        {"from": 8, "to": 15, "count": 2990},
    ]

    page = hbulk("inspect", file).stdout
    for line in [r"Cells +3,000 in \d+ blocks", r"BLOOM_FILTER_TYPE +ROW", r"8 - 15 +█{30} +99.7%"]:
        assert re.search(line, page), page
    listed = hbulk("inspect", file, "--blocks").stdout
    assert listed.count("\n") - page.count("\n") == 2 + facts["data_blocks"]


def test_files_that_hbase_wrote(hbulk, shared_data):
    file = shared_data / "hfile/hudi/hudi_1_0_hbase_2_4_9_16KB_GZ_20000.hfile"
    assert hbulk.json("inspect", file)["cells"] == hbulk.json("verify", file)["cells"] == 20000
    assert hbulk("count", file).stdout == "20000\n"
    assert "hudi-value-000000007" in hbulk("get", file, "hudi-key-000000007").stdout
