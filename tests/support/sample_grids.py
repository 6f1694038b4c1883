"""A grid's report with one of every kind of cell, and an audit's with one of every status."""

from vmao import Report
from vmao.schema.grid import GridCell

COLUMNS = [
    {"name": "Revenue", "type": "money"},
    {"name": "Net income", "type": "money"},
    {"name": "Diluted EPS", "type": "money"},
    {"name": "Signed", "type": "date"},
    {"name": "Impairment", "type": "yes/no", "question": "Was goodwill impaired?"},
    {"name": "Auditor", "type": "text"},
    {"name": "Margin", "type": "percent", "formula": "[net income] / [Revenue]"},
]


def stated(value, text=None, **more):
    return {"status": "answered", "value": value, "text": text or str(value), "reviewed": True} | more


def dollars(value, text, **more):
    return stated(value, text, **{"currency": "$"} | more)


def unstated(**more):
    return {"status": "not_stated"} | more


def failed(reason="It is encrypted."):
    return {"status": "failed", "reason": reason}


ROWS = {
    "acme.pdf": [
        dollars(32_765_000_000, "$32,765 million", period="the year ended December 31, 2018"),
        dollars(5_349_000_000, "$5,349 million"),
        dollars(8.89, "$8.89"),
        stated("2019-02-07", "February 7, 2019"),
        stated(True, "Yes"),
        stated("=1+1"),
        stated(5349 / 32765, "16.3%"),
    ],
    "birch.pdf": [
        dollars(0, "$0"),
        dollars(-412_500_000, "-$412,500 thousand", currency="€", flags=["Its column mixes currencies."]),
        dollars(-0.5, "-$0.50"),
        stated("2019-03", "March 2019"),
        stated(False, "No"),
        stated(None, "We have audited the statements of Birch.", reviewed=False),
        unstated(reason="The formula divides by zero."),
    ],
    "cedar.pdf": [
        dollars(900_000_000, "$900 million"),
        unstated(searches=["net earnings"], pages=["page 41"]),
        unstated(coverage="whole"),
        stated("1899-12-31", "December 31, 1899"),
        unstated(coverage="whole"),
        stated("Dunn & Co"),
        unstated(reason="It needs Net income, which has no value."),
    ],
    "locked.pdf": [failed()] * 7,
}


def _report(**fields):
    run = {"run_id": "3f9a1c07b2de", "engine": "model", "status": "partial", "stop_reason": "ready"}
    return Report.model_validate(run | {"created": "2026-02-02T09:30:00+00:00", "usage": {"cost_usd": 0.31}} | fields)


def _cited(id_, source, page, quote):
    evidence = {"id": f"e{id_}", "source": source, "page": page, "locator": f"page {page}", "text": quote}
    claim = {"id": f"c{id_}", "text": quote, "kind": "quoted", "citations": [{"id": f"e{id_}", "quote": quote}]}
    return evidence | {"folder": "/data room"}, claim


def grid_report(columns=COLUMNS, rows=ROWS, changes=(), **fields):
    """Each answered cell cites a quote of its own, on the page whose number is its column's."""
    cited, made = [], []
    for label, cells in rows.items():
        row = []
        for page, (column, cell) in enumerate(zip(columns, cells, strict=True), 1):
            if cell["status"] == "answered" and not column.get("formula"):
                cited.append(_cited(f"{len(cited):08x}", label, page, f"{column['name']}: {cell['text']}"))
                cell = cell | {"claims": [cited[-1][1]["id"]]}
            row.append(GridCell(column=column["name"], **cell).identified(label))
        made.append({"label": label, "sources": [label], "cells": row})
    own = {"kind": "grid", "query": "Comparables", "title": "Comparables"}
    own |= {"evidence": [e for e, _ in cited], "claims": [c for _, c in cited]}
    return _report(**own | {"grid": {"columns": columns, "rows": made, "changes": changes}} | fields)


def audit_report(**fields):
    evidence, claim = _cited("00000001", "acme.pdf", 56, "Net sales 32,765 31,657")
    tied = {"source": "acme.pdf", "page": 56, "claims": [claim["id"]]}
    figures = [
        {"text": "$32.8 billion", "context": "Sales were $32.8 billion.", "status": "confirmed", "id": "f1"} | tied,
        {"text": "$31,657 million", "context": "In 2018 they were $31,657 million.", "status": "differs", "id": "f2"}
        | {"expected": "$32,765 million", "reason": "That is 2017's column.", "locator": "Results", "contradicts": "f1"}
        | tied,
        {"text": "-4%", "context": "=We expect -4%.", "status": "absent", "id": "f3"},
    ]
    own = {"kind": "audit", "query": "Audit of memo.docx", "title": "Audit of memo.docx"}
    own |= {"audit": {"document": "memo.docx", "figures": figures, "path": "/drafts/memo.docx"}}
    own |= {"contradictions": [{"text": "Sales are given as both $32.8 billion and $31,657 million."}]}
    return _report(**own | {"evidence": [evidence], "claims": [claim]} | fields)


def signoff(target, **more):
    return {"target": target, "state": "ok", "name": "Reviewer", "time": "2026-02-03T10:00:00+00:00"} | more


def corrected_grid():
    """Cedar's missing net income was supplied by a person, and its margin follows."""
    cedar = [*ROWS["cedar.pdf"]]
    cedar[1] = cedar[1] | {"correction": {"value": 90_000_000, "text": "$90 million", "by": "Reviewer"}}
    cedar[6] = cedar[6] | {"correction": {"value": 0.1, "text": "10.0%"}}
    rows = ROWS | {"cedar.pdf": cedar}
    target = grid_report(rows=rows).grid.rows[2].cells[1].id
    return grid_report(rows=rows, signoffs=[signoff(target, corrected="$90 million", note="See note 4")])
