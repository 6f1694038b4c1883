"""Fundamentals and filings from SEC EDGAR, share prices, and technical indicators."""

from datetime import MAXYEAR, date, timedelta
from itertools import islice, pairwise
from typing import Annotated

from pydantic import Field

from ..config.settings import Settings
from ..schema.errors import ToolError
from ..schema.evidence import Evidence, derive_evidence
from ..sources.documents.library import Library
from ..sources.outside import prices, xbrl
from ..sources.outside.edgar import Company, Edgar, Filing
from ..sources.outside.fundamentals import metric_table, table
from ..sources.outside.price_tables import indicator_table, price_table, quote
from ..sources.outside.webpage import passages
from .tool import GroupOff, Tool, ToolResult, tool
from .web import WEB_OFF, Words, excerpt

ANNUAL_REPORTS = ("10-K", "20-F", "40-F")
_PERIODS = {False: 5, True: 8}
_FILINGS = 12
# Long enough for the 200-day mean, and for the running averages to forget where they began.
_WARM_UP = timedelta(days=730)


def tools(settings: Settings, library: Library) -> list[Tool]:
    if not settings.web:
        raise GroupOff(WEB_OFF)
    edgar = Edgar(settings)

    def sec_financials(
        company: Words,
        metrics: Annotated[list[Words], Field(min_length=1, description=f"{', '.join(xbrl.metrics())}, or XBRL tags")],
        quarterly: bool = False,
        last_fiscal_year: int | None = None,
    ) -> ToolResult:
        """An SEC filer's figures for 5 years or 8 quarters, as last restated. `company`: ticker or name."""
        accounts = edgar.accounts(edgar.company(company))
        found: list[Evidence] = []
        missing: list[str] = []
        for metric in dict.fromkeys(metrics):
            try:
                unit, figures = accounts.series(metric, quarterly=quarterly)
            except ToolError as error:
                missing.append(str(error))
                continue
            wanted = [f for f in figures if accounts.period(f.fact.end).year <= (last_fiscal_year or MAXYEAR)]
            if shown := wanted[-_PERIODS[quarterly] :]:
                found.append(metric_table(accounts, unit, shown, quarterly=quarterly))
                if any((b.fact.end - a.fact.end).days > (140 if quarterly else 400) for a, b in pairwise(shown)):
                    missing.append(f"{metric} skips periods that weren't filed and can't be derived.")
            else:
                first = f" Its first ended {figures[0].fact.end}." if figures else ""
                missing.append(f"{accounts.company} has filed no {metric} for those periods.{first}")
        if not found:
            raise ToolError(" ".join(missing))
        return ToolResult(evidence=tuple(found), note=" ".join(missing))

    def sec_filings(company: Words, form: str = "", filed_by: date | None = None, query: str = "") -> ToolResult:
        """List filings (default: annual reports). With `query`, search the newest one's text."""
        filer = edgar.company(company)
        filings = edgar.filings(filer, (form.strip().upper(),) if form.strip() else ANNUAL_REPORTS, filed_by)
        if query:
            # An amendment is mostly a few pages on one item, so it is read only when asked for.
            filings = (f for f in filings if form.upper().endswith("/A") or not f.form.endswith("/A"))
        if not (listed := list(islice(filings, 1 if query else _FILINGS))):
            raise ToolError(f"{filer} has no such filing. Forms are written like 10-K, 10-Q, 8-K or DEF 14A.")
        if query:
            return excerpt(filing_text(edgar, filer, listed[0], settings), query)
        text = table("Newest first", ("Form", "Filed", "Period", "URL"), (vars(f).values() for f in listed))
        index = Evidence(
            source=f"SEC EDGAR: {filer}", locator="filings", text=text, url=edgar.submissions_url(filer.cik)
        )
        return ToolResult(evidence=(index,))

    def share_prices(ticker: Words, start: date | None = None, end: date | None = None) -> ToolResult:
        """The latest quote, and closes from `start` (default: a month back) to `end`. Yahoo tickers."""
        last = _last_day(end)
        history = prices.history(ticker, start or last - timedelta(days=31), last, settings)
        return ToolResult(evidence=(*(() if end else quote(history)), price_table(history)))

    def price_indicators(ticker: Words, on: date | None = None) -> ToolResult:
        """Moving averages, RSI, MACD, Bollinger bands, ATR; 52-week range, return, volatility, drawdown."""
        last = _last_day(on)
        return ToolResult(evidence=(indicator_table(prices.history(ticker, last - _WARM_UP, last, settings)),))

    return [tool(sec_financials), tool(sec_filings), tool(share_prices), tool(price_indicators)]


def filing_text(edgar: Edgar, filer: Company, filing: Filing, settings: Settings) -> list[Evidence]:
    """Download a filing, and return its passages as evidence that names the company, form and period."""
    period = f" for the period ended {filing.period}" if filing.period else ""
    source = f"SEC EDGAR: {filer}, {filing.form}{period}"
    return [
        derive_evidence(p, source=source, date=filing.filed)
        for p in passages(filing.url, edgar.get(filing.url), settings)
    ]


def _last_day(given: date | None) -> date:
    # It is already tomorrow on some exchanges.
    tomorrow = date.today() + timedelta(days=1)
    if given and given.year < 1900:
        raise ToolError("There are no prices from before 1900.")
    return min(given or tomorrow, tomorrow)
