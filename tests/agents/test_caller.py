"""Throttles, refusals and missing access: who is asked next, and what the reader is told."""

import logging

import pytest
from bedrock import Error, Reply, accept_all, plan_one, quote_best_line, sub_question
from langchain_aws import ChatBedrockConverse

import vmao
from vmao.agents.calls import pace
from vmao.agents.calls.caller import Caller
from vmao.agents.calls.conversation import Conversation
from vmao.agents.calls.failures import CallFailure
from vmao.agents.calls.models import Models
from vmao.agents.meter import Meter
from vmao.prompts import Prompt
from vmao.schema.usage import Allowance

QUERY = "What were the sales of region 3?"
BUSY = Error(429, message="Too many tokens, please wait before trying again.")
DAILY = Error(429, message="Too many tokens per day, please wait before trying again.")
NO_FORM = Error(404, message="Model use case details have not been submitted for this account.")


def models(requests):
    return [request.model.split("-")[1] for request in requests]


@pytest.fixture
def now(monkeypatch):
    """The clock of every pace, which moves only when a test moves it."""
    seconds = [1000.0]
    monkeypatch.setattr(pace, "monotonic", lambda: seconds[0])
    return seconds


def test_a_throttle_of_every_model_is_waited_out_and_the_best_is_tried_again(bedrock, docs):
    bedrock.on["answer"] = lambda request: BUSY if len(bedrock.asked("answer")) <= 18 else quote_best_line(request)

    report = vmao.ask(QUERY, docs=[docs], max_iterations=1)

    assert models(bedrock.asked("answer")) == (["sonnet"] * 3 + ["haiku"] * 3) * 3 + ["sonnet"]
    assert (report.status, report.warnings) == ("complete", [])


def test_a_throttle_is_waited_out_when_the_fallback_is_not_allowed(bedrock, docs):
    def answer(request):
        if "haiku" in request.model:
            return Error(403)
        return BUSY if len(bedrock.asked("answer")) <= 9 else quote_best_line(request)

    bedrock.on["answer"] = answer

    assert vmao.ask(QUERY, docs=[docs], max_iterations=1).status == "complete"
    assert models(bedrock.asked("answer")).count("haiku") == 1


def test_a_throttle_that_outlasts_the_deadline_is_named_in_the_gap(bedrock, docs):
    bedrock.on["answer"] = lambda request: BUSY

    report = vmao.ask(QUERY, docs=[docs], plan=[sub_question(3)], max_iterations=1, worker_timeout=3)

    assert ("timed out" in report.gaps[0], "Too many tokens, please wait" in report.gaps[0]) == (True, True)


def test_each_throttle_widens_the_gap_between_everyones_calls_and_each_reply_narrows_it(now):
    shared, gaps = pace.Pace(), []

    def gap():
        now[0] += shared.take_turn()
        shared.take_turn()
        return shared.take_turn()

    assert gap() == 0
    for _ in range(5):
        shared.slow_down(CallFailure("m", "throttled", "", ""), first_delay=1)
        gaps.append(gap())
    for _ in range(2):
        shared.speed_up()
        gaps.append(gap())
    now[0] += 3600

    assert [*gaps, gap()] == [1, 2, 4, 8, 8, 4, 2, 0]


def test_a_throttle_that_one_call_met_holds_back_the_others_and_after_a_minute_sends_them_on(bedrock, now):
    shared, settings = Models(timeout=30), vmao.Settings()
    bedrock.on["other"] = lambda request: BUSY if len(bedrock.requests) == 1 else Reply(text="OK")

    def ask(seconds=30):
        meter = Meter("execute", Allowance(tokens=100_000), seconds)
        caller = Caller(shared.for_role(settings, "worker"), meter, retry_delay=100)
        caller.call(Conversation(Prompt("Answer.", "Sales?"), ()), cache=False)
        return meter.warnings

    for seconds in (3, 0.2):
        with pytest.raises(vmao.VmaoError, match="timed out"):
            ask(seconds)
    assert models(bedrock.requests) == ["sonnet"]
    now[0] += 61
    assert ["Too many tokens" in warning and "stood in" in warning for warning in ask()] == [True]
    now[0] += 40
    assert (ask(), models(bedrock.requests)) == ([], ["sonnet", "haiku", "sonnet"])


def test_a_daily_quota_is_not_waited_for(bedrock, docs):
    bedrock.on["plan"] = lambda request: DAILY

    with pytest.raises(vmao.VmaoError, match=r"Too many tokens per day.*Service Quotas"):
        vmao.ask(QUERY, docs=[docs], run_id="spent")

    assert models(bedrock.requests) == ["sonnet", "haiku"]
    bedrock.on["plan"] = lambda request: DAILY if "sonnet" in request.model else plan_one(request)
    assert ["per day" in warning and "stood in" in warning for warning in vmao.resume("spent").warnings] == [True]


@pytest.mark.parametrize("stop", ["content_filtered", "refusal"])
def test_a_refusal_goes_to_the_fallback_at_once_and_is_paid_for(bedrock, docs, stop):
    def answer(request):
        if "sonnet" in request.model:
            return Reply(stop=stop)
        return quote_best_line(request) if request.turn else Reply(text="Let me see.")

    bedrock.on["answer"] = answer

    report = vmao.ask(QUERY, docs=[docs])

    assert models(bedrock.asked("answer")) == ["sonnet", "haiku", "haiku"]
    assert [f"declined to answer ({stop})" in warning for warning in report.warnings] == [True]
    assert (report.status, report.usage.total_tokens) == ("complete", sum(r.used for r in bedrock.requests))


@pytest.mark.parametrize(
    ("stop", "asked", "said"),
    [
        ("content_filtered", ["sonnet", "haiku"], "declined to answer"),
        ("guardrail_intervened", ["sonnet"], "a guardrail stopped"),
        ("malformed_tool_use", ["sonnet"] * 3 + ["haiku"] * 3, "malformed_tool_use"),
    ],
)
def test_a_reply_that_is_no_answer_is_named_and_a_guardrail_is_not_gone_round(bedrock, docs, stop, asked, said):
    bedrock.on["answer"] = lambda request: Reply(text="Not about crates.", stop=stop)

    (gap,) = vmao.ask(QUERY, docs=[docs], max_iterations=1).gaps

    assert models(bedrock.asked("answer")) == asked
    assert (said in gap, "Not about crates" in gap) == (True, True)


@pytest.mark.parametrize(
    ("error", "remedy"),
    [
        (NO_FORM, "use-case form"),
        (
            Error(403, message="Not authorized to perform the required AWS Marketplace actions."),
            "marketplace:Subscribe",
        ),
        (Error(403, message="A valid payment instrument must be provided for AWS Marketplace."), "payment method"),
    ],
)
def test_an_account_that_is_not_ready_gets_the_providers_words_and_the_right_remedy(bedrock, docs, error, remedy):
    bedrock.on["plan"] = lambda request: error

    with pytest.raises(vmao.VmaoError, match=f"{error.message[:-1]}.*{remedy}") as raised:
        vmao.ask(QUERY, docs=[docs])

    assert "AWS_REGION" not in str(raised.value)


def test_the_providers_words_reach_the_report_and_the_log_without_secrets(bedrock, docs, caplog):
    secrets = ["dummy-secret-key", "AKIA" + "X" * 16, "111122223333", "FwoGZXIvYXdzEXAMPLE"]
    words = "No gears left for {} or {} of arn:aws:iam::{}:role/r, x-amz-security-token:{}".format(*secrets)
    bedrock.on["answer"] = lambda request: Error(500, message=words)

    with caplog.at_level(logging.DEBUG, logger="vmao"):
        report = vmao.ask(QUERY, docs=[docs], max_iterations=1)

    for told in (report.gaps[0], caplog.text):
        assert "No gears left for [secret] or [secret] of arn:aws:iam::[secret]:role/r" in told
    assert not [secret for secret in secrets if secret in report.model_dump_json() + caplog.text]
    assert "plan: global.anthropic.claude-sonnet-5-5 used" in caplog.text
    assert "the tool search_documents gave" in caplog.text


@pytest.mark.parametrize(
    "denial", [Error(403), NO_FORM, Error(400, message="The provided model identifier is invalid")]
)
def test_without_access_to_opus_the_working_model_verifies_and_the_report_says_so(bedrock, docs, denial):
    for phase in ("verdicts", "review"):
        bedrock.on[phase] = lambda r, usual=bedrock.on[phase]: denial if "opus" in r.model else usual(r)

    report = vmao.ask(QUERY, docs=[docs], verifier_effort="high")

    assert (report.status, report.claims[0].reviewed) == ("complete", True)
    assert (models(bedrock.asked("verdicts")), bedrock.asked("verdicts")[1].effort) == (["opus", "sonnet"], "high")
    (warning,) = report.warnings
    assert warning.startswith("Access to global.anthropic.claude-opus-5-5 was refused")
    assert "sonnet-5-5 stood in" in warning


def test_the_fallback_verifies_if_no_better_model_answers(bedrock, docs):
    errors = {"opus": Error(403), "sonnet": DAILY}
    bedrock.on["verdicts"] = lambda request: errors.get(request.model.split("-")[1]) or accept_all(request)

    report = vmao.ask(QUERY, docs=[docs])

    assert (report.claims[0].reviewed, "haiku-5-5 stood in" in report.warnings[0]) == (True, True)


def test_credentials_that_lapse_before_verification_still_stop_the_run(bedrock, docs):
    bedrock.on["verdicts"] = lambda request: Error(403, "ExpiredTokenException")

    with pytest.raises(vmao.VmaoError, match="aws sso login"):
        vmao.ask(QUERY, docs=[docs], verifier_model=ChatBedrockConverse(model="us.amazon.nova-pro-v1:0"))
