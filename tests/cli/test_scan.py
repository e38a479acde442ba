"""get, scan and count: where they read from, and the forms in which they print."""

import csv
import io
import json
import random
import struct

import pytest

OBS = """station,day,temp,rain,note
A,2024-01-01,12.5,0,calm
A,2024-01-02,-3,14,
AB,2024-01-01,,7,"wet, 风"
B,1899-12-31,0.1,,
"""
TYPES = "day=timestamp,temp=double,rain=int"
JOB = ("--table", "obs", "--key", "station,day", "--type", TYPES, "--timestamp", 1_700_000_000_000)


@pytest.fixture
def obs(hbulk):
    hbulk("import", hbulk.write("obs.csv", OBS), *JOB)
    return hbulk


def test_the_table_format(obs):
    assert obs("scan", "obs").stdout.splitlines() == [
        "station  day                   temp  rain  note",
        "───────  ────────────────────  ────  ────  ───────",
        "A        2024-01-01T00:00:00Z  12.5     0  calm",
        "A        2024-01-02T00:00:00Z    -3    14",
        "AB       2024-01-01T00:00:00Z           7  wet, 风",
        "B        1899-12-31T00:00:00Z   0.1",
    ]


def test_get_shows_a_field_on_each_line(obs):
    expected = "station  A\nday      2024-01-02T00:00:00Z\ntemp     -3\nrain     14\n"
    assert obs("get", "obs", "A", "2024-01-02").stdout == expected
    assert obs("get", "obs", "A,2024-01-02").stdout == expected

    absent = obs("get", "obs", "A", "2024-01-03")
    assert (absent.stdout, absent.stderr) == ("", "hbulk: no such row\n")
    assert "the key is station text, day timestamp" in obs("get", "obs", "A", code=2).stderr
    assert "key field day" in obs("get", "obs", "A", "noon", code=2).stderr


def test_jsonl_and_json(obs):
    rows = [
        json.loads(line) for line in obs("scan", "obs", "--format", "jsonl").stdout.splitlines()
    ]
    assert rows[2] == {"station": "AB", "day": "2024-01-01T00:00:00Z", "rain": 7, "note": "wet, 风"}
    report = obs.json("scan", "obs")
    assert (report["status"], report["rows"]) == ("ok", rows)
    assert obs.json("scan", "obs", "--prefix", "Z")["rows"] == []


def test_json_has_no_literal_for_what_is_not_finite(hbulk):
    text = 'k,x,s\na,NaN,"""\\\t\x01\x85"\nb,-Infinity,\n'
    hbulk("import", "-", "--table", "t", "--key", "k", "--type", "x=double", stdin=text)
    assert hbulk.json("scan", "t")["rows"] == [
        {"k": "a", "x": "NaN", "s": '"\\\t\x01\x85'},
        {"k": "b", "x": "-Infinity"},
    ]


def test_the_cells_format(obs):
    day = struct.pack(">Q", 1704153600000 ^ 1 << 63)
    assert obs.values("obs", "--start", "A,2024-01-02", "--limit", 1) == {
        (b"A\0" + day, b"d:rain"): struct.pack(">i", 14),
        (b"A\0" + day, b"d:temp"): struct.pack(">d", -3),
    }


def test_the_value_format_gives_the_bytes_of_one_cell(obs):
    get = ("get", "obs", "A", "2024-01-02", "--format", "value")
    assert obs(*get, "--columns", "rain").stdout == "\0\0\0\x0e"
    assert obs(*get, code=2).stdout == ""
    assert "no such cell" in obs(*get, "--columns", "note", code=1).stderr


def test_a_line_for_each_cell(obs):
    assert obs("get", "obs", "B", "1899-12-31", "--per-cell", "--format", "csv").stdout == (
        "station,day,family,qualifier,timestamp,value\n"
        "B,1899-12-31T00:00:00Z,d,temp,1700000000000,0.1\n"
    )


def random_records(rng, count):
    def text():
        return "".join(rng.choices('ab ,;\t"\n\r#\\é\xa0😀', k=rng.randrange(1, 9)))

    makers = {
        "text": text,
        "bytes": lambda: "".join(f"\\x{b:02X}" for b in rng.randbytes(rng.randrange(1, 5))),
        "bool": lambda: rng.choice(["true", "false"]),
        "short": lambda: rng.randrange(-(2**15), 2**15),
        "long": lambda: rng.randrange(-(2**63), 2**63),
        "float": lambda: rng.uniform(-1e6, 1e6),
        "double": lambda: rng.choice(
            [-0.0, 1.234, rng.random() * 10.0 ** rng.randrange(-300, 300)]
        ),
        "decimal": lambda: f"{rng.randrange(-(10**20), 10**20)}.{rng.randrange(100):03}0",
        "timestamp": lambda: f"{rng.randrange(1700, 2300)}-03-01 01:02:03.{rng.randrange(1000):03}",
    }
    out = io.StringIO()
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    writer.writerow(["name", "n", *makers])
    for n in range(count):
        values = [make() if rng.random() < 0.8 else "" for make in makers.values()]
        writer.writerow([text(), n - count // 2, *values])
    return out.getvalue(), ",".join(f"{name}={name}" for name in makers) + ",n=int"


@pytest.mark.parametrize(
    "key",
    [
        "name,n",
        "n|desc,name",
        "{n}_{name}",
        "{n|md5:4}/{n}/{name}",
        "{name|md5:4}/{n}",
        "{n|md5:16}",
    ],
)
def test_a_csv_export_imports_again_to_the_same_cells(hbulk, key):
    content, types = random_records(random.Random(7), 2000)
    job = ("--key", key, "--type", types, "--timestamp", 5)
    hbulk("import", "-", "--table", "first", *job, stdin=content)
    export = hbulk("scan", "first", "--format", "csv").stdout
    hbulk("import", "-", "--table", "second", *job, stdin=export)
    cells = hbulk.cells("first")
    assert len(cells) > 12_000
    assert hbulk.cells("second") == cells


def test_an_export_has_the_whole_of_a_time_whose_day_is_in_the_key(hbulk):
    job = ("--key", "{at|date:%Y%m%d}_{id}", "--type", "at=timestamp", "--timestamp", 5)
    hbulk("import", "-", "--table", "first", *job, stdin="id,at,x\na,2024-01-02 03:04:05,1\n")
    export = hbulk("scan", "first", "--format", "csv").stdout
    assert export == "id,at,x\na,2024-01-02T03:04:05Z,1\n"
    hbulk("import", "-", "--table", "second", *job, stdin=export)
    assert hbulk.cells("second") == hbulk.cells("first")
    narrow = hbulk("scan", "first", "--format", "csv", "--columns", "x").stdout
    assert narrow == "at,id,x\n2024-01-02T00:00:00Z,a,1\n"


@pytest.mark.parametrize(
    "cells", ["[s, n]", "{'d:s': {value: s, when: {k: [a, b, c, \"\\uFEFFd\"]}}, 'd:n': n}"]
)
def test_an_export_keeps_empty_and_absent_cells_apart(hbulk, cells):
    table = f"{{name: first, key: [k], timestamp: 5, cells: {cells}}}"
    job = ("--job", hbulk.write("job.yaml", f"fields: {{n: int}}\ntables: [{table}]"))
    records = [
        {"k": "a", "s": ""},
        {"k": "b", "n": ""},
        {"k": "c", "n": 1},
        {"k": "\ufeffd", "s": "x"},
    ]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    hbulk("import", "-", "--format", "jsonl", *job, "--empty", "keep", stdin=lines)
    export = hbulk("scan", "first", "--format", "csv").stdout
    hbulk("import", "-", *job, "--table", "second", "--empty", "quoted", stdin=export)
    assert [cell.value for cell in hbulk.cells("first")] == [b"", b"", b"\0\0\0\1", b"x"]
    assert hbulk.cells("second") == hbulk.cells("first")


def test_an_export_of_cells_imports_again_too(hbulk):
    table = "key: [k], versions: 3, timestamp: timestamp, cells: {'d:{qualifier}': value}"
    hbulk.write("job.yaml", f"fields: {{value: int}}\ntables: [{{name: t, {table}}}]")
    content = 'k,qualifier,timestamp,value\na,x,1,5\na,x,2,6\na,"y,\x01",1,7\nb,é,9,8\n'
    hbulk("import", "-", "--job", "job.yaml", stdin=content)
    export = hbulk("scan", "t", "--versions", "all", "--format", "csv").stdout
    hbulk("import", "-", "--job", "job.yaml", "--table", "u", stdin=export)
    assert len(hbulk.cells("t", "--versions", 3)) == 4
    assert hbulk.cells("u", "--versions", 3) == hbulk.cells("t", "--versions", 3)


def test_any_number_of_threads_gives_the_same_output(hbulk):
    lines = [f"{n:07},{n * 7919 % 100_003},{'x' * (n % 50)}.\n" for n in range(200_000)]
    hbulk(
        "import",
        "-",
        "--table",
        "t",
        "--key",
        "k",
        "--regions",
        3,
        stdin="k,n,s\n" + "".join(lines),
    )
    for threads in (1, 5):
        scan = ("scan", "t", "--threads", threads, "--memory", "64M")
        assert hbulk(*scan, "--format", "csv").stdout.splitlines(True)[1:] == lines
        assert (
            hbulk(*scan, "--format", "csv", "--reverse").stdout.splitlines(True)[1:] == lines[::-1]
        )
        assert len(hbulk.json(*scan)["rows"]) == len(lines)
        counted = hbulk.json("count", *scan[1:], "--sum", "n")
        assert (counted["rows"], counted["cells"]) == (200_000, 400_000)
        assert counted["sums"]["n"]["sum"] == str(sum(int(line.split(",")[1]) for line in lines))


def test_a_build_and_what_is_inside_it_are_decoded_by_its_manifest(obs):
    obs("build", "obs.csv", *JOB, "--out", "out")
    (file,) = obs.folder.glob("out/default/obs/d/*")
    expected = obs("scan", "obs").stdout
    for path in ("out", "out/", "out/default/obs", file.parent, file):
        assert obs("scan", path).stdout == expected


def test_a_bare_file_is_shown_as_it_is(obs):
    (file,) = obs.store.glob("data/default/obs/*/d/*")
    obs.write("copy", file.read_bytes())
    assert obs.cells("copy") == obs.cells(file) == obs.cells("obs")
    shown = obs("scan", "copy", "--type", "d:rain=int", "--columns", "d:rain", "--format", "csv")
    assert [line.split(",")[-1] for line in shown.stdout.splitlines()] == ["rain", "0", "14", "7"]


def test_a_table_comes_before_a_file_of_its_name(obs):
    obs.write("obs", "not an HFile")
    assert obs("count", "obs").stdout == "4\n"
    obs("count", "./obs", code=1)


def test_the_folders_of_a_store_are_not_read_as_tables(obs):
    for path in ("store", "store/data/default/obs", "."):
        assert "give the name of a table" in obs("scan", path, code=2).stderr
    assert 'did you mean "obs"?' in obs("scan", "osb", code=2).stderr


def test_two_tables_are_not_read_as_one(obs):
    (file,) = obs.store.glob("data/default/obs/*/d/*")
    for table in ("one", "two"):
        obs.write(f"backup/{table}/0a/d/0b", file.read_bytes())
    assert "such as backup/one" in obs("count", "backup/", code=2).stderr
    assert obs("count", "backup/one").stdout == "4\n"


def test_a_column_that_the_layout_lacks_is_never_left_out(hbulk):
    hbulk("import", "-", "--table", "t", "--key", "k", stdin="k,a\n1,x\n")
    hbulk("build", "-", "--table", "u", "--key", "k", "--out", "out", stdin="k,b\n1,y\n")
    (hbulk.folder / "out/default/u").rename(hbulk.folder / "foreign")
    hbulk("load", "foreign", "--table", "t")
    assert "--per-cell" in hbulk("scan", "t", "--format", "csv", code=1).stderr
    assert [row["value"] for row in hbulk.json("scan", "t", "--per-cell")["rows"]] == ["x", "y"]


def test_damage_fails_a_scan(obs):
    (file,) = obs.store.glob("data/default/obs/*/d/*")
    content = bytearray(file.read_bytes())
    content[50] ^= 1
    file.chmod(0o644)
    file.write_bytes(content)
    for line in (["scan", "obs"], ["count", "obs"], ["get", "obs", "A", "2024-01-01"]):
        assert file.name in obs.json(*line, code=1)["error"]
