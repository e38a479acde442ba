"""ImportTsv's way with lines, on input long enough to be cut into chunks.

The tool itself judges the rules, in tests/hbase/test_importtsv.py.
"""

import random
import re

JOB = """
input: {manner: importtsv, delimiter: "|", names: [HBASE_ROW_KEY, a, b]}
duplicates: last
tables: [{name: t, key: "{HBASE_ROW_KEY}", empty: keep}]
"""


def test_any_bytes_split_as_they_would_in_one_piece(hbulk):
    pieces = [b"|", b"|", b"\n", b"\r", b"\r\n", b'"', b" ", b"\xff", b"\0", b"x" * 90, b"y"]
    text = b"k|" + b"".join(random.Random(1).choices(pieces, k=400_000)) + b"\n"
    lines = [line.split(b"|") for line in re.split(rb"\r\n|\r|\n", text)[:-1]]
    good = [fields for fields in lines if 2 <= len(fields) <= 3 and fields[0]]
    wanted = {(key, name): v for key, *rest in good for name, v in zip((b"d:a", b"d:b"), rest)}

    job = ("--job", hbulk.write("job.yaml", JOB), "--max-rejects", "100%", "--memory", "64M")
    report = hbulk.json("import", hbulk.write("in.txt", text), *job, code=4)
    assert (report["records"]["read"], report["records"]["loaded"]) == (len(lines), len(good))
    assert hbulk.values("t") == wanted
