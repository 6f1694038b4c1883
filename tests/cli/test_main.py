import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from vmao import VmaoError
from vmao.cli.app import app


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_version_and_the_short_help_flag():
    assert re.fullmatch(r"vmao \d+\.\d+\S*\n", run("--version").stdout)
    assert "--follow-up" in run("ask", "-h").stdout


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_an_env_file_that_is_not_utf_8_is_named(encoding):
    Path(".env").write_text("CAFE=café\n", encoding=encoding)

    with pytest.raises(VmaoError, match=r"\.env.*UTF-8"):
        run("runs")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("ask What were sales", "in quotes"),
        ("search sales --docs a b", "--docs a --docs b"),
        ("'Why did sales fall?'", "put `ask` before it"),
        ("check report.md", "--out report.json"),
        ("index --docs filngs", "no file or folder"),
        ("tools serve rag", "groups are .*documents"),
    ],
)
def test_a_mistyped_command_says_what_to_type(command, advice):
    with pytest.raises(VmaoError, match=advice):
        run(*shlex.split(command))


@pytest.mark.parametrize("command", [("ask", "Sales?", "--docs"), ("index",)])
def test_an_empty_path_is_not_the_current_folder(command):
    done = run(*command, "")

    assert (done.exit_code, "the path is empty" in done.stderr) == (2, True)


def test_nothing_tells_the_user_to_install_vmao_by_name(repository):
    folders = [path.parent for path in repository.glob("*/__init__.py")] + [repository / "docs"]
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".md")]
    by_name = re.compile(r"vmao\[[^]]*](?! @ )")  # With " @ URL" it comes from there, and not from an index.

    assert files
    assert [file for file in files if by_name.search(file.read_text(encoding="utf-8"))] == []


def test_ctrl_c_while_the_program_is_still_loading_leaves_no_traceback(cli, tmp_path, monkeypatch):
    Path("typer.py").write_text("raise KeyboardInterrupt")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    done = cli("runs")

    assert (done.returncode, done.stderr) == (130, "")


def test_a_wrong_path_is_named_before_missing_credentials():
    with pytest.raises(VmaoError, match=r"no file or folder .*filngs"):
        run("ask", "Sales?", "--docs", "filngs")


def test_an_extractive_run_does_not_call_itself_complete(docs):
    done = run("ask", "What were the sales of region 3?", "--docs", str(docs), "--engine", "extractive")

    assert done.stderr.splitlines()[-1].startswith("Answers found (ready)")
