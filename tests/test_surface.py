"""The public surface, pinned. A line may be added to surface.txt, and none may ever be removed or changed."""

import inspect
import json
import re
import subprocess
import sys
import tomllib
from itertools import chain
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel
from pydantic_settings import BaseSettings
from typer.main import get_command
from typer.testing import CliRunner

import vmao
from vmao.cli.app import app
from vmao.config.outside import Service
from vmao.config.roster import GROUPS, built_in_agents
from vmao.evals.methods import names_in
from vmao.evals.questions import StudyQuestion
from vmao.evals.results import Results
from vmao.evals.sheet import scores_csv
from vmao.schema.arguments import schema_of
from vmao.schema.errors import ToolErrorKind
from vmao.schema.events import Event
from vmao.schema.submissions import Answer
from vmao.schema.usage import Allowance, Phase
from vmao.tools.mcp_wire import Cited, Listing, Outcome
from vmao.tools.toolbox import SHARED, Toolbox

QUESTION = "What were the sales of region 3?"


def signature(function):
    for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        how = f"argument {place}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else parameter.kind.description
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield from [f"{function.__qualname__}({name}{default}), {how}"] if name != "self" else []


def members(value, inherited=object):
    for name in set(dir(value)) - set(dir(inherited)):
        if not name.startswith("_"):
            yield f"{(value if inspect.isclass(value) else type(value)).__name__}.{name}"
            yield from signature(member) if inspect.isroutine(member := getattr(value, name)) else ()


def python(docs):
    yield from (f"vmao.{name}" for name in dir(vmao))
    for function in (vmao.ask, vmao.grid, vmao.audit, vmao.resume, vmao.build_graph, vmao.check_claim):
        yield from signature(function)
    yield from members(vmao.Report, BaseModel)
    yield from members(vmao.Settings, BaseSettings)
    yield from members(vmao.check_claim("It rose.", "It rose."), BaseModel)

    handed = []
    agents = {"rag": {"description": "Ours.", "tools": ["documents"], "worker": handed.append}}
    vmao.ask(QUESTION, docs=[docs], engine="extractive", agents=agents, max_iterations=1)
    yield from members(handed[0])
    yield from (f"Assignment.tools[{name}]" for name in handed[0].tools)
    yield from members(handed[0].tools["calculate"])

    with pytest.raises(vmao.ApprovalNeeded) as waiting:
        vmao.ask(QUESTION, docs=[docs], engine="extractive", approve=True)
    yield from members(waiting.value, Exception)
    yield from (f"approval.{key}" for key in waiting.value.request)
    yield from (f"approval.sub_questions.{key}" for key in waiting.value.request["sub_questions"][0])


def printed(docs):
    """The keys of what the commands print as JSON or write as CSV, where that is no record's schema."""

    def run(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout

    Path("claims.jsonl").write_text('{"claim": "It rose.", "passage": "It rose."}')
    run("ask", QUESTION, "--docs", docs, "--engine", "extractive", "--out", "report.json", "--out", "report.csv")
    outputs = {
        "search --json": json.loads(run("search", "crates", "--docs", docs, "--json"))[0],
        "runs --json": json.loads(run("runs", "--json"))[0],
        "check CLAIMS --json": json.loads(run("check", "claims.jsonl", "--json")),
        "check REPORT --json": json.loads(run("check", "report.json", "--json").splitlines()[0]),
        "report.csv": Path("report.csv").read_text("utf-8-sig").splitlines()[0].split(","),
        "scores.csv": scores_csv([]).strip("\ufeff\r\n").split(","),
    }
    return [f"{name}: {key}" for name, output in outputs.items() for key in output]


def tools(repository):
    """A user's own worker and other MCP clients call these by name."""
    toolbox = Toolbox(vmao.Settings(docs=[repository / "examples/data_room"], web=True, python_sandbox=False))
    yield from (f"agent {name}" for name in built_in_agents())
    for group in GROUPS:
        for tool in toolbox.tools_in([group]):
            yield from keys(tool.parameters, f"tool {group}.{tool.name}")
    yield from (key for tool in SHARED for key in keys(tool.parameters, f"tool {tool.name}"))
    yield from keys(schema_of(Answer), f"tool {Answer.tool}")


def commands(command, path="vmao"):
    yield path
    yield from (f"{path} {flag}" for p in command.params for flag in (*p.opts, *p.secondary_opts) if flag[0] == "-")
    yield from (f"{path}, argument {n}" for n, _ in enumerate(p for p in command.params if p.opts[0][0] != "-"))
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{path} {name}")


def keys(schema, path, definitions=None):
    definitions = schema.get("$defs", {}) if definitions is None else definitions
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    yield from (f"{path} = {value}" for value in schema.get("enum", ()))
    for name, member in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from keys(member, f"{path}.{name}", definitions)
    for member in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        if isinstance(member, dict):
            yield from keys(member, path, definitions)


def records():
    graph = vmao.build_graph()
    yield from (f"node {name}" for name in graph.nodes if not name.startswith("_"))
    for name in ("input", "output", "context"):
        yield from (f"{name}.{key}" for key in getattr(graph, f"get_{name}_jsonschema")()["properties"])
    for event in get_args(get_args(Event)[0]):
        yield from (f"event {event.model_fields['type'].default}.{key}" for key in event.model_fields)
    for name, values in {"phase": Phase, "tool error": ToolErrorKind, "service": Service}.items():
        yield from (f"{name} = {value}" for value in get_args(values))
    yield from (f"method {name}" for name in names_in(["single,static,ablations"]))
    yield from (f"mcp {record.__name__}.{key}" for record in (Listing, Cited, Outcome) for key in record.model_fields)
    named = {"settings": vmao.Settings, "report": vmao.Report, "event began.budget": Allowance}
    for name, record in (named | {"questions": StudyQuestion, "results": Results}).items():
        yield from keys(record.model_json_schema(), name)


def server(repository):
    project = tomllib.loads((repository / "pyproject.toml").read_text())["project"]
    yield from (f"extra {name}" for name in project["optional-dependencies"])
    yield from (f"graph {name}" for name in json.loads((repository / "langgraph.json").read_text())["graphs"])
    usage = subprocess.check_output([sys.executable, repository / "deploy/serve.py", "--help"], text=True)
    yield from (f"deploy/serve.py {flag}" for flag in re.findall(r"--\w+", usage))


def test_the_public_surface_is_the_pinned_one(docs, repository):
    parts = (python(docs), commands(get_command(app)), printed(docs), tools(repository), records(), server(repository))

    assert set(chain(*parts)) == set(Path(__file__).with_name("surface.txt").read_text().splitlines())
