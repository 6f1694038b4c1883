"""Reports whose figures come from real files: a PDF's table pages, a sheet, a Word file and a web page."""

import docx
from sample_report import said
from statements import tables_pdf

import vmao
from vmao.grounding.calculate.calculations import calculations
from vmao.grounding.claims import ground, with_quoted_cells
from vmao.schema.evidence import Citation
from vmao.schema.submissions import DraftClaim
from vmao.sources.documents.library import Library

_FILLER = "\n".join(f"Other item {letter} | {n}1 | {n}2" for n, letter in enumerate("ABCDEFGHJKLMNPQRSTUV", 11))
BALANCES = f"""Consolidated Balance Sheets
(In thousands)

| November 27,\\2015 | November 28,\\2014
Cash | $ 876,560 | $ 1,117,400
{_FILLER}
Total current liabilities | 2,213,556 | 2,494,435"""
SEGMENTS = """Business Segments
(In millions)

| Net Sales | > | > | Operating Income | > | >
| 2018 | 2017 | 2016 | 2018 | 2017 | 2016
Industrial | 12,267 | 11,866 | 11,217 | 2,737 | 2,490 | 2,528
Health Care | 6,021 | 5,853 | 5,606 | 1,799 | 1,764 | 1,731

There were no material impairment charges in 2017.
The company reviews its brands each year.
It employed 93,516 people at the end of 2018."""


def write_sources(folder):
    folder.mkdir(parents=True)
    (folder / "filings").mkdir()
    (folder / "filings/annual.pdf").write_bytes(tables_pdf(BALANCES, SEGMENTS))
    (folder / "regions.csv").write_text("Region,Stores 2023,Stores 2024\nNorth,64,71\nSouth,38,45\n")
    (folder / "news.html").write_text("<h1>News</h1><p>The firm opened in May. It hired 412 engineers in 2024.</p>")
    memo = docx.Document()
    rows = [("Plant", "2023", "2024"), ("Output", "5,200", "5,900"), ("Scrap", "310", "280")]
    for row, texts in zip(memo.add_table(3, 3).rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    memo.save(folder / "plant.docx")
    return folder


def paged_report(folder, home, **changes):
    """A question's report on the files that `write_sources` made. Its claims have passed the real check."""
    library, known = Library(vmao.Settings(docs=[folder], home=home, search="keyword", ocr=False)), {}

    def cite(source, start):
        evidence = next(library.with_page_cells(found) for found in library.read(source) if start in found.text)
        known[evidence.id] = evidence
        return Citation(id=evidence.id, quote=evidence.text[evidence.text.index(start) :].partition("\n")[0])

    def claim(text, *citations):
        made = ground(DraftClaim(text=text, citations=citations), known).but(reviewed=True)
        known[made.id] = made
        return said(text, made.id)

    pdf = "filings/annual.pdf"
    health, owed = cite(pdf, "Health Care"), cite(pdf, "Total current liabilities")
    (margin,) = calculations("m22 = 1799 / 6021 * 100", [health], known)
    known[margin.id] = margin
    answer = claim("Health Care's operating margin was 29.9% in 2018.", Citation(id=margin.id))
    summary = [
        claim("Total current liabilities were $2,213,556 thousand in 2015 and $2,494,435 thousand in 2014.", owed),
        claim("Health Care's operating income was $1,764 million in 2017.", health),
    ]
    stores = claim("North had 71 stores in 2024.", cite("regions.csv", "North"))
    findings = [
        claim("It employed 93,516 people at the end of 2018.", cite(pdf, "It employed")),
        claim("Scrap was 280 in 2024.", cite("plant.docx", "Scrap")),
        claim("The firm hired 412 engineers in 2024.", cite("news.html", "It hired")),
    ]
    rows = [[said("North"), said("71", *stores["claims"])], [said("=cmd"), said("")]]
    asked = {"id": "sq_001", "question": "What are the debts?", "agent_type": "rag", "score": 0, "attempts": 1}
    fields = {
        "run_id": "3f9a1c07b2de",
        "query": "Is Health Care profitable?",
        "title": "Health Care is profitable",
        "engine": "model",
        "status": "partial",
        "stop_reason": "ready",
        "answer": said("Yes: its margin was 29.9%.", *answer["claims"]),
        "summary": summary,
        "findings": findings,
        "tables": [{"title": "Stores", "columns": ["Region", "2024"], "rows": rows}],
        "plan": [asked | {"status": "incomplete"}],
        "gaps": ["sq_001: Not found in the sources: “What is owed?” Searched for: “bank covenants”."],
        "warnings": ["Project Falcon, draft (2).pdf can't be read: it is encrypted."],
        "usage": {"total_tokens": 48_211, "cost_usd": 0.3127},
        "claims": [item for id_, item in known.items() if id_[0] == "c"],
        "evidence": list(with_quoted_cells(list(known.values())).values()),
    }
    return vmao.Report.model_validate(fields | changes)


def paged_audit(report):
    """An audit of a short memo against the sources of a `paged_report`."""
    claim = next(claim for claim in report.claims if "liabilities" in claim.text)
    right, other = (figure for figure in claim.figures if not figure.is_date)
    text = "Liabilities were $2,213,556 thousand, from $2,949,435 thousand. We expect 4%."
    tied = {"source": "filings/annual.pdf", "page": 1, "claims": [claim.id]}
    wrong = {"status": "differs", "expected": "$2,494,435 thousand", "reason": "Two digits are swapped."}
    figures = [
        {"text": right.text, "status": "confirmed", "check": right} | tied,
        {"text": "$2,949,435 thousand", "check": other.but(status="differs", expected="2,494,435")} | wrong | tied,
        {"text": "4%", "status": "absent"},
    ]
    figures = [f | {"context": text, "block": 1, "start": text.index(f["text"]), "id": f["text"]} for f in figures]
    blocks = [{"kind": "heading", "text": "Debt <b>review</b>", "level": 1}, {"text": text}]
    audit = {"document": "memo.md", "figures": figures, "blocks": blocks, "path": "/drafts/memo.md"}
    own = {"kind": "audit", "title": "Audit of memo.md", "audit": audit, "gaps": [], "warnings": []}
    return vmao.Report.model_validate(report.model_dump(exclude={"answer", "summary", "findings", "tables"}) | own)
