"""pandas and matplotlib on the user's tables."""

import base64
import re

from ..config.settings import Settings
from ..sources.documents.library import Library
from ..sources.tables.inventory import TablesRead
from ..sources.tables.query import sandbox
from .analytics import tables_or_off
from .tool import GroupOff, Tool, ToolResult, tool


def tools(settings: Settings, library: Library) -> list[Tool]:
    tables = tables_or_off(settings, library)
    if reason := sandbox.why_off(settings):
        raise GroupOff(reason)

    def run_python(code: str) -> ToolResult:
        """Run a Python script with pd, np and plt. Each SQL table is a DataFrame of the same name. What it prints is
        evidence, shown to the reader with the code, so compute every figure and label it. A drawing is shown to
        you alone. No files, no network, and nothing is kept between calls."""
        words = set(re.findall(r"\w+", code))
        named = [table for table in tables if table.name in words]
        output = sandbox.run(code, named, settings)
        image = base64.b64encode(output.figure).decode() if output.figure else None
        if not output.printed:
            return ToolResult(note="It printed nothing.", image=image)
        if not named:
            note = f"It names no table, so this isn't evidence:\n{output.printed}"
            return ToolResult(note=note, image=image)
        read = TablesRead(named, code)
        rows = sum(table.profile.rows for table in named)
        evidence = read.evidence("python", output.printed, f"Python over {rows} rows")
        warnings = read.warnings()
        cited = (evidence, *read.file_evidence())
        return ToolResult(evidence=cited, note=" ".join(warnings), image=image, warnings=warnings)

    return [tool(run_python)]
