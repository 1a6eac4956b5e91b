"""The comparison behind every other test must itself notice a wrong answer."""

from dataclasses import replace

import duckdb
import pytest

from tools.harness import Failure, Oracle

TABLE = "(VALUES (1, 'a', 0.5::DOUBLE), (1, 'b', 'nan'), (2, NULL, 2)) t(k, s, x)"


@pytest.fixture
def oracle():
    return Oracle(duckdb.connect())


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"names": ["k", "s", "y"]}, "names"),
        ({"types": ["BIGINT", "VARCHAR", "DOUBLE"]}, "types"),
        ({"rows": []}, "missing row (2, None, 2.0)"),
        ({"rows": [(2, "", 2.0)]}, "extra row (2, '', 2.0)"),
        ({"rows": [(2, None, 2.0001)]}, "extra row"),
        ({"rows": [(2, None, float("nan"))]}, "extra row"),
        ({"rows": [(2, None, 2.0)] * 2}, "2 rows, expected 1"),
    ],
)
def test_wrong_answers_are_noticed(oracle, change, problem):
    sql = f"FROM {TABLE} WHERE k = 2"
    assert problem in oracle.check(sql, replace(oracle.ask(sql), **change))


def test_rounding_is_no_difference(oracle):
    sql = f"SELECT x FROM {TABLE}"
    assert oracle.check(sql, replace(oracle.ask(sql), rows=[(2 + 1e-12,), (float("nan"),), (0.5,)])) is None


@pytest.mark.parametrize(
    ("order", "ties_may_swap"), [("k", True), ("1", True), ("t.k", False), ("k, s", False), ("ALL", False)]
)
def test_order_is_checked_as_far_as_it_is_fixed(oracle, order, ties_may_swap):
    sql = f"SELECT k, s, s FROM {TABLE} ORDER BY {order}"
    right = oracle.ask(sql)
    first, second, third = right.rows
    assert right.names == ["k", "s", "s"]
    assert "out of order" in oracle.check(sql, replace(right, rows=[third, first, second]))
    assert (oracle.check(sql, replace(right, rows=[second, first, third])) is None) == ties_may_swap


def test_errors_match_only_errors(oracle):
    error, rows = oracle.ask("SELECT 'x'::INTEGER"), oracle.ask("SELECT 1")
    assert oracle.compare("", Failure("cannot convert"), error) is None
    assert "failed" in oracle.compare("", Failure("signal 11", crashed=True), error)
    assert "failed" in oracle.compare("", Failure("cannot convert"), rows)
    assert "where DuckDB fails" in oracle.compare("", rows, error)
