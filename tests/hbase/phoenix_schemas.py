"""Random Phoenix tables with indexes, and rows for them. A seed always gives the same ones."""

import random
import struct
from base64 import b64encode
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

BITS = {"TINYINT": 8, "SMALLINT": 16, "INTEGER": 32, "INT": 32, "BIGINT": 64, "LONG": 64}
TIMES = ("DATE", "TIME", "TIMESTAMP")
SIGNED = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", *TIMES)
UNSIGNED = ("TINYINT", "SMALLINT", "INT", "LONG", "FLOAT", "DOUBLE", *TIMES)
KINDS = (
    *SIGNED,
    *(f"UNSIGNED_{kind}" for kind in UNSIGNED),
    *("VARCHAR", "DECIMAL") * 5,
    *("CHAR", "BINARY", "VARBINARY", "BOOLEAN") * 2,
)


@dataclass
class Column:
    name: str
    kind: str
    size: int = 0
    scale: int = 0
    array: bool = False
    family: str = ""
    not_null: bool = False
    default: str = ""
    number: int = 0
    in_key: bool = False
    descending: bool = False
    row_timestamp: bool = False
    # Where Phoenix would write what it cannot read, which hbulk refuses.
    never_null: bool = False
    never_cut: bool = False

    @property
    def base(self):
        return self.kind.removeprefix("UNSIGNED_")

    @property
    def fixed(self):
        return not self.array and self.kind not in ("VARCHAR", "VARBINARY", "DECIMAL")

    @property
    def sql(self):
        return f'"{self.family}"."{self.name}"' if self.family else f'"{self.name}"'

    def definition(self):
        size = f"({self.size},{self.scale})" if self.kind == "DECIMAL" else f"({self.size})"
        words = [self.sql, self.kind + size * bool(self.size), "ARRAY" * self.array]
        words += ["NOT NULL" * self.not_null, self.default and f"DEFAULT {self.default}"]
        words += [f"ENCODED_QUALIFIER {self.number}" * bool(self.number)]
        return " ".join(filter(None, words))


@dataclass
class Index:
    key: list[tuple[Column, bool]]
    covered: list[Column]
    uncovered: bool
    options: str


@dataclass
class Schema:
    columns: list[Column] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    split: str = ""
    indexes: list[Index] = field(default_factory=list)

    def statements(self, table):
        key = [
            c.sql + " DESC" * c.descending + " ROW_TIMESTAMP" * c.row_timestamp
            for c in self.columns
            if c.in_key
        ]
        columns = ", ".join(column.definition() for column in self.columns)
        body = f"({columns} CONSTRAINT pk PRIMARY KEY ({', '.join(key)}))"
        yield f"CREATE TABLE {table} {body} {', '.join(self.options)} {self.split}"
        for name, index in zip(self.index_tables(table), self.indexes):
            parts = ", ".join(c.sql + " DESC" * descending for c, descending in index.key)
            covered = f"INCLUDE ({', '.join(c.sql for c in index.covered)})" * bool(index.covered)
            kind = "UNCOVERED INDEX" if index.uncovered else "INDEX"
            bare = name.rpartition(".")[2]
            yield f"CREATE {kind} {bare} ON {table} ({parts}) {covered} {index.options}"

    def index_tables(self, table):
        return [f"{table}_I{n}" for n in range(len(self.indexes))]


def chance(rng, probability):
    return rng.random() < probability


def random_integer(rng, column):
    limit = 2 ** (BITS[column.base] - 1)
    low = -limit if column.kind == column.base and not column.row_timestamp else 0
    edges = [low, 0, 1, limit - 1 - column.row_timestamp]
    shifted = rng.randrange(low, limit) >> rng.randrange(BITS[column.base])
    return str(rng.choice([*edges, *[shifted] * 6]))


def random_real(rng, column):
    most = 30 if column.base == "FLOAT" else 100
    tidy = rng.randrange(100_000) / 100
    wild = rng.random() * 10.0 ** rng.randint(-most, most)
    number = rng.choice([0.0, 2e23, 2.0 ** rng.randint(-90, 90), tidy, tidy, wild, wild])
    if column.base == "FLOAT":
        (number,) = struct.unpack("f", struct.pack("f", number))
    return repr(-number if column.kind == column.base and chance(rng, 0.4) else number)


def random_decimal(rng, column):
    if not column.size:
        digits = rng.randrange(10 ** rng.choice([1, 2, 3, 9, 20, 37, 38, 45]))
        exponent = rng.choice([0, -1, -2, rng.randint(-100, 60)])
        return f"{rng.choice(['', '-'])}{digits}E{exponent}"
    places = min(column.scale + (0 if column.never_cut else 2), 38 - column.size + column.scale)
    digits = rng.randrange(10 ** rng.randint(0, column.size - column.scale + places))
    return format(Decimal(f"{rng.choice(['', '-'])}{digits}E-{places}"), "f")


def random_time(rng, column):
    modern = column.kind != column.base or column.row_timestamp
    years = rng.choice([(0, 250)] if modern else [(0, 250), (-210, 0), (-1, 1), (-1900, -400)])
    moment = datetime(1970, 1, 1) + timedelta(seconds=rng.randrange(*(y * 31536000 for y in years)))
    places = rng.choice([0, 3, 9 if column.base == "TIMESTAMP" else 1])
    return moment.isoformat(" ") + f".{rng.randrange(10**places):0{places}}" * bool(places)


def random_scalar(rng, column):
    length = rng.randint(1, column.size or 8)
    if column.base in BITS:
        return random_integer(rng, column)
    if column.base in ("FLOAT", "DOUBLE"):
        return random_real(rng, column)
    if column.base in TIMES:
        return random_time(rng, column)
    if column.kind == "DECIMAL":
        return random_decimal(rng, column)
    if column.kind == "BOOLEAN":
        return rng.choice(["true", "false"])
    if column.kind == "CHAR":
        return "".join(rng.choices("ab~,", k=length))
    if column.kind == "VARCHAR":
        if not column.size and not column.in_key and not column.never_cut and chance(rng, 0.03):
            return "long" * 17_000  # past what short offsets can reach
        return "".join(rng.choices('ab,"é€' + "😀" * (not column.size), k=length))
    # The last byte is no zero, which Phoenix would take off the end of an index's key.
    return b64encode(bytes(rng.choices(b"\0a\x80\xff", k=length - 1)) + b"\x01").decode()


def random_value(rng, column):
    if not column.not_null and not column.never_null and chance(rng, 0.25):
        return None
    if not column.array:
        return random_scalar(rng, column)
    elements = [random_scalar(rng, column) for _ in range(rng.randint(1, 4))]
    for _ in range(rng.randrange(3) if column.kind in ("VARCHAR", "DECIMAL") else 0):
        at = rng.randint(0, len(elements))
        elements[at:at] = [None] * rng.choice([1, 1, 2, 255, 256])
    return elements


def random_column(rng, name, may_end_key):
    kind = rng.choice([k for k in KINDS if may_end_key or k != "VARBINARY"])
    column = Column(name, kind, array=may_end_key and kind != "VARBINARY" and chance(rng, 0.2))
    if kind in ("CHAR", "BINARY") or (kind in ("VARCHAR", "DECIMAL") and chance(rng, 0.4)):
        column.size = rng.randint(1, 38 if kind == "DECIMAL" else 6)
        column.scale = rng.randrange(column.size) if kind == "DECIMAL" else 0
    return column


def add_default(rng, column):
    literals = {"VARCHAR": "'d'", "CHAR": "'d'", "BOOLEAN": "TRUE", "FLOAT": "1.1", "DOUBLE": "2.5"}
    literals |= {kind: "7" if column.kind != kind else "-7" for kind in BITS}
    literals |= {kind: f"{kind} '2020-01-02 03:04:05'" for kind in TIMES if kind == column.kind}
    if chance(rng, 0.2) and not column.array and not column.row_timestamp:
        column.default = literals.get(column.base, "0" if column.kind == "DECIMAL" else "")


def random_key(rng, multi_tenant):
    count = rng.randint(1, 4)
    key = [random_column(rng, f"K{n}", n == count - 1) for n in range(count)]
    if multi_tenant:
        key.insert(0, Column("TENANT", "VARCHAR", not_null=True))
    for at, column in enumerate(key):
        column.in_key = column.never_cut = True
        column.not_null |= column.fixed or at == 0 or chance(rng, 0.3)
        column.descending = column.kind not in ("BOOLEAN", "VARBINARY") and chance(rng, 0.35)
        add_default(rng, column)
    # Phoenix counts the parts to write in a way that loses one with a default after a NULL.
    for at, column in enumerate(key):
        column.never_null = any(later.default for later in key[at + 1 :])
    timed = [c for c in key if c.fixed and c.kind in ("BIGINT", *TIMES) and not c.default]
    if timed and chance(rng, 0.4):
        timed[0].row_timestamp = True
    return key


def can_be_indexed(column):
    converts = not column.not_null and not column.default
    return not (
        column.array or column.kind == "VARBINARY" or (column.kind == "BINARY" and converts)
    )


def random_index(rng, schema, tenant_count):
    candidates = [c for c in schema.columns[tenant_count:] if can_be_indexed(c)]
    named = rng.sample(candidates, min(len(candidates), rng.randint(1, 3)))
    key = [(c, c.kind != "BOOLEAN" and chance(rng, 0.35)) for c in named]
    for column in named:
        column.never_cut |= column.kind == "VARCHAR"
        column.never_null |= column.fixed and bool(column.default)
    uncovered = chance(rng, 0.2)
    others = [c for c in schema.columns if not c.in_key and c not in named and not uncovered]
    single_cell = "IMMUTABLE_STORAGE_SCHEME=SINGLE_CELL_ARRAY_WITH_OFFSETS, COLUMN_ENCODED_BYTES=2"
    # Phoenix cannot fill an index from single cells whose qualifiers are of another size.
    other_cells = "" if "IMMUTABLE_ROWS=true" in schema.options else single_cell
    options = rng.choice(["", "", "", "SALT_BUCKETS=0", "SALT_BUCKETS=2", other_cells])
    return Index(key, [c for c in others if chance(rng, 0.5)], uncovered, options)


def random_schema(seed):
    rng = random.Random(seed)
    immutable, multi_tenant = chance(rng, 0.5), chance(rng, 0.15)
    encoded = rng.choice([None, None, 0, 1, 2, 3, 4])
    schema = Schema(random_key(rng, multi_tenant))
    pinned = encoded != 0 and chance(rng, 0.15)
    for n in range(rng.choice([0, 1, 3, 6, 10])):
        column = random_column(rng, rng.choice(["C{}", "c {}"]).format(n), True)
        column.family = rng.choice(["", "", "A", "b"])
        column.not_null = immutable and chance(rng, 0.2)
        column.number = pinned * (12 + 3 * n)
        add_default(rng, column)
        schema.columns.append(column)

    one_cell = immutable and (encoded == 0 or chance(rng, 0.3))
    salted = chance(rng, 0.3)
    options = {
        "IMMUTABLE_ROWS=true": immutable,
        "MULTI_TENANT=true": multi_tenant,
        f"COLUMN_ENCODED_BYTES={encoded}": encoded is not None,
        "IMMUTABLE_STORAGE_SCHEME=ONE_CELL_PER_COLUMN": one_cell,
        f"SALT_BUCKETS={rng.randint(1, 3)}": salted,
        "STORE_NULLS=true": chance(rng, 0.25),
        "DEFAULT_COLUMN_FAMILY='Z'": chance(rng, 0.2),
        "COMPRESSION='GZ'": chance(rng, 0.2),
    }
    schema.options = [option for option, chosen in options.items() if chosen]
    schema.split = "SPLIT ON ('b', 1)" if not salted and chance(rng, 0.15) else ""
    if immutable or not any(column.row_timestamp for column in schema.columns):
        indexes = [random_index(rng, schema, multi_tenant) for _ in range(rng.randrange(3))]
        schema.indexes = [index for index in indexes if index.key]
    for column in schema.columns:  # Ascending, such an array may end in a zero; see random_scalar.
        ends_in_data = column.array and column.kind not in ("VARCHAR", "DECIMAL")
        if column.in_key and ends_in_data and schema.indexes:
            column.descending = column.array = column.kind != "BOOLEAN"
            column.not_null |= column.fixed
    return schema


def random_rows(seed, schema, count):
    """The columns that the input has, in no order, and the rows."""
    rng = random.Random(seed)
    optional = [c for c in schema.columns[1:] if c.default or not (c.not_null or c.never_null)]
    columns = [c for c in schema.columns if c not in optional or chance(rng, 0.8)]
    rng.shuffle(columns)
    return columns, [[random_value(rng, column) for column in columns] for _ in range(count)]
