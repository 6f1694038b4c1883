"""What a text may say of all, none or a number of the files."""

import pytest

import vmao
from vmao.grounding.prose import check_statement
from vmao.schema.evidence import Citation, Claim, Statement, Tally


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("None of the other filings reports an impairment.", False),
        ("No other contract allows pets.", False),
        ("Only two of the 40 filings report an impairment.", False),
        ("All 40 filings report an impairment.", False),
        ("It is the only lease document with an impairment.", False),
        ("The remaining filings do not report an impairment.", False),
        ("No contract allows pets.", False),
        ("All contracts report an impairment.", False),
        ("The lease requires no filing with the county.", True),
        ("The filing reports an impairment.", True),
        ("The impairment covers all of the customer agreements.", True),
        ("The company did not file on time.", True),
    ],
)
def test_only_codes_count_may_speak_for_files_that_are_not_cited(text, holds):
    passage = "Of 40 units, two had an impairment, which covers its customer agreements."

    assert bool(vmao.check_claim(text, passage)) == holds


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("All of the contracts allow pets.", False),
        ("None of the files allow pets.", False),
        ("One of the 7 files allows pets.", False),
        ("Three of the 7 files allow pets.", True),
        ("4 of the 7 files don't mention pets.", True),
        ("None of the other files mention pets.", True),
    ],
)
def test_what_is_said_of_the_files_must_agree_with_the_count_that_it_cites(text, holds):
    told = "Of the 7 files, pets are allowed in 3, and not mentioned in 4."
    count = Claim(id="c1", kind="calculated", text=told, tally=Tally(files=7, yes=3, others=(4,)))
    retold = Claim(
        id="c2", kind="inferred", text="3 of the 7 files allow pets, and 4 are silent.", citations=[Citation(id="c1")]
    )

    checks = [
        check_statement(Statement(text=text, claims=[id_]), {"c1": count, "c2": retold}, query="")
        for id_ in ("c1", "c2")
    ]

    assert [check.ok for check in checks] == [holds, holds]
