"""The answer to one statement, in a form that Galena and DuckDB can both be put into."""

import json
from dataclasses import dataclass, field
from decimal import Decimal

type Cell = bool | int | float | Decimal | str | None
type Row = tuple[Cell, ...]


@dataclass(frozen=True)
class Result:
    """Numbers and booleans have Python's types; any other value is DuckDB's text for it."""

    names: list[str]
    types: list[str]
    rows: list[Row]
    route: str = "source"  # or "index" or "hybrid"
    indexes: list[str] = field(default_factory=list)
    rows_scanned: int = 0
    elapsed_ms: float = 0


@dataclass(frozen=True)
class Failure:
    message: str
    crashed: bool = False  # the program ended or hung without reporting an error


type Answer = Result | Failure


def to_cell(value: str | bool | None, type_name: str) -> Cell:
    if value is None or isinstance(value, bool):
        return value
    if type_name.endswith(("INT", "INTEGER")):
        return int(value)
    if type_name in ("FLOAT", "DOUBLE"):
        return float(value)
    if type_name.startswith("DECIMAL") and type_name.endswith(")"):
        return Decimal(value)
    if type_name == "BOOLEAN":
        return {"true": True, "false": False}[value]
    return value


def to_rows(texts: list[list[str | bool | None]], types: list[str]) -> list[Row]:
    return [tuple(to_cell(value, type_name) for value, type_name in zip(row, types, strict=True)) for row in texts]


def parse_reply(line: str) -> Answer:
    """Reads one line of `galena query --format json`."""
    reply = json.loads(line, parse_int=str, parse_float=str)  # as text, which keeps every digit
    if "error" in reply:
        return Failure(" ".join(str(part) for part in reply["error"].values()))
    types = [column["type"] for column in reply["columns"]]
    return Result(
        names=[column["name"] for column in reply["columns"]],
        types=types,
        rows=to_rows(reply["rows"], types),
        route=reply["route"]["kind"],
        indexes=reply["route"]["indexes"],
        rows_scanned=int(reply["rows_scanned"]),
        elapsed_ms=float(reply["elapsed_ms"]),
    )
