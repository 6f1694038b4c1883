"""Approval, saved plans and follow-ups."""

import pytest
from bedrock import call, restate_claims, sub_question, verdict
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import vmao

THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture
def waiting(bedrock, docs):
    bedrock.plans(sub_question(1), clarification="Which region?")
    with pytest.raises(vmao.ApprovalNeeded) as paused:
        vmao.ask("Sales?", docs=[docs], approve=True)
    return paused.value


def test_an_accepted_plan_runs_without_planning_again(bedrock, waiting):
    assert (waiting.request["clarification"], len(bedrock.requests)) == ("Which region?", 1)

    assert vmao.resume(waiting.run_id, reply="accept").status == "complete"
    assert len(bedrock.asked("plan")) == 1


def test_an_invalid_edit_is_asked_for_again_and_a_sound_one_replaces_the_plan(waiting):
    with pytest.raises(vmao.ApprovalNeeded) as again:
        vmao.resume(waiting.run_id, reply={"action": "edit", "sub_questions": [sub_question(5, after=[5])]})
    report = vmao.resume(waiting.run_id, reply={"action": "edit", "sub_questions": [sub_question(5)]})

    assert "cycle" in again.value.request["error"]
    assert [entry.id for entry in report.plan] == ["sq_005"]


def test_a_redirect_plans_again_with_the_users_words(bedrock, waiting):
    bedrock.plans(sub_question(2))
    with pytest.raises(vmao.ApprovalNeeded):
        vmao.resume(waiting.run_id, reply="The second one.")

    assert "The second one." in bedrock.asked("plan")[1].text
    assert [entry.id for entry in vmao.resume(waiting.run_id, reply=True).plan] == ["sq_002"]


def test_the_callers_context_outlives_an_interrupt(bedrock, docs):
    graph = vmao.build_graph(vmao.Settings(docs=[docs]), InMemorySaver())
    graph.invoke({"query": "Sales?"}, THREAD, context={"approve": True, "max_iterations": 1, "complete_threshold": 1})

    assert graph.invoke(Command(resume="accept"), THREAD)["report"]["stop_reason"] == "max_iterations"


def test_without_approval_the_planner_states_its_assumption(bedrock, docs):
    bedrock.plans(sub_question(1), assumptions=["Sales means crates sold."])

    assert vmao.ask("Sales?", docs=[docs]).assumptions == ["Sales means crates sold."]
    assert "You can't ask the user" in bedrock.requests[0].instructions


def test_a_saved_plan_runs_again_on_new_files_with_no_planner(bedrock, docs, tmp_path):
    bedrock.plans(sub_question(1))
    vmao.ask("Sales?", docs=[docs]).save(tmp_path / "old.json")
    (docs / "region_1.txt").write_text("The sales of region 1 were 175 crates.")

    report = vmao.ask("Sales?", docs=[docs], plan=tmp_path / "old.json")

    assert ("175 crates" in report.summary[0].text, len(bedrock.asked("plan"))) == (True, 1)


def test_a_follow_up_makes_no_call_for_work_already_done(bedrock, docs):
    bedrock.plans(sub_question(1), sub_question(2))
    first = vmao.ask("Sales of the first two regions?", docs=[docs])
    (docs / "region_2.txt").write_text("The sales of region 2 were 275 crates.")
    bedrock.plans(sub_question(3))
    bedrock.requests.clear()

    report = vmao.ask("Now add the third.", follow_up=first.run_id)

    assert "Sales of the first two regions?" in bedrock.requests[0].text
    assert [r.task or r.phase for r in bedrock.requests] == ["plan", "sq_003", "verdicts", "report"]
    assert bedrock.asked("verdicts")[0].results == ["sq_003"]
    assert sorted(claim.text[-11:] for claim in report.claims) == ["150 crates.", "350 crates."]
    assert {evidence.source for evidence in report.evidence} == {"region_1.txt", "region_3.txt"}


def test_a_follow_up_that_earlier_claims_answer_needs_no_worker(bedrock, docs):
    first = vmao.ask("What were the sales of region 1?", docs=[docs])
    bedrock.plans()

    report = vmao.ask("Say that again.", follow_up=first.run_id)

    assert (report.status, report.claims, len(bedrock.asked("answer"))) == ("complete", first.claims, 1)


def test_a_follow_up_loses_an_earlier_claim_that_the_verifier_now_withdraws(bedrock, docs):
    first = vmao.ask("What were the sales of region 1?", docs=[docs])
    doubt = verdict("sq_001", unsupported_claims=[first.claims[0].id])
    bedrock.on["verdicts"] = lambda request: call("submit_verdicts", verdicts=[doubt])

    report = vmao.ask("What were the sales of region 2?", follow_up=first.run_id)

    assert [claim.text[-11:] for claim in report.claims] == ["250 crates."]


def test_a_follow_up_does_not_wait_for_approval_because_its_first_run_did(waiting):
    vmao.resume(waiting.run_id, reply="accept")

    assert vmao.ask("And again?", follow_up=waiting.run_id).status == "complete"


def test_a_second_question_on_a_thread_gets_its_own_answer(bedrock, docs):
    graph = vmao.build_graph(vmao.Settings(docs=[docs]), InMemorySaver())
    first = graph.invoke({"query": "Sales?", "plan": [sub_question(1)]}, THREAD)["report"]
    bedrock.on["plan"] = lambda request: call("submit_plan", sub_questions=[sub_question(2)], reuse=[])
    bedrock.requests.clear()

    out = graph.invoke({"messages": [("user", "And elsewhere?")]}, THREAD)

    report = vmao.Report.model_validate(out["report"])
    assert (report.query, [c.text[-11:] for c in report.claims]) == ("And elsewhere?", ["250 crates."])
    assert report.run_id != first["run_id"]
    assert report.usage.total_tokens == sum(request.used for request in bedrock.requests)
    assert [message.type for message in out["messages"]] == ["human", "ai", "human", "ai"]


def test_a_german_question_gets_its_gaps_in_german(bedrock, docs):
    bedrock.plans(sub_question(1, "Wer hat die Firma gegründet?"), language="de")
    bedrock.on["answer"] = lambda request: call("submit_answer", claims=[])

    report = vmao.ask("Wer hat die Firma gegründet?", docs=[docs])

    assert report.language == "de"
    assert "nicht gefunden" in report.gaps[0].lower()


def test_a_follow_up_that_finds_nothing_fails_rather_than_answering_the_last_question(bedrock, docs):
    first = vmao.ask("What were the sales of region 1?", docs=[docs])
    bedrock.on["answer"] = lambda request: call("submit_answer", claims=[])

    report = vmao.ask("Who founded the firm?", follow_up=first.run_id)

    assert (report.status, report.summary, report.claims) == ("failed", [], [])


def test_a_follow_up_takes_what_another_settings_file_says_and_keeps_the_rest(bedrock, docs, tmp_path):
    (tmp_path / "other.toml").write_text("max_total_tokens = 90_000")
    first = vmao.ask("What were the sales of region 1?", docs=[docs], max_total_tokens=80_000, max_cost=3)
    events = []

    vmao.ask("And of region 2?", follow_up=first.run_id, config="other.toml", on_event=events.append)

    assert [event["budget"] for event in events if event["type"] == "began"] == [{"tokens": 90_000, "usd": 3}]


def test_a_follow_up_keeps_the_title_and_the_assumptions(bedrock, docs):
    bedrock.plans(sub_question(1), assumptions=["Sales are in crates."])
    first = vmao.ask("What were the sales of region 1?", docs=[docs])
    bedrock.plans(sub_question(2), assumptions=["The region is the second."])
    bedrock.on["report"] = lambda r: call(
        "submit_report", title="Other", summary=restate_claims(r).calls[0][1]["summary"]
    )

    second = vmao.ask("And the next?", follow_up=first.run_id)

    assert (second.title, second.assumptions) == (first.title, ["Sales are in crates.", "The region is the second."])
    assert "Sales are in crates." in bedrock.asked("plan")[1].text


def test_a_defined_term_reaches_every_role_that_meets_it_and_the_report(bedrock, docs):
    terms = {"Sales": "crates shipped, less returns", "churn": "customers lost"}

    report = vmao.ask("What were the sales of region 1?", docs=[docs], terms=terms)

    assert all("crates shipped" in bedrock.asked(phase)[0].text for phase in ("plan", "answer", "verdicts"))
    assert not any("customers lost" in request.text for request in bedrock.requests)
    assert ["crates shipped" in assumption for assumption in report.assumptions] == [True]


def test_a_list_that_is_no_plan_is_refused_with_the_field_that_it_lacks(bedrock, docs):
    with pytest.raises(vmao.VmaoError, match="agent_type"):
        vmao.ask("Sales?", docs=[docs], plan=[{"id": "first", "question": "Sales?"}])

    assert bedrock.requests == []
