"""The 22 queries of TPC-H, against DuckDB on the raw tables."""

from pathlib import Path

from bench import timing
from bench.raw_peer import compare_with_raw_tables
from bench.workbench import Workbench

HERE = Path(__file__).parent


def run(bench: Workbench) -> None:
    generate = [timing.PROGRAMS / "tpchgen-cli", "parquet", "--scale-factor", bench.scale]
    project = bench.prepare(lambda folder: timing.run(generate, folder), (HERE / "galena.yaml").read_text())
    print(f"\n## TPC-H, scale {bench.scale:g}")
    compare_with_raw_tables(bench, project, HERE / "queries.sql")
