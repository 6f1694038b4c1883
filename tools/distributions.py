"""The tails of Student's t and chi-square, written out because SciPy would add 100 MB for these alone."""

import math
from statistics import NormalDist

Z = NormalDist().inv_cdf(0.975)


def t_p_value(t: float, freedom: int) -> float:
    """Return the two-sided p-value, by the series for whole degrees of freedom (Abramowitz and Stegun 26.7.3-4)."""
    if freedom > 5_000:
        return math.erfc(abs(t) * (1 - 1 / (4 * freedom)) / math.sqrt(2 + t * t / freedom))
    angle = math.atan(abs(t) / math.sqrt(freedom))
    odd = freedom % 2
    term, total = math.cos(angle) ** odd, 0.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * total
    return max(1 - (2 / math.pi * (angle + inside) if odd else inside), 0.0)


def t_critical(freedom: int) -> float:
    """Return the half-width of a 95% interval, in standard errors."""
    low, high = 1.9, 13.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        low, high = (middle, high) if t_p_value(middle, freedom) > 0.05 else (low, middle)
    return low


def chi_square_p_value(statistic: float, freedom: int) -> float:
    if statistic <= 0:
        return 1.0
    half, odd = statistic / 2, freedom % 2
    powers = (n + odd / 2 for n in range(freedom // 2))
    terms = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(terms + odd * math.erfc(math.sqrt(half)), 1.0)
