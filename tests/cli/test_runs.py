"""`vmao ask`, `resume`, `runs` and `show`, against a scripted Bedrock."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pexpect
import pytest
from bedrock import Error, call, quote_best_line, sub_question, verdict
from typer.testing import CliRunner

from vmao import Report, Settings, VmaoError
from vmao.cli.app import app
from vmao.runs.databases import open_runs

VMAO = str(Path(sys.executable).with_name("vmao"))
QUESTION = "What were the sales of region 3?"


def run(*arguments, answers=""):
    """In this process, which spares each command its start-up."""
    return CliRunner().invoke(app, list(map(str, arguments)), input=answers, catch_exceptions=False)


@pytest.fixture
def ask(bedrock, docs):
    return lambda *flags, **keys: run("ask", QUESTION, "--docs", docs, "--run-id", "one", *flags, **keys)


def test_the_report_goes_to_stdout_and_its_files_and_plain_progress_to_stderr(ask):
    done = ask("--out", "r.json", "--out", "r.html")

    assert done.exit_code == 0
    assert done.stdout == Report.load("r.json").to_markdown()
    assert "350 crates" in Path("r.html").read_text(encoding="utf-8")
    assert done.stderr.startswith("Run one\n")
    assert "sq_001 complete 0.90" in done.stderr
    assert "\x1b" not in done.stderr


def test_each_flag_that_is_given_is_a_setting_of_the_run_and_the_rest_fall_to_the_environment(ask, monkeypatch):
    monkeypatch.setenv("VMAO_TRANSCRIPT", "true")
    limits = {"max_total_tokens": 90_000, "max_cost": 3, "max_iterations": 2, "max_concurrent": 4, "worker_timeout": 99}

    ask(*(f"--{key.replace('_', '-')}={value}" for key, value in limits.items()))

    with open_runs(Settings()) as runs:
        assert runs.get("one").settings.items() >= (limits | {"transcript": True}).items()


def test_a_partial_report_exits_0(ask, bedrock):
    bedrock.on["verdicts"] = lambda request: call("submit_verdicts", verdicts=[verdict("sq_001", 0.6)])

    done = ask("--json", "--max-iterations", 1)

    assert (done.exit_code, json.loads(done.stdout)["status"]) == (0, "partial")


def test_a_failed_report_is_still_written_and_exits_1(ask, bedrock):
    bedrock.on["answer"] = lambda request: call("submit_answer", claims=[])

    done = ask("--out", "r.json", "--max-iterations", 1)

    assert (done.exit_code, Report.load("r.json").status) == (1, "failed")
    assert len(bedrock.asked("answer")) == 1


@pytest.mark.parametrize(
    ("path", "message"), [("nowhere/r.html", "no folder nowhere"), ("r.rtf", r"\.docx"), ("folder.md", "directory")]
)
def test_an_output_that_cannot_be_written_is_refused_before_the_run(ask, bedrock, path, message):
    Path("folder.md").mkdir()

    with pytest.raises(VmaoError, match=message):
        ask("--out", path)

    assert bedrock.requests == []


def test_an_output_may_replace_a_report_among_the_sources_but_never_a_source(ask, bedrock, docs):
    (source := docs / "profile.md").write_text("Founded in 1990.")
    Path("link.md").symlink_to(source)
    assert ask("--out", docs / "r.md").exit_code == 0
    calls = len(bedrock.requests)

    asking = ("ask", QUESTION)
    for command in ((*asking, "--docs", docs), (*asking, "--follow-up", "one"), ("show", "one"), ("resume", "one")):
        for out in (source, "link.md"):
            with pytest.raises(VmaoError, match="one of the sources"):
                run(*command, "--out", out)

    assert (source.read_text(), len(bedrock.requests)) == ("Founded in 1990.", calls)
    assert run("show", "one", "--out", docs / "r.md").exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("closing", ["", ">&- 2>&-"])
def test_a_run_is_finished_and_saved_though_nobody_reads_its_output(bedrock, docs, closing):
    reader, writer = os.pipe()
    os.close(reader)
    command = ["sh", "-c", f'exec "$@" {closing}', "sh", VMAO, "ask", QUESTION, "--docs", docs, "--out", "r.json"]

    done = subprocess.run(command, stdout=writer, stderr=writer, timeout=90, check=False)
    os.close(writer)

    assert (done.returncode, Report.load("r.json").status) == (0, "complete")


def test_an_output_that_fails_after_the_run_loses_nothing(ask, bedrock):
    Path("gone").mkdir()
    bedrock.on["answer"] = lambda request: Path("gone").rmdir() or quote_best_line(request)

    done = ask("--out", "gone/r.md", "--out", "r.md")

    assert done.exit_code == 2
    assert done.stdout == Path("r.md").read_text(encoding="utf-8")
    assert "vmao show one --out" in done.stderr


def test_control_characters_reach_json_as_escapes_and_the_terminal_not_at_all(bedrock, docs):
    question = f"{QUESTION} \x1b]0;title\x07 \x9b2J \u202e 売上"

    done = run("ask", question, "--docs", docs, "--run-id", "one", "--json")

    assert json.loads(done.stdout)["query"] == question
    for text in (done.stdout, done.stderr, run("show", "one").stdout, run("runs").stdout, run("runs", "--json").stdout):
        assert "売上" in text
        assert not re.search("[\x1b\x07\x9b\u202e]", text)


def test_piped_answers_redirect_and_then_accept_a_plan(ask, bedrock):
    done = ask("--approve", answers="Use the audited figures\na\n")

    assert done.exit_code == 0
    assert "Use the audited figures" in bedrock.asked("plan")[1].text
    assert done.stderr.count("Plan for:") == 2


def test_a_plan_is_edited_in_the_users_editor(ask, monkeypatch):
    Path("editor.py").write_text(
        "import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace('n 3', 'n 7'))"
    )
    monkeypatch.setenv("VISUAL", f"{sys.executable} editor.py")

    assert "750 crates" in ask("--approve", answers="e\n").stdout


def test_an_unanswered_plan_waits_through_a_bad_edit_for_a_good_one(ask, bedrock):
    waiting = ask("--approve", "--json")

    assert (waiting.exit_code, bedrock.asked("answer")) == (2, [])
    assert "`vmao resume one` and --accept" in waiting.stderr
    assert json.loads(run("runs", "--json").stdout)[0]["status"] == "waiting"

    Path("plan.json").write_text(json.dumps([sub_question(1, after=[1])]))
    refused = run("resume", "one", "--edit", "plan.json")
    assert (refused.exit_code, "cycle" in refused.stderr) == (2, True)

    Path("plan.json").write_text(waiting.stdout.replace("region 3", "region 5"))
    assert "550 crates" in run("resume", "one", "--edit", "plan.json").stdout
    assert len(bedrock.asked("plan")) == 1
    with pytest.raises(VmaoError, match="no plan waits"):
        run("resume", "one", "--accept")


def test_lost_access_gives_the_way_to_resume(ask, bedrock):
    bedrock.on["answer"] = lambda request: Error(403, "ExpiredTokenException")

    stopped = ask("--out", "my report.md")

    assert stopped.exit_code == 2
    assert "`vmao resume one --out 'my report.md'`" in stopped.stderr
    bedrock.on["answer"] = quote_best_line
    assert json.loads(run("resume", "one", "--json").stdout)["status"] == "complete"


def test_each_command_takes_a_unique_start_of_an_id_and_prints_it_whole(ask):
    ask("--approve")

    assert run("resume", "o", "--accept").stderr.startswith("Run one\n")
    assert "350 crates" in run("show", "o").stdout
    assert run("runs", "--delete", "o", "--delete", "on").stderr.split().count("one") == 1


def test_verbose_logs_each_step_to_stderr_without_a_secret_and_only_when_asked(ask, bedrock, monkeypatch):
    monkeypatch.setenv("VMAO_TOOLS_TOKEN", "dummy-secret-token")

    done = ask("--verbose", "--json")

    assert json.loads(done.stdout)["status"] == "complete"
    assert re.findall(r"INFO vmao\.\S+ Run one: (\w+) took .* 1 model calls", done.stderr) == [
        "plan",
        "sq_001",
        "verify",
        "synthesize",
    ]
    assert "dummy-" not in done.stderr
    assert ["DEBUG vmao." in run(*flag, "runs").stderr for flag in (["--verbose"], [])] == [True, False]


def test_a_saved_run_is_shown_without_a_model_and_can_be_deleted(ask, bedrock):
    report, calls = ask().stdout, len(bedrock.requests)

    assert run("show", "one").stdout == report
    assert len(bedrock.requests) == calls
    with pytest.raises(VmaoError, match="no run 'two'"):
        run("runs", "--delete", "one", "--delete", "two")
    assert re.match(rf"one .* complete +{re.escape(QUESTION)}", run("runs").stdout)
    assert json.loads(run("runs", "--delete", "one", "--json").stdout) == []


@pytest.mark.slow
def test_ctrl_c_ends_a_blocked_run_and_resume_finishes_it(bedrock, docs):
    blocked = threading.Event()
    bedrock.on["answer"] = lambda request: blocked.set() or bedrock.hang()
    command = [VMAO, "ask", QUESTION, "--docs", docs, "--run-id", "one"]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert blocked.wait(90)
        process.send_signal(signal.SIGINT)
        _, told = process.communicate(timeout=20)

    assert process.returncode == 130
    assert "vmao resume one" in told
    bedrock.on["answer"] = quote_best_line
    assert "350 crates" in run("resume", "one").stdout
    assert len(bedrock.asked("plan")) == 1


@pytest.mark.slow
def test_a_terminal_shows_the_plan_live_and_gets_its_cursor_back(bedrock, docs):
    bedrock.plans(sub_question(1), sub_question(2, "Sales of [red]region 2[/nothing]?"))
    bedrock.on["verdicts"] = lambda r: call("submit_verdicts", verdicts=[verdict("sq_001"), verdict("sq_002", 0.55)])
    bedrock.on["answer"] = lambda request: bedrock.hang() if bedrock.asked("verdicts") else quote_best_line(request)
    arguments = ["ask", QUESTION, "--docs", str(docs), "--approve", "--max-cost", "2", "--verbose"]
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    terminal = pexpect.spawn(VMAO, arguments, env=environment, encoding="utf-8", timeout=90, dimensions=(30, 120))

    # The display's line is erased before a line of the log is printed.
    terminal.expect(r"\x1b\[2K\d\d:\d\d:\d\d INFO vmao\S+ Run \w+: plan took")
    terminal.expect_exact("[a]ccept")
    terminal.sendline("a")
    terminal.expect(r"complete +0\.90.*\[red\]region 2\[/nothing\]\? +retrying +0\.55 +2.*/1,000,000 tokens.*/\$2")
    terminal.sendintr()
    terminal.expect_exact("\x1b[?25h\r\nStopped.")
    terminal.expect(pexpect.EOF)

    assert terminal.wait() == 130


@pytest.mark.slow
def test_a_plan_that_is_taller_than_the_terminal_shows_what_is_running(bedrock, docs):
    bedrock.plans(*(sub_question(n) for n in range(1, 13)))
    bedrock.on["answer"] = lambda request: bedrock.hang() if request.task == "sq_012" else quote_best_line(request)
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
    arguments = ["ask", QUESTION, "--docs", str(docs)]

    with pexpect.spawn(VMAO, arguments, env=environment, encoding="utf-8", timeout=60, dimensions=(8, 120)) as terminal:
        assert terminal.expect(r"sq_012[^\n]*running[^\n]*\n[^\n]*Researching") == 0
