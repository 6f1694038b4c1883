"""A grid's numbers: lookup, units and signs, the user's terms, formulas and flags."""

import pytest
from bedrock import call
from statements import annual_report

import vmao
from vmao.grounding.flags import with_flags
from vmao.grounding.formulas import with_corrections
from vmao.schema.grid import GridCell
from vmao.schema.signoffs import SignOff

TERMS = {"EBITDA": "operating income plus depreciation and amortization", "EBITDA margin": "[EBITDA] / [revenue]"}


@pytest.fixture(scope="module")
def filings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filings")
    (folder / "acme_2023.pdf").write_bytes(annual_report("Acme Inc.", 2023))
    (folder / "acme_2024.pdf").write_bytes(annual_report("Acme Inc.", 2024, sales=(1_500, 1_190)))
    (folder / "zenith_2024.pdf").write_bytes(annual_report("Zenith Corp.", 2024, sales=(2_000, 1_800)))
    return folder


@pytest.fixture(autouse=True)
def one_index(isolated, monkeypatch, filings):
    """Read the filings once for all of these tests."""
    monkeypatch.setenv("VMAO_HOME", str(filings.with_name("home_of_filings")))


def values(report):
    return {row.label: [cell.value for cell in row.cells] for row in report.grid.rows}


def test_lookup_fills_a_statement_line_in_whole_units_with_no_model_call(bedrock, filings):
    columns = ["Revenue:money", "Net income:money", "Capex:money", "Diluted EPS:money", "Revenue in 2023:money"]

    report = vmao.grid([*columns, "Margin:percent=[net income] / [Revenue]"], docs=[filings], max_total_tokens=1)

    assert values(report)["zenith_2024.pdf"] == [2 * 10**9, -45 * 10**6, 310 * 10**6, -0.51, 1800 * 10**6, -0.0225]
    assert (bedrock.requests, report.status) == ([], "complete")
    assert {figure.status for claim in report.claims for figure in claim.figures if figure.row} == {"confirmed"}


def test_a_column_with_no_type_is_looked_up_if_it_names_a_line_of_the_statements(filings):
    columns = ["Diluted EPS", "Acquisitions", "Nordic net sales", "Revenue recognition"]

    cells = vmao.grid(columns, [filings], ["Zenith FY2024"], engine="extractive").grid.rows[0].cells

    assert [(cell.column, cell.value) for cell in cells if cell.is_looked_up] == [("Diluted EPS", "-$0.51")]


def test_a_figure_that_a_later_filing_recast_is_flagged(filings):
    rows = vmao.grid(["Revenue:money"], docs=[filings], engine="extractive").grid.rows

    assert [any("1,190" in flag for flag in row.cells[0].flags) for row in rows] == [True, False, False]
    assert rows[0].cells[0].value == 1240 * 10**6


def test_a_named_row_is_scoped_to_its_company_and_period(filings):
    first = vmao.grid(["Revenue:money"], [filings], ["Acme FY2024", "Zenith FY2023", "Nobody"], engine="extractive")

    assert [(row.sources, row.cells[0].status, row.cells[0].value) for row in first.grid.rows] == [
        (("acme_2024.pdf",), "answered", 1500 * 10**6),
        (("zenith_2024.pdf",), "answered", 1800 * 10**6),
        ((), "failed", None),
    ]
    assert list(values(vmao.grid(rows=["Acme FY2023"], start_from=first.run_id))) == [*values(first), "Acme FY2023"]


@pytest.mark.parametrize(
    ("column", "value", "quote", "expected"),
    [
        ("Money from selling:money", "2,000", "Net sales", 2 * 10**9),
        ("Money from selling:money", "$2.0 billion", "Net sales", 2 * 10**9),
        ("What it kept:money", "(45)", "Net loss", -45 * 10**6),
        ("What it kept:money", "$45 million", "Net loss", -45 * 10**6),
        ("Cost of borrowing money:money", "(166)", "Interest expense", 166 * 10**6),
        ("Money from selling:money", "1,800", "Net sales", None),
        ("Money from selling:percent", "2,000", "Net sales", None),
        ("Money from selling:money", "$2,000 thousand", "Net sales", None),
    ],
)
def test_code_reads_a_workers_value_from_the_page(bedrock, filings, column, value, quote, expected):
    def answer(request):
        rows = ((id_, line) for id_, text in request.evidence.items() if "Income" in text for line in text.splitlines())
        id_, line = next(row for row in rows if row[1].startswith(quote))
        cell = {"column": request.columns[0], "value": value, "citations": [{"id": id_, "quote": line}]}
        return call("submit_cells", cells=[cell])

    bedrock.on["cells"] = answer

    [cell] = vmao.grid([column], docs=[filings / "zenith_2024.pdf"], max_iterations=1).grid.rows[0].cells

    assert (cell.status, cell.value) == ("failed" if expected is None else "answered", expected)
    assert bedrock.asked("cells")


def test_a_worker_may_give_a_formula_for_a_figure_that_is_not_printed(bedrock, filings):
    def answer(request):
        id_ = next(id_ for id_, text in request.evidence.items() if "2,000" in text)
        cited = [{"id": id_, "quote": "Net sales $ 2,000 $ 1,800"}]
        cell = {"value": "11.1%", "citations": cited, "formula": "(2000 - 1800) / 1800 * 100"}
        return call("submit_cells", cells=[cell | {"column": "Growth"}])

    bedrock.on["cells"] = answer

    report = vmao.grid(["Growth:percent"], docs=[filings / "zenith_2024.pdf"])

    assert (values(report), report.claims[0].kind) == ({"zenith_2024.pdf": [0.111]}, "calculated")


def test_a_defined_term_is_calculated_by_its_definition_and_listed(filings):
    keys = {"docs": [filings / "zenith_2024.pdf"], "engine": "extractive"}

    report = vmao.grid(["EBITDA:money", "EBITDA margin:percent"], terms=TERMS, **keys)
    asked = vmao.ask("What was Zenith's EBITDA in 2024?", terms=TERMS, **keys)

    assert values(report) == {"zenith_2024.pdf": [309 * 10**6, 0.1545]}
    assert (len(report.assumptions), len(asked.assumptions)) == (2, 1)
    assert "$309 million" in asked.summary[0].text
    redefined = vmao.grid(start_from=report.run_id, terms=TERMS | {"EBITDA": "operating income"})
    assert [change.after for change in redefined.grid.changes] == [121 * 10**6, 0.0605]


def test_a_text_column_that_a_new_formula_names_becomes_a_number_and_is_no_change(filings):
    first = vmao.grid(["Revenue"], docs=[filings / "zenith_2024.pdf"], engine="extractive")

    second = vmao.grid(["Half=[Revenue] / 2"], start_from=first.run_id)

    assert (values(first)["zenith_2024.pdf"], second.grid.changes) == (["$2,000 million"], ())
    assert values(second)["zenith_2024.pdf"] == [2 * 10**9, 10**9]


def test_a_formula_over_zero_or_nothing_is_empty_with_its_reason(filings):
    columns = [
        "Revenue:money",
        "Backlog:money",
        "A=1 / ([Revenue] - [Revenue])",
        "B=[Revenue] / [Backlog]",
        "C=[B] + 1",
    ]

    [row] = vmao.grid(columns, docs=[filings / "zenith_2024.pdf"], engine="extractive").grid.rows

    assert [(cell.status, cell.value) for cell in row.cells[2:]] == [("not_stated", None)] * 3
    assert ["zero" in row.cells[2].reason, "Backlog" in row.cells[3].reason] == [True, True]


def test_formulas_follow_a_correction_and_the_source_value_stays(filings):
    columns = ["Revenue:money", "Half:money=[Revenue] / 2", "Quarter=[Half] / 2"]
    grid = vmao.grid(columns, docs=[filings / "zenith_2024.pdf"], engine="extractive").grid
    signoff = SignOff(target=grid.rows[0].cells[0].id, state="flagged", name="A", time="", corrected="$2.4bn")

    [row] = with_corrections(grid, [signoff]).rows

    assert [(c.value / 10**6, c.correction.value / 10**6, c.correction.by) for c in row.cells] == [
        (2000, 2400, "A"),
        (1000, 1200, ""),
        (500, 600, ""),
    ]
    with pytest.raises(vmao.VmaoError, match="money"):
        with_corrections(grid, [signoff.but(corrected="lots")])
    with pytest.raises(vmao.VmaoError, match="scale"):
        with_corrections(grid, [signoff.but(corrected="2,400")])


@pytest.mark.parametrize(
    ("odd", "is_flagged"),
    [
        ({"value": 5_000_000}, True),
        ({"value": 5}, True),
        ({"currency": "€"}, True),
        ({"period": "the quarter ended December 31, 2024"}, True),
        ({"period": "the year ended December 31, 2021"}, True),
        ({"value": -90_000}, False),
        ({"currency": "USD"}, False),
        ({"period": "the year ended June 30, 2024"}, False),
    ],
)
def test_the_odd_cell_of_a_column_is_flagged(odd, is_flagged):
    usual = GridCell(column="A", status="answered", value=5000, currency="$", period="the year ended December 31, 2024")

    assert [bool(cell.flags) for cell in with_flags([usual, usual, usual.but(**odd)])] == [False, False, is_flagged]


def test_the_example_grid_takes_a_full_years_release_for_a_year(repository):
    examples = repository / "examples"

    report = vmao.grid(examples / "peer_columns.csv", docs=[examples / "peers"], engine="extractive")

    assert [cells[:3] for cells in values(report).values()] == [
        [35_420_000, -2_250_000, 4_870_000],
        [101_600_000, 6_300_000, 11_800_000],
        [107_480_000, 12_675_000, 29_640_000],
    ]
