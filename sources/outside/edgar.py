"""A client for SEC EDGAR: who a company is, what it has filed, and the figures in its filings."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from urllib.parse import quote

from filelock import FileLock
from pydantic import AliasPath, BaseModel, Field

from ...config.outside import service_url
from ...config.settings import Settings
from ...schema.errors import ToolError
from .download import Reply, ServiceUnavailable, download
from .xbrl import Accounts, CompanyFacts

SERVICE = "SEC EDGAR"
_PAUSE = 0.125
"""Seconds between requests. The SEC allows ten a second."""
_CACHE_SECONDS = 900
_LEGAL_FORMS = re.compile(
    r"^the |( (inc|incorporated|corp|corporation|co|company|ltd|limited|plc|llc|lp|sa|nv|ag|se|and))+$"
)


class Company(BaseModel):
    cik: int = Field(validation_alias="cik_str")
    ticker: str = ""
    title: str

    def __str__(self) -> str:
        return f"{self.title} ({self.ticker})" if self.ticker else self.title


@dataclass(frozen=True)
class Filing:
    form: str
    filed: str
    period: str
    url: str


class _Filings(BaseModel):
    form: list[str]
    filingDate: list[str]
    reportDate: list[str]
    accessionNumber: list[str]
    primaryDocument: list[str]


class _OlderFilings(BaseModel):
    name: str
    filingFrom: date


class _Submissions(BaseModel):
    name: str
    recent: _Filings = Field(validation_alias=AliasPath("filings", "recent"))
    older: list[_OlderFilings] = Field([], validation_alias=AliasPath("filings", "files"))


def wait_for_sec(settings: Settings) -> dict[str, str]:
    """Wait until the SEC's rules allow a request, and return the headers that they ask for."""
    if not settings.sec_contact:
        raise ServiceUnavailable(
            SERVICE, "wasn't asked, because it wants a contact: set VMAO_SEC_CONTACT to your name and e-mail address"
        )
    settings.home.mkdir(parents=True, exist_ok=True)
    # A file, because the limit is on all of a user's processes together, and each tool group can be one.
    with FileLock(settings.home / "sec.lock"):
        time.sleep(_PAUSE)
    return {"User-Agent": settings.sec_contact}


class Edgar:
    """The client, which keeps recent replies. Its methods raise `ServiceUnavailable` if the SEC gives no answer."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._www = service_url(settings, "sec", "https://www.sec.gov")
        self._data = service_url(settings, "sec_data", "https://data.sec.gov")
        self._recent = lru_cache(maxsize=12)(self._download)

    def get(self, url: str) -> Reply:
        return self._recent(url, time.monotonic() // _CACHE_SECONDS)

    def _download(self, url: str, _age: float) -> Reply:
        return download(SERVICE, url, self._settings, headers=wait_for_sec(self._settings))

    def company(self, name: str) -> Company:
        """Return the company with this ticker, name or CIK. Raises `ToolError` unless exactly one fits."""
        if number := re.fullmatch(r"(?:CIK\s*)?([0-9]{1,10})", name.strip(), re.IGNORECASE):
            cik = int(number[1])
            return Company.model_validate({"cik_str": cik, "title": self._submissions(cik).name})
        if not (listed := self.get(f"{self._www}/files/company_tickers.json").parsed(dict[str, Company])):
            raise ServiceUnavailable(SERVICE, "sent an empty list of companies")
        return _identify(name.strip(), list(listed.values()))

    def _submissions(self, cik: int) -> _Submissions:
        return self.get(self.submissions_url(cik)).parsed(_Submissions)

    def submissions_url(self, cik: int) -> str:
        return f"{self._data}/submissions/CIK{cik:010}.json"

    def accounts(self, company: Company) -> Accounts:
        """Download the figures that the company has filed."""
        url = f"{self._data}/api/xbrl/companyfacts/CIK{company.cik:010}.json"
        return Accounts(str(company), url, self.get(url).parsed(CompanyFacts))

    def filings(self, company: Company, forms: tuple[str, ...], until: date | None = None) -> Iterator[Filing]:
        """Yield the company's filings on these forms, with their amendments, newest first."""
        until = until or date.max
        for page in self._pages(company, until):
            columns = (page.form, page.filingDate, page.reportDate, page.accessionNumber, page.primaryDocument)
            for form, filed, period, number, document in zip(*columns, strict=False):
                if filed <= until.isoformat() and {form, form.removesuffix("/A")} & set(forms):
                    path = f"{number.replace('-', '')}/{document}" if document else f"{number}.txt"
                    yield Filing(form, filed, period, f"{self._www}/Archives/edgar/data/{company.cik}/{quote(path)}")

    def _pages(self, company: Company, until: date) -> Iterator[_Filings]:
        history = self._submissions(company.cik)
        yield history.recent
        for older in sorted(history.older, key=lambda older: older.filingFrom, reverse=True):
            if older.filingFrom <= until:
                yield self.get(f"{self._data}/submissions/{quote(older.name)}").parsed(_Filings)


def _identify(name: str, listed: list[Company]) -> Company:
    symbol, plain = name.upper().replace(".", "-"), _plain_name(name)
    by_ticker = next((company for company in listed if company.ticker == symbol), None)
    # A company is listed once for each class of its shares, the main one first.
    names = [(_plain_name(company.title), company) for company in listed]
    exact = {c.cik: c for title, c in reversed(names) if title.replace(" ", "") == plain.replace(" ", "")}
    named = exact or {c.cik: c for title, c in reversed(names) if title.startswith(f"{plain} ")}
    if by_ticker and (by_ticker.cik in named or not named):
        return by_ticker
    # "Ford" is a name. FORD and HP are names too, and other companies' tickers. A letter or two begins many a name.
    if by_ticker and name.isupper():
        if not exact and len(plain) <= 2:
            return by_ticker
        both = "; ".join(f"{company}, CIK {company.cik}" for company in [by_ticker, *reversed(named.values())][:6])
        raise ToolError(f"{name!r} is one company's ticker and another's name. Give the CIK of the one meant: {both}.")
    if len(named) == 1:
        return named.popitem()[1]
    main = dict(reversed(names))
    near = [*reversed(named.values())] or [
        *(company for title, company in names if plain and plain.replace(" ", "") in title.split()),
        *(main[title] for title in get_close_matches(plain, main, cutoff=0.75)),
    ]
    listing = "; ".join(list({company.cik: str(main[_plain_name(company.title)]) for company in near}.values())[:6])
    choices = f" Give the ticker if it is one of: {listing}." if near else ""
    problem = "Several companies match" if named else "No company in the SEC's list of tickers matches"
    raise ToolError(f"{problem} {name!r}.{choices} One that is no longer listed needs its CIK.")


@lru_cache(maxsize=20_000)
def _plain_name(name: str) -> str:
    """`name` without punctuation, legal form, or the state that EDGAR adds, as in "COSTCO WHOLESALE CORP /NEW"."""
    bare = re.sub(r"\s*[/\\]\w{2,3}[/\\]?\s*$|['’]|(?<=\b\w)\.", "", name.lower()).replace("&", " and ")
    return _LEGAL_FORMS.sub("", " ".join(re.findall(r"\w+", bare)))
