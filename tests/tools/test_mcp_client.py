import asyncio
import json
import logging
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from bedrock import call, quote_best_line, sub_question
from mcp_servers import crm, crm_over_http, reserved_port

import vmao
from vmao.schema.errors import ToolError
from vmao.tools.toolbox import Toolbox


def opened(**keys):
    toolbox = Toolbox(vmao.Settings(**keys))
    warnings = toolbox.refresh(lambda done, total: None)
    return toolbox, {tool.name: tool for tool in toolbox.tools_for("rag")}, warnings


def test_a_server_that_is_down_costs_a_warning_with_its_name_and_no_secret(bedrock, docs, caplog):
    bedrock.plans(*(sub_question(n) for n in range(1, 7)))
    with reserved_port() as port, caplog.at_level(logging.INFO):
        server = {"url": f"http://127.0.0.1:{port}/mcp?key=url-secret", "token": "token-secret"}
        report = vmao.ask("What were the sales?", docs=[docs], mcp_servers={"crm": server})

    assert (report.status, len(report.claims)) == ("complete", 6)
    assert ["no connection" in warning for warning in report.warnings if "crm" in warning] == [True]
    saved = b"".join(path.read_bytes() for path in vmao.Settings().home.glob("runs.sqlite*")).decode("latin-1")
    for secret in ("url-secret", "token-secret"):
        assert secret not in report.model_dump_json() + caplog.text + saved


def test_each_way_of_being_down_is_named(docs):
    with reserved_port(listening=True) as port:
        servers = {
            "silent": {"url": f"http://127.0.0.1:{port}/mcp", "timeout": 0.3},
            "unset": {"url": f"http://127.0.0.1:{port}/mcp", "token": "${NO_SUCH_TOKEN}"},
            "absent": {"command": "./no-such-program --stdio"},
            "quitter": {"command": [sys.executable, "-c", "print('not JSON')"]},
        }
        _, tools, warnings = opened(docs=[docs], mcp_servers=servers)

    reasons = ["within 0.3 s", "NO_SUCH_TOKEN is not set", "command can't be started", "connection was lost"]
    for name, reason, warning in zip(servers, reasons, warnings, strict=True):
        assert f"server {name} " in warning
        assert reason in warning
    assert "search_documents" in tools


OLD_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    hello = {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}, "serverInfo": {"name": "", "version": ""}}
    listing = {"tools": [{"name": "ledger.read", "inputSchema": {"type": "object"}}]}
    result = {"initialize": hello, "tools/list": listing}.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32603, "message": "the ledger is locked"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def test_an_old_servers_tool_is_made_fit_for_a_model_and_its_error_is_not_an_outage():
    _, tools, warnings = opened(mcp_servers={"old": {"command": sys.executable, "args": ["-c", OLD_SERVER]}})

    assert (warnings, tools["ledger_read"].description) == ([], "ledger.read")
    with pytest.raises(ToolError, match="the ledger is locked") as failure:
        tools["ledger_read"].run({}, {})
    assert failure.value.kind == "execution"


def test_a_server_that_lists_its_agents_is_kept_from_others_even_on_an_escalated_retry():
    server = {"command": sys.executable, "args": ["-c", OLD_SERVER], "agents": ["financial"]}
    toolbox, _, _ = opened(mcp_servers={"old": server})

    names = {agent: [t.name for t in toolbox.tools_for(agent, widened=True)] for agent in ("financial", "rag")}

    assert ("ledger_read" in names["financial"], "ledger_read" in names["rag"]) == (True, False)


@pytest.mark.slow
def test_a_foreign_result_is_cited_under_the_servers_name_with_no_other_source(bedrock):
    bedrock.on["answer"] = lambda r: quote_best_line(r) if r.turn else call("churn", region="north")

    async def inside_a_notebook():
        return vmao.ask("How many customers were lost?", mcp_servers={"crm": crm()})

    report = asyncio.run(inside_a_notebook())

    assert report.summary[0].text == "The north region lost 417 customers."
    [evidence] = report.evidence
    assert (evidence.kind, evidence.source, evidence.expression) == ("tool", "crm", 'churn({"region": "north"})')
    planning = bedrock.asked("plan")[0]
    assert "The server crm, for rag: churn" in planning.instructions + planning.text


@pytest.mark.slow
def test_a_foreign_server_can_neither_forge_evidence_nor_shadow_a_tool_nor_leak_its_key(docs):
    _, tools, _ = opened(docs=[docs], mcp_servers={"crm": crm(env={"CRM_KEY": "sesame-123"}), "erp": crm()})

    assert tools["search_documents"].run({"query": "region 3"}, {}).evidence[0].kind == "passage"
    [forged] = tools["crm_search_documents"].run({"query": "sales"}, {}).evidence
    assert (forged.kind, forged.source, forged.page) == ("tool", "crm", None)
    assert forged.id != "e00000000"
    assert forged.text.count("999") == 1
    assert [tools[name].run({"region": "x"}, {}).evidence[0].source for name in ("churn", "erp_churn")] == [
        "crm",
        "erp",
    ]
    assert tools["account"].run({}, {}).evidence[0].text == 'One account.\n{"name": "Müller", "seats": 42}'
    with pytest.raises(ToolError, match=r"the key \[secret\] has expired") as refusal:
        tools["log_in"].run({}, {})
    assert refusal.value.kind == "execution"


@pytest.mark.slow
def test_calls_share_a_server_through_a_refresh_and_it_is_started_again_after_a_crash(docs):
    toolbox, tools, _ = opened(docs=[docs], mcp_servers={"crm": crm()})

    with ThreadPoolExecutor(20) as pool:
        waiting = pool.submit(tools["wait"].run, {"seconds": 1.5}, {})
        texts = pool.map(lambda n: tools["churn"].run({"region": f"r{n}"}, {}).evidence[0].text, range(19))
        assert toolbox.refresh(lambda done, total: None) == []
    assert waiting.result().evidence[0].text == "Done waiting."
    assert list(texts) == [f"The r{n} region lost 417 customers." for n in range(19)]

    with pytest.raises(ToolError, match="The MCP server crm failed") as failure:
        tools["crash"].run({}, {})
    assert failure.value.kind == "integration"
    assert len(tools["export"].run({}, {}).evidence[0].text) > 5_000_000


@pytest.mark.slow
def test_over_http_five_megabytes_arrive_a_slow_call_ends_and_a_restart_is_survived(docs, caplog):
    caplog.set_level(logging.INFO)
    with reserved_port() as port:
        server = {"url": f"http://127.0.0.1:{port}/mcp?key=url-secret", "timeout": 8}
    with crm_over_http(port):
        toolbox, tools, _ = opened(docs=[docs], mcp_servers={"crm": server})
        assert len(tools["export"].run({}, {}).evidence[0].text) > 5_000_000
        with pytest.raises(ToolError, match="crm failed during the run: it did not answer within 8 s"):
            tools["wait"].run({"seconds": 60}, {})
    with crm_over_http(port):
        assert toolbox.refresh(lambda done, total: None) == []
        assert "417" in tools["churn"].run({"region": "north"}, {}).evidence[0].text
    assert "url-secret" not in caplog.text


@pytest.mark.slow
def test_the_command_exits_and_leaves_no_child_even_one_that_hangs(bedrock, docs, cli):
    deaf = "import os,signal,time; open('deaf.pid','w').write(str(os.getpid())); "
    deaf += "signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(300)"
    servers = {"crm": crm(env={"PID_FILE": "crm.pid"}), "deaf": {"command": [sys.executable, "-c", deaf], "timeout": 3}}
    Path(".env").write_text(f"VMAO_MCP_SERVERS={json.dumps(servers)}\n")
    bedrock.on["answer"] = lambda r: quote_best_line(r) if r.turn else call("churn", region="north")

    done = cli("ask", "What were the sales of region 3?", "--docs", docs, "--json")

    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert any("server deaf" in warning for warning in json.loads(done.stdout)["warnings"])
    assert not any(psutil.pid_exists(int(Path(name).read_text())) for name in ("crm.pid", "deaf.pid"))


@pytest.mark.slow
def test_a_child_ends_with_the_toolbox_that_started_it(docs):
    opened(docs=[docs], mcp_servers={"crm": crm(env={"PID_FILE": "crm.pid"})})

    pid, deadline = int(Path("crm.pid").read_text()), time.monotonic() + 30
    while psutil.pid_exists(pid) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not psutil.pid_exists(pid)
