"""What holds for every figure, however it is written."""

from decimal import Decimal

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import vmao
from vmao.grounding.parse.figures import figures
from vmao.grounding.parse.quotes import find_quote
from vmao.grounding.prose import redactor

WIDE = {ord(c): ord(c) + 0xFEE0 for c in "0123456789,."}


def german(number):
    return number.translate(str.maketrans(",.", ".,"))


FORMS = [
    lambda millions: f"The sales were ${millions:,f} million.",
    lambda millions: f"The sales were USD {millions:f}m.",
    lambda millions: f"The sales were ${millions.scaleb(-3):,f} billion.",
    lambda millions: f"The sales were US${millions.scaleb(-3):f}bn.",
    lambda millions: f"The sales were {millions.scaleb(6):,f} dollars.",
    lambda millions: f"The sales were ${millions:,f} million.".replace(",", "'"),
    lambda millions: f"Der Umsatz betrug {german(f'{millions:,f}')} Mio. $.",
    lambda millions: f"Der Umsatz betrug {german(f'{millions.scaleb(-3):,f}')} Mrd. USD.",
    lambda millions: f"Les ventes du groupe: {german(f'{millions:,f}').replace('.', ' ')} millions $.",
    lambda millions: f"Der Umsatz betrug {german(f'{millions:,f}').replace('.', chr(0x202F))} Millionen Dollar.",
    lambda millions: f"売上高は{millions:,f}百万ドルでした。",
    lambda millions: f"売上高は{millions.scaleb(-2):,f}億ドルでした。".translate(WIDE),
]
TABLES = [
    lambda millions: f"(In millions)\nSales $ {millions:,f}",
    lambda millions: f"Sales | ({millions:,f})\n(a) Dollars in millions.",
    lambda millions: f"$'000\nSales {millions.scaleb(3):,f}",
    lambda millions: f"in Mio. USD\nUmsatz {german(f'{millions:,f}')}",
]
RATES = [
    lambda rate: f"The rate was {rate:f}%.",
    lambda rate: f"The rate was ({rate:f}) %.",
    lambda rate: f"The rate was {rate:f} per cent.",
    lambda rate: f"The rate was {rate.scaleb(2):,f} basis points.",
    lambda rate: f"Die Quote betrug {german(f'{rate:f}')} Prozent.",
    lambda rate: f"比率は{rate:f}％でした。".translate(WIDE),
]


@st.composite
def twins(draw):
    """A number, and the same with one significant digit changed."""
    digits = str(draw(st.integers(1, 10**7)))
    at, other = draw(st.integers(0, len(digits) - 1)), draw(st.sampled_from("123456789"))
    assume(other != digits[at] and digits[-1] != "0")
    places = -draw(st.integers(0, 2))
    return Decimal(digits).scaleb(places), Decimal(digits[:at] + other + digits[at + 1 :]).scaleb(places)


@settings(max_examples=400)
@given(twins(), st.sampled_from(FORMS), st.sampled_from(FORMS + TABLES))
def test_an_amount_is_accepted_in_any_form_and_refused_with_a_digit_changed(pair, said, printed):
    true, false = pair

    assert vmao.check_claim(said(true), passage=printed(true)).reason == ""
    assert not vmao.check_claim(said(false), passage=printed(true)).ok


@given(twins(), st.sampled_from(RATES), st.sampled_from(RATES))
def test_a_rate_is_accepted_in_any_form_and_refused_with_a_digit_changed(pair, said, printed):
    true, false = pair

    assert vmao.check_claim(said(true), passage=printed(true)).reason == ""
    assert not vmao.check_claim(said(false), passage=printed(true)).ok


@given(st.integers(1_000, 10**7), st.integers(0, 2), st.sampled_from([-1, 1]))
def test_a_figure_may_be_rounded_to_the_nearest_and_no_further(millions, places, away):
    step = Decimal(1).scaleb(-places)
    nearest = Decimal(millions).scaleb(-3).quantize(step)
    further = nearest + away * step
    assume(abs(further * 1000 - millions) > step * 500 and further % 10)
    passage = f"(In millions)\nSales ${millions:,}"

    assert vmao.check_claim(f"The sales were ${nearest:,} billion.", passage=passage).ok
    assert not vmao.check_claim(f"The sales were ${further:,} billion.", passage=passage).ok


PIECES = (
    "0 1 12 2022 999 , . ' - − ( ) % $ € | / : e E m k K 万 億 千 五 ５ ٣ ² ſ İ ß \u212a million Mio. ½"
    " two May FY to in"
)
NOISE = st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "\xa0", "\t"]), max_size=25).map("".join)


@settings(max_examples=400)
@given(NOISE, NOISE, NOISE)
def test_any_text_gets_an_answer_and_a_claim_that_is_its_quote_passes(claim, passage, expression):
    for check in (vmao.check_claim(claim, passage, expression=expression), vmao.check_claim(claim, passage)):
        assert check.ok == (not check.reason)
        assert not (check.ok and any(figure.fails for figure in check.figures))
        assert all(claim.startswith(figure.text, figure.start) for figure in check.figures)
    assert vmao.check_claim(f"x {claim}", passage=f"{passage}\nx {claim}", quote=f"x {claim}").ok
    assert (find_quote(claim, passage) or "") in passage
    assert all(len(claim[figure.start : figure.end]) == len(figure.text) > 0 for figure in figures(claim))
    assert redactor([claim])(claim) == claim
