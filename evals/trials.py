"""Running every method on every question, several at once, and only where the folder has no answer yet."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field

from ..agents.meter import cancelled
from ..graph.builder import Graph, build_graph  # pyright: ignore[reportUnknownVariableType]
from ..report.report import Report
from ..schema.errors import ModelFailure
from .folder import StudyFolder, Trial
from .judge import RUBRICS, Judge
from .methods import Method
from .questions import StudyQuestion
from .results import ResultRow
from .scores import score
from .wide.marking import mark


@dataclass
class Trials:
    folder: StudyFolder
    judge: Judge | None
    tell: Callable[[str], None]
    unjudged: list[str] = field(default_factory=list[str])
    """Why, for each answer that the judge failed on."""
    _stopping: threading.Event = field(default_factory=threading.Event)

    def run(self, methods: Sequence[Method], questions: Sequence[StudyQuestion], jobs: int) -> list[ResultRow]:
        """Return a scored row for each method and question, working on `jobs` of them at once."""
        # By question, so that a model's slow hour falls on every method alike.
        pairs = [(method, question) for question in questions for method in methods]
        graphs = {method.name: build_graph(method.settings) for method in methods}
        with ThreadPoolExecutor(jobs, initializer=cancelled.set, initargs=(self._stopping,)) as pool:
            futures = [pool.submit(self._row, graphs[method.name], method, question) for method, question in pairs]
            try:
                for done, future in enumerate(as_completed(futures), 1):
                    row = future.result()
                    spent = f"{row.usage.total_tokens:,} tokens"
                    self.tell(f"[{done}/{len(pairs)}] {row.question}, {row.method}: {row.status}, {spent}")
            finally:
                self._stopping.set()
                pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def _row(self, graph: Graph, method: Method, question: StudyQuestion) -> ResultRow:
        report, trial = self.folder.report(method.name, question.id), self.folder.trial(method.name, question.id)
        if report is None or trial is None:
            report, trial = self._answer(graph, method, question)
        judgement = trial.judgement
        if self.judge:
            try:
                judgement = self.judge(question, report, judgement)
                self.folder.save(method.name, question.id, trial.but(judgement=judgement))
            except ModelFailure as failure:
                judgement = None
                self.unjudged.append(str(failure))
        marks = judgement.grades.model_dump(include=set(RUBRICS)) if judgement else {}
        return ResultRow(
            method=method.name,
            question=question.id,
            category=question.category,
            status=report.status,
            stop_reason=report.stop_reason,
            scores=score(question, report) | {"seconds": trial.seconds} | marks | trial.corrections,
            usage=report.usage,
            corrected=tuple(trial.corrections),
            judge_reasons=judgement.grades.reasons if judgement else "",
            judge_tokens=judgement.tokens if judgement else 0,
            expected=question.answer if question.key else "",
            read_as=mark(question.key, report).read if question.key else "",
        )

    def _answer(self, graph: Graph, method: Method, question: StudyQuestion) -> tuple[Report, Trial]:
        graph = build_graph(method.over(question.files).settings) if question.files else graph
        started = time.monotonic()
        out = graph.invoke({"query": question.question, "plan": method.plan(question.question)})  # pyright: ignore[reportUnknownMemberType]
        if self._stopping.is_set():
            raise CancelledError  # A run that was cut short ends in a report too, which says nothing of its method.
        report, trial = Report.model_validate(out["report"]), Trial(seconds=round(time.monotonic() - started, 3))
        self.folder.save(method.name, question.id, trial)
        self.folder.save(method.name, question.id, report)
        return report, trial
