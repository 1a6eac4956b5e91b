"""Queries on which careless pre-aggregation gives a wrong answer. schema.sql explains the data."""

from pathlib import Path

import pytest

from tools.harness import Oracle, Project, read_named_queries

HERE = Path(__file__).parent
QUERIES = read_named_queries(HERE / "queries.sql")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traps")
    return Project.create(folder, (HERE / "galena.yaml").read_text(), (HERE / "schema.sql").read_text()).build()


@pytest.fixture(scope="module")
def oracle(project):
    return Oracle.of_project(project.folder)


@pytest.fixture(scope="module")
def answers(project):
    statements = [sql for _, _, sql in QUERIES]
    return dict(zip(statements, project.ask(statements), strict=True))


@pytest.mark.parametrize(("route", "sql"), [pytest.param(route, sql, id=name) for name, route, sql in QUERIES])
def test_trap(oracle, answers, route, sql):
    assert oracle.check(sql, answers[sql]) is None
    assert route == "any" or answers[sql].route != "source"
