import pytest

from vmao.grounding.parse.figures import figures
from vmao.grounding.prose import check_statement, redactor
from vmao.schema.evidence import Claim, Statement

SALES = Claim(id="c1", kind="quoted", text="Acme's sales were $23,601 million in 2022, up 43.6%, from 150 stores.")


def checked(text, label="", claims=("c1",)):
    return check_statement(Statement(text=text, claims=claims), {"c1": SALES}, query="Was it $30 billion?", label=label)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Sales rose 44% to $23.6 billion in 2022.", ""),
        ("According to Acme, it has 150 stores.", ""),
        ("23,601", "Acme, 2022 sales ($ millions)"),
        ("23.6", "Acme, Sales ($bn)"),
        ("43.6", "Acme, Growth (%)"),
        ("$23.6bn", "Sales, FY2022"),
    ],
)
def test_a_statement_may_round_its_claims(text, label):
    assert checked(text, label).ok


@pytest.mark.parametrize(
    ("text", "label", "reason"),
    [
        ("Sales rose 45%.", "", "45% is not in"),
        ("It was $30 billion.", "", "$30 billion is not in"),
        ("It has 150 million stores.", "", "wrong scale"),
        ("Sales were $23.6 billion in 2021.", "", "not 2021"),
        ("According to Gartner, sales rose.", "", "Gartner"),
        ("Sales rose [c0123abcd].", "", "internal id"),
        ("It was “a truly great year”.", "", "quotation"),
        ("23.6", "Acme, Sales ($ millions)", "wrong scale"),
        ("$23.6bn", "Sales, FY2021", "not 2021"),
    ],
)
def test_a_statement_may_add_no_figure_or_reference(text, label, reason):
    assert reason in checked(text, label).reason


def test_a_statement_needs_known_claims():
    assert "no claim" in checked("Sales rose.", claims=()).reason
    assert "c9 is not a claim" in checked("Sales rose.", claims=("c1", "c9")).reason


@pytest.mark.parametrize(
    "text",
    [
        "Q3 and FY2022 in the 10-K, 2019–2023, 2021/22, as of December 31, 2022",
        "sq_001: the top 3 risks, the 53rd week and a 53-week year",
        "What were the sales of store 3? See part 2 of the plan, Tier 1, over the last 5 years",
        "Boeing 737 output, a 90-day trial, the S&P 500, COVID-19, 5G, 3M and Amazon.com",
        "Sales of $23.6 billion, up 44%",
        "Earnings per Share, e.g. in the U.S., and/or Node.js",
        "acme sales 2022; Umsatz im 3. Quartal; 2022年12月期の第3四半期",
    ],
)
def test_ordinary_text_is_left_whole(text):
    assert redactor([SALES.text])(text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Sales of $987 million, not 1,150 or 150", "Sales of […], not […] or 150"),
        ("Why 7% left, and the count was 7.", "Why […] left, and the count was […]."),
        ("See https://example.org/2022/77?x=9, or acme.pdf, page 4.", "See […], or […], […]."),
        ("It leads, according to Gartner Group.", "It leads, according to […]."),
        ("Why 987 crates? Sales Reach 987 Crates", "Why […] crates? Sales Reach […] Crates"),
        ("売上高は９８７億円", "売上高は[…]"),
    ],
)
def test_what_nothing_holds_is_blanked(text, left):
    assert redactor([SALES.text])(text) == left


def test_a_figure_knows_its_place_in_the_sentence():
    text = "In 2022 the 10-K gave −5.3%, $23.6 billion and ２３６億円."

    assert [text[figure.start : figure.end] for figure in figures(text)] == ["−5.3%", "$23.6 billion", "２３６億円"]
