"""Expected values were worked independently, some with SciPy."""

import pytest
from tabular import Analyst, records

from vmao.schema.errors import ToolError
from vmao.tools.distributions import chi_square_p_value, t_critical

FIRST_HALF = [10] * 30 + [9] * 20 + [8] * 15 + [7] * 15 + [6] * 10 + [0] * 10 + [""]
SECOND_HALF = [9] * 30 + [7] * 30 + [6] * 40
ANSCOMBE = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5], [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]
SALES_BY_MONTH = {6: 150, 1: 100, 2: 112, 3: 119}
TABLES = {
    "halves": ["half,score", *(f"H1,{n}" for n in FIRST_HALF), *(f"H2,{n}" for n in SECOND_HALF)],
    "ratings": ["score", *[5] * 41, *[4] * 40, *[3] * 182],
    "one_to_ten": ["score", *range(1, 11)],
    "eight": ["score", 2, 4, 4, 4, 5, 5, 7, 9],
    "renewals": ["plan,renews", *["A,yes"] * 30, *["A,no"] * 20, *["B,yes"] * 15, *["B,no"] * 35],
    "months": ["month,day,sales", *(f"2025-0{n},2025-0{n}-01,{sales}" for n, sales in SALES_BY_MONTH.items())],
    "minutes": ["moment,load", *(f"2025-03-04 09:{minute:02}:00,{10 + minute}" for minute in (0, 10, 45))],
    "anscombe": ["x,y", *(f"{x},{y}" for x, y in zip(*ANSCOMBE, strict=True))],
    "items": """item,year,units,revenue
        A,2025,90,990 B,2025,150,3000 C,2025,10,70 A,2024,100,1000 B,2024,100,2000 D,2024,5,50""".split(),
}


@pytest.fixture(scope="module")
def analyst(tmp_path_factory):
    files = {f"{name}.csv": "\n".join(map(str, lines)) for name, lines in TABLES.items()}
    return Analyst(files, root=tmp_path_factory.mktemp("analyses"))


def survey(analyst, sql, metric, **options):
    return analyst.call("analyse_survey", sql=sql, metric=metric, **options).evidence


def change(analyst, method, sql):
    return [records(item) for item in analyst.call("analyse_change", sql=sql, method=method).evidence]


def test_nps_has_n_an_interval_and_the_difference_between_groups(analyst):
    scores, difference = survey(analyst, "FROM halves", "nps")

    # The variances are 0.7 - 0.3^2 and 0.7 - 0.1^2, so the margins are 15.3, 16.3 and, together, 22.3.
    assert scores.text.splitlines() == [
        "half | n | nps | confidence | low | high | promoters | passives | detractors",
        "H1 | 100 | 30.0 | 95% | 14.7 | 45.3 | 50.0% | 30.0% | 20.0%",
        "H2 | 100 | -10.0 | 95% | -26.3 | 6.3 | 30.0% | 30.0% | 40.0%",
    ]
    assert "1 blank answers left out" in scores.heading
    assert difference.text.splitlines()[1] == "H1 | H2 | -40 | 95% | -62.3 | -17.7 | yes"


def test_csat_has_a_wilson_interval_and_refuses_scores_off_its_scale(analyst):
    (scores,) = survey(analyst, "FROM ratings", "csat")

    assert scores.text.splitlines()[1] == "263 | 30.8% | 95% | 25.5% | 36.6% | 81 | 3.46"
    with pytest.raises(ToolError, match="has 5, which isn't a whole score up to 4"):
        survey(analyst, "FROM ratings", "csat", scale=4)


@pytest.mark.parametrize(("scale", "satisfied"), [(3, "1"), (7, "2"), (10, "3")])
def test_csat_counts_the_top_two_scores_but_three_of_ten_and_one_of_three(analyst, scale, satisfied):
    (scores,) = survey(analyst, f"FROM one_to_ten LIMIT {scale}", "csat", scale=scale)

    assert records(scores)[0]["satisfied"] == satisfied


def test_a_mean_has_a_t_interval_and_unanimity_claims_no_certainty(analyst):
    (mean,) = survey(analyst, "FROM eight", "mean")
    (nps,) = survey(analyst, "FROM eight WHERE score < 5", "nps")

    assert mean.text.splitlines()[1] == "8 | 5 | 95% | 3.2125 | 6.7875 | 4.5 | 2.1381"
    assert "rough where n is under 30" in mean.heading
    assert nps.text.splitlines()[1].startswith("4 | -100.0 | 95% | null | null")


def test_a_crosstab_has_shares_and_a_test_of_independence(analyst):
    shares, test = survey(analyst, "FROM renewals", "crosstab")

    assert [(row["count"], row["n"], row["share"]) for row in records(shares)] == [
        ("20", "50", "40.0%"),
        ("30", "50", "60.0%"),
        ("35", "50", "70.0%"),
        ("15", "50", "30.0%"),
    ]
    assert test.text.splitlines()[1] == "100 | 9.0909 | 1 | 0.003"


@pytest.mark.parametrize("period", ["month", "day"])
def test_a_trend_allows_for_missing_months_and_rows_out_of_order(analyst, period):
    [growth], [line] = change(analyst, "trend", f"SELECT {period}, sales FROM months")

    assert [growth[key] for key in ("change", "change_pct", "compound_growth")] == ["50", "50.00%", "8.45%"]
    assert list(line.values()) == ["4", "9.8571", "month", "95%", "8.1391", "11.5752", "0.997", "0.002"]


def test_a_trend_within_a_day_counts_the_minutes(analyst):
    _, [line] = change(analyst, "trend", "FROM minutes")

    assert (line["slope_of_load"], line["per"]) == ("1440", "day")


def test_correlation_matches_anscombes_first_set(analyst):
    [[found]] = change(analyst, "correlation", "FROM anscombe")

    assert list(found.values()) == ["11", "0.816", "95%", "0.424", "0.951", "0.002", "0.818", "0.500091"]


def test_price_volume_and_mix_add_up_to_the_change(analyst):
    bridge, _ = change(analyst, "price_volume_mix", "FROM items")

    # Price: 90 x 1. Volume: 40 more units at the old mean of 15. Mix: 30 units moved from 10 to 20.
    assert {row["effect"]: row["revenue"] for row in bridge} == {
        "2024": "3050",
        "price effect": "90",
        "volume effect": "600",
        "mix effect": "300",
        "new or dropped": "20",
        "2025": "4060",
    }
    with pytest.raises(ToolError, match="exactly two values"):
        change(analyst, "price_volume_mix", "FROM items WHERE year = 2025")
    with pytest.raises(ToolError, match="one row for each"):
        change(analyst, "trend", "SELECT year, revenue FROM items")


def test_the_distributions_match_printed_tables():
    assert [round(t_critical(n), 3) for n in (1, 2, 5, 30, 100_000)] == [12.706, 4.303, 2.571, 2.042, 1.96]
    assert [round(chi_square_p_value(*pair), 3) for pair in ((3.841, 1), (9.21, 2), (11.07, 5))] == [0.05, 0.01, 0.05]
