"""The optional extras, and what to tell someone who lacks one."""

from importlib.util import find_spec

from ..schema.errors import SettingsError

_MODULES = {
    "ocr": ("rapidocr",),
    "web": ("ddgs", "yfinance"),
    "mcp": ("mcp",),
    "python": ("pandas", "matplotlib"),
    "export": ("typst", "vl_convert"),
    "postgres": ("psycopg", "langgraph.checkpoint.postgres"),
}


def install_hint(extra: str) -> str:
    """Return how to install `extra`, in words that follow "needs", or "" if it is installed."""
    installed = all(map(find_spec, _MODULES[extra]))
    how = f'install vmao again with `[{extra}]`, as in `pip install -e ".[{extra}]"` in a clone'
    return "" if installed else f"the `{extra}` extra: {how}"


def require(extra: str, needed_by: str) -> None:
    """Raise `SettingsError`, saying how to install `extra`, unless it is installed."""
    if remedy := install_hint(extra):
        raise SettingsError(f"{needed_by} needs {remedy}.")
