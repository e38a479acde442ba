"""Random filter strings, in the part of the language where HBase's answer depends on the data only.

Left out, as docs/queries.md says, is what depends on regions, on compaction or on HBase's faults.
"""

RELATIONS = ["<", "<=", "=", "!=", ">=", ">"]
PATTERNS = ["^a", "b$", "^.$", "[ab]{2}", "É|é", r"\d", "^$", "^..?a", r"^\W"]
KEY_FILTERS = {"RowFilter", "PrefixFilter", "InclusiveStopFilter"}
SEEKING_FILTERS = {"ColumnPrefixFilter", "MultipleColumnPrefixFilter", "ColumnRangeFilter"}


def quoted(raw):
    return b"'" + raw.replace(b"'", b"''") + b"'"


class RandomFilters:
    """`world` has the rows, families, qualifiers, values and timestamps that cells are made of."""

    def __init__(self, rng, world):
        self.rng = rng
        self.world = world

    def make(self, is_get, raw, reverse, sees_every_row):
        self.sees_every_row = sees_every_row
        self.reverse = reverse
        banned = set() if is_get else {"ColumnCountGetFilter"}
        if raw:  # whether HBase takes a family's markers for one column depends on block edges
            banned.add("ColumnPaginationFilter")
        if reverse:  # HBase refuses a filter that does not need every family
            banned.add("ColumnValueFilter")
        if self.rng.random() < 0.1:  # with no brackets, precedence decides
            banned |= SEEKING_FILTERS if reverse else set()
            words = [self.rng.choice([b" AND ", b" OR ", b" AND SKIP "]) for _ in range(3)]
            return b"".join(self.named(banned) + word for word in words) + self.named(banned)
        return self.tree(self.rng.choice([0, 1, 1, 2, 3]), banned)

    def tree(self, depth, banned):
        if depth == 0 or self.rng.random() < 0.2:
            return self.named(banned)
        word = self.rng.choice(["AND", "AND", "OR", "OR", "SKIP", "WHILE"])
        if word == "OR" and self.reverse:
            banned = banned | SEEKING_FILTERS
        if word == "WHILE" and not self.sees_every_row:
            banned = banned | KEY_FILTERS
        if word in ("SKIP", "WHILE"):
            return b"(%s %s)" % (word.encode(), self.tree(depth - 1, banned))
        sides = [self.tree(depth - 1, banned) for _ in range(self.rng.choice([2, 2, 3]))]
        return b"(%s)" % f" {word} ".encode().join(sides)

    def named(self, banned):
        rng, world = self.rng, self.world
        column = [quoted(rng.choice(world.families)), quoted(rng.choice(world.qualifiers))]
        of_value = self.comparison(world.values)
        flags = [rng.choice([b"true", b"FALSE"]) for _ in range(2)]
        single = (
            column + of_value + rng.choice([[], [b"false" if self.reverse else flags[0], flags[1]]])
        )
        prefixes = {self.start_of(world.qualifiers) for _ in range(3)}
        bounds = [quoted(rng.choice([b"", *world.qualifiers])) for _ in range(2)]
        arguments = {
            "RowFilter": self.comparison(world.rows),
            "FamilyFilter": self.comparison(world.families),
            "QualifierFilter": self.comparison(world.qualifiers),
            "ValueFilter": of_value,
            "PrefixFilter": [quoted(self.start_of(world.rows))],
            "InclusiveStopFilter": [quoted(rng.choice(world.rows))],
            "ColumnPrefixFilter": [quoted(self.start_of(world.qualifiers))],
            "MultipleColumnPrefixFilter": [quoted(prefix) for prefix in sorted(prefixes)],
            "ColumnRangeFilter": [bounds[0], flags[0], bounds[1], flags[1]],
            "SingleColumnValueFilter": single,
            "SingleColumnValueExcludeFilter": single,
            "ColumnValueFilter": column + of_value,
            "DependentColumnFilter": column + rng.choice([[], flags[:1], flags[:1] + of_value]),
            "PageFilter": [b"%d" % rng.randrange(12)],
            "KeyOnlyFilter": rng.choice([[], flags[:1]]),
            "FirstKeyOnlyFilter": [],
            "TimestampsFilter": [b"%d" % t for t in rng.sample(world.timestamps, rng.randrange(6))],
            "ColumnCountGetFilter": [b"%d" % rng.randrange(6)],
            "ColumnPaginationFilter": [b"%d" % rng.randrange(5), b"%d" % rng.randrange(4)],
        }
        name = rng.choice([name for name in arguments if name not in banned])
        return b"%s(%s)" % (name.encode(), b", ".join(arguments[name]))

    def start_of(self, subjects):
        return self.rng.choice(subjects)[: self.rng.choice([1, 1, 2])]

    def comparison(self, subjects):
        rng = self.rng
        relations, operand = rng.choice(
            [
                (RELATIONS, b"binary:" + rng.choice(subjects)),
                (RELATIONS, b"binaryprefix:" + self.start_of(subjects)),
                (["=", "!="], b"substring:" + rng.choice(["a", "B", "É", "'", ""]).encode()),
                (["=", "!="], b"regexstring:" + rng.choice(PATTERNS).encode()),
            ]
        )
        return [rng.choice(relations).encode(), quoted(operand)]
