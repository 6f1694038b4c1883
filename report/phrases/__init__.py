"""The words that code puts in a report: one TOML file for each language, which `phrases` reads."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

Words = Mapping[str, str]
"""Phrases by their keys in `en.toml`."""


def phrases(language: str) -> dict[str, str]:
    """Return the phrases of a language such as `de` or `de-DE`, with English for any that has no translation."""
    return _tables()["en"] | _tables().get(language[:2].lower(), {})


@cache
def _tables() -> dict[str, dict[str, str]]:
    found = (file for file in files(__name__).iterdir() if file.name.endswith(".toml"))
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8")) for file in found}
