"""A full cube: its build against DuckDB making the same tables, and the cost of routing among its cuboids."""

import statistics
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from random import Random

import yaml

from bench import timing
from bench.timing import Shell, Usage, duckdb_shell
from bench.workbench import (
    Workbench,
    WrongAnswerError,
    checked,
    duration,
    generate_with,
    megabytes,
    print_table,
    ratio,
)
from tools.harness import Oracle, Project, Result

HERE = Path(__file__).parent
FULL_ORDERS = 10_000_000
# As in generate.sql, the fewest values first.
DIMENSIONS = [
    *("returned", "member", "gift", "segment"),
    *("device", "delivery", "year"),
    *("quarter", "payment", "region", "rating", "weekday"),
]
TEXTS = ["segment", "device", "delivery", "payment", "region"]
ROLLED_UP = "sum(cents)::BIGINT AS cents, sum(items)::BIGINT AS items, sum(n)::BIGINT AS n"
CHECKED_CUBOIDS = 100
ROUTED_QUERIES = 2000

type Cuboid = tuple[str, ...]


def config(dimensions: list[str], indexes: list[object]) -> str:
    measures = {"total": "sum(cents)", "units": "sum(items)"}
    model = {"fact": "orders", "dimensions": dimensions, "measures": measures, "indexes": indexes}
    return yaml.safe_dump({"tables": {"orders": {"path": "orders.parquet"}}, "models": {"cube": model}})


def cuboids_of(dimensions: list[str]) -> list[Cuboid]:
    """The largest first."""
    return [cuboid for size in range(len(dimensions), 0, -1) for cuboid in combinations(dimensions, size)]


def table_name(cuboid: Cuboid) -> str:
    return "by_" + "_".join(cuboid)


def base_cuboid_sql(dimensions: list[str]) -> list[str]:
    """Groups the source once, and turns its text into ENUMs for the steps that follow."""
    texts = [name for name in dimensions if name in TEXTS]
    columns = ", ".join(f"{name}::{name}_t AS {name}" if name in texts else name for name in dimensions)
    return [
        "SET preserve_insertion_order = false",
        f"CREATE TEMP TABLE grouped AS SELECT {', '.join(dimensions)}, sum(cents)::BIGINT AS cents,"
        " sum(items)::BIGINT AS items, count(*) AS n FROM 'orders.parquet' GROUP BY ALL",
        *(f"CREATE TYPE {name}_t AS ENUM (SELECT DISTINCT {name} FROM grouped ORDER BY 1)" for name in texts),
        f"CREATE TABLE {table_name(tuple(dimensions))} AS SELECT {columns}, cents, items, n FROM grouped",
    ]


def by_layer_sql(dimensions: list[str]) -> list[str]:
    statements = []
    for cuboid in cuboids_of(dimensions)[1:]:
        smallest_missing = next(name for name in dimensions if name not in cuboid)
        parent = tuple(name for name in dimensions if name in (*cuboid, smallest_missing))
        select = f"SELECT {', '.join(cuboid)}, {ROLLED_UP} FROM {table_name(parent)} GROUP BY ALL"
        statements.append(f"CREATE TABLE {table_name(cuboid)} AS {select}")
    return statements


def group_by_cube_sql(dimensions: list[str]) -> list[str]:
    names = ", ".join(dimensions)
    select = f"SELECT GROUPING({names}) AS cuboid, {names}, {ROLLED_UP} FROM {table_name(tuple(dimensions))}"
    return [f"CREATE TABLE cuboids AS {select} GROUP BY CUBE ({names})"]


def run_peer(bench: Workbench, name: str, statements: list[str], limit_seconds: float = 86400) -> tuple[Usage, int]:
    script, database = bench.folder / f"{name}.sql", bench.folder / f"{name}.db"
    script.write_text("".join(f"{statement};\n" for statement in [*statements, "CHECKPOINT"]))
    usage = timing.run(duckdb_shell(database, "-f", script), bench.folder, limit_seconds=limit_seconds)
    return usage, database.stat().st_size


def compare_builds(bench: Workbench, dimensions: list[str]) -> None:
    base = base_cuboid_sql(dimensions)
    layers = run_peer(bench, "layers", base + by_layer_sql(dimensions))
    builds = {"Galena": bench.build(), "DuckDB, by layer": layers}
    limit = 1.5 * layers[0].seconds
    stopped = []
    try:
        builds["DuckDB, `GROUP BY CUBE`"] = run_peer(bench, "cube", base + group_by_cube_sql(dimensions), limit)
    except TimeoutError:
        stopped = [("DuckDB, `GROUP BY CUBE`", f"stopped at {duration(limit)}", "", "", "")]
    except MemoryError:
        stopped = [("DuckDB, `GROUP BY CUBE`", "out of memory", "", "", "")]
    ours = builds["Galena"][0].seconds
    rows = [
        (name, duration(usage.seconds), ratio(usage.seconds, ours), megabytes(usage.peak_bytes), megabytes(size))
        for name, (usage, size) in builds.items()
    ]
    print_table(["Build", "Time", "Ratio", "Peak memory", "Bytes on disk"], rows + stopped)


def check_cuboids(bench: Workbench, project: Project, dimensions: list[str]) -> None:
    layers = Oracle.of_file(bench.folder / "layers.db")
    sizes = dict(layers.database.sql("SELECT table_name, estimated_size FROM duckdb_tables()").fetchall())
    built = {
        table_name(tuple(name for name in dimensions if name in index["columns"])): index["rows"]
        for index in project.indexes().values()
    }
    if built != sizes:
        raise WrongAnswerError(f"cuboids differ in their rows: {sorted(built.items() ^ sizes.items())[:4]}")
    cuboids = cuboids_of(dimensions)
    sample = Random(1).sample(cuboids, min(CHECKED_CUBOIDS, len(cuboids)))
    measures = "sum(cents) AS cents, sum(items) AS items, count(*) AS n"
    queries = [f"SELECT {', '.join(cuboid)}, {measures} FROM orders GROUP BY ALL" for cuboid in sample]
    for cuboid, sql, answer in zip(sample, queries, project.ask(queries), strict=True):
        if checked(layers, sql, answer, f"FROM {table_name(cuboid)}").route != "index":
            raise WrongAnswerError(f"{sql}\nread the source")
    print(f"\nThe cuboids hold {sum(sizes.values()):,} rows, as DuckDB's do; {len(sample)} were compared in full.")


def compare_routing(bench: Workbench, project: Project, dimensions: list[str]) -> None:
    """With two dimensions in the query, a quarter of the cuboids could answer it."""
    pair = dimensions[-2:]
    alone = bench.project(bench.folder / "alone", config(dimensions, [{"cuboid": pair}])).build()
    source = Oracle.of_project(bench.folder, kind="VIEW", threads=None)

    def query(alias: str) -> str:
        return f"SELECT {pair[0]}, sum(cents) AS {alias} FROM orders WHERE {pair[1]} IS NOT NULL GROUP BY {pair[0]}"

    def engine_seconds(asked: Project, statements: list[str]) -> float:
        answers = asked.ask(statements, "--serial")
        rows = sorted(checked(source, statements[0], answers[0]).rows, key=str)
        results = [answer for answer in answers if isinstance(answer, Result) and answer.route == "index"]
        if [sorted(result.rows, key=str) for result in results] != [rows] * len(statements):
            raise WrongAnswerError(f"{statements[0]}\nwas not answered alike from an index each time")
        return statistics.median(result.elapsed_ms for result in results) / 1000

    repeated = [query("total")] * ROUTED_QUERIES
    unseen = [query(f"total_{number}") for number in range(ROUTED_QUERIES)]
    measurements: dict[str, Callable[[Project], float]] = {
        "A statement not seen before": lambda asked: engine_seconds(asked, unseen),
        "A repeated statement": lambda asked: engine_seconds(asked, repeated),
        "A whole process with one statement": lambda asked: Shell.galena(asked.folder).seconds(repeated[:1]),
    }
    table = []
    for name, measure in measurements.items():
        rounds = [(measure(project), measure(alone)) for _ in range(bench.rounds)]
        full, single = (statistics.median(column) for column in zip(*rounds, strict=True))
        table.append((name, duration(full), duration(single), f"{(full - single) * 1e6:,.0f} µs"))
    print_table(["Query", "Full cube", "Its one cuboid", "Added"], table)


def run(bench: Workbench) -> None:
    orders = round(FULL_ORDERS * bench.scale)
    dimensions = DIMENSIONS if bench.scale >= 0.01 else DIMENSIONS[:5]
    group: list[object] = [{"group": {"include": dimensions}}]
    project = bench.prepare(generate_with(HERE / "generate.sql", "orders", orders), config(dimensions, group))
    print(f"\n## A full cube: {len(dimensions)} dimensions, {2 ** len(dimensions) - 1:,} cuboids, {orders:,} rows")
    compare_builds(bench, dimensions)
    check_cuboids(bench, project, dimensions)
    compare_routing(bench, project, dimensions)
