import json
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme
from bedrock import Bedrock
from langchain_aws import ChatBedrockConverse

import vmao
from vmao.agents.caller import Caller
from vmao.agents.meter import Meter
from vmao.agents.models import Models
from vmao.agents.prices import cost
from vmao.schema.usage import Allowance

QUERY = "What were the sales of region 3?"


@pytest.fixture
def keyless(bedrock, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    return bedrock


def test_sonnet_works_and_opus_verifies_and_the_cost_is_at_list_price(bedrock, docs):
    report = vmao.ask(QUERY, docs=[docs])

    assert [r.model.split("-")[1] for r in bedrock.requests] == ["sonnet", "sonnet", "opus", "sonnet", "opus"]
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

    assert (usage.total_tokens, usage.cached_tokens) == (5 * 1_310, 5 * 1_000)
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

    assert [request.headers["Authorization"] for request in secure.requests] == ["Bearer dummy-api-key"] * 5


def test_a_profile_gives_its_region_and_its_credential_process(keyless, docs, monkeypatch, tmp_path):
    keys = {"Version": 1, "AccessKeyId": "dummy-from-process", "SecretAccessKey": "dummy"}
    (tmp_path / "keys.py").write_text(f"print({json.dumps(keys)!r})")
    (tmp_path / "aws").write_text(f"[profile team]\nregion = eu-west-1\ncredential_process = {sys.executable} keys.py")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws"))
    monkeypatch.setenv("AWS_PROFILE", "team")
    monkeypatch.delenv("AWS_REGION")

    vmao.ask(QUERY, docs=[docs], model="eu.anthropic.claude-sonnet-5-5")

    assert all("dummy-from-process" in r.headers["Authorization"] for r in keyless.requests)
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


def test_an_application_profile_has_no_known_price_so_a_cost_limit_is_refused(bedrock, docs):
    arn = "arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/abc"

    report = vmao.ask(QUERY, docs=[docs], model=arn)

    assert (report.status, report.usage.cost_usd, bedrock.requests[0].model) == ("complete", None, arn)
    with pytest.raises(vmao.VmaoError, match="no known price"):
        vmao.ask(QUERY, docs=[docs], model=arn, max_cost=1)


def test_a_chat_model_object_works_in_a_role(bedrock, docs):
    vmao.ask(QUERY, docs=[docs], verifier_model=ChatBedrockConverse(model="us.amazon.nova-pro-v1:0"))

    assert bedrock.asked("verdicts")[0].model == "us.amazon.nova-pro-v1:0"


def test_another_provider_works_by_name(bedrock, docs, monkeypatch):
    seen = []

    class OpenAi(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            arguments = {"unsupported": [], "verdicts": [{"id": "sq_001", "score": 1, "confidence": 1}]}
            function = {"name": body["tools"][0]["function"]["name"], "arguments": json.dumps(arguments)}
            message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "tool_calls"}]}).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), OpenAi) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        report = vmao.ask(QUERY, docs=[docs], verifier_model="openai:local-model")
        server.shutdown()

    assert [(body["model"], body["max_completion_tokens"]) for body in seen] == [("local-model", 16_000)] * 2
    assert report.claims[0].reviewed
