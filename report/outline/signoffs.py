"""How a person's sign-off or correction is shown: beside its figure, in a table, and as a sentence."""

from collections.abc import Iterator, Sequence

from ...schema.grid import GridCell
from ...schema.signoffs import SignOff
from ..phrases import Words
from .blocks import Block, Heading, OutlineTable, Paragraph
from .lines import SPACE, Line, Reviewable, Span, plain

_DONE = {"ok": "Accepted", "kept": "Kept as written, despite the source,", "flagged": "Flagged"}


def decision_of(signoff: SignOff, status: str) -> str:
    """Return `ok`, `flagged`, or `kept` where a person accepted a figure whose `status` is that it differs."""
    return "kept" if signoff.state == "ok" and status == "differs" and not signoff.corrected else signoff.state


def signoff_mark(figure: Reviewable, words: Words) -> Line:
    """Return the correction or sign-off that stands after a figure, or an empty line."""
    signoff = figure.signoff
    if isinstance(figure.record, GridCell) and (correction := figure.record.correction):
        said = words["corrected" if correction.by else "follows_corrections"]
        return (SPACE, Span(said.format(value=correction.text, name=correction.by), "corrected"))
    if not signoff:
        return ()
    if signoff.corrected:
        return (SPACE, Span(words["corrected"].format(value=signoff.corrected, name=signoff.name), "corrected"))
    return (SPACE, Span(words[f"signed_{decision_of(signoff, figure.status)}"].format(name=signoff.name), "signed"))


def signoff_table(figures: Sequence[Reviewable], words: Words, longest_unfiltered: int) -> Iterator[Block]:
    """Yield the section that lists the sign-offs on these figures, if there are any."""
    rows = tuple(
        (
            (Span(figure.text, figure=figure, repeat=True),),
            plain(figure.where),
            plain(words[f"state_{decision_of(signoff, figure.status)}"], "passed" if signoff.state == "ok" else "open"),
            plain(f"{signoff.name}, {signoff.time[:16].replace('T', ' ')} UTC"),
            plain(signoff.corrected or ""),
            plain(signoff.note),
        )
        for figure in figures
        if (signoff := figure.signoff)
    )
    if rows:
        columns = tuple(words[key] for key in ("value", "where", "decision", "by", "correction", "comment"))
        yield Heading(words["signoffs"])
        yield Paragraph(plain(words["signed_count"].format(done=len(rows), total=len(figures))), "about")
        yield OutlineTable("", columns, rows, browsable=len(rows) > longest_unfiltered)


def signoff_sentence(signoff: SignOff | None, status: str = "") -> str:
    """Return a sign-off as an English sentence, or "" for None. `status` is its figure's."""
    if not signoff:
        return ""
    done = "Signed off" if signoff.state == "ok" and signoff.corrected else _DONE[decision_of(signoff, status)]
    corrected = f", corrected to {signoff.corrected}" if signoff.corrected else ""
    note = f": {signoff.note}" if signoff.note else "."
    return f"{done} by {signoff.name} on {signoff.time[:10]}{corrected}{note}"
