"""What a release stored opens in every later one. Add a folder for a new format, and never regenerate one."""

import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest
from pydantic import SecretStr
from saved_reports import holds

import vmao

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.fixture(autouse=True)
def stored_runs(tmp_path):
    (tmp_path / "home").mkdir()
    shutil.copy(FORMAT_1 / "runs.sqlite", tmp_path / "home")


def test_a_report_opens_whole_and_its_claims_still_hold(cli, docs):
    report = vmao.Report.load(FORMAT_1 / "report.json")

    assert holds(report.model_dump(mode="json"), json.loads((FORMAT_1 / "report.json").read_text()))
    assert "Together they sold 400 crates." in report.to_markdown()
    assert cli("check", FORMAT_1 / "report.json", "--docs", docs).returncode == 0


def test_a_finished_run_gives_its_report_and_can_be_followed_up(bedrock, docs):
    assert vmao.resume("finished") == vmao.Report.load(FORMAT_1 / "report.json")

    vmao.ask("And the sales of region 4?", follow_up="finished", docs=[docs])

    assert "Together they sold 400 crates." in bedrock.requests[0].claims.values()


def test_a_run_stopped_mid_wave_goes_on_from_there(bedrock, docs):
    report = vmao.resume("stopped", docs=[docs])

    assert [claim.text[-11:] for claim in report.claims] == ["150 crates.", "250 crates."]
    assert [request.task for request in bedrock.asked("answer")] == ["sq_002"]


def test_a_plan_that_waits_can_be_accepted(bedrock, docs):
    assert vmao.resume("waiting", reply="accept", docs=[docs]).status == "complete"
    assert not bedrock.asked("plan")


def test_a_report_with_every_kind_of_content_opens_whole():
    path = FORMAT_1 / "every_kind.json"

    assert holds(vmao.Report.load(path).model_dump(mode="json"), json.loads(path.read_text(encoding="utf-8")))


def test_a_settings_file_with_every_key_means_what_it_did(monkeypatch):
    for name in [name for name in os.environ if name.startswith("VMAO_")]:
        monkeypatch.delenv(name)
    saved = tomllib.loads((FORMAT_1 / "vmao.toml").read_text())
    saved |= {"docs": [str(FORMAT_1 / "filings")], "home": str(FORMAT_1 / "home")}
    saved["agents"]["legal"]["worker"] = str(json.loads)

    read = vmao.Settings(config=FORMAT_1 / "vmao.toml").model_dump()

    def plain(value):
        return value.get_secret_value() if isinstance(value, SecretStr) else str(value)

    assert holds(json.loads(json.dumps(read, default=plain)), saved)


@pytest.mark.slow
def test_a_study_is_scored_again_with_no_new_answer(bedrock, cli, docs):
    shutil.copytree(FORMAT_1 / "study", "study")
    options = ["--docs", docs, "--out", "study", "--methods", "vmao", "--no-judge", "--json"]

    (row,) = json.loads(cli("eval", FORMAT_1 / "questions.jsonl", *options).stdout)["rows"]

    assert (row["scores"]["facts"], row["scores"]["completeness"], bedrock.requests) == (1, 5, [])
