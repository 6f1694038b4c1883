"""Evidence, the claims that cite it, and the statements that cite those."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from .cells import Cell, FigureCheck
from .record import Record, content_id

ID = re.compile(r"\b[ec][0-9a-f]{8}\b")
_CITED_IDS = re.compile(rf"\s*[(\[]?{ID.pattern}(?:(?:[,;/ ]|and|vs\.?)+{ID.pattern})*[)\]]?")

EvidenceKind = Literal["passage", "calculation", "query", "python", "tool", "user", "count"]
ClaimKind = Literal["quoted", "calculated", "inferred", "reasoned"]


class Citation(Record):
    id: str = Field(description="An evidence or claim id")
    quote: str = Field(default="", description="The evidence's own words. Not needed for a claim or calculation")


class Evidence(Record):
    """A read from a source, a calculation or query over such reads, or the user's own words."""

    id: str = ""
    kind: EvidenceKind = "passage"
    source: str
    locator: str = ""
    page: int | None = None
    heading: str = ""
    """What is needed to read `text` but stands outside it: title, heading, unit line."""
    text: str
    folder: str | None = None
    hash: str | None = None
    """SHA-256 of the source file when it was read."""
    reader: int = 1
    """The version of the readers that made `text` from the file."""
    url: str | None = None
    date: str | None = None
    ocr: bool = False
    expression: str | None = None
    """The formula, SQL or Python that produced `text`."""
    inputs: tuple[Citation, ...] = ()
    cells: tuple[Cell, ...] = ()
    """The cells of its tables where its page shows more than `text` does. In a run's state, only the cited ones."""

    @model_validator(mode="after")
    def _identify(self) -> Self:
        if not self.id:
            place = (self.source, self.locator, self.url, self.expression, [(c.id, c.quote) for c in self.inputs])
            object.__setattr__(self, "id", content_id("e", self.text, *place))
        return self


def derive_evidence(evidence: Evidence, **changes: object) -> Evidence:
    """Return a copy of `evidence` with `changes`, and the id that its new content gives it."""
    return Evidence.model_validate(dict(evidence) | changes | {"id": ""})


class Tally(Record):
    """The sizes of the groups into which code has sorted some files."""

    files: int
    yes: int | None = None
    """How many say yes, if the question has such an answer."""
    others: tuple[int, ...] = ()


class Claim(Record):
    id: str
    text: str
    kind: ClaimKind
    reviewed: bool = False
    sub_question: str = ""
    citations: tuple[Citation, ...] = ()
    figures: tuple[FigureCheck, ...] = ()
    """Code's verdict on each of its numbers."""
    tally: Tally | None = None
    """Only a claim in which code counts files has one."""


def assertion_id(claim: Claim) -> str:
    """Return an id for a claim's text and evidence, whatever it quotes, by which a withdrawal is remembered."""
    return content_id("a", claim.text, sorted({citation.id for citation in claim.citations}))


def claims_named(entry: str, claims: Mapping[str, Claim]) -> list[str]:
    """Return the ids of the claims that a verifier's `id: reason` doubts.

    The reason may mention sound claims, so it is read only if no id stands before the colon.
    """
    by_id = ([id_ for id_ in ID.findall(part) if id_[0] == "c"] for part in (entry.partition(":")[0], entry))
    return next(filter(None, by_id), None) or [id_ for id_, claim in claims.items() if claim.text.rstrip(".") in entry]


def without_ids(text: str) -> str:
    """Return a model's words without the ids of claims and evidence, which mean nothing to a reader."""
    return _CITED_IDS.sub("", text).lstrip(" :;,.").rstrip()


class Rejection(Record):
    """A claim that code refused or the verifier withdrew. It never reaches the reader."""

    id: str = ""
    text: str
    reason: str


class Statement(Record):
    text: str
    claims: tuple[str, ...] = Field(default=(), description="Ids of the claims that it rests on")


Citable = Mapping[str, Evidence | Claim]


def by_id(*groups: Iterable[Evidence | Claim]) -> dict[str, Evidence | Claim]:
    return {item.id: item for group in groups for item in group}


def cited_by(item: Evidence | Claim) -> tuple[Citation, ...]:
    """Return what a claim or a calculation cites directly."""
    return item.citations if isinstance(item, Claim) else item.inputs


def lineage(ids: Iterable[str], known: Citable) -> list[str]:
    """Return these ids, then those of all that they cite in turn. An id that isn't `known` is not followed."""
    found = list(dict.fromkeys(ids))
    seen = set(found)
    for id_ in found:
        if item := known.get(id_):
            for citation in cited_by(item):
                if citation.id not in seen:
                    seen.add(citation.id)
                    found.append(citation.id)
    return found


def cited_records(ids: Iterable[str], known: Citable) -> list[Evidence | Claim]:
    """Return the claims and evidence with these ids, and all that they cite. Unknown ids are skipped."""
    return [known[id_] for id_ in lineage(ids, known) if id_ in known]
