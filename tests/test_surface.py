"""The public surface, pinned. A line may be added to surface.txt, and none may ever be removed or changed."""

import inspect
from pathlib import Path
from typing import get_args

from typer.main import get_command

import vmao
from vmao.agents.custom import Assignment, WorkerTool
from vmao.cli.app import app
from vmao.schema.events import Event


def python():
    for name in vmao.__all__:
        yield f"vmao.{name}"
    for function in (vmao.ask, vmao.resume, vmao.build_graph, vmao.check_claim, Assignment.spend):
        yield from (
            f"{function.__qualname__}({name})" for name in inspect.signature(function).parameters if name != "self"
        )
    for kind in (vmao.Report, Assignment, WorkerTool):
        own = {*vars(kind), *getattr(kind, "__dataclass_fields__", ())}
        yield from (f"{kind.__name__}.{name}" for name in own if not name.startswith(("_", "model_")))


def commands(command, path="vmao"):
    yield path
    yield from (f"{path} {flag}" for p in command.params for flag in (*p.opts, *p.secondary_opts) if flag[0] == "-")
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


def surface():
    graph = vmao.build_graph()
    yield from python()
    yield from commands(get_command(app))
    yield from keys(vmao.Settings.model_json_schema(), "settings")
    yield from keys(vmao.Report.model_json_schema(), "report")
    for name in ("input", "output", "context"):
        yield from (f"{name}.{key}" for key in getattr(graph, f"get_{name}_jsonschema")()["properties"])
    for event in get_args(get_args(Event)[0]):
        yield from (f"event {event.model_fields['type'].default}.{key}" for key in event.model_fields)


def test_the_public_surface_is_the_pinned_one():
    assert set(surface()) == set(Path(__file__).with_name("surface.txt").read_text().splitlines())
