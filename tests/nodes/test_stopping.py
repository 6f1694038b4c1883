import pytest

import vmao
from vmao.nodes.rules.stopping import Progress, stop_reason
from vmao.nodes.verify import status_of
from vmao.schema.evidence import Claim
from vmao.schema.rounds import Round
from vmao.schema.submissions import Verdict
from vmao.schema.task import Task

OPEN = Task(id="a", question="?", agent_type="rag", status="partial", claims=(Claim(id="c", text="x", kind="quoted"),))
EMPTY = OPEN.but(status="failed", claims=())
DISPUTED = OPEN.but(status="complete", verdict=Verdict(id="a", score=1, confidence=1, contradictions=("x",)))


def at(completeness=0.0, confidence=0.0, score=0.0, **keys):
    return Round(completeness=completeness, confidence=confidence, scores={"a": score}, **keys)


@pytest.mark.parametrize(
    ("rounds", "tasks", "expected"),
    [
        ([at(0.80)], [OPEN], "ready"),
        ([at(0.79)], [OPEN], None),
        ([at(0.50, 0.75)], [OPEN], "high_confidence"),
        ([at(0.49, 0.75)], [OPEN], None),
        ([at(0.50, 0.74)], [OPEN], None),
        ([at(score=0.1), at(score=0.2), at(score=0.3)], [OPEN], "max_iterations"),
        ([at(score=0.10), at(score=0.15)], [OPEN], None),
        ([at(score=0.10), at(score=0.149)], [OPEN], "diminishing_returns"),
        ([at(), at()], [OPEN, OPEN.but(id="new", status="complete")], None),
        ([at()], [OPEN.but(status="unverified")], "no_work"),
        # The first two wait for one attempt at each repair.
        ([at(0.9, 0.9)], [OPEN.but(priority=9)], None),
        ([at(0.9, 0.9)], [OPEN.but(priority=8)], "ready"),
        ([at(retried=("a",)), at(0.9)], [OPEN.but(priority=9)], "ready"),
        ([at(1, 1)], [DISPUTED], None),
        ([at(1, 1)], [DISPUTED.but(contested=True)], "ready"),
        ([at(1, 1, uncovered_aspects=("Returns",))], [], None),
        ([at(uncovered_aspects=("Returns",)), at(1, uncovered_aspects=("The returns",))], [], "ready"),
        # A sub-question with no claim gets one repair, while a round is left.
        ([at(0.9, 0.9)], [EMPTY], None),
        ([at(), at()], [EMPTY], None),
        ([at(retried=("a",)), at(0.9)], [EMPTY], "ready"),
        ([at(), at(), at(0.9)], [EMPTY], "ready"),
    ],
)
def test_each_condition_at_its_boundary(rounds, tasks, expected):
    assert stop_reason(Progress(tasks, rounds, affordable=True), vmao.Settings()) == expected


def test_the_budget_stops_a_run_only_if_it_is_not_ready():
    reasons = [stop_reason(Progress([OPEN, EMPTY], [at(c)], affordable=False), vmao.Settings()) for c in (0.8, 0.79)]

    assert reasons == ["ready", "token_budget"]


@pytest.mark.parametrize(
    ("score", "confidence", "claims", "expected"),
    [
        (0.72, 0.72, 1, "complete"),
        (0.71, 0.99, 1, "partial"),
        (0.99, 0.71, 1, "partial"),
        (0.50, 0.10, 1, "partial"),
        (0.49, 0.99, 1, "incomplete"),
        (0.99, 0.99, 0, "incomplete"),
    ],
)
def test_a_status_comes_from_score_confidence_and_an_accepted_claim(score, confidence, claims, expected):
    verdict = Verdict(id="a", score=score, confidence=confidence)
    task = OPEN.but(verdict=verdict, claims=(Claim(id="c", text="x", kind="quoted"),) * claims)

    assert status_of(task, vmao.Settings()) == expected
