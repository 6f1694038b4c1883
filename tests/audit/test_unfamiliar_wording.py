"""Wording that no rule knows leaves a figure `found` or `absent`, and never raises a false alarm."""

import pytest
from sample_memos import audited, verdicts

ACCOUNTS = """# Acme annual report 2024

We sell in Canada and Europe, Middle East, and Africa (EMEA).

## Statement of Income

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Net sales | 9,240 | 8,100 |
| Goodwill impairment losses | 1,197 | 708 |
| Net income attributable to common shareholders | 1,935 | 1,410 |

## Net sales by region

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Canada | 487 | 608 |
| EMEA | 661 | 724 |
"""


@pytest.fixture
def accounts(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "accounts.md").write_text(ACCOUNTS)
    return docs


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("Its people, after a long and bruising winter, number 5,420.", ("5,420", "found")),
        ("It has 91% renewing among members, and the payroll runs to 5,240.", ("5,240", "differs", "5,420")),
        ("Rivals covet its 5,240 parking spaces.", ("5,240", "absent")),
    ],
)
def test_any_word_of_the_sentence_may_lead_to_its_digits(filings, sentence, verdict):
    assert verdicts(audited(f"# Cara 2024\n\n{sentence}", filings))[-1] == verdict


@pytest.mark.parametrize("title", ["# Acme after 2024", "# Acme\n\nWe review 2024."])
def test_a_forecast_does_not_date_the_document(filings, title):
    memo = f"{title}\n\nSales rose to $1,240 million from $1,100 million. We forecast $1,500 million in 2025."

    assert [verdict[1] for verdict in verdicts(audited(memo, filings))] == ["confirmed", "confirmed", "absent"]


def test_a_comparative_in_unknown_words_is_found_in_the_same_row(filings):
    memo = "# Acme 2024\n\nSales reached $1,240 million, having been $1,100 million."

    assert verdicts(audited(memo, filings))[-1] == ("$1,100 million", "found")


def test_an_earlier_clause_does_not_make_a_figure_wrong(accounts):
    memo = "# 2024\n\nGoodwill impairments were $1,197 million, and shareholders had earnings of $1,935 million."

    assert [verdict[1] in ("confirmed", "found") for verdict in verdicts(audited(memo, accounts))] == [True, True]


def test_an_abbreviation_does_not_stand_for_the_name_listed_before_it(accounts):
    memo = "# 2024\n\nNet sales in Canada were $661 million."

    assert verdicts(audited(memo, accounts)) == [("$661 million", "differs", "$487 million")]


def test_a_part_s_sales_do_not_contradict_the_group_s(filings):
    memo = "# Acme 2024\n\nSales were $1,240 million.\n\nThe defence business was weak: revenue there was $417 million."

    assert [figure.contradicts for figure in audited(memo, filings).audit.figures] == [None, None]


def test_the_figures_date_a_document_that_only_mentions_another_year_and_are_not_ticked(filings):
    memo = """# Acme

It was listed in 2023. Sales were $1,240 million. Capex was $310 million. Operating income was $121 million.
Depreciation and amortization came to $818 million."""

    assert verdicts(audited(memo, filings)) == [
        ("$1,240 million", "found"),
        ("$310 million", "found"),
        ("$121 million", "found"),
        ("$818 million", "differs", "$188 million"),
    ]
