"""Fixtures for tests that drive the program. tools/harness/project.py has the methods of a Project.

def test_sum(make_project):
    project = make_project(
        {"models": {"m": {"fact": "t", "dimensions": ["k"], "measures": {"total": "sum(v)"}}}},
        "CREATE TABLE t AS SELECT range % 2 AS k, range AS v FROM range(4)",
    ).build()
    assert project.check("SELECT k, sum(v) FROM t GROUP BY k ORDER BY k", route="index").rows == [(0, 2), (1, 4)]
    assert "not exist" in project.run("query", "FROM missing", check=False).stderr
"""

import textwrap

import duckdb
import pytest

from tools.harness import Project, run_galena


@pytest.fixture
def galena():
    """galena(*arguments, check=True, cwd=..., input=...) runs the program and returns the finished process."""
    return run_galena


@pytest.fixture
def make_project(tmp_path):
    """make_project(config, sql="") writes galena.yaml, from a dict or text, and each table of `sql` as NAME.parquet.

    The project's folder is tmp_path, or the folder `name` in it. Nothing is built yet.
    """

    def make(config, sql="", name=""):
        return Project.create(tmp_path / name, textwrap.dedent(config) if isinstance(config, str) else config, sql)

    return make


@pytest.fixture
def write_file(tmp_path):
    """write_file(path, select, options="") copies a query's rows to tmp_path/path, in the format of its suffix."""

    def write(path, select, options=""):
        target = tmp_path / path
        target.parent.mkdir(parents=True, exist_ok=True)
        duckdb.connect().execute(f"COPY ({select}) TO '{target}' {f'({options})' if options else ''}")
        return target

    return write
