"""The manual stays true: its code runs, and what it names exists."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pexpect
import pytest
from bedrock import Error, call, claim, sub_question

import vmao

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted((ROOT / "docs").glob("*.md"))]
CREDENTIALS = {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION", "AWS_DEFAULT_REGION"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def having(language):
    return pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, language)], ids=lambda page: page.name)


def examples(page, language):
    """Return each block of code in a page, with the output that the next block shows for it, if any."""
    fenced = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [
        (code, shown if next_kind == "text" else "")
        for (kind, code), (next_kind, shown) in pairwise([*fenced, ("", "")])
        if kind == language
    ]


def not_printed(shown, printed):
    """Return the pieces of the shown output that weren't printed. Pages trim it, so each line and cell stands alone."""
    printed = " ".join(printed.split())
    return [piece for piece in map(str.strip, re.split(r"\n|  +|…", shown)) if piece not in printed]


def in_terminal(command):
    """Run a page's `vmao` command in a terminal, and return what it printed and its exit code."""
    arguments = [str(Path(sys.executable).with_name("vmao")), *shlex.split(command, comments=True)[1:]]
    if arguments[1] == "eval":
        arguments += ["--sample", "1", "--yes"]
    hidden = CREDENTIALS if command.endswith("without credentials") else ()
    environment = {name: value for name, value in os.environ.items() if name not in hidden} | {"COLUMNS": "110"}
    printed, code = pexpect.run(shlex.join(arguments), 180, withexitstatus=True, env=environment, encoding="utf-8")
    return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", printed), code


@pytest.mark.slow
@having("python")
def test_the_python_in_a_page_runs_and_prints_what_is_shown(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    code, shown = map("\n".join, zip(*examples(page, "python"), strict=True))

    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert not_printed(shown, done.stdout) == []


def vmao_commands(code):
    # A served group and the app never end, and have tests of their own.
    return re.findall(r"^vmao (?!tools serve|app\b).*", code.replace("\\\n", ""), re.MULTILINE)


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if vmao_commands("".join(blocks(p, "sh")))], ids=lambda p: p.name)
def test_the_commands_in_a_page_run_in_order_and_print_what_is_shown(page, bedrock, tmp_path):
    """Commands that need the reader's own files are in `console` blocks, which aren't run."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    bedrock.on["scores"] = lambda request: call("submit_scores", completeness=3, source_quality=3)
    if page.name == "web.md":
        bedrock.plans(sub_question(1, agent="reasoning"))
        bedrock.on["answer"] = lambda request: call("submit_answer", claims=[claim("A margin is a ratio.")])

    for code, shown in examples(page, "sh"):
        for command in vmao_commands(code):
            printed, exit_code = in_terminal(command)
            assert exit_code == int("# exits 1" in command), printed
        if vmao_commands(code):
            assert not_printed(shown, printed) == []


def test_the_example_of_a_test_passes(bedrock, docs):
    (code,) = blocks(ROOT / "docs/contributing.md", "py")
    exec(code, {"vmao": vmao, "Error": Error}, defined := {})

    defined.popitem()[1](bedrock, docs)

    assert bedrock.asked("report")


@having("toml")
def test_the_settings_in_a_page_load(page, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.syspath_prepend(ROOT)
    for name in re.findall(r"\$\{(\w+)}", page.read_text()):
        monkeypatch.setenv(name, "dummy")
    (tmp_path / "vmao.toml").write_text("\n".join(blocks(page, "toml")))

    assert vmao.Settings().config == tmp_path / "vmao.toml"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "x", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text())

    assert set(linked) == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_measurements_name_benchmarks_that_exist():
    named = set(re.findall(r"benchmarks/\w+\.py", (ROOT / "docs/measurements.md").read_text()))

    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_diagram_is_the_graph():
    edges = vmao.build_graph().get_graph().edges
    drawn = {f"{e.source} {'-.->' if e.conditional else '-->'} {e.target}" for e in edges}

    (diagram,) = blocks(ROOT / "docs/architecture.md", "mermaid")

    assert {line.strip() for line in diagram.splitlines()[1:]} == drawn


def test_every_setting_is_listed():
    listed = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)

    assert set(vmao.Settings.model_fields) == set(listed)


def test_each_mechanism_of_the_papers_names_a_file_and_a_test_that_exist():
    tests = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))

    rows = re.findall(r"\| `([^`]+)` \| `([^`]+)` \|", (ROOT / "docs/papers.md").read_text())

    assert len(rows) > 15
    assert [row for row in rows if not (ROOT / row[0]).exists() or f"def {row[1]}(" not in tests] == []
