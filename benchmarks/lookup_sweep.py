"""Print the cells that lookup fills for some columns in each annual report, so that a reader can judge them."""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import vmao
from vmao.agents.model_engine import ModelEngine
from vmao.agents.rows.attempt import RowAttempt
from vmao.sources.documents.library import Library

FROM_THE_NOTES = (
    "Work in process, Buildings, Leasehold improvements, Machinery and equipment, Finance lease liabilities, "
    "Variable lease cost, Short-term lease cost, Imputed interest, Benefits paid, Expected return on plan assets, "
    "Actuarial loss, Funded status, Deferred federal income tax, Foreign income tax, "
    "Net operating loss carryforwards, Tax credit carryforwards, Customer relationships, Corporate bonds, "
    "Certificates of deposit, Unamortized discount, Allowance for doubtful accounts, Capitalized interest, "
    "Accrued interest, Severance costs"
)
"""Amounts that filings mostly give in their notes."""


def leave_the_rest_empty(engine: ModelEngine, attempt: RowAttempt) -> None:
    for column in attempt.waiting:
        attempt.leave_empty(column)


def main(filings: Path, columns: list[str], verifier: bool) -> None:
    with tempfile.TemporaryDirectory() as home:
        settings = vmao.Settings(docs=(filings,), home=Path(home), search="keyword", ocr=False, fallback_model=None)
        reports = [document.source for document in Library(settings).documents() if ", 10-K," in document.entry.title]
        alone = reviewed = vmao.grid(columns, rows=reports, settings=settings, engine="extractive")
        if verifier:
            with patch.object(ModelEngine, "fill", leave_the_rest_empty):
                reviewed = vmao.grid(columns, rows=reports, settings=settings, max_total_tokens=10**8)
    claims, evidence = ({record.id: record for record in records} for records in (alone.claims, alone.evidence))
    for row, later in zip(alone.grid.rows, reviewed.grid.rows, strict=True):
        for cell, judged in zip(row.cells, later.cells, strict=True):
            if cell.is_looked_up:
                claim = claims[cell.claims[0]]
                source = evidence[claim.citations[0].id]
                kept = "doubted" if judged.flags != cell.flags else "passed" if judged.reviewed else "unreviewed"
                outcome = "statement" if not cell.is_from_notes else kept if judged.is_looked_up else "withdrawn"
                print(cell.column, row.label, source.locator, cell.text, claim.text, source.heading, outcome, sep=" | ")
    print(f"{len(columns) * len(reports)} cells were asked for, in {reviewed.usage.total_tokens:,} tokens")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filings", type=Path)
    usual = [f"{name}:money" for name in FROM_THE_NOTES.split(", ")]
    parser.add_argument("columns", nargs="*", default=usual, metavar="NAME:TYPE")
    parser.add_argument("--verifier", action="store_true", help="have the verifier review them; no worker is called")
    arguments = parser.parse_args()
    main(arguments.filings, arguments.columns, arguments.verifier)
