"""What leaves with a report that is sent to a colleague or a client."""

import re

import pytest
from sample_grids import COLUMNS, grid_report, stated
from saved_reports import everything_in
from typer.testing import CliRunner

import vmao
from vmao.cli.app import app
from vmao.report.redaction import redacted
from vmao.schema.warning_forms import WarningForm


@pytest.mark.parametrize("ending", ["html", "docx", "pdf", "xlsx"])
def test_a_format_for_people_holds_no_path_and_no_uncited_files_name(report, tmp_path, ending):
    text = everything_in(report.save(tmp_path / f"r.{ending}"))

    assert re.findall(r"data(?: |%20)room|file:|Falcon|draft \(2\)", text) == []
    assert "it is encrypted" in text
    assert "filings/annual.pdf" in text


@pytest.mark.parametrize("ending", ["json", "csv"])
def test_a_format_for_programs_keeps_its_paths(report, tmp_path, ending):
    assert re.search("data( |%20)room", everything_in(report.save(tmp_path / f"r.{ending}")))


@pytest.mark.parametrize("ending", ["md", "html", "docx", "pdf", "xlsx", "csv", "json"])
def test_a_clients_copy_has_no_path_plan_search_cost_id_or_unquoted_text(report, tmp_path, ending):
    text = everything_in(report.save(tmp_path / f"r.{ending}", client=True))

    private = ["data room", "data%20room", "filings/", "Falcon", "sq_001", "the debts", "covenants", "$0.31", "0.3127"]
    private += ["48,211", "48211", report.run_id, "876,560", "opened in May", "South"]
    assert [part for part in (*private, *(i.id for i in (*report.claims, *report.evidence))) if part in text] == []
    assert "annual.pdf" in text
    assert "2,213,556" in text or "2213556" in text


def test_a_clients_json_still_opens_as_a_report_with_its_quotes(report, tmp_path):
    copy = vmao.Report.load(report.save(tmp_path / "r.json", client=True))

    assert "> Total current liabilities 2,213,556 2,494,435" in copy.to_markdown()


def test_a_clients_grid_has_no_searches(tmp_path):
    texts = [everything_in(grid_report().save(tmp_path / "r.html", client=client)) for client in (False, True)]

    assert ["net earnings" in text for text in texts] == [True, False]


@pytest.mark.parametrize(
    ("warning", "sent"),
    [
        ("/srv/Deal Room/Target Co can't be read: Permission denied.", "A file that this report doesn't cite can't be"),
        ("NOTES can't be read: it is empty.", "A file that this report doesn't cite can't be read: it is empty."),
        ("Each of 25 files (a b.pdf, c.pdf, …) can't be read: it is empty.", "Each of 25 files can't be read: it is"),
        ("Each of 25 files can't be read: it is empty.", "Each of 25 files can't be read: it is empty."),
        (
            WarningForm.LINKS_SKIPPED.format(files="bid v2, x.pdf"),
            WarningForm.LINKS_SKIPPED.format(files="[some files]"),
        ),
        ("The tool failed on C:\\Users\\Jo Smith\\bid.xlsx twice.", "The tool failed on [a file] twice."),
        ("regions.csv was read only in part: row 9 is cut.", "regions.csv was read only in part"),
        ("https://example.org/a/b answered 1/2 of the time.", "https://example.org/a/b answered 1/2 of the time."),
    ],
)
def test_a_warning_is_sent_with_its_cause_and_without_what_it_names(report, warning, sent):
    assert sent in redacted(report.model_copy(update={"warnings": [warning]}), "colleague").warnings[0]


def test_a_formula_is_never_taken_for_a_path():
    columns = [*COLUMNS[:2], {"name": "Odd", "formula": "[Revenue] /[Net income]/100"}]

    copy = redacted(grid_report(columns, {}), "client")

    assert copy.grid.columns[-1].formula == columns[-1]["formula"]


def test_a_flag_does_not_name_a_file_that_is_not_cited():
    rows = {"acme.pdf": [stated(5, flags=["later.pdf recast what acme.pdf gave."])]}

    (row,) = redacted(grid_report(COLUMNS[:1], rows), "colleague").grid.rows

    assert row.cells[0].flags == ("[a file] recast what acme.pdf gave.",)


def test_the_client_flag_applies_to_stdout_and_to_files(bedrock, docs, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    asked = run("ask", "What were the sales of region 3?", "--docs", docs, "--run-id", "alpha", "--client")
    shown = run("show", "alpha", "--client", "--json", "--out", "r.csv")

    for text in (asked, shown, everything_in(tmp_path / "r.csv")):
        assert ("350" in text, re.findall(f"alpha|sq_001|{docs}", text)) == (True, [])
    assert "sq_001" in run("show", "alpha")
