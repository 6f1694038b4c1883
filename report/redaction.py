"""What each reader of a report may see: its author everything, a colleague less, and a client least."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import partial
from pathlib import PurePosixPath
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from ..schema.audit import Audit, AuditedFigure
from ..schema.evidence import Evidence, by_id, cited_by
from ..schema.grid import Grid, GridCell, Row
from ..schema.record import Json
from ..schema.text import CONTROL, with_text
from ..schema.usage import Usage
from .caveats import caveats_of, without_uncited_files
from .content import ReportContent

Audience = Literal["author", "colleague", "client"]
_Value = TypeVar("_Value")
_Holder = TypeVar("_Holder", Row, Audit)

_AS_WRITTEN = ("text", "quote", "url", "context")
"""Fields that hold a source's own words, in which figures are found by their offsets."""
_FOLDERS = re.compile(
    r"(?:file://)?(?<![^\s'\"“(=])(?:~?/|[A-Za-z]:[\\/]|\\\\)(?:[^\s\\/](?:[^\\/\n'\":;,]*[^\s\\/])?[\\/])+(?=\S)"
)
"""An absolute path, up to its file's name. A folder's name may hold spaces."""


def redacted(report: ReportContent, audience: Audience) -> ReportContent:
    """Return the report without control characters, and without what `audience` isn't to see.

    A colleague's copy has no absolute path, and names only the files that it cites. A client's also has no folders,
    plan, searches, cost or run id.
    """
    report = _rewritten(report, partial(CONTROL.sub, " "))
    if audience == "author":
        return report
    report = _without_paths(report)
    return _without_research(report) if audience == "client" else report


def client_json(report: ReportContent) -> Json:
    """Return a client's copy as JSON, with quotes in place of whole passages, and numbers in place of ids."""
    copy = redacted(report, "client")
    known, quotes = by_id(copy.evidence, copy.claims), dict[str, dict[str, None]]()
    for citation in (citation for item in known.values() for citation in cited_by(item) if citation.quote):
        quotes.setdefault(citation.id, {})[citation.quote] = None
    cut = [
        item.but(text="\n…\n".join(quotes.get(item.id, ())), cells=(), hash=None) if item.kind == "passage" else item
        for item in copy.evidence
    ]
    ids = [*known, *(figure.id for figure in (copy.audit.figures if copy.audit else ()))]
    ids += [cell.id for row in (copy.grid.rows if copy.grid else ()) for cell in row.cells]
    numbers = {id_: str(number) for number, id_ in enumerate(filter(None, ids), 1)}
    dumped = copy.model_copy(update={"evidence": cut}).model_dump(mode="json", exclude={"plan", "rounds", "usage"})
    return with_text(dumped, lambda text: numbers.get(text, text))


def _without_paths(report: ReportContent) -> ReportContent:
    without_uncited = without_uncited_files(_cited_files(report))
    without_folders = partial(_FOLDERS.sub, "")

    def without_names(text: str) -> str:
        return without_uncited(without_folders(text))

    def evidence_without_path(item: Evidence) -> Evidence:
        url = item.url if re.match("(?i)https?:", item.url or "") else None
        return item.model_copy(update={"folder": None, "url": url, "source": without_folders(item.source)})

    free_text = ("gaps", "assumptions", "warnings", "plan")
    remarks = {key: _rewritten(getattr(report, key), without_names) for key in free_text}
    remarks |= {"query": without_folders(report.query), "title": without_folders(report.title)}
    remarks["evidence"] = list(map(evidence_without_path, report.evidence))
    # A cell's flag or a figure's reason may name the later filing that recast it.
    rows = [_with_remarks(row, "cells", without_names) for row in (report.grid.rows if report.grid else ())]
    grid = report.grid and report.grid.but(rows=rows)
    audit = report.audit and _with_remarks(report.audit.but(path=None), "figures", without_names)
    return report.model_copy(update=remarks | {"grid": grid, "audit": audit})


def _with_remarks(whole: _Holder, field: str, change: Callable[[str], str]) -> _Holder:
    """A row or an audit, with `change` made to the reasons and flags of its cells or figures."""
    others = {*GridCell.model_fields, *AuditedFigure.model_fields} - {"reason", "flags"}
    return whole.model_copy(update={field: _rewritten(getattr(whole, field), change, others)})


def _without_research(report: ReportContent) -> ReportContent:
    caveats = caveats_of(report)
    kept = {
        "gaps": caveats.gaps,
        "warnings": caveats.warnings,
        "claims": [claim.model_copy(update={"sub_question": ""}) for claim in report.claims],
        "grid": report.grid and _without_searches(report.grid),
    }
    report = report.model_copy(update=kept | {"run_id": "", "plan": [], "rounds": [], "usage": Usage()})
    # A folder stays only where two files would otherwise have one name.
    names = {path: PurePosixPath(path).name for path in _cited_files(report)}
    counts = Counter(names.values())
    short = {path: name for path, name in names.items() if path != name and counts[name] == 1 and "://" not in path}
    if not short:
        return report
    paths = re.compile("|".join(map(re.escape, sorted(short, key=len, reverse=True))))
    return _rewritten(report, lambda text: paths.sub(lambda p: short[p[0]], text) if "/" in text else text, _AS_WRITTEN)


def _without_searches(grid: Grid) -> Grid:
    rows = (row.but(hashes=(), cells=[c.but(searches=()) if c.searches else c for c in row.cells]) for row in grid.rows)
    return grid.but(rows=tuple(rows))


def _cited_files(report: ReportContent) -> set[str]:
    """The files of its evidence, the rows of its grid, and the document that it audits."""
    rows = report.grid.rows if report.grid else ()
    cited = {item.source for item in report.evidence if not item.url}.union(*(row.sources for row in rows))
    return cited | ({report.audit.document} if report.audit else set[str]())


def _rewritten(value: _Value, change: Callable[[str], str], kept_fields: Collection[str] = ()) -> _Value:
    """`value` with `change` made to each string outside `kept_fields`. What doesn't change isn't copied."""

    def visit(part: Any) -> Any:
        kind: Any = part.__class__
        if kind is str:
            return change(part)
        if kind in (tuple, list):
            members = [visit(member) for member in part]
            same = all(new is old for new, old in zip(members, part, strict=True))
            return part if same else members if kind is list else tuple(members)
        if not isinstance(part, BaseModel):
            return part
        changes = {
            name: new
            for name, old in part.__dict__.items()
            if old and name not in kept_fields and (new := change(old) if type(old) is str else visit(old)) is not old
        }
        return part.model_copy(update=changes) if changes else part

    return visit(value)
