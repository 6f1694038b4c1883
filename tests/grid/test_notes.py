"""Cells that lookup takes from outside a filing's main statements, which the verifier must review."""

import csv

import docx
import openpyxl
import pytest
from bedrock import Error, call, verdict
from markdown_it import MarkdownIt
from statements import cover, tables_pdf

import vmao
from vmao.report.outline.grid_cells import cell_verdict

COLUMNS = ["Revenue:money", "Advertising:money", "Share:percent=[Advertising] / [Revenue]"]


def write_report(folder, year, advertising=(48, 45)):
    years = f"| Year Ended December 31, | >\n| {year} | {year - 1}"
    sales = f"Net sales | $ {year - 1000:,} | $ {year - 1001:,}\nNet income | 121 | 141"
    note = "Advertising | $ {} | $ {}\nTravel | 12 | 11".format(*advertising)
    pages = (
        cover("Acme Inc.", f"December 31, {year}"),
        f"Consolidated Statements of Income\n(In millions)\n\n{years}\n{sales}",
        f"Note 7. Supplemental information\n(In millions)\n\n{years}\n{note}\n\nAll advertising cost $75 million.",
    )
    (folder / f"acme_{year}.pdf").write_bytes(tables_pdf(*pages))


@pytest.fixture
def filings(tmp_path):
    (folder := tmp_path / "filings").mkdir()
    write_report(folder, 2024)
    return folder


def marks(report):
    cells = zip(report.grid.rows[0].cells, report.grid.columns, strict=True)
    return [cell_verdict(cell, column, [c for c in report.claims if c.id in cell.claims])[0] for cell, column in cells]


def test_the_verifier_reviews_the_cell_from_a_note_and_no_other(bedrock, filings):
    report = vmao.grid(COLUMNS, docs=[filings])

    (review,) = bedrock.requests
    assert [words in review.text for words in ("$48 million", "All advertising", "1,024")] == [True, True, False]
    assert [cell.reviewed for cell in report.grid.rows[0].cells[:2]] == [False, True]
    assert (marks(report), report.status) == (["confirmed", "confirmed", "calculated"], "complete")


def test_a_cell_that_the_verifier_withdraws_goes_to_a_worker(bedrock, filings):
    def judge(request):
        wrong = [f"{id_}: It is a part." for id_, text in request.claims.items() if "$48" in text]
        return call("submit_verdicts", verdicts=[verdict("row_0001", unsupported_claims=wrong)])

    def fill(request):
        quote = "All advertising cost $75 million."
        cited = [{"id": id_, "quote": quote} for id_, text in request.evidence.items() if quote in text]
        cell = {"column": "Advertising", "value": "$75 million", "text": quote, "citations": cited}
        return call("submit_cells", cells=[cell])

    bedrock.on |= {"verdicts": judge, "cells": fill}

    cell = vmao.grid(COLUMNS, docs=[filings]).grid.rows[0].cells[1]

    assert (cell.value, cell.reviewed, cell.is_looked_up, cell.is_from_notes) == (75 * 10**6, True, False, False)
    assert "It is a part." in bedrock.asked("cells")[0].text


def test_with_no_model_it_and_its_formula_are_marked_as_unreviewed(filings, tmp_path):
    report = vmao.grid(COLUMNS, docs=[filings], engine="extractive")
    report.save(tmp_path / "grid.xlsx")
    report.save(tmp_path / "grid.csv")

    assert marks(report) == ["confirmed", "unreviewed", "unreviewed"]
    sheet = openpyxl.load_workbook(tmp_path / "grid.xlsx").worksheets[0]
    (_, revenue, advertising, share) = next(row[:4] for row in sheet.iter_rows() if row[0].value == "acme_2024.pdf")
    assert [bool(cell.font.italic) for cell in (revenue, advertising, share)] == [False, True, True]
    assert (advertising.value, bool(advertising.comment), share.value[0]) == (48 * 10**6, True, "=")
    notes = [*csv.reader((tmp_path / "grid.csv").read_text().splitlines(keepends=True))][1][-1]
    assert [note.partition(":")[0] for note in notes.splitlines()] == ["Advertising", "Share"]


def test_a_review_that_fails_is_reported_and_made_up_by_a_refresh(bedrock, filings):
    accept, bedrock.on["verdicts"] = bedrock.on["verdicts"], lambda request: Error(400)
    first = vmao.grid(COLUMNS, docs=[filings])
    bedrock.on["verdicts"] = accept

    second = vmao.grid(start_from=first.run_id)

    assert [(marks(r)[1], r.status) for r in (first, second)] == [("unreviewed", "partial"), ("confirmed", "complete")]
    assert bedrock.asked("cells") == []


def test_a_review_counts_in_the_estimate(bedrock, filings):
    with pytest.raises(vmao.VmaoError, match=r"--max-total-tokens (\d+)") as refused:
        vmao.grid(COLUMNS, docs=[filings], max_total_tokens=1)
    assert bedrock.requests == []
    allowed = int(str(refused.value).partition("--max-total-tokens ")[2].partition(",")[0])

    assert vmao.grid(COLUMNS, docs=[filings], max_total_tokens=allowed).grid.rows[0].cells[1].reviewed


def test_a_refresh_flags_a_recast_and_pays_for_no_second_review(bedrock, filings):
    first = vmao.grid(COLUMNS, docs=[filings])
    write_report(filings, 2025, advertising=(52, 41))

    second = vmao.grid(start_from=first.run_id)
    third = vmao.grid(start_from=second.run_id)

    assert [len(request.results) for request in bedrock.requests] == [1, 1]
    cells = [row.cells[1] for row in third.grid.rows]
    assert [(cell.reviewed, len(cell.flags)) for cell in cells] == [(True, 1), (True, 0)]
    assert cells[0].id == first.grid.rows[0].cells[1].id


def test_a_refresh_keeps_the_verifiers_doubt_and_drops_a_recast_that_no_longer_holds(bedrock, filings):
    def doubt(request):
        doubts = [f"It may be a part. {id_}" for id_ in request.claims]
        return call("submit_verdicts", verdicts=[verdict(id_, contradictions=doubts) for id_ in request.results])

    bedrock.on["verdicts"] = doubt
    write_report(filings, 2025, advertising=(52, 41))
    first = vmao.grid(COLUMNS, docs=[filings])
    write_report(filings, 2025, advertising=(52, 48))

    before, after = (report.grid.rows[0].cells[1] for report in (first, vmao.grid(start_from=first.run_id)))

    assert (len(before.flags), len(before.review_flags)) == (2, 1)
    assert after.flags == before.review_flags


def test_a_pass_clears_the_flag_of_an_earlier_low_score(bedrock, filings):
    accept = bedrock.on["verdicts"]
    bedrock.on["verdicts"] = lambda request: call("submit_verdicts", verdicts=[verdict("row_0001", 0.2)])
    first = vmao.grid(COLUMNS, docs=[filings])
    bedrock.on["verdicts"] = accept

    cells = [report.grid.rows[0].cells[1] for report in (first, vmao.grid(start_from=first.run_id))]

    assert [(cell.reviewed, len(cell.flags)) for cell in cells] == [(False, 1), (True, 0)]


@pytest.mark.parametrize(
    ("title", "mark"),
    [
        ("Condensed Consolidated Balance Sheets", "confirmed"),
        ("We own 30% of Beta LLC.\nCondensed Balance Sheets", "unreviewed"),
        ("Note 9. Beta LLC\nBalance Sheets", "unreviewed"),
        ("Schedule I\nBalance Sheets", "unreviewed"),
        ("Amounts recognized in the Consolidated Balance Sheet", "unreviewed"),
        ("Amounts classified on the Company's Consolidated Balance Sheets:", "unreviewed"),
        ("Analysis of the Consolidated Balance Sheets", "unreviewed"),
    ],
)
def test_a_statement_within_the_notes_is_not_a_main_one(tmp_path, title, mark):
    page = f"{title}\n\n(In millions) | 2024 | 2023\nInventories | $ 70 | $ 60\nTotal liabilities | 48 | 45"
    (tmp_path / "acme.pdf").write_bytes(tables_pdf(cover("Acme Inc.", "December 31, 2024"), page))

    assert marks(vmao.grid(["Total liabilities:money"], [tmp_path / "acme.pdf"], engine="extractive")) == [mark]


def test_a_column_that_says_where_a_statement_has_a_line_doesnt_make_a_statement(tmp_path):
    rows = "Variable lease cost | $ 70 | $ 60\nTotal lease cost | 148 | 145"
    page = f"Our lease cost was as follows ($ in millions):\n\nStatement of Earnings Location | 2024 | 2023\n{rows}"
    (tmp_path / "acme.pdf").write_bytes(tables_pdf(cover("Acme Inc.", "December 31, 2024"), page))

    report = vmao.grid(["Variable lease cost:money"], [tmp_path / "acme.pdf"], engine="extractive")

    assert marks(report) == ["unreviewed"]


def test_a_table_that_is_in_no_filing_needs_no_review(bedrock, tmp_path):
    (tmp_path / "costs.md").write_text("| $ million | 2024 | 2023 |\n|---|---|---|\n| Advertising | 48 | 45 |\n")

    report = vmao.grid(["Advertising:money"], docs=[tmp_path / "costs.md"])

    assert (marks(report), bedrock.requests) == (["confirmed"], [])


@pytest.mark.parametrize("ending", ["md", "html", "docx"])
def test_a_statement_is_told_from_a_note_in_a_filing_with_no_pages(tmp_path, ending):
    head = ("(In millions)", "2024", "2023")
    tables = {
        "Consolidated Statements of Income": (head, ("Net sales", "$1,024", "$1,023"), ("Net income", "121", "141")),
        "Note 7. Supplemental information": (head, ("Advertising", "$48", "$45"), ("Travel", "12", "11")),
    }
    lines = cover("Acme Inc.", "December 31, 2024").splitlines()
    text, word = "\n\n".join(lines), docx.Document()
    for line in lines:
        word.add_paragraph(line)
    for title, rows in tables.items():
        text += f"\n\n## {title}\n\n" + "\n".join(f"|{'|'.join(row)}|" for row in (head, ["---"] * 3, *rows[1:]))
        word.add_heading(title)
        for made, row in zip(word.add_table(3, 3).rows, rows, strict=True):
            for cell, value in zip(made.cells, row, strict=True):
                cell.text = value
    (tmp_path / "acme.md").write_text(text)
    (tmp_path / "acme.html").write_text(MarkdownIt().enable("table").render(text))
    word.save(tmp_path / "acme.docx")

    report = vmao.grid(COLUMNS, docs=[tmp_path / f"acme.{ending}"], engine="extractive")

    assert marks(report)[:2] == ["confirmed", "unreviewed"]


def test_a_statement_is_preferred_to_a_page_that_only_mentions_one(tmp_path):
    years = "(In millions) | 2024 | 2023"
    rest = "\n".join(f"{name} | 1,11{n} | 1,22{n}" for n, name in enumerate(["Rent", "Fuel", "Wages", "Post"] * 2))
    pages = (
        f"Revenue by place\n\n{years}\nNet sales | $ 1,024 | $ 1,023\n{rest}\n\nConsolidated Statements of Income",
        f"Consolidated Statements of Income\n\n{years}\nNet sales | $ 1,024 | $ 1,023\n{rest}",
    )
    (tmp_path / "acme.pdf").write_bytes(tables_pdf(cover("Acme Inc.", "December 31, 2024"), *pages))

    report = vmao.grid(COLUMNS[:1], docs=[tmp_path / "acme.pdf"], engine="extractive")

    assert (marks(report), [item.page for item in report.evidence]) == (["confirmed"], [3])
