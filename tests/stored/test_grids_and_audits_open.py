"""The grids, audits and sign-offs that 0.2.0 stored open in every later release. Never regenerate `format_1/deal`."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from openpyxl import load_workbook
from sample_leases import lease, read_leases
from sample_memos import verdicts
from saved_reports import holds

import vmao
from vmao.runs import column_sets
from vmao.runs.databases import open_runs
from vmao.runs.signoffs import RunReview
from vmao.runs.source_sets import SourceSets

DEAL = Path(__file__).with_name("format_1") / "deal"
KINDS = {"grid": "leases", "audit": "filings", "question": "leases"}


@pytest.fixture(autouse=True)
def stored_deal(tmp_path):
    shutil.copytree(DEAL, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("vmao.toml"))


@pytest.mark.parametrize(("kind", "sources"), KINDS.items())
def test_a_report_opens_whole_from_its_file_and_its_run_and_still_holds(cli, kind, sources):
    report = vmao.Report.load(f"{kind}.json")

    assert holds(report.model_dump(mode="json"), json.loads(Path(f"{kind}.json").read_bytes()))
    assert vmao.resume(kind) == report
    assert cli("check", f"{kind}.json", "--docs", sources).returncode == 0


@pytest.mark.parametrize(
    ("kind", "signed"),
    [
        ("grid", {"$1,000": ("flagged", "$2,000"), "$1,001": ("ok", None)}),
        ("audit", {"$1,240 million": ("ok", None), "$141 million": ("flagged", "$121 million")}),
        ("question", {"$3,003": ("ok", None)}),
    ],
)
def test_each_signoff_still_names_its_figure(kind, signed):
    with open_runs(vmao.Settings()) as runs:
        texts = {figure.id: figure.text for figure in RunReview(runs.unsigned_report(kind)).figures}
        signoffs = runs.signoffs(kind).latest()

    assert {texts[signoff.target]: (signoff.state, signoff.corrected) for signoff in signoffs} == signed


def test_a_cell_keeps_its_earlier_signoffs_and_one_that_was_taken_back():
    with open_runs(vmao.Settings()) as runs:
        logs = runs.signoffs("grid").by_target().values()

    names = [[signoff and signoff.name for signoff in log] for log in logs]
    assert names == [["Analyst", "Reviewer"], ["Analyst"], ["Analyst", None]]


def test_a_grids_workbook_shows_its_correction():
    book = load_workbook(vmao.resume("grid").save("leases.xlsx"), data_only=True)

    assert {2_000, 24_000} <= {value for sheet in book for row in sheet.values for value in row}


def test_a_grid_is_refreshed_for_the_one_changed_file_and_keeps_the_other_signoffs(bedrock):
    bedrock.on["cells"] = read_leases
    Path("leases/lease_1.txt").write_text(lease(7))

    report = vmao.grid(start_from="grid", docs=["leases"])

    assert [request.task for request in bedrock.asked("cells")] == ["row_0002"]
    assert [row.cells[1].value for row in report.grid.rows] == [1_000, 1_007, 1_002]
    assert [signoff.corrected for signoff in report.signoffs] == ["$2,000"]


def test_a_stopped_grid_fills_only_the_row_that_was_left(bedrock):
    bedrock.on["cells"] = read_leases

    report = vmao.resume("stopped_grid", docs=["leases"])

    assert [row.cells[0].value for row in report.grid.rows] == [1_000, 1_001, 1_002]
    assert [request.task for request in bedrock.asked("cells")] == ["row_0003"]


def test_a_stopped_audit_keeps_what_code_settled_and_asks_only_for_the_rest(bedrock):
    report = vmao.resume("stopped_audit", docs=["filings"])

    assert verdicts(report)[:3] == [
        ("$1,240 million", "confirmed"),
        ("12.7%", "calculated"),
        ("$141 million", "differs", "$121 million"),
    ]
    assert {column for request in bedrock.asked("cells") for column in request.columns} == {"Figure 4: $119 million"}


def test_the_apps_sources_and_columns_are_still_there():
    [sources] = SourceSets(vmao.Settings()).all()
    [columns] = [each for each in column_sets.saved(vmao.Settings()) if each.own]

    assert (sources.name, (sources.docs[0] / "2021/lease_0.txt").read_text()) == ("Ohio leases", lease(0))
    assert (columns.name, [(c.name, c.type, c.question, c.formula) for c in columns.columns]) == (
        "Lease terms",
        [
            ("Governing law", "text", "", ""),
            ("Monthly rent", "money", "", ""),
            ("Pets allowed", "yes/no", "May the tenant keep pets, such as a dog?", ""),
            ("Yearly rent", "money", "", "[Monthly rent] * 12"),
        ],
    )


def test_the_newer_settings_mean_what_they_did():
    read = vmao.Settings(config=DEAL / "vmao.toml").model_dump(mode="json")

    assert holds(read, tomllib.loads((DEAL / "vmao.toml").read_text()))
