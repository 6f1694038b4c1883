"""What a resumed run remembers, and what may be changed for it."""

import asyncio

import pytest
from bedrock import Error, accept_all, call, quote_best_line, restate_claims, sub_question
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

import vmao

EXPIRED = Error(403, "ExpiredTokenException")
THREAD = {"configurable": {"thread_id": "t"}}


def search(request, output_tokens=None):
    reply = call("search_documents", query=f"region {request.turn}")
    reply.output_tokens = output_tokens
    return reply


def stop(start, *arguments, **keys):
    with pytest.raises(vmao.VmaoError, match="Expired"):
        start(*arguments, **keys)


def billed(bedrock):
    return sum(request.used for request in bedrock.requests)


def test_what_unfinished_workers_spent_counts_through_every_resume(bedrock, docs):
    bedrock.plans(sub_question(1), sub_question(2))
    bedrock.on["answer"] = lambda r: quote_best_line(r) if r.task == "sq_001" else EXPIRED if r.turn else search(r)
    stop(vmao.ask, "Sales?", docs=[docs], run_id="v1.2")
    stop(vmao.resume, "v1.2")
    bedrock.on["answer"], events = quote_best_line, []

    report = vmao.resume("v1.2", on_event=events.append)

    assert (report.status, len(bedrock.asked("answer", "sq_001"))) == ("complete", 1)
    assert report.usage.total_tokens == billed(bedrock)
    assert sum(event["usage"]["total_tokens"] for event in events if event["type"] == "spent") == billed(bedrock)


@pytest.mark.parametrize(
    ("phase", "usual"), [("verdicts", accept_all), ("report", restate_claims)], ids=["verifier", "writer"]
)
def test_what_another_unfinished_step_spent_counts_too(bedrock, docs, phase, usual):
    bedrock.on[phase] = lambda request: Error(401, "ExpiredTokenException") if request.turn else search(request)
    stop(vmao.ask, "Sales?", docs=[docs], run_id="one")
    bedrock.on[phase] = usual

    assert vmao.resume("one").usage.total_tokens == billed(bedrock)


def test_a_run_that_is_stopped_again_and_again_stays_inside_its_budget(bedrock, docs):
    bedrock.on["answer"] = lambda request: EXPIRED if request.turn else search(request, 10**9)
    stop(vmao.ask, "Sales?", docs=[docs], run_id="one", max_total_tokens=60_000, max_iterations=1)

    for _ in range(12):
        try:
            vmao.resume("one")
        except vmao.VmaoError:
            continue

    assert 20_000 < billed(bedrock) <= 60_000


def test_a_worker_that_was_stopped_with_its_allowance_gone_is_funded_again(bedrock, docs):
    bedrock.plans(*(sub_question(n) for n in range(1, 5)))
    bedrock.on["answer"] = lambda r: (
        quote_best_line(r) if r.task != "sq_004" else EXPIRED if "submit_answer now" in r.last else search(r, 10**9)
    )
    stop(vmao.ask, "Sales?", docs=[docs], run_id="one", max_total_tokens=120_000, max_iterations=1)
    bedrock.on["answer"] = quote_best_line

    report = vmao.resume("one")

    assert (report.status, report.usage.total_tokens) == ("complete", billed(bedrock))


def test_a_budget_that_is_lowered_on_resume_binds_the_wave_that_was_stopped(bedrock, docs):
    bedrock.on["answer"] = lambda request: EXPIRED
    stop(vmao.ask, "Sales?", docs=[docs], run_id="one")
    bedrock.on["answer"] = lambda request: search(request, 10**9)

    vmao.resume("one", max_total_tokens=30_000)

    assert billed(bedrock) <= 30_000


def test_context_given_on_resume_holds_from_then_on_and_is_told(bedrock, docs):
    graph = vmao.build_graph(vmao.Settings(docs=[docs]), InMemorySaver())
    graph.invoke({"query": "Sales?"}, THREAD, context={"approve": True, "complete_threshold": 1})

    context = {"approve": True, "max_iterations": 1}
    graph.invoke(Command(resume="accept"), THREAD, context=context, interrupt_before=["verify"])
    report = graph.invoke(None, THREAD)["report"]

    assert (report["stop_reason"], len(report["rounds"])) == ("max_iterations", 1)
    assert [("max_iterations" in told, "threshold" in told) for told in report["warnings"]] == [(True, False)]


def test_context_given_on_resume_reaches_a_stopped_wave_and_cannot_raise_a_limit(bedrock, docs):
    graph = vmao.build_graph(vmao.Settings(docs=[docs], caller_models=["us.amazon.nova-pro-v1:0"]), InMemorySaver())
    bedrock.on["answer"] = lambda request: EXPIRED
    stop(graph.invoke, {"query": "Sales?"}, THREAD)
    bedrock.on["answer"] = quote_best_line

    with pytest.raises(vmao.VmaoError, match="may lower max_iterations"):
        graph.invoke(None, THREAD, context={"max_iterations": 9})
    asyncio.run(graph.ainvoke(None, THREAD, context={"model": "us.amazon.nova-pro-v1:0"}))

    assert ["nova" in bedrock.asked(phase)[-1].model for phase in ("answer", "report")] == [True, True]
