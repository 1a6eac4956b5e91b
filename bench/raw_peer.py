"""The comparison for suites whose peer is DuckDB on its raw tables."""

import statistics
from pathlib import Path

from bench.timing import Shell
from bench.workbench import Workbench, checked, duration, megabytes, print_table, ratio
from tools.harness import Project, read_named_queries


def compare_with_raw_tables(bench: Workbench, project: Project, queries: Path) -> None:
    usage, size = bench.build()
    source_bytes = sum(file.stat().st_size for file in bench.folder.glob("*.parquet"))
    print(
        f"\nThe build takes {duration(usage.seconds)} and {megabytes(usage.peak_bytes)} of memory. It writes"
        f" {megabytes(size)}, from {megabytes(source_bytes)} of Parquet."
    )
    raw, raw_shell = bench.raw_tables()
    indexes = project.indexes()
    table, times, routes = [], [], []
    for name, _, sql in read_named_queries(queries):
        result = checked(raw, sql, project.query(sql))
        ours, theirs = (bench.warm_seconds(shell, sql) for shell in (Shell.galena(bench.folder), raw_shell))
        held = " + ".join(f"{indexes[index]['rows']:,}" for index in result.indexes)
        table.append((name, result.route, held, duration(ours), duration(theirs), ratio(theirs, ours)))
        times.append((ours, theirs))
        routes.append(result.route)
    ours, theirs = (statistics.geometric_mean(column) for column in zip(*times, strict=True))
    table.append(("Geometric mean", "", "", duration(ours), duration(theirs), ratio(theirs, ours)))
    print_table(["Query", "Route", "Rows in its indexes", "Galena", "DuckDB raw tables", "Ratio"], table)
    print(f"\nAll {len(routes)} answers are right; {len(routes) - routes.count('source')} read an index.")
