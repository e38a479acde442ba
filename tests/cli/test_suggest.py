"""`suggest` prints a job that runs as it is."""

import io
import re
import zipfile

import pytest


def settings(job):
    """The job's lines, without comments and indentation."""
    lines = (re.sub(r"(^| )# .*", "", line).strip() for line in job.splitlines())
    return [line for line in lines if line]


def suggest_and_load(hbulk, path, *flags):
    job = hbulk("suggest", path, *flags).stdout
    hbulk.write("job.yaml", job)
    records = hbulk.json("import", "--job", "job.yaml", path)["records"]
    assert records["loaded"] == records["read"] > 0
    return settings(job), records["read"]


def test_types_markers_and_key(hbulk):
    text = "Daily values\n\nsite;day;zip;temp;rain;ok\n" + "".join(
        f"{site};202001{day:02};0{day}123;{day},5;{rain};true\n"
        for site in "ab"
        for day, rain in [(1, 3), (2, -9999), (3, "NA")]
    )
    job, records = suggest_and_load(hbulk, hbulk.write("weather-2020.csv", text))
    assert records == 6
    assert job == [
        "input:",
        "format: csv",
        "fields:",
        'day: {type: timestamp, format: "%Y%m%d"}',
        "temp: double",
        "rain: {type: int, missing: [NA, -9999]}",
        "ok: bool",
        "tables:",
        "- name: weather",
        "key: [site, day]",
    ]


@pytest.mark.parametrize(
    ("content", "line", "records"),
    [
        ("a,1\nb,2\n", "names: [column1, column2]", 2),
        ("id\tv\r\na\t1\r\nb\t2", "v: int", 2),
        ("name,city\nann,Oslo\nbob,Rome\n", "key: [name]", 2),
        ("id,v\na,1\nb,2\n".encode("utf-16"), "encoding: utf-16", 2),
        ("id,v\nZürich,1\n".encode("latin1"), "encoding: windows-1252", 1),
        ('{"id":"a","w":{"s":1.5}}\n{"id":"b"}\n', "w.s: double", 2),
        ("#id v\n#- m\na 1\nb 2\n", "skip: 2", 2),
        ("1  New York  5\n2  Oslo\n", "format: fixed", 2),
        ("id,d\na,13/04/2020\nb,03/04/2020\n", "key: [id]", 2),
        ("id,v\na,\na,1\na,1\n", 'v: {type: text, default: "-"}', 3),
        ("id,v\na,NA\nb,1\nc,2\n", "v: {type: int, missing: [NA]}", 3),
        ("land,2001,2002,2003,2004,2005\nNO,5,1,4,2,9\nSE,3,8,1,1,7\n", "2001: int", 2),
        ("land,2019,2020,2021\nNO,5,1,4\nSE,3,8,1\n", "2019: int", 2),
        ("id,t,q,p,q\na,1,x,2,y\nb,1,x,2,y\n", "names: [id, t, q, p, column5]", 2),
        ("TOA5,x\nid,n,t\nTS,RN,C\n,,Avg\n7,1,2\n8,2,3\n", "names: [id, n, t]", 2),
        ('"a: #b","{x}",$y\nk,1,2\nl,3,4\n', 'key: ["a: #b"]', 2),
        (b"\x89PNG\r\n\x1a\n\0\0\0", "format: blob", 1),
    ],
)
def test_shapes(hbulk, content, line, records):
    job, read = suggest_and_load(hbulk, hbulk.write("in.txt", content))
    assert line in job
    assert read == records


def test_a_malformed_first_record_is_not_taken_for_a_title(hbulk):
    job = hbulk("suggest", "-", stdin="id,v\na,1,1\n" + "b,2\n" * 20).stdout
    assert "line 1 is the header" in job
    assert "1 more did not fit" in job


def test_a_value_with_its_quality_code_is_no_number(hbulk):
    for text in ('id,t\na,"+0020,1"\n', "id;t\na;+0020,1\n", 'id,t\na,"10318,1"\n'):
        job = hbulk("suggest", "-", stdin=text).stdout
        assert not any("double" in line for line in settings(job))


def test_dates_that_read_both_ways_stay_text(hbulk):
    job = hbulk("suggest", "-", stdin="id,d\na,03/04/2020\n").stdout
    assert "day or month first?" in job
    assert not any("timestamp" in line for line in settings(job))


def test_control_characters_do_not_reach_the_terminal(hbulk):
    path = hbulk.write("in.csv", "id\x1b[2J,v\na\u202e\x9b,1\n")
    assert hbulk("suggest", path).stdout.replace("\n", "").isprintable()
    suggest_and_load(hbulk, path)


def test_the_data_of_an_archive_is_chosen(hbulk):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as out:
        out.writestr("about.html", "<p>" + "words, " * 100)
        out.writestr("obs_1.csv", "id,v\na,1\n")
        out.writestr("obs_22.csv", "id,v\nb,2\nc,3\n")
    path = hbulk.write("in.zip", archive.getvalue())
    job, records = suggest_and_load(hbulk, path, "--table", "ns:t")
    assert {'members: ["obs_*.csv"]', '- name: "ns:t"'} <= set(job)
    assert records == 3


def test_nothing_to_look_at(hbulk):
    assert "nothing in it" in hbulk("suggest", hbulk.write("in.csv", ""), code=3).stderr


@pytest.mark.parametrize("folder", ["ghcn-daily", "noaa-isd", "other-services"])
def test_every_published_file(hbulk, shared_data, folder):
    paths = [p for p in (shared_data / folder).rglob("*") if p.is_file() and p.suffix != ".out"]
    assert paths
    for number, path in enumerate(paths):
        suggest_and_load(hbulk, path, "--table", f"t{number}")


def test_a_json_array_is_not_taken_for_lines(hbulk):
    path = hbulk.write("in.json", '[\n{"id":1},\n{"id":2}\n]\n')
    assert "one JSON array" in hbulk("suggest", path, code=3).stderr
