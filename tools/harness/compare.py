"""Decides whether two results are the same answer."""

import math
from collections import defaultdict
from collections.abc import Sequence

from tools.harness.answers import Cell, Result, Row

RELATIVE_ROUNDING = 1e-9
ABSOLUTE_ROUNDING = 1e-11


def same_cell(got: Cell, expected: Cell) -> bool:
    if isinstance(got, float) and isinstance(expected, float):
        if math.isnan(got) or math.isnan(expected):
            return math.isnan(got) and math.isnan(expected)
        return math.isclose(got, expected, rel_tol=RELATIVE_ROUNDING, abs_tol=ABSOLUTE_ROUNDING)
    return got == expected


def same_row(got: Row, expected: Row) -> bool:
    return got == expected or all(map(same_cell, got, expected))


def unmatched_row(got: list[Row], expected: list[Row]) -> Row | None:
    """The first row of `got` that is left over when rows are paired off in any order."""

    def exact_cells(row: Row) -> Row:
        return tuple(0.0 if isinstance(cell, float) else cell for cell in row)

    waiting: defaultdict[Row, list[Row]] = defaultdict(list)
    for row in expected:
        waiting[exact_cells(row)].append(row)
    for row in got:
        candidates = waiting[exact_cells(row)]
        partner = next((at for at, candidate in enumerate(candidates) if same_row(row, candidate)), None)
        if partner is None:
            return row
        del candidates[partner]
    return None


def difference(got: Result, expected: Result, sort_columns: Sequence[int] = ()) -> str | None:
    """Describes the first difference in names, types, rows, or the order of the values in `sort_columns`."""
    if got.names != expected.names:
        return f"names {got.names}, expected {expected.names}"
    if got.types != expected.types:
        return f"types {got.types}, expected {expected.types}"
    if got.rows == expected.rows:
        return None
    extra, missing = unmatched_row(got.rows, expected.rows), unmatched_row(expected.rows, got.rows)
    if extra is not None or missing is not None:
        return f"{len(got.rows)} rows, expected {len(expected.rows)}; extra row {extra}, missing row {missing}"
    for position, (got_row, expected_row) in enumerate(zip(got.rows, expected.rows, strict=True), start=1):
        if not all(same_cell(got_row[column], expected_row[column]) for column in sort_columns):
            return f"out of order: row {position} is {got_row}, expected {expected_row}"
    return None
