"""The words and signs that give a number its meaning, in lower case."""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Literal, TypeVar

T = TypeVar("T")
Rate = Literal["percent", "points", "basis points"]
Hedge = Literal["about", "over", "under"]


def _each(table: Mapping[T, str]) -> dict[str, T]:
    return {word.replace("_", " "): meaning for meaning, words in table.items() for word in words.split()}


def either(words: Iterable[str]) -> str:
    """Return a pattern for the longest of `words`, however spaced or hyphenated. Shared beginnings are tried once."""
    words = sorted(words)
    branches = [
        (r"[\s-]{0,3}" if first == " " else re.escape(first)) + either(word[1:] for word in group)
        for first, group in groupby(filter(None, words), key=lambda word: word[0])
    ]
    optional = "" in words
    if len(branches) < 2 and not (optional and branches):
        return "".join(branches)
    return f"(?:{'|'.join(branches)}){'?' * optional}"


def meaning(table: Mapping[str, T], written: str) -> T:
    """Return the entry of `table` for a text that `either(table)` has matched."""
    if (key := written.lower()) in table:
        return table[key]
    return next(value for word, value in table.items() if _squeeze(word) == _squeeze(written))


def scale_word(scale: int | None) -> str:
    """Return the word that follows a number of this scale, with its space: " million". Empty if there is none."""
    return f" {SCALE_NAMES[scale][:-1]}" if scale in SCALE_NAMES else ""


def _squeeze(words: str) -> str:
    return "".join(words.casefold().replace("-", " ").split())


SCALES = _each(
    {
        -2: "cent cents ¢ pence",
        3: "thousand thousands tsd tausend 千",
        4: "万",
        5: "lakh lakhs",
        6: "million millions mn mln mio millionen millones milioni miljoen 百万",
        7: "crore crores 千万",
        8: "億 亿",
        9: "billion billions bn bln mrd mia milliarde milliarden milliard milliards miliardi miljard 十億",
        12: "trillion trillions tn trn bio billionen 兆",
    }
)
SCALE_NAMES = {3: "thousands", 6: "millions", 9: "billions", 12: "trillions"}
LETTER_SCALES = {"k": 3, "m": 6, "mm": 6, "b": 9, "t": 12}

_RATES: dict[Rate, str] = {
    "percent": "% percent per_cent pct prozent pour_cent por_ciento per_cento procent パーセント",
    "points": "percentage_point percentage_points percent_points %_points %_point point points pp ppt ppts pt pts "
    "prozentpunkt prozentpunkte prozentpunkten %_punkte punkte ポイント %ポイント パーセントポイント",
    "basis points": "basis_point basis_points bp bps basispunkt basispunkte basispunkten ベーシスポイント",
}
RATES = _each(_RATES)

_CURRENCIES = {
    "USD CAD AUD NZD SGD HKD TWD MXN": "$ dollar dollars ドル",
    "USD": "us$ u.s._$ usd us_dollar us_dollars u.s._dollars 米ドル",
    "CAD": "c$ ca$ cad canadian_dollars",
    "AUD": "a$ au$ aud australian_dollars",
    "NZD": "nz$ nzd",
    "SGD": "s$ sgd",
    "HKD": "hk$ hkd",
    "TWD": "nt$ twd",
    "MXN": "mxn",
    "BRL": "r$ brl",
    "EUR": "€ eur euro euros ユーロ",
    "GBP": "£ gbp sterling pounds_sterling ポンド",
    "JPY CNY": "¥",
    "JPY": "jpy yen 円",
    "CNY": "cny rmb yuan renminbi 人民元",
    "CHF": "chf franken swiss_francs",
    "INR": "₹ inr rupees",
    "KRW": "₩ krw",
    "SEK": "sek",
    "NOK": "nok",
    "DKK": "dkk",
}
CURRENCIES = _each({frozenset(codes.split()): words for codes, words in _CURRENCIES.items()})
"""Each sign or word, with the currencies that it may mean."""
LETTER = "A-Za-zÀ-ÖØ-öø-ÿ"
CURRENCY = rf"(?:(?<![{LETTER}])|(?![{LETTER}])){either(CURRENCIES)}"

_HEDGES: dict[Hedge, str] = {
    "about": "about approximately approx. around roughly some circa ca. c. ~ ≈ close_to an_estimated "
    "rund etwa ungefähr environ 約 およそ",
    "over": "over above more_than greater_than at_least exceeded exceeds exceeding in_excess_of "
    "topped surpassed north_of > ≥ "
    "über mehr_als mindestens gut",
    "under": "under below less_than fewer_than at_most nearly almost shy_of up_to < ≤ unter weniger_als knapp fast",
}
HEDGES = _each(_HEDGES)

_SPELLED = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety",
    "null eine zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn "
    "achtzehn neunzehn zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig",
)
NUMBER_WORDS = {
    word: value
    for words in _SPELLED
    for word, value in zip(words.split(), (*range(20), *range(20, 100, 10)), strict=True)
    if word != "null"  # In a table it is a missing value.
} | {"dozen": 12}

DESIGNATORS = frozenset(
    "note notes item level tier phase series section rule form top bottom region zone no nr # asc asu ifrs ias iso "
    "sfas scope chapter version step stage type class model figure table exhibit article part schedule appendix "
    "round wave week quarter page pages p pp seite stufe artikel abschnitt kapitel quartal 第 "
    "s&p ftse nasdaq dax nikkei stoxx russell fortune".split()
)
"""Words after which a whole number names a thing."""

OPENERS = frozenset(
    "the a an in of on at by for from to with and but all only just another these those its their our about over "
    "under nearly almost roughly around approximately some exactly total up down plus minus after than".split()
)
"""Words that are no proper name, though they may start a sentence or stand in a title."""
