"""A report's gaps and warnings, sorted into those that bear on its answer and those about how the run went.

A report stores them as sentences. A warning is known by its `WarningForm`, and one that has none is always shown.
"""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from ..schema.warning_forms import WarningForm
from .content import ReportContent
from .phrases import phrases

_UNREAD = (WarningForm.UNREAD, WarningForm.PARTLY_READ)
_SKIPPED = (WarningForm.LINKS_SKIPPED, WarningForm.REPORTS_SKIPPED)
_ROUTINE = (
    *(WarningForm.CLAIMS_LEFT_OUT, WarningForm.STATEMENTS_REPLACED, WarningForm.ATTEMPT_FAILED),
    *(WarningForm.PLANNER_FAILED, WarningForm.REPLANNER_FAILED, WarningForm.WRITER_FAILED, WarningForm.MODEL_STOOD_IN),
    *(WarningForm.TRANSCRIPT_INCOMPLETE, WarningForm.WORKER_WITHOUT_COST, WarningForm.WORKER_OVER_BUDGET),
    *(WarningForm.OTHER_FILES_UNREAD, WarningForm.REPORTS_SKIPPED),
)
"""Warnings of what the run mended or left out by itself. Anything that stayed unanswered is among the gaps."""
_UNCITED = "A file that this report doesn't cite"
_FEWEST_FOLDED, _MOST_NAMED = 3, 5
"""So many files that are unread for one cause share a warning, which names at most so many."""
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
    """Sort a report's gaps and warnings. Files that are unread for the same cause get one warning together."""
    ids = {entry.id for entry in report.plan}
    opening = re.escape(phrases(report.language)["gap_searched"].partition("{")[0])
    gaps: dict[str, None] = {}
    routine: list[str] = []
    for gap in report.gaps:
        id_, _, rest = gap.partition(": ")  # It opens with its sub-question's id, or with its row's label.
        said, *searches = re.split(rf" (?={opening}“)", rest if id_ in ids or rest.startswith(id_) else gap, maxsplit=1)
        gaps[_with_questions(said, report)] = None
        routine += [f"{id_}: {searched}" if id_ in ids else searched for searched in searches]
    routine += filter(_is_routine, report.warnings)
    alike: dict[str, list[str]] = {}
    for warning in (warning for warning in report.warnings if not _is_routine(warning) and warning not in gaps):
        files = _unread_files(warning)
        cause = warning if _file_count(files) else warning.removeprefix(files)
        alike.setdefault(re.sub(r"pages? \d+(?:(?:, |-)\d+)*", "some pages", cause), []).append(warning)
    warnings: list[str] = []
    for cause, same in alike.items():
        if len(same) >= _FEWEST_FOLDED and cause.startswith(" "):
            names = [files for files in map(_unread_files, same) if files != _UNCITED][:_MOST_NAMED]
            names += ["…"] if 0 < len(names) < len(same) else []
            warnings.append(_many_files(f"{len(same):,}", names) + cause)
            routine += same
        else:
            warnings += [_with_questions(warning, report) for warning in same]
    return Caveats([*gaps], warnings, report.assumptions, routine)


def without_uncited_files(cited: Collection[str]) -> Callable[[str], str]:
    """Return a function that takes the names of all but the `cited` files out of a gap or warning."""
    names = {*cited, *(PurePosixPath(source).name for source in cited)}
    endings = {found[0] for name in names for found in _FILE.finditer(name)}

    def without_names(text: str) -> str:
        if (files := _unread_files(text)) and names.isdisjoint((files, files.rpartition(": ")[2])):
            count = _file_count(files)
            text = (_many_files(count, ()) if count else _UNCITED) + text.removeprefix(files)
        text = next((form.format(files="[some files]") for form in _SKIPPED if form.fields_in(text)), text)
        return _FILE.sub(lambda file: file[0] if file[0] in endings else "[a file]", text)

    return without_names


def _is_routine(warning: str) -> bool:
    return any(form.fields_in(warning) for form in _ROUTINE)


def _unread_files(warning: str) -> str:
    """The file or files that a warning opens with, if it says that they weren't read whole. Otherwise nothing."""
    return min((fields["files"] for form in _UNREAD if (fields := form.fields_in(warning))), key=len, default="")


def _many_files(count: str, names: Sequence[str]) -> str:
    return WarningForm.MANY_FILES.format(count=count, names=", ".join(names)).removesuffix(" ()")


def _file_count(files: str) -> str:
    """The count in what `_many_files` returns, with or without names. Nothing for the name of one file."""
    fields = WarningForm.MANY_FILES.fields_in(files) or WarningForm.MANY_FILES.fields_in(f"{files} ()")
    return fields["count"] if fields else ""


def _with_questions(text: str, report: ReportContent) -> str:
    """`text` with each sub-question's own words in place of its id."""

    def question(id_: re.Match[str]) -> str:
        return next((f"“{entry.question}”" for entry in report.plan if entry.id == id_[0]), id_[0])

    return re.sub(r"\bsq_\d+(?:\.\d+)*", question, text)
