import json

import pytest
from outside import DUCKDUCKGO, DUCKDUCKGO_NEWS, TICKERS, Outside, Page, fact, years

from vmao.config.settings import Settings
from vmao.schema.errors import ToolError
from vmao.sources.documents.library import Library
from vmao.sources.outside import edgar
from vmao.tools import competitors, finance, web
from vmao.tools.tool import GroupOff

MARKET = """company,period,crates,price
Acme,2024,500,10
Bolt,2024,300,12
Crateco,2024,200,17
Acme,2025,480,11
Bolt,2025,480,9
Crateco,2025,240,
"""


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setattr(edgar, "_PAUSE", 0)
    with Outside() as world:
        yield world


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Settings for the user's files alone, which are indexed once."""
    folder = tmp_path_factory.mktemp("room")
    (folder / "market.csv").write_text(MARKET)
    (folder / "strategy.txt").write_text("Acme competes chiefly with Bolt and Crateco.")
    (folder / "crateco.txt").write_text("Crateco launched a folding crate. Its revenue was $90 million in 2025.")
    return {"docs": [folder], "web": False, "home": tmp_path_factory.mktemp("home")}


def rows(evidence):
    return evidence.text.splitlines()[1 if evidence.kind == "query" else 2 :]


def compared(world, companies, metric="revenue", settings=None, **arguments):
    return world.call(competitors, "compare_companies", settings, companies=companies, metrics=[metric], **arguments)


def test_the_group_needs_documents_or_the_web():
    with pytest.raises(GroupOff, match="--docs or --web"):
        competitors.tools(Settings(), Library(Settings()))


def test_the_users_files_alone_answer_and_nothing_leaves_the_machine(world, files):
    peers = world.call(competitors, "find_peers", files, company="Acme")
    news = world.call(competitors, "competitor_news", files, companies=["Crateco"])

    assert peers.evidence[0].source == "strategy.txt"
    assert "market (6 rows): company" in peers.note
    assert news.evidence[0].source == compared(world, ["Crateco"], settings=files).evidence[0].source == "crateco.txt"
    assert world.requests == []


def test_shares_their_change_and_concentration_match_worked_values(world, files):
    sql = "SELECT company, period, crates FROM market"

    shares, totals = world.call(competitors, "rank_peers", files, sql=sql, share=True).evidence

    assert rows(shares)[3:] == [
        "Acme | 2025 | 480 | 40 | 1 of 3 | -10 | 2024",
        "Bolt | 2025 | 480 | 40 | 1 of 3 | 10 | 2024",
        "Crateco | 2025 | 240 | 20 | 3 of 3 | 0 | 2024",
    ]
    # 50² + 30² + 20², and 40² + 40² + 20².
    assert rows(totals) == ["2024 | 3 | 1000 | 3800", "2025 | 3 | 1200 | 3600"]
    assert (shares.source, shares.expression) == ("market.csv", sql)


def test_a_company_that_drops_out_of_the_data_is_no_gain_for_the_rest(world, files):
    sql = "SELECT company, period, crates * price AS sales FROM market"

    shares, _ = world.call(competitors, "rank_peers", files, sql=sql, share=True).evidence

    assert rows(shares)[3] == "Acme | 2025 | 5280 | 55 | 1 of 2 | null | null"


def test_a_position_is_against_the_median_of_the_others(world, files):
    (found,) = world.call(
        competitors, "rank_peers", files, sql="SELECT company, price FROM market WHERE period = 2024"
    ).evidence

    assert rows(found) == [
        "Crateco | 17 | 1 of 3 | 11 | 6",
        "Bolt | 12 | 2 of 3 | 13.5 | -1.5",
        "Acme | 10 | 3 of 3 | 14.5 | -4.5",
    ]


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("SELECT company, crates FROM market", "Acme has several rows"),
        ("SELECT company, period, -crates AS loss FROM market", "negative"),
        ("SELECT company, period, crates FROM market WHERE company = 'Acme'", "Fewer than two"),
        ("SELECT company FROM market", "and a measure"),
        ("SELECT company, crates FROM rivals", r"market \(6 rows\)"),
    ],
)
def test_rows_that_cant_be_compared_are_refused(world, files, sql, said):
    with pytest.raises(ToolError, match=said):
        world.call(competitors, "rank_peers", files, sql=sql, share=True)


def test_filers_are_ranked_with_growth_share_and_margin(world):
    result = world.call(
        competitors, "compare_companies", companies=["BOLT", "Acme", "ACME"], metrics=["revenue", "operating_income"]
    )

    revenue, income = map(rows, result.evidence)
    assert revenue == [
        "Acme Corp (ACME) | FY2025 | 2025-12-31 | 1,200 | 1 of 2 | 20.00% | 60.00%",
        "Bolt Inc. (BOLT) | FY2025 | 2025-12-31 | 800 | 2 of 2 | 25.00% | 40.00%",
    ]
    assert income[1] == "Bolt Inc. (BOLT) | FY2025 | 2025-12-31 | 80 | 2 of 2 | 150.00% | 10.00%"


def test_years_are_matched_by_the_calendar_and_not_by_their_names(world):
    january = [
        fact(f"{year - 1}-02-01", f"{year}-01-31", value * 10**6, ("10-K", f"{year}-03-15", year, "FY"))
        for year, value in [(2025, 100), (2026, 300), (2027, 900)]
    ]
    world.lists(3, "CHIP", "Chip Inc", SalesRevenueNet=january)

    (found,) = compared(world, ["ACME", "CHIP"]).evidence

    assert (
        rows(found)[1]
        == "Chip Inc (CHIP) | FY2026 | 2026-01-31 | 300 | 2 of 2 | 200.00% | 20.00% | tagged SalesRevenueNet"
    )


def test_currencies_are_never_ranked_together(world):
    world.lists(3, "YEN", "Yen KK", Revenue={"JPY": years(90_000)})

    dollars, yen = compared(world, ["ACME", "YEN"]).evidence

    assert dollars.text.startswith("In millions of USD. Companies that report in another currency are ranked apart")
    assert rows(yen) == ["Yen KK (YEN) | FY2025 | 2025-12-31 | 90,000 | 1 of 1 | n/a"]


def test_a_private_company_is_looked_up_in_the_documents_beside_the_filers(world, files):
    result = compared(world, ["ACME", "Crateco"], settings=files | {"web": True})

    assert [item.source for item in result.evidence[:2]] == ["SEC EDGAR: Acme Corp (ACME)", "crateco.txt"]
    assert result.warnings == ()


def test_peers_come_from_the_annual_report_and_the_web(world):
    report, hit = world.call(competitors, "find_peers", company="ACME").evidence

    assert "Crateco and Drum Holdings" in report.text
    assert hit.url == f"{world.url}/story"


def test_one_failing_source_costs_a_warning_and_all_failing_an_error(world):
    world.at[TICKERS] = Page("", 429)

    result = world.call(competitors, "find_peers", company="ACME")

    assert len(result.evidence) == 1
    assert ["SEC EDGAR throttled" in warning for warning in result.warnings] == [True]
    world.at[DUCKDUCKGO] = Page("", 403)
    with pytest.raises(ToolError, match=r"SEC EDGAR throttled.*DuckDuckGo search blocked"):
        world.call(competitors, "find_peers", company="ACME")


def test_news_is_searched_for_each_company(world):
    result = world.call(competitors, "competitor_news", companies=["Acme", "Bolt"], topic="prices")

    assert [request.query["q"] for request in world.asked(DUCKDUCKGO_NEWS)] == ["Acme prices", "Bolt prices"]
    assert [hit.date for hit in result.evidence] == ["2025-03-03"]


@pytest.mark.parametrize(("group", "most"), [(web, 220), (finance, 380), (competitors, 380)])
def test_schemas_stay_lean(world, files, group, most):
    settings = Settings(**files | world.settings)

    schemas = [[t.name, t.description, t.parameters] for t in group.tools(settings, Library(settings))]

    assert len(json.dumps(schemas)) / 4 <= most
