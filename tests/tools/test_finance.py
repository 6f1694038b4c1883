import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
import yfinance
from mcp_servers import reserved_port
from outside import CONTACT, CRUMB, TICKERS, Outside, Page, chart, fact, filings, weekdays, years

import vmao
from vmao.config.settings import Settings
from vmao.schema.errors import ToolError
from vmao.sources.documents.library import Library
from vmao.sources.outside import edgar
from vmao.tools import finance

M = 10**6
# A retailer, which names each year for the calendar year in which it starts.
FY22, FY23, FY24 = ("2022-01-30", "2023-01-28"), ("2023-01-29", "2024-02-03"), ("2024-02-04", "2025-02-01")
K23, K24 = ("10-K", "2024-03-20", 2023, "FY"), ("10-K", "2025-03-20", 2024, "FY")
Q1, Q2, Q3 = (("10-Q", f"2024-{month:02}-10", 2024, f"Q{n}") for n, month in enumerate((6, 9, 12), 1))
TO_DATE = [
    fact(FY24[0], end, value * M, filing)
    for end, value, filing in [
        ("2024-05-04", 20, Q1),
        ("2024-08-03", 50, Q2),
        ("2024-11-02", 90, Q3),
        (FY24[1], 140, K24),
    ]
]
ACME_PRICES = "/prices/v8/finance/chart/ACME"


@pytest.fixture
def world():
    with Outside() as world:
        yield world


@pytest.fixture(autouse=True, scope="module")
def own_cookies(tmp_path_factory):
    yfinance.set_tz_cache_location(str(tmp_path_factory.mktemp("yahoo")))


@pytest.fixture(autouse=True)
def pause(monkeypatch):
    """The stand-in needs no rest between requests. Gives the real pause."""
    real = edgar._PAUSE
    monkeypatch.setattr(edgar, "_PAUSE", 0)
    return real


def shop(world, metric="revenue", quarterly=False, **tags):
    world.lists(3, "SHOP", "Shop Co", **tags)
    return world.call(finance, "sec_financials", company="SHOP", metrics=[metric], quarterly=quarterly).evidence[0]


def rows(evidence):
    return evidence.text.splitlines()[2:]


def values(evidence):
    return {row.split(" | ")[0]: row.split(" | ")[2] for row in rows(evidence)}


def test_a_comparative_figure_keeps_its_own_year_and_not_its_filings(world):
    revenue = [
        fact(*FY22, 100 * M, K23),
        fact(*FY23, 110 * M, K23),
        fact(*FY23, 110 * M, K24),
        fact(*FY24, 140_500_000, K24),
    ]

    assert shop(world, Revenues=revenue).text.splitlines() == [
        "In millions of USD",
        "Fiscal period | Ended | Revenue | Source | Note",
        "FY2022 | 2023-01-28 | 100 | 10-K filed 2024-03-20 |",
        "FY2023 | 2024-02-03 | 110 | 10-K filed 2025-03-20 | 53 weeks",
        "FY2024 | 2025-02-01 | 140.5 | 10-K filed 2025-03-20 |",
    ]


@pytest.mark.parametrize(
    ("first", "last", "restated"),
    [
        (110 * M, 104 * M, True),
        (110_449_000, 110_400_000, False),
        (110_506_000, 110_400_000, False),
        (20_900_000, 20 * M, True),
        (110_449_000, 110_448_000, True),
    ],
)
def test_a_restatement_is_marked_but_a_change_of_rounding_is_not(world, first, last, restated):
    found = shop(world, Revenues=[fact(*FY23, last, K24), fact(*FY23, first, K23), fact(*FY24, 140 * M, K24)])

    assert values(found)["FY2023"] == f"{last / M:g}"
    assert (f"restated: was {first / M:g} in the 10-K filed 2024-03-20" in rows(found)[0]) is restated


def test_a_figure_restated_under_a_new_tag_replaces_the_old(world):
    found = shop(
        world,
        Revenues=[fact(*FY22, 100 * M, K23), fact(*FY23, 110 * M, K23)],
        RevenueFromContractWithCustomerExcludingAssessedTax=[fact(*FY23, 105 * M, K24), fact(*FY24, 140 * M, K24)],
    )

    assert values(found) == {"FY2022": "100", "FY2023": "105", "FY2024": "140"}
    assert "tagged Revenues" in rows(found)[0]
    assert "restated: was 110" in rows(found)[1]


def test_a_later_mention_of_a_broader_measure_is_no_restatement(world):
    own = [fact(*FY23, 11 * M, K23), fact(*FY24, 14 * M, K24)]

    found = shop(world, "net income", NetIncomeLoss=own, ProfitLoss=[fact(*FY23, 12 * M, K24)])

    assert values(found) == {"FY2023": "11", "FY2024": "14"}
    assert "restated" not in found.text


def test_proxy_statements_and_trailing_years_are_not_annual_figures(world):
    others = [fact(*FY24, 141, ("DEF 14A", "2025-05-01", None, None)), fact("2023-10-29", "2024-11-02", 130 * M, Q3)]

    assert values(shop(world, Revenues=TO_DATE + others)) == {"FY2024": "140"}


def test_one_filing_tagged_with_the_wrong_year_is_outvoted(world):
    revenue = years(100, 110, 120, 130)
    revenue[-1]["fy"] = 2024

    assert values(shop(world, Revenues=revenue)) == {"FY2022": "100", "FY2023": "110", "FY2024": "120", "FY2025": "130"}


def test_quarters_that_are_filed_only_as_year_to_date_are_derived_and_say_so(world):
    found = shop(world, quarterly=True, Revenues=[*TO_DATE, fact("2024-05-05", "2024-08-03", 31 * M, Q2)])

    assert values(found) == {"Q1 FY2024": "20", "Q2 FY2024": "31", "Q3 FY2024": "40", "Q4 FY2024": "50"}
    assert rows(found)[-1].endswith("derived: year to date 140 less 90")
    assert found.kind == "tool"


def test_no_quarter_is_derived_across_a_restatement(world):
    amended = fact(*FY24, 100 * M, ("10-K/A", "2025-08-01", 2024, "FY"))

    assert "Q4 FY2024" not in values(shop(world, quarterly=True, Revenues=[*TO_DATE, amended]))


def test_figures_per_share_are_never_scaled_or_derived(world):
    per_share = {"USD/shares": [said | {"val": said["val"] / 10**8} for said in TO_DATE]}

    found = shop(world, "diluted_eps", quarterly=True, EarningsPerShareDiluted=per_share)

    assert found.text.startswith("In USD per share")
    assert values(found) == {"Q1 FY2024": "0.20"}


def test_a_balance_is_given_at_period_ends_alone(world):
    cash = [fact(None, day, n * M, K24) for day, n in [("2024-11-02", 30), (FY24[1], 40), ("2025-02-20", 99)]]

    assert values(shop(world, "cash", Revenues=TO_DATE, CashAndCashEquivalentsAtCarryingValue=cash)) == {"FY2024": "40"}


def test_a_foreign_filer_is_read_in_its_own_currency(world):
    report = ("20-F", "2025-04-01", 2024, "FY")
    units = {
        "USD": [fact(*FY24, 20 * M, report)],
        "JPY": [fact(*FY23, 2800 * M, report), fact(*FY24, 3000 * M, report)],
    }

    found = shop(world, Revenue=units)

    assert found.text.startswith("In millions of JPY")
    assert values(found) == {"FY2023": "2,800", "FY2024": "3,000"}


def test_the_claim_check_reads_a_row_with_its_unit(world):
    (found,) = world.call(finance, "sec_financials", company="Acme", metrics=["revenue"]).evidence

    def holds(amount):
        return vmao.check_claim(f"Revenue was {amount} in fiscal 2025.", passage=found.text, quote=rows(found)[-1]).ok

    assert holds("$1.2 billion")
    assert not holds("$1.2 million")
    assert not holds("$1.0 billion")


def test_a_missing_metric_names_the_nearest_tags_and_spares_the_rest(world):
    result = world.call(
        finance, "sec_financials", company="ACME", metrics=["revenue", "operating loss"], last_fiscal_year=2024
    )

    assert values(result.evidence[0]) == {"FY2023": "800", "FY2024": "1,000"}
    assert "nearest tags: OperatingIncomeLoss" in result.note


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("Drum", "DRM"),
        ("DRM", "DRM"),
        ("the acme corporation", "ACME"),
        ("brl.b", "BRL-B"),
        ("Barrel and Sons", "BRL-B"),
        ("CIK 2", "Bolt"),
    ],
)
def test_a_company_is_found_by_name_ticker_or_number(world, given, meant):
    for cik, ticker, name in [
        (3, "DRUM", "Percussion Inc"),
        (4, "DRM", "DRUM MOTOR CO"),
        (5, "BRL-B", "BARREL & SONS /DE/"),
    ]:
        world.lists(cik, ticker, name, Revenues=years(100))

    assert meant in world.call(finance, "sec_financials", company=given, metrics=["revenue"]).evidence[0].source


@pytest.mark.parametrize(
    ("given", "said"), [("Crate", r"Several .*\(CRA\).*\(CRB\)"), ("Acmee", r"No company .*\(ACME\)")]
)
def test_a_doubtful_name_is_not_guessed(world, given, said):
    world.lists(3, "CRA", "Crate Air Inc")
    world.lists(4, "CRB", "Crate Bank Inc")

    with pytest.raises(ToolError, match=said):
        world.call(finance, "sec_filings", company=given)


@pytest.mark.parametrize(
    ("given", "said"),
    [("HP", r"Helmerich.*CIK 3; HP INC \(HPQ\), CIK 4"), ("FORD", r"Forward.*CIK 5; FORD MOTOR CO \(F\), CIK 6")],
)
def test_a_ticker_that_is_another_companys_name_is_not_guessed(world, given, said):
    listed = {"HP": "Helmerich & Payne, Inc.", "HPQ": "HP INC", "FORD": "Forward Industries", "F": "FORD MOTOR CO"}
    for cik, (ticker, name) in enumerate([*listed.items(), ("FMC", "F M Crates")], 3):
        world.lists(cik, ticker, name)

    with pytest.raises(ToolError, match=said):
        world.call(finance, "sec_filings", company=given)

    for clear, meant in {"CIK 3": "Helmerich", "HP Inc": "(HPQ)", "HP INC": "(HPQ)", "F": "FORD MOTOR"}.items():
        assert meant in world.call(finance, "sec_filings", company=clear).evidence[0].source


def test_yahoo_is_asked_as_a_browser_with_its_cookie_and_crumb(world):
    quote, _ = world.call(finance, "share_prices", ticker="ACME").evidence

    (asked,) = world.asked(ACME_PRICES)
    assert "100.00 USD" in quote.text
    assert (asked.query["crumb"], asked.headers["Cookie"]) == (CRUMB, "A3=visitor")


def test_a_yahoo_that_is_away_or_silent_is_named(world):
    world.at[ACME_PRICES] = lambda request: (world.closing.wait(60), Page())[1]
    with pytest.raises(ToolError, match="Yahoo Finance didn't answer within"):
        world.call(finance, "share_prices", {"web_timeout": 0.5}, ticker="ACME")

    with reserved_port() as port, pytest.raises(ToolError, match="Yahoo Finance can't be reached"):
        world.call(finance, "share_prices", {"service_urls": {"prices": f"http://127.0.0.1:{port}"}}, ticker="ACME")


def test_without_a_contact_the_sec_is_not_asked(world):
    with pytest.raises(ToolError, match="set VMAO_SEC_CONTACT"):
        world.call(finance, "sec_filings", {"sec_contact": None}, company="ACME")
    assert world.requests == []


def test_parallel_callers_share_the_secs_ten_requests_a_second_and_name_the_contact(world, monkeypatch, pause):
    monkeypatch.setattr(edgar, "_PAUSE", pause)
    settings, began = Settings(**world.settings), time.monotonic()

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(edgar.wait_for_sec, [settings] * 5))

    assert time.monotonic() - began >= 0.5
    world.call(finance, "sec_filings", company="ACME")
    assert {request.headers["User-Agent"] for request in world.requests} == {CONTACT}


def test_a_reply_is_downloaded_once_for_several_calls(world):
    settings = Settings(**world.settings)
    financials = finance.tools(settings, Library(settings))[0]

    for metric in ("revenue", "operating_income"):
        financials.run({"company": "ACME", "metrics": [metric]}, {})

    assert len(world.requests) == 2


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (Page("", 403), "blocked"),
        (Page("", 429), "throttled"),
        (Page("<p>Wait"), "sent a reply that isn't"),
        (Page({}), "sent an empty"),
    ],
)
@pytest.mark.parametrize("service", ["SEC EDGAR", "Yahoo Finance"])
def test_a_failing_service_is_named(world, service, page, cause):
    world.at[TICKERS] = page
    world.at[ACME_PRICES] = Page({"chart": {"result": None}}) if page.body == {} else page
    name, key = ("sec_filings", "company") if service == "SEC EDGAR" else ("share_prices", "ticker")

    with pytest.raises(ToolError, match=f"{service} {cause}") as raised:
        world.call(finance, name, **{key: "ACME"})
    assert raised.value.kind == "integration"


def test_filings_reach_back_into_older_pages_and_the_report_is_read_not_its_amendment(world):
    history = world.at["/sec_data/submissions/CIK0000000001.json"].body["filings"]
    history["files"] = [{"name": "older.json", "filingFrom": "2010-01-01"}]
    older = [
        ("10-K/A", "2015-04-01", "2014-12-31", "1-15-2", "a.htm"),
        ("10-K", "2015-02-01", "2014-12-31", "1-15-1", "k.htm"),
    ]
    world.at["/sec_data/submissions/older.json"] = Page(filings(*older, ("8-K", "2015-01-05", "", "1-15-0", "e.htm")))
    world.at["/sec/Archives/edgar/data/1/1151/k.htm"] = Page("<p>We had 412 employees.")

    (index,) = world.call(finance, "sec_filings", company="ACME").evidence
    (read,) = world.call(finance, "sec_filings", company="ACME", filed_by="2016-01-01", query="employees").evidence

    assert [row.split(" | ")[0] for row in rows(index)] == ["10-K", "10-K/A", "10-K"]
    assert (read.text, read.date) == ("We had 412 employees.", "2015-02-01")
    assert read.source == "SEC EDGAR: Acme Corp (ACME), 10-K for the period ended 2014-12-31"


def test_closes_are_by_the_exchanges_day_without_blanks_or_repeats(world):
    days = [date(2025, 3, day) for day in (2, 3, 4, 5, 5, 6)]
    closes = [18.0, 187.44000244140625, None, 190.0, 191.0, 192.0]
    world.at[ACME_PRICES] = Page(chart("ACME", days, closes, exchangeTimezoneName="Australia/Sydney", currency="GBp"))

    (found,) = world.call(finance, "share_prices", ticker="acme", start="2025-03-04", end="2025-03-06").evidence

    assert [row.split(" | ")[:2] for row in rows(found)] == [["2025-03-04", "187.44"], ["2025-03-06", "191.00"]]
    assert found.text.startswith("Prices in pence")


def test_a_long_history_keeps_its_first_day_period_ends_and_extremes(world):
    days = weekdays(date(2025, 12, 31), 261)
    world.at[ACME_PRICES] = Page(chart("ACME", days, [90.0 if day == date(2025, 6, 11) else 50.0 for day in days]))

    (found,) = world.call(finance, "share_prices", ticker="ACME", start="2025-01-01", end="2025-12-31").evidence

    assert len(rows(found)) == 14
    assert "2025-06-11 | 90.00 | 90.00 | 1,000 | highest close" in rows(found)
    assert "2025-05-30 | 50.00 | 50.00 | 1,000 |" in rows(found)


def test_a_day_still_trading_is_no_close(world):
    days = weekdays(date(2025, 3, 7), 3)
    session = {"regular": {"start": 0, "end": 2**33}}
    world.at[ACME_PRICES] = Page(chart("ACME", days, [50.0, 51.0, 70.0], currentTradingPeriod=session))

    quote, closes = world.call(finance, "share_prices", ticker="ACME", start="2025-03-01").evidence
    (computed,) = world.call(finance, "price_indicators", ticker="ACME", on="2025-03-07").evidence

    assert quote.text == "ACME last traded at 70.00 USD on 2025-03-07 16:00 EST."
    assert rows(closes)[-1].endswith("still trading: not a close")
    assert {"Close | 51.00", "20-day simple moving average | n/a"} <= set(rows(computed))


def test_indicators_of_a_steady_rise_match_worked_values(world):
    (found,) = world.call(finance, "price_indicators", ticker="ACME").evidence

    # An average of n days lags a rise of 0.1 a day by 0.05 (n - 1). 52 weeks back is 260 trading days, at 74.
    assert {
        "200-day simple moving average | 90.05",
        "26-day exponential moving average | 98.75",
        "MACD (12, 26) | 0.70",
        "20-day Bollinger band, upper (2 deviations) | 100.20",
        "14-day average true range | 2.00",
        "52-week low | 73.10",
        "52-week price return | 35.14%",
    } <= set(rows(found))
    assert found.kind == "tool"
    assert found.expression.startswith("Computed from 300 daily prices")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"ticker": "../ACME"}, "Give a ticker"),
        ({"ticker": "NOPE"}, "mistyped or delisted"),
        ({"ticker": "ACME", "start": "2999-01-01"}, "future"),
    ],
)
def test_a_mistake_in_a_price_request_goes_back_to_the_model(world, arguments, said):
    with pytest.raises(ToolError, match=said) as raised:
        world.call(finance, "share_prices", **arguments)
    assert raised.value.kind == "invalid_parameters"
