"""A run's progress on stderr: a live view of the plan in a terminal, and plain lines otherwise."""

import sys
import time
from collections.abc import Iterable
from copy import copy

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Column, Table
from rich.text import Text

from ..report.outline.method import dollars
from ..report.phrases import phrases
from ..report.report import Report
from ..runs.progress import RunProgress, read_event
from ..schema import events
from ..schema.record import Json
from ..schema.task import PlanEntry
from .terminal import inert, one_line, tell

_ROW_LINES = 10
"""How many times a grid's progress is printed where there is no bar."""
_PHASES = {
    None: "Starting",
    "plan": "Planning",
    "execute": "Researching",
    "verify": "Verifying",
    "replan": "Planning repairs",
    "synthesize": "Writing the report",
}
_SIGNS = {
    "pending": ("·", "dim"),
    "answered": ("•", "cyan"),
    "complete": ("✓", "green"),
    "partial": ("◐", "yellow"),
    "unverified": ("?", "yellow"),
    "split": ("↳", "dim"),
}


class ProgressDisplay:
    """Shows the events that are passed to `on_event`. The live view is on inside a `with` block."""

    def __init__(self, run_id: str) -> None:
        self.progress, self._run_id = RunProgress(), run_id
        self._started = time.monotonic()
        self._first_rows = (self._started, 0)
        """When the rows were planned, and how many were done by then."""
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._frames = Spinner("dots").frames
        self._live: Live | None = None

    def __enter__(self) -> None:
        if sys.stderr.isatty() and self._console.is_interactive:
            self._live = Live(console=self._console, get_renderable=self._view, transient=True, refresh_per_second=8)
            self._live.start()

    def __exit__(self, *error: object) -> None:
        if self._live:
            self._live.stop()

    def on_event(self, raw: Json) -> None:
        if not self.progress.has_events:
            self._say(f"Run {self._run_id}", "bold")
        before = copy(self.progress)
        self.progress.take(event := read_event(raw))
        if not before.rows:
            self._first_rows = (time.monotonic(), self.progress.rows_done[0])
        if isinstance(event, events.Warned):
            self._say(f"Warning: {event.message}", "yellow")
        elif not self._live and (line := self._plain_line(event, before)):
            self._say(line)

    def close(self, report: Report) -> None:
        """Leave the plan as it ended, with what the run cost."""
        self.progress.usage = report.usage
        if self._live and report.plan and report.kind == "question":
            self._console.print(self._table(report.plan))
        why = report.stop_reason.replace("_", " ")
        # The extractive engine only matches words, so it doesn't call a question's report complete.
        is_matched = report.engine == "extractive" and report.kind == "question"
        outcome = phrases("en")[f"{'extractive' if is_matched else 'report'}_{report.status}"]
        self._say(f"{outcome} ({why}) · {self._spent()}\n", "bold")

    def _plain_line(self, event: events.Event, before: RunProgress) -> str:
        is_question = self.progress.kind == "question"
        match event:
            case events.Indexing(done=done, total=total) if total and (
                done == total or not done % max(20, total // 10)
            ):
                return self._doing()
            case events.PhaseStarted() if not self.progress.rows:
                return self._doing()
            case events.Filled(estimate=needed) if needed and needed.tokens:
                done, total = self.progress.rows_done
                cost = "" if needed.usd is None else f", {dollars(needed.usd)}"
                return f"{total - done:,} rows to fill, for an estimated {needed.tokens:,} tokens{cost}."
            case events.Filled() if _row_line(self.progress) != _row_line(before):
                return f"{self._rows()} · {self._spent()}"
            case events.Planned() if is_question:
                new = [entry for entry in event.plan if entry.id not in before.plan]
                return "\n".join(f"  {entry.id} ({entry.agent_type}): {one_line(entry.question)}" for entry in new)
            case events.TaskStarted(task=task) if is_question:
                return f"{task.id} started" + (f", attempt {task.attempts}" if task.attempts > 1 else "")
            case events.TaskFinished(task=task) if is_question:
                return f"{task.id} {task.status}: claims {event.claims}, rejected {task.rejected_claims}"
            case events.Verified(number=number, round=round_):
                lines = [f"  {entry.id} {entry.status} {_score(entry)}".rstrip() for entry in event.plan if is_question]
                return "\n".join([f"Round {number}: {round_.completeness:.0%} complete · {self._spent()}", *lines])
            case _:
                return ""

    def _say(self, text: str, style: str = "") -> None:
        if self._live:
            self._console.print(Text(inert(text), style))
        else:
            tell(text.rstrip())

    def _view(self) -> RenderableType:
        progress = self.progress
        rounds = [f"after round {progress.rounds}"] if progress.rounds else []
        facts = " · ".join([_clock(time.monotonic() - self._started), *rounds, self._spent()])
        status = Text.assemble(self._spinner(), " ", (self._doing(), "bold"), (f"  {facts}", "dim"))
        if progress.rows:
            (done, total), bar = progress.rows_done, Table.grid(padding=(0, 1))
            bar.add_row(ProgressBar(total, done, width=30), self._rows())
            status = Group(bar, status)
        if not progress.plan or progress.kind != "question":
            return status
        plan, running, height = list(progress.plan.values()), progress.running, max(self._console.height - 3, 1)
        # A plan that is taller than the terminal is shown from its first running sub-question.
        first = next((place for place, entry in enumerate(plan) if entry.id in running), 0)
        first = max(0, min(first, len(plan) - height))
        return Group(self._table(plan[first : first + height]), status)

    def _table(self, plan: Iterable[PlanEntry]) -> Table:
        numbers = (Column(name, justify="right", no_wrap=True) for name in ("Score", "Tries", "Rejected"))
        asked = Column("Sub-question", ratio=1, no_wrap=True, overflow="ellipsis")
        table = Table("", asked, Column("Status", min_width=10), *numbers, box=None, header_style="dim", pad_edge=False)
        table.width, table.expand = min(self._console.width, 110), True
        for entry in plan:
            sign, style = _SIGNS.get(entry.status, ("✗", "red"))
            mark, status = Text(sign, style), "waiting" if entry.status == "pending" else entry.status
            if entry.id in self.progress.running:
                mark, style, status = self._spinner(), "cyan", "retrying" if entry.attempts > 1 else "running"
            question = Text.assemble((f"{entry.id} ", "dim"), one_line(entry.question))
            counts = (str(count or "") for count in (entry.attempts, entry.rejected_claims))
            table.add_row(mark, question, Text(status, style), _score(entry), *counts)
        return table

    def _spinner(self) -> Text:
        return Text(self._frames[int(time.monotonic() * 8) % len(self._frames)], "cyan")

    def _doing(self) -> str:
        files = self.progress.indexing
        return f"Reading documents: {files.done} of {files.total}" if files else _PHASES[self.progress.phase]

    def _rows(self) -> str:
        """The rows done, and the time left at the pace so far."""
        (done, total), (began, at_first) = self.progress.rows_done, self._first_rows
        text = f"{done:,} of {total:,} rows"
        if not at_first < done < total:
            return text
        return f"{text}, about {_clock((time.monotonic() - began) / (done - at_first) * (total - done))} left"

    def _spent(self) -> str:
        usage, budget = self.progress.usage, self.progress.budget
        tokens = f"{usage.total_tokens:,}" + (f"/{budget.tokens:,}" if budget else "") + " tokens"
        if usage.cost_usd is None:
            return f"{tokens} · cost unknown"
        return f"{tokens} · {dollars(usage.cost_usd)}" + (f"/{dollars(budget.usd)}" if budget and budget.usd else "")


def _row_line(progress: RunProgress) -> int:
    done, total = progress.rows_done
    return done * _ROW_LINES // max(total, 1)


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _score(entry: PlanEntry) -> str:
    return "" if entry.score is None else f"{entry.score:.2f}"
