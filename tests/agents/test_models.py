import json
import ssl
import sys

import pytest
import trustme
from bedrock import Bedrock, call, quote_best_line, sub_question
from langchain_aws import ChatBedrockConverse
from langchain_aws.data._profiles import _PROFILES

import vmao
from vmao.agents.calls.caller import Caller
from vmao.agents.calls.models import Models
from vmao.agents.calls.prices import cost
from vmao.agents.meter import Meter
from vmao.config.settings import model_for
from vmao.schema.usage import Allowance

QUERY = "What were the sales of region 3?"
ARN = "arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/abc"


@pytest.fixture
def keyless(bedrock, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    return bedrock


def test_sonnet_works_and_opus_verifies_and_the_cost_is_at_list_price(bedrock, docs):
    report = vmao.ask(QUERY, docs=[docs])

    assert [r.model.split("-")[1] for r in bedrock.requests] == ["sonnet", "sonnet", "opus", "sonnet"]
    per_million = {"sonnet": (2, 10), "opus": (4, 20)}
    prices = [(r, *per_million[r.model.split("-")[1]]) for r in bedrock.requests]
    assert report.usage.cost_usd == pytest.approx(
        sum(r.tokens * i + (r.used - r.tokens) * o for r, i, o in prices) / 1e6
    )


def test_cached_input_is_counted_and_priced_as_read_or_written(bedrock, docs, monkeypatch):
    def answer(request, usual=bedrock.answer):
        status, code, body = usual(request)
        body["usage"] = {"inputTokens": 100, "outputTokens": 10, "totalTokens": 1_310}
        body["usage"] |= {"cacheReadInputTokens": 1_000, "cacheWriteInputTokens": 200}
        return status, code, body

    monkeypatch.setattr(bedrock, "answer", answer)

    usage = vmao.ask(QUERY, docs=[docs]).usage

    assert (usage.total_tokens, usage.cached_tokens) == (4 * 1_310, 4 * 1_000)
    models = [Models(timeout=30).get(request.model) for request in bedrock.requests]
    assert usage.cost_usd == pytest.approx(sum(cost(m, 1_300, 10, cache_read=1_000, cache_write=200) for m in models))


def test_a_call_fits_its_dollars_even_if_all_its_input_is_written_to_the_cache(bedrock):
    model = Models(timeout=30).get(vmao.Settings().model)
    caller = Caller([model], Meter("execute", Allowance(tokens=10**6, usd=0.1), 30), retry_delay=0)

    assert 0.099 < cost(model, 20_000, caller.room(20_000), cache_write=20_000) <= 0.1 + 1e-9


def test_a_bedrock_api_key_is_enough(keyless, docs, monkeypatch, tmp_path):
    # botocore sends a bearer token over HTTPS only.
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("AWS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy-api-key")

    with Bedrock(tls=tls) as secure:
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", secure.url)
        vmao.ask(QUERY, docs=[docs])

    assert [request.headers["Authorization"] for request in secure.requests] == ["Bearer dummy-api-key"] * 4


def test_a_profile_gives_its_region_and_its_credential_process(keyless, docs, monkeypatch, tmp_path):
    keys = {"Version": 1, "AccessKeyId": "dummy-from-process", "SecretAccessKey": "dummy"}
    (tmp_path / "keys.py").write_text(f"print({json.dumps(keys)!r})")
    (tmp_path / "aws").write_text(f"[profile team]\nregion = eu-west-1\ncredential_process = {sys.executable} keys.py")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws"))
    monkeypatch.setenv("AWS_PROFILE", "team")
    monkeypatch.delenv("AWS_REGION")

    vmao.ask(QUERY, docs=[docs], model="eu.anthropic.claude-sonnet-5-5")

    assert {"dummy-from-process" in r.headers["Authorization"] for r in keyless.requests} == {True}
    assert all("/eu-west-1/" in r.headers["Authorization"] and r.model.startswith("eu.") for r in keyless.requests)


def test_a_lapsed_sso_login_stops_with_its_remedy(keyless, docs, monkeypatch, tmp_path):
    sso = f"sso_start_url = {keyless.url}\nsso_region = us-east-1\nsso_account_id = 1\nsso_role_name = r"
    (tmp_path / "aws").write_text(f"[default]\n{sso}")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws"))
    monkeypatch.setenv("AWS_ENDPOINT_URL", keyless.url)

    with pytest.raises(vmao.VmaoError, match="aws sso login"):
        vmao.ask(QUERY, docs=[docs])


@pytest.mark.parametrize(
    ("unset", "profile", "message"),
    [("AWS_ACCESS_KEY_ID", "", "No AWS credentials"), ("AWS_REGION", "", "No AWS region"), ("", "gone", "gone")],
)
def test_missing_access_is_refused_before_any_call(bedrock, docs, monkeypatch, unset, profile, message):
    monkeypatch.delenv(unset or "AWS_ACCESS_KEY_ID")
    if profile:
        monkeypatch.setenv("AWS_PROFILE", profile)

    with pytest.raises(vmao.VmaoError, match=f"{message}.*--engine extractive"):
        vmao.ask(QUERY, docs=[docs])
    assert not bedrock.requests


def test_an_application_profile_is_cached_but_has_no_known_price_so_a_cost_limit_is_refused(bedrock, docs):
    report = vmao.ask(QUERY, docs=[docs], model=ARN)

    assert (report.status, report.usage.cost_usd, bedrock.requests[0].model) == ("complete", None, ARN)
    assert any("cachePoint" in block for block in bedrock.asked("answer")[0].blocks)
    with pytest.raises(vmao.VmaoError, match=r"no known price.*`prices`"):
        vmao.ask(QUERY, docs=[docs], model=ARN, max_cost=1)


@pytest.mark.parametrize("name", [ARN, "bedrock:anthropic.claude-sonnet-9"])
def test_a_model_that_is_not_known_takes_the_price_and_effort_of_its_base_model(bedrock, docs, name):
    models = dict.fromkeys(["model", "verifier_model", "fallback_model"], name)

    report = vmao.ask(QUERY, docs=[docs], **models, base_models={name: vmao.Settings().model}, max_cost=1)

    assert {(r.model, r.effort) for r in bedrock.requests} == {(name.removeprefix("bedrock:"), "medium")}
    usage = report.usage
    assert usage.cost_usd == pytest.approx((2 * usage.total_tokens + 8 * usage.output_tokens) / 1e6)


def test_a_price_that_the_user_gives_is_charged_and_saved_with_the_run(bedrock, docs):
    price = {"input": 3, "output": 15, "cache_read": 0.3}
    with pytest.raises(vmao.VmaoError, match="approved"):
        vmao.ask(QUERY, docs=[docs], model=ARN, prices={ARN: price}, max_cost=1, approve=True, run_id="own")

    usage = vmao.resume("own", reply="accept").usage

    assert usage.cost_usd == pytest.approx((3 * usage.total_tokens + 12 * usage.output_tokens) / 1e6)
    model = Models(timeout=30).get(ARN, vmao.Settings(prices={ARN: price}))
    assert cost(model, 3_000_000, 0, cache_read=1_000_000, cache_write=1_000_000) == pytest.approx(3 + 0.3 + 3.75)


@pytest.mark.parametrize("price", [{"input": 1}, {"input": -1, "output": 1}, {"input": 1, "output": 1, "inptu": 1}])
def test_a_price_that_is_not_whole_is_refused(price):
    with pytest.raises(vmao.VmaoError, match=r"prices\.new"):
        vmao.Settings(prices={"new": price})


def test_the_models_that_follow_any_known_claude_exist_in_its_geography():
    for name in (name for name in _PROFILES if "anthropic.claude" in name):
        for role in ("verifier", "fallback"):
            beside = model_for(vmao.Settings(model=name), role)
            assert (beside in _PROFILES, beside.split(".")[0]) == (True, name.split(".")[0]), name
    elsewhere = vmao.Settings(model="mars.anthropic.claude-sonnet-5-5")
    assert (model_for(elsewhere, "verifier"), model_for(elsewhere, "fallback")) == (elsewhere.model, None)


def test_each_role_thinks_at_its_own_effort_with_room_for_it(bedrock, docs):
    vmao.ask(QUERY, docs=[docs], effort="low", verifier_effort="max")

    assert [(r.effort, r.max_tokens > 32_000) for r in bedrock.requests] == [
        (effort, effort == "max") for effort in ("low", "low", "max", "low")
    ]


@pytest.mark.parametrize("name", ["us.anthropic.claude-opus-4-5-20251101-v1:0", "us.amazon.nova-2-lite-v1:0", "object"])
def test_no_effort_is_sent_to_a_model_that_takes_none_or_that_the_user_built(bedrock, docs, name):
    model = ChatBedrockConverse(model=vmao.Settings().model) if name == "object" else name

    vmao.ask(QUERY, docs=[docs], model=model)

    assert "additionalModelRequestFields" not in bedrock.requests[0].body


def test_a_dollar_funds_fewer_workers_with_room_to_think_rather_than_all_with_none(bedrock, docs):
    def answer(request):
        reply = quote_best_line(request) if request.turn else call("search_documents", query="sales")
        reply.thinking = 3_500
        return reply

    bedrock.plans(*(sub_question(n) for n in range(1, 13)))
    bedrock.on["answer"] = answer

    report = vmao.ask("Sales?", docs=[docs], max_cost=1)

    assert min(request.max_tokens for request in bedrock.asked("answer")) >= 4_000
    assert {entry.status for entry in report.plan} == {"complete", "skipped"}
    assert (len(report.claims) >= 5, report.usage.cost_usd <= 1) == (True, True)


@pytest.mark.parametrize("limit", [{"max_total_tokens": 9_000}, {"max_cost": 0.06}])
def test_a_budget_too_small_for_a_proper_worker_still_tries_with_less_thinking(bedrock, docs, limit):
    report = vmao.ask(QUERY, docs=[docs], **limit)

    assert ("350 crates" in report.claims[0].text, bedrock.asked("answer")[0].effort) == (True, "low")


def test_a_chat_model_object_works_in_a_role(bedrock, docs):
    vmao.ask(QUERY, docs=[docs], verifier_model=ChatBedrockConverse(model="us.amazon.nova-pro-v1:0"))

    assert bedrock.asked("verdicts")[0].model == "us.amazon.nova-pro-v1:0"
