"""The claim check for one claim and one passage."""

from pydantic import BaseModel

from ..schema.errors import InputError
from ..schema.evidence import Citation, Evidence
from ..schema.record import Record
from .calculations import calculations
from .claims import Ungrounded, claim_fault
from .faults import is_supported
from .figures import figures
from .quotes import find_quote
from .support import Support

LONGEST_CLAIM = 2_000


class Check(BaseModel):
    model_config = Record.model_config

    ok: bool
    reason: str = ""
    """What to mend. Empty if the claim holds."""

    def __bool__(self) -> bool:
        return self.ok


def check_claim(claim: str, passage: str, quote: str | None = None, expression: str | None = None) -> Check:
    """Check a claim's figures against a passage, with no model.

    Without `quote`, the whole passage counts as quoted. A derived figure needs its `expression`, whose operands
    must be in the quote. A claim that passes may still misread its source: only its figures are proved.
    """
    given: dict[str, object] = {
        "claim": claim,
        "passage": passage,
        "quote": quote or "",
        "expression": expression or "",
    }
    for name, value in given.items():
        if not isinstance(value, str):
            raise InputError(f"The {name} must be text, not {type(value).__name__}.")
    reason = _fault(claim, passage, (quote or "").strip(), (expression or "").strip())
    return Check(ok=not reason, reason=reason or "")


def _fault(claim: str, passage: str, quote: str, expression: str) -> str | None:
    if not claim.strip() or not passage.strip():
        return f"The {'passage' if claim.strip() else 'claim'} is empty."
    if len(claim) > LONGEST_CLAIM:
        return f"A claim may have {LONGEST_CLAIM:,} characters. Check it a sentence at a time."
    if (span := find_quote(quote, passage) if quote else passage.strip()) is None:
        return "The quote is not in the passage. Copy it exactly and unbroken, with every number whole."
    shown = {"passage": Evidence(id="passage", source="", text=passage)}
    citations = [Citation(id="passage", quote=span)]
    try:
        results = calculations(expression, citations, shown) if expression else []
    except Ungrounded as fault:
        return str(fault)
    citations += [Citation(id=result.id, quote=result.text) for result in results]
    fault = claim_fault(claim, citations, shown | {result.id: result for result in results})
    said = figures(claim)
    if results and said and not any(is_supported(figure, [Support.of(r) for r in results]) for figure in said):
        fault = fault or "None of the claim's figures is the expression's result."
    return f"{fault} The expression gives {results[-1].text.rpartition(' ')[2]}." if fault and results else fault
