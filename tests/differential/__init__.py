"""Compares Galena with DuckDB on random schemas, models and queries. docs/development.md says how to run it."""
