"""Choosing rows and cells. tests/hbase/test_histories.py holds the meaning of each to HBase's."""

import csv
import io

import pytest

POSTS = "uid,n,text,likes\n" + "".join(
    f"{uid},{n},post {n} of {uid},{n * 10}\n" for uid in ("a", "ab", "b") for n in (-1, 2, 10)
)
ALL = ["a -1", "a 2", "a 10", "ab -1", "ab 2", "ab 10", "b -1", "b 2", "b 10"]


def load(hbulk, *options, key="uid,n"):
    job = ("--table", "t", "--key", key, "--type", "n=int,likes=long")
    hbulk("import", "-", *job, *options, stdin=POSTS)


def table(hbulk, *args):
    return list(csv.DictReader(io.StringIO(hbulk(*args, "--format", "csv").stdout)))


def keys(hbulk, *options, command="scan"):
    return [f"{row['uid']} {row['n']}" for row in table(hbulk, command, "t", *options)]


RANGES = [
    ("--prefix a", ALL[:6]),
    ("--prefix a,", ALL[:3]),
    ("--prefix a,2", ["a 2"]),
    ("--prefix a --prefix 2", ["a 2"]),
    ("--start a,2 --stop ab,10", ALL[1:5]),
    ("--start ab", ALL[3:]),
    ("--stop ab", ALL[:3]),
    ("--prefix a --start a,10", ALL[2:6]),
    ("--start b --stop a", []),
    ("--reverse", ALL[::-1]),
    ("--reverse --start ab,2 --stop a,2", ["ab 2", "ab -1", "a 10"]),
    ("--reverse --start ab --stop a", ["ab 10", "ab 2", "ab -1"]),
    ("--reverse --prefix a,", ["a 10", "a 2", "a -1"]),
]


@pytest.mark.parametrize("salt", [[], ["--salt", 4]])
def test_ranges_by_typed_values(hbulk, salt):
    load(hbulk, *salt)
    for options, expected in RANGES:
        assert keys(hbulk, *options.split()) == expected, options
        assert keys(hbulk, *options.split(), "--limit", 2) == expected[:2], options
        assert hbulk("count", "t", *options.split()).stdout == f"{len(expected)}\n"
    assert keys(hbulk, "--limit", 0) == []
    assert keys(hbulk, "ab", 10, command="get") == ["ab 10"]


def test_keys_as_bytes(hbulk):
    load(hbulk)
    assert keys(hbulk, "--bytes", "--prefix", r"a\x00\x80") == ["a 2", "a 10"]


def test_a_salted_table_is_merged_into_key_order_on_any_number_of_threads(hbulk):
    lines = [f"{n:06},{'ab'[n % 2] * 100}\n" for n in range(60_000)]
    hbulk("import", "-", "--table", "t", "--key", "k", "--salt", 5, stdin="k,v\n" + "".join(lines))
    for options, expected in [
        ([], lines),
        (["--reverse"], lines[::-1]),
        (["--start", "001000", "--stop", "059000"], lines[1000:59000]),
    ]:
        found = hbulk("scan", "t", "--format", "csv", "--threads", 3, *options).stdout
        assert found.splitlines(True)[1:] == expected
    stored = [cell.row for cell in hbulk.cells("t")]
    assert stored == sorted(stored)


def test_keys_of_a_template(hbulk):
    load(hbulk, key="{uid}_{n}")
    assert keys(hbulk, "--prefix", "a_") == ["a -1", "a 10", "a 2"]
    assert keys(hbulk, "ab_2", command="get") == keys(hbulk, "ab", "02", command="get") == ["ab 2"]


def test_a_value_with_a_comma_is_quoted(hbulk):
    hbulk("import", "-", "--table", "t", "--key", "uid,n", stdin='uid,n,v\n"x,""y",1,v\nx,2,v\n')
    assert keys(hbulk, "--prefix", '"x,""y",') == ['x,"y 1']
    assert keys(hbulk, 'x,"y', 1, command="get") == ['x,"y 1']


def test_columns(hbulk):
    load(hbulk, "--cells", "text,s:likes=likes")
    for columns, names in [("likes,d:text", ["likes", "text"]), ("s", ["likes"])]:
        assert list(table(hbulk, "scan", "t", "--columns", columns)[0])[2:] == names
    assert 'did you mean "likes"?' in hbulk("scan", "t", "--columns", "lkies", code=2).stderr
    assert 'no family "x"' in hbulk("scan", "t", "--columns", "x:likes", code=2).stderr


def test_versions_times_and_markers(hbulk):
    day = 86_400_000
    job = ("import", "-", "--table", "t", "--key", "k", "--versions", 3, "--timestamp")
    for n in (1, 2, 3, 4):
        hbulk(*job, n * day, stdin=f"k,v\na,{n}\n")

    def values(*options):
        return "".join(row["value"] for row in table(hbulk, "scan", "t", "--per-cell", *options))

    assert (values(), values("--versions", 2), values("--versions", "all")) == ("4", "43", "432")
    assert values("--versions", 9, "--time-range", f"{3 * day},") == "43"
    assert values("--time-range", ",1970-01-04") == "2"
    assert "ends before" in hbulk("scan", "t", "--time-range", "5,4", code=2).stderr

    hbulk(*job, 3 * day, "--delete", "row", stdin="k\na\n")
    assert values("--versions", "all") == "4"
    raw = table(hbulk, "scan", "t", "--raw", "--versions", 2)
    assert [(r["type"], r["value"]) for r in raw] == [
        ("DeleteFamily", ""),
        ("Put", "4"),
        ("Put", "3"),
    ]


def test_lookups_through_an_index(hbulk):
    indexes = "[{name: by_likes, key: [likes]}]"
    job = (
        f"fields: {{n: int, likes: long}}\ntables: [{{name: t, key: [uid, n], indexes: {indexes}}}]"
    )
    hbulk("import", "-", "--job", hbulk.write("job.yaml", job), stdin=POSTS)
    hbulk("import", "-", "--job", "job.yaml", stdin="uid,n,likes\nab,2,500\n")

    index = ("--index", "by_likes")
    assert keys(hbulk, *index, 20, command="get") == ["a 2", "b 2"]
    assert keys(hbulk, *index, "--reverse", "--limit", 2) == ["ab 2", "b 10"]
    assert keys(hbulk, *index, "--start", 20, "--filter", "PrefixFilter('ab')") == ["ab 10", "ab 2"]
    assert table(hbulk, "get", "t", *index, 500)[0]["text"] == "post 2 of ab"
    assert hbulk("count", "t", *index, "--stop", 0, "--sum", "likes").stdout == "-30\n"
    assert "it has by_likes" in hbulk("scan", "t", "--index", "likes", code=2).stderr


def test_sums_are_exact(hbulk):
    big = 2**63 - 1
    content = f"k,big,real,text,word\na,{big},0.1,1.10,x\nb,{big},0.2, 2.2,\nc,,,,y\n"
    hbulk(
        "import", "-", "--table", "t", "--key", "k", "--type", "big=long,real=double", stdin=content
    )
    assert hbulk("count", "t", "--sum", "big,real,d:text").stdout == f"{2 * big}\n0.3\n3.3\n"
    assert hbulk.json("count", "t", "--sum", "real")["sums"] == {
        "real": {"sum": "0.3", "values": 2}
    }
    assert (
        'row "a": column d:word: "x" is not a number'
        in hbulk("count", "t", "--sum", "word", code=1).stderr
    )


def test_counters_in_files_of_no_known_layout(hbulk):
    load(hbulk)
    (file,) = hbulk.store.glob("data/default/t/*/d/*")
    shown = hbulk("scan", file, "--columns", "d:likes", "--limit", 2).stdout
    assert [line.split()[-1] for line in shown.splitlines()[2:]] == ["-10", "20"]
    assert hbulk("count", file, "--sum", "d:likes").stdout == "330\n"
    typed = hbulk.json("scan", file, "--columns", "d:likes", "--type", "d:likes=long")
    assert typed["rows"][0]["likes"] == -10


def test_filters(hbulk):
    load(hbulk)
    liked = r"SingleColumnValueFilter('d', 'likes', =, 'binary:\x00\x00\x00\x00\x00\x00\x00\x14')"
    assert keys(hbulk, "--filter", liked) == ["a 2", "ab 2", "b 2"]
    assert keys(hbulk, "--filter", liked, "--filter", "PrefixFilter('a')") == ["a 2", "ab 2"]
    assert keys(hbulk, "--filter", "ValueFilter(=, 'substring:10 OF A')") == ["a 10", "ab 10"]
    nested = "(PageFilter(0) OR PrefixFilter('b') AND SKIP ValueFilter(!=, 'regexstring:t 2'))"
    assert keys(hbulk, "--filter", nested) == ["b -1", "b 10"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a filter at the end"),
        ("PrefixFliter('a')", 'did you mean "PrefixFilter"?'),
        ("PrefixFilter(a)", "it is written as in PrefixFilter('abc')"),
        ("PrefixFilter('a', 'b')", "it is written as in"),
        ("ColumnRangeFilter('a', true)", "it is written as in"),
        ("PrefixFilter('a)", "expected a closing '"),
        ("PageFilter(-1)", "not a whole number of 0 or more"),
        ("KeyOnlyFilter(yes)", "not true or false"),
        ("KeyOnlyFilter() and KeyOnlyFilter()", 'expected AND or OR at "and '),
        ("(KeyOnlyFilter()", "expected AND, OR or ) at the end"),
        ("ValueFilter(==, 'binary:a')", '"==" is none of'),
        ("ValueFilter(=, 'a')", "does not begin with binary:"),
        ("ValueFilter(<, 'substring:a')", "substring goes only with = and !="),
        ("ValueFilter(=, 'regexstring:(')", "is no regular expression"),
        pytest.param("(" * 5000, "nest at most 100 deep", id="deep"),
    ],
)
def test_mistakes_in_filters(hbulk, text, message):
    assert message in hbulk("scan", "t", "--filter", text, code=2).stderr


def test_a_pattern_that_gives_up_is_an_error_and_not_a_mismatch(hbulk):
    hbulk("import", "-", "--table", "t", "--key", "k", stdin=f"k,v\nr,{'a' * 60}!b\n")
    done = hbulk("count", "t", "--filter", "ValueFilter(!=, 'regexstring:^(a|aa)+b')", code=1)
    assert 'row "r": the pattern' in done.stderr


def test_only_a_filter_that_judges_rows_must_hold_one(hbulk):
    hbulk.write("job.yaml", "tables: [{name: t, key: [k], cells: {'d:{q}': v}}]")
    cells = "".join(f"wide,{n},{'x' * 1000}\n" for n in range(20_000))
    hbulk("import", "-", "--job", "job.yaml", stdin="k,q,v\n" + cells)
    count = ("count", "t", "--memory", "64M", "--filter")
    assert hbulk.json(*count, "ValueFilter(>, 'binary:')")["cells"] == 20_000
    assert "raise --memory" in hbulk(*count, "SKIP ValueFilter(>, 'binary:')", code=1).stderr
