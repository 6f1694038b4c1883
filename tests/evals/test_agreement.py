import json

import pytest
from sample_grids import audit_report, grid_report
from typer.testing import CliRunner

from vmao import Settings, VmaoError
from vmao.cli.app import app
from vmao.evals.agreement import agreement


@pytest.fixture
def labels(tmp_path):
    def write(*lines):
        (path := tmp_path / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return path

    return write


def counts(scored):
    return {name: (share.count, share.of) for name, share in scored.measures.items()}


@pytest.mark.parametrize(
    ("source", "column", "label", "outcome"),
    [
        ("acme.pdf", "Net income", {"values": [5_363_000_000, 5_349_000_000]}, "Right"),
        ("acme.pdf", "revenue", {"value": 32_765}, "Wrong"),
        ("acme.pdf", "Revenue", {"value": 32_765_000_001_000}, "Wrong"),
        ("birch.pdf", "Net income", {"value": 412_500_000}, "Wrong"),
        ("birch.pdf", "Revenue", {"value": 0}, "Right"),
        ("birch.pdf", "Revenue", {"value": False}, "Wrong"),
        ("acme.pdf", "Margin", {"value": 0.163}, "Right"),
        ("acme.pdf", "Margin", {"value": 0.164}, "Wrong"),
        ("acme.pdf", "Signed", {"value": "2019-02-07"}, "Right"),
        ("acme.pdf", "Signed", {"value": None}, "Wrong"),
        ("cedar.pdf", "Auditor", {"value": "DUNN"}, "Right"),
        ("cedar.pdf", "Auditor", {"value": "Dun"}, "Wrong"),
        ("cedar.pdf", "Impairment", {"value": False}, "Right"),
        ("cedar.pdf", "Impairment", {"value": True}, "Empty"),
        ("cedar.pdf", "Net income", {"value": 0}, "Empty"),
        ("birch.pdf", "Auditor", {"value": None}, "Empty"),
        ("locked.pdf", "Impairment", {"value": False}, "Empty"),
    ],
)
def test_a_cell_is_right_wrong_or_empty(labels, source, column, label, outcome):
    scored = agreement(labels({"source": source, "column": column} | label), [grid_report()], Settings())

    assert counts(scored)[outcome] == (1, 1)
    assert len(scored.misses) == (outcome != "Right")


def test_the_command_gives_precision_and_recall_and_counts_the_labels_left_over(labels):
    truth = {"acme.pdf": True, "birch.pdf": True, "cedar.pdf": False, "locked.pdf": False, "other.pdf": True}
    path = labels(*({"source": name, "column": "Impairment", "value": value} for name, value in truth.items()))
    grid_report().save("grid.json")

    scored = json.loads(CliRunner().invoke(app, ["eval", str(path), "--report", "grid.json", "--json"]).stdout)

    found = [scored["measures"][name] for name in ("Yes/no cells right", "Precision of yes", "Recall of yes")]
    assert found == [{"count": 2, "of": 4}, {"count": 1, "of": 1}, {"count": 1, "of": 2}]
    assert scored["unused_labels"] == 1
    assert "--report" in str(CliRunner().invoke(app, ["eval", str(path), "--out", "out"]).exception)


@pytest.mark.parametrize(("correct", "mended"), [("$32.8 billion", 1), ("$33,765 million", 0), ("unknown", 0)])
def test_an_audit_is_scored_figure_by_figure(labels, correct, mended):
    figures = [("$32.8 billion", "right"), ("$31,657 million", "wrong"), ("4%", "unsourced"), ("$7", "right")]
    path = labels(*({"file": "memo.docx", "figure": f, "label": label, "correct": correct} for f, label in figures))

    found = counts(agreement(path, [audit_report()], Settings()))

    assert found["Listed"] == (3, 4)
    assert found["Right, and confirmed or calculated"] == (1, 2)
    assert found["Wrong, and differs with the right value"] == (mended, 1)
    assert found["Unsourced, and absent"] == (1, 1)


@pytest.mark.parametrize(
    ("line", "reports", "message"),
    [
        ({"source": "acme.pdf", "column": "Revenue"}, [grid_report], "Line 1 .* needs `value` or `values`"),
        ({"source": "acme.pdf", "column": "Revenue", "value": 1}, [audit_report], "Line 1 .*file"),
        ({"source": "other.pdf", "column": "Revenue", "value": 1}, [grid_report], "No label names"),
        ({"source": "acme.pdf", "column": "Revenue", "value": 1}, [grid_report, audit_report], "one kind at a time"),
    ],
)
def test_labels_that_do_not_fit_the_reports_are_refused(labels, line, reports, message):
    with pytest.raises(VmaoError, match=message):
        agreement(labels(line), [report() for report in reports], Settings())
