"""`build --dry-run` and the planner under a budget."""

import json

import pytest
import yaml

SIZES = {"a": 3, "b": 5, "c": 12, "d": 40, "e": 300, "f": 7}
EVEN = "hash(range * 8 + {salt}) % {size}"
SKEWED = "floor(pow(hash(range * 8 + {salt}) % 10000 / 10000, 3) * {size})::INTEGER"


def facts(rows, pick=EVEN):
    columns = [f"{pick.format(salt=salt, size=size)} AS {name}" for salt, (name, size) in enumerate(SIZES.items())]
    return f"CREATE TABLE t AS SELECT hash(range) % 1000 AS n, {', '.join(columns)} FROM range({rows})"


def config(**changes):
    model = {
        "fact": "t",
        "dimensions": list(SIZES),
        "measures": {"total": "sum(n)"},
        "indexes": [{"group": {"include": list(SIZES)}}],
    }
    return {"tables": {"t": {"path": "t.parquet"}}, "models": {"m": model | changes}}


def dry_run(project):
    [model] = json.loads(project.run("build", "--dry-run", "--format", "json").stdout)["models"]
    return model


def built(project):
    return {tuple(index["columns"]): index for index in project.indexes().values() if index["parts"]}


def planned(project, action):
    return {tuple(cuboid["columns"]) for cuboid in dry_run(project)["cuboids"] if cuboid["action"] == action}


@pytest.mark.parametrize("pick", [EVEN, SKEWED], ids=["even", "skewed"])
def test_estimates_are_close_to_what_is_then_built(make_project, pick):
    project = make_project(config(), facts(800_000, pick))
    estimate = dry_run(project)
    assert list(project.folder.glob(".galena/parts/*")) == []
    assert estimate["source_rows"] == 800_000
    real = built(project.build())
    assert len(estimate["cuboids"]) == len(real) == 63
    for cuboid in estimate["cuboids"]:
        assert cuboid["rows"] == pytest.approx(real[tuple(cuboid["columns"])]["rows"], rel=0.2), cuboid
    assert estimate["bytes"] == pytest.approx(sum(index["bytes"] for index in real.values()), rel=0.25)
    assert planned(project, "keep") == set(real)


def test_a_budget_is_kept_and_planned_once(make_project):
    budget = 400_000
    project = make_project(config(budget=f"{budget}B"), facts(50_000))
    chosen = planned(project, "build")
    assert chosen == planned(project, "build")
    assert "statistics" in project.run("build").stderr
    real = built(project)
    assert tuple(SIZES) in real
    assert 10 < len(real) < 63
    assert set(real) <= chosen
    assert 0.7 * budget < sum(index["bytes"] for index in real.values()) <= budget
    assert planned(project, "keep") == set(real)
    project.check("SELECT d, e, sum(n) FROM t GROUP BY ALL")

    again = project.run("build")
    assert "up to date" in again.stdout
    assert "statistics" not in again.stderr


def test_a_budget_holds_when_the_estimates_are_low(make_project):
    # One row in a thousand is huge, which widens every block of sums but is not among the rows looked at.
    sql = facts(50_000).replace("hash(range) % 1000 AS n", "IF(range % 1024 = 1, 1e17::BIGINT, 0) AS n")
    budget = 800_000
    project = make_project(config(budget=f"{budget}B"), sql)
    chosen = planned(project, "build")
    real = built(project.build())
    assert set(real) < chosen
    assert sum(index["bytes"] for index in real.values()) <= budget
    [file] = project.folder.glob(".galena/parts/*")
    assert file.stat().st_size < 1.05 * budget
    project.check("SELECT a, b, sum(n) FROM t GROUP BY ALL")
    assert "up to date" in project.run("build").stdout


def test_a_lower_budget_drops_all_but_the_required_cuboids(make_project):
    project = make_project(config(), facts(5000)).build()
    indexes = [{"cuboid": ["e", "a"]}, *config()["models"]["m"]["indexes"]]
    (project.folder / "galena.yaml").write_text(yaml.safe_dump(config(budget="1B", indexes=indexes)))
    assert set(built(project.build())) == {("e", "a"), tuple(SIZES)}
