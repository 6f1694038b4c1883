import json
import subprocess
import sys

import pytest
from mcp_servers import crm, reserved_port
from outside import Outside
from typer.testing import CliRunner

import vmao
from vmao.cli.app import app
from vmao.config.roster import GROUPS
from vmao.config.settings import roster_of
from vmao.schema.arguments import schema_of
from vmao.schema.errors import SettingsError
from vmao.schema.submissions import Answer
from vmao.tools.toolbox import Toolbox


def toolbox(**keys):
    return Toolbox(vmao.Settings(**keys))


def test_no_agents_schemas_pass_2500_tokens_with_every_group_on(repository):
    with Outside() as world:
        box = toolbox(docs=[repository / "examples" / "data_room"], python_sandbox=False, **world.settings)
        assert [name for name in GROUPS if not box.tools_in([name])] == []
        assert len(box.offered_agents()) == 9

        for agent in box.offered_agents():
            tools = [(t.name, t.description, t.parameters) for t in box.tools_for(agent)]
            tools.append((Answer.tool, Answer.__doc__, schema_of(Answer)))
            specs = [{"toolSpec": {"name": n, "description": d, "inputSchema": {"json": p}}} for n, d, p in tools]
            assert len(json.dumps(specs)) / 4 <= 2_500, agent


def test_agents_that_produce_are_offered_only_with_something_to_research(docs):
    assert list(toolbox().offered_agents()) == ["reasoning"]
    offered = toolbox(docs=[docs]).offered_agents()
    assert {"rag", "document", "visualization"} <= set(offered)
    assert not {"web_search", "financial", "raw_data"} & set(offered)


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"agents": {"a": {"description": "A.", "tools": ["docments"]}}}, "Did you mean 'documents'"),
        ({"agents": {"a": {"description": "A.", "tools": ["cmr"]}}, "mcp_servers": {"crm": crm()}}, "mean 'crm'"),
        ({"agents": {"a": {"description": "A.", "worker": "no_such_module:work"}}}, "no_such_module"),
        ({"mcp_servers": {"crm": crm(agents=["financal"])}}, "Did you mean 'financial'"),
        ({"mcp_servers": {"crm": {}}}, "either `url` or `command`"),
        ({"mcp_servers": {"crm": {"url": "localhost:8000"}}}, "must start with http"),
        ({"mcp_servers": {"crm": crm(token="t")}}, "`token` goes with `url`"),
        ({"mcp_servers": {"crm": {"command": "serve 'unclosed"}}}, "quotation"),
    ],
)
def test_a_mistake_in_the_roster_is_refused_with_the_way_out(keys, told):
    with pytest.raises(SettingsError, match=told):
        vmao.Settings(**keys)


def test_a_server_goes_to_all_that_gather_or_to_those_it_lists():
    with reserved_port() as port:
        url = f"http://127.0.0.1:{port}/mcp"
        box = toolbox(
            mcp_servers={"crm": {"url": url}, "erp": {"url": url, "agents": ["analysis"]}, "web": {"url": url}}
        )

        def holders(server):
            return [agent for agent in roster_of(box.settings) if server in box.groups_of(agent)]

        assert holders("crm") == ["rag", "web_search", "financial", "competitor"]
        assert holders("erp") == ["analysis"]
        assert holders("web") == ["web_search", "reasoning"]
        # A saved plan may still name an agent whose server is down, but the planner isn't offered it.
        assert "web_search" in box.usable_agents().keys() - box.offered_agents().keys()
        assert ["server erp" in warning for warning in box.outages("analysis")] == [True]


def test_the_tools_command_says_why_a_group_is_off(docs):
    said = " ".join(CliRunner().invoke(app, ["tools", "--docs", str(docs)], catch_exceptions=False).stdout.split())

    assert "documents on search_documents" in said
    assert "web off the web is off: give --web" in said
    assert "web_search off" in said


@pytest.mark.slow
def test_mcp_is_imported_only_where_a_server_is_set(docs):
    code = f"import sys, vmao; vmao.ask('Sales of region 3?', docs=[{str(docs)!r}], engine='extractive'); "
    code += "sys.exit('mcp' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
