"""Measures that DuckDB lacks or only approximates, against exact SQL."""

import duckdb
import pytest

CONFIG = """
models:
  events:
    fact: events
    partition: {column: day, by: week}
    dimensions: [day, site]
    measures:
      users: count(distinct user_id)
      about: approx_count_distinct(session)
      wait: approx_quantile(wait, 0.5)
      usual_day: approx_quantile(day, 0.5)
      pages: approx_top_k(page, 5)
      earners: approx_top_sum(page, wait, 5)
"""
EVENTS = """
CREATE TABLE events AS
SELECT DATE '2024-03-01' + (hash(i) % 20)::INTEGER AS day, i % 2 AS site, nullif(hash(i, 1) % 9000, 0) AS user_id,
  'session ' || i // 2 AS session, (hash(i, 2) % 10000)::INTEGER AS wait, 'page ' || bit_count(hash(i, 3) % 512) AS page
FROM range(100000) t(i);
"""


@pytest.fixture
def project(make_project):
    return make_project(CONFIG, EVENTS).build()


def exact(project, sql):
    return duckdb.sql(f"WITH events AS (FROM '{project.folder}/events.parquet') {sql}").fetchall()


def routed(project, sql):
    result = project.query(sql)
    assert result.route == "index"
    return result.rows


def test_intersect_count_is_exact_on_both_routes(project):
    sql = "SELECT site, intersect_count(user_id, day, ['2024-03-01', '2024-03-12']) FROM events GROUP BY 1 ORDER BY 1"
    expected = exact(
        project,
        """SELECT site, count(user_id) FROM (SELECT site, user_id FROM events WHERE day IN ('2024-03-01', '2024-03-12')
           GROUP BY ALL HAVING count(DISTINCT day) = 2) GROUP BY 1 ORDER BY 1""",
    )
    assert expected[0][1] > 100
    assert routed(project, sql) == project.query(sql, "--no-index").rows == expected
    assert routed(project, "SELECT intersect_count(user_id, site, [0, 5]) FROM events") == [(0,)]


def test_approximations_keep_their_bounds(project):
    [(sessions, users, median, quartiles)] = routed(
        project,
        """SELECT approx_count_distinct(session), approx_count_distinct(user_id), approx_quantile(wait, 0.5),
           approx_quantile(wait, [0.25, 0.75]) FROM events""",
    )
    assert sessions == pytest.approx(50000, rel=0.025)
    assert [(users,)] == exact(project, "SELECT count(DISTINCT user_id) FROM events")
    for fraction, value in zip([0.5, 0.25, 0.75], [median, *quartiles.strip("[]").split(",")], strict=True):
        [(rank,)] = exact(project, f"SELECT avg((wait <= {value})::INTEGER) FROM events")
        assert rank == pytest.approx(fraction, abs=0.008)
    assert routed(project, "SELECT approx_quantile(day, 0.52)::TEXT FROM events") == [("2024-03-11",)]


def test_top_values_are_exact_while_few(project):
    by_count = exact(project, "SELECT page FROM events GROUP BY 1 ORDER BY count(*) DESC LIMIT 3")
    assert routed(project, "SELECT unnest(approx_top_k(page, 3)) FROM events") == by_count
    sql = "SELECT unnest(approx_top_sum(page, wait, 2), recursive := true) FROM events WHERE site = 1"
    by_sum = exact(
        project, "SELECT page, sum(wait)::DOUBLE FROM events WHERE site = 1 GROUP BY 1 ORDER BY 2 DESC LIMIT 2"
    )
    assert routed(project, sql) == project.query(sql, "--no-index").rows == by_sum


@pytest.mark.parametrize(
    "aggregate", ["count(DISTINCT session)", "quantile_disc(wait, 0.5)", "len(approx_top_k(page, 6))", "mode(page)"]
)
def test_a_sketch_answers_only_what_it_was_declared_for(project, aggregate):
    project.check(f"SELECT {aggregate} FROM events", route="source")
