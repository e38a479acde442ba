"""The stand-ins against the tools themselves, on the same awkward inputs, cell for cell."""

import re
from dataclasses import replace

import pytest

IMPORTTSV = "org.apache.hadoop.hbase.mapreduce.ImportTsv"
CSVBULKLOAD = "org.apache.phoenix.mapreduce.CsvBulkLoadTool"

TSV = (
    b"\xef\xbb\xbfbom|1|a|b|c\n"
    b"HBASE_ROW_KEY|2|d:a|d:{b}*|e\r\n"
    b' padded |3| x |"quoted|\\N\r'
    b"empty|4|||\n"
    b"short|5|only\r\r\n"
    b"\xff\x00bytes|+6|\xe9\x00|\xef\xbb\xbf|\\x41\n"
    b"twice|7|first|kept\ntwice|7|second\ntwice|8|newer\n"
    b"bare|9\n"
    b"\n \nnone\n|1|no key\nlong|1|a|b|c|\ntime|1.0|a\ntime||a\ntime| 1|a\n"
    b"last|10|no line end"
)
BAD_LINES = 9


def put(live, content):
    """In the user's folder on HDFS, where both tools must look for a relative path."""
    folder = f"in{live.new_name()}"
    for name, data in {"part-0": content, "part-1": b"", "_log": b"hidden|1|x\n"}.items():
        live.judge("Hdfs.write", f"{folder}/{name}", data)
    return folder


def importtsv_options(**settings):
    settings = {"separator": "|", "columns": "HBASE_ROW_KEY,HBASE_TS_KEY,d:a,d:{b}*,e"} | settings
    return [f"-Dimporttsv.{name.replace('_', '.')}={value}" for name, value in settings.items()]


def test_importtsv_into_a_table(hbulk, live):
    source = put(live, TSV)
    families = {"d": {"VERSIONS": 3}, "e": {}}
    theirs, ours = live.create(families, [b"m"]), live.create(families, [b"m"])
    options = [*importtsv_options(), "-D", "mapreduce.map.speculative=false"]
    assert live.judge("Operator.run", IMPORTTSV, [*options, theirs, source]) == 0
    done = hbulk("importtsv", *options, ours, source)
    assert live.scan(ours, versions=3) == live.scan(theirs, versions=3) != []
    assert "mapreduce.map.speculative is ignored" in done.stderr
    assert f"{BAD_LINES} records rejected" in done.stderr
    assert any(
        b"|1|no key" in path.read_bytes() for path in hbulk.folder.glob("hbulk-rejects/**/part-0*")
    )


def test_importtsv_into_a_folder_for_a_new_table(hbulk, live):
    # No key comes twice, since which value ImportTsv then keeps is left to its sort.
    source = put(live, b"|z|e||c\na|\xff|\nb||no key\nno key\nonly|y\na|m|e|b|c|long\n")
    cells = []
    for tool in ("theirs", "ours"):
        table = live.new_name()
        columns = "d:a,HBASE_ROW_KEY,e:,d:b,d:c"
        options = importtsv_options(
            columns=columns, timestamp=42, skip_empty_columns="true", bulk_output=f"out/{table}"
        )
        if tool == "theirs":
            assert live.judge("Operator.run", IMPORTTSV, [*options, table, source]) == 0
        else:
            hbulk("importtsv", *options, table, source)
        listed = live.judge("Hdfs.list", f"out/{table}")
        assert [name for name in listed if "/" not in name] == ["_SUCCESS", "d", "e"]
        assert live.scan(table) == []
        live.judge("Tables.bulkLoad", table, f"out/{table}")
        cells.append(live.scan(table))
    assert cells[0] == cells[1] != []


def test_importtsv_fails_on_a_blank_line_if_told_to(hbulk, live):
    table = live.create({"d": {}})
    options = importtsv_options(columns="HBASE_ROW_KEY,d:a", skip_bad_lines="false")
    command = [*options, table, put(live, b"a|1\n\n")]
    assert re.match(r"hbulk: hdfs:\S+/part-0: line 2", hbulk("importtsv", *command, code=1).stderr)
    assert live.scan(table) == []
    assert live.judge("Operator.run", IMPORTTSV, command) == 1


@pytest.mark.parametrize(
    "words",
    [
        ["importtsv", "t", "in"],
        ["importtsv", "-Dimporttsv.columns=HBASE_ROW_KEY,d:a", "t"],
        ["importtsv", "-Dimporttsv.columns=HBASE_ROW_KEY,HBASE_TS_KEY", "t", "in"],
        ["importtsv", "-Dimporttsv.columns=HBASE_ROW_KEY,d:a,HBASE_CELL_VISIBILITY", "t", "in"],
        ["importtsv", *importtsv_options(mapper_class="my.Mapper"), "t", "in"],
        ["importtsv", *importtsv_options(), "-Dtextinputformat.record.delimiter=;", "t", "in"],
        ["csvbulkload", "-t", "T"],
        ["csvbulkload", "-t", "T", "-i", "in", "-it", "I"],
    ],
)
def test_a_wrong_command_line_exits_as_the_tools_do(hbulk, words):
    assert "PATH" not in hbulk(*words, env={"PATH": "/nowhere"}, code=255).stderr


CSV = (
    "the header\n"
    "plain;1;1.5;2.50;true;2020-01-02 03:04:05.678;1:2:3;aGk=\n"
    '"quo;""ted" ;+2;1e3;-0.001;F;2020-01-02;4;\r\n'
    "\n"
    " sp aced ;3; 2.5 ;1E2;0;2020-01-02T03:04:05;;AA==;extra;fields\n"
    "es\\;ca\\nped\\N\\\\;4;7d;.5;T;1969-12-31 23:59:59;5:6;\r"
    'in"side é;5;"";"";"";"";"";""\n'
    "the header\n"
    "bad; 6;1;1;t;2020-01-02;1;\nbad;7.0;1;1;t;2020-01-02;1;\nbad;8;1,5;1;t;2020-01-02;1;\n"
    "bad;9;1;1;yes;2020-01-02;1;\nbad;;1;1;t;2020-01-02;1;\nbad;10;1\n"
)


def test_csvbulkload(hbulk, live):
    source = put(live, CSV.encode())
    found = []
    for tool in ("theirs", "ours"):
        name = live.new_name()
        live.sql(
            f"""CREATE TABLE S.{name} (text VARCHAR, id INTEGER PRIMARY KEY, real DOUBLE,
                exact DECIMAL(8,2), flag BOOLEAN, seen DATE, many INTEGER ARRAY, raw VARBINARY)""",
            f"CREATE INDEX {name}_I ON S.{name} (text)",
        )
        port = live.judge.settings["hbase.zookeeper.property.clientPort"]
        command = ["-s", "s", "--table", name, "-i", source, "-d", ";", "-k", "-g"]
        command += ["-z", f"127.0.0.1:{port}"]
        if tool == "theirs":
            assert live.judge("Operator.run", CSVBULKLOAD, command) == 0
        else:
            assert "7 records rejected" in hbulk("csvbulkload", *command).stderr
        # The tool gives the table's marker the value of an index's, where UPSERT and we write x.
        table = [
            replace(c, timestamp=0, value=b"" if c.qualifier == bytes(4) else c.value)
            for c in live.scan(f"S.{name}", raw=True)
        ]
        found.append((table, [replace(c, timestamp=0) for c in live.scan(f"S.{name}_I")]))
    assert found[0] == found[1]
    assert len(found[0][1]) == 5
