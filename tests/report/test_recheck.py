"""A saved report against sources that have changed, and against edits to itself."""

import hashlib

import pytest
from sample_files import pdf

import vmao
from vmao.grounding.calculate.calculations import calculations
from vmao.grounding.claims import ground
from vmao.report.recheck import recheck
from vmao.schema.artifacts import Chart, Point
from vmao.schema.evidence import Citation, Evidence, Statement, derive_evidence
from vmao.schema.submissions import DraftClaim
from vmao.sources.documents.library import Library

SALES = "(In millions)\nYear 2022 2021\nSales 23,601 16,434\n"


@pytest.fixture
def room(tmp_path):
    (folder := tmp_path / "room").mkdir()
    (folder / "sales.txt").write_text(SALES)
    (folder / "orders.csv").write_text("region,crates\nNorth,150\nSouth,250\n")
    return folder


@pytest.fixture(scope="module")
def sales_page(tmp_path_factory):
    (file := tmp_path_factory.mktemp("sales") / "sales.txt").write_text(SALES)
    (page,) = Library(vmao.Settings(docs=[file], home=file.parent / "home", search="keyword")).read("sales.txt")
    return page


@pytest.fixture
def report(room, sales_page):
    """Five claims: quoted, inferred from that, calculated, from SQL and from the web."""
    page = sales_page.but(folder=str(room))
    place = {"folder": str(room), "hash": hashlib.sha256((room / "orders.csv").read_bytes()).hexdigest()}
    rows = Evidence(kind="query", source="orders.csv", expression="SELECT sum(crates)", text="total\n400", **place)
    web = Evidence(source="https://example.org", url="https://example.org", text="It has 37 stores.")
    row = Citation(id=page.id, quote="Sales 23,601 16,434")
    (change,) = calculations("change = 23601 - 16434", [row], {page.id: page})
    shown = {item.id: item for item in (page, rows, web, change)}

    def claim(text, citation):
        made = ground(DraftClaim(text=text, citations=[citation]), shown)
        return shown.setdefault(made.id, made)

    claims = [
        quoted := claim("Sales were $23.6 billion in 2022.", row),
        claim("So sales passed $23.6 billion.", Citation(id=quoted.id)),
        claim("Sales rose $7.2 billion.", Citation(id=change.id)),
        claim("It sold 400 crates.", Citation(id=rows.id, quote="400")),
        claim("It has 37 stores.", Citation(id=web.id, quote="37 stores")),
    ]
    return vmao.Report(
        run_id="r",
        query="Sales?",
        engine="model",
        status="complete",
        stop_reason="ready",
        title="Sales",
        summary=[Statement(text="Sales were $24 billion.", claims=[quoted.id])],
        claims=claims,
        evidence=[page, rows, web, change],
    )


def failures(report, docs=()):
    return {n: result.reason for n, result in enumerate(recheck(report, vmao.Settings(), docs)) if not result.ok}


def test_an_untouched_report_holds_and_says_what_was_not_read_again(report):
    results = recheck(report, vmao.Settings())

    assert [result.ok for result in results] == [True] * 5
    assert [bool(result.note) for result in results] == [False, False, False, True, True]
    assert "stored text" in results[4].note


def test_an_unchanged_file_that_an_earlier_version_read_otherwise_is_checked_against_its_stored_text(report, room):
    page = derive_evidence(report.evidence[0], text="(In millions)\n2022 2021\nTurnover 23,601 16,434")
    said = DraftClaim(text="It was $23.6 billion.", citations=[Citation(id=page.id, quote="Turnover 23,601")])
    report = report.model_copy(update={"summary": [], "claims": [ground(said, {page.id: page})], "evidence": [page]})
    earlier = report.model_copy(update={"evidence": [page.but(reader=1)]})

    assert list(failures(report)) == [0]
    assert failures(earlier) == {}
    (room / "sales.txt").write_text(f"{SALES}More.")
    assert list(failures(earlier)) == [0]


def test_a_changed_figure_fails_its_claim_and_all_that_rest_on_it(report, room):
    (room / "sales.txt").write_text(SALES.replace("23,601", "23,701"))

    failed = failures(report)

    assert list(failed) == [0, 1, 2]
    assert "no longer in sales.txt" in failed[0]
    assert f"rests on {report.claims[0].id}" in failed[1]


@pytest.mark.parametrize(
    ("old", "new", "failing"), [("millions", "thousands", [0, 1, 2]), ("2022 2021", "2023 2022", [0, 1])]
)
def test_a_quote_that_stands_under_another_unit_or_year_fails(report, room, old, new, failing):
    (room / "sales.txt").write_text(SALES.replace(old, new))

    assert list(failures(report)) == failing


def test_a_changed_file_in_which_the_quote_stands_still_holds(report, room):
    (room / "sales.txt").write_text(f"{SALES}More was written later.\n")

    assert failures(report) == {}
    assert "has changed" in recheck(report, vmao.Settings())[0].note


def test_a_quote_that_has_moved_to_another_page_fails(report, room):
    (room / "fees.pdf").write_bytes(pdf("Fees were 40 crates.", "Notes"))
    page, _ = Library(vmao.Settings(docs=[room])).read("fees.pdf")
    claim = ground(DraftClaim(text=page.text, citations=[Citation(id=page.id, quote=page.text)]), {page.id: page})
    report = report.model_copy(update={"summary": [], "claims": [claim], "evidence": [page]})
    (room / "fees.pdf").write_bytes(pdf("Notes", "Fees were 40 crates."))

    assert "no longer in fees.pdf, page 1" in failures(report)[0]


def test_a_changed_table_fails_what_was_computed_from_it(report, room):
    (room / "orders.csv").write_text("region,crates\nNorth,151\nSouth,250\n")

    assert list(failures(report)) == [3]


def test_moved_files_are_missing_until_their_place_is_given(report, room, tmp_path):
    moved = room.rename(tmp_path / "moved")

    assert ["--docs" in reason for reason in failures(report).values()] == [True] * 4
    assert failures(report, [moved]) == {}
    assert failures(report, list(moved.iterdir())) == {}
    with pytest.raises(vmao.VmaoError, match="no file or folder"):
        failures(report, [room])


def test_a_file_that_can_no_longer_be_read_fails_its_claims(report, room):
    (room / "sales.txt").write_text("")

    assert list(failures(report)) == [0, 1, 2]


@pytest.mark.parametrize(
    ("old", "new", "failing", "reason"),
    [
        ("Sales were $23.6", "Sales were $25.6", [0, 1, 5], "$25.6 billion is not in"),
        ("Sales rose", "Sales fell", [2], "edited"),
        ("$24 billion", "$25 billion", [5], "$25 billion is not in"),
        ("change = 7167", "change = 7168", [2], "edited"),
        ('It has 37 stores.","folder', 'It never had 37 stores.","folder', [4], "edited"),
        ('"title":"Sales"', '"title":"Sales of $99 billion"', [5], "no claim has"),
    ],
)
def test_an_edited_report_fails_where_it_was_edited(report, old, new, failing, reason):
    failed = failures(vmao.Report.model_validate_json(report.model_dump_json().replace(old, new)))

    assert list(failed) == failing
    assert reason in failed[failing[0]]


def test_evidence_that_was_taken_out_fails_its_claim(report):
    assert "not in the report" in failures(report.model_copy(update={"evidence": report.evidence[:-1]}))[2]


@pytest.mark.parametrize(("y", "failing"), [(23.6e9, []), (25e9, [5])])
def test_a_charts_point_must_be_in_what_it_cites(report, y, failing):
    chart = Chart(title="Sales", kind="bar", points=[Point(x="2022", y=y, cites=report.claims[0].id)])

    assert list(failures(report.model_copy(update={"charts": [chart]}))) == failing
