"""People's sign-offs on a finished run: keeping them, checking a new one, and carrying them to a later grid."""

import hashlib
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Literal

from langgraph.store.base import BaseStore, Item, PutOp
from pydantic import BaseModel, StringConstraints

from ..grounding.formulas import with_corrections
from ..grounding.parse.figures import figures
from ..report.outline import Outline
from ..report.report import Report
from ..schema.errors import InputError
from ..schema.grid import GridCell
from ..schema.signoffs import SignOff
from ..schema.text import CONTROL, with_text
from ..sources.documents.indexing.folders import a_few

_Typed = Annotated[str, StringConstraints(strip_whitespace=True, max_length=2_000)]


class SignOffLog:
    """One run's sign-offs. Each entry has a key of its own, so that no writer can overwrite another's."""

    def __init__(self, store: BaseStore, run_id: str) -> None:
        # A run's id may hold a dot, and a namespace may not.
        self._store, self._namespace = store, ("vmao", "signoffs", hashlib.sha256(run_id.encode()).hexdigest())

    def add(self, target: str, signoff: SignOff | None) -> None:
        """Log a sign-off on a figure or cell. None takes the last one back."""
        key = f"{datetime.now(UTC).isoformat(timespec='microseconds')} {uuid.uuid4().hex}"
        self._store.batch([self._entry(key, target, signoff)])

    def by_target(self) -> dict[str, list[SignOff | None]]:
        """Return each figure's sign-offs from first to last, with None where one was taken back."""
        found: dict[str, list[SignOff | None]] = {}
        for _, target, signoff in self._entries():
            found.setdefault(target, []).append(signoff)
        return found

    def latest(self) -> list[SignOff]:
        """Return the last sign-off on each figure, unless it was taken back."""
        return [last for *_, last in self.by_target().values() if last]

    def copy_from(self, earlier: "SignOffLog", targets: dict[str, str]) -> None:
        """Copy another run's entries, from each key of `targets` to its value. Doing it twice changes nothing."""
        kept = ((key, targets[old], signoff) for key, old, signoff in earlier._entries() if old in targets)
        self._store.batch([self._entry(key, new, signoff and signoff.but(target=new)) for key, new, signoff in kept])

    def clear(self) -> None:
        self._store.batch([PutOp(self._namespace, key, None) for key, _, _ in self._entries()])

    def _entry(self, key: str, target: str, signoff: SignOff | None) -> PutOp:
        return PutOp(self._namespace, key, {"target": target, "signoff": signoff and signoff.model_dump()}, index=False)

    def _entries(self) -> list[tuple[str, str, SignOff | None]]:
        def read(item: Item) -> tuple[str, str, SignOff | None]:
            return item.key, item.value["target"], item.value["signoff"] and SignOff(**item.value["signoff"])

        return sorted(map(read, self._store.search(self._namespace, limit=1_000_000)))


def signed(report: Report, signoffs: list[SignOff]) -> Report:
    """Return `report` with these sign-offs. Raises `InputError` if a cell's correction isn't of its column's type."""
    grid = report.grid and with_corrections(report.grid, signoffs)
    return report.model_copy(update={"signoffs": signoffs, "grid": grid})


def carry_signoffs(earlier: Report, report: Report, store: BaseStore) -> Report:
    """Give a grid the earlier grid's sign-offs on unchanged cells. Return it with a warning of any that lapse."""
    log, cells = SignOffLog(store, earlier.run_id), _cells_by_place(report)
    latest = {signoff.target: signoff for signoff in log.latest()}
    targets: dict[str, str] = {}
    lapsed: list[str] = []
    for place, old in _cells_by_place(earlier).items():
        new, signoff = cells.get(place, old.but(id="", claims=())), latest.get(old.id)
        if new.id == old.id:
            targets[old.id] = new.id
        elif old.value == new.text and type(new.value) in (int, float) and new.claims == old.claims:
            with suppress(InputError):  # The text is now read as a number, which its correction may not be.
                signed(report, [signoff.but(target=new.id)] if signoff else [])
                targets[old.id] = new.id
        if signoff and old.id not in targets:
            lapsed.append(f"{old.column} of {place[0]}")
    SignOffLog(store, report.run_id).copy_from(log, targets)
    warnings = [f"Sign-offs lapsed because their cells have changed: {a_few(lapsed, 5)}."] if lapsed else []
    return report.model_copy(update={"warnings": [*report.warnings, *warnings]})


def _cells_by_place(report: Report) -> dict[tuple[str, str], GridCell]:
    return {(row.label, cell.column): cell for row in (report.grid.rows if report.grid else ()) for cell in row.cells}


class Decision(BaseModel):
    """What a person says of one figure or cell."""

    target: str
    state: Literal["ok", "flagged"]
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    note: _Typed = ""
    corrected: _Typed | None = None
    seen: int | None = None
    """How many of its sign-offs they knew of. If there are more by now, this would hide one that they haven't read."""


class RunReview:
    """The figures of a finished run that can be signed off. They never change, so this can be cached."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.figures = sorted(Outline(report).figures, key=lambda f: (f.status != "differs", not f.doubtful))
        """Those that differ from their source, then the other doubtful ones, then the rest, each in reading order."""
        self._texts = {figure.id: figure.text for figure in self.figures}

    def sign(self, log: SignOffLog, decision: Decision) -> None:
        """Log a decision. Raises `InputError` for an unknown figure, an unseen sign-off or an unusable correction."""
        shown = self._text_of(decision.target)
        if decision.corrected == "":
            raise InputError("Type the right value, or flag the figure instead.")
        if decision.corrected and _says_the_same(decision.corrected, shown):
            raise InputError(f"It is {shown} already, so this corrects nothing. Type another value, or cancel.")
        if decision.seen is not None and log.by_target().get(decision.target, [])[decision.seen :]:
            raise InputError("This figure was marked in another tab meanwhile. Read that mark, then sign off again.")
        typed = with_text(decision.model_dump(), lambda text: CONTROL.sub("", text))
        signoff = SignOff.model_validate(typed | {"time": datetime.now(UTC).isoformat(timespec="seconds")})
        signed(self.report, [signoff])  # A correction that can't be read would otherwise spoil every later reading.
        log.add(signoff.target, signoff)

    def take_back(self, log: SignOffLog, target: str) -> None:
        """Withdraw a figure's sign-off. Raises `InputError` for an unknown figure."""
        self._text_of(target)
        log.add(target, None)

    def _text_of(self, target: str) -> str:
        if target not in self._texts:
            raise InputError("This run has no such figure. Reload the page, and try again.")
        return self._texts[target]


def _says_the_same(typed: str, shown: str) -> bool:
    """Whether they are the same words, or each is only a figure and `typed` gives no other amount or currency."""
    match figures(typed), figures(shown):
        case [new], [old] if (new.end - new.start, old.end - old.start) == (len(typed), len(shown)):
            amounts = [(f.sign < 0, f.rate, [value.scaleb(f.scale or 0) for value in f.values]) for f in (new, old)]
            is_alike = amounts[0] == amounts[1] and ("(" in typed) == ("(" in shown)
            return is_alike and (not new.currency or new.currency == old.currency)
        case _:
            return typed.split() == shown.split()
