"""Serve langgraph.json on Aegra. Starts a private Postgres and Redis, unless DATABASE_URL and REDIS_URL name yours."""

# Pyright can't find the repository root by the name `vmao`.
# pyright: basic, reportMissingImports=false

import argparse
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from services import ServiceError, postgres, redis

import vmao
from vmao.config.env_file import load_env_file

DEFAULTS = {
    "AEGRA_CONFIG": str(Path(__file__).resolve().parent.parent / "langgraph.json"),
    # A worker that takes over a dead one's run then repeats only the calls that were in flight.
    "AEGRA_CHECKPOINT_DURABILITY": "sync",
    "REDIS_BROKER_ENABLED": "true",
    "ENV_MODE": "PRODUCTION",
    "LOG_LEVEL": "WARNING",
}

# Workers that start together on a new database race to make its tables, so the app is started once alone.
CREATE_TABLES = """
import asyncio
from aegra_api.main import app, lifespan
async def start_and_stop():
    async with lifespan(app): pass
asyncio.run(start_and_stop())
"""


def serve(host: str, port: int, workers: int, data: Path) -> int:
    """Run the server until it ends, and return its exit code."""
    if not vmao.Settings().api_keys and host not in ("127.0.0.1", "::1", "localhost"):
        raise ServiceError(f"With no keys the server listens on loopback only: set VMAO_API_KEYS to listen on {host}.")
    with ExitStack() as stack:
        environment = DEFAULTS | os.environ
        for name, service in {"DATABASE_URL": postgres, "REDIS_URL": redis}.items():
            environment[name] = environment.get(name) or stack.enter_context(service(data / service.__name__))
        idle = {"REDIS_BROKER_ENABLED": "false", "CRON_ENABLED": "false", "LOG_LEVEL": "ERROR"}
        if failure := subprocess.call([sys.executable, "-c", CREATE_TABLES], env=environment | idle):
            return failure
        # A busy worker is slow to answer uvicorn's ping, which would otherwise kill it after 5 seconds.
        # But one that dies during a ping is replaced only when that times out.
        options = [f"--host={host}", f"--port={port}", f"--workers={workers}", "--timeout-worker-healthcheck=45"]
        command = [sys.executable, "-m", "uvicorn", "aegra_api.main:app", "--timeout-graceful-shutdown=10", *options]
        print(f"Starting {workers} workers at http://{host}:{port}. Ctrl-C stops them.", file=sys.stderr)
        server = stack.enter_context(subprocess.Popen(command, env=environment, start_new_session=True))
        stack.callback(server.wait)
        stack.callback(server.terminate)
        return server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="127.0.0.1", help="Any but loopback needs VMAO_API_KEYS.")
    parser.add_argument("--port", type=int, default=2026)
    parser.add_argument("--workers", type=int, default=2, help="Processes, each of which takes 30 runs at once.")
    parser.add_argument("--data", type=Path, default=Path(".server"), help="Where the private Postgres keeps its data.")
    options = parser.parse_args()
    # Make exports its options even when they are empty, which must not hide what .env says.
    for name in [name for name, value in os.environ.items() if name.startswith("VMAO_") and not value]:
        del os.environ[name]
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        load_env_file()
        sys.exit(serve(options.host, options.port, options.workers, options.data.resolve()))
    except (ServiceError, vmao.VmaoError) as error:
        parser.exit(2, f"vmao: {error}\n")
    except KeyboardInterrupt:
        sys.exit(0)


if __name__ == "__main__":
    main()
