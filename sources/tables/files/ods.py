"""Reads the sheets of an OpenDocument workbook, with their formats and fonts.

The libraries for this format either drop styles or spell out every repeated blank cell, so its XML is read here.
"""

import math
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from importlib import import_module
from typing import Any

from ..cells import CURRENCY
from ..rows import check_cells
from .builder import SheetBuilder, TextRun

_etree: Any = import_module("lxml.etree")
_DURATION = re.compile(r"PT(\d+)H(\d+)M([\d.]+)S")


def read_ods(package: zipfile.ZipFile) -> list[SheetBuilder]:
    parser = _etree.XMLParser(resolve_entities=False, no_network=True)
    names = [name for name in ("styles.xml", "content.xml") if name in package.namelist()]
    parts = [_etree.parse(package.open(name), parser) for name in names]
    styles = _Styles(parts)
    return [_sheet(table, styles) for table in parts[-1].iter("{*}table")]


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attributes(element: Any) -> dict[str, str]:
    """Return an element's attributes by their names without namespaces. Of two with one name, the first counts."""
    return {key.rpartition("}")[2]: value for key, value in reversed(element.items())}


class _Styles:
    def __init__(self, parts: list[Any]) -> None:
        tags = [f"{{*}}{kind}style" for kind in ("", "number-", "percentage-", "currency-", "text-")]
        self._elements = {_attributes(e).get("name"): e for part in parts for e in part.iter(*tags)}
        self._known: dict[str, dict[str, str]] = {}

    def properties(self, name: str) -> dict[str, str]:
        """A style's own and inherited properties, with its number format under "code"."""
        if name not in self._known:
            self._known[name] = found = dict[str, str]()
            if (style := self._elements.get(name)) is not None:
                own = _attributes(style)
                found |= self.properties(own.get("parent-style-name", ""))
                found |= {key: value for child in style for key, value in _attributes(child).items()}
                if (number := self._elements.get(own.get("data-style-name", ""))) is not None:
                    found["code"] = self._code(number)
        return self._known[name]

    def _code(self, style: Any) -> str:
        """A number style as Excel writes it."""
        cases = [_attributes(case) for case in style.iterfind("{*}map")]
        sections = [
            f"[{case['condition'].removeprefix('value()')}]{_format_code(self._elements[case['apply-style-name']])}"
            for case in cases
        ]
        return ";".join([*sections, _format_code(style)])


def _format_code(style: Any) -> str:
    code = ""
    for part in style:
        given, text = _attributes(part), part.text or ""
        if _name(part) == "number" and "decimal-places" in given:
            most = int(given["decimal-places"])
            decimals = ("0" * int(given.get("min-decimal-places", most))).ljust(most, "#")
            places = list(("0" * int(given.get("min-integer-digits", 1))).rjust(1, "#"))
            for inner in sorted(part, key=lambda inner: -int(_attributes(inner)["position"])):
                places.insert(max(len(places) - int(_attributes(inner)["position"]), 0), f'"{inner.text}"')
            code += "#,##" * (given.get("grouping") == "true") + "".join(places) + f".{decimals}".rstrip(".")
            code += "," * round(math.log(float(given.get("display-factor", 1)), 1000))
        elif _name(part) in ("number", "scientific-number", "fraction", "text-content"):
            code += "General"
        elif _name(part) in ("text", "currency-symbol"):
            quoted = '"' + (text or "¤" * (_name(part) != "text")).replace('"', "") + '"'
            code += quoted.replace("%", '"%"') if _name(style) == "percentage-style" else quoted
    return code


def _sheet(table: Any, styles: _Styles) -> SheetBuilder:
    given = _attributes(table)
    sheet = SheetBuilder(given["name"], hidden=styles.properties(given.get("style-name", "")).get("display") == "false")
    column_styles: list[str] = []
    for column in map(_attributes, table.iter("{*}table-column")):
        start = len(column_styles)
        count = min(int(column.get("number-columns-repeated", 1)), 16_384 - start)
        column_styles += [column.get("default-cell-style-name", "")] * count
        if column.get("visibility", "visible") != "visible":
            sheet.hidden_columns.update(range(start, start + count))
    top = 1
    for row in table.iter("{*}table-row"):
        given, left = _attributes(row), 0
        rows = range(top, top := top + int(given.get("number-rows-repeated", 1)))
        for cell in row:
            own = _attributes(cell)
            columns = range(left, left := left + int(own.get("number-columns-repeated", 1)))
            if _name(cell) != "table-cell" or not ("value-type" in own or "".join(cell.itertext()).strip()):
                sheet.unsaved_formulas += "formula" in own and not len(cell)
                continue
            check_cells(len(rows) * len(columns))
            if given.get("visibility", "visible") != "visible":
                sheet.hidden_rows.update(rows)
            for column in columns:
                inherited = given.get("default-cell-style-name") or "".join(column_styles[column : column + 1])
                _put(sheet, rows, column, cell, styles.properties(own.get("style-name", inherited)), styles)
            down, across = (int(own.get(f"number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
            if down or across:
                sheet.merged.append((rows[0], columns[0], rows[0] + down, columns[0] + across))
    return sheet


def _put(sheet: SheetBuilder, rows: range, column: int, cell: Any, style: dict[str, str], styles: _Styles) -> None:
    own = _attributes(cell)
    kind, value = own.get("value-type"), _value(own)
    unstyled = {"percentage": "General%", "currency": f'"{own.get("currency", "")} "General'}.get(kind or "", "")
    code = style.get("code", "General")
    if "¤" in code:
        # The style leaves the sign to the author's locale, so only the cell's text has it.
        sign = re.search(CURRENCY, "".join(cell.itertext()))
        code = code.replace("¤", sign[0] if sign else own.get("currency", "¤"))
    for row in rows:
        if value is None:
            paragraphs = ([*_runs(p, style, styles), TextRun(" ")] for p in cell.iterfind("{*}p"))
            sheet.put_runs(row, column, [run for runs in paragraphs for run in runs][:-1])
        else:
            sheet.put(row, column, value, unstyled if code == "General" else code, _is_struck(style))


def _value(cell: dict[str, str]) -> object:
    """What the cell stores, or None if that is its text."""
    match cell.get("value-type"):
        case "float" | "percentage" | "currency":
            return float(cell["value"])
        case "date":
            return datetime.fromisoformat(cell["date-value"])
        case "boolean":
            return cell["boolean-value"] == "true"
        case "time" if found := _DURATION.fullmatch(cell["time-value"]):
            return timedelta(hours=int(found[1]), minutes=int(found[2]), seconds=float(found[3]))
        case _:
            return cell.get("string-value") or None


def _runs(element: Any, style: dict[str, str], styles: _Styles) -> Iterator[TextRun]:
    own = styles.properties(_attributes(element).get("style-name", ""))
    style = {key: value for key, value in style.items() if not (_is_struck(own) and "line-through" in key)} | own
    font = _is_struck(style), bool(re.match(r"super|[1-9]", style.get("text-position", "")))
    yield TextRun(" " if _name(element) in ("s", "tab", "line-break") else element.text or "", *font)
    for child in element:
        yield from _runs(child, style, styles)
        yield TextRun(child.tail or "", *font)


def _is_struck(style: dict[str, str]) -> bool:
    ways = [style[key] for key in ("text-line-through-style", "text-line-through-type") if key in style]
    return bool(ways) and "none" not in ways
