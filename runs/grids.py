"""What a grid asks for, with the columns and rows of the grid that it starts from, and what it would cost."""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

from langgraph.checkpoint.memory import InMemorySaver

from ..config.settings import Settings
from ..graph.builder import build_graph
from ..report.report import Report
from ..schema.errors import InputError
from ..schema.events import Filled
from ..schema.grid import Grid, GridRequest
from ..schema.usage import FREE, Allowance
from ..sources.columns import GivenColumns, read_columns, read_request
from .databases import saved_report
from .execution import seed_thread, thread_of


class GridEstimate(NamedTuple):
    rows: int
    needs: Allowance
    """The tokens and dollars that the grid is likely to take. The dollars are None if a model's price is unknown."""
    refusal: str
    """Why it wouldn't be run, with the way to allow it. Empty if the budget covers it."""

    def raised_limit(self, settings: Settings) -> dict[str, float]:
        """Return the first limit that it is over, if any, at a value that leaves a quarter for repairs."""
        tokens, usd = self.needs.tokens, self.needs.usd or 0
        if tokens > settings.max_total_tokens:
            return {"max_total_tokens": ceil(tokens * 1.25 / 1000) * 1000}
        return {"max_cost": ceil(usd * 125) / 100} if settings.max_cost and usd > settings.max_cost else {}


def earlier_grid(run_id: str | None, settings: Settings) -> tuple[Report | None, Grid]:
    """Return a saved run's report and grid, or an empty grid for no run. Raises `InputError` if it is no grid."""
    if not run_id:
        return None, Grid(columns=())
    report = saved_report(run_id, settings)
    if report.kind != "grid" or report.grid is None:
        raise InputError(f"Run {report.run_id} is no grid, so a grid can't start from it.")
    return report, report.grid


def grid_request(
    columns: GivenColumns, rows: Iterable[str] | None, start_from: str | None, settings: Settings
) -> tuple[GridRequest, Report | None]:
    """Return the columns and rows to fill, added to those of the run `start_from`, and that run's report."""
    report, grid = earlier_grid(start_from, settings)
    fields = {
        "columns": read_columns(columns, settings, grid.columns),
        "rows": [*grid.named_rows, *([rows] if isinstance(rows, str) else rows or ())],
        "every_file": grid.every_file,
    }
    return read_request(fields, settings), report


def estimate_grid(
    columns: GivenColumns = (), rows: Iterable[str] | None = None, start_from: str | None = None, *, settings: Settings
) -> GridEstimate:
    """Return what `vmao.grid` would take with these arguments. It reads the files, calls no model and saves no run."""
    request, earlier = grid_request(columns, rows, start_from, settings)
    graph, start = build_graph(settings, InMemorySaver()), {"grid": request.model_dump(mode="json")}
    if earlier:
        seed_thread(graph, "estimate", earlier)
    planned, refusal = None, ""
    try:
        for event in graph.stream(start, thread_of("estimate"), stream_mode="custom", interrupt_after=["plan"]):  # pyright: ignore[reportUnknownMemberType]
            planned = Filled.model_validate(event) if event["type"] == "filled" else planned
    except InputError as error:
        if planned is None:
            raise
        refusal = str(error)
    assert planned, "a grid's plan always shows its rows"
    return GridEstimate(len(planned.rows), planned.estimate or FREE, refusal)
