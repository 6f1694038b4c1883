"""The `verify` node: judge the results that changed, withdraw unsupported claims, and decide whether to stop."""

import logging
from collections.abc import Collection, Iterator, Mapping
from statistics import fmean

from ..agents.meter import Meter
from ..config.settings import Settings
from ..schema.events import Verified
from ..schema.evidence import ID, Rejection, assertion_id, claims_named, lineage
from ..schema.rounds import Round, StopReason
from ..schema.state import State, Update
from ..schema.submissions import Verdict, Verdicts
from ..schema.task import Status, Task, entries
from ..schema.usage import Allowance
from .kinds import KINDS
from .rules.budget import fund_rows
from .rules.scheduling import WAVE
from .rules.stopping import Progress
from .run import Run

_SMALLEST_BATCH = 10
"""Results in a part of a large plan."""

log = logging.getLogger(__name__)


def verify(state: State, run: Run) -> Update:
    """Have the engine judge new results, apply its verdicts, and close the round.

    While any task is still pending, only finished rows are judged, and the round stays open.
    """
    meter = run.start("verify", KINDS[state.turn.kind].budget(run, state.usage).for_verifying)
    is_last = all(task.status != "pending" for task in state.tasks.values())
    changed = [task for task in state.tasks.values() if _awaits_verdict(task, is_last)]
    judged = Verdicts(verdicts=())
    for part in _batches_to_judge(changed, state, meter):
        if any(task.claims for task in part):
            verdicts = run.engine.judge(state, part, meter)
            judged |= verdicts.but(uncovered_aspects=()) if part[0].is_row else verdicts
    tasks, withdrawn = _apply_verdicts(judged, changed, state, run, meter)
    update: Update = {
        "tasks": tasks,
        "reused": [claim for claim in state.reused if claim.id not in withdrawn],
        "withdrawn": [
            *state.withdrawn,
            *(assertion_id(state.claims[id_]) for id_, final in withdrawn.items() if final),
        ],
        "usage": meter.usage,
        "warnings": meter.warnings,
    }
    for name, each in KINDS.items():
        each.announce([task for task in tasks.values() if task.kind == name], run)
    if is_last:
        update["rounds"], update["stop_reason"] = _close_round(state.tasks | tasks, judged, state, run, meter)
    return update


def _awaits_verdict(task: Task, is_last: bool) -> bool:
    if task.is_row:
        return task.status == "answered" or (is_last and task.status == "unverified")
    is_new = task.status in ("answered", "unverified") or bool(task.unjudged)
    return is_last and is_new and task.status != "split" and not task.for_each_file


def _apply_verdicts(
    judged: Verdicts, changed: list[Task], state: State, run: Run, meter: Meter
) -> tuple[dict[str, Task], dict[str, bool]]:
    """Return the tasks that the verdicts change, and for each withdrawn claim whether it is withdrawn for good."""
    verdicts = {verdict.id: verdict for verdict in judged.verdicts}
    # A verdict that calls something unsupported, and doesn't say what, clears none of its claims.
    unclear = [
        id_ for id_, v in verdicts.items() if not all(claims_named(e, state.claims) for e in v.unsupported_claims)
    ]
    if unclear:
        meter.warnings.append("The verifier doubted a claim and didn't say which, so that result stays unreviewed.")
    tasks = {id_: _with_new_contradictions(task, verdicts.get(id_)) for id_, task in state.tasks.items()}
    tasks |= {t.id: _with_verdict(t, None if t.id in unclear else verdicts.get(t.id), run) for t in changed}
    doubted = _unsafe_without_review([tasks[task.id] for task in changed], tasks) if run.has_verifier else {}
    withdrawn = _withdrawals(judged, doubted, state)
    tasks = (
        {id_: _without_withdrawn(task, withdrawn, run.settings) for id_, task in tasks.items()} if withdrawn else tasks
    )
    touched = {id_: KINDS[t.kind].after_review(t, run) for id_, t in tasks.items() if t is not state.tasks[id_]}
    return touched, {id_: id_ not in doubted for id_ in withdrawn}


def _close_round(
    tasks: dict[str, Task], judged: Verdicts, state: State, run: Run, meter: Meter
) -> tuple[list[Round], StopReason | None]:
    kind = KINDS[state.turn.kind]
    live = [task for task in tasks.values() if task.status != "split" and not task.parent]
    this = Round(
        completeness=fmean([task.status == "complete" for task in live] or [1]),
        confidence=fmean([task.confidence for task in live] or [1]),
        scores={task.id: task.score for task in live if not task.is_row},
        uncovered_aspects=_uncovered_aspects(judged, state),
    )
    rounds, open_rows = [*state.rounds, this], [task for task in tasks.values() if task.is_open]
    budget = kind.budget(run, state.usage + meter.usage)
    is_asked = any(not task.is_row for task in live)
    affordable = (
        budget.affords_a_round(run.engine.least_task()) if is_asked else fund_rows(open_rows, budget.for_work, 1)
    )
    reason = kind.stop_reason(Progress(live, rounds, bool(affordable), bool(open_rows)), run.settings)
    outcome = (len(rounds), this.completeness, this.confidence, reason or "it goes on")
    log.info("Run %s: round %d has completeness %.2f and confidence %.2f (%s).", run.id, *outcome)
    run.emit(Verified(number=len(rounds), round=this, plan=entries(tasks), stop_reason=reason))
    return rounds, reason


def status_of(task: Task, settings: Settings) -> Status:
    """Return the status that a judged task's score and confidence earn."""
    if min(task.score, task.confidence) >= settings.complete_threshold and task.claims:
        return "complete"
    return "partial" if task.score >= settings.partial_threshold and task.claims else "incomplete"


def _batches_to_judge(changed: list[Task], state: State, meter: Meter) -> Iterator[list[Task]]:
    """Yield the results to judge together, so that a short budget judges some of a large plan rather than none."""
    # Judging a result costs less than the work on it did.
    each = Allowance(tokens=state.usage.total_tokens, usd=state.usage.cost_usd) / max(len(state.tasks), 1)
    rows, changed = [task for task in changed if task.is_row], [task for task in changed if not task.is_row]
    yield from [rows] if rows else []
    start = 0
    while start < len(changed):
        size = WAVE if len(changed) <= WAVE else max(meter.left.covers(each), _SMALLEST_BATCH)
        yield changed[start : start + size]
        start += size


def _uncovered_aspects(judged: Verdicts, state: State) -> tuple[str, ...]:
    """Return what no sub-question covers. Earlier aspects stay until a sub-question added since has been judged."""
    last = state.last_round
    return judged.uncovered_aspects or (last.uncovered_aspects if last and not (last.added and judged.verdicts) else ())


def _with_verdict(task: Task, verdict: Verdict | None, run: Run) -> Task:
    if verdict is None:
        return task.but(status="unverified" if task.claims else "incomplete")
    shown = task.unjudged
    claims = tuple(c.but(reviewed=run.engine.reviews_meaning) if c in shown else c for c in task.claims)
    task = task.but(verdict=verdict, claims=claims)
    return task.but(status=status_of(task, run.settings))


def _with_new_contradictions(task: Task, verdict: Verdict | None) -> Task:
    """Add the contradictions that newer results have shown. An unchanged result keeps its scores."""
    if task.verdict is None or verdict is None or not verdict.contradictions:
        return task
    standing = tuple(dict.fromkeys((*task.contradictions, *verdict.contradictions)))
    return task.but(verdict=task.verdict.but(contradictions=standing))


def _unsafe_without_review(changed: Collection[Task], tasks: Mapping[str, Task]) -> dict[str, str]:
    """Return the unreviewed claims to withdraw, with the reason: pure reasoning, and what was withdrawn before."""
    # Rows of other files may say the same words, and be right.
    once_withdrawn = {(t.is_row and t.id, r.text) for t in tasks.values() for r in t.rejections if r.id}
    unreviewed = ((task, claim) for task in changed if task.status == "unverified" for claim in task.unjudged)
    doubted = (c.id for t, c in unreviewed if c.kind == "reasoned" or (t.is_row and t.id, c.text) in once_withdrawn)
    return dict.fromkeys(doubted, "It needs the verifier's review, which could not be had.")


def _withdrawals(judged: Verdicts, doubted: dict[str, str], state: State) -> dict[str, str]:
    """Return the reason to withdraw each claim that is doubted or unsupported, and each claim that rests on one."""
    named = doubted | {
        id_: f"The verifier found it unsupported: {entry}"
        for verdict in judged.verdicts
        for entry in verdict.unsupported_claims
        for id_ in claims_named(entry, state.claims)
        if id_ in state.claims
    }
    resting = [id_ for id_ in state.claims if named and named.keys() & lineage([id_], state.citable)]
    return dict.fromkeys(resting, "It rests on a claim that was withdrawn.") | named


def _without_withdrawn(task: Task, withdrawn: Mapping[str, str], settings: Settings) -> Task:
    """Return the task without its withdrawn claims. A task that loses one is unfinished, whatever its score."""
    if task.verdict and task.contradictions:
        standing = tuple(text for text in task.contradictions if not withdrawn.keys() & ID.findall(text))
        task = task.but(verdict=task.verdict.but(contradictions=standing))
    lost = [Rejection(id=c.id, text=c.text, reason=withdrawn[c.id]) for c in task.claims if c.id in withdrawn]
    if not lost:
        return task
    task = task.but(claims=tuple(c for c in task.claims if c.id not in withdrawn), rejections=(*task.rejections, *lost))
    if task.status == "split":
        return task
    return task.but(status="incomplete" if status_of(task, settings) == "incomplete" else "partial")
