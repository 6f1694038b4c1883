"""A question's gaps and contradictions. Code lists them, so that the writer can leave none out."""

import re
from collections.abc import Callable, Mapping

from ...report.phrases import phrases
from ...schema.evidence import ID, Statement, without_ids
from ...schema.state import State
from ...schema.task import Task

Redact = Callable[[str], str]


def question_text(text: str, redact: Redact) -> str:
    """Return a sub-question or search for the reader, without quotation marks, which would pass for a quote."""
    return redact(re.sub('["“”„«»「」]', "", text))


def definitions(terms: Mapping[str, str]) -> list[str]:
    """Return the user's terms as sentences for a report's assumptions."""
    return [f"“{term}” is taken to mean: {meaning.rstrip('.')}." for term, meaning in terms.items()]


def gaps(state: State, redact: Redact, *, expects_verdicts: bool) -> list[str]:
    """Return a sentence for each thing that was asked and not answered, or not verified if that was expected."""
    sound = ("complete",) if expects_verdicts else ("complete", "unverified")
    words = phrases(state.turn.language)
    found = [redact(gap) for gap in state.turn.gaps if gap.strip()]
    for task in state.live:
        shortfall = [] if task.status in sound else [_shortfall(task, words, redact)]
        if task.claims and task.verdict and task.verdict.missing_aspects:
            aspects = "; ".join(without_ids(aspect).rstrip(".") for aspect in task.verdict.missing_aspects)
            shortfall.append(words["gap_missing"].format(aspects=redact(aspects)))
        if shortfall:
            found.append(f"{task.id}: {' '.join(shortfall)}")
        found += [redact(without_ids(gap)) for gap in task.gaps if gap.strip()]
    found += [words["gap_uncovered"].format(aspect=redact(a)) for a in state.rounds[-1].uncovered_aspects]
    return list(dict.fromkeys(found))


def _shortfall(task: Task, words: dict[str, str], redact: Redact) -> str:
    if task.status in ("failed", "blocked", "skipped", "unverified"):
        kind = task.status
    else:
        kind = "partial" if task.claims else "not_found"
    parts = [words[f"gap_{kind}"].format(question=question_text(task.question, redact), reason=task.error)]
    if kind == "not_found" and task.searches:
        queries = "; ".join(dict.fromkeys(f"“{question_text(search.query, redact)}”" for search in task.searches))
        parts.append(words["gap_searched"].format(queries=queries))
    return " ".join(parts)


def contradictions(state: State, redact: Redact) -> list[Statement]:
    """Return each unresolved contradiction once, as a statement that cites the claims of both sides."""
    found: dict[object, Statement] = {}
    for task in state.planned:
        for text in task.contradictions:
            sides = tuple(dict.fromkeys(id_ for id_ in ID.findall(text) if id_ in state.claims))
            statement = Statement(text=redact(without_ids(text)), claims=sides or tuple(c.id for c in task.claims))
            found.setdefault(frozenset(sides) or text, statement)
    return list(found.values())
