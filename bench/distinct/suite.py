"""Exact distinct users, against DuckDB on the raw table."""

from pathlib import Path

from bench.raw_peer import compare_with_raw_tables
from bench.workbench import Workbench, generate_with

HERE = Path(__file__).parent
FULL_EVENTS = 50_000_000


def run(bench: Workbench) -> None:
    events = round(FULL_EVENTS * bench.scale)
    project = bench.prepare(generate_with(HERE / "generate.sql", "events", events), (HERE / "galena.yaml").read_text())
    print(f"\n## Exact distinct counts: {events:,} events, {events // 10:,} users")
    compare_with_raw_tables(bench, project, HERE / "queries.sql")
