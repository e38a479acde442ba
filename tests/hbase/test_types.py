"""Typed cells and keys must be the very bytes that a user's Java makes of the same text."""

import random
from datetime import datetime, timedelta

import pytest

from .cells import assert_same, in_order
from .judge import Cell
from .test_import import NOW, build, to_csv

COUNT = 400


def integers(rng, bits):
    limit = 2 ** (bits - 1)
    randoms = [rng.randrange(-limit, limit) >> rng.randrange(bits) for _ in range(COUNT)]
    return [str(n) for n in (0, -1, -limit, limit - 1, *randoms)]


def fractions(rng, max_digits, max_exponent):
    def one():
        digits = str(rng.randrange(1, 10 ** rng.randint(1, max_digits)))
        point = rng.randint(1, len(digits))
        exponent = rng.choice(["", f"e{rng.randint(-max_exponent, max_exponent)}"])
        return f"{rng.choice(['', '-'])}{digits[:point]}.{digits[point:] or 0}{exponent}"

    return ["0", "1", "-1", "0.1", "100", *(one() for _ in range(COUNT))]


def instants(rng):
    def one():
        moment = datetime(1970, 1, 1) + timedelta(milliseconds=rng.randint(-(10**13), 10**13))
        return moment.isoformat(timespec=rng.choice(["seconds", "milliseconds"])) + "Z"

    edges = ["1970-01-01T00:00:00Z", "1969-12-31T23:59:59.999Z", "2000-02-29T12:00:00Z"]
    return [*edges, *(one() for _ in range(COUNT))]


def texts(rng):
    return ["".join(rng.choices("abé€😀", k=rng.randint(1, 6))) for _ in range(COUNT)]


# Among the floats are the largest, the smallest, and ties that rounding twice would get wrong.
SAMPLES = {
    "text": texts,
    "bool": lambda rng: ["true", "false"],
    "short": lambda rng: integers(rng, 16),
    "int": lambda rng: integers(rng, 32),
    "long": lambda rng: integers(rng, 64),
    "float": lambda rng: [
        *("3.4028235e38", "1.4e-45", "16777217", "1.00000017881393421514957253748434595763683319"),
        *fractions(rng, 12, 20),
    ],
    "double": lambda rng: [
        *("1.7976931348623157e308", "4.9e-324", "9007199254740993", "2.2250738585072011e-308"),
        *fractions(rng, 22, 250),
    ],
    "decimal": lambda rng: ["0.00", "1.50", "128", "-128", "-129", *fractions(rng, 36, 30)],
    "timestamp": instants,
}


def samples(kind):
    return SAMPLES[kind](random.Random(kind))


def cells_of(judge, folder):
    (path,) = folder.glob("d/*")
    return judge("StoreFiles.read", path)


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_cell_is_what_bytes_to_bytes_gives(hbulk, judge, kind):
    values = samples(kind) + (["-0.0"] if kind in ("float", "double") else [])
    keys = [f"{n:04}" for n in range(len(values))]
    source = hbulk.write("in.csv", to_csv([("id", "v"), *zip(keys, values)]))
    folder = build(hbulk, source, "--key", "id", "--type", f"v={kind}")

    found = [cell.value for cell in cells_of(judge, folder)]
    expected = judge("Values.cellForms", kind, values)
    assert_same(list(zip(values, found)), list(zip(values, expected)))


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_list_key_is_what_phoenix_gives(hbulk, judge, kind):
    values = samples(kind)
    values = dict(zip(judge("Values.keyForms", kind, values), values))
    source = hbulk.write("in.csv", to_csv([("a", "b", "v"), *((v, v, v) for v in values.values())]))
    folder = build(hbulk, source, "--key", "a,b", "--type", f"a={kind},b={kind}")

    end = b"\0" if kind in ("text", "decimal") else b""
    expected = [Cell(k + end + k, b"d", b"v", NOW, value=v.encode()) for k, v in values.items()]
    assert_same(cells_of(judge, folder), in_order(expected))


def test_hbase_returns_list_keys_in_the_order_of_their_values(hbulk, hbase):
    rng = random.Random(1)
    parts = [rng.choices(samples(kind)[:6], k=3000) for kind in ("text", "int", "timestamp")]
    records = sorted(set(zip(*parts, rng.choices(samples("double"), k=3000))))
    rng.shuffle(records)
    records = {
        (name.encode(), int(n), datetime.fromisoformat(t[:-1]), float(x)): (name, n, t, x, str(i))
        for i, (name, n, t, x) in enumerate(records)
    }
    source = hbulk.write("in.csv", to_csv([("name", "n", "t", "x", "v"), *records.values()]))
    folder = build(hbulk, source, "--key", "name,n,t,x", "--type", "n=int,t=timestamp,x=double")

    table = hbase.create({"d": {}})
    hbase.load(table, folder)
    expected = [records[key][-1].encode() for key in sorted(records)]
    assert_same([cell.value for cell in hbase.scan(table)], expected)


def test_a_template_key_is_text(hbulk, judge):
    source = hbulk.write("in.csv", "user,n,v\nzoë,007,a\nal,-5,b\n")
    folder = build(hbulk, source, "--key", "{user}_{n}", "--type", "n=int")
    assert [cell.row.decode() for cell in cells_of(judge, folder)] == ["al_-5", "zoë_7"]
