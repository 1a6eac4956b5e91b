"""The flat table that a build makes has DuckDB's rows: for every kind of join, dimension, partition and measure."""

import pytest

FACTS = """
CREATE TABLE f AS SELECT range AS n, CASE WHEN range % 17 > 0 THEN range % 40 END AS k, range % 3 AS g FROM range(6000);
"""


def star(join, dimensions, measures=None, **more):
    model = {"fact": "f", "joins": join, "dimensions": dimensions, "measures": measures or {"total": "sum(n)"}, **more}
    return {"models": {"m": model}}


def alone(dimensions, measures=None, **more):
    return star([], dimensions, measures, **more)


KEYS = {
    "compact": "{}",
    "scattered": "{} * 200000000000000000 - 4000000000000000000",
    "short text": "{}::VARCHAR",
    "long text": "'customer number ' || {}",
    "uuid": "md5({}::VARCHAR)::UUID",
    "decimal": "({} / 4)::DECIMAL(30, 2)",
    "double": "CASE {0} WHEN 1 THEN 'nan'::DOUBLE ELSE {0} * (-1.0::DOUBLE) ^ (n * ({0} = 0)::INT) END",
    "interval": "CASE WHEN n % 2 = 0 THEN to_months({0}::INT) ELSE to_days({0}::INT * 30) END",
}


@pytest.mark.parametrize("join", ["inner", "left"])
@pytest.mark.parametrize("lookup_rows", [30, 45], ids=["unique", "repeated"])
@pytest.mark.parametrize("key", KEYS)
def test_joins_on_every_kind_of_key(make_project, key, lookup_rows, join):
    sql = f"""{FACTS}
        CREATE OR REPLACE TABLE f AS SELECT *, {KEYS[key].format("k")} AS fk FROM f;
        CREATE TABLE d AS SELECT {KEYS[key].format("k")} AS pk, nullif(n % 7, 3) AS label
        FROM (SELECT range + 1 AS n, nullif(range % 30, 5) AS k FROM range({lookup_rows}))"""
    project = make_project(star([{"table": "d", "type": join, "on": "fk = pk"}], ["label", "g"]), sql).build()
    project.check(f"SELECT label, g, count(*), sum(n) FROM f {join} JOIN d ON fk = pk GROUP BY ALL")


@pytest.mark.parametrize("join", ["inner", "left"])
def test_composite_keys_and_keys_of_different_types(make_project, join):
    sql = f"""{FACTS} CREATE TABLE d AS
        SELECT (range // 2)::SMALLINT AS a, nullif(range % 4, 1)::VARCHAR AS b, range % 5 AS label FROM range(70);
        CREATE OR REPLACE TABLE f AS SELECT *, g::VARCHAR AS text FROM f"""
    on = "k = a AND text = b"
    project = make_project(star([{"table": "d", "type": join, "on": on}], ["label", "k"]), sql).build()
    project.check(f"SELECT label, k, count(*), sum(n) FROM f {join} JOIN d ON {on} GROUP BY ALL")


@pytest.mark.parametrize("first", ["inner", "left"])
@pytest.mark.parametrize("second", ["inner", "left"])
def test_snowflake_with_a_filter_and_expressions_across_tables(make_project, first, second):
    sql = f"""{FACTS}
        CREATE TABLE d AS SELECT range % 33 AS dk, range % 9 AS parent, 'weight ' || range AS text FROM range(40);
        CREATE TABLE e AS SELECT range % 6 AS ek, range AS rate FROM range(8)"""
    joins = [{"table": "d", "type": first, "on": "k = dk"}, {"table": "e", "type": second, "on": "parent = ek"}]
    computed = {"mixed": "g + rate", "filled": "coalesce(rate, -1)"}
    keep = "n % 5 <> coalesce(parent, 0)"
    measures = {"weighted": "sum(n * rate)", "last": "max(text)"}
    project = make_project(star(joins, ["mixed", "filled"], measures, computed=computed, filter=keep), sql).build()
    project.check(f"""SELECT g + rate, coalesce(rate, -1), count(*), sum(n * rate), max(text)
        FROM f {first} JOIN d ON k = dk {second} JOIN e ON parent = ek WHERE {keep} GROUP BY ALL""")


def test_one_key_with_more_partners_than_a_batch_holds(make_project):
    sql = f"{FACTS} CREATE TABLE d AS SELECT 7 AS pk, range % 11 AS label FROM range(5000)"
    project = make_project(star([{"table": "d", "on": "k = pk"}], ["label"]), sql).build()
    project.check("SELECT label, count(*), sum(n) FROM f JOIN d ON k = pk GROUP BY ALL")


@pytest.mark.parametrize(
    ("keys", "join", "route"),
    [
        ("range(3)", "inner", "index"),
        ("range(2)", "left", "index"),
        ("range(2)", "inner", "source"),
        ("unnest([0, 1, 2, 2])", "left", "source"),
        ("unnest([0, 1, 2, 9, 9])", "inner", "index"),
    ],
)
def test_a_join_may_be_left_out_only_if_it_lost_and_multiplied_nothing(make_project, keys, join, route):
    sql = f"{FACTS} CREATE TABLE d AS FROM {keys} t(pk)"
    project = make_project(star([{"table": "d", "type": join, "on": "g = pk"}], ["k"]), sql).build()
    project.check("SELECT k, sum(n) FROM f GROUP BY k", route=route)


def test_a_dimension_may_fail_on_lookup_rows_that_no_fact_has(make_project):
    sql = f"{FACTS} CREATE TABLE d AS FROM (VALUES (0, '10'), (1, '11'), (2, '10'), (3, 'n/a')) t(pk, text)"
    config = star([{"table": "d", "on": "g = pk"}], ["number"], computed={"number": "text::INTEGER"})
    project = make_project(config, sql).build()
    project.check("SELECT text::INTEGER, sum(n) FROM f JOIN d ON g = pk GROUP BY ALL")


def test_a_key_dimension_answers_for_the_lookups_behind_it(make_project):
    sql = f"""{FACTS}
        CREATE TABLE d AS SELECT range AS dk, range % 4 AS parent, [range] AS list FROM range(5000);
        CREATE TABLE e AS SELECT range AS ek, nullif('region ' || range, 'region 1') AS name FROM range(3)"""
    joins = [{"table": "d", "on": "k = dk"}, {"table": "e", "type": "left", "on": "parent = ek"}]
    project = make_project(star(joins, ["k"]), sql).build()
    project.check("SELECT name, sum(n) FROM f JOIN d ON k = dk LEFT JOIN e ON parent = ek GROUP BY ALL")


VALUES = {
    "BOOLEAN": "true, false",
    "TINYINT": "-128, 0, 127",
    "USMALLINT": "0, 40000, 65535",
    "UINTEGER": "0, 3000000000, 7",
    "BIGINT": "-9223372036854775808, 9223372036854775807, 0",
    "UBIGINT": "0, 18446744073709551615, 9223372036854775808",
    "DECIMAL(38,4)": "-1e30, 0.0001, 1e30",
    "FLOAT": "'-inf', '1.5', 'nan', '-2.5', 'inf'",
    "DOUBLE": "'-inf', '1e-300', 'nan', '-2.5', 'inf'",
    "VARCHAR": "'', 'a', 'é', 'abcdefg', 'abcdefgh', 'abcdefgh and more', 'abcdefgh and less', 'a' || chr(0)",
    "BLOB": r"'\xFF', '', '\x00', '\x00\x00'",
    "DATE": "'-infinity', '1969-12-31', '2024-02-29', 'infinity'",
    "TIME": "'00:00:00', '24:00:00', '12:00:00.5'",
    "TIMESTAMP": "'1900-01-01', '2024-01-01 10:00:00', 'infinity'",
    "TIMESTAMPTZ": "'1900-01-01 00:00:00+00', '2024-01-01 10:00:00+02'",
    "INTERVAL": "'1 month', '29 days', '31 days', '1 second'",
    "UUID": "'00000000-0000-0000-0000-000000000001', 'ffffffff-0000-0000-0000-000000000000'",
}


@pytest.mark.parametrize("type_name", VALUES)
def test_dimensions_and_measures_of_every_type(make_project, type_name):
    sql = f"""CREATE TABLE f AS SELECT range AS n, range % 2 AS g, v
        FROM range(700), unnest([{VALUES[type_name]}, NULL]::{type_name}[]) t(v)"""
    measures = {"total": "sum(n)", "low": "min(v)", "high": "max(v)", "kinds": "count(distinct v)", "set": "count(v)"}
    project = make_project(alone(["v", "g"], measures), sql).build()
    project.check("SELECT v, sum(n) FROM f GROUP BY v ORDER BY v")
    project.check("SELECT g, min(v), max(v), count(DISTINCT v), count(v) FROM f GROUP BY g")
    middle = VALUES[type_name].split(", ")[1]
    project.check(f"SELECT v, sum(n) FROM f WHERE v <= ({middle})::{type_name} GROUP BY v")


def test_values_that_are_equal_in_sql_count_once(make_project):
    sql = """CREATE TABLE f AS FROM (VALUES
        (1, 0.0::DOUBLE, INTERVAL 1 MONTH), (1, '-0.0'::DOUBLE, INTERVAL 30 DAY),
        (1, 'nan'::DOUBLE, NULL), (1, -'nan'::DOUBLE, INTERVAL 31 DAY)) t(g, x, span)"""
    project = make_project(alone(["g"], {"a": "count(distinct x)", "b": "count(distinct span)"}), sql).build()
    assert project.check("SELECT count(DISTINCT x), count(DISTINCT span) FROM f").rows == [(2, 2)]


@pytest.mark.parametrize("type_name", ["TINYINT", "UINTEGER", "BIGINT", "UBIGINT", "DECIMAL(4,1)", "DECIMAL(30,2)"])
def test_sums_of_every_width(make_project, type_name):
    largest = {"TINYINT": 127, "UINTEGER": 2**32 - 1, "BIGINT": -(2**63), "UBIGINT": 2**64 - 1, "DECIMAL(4,1)": 999.9}
    value = largest.get(type_name, -(10**27))
    sql = f"{FACTS} CREATE OR REPLACE TABLE f AS SELECT g, IF(k > 9, {value}, k)::{type_name} AS v FROM f"
    make_project(alone(["g"], {"total": "sum(v)"}), sql).build().check("SELECT g, sum(v) FROM f GROUP BY g")


@pytest.mark.parametrize(
    ("period", "first", "end"),
    [
        ("day", "2024-02-29", "2024-03-01"),
        ("week", "2024-02-26", "2024-03-04"),
        ("month", "2024-02-01", "2024-03-01"),
        ("quarter", "2024-01-01", "2024-04-01"),
        ("year", "2024-01-01", "2025-01-01"),
    ],
)
def test_segments_are_the_periods_that_have_rows(make_project, period, first, end):
    sql = """CREATE TABLE f AS SELECT day, range AS n, range % 2 AS g
        FROM range(5), unnest([NULL, 'infinity', '2024-02-29', '-infinity']::DATE[]) t(day)"""
    indexes = [{"cuboid": ["day"]}, {"cuboid": ["g"]}]
    project = make_project(alone(["day", "g"], partition={"column": "day", "by": period}, indexes=indexes), sql).build()
    segments = project.status()["models"][0]["segments"]
    assert [segment["from"] for segment in segments] == ["-infinity", first, "infinity", None]
    assert segments[1]["to"] == end
    project.check("SELECT day, sum(n) FROM f WHERE day > DATE '2024-01-01' GROUP BY day")
    project.check("SELECT g, sum(n) FROM f GROUP BY g")


@pytest.mark.parametrize(("days", "keep"), [("[NULL]", "true"), ("['unknown', '20240131']", "day = 'unknown'")])
def test_rows_may_all_lack_a_day(make_project, days, keep):
    sql = f"CREATE TABLE f AS SELECT unnest({days}::VARCHAR[]) AS day, 1 AS n"
    config = alone(["day"], partition={"column": "day", "by": "month", "format": "%Y%m%d"}, filter=keep)
    assert [segment["from"] for segment in make_project(config, sql).build().status()["models"][0]["segments"]] == [
        None
    ]


def test_a_lookup_decides_the_segment_of_its_key(make_project):
    sql = """CREATE TABLE d AS SELECT strftime(range, '%Y%m%d')::INTEGER AS pk, dayofweek(range) AS weekday
            FROM range(DATE '2020-01-01', DATE '2030-01-01', INTERVAL 1 DAY);
        CREATE TABLE f AS SELECT unnest([20240131, 20240301, 20240302, 19990101]) AS day, 1 AS n"""
    partition = {"column": "day", "by": "month", "format": "%Y%m%d"}
    project = make_project(star([{"table": "d", "on": "day = pk"}], ["weekday"], partition=partition), sql).build()
    assert [segment["from"] for segment in project.status()["models"][0]["segments"]] == ["2024-01-01", "2024-03-01"]
    project.check("SELECT weekday, sum(n) FROM f JOIN d ON day = pk GROUP BY ALL")


def test_cuboids_derived_through_dependencies_have_the_right_rows(make_project):
    sql = f"""{FACTS} CREATE TABLE d AS
        SELECT range AS pk, 'city ' || range % 20 AS city, range % 10 AS nation, nullif(range % 5, 0) AS region,
               -(range % 10) AS code, range % 3 AS other FROM range(35)"""
    cuboids = [["city", "k"], ["region", "code"], ["nation", "code", "half"], ["half"], ["other", "region"], ["other"]]
    config = star(
        [{"table": "d", "type": "left", "on": "k = pk"}],
        ["city", "nation", "region", "code", "other", "k", "half"],
        computed={"half": "k // 2"},
        indexes=[{"cuboid": cuboid} for cuboid in cuboids],
    )
    project = make_project(config, sql).build()
    rows = {tuple(index["columns"]): index["rows"] for index in project.indexes().values()}
    for cuboid in cuboids:
        groups = ", ".join(cuboid).replace("half", "k // 2")
        result = project.check(f"SELECT {groups}, count(*), sum(n) FROM f LEFT JOIN d ON k = pk GROUP BY ALL")
        assert rows[tuple(cuboid)] == len(result.rows)


def test_many_roots_are_derived_from_unpublished_parents(make_project):
    names = list("abcdefgh")
    columns = ", ".join(f"hash(range * 8 + {at}) % 3 AS {name}" for at, name in enumerate(names))
    cuboids = [[a, b] for a in names for b in names if a < b]
    config = alone(names, indexes=[{"cuboid": cuboid} for cuboid in cuboids])
    project = make_project(config, f"CREATE TABLE f AS SELECT range AS n, {columns} FROM range(20000)")
    assert "count values" in project.run("build").stderr
    assert [index["columns"] for index in project.indexes().values()] == cuboids
    for a, b in cuboids[::5]:
        project.check(f"SELECT {a}, {b}, sum(n) FROM f GROUP BY ALL")


@pytest.mark.parametrize(("facts", "lookup", "join"), [(0, 3, "inner"), (9, 0, "inner"), (9, 0, "left")])
def test_empty_tables(make_project, facts, lookup, join):
    sql = f"""CREATE TABLE f AS SELECT range AS n, DATE '2024-01-01' AS day FROM range({facts});
        CREATE TABLE d AS SELECT range AS pk, 'x' AS label FROM range({lookup})"""
    config = star(
        [{"table": "d", "type": join, "on": "n = pk"}],
        ["label", "day"],
        partition={"column": "day", "by": "month"},
        indexes=[{"cuboid": ["label", "day"]}, {"cuboid": ["label"]}],
    )
    project = make_project(config, sql)
    project.run("build", "--dry-run")
    project.build().check(f"SELECT label, count(*), sum(n) FROM f {join} JOIN d ON n = pk GROUP BY ALL")
    project.check(f"SELECT count(*), sum(n) FROM f {join} JOIN d ON n = pk")


def test_a_cuboid_of_no_columns(make_project):
    project = make_project({"models": {"m": {"fact": "f", "indexes": [{"cuboid": []}]}}}, FACTS).build()
    assert project.check("SELECT count(*) FROM f").rows == [(6000,)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"measures": {"huge": "sum(n * 9000000000000000000)"}}, "the measure 'huge' fails on a row: Out of Range"),
        ({"computed": {"small": "n::TINYINT"}, "dimensions": ["small"]}, "the dimension 'small' fails on a row"),
        ({"filter": "n::TINYINT > 0"}, "the model's filter fails on a row"),
        (
            {"partition": {"column": "n", "by": "day", "format": "%d/%m/%Y"}},
            "no value of 'n' has the format '%d/%m/%Y'",
        ),
        ({"partition": {"column": "day", "by": "day"}}, "more than 20000 periods of a day"),
    ],
)
def test_faults_in_the_data_name_their_place(make_project, change, message):
    sql = "CREATE TABLE f AS SELECT range AS n, 1 AS g, DATE '1970-01-01' + range::INTEGER AS day FROM range(20001)"
    project = make_project({"models": {"m": {"fact": "f", "dimensions": ["g"], **change}}}, sql)
    run = project.run("build", check=False)
    assert run.returncode != 0
    assert message in run.stderr
    assert list(project.folder.glob(".galena/parts/*")) == []
