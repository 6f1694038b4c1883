"""`--out checked.docx`: the author's own Word file, with a comment on each figure."""

import shutil
from functools import cache

import pytest
from docx import Document
from docx.oxml.ns import qn
from sample_memos import write_filings

import vmao
from vmao.schema.signoffs import SignOff


@pytest.fixture(scope="module")
def memo(tmp_path_factory):
    document = Document()
    document.add_heading("Acme in 2024", 1)
    paragraph = document.add_paragraph("Sales were $1,", style="List Number")
    paragraph.add_run("240 mil").bold = True
    paragraph.add_run("lion,\tand capex was ")
    paragraph.add_run("$280 million").font.strike = True
    paragraph.add_run("$280 million. R&D was $64 million")
    document.add_comment(paragraph.runs[0], text="Is 77% right?", author="Reviewer")
    cells = document.add_table(2, 2)._cells
    for cell, text in zip(cells, ["$ millions", "2024", "Cost of sales", "800"], strict=True):
        cell.text = text
    document.sections[0].header.paragraphs[0].text = "Our price target is $42"
    document.save(path := tmp_path_factory.mktemp("memo") / "memo.docx")
    return path


@cache
def audit_of(memo):
    return vmao.audit(memo, docs=[write_filings(memo.parent / "filings")], engine="extractive")


@pytest.fixture
def report(memo):
    """Made once, but within a test, since a wider scope would see the developer's own settings."""
    return audit_of(memo)


def letters(path):
    """Each letter of the body, with how it looks."""
    runs = Document(path).element.body.iter(qn("w:r"))
    return [(letter, run.rPr is not None and run.rPr.xml) for run in runs for letter in run.text]


def comments(path):
    """Each of vmao's comments, with the text that it is on."""
    document, on, spans = Document(path), set(), {}
    for element in document.element.body.iter():
        id_ = element.get(qn("w:id"))
        on = on | {id_} if element.tag == qn("w:commentRangeStart") else on - {id_}
        spans |= {id_: spans.get(id_, "") + (element.text or "") for id_ in on if element.tag == qn("w:t")}
    return [(spans[str(c.comment_id)], c.text) for c in document.comments if c.author == "vmao"]


def test_each_figure_has_its_comment_and_nothing_else_changes(report, memo, tmp_path):
    original = memo.read_bytes()

    found = comments(checked := report.save(tmp_path / "checked.docx"))

    assert [span for span, _ in found[:4]] == ["$1,240 million", "$280 million", "$64 million", "800"]
    assert all(part in found[1][1] for part in ("$310 million", "ACME_2024.pdf, page 4", "2023"))
    assert (len(found), "$42" in found[4][1]) == (5, True)
    assert (letters(checked), memo.read_bytes()) == (letters(memo), original)
    assert "Is 77% right?" in [comment.text for comment in Document(checked).comments]


def test_a_sign_off_shows_in_its_figure_s_comment(report, tmp_path):
    target = report.audit.figures[1].id
    mark = SignOff(target=target, state="flagged", name="Ana", time="2025-03-01T09:00:00Z", corrected="$311 million")

    found = comments(report.model_copy(update={"signoffs": [mark]}).save(tmp_path / "checked.docx"))

    assert [n for n, (_, text) in enumerate(found) if "Ana" in text and "$311 million" in text] == [1]


def test_the_original_is_never_overwritten_and_a_changed_one_is_refused(report, memo, tmp_path):
    memo = shutil.copy(memo, tmp_path)
    report = report.model_copy(update={"audit": report.audit.but(path=memo)})
    (link := tmp_path / "link.docx").symlink_to(memo)
    for path in (memo, link):
        with pytest.raises(vmao.VmaoError, match="never overwritten"):
            report.save(path)

    (document := Document(memo)).add_paragraph("One more line.")
    document.save(memo)

    with pytest.raises(vmao.VmaoError, match="has changed"):
        report.save(tmp_path / "checked.docx")
    assert not (tmp_path / "checked.docx").exists()
