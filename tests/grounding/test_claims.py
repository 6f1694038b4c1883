"""A worker's claim, over all that it may cite."""

import pytest

from vmao.grounding.calculate.calculations import calculations
from vmao.grounding.claims import ground
from vmao.schema.evidence import Citation, Claim, Evidence, Rejection
from vmao.schema.submissions import DraftClaim

ROW = Evidence(
    source="BESTBUY_2022.pdf", heading="Sales (in millions)", text="Item | 2022 | 2021\nSales | 23,601 | 16,434"
)


def submit(text, *cited, **options):
    citations = [Citation(id=item.id, quote=item.text if isinstance(item, Evidence) else "") for item in cited]
    shown = {item.id: item for item in (*cited, *options.pop("also", ()))}
    return ground(DraftClaim(text=text, citations=citations), shown, **options)


def test_a_claim_stores_the_sources_span_and_reads_the_unit_from_the_heading():
    draft = DraftClaim(text="Sales were $23.6 billion.", citations=[Citation(id=ROW.id, quote="sales 23,601")])

    claim = ground(draft, {ROW.id: ROW})

    assert (claim.kind, claim.citations[0].quote) == ("quoted", "Sales | 23,601")
    assert "wrong scale" in submit("Sales were $23.6 million.", ROW).reason


@pytest.mark.parametrize(
    ("citations", "reason"),
    [
        ([], "cites nothing"),
        ([Citation(id="e0badbad0", quote="Sales")], "not an id that you were shown"),
        ([Citation(id=ROW.id)], "has no quote"),
        ([Citation(id=ROW.id, quote="Profit")], "quote is not in"),
    ],
)
def test_a_bad_citation_is_refused(citations, reason):
    assert reason in ground(DraftClaim(text="It sells.", citations=citations), {ROW.id: ROW}).reason


def test_an_inferred_claim_may_round_its_claims_figures_but_not_rescale_or_redate_them():
    first = submit("Sales were $23,601 million in 2022.", ROW)

    assert submit("So 2022 sales were $23.6 billion.", first).kind == "inferred"
    assert "wrong scale" in submit("So sales were $23,601 billion.", first).reason
    assert "for 2022, not 2021" in submit("So 2021 sales were $23.6 billion.", first).reason
    assert "not in the claims cited" in submit("Sales were $16,434 million.", first).reason


def test_a_figure_from_reasoning_stays_reasoned_however_it_is_passed_on():
    guess = submit("Sales may be 987.", may_reason=True)
    (double,) = calculations("double = 987 * 2", [Citation(id=guess.id)], {guess.id: guess})

    passed_on = [
        submit("Sales are 987.", guess),
        submit("Sales are 987, not 23,601.", guess, ROW),
        submit("Twice that is 1,974.", double, also=[guess]),
    ]

    assert [claim.kind for claim in (guess, *passed_on)] == ["reasoned"] * 4
    assert "link" in submit("See https://example.org/proof.", may_reason=True).reason


def test_a_figure_in_the_query_counts_only_if_the_users_words_are_cited():
    query = "Did sales pass the target of $30 billion?"
    words = Evidence(kind="user", source="the question", text=query)
    text = "Sales of $23.6 billion missed the $30 billion target."

    assert isinstance(submit(text, ROW, query=query), Rejection)
    assert isinstance(submit(text, ROW, words, query=query), Claim)


def test_a_link_typed_into_code_is_no_evidence_even_after_one_that_a_source_holds():
    page = Evidence(source="a.txt", text="Its site is https://example.org/a.")
    output = Evidence(
        kind="python", source="t.csv", expression="print('https://example.org/b')", text="https://example.org/b"
    )

    assert isinstance(submit("See https://example.org/a.", page, output), Claim)
    assert isinstance(submit("See https://example.org/a and https://example.org/b.", page, output), Rejection)


def test_a_source_may_be_named_if_the_evidence_is_from_it_but_its_file_may_not():
    assert isinstance(submit("According to Best Buy, sales rose.", ROW), Claim)
    assert "file name" in submit("BESTBUY_2022.pdf says that sales rose.", ROW).reason
    assert "Gartner" in submit("According to Gartner, sales rose.", ROW, query="What does Gartner say?").reason


@pytest.mark.parametrize(
    ("kind", "code", "output", "text", "ok"),
    [
        ("query", "SELECT avg(churned) FROM t", "rate\n0.1534", "Churn was 15.3%.", True),
        ("query", "SELECT round(100.0 * avg(c), 2) FROM t", "rate\n15.34", "Churn was 15.3%.", True),
        ("query", "SELECT count(*) FROM t WHERE x > 5000 LIMIT 5", "n\n5", "5 orders were above $5,000.", True),
        ("query", "SELECT count(*) FROM t WHERE x > 5000", "n\n5", "Sales were $5,000.", False),
        ("query", "SELECT id, x FROM t WHERE id = 4711", "id | x\n4711 | 17", "It sold 17 to 4711.", True),
        ("query", "SELECT 987.6 AS sales FROM t", "sales\n987.6", "Sales were $987.6 million.", False),
        ("query", "SELECT 'sales of 9,876' FROM t", "sales of 9,876", "sales of 9,876", False),
        ("query", "SELECT avg(x) FROM t", "mean\n3.935", "The mean was 3935.", False),
        ("python", "x = 9_876\nprint(x)", "9876", "Sales were 9,876.", False),
        ("python", "print(f'{0.153:.1%}')", "15.3%", "Churn was 15.3%.", False),
        ("python", "print('https://example.org/a')", "https://example.org/a", "See https://example.org/a.", False),
        ("python", "print(df.x.std())", "1.5e-05", "It varies by 0.000015.", True),
    ],
)
def test_a_number_typed_into_code_is_no_evidence(kind, code, output, text, ok):
    outcome = submit(text, Evidence(kind=kind, source="t.csv", expression=code, text=output))

    assert getattr(outcome, "kind", None) == ("calculated" if ok else None)
