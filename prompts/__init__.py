"""The prompts: one Markdown template for each role, which `render` fills in.

Above a template's `---` line are the instructions, which a provider can cache. Below it is the brief for one task.
"""

import re
from datetime import date
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from jinja2 import Environment, FunctionLoader, StrictUndefined, Template

from ..schema.evidence import Evidence
from .tables import with_columns

_LEADER = re.compile(r" ?(?:[._·] ?){5,}(?!\d)")
"""The dots or the rule that lead the eye from a label to its value. A quote is found without them."""


class Prompt(NamedTuple):
    instructions: str
    brief: str


def render(role: str, **values: object) -> Prompt:
    """Return a role's prompt. Every value is escaped, so that a source's text can't open or close a tag."""
    instructions, brief = (part.render(values, today=date.today()).strip() for part in _templates(role))
    return Prompt(instructions, brief)


def escape(value: object) -> str:
    """Return text that can't open or close a tag. `R&D` and `a < b` are left as they are, so they can be quoted."""
    return re.sub(r"<(?=\s*/|[A-Za-z!?])", "&lt;", str(value))


def evidence_tag(evidence: Evidence, text: str | None = None, *, is_part: bool = False) -> str:
    """Return evidence as a model reads it. `text` stands in for its own, and `is_part` marks that as cut."""
    marks = (evidence.locator, evidence.heading, evidence.date, "OCR" if evidence.ocr else "")
    source, at = _attribute(evidence.source), _attribute(" · ".join(filter(None, marks)))
    part = ' part="some"' if is_part else ""
    shown = escape(_LEADER.sub(" ", text or with_columns(evidence.text, evidence.cells)))
    return _Tagged(f'<evidence id="{evidence.id}" source="{source}" at="{at}"{part}>\n{shown}\n</evidence>')


def _attribute(value: str) -> str:
    return " ".join(escape(value).replace('"', "&quot;").replace(">", "&gt;").split())[:400]


class _Tagged(str):
    """Text whose tags are ours."""


def _source(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")


def _escape_untagged(value: object) -> str:
    return value if isinstance(value, _Tagged) else escape(value)


_ENVIRONMENT = Environment(
    loader=FunctionLoader(_source),
    undefined=StrictUndefined,
    finalize=_escape_untagged,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["attribute"] = _attribute  # pyright: ignore[reportUnknownMemberType]


@cache
def _templates(role: str) -> list[Template]:
    parts = _source(f"{role}.md").split("\n---\n")
    return [_ENVIRONMENT.from_string(part, globals={"evidence_tag": evidence_tag}) for part in parts]
