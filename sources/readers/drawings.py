"""What the readers of Office files share: their XML, charts, SmartArt, cropped pictures and equations."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from itertools import zip_longest
from typing import Any

from ..tables.cells import serial_date
from .sections import Block, table_of

etree: Any = import_module("lxml.etree")  # It has no type stubs.
_NEWER_CHART = "{http://schemas.microsoft.com/office/drawing/2014/chartex}chart"
EQUATION = "{http://schemas.openxmlformats.org/officeDocument/2006/math}oMath"
LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
INCH = 914_400
"""In Office's unit of length."""
_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
    "limLow": "{e}_{lim}",
    "func": "{fName} {e}",
}


def parse_xml(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def has_newer_chart(drawing: Any) -> bool:
    """Whether it holds one of Office's newer charts, such as a waterfall, which can't be read."""
    return next(drawing.iter(_NEWER_CHART), None) is not None


def trim_of(blip: Any) -> tuple[float, ...]:
    """Return the fractions of a picture that are cropped from its left, top, right and bottom."""
    crop: Any = next(blip.itersiblings("{*}srcRect"), None)
    sides = ("0" if crop is None else crop.get(side, "0") for side in "ltrb")
    return tuple(float(side[:-1]) / 100 if side.endswith("%") else int(side) / 100_000 for side in sides)


def diagram_text(data: Any) -> str:
    """Return the words of SmartArt, a line for each of its boxes."""
    return "\n".join(filter(None, ("".join(t.text or "" for t in p.iter("{*}t")) for p in data.iter("{*}p"))))


def equation(element: Any) -> str:
    """Write an equation on one line, with brackets where its layout did the grouping: `(a+b)/c`, `x^2`."""
    name = _tag(element)
    if name == "t":
        return unicodedata.normalize("NFKC", element.text or "")  # PowerPoint stores italic letters as symbols.
    if name == "del" or name.endswith("Pr") or element.find("{*}rPr/{*}strike") is not None:
        return ""
    parts = [(_tag(child), equation(child)) for child in element]
    signs = {_tag(sign): next(iter(sign.values()), "") for sign in element.iterfind(f"{{*}}{name}Pr/*")}
    grouped = defaultdict(str, {k: v if re.fullmatch(r"[\w.,%]*|\([^()]*\)", v) else f"({v})" for k, v in parts})
    if name == "d":
        inside = signs.get("sepChr", "|").join(text for key, text in parts if key == "e").replace("|", ", ")
        return f"{signs.get('begChr', '(')}{inside}{signs.get('endChr', ')')}"
    if name == "nary":
        limits = "".join(mark + grouped[key] for mark, key in (("_", "sub"), ("^", "sup")) if grouped[key])
        return f"{signs.get('chr', '∫')}{limits} {grouped['e']}"
    if name in _FORMS:
        # The space keeps 2½ from reading as 21/2, and x² y from reading as one power.
        return f" {_FORMS[name].format_map(grouped)} "
    text = ("; " if name in ("m", "mr", "eqArr") else "").join(text for _, text in parts if text)
    return text if name == "r" else " ".join(text.split())


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def chart_blocks(chart: Any) -> Iterator[Block]:
    """Yield a chart's titles and data, from its XML: that is alike for all types, and python-pptx knows only some."""
    titles = ("".join(text.text or "" for text in title.iter("{*}t", "{*}v")) for title in chart.iter("{*}title"))
    yield f"Chart: {'; '.join(filter(None, titles))}"
    rows: dict[tuple[str, ...], list[list[str]]] = {}
    for series in chart.iter("{*}ser"):
        labels, values = (_points(series, *names) for names in (("cat", "xVal"), ("val", "yVal")))
        rows.setdefault(tuple(labels), []).append([" ".join(_points(series, "tx")), *values])
    for labels, columns in rows.items():
        yield table_of(zip_longest(["Category", *labels], *columns, fillvalue=""))


def _points(series: Any, *names: str) -> list[str]:
    """The values by their index, since an empty one isn't stored."""
    points: dict[int, str] = {}
    for name in names:
        for value in series.iterfind(f"{{*}}{name}//{{*}}v"):
            index = int(value.getparent().get("idx", 0))
            points[index] = f"{_point_text(value)} {points.get(index, '')}".strip()
    return [points.get(index, "") for index in range(min(max(points, default=-1) + 1, 100_000))]


def _point_text(value: Any) -> str:
    """A date is stored as a spreadsheet's serial number."""
    text, style = value.text or "", value.getparent().getparent().findtext("{*}formatCode", "")
    dated = "yy" in style and re.fullmatch(r"\d{5}(\.0)?", text)
    return serial_date(float(text)) if dated else text
