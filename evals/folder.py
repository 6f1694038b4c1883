"""A study's folder. Each answer is kept as it ends, so that running the study again does only what is missing."""

import re
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from ..report.report import Report
from ..schema.errors import InputError
from ..schema.record import Json, Record, content_id, validation_problems
from .judge import Judgement
from .questions import StudyQuestion

R = TypeVar("R", bound=Record)


class Conditions(Record):
    """What all the answers in a folder must share, if they are to be compared."""

    format: Literal[1] = 1
    settings: Json
    files: dict[str, str] = {}
    """For each question that has files of its own, a hash of their content."""


class Trial(Record):
    """What is known of one method's answer to one question, beside its report."""

    format: Literal[1] = 1
    seconds: float
    judgement: Judgement | None = None
    corrections: dict[str, float] = {}
    """A person's marks, by rubric. They stand in place of the judge's."""


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    def hold_to(self, conditions: Conditions, questions: Iterable[StudyQuestion]) -> None:
        """Save the conditions. Raises `InputError` if earlier answers had other conditions, or other questions."""
        path = self.path / "study.json"
        if path.exists() and any(self.path.glob("reports/*/*.json")):
            earlier = _read(Conditions, path)
            then, now = earlier.settings, conditions.settings
            # A setting that a later version adds is no difference.
            if keys := sorted(key for key in then if then[key] != now.get(key)):
                raise InputError(
                    f"The answers in {self.path} were given with other values of {', '.join(keys)} (see {path.name}). "
                    "Go back to those, or choose another --out."
                )
            if ids := [id_ for id_, files in conditions.files.items() if earlier.files.get(id_, files) != files]:
                raise InputError(f"The files of {ids[0]} have changed since {self.path} began. Choose another --out.")
            conditions = conditions.but(files=earlier.files | conditions.files)
        for question in questions:
            answered = next(self.path.glob(f"reports/*/{question.id}.json"), None)
            if answered and Report.load(answered).query != question.question:
                raise InputError(
                    f"{question.id} was another question when it was answered in {self.path}. "
                    "Give it a new id, or choose another --out."
                )
        self.write(path.name, conditions.model_dump_json(indent=2))

    def has_answer(self, method: str, id_: str) -> bool:
        return all((self.path / _name(kind, method, id_)).exists() for kind in ("reports", "trials"))

    def report(self, method: str, id_: str) -> Report | None:
        path = self.path / _name("reports", method, id_)
        return Report.load(path) if path.exists() else None

    def trial(self, method: str, id_: str) -> Trial | None:
        path = self.path / _name("trials", method, id_)
        return _read(Trial, path) if path.exists() else None

    def save(self, method: str, id_: str, record: Report | Trial) -> None:
        kind = "reports" if isinstance(record, Report) else "trials"
        self.write(_name(kind, method, id_), record.model_dump_json(indent=2))

    def write(self, name: str, text: str) -> None:
        """Write a file whole or not at all. Raises `InputError` if it can't be written."""
        path = self.path / name
        draft = path.with_name(f"{path.name}.part")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(text, encoding="utf-8", newline="")
            draft.replace(path)
        except OSError as error:
            raise InputError(f"Can't write {path}: {error.strerror}.") from None


@contextmanager
def open_folder(path: Path) -> Generator[StudyFolder]:
    """Make and lock a study's folder. Raises `InputError` if another study has it, or it can't be written."""
    lock = FileLock(path / ".lock", blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another study is writing to {path}. Wait for it, or choose another --out.") from None
    except OSError as error:
        raise InputError(f"Can't use {path} as a folder: {error.strerror}.") from None
    try:
        yield StudyFolder(path)
    finally:
        lock.release()


def _name(kind: str, method: str, id_: str) -> str:
    """A swept value may hold anything, so its folder is named in safe letters and told apart by a hash."""
    safe = method if method.isidentifier() else re.sub(r"[^\w.=-]+", "_", method)[:80] + content_id("-", method)
    return f"{kind}/{safe}/{id_}.json"


def _read(kind: type[R], path: Path) -> R:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged, or from a newer vmao: {validation_problems(error)[0]}.") from None
