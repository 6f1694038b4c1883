"""Runs model-written Python in a child process that sees the tables it names, and nothing else."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ....config.extras import install_hint
from ....config.settings import Settings
from ....schema.errors import ToolError
from ..inventory import StoredTable

MOST_OUTPUT = 20_000

_FILE_SIZE = 3_000_000
_SCRATCH = 64_000_000
_CHILD = Path(__file__).with_name("sandbox_child.py")
_ENVIRONMENT = {
    "LC_ALL": "C.UTF-8",
    "TZ": "UTC",
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Sets print in one order, so that the same script gives the same evidence.
    "PYTHONHASHSEED": "0",
}


@dataclass(frozen=True)
class ScriptOutput:
    printed: str
    figure: bytes
    """A PNG, if the script drew."""


def why_off(settings: Settings) -> str | None:
    """Return what keeps Python from running here and how to mend it, or None if it can run."""
    if remedy := install_hint("python"):
        return f"it needs {remedy}"
    if os.name != "posix":
        return "its limits on time and memory need Linux or macOS: use WSL"
    if not settings.python_sandbox:
        return None
    problem = _bubblewrap_problem(bubblewrap) if (bubblewrap := shutil.which("bwrap")) else "bubblewrap isn't installed"
    return (
        problem and f"there is no sandbox ({problem}): install bubblewrap, or set python_sandbox = false to go without"
    )


def run(code: str, tables: Sequence[StoredTable], settings: Settings) -> ScriptOutput:
    """Run `code` with each table as a DataFrame. Raises `ToolError` if the script fails or passes a limit."""
    data = {
        t.name: [(c.name, c.kind, joined) for c, joined in zip(t.profile.columns, t.load(settings), strict=True)]
        for t in tables
    }
    with tempfile.TemporaryDirectory(prefix="vmao-") as scratch:
        folder = Path(scratch)
        (folder / "job").write_text(json.dumps({"code": code, "tables": data}))
        # The child gets open files, not a folder, so there is nothing of the host's that it can write to.
        with (
            (folder / "job").open("rb") as stdin,
            (folder / "out").open("wb") as stdout,
            (folder / "err").open("wb") as stderr,
            (folder / "png").open("wb") as png,
        ):
            setup = {
                "path": _packages(),
                "memory": settings.compute_memory_mb << 20,
                "file_size": _FILE_SIZE,
                "seconds": int(settings.compute_timeout) + 2,
                "figure": png.fileno(),
                "jailed": settings.python_sandbox,
            }
            home = "/tmp" if settings.python_sandbox else scratch
            jail = _jail(shutil.which("bwrap") or "bwrap") if settings.python_sandbox else []
            child = subprocess.Popen(
                [*jail, *_python(), _CHILD.read_text(encoding="utf-8"), json.dumps(setup)],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=[png.fileno()],
                cwd=scratch,
                env=_ENVIRONMENT | {"HOME": home, "TMPDIR": home},
                start_new_session=True,
            )
        _finish(child, settings.compute_timeout)
        printed, errors = ((folder / name).read_text("utf-8", errors="replace").strip() for name in ("out", "err"))
        if len(printed) > MOST_OUTPUT:
            raise ToolError(f"It printed more than {MOST_OUTPUT:,} characters. Print only the results.", "execution")
        if child.returncode:
            limit = f" The limit is {settings.compute_memory_mb} MB." if "MemoryError" in errors else ""
            raise ToolError((errors[-1_500:] or f"Python ended with status {child.returncode}.") + limit, "execution")
        return ScriptOutput(printed, (folder / "png").read_bytes())


def _finish(child: "subprocess.Popen[bytes]", seconds: float) -> None:
    try:
        child.wait(seconds)
    except subprocess.TimeoutExpired:
        raise ToolError(f"The script was stopped after {seconds:g} s (compute_timeout).", "execution") from None
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


def _python() -> list[str]:
    return [os.path.realpath(sys.executable), "-S", "-P", "-B", "-c"]


def _packages() -> list[str]:
    files = [spec.origin for name in ("pandas", "numpy", "matplotlib") if (spec := find_spec(name)) and spec.origin]
    return list(dict.fromkeys([*(str(Path(file).parent.parent) for file in files), sysconfig.get_path("purelib")]))


def _jail(bubblewrap: str) -> list[str]:
    """The sandbox's command. It shows only libraries: all of /usr or Python's prefix may hold a program's keys."""
    python = Path(_python()[0])
    libraries = ["/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/share/zoneinfo", "/etc/ld.so.cache"]
    libraries += [str(python), str(python.parent.parent / "lib"), sysconfig.get_path("stdlib"), *_packages()]
    return [
        bubblewrap,
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--size", str(_SCRATCH), "--tmpfs", "/tmp", "--chdir", "/tmp"),
        *(word for path in dict.fromkeys(libraries) for word in ("--ro-bind-try", path, path)),
        *("--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/"),
    ]


@cache
def _bubblewrap_problem(bubblewrap: str) -> str | None:
    """Try bubblewrap once, since containers and hardened kernels often forbid the namespaces that it needs."""
    try:
        trial = subprocess.run([*_jail(bubblewrap), *_python(), ""], capture_output=True, text=True, timeout=20, env={})
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap doesn't start: {type(error).__name__}"
    return f"bubblewrap fails here: {trial.stderr.strip()[:200]}" if trial.returncode else None
