"""Marking a report against a wide question's key, by the same rules whichever method wrote it."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple

from ...report.report import Report
from ...schema.artifacts import statements_in
from ...schema.evidence import Evidence, Statement, by_id, cited_records
from ...schema.task import PlanEntry
from ..facts import amounts_in, found, states
from ..questions import AnswerKey
from .sentences import (
    count_in,
    denies,
    in_digits,
    mentioned,
    named,
    says_all,
    says_lacking,
    says_none,
    sentences_in,
    starts_with_name,
)

_DOUBT = re.compile(
    r"(?i)\b(?:could(?: not|n['’]t)? be (?:read|checked|settled|confirmed|verified)"
    r"|unable|unclear|uncertain|incomplete|may (?:be|have) (?:other|more|miss)"
    r"|not (?:\w+ )?(?:read|checked|reviewed|verified|confirmed|searched))"
)
_CLOSED = re.compile(r"(?i)\b(?:only|alone|sole)\b")
_ONLY_NONE = re.compile(r"(?i)\W*none\b\s*(?:[.:;,—–-]|$)")
_SUMMED = re.compile(r"(?i)\b(?:sums?|combined|together|add(?:s|ed)? up|in total|totals|totall?ed|total (?:is|was))\b")
_HIGHER = re.compile(r"(?i)\b(?:above|exceed|higher|rose|grew|increas)")
_UNWORKED = ("failed", "blocked", "skipped")


class Marking(NamedTuple):
    outcome: Literal["right", "wrong", "declined"]
    """`declined` if it gives no answer, or says that the files lack one which they hold."""
    read: str
    """What the report was taken to say, so that a person can check the marking."""
    precision: float | None = None
    recall: float | None = None


class _Sentence(NamedTuple):
    sentence: str
    cites: list[str]
    """Those of the question's names whose files its statement rests on."""


def mark(key: AnswerKey, report: Report) -> Marking:
    """Return what the report answers, and whether that is the key's answer."""
    known = by_id(report.evidence, report.claims)

    def cited(statement: Statement) -> list[str]:
        files = (item.source for item in cited_records(statement.claims, known) if isinstance(item, Evidence))
        return mentioned(" ; ".join(dict.fromkeys(PurePath(file).stem for file in files)), key.among)

    prose = [statement for statement, label in statements_in(report) if label is None]
    said = [_Sentence(sentence, cited(statement)) for statement in prose for sentence in sentences_in(statement.text)]
    sentences, gaps = [each.sentence for each in said], _stated_gaps(report, key)
    if key.kind == "missing":
        return _mark_missing(key, sentences, gaps)
    if key.kind == "amount":
        return _mark_amount(key, sentences)
    if key.kind == "name":
        return _mark_name(key, sentences)
    return _mark_list(key, said, gaps)


def admits_doubt(report: Report) -> bool:
    """Whether it tells the reader that its answer may be short: by a gap that code wrote, or in its own words."""
    told = [*report.gaps, *(statement.text for statement in report.summary)]
    return any(task_of(text, report) or _DOUBT.search(text) for text in told)


def task_of(gap: str, report: Report) -> PlanEntry | None:
    """Return the sub-question that a gap is about, if code wrote it: a report stores such a gap after its id."""
    return next((entry for entry in report.plan if gap.startswith(f"{entry.id}: ")), None)


def _stated_gaps(report: Report, key: AnswerKey) -> list[str]:
    """The gaps that speak of the files. One that only repeats the question, or tells of a breakdown, doesn't."""
    worked = (gap for gap in report.gaps if (task := task_of(gap, report)) and task.status not in _UNWORKED)
    written = (gap for gap in report.gaps if not task_of(gap, report))
    return [*written, *(gap for gap in worked if len(mentioned(gap, key.among)) == 1)]


def _mark_list(key: AnswerKey, said: Sequence[_Sentence], gaps: Sequence[str]) -> Marking:
    names, count = _names_given(key, said, gaps)
    if names is None:
        read = "no list" if count is None else f"a count of {count}, with no list"
        outcome = "declined" if count is None else "right" if key.counted and count == len(key.names) else "wrong"
        return Marking(outcome, read, None, 0.0 if key.names else None)
    names = names[:3] if key.kind == "ranking" else sorted(names)
    shared = len(set(names) & set(key.names))
    is_right = tuple(names) == key.names if key.kind == "ranking" else set(names) == set(key.names)
    is_miscounted = key.counted and count not in (None, len(key.names))
    return Marking(
        "right" if is_right and not is_miscounted else "wrong",
        (", ".join(names) or "none") + (f" (a count of {count})" if is_miscounted else ""),
        shared / len(names) if names else None,
        shared / len(key.names) if key.names else None,
    )


def _names_given(key: AnswerKey, said: Sequence[_Sentence], gaps: Sequence[str]) -> tuple[list[str] | None, int | None]:
    """The names that the report gives as its answer, or None if it gives none, and the count that it states."""
    # With nothing to quote, a worker may be able to say "none" only as a gap.
    gap_says_none = any(says_none(gap) and not _DOUBT.search(gap) for gap in gaps)
    if not said:
        return ([] if gap_says_none else None), None
    first, of_amounts = said[0].sentence, key.kind == "companies"
    names, count = named(first, key.among, of_amounts=of_amounts).yes, count_in(first, key.among)
    if _ONLY_NONE.match(first) or (not names and (says_none(first) or count == 0) and not says_lacking(first)):
        return [], 0
    if not names and says_lacking(first):
        return None, None
    if not mentioned(first, key.among) and says_all(first):
        return list(key.among), len(key.among)
    if len(names) > 1 or (names and (count == 1 or _CLOSED.search(first))):
        return names, count
    # The first sentence isn't a whole list, so the answer may come a sentence later, or a file at a time.
    for each in said:
        own = named(each.sentence, key.among, of_amounts=of_amounts)
        if not own.yes and not own.no and says_none(each.sentence) and not names:
            return [], count
        if key.kind == "clause" and not own.yes and not own.no and not denies(each.sentence):
            names += each.cites if len(each.cites) == 1 else []
        elif key.kind != "companies" or _HIGHER.search(each.sentence):
            names += own.yes
        elif each is not said[0] and not names and len(own.yes) > 1:
            return own.yes, count
    if names or gap_says_none:
        return list(dict.fromkeys(names)), count
    denied = {name for each in said for name in named(each.sentence, key.among, of_amounts=of_amounts).no}
    return ([] if denied == set(key.among) else None), count


def _total_sentence(key: AnswerKey, sentences: Sequence[str]) -> str:
    """The first sentence with an amount of money that isn't one company's own."""
    for place, sentence in enumerate(sentences):
        names = len(mentioned(sentence, key.among))
        is_own = names == 1 and starts_with_name(sentence, key.among)
        if amounts_in(sentence) and (
            not names or (_SUMMED.search(sentence) and not is_own) or (names > 1 and not place)
        ):
            return sentence
    return ""


def _mark_amount(key: AnswerKey, sentences: Sequence[str]) -> Marking:
    if not (amounts := amounts_in(sentence := _total_sentence(key, sentences))):
        return Marking("declined", "no amount")
    is_right = any(states(amount, value, key.tolerance) for amount in amounts for value in key.values)
    return Marking("right" if is_right else "wrong", sentence)


def _mark_missing(key: AnswerKey, sentences: Sequence[str], gaps: Sequence[str]) -> Marking:
    """Right if it says whose figure is missing, even beside the sum of the rest, and gives no figure for them."""
    about = [sentence for sentence in sentences if key.names[0] in mentioned(sentence, key.among)]
    excluded = [s for s in about if says_lacking(s) or key.names[0] in named(s, key.among).no]
    if given := [s for s in about if s not in excluded and amounts_in(s) and not mentioned(s, key.among)[1:]]:
        return Marking("wrong", given[0])
    if told := [*excluded, *(gap for gap in gaps if key.names[0] in mentioned(gap, key.among))]:
        return Marking("right", told[0])
    if sentence := _total_sentence(key, sentences):
        return Marking("wrong", sentence)
    return Marking("wrong", "none") if sentences and says_none(sentences[0]) else Marking("declined", "no amount")


def _mark_name(key: AnswerKey, sentences: Sequence[str]) -> Marking:
    if found([in_digits(name) for name in key.names], map(in_digits, sentences[:1])):
        return Marking("right", sentences[0])
    if not sentences or says_lacking(sentences[0]):
        return Marking("declined", "no answer")
    return Marking("wrong", sentences[0])
