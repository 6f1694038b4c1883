"""A worker's workspace: its tools, the evidence that it has been shown, and the claims that passed the check."""

import json
import logging
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import partial
from typing import cast

from ..config.settings import Settings, roster_of
from ..grounding.calculate.calculations import calculations
from ..grounding.claims import Ungrounded, ground, resolve
from ..prompts import escape, evidence_tag
from ..schema.arguments import parse
from ..schema.artifacts import Artifacts
from ..schema.errors import ModelFailure, ToolError
from ..schema.evidence import ID, Citation, Claim, Evidence, Rejection, assertion_id
from ..schema.record import Json
from ..schema.submissions import Answer, Cells, DraftClaim
from ..schema.task import Job, Note, Search, Task
from ..schema.usage import Usage
from ..tools.tool import Tool, ToolResult, tool
from .meter import Meter
from .pages import PAGE, best_excerpt, first_page, split_long
from .similarity import nearest

logger = logging.getLogger(__name__)

_URL = re.compile(r"https?://[^\s<>\"'|]+")
_NOTE_SIZE = 6_000


class _MemoryResult(ToolResult):
    """Notes from the run's memory, already in their tags. They show nothing about the sources."""


class Workspace:
    """One attempt at a job. A claim may cite only what is in `shown`."""

    def __init__(self, job: Job, tools: Iterable[Tool], meter: Meter, settings: Settings) -> None:
        self.job, self.meter, self.settings = job, meter, settings
        self.agent = roster_of(settings)[job.task.agent_type]
        self.tools = {t.name: t for t in (*tools, tool(self.read_more))}
        given = [*job.task.claims, *(claim for dependency in job.dependencies for claim in dependency.claims)]
        self.shown: dict[str, Evidence | Claim] = {claim.id: claim for claim in given}
        self.claims = {claim.id: claim for claim in job.task.claims}
        self.rejections: list[Rejection] = []
        self.searches: list[Search] = []
        self.artifacts = Artifacts()
        self.gaps: tuple[str, ...] = ()
        self.submit_tool = (Cells if job.task.row else Answer).tool
        self._calls: list[str] = []
        self._unread: list[Evidence] = []

    @property
    def is_at_call_limit(self) -> bool:
        """Whether it has reached a limit on tool calls."""
        most = self.settings.max_repeated_calls
        repeating = len(self._calls) >= most and len(set(self._calls[-most:])) == 1
        return repeating or len(self._calls) >= self.settings.max_tool_calls

    def use(self, name: str, arguments: Json, in_view: Collection[str] = ()) -> tuple[str, str | None]:
        """Call a tool, and return its result as text for a model, with its image if it has one.

        Evidence whose id is `in_view` is named and not repeated. Raises `ToolError` as `run` does.
        """
        result = self.run(name, arguments)
        # A small allowance must still leave room to read the result twice and answer.
        size = min(PAGE, self.meter.left.tokens // 2)
        fresh = {item.id: item for item in split_long(result.evidence)}
        repeated = [id_ for id_ in fresh if id_ in in_view]
        page, rest = first_page([item for id_, item in fresh.items() if id_ not in in_view], size)
        # A question's worker mostly needs the best hit, and only a look at the others.
        query = "" if self.job.task.row else result.ranked_for
        excerpts = [best_excerpt(item, query) if query and place else None for place, item in enumerate(page)]
        lines = [self.show(item, text) for item, text in zip(page, excerpts, strict=True)]
        if any(excerpts):
            lines.append("[…] marks a page that is cut. read_document gives it whole.")
        if repeated:
            lines.append(f"Found again, and shown above: {', '.join(repeated)}.")
        if result.note:
            cut = " [cut for length: narrow the call]" if len(result.note) > _NOTE_SIZE else ""
            lines.append(result.note if isinstance(result, _MemoryResult) else escape(result.note[:_NOTE_SIZE]) + cut)
        self._unread = rest + [item for item in self._unread if item.id not in fresh]
        if rest:
            lines.append(f"[Truncated: {len(rest)} more passages. read_more gives the next page.]")
        return "\n".join(lines) or "Nothing found.", result.image

    def run(self, name: str, arguments: Json) -> ToolResult:
        """Call a tool, and return its result. Any failure is counted, and raised as a `ToolError` for the model."""
        self.meter.usage += Usage(tool_calls=1)
        try:
            result = self._run(name, arguments)
        except ModelFailure:
            raise
        except Exception as error:
            known = error if isinstance(error, ToolError) else ToolError(f"{name} failed: {error!r}", "execution")
            logger.info("%s: the tool %.64r failed (%s)", self.job.task.id, name, known.kind)
            self.meter.usage += Usage(tool_errors={known.kind: 1})
            if known.kind == "integration":
                self.meter.warnings.append(str(known))
            raise known from None
        logger.info("%s: the tool %s gave %d pieces of evidence", self.job.task.id, name, len(result.evidence))
        self.artifacts |= result.artifacts
        self.meter.warnings += result.warnings
        if isinstance(query := arguments.get("query"), str) and query and not isinstance(result, _MemoryResult):
            self.searches.append(Search(query=query[:200], found=bool(result.evidence)))
        return result

    def _run(self, name: str, arguments: Json) -> ToolResult:
        if len(self._calls) >= self.settings.max_tool_calls:
            raise ToolError(f"You have used all your tool calls. Call {self.submit_tool}.", "invalid_sequence")
        self._calls.append(name)
        if (chosen := self.tools.get(name)) is None:
            raise ToolError(
                f"There is no tool {name}. You have: {', '.join(self.tools)}, {self.submit_tool}.", "wrong_tool"
            )
        if chosen.opens_url and str(arguments.get("url")) not in self._known_urls():
            raise ToolError(
                "Only a URL from the query or a source can be opened, exactly as given.", "invalid_sequence"
            )
        cited = {id_: self.shown[id_] for id_ in ID.findall(json.dumps(arguments)) if id_ in self.shown}
        return self.meter.in_time(partial(chosen.run, arguments, cited))

    def _known_urls(self) -> set[str]:
        # Passages only: a query or a script can echo a URL that the model built from private text.
        passages = [item for item in self.shown.values() if isinstance(item, Evidence) and item.kind == "passage"]
        quotes = [c.quote for item in self.shown.values() if item.kind == "quoted" for c in item.citations]
        found = _URL.findall(" ".join([self.job.query, *quotes, *(f"{p.url or ''} {p.text}" for p in passages)]))
        return {form for url in found for form in (url, url.rstrip(".,;:!?)]"), url.rstrip(".,;:!?"))}

    def show(self, evidence: Evidence, part: str | None = None) -> str:
        """Make evidence citable, and return it as a tag for the model, holding `part` of its text if given."""
        self.shown[evidence.id] = evidence
        return evidence_tag(evidence, part, is_part=part is not None)

    def recall(self, notes: Iterable[Note]) -> str:
        """Return notes from the shared memory as tags for the model, and make their claims citable."""
        lines: list[str] = []
        for note in notes:
            if note.claim:
                id_, kind = note.claim
                self.shown.setdefault(id_, Claim(id=id_, text=note.text, kind=kind, tally=note.tally))
                lines.append(f'<claim id="{id_}">{escape(note.text)}</claim>')
            else:
                lines.append(f'<note kind="{note.kind}">{escape(note.text)}</note>')
        return "\n".join(lines)

    def search_memory(self, query: str) -> ToolResult:
        """Search other workers' accepted and rejected claims, empty searches and conflicts."""
        return _MemoryResult(note=self.recall(nearest(query, self.job.memory, 8)))

    def read_more(self) -> ToolResult:
        """Read the next page of what was truncated, latest first."""
        if not self._unread:
            raise ToolError("Nothing is left to read.", "invalid_sequence")
        return ToolResult(evidence=tuple(self._unread))

    def submit(self, answer: Answer) -> list[str]:
        """Keep the claims that pass the check, and return what to mend in the rest."""
        self.gaps = answer.gaps or self.gaps
        refused = [outcome for draft in answer.claims if isinstance(outcome := self.accept(draft), Rejection)]
        problems = [f'Refused: "{r.text[:120]}" {r.reason}' for r in refused]
        return problems and [
            *problems,
            "The gaps and other claims are kept. Submit only the refused ones again, mended or left out.",
        ]

    def salvage(self, arguments: Json) -> None:
        """Keep the sound claims of an answer that is malformed elsewhere."""
        claims = arguments.get("claims")
        for claim in cast(list[object], claims) if isinstance(claims, list) else ():
            with suppress(ToolError):
                self.submit(parse(Answer, {"claims": [claim]}))

    def accept(self, draft: DraftClaim) -> Claim | Rejection:
        """Check a claim, record the outcome in the workspace, and return it."""
        if isinstance(outcome := self.ground(draft, self.job.query), Rejection):
            self.refuse(outcome)
        elif self.job.task.row or all(outcome.text != kept.text for kept in self.claims.values()):
            self.keep(outcome)
        return outcome

    def ground(self, draft: DraftClaim, query: str) -> Claim | Rejection:
        """Check a claim, and return it or its rejection, recording neither. `query` may supply a name or period."""
        submitted = {citation.id for citation in draft.citations}
        try:
            draft = draft.but(citations=self.citations(draft.citations, draft.formula))
        except Ungrounded as problem:
            return Rejection(text=draft.text, reason=str(problem))
        outcome = ground(draft, self.shown, query=query, may_reason=self.agent.reasons)
        if isinstance(outcome, Claim):
            is_withdrawn = assertion_id(outcome) in self.job.withdrawn
            return (
                Rejection(text=draft.text, reason="The verifier has withdrawn this claim.") if is_withdrawn else outcome
            )
        gives = "; ".join(result.quote for result in draft.citations if result.id not in submitted)
        return outcome.but(reason=f"{outcome.reason} The formula gives: {gives}.") if gives else outcome

    def citations(self, given: Iterable[Citation], formula: str = "") -> list[Citation]:
        """Return the citations in their sources' own words, then one for each result of `formula`.

        Raises `Ungrounded` if a quote isn't in its source or the formula can't be computed from the quotes.
        """
        resolved = resolve(given, self.shown)
        results = calculations(formula, resolved, self.shown) if formula.strip() else []
        self.shown |= {result.id: result for result in results}
        return [*resolved, *(Citation(id=result.id, quote=result.text) for result in results)]

    def keep(self, claim: Claim) -> None:
        self.claims[claim.id] = self.shown[claim.id] = claim.but(sub_question=self.job.task.id)
        self.rejections = [rejection for rejection in self.rejections if rejection.text != claim.text]

    def refuse(self, rejection: Rejection) -> None:
        if all(claim.text != rejection.text for claim in self.claims.values()):
            self.rejections = list({r.text: r for r in (*self.rejections, rejection)}.values())

    @property
    def task(self) -> Task:
        """The job's task with all that this attempt has added to it."""
        task = self.job.task
        return task.but(
            claims=tuple(self.claims.values()),
            rejections=tuple(dict.fromkeys((*task.rejections, *self.rejections))),
            searches=tuple(dict.fromkeys((*task.searches, *self.searches))),
            artifacts=task.artifacts | self.artifacts,
        )
