"""Installed away from the checkout: from a wheel, from a git URL, and as `langgraph dockerfile` does it."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
from running_app import App
from servers import REPOSITORY, environment

pytestmark = pytest.mark.slow

BIN = Path(sys.executable).parent
QUESTION = "Why did service quality decline and what is the profit impact?"
BESIDE_THE_PACKAGE = ("tests", "benchmarks", "deploy", "docs", "examples", ".ci", ".github")
PROGRAM = f"""
import config, schema, tools, vmao
report = vmao.ask({QUESTION!r}, docs=[config.DOCS], engine="extractive")
report.save("report.html")
print(report.to_json())
"""


def run(*command, exits=0, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == exits, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def files():
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY)
    return [name for name in listed.split("\0") if (REPOSITORY / name).is_file()]


@pytest.fixture(scope="module")
def clone(files, tmp_path_factory):
    """The working tree as a repository of its own, in a folder whose name is no Python name."""
    folder = tmp_path_factory.mktemp("source") / "vmao-main"
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", folder]
    for step in (["init"], ["add", "."], ["commit", "--message", "Snapshot"]):
        run(*git, *step, env={"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"})
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    """Built by way of the source archive, so that a file missing there is missed here."""
    run(BIN / "uv", "build", "--python", sys.executable, "--out-dir", folder := tmp_path_factory.mktemp("dist"), clone)
    return next(folder.glob("*.whl"))


def installed(folder, *what, **options):
    """The `bin` of a new environment with vmao and none of its extras."""
    run(BIN / "uv", "venv", "--python", sys.executable, folder)
    pinned = ["--constraint", REPOSITORY / "constraints.txt"]
    run(BIN / "uv", "pip", "install", "--python", folder / "bin/python", *pinned, *what, **options)
    return folder / "bin"


def test_the_wheel_holds_every_source_and_data_file_and_nothing_else(wheel, files):
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}

    inside = [name for name in files if "/" in name and name.split("/")[0] not in BESIDE_THE_PACKAGE]
    assert shipped == {f"vmao/{name}" for name in (*inside, "__init__.py", "py.typed")}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_makes_a_report_a_workbook_and_an_audit_beside_a_users_own_modules(wheel, clone, tmp_path, origin):
    scripts = installed(tmp_path / "venv", wheel if origin == "wheel" else f"git+{clone.as_uri()}")
    shutil.copytree(REPOSITORY / "examples/data_room", tmp_path / "room")
    shutil.copytree(REPOSITORY / "examples/peers", tmp_path / "peers")
    for name in ("config", "schema", "tools", "graph", "prompts"):
        (tmp_path / f"{name}.py").write_text("DOCS = 'room'\n")
    (tmp_path / "main.py").write_text(PROGRAM)

    from_python = json.loads(run(scripts / "python", "main.py"))
    from_shell = json.loads(run(scripts / "vmao", "ask", QUESTION, "--docs=room", "--engine=extractive", "--json"))

    assert from_python["claims"]
    assert from_python["claims"] == from_shell["claims"]
    assert [warning for warning in from_python["warnings"] if "can't be read" in warning] == []
    assert "service quality" in (tmp_path / "report.html").read_text()
    free = ["--engine=extractive", "--json"]
    columns = REPOSITORY / "examples/peer_columns.csv"
    grid = json.loads(run(scripts / "vmao", "grid", "--docs=peers", "--columns", columns, "--out=peers.xlsx", *free))
    assert [row["cells"][0]["status"] for row in grid["grid"]["rows"]] == ["answered"] * 3
    in_sheet = {value for row in openpyxl.load_workbook("peers.xlsx").worksheets[0].values for value in row}
    assert {row["label"] for row in grid["grid"]["rows"]} <= in_sheet
    # The memo has mistakes on purpose, for which an audit exits 1.
    memo = REPOSITORY / "examples/board_memo.md"
    audit = json.loads(run(scripts / "vmao", "audit", memo, "--docs=room", "--out=memo.html", *free, exits=1))
    differing = [figure["text"] for figure in audit["audit"]["figures"] if figure["status"] == "differs"]
    assert differing[0] in (tmp_path / "memo.html").read_text()
    assert run(scripts / "python", "-c", "import vmao; print(vmao.__file__)").startswith(str(tmp_path / "venv"))
    with App("--docs=room", command=[scripts / "vmao", "app", "--port=0", "--no-browser"]) as app:
        asked = app.wait(app.start("/ask", query=QUESTION))
        assert "service quality" in app.client.get(f"{asked}/viewer/").text
        assert "Contract review" in app.client.get("/grid").text
        assert app.client.get("/static/review.js").is_success


def test_the_steps_of_langgraph_dockerfile_install_a_graph_that_answers(clone, docs, tmp_path):
    variables = environment(tmp_path, {"VMAO_DOCS": docs, "VMAO_ENGINE": "extractive"})
    run(BIN / "langgraph", "dockerfile", tmp_path / "Dockerfile", cwd=clone, env=variables)
    steps = (tmp_path / "Dockerfile").read_text().replace("/deps/", f"{tmp_path}/deps/")
    [target] = re.findall(r"^ADD \. (\S+)$", steps, re.MULTILINE)
    [what] = re.findall(r'cd "\$dep" && .*uv pip install .* -c /api/constraints.txt (.+?)\)', steps)
    named = {name: json.loads(value) for name, value in re.findall(r"^ENV (\w+)='(.*)'$", steps, re.MULTILINE)}

    shutil.copytree(clone, target)
    scripts = installed(tmp_path / "venv", *what.split(), cwd=target)

    load = """
import importlib, runpy, sys
(file, graph), (module, auth) = (argument.split(":") for argument in sys.argv[1:])
print(type(getattr(importlib.import_module(module), auth)).__name__)
print(runpy.run_path(file)[graph].invoke({"query": "What were the sales of region 3?"})["messages"][-1].text)
"""
    paths = named["LANGSERVE_GRAPHS"]["vmao"]["path"], named["LANGGRAPH_AUTH"]["path"]
    printed = run(scripts / "python", "-c", load, *paths, cwd=target, env=variables)
    assert printed.startswith("Auth\n")
    assert "350 crates" in printed
    assert named["LANGGRAPH_HTTP"]["disable_webhooks"]
