"""Questions with what a right answer holds, and the draw of some of them."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from ..schema.errors import InputError
from ..schema.record import Record, content_id
from ..schema.state import LONGEST_QUERY

Split = Literal["validation", "test"]
FILE_NAME = r"^\w[\w.-]{0,79}$"
OVERALL = "all"
"""Stands for every category, or every split."""


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


Fact = Annotated[tuple[Annotated[str, Field(pattern=r"\w")], ...], BeforeValidator(_listed), Field(min_length=1)]
"""Wordings of one fact, of which any will do."""


class GoldSource(Record):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(min_length=1)
    pages: tuple[int, ...] = ()


class AnswerKey(Record):
    """The answer to a wide question, as code computed it."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["clause", "companies", "ranking", "amount", "missing", "name"]
    among: tuple[str, ...] = ()
    """The contracts or companies that the question is about."""
    names: tuple[str, ...] = ()
    """Those that are the answer: in order for `ranking`, the one with no file for `missing`, aliases for `name`."""
    counted: bool = False
    """Whether the question asks how many they are."""
    values: tuple[float, ...] = ()
    """Every amount that can be defended."""
    tolerance: float = 0
    column: str = ""
    """The clause that is asked about."""

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        needed = {"amount": self.values, "name": self.names, "missing": self.names and self.among}
        if not needed.get(self.kind, self.among):
            raise ValueError(f"a key of the kind {self.kind} lacks its `values`, `names` or `among`")
        return self


class StudyQuestion(Record):
    """One line of a questions file. docs/evaluation.md describes the keys."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    format: Literal[1] = 1
    id: str = Field(pattern=FILE_NAME)
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_QUERY)]
    category: str = Field(default=OVERALL, min_length=1, max_length=80)
    split: Split | None = None
    facts: tuple[Fact, ...] = ()
    gaps: tuple[Fact, ...] = ()
    sources: tuple[GoldSource, ...] = ()
    answer: str = ""
    labels: str = ""
    files: tuple[str, ...] = ()
    """Its own files or folders, in place of the study's."""
    key: AnswerKey | None = None

    def belongs_to(self, split: str) -> bool:
        """A question that names no split is placed by its id, so that it stays put as the file grows."""
        return split in (OVERALL, self.split or ("validation" if _stable_hash(self.id) % 3 == 0 else "test"))


def wide_question(question: str, form: str, files: Sequence[Path], key: AnswerKey, answer: str) -> StudyQuestion:
    """Return a wide question that asks for a first sentence which does what `form` says.

    Every question offers "None" and "Not in the files", so that the offer gives nothing away.
    """
    text = (
        f"{question} Begin with one plain sentence that {form}. If there is none, begin with the word None. "
        "If the files lack something that the answer needs, say what is not in the files."
    )
    return StudyQuestion(
        id=content_id(f"{key.kind}-", text),
        question=text,
        files=tuple(str(file.resolve()) for file in files),
        key=key,
        answer=answer,
    )


def list_form(counted: bool) -> str:
    return "names all of them and no others" + ", and how many they are" * counted


def draw(questions: Sequence[StudyQuestion], split: str, size: int | None = None, seed: int = 0) -> list[StudyQuestion]:
    """Return `size` questions of a split, in the file's order, taken from each category in turn."""
    pool = [question for question in questions if question.belongs_to(split)]
    if not pool:
        raise InputError(f"No question is in the {split} split: give some that `split`, or use --split all.")
    if size and size > len(pool):
        raise InputError(f"Can't draw {size} questions from {len(pool)}.")
    categories: dict[str, list[str]] = defaultdict(list)
    for question in sorted(pool, key=lambda question: _stable_hash(f"{seed} {question.id}")):
        categories[question.category].append(question.id)
    drawn = set([id_ for turn in zip_longest(*categories.values()) for id_ in turn if id_][:size])
    return [question for question in pool if question.id in drawn]


def _stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest())
