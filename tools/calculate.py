"""Exact arithmetic over cited figures. Every agent has it."""

from ..grounding.calculate.calculations import try_calculations
from ..grounding.claims import Ungrounded
from ..schema.errors import ToolError
from ..schema.evidence import Citable, Citation
from .tool import ToolResult


def calculate(expression: str, citations: tuple[Citation, ...], cited: Citable) -> ToolResult:
    """Exact arithmetic, as `change = 86392 - 79474; growth = change / 79474 * 100`, with + - * / ^ abs min max sum avg
    sqrt round. Each number must be in a citation (a quote, claim or earlier result), but for 0 to 12, 52, 360, 365
    and powers of ten. Cite each result by its id."""
    try:
        results, problems = try_calculations(expression, citations, cited)
    except Ungrounded as problem:
        raise ToolError(str(problem)) from None
    if not results:
        raise ToolError("\n".join(problems))
    return ToolResult(evidence=tuple(results), note="\n".join(f"Not calculated: {problem}" for problem in problems))
