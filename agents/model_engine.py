"""The engine that uses a language model. Each phase is one dialogue with it."""

import contextvars
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from itertools import compress, count
from typing import TypeVar

from ..config.models import Role
from ..config.settings import Settings
from ..config.terms import terms_in
from ..grounding.prose import check_statement
from ..prompts import Prompt, render
from ..schema.errors import ModelFailure, SettingsError
from ..schema.evidence import Claim, Statement, claims_named
from ..schema.rows import SMALL, WHOLE, RowTask
from ..schema.state import State
from ..schema.submissions import Answer, Cells, Draft, Plan, Replan, Review, Verdicts
from ..schema.task import Task
from ..schema.usage import FREE, Allowance, Needs
from ..sources.cutting import batches
from ..tools.toolbox import Toolbox
from .briefs import REUSED, evidence_excerpts, verifier_prompt, worker_prompt
from .calls.caller import Caller
from .calls.models import Model, Models
from .calls.prices import cost, highest_cost
from .calls.transcript import Transcript
from .dialogue import TURN, Dialogue
from .meter import Meter
from .rows.attempt import PAGES, RowAttempt
from .rows.briefs import row_evidence, row_prompt, rows_verifier_prompt
from .workspace import Workspace

T = TypeVar("T")
R = TypeVar("R")
Topic = tuple[str, Sequence[Claim]]

CONDENSE_CHARACTERS, CONDENSE_RESULTS = 15_000, 10
BATCH = 50_000
"""Characters of material for one call to the verifier or the writer."""
BRIEF = 7_000
"""Tokens of a worker's first request: its instructions, its tools and a page of evidence."""
ROW_BRIEF, PAGE, CELL, THOUGHT = 1_200, 1_100, 120, 600
"""Tokens of a row worker's instructions and tools, of a passage, of a cell that it submits, and of its thinking."""
QUOTED = 300
"""Tokens of evidence that the verifier reads for a cell."""
ROWS = 40
"""The most rows in one call to the verifier, whose reply must have a verdict for each."""


@dataclass
class ModelEngine:
    settings: Settings
    toolbox: Toolbox
    models: Models
    reviews_meaning: bool = True

    def prepare(self) -> None:
        for model in self.models.for_role(self.settings, "verifier"):
            if self.settings.max_cost and cost(model, 1, 1) is None:
                raise SettingsError(
                    f"{model.name} has no known price, so max_cost can't be kept: "
                    "give it one under `prices`, or limit tokens instead."
                )

    def least_task(self) -> Allowance:
        """Return enough to think, use a tool, think again and answer.

        A run too small to hold three of those gets a third of its limit, so that it still tries. It never gets less
        than one short call.
        """
        model = self.models.for_role(self.settings, "worker")[0]
        proper, bare = (2 * BRIEF + TURN, 2 * model.reply_room), (BRIEF // 2, 1_000)
        tokens = max(sum(bare), min(sum(proper), self.settings.max_total_tokens // 3))
        if not (dollars := self.settings.max_cost):
            return Allowance(tokens=tokens)
        usd = max(highest_cost(model, *bare) or 0, min(highest_cost(model, *proper) or 0, dollars / 3))
        return Allowance(tokens=tokens, usd=usd)

    def plan(self, state: State, check: Callable[[Plan], list[str]], meter: Meter) -> Plan:
        prompt = render(
            "planner",
            turn=state.turn,
            reused=state.reused,
            agents=self.toolbox.offered_agents(),
            overview=self.toolbox.overview(),
            limit=self.settings.max_sub_questions,
            files=len(self.toolbox.library.documents()),
            terms=terms_in(self.settings.terms, state.turn.query),
            may_ask=self.settings.approve and not state.turn.feedback,
        )
        return Dialogue(self._caller("worker", meter, state.turn.run_id), prompt, Plan, check).run()

    def answer(self, workspace: Workspace) -> Answer:
        job = workspace.job
        caller = self._caller("verifier" if job.task.escalated else "worker", workspace.meter, job.run_id, job.task.id)
        return Dialogue(caller, worker_prompt(workspace), Answer, workspace.submit, workspace).run()

    def needs(self, row: RowTask) -> Needs:
        worker, verifier = (self.models.for_role(self.settings, role)[0] for role in ("worker", "verifier"))

        def priced(tokens_in: int, tokens_out: int, model: Model = worker) -> Allowance:
            return Allowance(tokens=tokens_in + tokens_out, usd=cost(model, tokens_in, tokens_out))

        cells, judged = len(row.open), len({*row.open, *row.unreviewed})
        pages = sum(row.cells[name].is_looked_up for name in row.unreviewed)
        shown = 200 + min(row.size // 4, QUOTED * judged + PAGE * pages) + CELL * judged
        review = priced(shown, 150, verifier) if judged else FREE
        if not cells:  # Then its first call is the verifier's.
            return Needs(least=priced(ROW_BRIEF + shown, THOUGHT, verifier) if judged else FREE, review=review)
        asked = ROW_BRIEF + sum(20 + len(column.name + column.question) // 3 for column in row.open_columns)
        read = row.size // 4 if row.is_shown_whole else min(row.size // 4, cells * PAGES * PAGE, WHOLE // 8)
        # A call is allowed by a cautious count, in which figures take twice the tokens of prose.
        likely, cautious, reply = asked + read, 2 * asked + read * 5 // 3, THOUGHT + CELL * cells
        turns, most = (1, 1 + (row.size <= SMALL)) if row.is_shown_whole else (2, 4)
        searched = 0 if row.is_shown_whole else 2 * PAGES * PAGE
        return Needs(
            likely=priced(turns * likely + searched, turns * reply),
            least=priced(cautious, reply),
            ample=priced(most * (cautious + searched), most * (worker.reply_room + 2 * CELL * cells)),
            review=review,
        )

    def fill(self, attempt: RowAttempt) -> None:
        workspace, prompt = attempt.workspace, row_prompt(attempt)
        caller = self._caller("worker", workspace.meter, workspace.job.run_id, workspace.job.task.id)

        def check(cells: Cells) -> list[str]:
            attempt.is_whole &= not dialogue.was_shortened
            return attempt.submit(cells)

        # A second turn would read a long text again, where the next round's repair reads only the pages in doubt.
        rewrites = int(attempt.row.size <= SMALL or not attempt.is_whole)
        dialogue = Dialogue(caller, prompt, Cells, check, None if attempt.is_whole else workspace, rewrites=rewrites)
        dialogue.run()

    def judge(self, state: State, tasks: Sequence[Task], meter: Meter) -> Verdicts:
        shown = {task.id: row_evidence(task, state, self.toolbox.library) for task in tasks if task.row}

        def size(task: Task) -> int:
            if task.row:  # Each row stands alone, so twice as much of them can be read at once.
                return max(BATCH // ROWS, sum(len(text) + 400 for _, text in shown[task.id]) // 2)
            evidence = evidence_excerpts(task.unjudged, state)
            return sum(len(text) for _, text in evidence) + sum(3 * len(c.text) for c in task.claims)

        def judge(batch: Sequence[Task], meter: Meter) -> Verdicts:
            judged = Verdicts(verdicts=())

            def check(submitted: Verdicts) -> list[str]:
                nonlocal judged
                clear = [v.but(unsupported_claims=tuple(filter(named, v.unsupported_claims))) for v in judged.verdicts]
                judged = judged.but(verdicts=tuple(clear)) | submitted
                given = {verdict.id for verdict in judged.verdicts}
                vague = [entry for v in submitted.verdicts for entry in v.unsupported_claims if not named(entry)]
                problems = [f"{task.id} has no verdict." for task in batch if task.id not in given]
                return problems + [f"The unsupported claim {entry[:80]!r} needs its claim id." for entry in vague]

            if batch[0].row:
                prompt = rows_verifier_prompt(batch, shown, self.settings.terms)
            else:
                prompt = verifier_prompt(state, batch, self.settings)
            Dialogue(self._caller("verifier", meter, state.turn.run_id), prompt, Verdicts, check).run()
            return judged

        def named(entry: str) -> bool:
            return bool(claims_named(entry, state.claims))

        parts = self._in_parallel(judge, _batches(tasks, size), meter)
        if failures := [part for part in parts if isinstance(part, ModelFailure)]:
            meter.warnings.append(f"The verifier could not review some claims: {failures[0]}.")
        return reduce(Verdicts.__or__, (part for part in parts if isinstance(part, Verdicts)), Verdicts(verdicts=()))

    def replan(self, state: State, check: Callable[[Replan], list[str]], meter: Meter) -> Replan:
        prompt = render(
            "replanner",
            query=state.turn.query,
            tasks=state.planned,
            uncovered=state.rounds[-1].uncovered_aspects,
            agents=self.toolbox.offered_agents(),
            overview=self.toolbox.overview(),
            room=self.settings.max_sub_questions - len(state.planned),
        )
        return Dialogue(self._caller("worker", meter, state.turn.run_id), prompt, Replan, check).run()

    def write(self, state: State, caveats: Sequence[str], check: Callable[[Draft], list[str]], meter: Meter) -> Draft:
        by_agent: dict[str, list[Topic]] = defaultdict(list)
        for task in state.planned:
            if task.claims:
                by_agent[task.agent_type].append((task.question, task.claims))
        if state.reused:
            by_agent[""].append((REUSED, state.reused))
        topics = [topic for group in by_agent.values() for topic in group]
        digest: list[Statement] = []
        if len(topics) >= CONDENSE_RESULTS or sum(map(_size, topics)) > CONDENSE_CHARACTERS:
            topics, digest = self._condense(state, list(by_agent.values()), meter)
        rows = (row for task in state.planned if task.for_each_file for row in state.answering_rows(task.id))
        topics += [(row.question, row.claims) for row in rows]
        made = [task.artifacts for task in state.planned]
        attached = [x.title for a in made for x in (*a.tables, *a.charts)] + [
            s.heading for a in made for s in a.sections
        ]
        prompt = _writer_prompt(state, topics, digest, caveats, attached)
        draft = Dialogue(self._caller("worker", meter, state.turn.run_id), prompt, Draft, check, rewrites=1).run()
        if not draft.summary:
            raise ModelFailure("it gave no summary")
        return draft

    def _condense(self, state: State, groups: list[list[Topic]], meter: Meter) -> tuple[list[Topic], list[Statement]]:
        """Have each agent type's claims summarised. Returns the claims that the summaries cite, and the summaries."""

        def condense(topics: Sequence[Topic], meter: Meter) -> Draft:
            prompt = _writer_prompt(state, topics, condensing=True)
            return Dialogue(self._caller("worker", meter, state.turn.run_id), prompt, Draft).run()

        # A small group costs more to condense than to read.
        largest = max(groups, key=len)
        large = [g for g in groups if g is largest or len(g) > 3 or sum(map(_size, g)) > CONDENSE_CHARACTERS / 5]
        topics = [topic for group in groups if group not in large for topic in group]
        parts = [batch for group in large for batch in _batches(group, _size)]
        digest: list[Statement] = []
        for batch, draft in zip(parts, self._in_parallel(condense, parts, meter, 0.5), strict=True):
            said = (*draft.summary, *draft.findings) if isinstance(draft, Draft) else ()
            sound = [s for s in said if check_statement(s, state.claims, query=state.turn.query).ok]
            cited = {id_ for statement in sound for id_ in statement.claims}
            topics += [
                (name, [c for c in claims if c.id in cited] or claims[: 1 if sound else None]) for name, claims in batch
            ]
            # A statement on one claim tells the writer nothing that the claim doesn't.
            digest += [statement for statement in sound if len(statement.claims) > 1]
        return topics, digest

    def review(self, state: State, statements: Sequence[Statement], meter: Meter) -> set[Statement]:
        def check(review: Review) -> list[str]:
            return [f"There is no statement {n}." for n in review.unsupported if not 1 <= n <= len(statements)]

        claims = {id_: state.claims[id_] for statement in statements for id_ in statement.claims}
        prompt = render(
            "reviewer",
            query=state.turn.query,
            assumptions=state.turn.assumptions,
            gaps=[*state.turn.gaps, *(gap for task in state.planned for gap in task.gaps)],
            rows={task.id: task.question for task in state.tasks.values() if task.parent},
            claims=claims.values(),
            statements=statements,
        )
        review = Dialogue(self._caller("verifier", meter, state.turn.run_id), prompt, Review, check).run()
        return set(compress(statements, (number in review.unsupported for number in count(1))))

    def _caller(self, role: Role, meter: Meter, run_id: str, task: str | None = None) -> Caller:
        transcript = Transcript(self.settings, run_id, task) if self.settings.transcript else None
        return Caller(self.models.for_role(self.settings, role), meter, self.settings.retry_delay, transcript)

    def _in_parallel(
        self, work: Callable[[T, Meter], R], parts: Sequence[T], meter: Meter, share: float = 1.0
    ) -> list[R | ModelFailure]:
        """Do `work` on each part, dividing `share` of what the meter has left equally between them."""

        def attempt(part: T, own: Meter) -> R | ModelFailure:
            try:
                return work(part, own)
            except ModelFailure as failure:
                return failure

        meters = [meter.share(share / len(parts)) for _ in parts]
        with ThreadPoolExecutor(self.settings.max_concurrent) as pool:
            pairs = zip(parts, meters, strict=True)
            futures = [pool.submit(contextvars.copy_context().run, attempt, *pair) for pair in pairs]
        for own in meters:
            meter.absorb(own)
        return [future.result() for future in futures]


def _size(topic: Topic) -> int:
    return sum(len(claim.text) for claim in topic[1])


def _batches(items: Sequence[T], size: Callable[[T], int]) -> list[Sequence[T]]:
    return [items[start:end] for start, end in batches(map(size, items), BATCH)]


def _writer_prompt(
    state: State,
    topics: Sequence[Topic],
    digest: Sequence[Statement] = (),
    caveats: Sequence[str] = (),
    attached: Sequence[str] = (),
    *,
    condensing: bool = False,
) -> Prompt:
    return render(
        "writer",
        turn=state.turn,
        topics=topics,
        digest=digest,
        caveats=caveats,
        attached=attached,
        condensing=condensing,
    )
