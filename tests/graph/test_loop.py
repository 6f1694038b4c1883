import asyncio
import random
import threading
from itertools import pairwise

import pytest
from bedrock import Error, call, claim, quote_best_line, restate_claims, sub_question, verdict
from pydantic import TypeAdapter

import vmao
from vmao.schema.dag import ancestors
from vmao.schema.events import Event
from vmao.schema.warning_forms import WarningForm


def test_a_simple_question_takes_four_calls(bedrock, docs):
    report = vmao.ask("What were the sales of region 3?", docs=[docs])

    assert [r.phase for r in bedrock.requests] == ["plan", "answer", "verdicts", "report"]
    assert (report.status, report.stop_reason) == ("complete", "ready")
    assert report.summary[0].text == "The sales of region 3 were 350 crates."
    assert report.usage.total_tokens == sum(r.used for r in bedrock.requests) == sum(report.usage.by_phase.values())


def test_ainvoke_takes_messages_and_passes_dependencies_their_claims(bedrock, docs):
    bedrock.plans(sub_question(1), sub_question(2, "What follows?", after=[1], agent="reasoning"))
    graph = vmao.build_graph(vmao.Settings(docs=[docs]))

    out = asyncio.run(graph.ainvoke({"messages": [("user", "Sales?")]}, context={"max_iterations": 2}))

    assert [claim["kind"] for claim in out["report"]["claims"]] == ["quoted", "inferred"]
    assert "150 crates" in out["messages"][-1].text


def scoring(*rounds):
    """A verifier that gives each round's verdicts in turn, and then the last again."""
    waiting = list(rounds)

    def judge(request):
        given, uncovered = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        verdicts = [given.get(id_) or verdict(id_) for id_ in request.results]
        return call("submit_verdicts", verdicts=verdicts, uncovered_aspects=uncovered)

    return judge


def scores(**by_id):
    return {id_: verdict(id_, score, missing_aspects=[] if score > 0.7 else ["detail"]) for id_, score in by_id.items()}


def test_the_papers_worked_example(bedrock, docs):
    bedrock.plans(*(sub_question(n) for n in range(1, 6)))
    bedrock.on["verdicts"] = scoring(
        (scores(sq_001=0.90, sq_002=0.45, sq_003=0.85, sq_004=0.30, sq_005=0.25), []),
        (scores(sq_002=0.45, sq_004=0.75, sq_005=0.80, sq_006=0.80, sq_007=0.85), []),
    )
    bedrock.on["replan"] = lambda request: call("submit_replan", sub_questions=[sub_question(6), sub_question(7)])

    report = vmao.ask("Sales?", docs=[docs])

    first, second = report.rounds
    assert (first.completeness, round(second.completeness, 3)) == (0.4, 0.857)
    assert (first.retried, first.added) == (("sq_002", "sq_004", "sq_005"), ("sq_006", "sq_007"))
    assert [entry.score for entry in report.plan] == [0.90, 0.45, 0.85, 0.75, 0.80, 0.80, 0.85]
    assert [entry.attempts for entry in report.plan] == [1, 2, 1, 2, 2, 1, 1]
    assert (report.stop_reason, report.status) == ("ready", "partial")
    assert bedrock.asked("verdicts")[1].results == ["sq_002", "sq_004", "sq_005", "sq_006", "sq_007"]
    assert ["region 2" in gap for gap in report.gaps] == [True]
    assert set(report.usage.by_phase) == {"plan", "execute", "verify", "replan", "synthesize"}


@pytest.mark.parametrize(
    ("plan", "problem"),
    [
        ([sub_question(1, after=[2]), sub_question(2, after=[1])], "cycle"),
        ([sub_question(1, after=[9])], "unknown id sq_009"),
        ([sub_question(1), sub_question(1)], "sq_001 is repeated"),
        ([sub_question(1, agent="oracle")], "unknown agent oracle"),
        ([sub_question(1, agent="web_search")], "unknown agent web_search"),
        ([sub_question(n) for n in range(21)], "the limit is 20"),
        ([], "at least one"),
    ],
)
def test_an_invalid_plan_goes_back_with_its_problem(bedrock, docs, plan, problem):
    bedrock.on["plan"] = lambda r: call("submit_plan", sub_questions=[sub_question(1)] if r.turn else plan)

    report = vmao.ask("Sales?", docs=[docs])

    assert problem in bedrock.asked("plan")[1].last
    assert report.status == "complete"


def test_a_plain_retry_names_the_failure_keeps_claims_and_needs_no_replanner(bedrock, docs):
    def answer(request):
        if "<repair>" not in request.text:
            return quote_best_line(request)
        if not request.turn:
            return call("search_documents", query="region 7")
        return cite(request, "750")

    bedrock.plans(sub_question(1))
    bedrock.on["answer"] = answer
    bedrock.on["verdicts"] = scoring((scores(sq_001=0.5), []), ({}, []))

    report = vmao.ask("Sales?", docs=[docs])

    assert "Missing: detail" in bedrock.asked("answer")[1].text
    assert [c.text[-11:] for c in report.claims] == ["150 crates.", "750 crates."]
    assert not bedrock.asked("replan")


def test_the_replanner_is_called_once_a_plain_retry_has_failed(bedrock, docs):
    bedrock.on["verdicts"] = scoring((scores(sq_001=0.3), []), (scores(sq_001=0.5), []), ({}, []))

    vmao.ask("Sales?", docs=[docs])

    phases = [r.phase for r in bedrock.requests if r.phase in ("answer", "replan")]
    assert phases == ["answer", "answer", "replan", "answer"]


def test_repairs_that_stay_invalid_are_dropped_for_a_plain_retry(bedrock, docs):
    bedrock.on["verdicts"] = scoring((scores(sq_001=0.3), ["Returns"]), ({}, []))
    bedrock.on["replan"] = lambda request: call("submit_replan", sub_questions=[sub_question(2, after=[2])])

    report = vmao.ask("Sales and returns?", docs=[docs])

    assert [(entry.status, entry.attempts) for entry in report.plan] == [("complete", 2)]
    assert WarningForm.REPLANNER_FAILED.fields_in(report.warnings[0])


def cite(request, words):
    id_, text = next(item for item in request.evidence.items() if words in item[1])
    return call("submit_answer", claims=[claim(text, id_, text)])


@pytest.mark.parametrize(("changes", "attempts"), [(True, [2, 2, 1]), (False, [2, 1, 1])])
def test_a_retry_reopens_dependants_only_if_it_changes_the_result(bedrock, docs, changes, attempts):
    def answer(request):
        if changes and request.task == "sq_001" and "<repair>" in request.text:
            return cite(request, "750") if request.turn else call("search_documents", query="region 7")
        return quote_best_line(request)

    bedrock.plans(sub_question(1, priority=9), sub_question(2, after=[1]), sub_question(3))
    bedrock.on["answer"] = answer
    bedrock.on["verdicts"] = scoring((scores(sq_001=0.5), []), ({}, []))

    assert [entry.attempts for entry in vmao.ask("Sales?", docs=[docs]).plan] == attempts


def test_a_dependant_waits_with_nothing_to_work_from_and_runs_with_a_stated_gap(bedrock, docs):
    bedrock.plans(sub_question(1), sub_question(2), sub_question(3, after=[1]), sub_question(4, after=[1, 2]))
    bedrock.on["answer"] = lambda r: Error(500) if r.task == "sq_001" else quote_best_line(r)

    report = vmao.ask("Sales?", docs=[docs], max_iterations=1)

    assert [entry.status for entry in report.plan] == ["failed", "complete", "blocked", "complete"]
    assert "Gap: This was not answered" in bedrock.asked("answer", "sq_004")[0].text


def test_split_replaces_a_sub_question_and_its_dependants_hear_from_the_parts(bedrock, docs):
    bedrock.plans(sub_question(1), sub_question(2, after=[1]))
    bedrock.on["verdicts"] = scoring(({"sq_001": verdict("sq_001", 0.3, recommendation="split")}, []), ({}, []))
    bedrock.on["replan"] = lambda request: call("submit_replan", sub_questions=[sub_question(3), sub_question(4)])

    report = vmao.ask("Sales?", docs=[docs], high_confidence=1)

    assert [entry.status for entry in report.plan] == ["split", "complete", "complete", "complete"]
    assert "450 crates" in " ".join(bedrock.asked("answer", "sq_002")[1].claims.values())
    assert report.status == "complete"


def test_a_sub_question_that_nothing_replaces_is_retried_and_not_split(bedrock, docs):
    bedrock.on["verdicts"] = scoring(({"sq_001": verdict("sq_001", 0.3, recommendation="split")}, []), ({}, []))

    assert [(entry.status, entry.attempts) for entry in vmao.ask("Sales?", docs=[docs]).plan] == [("complete", 2)]


def test_escalate_retries_on_the_strongest_model(bedrock, docs):
    bedrock.on["verdicts"] = scoring(({"sq_001": verdict("sq_001", 0.3, recommendation="escalate")}, []), ({}, []))

    vmao.ask("Sales?", docs=[docs])

    assert [r.model.split("-")[1] for r in bedrock.asked("answer")] == ["sonnet", "opus"]


def test_an_uncovered_aspect_gets_one_repair_before_the_run_is_ready(bedrock, docs):
    bedrock.plans(sub_question(1))
    bedrock.on["verdicts"] = scoring(({}, ["Returns"]))
    bedrock.on["replan"] = lambda request: call("submit_replan", sub_questions=[sub_question(2)])

    report = vmao.ask("Sales and returns?", docs=[docs])

    assert (len(report.rounds), report.stop_reason, report.status) == (2, "ready", "partial")
    assert ["Returns" in gap for gap in report.gaps] == [True]


@pytest.mark.parametrize(("added", "gaps"), [([], [True]), ([sub_question(2)], [])])
def test_an_aspect_that_the_verifier_stops_naming_stands_unless_a_sub_question_was_added(bedrock, docs, added, gaps):
    bedrock.plans(sub_question(1))
    bedrock.on["verdicts"] = scoring(({"sq_001": verdict("sq_001", 0.3)}, ["Returns"]), ({}, []))
    bedrock.on["replan"] = lambda request: call("submit_replan", sub_questions=added)

    assert ["Returns" in gap for gap in vmao.ask("Sales and returns?", docs=[docs]).gaps] == gaps


def test_the_verifier_is_asked_once_whether_the_new_sub_questions_cover_one_that_was_split(bedrock, docs):
    bedrock.plans(sub_question(1))
    too_broad = {"sq_001": verdict("sq_001", 0.3, recommendation="split")}
    bedrock.on["verdicts"] = scoring((too_broad, []), ({"sq_002": verdict("sq_002", 0.6)}, []), ({}, []))
    parts = iter([[sub_question(2)], []])
    bedrock.on["replan"] = lambda request: call("submit_replan", sub_questions=next(parts))

    vmao.ask("Sales?", docs=[docs], min_improvement=0)

    asked = ["no other asks: What were the sales of region 1?" in r.text for r in bedrock.asked("verdicts")]
    assert asked == [False, True, False]


def test_a_contradiction_is_sent_to_other_sources_and_shown_with_both_sides_if_it_stands(bedrock, docs):
    def judge(request):
        clash = f"One says 150 and the other 250 ({', '.join(sorted(request.claims))})."
        verdicts = [verdict(id_, contradictions=[clash] * (id_ == "sq_001")) for id_ in request.results]
        return call("submit_verdicts", verdicts=verdicts)

    bedrock.plans(sub_question(1), sub_question(2))
    bedrock.on["verdicts"] = judge

    report = vmao.ask("Sales?", docs=[docs])

    assert "look beyond: region_1.txt" in bedrock.asked("answer", "sq_001")[1].text
    assert ["Contradiction: One says 150" in request.text for request in bedrock.asked("replan")] == [True]
    (standing,) = report.contradictions
    assert standing.text == "One says 150 and the other 250."
    assert set(standing.claims) == {c.id for c in report.claims}
    assert (len(report.rounds), report.stop_reason) == (2, "ready")


def test_a_contradiction_counts_when_it_is_laid_on_a_result_of_an_earlier_round(bedrock, docs):
    clash = verdict("sq_001", contradictions=["The regions can't both be right."])
    rounds = iter([[verdict("sq_001"), verdict("sq_002", 0.3)], [clash, verdict("sq_002")]])
    bedrock.plans(sub_question(1), sub_question(2))
    bedrock.on["verdicts"] = lambda request: call("submit_verdicts", verdicts=next(rounds))

    report = vmao.ask("Sales?", docs=[docs], max_iterations=2)

    assert bedrock.asked("verdicts")[1].results == ["sq_002"]
    assert [statement.text for statement in report.contradictions] == clash["contradictions"]


def test_many_results_are_condensed_by_agent_type_before_writing(bedrock, docs):
    bedrock.plans(*(sub_question(n, agent="rag" if n < 6 else "reasoning") for n in range(1, 11)))

    report = vmao.ask("Sales?", docs=[docs])

    assert [len(r.claims) for r in bedrock.asked("report")] == [5, 5, 10]
    assert (len(report.findings), len(report.analysis[0].statements)) == (8, 1)


def test_a_digest_that_fails_the_check_is_not_shown_to_the_writer(bedrock, docs):
    def write(request):
        if "You condense" not in request.instructions:
            return restate_claims(request)
        said = [{"text": f"One sold {figure} crates.", "claims": list(request.claims)} for figure in (150, 987)]
        return call("submit_report", summary=said)

    bedrock.plans(*(sub_question(n) for n in range(1, 11)))
    bedrock.on["report"] = write

    vmao.ask("Sales?", docs=[docs])

    assert [f"One sold {figure}" in bedrock.asked("report")[1].text for figure in (150, 987)] == [True, False]


def test_workers_run_at_most_max_concurrent_at_once_and_by_priority(bedrock, docs):
    bedrock.plans(*(sub_question(n, priority=n) for n in range(1, 6)))

    vmao.build_graph(vmao.Settings(docs=[docs])).invoke({"query": "Sales?"}, context={"max_concurrent": 1})

    answers = bedrock.asked("answer")
    assert [r.task[-1] for r in answers] == list("54321")
    assert all(one.ended <= next_.started for one, next_ in pairwise(answers))


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_wave_has_eight_calls_in_flight(bedrock, docs, asynchronous):
    together = threading.Barrier(8, timeout=60)
    bedrock.plans(*(sub_question(n) for n in range(1, 9)))
    bedrock.on["answer"] = lambda request: [together.wait(), quote_best_line(request)][1]
    graph = vmao.build_graph(vmao.Settings(docs=[docs]))

    out = asyncio.run(graph.ainvoke({"query": "Sales?"})) if asynchronous else graph.invoke({"query": "Sales?"})

    assert (out["report"]["status"], together.broken) == ("complete", False)


def test_events_are_typed_and_no_draft_reaches_the_messages_stream(bedrock, docs):
    graph = vmao.build_graph(vmao.Settings(docs=[docs]))

    chunks = list(graph.stream({"messages": [("user", "Sales?")]}, stream_mode=["custom", "messages"]))

    events = [TypeAdapter(Event).validate_python(chunk) for mode, chunk in chunks if mode == "custom"]
    assert {"began", "planned", "task_started", "task_finished", "verified"} <= {event.type for event in events}
    assert sum(e.usage.total_tokens for e in events if e.type == "spent") == sum(r.used for r in bedrock.requests)
    assert [chunk[1]["langgraph_node"] for mode, chunk in chunks if mode == "messages"] == ["synthesize"]


@pytest.mark.parametrize("seed", range(12))
def test_on_random_plans_nothing_runs_before_its_dependencies_and_a_report_comes(bedrock, docs, seed):
    def answer(request):
        luck = random.Random(f"{seed}{request.task}{len(bedrock.asked('verdicts'))}").random()
        return (
            Error(400) if luck < 0.15 else call("submit_answer", claims=[]) if luck < 0.3 else quote_best_line(request)
        )

    dice = random.Random(seed)
    plan = [
        sub_question(n, after=[m for m in range(1, n) if dice.random() < 0.35], priority=dice.randint(1, 10))
        for n in range(1, dice.randint(2, 9))
    ]
    dice.shuffle(plan)
    bedrock.plans(*plan)
    bedrock.on["answer"] = answer
    bedrock.on["verdicts"] = lambda r: call("submit_verdicts", verdicts=[verdict(i, dice.random()) for i in r.results])
    events = []

    report = vmao.ask("Sales?", docs=[docs], on_event=events.append, max_concurrent=dice.randint(1, 4))

    above, running, started = ancestors(report.plan), set(), set()
    for event in events:
        if event["type"] == "verified":
            started = set()
        elif event["type"] == "task_started":
            id_ = event["task"]["id"]
            assert not above[id_] & running
            assert not any(id_ in {other, *above[other]} for other in started)
            running.add(id_)
            started.add(id_)
        elif event["type"] == "task_finished":
            running.remove(event["task"]["id"])
    assert len(report.rounds) <= 3
    assert not {"pending", "answered"} & {entry.status for entry in report.plan}
    assert len(report.gaps) >= sum(entry.status != "complete" for entry in report.plan)


def test_a_run_with_no_sources_says_so_before_anything_is_spent(bedrock):
    events = []

    report = vmao.ask("What were sales?", on_event=events.append)

    first = next(event for event in events if event["type"] in ("warning", "spent"))
    assert first["message"] == report.warnings[0]
    assert "give --docs" in report.warnings[0]


def test_a_new_contradiction_of_an_earlier_result_does_not_hide_one_that_stands(bedrock, docs):
    first, second = (verdict("sq_001", contradictions=[text]) for text in ("First clash.", "Second clash."))
    rounds = iter([[first, verdict("sq_002", 0.2)], [first, verdict("sq_002", 0.45)], [second, verdict("sq_002")]])
    bedrock.plans(sub_question(1), sub_question(2))
    bedrock.on["verdicts"] = lambda request: call("submit_verdicts", verdicts=next(rounds))

    report = vmao.ask("Sales?", docs=[docs])

    assert [standing.text for standing in report.contradictions] == ["First clash.", "Second clash."]
