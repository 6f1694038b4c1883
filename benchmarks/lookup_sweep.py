"""Print the cell that lookup gives for each measure in each annual report, so that a reader can judge it."""

import argparse
import tempfile
from pathlib import Path

from vmao import Settings
from vmao.grounding.parse.terms import glossary
from vmao.sources.documents.library import Library
from vmao.sources.documents.lookup import look_up


def main(filings: Path, measures: list[str]) -> None:
    with tempfile.TemporaryDirectory() as home:
        library = Library(Settings(docs=(filings,), home=Path(home), search="keyword", ocr=False))
        reports = [document for document in library.documents() if ", 10-K," in document.entry.title]
        found = [
            (measure, one)
            for measure in measures
            for report in reports
            for one in look_up(library, measure, glossary(), [report])[:1]
        ]
    for measure, one in found:
        print(
            measure,
            f"{one.page.source}, {one.page.locator}",
            one.amount,
            one.cell.row,
            one.cell.column,
            one.cell.title,
            sep=" | ",
        )
    print(f"{len(found)} answers to {len(measures) * len(reports)} questions")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filings", type=Path)
    parser.add_argument("measures", nargs="+")
    arguments = parser.parse_args()
    main(arguments.filings, arguments.measures)
