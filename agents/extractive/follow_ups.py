"""Completing a follow-up, such as "And in 2020?", from the question before it."""

import re
from collections.abc import Sequence

from ...grounding.parse.periods import mentions
from ...grounding.parse.terms import glossary
from .questions import NAME, split, terms, with_context

_LEAD_IN = re.compile(r"(?i)^(?:(?:and|now|also|then|(?:what|how) about|(?:the )?same for)\b[, ]*)+")
_OF_ALL = re.compile(r"(?i)\b(?:which|each|every|all|any|other)(?: of)?(?: the)? (?:compan|fil|firm|contract|document)")
_POSSESSIVE = re.compile("['’]s?$")


def in_context(query: str, before: Sequence[str]) -> list[str]:
    """Return the parts of `query`, each readable alone. `before` are the parts of the question that it follows."""
    if not before or _OF_ALL.search(query):
        return split(query)
    asked = _LEAD_IN.sub("", query.strip()) or query
    # The capital that `split` begins each part with would make a name of its first word.
    parts = (part if part[:3] in asked else part[0].lower() + part[1:] for part in split(asked))
    filled = (
        _completed(part.rstrip("?"), last.rstrip("?")) for part in parts for last in _parts_continued(part, before)
    )
    return list(dict.fromkeys(f"{text[0].upper()}{text[1:1990]}?" for text in filled if text))


def _parts_continued(part: str, before: Sequence[str]) -> Sequence[str]:
    """The earlier parts that `part` goes on from: all if it only varies them, and else the first about each name."""
    firsts = {tuple(map(_without_possessive, _names(last))): last for last in reversed(before)}
    return before if _only_varies(part) else [last for last in before if last in firsts.values()]


def _completed(part: str, last: str) -> str:
    if not _only_varies(part):
        return with_context(_plain(part), _plain(last))
    if names := _names(part):
        last = _replace_spans(last, [name.span() for name in _names(last)], [*map(_without_possessive, names)])
    if periods := _periods(part):
        last = _replace_spans(last, [(start, end) for start, end, _ in mentions(last)], periods)
    return last


def _replace_spans(text: str, spans: Sequence[tuple[int, int]], new: Sequence[str]) -> str:
    """`text` with the `new` words in place of its `spans`, or after it if they don't pair off."""
    paired = len(spans) == len(new)
    for n, (start, end) in reversed(list(enumerate(spans))):
        ending = "'s" if _POSSESSIVE.search(text[start:end]) else ""
        text = text[:start] + (new[n] + ending if paired else "") + text[end:]
    return text if paired else f"{' '.join(text.split())} ({' '.join(new)})"


def _only_varies(part: str) -> bool:
    """Whether it gives only another name or period, as "Walmart" and "In 2020" do."""
    given = " ".join([*map(_without_possessive, _names(part)), *_periods(part)])
    return bool(given) and terms(part) <= terms(given) and not re.match(r"(?i)(?:wh[a-z]{1,3}|how)\b", part)


def _periods(text: str) -> list[str]:
    return [text[start:end] for start, end, _ in mentions(text)]


def _names(text: str) -> list[re.Match[str]]:
    """Its capitalised words, but for those that begin a measure, as in "EBITDA" and "Net income"."""

    def is_measure(words: str) -> bool:
        return bool(needed := glossary().read(words).needed) and needed <= glossary().measures

    return [
        name
        for name in re.finditer(NAME, text)
        if terms(name[0]) and not is_measure(name[0])
        if not is_measure(" ".join([name[0], *text[name.end() :].split()[:1]]))
    ]


def _plain(text: str) -> str:
    """Without the capitals that make no name."""
    starts = {name.start() for name in _names(text)}
    return re.sub(NAME, lambda words: words[0] if words.start() in starts else words[0].lower(), text)


def _without_possessive(name: re.Match[str]) -> str:
    return _POSSESSIVE.sub("", name[0])
