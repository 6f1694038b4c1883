"""The memory that workers share. It is a view of the tasks, so it can't fall out of step with them."""

from collections import defaultdict, deque
from collections.abc import Iterator
from heapq import nlargest

from ...agents.similarity import overlap, terms
from ...schema.evidence import Claim
from ...schema.state import State
from ...schema.task import Note, Task

MOST_NOTES = 24
RELATED = 0.3
"""The share of a sub-question's words that makes a note near it in meaning."""
LATEST = 100
"""Of the notes that share a word, how many that word finds. It keeps a large plan's time in step with its size."""


class Memory:
    """Notes of what every task has found, failed to find or had refused."""

    def __init__(self, state: State) -> None:
        self._tasks = state.tasks
        self._notes = [(task.id, note) for task in state.planned for note in _notes(task)]
        self._notes += [("", _accepted(claim)) for claim in state.reused]
        self._by_owner = defaultdict[str, list[int]](list)
        self._by_term = defaultdict[str, deque[int]](lambda: deque(maxlen=LATEST))
        for place, (owner, note) in enumerate(self._notes):
            self._by_owner[owner].append(place)
            for term in terms(note.text):
                self._by_term[term].append(place)

    def near(self, task: Task) -> tuple[Note, ...]:
        """Return the notes that are nearest to a task in the plan or in wording, without those that it has anyway."""
        # The empty id is the last turn, whose claims the planner chose for this one.
        neighbours = {"", *(id_ for parent in task.dependencies for id_ in self._tasks[parent].dependencies)}
        places = {place for id_ in neighbours for place in self._by_owner[id_]}
        places.update(*(self._by_term[term] for term in terms(task.question)))
        scored = [
            (overlap(task.question, note.text) + RELATED * (owner in neighbours), note)
            for owner, note in (self._notes[place] for place in sorted(places))
            if owner != task.id and not (note.claim and owner in task.dependencies)
        ]
        return tuple(note for score, note in nlargest(MOST_NOTES, scored, key=lambda pair: pair[0]) if score >= RELATED)


def _accepted(claim: Claim) -> Note:
    return Note(kind="accepted", text=claim.text, claim=(claim.id, claim.kind), tally=claim.tally)


def _notes(task: Task) -> Iterator[Note]:
    yield from map(_accepted, task.claims)
    yield from (Note(kind="rejected", text=f"{r.text} ({r.reason})") for r in task.rejections)
    yield from (Note(kind="empty search", text=search.query) for search in task.searches if not search.found)
    yield from (Note(kind="conflict", text=text) for text in task.contradictions)
