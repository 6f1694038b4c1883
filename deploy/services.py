"""A private Postgres and Redis on loopback, each with a password, for as long as a `with` block lasts."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class ServiceError(Exception):
    """A server isn't installed, or can't be started."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def program(name: str) -> Path:
    # Debian keeps Postgres's server programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    if found := shutil.which(name) or next(reversed(debian), None):
        return Path(found).resolve()
    raise ServiceError(
        f"{name} isn't installed: install postgresql and redis-server, or set DATABASE_URL and REDIS_URL."
    )


@contextmanager
def running(
    command: Sequence[object], log: Path, ready: Callable[[], bool], stop: int = signal.SIGTERM, **options: Any
) -> Generator["subprocess.Popen[Any]"]:
    """Start a server and wait until it is ready. It has its own session, so Ctrl-C stops servers in order."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            [*map(str, command)], stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        deadline = time.monotonic() + 300
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise ServiceError(f"{command[0]} didn't start. {log} ends:\n{log.read_text(errors='replace')[-3000:]}")
            time.sleep(0.1)
        yield process
    finally:
        process.send_signal(stop)
        try:
            process.wait(90)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def postgres(folder: Path) -> Generator[str]:
    """Start Postgres and yield its URL. The data stays in `folder` from one start to the next."""
    tools, port = program("initdb").parent, free_port()
    data, password = folder / "data", folder / "password"
    # Postgres refuses to run as root.
    account: dict[str, Any] = {"cwd": "/", **({"user": "postgres", "extra_groups": []} if os.geteuid() == 0 else {})}
    if not (data / "PG_VERSION").exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        password.write_text(secrets.token_hex())
        if "user" in account:
            shutil.chown(folder, "postgres")
            shutil.chown(password, "postgres")
        options = ["--username=vmao", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", f"--pwfile={password}"]
        made = subprocess.run([tools / "initdb", *options, data], capture_output=True, text=True, **account)
        if made.returncode:
            raise ServiceError(f"Postgres can't keep its data in {folder}: choose another folder.\n{made.stderr}")

    def ready() -> bool:
        return not subprocess.call([tools / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "vmao"])

    command = [tools / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-N", 300]
    with running(command, folder / "log", ready, stop=signal.SIGINT, **account):
        yield f"postgresql://vmao:{password.read_text()}@127.0.0.1:{port}/postgres"


@contextmanager
def redis(folder: Path) -> Generator[str]:
    """Start Redis and yield its URL. It saves nothing: Aegra queues again what Postgres shows to be unfinished."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    port, password, settings = free_port(), secrets.token_hex(), folder / "redis.conf"
    settings.write_text(f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\n')
    program("redis-server")
    with running(["redis-server", settings], folder / "log", lambda: listens(port), cwd=folder):
        yield f"redis://:{password}@127.0.0.1:{port}/0"
