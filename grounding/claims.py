"""The check on a claim: for a worker's answer, a saved report and `check_claim` alike."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from ..schema.cells import FigureCheck
from ..schema.evidence import Citable, Citation, Claim, ClaimKind, Evidence, Rejection, cited_by, cited_records
from ..schema.record import Record, content_id
from ..schema.submissions import DraftClaim
from .counts import count_problem
from .match.support import Support
from .match.verdicts import check_numbers, first_reason
from .parse.quotes import find_quote, places
from .references import reference_problem, uncited_references

COPY_EXACTLY = "Copy it exactly and unbroken, with every number whole."


class Check(BaseModel):
    """What code has found of one claim or statement."""

    model_config = Record.model_config

    ok: bool
    reason: str = ""
    """What to mend. Empty if the claim holds."""
    figures: tuple[FigureCheck, ...] = ()
    """A verdict on each of its numbers, in order."""

    def __bool__(self) -> bool:
        return self.ok


def as_check(figures: Sequence[FigureCheck] = (), reason: str | None = None) -> Check:
    """Return a check that fails for `reason` if there is one, or else if any of `figures` fails."""
    reason = reason or first_reason(figures)
    return Check(ok=not reason, reason=reason, figures=tuple(figures))


class Ungrounded(ValueError):
    """A citation or calculation doesn't hold. The message says what to mend."""


def ground(draft: DraftClaim, shown: Citable, *, query: str = "", may_reason: bool = False) -> Claim | Rejection:
    """Check a draft that may cite only what was `shown`. Return the claim, or a rejection that says what to mend."""
    try:
        citations = resolve(draft.citations, shown)
    except Ungrounded as error:
        return Rejection(text=draft.text, reason=str(error))
    if not citations and not may_reason:
        return Rejection(text=draft.text, reason="It cites nothing. Cite the evidence or claims that it rests on.")
    if not (check := check_text(draft.text, citations, shown, query=query)):
        return Rejection(text=draft.text, reason=check.reason)
    return as_claim(draft.text, citations, shown).but(figures=check.figures)


def resolve(citations: Iterable[Citation], shown: Citable) -> list[Citation]:
    """Return the citations, each once, with the source's own words. Raises `Ungrounded` for a bad id or quote."""
    resolved: list[Citation] = []
    for citation in citations:
        if (item := shown.get(citation.id)) is None:
            raise Ungrounded(f"{citation.id[:40]} is not an id that you were shown.")
        resolved.append(Citation(id=item.id, quote=_span(citation.quote, item)))
    return list(dict.fromkeys(resolved))


def _span(quote: str, item: Evidence | Claim) -> str:
    if isinstance(item, Claim):
        return ""
    if item.kind == "calculation" or (item.kind == "user" and not quote.strip()):
        return item.text
    if not quote.strip():
        raise Ungrounded(f"The citation of {item.id} has no quote. Copy the sentence or row that supports the claim.")
    if (span := find_quote(quote, item.text)) is None:
        raise Ungrounded(f"The quote is not in {item.id}. {COPY_EXACTLY}")
    return span


def check_text(text: str, citations: list[Citation], shown: Citable, *, query: str = "") -> Check:
    """Check a claim's figures, references and quotations against citations that `resolve` has returned."""
    if not citations:
        return as_check(reason=reference_problem(text, query) or count_problem(text, (), shown, "", 0))
    cited = [Support.of(shown[c.id], c.quote) for c in citations]
    figures = check_numbers(text, [*cited, *_operands(citations, shown)], query=query)
    # What a calculation, script or foreign tool gives back may be the model's own words.
    read = [source for source in cited if not source.computed and not source.typed.literals]
    if source := next((s for s in read if text.split() == (s.quote or s.text).split()), None):
        copied = FigureCheck(text="", status="found", cites=source.id, page=source.page_number)
        return as_check([copied.but(text=f.text, start=f.start) if f.fails else f for f in figures])
    ids = [citation.id for citation in citations]
    records = cited_records(ids, shown)
    sources = [Support.of(item) for item in records]
    held = "\n".join(source.page for source in sources if source.kind != "calculation" and not _was_typed(source, text))
    names = " ".join(source.origin for source in sources)
    quotes = " ".join(citation.quote for citation in citations if shown[citation.id].kind != "user")
    files = len({item.source for item in records if isinstance(item, Evidence) and item.hash})
    return as_check(figures, reference_problem(text, held, names) or count_problem(text, ids, shown, quotes, files))


def _operands(citations: list[Citation], shown: Citable) -> Iterator[Support]:
    """A claim may say what went into a calculation that it cites: its quoted inputs, and a year's days or weeks."""
    for item in (shown[citation.id] for citation in citations):
        if isinstance(item, Evidence) and item.kind == "calculation":
            yield from (Support.of(shown[c.id], c.quote) for c in item.inputs if c.id in shown)
            if lengths := re.findall(r"(?<![\d.])(?:52|360|365)(?![\d.])", item.expression or ""):
                yield Support("claim", ", ".join(lengths), id=item.id)


def _was_typed(source: Support, text: str) -> bool:
    """Whether a reference in `text` is one that the model typed into its own code."""
    return bool(source.expression) and [*uncited_references(text, "")] != [*uncited_references(text, source.expression)]


def with_quoted_cells(records: Sequence[Evidence | Claim]) -> dict[str, Evidence]:
    """Return the evidence among `records` by id, each passage keeping only the cells that the records quote."""
    quotes = [citation for record in records for citation in cited_by(record)]

    def quoted(item: Evidence) -> Evidence:
        spans = [span for c in quotes if c.id == item.id and c.quote for span in places(c.quote, item.text)]
        cells = Support.of(item).cells if spans and item.kind == "passage" else ()
        return item.but(cells=[c for c in cells if any(low < c.span[1] and c.span[0] < high for low, high in spans)])

    return {item.id: quoted(item) for item in records if isinstance(item, Evidence)}


def as_claim(text: str, citations: list[Citation], shown: Citable) -> Claim:
    """Return a claim with its id and kind, without checking it."""
    cited = [shown[c.id] for c in citations]
    kinds: dict[ClaimKind, bool] = {
        # No source stands behind a reasoned claim's figures, however many steps follow it.
        "reasoned": not cited
        or any(item.kind == "reasoned" for item in cited_records((c.id for c in citations), shown)),
        "calculated": any(item.kind in ("calculation", "query", "python", "count") for item in cited),
        "inferred": any(isinstance(item, Claim) for item in cited),
        "quoted": True,
    }
    return Claim(
        id=content_id("c", text, [(c.id, c.quote) for c in citations]),
        text=text,
        kind=next(kind for kind, holds in kinds.items() if holds),
        citations=tuple(citations),
    )
