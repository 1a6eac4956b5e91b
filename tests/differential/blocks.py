"""One random SELECT that aggregates a model. Text between ⟦ and ⟧ can be left out to make a failure smaller."""

from dataclasses import replace

from tests.differential.domains import BOOLEAN, SMALL, TEXT
from tests.differential.expressions import COLUMN, Chooser, Expr
from tests.differential.from_clause import FromWriter
from tests.differential.model import MOMENTS, Measure, Model, Term, aggregate_of
from tests.differential.schema import OUTSIDE

SUM_FORMULAS = [
    "{} * [[2|3|-1|0|1000000]]",
    "[[2|10]] * {}",
    "{} + [[1|0|100]]",
    "[[1|0]] - {}",
    "-{}",
    "{} * [[0.5|1.25]]",
    "abs({})",
    "coalesce({}, [[0|1]])",
    "CAST({} AS BIGINT)",
    "CAST({} AS SMALLINT)",
    "TRY_CAST({} AS INTEGER)",
    "CAST({} AS DECIMAL(30, [[0|1|6]]))",
]
TAME_FORMULAS = ["{} // [[1|2]]", "{} / [[2|4|0]]", "CAST({} AS DOUBLE)", "CAST({} AS FLOAT)", "{} * [[2e0|0e0]]"]


def listed(items: list[str], separator: str = ", ") -> str:
    return items[0] + "".join(f"⟦{separator}{item}⟧" for item in items[1:])


class Block:
    """Mostly stays within one cuboid. `routable` turns false once it asks for something that an index may lack."""

    def __init__(self, model: Model, choose: Chooser, has_view: bool) -> None:
        self.model = model
        self.choose = choose
        self.has_view = has_view
        self.routable = True
        self.lazy = False  # whether an error in the select list may go unseen
        self.cuboid = choose.pick(model.cuboids)
        self.dimensions = [self.recall(term, choose) for term in self.cuboid]
        self.dimensions += choose.some(model.derived(self.cuboid), 0, 3)
        if choose.chance(0.08):
            self.dimensions.append(choose.pick([*model.columns, *[model.schema.day] * 8]))
            self.routable = False
        self.outside_join = ""
        self.groups: list[Expr] = []
        self.aggregates: list[Expr] = []
        self.conditions: list[str] = []
        self.having = ""
        self.last_rows = ""  # the FROM and WHERE clauses of the last statement

    def recall(self, term: Term, choose: Chooser) -> Expr:
        """The model's expression, or now and then the same with other literals."""
        sql = choose.fill(term.template) if choose.literals.random() < 0.2 else term.expr.sql
        self.routable &= sql == term.expr.sql
        return replace(term.expr, sql=sql)

    def filter(self) -> str:
        choose = self.choose.in_filter()
        return choose.condition(
            [self.recall(term, choose) for term in self.cuboid] + self.dimensions[len(self.cuboid) :]
        )

    def stored(self, measure: Measure) -> Expr:
        return aggregate_of(measure.function, self.recall(measure.argument, self.choose))

    def over_dimension(self) -> Expr:
        choose = self.choose
        argument = choose.scalar(self.dimensions)
        functions = ["min({})", "max({})", "count({})", "count(DISTINCT {})"]
        if argument.domain.summable:
            functions += ["sum({})", "avg({})"]
        return aggregate_of(choose.pick(functions), argument)

    def with_case(self, measure: Measure) -> Expr:
        choose, argument = self.choose, measure.argument.expr
        otherwise = ""
        if measure.function == "sum({})":
            others = [other.argument.expr for other in self.model.measures if other.function == "sum({})"]
            other = choose.pick([other for other in others if other.domain == argument.domain])
            argument = replace(argument, exact=argument.exact and other.exact)
            otherwise = choose.pick(["", " ELSE 0", choose.fill(" ELSE [[0|1|NULL]]"), f" ELSE {other.sql}"])
        case = f"CASE WHEN {choose.condition(self.dimensions)} THEN {argument.sql}{otherwise} END"
        self.routable &= measure.function in ("sum({})", "count(DISTINCT {})")
        return aggregate_of(measure.function, replace(argument, sql=case))

    def with_arithmetic(self, argument: Expr) -> Expr:
        """Some of these can be had from stored sums, and some only seem so."""
        choose = self.choose
        sums = [measure.argument.expr for measure in self.model.measures if measure.function == "sum({})"]
        tame = argument.domain.tame
        formula = choose.fill(choose.pick(SUM_FORMULAS + TAME_FORMULAS * tame))
        partners = [other for other in sums + self.dimensions if other.domain.summable]
        # An extreme value that is cast to DOUBLE would make the sum depend on the order of the rows.
        partners = [
            other
            for other in partners
            if (tame and other.domain.tame) or "float" not in (argument.domain.family, other.domain.family)
        ]
        if partners and choose.chance(0.5):
            formula = f"{{}} {choose.pick(['+', '-', '-', '*'])} {choose.pick(partners).sql}"
        function = choose.pick(["sum({})"] * 4 + ["avg({})"])
        return replace(aggregate_of(function, argument.within(formula)), exact=False)

    def near_miss(self) -> Expr:
        choose = self.choose
        measure, dimension = choose.pick(self.model.measures), choose.pick(self.dimensions)
        argument = choose.pick([measure.argument.expr, measure.argument.expr, dimension])
        functions = ["min({})", "max({})", "count({})", "count(DISTINCT {})"]
        if argument.domain.summable:
            functions += ["sum({})", "avg({})", "sum(DISTINCT {})", "avg(DISTINCT {})"]
        if argument.domain.tame:
            functions += [f"{choose.pick(MOMENTS)}({{}})", "median({})"]
        options = [aggregate_of(function, argument) for function in functions]
        options += [
            Expr(f"count(DISTINCT ({argument.sql}, {dimension.sql}))", SMALL),
            Expr(f"count(DISTINCT CAST({argument.sql} AS VARCHAR))", SMALL),
            Expr(f"count(*) FILTER (WHERE {choose.condition(self.model.columns)})", SMALL),
            Expr("(count(DISTINCT random()) = count(*))", BOOLEAN),
            Expr(f"md5(string_agg(CAST({dimension.sql} AS VARCHAR), '' ORDER BY {dimension.sql}::VARCHAR))", TEXT),
            Expr(f"bool_and({choose.condition(self.dimensions)})", BOOLEAN),
            Expr(f"count_if({choose.condition(self.dimensions)})", SMALL),
            Expr(choose.fill("sum([[1|2|NULL|1.5]])"), SMALL),
            Expr(choose.fill("count([[1|NULL|'a']])"), SMALL),
            Expr(choose.fill("count(DISTINCT [[1|NULL]])"), SMALL),
        ]
        if argument.domain.family == "text":
            options += [
                argument.within("count(DISTINCT {} COLLATE NOCASE)", SMALL),
                argument.within("lower(max({} COLLATE NOCASE))"),
            ] * 3
        return choose.pick(options)

    def aggregate(self) -> Expr:
        choose = self.choose
        measure, roll = choose.pick(self.model.measures), choose.shape.random()
        if roll < 0.05:
            self.routable = False
            return self.near_miss()
        if roll < 0.12 and measure.argument.expr.domain.summable:
            self.routable = False
            return self.with_arithmetic(measure.argument.expr)
        if roll < 0.2:
            call = self.with_case(measure)
        elif roll < 0.33:
            call = self.over_dimension()
        elif roll < 0.45:
            call = Expr(choose.pick(["count(*)", "count(1)"]), SMALL)
        else:
            call = self.stored(measure)
        if choose.chance(0.1):
            self.lazy = True
            call = replace(call, sql=f"{call.sql} FILTER (WHERE {choose.condition(self.dimensions)})")
        if call.domain.tame and choose.chance(0.1):
            call = call.within(choose.fill(choose.pick(["({} + [[1|2]])", "coalesce({}, [[0|-1]])", "(-{})"])))
        return call

    def fill(self, least_groups: int = 0, most_groups: int = 3) -> "Block":
        choose = self.choose
        groups = [choose.scalar(self.dimensions) for _ in range(choose.shape.randint(least_groups, most_groups))]
        self.groups = list({group.sql: group for group in groups}.values())
        self.aggregates = [self.aggregate() for _ in range(choose.pick([1, 1, 2, 3]))]
        self.conditions += [self.filter() for _ in range(choose.pick([0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3]))]
        if choose.chance(0.12):
            tested = self.aggregate()
            self.having = choose.comparison(tested) if tested.exact else "count(1) > 0"
            self.lazy = True
        return self

    def outside_key(self) -> tuple[str, str]:
        """A dimension, and the column of the outside table that has its type."""
        keys = self.model.schema.outside_keys
        held = [dimension.sql for dimension in self.dimensions if dimension.sql in keys]
        self.routable &= bool(held)
        dimension = self.choose.pick(held or [term.expr.sql for term in self.model.dimensions])
        return dimension, keys[dimension]

    def join_outside(self) -> None:
        choose = self.choose
        dimension, key = self.outside_key()
        grouped = f"(SELECT {key}, min(tag) AS tag, max(factor) AS factor FROM {OUTSIDE} GROUP BY ALL)"
        keyword = choose.pick(["JOIN"] * 4 + ["LEFT JOIN"] * 2 + ["RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN"])
        operator = choose.pick(["="] * 6 + ["<", "IS NOT DISTINCT FROM"])
        self.outside_join = f" {keyword} {choose.pick([OUTSIDE, OUTSIDE, grouped])} o ON {dimension} {operator} o.{key}"
        self.routable &= keyword in ("JOIN", "LEFT JOIN")
        if keyword not in ("SEMI JOIN", "ANTI JOIN"):
            self.dimensions += [Expr("o.tag", TEXT), Expr("o.factor", SMALL)]

    def outputs(self) -> list[Expr]:
        return [expr.within(expr.domain.canonical) for expr in self.groups + self.aggregates]

    def rows(self, *clauses: str) -> tuple[str, ...]:
        """The FROM and WHERE clauses as one text, then each of `clauses` with its columns spelled to match."""
        conditions = list(self.conditions)
        if self.model.filter and self.choose.chance(0.93):
            conditions.append(self.recall(self.model.filter, self.choose.in_filter()).sql)
        elif self.model.filter:
            self.routable = False
        used = {match[1] for match in COLUMN.finditer(" ".join([*clauses, *conditions, self.outside_join]))}
        source = FromWriter(self.model, self.choose, used).write(self.has_view, commas=not self.outside_join)
        self.routable &= source.faithful
        conditions += source.conditions
        self.choose.shape.shuffle(conditions)
        where = f"⟦ WHERE {listed(conditions, ' AND ')}⟧" if conditions else ""
        return tuple(map(source.resolve, (f"FROM {source.sql}{self.outside_join}{where}", *clauses)))

    def group_by(self) -> str:
        return f" GROUP BY {listed([group.sql for group in self.groups])}" if self.groups else ""

    def sql(
        self, outputs: list[Expr] | None = None, group_by: str | None = None, named: bool = True, ending: str = ""
    ) -> str:
        """The statement. With `named`, its columns are c0, c1..."""
        outputs = self.outputs() if outputs is None else outputs
        items = [f"{output.sql} AS c{at}" if named else output.sql for at, output in enumerate(outputs)]
        tail = (self.group_by() if group_by is None else group_by) + (f"⟦ HAVING {self.having}⟧" * bool(self.having))
        self.last_rows, select, tail = self.rows(listed(items), tail + ending)
        return f"SELECT {select} {self.last_rows}{tail}"
