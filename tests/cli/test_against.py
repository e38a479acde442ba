"""verify --against finds each way in which what is stored can differ from the input."""

import contextlib
import sqlite3

import pytest

JOB = ("--table", "t", "--key", "id", "--type", "n=int")
ROWS = {f"r{n:05}": f"{n},text{n}" for n in range(20_000)}

HISTORY_JOB = """
tables:
  - {name: t, key: id, when: {op: put}, cells: [n], timestamp: at, versions: 2}
  - {name: t, key: id, when: {op: drop}, timestamp: at, delete: row}
fields: {at: long}
"""


def save(hbulk, name, rows):
    return hbulk.write(name, "id,n,s\n" + "".join(f"{k},{v}\n" for k, v in rows.items()))


@pytest.fixture(params=["store", "out"])
def target(hbulk, request):
    save(hbulk, "in.csv", ROWS)
    command = ("import",) if request.param == "store" else ("build", "--out", "out")
    hbulk(*command, "in.csv", *JOB, "--regions", 3)
    return request.param


def complaint(hbulk, *args):
    result = hbulk("verify", *args, code=1)
    return result.stdout + result.stderr


def test_the_same_records_pass_in_any_order(hbulk, target):
    save(hbulk, "reversed.csv", dict(reversed(ROWS.items())))
    hbulk("verify", target, "--against", "reversed.csv", *JOB)


def test_the_first_differing_rows_are_named(hbulk, target):
    changed = {f"r{n:05}": f"-1,text{n}" for n in range(7, 20_000, 500)}
    save(hbulk, "other.csv", {"absent": "1,x", **ROWS, **changed})
    text = complaint(hbulk, target, "--against", "other.csv", *JOB)
    assert 'column "d:n" has no value, but other.csv: line 2 calls for "1"' in text
    assert 'column "d:n" has "7", but other.csv: line 10 calls for "-1"' in text
    assert "41 rows" in text
    assert "r04007" in text
    assert "r04507" not in text


@pytest.mark.parametrize("left_out", ["r00000", "r12345", "r19999"])
def test_only_a_store_may_hold_more(hbulk, target, left_out):
    save(hbulk, "fewer.csv", {k: v for k, v in ROWS.items() if k != left_out})
    if target == "store":
        hbulk("verify", target, "--against", "fewer.csv", *JOB)
    else:
        text = complaint(hbulk, target, "--against", "fewer.csv", *JOB)
        assert left_out in text
        assert "which no input calls for" in text


def test_a_few_rows_are_found_in_a_large_table(hbulk):
    hbulk("import", save(hbulk, "in.csv", ROWS), *JOB)
    few = {key: ROWS[key] for key in ("r00003", "r09000", "r19998")}
    hbulk("verify", "store", "--against", save(hbulk, "few.csv", few), *JOB)
    hbulk("import", save(hbulk, "later.csv", {"r09000": "1,x"}), *JOB)
    assert "r09000" in complaint(hbulk, "store", "--against", "few.csv", *JOB)


def test_versions_and_deletes(hbulk):
    def history(name, *lines):
        return hbulk.write(name, "op,id,at,n\n" + "\n".join(lines)), "--job", "job.yaml"

    hbulk.write("job.yaml", HISTORY_JOB)
    loaded = history("a.csv", "put,x,1,a", "put,x,2,b", "put,x,3,c", "put,y,1,a", "drop,y,2,")
    hbulk("import", *loaded)
    hbulk("verify", "store", "--against", *loaded)
    assert "at 4 has no value" in complaint(
        hbulk, "store", "--against", *history("b.csv", "put,x,4,c")
    )
    assert "calls for a delete" in complaint(
        hbulk, "store", "--against", *history("c.csv", "drop,x,2,")
    )


def test_a_delete_is_checked_in_a_store_that_is_ahead_of_the_clock(hbulk):
    hbulk("import", save(hbulk, "in.csv", {"x": "1,a"}), *JOB, "--timestamp", 2**60)
    emptied = save(hbulk, "emptied.csv", {"x": "1,"})
    text = complaint(hbulk, "store", "--against", emptied, *JOB, "--empty", "delete")
    assert "calls for a delete" in text


@pytest.mark.parametrize("kind", ["version", "column", "family-version", "family"])
def test_each_kind_of_delete_is_found_among_many(hbulk, kind):
    job = ("--table", "t", "--key", "id", "--timestamp", "at", "--versions", 5)
    cells = ("--family", "d") if "family" in kind else ("--cells", "n")
    hbulk("import", hbulk.write("in.csv", "id,at,n\nx,70001,1\ny,70001,1\n"), *job)

    def deletes(*times):
        hbulk.write("deletes.csv", "id,at,n\n" + "".join(f"x,{at},\n" for at in times))
        return "store", "--against", "deletes.csv", *job, "--delete", kind, *cells

    hbulk("verify", *deletes(*range(1, 70_001)))
    assert "in 1 row" in complaint(hbulk, *deletes(*range(1, 100_000)))
    hbulk("verify", *deletes(*range(0, 100_000, 2)), code=0 if "version" in kind else 1)


def test_the_index_entry_of_a_row_that_the_input_gives_in_part(hbulk):
    hbulk.write(
        "t.sql",
        "CREATE TABLE T (ID VARCHAR PRIMARY KEY, A VARCHAR, B VARCHAR);CREATE INDEX I ON T (A, B);",
    )
    hbulk("import", hbulk.write("whole.csv", "ID,A,B\n1,a,b\n2,c,d\n"), "--phoenix", "t.sql")
    part = (hbulk.write("part.csv", "ID,A\n1,changed\n"), "--phoenix", "t.sql")
    hbulk("import", *part)
    assert hbulk.json("verify", "store", "--against", *part)["against"]["cells"]["written"] == 3


def test_the_index_entry_of_a_row_that_has_a_newer_version(hbulk):
    hbulk.write(
        "job.yaml",
        "fields: {at: long}\n"
        "tables: [{name: t, key: id, timestamp: at, versions: 2, indexes: [{name: i, key: [a]}]}]",
    )
    hbulk("import", hbulk.write("new.csv", "id,a,at\n1,new,200\n"), "--job", "job.yaml")
    old = (hbulk.write("old.csv", "id,a,at\n1,old,100\n"), "--job", "job.yaml")
    hbulk("import", *old)
    hbulk("verify", "store", "--against", *old)

    with contextlib.closing(sqlite3.connect(hbulk.store / "catalog.db")) as catalog, catalog:
        catalog.execute("DELETE FROM files WHERE path LIKE '%/i/%'")
    assert "i: row new" in complaint(hbulk, "store", "--against", *old)
