import pytest
from bedrock import call, claim, sub_question
from sample_files import folder_of
from tabular import SALES, Analyst

import vmao
from vmao.schema.errors import ToolError
from vmao.schema.evidence import Claim

CLAIMS = {
    "c00000001": "Profit was $2.5 million in 2024.",
    "c00000002": "Credits cost $400,000 in 2025, or 3% of revenue.",
    "c00000003": "Profit was $2.1 million in 2025.",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.fixture
def analyst(root):
    many = "n,v\n" + "".join(f"{n},{n}\n" for n in range(300))
    analyst = Analyst({"sales.csv": SALES, "many.csv": many}, ["analytics", "charts", "writing"], root)
    analyst.shown |= {id_: Claim(id=id_, text=text, kind="quoted") for id_, text in CLAIMS.items()}
    return analyst


def cell(text, *numbers):
    return {"text": text, "claims": [f"c0000000{n}" for n in numbers]}


def pick(label, number, figure, series=""):
    return {"label": label, "claim": f"c0000000{number}", "figure": figure, "series": series}


def test_a_table_is_taken_only_if_every_cell_is_in_its_claims(analyst):
    def write(*cells, title="Profit"):
        rows = [{"label": "Profit", "cells": cells}]
        return analyst.call("write_table", title=title, columns=["", "2024", "2025"], rows=rows).artifacts.tables

    (table,) = write(cell("$2.5 million", 1), cell("n/a"))

    assert [(c.text, c.claims) for c in table.rows[0]] == [
        ("Profit", ()),
        ("$2.5 million", ("c00000001",)),
        ("n/a", ()),
    ]
    for wrong in (cell("$2.9 million", 3), cell("$2.1 million"), cell("$2.1 million", 9)):
        with pytest.raises(ToolError, match='"Profit, 2025"'):
            write(cell("$2.5 million", 1), wrong)
    with pytest.raises(ToolError, match="needs 2 cells"):
        write(cell("$2.5 million", 1))
    with pytest.raises(ToolError, match="no cited claim has"):
        write(cell("$2.5 million", 1), cell("n/a"), title="Profit fell 16%")


def test_a_section_is_taken_only_if_every_statement_is_in_its_claims(analyst):
    made = analyst.call("write_section", heading="Costs", statements=[cell("Credits cost $400,000.", 2)])

    assert made.artifacts.cited() == ["c00000002"]
    with pytest.raises(ToolError, match="Nothing was added"):
        analyst.call("write_section", heading="Costs", statements=[cell("Credits cost $500,000.", 2)])


def test_a_chart_reads_its_points_from_a_whole_query_result(analyst):
    def chart(sql, kind="bar", **columns):
        ids = [item.id for item in analyst.sql(sql).evidence]
        return ids[0], analyst.call("chart_result", title="T", kind=kind, evidence=ids, **columns).artifacts.charts[0]

    id_, bars = chart("SELECT region, sum(units) AS units FROM sales GROUP BY 1", x="region", y=["units"])
    _, dots = chart("FROM sales", "scatter", x="units", y=["revenue"], series="region")

    assert [(p.x, p.y, p.cites) for p in bars.points] == [("Côte", 2300, id_), ("North", 1215, id_), ("South", 80, id_)]
    assert (dots.points[2].x, dots.points[2].y, dots.points[2].series) == (15, -120.75, "North")
    with pytest.raises(ToolError, match="2 points at North"):
        chart("FROM sales", x="region", y=["units"])
    with pytest.raises(ToolError, match="only part of a result"):
        chart("FROM many", x="n", y=["v"])
    with pytest.raises(ToolError, match="no column 4200"):
        chart("FROM sales", x="date", y=["4200"])


def test_a_chart_of_claims_takes_their_own_figures_and_a_waterfall_must_add_up(analyst):
    def chart(middle, kind="waterfall"):
        points = [pick("2024", 1, "$2.5 million", "total"), middle, pick("2025", 3, "2.1", "total")]
        return analyst.call("chart_claims", title="T", kind=kind, points=points, y_label="$").artifacts.charts[0]

    assert [p.y for p in chart(pick("Credits", 2, "-$400,000")).points] == [2_500_000, -400_000, 2_100_000]
    for wrong, kind, message in [
        (pick("Credits", 2, "-$410,000"), "waterfall", "not a figure of c00000002"),
        (pick("Credits", 2, "$400,000"), "waterfall", "steps lead to 2900000"),
        (pick("Credits", 2, "3%"), "bar", "different units"),
        (pick("Credits", 2, "-$400,000"), "bar", "as a fall or loss"),
        (pick("Up 77%", 2, "$400,000"), "bar", "no cited claim has"),
    ]:
        with pytest.raises(ToolError, match=message):
            chart(wrong, kind)


def test_a_summary_gives_the_spread_of_each_measure(analyst):
    (summary,) = analyst.call("summarise", sql="SELECT v FROM many WHERE v BETWEEN 1 AND 5").evidence

    assert summary.text.splitlines()[1] == "v | 5 | 3 | 1.5811 | 1 | 2 | 3 | 4 | 5"


def test_a_query_reaches_the_report_as_a_checked_claim_and_a_chart(bedrock, analyst):
    def work(request):
        if not request.turn:
            return call("query_tables", sql="SELECT region, sum(units) AS units FROM sales GROUP BY 1")
        id_ = next(iter(request.evidence))
        if request.turn == 1:
            return call("chart_result", title="Units", kind="bar", evidence=[id_], x="region", y=["units"])
        return call("submit_answer", claims=[claim("North sold 1,215 units.", id_, "North | 1215")], confidence=0.9)

    bedrock.plans(sub_question(1, "Chart the units by region.", agent="visualization"))
    bedrock.on["answer"] = work

    report = vmao.ask("Chart the units by region.", docs=[analyst.folder], home=analyst.settings.home, search="keyword")

    assert [(c.text, c.kind) for c in report.claims] == [("North sold 1,215 units.", "calculated")]
    assert [point.y for point in report.charts[0].points] == [2300, 1215, 80]
    assert "sales (4 rows): region" in bedrock.asked("plan")[0].text


def test_a_saved_report_notices_a_change_to_any_file_behind_a_join(bedrock, cli, tmp_path):
    def work(request):
        if not request.turn:
            return call(
                "query_tables", sql="SELECT sum(units) / max(heads) AS each FROM sales JOIN staff USING (region)"
            )
        said = claim("The North sold 243 units a head.", next(iter(request.evidence)), "243")
        return call("submit_answer", claims=[said], confidence=0.9)

    folder = folder_of(tmp_path / "data", {"sales.csv": SALES, "staff.csv": "region,heads\nNorth,5\n"})
    bedrock.plans(sub_question(1, "How many units a head?", agent="analysis"))
    bedrock.on["answer"] = work
    vmao.ask("How many units a head?", docs=[folder], search="keyword").save("report.json")

    assert cli("check", "report.json").returncode == 0
    (folder / "staff.csv").write_text("region,heads\nNorth,6\n")
    checked = cli("check", "report.json")
    assert (checked.returncode, "staff.csv" in checked.stdout + checked.stderr) == (1, True)
