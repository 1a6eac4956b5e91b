"""Galena beside DuckDB, in one run. docs/benchmarks.md describes the method."""
