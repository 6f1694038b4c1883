"""Applies an Excel number format, so that a number has the currency, percent sign, scale and decimals that it shows."""

import operator
import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from ..cells import MISSING, YEAR, StoredNumber, as_number, factor_of

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|General|[eE][-+]|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|!=|<|>|=)(-?[\d.]+)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class _FormatSection:
    """One of a format's parts between semicolons."""

    condition: tuple[str, float] | None
    before: str
    digits: str = ""
    """The placeholders and what stands among them. Blank if the section prints only words."""
    after: str = ""
    percent: bool = False
    divisor: int = 1


@lru_cache(10_000)
def formatted(value: float, code: str) -> str:
    """Return `value` in the format `code`: a `StoredNumber`, or plain text if it shows a code or a word."""
    if code in ("", "General", "@"):
        return StoredNumber(value)
    section = _section_for(value, _sections(code))
    if not section.digits or (value == 0 and "-" in section.before and not section.digits.strip("#?,")):
        words = f"{section.before}{section.after}".strip()
        if value == 0 and (MISSING.fullmatch(words) or as_number(words, ".")):
            return StoredNumber(0, shown=words)
        return words or StoredNumber(value)
    size = abs(value) * (100 if section.percent else 1) / section.divisor
    digits = _digits(size, section.digits)
    text = " ".join(f"{section.before}{digits}{section.after}".split())
    sign, unit = _sign_and_unit(section.before, section.after)
    if value < 0 and sign > 0 and "CR" not in unit.upper().split():
        text = f"-{text}"
    if _is_code(section, digits):
        return text
    size = -size if value < 0 or sign < 0 else size
    words = [word for word in unit.split() if word.upper() not in ("CR", "DR") or value > 0]
    if section.divisor > 1 and any(map(factor_of, words)):
        return StoredNumber(size * section.divisor, " ".join(word for word in words if not factor_of(word)), text)
    return StoredNumber(size / 100 if unit == "%" else size, " ".join(words), text, section.divisor)


def _section_for(value: float, sections: tuple[_FormatSection, ...]) -> _FormatSection:
    *conditional, last = sections
    usual = [(">" if len(sections) > 2 else ">=", 0.0), ("<", 0.0)]
    for section, condition in zip(conditional, usual, strict=False):
        test, bound = section.condition or condition
        if _TESTS.get(test, operator.ne)(value, bound):
            return section
    return last


@lru_cache(1_000)
def _sections(code: str) -> tuple[_FormatSection, ...]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return tuple(_parsed_section(tokens) for tokens in [part for part in parts[:3] if "@" not in part] or [["General"]])


def _parsed_section(tokens: list[str]) -> _FormatSection:
    condition = next(((found[1], float(found[2])) for t in tokens if (found := _CONDITION.fullmatch(t))), None)
    places = [n for n, token in enumerate(tokens) if token.lower() in ("0", "#", "?", "general")]
    # Question marks alone only pad, as they do after the dash that accountants print for nil.
    if all(tokens[n] == "?" for n in places) and "/" not in tokens:
        return _FormatSection(condition, _literal_text([t for t in tokens if t != "?"]))
    start, end = (places[0], places[-1] + 1) if places else (0, 0)
    start -= tokens[start - 1 : start] == ["."]
    digits = _literal_text(tokens[start:end])
    commas = len(re.findall(r",(?=,*\.)", digits))
    while tokens[end : end + 1] in ([","], ["."]):
        commas, end = commas + (tokens[end] == ","), end + 1
    digits = re.sub(r",+\.", ".", digits)
    before, after = _literal_text(tokens[:start]), _literal_text(tokens[end:])
    return _FormatSection(condition, before, digits, after, "%" in tokens, 1000**commas)


def _literal_text(tokens: list[str]) -> str:
    def text(token: str) -> str:
        if token.startswith("[$"):
            return token[2:-1].partition("-")[0]
        return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)

    return "".join(map(text, tokens))


def _digits(size: float, pattern: str) -> str:
    if re.search(r"(?i)general|e[-+]|\?/", pattern):
        return f"{size:.15g}"
    whole, point, fraction = pattern.partition(".")
    if not re.fullmatch(r"[0#?]*", fraction):
        whole, point, fraction = pattern, "", ""
    rounded = Decimal(f"{size:.15g}").quantize(Decimal(10) ** -len(fraction), context=_ROUNDING)
    if re.search(r"[^0#?, ']", whole):
        # A telephone or part number: digits fill the places from the right.
        left = list(f"{rounded:f}".zfill(whole.count("0")))
        filled = [(left.pop() if left else "") if place in "0#?" else place for place in reversed(whole)]
        return "".join([*left, *reversed(filled)])
    grouped = bool(re.search(r"[, ']", whole))
    units, _, decimals = format(rounded, ",f" if grouped else "f").partition(".")
    decimals = decimals.rstrip("0").ljust(fraction.count("0"), "0")
    return f"{units if grouped else units.zfill(whole.count('0'))}{point if decimals else ''}{decimals}"


@lru_cache(1_000)
def _sign_and_unit(before: str, after: str) -> tuple[float, str]:
    if number := as_number(" ".join(f"{before}1{after}".split()), "."):
        return number
    words = f"{before} {after}"
    negative = "-" in (before.strip()[:1], after.strip()[-1:]) or ("(" in before and ")" in after)
    return -1 if negative else 1, " ".join(re.sub(r"\(\w\)|[-+()*▲▼△¹²³]", " ", words).split())


def _is_code(section: _FormatSection, digits: str) -> bool:
    """Whether the format makes a name of the number, as in 00420, 555-0100, INV-7, FY2025 or 2025E."""
    if re.match(r"0\d", digits) or re.search(r"[^\d.,e+-]|\d-", digits) or re.search(r"\d", section.before):
        return True
    prefixed = digits.isdigit() and "," not in section.digits and re.search(r"[A-Za-z][-#]?$", section.before)
    named = prefixed and not as_number(f"{section.before}1{section.after}".strip(), ".")
    return bool(named or (YEAR.fullmatch(digits) and section.after.strip() in tuple("ABEFP")))
