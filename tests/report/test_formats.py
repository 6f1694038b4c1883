"""What all formats have in common: the same content, text that stays text, and JSON that loads again."""

import json
import re
import sys
import zipfile
from functools import partial

import lxml.etree
import lxml.html
import pypdfium2
import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sample_report import HOSTILE, hostile, said, sample

from vmao import Report, VmaoError

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202e]")
PAGES = ["md", "html", "docx", "pdf"]
NO_PROSE = {key: [] for key in ("summary", "findings", "analysis", "conclusions", "tables", "charts", "contradictions")}


def read(path):
    """The text that a reader sees."""
    if path.suffix == ".pdf":
        text = " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    elif path.suffix == ".docx":
        body = lxml.etree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))
        text = " ".join("".join(t.text or "" for t in p.iter("{*}t")) for p in body.iter("{*}p"))
    else:
        source = path.read_text(encoding="utf-8")
        text = lxml.html.fromstring(MARKDOWN.render(source) if path.suffix == ".md" else source).text_content()
    return " ".join(text.split())


@pytest.mark.parametrize("ending", PAGES)
def test_every_format_has_the_same_content(tmp_path, ending):
    report = sample()
    statements = [*report.summary, *report.findings, *report.conclusions, *report.contradictions, *report.claims]
    wanted = [s.text for s in statements] + [c.quote for claim in report.claims for c in claim.citations]
    wanted += [report.title, *report.gaps, "it is encrypted", *report.assumptions, "41.8", "$0.31", "48,211"]
    wanted += [e.expression for e in report.evidence if e.expression] + ["finance/report 2025.pdf, page 2"]

    text = read(report.save(tmp_path / f"report.{ending}"))

    assert [part for part in wanted if part not in text] == []


@pytest.mark.parametrize("ending", PAGES)
def test_a_failed_report_gives_its_gaps_and_no_answer(tmp_path, ending):
    report = sample(status="failed", claims=[], evidence=[], plan=[], rounds=[], **NO_PROSE)

    text = read(report.save(tmp_path / f"report.{ending}"))

    assert "gives no answer" in text
    assert report.gaps[0] in text


@pytest.mark.parametrize("ending", PAGES)
def test_hostile_text_is_shown_as_written(tmp_path, ending):
    text = read(hostile().save(tmp_path / f"report.{ending}"))

    for part in ("<script>window.hacked=1</script>", '#panic("typst") ]} $x$ @ref', "`code` **bold** {{ 7*7 }} &#27;"):
        assert part in text
    assert not CONTROL.search(text)


def test_hostile_text_adds_no_element_or_link_to_markdown_or_html(tmp_path):
    def made(report):
        pages = (MARKDOWN.render(report.to_markdown()), report.save(tmp_path / "r.html").read_text(encoding="utf-8"))
        elements = [element for page in pages for element in lxml.html.document_fromstring(page).iter()]
        links = {element.get("href").split(":")[0][:4] for element in elements if element.get("href")}
        return {e.tag for e in elements}, {key for e in elements for key in e.attrib}, links

    for spoiled, clean in zip(made(hostile()), made(sample()), strict=True):
        assert spoiled - {"details", "summary"} <= clean


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*"\\`*_[]()<>!#|~&;:=+-. \n1a", "&lt;", "---", "1. ", "http"]), max_size=8).map("".join)
)
def test_any_punctuation_survives_markdown(text):
    text = " ".join(text.split()) or "a"
    table = {"title": "T", "columns": ["C"], "rows": [[said(text)]]}
    report = sample(**NO_PROSE | {"title": text, "summary": [said(text)], "tables": [table], "claims": []})

    page = lxml.html.fromstring(MARKDOWN.render(report.to_markdown()))

    shown = [page.xpath(path)[0] for path in ("//h1", "//p[3]", "//td")]
    assert [(element.text, len(element)) for element in shown] == [(text, 0)] * 3


def test_a_web_address_cannot_leave_its_links_attribute(tmp_path):
    url, report = 'https://example.org/"onclick="window.hacked=1', sample(charts=[])
    report.evidence[-1] = report.evidence[-1].but(url=url)

    page = lxml.html.parse(report.save(tmp_path / "r.html"))

    assert (url in page.xpath("//a/@href"), page.xpath("//@onclick")) == (True, [])


def test_json_is_lossless_and_holds_no_control_character(tmp_path):
    report = hostile()

    path = report.save(tmp_path / "r.JSON")

    assert Report.load(path) == report
    assert HOSTILE in Report.load(path).title
    assert not CONTROL.search(path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_that_a_windows_shell_saved_loads(tmp_path, encoding):
    (tmp_path / "r.json").write_text(sample().to_json(), encoding)

    assert Report.load(tmp_path / "r.json") == sample()


@pytest.mark.parametrize(
    ("content", "message"),
    [(json.dumps({"format": 2}).encode(), "format 2, from a newer vmao"), (b"[]", "not a vmao"), (b"\xd0\xcf", "JSON")],
)
def test_a_file_that_is_no_report_is_named_for_what_it_is(tmp_path, content, message):
    (tmp_path / "r.json").write_bytes(content)

    with pytest.raises(VmaoError, match=message):
        Report.load(tmp_path / "r.json")


def test_without_the_export_extra_html_shows_charts_as_tables_and_pdf_names_the_extra(tmp_path, monkeypatch):
    for module in ("vl_convert", "typst"):
        monkeypatch.setitem(sys.modules, module, None)

    page = lxml.html.parse(sample().save(tmp_path / "r.html"))

    assert [svg.get("class") for svg in page.xpath("//svg")] == ["plan"]
    assert page.xpath("//figure/div/table//a[text()='41.8']")
    with pytest.raises(VmaoError, match=r'`export` extra.*pip install -e "\.\[export\]"'):
        sample().save(tmp_path / "r.pdf")


def test_a_pdf_without_a_font_for_japanese_says_which_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(typst, "compile", partial(typst.compile, ignore_system_fonts=True))

    with pytest.warns(UserWarning, match="Noto Sans CJK"):
        path = sample(language="ja", charts=[]).save(tmp_path / "r.pdf")

    assert "Noto Sans CJK" in read(path)


def test_a_pdf_shows_japanese_where_there_is_a_font(tmp_path, recwarn):
    if "Noto Sans CJK JP" not in typst.Fonts().families():
        pytest.skip("needs the font Noto Sans CJK")

    text = read(sample(language="ja", title="売上高の推移", charts=[]).save(tmp_path / "r.pdf"))

    assert text.startswith("売上高の推移")
    assert "主な調査結果" in text
    assert not recwarn


def test_a_notebook_gets_the_page_in_a_sandboxed_frame():
    frame = lxml.html.fragment_fromstring(hostile().model_copy(update={"charts": []})._repr_html_())

    assert "allow-same-origin" not in frame.get("sandbox")
    assert frame.get("srcdoc").startswith("<!doctype html>")
    assert frame.get("srcdoc").endswith("</html>\n")
