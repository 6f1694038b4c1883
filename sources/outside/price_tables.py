"""Turns a price history into evidence: the quote, the closes, and the indicators computed from them."""

from collections.abc import Callable
from datetime import date, timedelta

from ...schema.evidence import Evidence
from . import indicators
from .fundamentals import table
from .prices import SERVICE, Bar, History

_ROWS = 40
_SPANS: dict[str, Callable[[date], object]] = {
    "day": lambda day: day,
    "week": lambda day: day.isocalendar()[:2],
    "month": lambda day: (day.year, day.month),
    "quarter": lambda day: (day.year, (day.month - 1) // 3),
    "year": lambda day: day.year,
}


def quote(history: History) -> tuple[Evidence, ...]:
    """Return the latest trade as evidence, if the history has one."""
    if history.price is None or history.priced_at is None:
        return ()
    when = f"{history.priced_at:%Y-%m-%d %H:%M %Z}"
    text = f"{history.name} last traded at {_price(history.price)} {history.currency} on {when}."
    return (_evidence(history, "quote", text, history.priced_at.date()),)


def price_table(history: History) -> Evidence:
    """Return the closes as evidence: every day's, or as many periods' ends as make a readable table."""
    bars = history.bars
    ends = {span: list({key(bar.day): bar for bar in bars}.values()) for span, key in _SPANS.items()}
    span = next((span for span in ends if len(ends[span]) <= _ROWS), "year")
    lowest, highest = (pick(bars, key=lambda bar: bar.close) for pick in (min, max))
    notes = {lowest: "lowest close", highest: "highest close"} if span != "day" else {}
    if history.unfinished:
        notes[bars[-1]] = "still trading: not a close"
    rows: list[tuple[object, ...]] = []
    for bar in sorted({bars[0], *ends[span], *notes}):
        volume = "n/a" if bar.volume is None else f"{bar.volume:,.0f}"
        rows.append((bar.day, _price(bar.close), _price(bar.adjusted), volume, notes.get(bar, "")))
    thinned = "" if span == "day" else f" The first day, and the last of each {span}."
    title = f"Prices in {history.currency} per share, adjusted for splits.{thinned}"
    text = table(title, ("Date", "Close", "Close adjusted for dividends", "Day's volume", "Note"), rows)
    return _evidence(history, "daily closes", text, bars[-1].day)


def indicator_table(history: History) -> Evidence:
    """Return the technical indicators at the last close as evidence."""
    # A day that is still trading has no close.
    bars = history.bars[:-1] if history.unfinished and len(history.bars) > 1 else history.bars
    closes, last = [bar.close for bar in bars], bars[-1]
    line, signal, histogram = indicators.macd(closes)
    lower, upper = indicators.bollinger(closes)
    values = {
        "Close": _price(last.close),
        **{f"{days}-day simple moving average": _price(indicators.sma(closes, days)) for days in (20, 50, 200)},
        **{f"{days}-day exponential moving average": _price(indicators.ema(closes, days)) for days in (12, 26)},
        "14-day RSI (Wilder)": _fixed(indicators.rsi(closes)),
        "MACD (12, 26)": _price(line),
        "MACD 9-day signal": _price(signal),
        "MACD histogram": _price(histogram),
        "20-day Bollinger band, lower (2 deviations)": _price(lower),
        "20-day Bollinger band, upper (2 deviations)": _price(upper),
        "14-day average true range": _price(indicators.atr(bars)),
        **_over_a_year(bars),
    }
    title = f"At the close of {last.day}. Prices in {history.currency} per share. n/a: too short a history."
    days = f"{len(bars)} daily prices, {bars[0].day} to {last.day}"
    basis = f"Computed from {days}, adjusted for splits but not dividends"
    text = table(title, ("Indicator", "Value"), values.items())
    return _evidence(history, "technical indicators", text, last.day, basis)


def _over_a_year(bars: list[Bar]) -> dict[str, str]:
    year_ago = bars[-1].day - timedelta(weeks=52)
    if not (before := [bar for bar in bars if bar.day <= year_ago]):
        return {"52-week range, return, volatility and drawdown": "n/a"}
    year = bars[len(before) :]
    closes = [bar.close for bar in (before[-1], *year)]
    return {
        "52-week high": _price(max(bar.high for bar in year)),
        "52-week low": _price(min(bar.low for bar in year)),
        "52-week price return": _fixed(100 * (closes[-1] / closes[0] - 1), "%"),
        "52-week volatility, annualised": _fixed(indicators.volatility(closes), "%"),
        "52-week maximum drawdown": _fixed(indicators.drawdown(closes), "%"),
    }


def _evidence(history: History, locator: str, text: str, day: date, computed: str | None = None) -> Evidence:
    return Evidence(
        kind="tool" if computed else "passage",
        source=f"{SERVICE}: {history.name}",
        locator=locator,
        text=text,
        url=history.url,
        date=str(day),
        expression=computed,
    )


def _price(value: float | None) -> str:
    # Yahoo sends 187.44 as 187.44000244140625. Exchange rates and penny shares need four places.
    return f"{value:,.4f}".removesuffix("00") if value is not None and abs(value) < 10 else _fixed(value)


def _fixed(value: float | None, unit: str = "") -> str:
    return "n/a" if value is None else f"{value:,.2f}{unit}"
