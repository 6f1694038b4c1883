"""What code alone makes of a memo's figures."""

import pytest
from sample_memos import audited, verdicts, write_filings
from statements import annual_report

from vmao.config.settings import Settings
from vmao.report.recheck import recheck


def test_the_company_and_year_may_stand_only_in_a_heading(filings):
    memo = """# Two toolmakers

## Acme, fiscal 2024

Sales rose to $1.24 billion last year from $1,100 million, a gain of 12.7%. Capex was $310 million.

## Bolt, fiscal 2023

Turnover was about $2.1 billion."""

    report = audited(memo, filings)

    assert [(f.text, f.status, f.source, f.page) for f in report.audit.figures] == [
        ("$1.24 billion", "confirmed", "ACME_2024.pdf", 3),
        ("$1,100 million", "confirmed", "ACME_2024.pdf", 3),
        ("12.7%", "calculated", "ACME_2024.pdf", 3),
        ("$310 million", "confirmed", "ACME_2024.pdf", 4),
        ("$2.1 billion", "confirmed", "BOLT_2024.pdf", 3),
    ]
    assert (report.kind, report.status, report.usage.model_calls) == ("audit", "complete", 0)


@pytest.mark.parametrize(
    ("opening", "status"),
    [
        ("# Acme 2024\n\nIts troubles began in 2023 and go on.", "confirmed"),
        ("# Acme\n\nA strike hit it in 2023. These are the 2024 results, and 2024 was better.\n\n", "confirmed"),
        ("# Acme, Q4 2024\n\n## The full year\n\n", "confirmed"),
        ("# Acme 2024\n\n## What it means for 2025\n\n", "found"),
        ("# Acme 2024\n\nIn 2023, capex was $280 million.", "found"),
    ],
)
def test_a_year_that_is_only_mentioned_does_not_make_a_figure_wrong(filings, opening, status):
    assert verdicts(audited(f"{opening} Sales were $1,240 million.", filings))[-1] == ("$1,240 million", status)


def test_a_rival_that_is_mentioned_does_not_take_over_the_later_sections(filings):
    memo = "# Acme 2024\n\nBolt is its rival.\n\n# Trading\n\nSales were $1,240 million."

    assert verdicts(audited(memo, filings)) == [("$1,240 million", "confirmed")]


def test_each_common_mistake_comes_with_the_right_value_and_its_cause(filings):
    mistakes = {
        "Sales were $1,100 million.": ("$1,240 million", "2023"),
        "R&D spending was $255 million.": ("$64 million", "Selling, general"),
        "Depreciation and amortization came to $818 million.": ("$188 million", "swapped"),
        "Revenue reached $1.24 million.": ("$1,240 million", "million instead of billion"),
        "Capex went up to $310 million from $280 million, or by 17.0%.": ("10.7%", "own figures"),
        "The operating margin was 12.5%.": ("9.8%", "9.8%"),
        "Sales grew 9%.": ("13%", "13%"),
        "Interest expense was $190 million.": ("$166 million", ""),
        "Net income was $45 million.": ("-$45 million", "loss"),
        "Operating income was $31 million.": ("$121 million", "page 2"),
    }

    report = audited("# Acme in 2024\n\n" + "\n\n".join(mistakes), filings)

    found = {f.context: (f.expected, mistakes[f.context][1] in f.reason) for f in report.audit.figures if f.expected}
    assert found == {sentence: (expected, True) for sentence, (expected, _) in mistakes.items()}


def test_nothing_wrong_or_unsourced_is_ticked(filings):
    memo = """# Acme in 2024

Sales were $2,315 million.

We expect sales of $1,240 million. Our price target is $310. The firm wants to hire 188 engineers.

## The Nordic Division

Net sales were $1,240 million.

## Adjusted results

Operating income was $121 million.

# Zenith Motors, fiscal 2024

Operating income was $121 million."""

    statuses = [f.status for f in audited(memo, filings).audit.figures]

    assert statuses[0] == statuses[4] == "differs"
    assert statuses[1:4] == ["absent"] * 3
    assert [status in ("found", "absent") for status in statuses[5:]] == [True, True]


def test_the_shareholders_profit_is_not_confirmed_by_the_whole_group_s(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    head = "(in millions)\n\n| | 2024 |\n|---|---|\n| Net income | 1,058 |\n"
    (docs / "accounts.md").write_text(
        f"## Statement of Comprehensive Income\n\n{head}| Translation | 12 |\n\n"
        f"## Statement of Income\n\n{head}| Net income attributable to shareholders | 1,048 |\n"
    )

    report = audited("In 2024, net income attributable to shareholders was $1,058 million.", docs)

    assert verdicts(report) == [("$1,058 million", "differs", "$1,048 million")]


def test_a_figure_from_prose_is_found_and_never_confirmed(filings):
    memo = "# Cara, 2024\n\nThe renewal rate was 91%. Headcount grew to 4,870. It sold a warehouse for $73 million."

    assert verdicts(audited(memo, filings)) == [
        ("91%", "found"),
        ("4,870", "differs", "5,420"),
        ("$73 million", "differs", "$37 million"),
    ]


def test_a_table_is_read_with_its_unit_and_its_growth_and_totals_are_worked_out(filings):
    memo = """# Acme

| $m | 2024 | 2023 | Growth |
|---|---|---|---|
| Net sales | 1,240 | 1,100 | 12.7% |
| Operating income | 121 | 141 | 14.2% |
| Diluted loss per share | (0.51) | (0.13) | |

| Depot | Vans | Drivers |
|---|---|---|
| East | 10.4 | 31 |
| West | 20.4 | 42 |
| Total | 30.9 | 83 |"""

    found = verdicts(audited(memo, filings))

    assert found[:8] == [
        *[("1,240", "confirmed"), ("1,100", "confirmed"), ("12.7%", "calculated")],
        *[("121", "confirmed"), ("141", "confirmed"), ("14.2%", "differs", "-14.2%")],
        *[("(0.51)", "confirmed"), ("(0.13)", "confirmed")],
    ]
    assert found[-2:] == [("30.9", "absent"), ("83", "differs", "73")]


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        ("East 40, West 25, Total deliveries 75", ("75", "differs", "65")),
        ("East 40, West 25, Total home 65, Abroad 12, Total 87", ("87", "differs", "77")),
        ("East 40, West 25, Total home 65, Abroad 12, Total 77", ("77", "absent")),
        ("Cash 40, Inventories 25, Total assets 975", ("975", "absent")),
    ],
)
def test_a_total_is_wrong_only_if_its_table_shows_all_its_parts(filings, rows, verdict):
    table = "".join("| {} | {} |\n".format(*row.rsplit(" ", 1)) for row in rows.split(", "))

    assert verdicts(audited(f"| Line | Units |\n|---|---|\n{table}", filings))[-1] == verdict


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        (
            "Sales increased by $140 million, or 12.73%, from $1,100 million in 2023 to $1,240 million in 2024.",
            "calculated",
        ),
        ("On sales of $1,240 million it made an operating profit of $121 million, a margin of 9.8%.", "calculated"),
        (
            "Operating cash flow was $129 million and capex $310 million, so free cash flow was -$181 million.",
            "calculated",
        ),
        ("Organic sales grew 12.7%.", "absent"),
        ("Sales were $1,240 million and capex $310 million, and morale scored 25%.", "absent"),
    ],
)
def test_only_what_the_words_name_is_recomputed(filings, sentence, status):
    figures = audited(f"# Acme in 2024\n\n{sentence}", filings).audit.figures

    assert [f.status for f in figures if "%" in f.text or "181" in f.text] == [status]


def test_a_recast_figure_is_noted_and_either_value_holds(tmp_path):
    filings = write_filings(tmp_path / "filings")
    (filings / "ACME_2025.pdf").write_bytes(annual_report("Acme Tools Inc.", 2025, sales=(1_400, 1_195)))

    figures = audited(
        "# Acme in 2024\n\nSales were $1,240 million.\n\nSales were $1,195 million.", filings
    ).audit.figures

    assert [(f.status, f.source) for f in figures] == [("confirmed", "ACME_2024.pdf"), ("confirmed", "ACME_2025.pdf")]
    assert ["$1,195 million" in figures[0].reason, "$1,240 million" in figures[1].reason] == [True, True]


def test_one_measure_with_two_values_is_a_contradiction_and_a_rounding_is_none(filings):
    memo = """# Acme in 2024

Sales were $1,240 million. The order backlog stood at $420 million.

## Summary

Revenue was $1.2 billion, up from $1,100 million. The order backlog was $480 million."""

    report = audited(memo, filings)

    by_id = {figure.id: figure.text for figure in report.audit.figures}
    pairs = [(by_id[f.contradicts], f.text) for f in report.audit.figures if f.contradicts]
    assert (pairs, len(report.contradictions)) == ([("$420 million", "$480 million")], 1)


def test_sources_may_be_markdown_with_no_pages_and_no_company(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "filing.md").write_text(
        "## Results\n\n(in thousands)\n\n| | 2024 | 2023 |\n|---|---|---|\n"
        "| Service revenue | $ 8,420 | $ 7,150 |\n| Product revenue | 3,310 | 3,905 |\n"
    )
    memo = "Service revenue rose 17.8% in 2024, to $8.42 million.\n\nIn 2024, product revenue was $3,905 thousand."

    assert verdicts(audited(memo, docs)) == [
        ("17.8%", "calculated"),
        ("$8.42 million", "confirmed"),
        ("$3,905 thousand", "differs", "$3,310 thousand"),
    ]


def test_the_claim_behind_a_confirmed_figure_is_confirmed_though_its_label_is_vague(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "sales.md").write_text(
        "Revenue by product:\n\n| | 2024 |\n|---|---|\n| Home 100 | 8,420 |\n| Business | 3,310 |\n"
    )

    report = audited("| Revenue | 2024 |\n|---|---|\n| Business | 3,310 |\n| Home 100 | 8,420 |", docs)

    assert verdicts(report) == [("3,310", "confirmed"), ("8,420", "confirmed")]
    assert [(f.text, f.status) for claim in report.claims for f in claim.figures if not f.is_date] == [
        ("3,310", "confirmed"),
        ("100", "unchecked"),
        ("8,420", "confirmed"),
    ]


def test_a_rate_with_a_fraction_is_found_however_each_side_writes_it(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "loan.md").write_text("The loan bears interest at 6¼% a year. The late penalty is 9 1/2% of the arrears.")

    report = audited("The loan's interest is 6.25%.\n\nThe late penalty is 9½%.", docs)

    assert verdicts(report) == [("6.25%", "found"), ("9½%", "found")]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Harbor Mills", "Harbor Motors"), ("Harbor", "Harborside"), ("Harbor", "Harbor Hotels"), ("Snap", "Snap-on")],
)
def test_two_companies_whose_names_begin_alike_are_not_taken_for_one(tmp_path, one, other):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a.pdf").write_bytes(annual_report(f"{one} Inc.", 2024))
    (docs / "b.pdf").write_bytes(annual_report(f"{other} Inc.", 2024, sales=(2_315, 2_096)))

    def verdict(title):
        return verdicts(audited(f"# {title}\n\nIn 2024, sales were $2,315 million.", docs))[0][1:]

    assert [*map(verdict, ("Notes", one, other))] == [("found",), ("differs", "$1,240 million"), ("confirmed",)]


def test_a_word_that_begins_two_companies_names_confirms_nothing(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a.pdf").write_bytes(annual_report("Harbor Mills Inc.", 2024))
    (docs / "b.pdf").write_bytes(annual_report("Harbor Motors Inc.", 2024, sales=(2_315, 2_096)))

    report = audited("# Harbor in 2024\n\nSales were $1,240 million.", docs)

    assert verdicts(report) == [("$1,240 million", "found")]


def test_an_audit_fails_if_its_sources_have_none_of_its_figures(docs):
    report = audited("# Acme in 2024\n\nSales were $1,240 million.", docs)

    assert (report.status, verdicts(report), len(report.gaps)) == ("failed", [("$1,240 million", "absent")], 1)


def test_each_tie_leads_to_its_cell_and_can_be_checked_again(filings):
    report = audited("# Acme in 2024\n\nSales rose to $1,240 million from $1,010 million, or by 12.7%.", filings)

    evidence = {item.id: item for item in report.evidence}
    for figure in report.audit.figures:
        assert report.audit.blocks[figure.block].text[figure.start :].startswith(figure.text)
    for check in (figure.check for figure in report.audit.figures[:2]):
        assert (check.row, check.column, check.box) in [(c.row, c.column, c.box) for c in evidence[check.cites].cells]
    assert evidence[report.audit.figures[2].check.cites].expression == "(1240 / 1100 - 1) * 100"
    assert [outcome.ok for outcome in recheck(report, Settings(), [])] == [True] * 3
