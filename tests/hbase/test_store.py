"""Files both ways between a store and the real tools."""

from .cells import assert_same, in_order, scanned
from .judge import Cell

NOW = 1_700_000_000_000


def test_what_importtsv_wrote_is_cut_to_a_tables_regions(hbulk, hbase):
    rows = [(f"{i * 7919 % 5000:04}é", f"a{i}", f"b{i}") for i in range(5000)]
    source = hbulk.write("in.tsv", "".join("\t".join(row) + "\n" for row in rows))
    out = hbulk.folder / "hfiles"
    hbase.command(
        "org.apache.hadoop.hbase.mapreduce.ImportTsv",
        "-Dimporttsv.columns=HBASE_ROW_KEY,d:a,e:b",
        f"-Dimporttsv.timestamp={NOW}",
        f"-Dimporttsv.bulk.output={out.as_uri()}",
        "-Dmapreduce.client.completion.pollinterval=100",
        hbase.create({"d": {}, "e": {"COMPRESSION": "GZ"}}, [b"25"]),
        source.as_uri(),
    )
    expected = in_order(
        Cell(key.encode(), family, qualifier, NOW, value=value.encode())
        for key, a, b in rows
        for family, qualifier, value in [(b"d", b"a", a), (b"e", b"b", b)]
    )

    hbulk("table", "create", "cut", "--splits", "1,4")
    for table, regions in ("new", 2), ("cut", 3):
        hbulk("load", out, "--table", table)
        assert_same(scanned(hbulk, table), expected, table)
        assert len(hbulk.json("table", "describe", table)["regions"]) == regions
    hbulk("verify")


def test_a_table_written_out_is_served_by_hbase(hbulk, hbase):
    def load(timestamp, keys, *options):
        rows = "k,v\n" + "".join(f"{key:04},{timestamp}\n" for key in keys)
        job = ("--table", "t", "--key", "k", "--timestamp", timestamp)
        hbulk("import", "-", *job, *options, stdin=rows)

    hbulk("table", "create", "t", "--versions", "2", "--splits", "1000")
    for step in 1, 2, 3:
        load(NOW + step, range(0, 3000, step))
    load(NOW + 4, range(0, 3000, 5), "--delete", "row")
    hbulk("build", "--from-store", "t", "--out", "out")

    table = hbase.create({"d": {"VERSIONS": 9}}, [b"1000"])
    hbase.load(table, hbulk.folder / "out" / "default" / "t")
    expected = [
        Cell(b"%04d" % key, b"d", b"v", NOW + step, value=b"%d" % (NOW + step))
        for key in range(3000)
        if key % 5
        for step in [step for step in (3, 2, 1) if key % step == 0][:2]
    ]
    assert_same(hbase.scan(table, versions=9), expected)
