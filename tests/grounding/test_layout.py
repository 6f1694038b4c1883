"""Tables as cells, from text and from pages."""

import io
import re

import pypdfium2
import pytest
from sample_files import folder_of, pdf
from statements import tables_pdf

from vmao import Settings
from vmao.grounding.layout import Word, cells_in
from vmao.grounding.parse.quotes import find_quote
from vmao.prompts.tables import with_columns
from vmao.sources.documents.library import Library


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Each of `TABLES` as a page that has been laid out. They share one file, since each takes a second to read."""
    folder = tmp_path_factory.mktemp("pages")
    # A page of prose after each keeps its table from running on to the next.
    data = tables_pdf(*(page for table in TABLES.values() for page in (table, "That is all.")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VMAO_HOME", str(folder / "home"))
        library = Library(Settings(docs=[folder_of(folder / "docs", {"a.pdf": data})], search="keyword"))
        return {name: library.page("a.pdf", 2 * n + 1) for n, name in enumerate(TABLES)}


def library_of(tmp_path, data):
    return Library(Settings(docs=[folder_of(tmp_path / "docs", {"a.pdf": data})]))


def cell(cells, digits):
    [found] = [cell for cell in cells if cell.digits == digits]
    return found


def meaning(cells, digits):
    found = cell(cells, digits)
    return found.row, str(found.period), found.unit, found.scale


INTERIM = """(In millions, except per share data) | Three Months Ended | > | Six Months Ended | >
| June 29,\\2024 | July 1,\\2023 | June 29,\\2024 | July 1,\\2023
Revenue:
  Products | $ 1,101 | $ 1,102 | $ 2,103 | $ 2,104
  Services | 205 | | 407 | 408
Cost of revenue:
  Products | 609 | 610 | 1,211 | 1,212
Income from continuing operations before\\income taxes | 313 | (314) | 615 | 616
Diluted earnings per share | $ 1.17 | $ 1.18 | $ 2.19 | $ 2.20
Weighted average shares | 221 | 222 | 223 | 224"""
SEGMENTS = """($ in thousands) | North\\America | Europe and\\Africa | Total
2024
Sales | 101 | 102 | 203
Assets | 104 | 105 | 209
2023
Sales | 91 | 92 | 183"""
TABLES = {
    "interim": INTERIM,
    "segments": SEGMENTS,
    "two tables": "Sales were as follows (in millions):\n\n| 2024 | 2023\nBolts | 11 | 12\nNuts | 13 | 14\n\n"
    "Options were as follows (in thousands):\n\n| 2022 | 2021\nGranted | 21 | 22\nLapsed | 23 | 24",
    "plain": "| 2024 | 2023\nSales | 410 | 370\nCost | 12 | 13",
    "under a link": "| Table of Contents | >\n| 2024 | 2023\nSales | 410 | 370\nCost | 12 | 13",
}


@pytest.mark.parametrize(
    ("digits", "expected"),
    [
        ("1,102", ("Revenue > Products", "the quarter ended July 1, 2023", "$", 6)),
        ("407", ("Revenue > Services", "the 6 months ended June 29, 2024", "$", 6)),
        ("1,212", ("Cost of revenue > Products", "the 6 months ended July 1, 2023", "$", 6)),
        ("314", ("Income from continuing operations before income taxes", "the quarter ended July 1, 2023", "$", 6)),
        ("2.19", ("Diluted earnings per share", "the 6 months ended June 29, 2024", "$", 0)),
        ("221", ("Weighted average shares", "the quarter ended June 29, 2024", "shares", 6)),
    ],
)
def test_a_pages_cell_has_its_whole_label_period_and_unit(pages, digits, expected):
    assert meaning(pages["interim"].cells, digits) == expected


def test_a_cells_box_is_on_its_number_as_the_page_is_displayed(pages, tmp_path):
    left, top, right, bottom = upright = cell(pages["interim"].cells, "407").box
    document = pypdfium2.PdfDocument(tables_pdf(INTERIM))
    words = document[0].get_textpage().get_text_bounded(760 * left, 600 * (1 - bottom), 760 * right, 600 * (1 - top))
    # The same picture, from pages that are stored on their side or upside down.
    turned = pypdfium2.PdfDocument.new()
    for rotation, shift in {0: (0, 0), 90: (600, 0), 180: (760, 600), 270: (0, 760)}.items():
        size = (600, 760) if rotation % 180 else (760, 600)
        stored, content = turned.new_page(*size), document.page_as_xobject(0, turned).as_pageobject()
        content.transform(pypdfium2.PdfMatrix().rotate(rotation, ccw=True).translate(*shift))
        stored.insert_obj(content), stored.gen_content(), stored.set_rotation(rotation)
    turned.save(saved := io.BytesIO())
    library = library_of(tmp_path, saved.getvalue())

    boxes = [cell(library.page("a.pdf", number).cells, "407").box for number in range(1, 5)]

    assert words.strip() == "407"
    assert boxes == [pytest.approx(upright, abs=0.002)] * 4


def test_segments_are_columns_and_a_year_may_head_a_group_of_rows(pages):
    cells = pages["segments"].cells

    assert [(cell(cells, n).column, cell(cells, n).period.year) for n in ("105", "91")] == [
        ("Europe and Africa", 2024),
        ("North America", 2023),
    ]


def test_two_tables_on_a_page_keep_their_own_headers_and_units(pages):
    cells = pages["two tables"].cells

    assert [meaning(cells, n) for n in ("14", "21")] == [("Nuts", "2023", "", 6), ("Granted", "2022", "", 3)]


def test_a_table_that_runs_over_a_page_keeps_its_header_and_unit(tmp_path):
    rows = "\n".join(f"Branch number {'I' * (n % 5 + 1)} | {n},001 | {n},002" for n in range(1, 30))

    data = tables_pdf(f"(In thousands) | 2024 | 2023\n{rows}", "Harbour | 701 | 702\nTotal | 901 | 902")

    assert meaning(library_of(tmp_path, data).page("a.pdf", 2).cells, "702") == ("Harbour", "2023", "", 3)


def test_a_page_printed_from_plain_text_has_cells_with_boxes_in_each_of_its_parts(tmp_path):
    rows = [f"Sales of the product that is called item {chr(65 + n % 26)} 1,{n} 2,{n}" for n in range(100, 260)]
    library = library_of(tmp_path, pdf("\n".join(["(In millions)", "2024 2023", *rows])))

    second = library.with_page_cells(library.read("a.pdf")[1])

    last = second.cells[-1]
    assert (second.text[slice(*last.span)], last.period.year, last.scale, bool(last.box)) == ("2,259", 2023, 6, True)
    assert second.text != with_columns(second.text, second.cells)
    assert with_columns(second.text, second.cells).startswith("[columns] | 2024 | 2023\n")


@pytest.mark.parametrize(
    "text",
    [
        "(In millions)\n2024 2023\nSales $ 410 $ 370",
        "(In millions)\n2024 2023\nSales .......... $410 $370",
        "(In millions)\n2024 2023\nSales 410 $ 370 $",
        "(In millions)\nJune 30,\n2024\nJune 30,\n2023\nSales 410 370",
        "(In millions)\nNote 2024 2023\nSales 14 410 370",
        "(In millions)\n2024 2023 Change\nSales 410 370 40",
        "(In millions)    2022    2023    2024\nSales                     370     410\nCost               12      13",
        "In millions\n\n| | 2024 | 2023 |\n|---|---:|---:|\n| **Sales** | **410** | **370** |",
        "(In millions) | 2024 |  | 2023 | \nSales | $ | 410 | $ | 370",
        "$m\t2024\t2023\nSales\t410\t370",
        "(In millions)\n2024 | 2023\nSales | 410 | 370",
    ],
)
def test_text_in_any_layout_gives_the_same_cell(text):
    found = cell(cells_in(text), "370")

    assert (found.label, found.period.any_year, found.scale, found.box) == ("Sales", 2023, 6, None)
    assert "370" in text[slice(*found.span)]


def test_a_row_with_a_value_missing_has_no_column_where_only_spaces_part_them():
    cells = cells_in("2024 2023 2022\nSales 410 370 350\nDisposals 41 17")

    assert (cell(cells, "41").column, cell(cells, "41").period.any_year) == (None, None)


def test_a_spanning_header_of_a_ruled_table_is_each_of_its_columns():
    table = " | Domestic |  | Abroad | \n | 2024 | 2023 | 2024 | 2023\nSales | 11 | 12 | 13 | 14\n"
    table += "Audited | Yes | Yes | No | No\nCost | 1 | 2 | 3 | 4"

    assert [cell(cells_in(table), n).column for n in ("12", "3")] == ["Domestic 2023", "Abroad 2024"]


@pytest.mark.parametrize(
    ("unit", "money", "shares"),
    [
        ("in millions, except per share data", 6, 6),
        ("dollars and shares in millions", 6, 6),
        ("in millions, except share and per share data", 6, 0),
        ("in millions, except number of shares, which are reflected in thousands", 6, 3),
        ("in millions; shares in thousands", 6, 3),
        ("Dollars in millions", 6, None),
        ("in thousands of shares", None, 3),
        ("share amounts in thousands", None, 3),
    ],
)
def test_a_scale_for_shares_is_kept_apart_from_one_for_money(unit, money, shares):
    cells = cells_in(f"({unit})\n2024 2023\nNet income $ 507 $ 402\nDiluted shares 4,443 4,439")

    assert (cell(cells, "507").scale, cell(cells, "4,443").scale) == (money, shares)


def test_a_model_sees_each_value_under_its_header_and_may_quote_what_it_sees(pages):
    evidence = pages["interim"]

    shown = with_columns(evidence.text, evidence.cells).splitlines()

    header, row = (next(line for line in shown if line.startswith(start)) for start in ("[columns]", "Services"))
    assert dict(zip(header.split("|"), row.split("|"), strict=True))[" Six Months Ended June 29, 2024 "] == " 407 "
    assert find_quote(f"{header}\n{row}", evidence.text) == "Services 205 407 408"


def test_a_plain_table_is_shown_as_it_is(pages):
    evidence = pages["plain"]

    assert with_columns(evidence.text, evidence.cells) == evidence.text


def test_an_ordinal_with_a_raised_ending_is_a_word_of_the_header_and_no_value():
    text = "Reported 53\ngrowth week\nTotal 9.5 1.5\nrd"
    places = [(200, 10, 240, 20), (300, 10, 312, 20), (210, 21, 240, 31), (298, 21, 320, 31)]
    places += [(20, 40, 45, 50), (225, 40, 240, 50), (305, 40, 320, 50), (312, 9, 320, 16)]
    words = [Word(*word.span(), *place) for word, place in zip(re.finditer(r"\S+", text), places, strict=True)]

    cells = cells_in(text, words, (600, 800))

    assert [(cell.digits, cell.column) for cell in cells] == [("9.5", "Reported growth"), ("1.5", "53rd week")]


@pytest.mark.parametrize(
    ("title", "heads", "period"),
    [
        ("Segments for the year ended December 31, 2024", "Retail | Trade", "the year ended December 31, 2024"),
        ("Paid on March 20, 2025 and May 8, 2025", "Q3 2024 | Q4 2024", "Q3 2024"),
    ],
)
def test_a_title_dates_a_table_only_if_it_has_one_date(title, heads, period):
    assert str(cell(cells_in(f"{title}\n\n | {heads}\nSales | 410 | 370"), "410").period) == period


def test_the_rows_under_a_heading_of_percents_are_no_money():
    cells = cells_in("(In millions) | 2024 | 2023\nMarketing | $670 | $590\nPercent of sales:\nMarketing | 6.7 | 5.9")

    assert [(cell(cells, digits).unit, cell(cells, digits).scale) for digits in ("670", "6.7")] == [("$", 6), ("%", 0)]


def test_a_pages_link_to_its_contents_is_no_part_of_a_header(pages):
    cells = pages["under a link"].cells

    assert cell(cells, "370").column == "2023"


@pytest.mark.parametrize(
    "table",
    [
        "| | | 2024 | | 2023 |\n| Sales | $ | 410 | $ | 376 |\n| Costs | | 102 | | 130 |",
        "| | 2024 | | 2023 |\n| Sales | $ | 410 | | | $ | 376 | |\n| Costs | 102 | | | 130 | |",
    ],
    ids=["heads over the numbers", "spans written as one cell"],
)
def test_a_table_converted_from_html_keeps_each_value_under_its_year(table):
    assert [(cell.digits, cell.period.year) for cell in cells_in(table)] == [
        ("410", 2024),
        ("376", 2023),
        ("102", 2024),
        ("130", 2023),
    ]


def test_a_unit_may_follow_a_comma():
    assert [cell.scale for cell in cells_in("Sales, $m | 2024\nNorth | 410\nSouth | 102")] == [6, 6]
