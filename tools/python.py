"""pandas and matplotlib on the user's tables."""

import base64
import re

from ..config.settings import Settings
from ..schema.errors import InputError, ToolError
from ..sources.documents.library import Library
from ..sources.tables import sandbox
from ..sources.tables.inventory import Reading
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
        try:
            columns = {table.name: table.load(settings) for table in named}
        except InputError as error:
            raise ToolError(str(error), "integration") from None
        outcome = sandbox.run(code, columns, settings)
        image = base64.b64encode(outcome.figure).decode() if outcome.figure else None
        if not outcome.printed:
            return ToolResult(note="It printed nothing.", image=image)
        if not named:
            note = f"It names no table, so this isn't evidence:\n{outcome.printed}"
            return ToolResult(note=note, image=image)
        reading = Reading(named, code)
        rows = sum(table.profile.rows for table in named)
        evidence = reading.evidence("python", outcome.printed, f"Python over {rows} rows")
        warnings = reading.warnings()
        return ToolResult(
            evidence=(evidence, *reading.profiles()), note=" ".join(warnings), image=image, warnings=warnings
        )

    return [tool(run_python)]
