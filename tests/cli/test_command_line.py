"""Help, usage errors, exit codes, and what every command prints."""

import json
import re
import shlex
import subprocess

import pytest

OBS = "station,day,temp\nA,1,12.5\nA,2,13\nB,1,-4\n"
JOB = ("--table", "obs", "--key", "station,day")


def command_names(hbulk):
    listing = hbulk("--help").stdout.split("To begin:")[1].split("Exit codes:")[0]
    return re.findall(r"^  (?!hbulk)([a-z]+(?: [a-z]+)?)  ", listing, re.MULTILINE)


def test_every_command_has_a_page_whose_examples_use_its_options(hbulk):
    names = command_names(hbulk)
    assert {"import", "build", "load", "get", "scan", "count", "verify", "inspect"} <= set(names)
    for name in names:
        page = hbulk(*name.split(), "--help").stdout
        assert page == hbulk("help", *name.split()).stdout
        assert max(len(line) for line in page.splitlines()) <= 100
        options = set(re.findall(r"^  (--[a-z-]+)", page, re.MULTILINE))
        examples = re.findall(r"^  hbulk (.*)", page.replace("\\\n", ""), re.MULTILINE)
        assert examples, name
        for example in examples:
            assert example.startswith(name)
            assert {word for word in shlex.split(example) if word.startswith("--")} <= options


def test_version(hbulk):
    assert re.fullmatch(r"hbulk \d+\.\d+\.\d+\n", hbulk("--version").stdout)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "give one of these commands"),
        ("imprt x", 'no command "imprt"; did you mean "import"?'),
        ("frobnicate", '"hbulk --help" lists them'),
        ("table", "table needs one of these after it: list"),
        ("table lsit", 'did you mean "table list"?'),
        ("--store s scan t", "the command comes first"),
        ("scan t --limt 5", 'did you mean "--limit"?'),
        ("scan t -limit 5", 'did you mean "--limit"?'),
        ("scan t --lim 5", 'no option "--lim"'),
        ("scan t --out x", "--out is an option of build, but not of scan"),
        ("scan", "scan needs TABLE|PATH"),
        ("scan t u", '"u" is one word too many'),
        ("scan t --limit", "--limit needs a value"),
        ("scan t --limit --raw", "--limit needs a value"),
        ("scan t --limit 5x", '--limit: "5x" is not a whole number'),
        ("scan t --limit -1", "of 0 or more"),
        ("scan t --raw=yes", "--raw takes no value"),
        ("scan t --store ''", "--store needs a value"),
        ("scan t --format cvs", 'not table, csv, jsonl, cells or value; did you mean "csv"?'),
        ("scan t --threads 0", "from 1 to"),
        ("scan t --memory lots", "such as 512M"),
        ("scan t --memory 512", "512 B is too little; give at least 64M"),
        ("scan t --tmp nowhere", "is not a folder that exists"),
        ("build x --table t --key k", "give --out DIR"),
        ("verify out --table t", "--table means nothing without --against"),
        ("inspect .", "is a folder"),
    ],
)
def test_usage_errors_say_what_to_do(hbulk, line, message):
    assert message in hbulk(*shlex.split(line), code=2).stderr
    assert not list(hbulk.folder.iterdir())


def test_a_store_must_be_named(hbulk):
    for line in (["import", "x", *JOB], ["load", "x"], ["scan", "t"]):
        assert "HBULK_STORE" in hbulk(*line, env={"HBULK_STORE": ""}, code=2).stderr


def test_options_go_anywhere_and_operands_may_look_like_them(hbulk):
    hbulk.write("--json", "k,v\n-5,x\n")
    hbulk("import", "--table=t", "--key", "k", "--type=k=int", "-q", "--", "--json")
    assert hbulk("get", "--format", "csv", "t", "-5").stdout == "k,v\n-5,x\n"


def test_the_summary_of_a_load(hbulk):
    done = hbulk("import", hbulk.write("obs.csv", OBS + "B,1,-4\n"), *JOB, "--store", "s")
    assert done.stderr == ""
    for line in [
        r"^Loaded 4 records into s in \d",
        r"Input +1 file, 47 B",
        r"Records +4 read, none rejected",
        r"Cells +3 written, 1 dropped as duplicates",
        r"Table +obs: 3 rows, .* in 1 file, 1 region",
    ]:
        assert re.search(line, done.stdout), done.stdout


def test_json_of_a_load_and_of_its_repeat(hbulk):
    source = hbulk.write("obs.csv", OBS)
    first = hbulk.json("import", source, *JOB)
    assert first["status"] == "ok"
    assert first["records"] == {"read": 3, "loaded": 3, "rejected": 0, "skipped": 0}
    assert (first["cells"]["written"], first["cells"]["duplicates"]) == (3, 0)
    assert [(t["name"], t["rows"], t["cells"]) for t in first["tables"]] == [("obs", 3, 3)]
    assert {cell.timestamp for cell in hbulk.cells("obs")} == {first["timestamp"]}

    again = hbulk.json("import", source, *JOB)
    assert (again["status"], again["change"]) == ("already-loaded", first["change"])
    assert "Nothing changed" in hbulk("import", source, *JOB).stdout


@pytest.mark.parametrize(
    ("line", "code", "status"),
    [
        ("imprt", 2, "usage"),
        ("import obs.csv --tabel t", 2, "usage"),
        ("import obs.csv --table t --key station,day --type temp=int", 3, "refused"),
        ("import obs.csv --table t --key station", 3, "refused"),
        ("verify nowhere", 1, "failed"),
        ("scan ./obs.csv", 1, "failed"),
    ],
)
def test_a_failure_is_one_json_object_too(hbulk, line, code, status):
    hbulk.write("obs.csv", OBS)
    done = hbulk(*line.split(), "--json", code=code)
    report = json.loads(done.stdout)
    assert report["status"] == status
    assert done.stderr == f"hbulk: {report['error']}\n"
    if status == "refused":
        records = report["records"]
        assert records["read"] == records["loaded"] + records["rejected"] + records["skipped"]


def test_rejects_within_the_allowance_are_told_even_when_quiet(hbulk):
    hbulk.write("obs.csv", OBS)
    job = ("obs.csv", *JOB, "--type", "temp=int", "--max-rejects", 1, "--rejects", "bad")
    done = hbulk("build", *job, "--out", "out", "--quiet", code=4)
    assert done.stdout == ""
    assert "obs.csv: line 2" in done.stderr
    assert "1 record rejected, within --max-rejects; see bad" in done.stderr
    assert hbulk.json("load", "out")["status"] == "ok"


def test_quiet_is_silent_on_success(hbulk):
    hbulk.write("obs.csv", OBS)
    for line in (["build", "obs.csv", *JOB, "--out", "out"], ["load", "out"], ["verify"]):
        done = hbulk(*line, "--quiet")
        assert done.stdout + done.stderr == ""
    assert hbulk("count", "obs", "--quiet").stdout == "3\n"


def test_errors_never_carry_control_characters(hbulk):
    name = b"a\x1b[2J\xc2\x9b\xff.csv"
    done = hbulk("import", name, *JOB, "--json", code=3)
    assert r"a\x1B[2J\xC2\x9B\xFF.csv" in done.stderr
    assert done.stdout.isascii() and "\x1b" not in done.stdout


def test_a_dry_run_shows_cells_and_regions_and_writes_nothing(hbulk):
    hbulk.write("obs.csv", OBS + "C,1,warm\n")
    line = ("import", "obs.csv", *JOB, "--type", "temp=double", "--splits", "B", "--dry-run")
    assert "line 5" in hbulk(*line, code=3).stderr

    done = hbulk(*line, "--max-rejects", 1, code=4)
    assert re.search(r"^A +1 +d:temp .* 12\.5$", done.stdout, re.MULTILINE)
    assert re.search(r"^\(start\) +2 .* █{30}\nB +1 .* █{14}.$", done.stdout, re.MULTILINE)
    assert "line 5" in done.stderr

    (table,) = hbulk.json(*line, "--max-rejects", 1, code=4)["tables"]
    assert [(r["start"], r["rows"]) for r in table["regions"]] == [("", 2), ("B", 1)]
    assert table["first_cells"][0]["row"] == r"A\x001"
    assert [path.name for path in hbulk.folder.iterdir()] == ["obs.csv"]


def test_a_dry_run_warns_of_a_key_that_begins_with_a_time(hbulk):
    hbulk.write("obs.csv", "day,station,temp\n2024-01-31,A,1\n")
    line = ("build", "obs.csv", "--table", "t", "--type", "day=timestamp", "--dry-run", "--key")
    assert "begins with the time day" in hbulk(*line, "day,station").stderr
    assert hbulk(*line, "station,day").stderr == ""


def run_to(hbulk, target, *args):
    with open(target, "wb") as out, hbulk.start(*args, stdout=out) as process:
        return process.stderr.read().decode(), process.wait()


def test_a_failed_write_to_standard_output_is_an_error(hbulk):
    source = hbulk.write("obs.csv", OBS)
    # Exit 1 would say that the table is unchanged.
    message, code = run_to(hbulk, "/dev/full", "import", source, *JOB)
    assert (code, "the work is done" in message) == (5, True)
    for line in ("count obs", "scan obs", "scan obs --format csv", "scan obs --json", "--help"):
        message, code = run_to(hbulk, "/dev/full", *line.split())
        assert (code, message.count("No space left on device")) == (1, 1)


def test_closed_standard_streams_harm_no_file(hbulk):
    hbulk.write("obs.csv", OBS)
    line = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "-", hbulk.program, "import", "obs.csv", *JOB]
    assert subprocess.run(line, cwd=hbulk.folder, env=hbulk.env).returncode == 5
    hbulk("verify")
    assert hbulk("count", "obs").stdout == "3\n"
