"""What is said of all, none or a number of the files. Only code, which has looked at each, can know that."""

import re
from collections.abc import Iterable, Sequence

from .parse.notation import plain
from .parse.vocabulary import NUMBER_WORDS, either

_NUMBER = rf"(?:\d{{1,3}}(?:,\d{{3}})?|{either(NUMBER_WORDS)})"
_FILE = r"(?P<noun>file|filing|document|contract|agreement|report|10-[kq]|transcript|memo)"
_ABOUT = r"(?:(?!(?:of|in|for|and|or|to)\b)[\w&-]+ ){0,2}"
_WHICH = rf"(?:other|remaining|provided|supplied|available|reviewed|searched|{_NUMBER})"
_FORMS = (
    rf"(?:none|all|each|any|most|half|neither|every one|{_NUMBER}) (?:out )?of (?:the|these|those|your|{_NUMBER}) "
    rf"(?:{_WHICH} )*{_ABOUT}{_FILE}s",
    rf"all (?:the |these )?(?:{_WHICH} )+{_ABOUT}{_FILE}s",
    rf"(?:no other|every other|the only|only {_NUMBER}) {_ABOUT}{_FILE}s?",
    rf"(?:of|among|across) (?:the|these) {_NUMBER} {_ABOUT}{_FILE}s",
    rf"the (?:other|remaining) (?:{_NUMBER} )?{_ABOUT}{_FILE}s (?:do not|don't|did not|didn't|\w+ (?:no|none))",
    rf"\A(?:no|all|all the|every) {_FILE}s?",
    rf"{_NUMBER} (?P<noun>filing|10-[kq]|file)s",
)
_COUNTS = [re.compile(rf"(?i)(?<![\w.$-]){form}\b") for form in _FORMS]
_OF_THE_REST = re.compile(r"(?i)\b(?:none|no|only|other|remaining|neither|any|most)\b")
_OPENING = re.compile(rf"(?i)(?:only )?(all|each|every|none|neither|no|{_NUMBER})\b(?!.*\b(?:other|remaining)\b)")
_TOTAL, _GROUP = re.compile(r"\AOf the (\d+) files"), re.compile(r"(\d+) (say yes|say |are |don't )")
"""How code's own count opens, and each of the groups into which it sorts the files."""
_ADVICE = (
    "Only code can count the files, in a sub-question that is asked of each. Cite its count, "
    "or say only what the cited files show."
)


def count_problem(text: str, quotes: Iterable[str], counted: Iterable[str], files: int) -> str | None:
    """What to mend if `text` speaks for files that it doesn't cite, or against code's count of them.

    `quotes` are the sources' own words, which may speak of contracts or reports of their own. `counted` are the
    claims that it cites, and `files` is the number of files behind them.
    """
    text = plain(text)
    if not (found := [match for pattern in _COUNTS for match in pattern.finditer(text)]):
        return None
    if counts := [claim for claim in map(plain, counted) if any(pattern.search(claim) for pattern in _COUNTS)]:
        opening = next((match[0] for match in found if match.start() == 0), "")
        return None if _agrees(opening, counts) else f"“{opening}” is not what code's count of the files gives."
    said = plain(" ".join(quotes)).lower()
    for match in found:
        is_quoted = f"{match['noun'].lower()}s" in said or match[0].lower() in said
        if not is_quoted and (_OF_THE_REST.search(match[0]) or not _is_all_cited(match[0], files)):
            return f"“{match[0]}” speaks for files that it doesn't cite. {_ADVICE}"
    return None


def _agrees(opening: str, counts: Sequence[str]) -> bool:
    """Whether an opening on all, none or a number of the files can be true of some group that was counted."""
    totals = {int(total[1]) for count in counts if (total := _TOTAL.match(count))}
    groups = [(int(size), kind) for count in counts if _TOTAL.match(count) for size, kind in _GROUP.findall(count)]
    if not groups or not (said := _OPENING.match(opening)):
        return True
    # Those that say no and those that are silent may be spoken of together.
    sizes = {size for size, _ in groups} | ({sum(size for size, kind in groups if kind != "say yes")} - {0})
    if (word := said[1].lower()) in ("all", "each", "every"):
        return any(size in totals for size, _ in groups)
    return (0 if word in ("none", "neither", "no") else _value(word)) in sizes


def _is_all_cited(words: str, files: int) -> bool:
    counts = re.findall(rf"(?i)\b{_NUMBER}\b(?!-[kq])", words)
    return bool(counts) and max(map(_value, counts)) <= files


def _value(number: str) -> int:
    return NUMBER_WORDS[word] if (word := number.lower()) in NUMBER_WORDS else int(number.replace(",", ""))
