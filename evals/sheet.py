"""The spreadsheet of scores, and a person's corrections read back from a copy of it."""

import csv
import io
import math
from collections.abc import Sequence
from pathlib import Path

from ..config.settings import Settings
from ..report.renderers.csv import csv_text
from ..schema.errors import InputError
from ..sources.text import read_text
from .folder import StudyFolder, Trial
from .judge import RUBRICS
from .results import MEASURES, ResultRow

_KEYS = ("method", "question")
_WIDE = ("right", "confident_wrong", "precision", "recall")
"""These columns come last, so that the others keep their places."""
_SCORES = (*(measure for measure in MEASURES if measure not in _WIDE), "figures", "ungrounded_figures")


def scores_csv(rows: Sequence[ResultRow]) -> str:
    """Return the text of scores.csv."""

    def scores(row: ResultRow, names: Sequence[str]) -> list[str]:
        return ["" if (value := row.scores.get(name)) is None else f"{value:.10g}" for name in names]

    def cells(row: ResultRow) -> list[str]:
        ending = [row.status, row.stop_reason, " ".join(row.corrected), " ".join(row.judge_reasons.split())]
        wide = [*scores(row, _WIDE), row.expected, row.read_as]
        return [row.method, row.question, row.category, *scores(row, _SCORES), *ending, *wide]

    header = [*_KEYS, "category", *_SCORES, "status", "stop_reason", "corrected", "judge_reasons"]
    return csv_text([[*header, *_WIDE, "expected", "read_as"], *map(cells, rows)])


def apply_corrections(path: Path, folder: StudyFolder, settings: Settings) -> None:
    """Keep each mark in `path` that isn't the judge's. Raises `InputError`, and keeps none, if one can't be used."""
    text = read_text(path, settings)
    header = text.partition("\n")[0]
    reader = csv.DictReader(io.StringIO(text, newline=None), delimiter=max(",;\t", key=header.count), restval="")
    columns = reader.fieldnames = [name.strip().casefold() for name in reader.fieldnames or ()]
    if not set(_KEYS) <= set(columns) or not set(RUBRICS) & set(columns):
        raise InputError(f"{path} needs the columns method and question, and completeness or source_quality.")
    trials: dict[tuple[str, str], Trial] = {}
    for cells in reader:
        place = f"Line {reader.line_num} of {path}"
        method, id_ = (cells[key].strip() for key in _KEYS)
        if marks := {rubric: _mark(cell, place) for rubric in RUBRICS if (cell := cells.get(rubric, "").strip())}:
            if (trial := trials.get((method, id_)) or folder.trial(method, id_)) is None:
                raise InputError(f"{place} marks {method!r} on {id_!r}, but {folder.path} has no such answer.")
            judged = trial.judgement.grades.model_dump() if trial.judgement else {}
            kept = {rubric: mark for rubric, mark in (trial.corrections | marks).items() if mark != judged.get(rubric)}
            trials[method, id_] = trial.but(corrections=kept)
    for (method, id_), trial in trials.items():
        folder.save(method, id_, trial)


def _mark(cell: str, place: str) -> float:
    try:
        mark = float(cell.replace(",", "."))
    except ValueError:
        mark = math.nan
    if not 1 <= mark <= 5:
        raise InputError(f"{place} has the mark {cell!r}. A mark is a number from 1 to 5.")
    return mark
