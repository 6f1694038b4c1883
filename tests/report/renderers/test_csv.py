"""The CSV of a question, a grid and an audit."""

import csv
import io

import pytest
from sample_grids import audit_report, corrected_grid, dollars, grid_report, signoff
from sample_report import hostile, said, sample
from saved_reports import csv_rows

from vmao.report.renderers.csv import csv_text


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def test_the_csv_leads_each_figure_to_its_own_source(tmp_path):
    found = rows(sample().save(tmp_path / "r.csv"))

    hours, cost = (row for row in found if row["statement"].startswith("Tickets took"))
    assert (hours["figure"], hours["source"], hours["formula"]) == ("42.3", "service_review.md", "")
    assert (cost["figure"], cost["source"], cost["page"]) == ("$1,445,000", "finance/report 2025.pdf", "2")
    assert cost["formula"] == "(968000 - 174000) + (1022000 - 371000)"
    by_figure = {row["figure"]: (row["figures_match"], row["meaning_reviewed"], row["caution"]) for row in found}
    assert by_figure["96"] == ("yes", "no", "Read by OCR")
    assert by_figure["100%"] == ("no", "yes", "")
    assert {"18", "41.8", "$174,000"} <= by_figure.keys()


def test_a_rounded_figure_leads_only_to_the_claim_that_holds_it(tmp_path):
    report = sample(summary=[said("Waits of 42 hours cost $1.4 million.", "c1", "c2")])

    found = [row for row in rows(report.save(tmp_path / "r.csv")) if row["statement"].startswith("Waits")]

    assert [(row["figure"], row["note"]) for row in found] == [("42", "1"), ("$1.4 million", "2")]


def test_no_csv_cell_is_a_formula_and_negative_figures_stay_numbers(tmp_path):
    cells = [cell for row in rows(hostile().save(tmp_path / "r.csv")) for cell in row.values()]

    assert any(cell.startswith("'=HYPERLINK") for cell in cells)
    signed = {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))}
    assert signed == {"+174,000", "+1,445,000", "-371,000"}


@pytest.mark.parametrize("sign", [*"=+-@＝＋－＠", " ="])
def test_each_sign_that_opens_a_formula_is_made_inert(sign):
    assert csv_text([[f"{sign}SUM(A1)"]]) == f"\ufeff'{sign}SUM(A1)\r\n"


def test_a_grids_csv_is_the_grid(tmp_path):
    names, acme, birch, cedar, locked = csv_rows(grid_report(), tmp_path)

    assert names[1:-1] == ["Revenue", "Net income", "Diluted EPS", "Signed", "Impairment", "Auditor", "Margin"]
    assert acme[:-1] == [
        "acme.pdf",
        "32765000000",
        "5349000000",
        "8.89",
        "2019-02-07",
        "Yes",
        "'=1+1",
        "0.163253471692355",
    ]
    assert birch[1:3] + birch[5:] == [
        *("0", "-412500000", "No", "unreviewed: We have audited the statements of Birch.", ""),
        "Net income: Its column mixes currencies.",
    ]
    assert (cedar[2], locked[2]) == ("not stated", "failed: It is encrypted.")


def test_a_grids_csv_follows_a_correction_and_names_its_author(tmp_path):
    cedar = csv_rows(corrected_grid(), tmp_path)[3]

    assert (cedar[2], cedar[7]) == ("90000000", "0.1")
    assert "Net income: Corrected by Reviewer to $90 million. The source gives no value." in cedar[8]


def test_a_grid_with_nothing_to_note_has_only_its_own_columns(tmp_path):
    report = grid_report([{"name": "Fee", "type": "money"}], {"a.pdf": [dollars(-2.5e-05, "-$0.000025")]})

    assert csv_rows(report, tmp_path)[1] == ["a.pdf", "-0.000025"]


def test_an_audits_csv_lists_its_figures(tmp_path):
    names, *rows = csv_rows(audit_report(signoffs=[signoff("f2", state="flagged", note="Ask")]), tmp_path)
    _, wrong, unsourced = (dict(zip(names, row, strict=True)) for row in rows)

    assert [wrong[name] for name in ("status", "expected", "page", "quote", "signoff")] == [
        *("differs", "$32,765 million", "56"),
        *("Net sales 32,765 31,657", "Flagged by Reviewer on 2026-02-03: Ask"),
    ]
    assert wrong["contradicts"] == "$32.8 billion: Sales were $32.8 billion."
    assert (unsourced["figure"], unsourced["context"], unsourced["page"]) == ("-4%", "'=We expect -4%.", "")
