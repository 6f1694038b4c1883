"""How grids, audits and sign-offs are laid out, read from the Markdown."""

import re

import docx
import openpyxl
import pypdfium2
import pytest
from sample_grids import COLUMNS, ROWS, audit_report, grid_report, signoff, stated
from sample_report import sample
from saved_reports import section

from vmao.grounding.formulas import with_corrections
from vmao.report.outline import Outline
from vmao.report.renderers.markdown import as_text


def test_a_grid_is_its_table_with_empty_failed_and_doubted_cells_told_apart():
    text = grid_report().to_markdown()

    assert "✓ Answered: 15 ○ Not reviewed by a model: 1 (Not stated: 5) ✗ Failed: 7 ○ Flags: 1" in text
    assert "| cedar.pdf | $900 million [13] | *not stated* (searched) | *not stated* (read whole) |" in text
    assert "| locked.pdf | ✗ failed |" in text
    assert "-$412,500 thousand [8] ○ see flag" in text
    assert "| birch.pdf · Net income | -$412,500 thousand | Its column mixes currencies. |" in section(text, "Flags")
    assert "| Impairment · Was goodwill impaired? | 2 | 1 | 1 | 0 | 1 | 1 |" in section(text, "Columns")
    assert "not read whole. Searched for: “net earnings”. Read: page 41." in section(text, "Empty and failed cells")


def test_a_grid_that_no_model_read_says_so_and_a_looked_up_figure_is_no_unread_quote(tmp_path):
    rows = {"a.pdf": [stated("$16,861 million", reviewed=False, is_looked_up=True), {"status": "not_stated"}]}
    report = grid_report([{"name": "Capex"}, {"name": "Term"}], rows, engine="extractive", status="complete")

    text, sheet = report.to_markdown(), openpyxl.load_workbook(report.save(tmp_path / "grid.xlsx")).worksheets[0]

    assert "○ Not read by a model" in text
    assert "*not stated* (keyword search only)" in text
    assert "✓ Answered: 1" in text
    assert sheet["B2"].value == 16_861_000_000


@pytest.mark.parametrize("ending", [".md", ".csv"])
def test_accepting_a_figure_that_differs_is_told_as_keeping_it(tmp_path, ending):
    saved = audit_report(signoffs=[signoff("f1"), signoff("f2")]).save(tmp_path / f"audit{ending}")

    lines = saved.read_text(encoding="utf-8").lower().splitlines()

    assert any("kept as written" in line and "$31,657 million" in line for line in lines)
    assert any("accepted" in line and "$32.8 billion" in line for line in lines)


def test_a_change_has_both_values_with_their_sources():
    change = {"row": "acme.pdf", "column": "Revenue", "before": None, "after": 5, "after_text": "$5"}
    change |= {"before_sources": ["old.pdf, page 1"], "after_sources": ["acme.pdf, page 2"]}

    changes = section(grid_report(changes=[change]).to_markdown(), "Changes")

    assert "| acme.pdf | Revenue | *no value* · old.pdf, page 1 | $5 · acme.pdf, page 2 |" in changes


def test_a_long_grid_gives_pages_in_place_of_notes_and_no_plan():
    plan = [sample().plan[0].but(id=f"row_{n}") for n in range(400)]
    report = grid_report(COLUMNS[:1], {f"{n}.pdf": [stated(n)] for n in range(400)}, plan=plan)

    text = report.to_markdown()

    assert "| 399.pdf | 399 (page 1) |" in text
    assert ("## Sources" in text, "row_399" in text) == (False, False)
    assert "Rows not shown here: 350." in as_text(Outline(report).abridged())


def test_a_question_shows_what_each_file_said():
    grid = grid_report()
    report = sample(grid=grid.grid, claims=[*sample().claims, *grid.claims])

    assert "| acme.pdf | $32,765 million [11]" in section(report.to_markdown(), "What each file says")


def test_paper_gets_every_column_of_a_wide_table_beside_its_rows_label(tmp_path):
    columns = [{"name": f"Measure {n}", "type": "number"} for n in range(20)]
    report = grid_report(columns, {"acme.pdf": [stated(7_000 + n) for n in range(20)]})

    tables = [t for t in docx.Document(report.save(tmp_path / "r.docx")).tables if t.cell(1, 0).text == "acme.pdf"]
    printed = pypdfium2.PdfDocument(report.save(tmp_path / "r.pdf"))[0].get_textpage().get_text_bounded()

    assert max(len(table.columns) for table in tables) <= 11
    assert [cell.text[:4] for t in tables for cell in t.rows[1].cells[1:]] == re.findall(r"70\d\d", printed)[:20]
    assert sum(len(table.columns) - 1 for table in tables) == 20


def test_an_audit_opens_with_its_counts_and_then_what_differs():
    text = audit_report().to_markdown()

    order = ["✗ differs: 1 ✓ confirmed: 1 ○ no source found: 1", "## What differs", "**Contradiction:** Sales are"]
    places = [text.index(part) for part in (*order, "## All figures", "| -4% | ○ no source found |")]
    assert places == sorted(places)
    assert "| **$31,657 million** | $32,765 million · acme.pdf, p. 56 | That is 2017's column. |" in text


def test_a_terminal_shows_what_differs_and_not_every_figure_of_an_audit():
    text = as_text(Outline(audit_report()).abridged())

    assert ("$31,657 million" in text, "-4%" in text) == (True, False)


def test_doubtful_figures_are_those_that_code_could_not_vouch_for():
    grid, audit = Outline(grid_report(rows={"birch.pdf": ROWS["birch.pdf"]})), Outline(audit_report())

    assert [(f.where, f.status) for f in grid.figures if f.doubtful] == [
        ("birch.pdf · Net income", "quoted"),
        ("birch.pdf · Auditor", "unreviewed"),
    ]
    assert [(figure.id, figure.doubtful) for figure in audit.figures] == [("f1", False), ("f2", True), ("f3", True)]


@pytest.mark.parametrize("ending", ["md", "html", "docx", "pdf"])
def test_a_correction_is_its_makers_beside_the_sources_value_and_formulas_follow(tmp_path, ending):
    revenue, income, *_ = grid_report().grid.rows[0].cells
    marks = [signoff(revenue.id, corrected="$53,490 million", note="Restated."), signoff(income.id, state="flagged")]
    report = grid_report(signoffs=marks)
    report = report.model_copy(update={"grid": with_corrections(report.grid, report.signoffs)})

    path = report.save(tmp_path / f"r.{ending}")

    readers = {
        "docx": lambda: " ".join(docx.Document(path).element.xpath("//w:t/text()")),
        "pdf": lambda: " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)),
    }
    text = " ".join(readers.get(ending, lambda: path.read_text(encoding="utf-8"))().split())
    assert re.search(r"\$32,765 million.{0,200}corrected to \$53,490 million by Reviewer", text)
    assert [part for part in ("flagged by Reviewer", "with the corrections", "Restated.") if part not in text] == []


def test_a_sign_off_shows_on_its_own_figure_of_a_sentence():
    figure = next(figure for figure in Outline(sample()).figures if figure.text == "$1,445,000")

    text = sample(signoffs=[signoff(figure.id)]).to_markdown()

    assert "42.3 hours to resolve in H2, and the fallout cost $1,445,000 (accepted by Reviewer) more." in text
