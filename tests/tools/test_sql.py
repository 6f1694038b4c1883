import hashlib
import json
import socket

import pytest
from tabular import SALES, Analyst

from vmao.schema.errors import ToolError
from vmao.sources.tables.inventory import tables_in
from vmao.sources.tables.query.database import Database
from vmao.tools.tool import GroupOff

FILES = {"sales.csv": SALES, "staff.csv": "region,heads\nNorth,5\nSouth,2\n"}


@pytest.fixture(scope="module")
def long_table(tmp_path_factory):
    rows = "".join(f"{'x' * 60}{n},{n}\n" for n in range(1_415))
    return Analyst({"t.csv": f"name,n\n{rows}"}, root=tmp_path_factory.mktemp("long"), compute_memory_mb=512)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.fixture
def analyst(root):
    return Analyst(FILES, root=root)


def refusal(analyst, sql):
    try:
        analyst.sql(sql)
    except ToolError as error:
        return str(error)
    return ""


def test_a_result_is_evidence_with_its_query_row_count_and_file(analyst):
    sql = "SELECT region, sum(revenue) AS revenue_usd FROM sales GROUP BY region;"

    (found,) = analyst.sql(sql).evidence

    assert found.text == "region | revenue_usd\nCôte | 1234567.1\nNorth | 15179.75\nSouth | 999.25"
    assert (found.kind, found.expression, found.locator) == ("query", sql, "sales: SQL result, 3 rows")
    assert (found.source, found.folder) == ("sales.csv", str(analyst.folder))
    assert found.hash == hashlib.sha256(SALES.encode()).hexdigest()
    assert Analyst({}, root=analyst.folder.parent).sql(sql).evidence == (found,)


def test_a_result_over_two_files_cites_each_with_its_hash(analyst):
    found, *files = analyst.sql("SELECT sum(units) / max(heads) FROM sales JOIN staff USING (region)").evidence

    assert [citation.id for citation in found.inputs] == [file.id for file in files]
    assert [(file.source, file.hash) for file in files] == [(f.source, f.hash) for f in analyst.library.files()]


def test_a_long_result_says_that_it_is_cut_and_each_piece_has_the_header(long_table):
    result = long_table.sql("FROM t LIMIT 500")

    assert [piece.text.partition("\n")[0] for piece in result.evidence] == ["name | n"] * 3
    assert result.evidence[-1].locator.endswith("-200 of 500")
    assert "first 200 rows" in result.note


def test_a_typed_figure_is_not_given_back_as_evidence(analyst):
    typed = [
        "SELECT 4200",
        "SELECT 5 FROM sales",
        "SELECT 'up' FROM sales",
        "SELECT region, 'revenue was $4,200' FROM sales",
        "SELECT region, '2025'::INT + 1 FROM sales",
        "SELECT sum(revenue) * 0.35 FROM sales",
        "SELECT sum(revenue) * 0 + 7 FROM sales",
        "SELECT max(4200) FROM sales",
        "SELECT coalesce(max(units), 4200) FROM sales WHERE false",
        "SELECT CASE WHEN units > 0 THEN 4200 END FROM sales",
        "SELECT (SELECT 7), units FROM sales",
        "SELECT units FROM sales UNION ALL SELECT 7",
        "SELECT units FROM sales UNION ALL BY NAME SELECT 4200 AS units",
        "SELECT * REPLACE (4200 AS units) FROM sales",
        "SELECT x FROM sales, (VALUES (4200)) v(x)",
        "SELECT v.range FROM sales, range(4200, 4201) v",
        "SELECT 7 AS x, x + 1 FROM sales",
        "WITH sales AS (SELECT 7 AS units) SELECT units FROM sales",
        "WITH a(x) AS (SELECT 4200 FROM sales), b AS (FROM a) SELECT sum(x) FROM b",
        "UNPIVOT (SELECT units, 4200 AS target FROM sales) ON units, target",
        "SELECT units * random() FROM sales",
    ]

    assert [sql for sql in typed if "isn't evidence" not in refusal(analyst, sql)] == []
    assert analyst.sql('SELECT count(*) AS "up 4,200" FROM sales').evidence[0].text == "up_4_200\n4"


def test_everyday_analysis_is_not_taken_for_a_typed_figure(analyst):
    honest = [
        "SELECT count(1), 100.0 * sum(CASE WHEN units > 250 THEN 1 ELSE 0 END) / count(*) FROM sales",
        "SELECT count(*) FILTER (WHERE revenue > 5000), avg((units BETWEEN 50 AND 75)::INT) FROM sales",
        "SELECT round(sum(revenue) / 1e6, 2), quantile_cont(units, 0.9), median(units) FROM sales",
        "SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY units), mode() WITHIN GROUP (ORDER BY units) FROM sales",
        "SELECT CASE WHEN units <= 50 THEN '0-50' WHEN units <= 99 THEN '51-99' ELSE '100+' END, count(*) "
        "FROM sales GROUP BY 1",
        "SELECT CASE WHEN date < '2025-03-01' THEN 'Before 1 March 2025' ELSE 'After' END, units FROM sales",
        "SELECT 'Q1 2025' AS period, sum(units) FROM sales UNION ALL SELECT '2024', sum(heads) FROM staff",
        "SELECT strftime(date, '%Y-%m') m, revenue / lag(revenue) OVER (ORDER BY date) - 1, rank() OVER () FROM sales",
        "SELECT date + INTERVAL 45 DAY, date_diff('day', date, DATE '2025-06-30'), region LIKE '%45%' FROM sales",
        "SELECT s.units AS u, u * 12, (SELECT max(heads) FROM staff t WHERE t.region = s.region) FROM sales s",
        "WITH m AS (SELECT 4200 AS floor) SELECT count(*) FROM sales, m WHERE revenue > floor",
        "SELECT d, count(units) FROM generate_series(DATE '2025-01-01', DATE '2025-03-01', INTERVAL 1 MONTH) g(d) "
        "LEFT JOIN sales ON date_trunc('month', date) = d GROUP BY 1",
        "FROM sales PIVOT (sum(units) FOR region IN ('North', 'South'))",
        "UNPIVOT sales ON units, revenue",
        "SELECT coalesce(region, 'All'), sum(units) / nullif(count(*), 0) FROM Sales GROUP BY ROLLUP (region)",
        "SELECT year(date) || '-Q' || quarter(date), max(COLUMNS('units')) FROM sales GROUP BY ALL",
        "SUMMARIZE SELECT units FROM sales",
        "DESCRIBE sales",
    ]

    assert {sql: reason for sql in honest if (reason := refusal(analyst, sql))} == {}


def test_sql_cannot_read_other_files_write_or_connect(analyst, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("key\nhunter2\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"SELECT * FROM '{secret}'",
            f"SELECT key FROM sales, read_csv('{secret}')",
            f"SELECT units FROM sales WHERE EXISTS (FROM read_text('{secret}'))",
            f"FROM sales, read_csv('http://127.0.0.1:{server.getsockname()[1]}/a.csv')",
            f"COPY staff TO '{analyst.folder / 'sales.csv'}'",
            f"ATTACH '{analyst.folder / 'new.db'}'",
            "SET enable_external_access = true",
        ]
        changes = [
            "DELETE FROM sales",
            "FROM sales; DROP TABLE sales",
            "WITH a AS (DELETE FROM sales RETURNING *) FROM a",
        ]
        assert [sql for sql in attempts + changes if not refusal(analyst, sql)] == []

        # The engine's own lock-down holds even without the checks in front of it.
        database = Database(tables_in(analyst.library, analyst.settings), analyst.settings)
        database.query("FROM sales, staff")
        for sql in attempts:
            with pytest.raises(Exception, match=r"disabled|locked"):
                database._cursor().execute(sql)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert analyst.rows("SELECT count(*) FROM sales") == ["4"]
    assert sorted(path.name for path in analyst.folder.iterdir()) == ["sales.csv", "staff.csv"]
    assert (analyst.folder / "sales.csv").read_text(encoding="utf-8") == SALES


def test_an_endless_query_is_stopped_and_the_next_one_runs(analyst, root):
    analyst = Analyst({}, root=root, compute_timeout=0.5)
    endless = "WITH RECURSIVE r(n) AS (SELECT max(units) FROM sales UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r"

    assert "stopped after 0.5 s" in refusal(analyst, endless)
    assert analyst.rows("SELECT count(*) FROM sales") == ["4"]


def test_a_query_past_the_limit_on_rows_or_memory_is_refused(long_table):
    joined = "SELECT length(list(repeat(a.name, 100) || b.name)) FROM t a, t b"

    assert "more than 2,000,000 rows" in refusal(long_table, "SELECT a.n FROM t a, t b")
    assert "more than 512 MB" in refusal(long_table, joined)


def test_mistakes_and_a_changed_file_are_named(analyst):
    (analyst.folder / "staff.csv").write_text("region,heads\nNorth,9\n")

    assert "Choose from: sales, staff" in refusal(analyst, "FROM sale")
    assert '"revenue"' in refusal(analyst, "SELECT revenu FROM sales")
    assert "can't be parsed" in refusal(analyst, "SELECT FROM WHERE")
    assert "staff.csv has changed" in refusal(analyst, "FROM staff")


def test_the_group_is_off_without_tables():
    with pytest.raises(GroupOff, match="no tables"):
        Analyst({"note.txt": "Nothing to add up."})


def test_the_schemas_stay_within_800_tokens_however_wide_the_tables():
    wide = ",".join(f"a_rather_long_name_{n}" for n in range(40)) + "\n" + ",".join(["word"] * 40)
    tools = Analyst({f"t{n}.csv": wide for n in range(8)}).tools.values()

    assert sum(len(json.dumps([t.name, t.description, t.parameters])) for t in tools) / 4 <= 800
