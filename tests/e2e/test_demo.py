"""`demo` shows real routes, and leaves other people's files alone."""

import re

from tools.harness import Project


def test_demo(galena, tmp_path):
    output = galena("demo", cwd=tmp_path).stdout
    queries = re.findall(r"^SELECT .*?;$", output, flags=re.MULTILINE | re.DOTALL)
    assert len(queries) == output.count(" from index shop/") == output.count("Without the cube: ") == 4
    project = Project(tmp_path / "demo")
    for sql in queries:
        assert project.query(sql[:-1]).rows == project.query(sql[:-1], "--no-index").rows != []

    model = project.folder / "galena.yaml"
    model.write_text(model.read_text() + "# edited\n")
    assert "shop: up to date" in galena("demo", project.folder).stdout
    assert model.read_text().endswith("# edited\n")


def test_refuses_a_folder_that_is_not_its_own(galena, tmp_path):
    (tmp_path / "sales.parquet").write_text("mine")
    run = galena("demo", tmp_path, check=False)
    assert run.returncode == 1
    assert "already holds something other than the demo" in run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["sales.parquet"]
