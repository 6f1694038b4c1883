"""Daily prices from Yahoo Finance's chart service, through yfinance's client: Yahoo blocks a plain one."""

import logging
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit
from zoneinfo import ZoneInfo

from pydantic import AliasPath, BaseModel, Field

from ...config.extras import install_hint
from ...config.outside import service_url
from ...config.settings import Settings
from ...schema.errors import ToolError
from .download import Reply, ServiceUnavailable, check_status

logger = logging.getLogger(__name__)

SERVICE = "Yahoo Finance"
_DAY = 86_400
_Column = list[float | None]


class Bar(NamedTuple):
    day: date
    high: float
    low: float
    close: float
    """Adjusted for splits, as the high and low are."""
    adjusted: float | None = None
    """Adjusted for dividends too."""
    volume: float | None = None


@dataclass(frozen=True)
class History:
    name: str
    currency: str
    url: str
    bars: list[Bar]
    """Oldest first, and never empty."""
    price: float | None
    priced_at: datetime | None
    unfinished: bool
    """Whether the last bar is of a day that is still trading."""


class _Meta(BaseModel):
    symbol: str
    longName: str | None = None
    currency: str | None = None
    exchangeTimezoneName: ZoneInfo
    regularMarketPrice: float | None = None
    regularMarketTime: int | None = None
    opens: int = Field(0, validation_alias=AliasPath("currentTradingPeriod", "regular", "start"))
    closes: int = Field(0, validation_alias=AliasPath("currentTradingPeriod", "regular", "end"))


class _Chart(BaseModel):
    meta: _Meta
    timestamp: list[int] = []
    quote: dict[str, _Column] = Field(validation_alias=AliasPath("indicators", "quote", 0))
    adjusted: _Column = Field([], validation_alias=AliasPath("indicators", "adjclose", 0, "adjclose"))


class _ChartReply(BaseModel):
    charts: list[_Chart] | None = Field(validation_alias=AliasPath("chart", "result"))


def history(symbol: str, start: date, end: date, settings: Settings) -> History:
    """Return the trading days from `start` to `end`, both included. Raises `ToolError` if there are none."""
    if not re.fullmatch(r"\^?[A-Z0-9][A-Z0-9.=&-]{0,19}", symbol := symbol.strip().upper()):
        raise ToolError("Give a ticker as Yahoo Finance writes it, such as MSFT, BRK-B, SAP.DE or ^GSPC.")
    if start > end:
        raise ToolError("The start is after the end, or in the future.")
    # A day more at each end, since the exchange's time zone isn't known until it answers.
    first, last = ((day - date(1970, 1, 1)).days * _DAY for day in (start, end))
    span = {"period1": first - _DAY, "period2": last + 2 * _DAY, "interval": "1d"}
    try:
        charts = _download_chart(symbol, span, settings).parsed(_ChartReply).charts
    except ServiceUnavailable as error:
        if error.status in (400, 404):
            raise ToolError(f"{SERVICE} has no {symbol} for these dates. It may be mistyped or delisted.") from None
        raise
    if not charts or not (bars := [bar for bar in _bars(charts[0]) if start <= bar.day <= end]):
        raise ServiceUnavailable(SERVICE, "sent an empty reply for the dates asked for")
    meta = charts[0].meta
    traded = meta.regularMarketTime
    priced_at = datetime.fromtimestamp(traded, meta.exchangeTimezoneName) if traded else None
    trading = traded and meta.opens <= traded and datetime.now(UTC).timestamp() < meta.closes
    return History(
        name=f"{meta.longName} ({meta.symbol})" if meta.longName else meta.symbol,
        currency={"GBp": "pence (GBp)", None: "an unstated currency"}.get(meta.currency, str(meta.currency)),
        url=f"https://finance.yahoo.com/quote/{quote(meta.symbol)}/history/",
        bars=bars,
        price=meta.regularMarketPrice,
        priced_at=priced_at,
        unfinished=bool(trading and priced_at and priced_at.date() == bars[-1].day),
    )


def _download_chart(symbol: str, span: dict[str, Any], settings: Settings) -> Reply:
    if remedy := install_hint("web"):
        raise ServiceUnavailable(SERVICE, f"needs {remedy}")
    from curl_cffi.requests import exceptions
    from yfinance.exceptions import YFException, YFRateLimitError

    client = _client(service_url(settings, "prices", ""))
    try:
        # `Ticker.history` would report a blocked request as a ticker that may be delisted.
        url = f"https://query2.finance.yahoo.com/v8/finance/chart/{quote(symbol)}"
        response = client.get(url, span, timeout=settings.web_timeout)
    except YFRateLimitError:
        raise ServiceUnavailable(SERVICE, "throttled the request", 429) from None
    except exceptions.Timeout:
        raise ServiceUnavailable(SERVICE, f"didn't answer within {settings.web_timeout:g} seconds") from None
    except exceptions.ConnectionError:
        raise ServiceUnavailable(SERVICE, "can't be reached") from None
    except (exceptions.RequestException, YFException) as error:
        raise ServiceUnavailable(SERVICE, f"failed ({type(error).__name__})") from None
    logger.info("%s answered with HTTP %d", SERVICE, response.status_code)
    check_status(SERVICE, response.status_code)
    return Reply(SERVICE, response.content)


@cache
def _client(mirror: str) -> Any:
    """A client that keeps Yahoo's cookie and crumb. With a `mirror`, every request goes there instead."""
    from curl_cffi.requests import Session
    from yfinance.data import YfData

    class Mirrored(Session[Any]):
        def request(self, method: Any, url: str, *arguments: Any, **options: Any) -> Any:
            place = urlsplit(url)._replace(scheme="", netloc="").geturl()
            return super().request(method, mirror + place, *arguments, **options)  # pyright: ignore[reportUnknownMemberType]

    class OwnClient(YfData):
        """yfinance keeps one client of each class, and the program around vmao may be using its own."""

    return OwnClient(Mirrored(impersonate="chrome") if mirror else None)


def _bars(chart: _Chart) -> list[Bar]:
    columns = [chart.quote.get(name, []) for name in ("high", "low", "close", "volume")]
    # By day, because the current one is sometimes sent twice. A day with no trade has nulls.
    bars: dict[date, Bar] = {}
    for stamp, high, low, close, volume, adjusted in zip_longest(chart.timestamp, *columns, chart.adjusted):
        if stamp is not None and close:
            day = datetime.fromtimestamp(stamp, chart.meta.exchangeTimezoneName).date()
            bars[day] = Bar(day, high or close, low or close, close, adjusted, volume)
    return sorted(bars.values())
