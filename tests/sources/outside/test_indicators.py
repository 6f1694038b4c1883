from datetime import date

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vmao.sources.outside import indicators
from vmao.sources.outside.prices import Bar

# The usual teaching series for Wilder's RSI.
CLOSES = [44.34, 44.09, 44.15, 43.61, 44.33, 44.83, 45.1, 45.42, 45.84, 46.08, 45.89, 46.03, 45.61, 46.28, 46.28, 46]


def test_rsi_starts_from_plain_means_and_is_then_smoothed():
    # The first 14 changes gain 3.34 and lose 1.40. The next loses 0.28.
    assert indicators.rsi(CLOSES[:15]) == pytest.approx(100 * 3.34 / 4.74) == pytest.approx(70.46, abs=0.005)
    assert (
        indicators.rsi(CLOSES)
        == pytest.approx(100 * 3.34 * 13 / (4.74 * 13 + 0.28 * 14))
        == pytest.approx(66.25, abs=0.005)
    )


@pytest.mark.parametrize(("closes", "expected"), [(range(1, 20), 100), (range(20, 1, -1), 0), ([5] * 20, 50)])
def test_rsi_at_its_extremes(closes, expected):
    assert indicators.rsi(list(closes)) == expected


def test_averages_and_bands_match_worked_values():
    assert indicators.sma([9, 1, 2, 6], 3) == 3
    # From the mean of 2, 4 and 6, half way to 10, then half way to 3.
    assert indicators.ema([2, 4, 6, 10, 3], 3) == 5
    # A mean of 5 and a population deviation of 2.
    assert indicators.bollinger([99, 2, 4, 4, 4, 5, 5, 7, 9], 8) == (1, 9)


def test_true_range_counts_a_gap_from_the_last_close():
    bars = [Bar(date.min, *prices) for prices in [(11, 9, 10), (12, 10, 11), (17, 15, 16), (10, 8, 9)]]

    # Ranges of 2, 6 and 8: the mean of the first two, then half way to the third.
    assert indicators.atr(bars, 2) == 6


def test_risk_measures_match_worked_values():
    assert indicators.drawdown([80, 100, 120, 90, 130, 110]) == 25
    # Log returns of +0.09531 and -0.09531 have a sample deviation of 0.134789, and 252 has the root 15.8745.
    assert indicators.volatility([100, 110, 100]) == pytest.approx(213.97, abs=0.005)


@settings(max_examples=25)
@given(st.lists(st.floats(1, 1000), min_size=34, max_size=80))
def test_macd_agrees_with_pandas(closes):
    def average(series, days):
        seeded = series.iloc[days - 1 :].copy()
        seeded.iloc[0] = series.iloc[:days].mean()
        return seeded.ewm(span=days, adjust=False).mean()

    prices = pandas.Series(closes)
    line = (average(prices, 12) - average(prices, 26)).dropna()
    signal = average(line, 9).iloc[-1]

    assert indicators.macd(closes) == pytest.approx((line.iloc[-1], signal, line.iloc[-1] - signal), abs=1e-8)


def test_too_short_a_history_gives_no_value():
    assert indicators.sma(CLOSES, 17) is indicators.ema(CLOSES, 17) is indicators.rsi(CLOSES[:14]) is None
    assert indicators.macd(CLOSES) == (None, None, None)
    assert indicators.macd([5.0] * 33) == (0, None, None)
