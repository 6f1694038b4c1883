"""A passage cut down to its quotes."""

import pytest

from vmao.report.phrases import phrases
from vmao.report.provenance.excerpts import excerpt
from vmao.schema.evidence import Evidence


def quoted(text, *quotes, **fields):
    return [line for line, _ in excerpt(Evidence(source="a.pdf", text=text, **fields), quotes, phrases("en"))]


def test_distant_lines_of_an_excerpt_have_an_ellipsis_between_them():
    lines = ["There were no material charges.", "That was last year.", "We took a charge.", "It was large."]

    assert quoted("\n".join(lines), lines[2], lines[0], lines[3]) == [lines[0], "…", lines[2], lines[3]]


def test_a_row_that_was_laid_out_on_its_page_has_its_own_columns_whatever_the_text_above_it():
    text = "2011 2010\nYear ended\nSales 12 11"
    cell = {"label": "Sales", "scale": 3, "box": (0, 0, 1, 1)}
    cells = [cell | {"text": "12", "span": (27, 29), "column": "2017"}, cell | {"text": "11", "span": (30, 32)}]

    assert quoted(text, "Sales 12 11", cells=cells) == ["2017 | – · in thousands", "Sales 12 11"]


@pytest.mark.parametrize(
    ("header", "row"), [("2024 2023", "Sales 12,000 11,000"), ("Item | Now | Then", "Sales | 12,000 | 11,000")]
)
def test_a_row_far_down_a_page_keeps_its_own_tables_header_and_unit(header, row):
    filler = row.replace("Sales", "Other") + "\n"
    text = f"(In thousands)\n2020 2019\nOld 1,000 2,000\n(In millions)\n{header}\n{filler * 40}{row}\n{filler * 40}"

    assert quoted(text, row) == ["(In millions)", header, "…", row]
