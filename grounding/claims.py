"""The check on a claim: for a worker's answer, a saved report and `check_claim` alike."""

import re
from collections.abc import Iterable, Iterator

from ..schema.evidence import Citable, Citation, Claim, ClaimKind, Evidence, Rejection, behind
from ..schema.record import content_id
from ..schema.submissions import DraftClaim
from .faults import number_fault
from .quotes import find_quote
from .references import quotation_fault, reference_fault
from .support import Support


class Ungrounded(ValueError):
    """A citation or calculation doesn't hold. The message says what to mend."""


def ground(draft: DraftClaim, shown: Citable, *, query: str = "", may_reason: bool = False) -> Claim | Rejection:
    """The claim with its sources' own spans, or exactly what to mend. Only `shown` may be cited."""
    try:
        citations = resolve(draft.citations, shown)
    except Ungrounded as fault:
        return Rejection(text=draft.text, reason=str(fault))
    if not citations and not may_reason:
        return Rejection(text=draft.text, reason="It cites nothing. Cite the evidence or claims that it rests on.")
    if reason := claim_fault(draft.text, citations, shown, query=query):
        return Rejection(text=draft.text, reason=reason)
    return as_claim(draft.text, citations, shown)


def resolve(citations: Iterable[Citation], shown: Citable) -> list[Citation]:
    """The citations, each once, with the source's own span in place of the model's copy."""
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
        raise Ungrounded(f"The quote is not in {item.id}. Copy it exactly and unbroken, with every number whole.")
    return span


def claim_fault(text: str, citations: list[Citation], shown: Citable, *, query: str = "") -> str | None:
    """What code can prove wrong in `text`, given citations that are resolved."""
    if not citations:
        return reference_fault(text, query) or quotation_fault(text, query)
    cited = [Support.of(shown[c.id], c.quote) for c in citations]
    # What a calculation or script prints may be the model's own words.
    read = [source for source in cited if not source.computed]
    if any(text.split() == (source.quote or source.text).split() for source in read):
        return None
    sources = [Support.of(item) for item in behind((c.id for c in citations), shown)]
    held = "\n".join(source.page for source in sources if source.kind != "calculation" and not _prints(source, text))
    names = " ".join(source.origin for source in sources)
    cited += _operands(citations, shown)
    return reference_fault(text, held, names) or quotation_fault(text, held) or number_fault(text, cited, query=query)


def _operands(citations: list[Citation], shown: Citable) -> Iterator[Support]:
    """A claim may say what went into a calculation that it cites: its quoted inputs, and a year's days or weeks."""
    for item in (shown[citation.id] for citation in citations):
        if isinstance(item, Evidence) and item.kind == "calculation":
            yield from (Support.of(shown[c.id], c.quote) for c in item.inputs if c.id in shown)
            if lengths := re.findall(r"(?<![\d.])(?:52|360|365)(?![\d.])", item.expression or ""):
                yield Support("claim", ", ".join(lengths))


def _prints(source: Support, text: str) -> bool:
    """Whether a reference in `text` is one that the model typed into its own code."""
    return bool(source.expression) and reference_fault(text, "") != reference_fault(text, source.expression)


def as_claim(text: str, citations: list[Citation], shown: Citable) -> Claim:
    """Give a claim its id and kind, with no check."""
    cited = [shown[c.id] for c in citations]
    kinds: dict[ClaimKind, bool] = {
        # No source stands behind a reasoned claim's figures, however many steps follow it.
        "reasoned": not cited or any(item.kind == "reasoned" for item in behind((c.id for c in citations), shown)),
        "calculated": any(item.kind in ("calculation", "query", "python") for item in cited),
        "inferred": any(isinstance(item, Claim) for item in cited),
        "quoted": True,
    }
    return Claim(
        id=content_id("c", text, [(c.id, c.quote) for c in citations]),
        text=text,
        kind=next(kind for kind, holds in kinds.items() if holds),
        citations=tuple(citations),
    )
