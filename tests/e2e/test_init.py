"""`init` writes a model that fits the data and builds as it is."""

import pytest
import yaml

from tools.harness import Project
from tools.harness.oracle import export_tables

SNOWFLAKE = """
CREATE TABLE regions AS SELECT range AS id, 'r' || range AS name FROM range(3);
CREATE TABLE stores AS SELECT range AS id, 'c' || range % 5 AS city, range % 3 AS region_id FROM range(20);
CREATE TABLE person AS SELECT range + 1000 AS id, 'n' || range % 4 AS country FROM range(400);
CREATE TABLE coupon AS SELECT range + 50 AS id, 'x' AS kind FROM range(5);
CREATE TABLE tag AS SELECT range // 2 AS tag_id, 't' || range AS label FROM range(10);
CREATE TABLE sales AS SELECT range AS id, DATE '2024-01-01' + (range % 90)::INT AS day, range % 20 AS store_id,
  1000 + range % 400 AS buyer_id, 1000 + range % 410 AS seller_id, range % 5 AS coupon_id, range % 5 AS tag_id,
  range % 3 AS till_id,
  (range / 4)::DECIMAL(9, 2) AS price FROM range(2000);
"""


@pytest.fixture
def init(galena, tmp_path):
    """init(*files) runs `init` and `build`, and returns the project, its tables' paths and its model."""

    def run(*files):
        galena("init", *files, cwd=tmp_path)
        config = yaml.safe_load((tmp_path / "galena.yaml").read_text())
        [model] = config["models"].values()
        return Project(tmp_path).build(), {name: table["path"] for name, table in config["tables"].items()}, model

    return run


def test_snowflake_with_roles(init, tmp_path):
    export_tables(tmp_path, SNOWFLAKE)
    project, _, model = init(".")
    assert model["fact"] == "sales"
    # By name alone coupon and tag would join too, but one has none of the keys and the other has each twice.
    # By its values alone till_id would be a region.
    assert [(join["table"], join.get("type", "inner"), join[True]) for join in model["joins"]] == [
        ("stores", "inner", "sales.store_id = stores.id"),
        ("person", "inner", "sales.buyer_id = buyer.id"),
        ("person", "left", "sales.seller_id = seller.id"),
        ("regions", "inner", "stores.region_id = regions.id"),
    ]
    assert model["partition"]["column"] == "day"
    assert model["measures"] == {"sum_price": "sum(price)"}
    project.check("SELECT country, sum(price) FROM sales JOIN person ON buyer_id = person.id GROUP BY ALL")
    project.check("SELECT day, count(*) FROM sales GROUP BY ALL")


def test_prefixed_names_digit_days_and_composite_keys(init, tmp_path):
    names = export_tables(
        tmp_path,
        """CREATE TABLE dates AS SELECT 20240101 + range AS d_datekey, range // 7 AS d_week FROM range(28);
           CREATE TABLE offer AS SELECT range // 3 AS o_partkey, range % 3 AS o_suppkey, 'k' || range % 2 AS o_kind
             FROM range(30);
           CREATE TABLE line AS SELECT 20240101 + range % 28 AS l_shipdate, range % 10 AS l_partkey,
             range % 3 AS l_suppkey, range AS l_cost FROM range(1000)""",
    )
    _, _, model = init(*(f"{name}.parquet" for name in names))
    assert [join[True] for join in model["joins"]] == [
        "line.l_shipdate = dates.d_datekey",
        "line.l_partkey = offer.o_partkey AND line.l_suppkey = offer.o_suppkey",
    ]
    assert model["partition"] == {"column": "l_shipdate", "by": "year", "format": "%Y%m%d"}


def test_one_flat_file_with_awkward_names(init, tmp_path):
    header = '''Order Time,group,"a: b, #c","it's ""x""",null,Größe (m²),"two\nlines"'''
    rows = "".join(f"2024-01-0{n} 10:00:00,g{n % 2},x,y,z,{n}.5,w\n" for n in range(1, 7))
    (tmp_path / "2024 Sales [v2].csv").write_text(f"{header}\n{rows}")
    project, tables, model = init("2024 Sales [v2].csv")
    assert tables == {"t_2024_sales_v2": "2024 Sales [v2].csv"}
    assert len(model["dimensions"]) == 6
    result = project.query('SELECT "group", sum("Größe (m²)") FROM t_2024_sales_v2 GROUP BY ALL ORDER BY ALL')
    assert (result.rows, result.route) == ([("g0", 13.5), ("g1", 10.5)], "index")


def test_numbered_files_and_hive_folders_are_one_table(init, write_file):
    files = [write_file(f"data/log_{n}.csv", f"SELECT {n} AS n, 'x' AS s") for n in (1, 2)]
    files += [write_file(f"data/events/y={y}/data_0.parquet", "SELECT 0.5 AS v FROM range(9)") for y in (2023, 2024)]
    files += [write_file(f"data/t{n}.csv", f"SELECT 'a' AS c{n}, 1 AS n{n}") for n in (1, 2)]
    project, tables, _ = init(*files)
    assert tables == {"events": "data/events", "log": "data/log_*.csv", "t1": "data/t1.csv", "t2": "data/t2.csv"}
    assert project.query("SELECT y, count(*) FROM events GROUP BY y ORDER BY y").rows == [(2023, 9), (2024, 9)]


def test_a_table_without_rows(init, write_file):
    project, _, _ = init(write_file("order.parquet", "SELECT [1] AS list, DATE '2024-01-01' AS day LIMIT 0"))
    assert project.query('SELECT count(*) FROM "order"').rows == [(0,)]


def test_never_overwrites(galena, tmp_path, write_file):
    assert "cannot read" in galena("init", "none.csv", cwd=tmp_path, check=False).stderr
    assert not (tmp_path / "galena.yaml").exists()
    (tmp_path / "galena.yaml").write_text("mine")
    run = galena("-C", tmp_path, "init", write_file("a.csv", "SELECT 1 AS n"), check=False)
    assert run.returncode == 1
    assert "galena.yaml already exists" in run.stderr
    assert (tmp_path / "galena.yaml").read_text() == "mine"
