"""Which year a sentence gives each of its figures."""

import re

from .figures import Figure, years

_BREAK = re.compile(
    r"(?i)(?<!\d),|,(?!\s?\d{4})|[;、。]|\.\s(?-i:(?=[A-Z][a-z]))|\((?=\D{0,8}\d{4}:)|から|に対|と比"
    r"|\b(?:and|from|to|versus|vs|against|compared|while|but|than|up|down|und|von|auf|gegenüber|nach)\b"
)
_BASE = r"(?i)\b(?:from|since|than|over|versus|vs\.?|against|compared (?:with|to)|after|before|von|gegenüber|seit|nach)"
_BASE_FIGURE = re.compile(_BASE + r"\s(?:\w+\s)?\Z")
_BASE_YEAR = re.compile(_BASE + r"\s(?:(?:in|at|the|fiscal|year|end|of|[A-Z][a-z]+ \d\d?,)\s){0,4}(?:FY)?\Z")
_LISTED = re.compile(r"(?i),?\s?(?:and|or|to|through|und|bis|[-–,/])\s?(?:fiscal\s|FY\s?|[A-Z][a-z]+ \d\d?, )?")
_GOES_ON = re.compile(r"\b(?:(was|were)|to|auf) \(?\Z")
_TO_FROM = re.compile(r"\bto \S+(?: [a-z]+)? from \Z")
_IN_ORDER = re.compile(r"respectively|bzw\.|beziehungsweise|それぞれ")
RELATIVE = re.compile(
    r"(?i)\b(?:prior|previous|preceding|last|next|following|coming)[\s-](?:fiscal\s)?(?:year|period)"
    r"|years?[\s-](?:earlier|before|ago|later|o\w+[\s-]year)|vorjahr|前[年期]|[昨翌来]年"
)


def sentence_years(text: str, found: list[Figure]) -> dict[int, set[int]]:
    """For each figure of a plain sentence, by its start, the years that it may be said of. Empty if unclear."""
    amounts = [number for number in found if number.role == "figure"]
    dated = [number for number in found if number.role == "year"]
    if _IN_ORDER.search(text) and len(amounts) == len(dated):
        return {amount.start: years([year]) for amount, year in zip(amounts, dated, strict=True)}
    said: dict[int, set[int]] = {}
    low = 0
    for amount, limit in zip(amounts, [*(later.start for later in amounts[1:]), len(text)], strict=False):
        high = pause.start() if (pause := _BREAK.search(text, amount.end, limit)) else limit
        after = [year for year in dated if amount.end <= year.start < high]
        for year in dated:
            if after and year.start >= high and _LISTED.fullmatch(text, after[-1].end, year.start):
                after.append(year)
                high = year.end
        before = [year for year in dated if low <= year.start < amount.start]
        lead_in = text[max(0, amount.start - 30) : amount.start]
        if _BASE_FIGURE.search(lead_in) or (text.startswith("から", amount.end) and not lead_in.endswith("の")):
            before = []  # In `rose in 2022 from 5`, 5 isn't 2022's.
            if len(dated) == 1 and _TO_FROM.search(lead_in):
                after = []  # And in `fell to 4 from 5 in 2022`, either may be.
        elif len(amounts) == 1 and not before and not after:
            after = dated
        elif not before and not after and (link := _GOES_ON.search(lead_in)) and (link[1] or not any(said.values())):
            before = [year for year in dated if year.start < amounts[0].start and len(dated) == 1]
        own = [year for year in before + after if not _BASE_YEAR.search(text, max(0, year.start - 50), year.start)]
        said[amount.start] = set() if RELATIVE.search(text, low, high) else years(own)
        low = high
    return said
