"""Drive concurrent runs through the two-worker server, then again while one worker is killed.

    .venv/bin/python benchmarks/serving.py [--runs 50] [--latency 1]

The server is `make serve`'s: Aegra on real Postgres and Redis. The model is the tests' scripted Bedrock,
so the times are the server's own plus `latency` seconds a call. Exits 1 if a run is lost or mixed up.
"""

import argparse
import asyncio
import json
import re
import statistics
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from langgraph_sdk import get_client

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests/support"))

from bedrock import Bedrock, call, sub_question
from servers import aegra, regions, scratch, workers

KEYS = {f"caller{n}": f"benchmark-key-{n:08}" for n in range(5)}
WIDTH = 3
"""Sub-questions in a run, each about a region that no other run asks about."""
CALLS = WIDTH + 4


def plan_by_region(request):
    asked = re.findall(r"\d+", re.search(r"<query>(.*)</query>", request.text, re.DOTALL)[1])
    plan = [sub_question(n, f"What were the sales of region {region}?") for n, region in enumerate(asked, 1)]
    return call("submit_plan", sub_questions=plan)


async def one_run(client, number):
    """Its outcome, and how long it took."""
    own = range(number * WIDTH + 1, (number + 1) * WIDTH + 1)
    query, started = f"Compare the sales of regions {', '.join(map(str, own))}.", time.monotonic()
    thread = (await client.threads.create())["thread_id"]
    run = (await client.runs.create(thread, "vmao", input={"query": query}))["run_id"]
    with suppress(httpx.TransportError, TimeoutError):  # The connection may be to the worker that is killed.
        async with asyncio.timeout(600):
            await client.runs.join(thread, run)
    while (status := (await client.runs.get(thread, run))["status"]) in ("pending", "running"):
        if time.monotonic() - started > 600:
            break
        await asyncio.sleep(0.5)
    seconds = time.monotonic() - started
    if status != "success":
        return "lost", seconds
    values = (await client.threads.get_state(thread))["values"]
    said = {claim["text"] for claim in values["report"]["claims"]}
    right = said == {f"The sales of region {n} were {n}50 crates." for n in own}
    alone = values["report"]["query"] == query and len(values["messages"]) == 2
    return "right" if right and alone else "mixed", seconds


def cpu_seconds(server):
    return sum(sum(worker.cpu_times()[:2]) for worker in workers(server))


async def kill_a_worker(server, model, runs):
    """Once half of the sub-questions have reached the model."""
    before = len(model.asked("answer"))
    async with asyncio.timeout(600):
        while len(model.asked("answer")) - before < runs * WIDTH // 2:
            await asyncio.sleep(0.05)
    max(workers(server), key=psutil.Process.num_threads).kill()


async def measure(name, url, model, runs, *beside):
    clients = [get_client(url=url, api_key=key, timeout=600) for key in KEYS.values()]
    before = len(model.requests)
    batch = asyncio.gather(*(one_run(clients[n % len(clients)], n) for n in range(runs)))
    results, *_ = await asyncio.gather(batch, *beside)
    outcomes, seconds = zip(*results, strict=True)
    calls = model.requests[before:]
    print(
        f"{name:<18}{runs:>5}{outcomes.count('lost'):>6}{outcomes.count('mixed'):>7}{statistics.median(seconds):>10.1f}"
        f"{max(seconds):>11.1f}{len(calls):>7}{len(calls) - runs * CALLS:>10}"
    )
    return set(outcomes) == {"right"}


async def benchmark(runs, latency):
    with scratch() as folder, Bedrock(latency) as model:
        model.on["plan"] = plan_by_region
        docs = regions(folder / "docs", runs * WIDTH)
        variables = model.environment | {"VMAO_DOCS": docs, "VMAO_API_KEYS": json.dumps(KEYS), "VMAO_SEARCH": "keyword"}
        with aegra(folder, variables) as (url, server):
            print("                   runs  lost  mixed  median s  slowest s  calls  repeated")
            sound = [
                await measure("cold", url, model, min(runs, 10)),
                await measure("alone", url, model, 1),
            ]
            idle = cpu_seconds(server)
            sound.append(await measure("together", url, model, runs))
            cpu = (cpu_seconds(server) - idle) / runs
            memory = [f"{worker.memory_info().rss / 2**20:.0f}" for worker in workers(server)]
            sound.append(await measure("one worker killed", url, model, runs, kill_a_worker(server, model, runs)))
            print(f"A run waits {5 * latency:g} s for the model, and takes {cpu:.2f} s of a worker's processor time.")
            print(f"The workers held {' and '.join(memory)} MiB.")
        if not all(sound):
            sys.exit((folder / "server.log").read_text()[-5000:])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--latency", type=float, default=1.0, help="Seconds that each model call takes.")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Request failed, attempting reconnect")
    asyncio.run(benchmark(options.runs, options.latency))
