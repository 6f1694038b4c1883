"""A study's results: a row for each answer, and a summary for each method in each category."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from ..schema.record import Record
from ..schema.usage import Usage
from .methods import SINGLE, VMAO
from .questions import OVERALL
from .scores import Scores

RESAMPLES = 10_000
MEASURES = {
    "right": "Right",
    "confident_wrong": "Confident and wrong",
    "precision": "Precision",
    "recall": "Recall",
    "completion": "Tasks completed",
    "facts": "Facts found",
    "gaps": "Gaps named",
    "pages": "Gold pages cited",
    "grounded": "Figures grounded",
    "completeness": "Completeness (1-5)",
    "source_quality": "Source quality (1-5)",
    "tokens": "Tokens",
    "cost_usd": "Cost (USD)",
    "seconds": "Seconds",
}


class Mean(Record):
    n: int
    mean: float
    median: float
    interval: tuple[float, float] | None
    """The 95% percentile interval of the mean. One question gives none."""


class ResultRow(Record):
    method: str
    question: str
    category: str
    status: str
    stop_reason: str
    scores: Scores
    usage: Usage
    corrected: tuple[str, ...] = ()
    judge_reasons: str = ""
    judge_tokens: int = 0
    expected: str = ""
    read_as: str = ""
    """For a wide question, its answer and what the report was taken to say."""


class Summary(Record):
    method: str
    category: str
    n: int
    scores: dict[str, Mean]
    differences: dict[str, Mean]
    """This method's scores less the reference's, paired by question."""
    tokens_to_single: float | None
    """Its tokens over the single agent's, each summed over the questions."""
    ungrounded_figures: int
    usage: Usage
    statuses: dict[str, int]
    stop_reasons: dict[str, int]


class Results(Record):
    format: Literal[1] = 1
    reference: str
    notes: list[str]
    unjudged: int
    summaries: list[Summary]
    rows: list[ResultRow]


def summarise(rows: list[ResultRow], notes: list[str], unjudged: int = 0) -> Results:
    """Return the rows with their summaries. Differences are from vmao, or else from the first method."""
    methods = list(dict.fromkeys(row.method for row in rows))
    reference = VMAO if VMAO in methods else methods[0]
    summaries = [
        _summary(method, category, [row for row in rows if category in (OVERALL, row.category)], reference)
        for category in dict.fromkeys([OVERALL, *(row.category for row in rows)])
        for method in methods
    ]
    return Results(reference=reference, notes=notes, unjudged=unjudged, summaries=summaries, rows=rows)


def _summary(method: str, category: str, rows: Sequence[ResultRow], reference: str) -> Summary:
    def values(method: str, measure: str) -> dict[str, float]:
        return {r.question: v for r in rows if r.method == method and (v := r.scores.get(measure)) is not None}

    own = [row for row in rows if row.method == method]
    usage, single = sum((row.usage for row in own), Usage()), sum(values(SINGLE, "tokens").values())
    differences = {m: paired(values(method, m), values(reference, m)) for m in MEASURES if method != reference}
    return Summary(
        method=method,
        category=category,
        n=len(own),
        scores={m: found for m in MEASURES if (found := mean_of(list(values(method, m).values())))},
        differences={measure: found for measure, found in differences.items() if found},
        tokens_to_single=usage.total_tokens / single if single else None,
        ungrounded_figures=int(sum(values(method, "ungrounded_figures").values())),
        usage=usage,
        statuses=Counter(row.status for row in own),
        stop_reasons=Counter(row.stop_reason for row in own),
    )


def mean_of(values: Sequence[float]) -> Mean | None:
    """Return the mean and median with a bootstrap interval, or None for no values."""
    if not (n := len(values)):
        return None
    interval = None
    if n > 1:
        # How often each value is drawn is all that a mean needs, and most measures take few values.
        distinct, counts = np.unique(values, return_counts=True)
        means = np.random.default_rng(0).multinomial(n, counts / n, RESAMPLES) @ distinct / n
        interval = (float(np.quantile(means, 0.025)), float(np.quantile(means, 0.975)))
    return Mean(n=n, mean=float(np.mean(values)), median=float(np.median(values)), interval=interval)


def paired(values: Mapping[str, float], reference: Mapping[str, float]) -> Mean | None:
    """Return the difference from `reference` on the questions that both have, which cancels how hard each one is."""
    return mean_of([value - reference[id_] for id_, value in values.items() if id_ in reference])
