"""The program inside the sandbox. It is passed as text, and imports nothing of vmao's."""

import ast
import json
import resource
import sys
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Any


def main() -> None:
    setup = json.loads(sys.argv[1])
    sys.path += setup["path"]
    limits = {
        resource.RLIMIT_AS: setup["memory"],
        resource.RLIMIT_FSIZE: setup["file_size"],
        resource.RLIMIT_CPU: setup["seconds"],
        resource.RLIMIT_CORE: 0,
    }
    if setup["jailed"]:
        limits[resource.RLIMIT_NPROC] = 16
    for limit, value in limits.items():
        # Refused where the host's own limit is lower still, and for memory on macOS.
        with suppress(ValueError):
            resource.setrlimit(limit, (value, value))
    warnings.simplefilter("ignore")
    job = json.load(sys.stdin)
    pd: Any = import_module("pandas")
    pd.options.display.width = pd.options.display.max_columns = pd.options.display.max_rows = 500
    pd.options.display.float_format = "{:.12g}".format
    tables = {name: _frame(pd, columns) for name, columns in job.pop("tables").items()}
    names = {**tables, "tables": tables, "pd": pd, "np": import_module("numpy"), "__name__": "__main__"}
    if "plt" in job["code"]:
        names["plt"] = import_module("matplotlib.pyplot")
    try:
        _run(job["code"], names)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "script"]
        sys.exit(f"{f'Line {lines[-1]}: ' if lines else ''}{''.join(traceback.format_exception_only(error))[:1_000]}")
    if (plt := sys.modules.get("matplotlib.pyplot")) and plt.get_fignums():
        with open(setup["figure"], "wb") as file:
            plt.savefig(file, format="png", dpi=min(90, 1_200 / max(plt.gcf().get_size_inches())))


def _frame(pd: Any, columns: list[tuple[str, str, str]]) -> Any:
    frame: dict[str, Any] = {}
    for name, kind, joined in columns:
        series = pd.Series([value or None for value in joined.split("\x1f")])
        if kind in ("int", "number"):
            series = pd.to_numeric(series)
        elif kind in ("date", "timestamp"):
            series = pd.to_datetime(series, format="ISO8601")
        elif kind == "boolean":
            series = series.map({"true": True, "false": False}).astype("boolean")
        frame[name] = series
    return pd.DataFrame(frame)


def _run(code: str, names: dict[str, Any]) -> None:
    """Run the code as a notebook would: a last expression is printed, unless it is a drawing."""
    script = ast.parse(code, "script")
    last = script.body.pop() if script.body and isinstance(script.body[-1], ast.Expr) else None
    exec(compile(script, "script", "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), "script", "eval"), names)
        if value is not None and "matplotlib.pyplot" not in sys.modules:
            print(value)


if __name__ == "__main__":
    main()
