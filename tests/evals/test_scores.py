from itertools import product
from statistics import fmean

import pytest

from vmao.evals.facts import figures_in, found
from vmao.evals.questions import StudyQuestion
from vmao.evals.results import mean_of, paired
from vmao.evals.scores import score
from vmao.report.report import Report


@pytest.mark.parametrize(
    ("fact", "sentence", "expected"),
    [
        ("$811,351", "Profit fell by $811,351.", True),
        ("$811,351", "Profit fell by $0.81 million.", True),
        ("$811,351", "Profit fell by about $811,000.", True),
        ("$811,351", "The change was (811.4k).", True),
        ("$811,351", "Profit fell by $1 million.", False),
        ("$811,351", "Profit fell by $812,000.", False),
        ("$811,351", "Profit fell by $811 million.", False),
        ("$780,000", "Credits were $783,000.", False),
        ("8.7 billion", "Net PP&E was $8,738 million.", True),
        ("8.7 billion", "Net PP&E was $8,790 million.", False),
        ("93.86", "It took 93.858 days.", True),
        ("0.01", "Return on assets was 1.4 percent.", True),
        ("96", "Availability was 95.69%.", False),
        ("96", "There were 196 agents, on 1.96 shifts.", False),
        ("31 hours", "It took 31 days.", False),
        ("3", "3 months passed.", True),
        ("1791", "It was formed in 1791.", True),
        ("1791", "It had 1,800 people.", False),
        ("Tarnwick 68%", "68% moved to TARNWICK.", True),
        ("Tarnwick 68%", "68% moved to Oxlade.", False),
        ("1st Baronet", "He was the 1st Baronet.", True),
        ("18th century", "It took 18 years, in the 19th century.", False),
        ("East", "At least one region.", False),
        ("東京", "本社は東京にある。", True),
    ],
)
def test_a_fact_is_found_after_scale_and_rounding(fact, sentence, expected):
    assert found([fact], [sentence]) is expected


def test_a_fact_needs_one_of_its_wordings_in_one_sentence():
    assert found(["Tarnwick 68%", "Tarnwick most"], ["Prices rose.", "Most went to Tarnwick."])
    assert not found(["Tarnwick 68%"], ["Tarnwick grew.", "68% left."])


def test_a_reference_answer_gives_its_amounts_but_not_its_dates_or_names():
    answer = "Up 5.1% to $1.8 bn in FY2022, per the 10-K of January 28, 2023, on 47 new stores and the 777X."
    assert figures_in(answer) == ["5.1%", "1.8 bn", "47"]


def said(text, *claims):
    return {"text": text, "claims": claims}


def claim(id_, text, cites, quote=""):
    return {"id": id_, "text": text, "kind": "quoted", "citations": [{"id": cites, "quote": quote}]}


@pytest.fixture
def report():
    sales, staff = "Sales were 350 crates and returns were 17 crates.", "The firm has 44 staff."
    return Report(
        run_id="r",
        query="How were sales?",
        engine="model",
        status="partial",
        stop_reason="ready",
        title="Sales",
        evidence=[
            {"id": "e00000001", "source": "2024/report.pdf", "page": 3, "text": sales},
            {"id": "e00000002", "source": "2024/report.pdf", "page": 9, "text": staff},
        ],
        claims=[
            claim("c00000001", sales, "e00000001", sales),
            claim("c00000002", "Costs were 999 crates.", "e00000001", sales),
            claim("c00000003", "So costs were 999 crates.", "c00000002"),
            claim("c00000004", staff, "e00000002", staff),
        ],
        summary=[said("Sales were 350 crates, against a plan of 425 crates.", "c00000001")],
        findings=[said("Costs were 999 crates.", "c00000003")],
        tables=[{"title": "", "columns": ["", "Crates"], "rows": [[said("Returns"), said("17", "c00000001")]]}],
        gaps=["No source gives the margin."],
    )


def test_scores_match_those_worked_independently(report):
    question = StudyQuestion(
        id="q",
        question="How were sales?",
        facts=["350", "returns 17", "44", ["margin", "profit"]],
        gaps=["margin"],
        sources=[{"source": "report.pdf", "pages": [3, 9]}, {"source": "port.pdf"}],
    )

    # 44 and page 9 are in a claim that no statement tells. 425 is in no claim, and 999 rests on a false one.
    assert score(question, report) == {
        "completion": 0,
        "facts": 2 / 4,
        "gaps": 1,
        "pages": 1 / 3,
        "grounded": 2 / 4,
        "figures": 4,
        "ungrounded_figures": 2,
        "tokens": 0,
        "cost_usd": 0,
    }


@pytest.mark.parametrize(("gap", "completion"), [("margin", 1), ("headcount", 0)])
def test_a_task_is_complete_only_if_its_gaps_are_named_too(report, gap, completion):
    assert score(StudyQuestion(id="q", question="?", facts=["350"], gaps=[gap]), report)["completion"] == completion


def test_a_measure_that_does_not_apply_is_not_a_score(report):
    scores = score(
        StudyQuestion(id="q", question="?"), report.model_copy(update={"summary": [], "findings": [], "tables": []})
    )

    assert [scores[name] for name in ("completion", "facts", "gaps", "pages", "grounded")] == [None] * 5


@pytest.mark.parametrize("values", [[0, 0, 1, 1, 1, 1], [1, 2, 2, 3, 5, 4], [120, 35, 610, 48, 77, 260]])
def test_an_interval_is_that_of_all_possible_resamples(values):
    means = sorted(map(fmean, product(values, repeat=len(values))))

    result = mean_of(values)

    assert result.mean == pytest.approx(fmean(values))
    for end, share in zip(result.interval, (0.025, 0.975), strict=True):
        assert means[int((share - 0.005) * len(means))] - 1e-9 <= end <= means[int((share + 0.005) * len(means))] + 1e-9


def test_pairing_cancels_how_hard_each_question_is():
    difference = paired({"a": 11, "b": 501, "c": 91, "unpaired": 0}, {"c": 90, "a": 10, "b": 500})

    assert (difference.n, difference.mean, difference.interval) == (3, 1, (1, 1))


def test_one_question_gives_no_interval():
    assert mean_of([0.5]).interval is None
    assert mean_of([]) is None
