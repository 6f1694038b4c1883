"""What a worker and the verifier are shown."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ..config.settings import Settings
from ..config.terms import terms_in
from ..grounding.parse.figures import figures
from ..prompts import Prompt, escape, render
from ..prompts.tables import HEADS, with_columns
from ..schema.errors import ToolError
from ..schema.evidence import ID, Claim, Evidence, lineage
from ..schema.state import State
from ..schema.task import Task
from ..tools.tool import tool
from .similarity import overlap
from .workspace import Workspace

REUSED = "Found for an earlier query"
RECALLED = {"gather": 4, "analyse": 20, "produce": 20}
"""Notes of memory that a worker is shown unasked, by its tier."""
BACKGROUND = 20_000
"""Characters of other results' claims that the verifier sees."""
LOOKUPS = 6
WHOLE, PROSE, HEAD, AROUND = 2_500, 1_500, 500, 800


def worker_prompt(workspace: Workspace) -> Prompt:
    """Return a worker's prompt. Its first lookups or search are run here, so a simple question needs one call."""
    job, task = workspace.job, workspace.job.task
    asked = bool(figures(job.query))
    terms = terms_in(workspace.settings.terms, job.query, task.question)
    instructions, brief = render("worker", agent=workspace.agent, job=job, task=task, asked=asked, terms=terms)
    parts = [brief]
    count = RECALLED[workspace.agent.tier]
    if notes := workspace.recall(job.memory[:count]):
        parts.append(f"<memory>\n{notes}\n</memory>")
    if job.memory[count:]:
        workspace.tools["search_memory"] = tool(workspace.search_memory)
    working_from_claims = workspace.agent.tier != "gather" and any(d.claims for d in job.dependencies)
    working_from_tables = workspace.agent.tools[:1] == ("analytics",)
    lines = _looked_up(workspace) if "look_up" in workspace.tools and not task.attempts else []
    parts += ["Looked up already, each row with all its periods:", *filter(None, lines)] if any(lines) else []
    parts += [f"Not looked up: {escape('; '.join(task.lookups[LOOKUPS:]))}"] if lines and task.lookups[LOOKUPS:] else []
    is_served = working_from_claims or working_from_tables or (bool(lines) and all(lines))
    if "search_documents" in workspace.tools and not is_served:
        lacking = (*task.verdict.missing_aspects, *task.contradictions) if task.verdict else ()
        query = " ".join([task.search or task.question, *(ID.sub("", text)[:150] for text in lacking[:1])])
        with suppress(ToolError):  # Counted already; the worker can search for itself.
            found, _ = workspace.use("search_documents", {"query": query})
            parts.append(f"A first search, for: {'the task' if query == task.question else escape(query)}\n{found}")
    if asked:
        own_words = Evidence(kind="user", source="the question", text=job.query)
        parts.append(f"The query, which you may cite for the figures that it gives:\n{workspace.show(own_words)}")
    return Prompt(instructions, "\n".join(parts))


def _looked_up(workspace: Workspace) -> list[str]:
    """What lookup gives for each line that the planner named. Empty where it finds nothing."""
    found: list[str] = []
    for measure in workspace.job.task.lookups[:LOOKUPS]:
        with suppress(ToolError):  # Counted already, as the first search's would be.
            result = workspace.run("look_up", {"measure": measure})
            rows = [workspace.show(row) for row in result.evidence if row.id not in workspace.shown]
            found.append("\n".join([*rows, escape(result.note)]) if result.evidence else "")
    return found


def verifier_prompt(state: State, tasks: Sequence[Task], settings: Settings) -> Prompt:
    """Return the verifier's prompt for `tasks`, with other results' claims to check them against."""
    judged = {task.id for task in tasks}
    others = [(t.question, t.claims) for t in state.planned if t.id not in judged]
    others += [(REUSED, tuple(state.reused))] if state.reused else []
    fresh = [claim for task in tasks for claim in task.unjudged]
    kept = _background(fresh, [claim for _, claims in others for claim in claims], state)
    last = state.last_round
    return render(
        "verifier",
        query=state.turn.query,
        threshold=settings.complete_threshold,
        assumptions=state.turn.assumptions,
        terms=terms_in(settings.terms, state.turn.query, *(task.question for task in tasks)),
        tasks=tasks,
        evidence=evidence_excerpts(fresh, state),
        others=[(question, [claim for claim in claims if claim.id in kept]) for question, claims in others],
        uncovered=last.uncovered_aspects if last else (),
        just_split=[t.question for t in state.tasks.values() if t.status == "split" and last and t.id in last.scores],
    )


def _background(fresh: Sequence[Claim], others: Sequence[Claim], state: State) -> set[str]:
    """All other claims if they fit; else those cited, and those likeliest to conflict."""
    kept = set(lineage((claim.id for claim in fresh), state.citable))
    topic, room = " ".join(claim.text for claim in fresh), BACKGROUND
    for claim in sorted(others, key=lambda claim: -overlap(claim.text, topic)):
        if (room := room - len(claim.text)) < 0:
            break
        kept.add(claim.id)
    return kept


def evidence_excerpts(claims: Iterable[Claim], state: State) -> list[tuple[Evidence, str]]:
    """Return each piece of evidence behind `claims`, once, with the text that is needed to read its quotes."""
    return [(evidence, excerpt(evidence, quotes)) for evidence, quotes in quoted_evidence(claims, state)]


def quoted_evidence(claims: Iterable[Claim], state: State) -> list[tuple[Evidence, list[str]]]:
    """Return each piece of evidence behind `claims`, once, with what is quoted from it."""
    quotes: dict[str, list[str]] = defaultdict(list)
    citations = [citation for claim in claims for citation in claim.citations]
    for citation in citations:
        if evidence := state.evidence.get(citation.id):
            citations += () if citation.id in quotes or evidence.kind == "count" else evidence.inputs
            quotes[citation.id].append(citation.quote)
    return [(state.evidence[id_], spans) for id_, spans in quotes.items()]


def excerpt(evidence: Evidence, quotes: list[str]) -> str:
    """Return the parts of a long text that bear on its quotes. A quoted table keeps its column headers."""
    text = evidence.text
    spans = [(text.find(quote), text.find(quote) + len(quote)) for quote in quotes]
    quoted = {cell.position[0] for cell in evidence.cells if any(low <= cell.span[0] < high for low, high in spans)}
    shown = with_columns(text, [cell for cell in evidence.cells if cell.position[0] in quoted])
    if len(text) <= (WHOLE if quoted else PROSE):
        return shown
    # A page's head has the title and unit line, and its foot a table's footnotes.
    windows = [(0, HEAD), (len(text) - HEAD, len(text)), *((low - 2 * AROUND, high + AROUND) for low, high in spans)]
    if not evidence.cells and evidence.page:
        windows = [(0, HEAD // 3), *((low - AROUND // 2, high + AROUND // 2) for low, high in spans)]
    lines: list[str] = []
    printed, start = iter(text.splitlines(keepends=True)), 0
    for line in shown.splitlines(keepends=True):
        is_added = line.startswith(HEADS) and not text.startswith(line, start)
        end = start if is_added else start + len(next(printed))
        if is_added or any(start < high and end > low for low, high in windows):
            lines.append(line)
        elif lines[-1] != "[…]\n":
            lines.append("[…]\n")
        start = end
    return "".join(lines)
