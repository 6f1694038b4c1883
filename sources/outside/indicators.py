"""Technical indicators on the last day of a price history. Each is None when the history is too short for it."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean, pstdev, stdev

from .prices import Bar

Values = Sequence[float]
TRADING_DAYS = 252


def sma(closes: Values, days: int) -> float | None:
    return fmean(closes[-days:]) if len(closes) >= days else None


def ema(closes: Values, days: int) -> float | None:
    return _last(_exponential(closes, days))


def rsi(closes: Values, days: int = 14) -> float | None:
    changes = [after - before for before, after in pairwise(closes)]
    gain, loss = (_wilder([max(sign * change, 0) for change in changes], days) for sign in (1, -1))
    if gain is None or loss is None:
        return None
    return 100 * gain / (gain + loss) if gain + loss else 50


def macd(closes: Values) -> tuple[float | None, float | None, float | None]:
    """Return the MACD line (12 and 26 days), its signal (9 days), and their difference."""
    line = [fast - slow for fast, slow in zip(_exponential(closes, 12)[14:], _exponential(closes, 26), strict=True)]
    signal = ema(line, 9)
    return _last(line), signal, None if signal is None else line[-1] - signal


def bollinger(closes: Values, days: int = 20) -> tuple[float | None, float | None]:
    """Return the lower and upper band, two population standard deviations from the mean."""
    if (middle := sma(closes, days)) is None:
        return None, None
    width = 2 * pstdev(closes[-days:])
    return middle - width, middle + width


def atr(bars: Sequence[Bar], days: int = 14) -> float | None:
    return _wilder([max(bar.high, before.close) - min(bar.low, before.close) for before, bar in pairwise(bars)], days)


def volatility(closes: Values) -> float | None:
    """Return the sample standard deviation of daily log returns, in percent a year."""
    if len(closes) < 3 or min(closes) <= 0:
        return None
    return 100 * stdev(math.log(after / before) for before, after in pairwise(closes)) * math.sqrt(TRADING_DAYS)


def drawdown(closes: Values) -> float | None:
    """Return the deepest fall from an earlier peak, in percent."""
    if len(closes) < 2 or min(closes) <= 0:
        return None
    return 100 * max(1 - close / peak for close, peak in zip(closes, accumulate(closes, max), strict=True))


def _exponential(values: Values, days: int) -> list[float]:
    return _smoothed(values, days, 2 / (days + 1))


def _wilder(values: Values, days: int) -> float | None:
    return _last(_smoothed(values, days, 1 / days))


def _smoothed(values: Values, days: int, weight: float) -> list[float]:
    """A running average that starts from the plain mean of the first `days`."""
    if len(values) < days:
        return []
    return list(accumulate(values[days:], lambda mean, new: mean + weight * (new - mean), initial=fmean(values[:days])))


def _last(values: Values) -> float | None:
    return values[-1] if values else None
