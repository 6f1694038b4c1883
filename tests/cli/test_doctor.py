import re
from pathlib import Path

import pytest
from bedrock import Error, Reply, quote_best_line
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


@pytest.mark.parametrize(("code", "remedy"), [(403, "bedrock:InvokeModel"), (429, "quota")])
def test_the_one_model_that_fails_is_named_with_the_providers_words_and_a_remedy(bedrock, code, remedy):
    error = Error(code, message="Not today.")
    bedrock.on["other"] = lambda request: error if "opus" in request.model else Reply(text="OK")

    status, _, [failure] = doctor()

    assert status == 1
    assert "verifier_model" in failure
    assert "Not today" in failure
    assert remedy in failure


def test_live_takes_each_model_through_two_turns_and_the_cache_then_runs_a_question(bedrock, docs):
    bedrock.caching = True

    status, said, failures = doctor("--live", "--docs", docs)

    assert (status, failures, "note  live" in said) == (0, [], False)
    replayed = [r for r in bedrock.asked("answer") if r.thoughts and any("cachePoint" in block for block in r.blocks)]
    assert [request.model.split("-")[1] for request in replayed] == ["sonnet", "opus", "haiku"]
    assert [request.phase for request in bedrock.requests[-4:]] == ["plan", "answer", "verdicts", "report"]
    assert not any("region" in request.text for request in bedrock.requests)
    paid = [request for request in bedrock.requests if request.phase != "other"]
    assert f"live total: 10 calls, {sum(request.used for request in paid):,} tokens" in said
    *parts, total = map(float, re.findall(r"cache\), \$([\d.]+)", said))
    assert (len(parts), total) == (4, pytest.approx(sum(parts), abs=3e-4))


def test_live_names_a_model_that_greets_but_fails_on_its_second_turn(bedrock):
    broken = Error(400, message="This model takes no tool results.")
    bedrock.on["answer"] = lambda r: broken if "haiku" in r.model and r.turn else quote_best_line(r)

    status, said, [failure] = doctor("--live")

    assert (status, doctor()[0]) == (1, 0)
    assert ("takes no tool results" in failure, "`fallback_model`" in failure) == (True, True)
    assert "read nothing from the prompt cache" in said


def test_live_spends_nothing_more_on_a_model_that_is_refused_and_shows_who_stood_in(bedrock):
    for phase, usual in dict(bedrock.on).items():
        bedrock.on[phase] = lambda request, usual=usual: Error(403) if "opus" in request.model else usual(request)

    status, said, [failure] = doctor("--live")

    assert (status, "verifier_model" in failure) == (1, True)
    assert ("the report is complete" in said, "sonnet-5-5 stood in" in said) == (True, True)


def test_live_keeps_to_the_cost_limit(bedrock, monkeypatch):
    monkeypatch.setenv("VMAO_MAX_COST", "0.02")

    status, said, failures = doctor("--live")

    assert (status, "budget" in failures[0]) == (1, True)
    assert float(re.search(r"live total: .*\$([\d.]+)", said)[1]) <= 0.02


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
