"""Peers, benchmarks, shares and news: from the user's files, and from the web and EDGAR when they are on."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from ..config.settings import Settings, has_documents
from ..schema.errors import ToolError
from ..schema.evidence import Evidence
from ..sources.documents.library import Library
from ..sources.outside import websearch
from ..sources.outside.edgar import Edgar
from ..sources.outside.webpage import best_matches
from ..sources.outside.xbrl import Accounts
from ..sources.tables.inventory import schema, tables_in
from ..sources.tables.query.database import Database
from .filers import latest_year, side_by_side
from .finance import ANNUAL_REPORTS, filing_text
from .positions import positions
from .results import tabulated
from .tool import GroupOff, Tool, ToolResult, tool
from .web import Words

Names = Annotated[list[Words], Field(min_length=1, max_length=8)]
_RIVALRY = "competitors compete competition rivals peers"


def tools(settings: Settings, library: Library) -> list[Tool]:
    if not (has_documents(settings) or settings.web):
        raise GroupOff("there is nothing to compare from: give --docs or --web")
    tables, edgar = tables_in(library, settings), Edgar(settings)
    database = Database(tables, settings)
    tables_note = f"Tables for rank_peers:\n{schema(tables)}" if tables else ""

    def find_peers(company: Words) -> ToolResult:
        """Find whom a company competes with, and list the user's tables."""
        found = _Findings(settings, library, notes=[tables_note])
        found.search_documents(f"{company} {_RIVALRY}", 3)
        if settings.web:
            with found.noting_failure():
                filer = edgar.company(company)
                reports = (filing for filing in edgar.filings(filer, ANNUAL_REPORTS) if filing.form in ANNUAL_REPORTS)
                if report := next(reports, None):
                    found.evidence += best_matches(filing_text(edgar, filer, report, settings), _RIVALRY, 2)
            found.search_web(f"{company} competitors", 3)
        return found.result()

    def compare_companies(companies: Names, metrics: Names, year: int | None = None) -> ToolResult:
        """Put companies side by side for a calendar year. With the web on, SEC filers come ranked, with growth and
        margins (metrics: revenue, gross_profit, operating_income, net_income, XBRL tags). The rest is looked up
        in the documents."""
        found = _Findings(settings, library)
        filers: dict[str, Accounts] = {}
        for name in companies if settings.web else ():
            with found.noting_failure():
                filers[name] = edgar.accounts(filer := edgar.company(name))
                if name.upper() != filer.ticker:
                    found.notes.append(f"{name} is taken to be {filer}.")
        distinct = list({accounts.url: accounts for accounts in filers.values()}.values())
        compared = year or latest_year(distinct, metrics)
        for metric in dict.fromkeys(metrics):
            evidence, lacking = side_by_side(distinct, metric, compared or 0)
            found.evidence += evidence
            for unfiled in lacking:
                found.notes.append(f"EDGAR has no {metric} of {unfiled.company} for {compared or 'any year'}.")
            for name in companies:
                if name not in filers or filers[name] in lacking:
                    found.search_documents(f"{name} {metric.replace('_', ' ')} {compared or ''}", 2)
        return found.result()

    def rank_peers(sql: str, share: bool = False) -> ToolResult:
        """Position companies in the user's tables: rank and gap to the others' median, or with `share`, market share,
        its change and HHI. sql (DuckDB) selects company, optionally a column named period (in time order), then
        measures."""
        try:
            result = database.query(sql)
        except ToolError as error:
            # The agent may have no other way to learn the tables' names.
            raise error if error.kind != "invalid_parameters" else ToolError(f"{error} {tables_note}") from None
        return tabulated(result.read, *positions(result, share))

    def competitor_news(companies: Names, topic: str = "", within: websearch.Recency = "month") -> ToolResult:
        """Each company's recent moves, from the documents and, with the web on, the news."""
        found = _Findings(settings, library)
        for name in dict.fromkeys(companies):
            found.search_documents(f"{name} {topic or 'announced launched acquired price'}", 2)
            if settings.web:
                found.search_web(f"{name} {topic}".strip(), 3, within)
        return found.result()

    return [*map(tool, (find_peers, compare_companies, *([rank_peers] if tables else []), competitor_news))]


@dataclass
class _Findings:
    """What several sources gave to one call. One that fails costs a warning, and not the others' evidence."""

    settings: Settings
    library: Library
    evidence: list[Evidence] = field(default_factory=list[Evidence])
    notes: list[str] = field(default_factory=list[str])
    warnings: list[str] = field(default_factory=list[str])

    @contextmanager
    def noting_failure(self) -> Generator[None]:
        try:
            yield
        except ToolError as error:
            (self.warnings if error.kind == "integration" else self.notes).append(str(error))

    def search_documents(self, query: str, k: int) -> None:
        if has_documents(self.settings):
            found = self.library.find(query, k)
            self.evidence += found.evidence
            self.warnings += found.warnings

    def search_web(self, query: str, k: int, news_within: websearch.Recency | None = None) -> None:
        with self.noting_failure():
            hits, warnings = websearch.search(query, self.settings, news=bool(news_within), recency=news_within, k=k)
            self.evidence += hits
            self.warnings += warnings

    def result(self) -> ToolResult:
        warnings = tuple(dict.fromkeys(self.warnings))
        if warnings and not self.evidence:
            raise ToolError(" ".join(warnings), "integration")
        evidence = tuple({item.id: item for item in self.evidence}.values())
        note = "\n".join(filter(None, (*([] if evidence else ["Nothing found."]), *warnings, *self.notes)))
        return ToolResult(evidence=evidence, note=note, warnings=warnings)
