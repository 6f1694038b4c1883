from pathlib import Path

import pytest
from bedrock import Error, Reply
from mcp_servers import reserved_port
from typer.testing import CliRunner

from vmao.cli.app import app


def doctor(*arguments):
    done = CliRunner().invoke(app, ["doctor", *map(str, arguments)], catch_exceptions=False)
    return done.exit_code, done.stdout, [line for line in done.stdout.splitlines() if line.startswith("FAIL")]


def test_a_sound_setup_passes_with_one_tiny_call_to_each_model(bedrock, docs):
    status, said, failures = doctor("--docs", docs)

    assert (status, failures) == (0, [])
    assert sorted(request.model.split("-")[1] for request in bedrock.requests) == ["haiku", "opus", "sonnet"]
    assert all(request.used < 100 for request in bedrock.requests)
    for finding in ("credentials: from env", "region: us-east-1", "per million tokens", "12 files", "sandbox", "saved"):
        assert finding in said
    assert "dummy-secret-key" not in said


def test_missing_credentials_and_region_fail_unless_the_engine_needs_none(docs):
    status, _, [credentials, region] = doctor("--docs", docs)

    assert status == 1
    assert "--engine extractive" in credentials
    assert "AWS_REGION" in region
    assert doctor("--docs", docs, "--engine", "extractive")[0] == 0


@pytest.mark.parametrize(("error", "remedy"), [(Error(403), "bedrock:InvokeModel"), (Error(429), "quota")])
def test_the_one_model_that_fails_is_named_with_its_remedy(bedrock, error, remedy):
    bedrock.on["other"] = lambda request: error if "opus" in request.model else Reply(text="OK")

    status, _, [failure] = doctor()

    assert status == 1
    assert "verifier_model" in failure
    assert remedy in failure


def test_an_unknown_price_fails_only_where_cost_is_limited(bedrock, monkeypatch):
    status, said, _ = doctor("--model", "amazon.unheard-of-v1:0")
    assert (status, "no known price" in said) == (0, True)

    monkeypatch.setenv("VMAO_MAX_COST", "1")
    assert doctor("--model", "amazon.unheard-of-v1:0")[0] == 1


def test_one_failure_hides_no_other(bedrock, monkeypatch):
    Path("file").write_text("")
    monkeypatch.setenv("VMAO_HOME", "file/home")
    with reserved_port() as port:
        Path("vmao.toml").write_text(f'[mcp_servers.crm]\nurl = "http://127.0.0.1:{port}/mcp?key=sesame"\n')
        status, said, failures = doctor("--docs", "nowhere")

    assert status == 1
    assert [line[6:].split(":")[0] for line in failures] == ["documents", "server crm", "saved runs"]
    assert "sesame" not in said
