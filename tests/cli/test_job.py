"""The job language from end to end, on small inputs of our own."""

import struct

import pytest


def load(hbulk, job, text, *flags, code=0):
    hbulk.write("job.yaml", job)
    hbulk.write("in.csv", text)
    return hbulk("import", "--job", "job.yaml", "in.csv", *flags, code=code)


def test_flags_and_a_file_give_the_same_load(hbulk):
    job = "fields: {n: int}\ntables: [{name: t, key: [k]}]\n"
    load(hbulk, job, "k,n,s\na,1,x\n")
    before = hbulk.cells("t")
    assert hbulk.values("t") == {(b"a", b"d:n"): b"\0\0\0\1", (b"a", b"d:s"): b"x"}
    hbulk("import", "in.csv", "--table", "t", "--key", "k", "--type", "n=int")
    assert hbulk.cells("t") == before


def test_a_column_with_no_name_is_passed_over(hbulk):
    load(hbulk, "tables: [{name: t, key: k}]", "a,1,2\n", "--names", "k,,v")
    assert hbulk.values("t") == {(b"a", b"d:v"): b"2"}


@pytest.mark.parametrize("steps", ["", ", default: 0"])
def test_a_line_that_ends_inside_a_number_is_rejected(hbulk, steps):
    job = f"""
        input: {{format: fixed}}
        fields: {{k: {{at: 1}}, s: {{at: 2-3}}, n: {{at: 4-8, type: short{steps}}}}}
        tables: [{{name: t, key: k}}]
        """
    assert "the line ends inside" in load(hbulk, job, "axx-00\n", code=3).stderr
    load(hbulk, job, "axx-0014\nby\ncxx  \n")
    assert hbulk.values("t")[b"a", b"d:n"] == struct.pack(">h", -14)


def test_a_mistake_names_its_line(hbulk):
    result = load(hbulk, "tables:\n  - name: t\n    kye: k\n", "k,v\na,1\n", code=2)
    assert "job.yaml: line 3" in result.stderr
    assert 'did you mean "key"?' in result.stderr
    assert not hbulk.store.exists()


def test_every_record_is_counted_and_a_reject_writes_nowhere(hbulk):
    hbulk.write(
        "job.yaml",
        """
        fields: {n: short}
        tables:
          - {name: first, key: k, cells: [s], when: {kind: {not: test}}}
          - {name: second, key: k, cells: [n], when: {kind: {not: test}}}
        """,
    )
    hbulk.write("in.csv", "k,kind,s,n\na,x,1,1\nb,x,2,70000\nc,test,3,bad\nd,x,,\n")
    args = ("import", "--job", "job.yaml", "in.csv", "--max-rejects", 1, "--rejects", "bad")
    report = hbulk.json(*args, code=4)
    assert report["records"] == {"read": 4, "loaded": 1, "rejected": 1, "skipped": 2}
    assert hbulk.values("first") == {(b"a", b"d:s"): b"1"}
    assert hbulk.values("second") == {(b"a", b"d:n"): b"\0\1"}


@pytest.mark.parametrize("threads", [1, 4])
def test_later_files_bring_new_columns(hbulk, threads):
    for i in range(40):
        hbulk.write(f"in/{i:02}.csv", f"c{39 - i:02},k,shared\nv{i},r{i:02},s\n")
    hbulk("import", "in", "--table", "t", "--key", "k", "--threads", threads)
    expected = {(b"r%02d" % i, b"d:c%02d" % (39 - i)): b"v%d" % i for i in range(40)}
    expected |= {(b"r%02d" % i, b"d:shared"): b"s" for i in range(40)}
    assert hbulk.values("t") == expected
    header = hbulk("scan", "t", "--format", "csv").stdout.splitlines()[0]
    assert header.split(",") == ["k", *(f"c{i:02}" for i in range(40)), "shared"]


def test_versions_then_deletes(hbulk):
    puts = "tables: [{name: t, key: k, timestamp: at, versions: 3, cells: [a, 'e:b']}]"
    load(hbulk, puts, "k,at,a,b\n" + "".join(f"{k},{t},1,2\n" for k in "pqrs" for t in (10, 20)))
    deletes = """
        tables:
          - {name: t, key: k, when: {k: p}, delete: version, timestamp: 20, cells: [a]}
          - {name: t, key: k, when: {k: q}, delete: column, cells: [a]}
          - {name: t, key: k, when: {k: r}, delete: family-version, timestamp: 10, family: e}
          - {name: t, key: k, when: {k: s}, delete: row}
        """
    load(hbulk, deletes, "k\np\nq\nr\ns\n")
    cells = hbulk.cells("t", "--versions", 3)
    left = [f"{c.row.decode()}{c.qualifier.decode()}{c.timestamp}" for c in cells]
    assert left == ["pa10", "pb20", "pb10", "qb20", "qb10", "ra20", "ra10", "rb20"]


def test_an_index_is_kept_by_a_job_that_does_not_name_it(hbulk):
    job = "tables: [{name: t, key: k, indexes: [{name: by_city, key: [city]}]}]"
    load(hbulk, job, "k,city\na,Oslo\nb,Rome\n")
    load(hbulk, "tables: [{name: t, key: k}]", "k,city\nb,Bern\n")
    assert hbulk.values("by_city") == {(b"Bern\0b", b"d:row"): b"b", (b"Oslo\0a", b"d:row"): b"a"}


def test_a_table_refuses_other_types(hbulk):
    load(hbulk, "fields: {n: int}\ntables: [{name: t, key: k}]", "k,n\na,1\n")
    result = load(hbulk, "tables: [{name: t, key: k}]", "k,n\nb,2\n", code=2)
    assert "--type n=int" in result.stderr
    assert len(hbulk.cells("t")) == 1


def test_json_arrays_repeat_and_null_deletes(hbulk):
    job = """
        input: {format: jsonl}
        repeat: {for: i, in: 0-3, fields: {t: {path: "obs.{i}.t", type: double}}}
        tables:
          - {name: obs, key: "{id}_{i}", cells: [t]}
          - {name: site, key: id, cells: [name, note], empty: delete}
        """
    load(hbulk, job, '{"id":"a","name":"A","note":"N","obs":[{"t":1.5},{},{"t":2}]}\n')
    load(hbulk, job, '{"id":"a","note":null}\n')
    expected = {(b"a_0", b"d:t"): struct.pack(">d", 1.5), (b"a_2", b"d:t"): struct.pack(">d", 2)}
    assert hbulk.values("obs") == expected
    assert hbulk.values("site") == {(b"a", b"d:name"): b"A"}


def test_a_splits_file_lies_beside_its_job(hbulk):
    hbulk.write("jobs/splits.txt", "g\np\n")
    hbulk.write("jobs/job.yaml", "tables: [{name: t, key: k, splits-file: splits.txt}]")
    hbulk.write("in.csv", "k,v\na,1\nh,2\nz,3\n")
    hbulk("build", "--job", "jobs/job.yaml", "in.csv", "--out", "out")
    assert len(list((hbulk.folder / "out/default/t/d").iterdir())) == 3


def test_a_column_that_two_fields_fill_is_headed_by_its_qualifier(hbulk):
    hbulk.write(
        "job.yaml",
        "tables:\n"
        '  - {name: t, key: [id], cells: {"d:v": a}, when: {kind: x}}\n'
        '  - {name: t, key: [id], cells: {"d:v": b}, when: {kind: y}}\n',
    )
    hbulk("import", "--job", "job.yaml", hbulk.write("in.csv", "id,kind,a,b\n1,x,1,2\n2,y,3,4\n"))
    assert hbulk("scan", "t", "--format", "csv").stdout.splitlines() == ["id,v", "1,1", "2,4"]
