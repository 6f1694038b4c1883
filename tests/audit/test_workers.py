"""Workers take what code leaves, and what they settle passes both checks."""

import re

import pytest
from bedrock import Error, call, verdict
from sample_memos import audited, verdicts
from statements import cover, tables_pdf

MEMO = """# Acme in 2024

Sales were $1,240 million. Shares for the troops set it back $119 million. The shopping spree came to $457 million.

We expect $1,400 million next year."""
LINES = {"$119 million": ("Stock-based compensation", "119"), "$457 million": ("Acquisitions", "475")}


def read_lines(request, lines=LINES):
    def cell(column):
        label, digits = lines[column.partition(": ")[2]]
        id_, row = next((id_, r[0]) for id_, text in request.evidence.items() if (r := re.search(f"{label}.*", text)))
        value, citations = f"${digits} million", [{"id": id_, "quote": row}]
        return {"column": column, "value": value, "text": f"{label} was {value} in 2024.", "citations": citations}

    return call("submit_cells", cells=list(map(cell, request.columns)))


def test_a_worker_gets_only_what_code_left_and_code_compares_its_answer(bedrock, filings):
    bedrock.on["cells"] = read_lines

    report = audited(MEMO, filings, engine="model")

    [asked] = bedrock.asked("cells")
    assert [column.partition(": ")[2] for column in asked.columns] == [*LINES]
    assert verdicts(report) == [
        ("$1,240 million", "confirmed"),
        ("$119 million", "confirmed"),
        ("$457 million", "differs", "$475 million"),
        ("$1,400 million", "absent"),
    ]
    assert [(f.reviewed, f.page) for f in report.audit.figures[1:3]] == [(True, 4)] * 2
    assert (report.status, len(bedrock.asked("verdicts"))) == ("complete", 1)


def test_no_model_is_called_when_code_settles_all(bedrock, filings):
    report = audited("# Acme in 2024\n\nSales were $1,240 million.", filings, engine="model")

    assert (verdicts(report), report.usage.model_calls) == ([("$1,240 million", "confirmed")], 0)


def test_a_difference_from_a_line_in_the_notes_is_put_to_a_worker(bedrock, tmp_path):
    note = "(In millions) | 2024 | 2023\nRoyalties | $ 48 | $ 45\nTravel | 12 | 11\nOwn licence fees | 75 | 70"
    (tmp_path / "acme.pdf").write_bytes(tables_pdf(cover("Acme Inc.", "December 31, 2024"), note))
    bedrock.on["cells"] = lambda request: read_lines(request, {"$75 million": ("Own licence fees", "75")})
    memo = "# Acme in 2024\n\nRoyalties were $75 million."

    alone, helped = (audited(memo, tmp_path / "acme.pdf", engine=engine) for engine in ("extractive", "model"))

    assert verdicts(alone) == [("$75 million", "differs", "$48 million")]
    assert verdicts(helped) == [("$75 million", "found")]


def test_a_worker_cannot_tie_a_figure_to_words_that_lack_it(bedrock, filings):
    bedrock.on["cells"] = lambda request: read_lines(request, LINES | {"$457 million": ("Acquisitions", "457")})

    report = audited(MEMO, filings, engine="model")

    assert (verdicts(report)[2], report.status) == (("$457 million", "absent"), "partial")


@pytest.mark.parametrize("mishap", ["withdrawn", "no verifier", "no worker", "no budget"])
def test_without_both_checks_code_s_verdict_stands_and_the_report_says_so(bedrock, filings, mishap):
    def withdraw(request):
        doubts = [f"{id_}: another line" for id_ in request.claims]
        return call("submit_verdicts", verdicts=[verdict(id_, unsupported_claims=doubts) for id_ in request.results])

    bedrock.on["cells"] = (lambda request: Error(500)) if mishap == "no worker" else read_lines
    bedrock.on["verdicts"] = withdraw if mishap == "withdrawn" else lambda request: Error(500)

    report = audited(MEMO, filings, engine="model", **{"max_total_tokens": 1_000} if mishap == "no budget" else {})

    assert [f.status for f in report.audit.figures] == ["confirmed", "found", "absent", "absent"]
    assert (report.status, len(report.gaps), all(f.reason for f in report.audit.figures[1:])) == ("partial", 1, True)


def test_a_worker_gets_a_difference_only_if_code_has_not_proved_it(bedrock, filings):
    memo = "# Acme in 2024\n\nSales were $1,100 million.\n\n# Cara in 2024\n\nHeadcount grew to 4,870."

    report = audited(memo, filings, engine="model")

    assert {column for request in bedrock.asked("cells") for column in request.columns} == {"Figure 2: 4,870"}
    assert verdicts(report) == [("$1,100 million", "differs", "$1,240 million"), ("4,870", "differs", "5,420")]
