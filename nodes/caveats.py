"""What the reader must be told: gaps and contradictions, built by code so that none can be left out."""

import re
from collections.abc import Callable, Mapping

from ..report.phrases import phrases
from ..schema.evidence import ID, Statement
from ..schema.state import State
from ..schema.task import Task

Redact = Callable[[str], str]
_IDS = re.compile(rf"\s*[(\[]?{ID.pattern}(?:(?:[,;/ ]|and|vs\.?)+{ID.pattern})*[)\]]?")


def asked(text: str, redact: Redact) -> str:
    """A sub-question or search for the reader. Its quotation marks set off a term, and quote nobody."""
    return redact(re.sub('["“”„«»「」]', "", text))


def definitions(terms: Mapping[str, str]) -> list[str]:
    """The user's terms as a report's assumptions."""
    return [f"“{term}” is taken to mean: {meaning.rstrip('.')}." for term, meaning in terms.items()]


def gaps(state: State, redact: Redact, *, expects_verdicts: bool) -> list[str]:
    sound = ("complete",) if expects_verdicts else ("complete", "unverified")
    words = phrases(state.turn.language)
    found = [redact(gap) for gap in state.turn.gaps if gap.strip()]
    for task in state.live:
        shortfall = [] if task.status in sound else [_shortfall(task, words, redact)]
        if task.claims and task.verdict and task.verdict.missing_aspects:
            aspects = "; ".join(_IDS.sub("", aspect).rstrip(".") for aspect in task.verdict.missing_aspects)
            shortfall.append(words["gap_missing"].format(aspects=redact(aspects)))
        if shortfall:
            found.append(f"{task.id}: {' '.join(shortfall)}")
        found += [redact(_IDS.sub("", gap)) for gap in task.gaps if gap.strip()]
    found += [words["gap_uncovered"].format(aspect=redact(a)) for a in state.rounds[-1].uncovered_aspects]
    return list(dict.fromkeys(found))


def _shortfall(task: Task, words: dict[str, str], redact: Redact) -> str:
    if task.status in ("failed", "blocked", "skipped", "unverified"):
        kind = task.status
    else:
        kind = "partial" if task.claims else "not_found"
    parts = [words[f"gap_{kind}"].format(question=asked(task.question, redact), reason=task.error)]
    if kind == "not_found" and task.searches:
        queries = "; ".join(dict.fromkeys(f"“{asked(search.query, redact)}”" for search in task.searches))
        parts.append(words["gap_searched"].format(queries=queries))
    return " ".join(parts)


def contradictions(state: State, redact: Redact) -> list[Statement]:
    """Each that stands, once, with the claims of both sides."""
    found: dict[object, Statement] = {}
    for task in state.planned:
        for text in task.contradictions:
            sides = tuple(dict.fromkeys(id_ for id_ in ID.findall(text) if id_ in state.claims))
            statement = Statement(
                text=redact(_IDS.sub("", text).strip()), claims=sides or tuple(c.id for c in task.claims)
            )
            found.setdefault(frozenset(sides) or text, statement)
    return list(found.values())
