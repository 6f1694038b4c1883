"""`make serve`: Aegra with Postgres, Redis and two workers."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import psutil
import pytest
from bedrock import quote_best_line, sub_question
from langgraph_sdk import get_sync_client
from sample_leases import COLUMNS, read_leases, write_leases
from servers import aegra, free_port, needs_services, scratch, workers

BRISK = {"LEASE_DURATION_SECONDS": 10, "HEARTBEAT_INTERVAL_SECONDS": 1, "REAPER_INTERVAL_SECONDS": 1}


def busy_worker(server, bedrock):
    model_port = int(bedrock.url.rpartition(":")[2])
    [busy] = [w for w in workers(server) if any(model_port in c.raddr for c in w.net_connections())]
    return busy


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_with_no_keys_it_will_not_listen_beyond_loopback(repository, tmp_path, host):
    command = [sys.executable, repository / "deploy/serve.py", "--host", host, "--port", str(free_port())]

    done = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "set VMAO_API_KEYS" in done.stderr
    assert not (tmp_path / ".server").exists()


def test_the_server_names_an_env_file_that_is_not_utf_8(repository):
    Path(".env").write_text("CAFE=café\n", encoding="utf-16")

    done = subprocess.run([sys.executable, repository / "deploy/serve.py"], capture_output=True, text=True, timeout=60)

    assert (done.returncode, "save it as UTF-8" in done.stderr) == (2, True)


@pytest.mark.slow
def test_a_run_outlives_its_worker_and_a_thread_outlives_the_server(bedrock, docs):
    needs_services()
    reached, killed = threading.Event(), threading.Event()

    def wait_for_the_kill(request):
        if request.task == "sq_002":
            reached.set()
            killed.wait(300)
        return quote_best_line(request)

    bedrock.plans(sub_question(1), sub_question(2, after=[1]))
    bedrock.on["answer"] = wait_for_the_kill
    variables = bedrock.environment | BRISK | {"VMAO_DOCS": docs}
    with scratch() as folder:
        with aegra(folder, variables) as (url, server):
            client = get_sync_client(url=url, api_key=None)
            thread = client.threads.create()["thread_id"]
            run = client.runs.create(thread, "vmao", input={"query": "Sales?"})["run_id"]
            assert reached.wait(300)
            family = psutil.Process(server.pid).children(recursive=True)
            addresses = {c.laddr.ip for c in psutil.net_connections("tcp") if c.pid in {p.pid for p in family}}
            busy = busy_worker(server, bedrock)
            assert (len(workers(server)), addresses) == (2, {"127.0.0.1"})
            assert httpx.post(f"{url}/threads", json={}, headers={"host": "rebound.example"}).status_code == 401

            busy.kill()
            busy.wait(180)
            killed.set()

            answer = get_sync_client(url=url, api_key=None).runs.join(thread, run)
        assert (server.returncode, psutil.wait_procs(family, timeout=30)[1]) == (0, [])
        with aegra(folder, variables) as (url, _):
            kept = get_sync_client(url=url, api_key=None).threads.get_state(thread)["values"]

    assert answer["report"]["status"] == "complete"
    assert (len(bedrock.asked("plan")), [r.task for r in bedrock.asked("answer")]) == (
        1,
        ["sq_001", "sq_002", "sq_002"],
    )
    assert kept["report"] == answer["report"]


@pytest.mark.slow
def test_a_grid_outlives_its_worker_and_pays_again_only_for_the_row_in_hand(bedrock, docs):
    needs_services()
    reached, killed = threading.Event(), threading.Event()

    def wait_for_the_kill(request):
        if request.task == "row_0012":
            reached.set()
            killed.wait(300)
        return read_leases(request)

    bedrock.on["cells"] = wait_for_the_kill
    variables = bedrock.environment | BRISK | {"VMAO_DOCS": write_leases(docs.with_name("leases"), 12)}
    with scratch() as folder, aegra(folder, variables | {"VMAO_MAX_CONCURRENT": 1}) as (url, server):
        client = get_sync_client(url=url, api_key=None)
        thread = client.threads.create()["thread_id"]
        run = client.runs.create(thread, "vmao", input={"grid": {"columns": COLUMNS}})["run_id"]
        assert reached.wait(300)
        time.sleep(2)  # The row before may still be on its way to the database.
        busy_worker(server, bedrock).kill()
        killed.set()

        report = get_sync_client(url=url, api_key=None).runs.join(thread, run)["report"]

    assert (report["status"], len(report["grid"]["rows"])) == ("complete", 12)
    assert [request.task for request in bedrock.asked("cells")][10:] == ["row_0011", "row_0012", "row_0012"]
