import json
import re

import pytest
from sample_files import folder_of, pdf
from typer.testing import CliRunner

from vmao import VmaoError
from vmao.cli.app import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_search_prints_json_with_the_page_and_warns_on_stderr(docs):
    folder_of(docs, {"2024/fees.pdf": pdf("Cover", "Llama fees were 40."), "bad.pdf": "junk"})
    assert re.findall(r"\d+ \w+", run("index", docs).stdout) == ["13 files", "14 passages"]

    result = run("search", "llama fees", "--docs", docs, "-k", 1, "--json")

    [found] = json.loads(result.stdout)
    assert found.items() >= {"source": "2024/fees.pdf", "locator": "page 2", "page": 2}.items()
    assert (found["text"], len(found["id"])) == ("Llama fees were 40.", 9)
    assert re.search(r"bad\.pdf.*corrupt", result.stderr)


@pytest.mark.parametrize(("arguments", "cause"), [((" ", "--docs", "."), "empty"), (("fees",), "--docs")])
def test_a_search_needs_a_query_and_documents(arguments, cause):
    with pytest.raises(VmaoError, match=cause):
        run("search", *arguments)


def test_a_mistake_gets_one_sentence_and_exit_2(cli):
    result = cli("index", "nowhere")

    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
