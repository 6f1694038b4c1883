"""The usual margins, calculated from a statement's lines where no table gives them."""

from functools import partial

from ...config.terms import terms_in
from ...grounding.parse.terms import glossary
from ...schema.evidence import Citation
from ...schema.submissions import DraftClaim
from ...sources.documents.library import Library
from ...sources.documents.lookup import look_up
from ...tools.lookups import looked_up
from ..workspace import Workspace
from .questions import CHANGE, Question

_MARGINS = {
    "operating margin": "operating income / total revenue",
    "gross margin": "gross profit / total revenue",
    "net margin": "net income / total revenue",
    "net profit margin": "net income / total revenue",
}


def calculated_margins(question: Question, library: Library, workspace: Workspace) -> list[DraftClaim]:
    """Return a claim for each period of the margin that is asked for, or none if the user has defined it."""
    settings = workspace.settings
    if not (asked := terms_in(_MARGINS, question.text)) or terms_in(settings.terms, question.text):
        return []
    find = partial(look_up, library, terms=glossary(settings.synonyms))
    claims: list[DraftClaim] = []
    for name, definition in asked.items():
        for one in looked_up(CHANGE.sub(" ", question.text), {name: definition}, find):
            workspace.shown |= {item.id: item for item in one.evidence}
            cited = Citation(id=one.evidence[0].id, quote=one.evidence[0].text)
            claims.append(DraftClaim(text=one.sentence.replace("as defined", f"as {definition}"), citations=(cited,)))
    return claims
