"""Cells as HBase defines them, worked out here so that hbulk is never its own witness."""

import itertools
import struct
from dataclasses import replace

from .judge import Cell

TYPE_CODES = {
    "Put": 4,
    "Delete": 8,
    "DeleteFamilyVersion": 10,
    "DeleteColumn": 12,
    "DeleteFamily": 14,
}
FAMILY_DELETES = ("DeleteFamily", "DeleteFamilyVersion")
ALL_VERSIONS = 2**31 - 1
MAX_ROW_SIZE = 32767
TTL_TAG = 8


def order(cell):
    return cell.row, cell.family, cell.qualifier, -cell.timestamp, -TYPE_CODES[cell.type]


def in_order(cells):
    """Sorted, with one cell for each key."""
    return sorted({order(cell): cell for cell in cells}.values(), key=order)


def by_row(cells):
    return {row: list(group) for row, group in itertools.groupby(cells, lambda cell: cell.row)}


def reverse_rows(cells):
    """As a reverse scan gives them: the cells of one row keep their order."""
    return [cell for row in reversed(by_row(cells).values()) for cell in row]


def hides(marker, put):
    if marker.family != put.family:
        return False
    if marker.type not in FAMILY_DELETES and marker.qualifier != put.qualifier:
        return False
    if marker.type in ("Delete", "DeleteFamilyVersion"):
        return put.timestamp == marker.timestamp
    return put.timestamp <= marker.timestamp


def visible(cells):
    """The puts that no marker hides."""
    puts = []
    for row in by_row(cells).values():
        markers = [cell for cell in row if cell.type != "Put"]
        puts += [c for c in row if c.type == "Put" and not any(hides(m, c) for m in markers)]
    return puts


def tag(kind, payload):
    return struct.pack(">HB", 1 + len(payload), kind) + payload


def ttl_tag(milliseconds):
    return tag(TTL_TAG, struct.pack(">q", milliseconds))


def untagged(cells):
    """HBase sends no tags to a client."""
    return [replace(cell, tags=b"") for cell in cells]


def scanned(hbulk, *args):
    """What `hbulk scan ARGS` gives."""
    return [Cell(*cell) for cell in hbulk.cells(*args)]


def escape(raw):
    """As HBase's Bytes.toStringBinary."""
    return raw.decode("latin-1").translate(ESCAPES)


ESCAPES = {b: f"\\x{b:02X}" for b in range(256) if not 0x20 <= b <= 0x7E or b == ord("\\")}


def as_line(cell):
    """As `--format cells` has it."""
    column = f"{escape(cell.family)}:{escape(cell.qualifier)}"
    return f"{escape(cell.row)}\t{column}\t{cell.timestamp}\t{cell.type}\t{escape(cell.value)}\n"


def assert_same(found, expected, what="cells"):
    """Shows the first difference only: pytest's own report takes minutes on long lists."""
    __tracebackhide__ = True
    if found == expected:
        return
    pairs = enumerate(itertools.zip_longest(found, expected))
    at, (got, wanted) = next((at, pair) for at, pair in pairs if pair[0] != pair[1])
    raise AssertionError(
        f"{what}: found {len(found)}, expected {len(expected)}; the first difference is at {at}\n"
        f"   found {got!r:.600}\nexpected {wanted!r:.600}"
    )


def random_cells(rng, family, rows, tags=False):
    """Sorted cells of one family, made to reach the corners of the encodings and the bloom.

    Neighbours share prefixes of every length, in rows, qualifiers, timestamps and values alike;
    lengths lie on both sides of 127, where HBase's two kinds of varint part; and bytes above 0x7F,
    which Java takes as negative, are everywhere.
    """

    def some_bytes(lengths):
        length = rng.choice(lengths)
        if rng.random() < 0.5:
            return rng.randbytes(length)
        return bytes(rng.choices(b"\x00a\x7f\x80\xff", k=length))

    def some_tags():
        # The TTL is too long to run out, even from a timestamp of 0.
        choices = [ttl_tag(2**60), tag(70, some_bytes([0, 3, 200]))]
        return b"".join(rng.sample(choices, rng.randrange(3))) if tags else b""

    stems = [some_bytes([0, 1, 2, 5, 120, 300]) for _ in range(8)]
    qualifiers = [b"", b"q", b"q\x00", b"q\xff", *(some_bytes([1, 2, 9, 130]) for _ in range(6))]
    values = [b"", b"", some_bytes([4])]
    cells = []
    for _ in range(rows):
        row = rng.choice(stems) + some_bytes([1, 2, 3, 4, 11])
        epoch = rng.choice([0, 1_700_000_000_000, rng.getrandbits(rng.randrange(1, 62))])
        times = [epoch + rng.getrandbits(rng.choice([1, 4, 9, 20])) for _ in range(3)]
        for _ in range(rng.choice([1, 1, 2, 5, 20])):
            kind = "Put" if rng.random() < 0.85 else rng.choice(list(TYPE_CODES)[1:])
            qualifier = b"" if kind in FAMILY_DELETES else rng.choice(qualifiers)
            value = rng.choice([*values, some_bytes([1, 8, 127, 128, 700])])
            content = (value, some_tags()) if kind == "Put" else ()
            cells.append(Cell(row, family, qualifier, rng.choice(times), kind, *content))
    return in_order(cells)


def huge_cells(rng, family):
    """Keys as long as HBase allows, and values far above a block or a codec's chunk."""
    longest = b"r" * (MAX_ROW_SIZE - 1)
    parts = [
        (b"\0", b"", b""),
        (b"noise", b"q", rng.randbytes(1_100_000)),  # grows when it is compressed
        (b"qualifier", b"q" * 70_000, b"long"),
        (longest + b"\x7f", b"q", b"the longest row"),
        (longest + b"\x80", b"q", b"and its neighbour"),
        (b"zeros", b"a", b"0" * 3_000_000),
        (b"zeros", b"b", b"0" * 3_000_000),
        (b"\xff" * MAX_ROW_SIZE, b"", b"the last row there can be"),
    ]
    return [Cell(row, family, qualifier, 5, value=value) for row, qualifier, value in parts]
