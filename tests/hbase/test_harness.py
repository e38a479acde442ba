"""The judge itself: it must notice what it is there to notice."""

import pytest

from .judge import Cell, JavaError, Judge


def test_a_damaged_block_is_counted(hbase, judge, tmp_path):
    path = tmp_path / "d" / "0a"
    judge("StoreFiles.write", path, [Cell(b"row", b"d", b"q", 1, value=b"intact")], {})
    path.write_bytes(path.read_bytes().replace(b"intact", b"broken"))

    assert [cell.value for cell in judge("StoreFiles.read", path)] == [b"broken"]
    assert judge.take_checksum_failures() > 0

    table = hbase.create({"d": {}})
    hbase.load(table, tmp_path)
    assert [cell.value for cell in hbase.scan(table)] == [b"broken"]
    assert judge.take_checksum_failures() > 0


def test_the_jvm_ends_with_its_input_even_in_a_call(tmp_path):
    judge = Judge(tmp_path)
    judge.process.stdin.write(b'["Server.start"]\n')
    judge.process.stdin.close()
    assert judge.process.wait(timeout=120) == 0


def test_a_file_that_is_split_again_fails_the_load(hbase, judge, tmp_path):
    cells = [Cell(row, b"d", b"q", 1) for row in (b"a", b"z")]
    judge("StoreFiles.write", tmp_path / "d" / "0a", cells, {})
    with pytest.raises(AssertionError, match="skipped or rewrote"):
        hbase.load(hbase.create({"d": {}}, splits=[b"m"]), tmp_path)


def test_what_java_throws_reaches_the_test(judge, tmp_path):
    with pytest.raises(JavaError, match="FileNotFoundException"):
        judge("StoreFiles.read", tmp_path / "0a")


def test_phoenix_answers(hbase):
    table = hbase.new_name()
    hbase.sql(
        f"CREATE TABLE {table} (k INTEGER PRIMARY KEY, v VARCHAR)",
        f"UPSERT INTO {table} VALUES (-1, 'one')",
    )
    assert hbase.sql(f"SELECT k, v FROM {table}") == [("-1", "one")]
    assert {cell.row for cell in hbase.scan(table)} == {b"\x7f\xff\xff\xff"}
