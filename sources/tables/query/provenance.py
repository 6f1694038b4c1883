"""Traces where each column of a query's result comes from, since a figure typed into SQL is not evidence."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from ....schema.errors import ToolError

Node = dict[str, Any]
"""A part of DuckDB's syntax tree, from `json_serialize_sql`."""

_USUAL_CONSTANTS = {*range(13), 24, 30, 52, 60, 360, 365, 365.25, 3_600, 86_400, 0.5, *(10.0**n for n in range(-9, 13))}
_FIGURE = re.compile(r"(?<![^\W\d])(?<![\d.])\d+(?:[,_]\d{3})*(?:\.\d+)?")
_PERIOD = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?:-\d\d){0,2}(?:[ T][\d:]{5,8})?(?![\d,.])")
_TESTS = re.compile(r"!?~~.*|\^@|regexp_(full_)?match(es)?|(list_)?contains|(starts|ends)_with")
_TAKES_OPTIONS = re.compile(
    r"round.*|trunc|.*quantile.*|nth_value|substr(ing)?|left|right|str[fp]time|try_strptime|split_part|regexp_extract"
)
_COUNTS = re.compile(r"count(_star)?|row_number|(dense_|percent_)?rank(_dense)?|ntile|cume_dist")
_CALENDAR = re.compile(r"to_(day|week|month|year|quarter|hour|minute)s")
_KEEPS_LABELS = {"unnest", "list_value", "date_trunc", "strftime", "range", "generate_series"}
_UNSTABLE = re.compile(r"random|setseed|sleep_ms|.*uuid.*|now|today|(get_)?current_(date|time|local|sett|query).*")


@dataclass(frozen=True)
class _Trace:
    """Where a value in a query comes from."""

    kind: Literal["read", "label", "constant"]
    """Whether the value depends on a table, is only words that name a row, or is neither."""
    typed: str = ""
    """A figure from the query's own text that flows into the value."""


_READ, _LABEL, _CONSTANT = _Trace("read"), _Trace("label"), _Trace("constant")
_Columns = list[tuple[str, _Trace]]


@dataclass(frozen=True)
class _Relation:
    name: str
    columns: _Columns
    has_table_rows: bool
    """Whether its rows are a table's, so that counting them says something."""


@dataclass(frozen=True)
class _Scope:
    views: Mapping[str, _Relation]
    relations: Sequence[_Relation] = ()
    outer: "_Scope | None" = None
    aliases: dict[str, _Trace] = field(default_factory=dict[str, _Trace])


def tables_read(query: Node, tables: Mapping[str, Sequence[str]]) -> tuple[list[str], bool]:
    """Return the names of the `tables` that `query` reads, and whether it takes all of a table's columns.

    Raises `ToolError` if it reads none, reads anything else, or would give another result each time.
    """
    nodes = list(_walk(query))
    views = {entry["key"].lower() for node in nodes for entry in node.get("cte_map", {}).get("map", ())}
    named = [node["table_name"].lower() for node in nodes if node.get("type") == "BASE_TABLE"]
    if unknown := [name for name in named if name not in tables and name not in views]:
        raise ToolError(f"There is no table {unknown[0]}. Choose from: {', '.join(list(tables)[:40])}.")
    for node in nodes:
        if node.get("type") == "TABLE_FUNCTION" and node["function"].get("function_name") not in _KEEPS_LABELS:
            raise ToolError(f"Only the user's tables can be read, not {node['function'].get('function_name')}().")
        name = "USING SAMPLE" if "sample" in node else node.get("function_name") or node.get("column_names", [""])[0]
        own = any(name in columns for columns in tables.values())
        if not own and ("sample" in node or _UNSTABLE.fullmatch(name.lower())):
            raise ToolError(f"{name} gives another result each time, so it isn't evidence. Use a fixed value.")
    if not (read := [name for name in dict.fromkeys(named) if name in tables]):
        raise ToolError("The query reads no table, so its result isn't evidence. For arithmetic use calculate.")
    return read, any(node.get("class") == "STAR" for node in nodes)


def check_provenance(query: Node, tables: Mapping[str, Sequence[str]]) -> None:
    """Raise `ToolError` unless every figure in the result is read from `tables`, or worked out from what is."""
    views = {name: _Relation(name, [(column, _READ) for column in columns], True) for name, columns in tables.items()}
    columns = _query(query, _Scope(views)).columns
    for number, (name, trace) in enumerate(columns, 1):
        if trace.typed:
            raise ToolError(
                f"Column {name or number} uses {trace.typed}, a figure that you typed, so it isn't evidence. "
                "Select the table's own figures, and bring in others with calculate."
            )
        if trace.kind == "constant":
            raise ToolError(f"Column {name or number} doesn't depend on a table, so it isn't evidence. Leave it out.")
    if all(trace.kind != "read" for _, trace in columns):
        raise ToolError("No column depends on a table, so the result isn't evidence.")


def _walk(value: object) -> Iterator[Node]:
    if isinstance(value, dict):
        yield cast(Node, value)
        value = list(cast(Node, value).values())
    for item in cast(list[object], value) if isinstance(value, list) else ():
        yield from _walk(item)


def _operands(value: object) -> Iterator[Node]:
    """The outermost expressions in `value`."""
    if isinstance(value, dict) and "class" in value:
        yield cast(Node, value)
    elif isinstance(value, dict | list):
        for item in cast(Node, value).values() if isinstance(value, dict) else cast(list[object], value):
            yield from _operands(item)


def _first_typed(traces: Iterable[_Trace]) -> str:
    return next((trace.typed for trace in traces if trace.typed), "")


def _weakest(traces: Sequence[_Trace]) -> _Trace:
    """Return the least trustworthy trace, for a column whose rows come from several places."""
    kinds = {trace.kind for trace in traces}
    return _Trace("constant" if "constant" in kinds else "read" if "read" in kinds else "label", _first_typed(traces))


def _computed(traces: Sequence[_Trace]) -> _Trace:
    return _Trace("read" if any(trace.kind == "read" for trace in traces) else "constant", _first_typed(traces))


def _renamed(relation: _Relation, name: str, aliases: Sequence[str]) -> _Relation:
    columns = [(aliases[n].lower() if n < len(aliases) else c, t) for n, (c, t) in enumerate(relation.columns)]
    return _Relation(name.lower() or relation.name, columns, relation.has_table_rows)


def _query(node: Node, outer: _Scope) -> _Relation:
    views = dict(outer.views)
    scope = _Scope(views, outer=outer)
    for entry in node.get("cte_map", {}).get("map", ()):
        found = _query(entry["value"]["query_node"], scope)
        views[entry["key"].lower()] = _renamed(found, entry["key"], entry["value"].get("aliases", ()))
    if node["type"] == "RECURSIVE_CTE_NODE":
        start = _renamed(_query(node["left"], scope), node["cte_name"], node.get("aliases", ()))
        views[start.name] = start
        return _union([start, _query(node["right"], scope)], by_name=False)
    if node["type"] == "SET_OPERATION_NODE":
        return _union([_query(child, scope) for child in node["children"]], node["setop_type"] == "UNION_BY_NAME")
    if node["type"] != "SELECT_NODE":
        raise ToolError("The tables are read-only: send one SELECT.")
    scope = _Scope(views, _from(node["from_table"], scope), outer)
    columns: _Columns = []
    for item in node["select_list"]:
        if item["class"] == "STAR":
            columns += _star(item, scope)
        else:
            name = item.get("alias") or item.get("column_names", [""])[-1]
            columns.append((name.lower(), _expression(item, scope)))
            scope.aliases[name.lower()] = columns[-1][1]
    return _Relation("", columns, any(relation.has_table_rows for relation in scope.relations))


def _union(parts: list[_Relation], by_name: bool) -> _Relation:
    columns = [column for part in parts for column in part.columns]
    if by_name:
        merged = [(name, _weakest([t for c, t in columns if c == name])) for name in dict(columns)]
    elif len({len(part.columns) for part in parts}) == 1:
        aligned = zip(*(part.columns for part in parts), strict=True)
        merged = [(same[0][0], _weakest([trace for _, trace in same])) for same in aligned]
    else:
        merged = [(name, _weakest([trace for _, trace in columns])) for name, _ in parts[0].columns]
    return _Relation("", merged, any(part.has_table_rows for part in parts))


def _from(node: Node, scope: _Scope) -> list[_Relation]:
    match node["type"]:
        case "EMPTY":
            return []
        case "JOIN":
            left = _from(node["left"], scope)
            return left + _from(node["right"], _Scope(scope.views, left, scope))
        case "BASE_TABLE":
            found = scope.views.get(node["table_name"].lower(), _Relation("", [], False))
        case "SUBQUERY":
            found = _query(node["subquery"]["node"], scope)
        case "EXPRESSION_LIST":
            listed = enumerate(zip(*node["values"], strict=False))
            found = _Relation("", [(f"col{n}", _weakest([_expression(v, scope) for v in c])) for n, c in listed], False)
        case "TABLE_FUNCTION":
            found = _Relation("", [("*", _expression(node["function"], scope))], False)
        case _:
            # PIVOT, UNPIVOT and SUMMARIZE name their columns only when they run, so each may hold any that went in.
            sources = _from(node["source"], scope) if "source" in node else [_query(node["query"], scope)]
            inner = _Scope(scope.views, sources, scope)
            entries = [e["star_expr"] for p in node.get("pivots", ()) for e in p.get("entries", ()) if "star_expr" in e]
            made = node.get("aggregates", ()) if "unpivot_names" not in node else entries
            traces = [t for source in sources for _, t in source.columns] + [_expression(item, inner) for item in made]
            found = _Relation("", [("*", _weakest(traces))], any(source.has_table_rows for source in sources))
    return [_renamed(found, node.get("alias", ""), node.get("column_name_alias", ()))]


def _star(node: Node, scope: _Scope) -> _Columns:
    replaced = {entry["key"].lower(): _expression(entry["value"], scope) for entry in node.get("replace_list", ())}
    renamed = {entry["key"]["column"].lower(): entry["value"].lower() for entry in node.get("rename_list", ())}
    excluded = {name.lower() for name in node.get("exclude_list", ())}
    relations = [r for r in scope.relations if node.get("relation_name", r.name).lower() == r.name]
    columns = [column for relation in relations for column in relation.columns if column[0] not in excluded]
    unplaced = [(name, trace) for name, trace in replaced.items() if name not in dict(columns)]
    return [(renamed.get(name, name), replaced.get(name, trace)) for name, trace in columns] + unplaced


def _column(path: list[str], scope: _Scope | None) -> _Trace:
    if scope is None:
        return _CONSTANT
    named = [relation for relation in scope.relations if relation.name in path[:-1]]
    for wanted in (path[-1], path[0], "*"):
        found = [trace for relation in named or scope.relations for name, trace in relation.columns if name == wanted]
        found += [scope.aliases[wanted]] if not found and wanted in scope.aliases else []
        if found and (named or len(path) == 1 or wanted == path[0]):
            return _weakest(found)
    return _column(path, scope.outer)


def _expression(node: Node, scope: _Scope, bounds: Sequence[float] = ()) -> _Trace:
    """`bounds` are the numbers in the tests that choose this value, which its label may repeat."""
    name = node.get("function_name", "").lower()
    arguments = list(_operands(node.get("arguments", [])))
    match node["class"]:
        case "CONSTANT":
            return _constant(node["literal"], bounds)
        case "COLUMN_REF":
            return _column([part.lower() for part in node["column_names"]], scope)
        case "STAR":
            return _weakest([trace for _, trace in _star(node, scope)])
        case "CAST":
            return _expression(node["child"], scope, bounds)
        case "SUBQUERY" if node["subquery_type"] == "SCALAR":
            return _weakest([trace for _, trace in _query(node["subquery"]["node"], scope).columns])
        case "SUBQUERY":
            return _READ if _query(node["subquery"]["node"], scope).has_table_rows else _CONSTANT
        case "CASE":
            checks = node["case_checks"]
            results = [*(check["then_expr"] for check in checks), node["else_expr"]]
            return _conditional([check["when_expr"] for check in checks], results, scope)
        case "FUNCTION" | "WINDOW":
            # In WITHIN GROUP (ORDER BY x), x is the value.
            ordered = list(_operands(node.get("order_bys"))) if re.match("percentile|quantile|mode", name) else []
            return _call(name, ordered or arguments, scope)
        case kind:
            trace = _computed([_expression(operand, scope) for operand in _operands(list(node.values()))])
            is_test = kind in ("COMPARISON", "BETWEEN", "CONJUNCTION") or node["type"].startswith("COMPARE")
            return _Trace(trace.kind) if is_test else trace


def _call(name: str, arguments: list[Node], scope: _Scope) -> _Trace:
    if _COUNTS.fullmatch(name):
        return _READ if any(relation.has_table_rows for relation in scope.relations) else _CONSTANT
    if _CALENDAR.fullmatch(name):
        return _LABEL
    if name == "if":
        return _conditional(arguments[:1], arguments[1:], scope)
    if name == "*" and 0 in (_number_in(argument) for argument in arguments):
        return _Trace("constant", _first_typed(_expression(argument, scope) for argument in arguments))
    if _TAKES_OPTIONS.fullmatch(name):
        arguments = arguments[:1]
    elif name in ("lag", "lead", "nullif"):
        arguments = arguments[:1] + arguments[2:]
    traces = [_expression(argument, scope) for argument in arguments]
    if name in _KEEPS_LABELS and set(traces) == {_LABEL}:
        return _LABEL
    return _Trace(_computed(traces).kind) if _TESTS.fullmatch(name) else _computed(traces)


def _conditional(tests: list[Node], results: list[Node], scope: _Scope) -> _Trace:
    bounds = [float(n) for node in _walk(tests) if "literal" in node for n in _figures(node["literal"].get("text", ""))]
    chooser = _computed([_expression(test, scope) for test in tests])
    return _computed([_Trace(chooser.kind), *(_expression(result, scope, bounds) for result in results)])


def _number_in(node: Node) -> float | None:
    try:
        return float(node.get("literal", {}).get("text", ""))
    except ValueError:
        return None


def _figures(text: str) -> list[str]:
    return [re.sub("[,_]", "", figure) for figure in _FIGURE.findall(text)]


def _constant(literal: Node, bounds: Sequence[float]) -> _Trace:
    text = str(literal.get("text", ""))
    number = _number_in({"literal": literal})
    if literal["kind"] == "STRING" and (number is None or _PERIOD.fullmatch(text)):
        unexplained = [f for f in _figures(_PERIOD.sub("", text)) if all(abs(float(f) - bound) > 1 for bound in bounds)]
        return _Trace("label", next((figure for figure in unexplained if float(figure) not in range(13)), ""))
    if number is None:
        return _Trace("constant", text) if any(map(str.isdigit, text)) else _LABEL
    return _Trace("constant", "" if abs(number) in _USUAL_CONSTANTS else text)
