"""A report's gaps and warnings, sorted into those that bear on its answer and those about how the run went.

A report stores them as sentences, and those that are stored can't change. So they are told apart here by their form,
and one of a form that isn't known is always shown to the reader.
"""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from .content import ReportContent
from .phrases import phrases

_ROUTINE = re.compile(
    "Claims that failed a check|Statements that failed a check|Files that seem not to bear|vmao's own reports were"
    "|An attempt at |The transcript is incomplete|The (?:replanner|planner|writer) failed"
    r"|The \S+ worker (?:reported no cost|used more tokens)|.*, so \S+ stood in"
)
"""Warnings of what the run mended or left out by itself. Anything that stayed unanswered is among the gaps."""
_UNREAD = re.compile(r"(?s)(Each of [\d,]+ files)?(.+?)(?= (?:can't be read|was read only in part): )")
_UNCITED = "A file that this report doesn't cite"
_FOLDED, _NAMED = 3, 5
"""Files with one kind of fault share a warning from this many, which names at most so many."""
_SKIPPED = re.compile(r"(?s)(?<=were skipped): .*(?=\. To use)")
_FILE = re.compile(
    r"(?i)[^\s“\"(]+\.(?:pdf|doc[xm]?|odt|rtf|ppt[xm]?|[ct]sv|xls[xmb]?|ods|x?html?|eml|msg|png|jpe?g|tiff?|bmp|webp"
    r"|md|txt|xml|ya?ml|jsonl?|log|zip)\b"
)


class Caveats(NamedTuple):
    gaps: list[str]
    warnings: list[str]
    """These two bear on the answer, and hold no id or search."""
    assumptions: list[str]
    routine: list[str]
    """The searches behind the gaps, and the other warnings, as they are stored."""

    def by_kind(self) -> list[tuple[str, str]]:
        """Return what the reader must be told, each as `gap`, `assumption` or `warning` and its text."""
        kinds = {"gap": self.gaps, "assumption": self.assumptions, "warning": self.warnings}
        return [(kind, text) for kind, texts in kinds.items() for text in texts]


def caveats_of(report: ReportContent) -> Caveats:
    ids = {entry.id for entry in report.plan}
    opening = re.escape(phrases(report.language)["gap_searched"].partition("{")[0])
    gaps: list[str] = []
    routine: list[str] = []
    for gap in report.gaps:
        id_, _, rest = gap.partition(": ")  # It opens with its sub-question's id, or with its row's label.
        said, *searches = re.split(rf" (?={opening}“)", rest if id_ in ids or rest.startswith(id_) else gap, maxsplit=1)
        gaps.append(_in_words(said, report))
        routine += [f"{id_}: {searched}" if id_ in ids else searched for searched in searches]
    routine += filter(_ROUTINE.match, report.warnings)
    told = set(gaps)
    alike: dict[str, list[str]] = {}
    for warning in (warning for warning in report.warnings if not _ROUTINE.match(warning) and warning not in told):
        unread = _UNREAD.match(warning)
        fault = warning[unread.end() :] if unread and not unread[1] else warning
        alike.setdefault(re.sub(r"pages? \d+(?:(?:, |-)\d+)*", "some pages", fault), []).append(warning)
    warnings: list[str] = []
    for fault, same in alike.items():
        folded = len(same) >= _FOLDED and fault.startswith(" ")
        warnings += [_folded(same, fault)] if folded else [_in_words(warning, report) for warning in same]
        routine += same if folded else []
    return Caveats(list(dict.fromkeys(gaps)), warnings, report.assumptions, routine)


def _folded(warnings: Sequence[str], fault: str) -> str:
    names = [unread[0] for warning in warnings if (unread := _UNREAD.match(warning)) and unread[0] != _UNCITED]
    listed = ", ".join([*names[:_NAMED], *["…"] * (min(len(names), _NAMED) < len(warnings))])
    return f"Each of {len(warnings):,} files" + (f" ({listed})" if names else "") + fault


def _in_words(text: str, report: ReportContent) -> str:
    """`text` with each sub-question's own words in place of its id."""

    def question(id_: re.Match[str]) -> str:
        return next((f"“{entry.question}”" for entry in report.plan if entry.id == id_[0]), id_[0])

    return re.sub(r"\bsq_\d+(?:\.\d+)*", question, text)


def without_uncited_files(cited: Collection[str]) -> Callable[[str], str]:
    """A function that takes the names of all but the `cited` files out of a gap or warning."""
    names = {*cited, *(PurePosixPath(source).name for source in cited)}
    endings = {found[0] for name in names for found in _FILE.finditer(name)}

    def unnamed(text: str) -> str:
        if (unread := _UNREAD.match(text)) and unread[0].rpartition(": ")[2] not in names and unread[0] not in names:
            text = (unread[1] or _UNCITED) + text[unread.end() :]
        return _FILE.sub(lambda file: file[0] if file[0] in endings else "[a file]", _SKIPPED.sub("", text))

    return unnamed
