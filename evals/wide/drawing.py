"""Drawing wide questions from a folder of labelled files. docs/evaluation.md gives the folder's layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, zip_longest
from pathlib import Path
from random import Random

from ...config.settings import Settings
from ...schema.errors import InputError
from .. import datasets
from ..facts import found
from ..questions import AnswerKey, StudyQuestion, wide_question
from .contracts import Contracts
from .filings import Filings

_TRIES = 2_000
"""Most random sets of files make a poor question, such as one with a tie."""

Maker = Callable[[Random], StudyQuestion | None]
"""Makes a question from a random set of files, or None if that set doesn't suit it."""


@dataclass(frozen=True)
class Draw:
    """How many questions to draw, and how many files each one has."""

    questions: int
    contracts: int = 6
    filings: int = 10
    max_pages: int | None = None
    """Longer contracts are left out."""
    exclude: Sequence[Path] = ()
    """Earlier draws, each as its output folder or its questions.jsonl."""

    def from_labels(self, data: Path, seed: int, corpus: Path, settings: Settings) -> list[StudyQuestion]:
        """Return the questions, of each kind in turn. MuSiQue's paragraphs are written to the folder `corpus`.

        Raises `InputError` if `data` has no labels, or too few for so many questions of this size.
        """
        files = (path / "questions.jsonl" if path.is_dir() else path for path in self.exclude)
        earlier = [question for path in files for question in datasets.load(path, settings).questions]
        turns, taken = cycle(self._makers(data, corpus, earlier, settings)), {question.id for question in earlier}
        drawn: list[StudyQuestion] = []
        for number in range(self.questions):
            category, make = next(turns)
            chance = Random(f"{seed} {number}")
            fresh = (made for _ in range(_TRIES) if (made := make(chance)) and made.id not in taken)
            if (question := next(fresh, None)) is None:
                raise InputError(
                    f"The labels in {data} give no further “{category}” question with {self.contracts} contracts or "
                    f"{self.filings} filings. Ask for fewer questions or files, raise --max-pages, or exclude less."
                )
            taken.add(question.id)
            drawn.append(question.but(category=category))
        return drawn

    def _makers(
        self, data: Path, corpus: Path, earlier: list[StudyQuestion], settings: Settings
    ) -> list[tuple[str, Maker]]:
        lists: list[list[tuple[str, Maker]]] = []
        if (data / "cuad" / "answers.jsonl").is_file():
            ask = Contracts.read(data / "cuad", self.contracts, self.max_pages, earlier, settings).question
            which, how_many = ("which", ask), ("how many", partial(ask, counted=True))
            lists.append([which, how_many, ("none", partial(ask, none=True))])
        if (data / "statements.jsonl").is_file():
            filings = Filings.read(data, self.filings, settings)
            lists.append([("top three", filings.top_three), ("total", filings.total), ("over years", filings.rose)])
            lists.append(
                [
                    ("not in the files", partial(filings.total, lacking=True)),
                    ("how many", partial(filings.above, counted=True)),
                    ("none", partial(filings.above, none=True)),
                ]
            )
        if (data / "musique" / "questions.jsonl").is_file():
            lists.append([("multi-hop", _multi_hop(data / "musique", corpus, settings))])
        if not lists:
            raise InputError(f"{data} must be a folder with statements.jsonl, cuad/answers.jsonl or musique/.")
        return [maker for turn in zip_longest(*lists) for maker in turn if maker]


def _multi_hop(folder: Path, corpus: Path, settings: Settings) -> Maker:
    """Each is asked of all the paragraphs, since it takes look-alikes to make a hop hard to find."""
    dataset = datasets.load(folder / "questions.jsonl", settings)
    if (paragraphs := dataset.documents(corpus, settings)) is None:
        raise InputError(f"{folder} has no corpus.jsonl.")

    def make(chance: Random) -> StudyQuestion | None:
        hops = chance.choice(dataset.questions)
        if not (names := hops.facts[0]) or found(names, [hops.question]):
            return None
        key = AnswerKey(kind="name", names=names)
        return wide_question(hops.question, "gives the answer alone", [paragraphs], key, hops.answer).but(
            sources=hops.sources
        )

    return make
