"""A separate DuckDB that reads a project's raw files and knows nothing of its indexes."""

import json
from pathlib import Path
from typing import Any

import duckdb
import yaml

from tools.harness.answers import Answer, Failure, Result, to_rows
from tools.harness.compare import difference

READERS = {".csv": "read_csv", ".tsv": "read_csv", ".json": "read_json", ".jsonl": "read_json", ".ndjson": "read_json"}


def quote_text(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def export_tables(folder: Path, sql: str) -> list[str]:
    """Runs `sql` in an empty database, writes each table that it leaves to `folder`/NAME.parquet and names them."""
    with duckdb.connect(config={"threads": 1}) as database:
        database.execute(sql)
        tables = database.execute("SELECT schema_name, table_name FROM duckdb_tables() WHERE NOT temporary").fetchall()
        names = [table if schema == "main" else f"{schema}.{table}" for schema, table in tables]
        for name, (schema, table) in zip(names, tables, strict=True):
            database.execute(f'COPY "{schema}"."{table}" TO {quote_text(folder / f"{name}.parquet")}')
        return names


def _files(folder: Path, table: dict[str, Any]) -> str:
    path = folder / table["path"]
    if path.is_dir():
        path = path / "**" / "*.parquet"
    casts = ", ".join(f'"{name}"::{type_name} AS "{name}"' for name, type_name in table.get("columns", {}).items())
    columns = f"* REPLACE ({casts})" if casts else "*"
    return f"SELECT {columns} FROM {READERS.get(path.suffix, 'read_parquet')}({quote_text(path)}, union_by_name = true)"


def _without_positions(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _without_positions(value) for key, value in node.items() if key not in ("query_location", "alias")}
    return [_without_positions(item) for item in node] if isinstance(node, list) else node


def _output_column(key: dict[str, Any], select_list: list[Any], names: list[str]) -> int | None:
    if key["class"] == "CONSTANT":
        return int(key["value"]["value"]) - 1
    if key["class"] == "COLUMN_REF" and len(path := key["column_names"]) == 1 and path[0] in names:
        return names.index(path[0])
    if len(select_list) == len(names) and (bare := _without_positions(key)) in select_list:
        return select_list.index(bare)
    return None


class Oracle:
    def __init__(self, database: duckdb.DuckDBPyConnection) -> None:
        self.database = database

    @classmethod
    def of_project(
        cls, folder: Path, kind: str = "TABLE", file: Path | None = None, threads: int | None = 1
    ) -> "Oracle":
        """Opens the tables and views of `folder`/galena.yaml.

        Each table is loaded as it is now, or with `kind` VIEW is read anew by each query. The database is in memory, or
        in `file`. With `threads` None it uses every core.
        """
        database = duckdb.connect(file or ":memory:", config={"threads": threads} if threads else {})
        config = yaml.safe_load((folder / "galena.yaml").read_text())
        tables = [(kind, name, _files(folder, table)) for name, table in config["tables"].items()]
        views = [("VIEW", name, sql) for name, sql in config.get("views", {}).items()]
        for entry, name, sql in tables + views:
            if "." in name:
                database.execute(f'CREATE SCHEMA IF NOT EXISTS "{name.split(".")[0]}"')
            quoted = ".".join(f'"{part}"' for part in name.split("."))
            database.execute(f"CREATE {entry} {quoted} AS {sql}")
        return cls(database)

    @classmethod
    def of_file(cls, file: Path) -> "Oracle":
        """Opens a DuckDB database, which other processes can go on reading."""
        return cls(duckdb.connect(file, read_only=True))

    def ask(self, sql: str) -> Answer:
        try:
            relation = self.database.sql(sql)
            if relation is None:
                return Result([], [], [])
            types = [str(column_type) for column_type in relation.types]
            as_text = relation.project(", ".join(f"#{column + 1}::VARCHAR" for column in range(len(types))))
            return Result(relation.columns, types, to_rows([list(row) for row in as_text.fetchall()], types))
        except duckdb.Error as error:
            return Failure(str(error))

    def sort_columns(self, sql: str, names: list[str]) -> list[int]:
        """The output columns whose order the statement fixes. That is all of them if it sorts by anything else."""
        [(tree,)] = self.database.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
        node = json.loads(tree)["statements"][0]["node"]
        keys = [order["expression"] for modifier in node["modifiers"] for order in modifier.get("orders", [])]
        select_list = _without_positions(node.get("select_list", []))
        columns = [_output_column(key, select_list, names) for key in keys]
        return list(range(len(names))) if None in columns else [column for column in columns if column is not None]

    def compare(self, sql: str, got: Answer, expected: Answer) -> str | None:
        """Describes how two answers to `sql` differ. Any two reported errors count as the same answer."""
        if isinstance(got, Failure):
            return None if isinstance(expected, Failure) and not got.crashed else f"failed: {got.message}"
        if isinstance(expected, Failure):
            return f"gave {len(got.rows)} rows, where DuckDB fails: {expected.message}"
        ordered = got.rows != expected.rows and "order" in sql.lower()
        return difference(got, expected, self.sort_columns(sql, expected.names) if ordered else ())

    def check(self, sql: str, got: Answer) -> str | None:
        """Describes what is wrong with `got`, the answer to a statement that should succeed."""
        return f"failed: {got.message}" if isinstance(got, Failure) else self.compare(sql, got, self.ask(sql))
