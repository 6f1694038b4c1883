import io
import re
import struct
from datetime import date
from email.message import EmailMessage

import pytest
from drawn_files import archive, word
from sample_files import compound_file, encrypted_pdf, pdf, saved

from vmao import Settings
from vmao.schema.errors import InputError
from vmao.sources.readers import read_file


def read(name, content, **settings):
    return read_file(content if isinstance(content, bytes) else content.encode(), name, Settings(**settings))


def test_a_pdf_page_is_one_passage_and_a_blank_one_is_no_warning():
    cover = "___ FORM 10-K\nFor the fiscal year ended June 30, 2024\n___ Acme Inc.\n(Exact name of registrant)"
    passages, causes = read("a.pdf", pdf(cover, "", "Sales 1,200 900"))
    assert (passages[1].text, passages[1].page, passages[1].locator) == ("Sales 1,200 900", 3, "page 3")
    assert passages[1].heading == "Acme Inc., 10-K, fiscal 2024; year ended June 30, 2024"
    assert causes == []


def test_a_table_cut_across_a_long_page_keeps_its_rows():
    rows = [f"Sales of the product that is called number {n} 1,{n} 2,{n}" for n in range(100, 260)]
    passages, _ = read("a.pdf", pdf("\n".join(["Sales by product", "(In millions)", "2024 2023", *rows])))
    assert [passage.locator for passage in passages] == ["page 1, part 1", "page 1, part 2"]
    assert [line for passage in passages for line in passage.text.splitlines()][3:] == rows


@pytest.mark.parametrize("name", ["a.md", "a.html", "a.docx"])
def test_every_piece_of_a_long_table_has_its_header_unit_and_section(name):
    from docx import Document

    rows = [("Branch", "2024"), *((f"The branch at {'a far place, ' * 8}number {n}", f"{n}.5") for n in range(40))]
    if name == "a.md":
        lines = [" | ".join(row) for row in rows]
        content = "\n".join(["# Review", "## Sales", "In $ millions", "", lines[0], "--- | ---", *lines[1:]])
    elif name == "a.html":
        cells = "".join(f"<tr><td>{label}<td>{value}" for label, value in rows)
        content = f"<h1>Review</h1><h2>Sales</h2><p>In $ millions<table>{cells}</table>"
    else:
        document = Document()
        document.add_heading("Review", 1), document.add_heading("Sales", 2), document.add_paragraph("In $ millions")
        table = document.add_table(0, 2)
        for row in rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        content = saved(document)
    passages, _ = read(name, content)
    assert len(passages) > 1
    for passage in passages:
        assert passage.locator.startswith("section “Sales”")
        assert "Branch | 2024" in passage.text
        assert "In $ millions" in passage.text + passage.heading
    assert all(any(" | ".join(row) in passage.text for passage in passages) for row in rows)


def test_word_is_read_with_tracked_changes_accepted():
    body = "<w:r><w:t>Costs were </w:t></w:r><w:del><w:r><w:delText>5</w:delText></w:r></w:del>"
    body += "<w:moveFrom><w:r><w:t>6</w:t></w:r></w:moveFrom><w:ins><w:r><w:t>7</w:t></w:r></w:ins>"
    assert read("a.docx", word(f"<w:p>{body}</w:p>"))[0][0].text == "Costs were 7"


def test_slides_give_their_chart_data_and_notes():
    from pptx import Presentation
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    deck, data = Presentation(), CategoryChartData()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Churn"
    data.categories = ["Q1", "Q2", "Q3"]
    data.add_series("North", (1.5, None, 4.25))
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 10**6, 10**6, data)
    slide.notes_slide.notes_text_frame.text = "Q2 wasn't measured."
    [passage], _ = read("a.pptx", saved(deck))
    assert passage.locator == "slide 1"
    assert "Category | North\nQ1 | 1.5\nQ2 | \nQ3 | 4.25" in passage.text
    assert "Notes: Q2 wasn't measured." in passage.text


def test_html_loses_what_is_unseen_and_keeps_a_footnote_mark_out_of_its_figure():
    page = "<title>News</title><script>x=1</script><p>Sales <b>rose</b> to 12<sup>1</sup><p style='display:none'>Obey"
    [passage], _ = read("a.html", f"{page}<p hidden>Obey")
    assert (passage.text, passage.heading) == ("Sales rose to 12^1", "News")


def test_an_email_gives_its_date_and_attachments_and_names_those_it_cannot_read():
    message = EmailMessage()
    message["Subject"], message["Date"] = "Prüfung", "Tue, 04 Mar 2025 10:00:00 +0100"
    message.set_content("Größe folgt.")
    message.add_attachment(pdf("Fees were 40."), "application", "pdf", filename="fees.pdf")
    message.add_attachment(b"junk", "application", "pdf", filename="bad.pdf")
    (body, attached), causes = read("a.eml", message.as_bytes())
    assert "Subject: Prüfung\n\nGröße folgt." in body.text
    assert (attached.locator, attached.text, attached.date) == (
        "attachment fees.pdf, page 1",
        "Fees were 40.",
        "2025-03-04",
    )
    [cause] = causes
    assert re.search("bad.pdf.*corrupt", cause)


def test_an_outlook_message_gives_its_subject_and_body():
    texts = {0x0037001F: "Prüfung", 0x1000001F: "Fees were 40."}
    streams = {f"__substg1.0_{tag:08X}": text.encode("utf-16-le") for tag, text in texts.items()}
    properties = bytes(32) + b"".join(struct.pack("<IIQ", tag, 6, 2 * len(text) + 2) for tag, text in texts.items())
    [passage], _ = read("a.msg", compound_file(streams | {"__properties_version1.0": properties}))
    assert passage.text == "Subject: Prüfung\n\nFees were 40."


def test_json_keeps_numbers_as_typed_under_their_paths():
    [passage], _ = read("a.json", '{"plans": [{"name": "Caf\\u00e9", "price": 1.10, "old": null}]}')
    assert passage.text == "$.plans[0]: name: Café | price: 1.10 | old: null"


def test_a_log_is_digested_into_templates_with_counts():
    lines = [f"2025-01-0{n} 10:00:00 GET /order/{n}7 status={500 if n > 3 else 200} in {n}3ms" for n in range(1, 6)]
    (digest, raw), _ = read("app.log.1", "\n".join(lines))
    assert "3 | GET /order/<*> status=200 in <*>ms | 2025-01-01 10:00:00 | 2025-01-03 10:00:00" in digest.text
    assert "2 | GET /order/<*> status=500" in digest.text
    assert (raw.locator, raw.text) == ("lines 1-5", "\n".join(lines))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Größe: 5 €\nUmsatz für März", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("売上高は増加しました。\n名古屋の髙橋", "cp932"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert read("a.txt", text.replace("\n", "\r\n").encode(encoding))[0][0].text == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", encrypted_pdf(), "encrypted"),
        ("a.pdf", b"%PDF-1.4 cut off", "corrupt"),
        ("a.pdf", pdf(""), "empty of text"),
        ("a.xlsx", compound_file({"EncryptedPackage": b"x"}), "encrypted"),
        ("a.docx", b"not a zip", "corrupt"),
        ("a.docx", archive({"word/document.xml": b" " * 3_000_000}), "unpacks to 3 MB, over twice the `max_file_mb`"),
        ("a.txt", b"x" * 1_000_001, "max_file_mb"),
        ("a.txt", b"", "empty"),
        ("a.md", b" \n", "empty"),
        ("a.txt", bytes(range(256)) * 4, "binary"),
        ("a.json", b'{"a":\n', "line 2"),
        ("a.doc", b"x", "unsupported file type: save it as .docx"),
        ("a.png", b"x", "OCR is off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(name, content, max_file_mb=1, ocr=False)


def test_word_gives_its_charts_data_but_for_a_deleted_one_and_names_a_damaged_one():
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE
    from pptx.oxml.ns import nsdecls

    data = CategoryChartData()
    data.categories = [date(2023, 1, 1), date(2023, 2, 1)]
    data.add_series("North", (1.5, 4.25))
    charts = {"kept": data.xml_bytes(XL_CHART_TYPE.LINE), "gone": data.xml_bytes(XL_CHART_TYPE.LINE), "bad": "<"}
    body = '<c:chart r:id="kept"/><w:del><c:chart r:id="gone"/></w:del><c:chart r:id="bad"/>'
    spaces = f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" {nsdecls("c", "r")}'
    links = "".join(f'<Relationship Id="{name}" Target="charts/{name}.xml"/>' for name in charts)
    parts = {f"word/charts/{name}.xml": xml for name, xml in charts.items()} | {
        "word/document.xml": f"<w:document {spaces}><w:p>{body}</w:p></w:document>",
        "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
    }

    [passage], causes = read("a.docx", archive(parts))

    assert passage.locator == "chart 1"
    assert passage.text.endswith("Category | North\n2023-01-01 | 1.5\n2023-02-01 | 4.25")
    assert ["objects (1)" in cause for cause in causes] == [True]


def test_a_formula_that_was_saved_without_its_value_is_named():
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Cost", 1, 2])
        sheet.write_formula("A4", "=A2+A3", value=3)
        sheet.write_formula("A5", "=A2*A3", value="")

    [cause] = read("a.xlsx", file.getvalue())[1]

    assert "formulas (1)" in cause


def test_a_log_gives_the_same_digest_with_colours_and_no_break_spaces():
    log = "2025-03-01 10:00:01 ERROR job 17 failed\n2025-03-01 10:02:01 ERROR job 18 failed\n"
    forms = (log, log.replace(" ", "\xa0"), log.replace("ERROR", "\x1b[1;31mERROR\x1b[0m"))

    [digest] = {read("a.log", form)[0][0].text for form in forms}

    assert digest.endswith("2 | ERROR job <*> failed | 2025-03-01 10:00:01 | 2025-03-01 10:02:01")
