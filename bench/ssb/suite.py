"""The Star Schema Benchmark, against rollups built and queried by hand in DuckDB."""

import csv
import statistics
from collections.abc import Callable
from itertools import batched
from pathlib import Path

from bench import timing
from bench.ssb.drilldowns import Generator
from bench.timing import Shell, duckdb_shell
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
from tools.harness import Oracle, Project, read_named_queries

HERE = Path(__file__).parent
FULL_SCALE_FACTOR = 10
DRILL_DOWNS = 3000
RAW_SAMPLE_EVERY = 51  # odd, so that the sample has both halves


def compare_builds(bench: Workbench, project: Project) -> None:
    peer = timing.run(duckdb_shell("rollups.db", "-f", HERE / "rollups.sql"), bench.folder)
    peer_bytes = (bench.folder / "rollups.db").stat().st_size
    bounded, _ = bench.build("--memory", "1GB")
    queries = [sql for _, _, sql in read_named_queries(HERE / "queries.sql")]
    bounded_answers = project.ask(queries)
    usage, size = bench.build()
    rollups = Oracle.of_file(bench.folder / "rollups.db")
    rewritten = [sql for _, _, sql in read_named_queries(HERE / "rollup_queries.sql")]
    for sql, answer, on_rollup in zip(queries, bounded_answers, rewritten, strict=True):
        checked(rollups, sql, answer, on_rollup)
    figures: list[tuple[str, float, float, Callable[[float], str]]] = [
        ("Time, whole process", usage.seconds, peer.seconds, duration),
        ("Time with `--memory 1GB`", bounded.seconds, peer.seconds, duration),
        ("Peak memory", usage.peak_bytes, peer.peak_bytes, megabytes),
        ("Peak memory with `--memory 1GB`", bounded.peak_bytes, peer.peak_bytes, megabytes),
        ("Bytes on disk", size, peer_bytes, megabytes),
    ]
    print_table(
        ["Build", "Galena", "DuckDB rollups", "Ratio"],
        [(name, show(ours), show(theirs), ratio(theirs, ours)) for name, ours, theirs, show in figures],
    )


def compare_queries(bench: Workbench, project: Project, raw: Oracle, raw_shell: Shell) -> None:
    database = bench.folder / "rollups.db"
    rollups = Oracle.of_file(database)
    rewritten = {name: sql for name, _, sql in read_named_queries(HERE / "rollup_queries.sql")}
    times: dict[str, list[float]] = {}
    routes: dict[str, str] = {}
    for name, _, sql in read_named_queries(HERE / "queries.sql"):
        result = checked(raw, sql, project.query(sql))
        checked(rollups, sql, result, rewritten[name])
        routes[name] = ", ".join(result.indexes) or result.route
        shells = [(Shell.galena(bench.folder), sql), (Shell.duckdb(database), rewritten[name]), (raw_shell, sql)]
        times[name] = [bench.warm_seconds(shell, text) for shell, text in shells]
    times["Geometric mean"] = [statistics.geometric_mean(column) for column in zip(*times.values(), strict=True)]
    print_table(
        ["Query", "Read", "Galena", "DuckDB rollups", "Ratio", "DuckDB raw tables", "Ratio"],
        [
            (
                name,
                routes.get(name, ""),
                duration(ours),
                duration(rolled),
                ratio(rolled, ours),
                duration(plain),
                ratio(plain, ours),
            )
            for name, (ours, rolled, plain) in times.items()
        ],
    )


def fingerprint(path: Path) -> int:
    """Of a CSV file's rows, in any order, without its headers and empty lines."""
    with path.open(newline="") as file:
        return sum(hash(tuple(row)) for row in csv.reader(file) if any(row) and row[-1] != "total")


def compare_drill_downs(bench: Workbench, project: Project, raw: Oracle, raw_shell: Shell) -> None:
    database = bench.folder / "rollups.db"
    rollups = Oracle.of_file(database)
    drills = Generator(rollups.database).many(max(100, round(DRILL_DOWNS * min(1, bench.scale * 10))))
    sample = [drill.sql for drill in drills[::RAW_SAMPLE_EVERY]]
    routed = rows = 0
    for batch in batched(drills, 200, strict=False):
        for drill, answer in zip(batch, project.ask([drill.sql for drill in batch]), strict=True):
            result = checked(rollups, drill.sql, answer, drill.on_rollup)
            routed += result.route == "index"
            rows += len(result.rows)
    for sql, answer in zip(sample, project.ask(sample), strict=True):
        checked(raw, sql, answer)

    galena, peer = Shell.galena(bench.folder, serial=False), Shell.duckdb(database)
    our_rows, their_rows = bench.folder / "galena.csv", bench.folder / "duckdb.csv"
    table = []
    rounds = range(min(3, bench.rounds))
    for name, part in (("All", drills), ("Filter on the sort prefix", drills[::2]), ("Others", drills[1::2])):
        statements = [drill.sql for drill in part]
        serial = statistics.median(Shell.galena(bench.folder).seconds(statements, our_rows) for _ in rounds)
        ours = statistics.median(galena.seconds(statements, our_rows) for _ in rounds)
        theirs = statistics.median(peer.seconds([drill.on_rollup for drill in part], their_rows) for _ in rounds)
        if fingerprint(our_rows) != fingerprint(their_rows):
            raise WrongAnswerError(f"{our_rows} and {their_rows} hold different rows")
        table.append(
            (
                name,
                f"{len(part):,}",
                duration(theirs),
                duration(ours),
                ratio(theirs, ours),
                duration(serial),
                ratio(theirs, serial),
            )
        )
    print_table(
        ["Drill-downs, whole process", "Queries", "DuckDB rollups", "Galena", "Ratio", "With `--serial`", "Ratio"],
        table,
    )
    on_raw = raw_shell.seconds(sample, their_rows)
    print(
        f"\n{routed:,} of them read only an index, and together they return {rows:,} rows. On its raw tables, DuckDB"
        f" takes {duration(on_raw)} for a sample of {len(sample)}: about {duration(on_raw * len(drills) / len(sample))}"
        " for all."
    )


def run(bench: Workbench) -> None:
    factor = round(FULL_SCALE_FACTOR * bench.scale, 6)
    project = bench.prepare(generate_with(HERE / "generate.sql", "sf", factor), (HERE / "galena.yaml").read_text())
    print(f"\n## Star Schema Benchmark, scale {factor:g}")
    compare_builds(bench, project)
    raw, raw_shell = bench.raw_tables()
    compare_queries(bench, project, raw, raw_shell)
    compare_drill_downs(bench, project, raw, raw_shell)
