"""The workbook of a grid, a question and an audit, read back with openpyxl."""

import re
import shutil
import subprocess
from datetime import datetime

import openpyxl
import pytest
from sample_grids import ROWS, audit_report, corrected_grid, dollars, failed, grid_report, signoff, stated, unstated
from sample_report import hostile, said, sample
from saved_reports import csv_rows, everything_in

from vmao.grounding.calculate.arithmetic import evaluate, parse
from vmao.grounding.claims import Ungrounded
from vmao.report.phrases import phrases
from vmao.report.renderers.excel import sheets as limits
from vmao.schema.signoffs import figure_id
from vmao.sources.documents.reports import is_report

BLUE, BLACK = "FF0000FF", "FF000000"


@pytest.fixture
def opened(tmp_path):
    return lambda report, values=False, **how: openpyxl.load_workbook(
        report.save(tmp_path / "r.xlsx", **how), data_only=values
    )


def records(sheet):
    names, *rows = sheet.values
    return [dict(zip(names, row, strict=True)) for row in rows]


def followed(book, cell):
    """The line that a cell's link leads to or, for text of several lines, its note."""
    name, row = re.search(r"'(.+?)'!A(\d+)", cell.hyperlink.location if cell.hyperlink else cell.comment.text).groups()
    return records(book[name])[int(row) - 2]


def live_cells(book):
    cells = (cell for sheet in book for row in sheet for cell in row)
    return [cell for cell in cells if cell.data_type == "f" or (cell.hyperlink and cell.hyperlink.target)]


def words(sheet):
    return "\n".join(str(value) for row in sheet.values for value in row if value is not None)


def test_a_grid_holds_typed_values_in_whole_units_under_headers_with_units(opened):
    sheet = opened(grid_report(), values=True)["Grid"]

    assert records(sheet)[0] == {
        "File": "acme.pdf",
        "Revenue ($)": 32_765_000_000,
        "Net income (mixed currencies)": 5_349_000_000,
        "Diluted EPS ($ per share)": 8.89,
        "Signed": datetime(2019, 2, 7),
        "Impairment": "Yes",
        "Auditor": "=1+1",
        "Margin (%)": pytest.approx(0.16325347),
    }
    shown = [sheet[at].number_format.partition("_")[0] for at in ("B2", "C3", "D3", "H2")]
    assert shown == ['"$"#,##0.0,,"m"', '"€"#,##0.0,,"m"', '"$"#,##0.00', "0.0%"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet.print_title_rows) == ("B2", "A1:H5", "$1:$1")


def test_a_date_that_excel_cannot_hold_stays_text(opened):
    sheet = opened(grid_report())["Grid"]

    assert [sheet["E3"].value, sheet["E4"].value] == ["2019-03", "1899-12-31"]


@pytest.mark.parametrize(
    ("type_", "values", "formats"),
    [
        ("number", [2018, 1999], ["0", "0"]),
        ("number", [12_500, 3], ["#,##0", "#,##0"]),
        ("number", [9e9, 8e9, 40_000], ['#,##0.0,,"m"', '#,##0.0,,"m"', "#,##0"]),
        ("money", [12_345_678, 0.125], ["#,##0.000", "#,##0.000"]),
        ("money", [0.307, 8.89, 6.1, 2], ["#,##0.000", "#,##0.00", "#,##0.00", "#,##0.00"]),
        ("percent", [0.04375, 0.1, 0.25], ["0.000%", "0.0%", "0.0%"]),
    ],
)
def test_a_format_hides_no_small_value(opened, type_, values, formats):
    report = grid_report([{"name": "A", "type": type_}], {f"{v}.pdf": [stated(v)] for v in values})

    assert [cell.number_format.partition("_")[0] for cell in opened(report)["Grid"]["B"][1:]] == formats


def test_sourced_cells_are_blue_and_formulas_are_live_and_black(opened):
    sheet = opened(grid_report())["Grid"]

    assert (sheet["B2"].font.color.rgb, sheet["H2"].font.color.rgb) == (BLUE, BLACK)
    assert sheet["H2"].value == '=IFERROR(IF(COUNT(C2,B2)=2,C2/B2,""),"")'
    assert (sheet["G2"].data_type, sheet["G2"].quotePrefix) == ("s", True)


def test_every_cell_leads_to_its_own_line_among_the_sources(opened):
    report = grid_report()
    book = opened(report)

    for row, cells in zip(report.grid.rows, book["Grid"].iter_rows(min_row=2, min_col=2), strict=True):
        for cell, own in zip(cells, row.cells, strict=True):
            if own.value is not None or own.column != "Margin":
                assert [*followed(book, cell).values()][:2] == [row.label, own.column]
    line = followed(book, book["Grid"]["C2"])
    assert (line["File"], line["Page"], line["Quote"]) == ("acme.pdf", 2, "Net income: $5,349 million")


def test_empty_failed_flagged_and_unreviewed_cells_differ_and_say_why(opened):
    book = opened(grid_report(), values=True)
    cells = [book["Grid"][at] for at in ("C4", "C5", "C3", "G3", "H3")]

    assert [cell.value for cell in cells] == [
        *("Not stated", "Failed", -412_500_000),
        *("Unreviewed: “We have audited the statements of Birch.”", None),
    ]
    assert len({cell.fill.fgColor.rgb for cell in cells[:4]}) == 4
    for at, notes in {
        "C4": ("searched, and not read whole", "net earnings", "page 41"),
        "D4": ("All of the text was read",),
        "C5": ("encrypted",),
        "C3": ("mixes currencies",),
    }.items():
        cell = book["Grid"][at]
        assert all(note in cell.comment.text and note in followed(book, cell)["Notes"] for note in notes), at
    assert "divides by zero" in book["Grid"]["H3"].comment.text
    assert "divides by zero" in words(book["Sources"])


def test_a_quote_that_no_model_has_read_never_passes_for_an_answer(opened, tmp_path):
    columns = [{"name": "Law"}, {"name": "Fee", "type": "money"}]
    rows = {"a.pdf": [stated("It is governed."), stated(None, "Fees are due.")], "b.pdf": [unstated(), stated(5)]}
    report = grid_report(columns, rows, engine="extractive")

    _, law, fee = opened(report)["Grid"][2]

    assert (law.value, fee.value) == ("Unreviewed: “It is governed.”", "Unreviewed")
    assert "Fees are due." in fee.hyperlink.tooltip
    assert csv_rows(report, tmp_path)[1] == ["a.pdf", "unreviewed: It is governed.", "unreviewed: Fees are due."]


def test_the_notes_count_a_no_apart_from_silence_and_give_the_caveats(opened):
    notes = opened(grid_report(assumptions=["Revenue is net sales."], warnings=["locked.pdf is encrypted."]))["Notes"]

    assert ("Impairment", "Was goodwill impaired?", 2, 1, 1, 0, 1, 1, 0) in notes.values
    assert "Revenue is net sales." in words(notes)
    assert "locked.pdf is encrypted." in words(notes)


def test_changes_show_both_values_with_their_sources(opened):
    change = {"row": "acme.pdf", "column": "Revenue", "before": None, "after": 5e6, "after_text": "$5 million"}

    (line,) = records(opened(grid_report(changes=[change | {"after_sources": ["acme.pdf, page 1"]}]))["Changes"])

    assert (line["Before"], line["After"], line["Source after"]) == ("No value", 5e6, "acme.pdf, page 1")


def test_a_correction_is_shown_as_its_authors_and_formulas_follow_it(opened):
    book = opened(corrected_grid(), values=True)
    cell = book["Grid"]["C4"]

    assert (cell.value, book["Grid"]["H4"].value) == (90_000_000, 0.1)
    assert cell.font.color.rgb not in (BLUE, BLACK)
    assert "Corrected by Reviewer to $90 million. The source gives no value." in cell.comment.text
    (line,) = records(book["Sign-offs"])
    assert (line["Figure"], line["Corrected to"], line["By"]) == ("cedar.pdf · Net income", "$90 million", "Reviewer")


def test_past_the_limit_on_links_every_row_still_leads_to_its_sources(opened, monkeypatch):
    monkeypatch.setattr(limits, "MOST_LINKS", 20)
    book = opened(grid_report())

    assert [followed(book, cell)["Row"] for cell in book["Grid"]["A"][1:]] == [*ROWS]
    assert [any(cell.hyperlink for cell in row[1:]) for row in book["Grid"][2:5]] == [True, True, False, False]
    assert "below row 3" in words(book["Notes"])


def test_text_too_long_for_a_cell_is_cut_and_says_so(opened):
    report = grid_report([{"name": "Clause"}], {"a.pdf": [stated("😀" * 20_000)]}, title="T" * 40_000)

    assert opened(report)["Grid"]["B2"].value == "😀" * 16_383 + "…"


def test_a_grid_with_no_rows_has_its_header(opened):
    assert opened(grid_report(rows={}))["Grid"].max_row == 1


FORMULAS = [
    *("-[a]^2", "2^[b]^2", "(-[a])^2", "[a]^-[b]", "[a] - ([b] - [c])", "[a] / ([b] * [c])", "[a] / [b] * [c]"),
    *("-([a] + +[B]) - -[c]", "([a] / [c])^(1/3) - 1", "1 / ([a] - [b] - [c])", "sqrt([a]) + abs([c]) * 1e3"),
    *("round([a] / [b])", "round([c] * 100, -1)", "sum([a], [b], [c])", "avg([a], [b]) + mean([c], 1)"),
    *("min([a], [b]) / max([b], [c])", "[a]"),
]
INPUTS = [(5, 2, 7), (-8, 3, 1), (2.5, 0, -4), (0.3, 0.1, 0.2), (None, 2, 3), (-5, 2, "failed")]


def exactly(formula, inputs):
    for name, value in zip("abc", inputs, strict=True):
        formula = formula.lower().replace(f"[{name}]", f"({value})")
    try:
        return float(evaluate(parse(formula)))
    except Ungrounded:
        return None


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice on PATH")
def test_libreoffice_calculates_what_code_does(tmp_path):
    def cell(value):
        return unstated() if value is None else failed() if value == "failed" else stated(value)

    columns = [{"name": name, "type": "number"} for name in "abc"]
    columns += [{"name": f"f{n}", "type": "number", "formula": formula} for n, formula in enumerate(FORMULAS)]
    columns += [{"name": "chained", "type": "number", "formula": "[f6] + 1"}]
    wanted = [[exactly(f, inputs) for f in (*FORMULAS, f"{FORMULAS[6]} + 1")] for inputs in INPUTS]
    rows = {f"{n}.pdf": [*map(cell, (*INPUTS[n], *values))] for n, values in enumerate(wanted)}
    saved = grid_report(columns, rows).save(tmp_path / "saved.xlsx")
    # openpyxl saves formulas without their values, so LibreOffice has to calculate them all.
    openpyxl.load_workbook(saved).save(tmp_path / "bare.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "again", "bare.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True, timeout=300)

    for path in (saved, tmp_path / "again/bare.xlsx"):
        found = openpyxl.load_workbook(path, data_only=True)["Grid"].iter_rows(min_row=2, min_col=5, values_only=True)
        for values, row in zip(wanted, found, strict=True):
            assert [None if value == "" else value for value in row] == [v and pytest.approx(v) for v in values]


def test_a_questions_workbook_has_its_answer_and_the_source_of_each_figure(opened):
    report = sample()
    book = opened(report)

    statements = [*report.summary, *report.findings, *report.conclusions, *report.contradictions]
    wanted = [report.title, *(s.text for s in statements), *report.gaps, *report.assumptions, "vendor.png"]
    assert [text for text in wanted if text not in words(book["Answer"])] == []
    hours, cost = (line for line in records(book["Sources"]) if line["Statement"].startswith("Tickets took"))
    assert (hours["Figure"], hours["File"], hours["Place"]) == ("42.3", "service_review.md", "What happened")
    assert (cost["File"], cost["Page"]) == ("finance/report 2025.pdf", 2)
    assert cost["Notes"] == "(968000 - 174000) + (1022000 - 371000)"
    disputed = next(line for line in records(book["Sources"]) if line["Figure"] == "96")
    assert (disputed["Quote"], disputed["Notes"]) == ("We had 96 agents", "Read by OCR")
    assert [*book["Table 1"].values][3:5] == [("Resolution time", 14.1, 42.3), ("Service credits", 174_000, 968_000)]
    assert followed(book, book["Table 1"]["C5"])["Quote"] == "Service credits (174,000) (968,000)"


@pytest.mark.parametrize(
    ("text", "value", "shown"),
    [
        ("$32,765 million", 32_765e6, '"$"#,##0,," million"'),
        ("€1.25bn", 1.25e9, '"€"0.00,,,"bn"'),
        ("12.5 percent", 0.125, "0.0%"),
        ("(3.5)%", -0.035, '0.0%;"("0.0%")"'),
        ("$(1,022)", -1022, '#,##0;"$("#,##0")"'),
        ("-4.2", -4.2, '0.0;"-"0.0'),
        ("40 bps", 40, '0" bps"'),
        ("March 4, 2023", datetime(2023, 3, 4), "d mmm yyyy"),
        *((text, text, "General") for text in ("3/4/2023", "March 2023", "5 to 6 million", "FY2023", "Note 14", "007")),
    ],
)
def test_a_tables_cell_is_typed_only_if_it_is_one_number_or_date(opened, text, value, shown):
    table = {"title": "T", "columns": ["", "Value"], "rows": [[said("Row"), said(text, "c1")]]}

    cell = opened(sample(tables=[table]))["Table 1"]["B4"]

    assert (cell.value, cell.number_format) == (value, shown)


def test_a_yes_or_no_stands_first_and_is_marked_as_a_judgement(opened):
    report = sample(answer=said("Yes, service declined.", "c1"))

    text = words(opened(report)["Answer"])

    assert text.index("Yes, service declined. (judgement)") < text.index(report.summary[0].text)


def test_a_question_that_was_asked_of_each_file_has_its_grid(opened, tmp_path):
    grid, question = grid_report(), sample()
    signoffs = [signoff(grid.grid.rows[0].cells[n].id) for n in (0, 4)]
    cited = {"claims": question.claims + grid.claims, "evidence": question.evidence + grid.evidence}
    report = sample(grid=grid.grid, signoffs=signoffs, **cited)
    book = opened(report)

    assert followed(book, book["Grid"]["B2"])["Quote"] == "Revenue: $32,765 million"
    assert [row[1] for row in csv_rows(report, tmp_path)[1:] if row[-1]] == [
        "Revenue: $32,765 million",
        "Impairment: Yes",
    ]


def test_a_signoff_on_a_figure_of_an_answer_shows_in_the_workbook_and_the_csv(opened, tmp_path):
    target = figure_id("$968,000", 0, "Service credits, H2 2025")
    report = sample(signoffs=[signoff(target, state="flagged", corrected="$986,000")])
    book, (names, *rows) = opened(report), csv_rows(report, tmp_path)

    (line,) = records(book["Sign-offs"])
    assert (line["Source's value"], line["Corrected to"], line["Mark"]) == ("$968,000", "$986,000", "Flagged")
    assert "Flagged by Reviewer" in book["Table 1"]["C5"].comment.text
    assert names == [*csv_rows(sample(), tmp_path)[0], "signoff"]
    signed = [(row[0], row[-1]) for row in rows if row[-1]]
    assert signed == [("$968,000", "Flagged by Reviewer on 2026-02-03, corrected to $986,000.")]


def test_an_audit_opens_with_its_counts_and_lists_every_figure(opened):
    report = audit_report(signoffs=[signoff("f1")])
    book = opened(report)

    counts = {row[0]: row[1] for row in book.worksheets[0].values}
    assert [counts[status] for status in ("differs", "absent", "confirmed", "found", "All")] == [1, 1, 1, 0, 3]
    assert report.contradictions[0].text in words(book["Summary"])
    right, wrong, unsourced = records(book["Figures"])
    assert [wrong[name] for name in ("Status", "Source's value", "Cause or note", "File", "Page", "Quote")] == [
        *("differs", "$32,765 million", "That is 2017's column."),
        *("acme.pdf", 56, "Net sales 32,765 31,657"),
    ]
    assert wrong["Contradicts no."] == right["No."]
    assert (right["Sign-off"], unsourced["File"]) == ("Accepted by Reviewer on 2026-02-03.", None)


@pytest.mark.parametrize("text", ["=1+1", "{=1+1}", "<r><t>x</t></r>", "external:c:/x", "&P_x000D_"])
def test_no_text_becomes_a_formula_or_a_link(opened, text):
    book = opened(grid_report([{"name": text}], {text: [stated(text)]}, title=text))

    assert [cell.value for cell in book["Grid"][2]] == [text, text]
    assert live_cells(book) + live_cells(opened(hostile(text))) == []


def test_a_report_full_of_markup_and_control_characters_has_no_formula_or_link(opened):
    assert live_cells(opened(hostile())) == []


@pytest.mark.parametrize("make", [sample, grid_report, audit_report])
def test_a_workbook_holds_no_path_and_a_clients_copy_nothing_of_the_run(tmp_path, make):
    report = make(warnings=["/data room/old_plan.docx can't be read: it is encrypted."])
    private = ("data room", "data%20room", "/drafts", "old_plan")
    of_the_run = (report.run_id, "$0.31", "net earnings", "change, by region", "c00000001", "e00000001")

    own, clients = (everything_in(report.save(tmp_path / "r.xlsx", client=client)) for client in (False, True))

    assert [text for text in private if text in own + clients] == []
    assert [text for text in of_the_run if text in clients] == []
    assert report.run_id in own


def test_a_recast_names_no_file_that_is_neither_cited_nor_a_row(tmp_path):
    recast = "It was recast: acme.pdf gives $5, and the later acme_2020.pdf gives $6."
    grid = grid_report([{"name": "Fee", "type": "money"}], {"acme.pdf": [dollars(5, "$5", flags=[recast])]})
    audit = audit_report().audit
    audited = audit_report(audit=audit.but(figures=[figure.but(reason=recast) for figure in audit.figures]))

    for report in (grid, audited):
        held = everything_in(report.save(tmp_path / "r.xlsx"))
        assert "recast: acme.pdf gives $5" in held
        assert "acme_2020" not in held


@pytest.mark.parametrize("ending", ["xlsx", "csv"])
@pytest.mark.parametrize("make", [sample, grid_report, audit_report])
def test_vmao_knows_its_own_workbook_and_csv(tmp_path, make, ending):
    assert is_report(make(title="T" * 20_000).save(tmp_path / f"r.{ending}").read_bytes())


def test_other_workbooks_and_csv_files_are_sources(tmp_path):
    openpyxl.Workbook().save(tmp_path / "theirs.xlsx")

    assert not is_report((tmp_path / "theirs.xlsx").read_bytes())
    assert not is_report(b"figure,status,expected\r\nrow,1,2")


@pytest.mark.parametrize(
    ("make", "changes", "sheet", "status"),
    [
        (grid_report, {"status": "complete"}, "Notes", "report_complete"),
        (grid_report, {"status": "complete", "engine": "extractive"}, "Notes", "grid_unread"),
        (sample, {"plan": [], "engine": "extractive"}, "Answer", "extractive_related"),
    ],
)
def test_a_workbook_gives_the_same_status_as_the_other_formats(opened, make, changes, sheet, status):
    report, shown = make(**changes), f"{phrases('en')[status]} · "

    assert shown in report.to_markdown()
    assert shown in words(opened(report)[sheet])


def test_the_signoffs_sheet_tells_an_accepted_figure_from_one_kept_against_its_source(opened):
    accepted, kept = records(opened(audit_report(signoffs=[signoff("f1"), signoff("f2")]))["Sign-offs"])

    assert (accepted["Mark"], kept["Mark"]) == ("OK", "Kept as written")
