"""What the verifier is shown of a claim's sources."""

from vmao.agents.briefs import evidence_excerpts
from vmao.grounding.layout import cells_in
from vmao.schema.evidence import Citation, Claim, Evidence
from vmao.schema.state import State

ROW = "Sales 12,000 11,000"


def shown(citation, *evidence):
    claim = Claim(id="c1", text="Sales rose.", kind="quoted", citations=[citation])
    return [text for _, text in evidence_excerpts([claim], State(evidence={item.id: item for item in evidence}))]


def test_a_calculation_comes_with_the_passages_of_its_inputs():
    page = Evidence(source="report.pdf", text=f"2024 2023\n{ROW}")
    rise = Evidence(
        kind="calculation", source="calculation", text="rise = 1,000", inputs=[Citation(id=page.id, quote=ROW)]
    )

    assert shown(Citation(id=rise.id), page, rise) == [rise.text, page.text]


def test_a_long_page_is_cut_to_its_head_the_quotes_surroundings_and_its_footnotes():
    filler = "Other 1,000 2,000\n" * 300
    page = Evidence(source="report.pdf", text=f"(In millions)\n{filler}2024 2023\n{ROW}\n{filler}(1) Restated.")

    (text,) = shown(Citation(id=page.id, quote=ROW), page)

    head, middle, foot = text.split("[…]")
    assert ("(In millions)" in head, f"2024 2023\n{ROW}" in middle, "(1) Restated." in foot) == (True, True, True)


def test_a_quoted_row_far_down_its_table_keeps_the_heads_of_its_columns():
    rows = "".join(f"Line {n} of the long table | 1,{n} | 2,{n}\n" for n in range(100, 250))
    text = f"{'Words before the table. ' * 30}\n\n | Retail | Trade\n | 2024 | 2024\n{rows}Sales | 12,000 | 11,000"
    page = Evidence(source="report.md", text=text, cells=cells_in(text))

    (text,) = shown(Citation(id=page.id, quote="Sales | 12,000 | 11,000"), page)

    assert "Line 150" not in text
    assert "[columns] | Retail 2024 | Trade 2024" in text
    assert text.endswith("Sales | 12,000 | 11,000")
