import io
import zipfile
from datetime import datetime

import pytest
from styled_books import Styled, xls, xlsx
from tabular import Analyst, tables

from vmao import Settings
from vmao.schema.errors import InputError
from vmao.sources.passage import UnreadPart
from vmao.sources.tables.cells import as_number, shown
from vmao.sources.tables.files.formats import formatted
from vmao.sources.tables.sheets import read_sheets

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.fixture(params=[xlsx, xls])
def book(request):
    return request.param


def lines(content):
    passages = read_sheets(content, "t.xlsx", Settings())
    return [line for p in passages for line in p.text.splitlines() if not line.startswith(("Sheet: ", "Profile: "))]


def table(content):
    (found,) = tables(content, "t.xlsx")
    return found


@pytest.mark.parametrize(
    ("value", "code", "text", "number"),
    [
        (0.0725, "0.00%", "7.25%", (0.0725, "%")),
        (-0.031, "0.0%;(0.0%)", "(3.1%)", (-0.031, "%")),
        (7.5, '0.0"%"', "7.5%", (0.075, "%")),
        (2.5, "0", "3", (2.5, "")),
        (0.5, "#.##", "0.5", (0.5, "")),
        (8400, "[$₹-4009]\\ #,##0", "₹ 8,400", (8400, "₹")),
        (-8400.5, "#,##0.00\\ [$€-407]", "-8,400.50 €", (-8400.5, "€")),
        (8400, "[$CHF]\\ #,##0", "CHF 8,400", (8400, "CHF")),
        (8400, '#,##0 "zł"', "8,400 zł", (8400, "zł")),
        (-12, ACCOUNTING, "$(12.00)", (-12, "$")),
        (0, ACCOUNTING, "$-", (0, "")),
        (-12, "0;[Red]0", "-12", (-12, "")),
        (-12, '0" DR";0" CR"', "12 CR", (-12, "")),
        (7_654_321, "#,##0,", "7,654", (7654.321, "")),
        (7_654_321, '$0.0,,"m"', "$7.7m", (7_654_321, "$")),
        (7_654, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "7.7K", (7654, "")),
        (3.25, "0.0x", "3.3x", (3.25, "x")),
        (1.5, "# ?/?", "1.5", (1.5, "")),
        (12_000, "0.00E+00", "12000", (12_000, "")),
        (12, ";;;", "12", (12, "")),
        (420, "00000", "00420", None),
        (5550100, "000-0000", "555-0100", None),
        (2026, '"FY"0', "FY2026", None),
        (2026, '0"E"', "2026E", None),
        (10, '"v1."0', "v1.10", None),
        (0, '"$"-#', "$-", (0, "")),
        (1, '"Yes";;"No"', "Yes", None),
    ],
)
def test_a_number_means_what_its_format_shows(value, code, text, number):
    cell = formatted(value, code)

    assert shown(cell) == text
    assert as_number(cell, ".") == (number and (pytest.approx(number[0]), number[1]))


def test_passages_show_the_format_and_sql_keeps_every_digit(book):
    content = book(
        [
            ["Loan", "Rate", "Owed", "Due"],
            ["Senior", Styled(0.04256, "0.0%"), Styled(1500.4, '"£"#,##0'), Styled(datetime(2025, 3, 9), "d/m/yy")],
            ["Junior", Styled(0.04259, "0.0%"), 20, Styled(datetime(2025, 4, 9, 8, 30), "d/m/yy h:mm")],
        ]
    )

    assert lines(content)[1:] == ["Senior | 4.3% | £1,500 | 2025-03-09", "Junior | 4.3% | 20 | 2025-04-09 08:30:00"]
    assert (table(content).columns["rate"], table(content).columns["owed"]) == (
        ["0.04256", "0.04259"],
        ["1500.4", "20"],
    )
    assert "£" in table(content).said


def test_currencies_that_only_formats_give_are_not_added_together(book):
    rows = [["Office", "Rent"], ["Rio", Styled(900, "[$R$-416] #,##0")], ["Pune", Styled(70_000, "[$₹-4009]#,##0")]]

    found = table(book(rows))

    assert found.columns["rent"] == ["R$ 900", "₹70,000"]
    assert "mixes units (R$, ₹)" in found.warned


def test_a_statement_with_sums_and_margins_in_one_column_stays_numeric(book):
    found = table(book([["Line", "Plan"], ["Sales", Styled(800, "$0")], ["Margin", Styled(0.25, "0%")]]))

    assert (found.columns["plan"], found.columns["plan_text"]) == (["800", "0.25"], ["$800", "25%"])
    assert "mixes units ($, %)" in found.warned


def test_a_scale_that_only_the_format_gives_is_stated_once(book):
    rows = [["Plant", "Output"], ["Graz", Styled(4_250_000, "0.0,,")], ["Linz", Styled(900_000, "0.0,,")]]
    bare, titled = book(rows), book([["EUR millions"], *rows])

    assert lines(bare) == ["Plant | Output", " | millions", "Graz | 4.3", "Linz | 0.9"]
    assert lines(titled) == ["EUR millions", "Plant | Output", "Graz | 4.3", "Linz | 0.9"]
    assert table(bare).columns["output"] == table(titled).columns["output"] == ["4.25", "0.9"]
    assert "millions" in table(bare).said
    assert "only some of its cells in millions" in table(book([*rows, ["Wels", 70]])).warned


def test_every_result_says_how_many_rows_are_hidden(book):
    rows = [["Deal", "Fee", "Floor"], ["Ash", 11, 1], ["Scrapped", 500, 2], ["Void", 70, 3], ["Elm", 23, 4]]
    content = book([*rows, ["Total", 34, 5]], hidden_rows=[2, 3], hidden_columns=[2])
    analyst = Analyst({"deals.xlsx": content})

    result = analyst.sql("SELECT sum(fee) FROM deals")

    assert result.evidence[0].text.endswith("\n604")
    assert "deals has 2 hidden rows" in result.evidence[0].heading
    assert ["2 hidden rows" in warning for warning in result.warnings] == [True]
    assert analyst.rows("SELECT sum(fee) FROM deals WHERE NOT hidden_row") == ["34"]
    assert "is hidden in the sheet" in analyst.sql("SELECT max(floor) FROM deals").warnings[-1]
    assert (
        lines(content)[-1] == "Note: hidden rows are included (Scrapped; Void), and hidden columns are included (Floor)"
    )


def test_struck_out_text_is_not_in_force(book):
    content = book(
        [
            ["Item", "Price", "Terms"],
            ["Desk", [Styled("49", struck=True), "39"], ["is ", Styled("not ", struck=True), "returnable"]],
            [Styled("Lamp", struck=True), Styled(15, struck=True)],
            ["Chair", Styled(80, struck=True), "net"],
            ["Shelf", 25, "net"],
        ]
    )

    assert lines(content)[1:] == [
        "Desk | 39 | is returnable",
        "Chair |  | net",
        "Shelf | 25 | net",
        "Note: struck-out text is left out",
    ]
    assert table(content).columns["price"] == ["39", "", "25"]
    assert "struck-out text, which is left out (row 2, 3, 4)" in table(content).warned


def test_a_footnote_mark_stays_apart_from_its_figure(book):
    one, two, letter = (Styled(mark, raised=True) for mark in "12a")
    content = book([["Site", ["Area m", two]], ["Kiel", ["730", one]], ["Ulm", ["1,200", letter]], ["Hof", "55³"]])

    assert lines(content) == ["Site | Area m²", "Kiel | 730 [1]", "Ulm | 1,200 [a]", "Hof | 55 [3]"]
    assert table(content).columns["area_m2"] == ["730", "1200", "55"]


def test_merged_headers_reach_just_as_far_as_they_are_merged(book):
    content = book(
        [
            ["Plan against outturn"],
            ["Team", "Budget", None, "Outturn", None, None],
            [None, "Pay", "Rent", "Pay", "Rent", "Heads"],
            ["Lab", 1, 2, 3, 4, 5],
            ["Shop", 6, 7, 8, 9, 10],
        ],
        merged=[(0, 0, 0, 5), (1, 0, 2, 0), (1, 1, 1, 2), (1, 3, 1, 4)],
    )

    assert lines(content)[:2] == [
        "Plan against outturn",
        "Team | Budget Pay | Budget Rent | Outturn Pay | Outturn Rent | Heads",
    ]


@pytest.mark.parametrize("far", [(1_048_575, 16_383), (1, 16_383), (0, 9_000), (1_000_000, 1), (900_000, 0)])
@pytest.mark.parametrize("stray", ["oops", 77])
def test_a_far_cell_is_searchable_and_no_part_of_the_table(far, stray):
    content = xlsx({(0, 0): "Shop", (0, 1): "Units", (1, 0): "Ayr", (1, 1): 4, (2, 0): "Ely", (2, 1): 9, far: stray})

    assert table(content).columns == {"shop": ["Ayr", "Ely"], "units": ["4", "9"]}
    assert lines(content) == ["Shop | Units", "Ayr | 4", "Ely | 9", str(stray)]


def test_a_workbook_whose_styles_are_broken_is_read_without_them_and_says_so():
    source = zipfile.ZipFile(io.BytesIO(xlsx([["Shop", "Units"], ["Ayr", 4]])))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name in source.namelist():
            package.writestr(name, source.read(name).replace(b'patternType="none"', b'patternType="plaid"'))

    passage, unread = read_sheets(file.getvalue(), "t.xlsx", Settings())

    assert passage.text.endswith("Ayr | 4")
    assert isinstance(unread, UnreadPart)
    assert "without its number formats" in unread.cause
    assert "without its number formats" in table(file.getvalue()).warned


def ods(rows, styles=""):
    names = {"office": "office", "table": "table", "text": "text", "style": "style", "number": "datastyle"}
    spaces = " ".join(f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in names.items())
    body = (
        f'<office:automatic-styles>{styles}</office:automatic-styles><table:table table:name="S">{rows}</table:table>'
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return file.getvalue()


def row(*cells, extra=""):
    return f"<table:table-row {extra}>{''.join(cells)}</table:table-row>"


def words(text, extra=""):
    return f'<table:table-cell office:value-type="string" {extra}><text:p>{text}</text:p></table:table-cell>'


def figure(value, kind="float", extra=""):
    return f'<table:table-cell office:value-type="{kind}" office:value="{value}" {extra}/>'


def test_an_open_document_sheet_has_its_formats_fonts_merges_and_hidden_rows():
    styles = """
        <number:currency-style style:name="N"><number:currency-symbol>£</number:currency-symbol>
        <number:number number:decimal-places="0" number:grouping="true"/></number:currency-style>
        <style:style style:name="pounds" style:data-style-name="N"/>
        <style:style style:name="out"><style:text-properties style:text-line-through-type="single"/></style:style>
        <style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>"""
    marked = '<text:span text:style-name="out">9</text:span>70<text:span text:style-name="up">1</text:span>'
    rows = [
        row(words("Site"), words("Lease", 'table:number-columns-spanned="2"'), "<table:covered-table-cell/>"),
        row("<table:table-cell/>", words("Rent"), words("Rise")),
        row(words("Ayr"), figure(1250.5, "currency", 'table:style-name="pounds"'), figure(0.035, "percentage")),
        row(
            words("Ely"), words(marked), figure(0.5, extra='table:style-name="out"'), extra='table:visibility="filter"'
        ),
        row('<table:table-cell table:number-columns-repeated="16384"/>', extra='table:number-rows-repeated="1000000"'),
        row('<table:table-cell table:number-columns-repeated="16000"/>', words("oops")),
    ]

    assert lines(ods("".join(rows), styles)) == [
        "Site | Lease Rent | Lease Rise",
        "Ayr | £1,251 | 3.5%",
        "Ely | 70 [1] |",
        "Note: hidden rows are included (Ely), and struck-out text is left out",
        "oops",
    ]


def test_a_cell_repeated_past_the_limit_is_refused():
    endless = row(figure(1, extra='table:number-columns-repeated="16384"'), extra='table:number-rows-repeated="99999"')

    with pytest.raises(InputError, match="20,000,000 cells"):
        lines(ods(endless))
