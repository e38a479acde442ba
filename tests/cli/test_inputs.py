"""Inputs as users have them: pipes, folders, archives, other spellings, and bad records."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import struct
import tarfile
import threading
import zipfile

import pytest

CLEAN = "id,city,temp\n1,Köln,2.5\n2,Ulm,-3\n"
CELLS = {
    (b"1", b"d:city"): "Köln".encode(),
    (b"1", b"d:temp"): b"2.5",
    (b"2", b"d:city"): b"Ulm",
    (b"2", b"d:temp"): b"-3",
}
IMPORT = ("import", "--table", "t", "--key", "id")


def tar_of(members, mode="w"):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


def zip_of(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


RAW = CLEAN.encode()
FORMS = {
    "plain": RAW,
    "gzip": gzip.compress(RAW[:17]) + gzip.compress(RAW[17:]),
    "bzip2": bz2.compress(RAW),
    "xz": lzma.compress(RAW),
    "zip": zip_of({"données/北京.csv": RAW}),
    "nested": tar_of({"é.zip": zip_of({"a.csv.gz": gzip.compress(RAW)})}, "w:gz"),
    "utf-16": CLEAN.encode("utf-16"),
    "spreadsheet": "\ufeffT;;\r\n;;\r\nid ;city;temp;\r\n1;Köln;2.5;\r\n2;Ulm;-3;\r\n".encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("piped", [False, True])
def test_every_form_gives_the_same_cells(hbulk, form, piped):
    hbulk.write("input", FORMS[form])
    hbulk(*IMPORT, "-" if piped else "input", stdin=FORMS[form], env={"LC_ALL": "C"})
    assert hbulk.values("t") == CELLS


def test_a_named_pipe(hbulk):
    os.mkfifo(hbulk.folder / "pipe")
    write = (hbulk.folder / "pipe").write_bytes
    threading.Thread(target=write, args=[RAW], daemon=True).start()
    hbulk(*IMPORT, "pipe")
    assert hbulk.values("t") == CELLS


@pytest.mark.parametrize("argument", ["in", "in/*"])
def test_order_is_by_path_and_litter_is_passed_over(hbulk, argument):
    for name in ["a-b.csv", "a/z.csv", "a.csv", "B.csv"]:
        hbulk.write(f"in/{name}", f"id,from\n1,{name}\n")
    hbulk.write("in/a/.DS_Store", b"\0\1")
    hbulk.write("in/a/empty.csv", "")
    (hbulk.folder / "in/a/loop").symlink_to(".")
    report = hbulk.json(*IMPORT, argument, "--duplicates", "last")
    assert report["records"]["read"] == 4
    assert hbulk.values("t") == {(b"1", b"d:from"): b"a/z.csv"}


def test_a_conflict_names_members_and_their_lines(hbulk):
    members = {"a.csv": b"id,v\n1,x\n", "b.gz": gzip.compress(b"id,v\n\n1,y\n")}
    hbulk.write("in.tar", tar_of(members))
    message = hbulk(*IMPORT, "in.tar", code=3).stderr
    assert "in.tar: a.csv: line 2" in message
    assert "in.tar: b.gz: line 3" in message


@pytest.mark.parametrize(
    ("content", "options", "code", "words"),
    [
        (b"", [], 3, "no input"),
        (FORMS["zip"], ["--members", "*.txt"], 3, "--members"),
        (FORMS["gzip"][:-1], [], 1, "cut short"),
        (zip_of({"[Content_Types].xml": "<x/>"}), [], 3, "save it as CSV"),
        (zip_of({"README": "Hello\n", "a.csv": RAW}), [], 3, "with --members"),
        (b"\x1f\x9d\x90i\xc8(\x00", [], 3, "zcat"),
        (CLEAN.encode("latin1"), [], 3, "--encoding"),
        (RAW, ["--encoding", "klingon"], 2, "not an encoding"),
        (RAW + b'3,"Bonn,1\n4,"Kiel",2\n', ["--max-rejects", "9"], 3, "line 4: a quote opens"),
    ],
    ids=["empty", "no member", "cut", "xlsx", "readme", ".Z", "latin1", "encoding", "quote"],
)
def test_refusals_name_their_cause(hbulk, content, options, code, words):
    hbulk.write("input", content)
    assert words in hbulk(*IMPORT, "input", *options, code=code).stderr
    assert not list(hbulk.store.glob("data/*/t/*/*/*"))


BLOBS = ("import", "--format", "blob", "--table", "t", "--key", "{$file}", "--cells", "b=$bytes")
GZ = gzip.compress(RAW)
ZIP = zip_of({"z": RAW})
TGZ = tar_of({"y.gz": GZ, "b.zip": ZIP}, "w:gz")


def blobs_in(hbulk):
    return {row.decode(): value for (row, _), value in hbulk.values("t").items()}


@pytest.mark.parametrize(
    ("options", "stored"),
    [
        ([], {"x.gz": RAW, "y.gz": RAW, "z": RAW}),
        (["--unpack", "archives"], {"x.gz": GZ, "y.gz": GZ, "b.zip": ZIP}),
        (["--unpack", "none"], {"x.gz": GZ, "a.tar.gz": TGZ}),
        (["--unpack", "archives", "--members", "y.gz"], {"y.gz": GZ}),
        (["--unpack", "none", "--members", "x.gz"], {"x.gz": GZ}),
    ],
)
def test_unpack_says_how_far_blobs_are_opened(hbulk, options, stored):
    hbulk.write("in/x.gz", GZ)
    hbulk.write("in/a.tar.gz", TGZ)
    hbulk(*BLOBS, "in", *options)
    assert blobs_in(hbulk) == stored


def test_unpack_holds_for_pipes(hbulk):
    assert "--unpack none" in hbulk(*BLOBS, "-", "--unpack", "archives", stdin=GZ, code=3).stderr
    hbulk(*BLOBS, "-", "--unpack", "archives", stdin=TGZ)
    assert blobs_in(hbulk) == {"y.gz": GZ, "b.zip": ZIP}
    hbulk(*BLOBS, "-", "--unpack", "none", stdin=TGZ)
    assert set(blobs_in(hbulk).values()) == {GZ, ZIP, TGZ}


def test_another_unpack_is_another_load(hbulk):
    hbulk.write("x.gz", GZ)
    hbulk(*BLOBS, "x.gz")
    assert hbulk.json(*BLOBS, "x.gz", "--unpack", "all")["status"] == "already-loaded"
    hbulk(*BLOBS, "x.gz", "--unpack", "none")
    assert blobs_in(hbulk) == {"x.gz": GZ}


def test_text_cannot_stay_packed(hbulk):
    assert "only blobs" in hbulk(*IMPORT, "-", "--unpack", "none", stdin=RAW, code=2).stderr


def test_a_member_without_the_header_is_first_taken_for_a_readme(hbulk):
    hbulk.write("in.zip", zip_of({"a.csv": RAW, "README": "Hello\n"}))
    message = hbulk(*IMPORT, "in.zip", code=3).stderr
    assert message.index("--members") < message.index("--names")
    message = hbulk(*IMPORT, hbulk.write("README", "Hello\n"), code=3).stderr
    assert "give --names" in message
    assert "--members" not in message


def test_an_empty_name_passes_over_its_column(hbulk):
    hbulk(*IMPORT, "-", "--names", "id,,temp", stdin="1,x,2\n")
    assert hbulk.values("t") == {(b"1", b"d:temp"): b"2"}


def test_mended_rejects_load_with_the_same_job(hbulk):
    text = "Title\r\nid;city;temp\r\n1;Köln;warm\r\n2;Ulm;-3\r\n"
    hbulk.write("in/obs.csv.gz", gzip.compress(text.encode("latin1")))
    job = (*IMPORT, "--encoding", "latin1", "--type", "temp=int")
    report = hbulk.json(*job, "in", "--max-rejects", "50%", code=4)
    assert report["records"] == {"read": 2, "loaded": 1, "rejected": 1, "skipped": 0}

    folder = hbulk.folder / "hbulk-rejects"
    [listed] = csv.DictReader((folder / "_rejects.csv").read_text().splitlines())
    assert (listed["file"], listed["line"], listed["column"]) == ("in/obs.csv.gz", "3", "temp")
    saved = folder / listed["saved_in"]
    assert saved.read_bytes() == b"Title\r\nid;city;temp\r\n1;K\xf6ln;warm\r\n"

    saved.write_bytes(saved.read_bytes().replace(b"warm", b"7"))
    hbulk(*job, folder)
    assert hbulk.values("t")[b"1", b"d:city"] == "Köln".encode()


def test_a_large_file_with_line_breaks_in_quotes(hbulk):
    rows = {f"{i:06}": f'{i},"a"\n' * (i % 7) + "z" for i in range(60_000)}
    with (hbulk.folder / "big.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *rows.items()])
    hbulk(*IMPORT, "big.csv", "--threads", "4")
    assert hbulk.values("t") == {(k.encode(), b"d:text"): v.encode() for k, v in rows.items()}


def conformance_cases(shared_data):
    """Each file with its column names, whether it has a header, and its rows."""
    for expected in sorted(shared_data.glob("csv-conformance/*/*.json")):
        rows = json.loads(expected.read_text(encoding="utf-8"))
        if rows and isinstance(rows[0], dict):
            names = list(rows[0])
            yield expected.with_suffix(".csv"), names, True, [list(r.values()) for r in rows]
        elif rows:
            yield expected.with_suffix(".csv"), [f"c{i}" for i in range(len(rows[0]))], False, rows


def test_csv_conformance(hbulk, shared_data):
    cases = list(conformance_cases(shared_data))
    assert len(cases) > 15
    for number, (path, names, has_header, rows) in enumerate(cases):
        table = f"t{number}"
        options = ["--table", table, "--key", names[0], "--cells", ",".join(names)]
        options += [] if has_header else ["--names", ",".join(names)]
        hbulk("import", path, *options, "--empty", "keep")
        assert hbulk.values(table) == {
            (row[0].encode(), f"d:{name}".encode()): value.encode()
            for row in rows
            for name, value in zip(names, row, strict=True)
        }, path


@pytest.mark.parametrize(
    "name", ["header-less-fields", "header-no-header", "header-wrong-header", "missing-quote"]
)
def test_invalid_csv_is_refused(hbulk, shared_data, name):
    path = shared_data / f"csv-conformance/rfc4180/bad-{name}.csv"
    hbulk("import", path, "--table", "t", "--key", "foo", code=3)


@pytest.mark.parametrize("header", ["id,city,rain", "ID,temp,rain", "id,city,temp,rain", "id,temp"])
def test_a_second_header_with_other_columns_stops_the_load(hbulk, header):
    hbulk.write("joined.csv", f"{CLEAN}{header}\n3,Bonn,7\n")
    refusal = hbulk(*IMPORT, "joined.csv", "--max-rejects", 9, code=3).stderr
    assert "line 4: the header comes again with other columns" in refusal


def test_a_record_may_hold_a_name_of_the_header(hbulk):
    hbulk(*IMPORT, hbulk.write("in.csv", "id,city,temp\nid,Ulm,1\ncity,city,2\n"))
    assert hbulk.values("t")[b"id", b"d:city"] == b"Ulm"
    numbered = hbulk.write("in.csv", "0,1,2\n0,2,7\n2,1,0\n")
    assert hbulk.json("import", numbered, "--table", "u", "--key", "0")["records"]["loaded"] == 2


@pytest.mark.parametrize("key", ["id", "id,hpa"])
def test_a_point_among_decimal_commas_is_ambiguous(hbulk, key):
    hbulk.write("in.csv", "id;hpa;temp\na;1.013;3\nb;998;-2,5\n")
    load = ("import", "in.csv", "--table", "t", "--key", key, "--type", "hpa=double")
    refusal = hbulk(*load, code=3).stderr
    assert 'line 2: column hpa: "1.013" is ambiguous' in refusal
    hbulk(*load, "--decimal", "comma")
    assert hbulk("scan", "t", "--format", "csv").stdout.splitlines()[1] == "a,1013,3"
    assert "hpa: {type: double, decimal: comma}" in hbulk("suggest", "in.csv").stdout


@pytest.mark.parametrize(
    "text", ["id;v\na;1.013\n", 'id,v,list\na,1.013,"1,5"\n', "id;v;w\na;1.013;+0020,1\n"]
)
def test_a_point_is_decimal_where_nothing_speaks_against_it(hbulk, text):
    hbulk(*IMPORT, hbulk.write("in.csv", text), "--type", "v=double")
    assert hbulk.values("t")[b"a", b"d:v"] == struct.pack(">d", 1.013)


@pytest.mark.parametrize(
    "day", ["2020-Dec-25", "25DEC2020", "25/Dec/2020", "2020-12-25 00:00:00 +0000 UTC"]
)
def test_dates_as_other_programs_write_them(hbulk, day):
    hbulk(*IMPORT, hbulk.write("in.csv", f"id,day\na,{day}\n"), "--type", "day=timestamp")
    assert hbulk.values("t") == {(b"a", b"d:day"): struct.pack(">q", 1608854400000)}


@pytest.mark.parametrize("label", ["Station,", "Station: ", "# Station = "])
def test_joined_files_do_not_share_the_first_preamble(hbulk, label):
    hbulk.write("job.yaml", "fields: {site: {preamble: Station}}\n")
    load = ("import", "--job", "job.yaml", "--table", "t", "--key", "site,day", "--max-rejects", 9)
    first = f"{label}A\nday,v\n1,1\n"
    refusal = hbulk(*load, hbulk.write("in.csv", f"{first}{label}B\nday,v\n2,2\n"), code=3).stderr
    assert 'line 4: the preamble\'s "Station" comes again with another value' in refusal
    hbulk(*load, hbulk.write("in.csv", f"{first}{label}A\nday,v\n2,2\n"))
    assert hbulk.values("t") == {(b"A\x001", b"d:v"): b"1", (b"A\x002", b"d:v"): b"2"}


def test_a_wide_title_that_holds_the_only_wanted_name_is_no_header(hbulk):
    hbulk.write("in.csv", "Station,Heathrow,London\n\nstation,date,temp,rain\nEGLL,2020,5,0\n")
    hbulk("import", "in.csv", "--table", "t", "--key", "station")
    columns = {column: value for (_, column), value in hbulk.values("t").items()}
    assert columns == {b"d:date": b"2020", b"d:temp": b"5", b"d:rain": b"0"}


def test_json_lines_read_as_csv_name_their_format(hbulk):
    source = hbulk.write("in.jsonl", '{"id":"a","v":1}\n')
    assert "--format jsonl" in hbulk("import", source, "--table", "t", "--key", "id", code=3).stderr


def test_an_exponent_of_many_signs_is_no_number(hbulk):
    source = hbulk.write("in.csv", "id,v\na,1e" + "!" * 30 + "\n")
    job = ("--table", "t", "--key", "id", "--type", "v=double")
    assert "line 2" in hbulk("import", source, *job, code=3).stderr
