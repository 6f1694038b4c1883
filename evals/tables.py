"""The results as Markdown tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median

from ..report.outline.blocks import OutlineTable
from ..report.outline.lines import plain
from ..report.renderers.markdown import as_table, escaped
from .methods import SINGLE
from .questions import OVERALL
from .results import MEASURES, Mean, ResultRow, Results, Summary

_FORMATS = {"tokens": ",.0f", "cost_usd": ".3f", "seconds": ".1f"}
_LEGEND = (
    "Each cell is a mean over questions, with its 95% bootstrap interval. (n=…) marks a measure that only some of "
    "the questions have."
)


def overview(results: Results) -> str:
    """Return what the terminal shows: every method over all the questions."""
    overall = [summary for summary in results.summaries if summary.category == OVERALL]
    notes = "\n".join(f"- {escaped(note)}" for note in results.notes)
    return _joined(["# Evaluation", notes, _LEGEND, _scores(overall, results.reference), _spending(overall)])


def markdown(results: Results) -> str:
    """Return results.md: the overview, each category, and the tokens by question."""
    parts = [overview(results)]
    for category in dict.fromkeys(s.category for s in results.summaries if s.category != OVERALL):
        own = [summary for summary in results.summaries if summary.category == category]
        parts += [f"## {escaped(category)}", _scores(own, results.reference), _spending(own)]
    return _joined([*parts, _tokens(results.rows)]) + "\n"


def _scores(summaries: Sequence[Summary], reference: str) -> str:
    free = () if any(summary.usage.total_tokens for summary in summaries) else ("tokens", "cost_usd")

    def table(of: Callable[[Summary], Mapping[str, Mean]], sign: str) -> str:
        measures = [m for m in MEASURES if m not in free and any(m in of(summary) for summary in summaries)]
        rows = [
            [s.method, str(s.n), *(_cell(of(s).get(m), sign + _FORMATS.get(m, ".2f"), s.n) for m in measures)]
            for s in summaries
            if of(s)
        ]
        return _table(["Method", "n", *(MEASURES[measure] for measure in measures)], rows)

    differences = table(lambda summary: summary.differences, "+")
    caption = f"Less {escaped(reference)}, paired by question. Where an interval holds 0, the difference may be chance."
    return _joined([table(lambda summary: summary.scores, ""), differences and caption, differences])


def _cell(value: Mean | None, form: str, n: int) -> str:
    if value is None:
        return ""
    interval = f" ({value.interval[0]:{form}} to {value.interval[1]:{form}})" if value.interval else ""
    return f"{value.mean:{form}}{interval}" + (f" (n={value.n})" if value.n < n else "")


def _spending(summaries: Sequence[Summary]) -> str:
    columns: dict[str, Callable[[Summary], str]] = {
        "Method": lambda s: s.method,
        "Median tokens": lambda s: f"{s.scores['tokens'].median:,.0f}",
        "Tokens ÷ single's": lambda s: "" if s.tokens_to_single is None else f"{s.tokens_to_single:.2f}",
        "Mean tokens by phase": lambda s: _counts({phase: n // s.n for phase, n in s.usage.by_phase.items()}),
        "Ungrounded figures": lambda s: str(s.ungrounded_figures),
        "Tool calls": lambda s: str(s.usage.tool_calls),
        "Tool errors": lambda s: _counts(s.usage.tool_errors) or "none",
        "Statuses": lambda s: _counts(s.statuses),
        "Stop reasons": lambda s: _counts(s.stop_reasons),
    }
    filled = {name: cell for name, cell in columns.items() if any(map(cell, summaries))}
    return _table(list(filled), [[cell(summary) for cell in filled.values()] for summary in summaries])


def _tokens(rows: Sequence[ResultRow]) -> str:
    spent = {(row.method, row.question): row.usage.total_tokens for row in rows}
    if not any(spent.values()):
        return ""
    methods, questions = (list(dict.fromkeys(keys)) for keys in zip(*spent, strict=True))

    def line(label: str, tokens: Mapping[str, float]) -> list[str]:
        single = tokens.get(SINGLE)
        ratios = {
            method: f" (×{n / single:.2f})" if single and method != SINGLE else "" for method, n in tokens.items()
        }
        return [label, *(f"{n:,.0f}{ratios[method]}" for method, n in tokens.items())]

    lines = [line(question, {method: spent[method, question] for method in methods}) for question in questions]
    lines.append(line("Median", {method: median(spent[method, q] for q in questions) for method in methods}))
    return _joined(["## Tokens by question", _table(["Question", *methods], lines)])


def _counts(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{name} {count:,}" for name, count in counts.items())


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return as_table(OutlineTable("", tuple(header), tuple(tuple(map(plain, row)) for row in rows))) if rows else ""


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
