import io
import zipfile
from datetime import date

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from tabular import workbook

from vmao import Settings
from vmao.schema.errors import InputError
from vmao.sources.tables.cells import as_date, as_number
from vmao.sources.tables.sheets import read_sheets


def read(data, name="a.csv", **settings):
    return read_sheets(data.encode() if isinstance(data, str) else data, name, Settings(**settings))


def test_every_piece_has_whole_rows_under_the_title_header_and_units():
    rows = [f"Shop {n},{n}.5" for n in range(400)]
    passages = read("\n".join(["Sales in 2025", "", "shop,revenue", ",$ thousands", *rows]))

    assert len(passages) > 2
    assert all(p.text.startswith("Sales in 2025\nshop | revenue\n | $ thousands\nShop ") for p in passages)
    assert [line for p in passages for line in p.text.splitlines() if line.startswith("Shop")] == [
        row.replace(",", " | ") for row in rows
    ]
    assert passages[0].locator.startswith("rows 1-")
    assert passages[-1].locator.endswith("-404")
    assert [p.text.count("Profile: 400 rows; revenue 0.5 to 399.5") for p in passages[:2]] == [1, 0]


def test_each_table_has_its_own_title_under_the_sheets_unit_line():
    rows = "GBP thousands/Sales/Shop,H1,H2/A,,2/B,5,3/Costs/Shop,H1,H2/A,2,/B,3,9"

    passages = read(rows.replace("/", "\n"))

    assert [passage.text.partition("\nProfile")[0].splitlines() for passage in passages] == [
        ["GBP thousands", "Sales", "Shop | H1 | H2", "A |  | 2", "B | 5 | 3"],
        ["GBP thousands", "Costs", "Shop | H1 | H2", "A | 2 |", "B | 3 | 9"],
    ]


def test_each_sheet_is_read_with_its_place_and_iso_dates():
    book = workbook(Sales=[[], ["", "day", "units"], ["", date(2025, 4, 3), 12]], Empty=[], Notes=[["Unaudited"]])

    assert [(p.locator, p.text) for p in read(book, "a.xlsx")] == [
        ("sheet Sales, rows 2-3", "Sheet: Sales\nday | units\n2025-04-03 | 12"),
        ("sheet Notes, row 1", "Sheet: Notes\nUnaudited"),
    ]


def test_an_open_document_sheet_is_read():
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    cells = (
        '<table:table-cell office:value-type="string"><text:p>Rent</text:p></table:table-cell>'
        '<table:table-cell office:value-type="float" office:value="950"/>'
    )
    sheet = f'<table:table table:name="Costs"><table:table-row>{cells}</table:table-row></table:table>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", f"<office:document-content {spaces}>{sheet}</office:document-content>")

    assert [(p.locator, p.text) for p in read(file.getvalue(), "a.ods")] == [
        ("sheet Costs, row 1", "Sheet: Costs\nRent | 950")
    ]


def test_passages_have_one_spelling_of_dates_and_of_the_decimal_mark():
    (passage,) = read("day;cost\n31.01.2025;1.234,50 €\n")

    assert passage.text == "day | cost\n2025-01-31 | 1,234.50 €"


@given(
    st.lists(
        st.lists(st.sampled_from(["", "", "Total", "a", "b:", "7", "2024", "2025", "5%"]), max_size=5), max_size=12
    )
)
def test_no_cell_of_a_form_is_lost_whatever_its_layout(rows):
    cells = {cell for row in rows for cell in row if cell}
    assume(cells)

    text = "\n".join(p.text for p in read("sep=,\n" + "\n".join(map(",".join, rows))))

    assert {cell for cell in cells if cell not in text} == set()


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"", "a.xlsx", "empty"),
        (b",,\n,,\n", "a.csv", "empty"),
        (b"not a workbook", "a.xlsx", "corrupt"),
        (workbook(A=[[1]])[:900], "a.xlsx", "corrupt"),
        (b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "a.xlsx", "encrypted"),
        (b'a,b\n1,2\n"x,3\n4,5\n', "a.csv", "row 3 is never closed"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_the_cause(data, name, cause):
    with pytest.raises(InputError, match=cause):
        read(data, name)


@pytest.mark.parametrize(
    ("cell", "mark", "expected"),
    [
        ("$1,234.50", ".", (1234.5, "$")),
        ("($1,200)", ".", (-1200, "$")),
        ("$(1,200)", ".", (-1200, "$")),
        ("12,34,567", ".", (1234567, "")),
        ("1'234.5", ".", (1234.5, "")),
        ("1\u202f234,5 €", ",", (1234.5, "€")),
        ("120,75-", ",", (-120.75, "")),
        ("−7.1%", ".", (-0.071, "%")),
        ("1.5e3", ".", (1500, "")),
        ("12,5", ".", None),
        ("0,125", ".", None),
        ("00420", ".", None),
        ("4111111111111111", ".", None),
        ("(12", ".", None),
        ("2025-01", ".", None),
    ],
)
def test_numbers_are_read_as_people_write_them(cell, mark, expected):
    assert as_number(cell, mark) == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("4/3/25", "2025-04-03"),
        ("03.04.2025", "2025-04-03"),
        ("2025/4/3", "2025-04-03"),
        ("3-Apr-25", "2025-04-03"),
        ("April 3rd, 2025", "2025-04-03"),
        ("4/3/2025 12:05 AM", "2025-04-03 00:05:00"),
        ("2025-04-03T01:00:00+02:00", "2025-04-02 23:00:00"),
        ("Apr-25", "2025-04"),
        ("2/30/2025", None),
        ("1.2.10", None),
        ("Market 2025", None),
    ],
)
def test_dates_are_read_as_people_write_them(cell, expected):
    assert as_date(cell, "mdy") == expected
