import pytest

import vmao
from vmao.config.context import settings_for_run
from vmao.config.env_file import load_env_file
from vmao.config.settings import model_for


def test_arguments_beat_variables_which_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / "vmao.toml").write_text("max_iterations = 5\nmax_concurrent = 5\nmax_tool_calls = 5")
    monkeypatch.setenv("VMAO_MAX_ITERATIONS", "4")
    monkeypatch.setenv("VMAO_MAX_CONCURRENT", "4")

    settings = vmao.Settings(max_iterations=2)

    assert (settings.max_iterations, settings.max_concurrent, settings.max_tool_calls) == (2, 4, 5)


def test_a_variable_that_is_set_beats_the_env_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("VMAO_MAX_ITERATIONS=5")
    monkeypatch.setenv("VMAO_MAX_ITERATIONS", "4")

    load_env_file()

    assert vmao.Settings().max_iterations == 4


def test_a_path_is_meant_from_its_file_and_a_quoted_tilde_is_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    (tmp_path / "team").mkdir()
    (tmp_path / "team/my.toml").write_text('\ufeffdocs = ["data room", "~/more"]\nhome = "runs"')
    monkeypatch.delenv("VMAO_HOME")

    settings = vmao.Settings(config="team/my.toml")

    assert settings.docs == (tmp_path / "team/data room", tmp_path / "me/more")
    assert settings.home == tmp_path / "team/runs"


@pytest.mark.parametrize("value", ["a b", '["a b"]'])
def test_the_docs_variable_takes_a_path_or_json(tmp_path, monkeypatch, value):
    monkeypatch.setenv("VMAO_DOCS", value)

    assert vmao.Settings().docs == (tmp_path / "a b",)


@pytest.mark.parametrize(
    ("file", "variables", "arguments", "message"),
    [
        ("max_iteration = 2", {}, {}, "Did you mean 'max_iterations'"),
        ("", {"VMAO_ENGIN": "x"}, {}, "Did you mean 'VMAO_ENGINE'"),
        ("", {}, {"doc": "x"}, "Did you mean 'docs'"),
        ('[agents.x]\ndescription = "x"\npromt = "y"', {}, {}, "Did you mean 'prompt'"),
        ("max_iterations = = 2", {}, {}, "line 1"),
        ("", {"VMAO_AGENTS": "{"}, {}, "JSON"),
        ("", {}, {"max_iterations": 0}, "max_iterations: Input should be greater than 0"),
        ("", {}, {"max_cost": float("nan")}, "max_cost"),
        ("", {}, {"docs": [""]}, "empty"),
        ("", {}, {"config": "nowhere.toml"}, "nowhere.toml: No such file"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, file, variables, arguments, message):
    (tmp_path / "vmao.toml").write_text(file)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)

    with pytest.raises(vmao.VmaoError, match=message):
        vmao.Settings(**arguments)


@pytest.mark.parametrize(
    ("model", "verifier", "fallback"),
    [
        ("eu.anthropic.claude-sonnet-5-5", "eu.anthropic.claude-opus-5-5", "eu.anthropic.claude-haiku-5-5"),
        ("openai:some-model", "openai:some-model", None),
    ],
)
def test_the_other_roles_follow_the_models_provider_and_region(model, verifier, fallback):
    settings = vmao.Settings(model=model)

    assert (model_for(settings, "verifier"), model_for(settings, "fallback")) == (verifier, fallback)


@pytest.mark.parametrize(
    "context",
    [
        {"docs": ["/"]},
        {"web": True},
        {"mcp_servers": {}},
        {"ablate": ["claim_check"]},
        {"max_total_tokens": 1_000_001},
        {"max_iterations": 0},
        {"model": "openai:other"},
        {"sources": ["../elsewhere"]},
    ],
)
def test_a_caller_cannot_name_a_source_or_raise_a_limit(context):
    with pytest.raises(vmao.VmaoError):
        vmao.build_graph(vmao.Settings()).invoke({"query": "?"}, context=context)
    with pytest.raises(vmao.VmaoError, match=next(iter(context))):
        settings_for_run(vmao.Settings(), context)


def test_a_caller_can_tune_lower_and_pick(tmp_path):
    settings = vmao.Settings(docs=["a", "b"], web=True, caller_models=["openai:small"])

    run = settings_for_run(
        settings, {"sources": ["b"], "model": "openai:small", "max_cost": 1, "ready_completeness": 1}
    )

    assert (run.docs, run.web, run.model, run.max_cost) == ((tmp_path / "b",), False, "openai:small", 1)
    assert model_for(run, "verifier") == model_for(settings, "verifier")


def test_sources_that_a_caller_leaves_out_are_off():
    servers = {name: {"command": name} for name in ("crm", "wiki")}
    settings = vmao.Settings(docs=["a"], mcp_servers=servers, knowledge_bases=["KBAAAAAAAA", "KBBBBBBBBB"])

    run = settings_for_run(settings, {"sources": ["wiki", "KBBBBBBBBB"]})

    assert (run.docs, list(run.mcp_servers), run.knowledge_bases) == ((), ["wiki"], ("KBBBBBBBBB",))
