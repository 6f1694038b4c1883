"""A report as a Word file."""

import zipfile

import docx
import lxml.etree
import lxml.html
from sample_report import said, sample


def test_word_has_real_headings_tables_pictures_and_footnotes_numbered_as_the_sources(tmp_path):
    path = sample().save(tmp_path / "r.docx")

    document = docx.Document(path)
    assert "Key findings" in [p.text for p in document.paragraphs if p.style.name == "Heading 1"]
    assert [cell.text for cell in document.tables[0].rows[0].cells] == ["Measure", "H1 2025", "H2 2025"]
    assert len(document.inline_shapes) == 3
    assert document.element.xpath("//w:footnoteReference/@w:id") == [str(n) for n in range(1, 11)]
    notes = lxml.etree.fromstring(zipfile.ZipFile(path).read("word/footnotes.xml"))[2:]
    assert "finance/report 2025.pdf, page 2" in "".join(notes[3].itertext())
    assert "tickets.csv" in "".join(notes[9].itertext())


def test_a_footnote_has_its_notes_number_even_where_a_wide_table_is_split(tmp_path):
    names = [[f"{row}{column} with a long name" for column in "abcdefgh"] for row in "xy"]
    evidence = [{"id": f"e{name}", "source": name, "text": name} for row in names for name in row]
    claims = [{"id": e["text"], "text": e["text"], "kind": "quoted", "citations": [{"id": e["id"]}]} for e in evidence]
    table = {"title": "T", "columns": [*"abcdefgh"], "rows": [[said(name, name) for name in row] for row in names]}
    report = sample(summary=[], contradictions=[], charts=[], plan=[], tables=[table], claims=claims, evidence=evidence)

    path = report.save(tmp_path / "r.docx")

    footnotes = lxml.etree.fromstring(zipfile.ZipFile(path).read("word/footnotes.xml"))[2:]
    named = ["".join(footnote.itertext()).split()[0] for footnote in footnotes]
    assert len(docx.Document(path).tables) > 1
    assert len(named) >= 8
    assert named == [claim["text"].split()[0] for claim in claims[: len(named)]]
