"""Tables that have a measure's words, and give only a part of it or something else."""

import pytest
from statements import cover, tables_pdf

import vmao
from vmao.grounding.parse.terms import glossary
from vmao.sources.documents.library import Library
from vmao.sources.documents.lookup import look_up

YEARS = "(In millions) | 2024 | 2023"
RESULTS = f"{YEARS}\nRevenues | $ 310 | $ 290\nEarnings from operations | 31 | 27\nOperating margins | 10.0% | 9.3%"
PARTS = f"{YEARS}\nNotes | $ 80 | $ 70\nLoans | 15 | 12\nTotal | $ 95 | $ 82"
BALANCE = f"Consolidated Balance Sheets\n\n{YEARS}"
INCOME = f"Consolidated Statements of Income\n\n{YEARS}"
FLOWS = f"Consolidated Statements of Cash Flows\n\n{YEARS}"
EQUITY = f"{BALANCE}\nRetained earnings | $ 40 | $ 30\nNoncontrolling interest | 5 | 4\nTotal equity | $ 45 | $ 34"
TAXES = """A reconciliation of the statutory tax rate to our annual tax rate is as follows:

| 2024 | 2023
Federal statutory tax rate | 21.0% | 21.0%
State taxes | 1.5% | 1.2%
Annual tax rate | 22.5% | 22.2%"""


def filing(tmp_path, page):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/acme.pdf").write_bytes(tables_pdf(cover("Acme Tools Inc.", "December 31, 2024"), page))
    return tmp_path / "docs"


PITFALLS = {
    "operating margin": f"Results of Operations\n\n{RESULTS}",
    "total debt": f"Short-term debt consisted of the following:\n\n{PARTS}",
    "total liabilities": f"Accrued liabilities were as follows:\n\n{PARTS}",
    "debt": f"Debt\n\n{YEARS}\nNotes | $ 80 | $ 70\nLess: due this year | 15 | 12\nTotal | $ 65 | $ 58",
    "income tax expense": f"Income before income taxes was as follows:\n\n{PARTS}",
    "net debt": f"Net debt\n\n{YEARS}\nTotal debt | $ 80 | $ 70\nCash | 15 | 12",
    "cost of sales": f"{INCOME}\nCost of products | $ 80 | $ 70\nCost of services | 15 | 12",
    "borrowings": f"{FLOWS}\nBorrowings | $ 80 | $ 70\nDividends | (15) | (12)",
    "investments": f"{FLOWS}\nInvesting activities | $ 80 | $ 70\nLoans | 1 | 2",
    "shareholders' equity": EQUITY,
    "other liabilities": f"{BALANCE}\nOther liabilities\nLeases | $ 8 | $ 7\nTotal liabilities | $ 95 | $ 82",
    "operating lease cost": f"{BALANCE}\nOperating leases | $ 80 | $ 70\nGoodwill | 15 | 12",
    "gross profit margin": f"{INCOME}\nSales | $ 95 | $ 82\nGross margin | 15 | 12",
    "deferred revenue": f"Deferred tax assets\n\n{YEARS}\nDeferred revenue | $ 8 | $ 7\nLeases | 5 | 2",
    "other income": f"Statements of Comprehensive Income\n\n{YEARS}\nPensions | $ 8 | $ 7\nOther | 5 | 2",
    "basic EPS": f"{YEARS}\nBasic earnings per share:\n  Net income | $ 950 | $ 820\n  Loans | 5 | 4",
    "shares outstanding": "Stock options\n\n| 2024 | 2023\nShares outstanding | 950 | 820\nVested | 5 | 4",
    "tax positions": f"{YEARS}\nTax positions - January 1 | $ 8 | $ 7\nAdditions | 5 | 1",
    "statutory tax rate": TAXES,
}
"""For each measure, a page that seems to give it and doesn't."""


def amounts(tmp_path, page, measure):
    library = Library(vmao.Settings(docs=[filing(tmp_path, page)]))
    return [one.amount for one in look_up(library, measure, glossary(), library.documents())]


@pytest.mark.parametrize("measure", PITFALLS)
def test_a_table_does_not_answer_for_a_measure_like_its_own(tmp_path, measure):
    assert amounts(tmp_path, PITFALLS[measure], measure) == []


@pytest.mark.parametrize(
    ("page", "measure", "amount"),
    [
        (f"Consolidated Results of Operations\n\n{RESULTS}", "operating margin", "10.0%"),
        (f"Note 8 - Debt\nDebt consisted of the following:\n\n{PARTS}", "total debt", "$95 million"),
        (PITFALLS["total debt"], "short-term debt", "$95 million"),
        (PITFALLS["income tax expense"], "pre-tax income", "$95 million"),
        (PITFALLS["cost of sales"], "cost of products", "$80 million"),
        (PITFALLS["gross profit margin"], "gross margin", "$15 million"),
        (PITFALLS["operating lease cost"], "operating leases", "$80 million"),
        (f"{FLOWS}\nOperating activities | $ 30 | $ 29\nChange in cash | 2 | 1", "cash from operations", "$30 million"),
        (EQUITY, "total equity", "$45 million"),
        (EQUITY.replace("Retained earnings", "Total Acme shareholders' equity"), "shareholders' equity", "$40 million"),
        (f"Results of Operations\n\n{RESULTS}\nDiluted EPS | $ 1.50 | $ 1.25", "operating margin", "10.0%"),
        (f"{INCOME}\nSales | $ 95 | $ 82\nOther expense (income), net | 15 | 12", "other expense", "$15 million"),
        (TAXES, "federal statutory tax rate", "21.0%"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_such_a_table_answers_for_what_it_does_measure(tmp_path, page, measure, amount):
    assert amounts(tmp_path, page, measure) == [amount]


@pytest.mark.parametrize(
    ("between", "row", "amount"),
    [
        ("", "Deliveries | 480 | 340", "480"),
        ("(a) In billions.", "Deliveries | $ 1,988 | $ 1,252", "$1,988 million"),
    ],
    ids=["a count beside money", "another table's footnote"],
)
def test_a_table_takes_no_unit_that_is_not_about_it(tmp_path, between, row, amount):
    prose = "The next table shows what was handed over to our buyers in each of the two years."
    page = f"Sales\n\n{PARTS}\n{between}\n{prose}\n\n| 2024 | 2023\n{row}\nOrders | 5 | 4"

    assert amounts(tmp_path, page, "deliveries") == [amount]


@pytest.mark.parametrize(
    "text",
    [
        "All amounts in £ millions.\n\n"
        "| | 2024 | 2023 |\n|---|---|---|\n| Sales | 95 | 82 |\n| EPS | £0.90 | £0.80 |\n\n"
        "The balance sheet at the end of each of the two years stood as the next table shows it.\n\n"
        "| | 2024 | 2023 |\n|---|---|---|\n| Total assets | 5,240 | 4,100 |\n| Loans | 5 | 4 |",
        "| | 2024 | 2023 |\n|---|---|---|\n| Total assets | $5,240 | $4,100 |\n| Loans | 5 | 4 |\n\nNote: in millions.",
    ],
    ids=["no sign on the rows", "a note below"],
)
def test_a_table_keeps_the_only_unit_that_its_page_states(tmp_path, text):
    (tmp_path / "accounts.md").write_text(text, encoding="utf-8")

    report = vmao.grid(["Total assets:money"], docs=[tmp_path / "accounts.md"], engine="extractive")

    assert report.grid.rows[0].cells[0].value == 5_240_000_000


def test_a_line_that_only_counts_shares_heads_nothing(tmp_path):
    page = f"{BALANCE}\nLoans | $ 5 | $ 4\nShares outstanding: 549,245,105\nRetained earnings | 40 | 30"

    assert amounts(tmp_path, page, "retained earnings") == ["$40 million"]


def test_a_loss_keeps_its_sign_in_a_column_of_text_and_in_an_audits_correction(tmp_path):
    docs = filing(tmp_path, f"{INCOME}\nSales | $ 950 | $ 820\nNet loss | $ (145) | $ (12)")
    (memo := tmp_path / "memo.md").write_text("# Acme in 2024\n\nNet income was $145 million in 2024.")

    [cell] = vmao.grid(["Net income"], docs=[docs], engine="extractive").grid.rows[0].cells
    [figure] = vmao.audit(memo, docs=[docs], engine="extractive").audit.figures

    assert (cell.value, figure.expected) == ("-$145 million", "-$145 million")


def test_an_audit_does_not_confirm_a_part_as_the_whole(tmp_path):
    docs = filing(tmp_path, f"Results of Operations\n\n{RESULTS}\n\nShort-term debt was as follows:\n\n{PARTS}")
    (memo := tmp_path / "memo.md").write_text(
        "# Acme in 2024\n\nIts operating margin was 10.0%.\n\nTotal debt was $95 million."
    )

    report = vmao.audit(memo, docs=[docs], engine="extractive")

    assert [figure.status for figure in report.audit.figures] == ["found", "found"]
