"""The pictures in a report as SVG: its charts, and its plan as a graph that flows from left to right."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate
from unicodedata import east_asian_width

from ...schema.artifacts import Chart
from ...schema.dag import ancestors, plan_problems
from ...schema.task import PlanEntry
from ..outline.blocks import OutlineTable
from ..phrases import Words
from .charts import FONT, GREEN, RED, chart_svg

BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW = 196, 64, 240, 78
LINE_LENGTH = 30
_COLOURS = {"complete": GREEN, "partial": "#d0901f", "unverified": "#d0901f", "split": "#999"}


def drawing(table: OutlineTable, words: Words) -> str | None:
    """Return the SVG that goes above a table, or None if it has none."""
    if isinstance(table.drawn, Chart):
        return chart_svg(table.drawn)
    return _plan_svg(table.drawn, words) if table.drawn else None


def _plan_svg(plan: Sequence[PlanEntry], words: Words) -> str | None:
    if plan_problems(plan, {entry.agent_type for entry in plan}, len(plan)):  # The report's file was edited.
        return None
    depths: dict[str, int] = {}
    for id_, before in ancestors(plan).items():
        depths[id_] = max((depths[other] + 1 for other in before), default=0)
    columns = [[entry.id for entry in plan if depths[entry.id] == depth] for depth in range(max(depths.values()) + 1)]
    rows = max(map(len, columns))
    corners = {
        id_: (1 + depth * COLUMN, 1 + (row + (rows - len(column)) // 2) * ROW)
        for depth, column in enumerate(columns)
        for row, id_ in enumerate(column)
    }
    arrows = [_arrow(corners[parent], corners[entry.id]) for entry in plan for parent in entry.dependencies]
    boxes = [_box(entry, *corners[entry.id], words) for entry in plan]
    width, height = (len(columns) - 1) * COLUMN + BOX_WIDTH + 2, rows * ROW
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="plan" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONT}" font-size="12">{"".join(arrows + boxes)}</svg>'
    )


def _arrow(parent: tuple[float, float], child: tuple[float, float]) -> str:
    x0, y0, x1, y1 = parent[0] + BOX_WIDTH, parent[1] + BOX_HEIGHT / 2, child[0], child[1] + BOX_HEIGHT / 2
    gutter, curve = COLUMN - BOX_WIDTH, f"M{x0} {y0}"
    if x1 - x0 > gutter:
        # An arrow that skips a column runs between the rows, or it would seem to stop at a box.
        lane = y0 + (ROW / 2 if y1 >= y0 else -ROW / 2)
        curve += f"C{x0 + 22} {y0} {x0 + 18} {lane} {x0 + 40} {lane}H{x1 - gutter}"
        x0, y0 = x1 - gutter, lane
    curve += f"C{x0 + 22} {y0} {x1 - 28} {y1} {x1 - 6} {y1}"
    return f'<path d="{curve}" fill="none" stroke="#8a8f98"/><path d="M{x1} {y1}l-7 -4v8z" fill="#8a8f98"/>'


def _box(entry: PlanEntry, x: float, y: float, words: Words) -> str:
    first, rest = _cut(" ".join(entry.question.split()), LINE_LENGTH)
    second, rest = _cut(rest, LINE_LENGTH - 1)
    lines = (first, second + "…" * bool(rest))
    status = f"{_cut(entry.id, 12)[0]} · {words[f'status_{entry.status}']}"
    return (
        f'<g transform="translate({x} {y})"><rect width="{BOX_WIDTH}" height="{BOX_HEIGHT}" rx="6" fill="#fff" '
        f'stroke="{_COLOURS.get(entry.status, RED)}" stroke-width="1.5"/>'
        f'<text x="10" y="18" font-size="11" font-weight="bold" fill="#555">{escape(status)}</text>'
        + "".join(f'<text x="10" y="{36 + 16 * n}" fill="#222">{escape(line)}</text>' for n, line in enumerate(lines))
        + "</g>"
    )


def _cut(text: str, length: int) -> tuple[str, str]:
    """As much of `text` as fits a line, broken at a space if one is near, and the rest."""
    widths = accumulate(2.1 if east_asian_width(letter) in "WF" else 1.2 if letter.isupper() else 1 for letter in text)
    end = sum(width <= length for width in widths)
    if end < len(text) and (space := text.rfind(" ", 0, end + 1)) > end / 2:
        end = space
    return text[:end], text[end:].strip()
