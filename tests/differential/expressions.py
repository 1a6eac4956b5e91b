"""Random scalar expressions and conditions.

A column is written <relation.name> until a FROM clause gives it an alias. In a template, [[a|b]] is a choice of
literals.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

from tests.differential.domains import BOOLEAN, DAY, NUMBERS, ROUNDED, SMALL, TEXT, YEAR, Domain

COLUMN = re.compile(r"<(\w+)\.([\w ]+)>")
CHOICE = re.compile(r"\[\[(.*?)\]\]")


@dataclass(frozen=True)
class Expr:
    sql: str
    domain: Domain
    exact: bool = True  # false if rounding may change it, so that nothing may compare it or sort by it

    def within(self, template: str, domain: Domain | None = None) -> "Expr":
        return replace(self, sql=template.replace("{}", self.sql), domain=domain or self.domain)


type Templates = list[tuple[str, Domain | None]]  # None keeps the argument's domain

CALENDAR: Templates = [
    ("year({})", YEAR),
    ("month({})", SMALL),
    ("extract(quarter FROM {})", SMALL),
    ("dayofweek({})", SMALL),
    ("date_part([['day'|'month'|'week']], {})", SMALL),
    ("CAST(date_trunc([['month'|'year'|'week'|'quarter']], {}) AS DATE)", DAY),
    ("strftime({}, [['%Y-%m'|'%d'|'%Y']])", TEXT),
    ("CAST({} AS DATE)", DAY),
]
TOTAL: dict[str, Templates] = {
    "integer": [
        ("({} % [[2|3|5]])", SMALL),
        ("({} // [[2|3|100]])", None),
        ("sign({})", SMALL),
        ("({} / [[2|4|0]])", ROUNDED),
        ("TRY_CAST({} AS TINYINT)", YEAR),
        ("CAST({} AS DOUBLE)", ROUNDED),
    ],
    "decimal": [("sign({})", SMALL), ("floor({})", None), ("abs({})", None), ("CAST({} AS DOUBLE)", ROUNDED)],
    "float": [("floor({})", None), ("(-{})", None), ("isnan({})", BOOLEAN), ("(1 / {})", ROUNDED)],
    "text": [
        ("upper({})", TEXT),
        ("lower({})", TEXT),
        ("trim({})", TEXT),
        ("length({})", SMALL),
        ("left({}, [[1|2|0]])", TEXT),
        ("({} || [['b'|''|'%']])", TEXT),
        ("concat({}, [['b'|'']])", TEXT),
        ("TRY_CAST({} AS INTEGER)", YEAR),
        ("regexp_replace({}, [['a'|'.$']], 'b')", TEXT),
    ],
    "boolean": [("(NOT {})", None), ("CAST({} AS INTEGER)", SMALL)],
    "date": [*CALENDAR, ("({} + [[1|7|-1]])", None), ("last_day({})", None)],
    "timestamp": CALENDAR,
    "time": [("hour({})", SMALL)],
    "other": [],
}
ANY_TYPE: Templates = [("CAST({} AS VARCHAR)", TEXT), ("({} IS NULL)", BOOLEAN)]

# These throw on some values.
ARITHMETIC: Templates = [
    ("({} + [[1|100|0]])", None),
    ("({} * [[2|1000000|-1]])", None),
    ("abs({})", None),
    ("CAST({} AS TINYINT)", YEAR),
    ("ln({})", ROUNDED),
]
PARTIAL: dict[str, Templates] = {
    **dict.fromkeys(NUMBERS, ARITHMETIC),
    "text": [("CAST({} AS INTEGER)", YEAR), ("CAST({} AS DATE)", DAY)],
}

TEXT_CONDITIONS = [
    "{} LIKE [['a%'|'%b'|'a_'|'%'|'a'|'%1%'|'2024-01%']]",
    "{} NOT ILIKE [['a%'|'É'|'%B']]",
    "{} LIKE [['a!%'|'a!_b']] ESCAPE '!'",
    "regexp_matches({}, [['^a'|'[0-9]$'|'']])",
    "{} COLLATE NOCASE = [['a'|'AB'|'É']]",
    "{} COLLATE NOACCENT <= [['e'|'B']]",
    "{} COLLATE NOCASE IN ([['A'|'b']], 'null')",
    "{} COLLATE de > [['a'|'B']]",
]
CLOCK_CONDITIONS = [
    "{} >= current_date - [[30|3000|30000]]",
    "{} < current_date - INTERVAL [[1|20]] YEAR",
    "{} BETWEEN current_date - INTERVAL 40 YEAR AND current_date",
]
CONSTANT_CONDITIONS = ["1 = [[1|2]]", "[[true|false|NULL]]", "'a' < [['b'|'A']]", "[[1|3]] IN (1, 2)"]


class Chooser:
    """Draws a statement's shape and its literals from separate streams, so that a shape can be run with new ones."""

    def __init__(self, shape: Random, literals: Random, filter_literals: Random) -> None:
        self.shape = shape
        self.literals = literals
        self.filter_literals = filter_literals

    def in_filter(self) -> "Chooser":
        """For WHERE, whose literals may change while all the others stay."""
        return Chooser(self.shape, self.filter_literals, self.filter_literals)

    def chance(self, probability: float) -> bool:
        return self.shape.random() < probability

    def pick[T](self, items: Sequence[T]) -> T:
        return self.shape.choice(items)

    def some[T](self, items: Sequence[T], least: int, most: int) -> list[T]:
        return self.shape.sample(items, min(len(items), self.shape.randint(least, most)))

    def fill(self, template: str) -> str:
        return CHOICE.sub(lambda match: self.literals.choice(match[1].split("|")), template)

    def value(self, expr: Expr) -> str:
        """A literal of exactly the expression's type."""
        return expr.domain.typed(self.literals.choice(expr.domain.values))

    def template(self, expr: Expr, may_throw: bool = False) -> tuple[str, Domain | None]:
        """A function that applies to `expr`, with its literals still to be filled in."""
        family = expr.domain.family
        return self.pick(PARTIAL[family] if may_throw and family in PARTIAL else TOTAL[family] + ANY_TYPE)

    def function(self, expr: Expr, may_throw: bool = False) -> Expr:
        template, domain = self.template(expr, may_throw)
        return expr.within(self.fill(template), domain)

    def scalar(self, columns: Sequence[Expr]) -> Expr:
        """Mostly a plain column, else an expression over one or several."""
        column, roll = self.pick(columns), self.shape.random()
        if roll < 0.68:
            return column
        if roll < 0.84:
            return self.function(column)
        if roll < 0.86:
            return self.function(column, may_throw=True)
        if roll < 0.88:
            return self.function(self.function(column))
        if roll < 0.93:
            return column.within(f"{self.pick(['coalesce', 'nullif', 'greatest'])}({{}}, {self.value(column)})")
        if roll < 0.96:
            return Expr(f"concat({column.sql}, '/', {self.pick(columns).sql})", TEXT)
        otherwise = self.pick(["", f" ELSE {self.value(column)}"])
        return Expr(f"CASE WHEN {self.condition(columns)} THEN {column.sql}{otherwise} END", column.domain)

    def comparison(self, expr: Expr) -> str:
        """A condition that gives equal values the same verdict."""
        first, second, third = (expr.domain.literal(self.literals, self.shape.random()) for _ in range(3))
        operator = self.pick(["=", "<>", "<>", "<", "<=", ">", ">="])
        return self.pick(
            [f"{expr.sql} {operator} {first}"] * 8
            + [f"{expr.sql} IN ({first}, {second}, {third})"] * 2
            + [
                f"{first} {operator} {expr.sql}",
                f"{expr.sql} BETWEEN {first} AND {second}",
                f"{expr.sql} NOT BETWEEN {first} AND {second}",
                f"{expr.sql} NOT IN ({first}, {second})",
                f"{expr.sql} IS NULL",
                f"{expr.sql} IS NOT NULL",
                f"{expr.sql} IS DISTINCT FROM {first}",
                f"{expr.sql} IS NOT DISTINCT FROM {first}",
            ]
        )

    def condition(self, columns: Sequence[Expr]) -> str:
        roll = self.shape.random()
        if roll < 0.13:
            return f"({self.condition(columns)} {self.pick(['OR', 'OR', 'AND'])} {self.condition(columns)})"
        if roll < 0.2:
            return self.pick(["(NOT ({}))", "(({}) IS NOT TRUE)"]).replace("{}", self.condition(columns))
        if roll < 0.22:
            return self.fill(self.pick(CONSTANT_CONDITIONS))
        expr = self.scalar(columns)
        family = expr.domain.family
        if roll < 0.27 and (peers := [other for other in columns if other.domain.type == expr.domain.type]):
            return f"{expr.sql} {self.pick(['=', '<=', '<>'])} {self.pick(peers).sql}"
        if roll < 0.5 and family == "text":
            return expr.within(self.fill(self.pick(TEXT_CONDITIONS))).sql
        if roll < 0.37 and family in ("date", "timestamp"):
            return expr.within(self.fill(self.pick(CLOCK_CONDITIONS))).sql
        return expr.sql if roll < 0.5 and family == "boolean" else self.comparison(expr)
