"""The type that a column most likely has, for someone who hasn't chosen one."""

import re
from collections.abc import Sequence

from ..config.settings import Settings
from ..grounding.formulas import inputs_of, name_key, substitute
from ..grounding.parse.terms import Glossary, glossary
from ..schema.grid import Column, ColumnType

_PERCENT = re.compile(r"(?i)%|\b(?:margin|rate|growth|yield|intensity|return|percent(?:age)?)s?\b")
_WORDINGS: dict[ColumnType, str] = {
    "percent": "ETR, NIM, ROA, ROE, ROIC, comparable sales",
    "number": "headcount, NPS, CSAT",
    "money": "assets, liabilities, goodwill",
    "text": "adjusted, other, current, long-term, short-term, operating, continuing operations, paid, diluted, basic, "
    "per share, FX, USA, UK",
}
"""The measures that aren't money, money that the glossary lacks, and words that measure nothing alone."""


def with_likely_types(columns: Sequence[Column], settings: Settings, earlier: Sequence[Column] = ()) -> list[Column]:
    """Return the columns, with a type for each that was made without one. Formulas may name the `earlier` ones."""
    words, typed = glossary(settings.synonyms), list(columns)
    types: dict[str, ColumnType] = {name_key(column.name): column.type for column in (*earlier, *columns)}
    for n, column in sorted(enumerate(columns), key=lambda pair: bool(pair[1].formula)):
        if "type" not in column.model_fields_set:
            inputs: set[ColumnType] = {types.get(name_key(name), "text") for name in inputs_of(column.formula)}
            likely = _type_from_formula(column, inputs, words) if column.formula else _type_from_words(column, words)
            typed[n], types[name_key(column.name)] = column.but(type=likely), likely
    return typed


def _type_from_words(column: Column, words: Glossary) -> ColumnType:
    asked = column.question or column.name
    if not column.question and re.search(r"(?i)\bdate\s*$|^\s*date of\b", asked):
        return "date"
    terms = {kind: {t for one in text.split(",") for t in words.read(one).needed} for kind, text in _WORDINGS.items()}
    measured = words.read(asked).needed - terms["text"]
    if not measured or not measured <= words.measures | terms["money"]:
        return "text"
    if _PERCENT.search(asked) or measured & terms["percent"]:
        return "percent"
    return "number" if measured <= terms["number"] or re.search(r"(?i)\bshares\b", asked) else "money"


def _type_from_formula(column: Column, inputs: set[ColumnType], words: Glossary) -> ColumnType:
    arithmetic, named = substitute(column.formula, lambda name: "x"), _type_from_words(Column(name=column.name), words)
    if "/" in arithmetic and (named == "percent" or _PERCENT.search(column.name)):
        # What is multiplied by 100 is in points already, and as a percent would show 100 times too large.
        return "number" if re.search(r"\b100\b", arithmetic) else "percent"
    if not re.search(r"[*/^]", arithmetic) and inputs in ({"money"}, {"percent"}):
        return next(iter(inputs))
    is_ratio = "/" in arithmetic and inputs == {"money"}
    return "money" if named == "money" and "money" in inputs and not is_ratio else "number"
