"""Questions on which of some contracts have a clause, from labels laid out like CUAD's."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from ...config.settings import Settings, with_changes
from ...schema.errors import InputError
from ...schema.grid import Column
from ...sources.columns import read_columns
from ...sources.documents.library import Library
from ..labels import CellLabel, read_labels
from ..questions import AnswerKey, StudyQuestion, list_form, wide_question

LEAST_PAGES = 4
"""A shorter PDF is mostly a form or a signature page, which a search returns whole."""


@dataclass(frozen=True)
class Contracts:
    size: int
    labels: dict[Column, dict[Path, bool]]
    """For each yes/no column, whether each contract has the clause."""

    @classmethod
    def read(
        cls, folder: Path, size: int, max_pages: int | None, earlier: Sequence[StudyQuestion], settings: Settings
    ) -> "Contracts":
        """Read the labels in `folder`, less any that an `earlier` question rested on."""
        library = Library(with_changes(settings, docs=[folder / "contracts"]))
        library.refresh()
        pages = {document.source: document.entry.pages for document in library.documents()}
        fit = {name for name, n in pages.items() if not n or LEAST_PAGES <= n <= (max_pages or n)}
        if len(fit) < size:
            raise InputError(f"Can't draw {size} contracts: {len(fit)} in {folder} are readable and of that length.")
        used = {
            (Path(file).name, question.key.column) for question in earlier if question.key for file in question.files
        }
        columns = {c.name: c for c in read_columns(folder / "columns.csv", settings) if c.type == "yes/no"}
        labels: dict[Column, dict[Path, bool]] = {}
        for label in read_labels(CellLabel, folder / "answers.jsonl", settings):
            if label.column in columns and label.source in fit and (label.source, label.column) not in used:
                labels.setdefault(columns[label.column], {})[folder / "contracts" / label.source] = label.value is True
        if not labels:
            raise InputError(f"{folder} has no labels left for a yes/no column.")
        return cls(size, labels)

    def question(self, chance: Random, *, counted: bool = False, none: bool = False) -> StudyQuestion | None:
        """Ask which have the clause: at least two, and at least two don't. With `none`, not one has it."""
        column = chance.choice(list(self.labels))
        having, lacking = ([file for file, has in self.labels[column].items() if has is it] for it in (True, False))
        count = 0 if none else chance.randint(2, max(2, self.size - 2))
        if len(having) < count or len(lacking) < self.size - count:
            return None
        right = sorted(chance.sample(having, count))
        files = sorted([*right, *chance.sample(lacking, self.size - count)])
        names = tuple(file.stem for file in right)
        key = AnswerKey(
            kind="clause", among=tuple(f.stem for f in files), names=names, column=column.name, counted=counted
        )
        asked = (
            f"{'How many, and which,' if counted else 'Which'} of the contracts {', '.join(key.among)} have a clause "
            f"of the kind {column.name}? A contract has one if the answer to this is yes: {column.question}"
        )
        return wide_question(asked, list_form(counted), files, key, ", ".join(names) or "None")
