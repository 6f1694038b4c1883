"""Whether a report states an expected fact.

This reads numbers for itself, so that a bug in the claim check can't also hide in the score.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

_POWERS = {
    **dict.fromkeys(("%", "percent", "per cent", "percentage point"), -2),
    **dict.fromkeys(("thousand", "k"), 3),
    **dict.fromkeys(("million", "mn", "mm", "m"), 6),
    **dict.fromkeys(("billion", "bn", "b"), 9),
    "trillion": 12,
}
_SCALE = "|".join(sorted(_POWERS, key=len, reverse=True))
_NUMBER = r"(?<![a-z\d])(?<!\d[.,])(\d+(?:,\d{3})*(?:\.\d+)?)"
_AMOUNT = re.compile(rf"{_NUMBER}(?:\)?(?: |-(?=[a-z]{{2}}))?({_SCALE})s?(?![a-z]))?")
_YEAR = re.compile(r"1\d{3}|20\d\d")


def found(wordings: Sequence[str], sentences: Iterable[str]) -> bool:
    """Whether one sentence holds all the words and figures of one of a fact's wordings. Signs are not compared."""
    return any(_holds(_plain(sentence), _plain(wording)) for sentence in sentences for wording in wordings)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _holds(sentence: str, wording: str) -> bool:
    figures = [_value(amount) for amount in _AMOUNT.finditer(wording) if _is_figure(amount)]
    words = re.findall(r"\w+", _AMOUNT.sub(lambda amount: " " if _is_figure(amount) else amount[0], wording))
    stated = [_value(amount) for amount in _AMOUNT.finditer(sentence)]
    return all(re.search(rf"(?<![a-z\d]){word}(?![a-z\d])", sentence) for word in words) and all(
        any(_agree(value, figure) for value in stated) for figure in figures
    )


def _is_figure(amount: re.Match[str]) -> bool:
    """Dates, ordinals and the numbers in names (10-K, 777X) are words, which can't be rounded."""
    return not _YEAR.fullmatch(amount[0]) and not re.match(r"-?[a-z]|, 20\d\d\b", amount.string[amount.end() :])


def _value(amount: re.Match[str]) -> Decimal:
    """A `Decimal` keeps the precision that the amount was written to."""
    return Decimal(amount[1].replace(",", "")).scaleb(_POWERS.get(amount[2], 0))


def _agree(stated: Decimal, expected: Decimal) -> bool:
    # "$1 million" is a true rounding of $811,351, but it takes two digits to give the reader a figure.
    forms = [form for form in (stated, stated.normalize()) if len(form.as_tuple().digits) > 1]
    return rounds(stated, to=expected) or any(rounds(expected, to=form) for form in forms)


def rounds(value: Decimal, *, to: Decimal) -> bool:
    """Whether `value` is `to` when rounded to as many digits."""
    return abs(value - to) * 2 <= Decimal(1).scaleb(int(to.as_tuple().exponent))


def figures_in(text: str) -> list[str]:
    """Return the figures of a reference answer, as facts."""
    return list(dict.fromkeys(amount[0] for amount in _AMOUNT.finditer(_plain(text)) if _is_figure(amount)))


def amounts_in(text: str) -> list[Decimal]:
    """Return the amounts of money in `text`: figures with a dollar sign, a scale, or the word dollars."""
    plain = re.sub(r"(?<![\w$.,])(?<!\$ )(?<!usd )3m\b", "", _plain(text))  # The company, not three million.
    return [
        _value(amount)
        for amount in _AMOUNT.finditer(plain)
        if _POWERS.get(amount[2], 0) > 0
        or re.search(r"(?:\$|usd) ?$", plain[: amount.start()])
        or re.match(r" (?:u\.?s\.? )?(?:dollars|usd)", plain[amount.end() :])
    ]


def states(amount: Decimal, value: float, tolerance: float = 0) -> bool:
    """Whether `amount` is within `tolerance` of `value`, or is `value` rounded to three digits or more."""
    exact = abs(Decimal(str(value)))
    return abs(amount - exact) <= tolerance or (len(amount.as_tuple().digits) > 2 and rounds(exact, to=amount))
