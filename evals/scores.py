"""What code can tell from a report alone, in the same way whichever method wrote it."""

from collections.abc import Sequence

from ..grounding.claims import ground
from ..grounding.parse.figures import figures
from ..grounding.prose import check_statement, redactor
from ..report.report import Report
from ..schema.artifacts import statements_in
from ..schema.evidence import Claim, Evidence, Statement, by_id, cited_records, lineage
from ..schema.submissions import DraftClaim
from .facts import found
from .questions import AnswerKey, GoldSource, StudyQuestion
from .wide.marking import admits_doubt, mark

Scores = dict[str, float | None]
"""By measure. None where a measure doesn't apply, such as gold pages for a question that names none."""


def score(question: StudyQuestion, report: Report) -> Scores:
    """Return each measure that code can take of a report on this question."""
    told = statements(report)
    sentences = [f"{label}: {statement.text}" if label else statement.text for statement, label in told]
    facts = [found(fact, sentences) for fact in question.facts]
    gaps = [found(gap, report.gaps) for gap in question.gaps]
    support = cited_records((id_ for s, _ in told for id_ in s.claims), by_id(report.evidence, report.claims))
    cited = [item for item in support if isinstance(item, Evidence)]
    pages = [_cites(cited, gold, page) for gold in question.sources for page in gold.pages or [None]]
    stated, ungrounded = _count_figures(report)
    return _wide_scores(question.key, report) | {
        "completion": float(all(facts + gaps)) if facts or gaps else None,
        "facts": _share(facts),
        "gaps": _share(gaps),
        "pages": _share(pages),
        "grounded": 1 - ungrounded / stated if stated else None,
        "figures": stated,
        "ungrounded_figures": ungrounded,
        "tokens": report.usage.total_tokens,
        "cost_usd": report.usage.cost_usd,
    }


def _wide_scores(key: AnswerKey | None, report: Report) -> Scores:
    if key is None:
        return {}
    marked = mark(key, report)
    return {
        "right": float(marked.outcome == "right"),
        "confident_wrong": float(marked.outcome == "wrong" and not admits_doubt(report)),
        "precision": marked.precision,
        "recall": marked.recall,
    }


def statements(report: Report) -> list[tuple[Statement, str]]:
    """Return each statement and contradiction with a label, which for a table's cell is its row and column."""
    told = [(s, label or "") for s, label in statements_in(report) if label != "" or s.claims]
    return [*told, *((contradiction, "") for contradiction in report.contradictions)]


def _share(hits: Sequence[bool]) -> float | None:
    return sum(hits) / len(hits) if hits else None


def _cites(cited: Sequence[Evidence], gold: GoldSource, page: int | None) -> bool:
    # A query's source lists each table that it read.
    return any(
        f"/{source}".endswith(f"/{gold.source}") and page in (None, evidence.page)
        for evidence in cited
        for source in (evidence.source, *evidence.source.split(", "))
    )


def _count_figures(report: Report) -> tuple[int, int]:
    """How many figures the statements hold, and how many of those are in no sound claim that they cite."""
    sound = _sound_claims(report)
    stated = ungrounded = 0
    for statement, label in statements(report):
        count = len(figures(statement.text))
        backed = statement.but(claims=tuple(id_ for id_ in statement.claims if id_ in sound))
        stated += count
        if not check_statement(backed, sound, query=report.query, label=label).ok:
            redact = redactor(sound[id_].text for id_ in backed.claims)
            ungrounded += max(0, count - len(figures(redact(statement.text))))
    return stated, ungrounded


def _sound_claims(report: Report) -> dict[str, Claim]:
    """The claims that pass the check now, as do all that they rest on. A figure from reasoning alone has no source."""
    known = by_id(report.evidence, report.claims)

    def passes(claim: Claim) -> bool:
        draft = DraftClaim(text=claim.text, citations=claim.citations)
        return isinstance(ground(draft, known, query=report.query, may_reason=not figures(claim.text)), Claim)

    failed = {claim.id for claim in report.claims if not passes(claim)}
    return {claim.id: claim for claim in report.claims if failed.isdisjoint(lineage([claim.id], known))}
