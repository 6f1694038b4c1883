"""What a follow-up may take from the last report."""

from ...report.report import Report
from ...schema.evidence import Claim, Evidence, by_id, lineage
from ...sources.documents.library import Library

MOST_REUSED = 60
"""The latest claims of the last report that the planner may reuse."""


def reusable_claims(last: Report, library: Library) -> tuple[list[Claim], dict[str, Evidence]]:
    """Return the last report's reviewed, undisputed claims that rest only on unchanged files, and their evidence."""
    known = by_id(last.evidence, last.claims)
    disputed = {id_ for contradiction in last.contradictions for id_ in contradiction.claims}

    def holds(item: Evidence | Claim) -> bool:
        if isinstance(item, Claim):
            return item.reviewed and item.id not in disputed
        # The web is in no library, and so always counts as changed.
        return item.kind == "user" or bool(item.inputs) or library.is_unchanged(item)

    sound = {id_ for id_, item in known.items() if holds(item)}
    latest = [claim.id for claim in last.claims if sound.issuperset(lineage([claim.id], known))][-MOST_REUSED:]
    wanted = set(lineage(latest, known))
    return [c for c in last.claims if c.id in wanted], {e.id: e for e in last.evidence if e.id in wanted}
