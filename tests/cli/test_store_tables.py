"""History and rollback, the table commands, and what a store does by itself."""

import random
from collections import Counter

import pytest
import stores
from stores import FIRST, SECOND, THIRD


def put(hbulk, table, rows, *options):
    source = hbulk.write("in.csv", f"k,v\n{rows}\n")
    return hbulk.json("import", source, "--table", table, "--key", "k", *options)


def history(hbulk, *options):
    return hbulk.json("history", *options)["changes"]


def starts(hbulk, table):
    return [region["start"] for region in hbulk.json("table", "describe", table)["regions"]]


def age(hbulk, days):
    stores.query(hbulk.store, "UPDATE changes SET time = time - ?", days * 86_400_000)


def test_history_lists_each_load(hbulk):
    stores.load(hbulk, FIRST, name="first.csv")
    put(hbulk, "t", "a,1")
    first, second = history(hbulk)
    assert (first["id"], first["kind"], first["tables"]) == (1, "load", sorted(stores.TABLES))
    assert (first["records"]["loaded"], first["inputs"][0]["size"]) == (3, len(FIRST))
    assert "first.csv" in first["command"] and first["job"] != second["job"]
    assert history(hbulk, "t") == history(hbulk, "--limit", "1") == [second]
    assert "first.csv" in hbulk("history").stdout
    assert 'did you mean "people"' in hbulk("history", "peple", code=2).stderr


@pytest.mark.parametrize(
    "change",
    [
        ["import", "in.csv", "--job", "job.yaml"],
        ["import", "in.csv", "--job", "job.yaml", "--replace"],
        ["table", "truncate", "people"],
        ["table", "drop", "people"],
        ["table", "drop", "by_city"],
        ["table", "split", "people", "b"],
        ["table", "compact", "people"],
        ["table", "create", "new"],
    ],
)
def test_any_change_can_be_rolled_back_and_so_can_that(hbulk, change):
    def state():
        tables = [hbulk.json("table", "describe", name) for name in stores.table_names(hbulk)]
        return stores.content(hbulk, "--raw"), [table | {"seconds": 0} for table in tables]

    stores.load(hbulk, FIRST)
    stores.load(hbulk, SECOND)
    hbulk.write("in.csv", THIRD)
    old = state()
    hbulk(*change)
    new = state()
    assert new != old

    assert hbulk.json("rollback", 3)["change"] == 4
    assert hbulk.json("rollback", 3)["status"] == "unchanged"
    assert state() == old
    hbulk("rollback", 4)
    assert state() == new
    hbulk("verify")


def test_rollback_says_first_what_goes_with_it(hbulk):
    put(hbulk, "other", "a,1")
    hbulk("table", "create", "log:scores")
    stores.load(hbulk, FIRST)
    put(hbulk, "other", "a,2")
    hbulk("table", "truncate", "people")
    before = stores.tree(hbulk.store)
    assert [c["id"] for c in hbulk.json("rollback", 2, "--dry-run")["undone"]] == [2, 3, 5]
    assert stores.tree(hbulk.store) == before

    assert "3, 5" in hbulk("rollback", 2, "--quiet").stderr
    assert stores.table_names(hbulk) == ["other"]
    assert [c["id"] for c in history(hbulk) if c["rolled_back"]] == [2, 3, 5]
    stores.load(hbulk, SECOND)
    assert hbulk.json("rollback", 2)["status"] == "unchanged"
    assert "no change 99" in hbulk("rollback", 99, code=2).stderr


@pytest.mark.parametrize("seed", range(3))
def test_random_rollbacks_leave_what_the_changes_in_effect_would(hbulk, seed):
    rng = random.Random(seed)
    hbulk("settings", "--compact-after", "2")
    loads = {}
    for step in range(25):
        undoable = [c["id"] for c in history(hbulk, "--all") if c["can_roll_back"]]
        if undoable and rng.random() < 0.35:
            hbulk("rollback", rng.choice(undoable[-6:]))
        else:
            tables = rng.sample("abc", rng.choice([1, 1, 2]))
            job = "tables: [" + ", ".join(f"{{name: {t}, key: [k]}}" for t in tables) + "]"
            source = hbulk.write("in.csv", f"k,v\n{step},1\n")
            change = hbulk.json("import", source, "--job", hbulk.write("job.yaml", job))["change"]
            loads[change] = {(table, b"%d" % step) for table in tables}
        in_effect = [c["id"] for c in history(hbulk) if not c["rolled_back"]]
        found = {(t, cell.row) for t, cells in stores.content(hbulk).items() for cell in cells}
        assert found == set().union(*(loads.get(change, ()) for change in in_effect))


def test_space_is_freed_after_the_retention_and_not_before(hbulk):
    put(hbulk, "t", "a,1")
    old = stores.data_files(hbulk.store)
    hbulk("table", "drop", "t")
    age(hbulk, 6)
    put(hbulk, "u", "a,1")
    assert old < stores.data_files(hbulk.store)

    age(hbulk, 2)
    assert "retention" in hbulk("rollback", 2, code=2).stderr
    put(hbulk, "u", "a,2")
    assert stores.data_files(hbulk.store) == stores.live_files(hbulk.store)
    assert stores.litter(hbulk.store) == set()

    assert hbulk.json("settings", "--retention", "30d")["retention_seconds"] == 30 * 86400
    hbulk("rollback", 2, code=2)
    hbulk("rollback", 3)


def test_a_file_that_a_rollback_revived_is_not_freed(hbulk):
    put(hbulk, "t", "a,1")
    hbulk("table", "truncate", "t")
    hbulk("rollback", 2)
    hbulk("settings", "--retention", "0")
    assert len(hbulk.cells("t")) == 1


def test_create_sets_what_later_loads_keep(hbulk):
    create = ["table", "create", "ns:t", "--versions", "2", "--splits", "m", "--compression", "gz"]
    hbulk(*create)
    assert hbulk.json(*create)["status"] == "unchanged"
    assert "there already" in hbulk("table", "create", "ns:t", code=2).stderr
    assert hbulk("count", "ns:t").stdout == "0\n"
    for value in range(3):
        put(hbulk, "ns:t", f"a,{value}")
    assert [c.value for c in hbulk.cells("ns:t", "--versions", "all")] == [b"2", b"1"]
    assert starts(hbulk, "ns:t") == ["", "m"]
    description = hbulk("table", "describe", "ns:t").stdout
    assert "2 versions" in description and "compression gz" in description and "█" in description
    put(hbulk, "plain", "a,1")
    assert [t["name"] for t in hbulk.json("table", "list", "ns")["tables"]] == ["ns:t"]


def test_truncate_and_drop_take_indexes_along_and_are_safe_to_repeat(hbulk):
    stores.load(hbulk, FIRST)
    assert "index of people" in hbulk("table", "truncate", "by_city", code=2).stderr
    for status in "ok", "unchanged":
        assert hbulk.json("table", "truncate", "people")["status"] == status
    assert hbulk.cells("people") == hbulk.cells("by_city") == []
    assert starts(hbulk, "people") == ["", "m"]
    for status in "ok", "unchanged":
        assert hbulk.json("table", "drop", "people")["status"] == status
    assert stores.table_names(hbulk) == ["log:scores"]
    hbulk("table", "drop", "never_there", code=2)


def random_rows(rng, count):
    return "\n".join(f"{rng.getrandbits(64):016x},{rng.getrandbits(99):x}" for _ in range(count))


def test_split_and_merge_keep_every_cell(hbulk):
    rng = random.Random(1)
    put(hbulk, "t", random_rows(rng, 9000) + "\ngone,1")
    put(hbulk, "t", random_rows(rng, 9000))
    put(hbulk, "t", "gone,1", "--delete", "row")
    cells = hbulk.cells("t")

    hbulk("table", "split", "t")
    left, right = (r["cells"] for r in hbulk.json("table", "describe", "t")["regions"])
    assert 0.6 < left / right < 1.6
    middle = starts(hbulk, "t")[1]
    untouched = stores.live_files(hbulk.store)
    hbulk("table", "split", "t", "1", "2\\xFF")
    assert len(untouched & stores.live_files(hbulk.store)) == 1
    assert hbulk.json("table", "split", "t", "1")["status"] == "unchanged"
    hbulk("table", "merge", "t", "1")
    assert starts(hbulk, "t") == ["", "2\\xFF", middle]
    assert "no region" in hbulk("table", "merge", "t", "1", code=2).stderr
    hbulk("table", "merge", "t", "--all")
    assert (starts(hbulk, "t"), hbulk.cells("t")) == ([""], cells)
    assert [c.type for c in hbulk.cells("t", "--raw", "--prefix", "gone")] == ["DeleteFamily"]
    hbulk("verify")


def test_regions_split_past_the_limit(hbulk):
    hbulk("settings", "--region-size", "200K")
    rng = random.Random(2)
    for _ in range(3):
        put(hbulk, "t", random_rows(rng, 8000))
    regions = hbulk.json("table", "describe", "t")["regions"]
    assert len(regions) > 3 and max(r["bytes"] for r in regions) <= 200 * 1024
    assert hbulk("count", "t").stdout == "24000\n"
    hbulk("verify")


def test_a_region_of_one_row_is_left_alone(hbulk):
    hbulk("settings", "--region-size", "64K")
    put(hbulk, "t", "a," + random.Random(3).randbytes(200_000).hex())
    assert [c["kind"] for c in history(hbulk, "--all")] == ["load"]


@pytest.mark.parametrize(
    "options, left",
    [
        ([], [("b", 3, "Put"), ("b", 2, "Put")]),
        (
            ["--keep-deleted", "true"],
            [
                ("a", 9, "DeleteFamily"),
                ("a", 3, "Put"),
                ("a", 2, "Put"),
                ("b", 3, "Put"),
                ("b", 2, "Put"),
            ],
        ),
        (["--ttl", "1d", "--min-versions", "1"], [("b", 3, "Put")]),
    ],
)
def test_compaction_applies_the_familys_rules(hbulk, options, left):
    hbulk("table", "create", "t", "--versions", "2", *options)
    for timestamp in 1, 2, 3:
        put(hbulk, "t", "a,x\nb,x", "--timestamp", timestamp)
    put(hbulk, "t", "a,x", "--delete", "row", "--timestamp", 9)
    hbulk("table", "compact", "t")
    (path,) = stores.live_files(hbulk.store)
    stored = hbulk.cells(hbulk.store / path, "--raw", "--versions", "all")
    assert [(c.row.decode(), c.timestamp, c.type) for c in stored] == left


def test_compaction_keeps_a_cells_own_ttl(hbulk):
    put(hbulk, "t", "a,1", "--cell-ttl", "1d")
    hbulk("table", "compact", "t")
    (path,) = stores.live_files(hbulk.store)
    assert "MAX_TAGS_LEN" in hbulk("inspect", hbulk.store / path).stdout


def test_small_loads_are_compacted_without_rewriting_a_large_file_or_reviving_a_row(hbulk):
    put(hbulk, "t", random_rows(random.Random(4), 20_000) + "\ngone,1")
    large = stores.live_files(hbulk.store)
    put(hbulk, "t", "gone,1", "--delete", "row")
    for night in range(40):
        put(hbulk, "t", f"night{night},1\nlatest,{night}", "--timestamp", "7")
        assert len(stores.live_files(hbulk.store)) <= 9
    assert large < stores.live_files(hbulk.store)
    assert hbulk("count", "t").stdout == "20041\n"
    assert [c.value for c in hbulk.cells("t", "--prefix", "latest")] == [b"39"]
    assert Counter(c["kind"] for c in history(hbulk)) == {"load": 42}

    hbulk("rollback", 2)
    assert stores.live_files(hbulk.store) == large
