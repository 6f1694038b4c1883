"""Reads a number, a date or a scale such as "in thousands" from a cell, in the ways that people write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from ...grounding.parse.vocabulary import LETTER_SCALES, SCALE_NAMES, SCALES

MISSING = re.compile(r"|[-–—.?]+|n\.?/?a\.?|n/?m|nan|null|none|nil|tb[dc]|#[a-z/0]+[!?]?", re.I)
CURRENCY = (
    r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫₱₦฿]|Rs\.?"
    r"|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|HKD|SGD|KRW|INR|SEK|NOK|DKK|BRL|MXN|PLN|CZK|HUF|ZAR|AED"
)
YEAR = re.compile(r"(?:19|20)\d\d")
FACTOR_NAMES = {10.0**power: name for power, name in SCALE_NAMES.items()}

_SUFFIX = rf"%|{CURRENCY}|[kKMBTx]|MM|m[mn]?|[bB]n?|Mi[ol]\.?|Mrd\.?|tn|CR|DR|Cr|Dr|[千万億亿円元]|百万"
_AMOUNT = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<currency>{CURRENCY}|(?:CR|DR)(?= ))? ?(?P<between>[-(]?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eE][-+]?\d{1,2})?(?P<after> ?\)|-?)"
    rf"(?P<unit>{_SUFFIX}| [^\W\d][^\s\d()]{{0,9}}?| %| (?:{CURRENCY}))??"
    rf"(?P<second> ?(?:{CURRENCY}|円|元)| (?:CR|DR|Cr|Dr|[Ee]uros?|dollars))?(?P<last>\)?)"
)
_NIL = re.compile(rf"({CURRENCY}) ?[-—]+|[-—]+ ?({CURRENCY})")
_FOOTNOTE = re.compile(r"(?: ?(?:\[[\w, ]{1,7}\]|[*†‡]+))+$")
_DIGITS = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})(?:[{mark}]\d+)?")
    for mark, group in (".,", ",.")
}
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d+)?")
_TYPOGRAPHY = str.maketrans("−–’", "--'")

_POWERS = SCALES | LETTER_SCALES | {"mil": 6, "mill": 6, "bil": 9, "md": 9, "mds": 9}
# Bio and Mia are more often names than abbreviations.
_FACTORS = {word: 10.0**power for word, power in _POWERS.items() if power > 0 and word not in ("bio", "mia")}
_SPELLED = "|".join(word for word in _FACTORS if len(word) > 2 and word not in ("mil", "mill", "bil"))
_STATED = re.compile(
    rf"\b({_SPELLED})\b|(?:{CURRENCY}|\bin |\() ?(k|m|mm|mn|b|bn)\b|\b(k|m|mm|mn|bn) ?(?:{CURRENCY})|\b(bn|mn)\b"
    r"|(?:(?<![\d,.])['’]?000s?\b|\bT(?:EUR\b|USD\b|CHF\b|€))|(百万|千)[円元]",
    re.I,
)

_MONTHS = "january february march april may june july august september october november december".split()
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")
_TIME = re.compile(r"(.*?),? (\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/]|\.(?=\d\d\.|\d\.\d{4}))(\d\d?)\2(\d{4}|\d\d)")
_DAY_NAME = re.compile(r"(?:[a-z]+, )?(\d\d?)(?:st|nd|rd|th|\.)?[- ]([a-z]{3,9})[-., ]+(\d{4}|\d\d)")
_NAME_DAY = re.compile(r"(?:[a-z]+, )?([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})")
_NAME_YEAR = re.compile(r"([a-z]{3,9})(?:[- ](\d{4})|-(\d\d))")


class StoredNumber(str):
    """A number that a workbook stores as one. Its text has every digit, and a point whatever the locale."""

    __slots__ = ("divisor", "number", "shown")
    number: tuple[float, str]
    """Its value and unit."""
    shown: str
    """As its format prints it."""
    divisor: int
    """What the format has divided it by, with no sign of that in the cell."""

    def __new__(cls, value: float, unit: str = "", shown: str = "", divisor: int = 1) -> "StoredNumber":
        digits = f"{value:.15g}"
        cell = super().__new__(cls, f"{digits} {unit}" if unit else digits)
        cell.number, cell.shown, cell.divisor = (value, unit), shown or digits, divisor
        return cell


def shown(cell: str) -> str:
    """Return the cell as a spreadsheet program displays it."""
    return cell.shown if isinstance(cell, StoredNumber) else cell


def as_number(cell: str, mark: str) -> tuple[float, str] | None:
    """Return the value and unit of `cell`, given the decimal `mark`, or None. 12% is 0.12; $5bn is 5 in "$ bn"."""
    if isinstance(cell, StoredNumber):
        return cell.number
    if plain := _PLAIN.fullmatch(cell):
        if mark == "." or not plain[1]:
            return float(cell), ""
        if len(plain[1]) != len(".000"):
            return None
    if not cell.isascii():
        # Normalising would make 10⁶ into 106.
        if re.search(r"\d[⁰¹²³⁴-⁹⁻¼-¾]", cell):
            return None
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    if nil := _NIL.fullmatch(cell):
        return 0.0, nil[1] or nil[2]
    found = _AMOUNT.fullmatch(_FOOTNOTE.sub("", cell) if cell.endswith(tuple("]*†‡")) else cell)
    if not found or not _DIGITS[mark].fullmatch(found["digits"]):
        return None
    whole, _, fraction = found["digits"].partition(mark)
    whole = re.sub(r"\D", "", whole)
    signs = "".join(found.group("before", "between", "after", "last")).replace(" ", "")
    # Leading zeros, or more digits than a float holds, mark a code.
    if signs not in ("", "+", "-", "()") or re.match(r"0\d|\d{16}", whole):
        return None
    unit = " ".join(part.strip() for part in found.group("currency", "unit", "second") if part)
    value = float(f"{whole or 0}.{fraction}{found['exponent'] or ''}") * (-1 if signs in ("-", "()") else 1)
    return (float(f"{value / 100:.15g}") if unit == "%" else value), unit


def as_date(cell: str, order: str) -> str | None:
    """Return `cell` in ISO form (a month, a day, or a day and time), or None. `order` is dmy or mdy."""
    with suppress(ValueError, OverflowError):
        if _ISO.fullmatch(cell):
            with suppress(ValueError):
                moment = datetime.fromisoformat(cell.replace(" UTC", "Z"))
                return _iso(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment)
        cell, clock = cell.lower(), (0, 0, 0)
        if timed := _TIME.fullmatch(cell):
            hour = int(timed[2]) % 12 + 12 * (timed[5] == "pm") if timed[5] else int(timed[2])
            cell, clock = timed[1], (hour, int(timed[3]), int(timed[4] or 0))
        if found := _YEAR_FIRST.fullmatch(cell):
            year, month, day = found.groups()
        elif found := _YEAR_LAST.fullmatch(cell):
            # No locale puts the month first between dots.
            day, month, year = found.group(1, 3, 4) if order == "dmy" or found[2] == "." else found.group(3, 1, 4)
        elif found := _DAY_NAME.fullmatch(cell):
            day, month, year = found.groups()
        elif found := _NAME_DAY.fullmatch(cell):
            month, day, year = found.groups()
        elif found := _NAME_YEAR.fullmatch(cell):
            return _iso(datetime(_year(found[2] or found[3]), _month(found[1]), 1))[:7]
        else:
            return None
        return _iso(datetime(_year(year), _month(month), int(day), *clock))
    return None


def serial_date(days: float) -> str:
    """Return, in ISO form, the day that a spreadsheet stores as this number."""
    return str(date(1899, 12, 30) + timedelta(days))


def is_number(cell: str) -> bool:
    """Whether `cell` is a number with either decimal mark."""
    return bool(as_number(cell, ".") or as_number(cell, ","))


def is_value(cell: str) -> bool:
    """Whether `cell` is a number or date in any spelling."""
    return is_number(cell) or is_period(cell)


def is_label(cell: str) -> bool:
    """Whether `cell` holds words: it is no number, date, or mark for a missing value."""
    return not MISSING.fullmatch(cell) and not is_value(cell)


def is_period(cell: str) -> bool:
    """Whether `cell` is a year or a date."""
    return bool(YEAR.fullmatch(cell) or as_date(cell, "dmy") or as_date(cell, "mdy"))


def factor_of(word: str) -> float | None:
    """Return what a word after a figure multiplies it by, or None if the word is no scale."""
    return _FACTORS.get(word.lower().rstrip("."))


def stated_scale(text: str) -> float | None:
    """Return the factor that a title or header gives its figures, as "USD thousands" and "Sales (€m)" do."""
    if not (found := _STATED.search(text.replace("_", " "))):
        return None
    return factor_of(next(filter(None, found.groups()), "k"))


def _iso(moment: datetime) -> str:
    return moment.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def _year(text: str) -> int:
    return int(text) if len(text) == 4 else int(text) + (2000 if int(text) < 69 else 1900)


def _month(text: str) -> int:
    return int(text) if text.isdigit() else next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(text)), 0)
