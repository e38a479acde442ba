"""What the tests of the store share: a job for two tables and an index, and looks at the disk."""

import sqlite3
from contextlib import closing

JOB = """
tables:
  - name: people
    key: [id]
    cells: {"d:city": city, "x:score": score}
    splits: [m]
    indexes: [{name: by_city, key: [city], include: [score]}]
  - name: "log:scores"
    key: [id]
    cells: {"d:score": score}
"""
TABLES = ("people", "by_city", "log:scores")

FIRST = "id,city,score\nann,Oslo,1\nbob,Rome,2\nzoe,Oslo,3\n"
SECOND = "id,city,score\nann,Lima,4\nyan,Rome,5\n"
THIRD = "id,city,score\nbob,Kyiv,6\nzoe,Pune,7\n"


def load(hbulk, content, *options, name="in.csv", **expected):
    """Imports CSV with JOB, and gives the JSON object."""
    job = hbulk.write("job.yaml", JOB)
    return hbulk.json("import", hbulk.write(name, content), "--job", job, *options, **expected)


def table_names(hbulk):
    return [table["name"] for table in hbulk.json("table", "list")["tables"]]


def content(hbulk, *options):
    """Every cell of every table, without its timestamp."""
    return {
        name: [cell._replace(timestamp=0) for cell in hbulk.cells(name, *options)]
        for name in table_names(hbulk)
    }


def query(store, sql, *parameters):
    with closing(sqlite3.connect(store / "catalog.db")) as catalog, catalog:
        return catalog.execute(sql, parameters).fetchall()


def live_files(store):
    return {path for (path,) in query(store, "SELECT path FROM files WHERE until = ?", 2**63 - 1)}


def tree(folder):
    """The content of each file under a folder, by its relative path."""
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def data_files(store):
    return {path for path in tree(store) if path.startswith("data/")}


def litter(store):
    """Whatever is in a store that its catalog does not account for, empty folders included."""
    found = {str(path.relative_to(store)) for path in store.rglob("*")}
    known = {"catalog.db", "readers", "data", "locks", "staging"}
    for (path,) in query(store, "SELECT path FROM files"):
        parts = path.split("/")
        known.update("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return found - known
