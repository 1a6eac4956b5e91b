"""The many ways to write a model's joins, and ways to get them slightly wrong."""

from dataclasses import dataclass, field, replace

from tests.differential.expressions import COLUMN, Chooser
from tests.differential.model import Model
from tests.differential.schema import FACT, Join

FLAT_VIEW = "flat"


@dataclass
class FromClause:
    sql: str
    conditions: list[str] = field(default_factory=list)  # that belong in WHERE
    column: str = r'\1."\2"'  # how COLUMN is spelled
    aliases: dict[str, str] = field(default_factory=dict)
    faithful: bool = True  # it gives the model's rows

    def resolve(self, sql: str) -> str:
        renamed = COLUMN.sub(lambda match: f"<{self.aliases.get(match[1], match[1])}.{match[2]}>", sql)
        return COLUMN.sub(self.column, renamed)


def flat_query(model: Model) -> str:
    """Every column of the model's joins, as RELATION_COLUMN."""
    tables = FACT
    for join in model.joins:
        equalities = " AND ".join(f"{outer} = {inner}" for outer, inner in join.equalities())
        tables += f" {'LEFT ' * join.left}JOIN {join.table.name} {join.alias} ON {equalities}"
    columns = ", ".join(COLUMN.sub(r'\1."\2" AS "\1_\2"', column.sql) for column in model.columns)
    return f"SELECT {columns} FROM {FromClause('').resolve(tables)}"


@dataclass
class Step:
    join: Join
    keyword: str
    table: str
    conditions: list[str]


class FromWriter:
    def __init__(self, model: Model, choose: Chooser, used: set[str]) -> None:
        """`used` names the relations whose columns the query reads."""
        self.model = model
        self.choose = choose
        self.faithful = True
        self.fact = FACT
        self.where: list[str] = []
        for join in reversed(model.joins):
            if join.alias not in used and choose.chance(0.6 if join.lossless else 0.04):
                self.faithful &= join.lossless
            else:
                used = used | {join.alias, join.parent}
        self.steps = [self.step(join) for join in model.joins if join.alias in used]
        names = [FACT, *(join.alias for join in model.joins)]
        shuffled = choose.some([f"t{at}" for at in range(5)] if choose.chance(0.7) else names, len(names), len(names))
        self.aliases = dict(zip(names, shuffled if choose.chance(0.5) else names, strict=True))

    def step(self, join: Join) -> Step:
        sides = [pair if self.choose.chance(0.5) else pair[::-1] for pair in join.equalities()]
        conditions = [f"{left} = {right}" for left, right in self.choose.some(sides, 2, 2)]
        return Step(join, "LEFT JOIN" if join.left else "JOIN", join.table.name, conditions)

    def own_condition(self, alias: str) -> str:
        """A condition on one table, to go in a subquery over it."""
        return COLUMN.sub(r'"\2"', self.choose.condition(self.model.schema.columns(alias)))

    def spoil_fact(self) -> None:
        day = self.model.schema.day
        self.fact = self.choose.pick(
            [
                f"(SELECT DISTINCT * FROM {FACT})",
                f"(FROM {FACT} LIMIT {self.choose.fill('[[0|7|50]]')})",
                f"(FROM {FACT} WHERE {self.own_condition(FACT)})",
                f"(FROM {FACT} UNION ALL FROM {FACT})",
                f"(SELECT * REPLACE (m3 AS m4, m4 AS m3) FROM {FACT})",
                f"(SELECT * REPLACE (coalesce(day, {self.choose.value(day)}) AS day) FROM {FACT})",
                f"(SELECT {FACT}.* FROM {FACT}, range(2))",
                f"(SELECT * EXCLUDE (n) FROM (SELECT *, unnest([1, 2]) AS n FROM {FACT}))",
            ]
        )

    def spoil_join(self, step: Step) -> None:
        choose, join, schema = self.choose, step.join, self.model.schema
        match choose.shape.randrange(9):
            case 0 | 1:
                step.keyword = "JOIN" if join.left else "LEFT JOIN"
            case 2:
                step.keyword = choose.pick(["FULL JOIN", "RIGHT JOIN"])
            case 3 | 4:
                step.conditions.append(choose.condition(schema.columns(choose.pick([join.alias, join.parent]))))
            case 5 if len(step.conditions) > 1:
                step.conditions.pop()
            case 5:
                operator = " IS NOT DISTINCT FROM " if schema.fact.rows > 1000 or choose.chance(0.7) else " <= "
                step.conditions[0] = step.conditions[0].replace(" = ", operator)
            case 6:
                step.table = f"(FROM {step.table} WHERE {self.own_condition(join.alias)})"
            case 7:  # beneath a left join, this is not the same as coalesce above it
                columns = schema.columns(join.alias)
                values = [COLUMN.sub(r'coalesce("\2", {}) AS "\2"', c.sql).format(choose.value(c)) for c in columns]
                step.table = f"(SELECT {', '.join(values)} FROM {step.table})"
            case _:
                again = self.step(replace(join, alias="again"))
                again.keyword = choose.pick(["JOIN", "LEFT JOIN", "SEMI JOIN", "ANTI JOIN"])
                self.steps.append(again)

    def table(self, sql: str, relation: str) -> str:
        return f"{sql} {self.aliases.get(relation, relation)}"

    def with_commas(self) -> str:
        self.where += [condition for step in self.steps for condition in step.conditions]
        tables = [self.table(self.fact, FACT), *(self.table(step.table, step.join.alias) for step in self.steps)]
        self.choose.shape.shuffle(tables)
        return self.choose.pick([", ", ", ", " CROSS JOIN "]).join(tables)

    def with_joins(self) -> str:
        sql = self.table(self.fact, FACT)
        for step in self.steps:
            table, on = self.table(step.table, step.join.alias), " AND ".join(step.conditions)
            if step.keyword in ("JOIN", "LEFT JOIN") and self.choose.chance(0.12):
                inner = sql if step is self.steps[0] else f"({sql})"
                sql = f"{table} {step.keyword.replace('LEFT', 'RIGHT')} {inner} ON {on}"
            else:
                sql += f" {step.keyword} {table} ON {on}"
        return sql

    def write(self, has_view: bool, commas: bool) -> FromClause:
        choose = self.choose
        if choose.chance(0.12):
            source = FLAT_VIEW if has_view and choose.chance(0.8) else f"({flat_query(self.model)})"
            return FromClause(f"{source} v", column=r'v."\1_\2"')
        if self.steps and choose.chance(0.12):
            self.spoil_join(choose.pick(self.steps))
            self.faithful = False
        elif choose.chance(0.03):
            self.spoil_fact()
            self.faithful = False
        elif all(step.join.parent == FACT for step in self.steps):
            choose.shape.shuffle(self.steps)
        inner = all(step.keyword == "JOIN" for step in self.steps)
        sql = self.with_commas() if inner and commas and choose.chance(0.4) else self.with_joins()
        return FromClause(sql, self.where, aliases=self.aliases, faithful=self.faithful)
