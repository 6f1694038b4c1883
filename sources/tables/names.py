"""Names for tables and columns."""

import unicodedata
from collections.abc import Iterable

RESERVED = frozenset(
    "all and any array as asc at both by case cast check column columns create cross default desc describe distinct "
    "do else end except false fetch for foreign from full group having in inner into is join lambda leading left like "
    "limit map natural not null offset on only or order outer pivot primary references returning right select semi "
    "show some table then to trailing true union unique using when where window with".split()
)
"""Words that SQL takes as a name only in quotes."""


def identifier(text: str, prefix: str) -> str:
    """A name that SQL and Python take without quotes."""
    text = unicodedata.normalize("NFKC", text).lower().replace("%", " pct ").replace("#", " no ")
    name = "".join(c if f"_{c}".isidentifier() else " " for c in text).replace("_", " ")
    name = "_".join(name.split())[:60]
    return name if name.isidentifier() else f"{prefix}_{name}".rstrip("_")


def distinct(names: Iterable[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        free, count = name, 1
        while free in taken:
            free = f"{name}_{(count := count + 1)}"
        taken[free] = None
    return list(taken)
