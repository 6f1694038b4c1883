import json
import stat

import pytest
from bedrock import Error, call, quote_best_line, sub_question

import vmao
from vmao.agents.calls.transcript import delete_transcript, read_transcript, transcript_path

QUERY = "What were the sales of region 3?"


def lines(run_id):
    return [json.loads(line) for line in transcript_path(vmao.Settings(), run_id).read_text().splitlines()]


def test_nothing_is_kept_unless_asked_for(bedrock, docs):
    vmao.ask(QUERY, docs=[docs], run_id="quiet")

    assert not (vmao.Settings().home / "transcripts").exists()
    with pytest.raises(vmao.VmaoError, match="VMAO_TRANSCRIPT"):
        read_transcript(vmao.Settings(), "quiet")


def test_each_call_of_parallel_workers_is_one_private_line(bedrock, docs):
    bedrock.plans(*(sub_question(n) for n in range(1, 9)))

    vmao.ask(QUERY, docs=[docs], run_id="kept", transcript=True)

    path = vmao.Settings().home / "transcripts" / "kept.jsonl"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert [line["phase"] for line in lines("kept")] == ["plan", *["execute"] * 8, "verify", *["synthesize"] * 2]
    assert {line["task"] for line in lines("kept")[1:9]} == {f"sq_{n:03}" for n in range(1, 9)}
    delete_transcript(vmao.Settings(), "kept")
    delete_transcript(vmao.Settings(), "kept")
    assert not path.exists()


def test_a_message_is_written_once_however_often_it_is_sent(bedrock, docs):
    bedrock.on["answer"] = lambda r: call("calculate", expression="1") if r.turn < 6 else quote_best_line(r)

    vmao.ask(QUERY, docs=[docs], run_id="long", transcript=True)

    turns = [line for line in lines("long") if line["task"]]
    assert [[m["number"] for m in line["messages"]] for line in turns] == [[0, 1], [3], [5], [7], [9], [11], [13]]
    assert ["tools" in line for line in turns] == [True] + [False] * 6


def test_a_person_reads_requests_replies_and_failures_with_no_secret_or_control_code(bedrock, docs):
    secrets = "dummy-secret-key and token-of-a-setting and postgresql://ann:hunter2@db"
    (docs / "region_3.txt").write_text(f"The sales of region 3 were 350 crates.\nThe keys are {secrets}.")
    failure = Error(500, message="A gear slipped \x1b[2J.")
    bedrock.on["answer"] = lambda r: failure if "sonnet" in r.model else quote_best_line(r)

    vmao.ask(QUERY, docs=[docs], run_id="told", transcript=True, tools_token="token-of-a-setting")
    path = transcript_path(vmao.Settings(), "told")
    path.write_text(path.read_text() + '{"conversation": "torn')
    text = read_transcript(vmao.Settings(), "told")

    for said in (
        "=== execute sq_001: global.anthropic.claude-haiku-5-5",
        "A gear slipped",
        "submit_answer {",
        "damaged",
    ):
        assert said in text
    assert "The keys are [secret] and [secret] and postgresql://[secret]@db" in text
    assert not [word for word in ("dummy-secret", "of-a-setting", "hunter2", "\x1b") if word in text + path.read_text()]


@pytest.mark.parametrize("run_id", ["../../up", "/root", "..", "a\\b\0"])
def test_no_run_id_leads_out_of_the_folder(run_id):
    assert transcript_path(vmao.Settings(), run_id).resolve().parent == vmao.Settings().home / "transcripts"


def test_a_transcript_that_cannot_be_written_costs_a_warning_and_not_the_run(bedrock, docs):
    vmao.Settings().home.mkdir()
    (vmao.Settings().home / "transcripts").write_text("")

    report = vmao.ask(QUERY, docs=[docs], transcript=True)

    assert (report.status, ["transcript is incomplete" in w for w in report.warnings]) == ("complete", [True])


def test_the_terminal_keeps_shows_and_deletes_a_transcript(bedrock, docs, cli):
    cli("ask", QUERY, "--docs", docs, "--run-id", "kept", "--transcript")

    shown = cli("show", "ke", "--transcript")
    cli("runs", "--delete", "kept")

    assert (shown.returncode, "submit_answer" in shown.stdout, "350 crates" in shown.stdout) == (0, True, True)
    assert not transcript_path(vmao.Settings(), "kept").exists()
