"""Lookup, and the labels by which it finds a company's filing for a period."""

import json

import pytest
from bedrock import call, claim, sub_question
from sample_files import folder_of, pdf
from statements import annual_report, cover, tables_pdf

import vmao
from vmao.grounding.parse.terms import glossary
from vmao.sources.documents.library import Library
from vmao.sources.documents.lookup import look_up
from vmao.sources.readers import read_file


@pytest.fixture(scope="module")
def filings(tmp_path_factory):
    files = {
        "scan_1.pdf": annual_report("Harbor Works, Inc.", 2023, (1_100, 990)),
        "scan_2.pdf": annual_report("Harbor Works, Inc.", 2024, (1_240, 1_085)),
        "scan_3.pdf": annual_report("Quill Corporation", 2024, (7_770, 7_550)),
    }
    return folder_of(tmp_path_factory.mktemp("filings"), files)


@pytest.fixture(autouse=True)
def shared_index(isolated, filings, monkeypatch):
    monkeypatch.setenv("VMAO_HOME", str(filings / ".home"))


def ask(query, docs, **settings):
    return vmao.ask(query, docs=[docs], engine="extractive", **settings)


@pytest.mark.parametrize(
    ("query", "figure", "source", "page"),
    [
        ("What was Harbor Works' FY2024 revenue?", "$1,240 million", "scan_2.pdf", 3),
        ("What was Quill's top line?", "$7,770 million", "scan_3.pdf", 3),
        ("What were Quill's sales in 2023?", "$7,550 million", "scan_3.pdf", 3),
        ("How much capex did Quill have in 2024?", "$310 million", "scan_3.pdf", 4),
        ("What was Quill's operating cash flow in fiscal 2023?", "$400 million", "scan_3.pdf", 4),
        ("What was Quill's research and development expense in 2024?", "$64 million", "scan_3.pdf", 3),
        ("What was Quill's diluted EPS in 2024?", "-$0.51", "scan_3.pdf", 3),
        ("What were Quill's Nordic net sales in 2024?", "$310 million", "scan_3.pdf", 2),
    ],
)
def test_with_no_model_a_question_gets_its_figure_with_its_row_and_page(filings, query, figure, source, page):
    report = ask(query, filings)

    [found], [evidence] = report.claims, report.evidence
    first = found.figures[0]
    assert (first.text, first.status, first.page, evidence.source) == (figure, "confirmed", page, source)
    assert (report.status, report.warnings) == ("complete", [])
    assert first.row in report.to_markdown().replace("\\", "")
    assert first.box in [cell.box for cell in evidence.cells]


@pytest.mark.parametrize(
    "query",
    [
        "What was Zenith's revenue in 2024?",
        "What was Quill's revenue in 2019?",
        "What was Quill's revenue in Q2 2024?",
        "What were Quill's inventories in 2024?",
        "What was Quill's adjusted operating income in 2024?",
    ],
)
def test_what_no_cell_states_gets_no_figure(filings, query):
    assert ask(query, filings).claims == []


def test_a_recast_figure_comes_with_both_values(filings):
    report = ask("What was Harbor Works' revenue in 2023?", filings)

    assert [found.figures[0].text for found in report.claims] == ["$1,100 million", "$1,085 million"]
    [warning] = report.warnings
    assert all(part in warning for part in ("recast", "scan_1.pdf gives $1,100", "scan_2.pdf gives $1,085"))
    assert ask("What was Harbor Works' cost of sales in 2022?", filings).warnings == []


@pytest.mark.parametrize(
    ("earlier", "later", "is_recast"),
    [
        ("The Harbor Works Company", "HARBOR WORKS, INC.", True),
        ("Quill-Mart Stores, Inc.", "Quillmart plc", True),
        ("General Harbor, Inc.", "General Quill, Inc.", False),
        ("Quill Corporation", "Quillon Power Inc.", False),
        ("Quill Inc.", "Quill-on Incorporated", False),
    ],
)
def test_a_company_recasts_under_a_new_name_but_one_with_a_like_name_does_not(tmp_path, earlier, later, is_recast):
    files = {"a.pdf": annual_report(earlier, 2023, (1_100, 990)), "b.pdf": annual_report(later, 2024, (1_240, 1_085))}
    library = Library(vmao.Settings(docs=[folder_of(tmp_path / "docs", files)]))

    found = look_up(library, "revenue in 2023", glossary())

    assert [(one.cell.text.strip("$ "), bool(one.recasts)) for one in found] == [("1,100", False), ("1,085", is_recast)]


@pytest.mark.parametrize(("other", "called"), [("Quill Hotels, Inc.", "Quill Hotels"), ("Quill-on Inc.", "Quill-on")])
def test_a_name_does_not_reach_another_company_whose_name_begins_with_it(tmp_path, other, called):
    files = {"a.pdf": annual_report(other, 2024, (2_315, 2_096)), "b.pdf": annual_report("Quill Inc.", 2024)}
    docs = [folder_of(tmp_path / "docs", files)]

    grid = vmao.grid(["Revenue:money"], docs, ["Quill FY2024", f"{called} FY2024"], engine="extractive").grid

    assert [(row.sources, row.cells[0].value) for row in grid.rows] == [(("b.pdf",), 1_240e6), (("a.pdf",), 2_315e6)]


@pytest.mark.parametrize(
    ("filer", "called"), [("The Walter Quill Company", "Quill"), ("Quill's Companies, Inc.", "Quill's")]
)
def test_a_release_under_a_short_name_does_not_hide_the_companys_filing(tmp_path, filer, called):
    release = f"{called} Reports Fourth Quarter 2024 Results\n\nThe quarter ended December 31, 2024 went well."
    docs = folder_of(tmp_path / "docs", {"a.pdf": annual_report(filer, 2024), "b.txt": release.encode()})

    found = look_up(Library(vmao.Settings(docs=[docs])), f"{called} capex in 2024", glossary())

    assert [one.amount for one in found] == ["$310 million"]


def test_a_user_may_add_wordings(filings):
    query = "What were Quill's takings in 2024?"

    assert ask(query, filings).claims == []
    report = ask(query, filings, synonyms=[["takings", "net sales"]])
    assert ("$7,770 million" in report.summary[0].text, report.status) == (True, "complete")


def test_a_worker_is_shown_only_the_row_and_the_verifier_its_cell(filings, bedrock):
    def work(request):
        if not request.turn:
            return call("look_up", measure="capex", period="FY2023", company="Quill")
        id_, row = list(request.evidence.items())[-1]
        shown.append(row)
        return call("submit_answer", claims=[claim("Quill's capex was $280 million in 2023.", id_, row)])

    shown = []
    bedrock.plans(sub_question(1, "Who audits it?"))
    bedrock.on["answer"] = work

    report = vmao.ask("What was Quill's capex?", docs=[filings])

    assert shown == [
        "[columns] | Year Ended December 31, 2024 | Year Ended December 31, 2023\n"
        "Purchases of property and equipment | (310) | (280)"
    ]
    assert report.claims[0].figures[0].status == "confirmed"
    assert "Purchases of property and equipment | Year Ended December 31, 2023" in bedrock.asked("verdicts")[0].text


def test_a_report_keeps_only_the_cells_that_its_workers_quote(filings, bedrock):
    rows = {
        "sq_001": ("Cost of sales was $800 million", "Cost of sales 800"),
        "sq_002": ("R&D was $64 million", "development 64"),
    }

    def work(request):
        id_ = next(id_ for id_, text in request.evidence.items() if "7,770" in text)
        said, quote = next(row for task, row in rows.items() if f'id="{task}"' in request.text)
        return call("submit_answer", claims=[claim(f"{said} in 2024.", id_, quote)])

    bedrock.plans(sub_question(1, "Quill cost of sales"), sub_question(2, "Quill research and development"))
    bedrock.on["answer"] = work

    [page] = vmao.ask("What did Quill spend?", docs=[filings]).evidence

    assert sorted(cell.text for cell in page.cells) == ["64", "800"]


def test_check_takes_a_source_and_page_for_a_passage(filings, cli, tmp_path):
    place = {"source": "scan_3.pdf", "page": 3}
    lines = [place | {"claim": f"Quill's COGS was ${n} million in 2024."} for n in (800, 255)]
    (tmp_path / "claims.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "lost.jsonl").write_text(json.dumps(lines[0] | {"page": 9}))

    done, lost = (cli("check", name, "--docs", filings, "--json") for name in ("claims.jsonl", "lost.jsonl"))

    right, wrong = (json.loads(line)["figures"][0] for line in done.stdout.splitlines())
    assert [(f["status"], f["expected"], f["row"], f["page"]) for f in (right, wrong)] == [
        ("confirmed", None, "Cost of sales", 3),
        ("differs", "800", "Cost of sales", 3),
    ]
    assert (done.returncode, lost.returncode, "line 1" in lost.stderr, "page 9" in lost.stderr) == (1, 2, True, True)


def test_search_stays_on_the_company_and_year_that_it_names(filings):
    found = Library(vmao.Settings(docs=[filings])).find("Harbor Works net loss in 2023", 2).evidence

    assert {item.source for item in found} == {"scan_1.pdf"}


RELEASE = """FOR IMMEDIATE RELEASE
Page 1 of 15
Quill Reports Third Quarter Fiscal 2025 Results
Sales rose in the three months ended November 2, 2024."""


@pytest.mark.parametrize(
    ("text", "label"),
    [
        (cover("Quill Corp.", "June 30, 2024"), "Quill Corp., 10-K, fiscal 2024; year ended June 30, 2024"),
        (
            cover("Quill Corp.", "January 28, 2023") + "\nIn fiscal 2022 we grew." * 9 + " In fiscal 2023 we will.",
            "Quill Corp., 10-K, fiscal 2022; year ended January 28, 2023",
        ),
        (
            cover("Quill Corp.", "December 31, 2023", "10-Q") + "\nIn the six months ended December 31, 2023, it grew.",
            "Quill Corp., 10-Q, Q2 fiscal 2024; quarter ended December 31, 2023",
        ),
        (
            "FORM 8-K\nDate of Report (Date of earliest event reported): May 20, 2022\n"
            "Quill Corp.\n(Exact name of registrant)",
            "Quill Corp., 8-K, May 20, 2022",
        ),
        (
            "Quill Reports Fiscal 2024 Results\n\n" + "Year ended June 30, 2024. " * 3 + "Week ended August 14, 2024.",
            "Quill, results, fiscal 2024; year ended June 30, 2024",
        ),
        (RELEASE, "Quill, results, Q3 fiscal 2025; quarter ended November 2, 2024"),
        ("Page 1 of 15\nCONFIDENTIAL\nMarch 9, 2023\nHarbour lease review\nText.", "Harbour lease review"),
    ],
)
def test_a_document_is_labelled_by_what_it_is(tmp_path, text, label):
    [document] = Library(vmao.Settings(docs=[folder_of(tmp_path / "docs", {"a.txt": text})])).documents()

    assert document.entry.title == label


@pytest.mark.parametrize(
    ("opening", "holds"),
    [
        ("Notes to Consolidated Financial Statements\n(amounts in millions, except share data)", True),
        ("Notes to Consolidated Financial Statements\n(Dollars\nin\nmillions,\nexcept\nshare\ndata)", True),
        ("Item 7. Discussion and Analysis (amounts in millions, except\nshare data)\nSales rose.", True),
        ("Item 7. Discussion and Analysis\nOur debts are as follows (amounts in millions)\nBonds 5 4", False),
        ("Item 7A. Market Risk\n(amounts in millions)\nRates may rise.\nItem 8. Statements", False),
    ],
)
def test_a_unit_at_a_sections_heading_holds_until_the_next_section(opening, holds):
    pages = (cover("Quill Corp.", "June 30, 2024"), opening, "Sales 5 4", "Item 9. Controls", "Fees 3 2")

    passages, _ = read_file(pdf(*pages), "a.pdf", vmao.Settings())

    assert ["in millions" in passage.heading for passage in passages] == [False, False, holds, False, False]


@pytest.mark.parametrize(
    ("title", "row", "last", "amount"),
    [
        ("The provision for income taxes", "Deferred taxes", "Provision for income taxes", "-$60 million"),
        ("Other items", "Pension cost (benefit)", "Total", "-$60 million"),
        ("Net rent expense", "Less rent paid by tenants", "Net rent expense", "$60 million"),
        ("Consolidated Statements of Cash Flows", "Dividends paid", "Cash paid for interest expense", "$60 million"),
        ("Earnings before tax expense", "Interest expense", "Earnings before tax expense", "$60 million"),
        ("Other items", "Interest income", "Interest, net", "$60 million"),
        ("Deferred taxes", "Total deferred tax liabilities", "Net deferred taxes", "$60 million"),
    ],
)
def test_brackets_are_a_minus_for_a_credit_and_not_for_a_deduction(tmp_path, title, row, last, amount):
    page = f"{title}\n\n(In millions) | 2024 | 2023\nOther | $ 900 | $ 800\n{row} | (60) | (50)\n{last} | 840 | 750"
    docs = folder_of(tmp_path / "docs", {"a.pdf": tables_pdf(cover("Quill Corp.", "December 31, 2024"), page)})

    [found] = look_up(Library(vmao.Settings(docs=[docs])), f"{row}, 2024", glossary())

    assert found.amount == amount


def test_amounts_in_a_rows_label_are_kept_out_of_its_statement(tmp_path):
    row = "Receivables, net of allowances of $53 and $48 | $ 819 | $ 688\nInventories | 120 | 110"
    sheet = f"Consolidated Balance Sheets\n\n(In millions) | 2024 | 2023\n{row}"
    docs = folder_of(tmp_path / "docs", {"a.pdf": tables_pdf(cover("Quill Corp.", "December 31, 2024"), sheet)})

    report = vmao.ask("What were Quill's receivables in 2024?", docs=[docs], engine="extractive")

    assert report.summary[0].text.startswith("Quill Corp.: Receivables of $819 million")
