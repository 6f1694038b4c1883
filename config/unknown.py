"""Refusing a name that doesn't exist."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from ..schema.errors import SettingsError


def refuse_unknown(who: str, names: Iterable[str], known: Collection[str], saying: str = "has the unknown key") -> None:
    """Raise `SettingsError`, with the nearest known name, for the first of `names` that isn't `known`."""
    for name in names:
        if name not in known:
            nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
            raise SettingsError(f"{who} {saying} {name!r}. Did you mean {nearest!r}?")
