"""Judgement with no model: split the query, look up its figures, and quote sentences for the rest."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from statistics import fmean

from ...config.settings import Settings, has_documents
from ...grounding.parse.periods import years_in
from ...grounding.parse.terms import glossary
from ...schema.artifacts import Section
from ...schema.errors import SettingsError, ToolError
from ...schema.evidence import Claim, Evidence, Statement, by_id
from ...schema.rows import RowTask
from ...schema.state import State
from ...schema.submissions import MOST_FINDINGS, Answer, Draft, DraftClaim, Plan, Replan, SubQuestion, Verdict, Verdicts
from ...schema.task import Task
from ...schema.usage import Allowance, Needs
from ...tools.toolbox import Toolbox
from ..meter import Meter
from ..rows.attempt import RowAttempt
from ..workspace import Workspace
from .cells import PASSAGES, best_quote
from .choice import FIGURE, LEAST_COVERAGE, QuoteChooser, in_file_name, source_label
from .follow_ups import in_context
from .margins import calculated_margins
from .questions import CHANGE, SYNONYMS, Question, coverage, terms

OPENING = 600
"""Characters at the start of a document that say whom it is about."""


@dataclass
class ExtractiveEngine:
    settings: Settings
    toolbox: Toolbox
    reviews_meaning: bool = False

    def prepare(self) -> None:
        if not has_documents(self.settings) and "documents" not in self.settings.mcp_servers:
            raise SettingsError("The extractive engine quotes your files: give --docs.")

    def least_task(self) -> Allowance:
        return Allowance(tokens=0)

    def plan(self, state: State, check: Callable[[Plan], list[str]], meter: Meter) -> Plan:
        # The last plan has in full what its own question may have left to be understood.
        last = state.report if state.report and state.turn.conversation else {}
        earlier = [entry["question"] for entry in last.get("plan", ())] if last.get("kind") == "question" else []
        questions = in_context(state.turn.query, earlier) or [state.turn.query[:2000]]
        if left_out := questions[self.settings.max_sub_questions :]:
            meter.warnings.append(f"The question has too many parts, so these were left out: {' '.join(left_out)}")
        # Each part was asked for in so many words, so none may be given up without a second attempt.
        asked = (
            SubQuestion(id=f"sq_{number:03}", question=question, agent_type="rag", priority=9)
            for number, question in enumerate(questions[: self.settings.max_sub_questions], 1)
        )
        return Plan(sub_questions=tuple(asked), reuse=())

    def answer(self, workspace: Workspace) -> Answer:
        task = workspace.job.task
        question = Question.read(task.question)
        known = [(claim.text, "") for claim in task.claims]
        cells = [] if task.attempts or question.wants_cause else _looked_up(question, workspace)
        if not (cells or task.attempts or question.wants_cause) and "look_up" in workspace.tools:
            cells = calculated_margins(question, self.toolbox.library, workspace)
        if cells and not question.wants_change:
            workspace.submit(answer := Answer(claims=tuple(cells)))
            return answer
        tried = {search.query for search in task.searches}
        queries = [query for query in _searches(question, task) if query[:200] not in tried][:8]
        found = _search(queries, workspace)
        choice = QuoteChooser(question, found, _openings(question, found, workspace), workspace.job.query)
        claims = choice.claims()
        if not question.of_measure and (bare := [c.text for c in claims if not FIGURE.search(c.text)]):
            claims = replace(choice, passages=list(dict.fromkeys([*found, *_search(bare[:2], workspace)]))).claims()
        # A retry is for what is missing, and not for more of the same.
        before = _covered(question, known)
        claims = [c for c in claims if not known or _covered(question, [*known, (c.text, "")]) != before]
        workspace.submit(answer := Answer(claims=(*cells, *claims)))
        return answer

    def needs(self, row: RowTask) -> Needs:
        return Needs()

    def fill(self, attempt: RowAttempt) -> None:
        for column in attempt.waiting:
            if quote := best_quote(column, attempt.search(column, PASSAGES)):
                attempt.quote(column, quote.evidence, quote.text)
            else:
                attempt.leave_empty(column)

    def judge(self, state: State, tasks: Sequence[Task], meter: Meter) -> Verdicts:
        def verdict(task: Task) -> Verdict:
            cited = [
                (claim.text, state.evidence.get(claim.citations[0].id)) for claim in task.claims if claim.citations
            ]
            question = Question.read(task.question)
            shares = _covered(question, [(text, source_label(e) if e else "") for text, e in cited])
            # Lookup gives a cell only for the very measure that it is asked for, in whatever words.
            if whole := [c.text for c in task.claims if _answers(c, question, self.settings)]:
                shares |= {aspect: 1.0 for aspect in shares if not question.years[1:] or aspect[-4:] in " ".join(whole)}
            score = fmean(shares.values() or [0])
            missing = tuple(aspect for aspect, share in shares.items() if share < self.settings.complete_threshold)
            # Shared words are no proof of an answer, so the confidence is never whole.
            score = min(score, LEAST_COVERAGE) if missing else score
            return Verdict(
                id=task.id,
                score=score,
                confidence=min(score, 0.75),
                recommendation="retry" if missing else "accept",
                missing_aspects=missing,
            )

        return Verdicts(verdicts=tuple(map(verdict, tasks)))

    def replan(self, state: State, check: Callable[[Replan], list[str]], meter: Meter) -> Replan:
        """Nothing to add: every unfinished sub-question is retried anyway."""
        return Replan()

    def write(self, state: State, caveats: Sequence[str], check: Callable[[Draft], list[str]], meter: Meter) -> Draft:
        """Each part's best quotes are the summary, and the other quotes follow, each once."""
        summary: dict[str, Statement] = {}
        rest: dict[str, tuple[str, Statement]] = {}
        for task in state.planned:
            for number, claim in enumerate(task.claims):
                statement = Statement(text=claim.text, claims=(claim.id,))
                is_figure = claim.kind == "calculated" or any(figure.row for figure in claim.figures)
                if is_figure or number < len(Question.read(task.question).topics):
                    summary.setdefault(claim.text, statement)
                else:
                    rest.setdefault(claim.text, (task.question, statement))
        said = [*summary, *rest]
        others = [pair for text, pair in rest.items() if sum(text in longer for longer in said) == 1]
        sections = (
            Section(
                heading=heading, statements=tuple(s for question, s in others[MOST_FINDINGS:] if question == heading)
            )
            for heading in dict.fromkeys(question for question, _ in others[MOST_FINDINGS:])
        )
        findings = tuple(statement for _, statement in others[:MOST_FINDINGS])
        return Draft(summary=tuple(summary.values()), findings=findings, analysis=tuple(sections))

    def review(self, state: State, statements: Sequence[Statement], meter: Meter) -> set[Statement]:
        """None can say more than its claim, being that claim."""
        return set()


def _looked_up(question: Question, workspace: Workspace) -> list[DraftClaim]:
    """The cells that state what is asked: as one measure, or else as each of those that it lists."""
    if "look_up" not in workspace.tools:
        return []
    whole = CHANGE.sub(" ", question.text) if question.wants_change and question.years[1:] else question.text
    others = {topic: [other for other in question.topics if other != topic] for topic in question.topics}
    each = [re.sub("|".join(map(re.escape, rest)), " ", whole) for rest in others.values() if rest]
    claims: list[DraftClaim] = []
    for measure in (whole, *each[:8]):
        result = workspace.run("look_up", {"measure": measure})
        workspace.shown |= by_id(result.evidence)
        claims += result.statements
        if claims and measure is whole:
            break
    return claims


def _answers(claim: Claim, question: Question, settings: Settings) -> bool:
    """Whether a claim is a cell that has all that the question asks for."""
    read = glossary(settings.synonyms).read
    asked = read(" ".join(question.topics)).needed
    return any(figure.row for figure in claim.figures) and asked <= read(claim.text).terms | {*read(claim.text).stems}


def _searches(question: Question, task: Task) -> list[str]:
    """The question, then each topic as a document would put it. A retry tries synonyms, and each word alone."""
    rest = question.text.rstrip("?")
    named = " ".join([*(word for word in rest.split() if terms(word) & question.names), *map(str, question.years)])
    topics = list(question.topics)
    if task.attempts:
        topics += [
            " ".join(other if terms(word) == terms(other) else word for word in topic.split())
            for topic in topics
            for group in SYNONYMS
            for other in group[:3]
        ]
        topics += [word for topic in question.topics for word in topic.split()]
    wordings = [""]
    if question.wants_cause or question.wants_change:
        wordings = ["", "increased decreased primarily driven by due to because"]
    elif question.wants_figure:
        wordings = ["total"]
    worded = (f"{named} {topic} {wording}".strip() for topic in topics for wording in wordings)
    return list(dict.fromkeys([task.search or question.text, *worded]))


def _search(queries: Sequence[str], workspace: Workspace) -> list[Evidence]:
    """What the queries find, each one's best first."""
    rankings = [workspace.run("search_documents", {"query": query}).evidence for query in queries]
    passages = {passage.id: passage for rank in zip_longest(*rankings) for passage in rank if passage}
    workspace.shown |= passages
    return list(passages.values())


def _openings(question: Question, passages: Sequence[Evidence], workspace: Workspace) -> dict[str, str]:
    def unnamed(passage: Evidence) -> bool:
        return any(
            name not in terms(source_label(passage)) and not in_file_name(name, passage) for name in question.names
        )

    openings: dict[str, str] = {}
    readable = (passage for passage in passages if passage.hash and "read_document" in workspace.tools)
    for source in list(dict.fromkeys(passage.source for passage in readable if unnamed(passage)))[:8]:
        with suppress(ToolError):
            for first in workspace.run("read_document", {"source": source}).evidence[:1]:
                openings[source] = first.text[:OPENING] if "|" not in first.text[:OPENING] else ""
    return openings


def _covered(question: Question, quoted: Sequence[tuple[str, str]]) -> dict[str, float]:
    """For each topic and year, how much of it the best quote holds. Each quote comes with its document's name."""
    return {
        f"{name} {year}".strip(): max(
            (
                min(
                    coverage(topic, terms(f"{text} {document}")),
                    1 if _is_plain(question, topic, text) else LEAST_COVERAGE,
                )
                for text, document in quoted
                if len(question.years) < 2 or year in (years_in(text) or years_in(document))
            ),
            default=0.0,
        )
        for name, topic in question.topics.items()
        for year in question.years or ("",)
    }


def _is_plain(question: Question, topic: frozenset[str], claim: str) -> bool:
    """Whether a claim gives the measure itself, and not a part of it."""
    return not question.of_measure or question.is_plain_in(claim, topic)
