"""An audited Word file as its author wrote it, with a comment on each figure and nothing else changed."""

import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import accumulate
from pathlib import Path
from typing import Any

from ...schema.audit import Audit, AuditedFigure
from ...schema.errors import InputError
from ...schema.evidence import Citable
from ...schema.signoffs import SignOff
from ...sources.readers import printable
from ...sources.readers.word import charts_in, texts_in
from ...sources.readers.word_styles import W
from ..content import ReportContent
from ..outline import Outline
from ..outline.signoffs import signoff_sentence
from ..provenance.quotes import audited_provenance

_VERDICTS = {
    "confirmed": "Confirmed.",
    "calculated": "Recalculated, and it holds.",
    "found": "Found in a likely place, but its meaning was not proved.",
    "differs": "DIFFERS.",
    "absent": "No source was found.",
    "unchecked": "Not checked.",
}
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_Letter = tuple[Any, int]
"""An element of text, and a place in it."""


def is_word_audit(report: ReportContent) -> bool:
    """Whether a report is the audit of a Word file, and knows that file's path."""
    return bool(report.audit and report.audit.path and report.audit.path.lower().endswith(".docx"))


def commented_document(outline: Outline) -> bytes:
    """Return the audited Word file with its comments. Raises `InputError` if it is gone or has changed."""
    from docx import Document
    from docx.text.run import Run

    audit, path = outline.report.audit, outline.original.audit and outline.original.audit.path
    assert audit is not None, "`is_word_audit` holds"
    try:
        document: Any = Document(io.BytesIO(_read_unchanged(audit, path or "")))
    except (ValueError, KeyError, AttributeError):
        raise InputError(f"{audit.document} can't take comments: save it from Word as a plain .docx.") from None
    body, known, figures = document.element.body, outline.notes.known, {figure.id: figure for figure in audit.figures}
    # Runs are split from the last figure back, so that no split moves the letters of a figure still to come.
    runs = [_own_runs(*span) if span else None for span in reversed(list(_letter_ranges(audit, body)))][::-1]
    for figure, own in zip(audit.figures, runs, strict=True):
        lines = _comment(figure, known, figures.get(figure.contradicts or ""), outline.signoffs.get(figure.id))
        text = "\n".join(lines if own else [f"{figure.text} ({figure.locator}: {figure.context})", *lines])
        anchors = [Run(run, document) for run in own or [_nearest_run(figure, audit, body)]]
        document.add_comment(anchors, text=printable(text), author="vmao", initials="v")
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _read_unchanged(audit: Audit, path: str) -> bytes:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Can't read {path}, to which the comments belong: {error.strerror}.") from None
    if hashlib.sha256(data).hexdigest() != audit.hash:
        raise InputError(
            f"{audit.document} has changed since it was audited, so the comments may not fit: audit it again."
        )
    return data


def _comment(figure: AuditedFigure, known: Citable, other: AuditedFigure | None, mark: SignOff | None) -> list[str]:
    provenance = audited_provenance(figure, known)
    gives = f"It should be {figure.expected}." if figure.expected else ""
    lines = [" ".join(filter(None, (_VERDICTS[figure.status], gives, figure.reason)))]
    lines += [f"Formula: {provenance.formula}"] if provenance.formula else []
    for evidence, quote in provenance.sources:
        where = filter(None, (evidence.source, evidence.locator, figure.check and figure.check.column))
        lines.append(f"{', '.join(where)}: “{' '.join(quote.split())}”")
    if other:
        lines.append(f"It contradicts {other.text} in {other.locator}.")
    if mark:
        lines.append(signoff_sentence(mark, figure.status))
    return lines


def _letter_ranges(audit: Audit, body: Any) -> Iterator[tuple[_Letter, _Letter] | None]:
    """The first and last letter of each figure in the file's body. None for one in a chart, a note or a margin."""
    from rapidfuzz.distance import Levenshtein

    letters = [(t, found.start()) for t in texts_in(body) for found in re.finditer(r"\S", t.text or "")]
    theirs = "".join(t.text[at] for t, at in letters)
    # The blocks are the body as it reads: with its list numbers and footnote marks, and less what is struck out.
    blocks = ["".join(block.text.split()) if _is_body(block.locator) else "" for block in audit.blocks]
    starts, ours = [0, *accumulate(map(len, blocks))], "".join(blocks)
    matched = Levenshtein.opcodes(ours, theirs, score_hint=100).as_matching_blocks()
    places = {same.a + n: same.b + n for same in matched for n in range(same.size)}
    used = 0
    for figure in audit.figures:
        text, start = "".join(figure.text.split()), starts[figure.block]
        start += len("".join(audit.blocks[figure.block].text[: figure.start].split()))
        likely = (places[start + n] - n for n in range(len(text)) if start + n in places and blocks[figure.block])
        at = next((at for at in likely if at >= used and theirs.startswith(text, at)), None)
        used = used if at is None else at + len(text)
        yield None if at is None else (letters[at], letters[used - 1])


def _is_body(locator: str) -> bool:
    return locator == "start" or locator.startswith("section ")


def _own_runs(first: _Letter, last: _Letter) -> Sequence[Any]:
    """The first and last of the runs that hold just these letters, once those at the edges have been split."""
    _split(last[0], last[1] + 1)
    begun = _split(*first)
    return [begun, begun if first[0] is last[0] else last[0].getparent()]


def _split(text: Any, at: int) -> Any:
    """Move all of a run from this letter on to a new run like it, and return the run that now has that letter."""
    run, whole = text.getparent(), text.text
    moved = list(text.itersiblings())
    is_first = all(before.tag == f"{W}rPr" for before in text.itersiblings(preceding=True))
    if (at == 0 and is_first) or (at == len(whole) and not moved):
        return run
    later = run.makeelement(run.tag, run.attrib)
    later.extend(deepcopy(look) for look in run.iterfind(f"{W}rPr"))
    if at < len(whole):
        later.append(rest := text.makeelement(text.tag, {_SPACE: "preserve"}))
        rest.text, text.text = whole[at:], whole[:at]
        text.set(_SPACE, "preserve")
    later.extend(moved)
    run.addnext(later)
    return later


def _nearest_run(figure: AuditedFigure, audit: Audit, body: Any) -> Any:
    """The run that takes the comment on a figure outside the body's text: its chart, its note's mark, or the first."""
    place, _, number = figure.locator.partition(" ")
    anchors: list[Any] = []
    if place == "chart":
        anchors = charts_in(body)[int(number) - 1 :]
    elif place in ("footnotes", "endnotes") and (mark := re.match(r"\^(\d+)", audit.blocks[figure.block].text)):
        anchors = list(body.iter(f"{W}{place[:-1]}Reference"))[int(mark[1]) - 1 :]
    runs = (run for anchor in anchors for run in anchor.iterancestors(f"{W}r"))
    found = next(runs, next(body.iter(f"{W}r"), None))
    return body.add_p().add_r() if found is None else found
