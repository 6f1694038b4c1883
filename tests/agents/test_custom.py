import re
import runpy
import sys
import threading
from pathlib import Path

import pytest
from bedrock import call, claim, quote_best_line, sub_question

import vmao
from vmao.config.settings import roster_of
from vmao.schema.errors import ModelFailure
from vmao.schema.warning_forms import WarningForm

SOLD = "The sales of region 3 were 350 crates."


def ask(bedrock, docs, worker, **keys):
    bedrock.plans(sub_question(3, agent="mine"), sub_question(4))
    agents = {"mine": {"description": "Mine.", "prompt": "Count crates.", "tools": ["documents"], "worker": worker}}
    return vmao.ask("What were the sales?", docs=[docs], agents=agents, max_iterations=1, **keys)


def quoting(assignment, text=SOLD):
    found = assignment.tools["search_documents"](query="sales of region 3")
    id_ = re.search(r'<evidence id="(\w+)" source="region_3.txt"', found)[1]
    return assignment.tools["submit_answer"](claims=[claim(text, id_, SOLD)])


def test_an_agent_from_the_settings_file_is_offered_and_gets_its_prompt_and_tools(bedrock, docs):
    Path("vmao.toml").write_text(
        '[agents.auditor]\ndescription = "Audits crates."\nprompt = "Trust no crate."\ntools = ["documents"]\n'
    )
    bedrock.plans(sub_question(3, agent="auditor"))

    report = vmao.ask("What were the sales of region 3?", docs=[docs])

    [planning], [working] = bedrock.asked("plan"), bedrock.asked("answer")
    assert "Audits crates." in planning.instructions + planning.text
    assert "Trust no crate." in working.instructions
    assert "search_documents" in working.tools
    assert report.summary[0].text == SOLD


def test_a_workers_claims_are_checked_and_its_tokens_counted(bedrock, docs):
    seen = {}

    async def worker(assignment):
        seen["refusal"] = quoting(assignment, "The sales of region 3 were 999 crates."), assignment.submitted
        seen["mistake"] = assignment.tools["search_documents"](words="sales")
        before = assignment.tokens_left
        assignment.spend(1_000, 234, cost_usd=0.5)
        seen["spent"] = before - assignment.tokens_left
        seen["accepted"] = quoting(assignment), assignment.submitted
        seen["told"] = "Count crates." in assignment.instructions and assignment.question in assignment.brief

    report = ask(bedrock, docs, worker)

    assert seen["refusal"][0].startswith("Refused")
    assert seen["mistake"].startswith("Error: Invalid arguments")
    assert (seen["refusal"][1], seen["accepted"], seen["spent"], seen["told"]) == (
        False,
        ("Accepted.", True),
        1234,
        True,
    )
    assert [c.text for c in report.claims if c.sub_question == "sq_003"] == [SOLD]
    assert report.usage.total_tokens == 1234 + sum(request.used for request in bedrock.requests)
    assert report.usage.cost_usd > 0.5


def test_the_settings_file_may_name_a_worker_in_the_current_folder(monkeypatch):
    monkeypatch.setattr("sys.path", [path for path in sys.path if path])
    Path("our_workers.py").write_text("def work(assignment):\n    return 'ours'\n")
    Path("vmao.toml").write_text('[agents.mine]\ndescription = "Mine."\nworker = "our_workers:work"\n')

    assert roster_of(vmao.Settings())["mine"].worker(None) == "ours"


def breaking(assignment):
    raise KeyError("sk-a-secret")


@pytest.mark.parametrize(
    ("worker", "told"), [(breaking, "worker raised KeyError"), (lambda assignment: "Prose.", "no valid submit_answer")]
)
def test_a_failed_worker_costs_only_its_own_sub_question(bedrock, docs, worker, told):
    report = ask(bedrock, docs, worker)

    assert [entry.status for entry in report.plan] == ["failed", "complete"]
    assert told in " ".join(report.warnings)
    assert "sk-a-secret" not in report.model_dump_json()


def test_a_worker_is_shut_out_at_its_deadline_and_keeps_what_it_submitted(bedrock, docs):
    release, held = threading.Event(), []

    def worker(assignment):
        held.append(assignment)
        quoting(assignment)
        release.wait(60)

    report = ask(bedrock, docs, worker, worker_timeout=3)
    release.set()

    assert "timed out" in " ".join(report.warnings)
    assert SOLD in [c.text for c in report.claims]
    with pytest.raises(ModelFailure, match="has ended"):
        quoting(held[0])


def test_a_worker_past_its_allowance_may_only_submit_and_the_report_says_so(bedrock, docs):
    replies = []

    def worker(assignment):
        quoting(assignment)
        assignment.spend(assignment.tokens_left, 1)
        replies.append(assignment.tools["search_documents"](query="more"))

    report = ask(bedrock, docs, worker)

    assert replies == ["Error: Your allowance is spent. Call submit_answer."]
    assert WarningForm.WORKER_OVER_BUDGET.format(agent="mine") in report.warnings
    assert report.usage.cost_usd is None


def test_the_strands_example_searches_mends_a_refused_claim_and_reports_its_tokens(bedrock, docs, repository):
    def answer(request):
        false = claim("Sales were 999 crates.", next(iter(request.evidence)), "crates")
        script = [call("search_documents", query="region 3"), call("submit_answer", claims=[false])]
        return script[request.turn] if request.turn < 2 else quote_best_line(request)

    bedrock.on["answer"] = answer
    agents = runpy.run_path(repository / "examples" / "strands_agent.py")["AGENTS"]

    report = vmao.ask("What were the sales of region 3?", docs=[docs], agents=agents)

    requests = bedrock.asked("answer")
    assert ["strands-agents" in request.headers["User-Agent"] for request in requests] == [True] * 3
    assert "Refused" in requests[2].last
    assert [c.text for c in report.claims] == [SOLD]
    assert report.usage.total_tokens == sum(request.used for request in bedrock.requests)
