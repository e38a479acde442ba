"""Duplicates are settled by one rule, the same way at any thread count and budget."""

import random

import pytest

# The large inputs here are more than 64M holds, so the last of these spills.
RESOURCES = [("--threads", 1), ("--threads", 5), ("--threads", 2, "--memory", "64M")]

CHANGES_JOB = """
tables:
  - {name: t, key: id, when: {op: put}, cells: {"d:{column}": value}, timestamp: at, versions: 2}
  - {name: t, key: id, when: {op: column}, cells: ["d:{column}"], timestamp: at, delete: column}
  - {name: t, key: id, when: {op: row}, timestamp: at, delete: row}
fields: {at: long}
"""


def build(hbulk, *args, code=0):
    """Builds into a new folder, and gives the report and the folder."""
    out = hbulk.folder / f"out{len(list(hbulk.folder.glob('out*')))}"
    return hbulk.json("build", *args, "--out", out, code=code), out


def changes(hbulk, *lines):
    hbulk.write("job.yaml", CHANGES_JOB)
    hbulk.write("in.csv", "op,id,column,at,value\n" + "".join(f"{line}\n" for line in lines))
    return "in.csv", "--job", "job.yaml"


def stored(hbulk, out):
    cells = hbulk.cells(out, "--raw", "--versions", 9)
    return [(c.row, c.qualifier, c.timestamp, c.type, c.value) for c in cells]


def test_a_conflict_names_both_lines_and_loads_nothing(hbulk):
    hbulk.write("a.csv", "id,n\nw,1\nx,5\n")
    hbulk.write("b.csv", "id,n\ny,1\nz,1\nx,6\n")
    job = ("--table", "t", "--key", "id", "--type", "n=int")
    message = hbulk("import", "a.csv", "b.csv", *job, code=3).stderr
    assert 'row "x": column "d:n" has "5" at a.csv: line 3, but "6" at b.csv: line 4' in message
    assert "--duplicates" in message
    hbulk("scan", "t", code=2)


@pytest.mark.parametrize(
    ("second", "how"),
    [
        ("x" * 300 + "b,9000", "(which differs from byte 301 on)"),
        ("x" * 300 + "a,8000", "another TTL"),
    ],
)
def test_a_conflict_between_values_that_read_alike_says_how_they_differ(hbulk, second, how):
    hbulk.write("in.csv", f"id,v,life\nr,{'x' * 300}a,9000\nr,{second}\n")
    job = ("--table", "t", "--key", "id", "--cells", "v", "--cell-ttl", "life")
    assert f"{how} at in.csv: line 3" in hbulk("import", "in.csv", *job, code=3).stderr


def test_repeats_are_counted_and_different_columns_merge(hbulk):
    hbulk.write("in.csv", "id,a,b\nx,1,\nx,,2\nx,1,2\n")
    report, out = build(hbulk, "in.csv", "--table", "t", "--key", "id")
    assert (report["cells"]["written"], report["cells"]["duplicates"]) == (2, 2)
    assert hbulk.values(out) == {(b"x", b"d:a"): b"1", (b"x", b"d:b"): b"2"}


@pytest.mark.parametrize("rule", ["first", "last"])
@pytest.mark.parametrize("cells", ["a,b", "d:{a}=b"])
def test_the_rule_follows_input_order_whatever_the_resources(hbulk, rule, cells):
    rng = random.Random(1)
    expected, given = {}, 0
    for name in ("z.csv", "a.csv"):
        lines = ["id,a,b"]
        for _ in range(45_000):
            key = "hot" if rng.random() < 0.3 else f"key{rng.randrange(2_000)}"
            a, b = rng.choice("pqr"), rng.choice(["", f"{rng.getrandbits(64):x}" * 64])
            lines.append(f"{key},{a},{b}")
            for column, value in [("a", a), ("b", b)] if cells == "a,b" else [(a, b)]:
                place = (key.encode(), f"d:{column}".encode())
                given += bool(value)
                if value and (rule == "last" or place not in expected):
                    expected[place] = value.encode()
        hbulk.write(name, "\n".join(lines))

    job = ("--table", "t", "--key", "id", "--cells", cells, "--duplicates", rule)
    for resources in RESOURCES:
        report, out = build(hbulk, "z.csv", "a.csv", *job, *resources)
        assert hbulk.values(out) == expected
        assert report["cells"]["duplicates"] == given - len(expected)


def test_the_same_conflict_is_reported_whatever_the_resources(hbulk):
    rows = [f"key{n % 70_000:05},{n}{'.' * 300}\n" for n in reversed(range(140_000))]
    hbulk.write("in.csv", "id,a\n" + "".join(rows))
    for resources in RESOURCES:
        job = ("--table", "t", "--key", "id", "--out", "out", *resources)
        message = hbulk("build", "in.csv", *job, code=3).stderr
        assert "key00000" in message
        assert "line 70001, but" in message
        assert "line 140001;" in message


@pytest.mark.parametrize(
    ("rule", "survivor"), [("first", ("Put", b"v")), ("last", ("DeleteColumn", b""))]
)
def test_a_value_and_a_delete_of_it_conflict(hbulk, rule, survivor):
    job = changes(hbulk, "put,x,c,5,v", "column,x,c,5,", "put,x,c,4,older")
    assert '"v" at in.csv: line 2, but a delete at' in hbulk("import", *job, code=3).stderr
    report, out = build(hbulk, *job, "--duplicates", rule)
    assert stored(hbulk, out) == [(b"x", b"c", 5, *survivor), (b"x", b"c", 4, "Put", b"older")]
    assert report["cells"]["duplicates"] == 1


def test_a_value_never_wins_over_a_row_delete_that_would_hide_it(hbulk):
    job = changes(hbulk, "row,x,,5,", "put,x,c,5,v", "put,x,c,6,newer", "put,y,c,5,other")
    for rule in ("error", "last"):
        message = hbulk("import", *job, "--duplicates", rule, code=3).stderr
        assert "a delete of its row or family at in.csv: line 2" in message
    _, out = build(hbulk, *job, "--duplicates", "first")
    assert stored(hbulk, out) == [
        (b"x", b"", 5, "DeleteFamily", b""),
        (b"x", b"c", 6, "Put", b"newer"),
        (b"y", b"c", 5, "Put", b"other"),
    ]


def test_versions_beyond_the_family_are_counted(hbulk):
    puts = [f"put,{row},c,{at},v" for row in "xy" for at in range(1, 6)]
    report, _ = build(hbulk, *changes(hbulk, *puts, "column,y,c,0,", "put,y,e,1,v"))
    assert report["cells"]["surplus_versions"] == 6
