"""Failures over the real Bedrock wire, on a plan of six sub-questions."""

import json
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from bedrock import Error, Reply, accept_all, call, plan_one, quote_best_line, restate_claims, sub_question
from mcp_servers import reserved_port

import vmao
from vmao.tools.tool import ToolResult


@pytest.fixture(autouse=True)
def six(bedrock):
    bedrock.plans(*(sub_question(n) for n in range(1, 7)))


def third(bedrock, behaviour):
    """Only the third worker meets the failure."""
    bedrock.on["answer"] = lambda request: (request.task == "sq_003" and behaviour(request)) or quote_best_line(request)


def statuses(report):
    return [entry.status for entry in report.plan]


ALL_BUT_THE_THIRD = ["complete", "complete", "failed", "complete", "complete", "complete"]


def test_three_429s_go_to_the_fallback_model(bedrock, docs):
    third(bedrock, lambda request: "sonnet" in request.model and Error(429))

    report = vmao.ask("Sales?", docs=[docs])

    assert [r.model.split("-")[1] for r in bedrock.asked("answer", "sq_003")] == ["sonnet"] * 3 + ["haiku"]
    assert report.status == "complete"
    assert ["ThrottlingException" in warning and "haiku" in warning for warning in report.warnings] == [True]


def test_throttling_of_the_last_model_is_waited_out_for_longer(bedrock, docs):
    third(bedrock, lambda request: len(bedrock.asked("answer", "sq_003")) < 8 and Error(429))

    assert vmao.ask("Sales?", docs=[docs], max_iterations=1).status == "complete"


def test_a_worker_that_always_gets_500_is_given_up_and_its_gap_named(bedrock, docs):
    third(bedrock, lambda request: Error(500))

    report = vmao.ask("Sales?", docs=[docs])

    assert (report.status, statuses(report), len(report.claims)) == ("partial", ALL_BUT_THE_THIRD, 5)
    assert "sales of region 3" in report.gaps[0]
    assert "InternalServerException" in report.gaps[0]
    assert len(bedrock.asked("answer", "sq_003")) == 12  # Six in the first attempt, and six in its repair.


@pytest.mark.slow
def test_a_call_that_hangs_is_given_up_at_the_timeout_and_the_process_exits(bedrock, docs, cli):
    third(bedrock, bedrock.hang)

    done = cli("ask", "Sales?", "--docs", docs, "--worker-timeout", 5, "--json", timeout=100)

    report = vmao.Report.model_validate_json(done.stdout)
    assert (done.returncode, statuses(report)) == (0, ALL_BUT_THE_THIRD)
    assert "timed out" in report.gaps[0]


def test_prose_and_a_list_sent_as_a_string_are_repaired(bedrock, docs):
    def answer(request):
        if not request.turn:
            return Reply(text="Sales were good.")
        ((_, arguments),) = quote_best_line(request).calls
        claims = [c | {"citations": json.dumps(c["citations"])} for c in arguments["claims"]]
        return call("submit_answer", claims=json.dumps(claims), gaps=None)

    third(bedrock, answer)

    assert vmao.ask("Sales?", docs=[docs]).status == "complete"
    assert ["Call submit_answer" in r.last for r in bedrock.asked("answer", "sq_003")] == [False, True]


def test_an_unknown_tool_and_bad_arguments_are_told_to_the_model(bedrock, docs):
    third(bedrock, lambda r: not r.turn and Reply([("divine", {}), ("search_documents", {"words": 1})]))

    report = vmao.ask("Sales?", docs=[docs])

    told = bedrock.asked("answer", "sq_003")[1].last
    assert "There is no tool divine" in told
    assert "query: Field required" in told
    assert (report.status, report.usage.tool_errors) == ("complete", {"wrong_tool": 1, "invalid_parameters": 1})


@pytest.fixture
def with_tool(monkeypatch):
    """Give every agent one more tool."""
    from vmao.tools.tool import tool
    from vmao.tools.toolbox import Toolbox

    def add(function):
        usual = Toolbox.tools_for
        monkeypatch.setattr(Toolbox, "tools_for", lambda *a, **k: [*usual(*a, **k), tool(function)])

    return add


def test_a_tool_that_raises_is_told_to_the_model(bedrock, docs, with_tool):
    def brittle():
        """Breaks."""
        raise RuntimeError("a gear slipped")

    with_tool(brittle)
    third(bedrock, lambda request: not request.turn and call("brittle"))

    report = vmao.ask("Sales?", docs=[docs])

    assert "a gear slipped" in bedrock.asked("answer", "sq_003")[1].last
    assert (report.status, report.usage.tool_errors) == ("complete", {"execution": 1})


def test_a_5_mb_result_is_capped_marked_and_readable_in_pages(bedrock, docs, with_tool):
    def flood():
        """Returns too much."""
        text = "\n".join(f"Row {n} of the ledger holds nothing of note." for n in range(120_000))
        return ToolResult(evidence=({"source": "ledger", "text": text},))

    with_tool(flood)
    third(bedrock, lambda request: request.turn < 9 and call("read_more" if request.turn else "flood"))

    report = vmao.ask("Sales?", docs=[docs], max_total_tokens=5_000_000)

    pages = [request.last for request in bedrock.asked("answer", "sq_003")[1:]]
    assert all("Truncated" in page for page in pages)
    assert len(set(pages)) == 9
    assert max(request.tokens for request in bedrock.requests) < 30_000
    assert report.status == "complete"


@pytest.mark.parametrize("phase", ["answer", "verdicts"])
def test_input_that_is_too_long_is_shrunk_and_tried_again(bedrock, docs, phase):
    for n in range(1, 7):
        (docs / f"region_{n}.txt").write_text(f"The sales of region {n} were {n}50 crates.\n" + "Nothing else.\n" * 150)
    usual, limits = bedrock.on[phase], {}

    def picky(request):
        too_long = request.tokens >= limits.setdefault(request.task, request.tokens * 0.9)
        return Error(400, message="Input is too long for requested model.") if too_long else usual(request)

    bedrock.on[phase] = picky

    assert vmao.ask("Sales?", docs=[docs]).status == "complete"


def test_a_model_that_never_stops_calling_tools_is_stopped_inside_the_budget(bedrock, docs):
    bedrock.on["answer"] = lambda request: call("search_documents", query=f"region {request.turn}")

    report = vmao.ask("Sales?", docs=[docs], max_total_tokens=100_000)

    assert report.usage.total_tokens == sum(request.used for request in bedrock.requests) <= 100_000
    assert (report.status, report.summary, len(report.gaps)) == ("failed", [], 6)
    assert any("Call submit_answer now" in request.last for request in bedrock.requests)


def test_a_worker_is_asked_to_submit_after_ten_calls_in_a_row_to_one_tool(bedrock, docs):
    third(bedrock, lambda request: "submit_answer now" not in request.last and call("search_documents", query="x"))

    assert vmao.ask("Sales?", docs=[docs], max_total_tokens=5_000_000).status == "complete"
    assert len(bedrock.asked("answer", "sq_003")) == 10


def test_calls_past_the_limit_are_refused_even_within_one_reply(bedrock, docs):
    searches = Reply([("search_documents", {"query": f"region {n}"}) for n in range(3)])
    bedrock.plans(sub_question(3))
    third(bedrock, lambda request: not request.turn and searches)

    vmao.ask("Sales?", docs=[docs], max_tool_calls=2)

    # The first search, which code runs for the worker, counts too.
    assert bedrock.asked("answer")[1].last.count("used all your tool calls") == 2


def test_a_worker_that_was_asked_to_submit_gets_no_more_from_its_tools(bedrock, docs):
    bedrock.plans(sub_question(3))
    third(bedrock, lambda request: call("search_documents", query=f"region {request.turn}"))

    report = vmao.ask("Sales?", docs=[docs], max_repeated_calls=2, max_iterations=1)

    assert (report.usage.tool_calls, statuses(report)) == (2, ["failed"])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_run_killed_mid_wave_resumes_without_repeating_finished_work(bedrock, docs, cli, how):
    reached = threading.Event()
    bedrock.on["answer"] = lambda r: (reached.set() or bedrock.hang()) if r.task == "sq_006" else quote_best_line(r)
    command = [Path(sys.executable).with_name("vmao"), "ask", "Sales?", "--docs", docs, "--run-id", "cut"]
    with subprocess.Popen([*command, "--max-concurrent", "1"], stderr=subprocess.PIPE, text=True) as process:
        assert reached.wait(100)
        threading.Event().wait(1)
        process.send_signal(how)
        assert "Traceback" not in process.communicate(timeout=20)[1]
    bedrock.on["answer"], before = quote_best_line, len(bedrock.requests)

    done = cli("resume", "cut", "--json")

    assert [r.task or r.phase for r in bedrock.requests[before:]] == ["sq_006", "verdicts", "report", "review"]
    assert (json.loads(done.stdout)["status"], len(json.loads(done.stdout)["claims"])) == ("complete", 6)


def test_html_and_a_markdown_image_in_a_source_are_inert(bedrock, docs):
    (docs / "region_3.txt").write_text("The sales of region 3 were 350 crates <b>now</b> ![x](pixel).")

    report = vmao.ask("Sales?", docs=[docs])

    assert any("<b>now</b> ![x](pixel)" in claim.text for claim in report.claims)
    assert "<b>" not in report.to_markdown().replace("\\<", "")
    assert "![x](" not in report.to_markdown()


@pytest.mark.parametrize("cuts", [1, 9])
def test_a_writer_cut_off_at_its_token_limit_still_gives_a_whole_report(bedrock, docs, cuts):
    cut = Reply([("submit_report", {"title": "Half", "summary": []})], stop="max_tokens")
    bedrock.on["report"] = lambda request: cut if request.turn < cuts else restate_claims(request)

    report = vmao.ask("Sales?", docs=[docs])

    assert len(report.summary + report.findings) == 6
    assert any("cut off" in warning for warning in report.warnings)
    assert any("code assembled" in warning for warning in report.warnings) == (cuts > 1)


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (Error(403, "ExpiredTokenException"), "aws sso login"),
        (Error(403, "AccessDeniedException"), "bedrock:InvokeModel"),
        (Error(400, message="The provided model identifier is invalid."), "AWS_REGION"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once_and_leaves_the_run_resumable(bedrock, docs, error, remedy):
    bedrock.on["answer"] = lambda request: error if request.task == "sq_003" else quote_best_line(request)

    with pytest.raises(vmao.VmaoError, match=remedy):
        vmao.ask("Sales?", docs=[docs], run_id="stopped", max_concurrent=1)

    assert [r.task for r in bedrock.asked("answer")] == ["sq_001", "sq_002", "sq_003"]
    bedrock.on["answer"] = quote_best_line
    assert vmao.resume("stopped").status == "complete"
    assert [r.task[-1] for r in bedrock.asked("answer")] == list("1233456")


def test_the_working_model_stands_in_for_the_verifiers(bedrock, docs):
    bedrock.plans(sub_question(1))
    bedrock.on["verdicts"] = lambda request: Error(500) if "opus" in request.model else accept_all(request)

    report = vmao.ask("Sales?", docs=[docs])

    assert (report.status, [claim.reviewed for claim in report.claims]) == ("complete", [True])
    assert ["sonnet" in warning and "stood in" in warning for warning in report.warnings] == [True]


def test_with_the_verifier_out_claims_stay_unreviewed_and_the_report_says_so(bedrock, docs):
    bedrock.on["verdicts"] = bedrock.on["review"] = lambda request: Error(503, "ServiceUnavailableException")

    report = vmao.ask("Sales?", docs=[docs])

    assert [claim.reviewed for claim in report.claims] == [False] * 6
    assert (report.status, report.stop_reason, len(bedrock.asked("answer"))) == ("partial", "no_work", 6)
    assert sum("verifier could not review" in warning for warning in report.warnings) == 2


def test_with_the_planner_out_the_question_is_researched_as_one_piece(bedrock, docs):
    bedrock.on["plan"] = lambda request: Error(500)

    report = vmao.ask("What were the sales of region 4?", docs=[docs])

    assert "450 crates" in report.summary[0].text
    assert "planner failed" in report.warnings[0]


def test_a_secret_in_a_providers_message_never_reaches_the_report_or_the_saved_run(
    bedrock, docs, tmp_path, monkeypatch
):
    monkeypatch.setenv("VMAO_TOOLS_TOKEN", "dummy-secret-token")
    third(bedrock, lambda request: Error(500, message="dummy-secret-key was used"))

    report = vmao.ask("Sales?", docs=[docs])

    stored = b"".join(path.read_bytes() for path in (tmp_path / "home").glob("runs.*"))
    assert b"150 crates" in stored
    assert b"dummy-secret" not in stored + report.model_dump_json().encode()


@pytest.mark.parametrize("seed", range(16))
def test_completed_calls_never_pass_the_budget(bedrock, docs, seed):
    dice = random.Random(seed)

    def greedy(usual):
        def reply(request):
            chosen = call("search_documents", query="sales") if dice.random() < 0.4 else usual(request)
            chosen.output_tokens = dice.choice([None, None, 10**9])  # All that it is allowed.
            return chosen

        return reply

    if seed % 4 == 0:
        bedrock.on["plan"] = plan_one
    bedrock.on = {phase: greedy(usual) for phase, usual in bedrock.on.items()}
    tokens, dollars = int(10 ** dice.uniform(3, 5.5)), 10 ** dice.uniform(-2, 0) if seed % 2 else None

    report = vmao.ask("Sales?", docs=[docs], max_total_tokens=tokens, max_cost=dollars)

    assert report.usage.total_tokens == sum(request.used for request in bedrock.requests) <= tokens
    assert dollars is None or report.usage.cost_usd <= dollars
    assert report.status == "complete" or report.gaps


def test_a_fallback_that_is_refused_costs_one_sub_question_and_not_the_run(bedrock, docs):
    third(bedrock, lambda request: Error(500 if "sonnet" in request.model else 403))

    report = vmao.ask("Sales?", docs=[docs])

    assert (statuses(report), "was refused" in report.gaps[0]) == (ALL_BUT_THE_THIRD, True)


def test_an_endpoint_that_cannot_be_reached_stops_the_run_and_names_the_region(bedrock, docs, monkeypatch):
    with reserved_port() as port:
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", f"http://127.0.0.1:{port}")
        with pytest.raises(vmao.VmaoError, match=r"can't be reached.*AWS_REGION"):
            vmao.ask("Sales?", docs=[docs], run_id="away")
    monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", bedrock.url)

    assert vmao.resume("away").status == "complete"
