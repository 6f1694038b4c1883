"""The claim check for one claim and one passage."""

from ..schema.errors import InputError
from ..schema.evidence import Citation, Evidence
from .calculate.calculations import calculations
from .claims import COPY_EXACTLY, Check, Ungrounded, as_check, check_text
from .match.figures import is_given
from .match.support import Support
from .parse.figures import figures
from .parse.quotes import find_quote

LONGEST_CLAIM = 2_000


def check_claim(claim: str, passage: str, quote: str | None = None, expression: str | None = None) -> Check:
    """Check a claim's figures against a passage, with no model.

    Without `quote`, the whole passage counts as quoted. A derived figure needs its `expression`, whose operands
    must be in the quote. The result's `figures` say what was shown of each number: a claim can pass with figures
    that were only `found`, and may then still misread its source.
    """
    _require_text(passage=passage)
    return check_against(claim, Evidence(id="passage", source="", text=passage), quote, expression)


def check_against(claim: str, evidence: Evidence, quote: str | None = None, expression: str | None = None) -> Check:
    """Check a claim as `check_claim` does, against evidence whose page, heading and cells are known."""
    _require_text(claim=claim, quote=quote or "", expression=expression or "")
    quote, expression, passage = (quote or "").strip(), (expression or "").strip(), evidence.text
    if not claim.strip() or not passage.strip():
        return as_check(reason=f"The {'passage' if claim.strip() else 'claim'} is empty.")
    if len(claim) > LONGEST_CLAIM:
        return as_check(reason=f"A claim may have {LONGEST_CLAIM:,} characters. Check it a sentence at a time.")
    if (span := find_quote(quote, passage) if quote else passage.strip()) is None:
        return as_check(reason=f"The quote is not in the passage. {COPY_EXACTLY}")
    shown = {evidence.id: evidence}
    citations = [Citation(id=evidence.id, quote=span)]
    try:
        results = calculations(expression, citations, shown) if expression else []
    except Ungrounded as error:
        return as_check(reason=str(error))
    citations += [Citation(id=result.id, quote=result.text) for result in results]
    check = check_text(claim, citations, shown | {result.id: result for result in results})
    reason, said = check.reason, figures(claim)
    if results and said and not any(is_given(figure, [Support.of(r) for r in results]) for figure in said):
        reason = reason or "None of the claim's figures is the expression's result."
    gives = f" The expression gives {results[-1].text.rpartition(' ')[2]}." if reason and results else ""
    return as_check(check.figures, reason + gives)


def _require_text(**given: object) -> None:
    for name, value in given.items():
        if not isinstance(value, str):
            raise InputError(f"The {name} must be text, not {type(value).__name__}.")
