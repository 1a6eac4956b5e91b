"""DuckDB 1.5.1 pushes a join's filter through an aggregate into a scan that may run before the filter is filled."""

import pytest

from tools.harness import Oracle

TABLES = """
CREATE TABLE facts AS SELECT ([0, -1, 63, -128, NULL])[1 + i % 5]::TINYINT AS k, i % 7 AS j FROM range(400) t(i);
CREATE TABLE other AS SELECT ([0, 1, 0, 127])[1 + i % 4]::TINYINT AS k, i % 9 AS factor FROM range(20) t(i);
"""


@pytest.mark.parametrize("groups", ["SELECT DISTINCT k, j FROM facts", "SELECT k, j, count(*) FROM facts GROUP BY ALL"])
def test_a_join_to_groups_of_the_source_loses_no_rows(make_project, groups):
    project = make_project({"models": {"m": {"fact": "facts", "dimensions": ["j"]}}}, TABLES).build()
    sql = f"SELECT count(*) FROM ({groups}) g JOIN other USING (k) WHERE factor <= 4"
    expected = Oracle.of_project(project.folder).ask(sql).rows  # on one thread, where there is no race
    assert [answer.rows for answer in project.ask([sql] * 30)] == [expected] * 30
