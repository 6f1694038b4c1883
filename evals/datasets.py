"""Reading a file of questions: vmao's own, FinanceBench's or MuSiQue's, told apart by their keys."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from ..config.settings import Settings
from ..config.unknown import refuse_unknown
from ..schema.errors import InputError
from ..schema.record import Json, Record
from .facts import figures_in
from .labels import read_records
from .questions import FILE_NAME, GoldSource, StudyQuestion


class _FinanceBench(Record):
    id: str
    question: str
    answer: str
    source: str
    pages: tuple[int, ...]

    def converted(self) -> StudyQuestion:
        facts = figures_in(self.answer)
        if bare := re.fullmatch(r"-?\$?([\d,]*\d)(\.\d+)?", self.answer.strip()):
            # Such an answer is padded to two decimals, and leaves its unit to the question.
            unit = re.search(r"in USD (thousand|million|billion)", self.question)
            facts = [f"{bare[1]}{(bare[2] or '').rstrip('0.')} {unit[1]}" if unit else self.answer]
        return StudyQuestion(
            id=self.id,
            question=self.question,
            answer=self.answer,
            facts=tuple((fact,) for fact in facts),
            sources=(GoldSource(source=self.source, pages=self.pages),),
        )


class _Step(Record):
    paragraph_id: str


class _Musique(Record):
    id: str
    question: str
    answer: str
    answer_aliases: tuple[str, ...] = ()
    steps: tuple[_Step, ...]

    def converted(self) -> StudyQuestion:
        return StudyQuestion(
            id=self.id,
            question=self.question,
            category=f"{len(self.steps)} hops",
            answer=self.answer,
            facts=(tuple(name for name in (self.answer, *self.answer_aliases) if re.search(r"\w", name)),),
            sources=tuple(GoldSource(source=f"{step.paragraph_id}.md") for step in self.steps),
        )


class _Paragraph(Record):
    id: str = Field(pattern=FILE_NAME)
    title: str
    text: str


@dataclass(frozen=True)
class Dataset:
    questions: list[StudyQuestion]
    filings: Path | None = None
    corpus: Path | None = None

    def documents(self, folder: Path, settings: Settings) -> Path | None:
        """Return the sources that come with a public set. MuSiQue's paragraphs are first written to `folder`."""
        if self.corpus is None:
            return self.filings
        folder.mkdir(exist_ok=True)
        for paragraph in read_records(self.corpus, lambda keys, _: _Paragraph(**keys), settings, parse_float=str):
            path, text = folder / f"{paragraph.id}.md", f"# {paragraph.title}\n\n{paragraph.text}\n".encode()
            if not path.exists() or path.read_bytes() != text:
                path.write_bytes(text)
        return folder


def load(path: Path, settings: Settings) -> Dataset:
    """Read a file of questions in any of the three formats. Raises `InputError`, naming a line that won't do."""
    seen: set[str] = set()

    def parse(keys: Json, number: int) -> StudyQuestion:
        seen.update(keys)
        place = f"Line {number} of {path}"
        if "question" not in keys and keys.keys() & {"column", "figure"}:
            raise InputError(
                f"{place} is a label, not a question. Save the grid or audit with `--out report.json`, "
                "and score it by adding `--report report.json` here."
            )
        if "steps" in keys or "pages" in keys:
            return (_Musique if "steps" in keys else _FinanceBench).model_validate(keys).converted()
        refuse_unknown(place, keys, StudyQuestion.model_fields)
        question = StudyQuestion.model_validate({"id": f"q{number}"} | keys)
        return question.but(files=[str(path.parent / Path(file).expanduser()) for file in question.files])

    # As text, a fact keeps the precision that it was written to.
    questions = read_records(path, parse, settings, parse_float=str)
    # Ids name files, and some file systems ignore case.
    [(id_, count)] = Counter(question.id.casefold() for question in questions).most_common(1)
    if count > 1:
        raise InputError(f"{path} has {count} questions with the id {id_!r}. Give each its own.")
    filings, corpus = path.with_name("filings"), path.with_name("corpus.jsonl")
    has_filings, has_corpus = "pages" in seen and filings.is_dir(), "steps" in seen and corpus.is_file()
    return Dataset(questions, filings if has_filings else None, corpus if has_corpus else None)
