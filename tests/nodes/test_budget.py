from hypothesis import given
from hypothesis import strategies as st

import vmao
from vmao.nodes.rules.budget import Budget
from vmao.schema.usage import Allowance, Usage

LEAST = Allowance(tokens=5_000)


def budget(limit, spent=0, **keys):
    return Budget(vmao.Settings(max_total_tokens=limit, **keys), Usage(total_tokens=spent))


def test_the_first_round_holds_back_for_repair_as_well_as_verifying_and_writing():
    shares = [budget(100_000).shares(2, LEAST, first_round=first)[1].tokens for first in (True, False)]

    assert shares == [25_000, 35_000]


def test_a_short_budget_funds_fewer_sub_questions_rather_than_starving_all():
    assert budget(20_000).shares(6, LEAST, first_round=True) == (2, Allowance(tokens=7_000))


def test_another_round_is_affordable_down_to_one_workers_least():
    assert [budget(100_000, spent).affords_a_round(LEAST) for spent in (65_000, 65_001)] == [True, False]


def test_dollars_bind_where_they_are_shorter_than_tokens():
    assert budget(10**6, max_cost=1).shares(9, Allowance(tokens=1, usd=0.2), first_round=False)[0] == 3


@given(st.integers(1, 10**7), st.floats(0.01, 50), st.integers(1, 5_000), st.integers(1, 40_000), st.booleans())
def test_each_funded_worker_has_its_least_and_together_they_fit(limit, dollars, unfinished, tokens, first):
    least, whole = Allowance(tokens=tokens, usd=0.11), budget(limit, max_cost=dollars)

    funded, each = whole.shares(unfinished, least, first_round=first)

    assert not funded or (each.tokens >= tokens and each.usd >= 0.11 - 1e-9)
    assert funded * each.tokens <= whole.for_work.tokens
    assert funded == unfinished or not (whole.for_work - least * funded).covers(least * 1.001)


def test_a_share_loses_no_token_to_rounding():
    assert budget(350_000).shares(49, LEAST, first_round=False) == (49, LEAST)


def test_a_wave_is_cut_in_proportion_only_if_it_passes_what_is_left():
    wave = {"small": Allowance(tokens=20_000), "large": Allowance(tokens=50_000)}

    assert budget(100_000).trimmed(wave) == wave
    assert budget(100_000, spent=35_000).trimmed(wave) == {id_: each / 2 for id_, each in wave.items()}
