"""Each difference from HBase that docs/queries.md lists, shown on both sides."""

from types import SimpleNamespace

import pytest

from .cells import scanned
from .judge import JavaError

JOB = """
tables:
  - {name: t, key: [row], timestamp: time, when: {f: a}, cells: {"a:{q}": q}, splits: [m],
     families: {a: {versions: 1}, b: {versions: 1}}}
  - {name: t, key: [row], timestamp: time, when: {f: b}, cells: {"b:{q}": q}}
  - {name: t, key: [row], timestamp: time, when: {f: gone}, delete: family, family: a}
"""


@pytest.fixture
def both(hbulk, hbase):
    """Gives a function that loads "row,family,qualifier,time" words into a store and into HBase."""

    def load(cells):
        content = "\n".join(["row,f,q,time", *cells.split()]) + "\n"
        hbulk("build", "-", "--job", hbulk.write("job.yaml", JOB), "--out", "out", stdin=content)
        hbulk("load", "out")
        table = hbase.create({"a": {}, "b": {}}, [b"m"])
        hbase.load(table, hbulk.folder / "out/default/t")

        def ours(text, *flags):
            return shown(scanned(hbulk, "t", "--filter", text, *(f"--{f}" for f in flags)))

        def theirs(text, *flags):
            return shown(hbase.scan(table, filter=text.encode(), **dict.fromkeys(flags, True)))

        return SimpleNamespace(ours=ours, theirs=theirs, compact=lambda: hbase.compact(table))

    return load


def shown(cells):
    return b" ".join(b"%s/%s:%s" % (c.row, c.family, c.qualifier) for c in cells).decode()


@pytest.mark.parametrize(
    "text", ["PageFilter(1)", "WHILE QualifierFilter(=, 'binary:x')", "ColumnCountGetFilter(1)"]
)
def test_a_filter_that_ends_a_scan_ends_it_in_every_region(both, text):
    t = both("c,a,x,1 d,a,y,1 d,a,z,1 e,a,x,1 n,a,x,1")
    assert t.theirs(text) == t.ours(text) + " n/a:x"


def test_a_row_with_too_many_columns_ends_the_scan_in_every_family(both):
    t = both("c,a,x,1 c,a,y,1 d,b,x,1")
    assert t.ours("ColumnCountGetFilter(1)") == "c/a:x"
    assert t.theirs("ColumnCountGetFilter(1)") == "c/a:x d/b:x"


def test_a_deleted_row_does_not_end_a_while(both):
    t = both("c,a,x,1 d,a,x,1 d,gone,,2 e,a,x,1")
    text = "WHILE RowFilter(!=, 'binary:d')"
    assert t.ours(text) == "c/a:x e/a:x"
    assert t.theirs(text) == "c/a:x"
    t.compact()
    assert t.theirs(text) == t.ours(text)


def test_an_or_of_column_prefixes_keeps_its_cells_in_reverse(both):
    t = both("c,a,x,1 c,a,y,1 d,a,x,1 d,a,y,1")
    text = "ColumnPrefixFilter('y') OR ValueFilter(=, 'binary:none')"
    assert t.ours(text) == t.theirs(text) == "c/a:y d/a:y"
    assert t.ours(text, "reverse") == "d/a:y c/a:y"
    assert t.theirs(text, "reverse") == ""


def test_a_reverse_scan_takes_a_filter_that_needs_one_family(both):
    t = both("c,a,x,1 c,b,y,1 d,b,y,1")
    text = "SingleColumnValueFilter('a', 'x', =, 'binary:x', true, true)"
    assert t.ours(text, "reverse") == t.theirs(text) == "c/a:x c/b:y"
    with pytest.raises(JavaError, match="loading CFs on demand"):
        t.theirs(text, "reverse")
