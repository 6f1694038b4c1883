"""What is said of all, none or a number of the files. Only code, which has looked at each, can know that."""

import re
from collections.abc import Sequence

from ..schema.evidence import Citable, Claim, Tally, cited_records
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
    r"of the 1 (?P<noun>file)",
)
_COUNTS = [re.compile(rf"(?i)(?<![\w.$-]){form}\b") for form in _FORMS]
_OF_THE_REST = re.compile(r"(?i)\b(?:none|no|only|other|remaining|neither|any|most)\b")
_OPENING = re.compile(rf"(?i)(?:only )?(all|each|every|none|neither|no|{_NUMBER})\b(?!.*\b(?:other|remaining)\b)")
_ADVICE = (
    "Only code can count the files, in a sub-question that is asked of each. Cite its count, "
    "or say only what the cited files show."
)


def count_problem(text: str, ids: Sequence[str], known: Citable, quotes: str, files: int) -> str | None:
    """Return what to mend if `text` speaks for files that it doesn't cite, or against code's count of them.

    It cites the records with these `ids`, which rest on so many `files`. `quotes` are the sources' own words, which may
    speak of contracts or reports of their own.
    """
    text = plain(text)
    if not (found := [match for pattern in _COUNTS for match in pattern.finditer(text)]):
        return None
    cited = (known[id_] for id_ in ids)
    results = (item for item in cited if isinstance(item, Claim) or item.kind in ("count", "query", "python"))
    if any(pattern.search(plain(item.text)) for item in results for pattern in _COUNTS):
        tallies = [item.tally for item in cited_records(ids, known) if isinstance(item, Claim) and item.tally]
        opening = next((match[0] for match in found if match.start() == 0), "")
        return None if _agrees(opening, tallies) else f"“{opening}” is not what code's count of the files gives."
    said = plain(quotes).lower()
    for match in found:
        is_quoted = f"{match['noun'].lower()}s" in said or match[0].lower() in said
        if not is_quoted and (_OF_THE_REST.search(match[0]) or not _is_all_cited(match[0], files)):
            return f"“{match[0]}” speaks for files that it doesn't cite. {_ADVICE}"
    return None


def _agrees(opening: str, tallies: Sequence[Tally]) -> bool:
    """Whether an opening on all, none or a number of the files can be true of some group that was counted."""
    others = [size for tally in tallies for size in tally.others]
    groups = {*others, *(tally.yes for tally in tallies if tally.yes is not None)}
    if not groups or not (said := _OPENING.match(opening)):
        return True
    if (word := said[1].lower()) in ("all", "each", "every"):
        return any(tally.files in groups for tally in tallies)
    # Those that say no and those that are silent may be spoken of together.
    return (0 if word in ("none", "neither", "no") else _value(word)) in groups | ({sum(others)} - {0})


def _is_all_cited(words: str, files: int) -> bool:
    counts = re.findall(rf"(?i)\b{_NUMBER}\b(?!-[kq])", words)
    return bool(counts) and max(map(_value, counts)) <= files


def _value(number: str) -> int:
    return NUMBER_WORDS[word] if (word := number.lower()) in NUMBER_WORDS else int(number.replace(",", ""))
