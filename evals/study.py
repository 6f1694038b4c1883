"""A study, from the file of questions to the tables and the chart."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..agents.calls.models import Models
from ..agents.calls.prices import cost
from ..config.extras import install_hint
from ..config.settings import Settings, model_for, with_changes
from ..runs.grids import estimate_grid
from ..runs.store import saveable
from ..schema.errors import InputError
from ..schema.record import content_id
from ..schema.usage import FREE, Allowance
from ..tools.toolbox import Toolbox
from . import chart, datasets, sheet, tables
from .folder import Conditions, StudyFolder, open_folder
from .judge import Judge
from .methods import SINGLE, STATIC, VMAO, Method, method, names_in, sweep
from .questions import OVERALL, StudyQuestion, draw
from .results import ResultRow, Results, summarise
from .trials import Trials
from .wide.drawing import Draw

_SECRETS = ("api_keys", "tools_token", "tavily_api_key")
_INCIDENTAL = {"config", "docs", "approve", "worker_timeout", "retry_delay", "sec_contact", "transcript", *_SECRETS}
"""Settings that may change between sittings. The documents count by their content, not their place."""
_TOKENS_IN, _TOKENS_OUT = 13_000, 2_000
"""For an answer that a page or two holds. It is a round allowance, not a measurement."""
FEW = 20
"""Below about this many questions, a bootstrap interval is too narrow."""


@dataclass(frozen=True)
class Study:
    """The options of `vmao eval`."""

    questions: Path
    out: Path
    methods: Sequence[str] = ()
    sweeps: Sequence[str] = ()
    split: str | None = None
    sample: int | None = None
    seed: int = 0
    judge: str | None = None
    no_judge: bool = False
    corrections: Path | None = None
    jobs: int = 1
    wide: Draw | None = None
    """With this, `questions` is a folder of labels from which they are drawn."""

    def run(
        self,
        settings: Settings,
        tell: Callable[[str], None] = lambda line: None,
        approve: Callable[[str], None] = lambda note: None,
    ) -> Results:
        """Answer what the folder has no answer to yet, and score it all.

        `approve` is first given the likely cost in words, or "" if no model must answer. It may raise to stop there.
        """
        has_model = settings.engine == "model"
        usual = [SINGLE, VMAO] if self.wide else [SINGLE, STATIC, VMAO]
        names = names_in(self.methods or (usual if has_model and not self.sweeps else [VMAO]))
        split = self.split or ("validation" if self.sweeps else OVERALL)
        source = self.wide or datasets.load(self.questions, settings)
        with open_folder(self.out) as folder:
            corpus = folder.path / "corpus"
            if isinstance(source, Draw):
                source = datasets.Dataset(source.from_labels(self.questions, self.seed, corpus, settings))
            questions = draw(source.questions, split, self.sample, self.seed)
            own = None if settings.docs else source.documents(corpus, settings)
            settings = with_changes(settings, approve=False, docs=[own] if own else settings.docs)
            swept = {point.name: point for grid in self.sweeps for point in sweep(grid, settings)}
            judge = self._judge(settings, questions)
            self._keep_answers_out_of([*settings.docs, *(Path(file) for q in questions for file in q.files)])
            toolboxes = _indexed_toolboxes(questions, settings, tell)
            methods = [*(method(name, toolboxes[questions[0].files]) for name in names), *swept.values()]
            methods = [each.over(settings.docs) if questions[0].files else each for each in methods]
            files = {
                question.id: _documents_hash(toolboxes[question.files]) for question in questions if question.files
            }
            folder.hold_to(_conditions(toolboxes[()]).but(files=files), questions)
            if self.wide:
                lines = (f"{question.model_dump_json(exclude_defaults=True)}\n" for question in source.questions)
                folder.write("questions.jsonl", "".join(lines))
            if self.corrections:
                sheet.apply_corrections(self.corrections, folder, settings)
            unanswered = [q for q in questions for each in methods if not folder.has_answer(each.name, q.id)]
            approve(_cost_note(unanswered, settings, is_judged=bool(judge)) if has_model and unanswered else "")
            trials = Trials(folder, judge, tell)
            rows = trials.run(methods, questions, self.jobs)
            notes = [self._scope(questions, split, settings), *_notes(methods, questions, rows, trials)]
            results = summarise(rows, notes, len(trials.unjudged))
            _publish(results, folder, tell)
        return results

    def _judge(self, settings: Settings, questions: Sequence[StudyQuestion]) -> Judge | None:
        is_needed = settings.engine == "model" and not all(question.key for question in questions)
        choice = self.judge or (model_for(settings, "verifier") if is_needed else None)
        return Judge(Models(settings.worker_timeout).get(choice), settings) if choice and not self.no_judge else None

    def _keep_answers_out_of(self, docs: Sequence[Path]) -> None:
        for path in (self.questions, self.out):
            if holder := next((doc for doc in docs if path.resolve().is_relative_to(doc.resolve())), None):
                raise InputError(f"{path} is among the sources in {holder}, where a search would find the answers.")

    def _scope(self, questions: Sequence[StudyQuestion], split: str, settings: Settings) -> str:
        how = [f"Questions: {len(questions)} from {self.questions.name}"]
        how += [] if split == OVERALL else [f"{split} split"]
        how += [f"drawn with seed {self.seed}"] if self.sample or self.wide else []
        how += dict.fromkeys(question.labels for question in questions if question.labels)
        named = f" ({settings.model})" if settings.engine == "model" and isinstance(settings.model, str) else ""
        return f"{', '.join(how)}. Engine: {settings.engine}{named}."


def _indexed_toolboxes(
    questions: Sequence[StudyQuestion], settings: Settings, tell: Callable[[str], None]
) -> dict[tuple[str, ...], Toolbox]:
    """By a question's own files, or () for the study's. They are indexed first, so that no method's time holds it."""
    sets = dict.fromkeys([*(question.files for question in questions), ()])
    toolboxes = {files: Toolbox(with_changes(settings, docs=files or settings.docs)) for files in sets}
    for warning in dict.fromkeys(w for each in toolboxes.values() for w in each.refresh(lambda done, total: None)):
        tell(f"Warning: {warning}")
    return toolboxes


def _conditions(toolbox: Toolbox) -> Conditions:
    settings = toolbox.settings
    # The defaults too, since a later version may have others.
    models = {f"{role}_model": model_for(settings, role) for role in ("verifier", "fallback")}
    whole, _ = saveable(settings.model_copy(update=dict(settings) | models))
    kept = {key: value for key, value in whole.items() if key not in _INCIDENTAL}
    return Conditions(settings=kept | {"documents": _documents_hash(toolbox), "mcp_servers": [*settings.mcp_servers]})


def _documents_hash(toolbox: Toolbox) -> str:
    files = toolbox.library.files() if toolbox.settings.docs else []
    return content_id("", sorted((file.source, file.hash) for file in files))


def _cost_note(questions: Sequence[StudyQuestion], settings: Settings, *, is_judged: bool) -> str:
    """A sentence on what one answer to each of `questions` is likely to cost, and the most that it may."""
    worker, answers = Models(settings.worker_timeout).for_role(settings, "worker")[0], len(questions)
    simple = Allowance(tokens=_TOKENS_IN + _TOKENS_OUT, usd=cost(worker, _TOKENS_IN, _TOKENS_OUT))
    # A question that is about each of its files also costs what a grid of one column over them would.
    wide = [question.files for question in questions if question.key and question.key.among and question.files]
    reading = {
        files: estimate_grid(["Answer"], settings=with_changes(settings, docs=files)).needs for files in set(wide)
    }
    likely = sum((reading[files] for files in wide), FREE) + simple * answers
    price = "at a price that isn't known" if likely.usd is None else f"or ${likely.usd:,.2f}"
    tokens, dollars = settings.max_total_tokens * answers, (settings.max_cost or 0) * answers
    most = f"${dollars:,.2f}" if dollars else f"{tokens:,} tokens"
    return (
        f"Answers to get: {answers:,}. A rough estimate is {likely.tokens:,} tokens, {price}"
        f"{', and the judge is extra' * is_judged}. The limits allow {most} at most."
    )


def _notes(
    methods: Sequence[Method], questions: Sequence[StudyQuestion], rows: list[ResultRow], trials: Trials
) -> Iterator[str]:
    if trials.judge:
        tokens = sum(row.judge_tokens for row in rows)
        yield f"Judge: {trials.judge.model.name}. Its {tokens:,} tokens are charged to no method."
    if failures := trials.unjudged:
        yield f"Answers that the judge failed to score: {len(failures)} ({failures[0]}). Run this again to retry them."
    if corrected := sum(len(row.corrected) for row in rows):
        yield f"Marks that a person corrected: {corrected}."
    if len(questions) < FEW or any(question.category != OVERALL for question in questions):
        yield f"An interval from fewer than {FEW} questions is too narrow: read it as a rough guide."
    if any(key.endswith("_weight") for method in methods for key in method.swept):
        yield "The weights order the sub-questions that are ready, so they matter only when slots or budget are short."


def _publish(results: Results, folder: StudyFolder, tell: Callable[[str], None]) -> None:
    folder.write("results.json", results.model_dump_json(indent=2))
    folder.write("results.md", tables.markdown(results))
    folder.write("scores.csv", sheet.scores_csv(results.rows))
    if remedy := install_hint("export"):
        tell(f"The chart needs {remedy}, then this again.")
    else:
        folder.write("chart.svg", chart.svg(results))
