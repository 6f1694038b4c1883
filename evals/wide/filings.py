"""Questions across annual reports, from labels of their statements' lines."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import floor, log10
from pathlib import Path
from random import Random
from typing import Any

from ...config.settings import Settings
from ...schema.errors import InputError
from ..labels import CellLabel, read_labels
from ..questions import AnswerKey, StudyQuestion, list_form, wide_question

_NAME = re.compile(r"(.+?)_(\d{4})(?:_.*)?")
_OWN_YEAR = "Take each figure from that year's own annual report."
TOLERANCE = 0.001
"""Of a total. It is narrowed where it would let a company be left out."""


@dataclass(frozen=True, order=True)
class StatementLine:
    """One line of one filing's statements."""

    company: str
    year: int
    file: Path
    values: tuple[float, ...]
    """Every value that can be defended, in dollars, from the lowest."""

    def __str__(self) -> str:
        return f"{self.company} (fiscal {self.year})"

    def exceeds(self, other: "StatementLine") -> bool:
        """Whether it is higher, whichever of their values are taken."""
        return self.values[0] > other.values[-1]


@dataclass(frozen=True)
class Filings:
    size: int
    lines: dict[str, dict[str, list[StatementLine]]]
    """By column, then by company."""

    @classmethod
    def read(cls, data: Path, size: int, settings: Settings) -> "Filings":
        """Read the labels in statements.jsonl, whose files are named COMPANY_YEAR and lie in financebench/filings."""
        lines = defaultdict[str, dict[str, list[StatementLine]]](lambda: defaultdict(list))
        for label in read_labels(CellLabel, data / "statements.jsonl", settings):
            file = data / "financebench" / "filings" / label.source
            if not (name := _NAME.fullmatch(file.stem)) or not file.is_file():
                raise InputError(f"{file} must exist, and be named for its company and year, as ACME_2024_10K.pdf.")
            if values := sorted(value for value in label.accepted if isinstance(value, int | float)):
                lines[label.column][name[1]].append(
                    StatementLine(name[1].replace("_", " "), int(name[2]), file, tuple(values))
                )
        if not lines:
            raise InputError(f"{data / 'statements.jsonl'} has no amounts.")
        return cls(size, lines)

    def above(self, chance: Random, *, counted: bool = False, none: bool = False) -> StudyQuestion | None:
        """Ask which are above a round amount: at least two, and at least two aren't. With `none`, not one is."""
        column, lines = self._one_each(chance, self.size)
        if not lines:
            return None
        ranked = sorted(lines, key=lambda line: line.values, reverse=True)
        right = ranked[: 0 if none else chance.randint(2, max(2, self.size - 2))]
        if (next_best := max(line.values[-1] for line in ranked[len(right) :])) <= 0:
            return None
        step = 10 ** (floor(log10(next_best)) - 1)
        threshold = (next_best // step + 1) * step
        if any(line.values[0] <= threshold for line in right):
            return None
        amount = f"${threshold / 1e6:,.10g} million"
        asked = (
            f"{'How many, and which,' if counted else 'Which'} of {_names(lines)} had {column.lower()} above {amount}?"
        )
        return _question(asked, list_form(counted), lines, right, kind="companies", counted=counted)

    def top_three(self, chance: Random) -> StudyQuestion | None:
        column, lines = self._one_each(chance, self.size)
        ranked = sorted(lines, key=lambda line: line.values, reverse=True)
        if not lines or not all(a.exceeds(b) for place, a in enumerate(ranked[:3], 1) for b in ranked[place:]):
            return None
        asked = f"Which three of {_names(lines)} had the highest {column.lower()}?"
        return _question(asked, "names those three, from the highest", lines, ranked[:3], kind="ranking")

    def total(self, chance: Random, *, lacking: bool = False) -> StudyQuestion | None:
        """Ask for the sum over the companies. With `lacking`, one of them has no filing among the question's files."""
        column, lines = self._one_each(chance, self.size + lacking)
        if not lines:
            return None
        asked, form = f"What is the sum of {column.lower()} over {_names(lines)}?", "gives the sum in US dollars"
        if lacking:
            missing = chance.choice(lines)
            question = _question(asked, form, lines, [missing], kind="missing")
            files = tuple(file for file in question.files if Path(file).name != missing.file.name)
            return question.but(files=files, answer=f"Not in the files: {missing}")
        sums = {0.0}
        for line in lines:
            sums = {so_far + value for so_far in sums for value in line.values}
        smallest = min(abs(value) for line in lines for value in line.values)
        tolerance = min(min(sums) * TOLERANCE, smallest / 2)
        question = _question(asked, form, lines, [], kind="amount", values=sorted(sums), tolerance=tolerance)
        answer = " to ".join(dict.fromkeys(f"${value:,.0f}" for value in (min(sums), max(sums))))
        return question.but(answer=answer) if min(sums) > 0 else None

    def rose(self, chance: Random) -> StudyQuestion | None:
        """Ask which companies' line rose from one filing to a later one. Some did, and some didn't."""
        column = chance.choice(list(self.lines))
        several = [lines for lines in self.lines[column].values() if len(lines) > 1]
        pairs = [sorted(chance.sample(lines, 2)) for lines in chance.sample(several, min(self.size // 2, len(several)))]
        right = [later for first, later in pairs if later.exceeds(first)]
        fell = [later for first, later in pairs if first.exceeds(later)]
        if not right or not fell or len(right) + len(fell) < len(pairs):
            return None
        spans = ", ".join(f"{a.company} (fiscal {a.year} and {b.year})" for a, b in sorted(pairs))
        asked = f"Which of {spans} had higher {column.lower()} in the later of its two years than in the earlier?"
        return _question(
            asked, list_form(False), sorted(line for pair in pairs for line in pair), right, kind="companies"
        )

    def _one_each(self, chance: Random, size: int) -> tuple[str, list[StatementLine]]:
        """A column, with its line for `size` companies, or with none if it has fewer."""
        column = chance.choice(list(self.lines))
        companies = list(self.lines[column].values())
        return column, sorted(map(chance.choice, chance.sample(companies, size))) if size <= len(companies) else []


def _names(lines: Sequence[StatementLine]) -> str:
    return ", ".join(map(str, lines))


def _question(
    question: str, form: str, lines: Sequence[StatementLine], right: Sequence[StatementLine], **keys: Any
) -> StudyQuestion:
    names = tuple(line.company for line in right)
    key = AnswerKey(among=tuple(dict.fromkeys(line.company for line in lines)), names=names, **keys)
    return wide_question(
        f"{question} {_OWN_YEAR}", form, [line.file for line in lines], key, ", ".join(names) or "None"
    )
