"""Reading a file of questions: vmao's own, FinanceBench's or MuSiQue's, told apart by their keys."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import Field, ValidationError

from ..config.settings import Settings
from ..config.unknown import refuse_unknown
from ..schema.errors import InputError
from ..schema.record import Json, Record, validation_problems
from ..sources.json_lines import objects_in
from .facts import figures_in
from .questions import FILE_NAME, Gold, Question

T = TypeVar("T")


class _FinanceBench(Record):
    id: str
    question: str
    answer: str
    source: str
    pages: tuple[int, ...]

    def converted(self) -> Question:
        facts = figures_in(self.answer)
        if bare := re.fullmatch(r"-?\$?([\d,]*\d)(\.\d+)?", self.answer.strip()):
            # Such an answer is padded to two decimals, and leaves its unit to the question.
            unit = re.search(r"in USD (thousand|million|billion)", self.question)
            facts = [f"{bare[1]}{(bare[2] or '').rstrip('0.')} {unit[1]}" if unit else self.answer]
        return Question(
            id=self.id,
            question=self.question,
            answer=self.answer,
            facts=tuple((fact,) for fact in facts),
            sources=(Gold(source=self.source, pages=self.pages),),
        )


class _Step(Record):
    paragraph_id: str


class _Musique(Record):
    id: str
    question: str
    answer: str
    answer_aliases: tuple[str, ...] = ()
    steps: tuple[_Step, ...]

    def converted(self) -> Question:
        return Question(
            id=self.id,
            question=self.question,
            category=f"{len(self.steps)} hops",
            answer=self.answer,
            facts=(tuple(name for name in (self.answer, *self.answer_aliases) if re.search(r"\w", name)),),
            sources=tuple(Gold(source=f"{step.paragraph_id}.md") for step in self.steps),
        )


class _Paragraph(Record):
    id: str = Field(pattern=FILE_NAME)
    title: str
    text: str


@dataclass(frozen=True)
class Dataset:
    path: Path
    questions: list[Question]
    filings: Path | None
    corpus: Path | None

    def documents(self, folder: Path, settings: Settings) -> Path | None:
        """The sources that come with a public set. MuSiQue's paragraphs are written to `folder`, one to a file."""
        if self.corpus is None:
            return self.filings
        folder.mkdir(exist_ok=True)
        for line in _lines(self.corpus, settings):
            paragraph = line.read(_Paragraph.model_validate)
            path, text = folder / f"{paragraph.id}.md", f"# {paragraph.title}\n\n{paragraph.text}\n".encode()
            if not path.exists() or path.read_bytes() != text:
                path.write_bytes(text)
        return folder


@dataclass(frozen=True)
class _Line:
    place: str
    number: int
    keys: Json

    def read(self, parse: Callable[[Json], T]) -> T:
        try:
            return parse(self.keys)
        except ValidationError as error:
            raise InputError(f"{self.place} can't be used: {'; '.join(validation_problems(error)[:3])}.") from None

    def question(self, keys: Json) -> Question:
        if "question" not in keys and keys.keys() & {"column", "figure"}:
            raise InputError(
                f"{self.place} is a label, not a question. Save the grid or audit with `--out report.json`, "
                "and score it by adding `--report report.json` here."
            )
        if "steps" in keys:
            return _Musique.model_validate(keys).converted()
        if "pages" in keys:
            return _FinanceBench.model_validate(keys).converted()
        refuse_unknown(self.place, keys, Question.model_fields)
        return Question.model_validate({"id": f"q{self.number}"} | keys)


def load(path: Path, settings: Settings) -> Dataset:
    lines = _lines(path, settings)
    read = (line.read(line.question) for line in lines)
    questions = [q.but(files=tuple(str(path.parent / Path(file).expanduser()) for file in q.files)) for q in read]
    # Ids name files, and some file systems ignore case.
    [(id_, count)] = Counter(question.id.casefold() for question in questions).most_common(1)
    if count > 1:
        raise InputError(f"{path} has {count} questions with the id {id_!r}. Give each its own.")
    filings, corpus, keys = path.with_name("filings"), path.with_name("corpus.jsonl"), lines[0].keys
    return Dataset(
        path,
        questions,
        filings=filings if "pages" in keys and filings.is_dir() else None,
        corpus=corpus if "steps" in keys and corpus.is_file() else None,
    )


def _lines(path: Path, settings: Settings) -> list[_Line]:
    # As text, a fact keeps the precision that it was written to.
    return [_Line(f"Line {n} of {path}", n, keys) for n, keys in objects_in(path, settings, parse_float=str)]
