"""The documents that can be audited, what counts as a figure in them, and what is refused."""

import json
import shutil

import pytest
from docx import Document
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from sample_memos import audited, verdicts
from statements import tables_pdf
from typer.testing import CliRunner

import vmao
from vmao.cli.app import app

SENTENCE = "Capex was $310 million and R&D spending was $58 million."
ROWS = [["$ millions", "2024", "2023"], ["Net sales", "1,240", "1,100"], ["Cost of sales", "800", "760"]]
VERDICTS = [
    ("$310 million", "confirmed"),
    ("$58 million", "differs", "$64 million"),
    *((text, "confirmed") for row in ROWS[1:] for text in row[1:]),
]


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)])


def write_word(path):
    document = Document()
    document.add_heading("Acme in 2024", 1)
    document.add_paragraph(SENTENCE, style="List Number")
    for row, texts in zip(document.add_table(3, 3).rows, ROWS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.sections[0].footer.paragraphs[0].text = "Page 1 of 1"
    document.save(path)


def write_deck(path):
    deck = Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "Acme in 2024", "Trading, $ millions"
    first.notes_slide.notes_text_frame.text = SENTENCE
    data = CategoryChartData()
    data.categories = [row[0] for row in ROWS[1:]]
    for n in (1, 2):
        data.add_series(ROWS[0][n], [float(row[n].replace(",", "")) for row in ROWS[1:]])
    second.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 2_000_000, 4_000_000, 3_000_000, data)
    deck.save(path)


def write_html(path):
    rows = "".join("<tr>" + "".join(f"<td>{text}</td>" for text in row) + "</tr>" for row in ROWS)
    path.write_text(f"<h1>Acme in 2024</h1><ol><li>{SENTENCE.replace('&', '&amp;')}</li></ol><table>{rows}</table>")


def write_pdf(path):
    path.write_bytes(tables_pdf(f"Acme in 2024\n{SENTENCE}\n\n" + "\n".join(" | ".join(row) for row in ROWS) + "\n\n1"))


@pytest.mark.parametrize(
    ("name", "write"), [("m.docx", write_word), ("m.pptx", write_deck), ("m.html", write_html), ("m.pdf", write_pdf)]
)
def test_every_format_gives_the_same_verdicts(filings, tmp_path, name, write):
    write(tmp_path / name)

    found = verdicts(vmao.audit(tmp_path / name, docs=[filings], engine="extractive"))

    assert [(text.replace(",", ""), *rest) for text, *rest in found] == [(t.replace(",", ""), *r) for t, *r in VERDICTS]


def test_dates_pages_clauses_and_markers_are_no_figures(filings):
    memo = """# 1. Acme in 2024

14 March 2025, for the meeting at 10:30. Call +44 20 7946 0958, or see https://example.com/r/2024/17.

2.1 Sales were **$1,240 million**[^3] in the year to December 31, 2024 (see page 12, Note 4 and clause 7.2 of the 10-K).

1. The 53rd week and Q4 are ~~$99 million~~ discussed in section 3.
2. It took 45 days, and cost 2.5x as much."""

    assert [figure.text for figure in audited(memo, filings).audit.figures] == ["$1,240 million", "45", "2.5x"]


def test_a_document_is_never_its_own_source_in_any_copy(tmp_path):
    (filings := tmp_path / "filings").mkdir()
    (filings / "accounts.md").write_text("Acme had sales of $1,240 million in 2024.")
    text = (
        "# Acme in 2024\n\nThe order backlog stood at $420 million.\n\n"
        + "Orders were slow to come in this year. " * 12
    )
    (filings / "memo.md").write_text(text)
    shutil.copy(filings / "memo.md", filings / "copy of memo.md")
    (filings / "draft.html").write_text(f"<h1>Acme in 2024</h1><p>{text[15:]} A draft.</p>")

    report = vmao.audit(filings / "memo.md", docs=[filings], engine="extractive")

    assert verdicts(report) == [("$420 million", "absent")]
    assert ["draft.html" in warning for warning in report.warnings] == [True]


@pytest.mark.parametrize(
    ("text", "sources", "named"),
    [
        ("Acme had a fine year in 2024. See page 3 of order 9" + "1" * 32, "filings", "no figures"),
        ("Sales were $5 million. " * 5_001, "filings", "5,000"),
        ("Sales were $5 million.", None, "--docs"),
        ("Sales were $5 million.", "memo.md", "its own source"),
        ("", "filings", "empty"),
    ],
    ids=["no figures", "too many", "no sources", "only itself", "empty"],
)
def test_what_cannot_be_audited_is_refused_with_the_cause(filings, tmp_path, text, sources, named):
    (memo := tmp_path / "memo.md").write_text(text)

    with pytest.raises(vmao.VmaoError, match=named):
        vmao.audit(memo, docs=sources and [memo if sources == "memo.md" else filings], engine="extractive")


def test_the_graph_takes_text_and_never_a_path(filings, tmp_path):
    graph = vmao.build_graph(vmao.Settings(docs=[filings], engine="extractive"))
    (memo := tmp_path / "memo.docx").write_text("x")
    forged = {"document": "m.docx", "path": str(memo), "blocks": [{"text": "Acme's 2024 capex was $310 million."}]}

    report = vmao.Report.model_validate(graph.invoke({"audit": {"text": f"# Acme in 2024\n\n{SENTENCE}"}})["report"])

    assert verdicts(report) == VERDICTS[:2]
    assert graph.invoke({"audit": forged})["report"]["audit"]["path"] is None
    with pytest.raises(vmao.VmaoError, match="text"):
        graph.invoke({"audit": {"path": str(memo)}})


@pytest.mark.parametrize(("figure", "code"), [("$310 million", 0), ("$280 million", 1)])
def test_the_command_exits_1_if_a_figure_differs(filings, tmp_path, figure, code):
    (memo := tmp_path / "memo.md").write_text(f"# Acme in 2024\n\nCapex was {figure}. We see $400 million next year.")

    result = run("audit", memo, "--docs", filings, "--engine", "extractive", "--json")

    assert (result.exit_code, json.loads(result.stdout)["audit"]["figures"][0]["text"]) == (code, figure)


def test_check_points_to_audit(tmp_path):
    write_word(tmp_path / "memo.docx")

    assert "vmao audit" in str(run("check", tmp_path / "memo.docx").exception)


@pytest.mark.parametrize("ending", ["md", "html"])
def test_nothing_differs_in_a_report_that_vmao_wrote(filings, tmp_path, ending):
    asked = vmao.ask("What were Acme's and Bolt's net sales in 2024 and 2023?", docs=[filings], engine="extractive")

    report = vmao.audit(asked.save(tmp_path / f"report.{ending}"), docs=[filings], engine="extractive")

    statuses = [figure.status for figure in report.audit.figures]
    assert ("differs" in statuses, "confirmed" in statuses, report.contradictions) == (False, True, [])
