import vmao
from vmao.nodes.rules.reuse import reusable_claims
from vmao.schema.evidence import Citation, Claim, Statement
from vmao.sources.documents.library import Library


def test_a_follow_up_is_offered_no_claim_that_is_unreviewed_or_disputed_or_rests_on_one(docs):
    library = Library(vmao.Settings(docs=[docs]))
    (page,) = library.read("region_1.txt")

    def claim(id_, cites=page.id, reviewed=True):
        return Claim(id=id_, text=page.text, kind="quoted", reviewed=reviewed, citations=[Citation(id=cites)])

    last = vmao.Report(
        run_id="r",
        query="Sales?",
        engine="model",
        status="partial",
        stop_reason="ready",
        title="Sales",
        claims=[claim("sound"), claim("unreviewed", reviewed=False), claim("disputed"), claim("resting", "disputed")],
        contradictions=[Statement(text="The sources differ.", claims=["disputed"])],
        evidence=[page],
    )

    assert reusable_claims(last, library) == (last.claims[:1], {page.id: page})
