"""A random star or snowflake of tables, as the SQL that makes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any

from tests.differential.domains import DAY, PARTITIONS, SMALL, SUMMABLE, TEXT, Domain, any_domain
from tests.differential.expressions import Expr
from tools.harness import quote_text

FACT = "fact"
OUTSIDE = "outside"  # a table that no model joins


@dataclass
class Table:
    name: str
    rows: int
    domains: dict[str, Domain] = field(default_factory=dict)
    selects: list[str] = field(default_factory=list)

    def add(self, name: str, domain: Domain, values: Sequence[str | None], position: str) -> None:
        """Adds a column whose row `i` has the value at `position`, an expression that is taken modulo their number."""
        items = ", ".join("NULL" if value is None else quote_text(value) for value in values)
        stored = "VARCHAR" if domain.declared else domain.type
        self.selects.append(f'([{items}]::VARCHAR[])[1 + ({position} % {len(values)})::BIGINT]::{stored} AS "{name}"')
        self.domains[name] = domain

    def sql(self) -> str:
        return (
            f"CREATE TABLE {self.name} AS SELECT\n  " + ",\n  ".join(self.selects) + f"\nFROM range({self.rows}) t(i);"
        )

    def config(self) -> dict[str, Any]:
        declared = {name: domain.type for name, domain in self.domains.items() if domain.declared}
        return {"path": f"{self.name}*.parquet"} | ({"columns": declared} if declared else {})


@dataclass(frozen=True)
class Join:
    alias: str
    table: Table
    parent: str
    keys: list[tuple[str, str]]  # the parent's column, and this table's
    left: bool
    unique: bool
    complete: bool  # every row that reaches it finds a match

    @property
    def lossless(self) -> bool:
        return self.unique and (self.left or self.complete)

    def equalities(self) -> list[tuple[str, str]]:
        return [(f"<{self.parent}.{outer}>", f"<{self.alias}.{inner}>") for outer, inner in self.keys]


class Schema:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.fact = Table(FACT, random.choices([0, 1, 12, 80, 400, 3000, 20000], [1, 1, 10, 30, 40, 15, 3])[0])
        self.tables = [self.fact]
        self.joins: list[Join] = []
        self.outside_keys: dict[str, str] = {}  # the outside table's column for a dimension
        self.keys: dict[str, list[tuple[str, ...]]] = {}  # of each lookup
        day_domain, self.day_format = random.choice(PARTITIONS)
        self.day = self.add_column(self.fact, "day", day_domain)
        self.attributes = [self.add_column(self.fact, name, any_domain(random)) for name in ("a", "b", "C c", "name")]
        self.amounts = [self.add_column(self.fact, f"m{at}", random.choice(SUMMABLE[:3])) for at in range(2)]
        self.amounts += [self.add_column(self.fact, f"m{at}", random.choice(SUMMABLE)) for at in range(2, 4)]
        self.amounts.append(self.add_column(self.fact, "m4", self.amounts[-1].domain))
        for number in range(random.choice([0, 1, 1, 2, 2, 3, 4])):
            self.add_join(f"j{number}")

    def relations(self) -> dict[str, Table]:
        return {FACT: self.fact} | {join.alias: join.table for join in self.joins}

    def columns(self, alias: str) -> list[Expr]:
        return [Expr(f"<{alias}.{name}>", domain) for name, domain in self.relations()[alias].domains.items()]

    def scattered(self) -> str:
        return f"hash(i // {self.random.choice([1, 1, 2, 5])} + {self.random.randrange(10**9)})"

    def add_column(self, table: Table, name: str, domain: Domain) -> Expr:
        count = len(domain.values)
        values: list[str | None] = [*self.random.sample(domain.values, self.random.randint(1 + count // 3, count))]
        values += [None] * self.random.choice([0, 0, 1, 1, count])
        table.add(name, domain, [None] if self.random.random() < 0.02 else values, self.scattered())
        return Expr(f"<{table.name}.{name}>", domain)

    def add_outside_table(self, dimensions: list[Expr]) -> None:
        """Makes a table whose column k0, k1... can be joined to each of `dimensions`."""
        table = Table(OUTSIDE, self.random.choice([0, 3, 8, 8, 20, 20]))
        for number, dimension in enumerate(dimensions):
            self.add_column(table, f"k{number}", dimension.domain)
            self.outside_keys[dimension.sql] = f"k{number}"
        self.add_column(table, "tag", TEXT)
        self.add_column(table, "factor", SMALL)
        self.tables.append(table)

    def add_lookup(self, name: str, unique: bool) -> None:
        random = self.random
        domains = [
            random.choice([SMALL, SMALL, TEXT, DAY, any_domain(random)]) for _ in range(random.choice([1, 1, 2]))
        ]
        drawn = [tuple(random.choice(domain.values) for domain in domains) for _ in range(random.choice([3, 8, 30]))]
        keys: list[tuple[str | None, ...]] = [*dict.fromkeys(drawn)]
        keys += [] if unique else random.choices(keys, k=2)
        keys += [(None, *drawn[0][1:])] * random.choice([0, 0, 1, 2])
        table = Table(name, len(keys))
        for part, domain in enumerate(domains):
            table.add(f"id{part}", domain, [key[part] for key in keys], "i")
        for column in ("name", "p", "q"):
            self.add_column(table, column, any_domain(random))
        self.tables.append(table)
        self.keys[name] = drawn

    def add_join(self, alias: str) -> None:
        random = self.random
        parent = random.choice(self.joins) if self.joins and random.random() < 0.3 else None
        if self.joins and parent is None and random.random() < 0.25:  # one table in a second role
            role = random.choice(self.joins)
            table, unique = role.table, role.unique
        else:
            unique = random.random() < 0.75
            self.add_lookup(f"dim_{alias}", unique)
            table = self.tables[-1]

        domains = [domain for name, domain in table.domains.items() if name.startswith("id")]
        complete = random.random() < 0.5
        keys: list[tuple[str | None, ...]] = [*self.keys[table.name][1:]]  # the first may go unreferenced
        if not complete:
            keys += [tuple(random.choice([None, *domain.values[:9]]) for domain in domains) for _ in range(2)]
            keys.append((None,) * len(domains))
        position = self.scattered()
        for part, domain in enumerate(domains):
            if domain is SMALL and random.random() < 0.3:  # so that the join casts one side
                domain = replace(SMALL, type=random.choice(["TINYINT", "BIGINT", "DOUBLE"]), family="other")
            owner = parent.table if parent else self.fact
            owner.add(f"{alias}_id{part}", domain, [key[part] for key in keys], position)
        self.joins.append(
            Join(
                alias,
                table,
                parent.alias if parent else FACT,
                [(f"{alias}_id{part}", f"id{part}") for part in range(len(domains))],
                left=random.random() < 0.45,
                unique=unique and all(domain.family != "float" and domain.canonical == "{}" for domain in domains),
                complete=complete and (parent is None or parent.complete or not parent.left),
            )
        )
