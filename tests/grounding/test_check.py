"""One claim against one passage."""

import pytest

import vmao

TABLE = """Results
(Dollars in millions, except per share data)
Years ended December 31, 2022 2021 2020
Revenues $23,601 $16,434 $9,763
Loss from operations ($3,547) ($2,902) ($12,767)
Capital 199 272 261
Disposals — 41 17
Operating margins (5.3) % (4.7) % (22.0) %
Diluted loss per share ($8.30) ($7.15) ($20.88)
The company had 156,354 employees and was fined $1,250,000 in the year."""
RULED = "| | FY22 | Change | FY21 |\n|---|---|---|---|\n| Sales (£m) | 124.9 | 9% | 114.6 |"
GERMAN = "Angaben in Mio. €\n2022 2021\nUmsatz 1.234,5 1.100,2\nDie Zahl der Filialen stieg auf 1.482."
JAPANESE = "（単位：百万円）\n科目 | 2022年 | 2021年\n売上高 | 1,234,567 | 1,100,200\n営業利益率は５．３％でした。"
TWO_TABLES = """The following table shows sales (in millions):
2022 2021
Sales 5,128 4,306
The following table shows options (in thousands):
2022 2021
Value 7,966 3,300"""

TRUE = [
    ("Revenue was $23.6 billion in 2022.", TABLE),
    ("Revenue was $23,601,000,000.", TABLE),
    ("Revenue was $23,600 million.", TABLE),
    ("Revenue was USD 24bn.", TABLE),
    ("Revenue was more than $23 billion.", TABLE),
    ("Revenue was about $20 billion.", TABLE),
    ("Revenue rose from $16.4 billion in 2021 to $23.6 billion in 2022.", TABLE),
    ("Revenue rose from $16.4 billion to $23.6 billion in 2022.", TABLE),
    ("Revenue rose from $16.4 to $23.6 billion between 2021 and 2022.", TABLE),
    ("In 2022 revenue was $23.6 billion, up from $16.4 billion.", TABLE),
    ("2022 revenue was $23.6 billion against $16.4 billion a year earlier.", TABLE),
    ("Revenue was $23.6 billion in 2022 (2021: $16.4 billion).", TABLE),
    ("Revenue was $23.6 billion and $16.4 billion in 2022 and 2021, respectively.", TABLE),
    ("Revenue was $23.6 billion (FY2022), $16.4 billion (FY2021) and $9.8 billion (FY2020).", TABLE),
    ("FY2022 revenue was $23.6 billion vs. FY2021 revenue of $16.4 billion.", TABLE),
    ("Revenue was $23.6 billion in 2022, above the $16.4 billion of the year before.", TABLE),
    ("Revenue rose to $23.6 billion compared with 2021.", TABLE),
    ("2022 revenue of $23.6 billion exceeded 2021's $16.4 billion.", TABLE),
    ("The operating margin was −5.3% in 2022 and the loss $3.5 billion.", TABLE),
    ("The loss per share was $8.30 in 2022.", TABLE),
    ("Capital was $272 million in 2021 and disposals $41 million.", TABLE),
    ("It had about 156,000 employees, or 156 thousand.", TABLE),
    ("It was fined $1.25 million.", TABLE),
    ("3M's 10-K for FY2022 and Q3 puts the Boeing 737 MAX, COVID-19 and the 53rd week in its top 3.", TABLE),
    ("Microsoft 365 revenue, the 787-9 and the 737 program made $23.6 billion.", TABLE),
    ("2021 revenue was $16.4 billion, and rose to $23.6 billion.", TABLE),
    ("2022年の売上高は164億ドルから236億ドルに増えた。", TABLE),
    ("Der Umsatz betrug 2022 23,6 Mrd. $.", TABLE),
    ("Der Umsatz lag 2021 bei 16.434 Mio. US-Dollar.", TABLE),
    ("2022年の売上高は２３６億ドルでした。", TABLE),
    ("売上高は2021年の164億3,400万ドルから2022年の236億100万ドルに増えた。", TABLE),
    ("Sales were £124.9 million in 2022, up 9%.", RULED),
    ("Sales were €1.23 billion in 2022, from 1,482 stores.", GERMAN),
    ("Der Umsatz betrug 1 234,5 Mio. €.", GERMAN),
    ("2022年の売上高は1兆2,346億円だった。", JAPANESE),
    ("Sales were ¥1.23 trillion at a margin of 5.3%.", JAPANESE),
    ("Sales were $5.1 billion and the options worth $8.0 million.", TWO_TABLES),
    ("It earned $5.1 billion.", "Debt $5,128"),
    ("It expects $5 million to $6 million.", "We expect $5-6 million."),
    ("It expects growth of 3–4%.", "We expect between 3 and 4 percent."),
    ("The margin fell 70 basis points.", "The margin fell 0.7 percentage points."),
    ("The dividend was $0.45.", "The dividend was 45 cents."),
    ("It has 5 plants and 2 million users.", "It has five plants and two million users."),
    ("Twenty-five percent left, for two reasons.", "Churn was 25%."),
    ("Churn was 15.3%.", "Segment | Churn\nRetail | 0.153"),
    ("Sales were ₹12.3 million.", "Sales were INR 1,23,45,678."),
    ("Sales were CHF 1.2 million.", "Sales were CHF 1'234'567."),
    ("Sales were $5 million in 2022.", "Sales were $5 million."),
    ("Sales were $4 million in 2021.", "Sales were $5 million in 2022 and $4 million in the prior year."),
    ("Sales were $5 million in fiscal 2022.", "(in millions)\n| January 28, 2023 | January 29, 2022\nSales | 5 | 4"),
    ("Claims were $4 million in 2022.", "Unbilled Claims\n2022 2021 2022 2021\nCurrent $6,478 $5,870 $4"),
    ("It earned $1 billion, or $1.0 billion.", "It earned $960 million."),
    ("It has more than 100,000 members.", "It has 126,595 members."),
    ("Sales were more than $23.6 billion.", "Sales were more than $23,601 million."),
    ("It has no more than 130,000 members.", "It has 126,595 members."),
    ("It bears 6.5%, or 6½%.", "It bears 6 1/2% a year."),
    ("It bears 6.3125%.", "It bears 6\xa05/16% a year."),
    ("The margin is 0.5%.", "The margin is ½%."),
    ("North sold 120 units.", "Store Units Date\nNorth 120 3/4"),
    ("Q1 and a half of Q2 were weak.", "Q1 was weak."),
    ("It bears 6.25%.", "It bears 6¼% a year."),
    ("The fee is $1.5 million.", "The fee is one and a half million dollars."),
    ("The fee is $2.5 million.", "The fee is two and one-half million dollars."),
    ("It ran for 2 and a half years.", "It ran for 2.5 years."),
    ("It sold 1,950 crates.", "It sold 1950 crates."),
    ("According to Gartner, it leads.", "Gartner ranks it first."),
    ("According to the company's Annual Report, Amazon.com leads.", "It leads."),
    ('It calls this "a year of change".', "This was a year of\nchange."),
]
FALSE = [
    ("Revenue was more than $24 billion.", TABLE, "not in what the claim cites"),
    ("Revenue was more than $20 billion.", "Revenue was $17 billion.", "not in what the claim cites"),
    ("Revenue was less than $23 billion.", "Revenue was $23.4 billion.", "not in what the claim cites"),
    ("The margin was above 10%.", "The margin was 9.6%.", "not in what the claim cites"),
    ("Revenue was $23.7 billion.", TABLE, "not in what the claim cites"),
    ("Revenue was $23 billion.", TABLE, "not in what the claim cites"),
    ("Revenue was $20 billion.", TABLE, "not in what the claim cites"),
    ("It earned more than $24 billion.", "It earned $23.4 billion.", "is not in"),
    ("Revenue was less than $23 billion.", TABLE, "not in what the claim cites"),
    ("Revenue was $23,610 million.", TABLE, "not in what the claim cites"),
    ("Revenue was $23.6 million.", TABLE, "in millions"),
    ("Revenue was $23.6 thousand.", TABLE, "wrong scale"),
    ("Revenue was $23.601 million.", TABLE, "wrong scale"),
    ("Revenue was €23.6 billion.", TABLE, "wrong currency"),
    ("Capital was €199 million.", TABLE, "wrong currency"),
    ("Revenue was $23,601.0 million.", TABLE, "more precise"),
    ("The margin was 8.30%.", TABLE, "wrong unit"),
    ("The margin was $5.3 million.", TABLE, "wrong unit"),
    ("Revenue was $16.4 billion in 2022.", TABLE, "for 2021, not 2022"),
    ("In 2022, revenue was $16.4 billion.", TABLE, "for 2021, not 2022"),
    ("In 2022, revenue rose from $9.8 billion to $16.4 billion.", TABLE, "for 2021, not 2022"),
    ("Revenue was $23.6 billion in 2019.", TABLE, "for 2022, not 2019"),
    ("Revenue was $23.6 billion in 2021 and $16.4 billion in 2022.", TABLE, "for 2022, not 2021"),
    ("Revenue was $16.4 billion and $23.6 billion in 2022 and 2021, respectively.", TABLE, "for 2021"),
    ("Capital was $199 million in 2020.", TABLE, "for 2022"),
    ("Disposals were $41 million in 2022.", TABLE, "for 2021"),
    ("Capital was $2.0 billion.", TABLE, "not in what the claim cites"),
    ("It has more than 200,000 members.", "It has 126,595 members.", "is not in"),
    ("It has more than 100,000 members.", "It has 96,595 members.", "is not in"),
    ("It has nearly 200,000 members.", "It has 126,595 members.", "is not in"),
    ("It has about 100,000 members.", "It has 126,595 members.", "is not in"),
    ("It has more than 100,000 members.", "It has 195,000 members.", "is not in"),
    ("It has no more than 120,000 members.", "It has 126,595 members.", "is not in"),
    ("It never exceeded 100,000 members.", "It has 126,595 members.", "is not in"),
    ("It has more than 100,000 members.", "It has fewer than 110,000 members.", "is not in"),
    ("Cover must be at least $1,000,000.", "Cover must be at least $1,200,000.", "is not in"),
    ("North sold 122 units.", "Store Units Date\nNorth 120 7/4", "is not in"),
    ("It traded at 16 3/4.", "It traded at 16 1/4.", "is not in"),
    ("It traded at 16 3/4.", "It traded at 16.", "is not in"),
    ("It traded at 1234½.", "It traded at 1234¼.", "is not in"),
    ("It bears 6\xa0¼%.", "It bears 6\xa0¾% a year.", "is not in"),
    ("It bears 16%.", "It bears 6 5/16% a year.", "is not in"),
    ("It bears 2%.", "It bears 6 1\u20442% a year.", "is not in"),
    ("The margin is 2%.", "The margin is 1/2%.", "is not in"),
    ("The margin is ½%.", "The margin is 3%.", "is not in"),
    ("It bears 6½%.", "It bears 6% a year.", "is not in"),
    ("It bears 6¾%.", "It bears 6¼% a year.", "is not in"),
    ("It bears 2%.", "It bears 6 1/2% a year.", "is not in"),
    ("It has one and a half million users.", "It has one million users.", "is not in"),
    ("It sold 1950 crates.", "It sold 150 crates.", "1950 is not in"),
    ("It was rated NPS 42 in 2022.", TABLE, "42 is not in"),
    ("Selling 500 crates helped.", TABLE, "500 is not in"),
    ("It had 31 plants.", TABLE, "31 is not in"),
    ("It had forty plants.", TABLE, "forty is not in"),
    ("It had 40M users.", TABLE, "40M is not in"),
    ("Revenue was nine billion dollars.", TABLE, "nine billion dollars is not in"),
    ("Der Umsatz betrug 23,6 Mio. $.", TABLE, "wrong scale"),
    ("売上高は２３７億ドルでした。", TABLE, "237億ドル is not in"),
    ("Sales were £114.6 million in FY2022.", RULED, "for 2021"),
    ("Sales grew 9.0%.", RULED, "more precise"),
    ("Sales were €1.2345 million.", GERMAN, "wrong scale"),
    ("2021年の売上高は1兆2,346億円だった。", JAPANESE, "for 2022"),
    ("Sales were $5.1 million.", TWO_TABLES, "in millions"),
    ("Inventories rose $0.9 million.", "Inventories $ 0.9\n(a) In billions.", "in billions"),
    ("Sales were $5,128 million.", "$'000\nSales 5,128", "in thousands"),
    ("Debt due is $138 million in 2022.", "Year | Debt\n2021 | $138\n2022 | $135", "for 2021"),
    ("Cash was $5 million in 2021.", "December 31,\n2022\nDecember 31,\n2021\nCash 5 4", "for 2022"),
    ("It has 5,000 stores.", "It has 5 stores.", "wrong scale"),
    ("Sales were $5.7.", "Sales were $5.7 million.", "wrong scale"),
    ("It is worth $25 billion.", "The VC-25B is late.", "is not in"),
    ("The margin fell 0.7%.", "The margin fell 0.7 percentage points.", "wrong unit"),
    ("The margin fell 7 basis points.", "The margin fell 0.7 percentage points.", "wrong unit"),
    ("Growth was +5%.", "Growth was -5%.", "opposite sign"),
    ("Sales were $5 million in 2019.", "Sales were $5 million in 2022.", "2019 is nowhere"),
    ("It closed on March 15, 2022.", "It closed on March 14, 2022.", "speaks of March 14"),
    ("It leads, see https://example.org/a.", "It leads.", "link"),
    ("It leads, says gartner.com.", "It leads.", "link"),
    ("It leads (ACME_2022.pdf).", "It leads.", "file name"),
    ("It leads (p. 12).", "It leads 12.", "page number"),
    ("It leads [e0123abcd].", "It leads.", "internal id"),
    ("According to Gartner, it leads.", "It leads.", "'Gartner'"),
    ("It leads, a 2022 McKinsey study found.", "It leads.", "'McKinsey'"),
    ("Laut Statista führt es.", "It leads.", "'Statista'"),
    ('It calls this "a year of triumph".', "This was a year of change.", "quotation"),
    ("", "It leads.", "claim is empty"),
    ("It leads.", " ", "passage is empty"),
    ("It leads. " * 300, "It leads.", "2,000 characters"),
]


@pytest.mark.parametrize(("claim", "passage"), TRUE, ids=[claim for claim, _ in TRUE])
def test_a_true_claim_is_accepted(claim, passage):
    assert vmao.check_claim(claim, passage=passage).reason == ""


@pytest.mark.parametrize(("claim", "passage", "reason"), FALSE, ids=[claim[:80] for claim, *_ in FALSE])
def test_a_false_claim_is_refused_with_what_to_mend(claim, passage, reason):
    check = vmao.check_claim(claim, passage=passage)

    assert not check.ok
    assert reason in check.reason


def test_a_figure_outside_the_quote_is_refused_and_a_date_outside_it_is_not():
    quote = "Revenues $23,601 $16,434 $9,763"

    assert "not in the quote" in vmao.check_claim("The loss was $3,547 million.", passage=TABLE, quote=quote).reason
    assert vmao.check_claim("Revenue was $23.6 billion at December 31, 2022.", passage=TABLE, quote=quote).ok


def test_a_quote_that_stops_before_the_scale_word_does_not_shed_it():
    passage = "Sales were $3\nbillion."

    assert vmao.check_claim("Sales were $3 billion.", passage=passage, quote="Sales were $3").ok
    assert not vmao.check_claim("Sales were $3 million.", passage=passage, quote="Sales were $3").ok
    assert not vmao.check_claim("Sales were $2.5 million.", passage="Sales were $2.5 billion.", quote="$2.5").ok


@pytest.mark.parametrize(
    ("claim", "expression", "ok"),
    [
        ("Revenue grew 43.6% to $23.6 billion in 2022.", "(23601/16434-1)*100", True),
        ("Revenue grew 43.6%.", "(23,601 - 16,434) / 16,434", True),
        ("Revenue grew 43.61080686381891%.", "(23601/16434-1)*100", True),
        ("Revenue grew $7.2 billion.", "23601-16434", True),
        ("The margin fell 60 basis points, or 0.6 points.", "5.3-4.7", True),
        ("Revenue grew 43.6%.", None, False),
        ("Revenue grew 43.7%.", "(23601/16434-1)*100", False),
        ("Revenue grew 4,361%.", "(23601/16434-1)*100", False),
        ("Revenue grew $7.2 million.", "23601-16434", False),
        ("Revenue changed by -$7,167 million.", "23601-16434", False),
        ("Revenue grew $7,267 million.", "23701-16434", False),
        ("Revenue grew $23,601 million.", "23601-16434", False),
    ],
)
def test_a_derived_figure_needs_its_expression(claim, expression, ok):
    assert vmao.check_claim(claim, passage=TABLE, expression=expression).ok is ok


def test_an_argument_that_is_not_text_is_an_error():
    with pytest.raises(vmao.VmaoError, match="passage must be text"):
        vmao.check_claim("It leads.", passage=None)


@pytest.mark.parametrize(
    ("claim", "ok"),
    [
        ("The margin fell to 8.5% from 8.8% in fiscal 2023.", True),
        ("The margin fell to 8.5% from 8.8% in fiscal 2022.", True),
        ("The margin was 8.5%, down from 8.8% in fiscal 2023.", False),
        ("The margin fell to 8.5% in 2022 from 8.8% in 2023.", False),
    ],
)
def test_a_year_after_to_and_from_may_date_either_figure(claim, ok):
    assert vmao.check_claim(claim, "Fiscal 2023 2022\nMargin 8.5% 8.8%").ok is ok


@pytest.mark.parametrize(
    "table",
    [
        "Year Sales\n2023 $ 410\n2022 $ 370",
        "June 30,\n2023\nJune 30,\n2022\nSales 410 370",
        "Note 2023 2022\nSales 14 410 370",
        "2023 2022 Change\nSales 410 370 40",
        "2023 | 2022\nSales | 410 | 370",
    ],
    ids=["years as rows", "stacked dates", "a column of notes", "a column of changes", "no cell over the labels"],
)
def test_a_figure_must_be_its_years_in_each_layout_of_a_table(table):
    assert vmao.check_claim("Sales were 410 in 2023.", table).ok
    assert "for 2022, not 2023" in vmao.check_claim("Sales were 370 in 2023.", table).reason


def test_the_year_that_heads_a_column_is_no_amount():
    table = "(Millions) 2018 2017\nNet sales $ 32,765 $ 31,657\nCost of sales 16,682 16,055"

    assert not vmao.check_claim("Revenue in 2018 was $2,018 million.", table, "(Millions) 2018 2017")
