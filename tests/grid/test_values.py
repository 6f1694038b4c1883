"""A value as its source has it, and what code makes of it."""

import pytest

from vmao.grounding.claims import Ungrounded
from vmao.grounding.formulas import with_formulas
from vmao.grounding.match.support import Support
from vmao.grounding.values import read_value, typed_value
from vmao.schema.evidence import Evidence
from vmao.schema.grid import Column, GridCell

HEAD = "(In millions)\n\n| | Year ended December 31, 2023 | Year ended December 31, 2022 |\n|---|---|---|\n"
TABLE = (
    f"{HEAD}| Revenue | $1,000 | $900 |\n| Other income (expense), net | (12) | (3) |\n| Interest expense | (7) | (5) |"
)


def read(column, value, text, period=""):
    name, type_ = column.split(":")
    return read_value(
        value, Column(name=name, type=type_), "", [Support.of(Evidence(source="a", text=text), text)], period
    )


@pytest.mark.parametrize(
    ("column", "value", "text", "expected"),
    [
        ("Other income (expense), net:money", "(12)", TABLE, -12_000_000),
        ("Gain on sale:money", "(30)", f"{TABLE}\n| Gain on sale | (30) | 4 |", 30_000_000),
        ("Interest expense:money", "(7)", TABLE, 7_000_000),
        ("Liability cap:money", "$1,000,000", "It will indemnify Customer for Losses up to $1,000,000.", 1_000_000),
        ("Deductible:money", "$25,000", "The deductible for each loss is $25,000.", 25_000),
        ("Net income:money", "$5.2 million", "It swung from a net loss to a profit of $5.2 million.", 5_200_000),
        ("Net income:money", "$5.2 million", "It had a net loss of $5.2 million.", -5_200_000),
        ("Net income:money", "$5.2 million", "Net income was $(5.2) million in the year.", -5_200_000),
        ("Discount:percent", "10%", "Prices shall be reduced by 10% a year.", 0.1),
        ("Revenue growth:percent", "5%", "Revenue fell 5% in the year.", -0.05),
        ("Spread:percent", "150 basis points", "The spread is 150 basis points.", 0.015),
        ("Fee:money", "TEUR 450", "The fee is TEUR 450 a year.", 450_000),
        ("Fee:money", "450", "The fee is MSEK 450 a year.", 450_000_000),
        ("Fee:money", "EUR 25.000", "Die Gebühr ist EUR 25.000 und die Grenze EUR 250.000,00.", 25_000),
        ("Dividend:money", "45p", "The dividend is 45p a share.", 0.45),
        ("Cap:money", "Five Million Dollars ($5,000,000)", "It is Five Million Dollars ($5,000,000).", 5_000_000),
        ("Notice:number", "thirty (30) days", "Give thirty (30) days of notice.", 30),
        ("Notice:number", "(30) days", "Give thirty (30) days of notice.", 30),
        ("Fee:money", "one and a half million dollars", "It is one and a half million dollars.", 1_500_000),
        ("Rate:percent", "6½%", "It bears 6½% a year.", 0.065),
        ("Rate:percent", "six and one-half percent (6 1/2%)", "It is six and one-half percent (6 1/2%).", 0.065),
        ("Royalty:percent", "five percent (5%)", "It is five percent (5%) of sales.", 0.05),
        ("Start:date", "06-01-2021", "It begins on 06-01-2021 and ends on 06-15-2022.", "2021-06-01"),
        ("Start:date", "06/01/2021", "It begins on 06/01/2021 and ends on 15/06/2022.", "2021-01-06"),
        ("Start:date", "3-14-98", "Dated 3-14-98 by both.", "1998-03-14"),
        ("Start:date", "twenty-first day of June, 2021", "Made the twenty-first day of June, 2021.", "2021-06-21"),
    ],
)
def test_a_value_is_read_as_its_source_means_it(column, value, text, expected):
    reading = read(column, value, text)

    assert (reading.value, reading.flags) == (expected, ())


@pytest.mark.parametrize(
    ("column", "value", "text", "period"),
    [
        ("Fee:money", "one and a quarter million dollars", "It is one and a quarter million dollars.", ""),
        ("Rate:percent", "6%", "It bears 6¾% a year.", ""),
        ("Notice:number", "thirty (45) days", "Give thirty (45) days of notice.", ""),
        ("Start:date", "February 30, 2021", "It starts on February 30, 2021.", ""),
        ("Revenue:money", "1,000", TABLE, "FY2019"),
        ("Revenue:money", "1,000", TABLE, "FY2024"),
        ("Revenue:money", "900", TABLE, "FY2023"),
    ],
)
def test_a_value_that_code_cannot_read_rightly_is_refused(column, value, text, period):
    with pytest.raises(Ungrounded):
        read(column, value, text, period)


@pytest.mark.parametrize(
    ("typed", "type_", "expected"),
    [
        ("thirty (30) days", "number", 30),
        ("five percent (5%)", "percent", 0.05),
        ("Ten Thousand Dollars ($10,000)", "money", 10_000),
        ("$(30)", "money", -30),
        ("minus five percent (-5%)", "percent", -0.05),
        ("Q3 -5%", "percent", -0.05),
        ("2023: -$4.2 million", "money", -4_200_000),
        ("FY2023 ($4.2 million)", "money", -4_200_000),
    ],
)
def test_a_typed_number_keeps_its_minus_unless_its_brackets_only_repeat_it(typed, type_, expected):
    assert typed_value(typed, type_)[0] == expected


def test_a_value_in_words_is_shown_in_digits():
    assert (
        read("Fee:money", "two and a half million dollars", "It is two and a half million dollars.").text
        == "$2.5 million"
    )


def test_a_value_that_may_mean_something_else_is_flagged():
    columns = [Column(name="A"), Column(name="B"), Column(name="Sum", type="money", formula="[A] + [B]")]
    cells = [GridCell(column=name, status="answered", value=5, currency=sign) for name, sign in ("A€", "B$")]

    assert read("Start:date", "06/01/2021", "It begins on 06/01/2021.").flags
    assert read("Revenue:money", "1,000", TABLE, "Q2 2023").flags
    assert with_formulas(columns, cells)[-1].flags
