"""`vmao eval`."""

import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer, confirm

from ..schema.errors import InputError
from ..schema.text import json_text
from .options import AsJson, Given, flags, given
from .terminal import show, tell

commands = Typer()

_METHODS = (
    "single, static, vmao, no_verifier, no_replanning, no_dependency_context, no_memory, no_claim_check, or "
    "`ablations` for vmao and all five. With commas, or repeated. By default the first three."
)
_QUESTIONS = (
    "JSON Lines: vmao's own format, FinanceBench or MuSiQue. With --wide, a folder of labelled files. With --report, "
    "a file of labels."
)
_OUT = "Where answers and results go. Name it again to resume. It is needed unless you give --report."
_REPORT = "Score this saved grid or audit (.json) against the labels, and run nothing. Repeatable."
_SWEEP = "Also run vmao over a grid, such as complete_threshold=0.65,0.8. Repeatable."


@commands.command("eval")
@flags(keys=("docs", "web", "config"))
def evaluate(
    questions: Annotated[Path, Argument(help=_QUESTIONS)],
    keys: Given,
    out: Annotated[Path | None, Option(metavar="FOLDER", help=_OUT)] = None,
    methods: Annotated[list[str] | None, Option(metavar="NAMES", help=_METHODS)] = None,
    sweep: Annotated[list[str] | None, Option(metavar="KEY=A,B", help=_SWEEP)] = None,
    split: Annotated[
        Literal["all", "validation", "test"] | None, Option(help="By default all, or validation for a sweep.")
    ] = None,
    sample: Annotated[int | None, Option(min=1, metavar="N", help="Draw N questions, evenly by category.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of that draw.")] = 0,
    judge: Annotated[str | None, Option(metavar="MODEL", help="The judge. By default the verifier's model.")] = None,
    no_judge: Annotated[bool, Option("--no-judge", help="Call no judge.")] = False,
    corrections: Annotated[Path | None, Option(metavar="FILE", help="A copy of scores.csv with your marks.")] = None,
    jobs: Annotated[int, Option(min=1, max=64, metavar="N", help="Answers to work on at once.")] = 1,
    engine: Annotated[Literal["model", "extractive"] | None, Option(help="`extractive` needs no key.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model of every method.")] = None,
    max_total_tokens: Annotated[int | None, Option(metavar="N", help="Tokens for each answer.")] = None,
    max_cost: Annotated[float | None, Option(metavar="USD", help="US dollars for each answer.")] = None,
    worker_timeout: Annotated[float | None, Option(metavar="SECONDS", help="Time for one attempt or phase.")] = None,
    wide: Annotated[
        int | None, Option(min=1, max=1_000, metavar="N", help="Draw N wide questions from labels.")
    ] = None,
    contracts: Annotated[int, Option(min=4, max=200, metavar="N", help="Contracts in a wide question.")] = 6,
    filings: Annotated[int, Option(min=4, max=20, metavar="N", help="Filings in a wide question.")] = 10,
    max_pages: Annotated[int | None, Option(min=1, metavar="N", help="Draw no contract that is longer.")] = None,
    exclude: Annotated[list[Path] | None, Option(metavar="FOLDER", help="Repeat nothing of this earlier draw.")] = None,
    estimate: Annotated[bool, Option("--estimate", help="Show the likely cost, and stop.")] = False,
    yes: Annotated[bool, Option("--yes", help="At a terminal, go on from the estimate without asking.")] = False,
    report: Annotated[list[Path] | None, Option(metavar="FILE", help=_REPORT)] = None,
    as_json: AsJson = False,
) -> None:
    """Compare vmao with baselines and ablations on your questions, or score a grid or audit."""
    from ..config.settings import Settings
    from ..evals.agreement import agreement
    from ..report.report import Report

    limits = given(max_total_tokens=max_total_tokens, max_cost=max_cost, worker_timeout=worker_timeout)
    settings = Settings(**keys, **given(engine=engine, model=model), **limits)
    if report:
        scored = agreement(questions.expanduser(), [Report.load(path.expanduser()) for path in report], settings)
        return show(json_text(scored.model_dump(mode="json")) if as_json else "\n".join(scored.lines()))
    if out is None:
        raise InputError("Give --out FOLDER for the answers and results, or --report FILE to score a grid or audit.")
    if not wide and (exclude or max_pages or questions.expanduser().is_dir()):
        raise InputError("A folder of labels, --exclude and --max-pages are for a wide draw. Add --wide 20.")
    from ..evals.study import Study
    from ..evals.tables import overview
    from ..evals.wide.drawing import Draw

    study = Study(
        questions.expanduser(),
        out.expanduser(),
        methods=methods or (),
        sweeps=sweep or (),
        split=split,
        sample=sample,
        seed=seed,
        judge=judge,
        no_judge=no_judge,
        corrections=corrections and corrections.expanduser(),
        jobs=jobs,
        wide=Draw(wide, contracts, filings, max_pages, [path.expanduser() for path in exclude or ()]) if wide else None,
    )

    def approve(cost: str) -> None:
        if estimate:
            show(cost or "No answer needs a model.")
            raise Exit(0)
        if cost:
            tell(cost)
            if not yes and os.isatty(0) and os.isatty(2) and not confirm("Go on?", err=True):
                raise Exit(0)

    try:
        results = study.run(settings, tell, approve)
    except KeyboardInterrupt:
        tell(f"Stopped. The finished answers are in {out}, and the same command does the rest.")
        raise Exit(130) from None
    show(json_text(results.model_dump(mode="json")) if as_json else overview(results))
    tell(f"The reports, and the results by category and question, are in {out}.")
    if results.unjudged:
        raise Exit(1)
