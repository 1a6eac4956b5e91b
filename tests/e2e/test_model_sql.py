"""Mistakes in the SQL of a model, which show only once it is bound to its tables."""

import pytest

TABLES = """
CREATE TABLE shop AS SELECT 1 AS id, 'a' AS city, 'x' AS name;
CREATE TABLE sales AS
SELECT 1 AS shop_id, 'y' AS name, 2 AS amount, 20240131 AS "Day Key", TIMESTAMP '2024-01-31' AS seen, [1] AS tags;
"""
START = "models:\n  m:\n    fact: sales\n"
JOINED = START + "    joins: [{table: shop, on: shop_id = id}]\n"


@pytest.mark.parametrize(
    ("line", "cause", "remedy"),
    [
        ("dimensions: [citty]", "has no column 'citty'", "Did you mean 'city'?"),
        ("dimensions: [sales.city]", "has no column 'sales.city'", "city"),
        ("dimensions: [name]", "'name' is in both sales and shop", "Write sales.name or shop.name."),
        ("dimensions: [tags]", "dimension 'tags' is INTEGER[]", "computed column"),
        ("measures: {t: sum(amuont)}", "has no column 'amuont'", "Did you mean 'amount'?"),
        ("measures: {t: median(amount)}", "measure 't' cannot be kept", "approx_quantile"),
        ("measures: {t: sum(amount) / 2}", "measure 't' cannot be kept", "Queries can combine measures."),
        ("measures: {t: sum(city)}", "sum(VARCHAR)", "Cast the argument"),
        ("computed: {a: b + 1, b: a + 1}", "defined by itself", "a -> b"),
        ("computed: {amount: 1}", "already a column of sales", "another name"),
        ("computed: {a: (SELECT 1)}", "cannot hold a subquery", ""),
        ("filter: amount", "is INTEGER, not a condition", "comparison"),
        ("filter: amount > 1 FROM shop", "cannot read", "one SQL expression"),
        ("filter: seen < current_date", "depends on the clock", "Use it in queries"),
        ("filter: seen < now()", "depends on the clock", ""),
        ("filter: seen < current_localtimestamp()", "depends on the clock", ""),
        ("filter: age(seen) > INTERVAL 1 DAY", "depends on the clock", ""),
        ("filter: seen > ago(INTERVAL 1 DAY)", "depends on the clock", ""),
        ("filter: random() < 0.5", "randomness", ""),
        ("filter: list_transform(tags, x -> x * random())[1] > 0", "randomness", ""),
        ("filter: city = current_setting('threads')::TEXT", "a setting", ""),
        ("filter: amount = getvariable('x')", "a setting", ""),
        ("partition: {column: amount}", "partition column 'amount' is INTEGER", "format"),
    ],
)
def test_a_mistake_has_its_line_and_a_remedy(make_project, line, cause, remedy):
    run = make_project(f"{JOINED}    {line}\n", TABLES).run("build", check=False)
    assert run.returncode != 0
    for expected in ("galena.yaml:5", cause, remedy):
        assert expected in run.stderr


@pytest.mark.parametrize("on", ["shop_id < id", "shop_id = id AND city = 'a'", "shop_id = amount"])
def test_a_join_is_equalities(make_project, on):
    run = make_project(f'{START}    joins: [{{table: shop, on: "{on}"}}]\n', TABLES).run("build", check=False)
    assert "galena.yaml:4" in run.stderr
    assert "does not join shop by its key" in run.stderr


def test_a_broken_view_fails_the_build_and_its_own_queries(make_project):
    project = make_project("views:\n  later: FROM broken\n  broken: SELECT nothing FROM sales\n", TABLES)
    assert "galena.yaml:2: view 'later'" in project.run("build", check=False).stderr
    assert "galena.yaml:3: view 'broken'" in project.run("query", "FROM broken", check=False).stderr
    assert project.query("SELECT amount FROM sales").rows == [(2,)]


def test_an_integer_day_needs_no_quotes_for_its_name(make_project):
    config = f"{START}    partition: {{column: Day Key, format: '%Y%m%d'}}\n    dimensions: [Day Key]\n"
    project = make_project(config, TABLES).build()
    assert [(s["from"], s["to"]) for s in project.status()["models"][0]["segments"]] == [("2024-01-01", "2024-02-01")]
    project.check('SELECT "Day Key", count(*) FROM sales GROUP BY ALL')
