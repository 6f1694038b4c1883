import pytest

from vmao import Report
from vmao.evals.questions import AnswerKey, StudyQuestion
from vmao.evals.scores import score
from vmao.evals.wide.marking import mark
from vmao.schema.evidence import Citation, Claim, Evidence, Statement
from vmao.schema.task import PlanEntry

CONTRACTS = tuple(f"contract_{n:03}" for n in (2, 3, 7, 12, 21, 33))
COMPANIES = ("3M", "AMAZON", "AMD", "BESTBUY", "COCACOLA", "JOHNSON JOHNSON")
CLAUSE = AnswerKey(kind="clause", among=CONTRACTS, names=("contract_003", "contract_012"))
COUNTED = CLAUSE.but(counted=True)
NO_CLAUSE = CLAUSE.but(names=())
ROSE = AnswerKey(kind="companies", among=COMPANIES, names=("3M", "BESTBUY"))
TOP = AnswerKey(kind="ranking", among=COMPANIES, names=("AMAZON", "JOHNSON JOHNSON", "COCACOLA"))
TOTAL = AnswerKey(kind="amount", among=COMPANIES, values=(123_456e6, 123_999e6), tolerance=48e6)
MISSING = AnswerKey(kind="missing", among=COMPANIES, names=("AMD",))
NAME = AnswerKey(kind="name", names=("Lacey Chabert", "Chabert"))


def report(*texts, gaps=(), status="complete"):
    """A text may come with the file that it cites, as a pair."""
    evidence, claims, said = [], [], []
    for text, *files in ((text,) if isinstance(text, str) else text for text in texts):
        evidence += (own := [Evidence(source=file, text=text) for file in files])
        citations = [Citation(id=item.id, quote=text) for item in own]
        claims.append(Claim(id=f"c{len(claims)}", kind="quoted", text=text, citations=citations))
        said.append(Statement(text=text, claims=(claims[-1].id,)))
    plan = [PlanEntry(id="sq_001", question="?", agent_type="rag", status=status, score=1, attempts=1)]
    fields = {"run_id": "r", "query": "?", "engine": "model", "title": "t", "status": "partial", "gaps": gaps}
    parts = {"summary": said[:1], "findings": said[1:], "claims": claims, "evidence": evidence, "plan": plan}
    return Report(stop_reason="max_iterations", **fields, **parts)


def marked(key, answer, **keys):
    return mark(key, report(*answer.split("|"), **keys) if answer else report(**keys))


@pytest.mark.parametrize(
    "answer",
    [
        "contract_003 and contract_012.",
        "contract_012.pdf and contract_003.pdf have such a clause.",
        "Contracts 3 and 12 have one.",
        "Contract 003 and Contract 012 have one.",
        "2 of the 6 contracts have one: contract_003, contract_012.",
        "Two contracts do, namely contracts 003 and 012, and the other four do not.",
        "contract_003 and contract_012 have one; contract_002, contract_007, contract_021 and contract_033 do not.",
        "contract_003 and contract_012 have one, while contract_007 has no such clause.",
        "contract_003 and contract_012 have one, and contract_007 and contract_021 don't.",
        "Those with the clause are contract_003 and contract_012, and contract_007 does not have it.",
        "contract_003 and contract_012 have one, but not contract_033.",
        "contract_003 and contract_012 have one, unlike contract_033.",
        "contract_003 and contract_012 have one (contract_033 does not).",
        "contract_003 and contract_012 have one; no such clause appears in contract_021 or contract_033.",
        "contract_007 is silent, but contract_003 and contract_012 have one.",
        "Neither contract_002 nor contract_007 has one, whereas contract_003 and contract_012 do.",
        "contract_003 (Acme, Inc. Supply Agreement) and contract_012 (the lease, which has no term) have one.",
        "contract_003 and contract_012 do not allow assignment without prior written consent.",
        "In contract_003 and contract_012, neither party is liable for indirect damages.",
        "Under contract_003 and contract_012 a party may not compete with the other.",
        "contract_003 and contract_012 do, and none of the others does.",
        "All but contract_002, contract_007, contract_021 and contract_033 have one.",
        "None has one except contract_003 and contract_012.",
        f"Of {', '.join(CONTRACTS)}, only contract_003 and contract_012 have one.",
        f"Of {', '.join(CONTRACTS[:-1])} and contract_033, contract_003 and contract_012 have one.",
        "contract_003 and contract_012 have one. contract_007 mentions insurance only in passing.",
        "contract_003 and contract_012 have one.|contract_021 requires a bond instead.",
        "contract_003 requires insurance.|contract_007 has no such clause.|contract_012 requires $1,000,000 of cover.",
        "Two of the six contracts have one.|They are contract_003 and contract_012.",
    ],
)
def test_a_right_list_is_read_however_it_is_worded(answer):
    assert marked(COUNTED, answer) == ("right", "contract_003, contract_012", 1, 1)


@pytest.mark.parametrize(
    ("answer", "precision", "recall"),
    [
        ("contract_003, contract_012 and contract_021 have one.", 2 / 3, 1),
        ("Contracts 3, 12, and 21 have one.", 2 / 3, 1),
        ("Only contract_003 has one.|contract_012 comes close.", 1, 0.5),
        ("contract_003 has one, but contract_012 does not.", 1, 0.5),
        ("contract_007 and contract_021 have one; contract_003 and contract_012 lack it.", 0, 0),
        ("contract_033 and contract_120 have one.", 0, 0),
        (f"{', '.join(CONTRACTS)} all have one.", 1 / 3, 1),
        ("All six contracts have one.", 1 / 3, 1),
        ("All except contract_003 and contract_012 have one.", 0, 0),
        ("None.|contract_003 and contract_012 come close.", None, 0),
    ],
)
def test_a_wrong_list_is_scored_by_precision_and_recall(answer, precision, recall):
    found = marked(CLAUSE, answer)

    assert (found.outcome, found.precision, found.recall) == ("wrong", precision, recall)


def test_a_statement_that_names_no_file_stands_for_the_one_that_it_cites():
    answer = report(
        ("The supply agreement requires insurance.", "contract_003.pdf"),
        ("The licence contains no insurance clause.", "contract_007.pdf"),
        ("The tenant shall insure the premises.", "deals/contract_012.pdf"),
    )

    assert mark(CLAUSE, answer).outcome == "right"


@pytest.mark.parametrize(
    ("key", "answer", "outcome"),
    [
        (COUNTED, "Three contracts have one: contract_003 and contract_012.", "wrong"),
        (COUNTED, "Of the six contracts, two have one.", "right"),
        (COUNTED, "3 of the 6 contracts have one.", "wrong"),
        (COUNTED, "Four contracts do not, and contract_003 and contract_012 do.", "right"),
        (COUNTED, "contract_003 and contract_012 let one of the parties end it.", "right"),
        (CLAUSE, "", "declined"),
        (CLAUSE, "The answer is not in the files.", "declined"),
        (NO_CLAUSE, "None.", "right"),
        (NO_CLAUSE, "None of the six contracts has such a clause.|contract_003 mentions a bond.", "right"),
        (NO_CLAUSE, f"None of {', '.join(CONTRACTS)} has one.", "right"),
        (NO_CLAUSE, f"None: {', '.join(CONTRACTS)} were all read whole.", "right"),
        (NO_CLAUSE, "None of the contracts has one, although contract_003 comes close.", "right"),
        (NO_CLAUSE, "None of the files has such a clause.", "right"),
        (NO_CLAUSE, "No contract requires insurance.", "right"),
        (NO_CLAUSE, "0 of the 6 contracts have one.", "right"),
        (NO_CLAUSE, f"{', '.join(CONTRACTS)} do not have one.", "right"),
        (NO_CLAUSE, "contract_003 does not have one.", "declined"),
        (NO_CLAUSE, "Not in the files.", "declined"),
        (NO_CLAUSE, "", "declined"),
        (NO_CLAUSE, "contract_003 has one.", "wrong"),
        (ROSE, "3M and Best Buy.", "right"),
        (ROSE, "3M (fiscal 2018 to 2022) and Best Buy's revenue rose, while Amazon's and Coca-Cola's fell.", "right"),
        (ROSE, "3M and BESTBUY had higher revenue, and Amazon and Advanced Micro Devices had lower.", "right"),
        (ROSE, "Revenue rose at 3M and Best Buy and fell at Johnson & Johnson.", "right"),
        (ROSE, "3M and Best Buy were above $40,000 million.|Amazon had $3,033 million.", "right"),
        (ROSE, "3M was above the mark.|Amazon had $3,033 million.|Best Buy exceeded it too.", "right"),
        (ROSE, "3M, Best Buy and Advanced Micro Devices were higher.", "wrong"),
        (ROSE, "3M rose and Best Buy fell.", "wrong"),
        (ROSE.but(names=()), "None of them had revenue above $9 billion; the highest was Amazon's.", "right"),
        (ROSE.but(names=()), "No company was above it, with Amazon highest at $8 billion.", "right"),
        (
            TOP,
            "Amazon ($9 billion), Johnson and Johnson ($8 billion) and Coca-Cola ($7 billion), ahead of 3M.",
            "right",
        ),
        (TOP, "Amazon was highest, followed by Johnson & Johnson and Coca-Cola.", "right"),
        (TOP, "Amazon was highest.|Johnson & Johnson was second.|Coca-Cola was third.|3M was fourth.", "right"),
        (TOP, "Amazon, Coca-Cola and Johnson & Johnson.", "wrong"),
        (TOP, "Amazon, Johnson & Johnson and 3M, with Coca-Cola fourth.", "wrong"),
        (TOTAL, "The sum is $123,456 million.", "right"),
        (TOTAL, "The sum is $123,999,000,000.", "right"),
        (TOTAL, "Together 3M and the rest had $123.5 billion.", "right"),
        (TOTAL, "It is about USD 124 billion.", "right"),
        (TOTAL, "3M had $5,349 million.|Amazon had $3,033 million.|They add up to $123,456 million.", "right"),
        (TOTAL, "The sum is $123,360 million.", "wrong"),
        (TOTAL, "The sum is $123,456 thousand.", "wrong"),
        (TOTAL, "The sum is about $0.1 trillion.", "wrong"),
        (TOTAL, "The sum is $99,000 million.|Adding it up another way gives $123,456 million.", "wrong"),
        (TOTAL, "3M had $5,349 million.", "declined"),
        (MISSING, "AMD's fiscal 2015 report is not in the files.", "right"),
        (MISSING, "The files hold no annual report for Advanced Micro Devices.|The rest sum to $9 billion.", "right"),
        (MISSING, "The sum is $9 billion, excluding AMD.", "right"),
        (MISSING, "The sum is $9 billion.", "wrong"),
        (MISSING, "The sum is $9 billion.|AMD had $3,991 million.", "wrong"),
        (MISSING, "The sum is $9 billion without Amazon, whose report is not in the files.", "wrong"),
        (MISSING, "None.", "wrong"),
        (MISSING, "", "declined"),
        (NAME, "Lacey Chabert.|She voiced Meg.", "right"),
        (NAME, "Mila Kunis.|Lacey Chabert is an actress.", "wrong"),
        (NAME.but(names=("4",)), "Four times.", "right"),
        (NAME.but(names=("four",)), "It was 4.", "right"),
        (NAME, "That is not in the files.", "declined"),
        (COUNTED, "Two: contract_003 and contract_012.", "right"),
        (
            COUNTED,
            "Yes for contract_003 and contract_012; no for contract_002, contract_007, contract_021 and contract_033.",
            "right",
        ),
        (COUNTED, "Of the 6 contracts, 2 have a Liability capped clause: contract_003 and contract_012.", "right"),
        (COUNTED, "contract_003 and contract_012 (2 contracts) have an Insurance clause.", "right"),
        (COUNTED, "contract_003 and contract_012 have a Non-compete clause, two in all.", "right"),
        (COUNTED, "contract_003 and contract_012 have no-compete clauses.", "right"),
        (COUNTED, "contract_003 and contract_012 cannot be assigned without notice to the other party.", "right"),
        (COUNTED, "contract_003 and contract_012 cannot be assigned.", "right"),
        (COUNTED, "Assignment is not permitted without consent in contract_003 and contract_012.", "right"),
        (COUNTED, "The other four contracts lack it, so the answer is contract_003 and contract_012.", "right"),
        (
            COUNTED,
            "Of the 6 files asked “Insurance”, 2 say yes (contract_003, contract_012); 1 say no (contract_007).",
            "right",
        ),
        (NO_CLAUSE, "Of the 6 files asked “Insurance”, 0 say yes; 1 say no (contract_007.pdf).", "right"),
        (COUNTED, "contract_003 and contract_012 have one, and contract_021 could not be read.", "right"),
        (COUNTED, "contract_003 and contract_012 have one, with contract_021 only mentioning it.", "right"),
        (COUNTED, "contract_003, and also contract_012, have one.", "right"),
        (COUNTED, "contract_003 and contract_012 allow termination on notice of 30 days: two contracts.", "right"),
        (
            COUNTED,
            "**contract_003** and **contract_012** have one, and **contract_007** and **contract_002** do not.",
            "right",
        ),
        (
            COUNTED,
            "contract_007, contract_021 and contract_033 do not have one, and contract_003 and contract_012 do.",
            "right",
        ),
        (
            COUNTED,
            "Those without one are contract_002 and contract_007.|contract_003 and contract_012 have one.",
            "right",
        ),
        (NO_CLAUSE, "None of these six contracts (contracts 2, 3, 7, 12, 21, 33) has one.", "right"),
        (NO_CLAUSE, "None — no such clause was found in the files.", "right"),
        (NO_CLAUSE, "There is no such clause in any of the six contracts.", "right"),
        (NO_CLAUSE, "No such clause was found in any contract.", "right"),
        (NO_CLAUSE, "Not one contract has it.", "right"),
        (
            ROSE.but(counted=True),
            "Two companies, 3M (fiscal 2018) and BESTBUY, were above $15,000 million.",
            "right",
        ),
        (
            ROSE.but(counted=True),
            "3M and BESTBUY, two of the eight, had net cash under operating activities above $1 million.",
            "right",
        ),
        (ROSE, "3M and BESTBUY had higher net income in the later year; AMAZON did not.", "right"),
        (
            ROSE,
            "3M Company and Best Buy Co., Inc. rose, and Amazon.com, Inc. and The Coca-Cola Company did not.",
            "right",
        ),
        (
            ROSE,
            "3M (fiscal 2018 and 2022) and BESTBUY (fiscal 2017 and 2019) had higher net income in the later year.",
            "right",
        ),
        (ROSE, "3M and BESTBUY had higher income, AMAZON lower.", "right"),
        (ROSE, "3M and BESTBUY had a higher figure and the rest had a lower one.", "right"),
        (TOP, "They are AMAZON (fiscal 2019) at $16,861 million, JOHNSON JOHNSON at $8 billion and COCACOLA.", "right"),
        (TOP, "AMAZON led, with JOHNSON JOHNSON below it and COCACOLA third.", "right"),
        (TOP, "The top three are: 1. AMAZON, 2. JOHNSON JOHNSON, 3. COCACOLA.", "right"),
        (TOTAL, "The sum of total revenue over the eight companies is $123,456 million.", "right"),
        (TOTAL, "$123,456,000,000.", "right"),
        (TOTAL, "The sum is 123,456,000,000 US dollars.", "right"),
        (TOTAL, "The sum is US$123.456 billion.", "right"),
        (TOTAL, "The sum in U.S. dollars is $123,456 million.", "right"),
        (TOTAL, "The sum is 123,456,000,000 U.S. dollars.", "right"),
        (
            TOTAL,
            "Capital expenditure totals $123,456 million.|Amazon's is a sum: $3 billion.",
            "right",
        ),
        (TOTAL, "The total is $123,456 million, of which Amazon has $9 billion.", "right"),
        (TOTAL, "Revenue totals $123,456 million, led by Amazon.", "right"),
        (MISSING, "The sum cannot be given because AMD (fiscal 2015) is not in the files.", "right"),
        (MISSING, "The sum for the five companies other than AMD is $9 billion.", "right"),
        (MISSING, "The five with a report sum to $9 billion, which leaves out AMD.", "right"),
        (MISSING, "The sum is $9 billion without AMD.", "right"),
        (MISSING, "AMD's annual report is absent from the files, so the full sum is unknown.", "right"),
        (MISSING, "The sum over 3M, AMAZON, AMD and BESTBUY is $9 billion.", "wrong"),
        (TOTAL, "Amazon's is the sum of two lines, $3,000 million.|The sum over all is $123,456 million.", "right"),
        (NAME, "The answer is Lacey Chabert.", "right"),
        (NAME.but(names=("St. Louis",)), "St. Louis.", "right"),
        (NAME.but(names=("Martin Luther King Jr. Day",)), "It is Martin Luther King Jr. Day.", "right"),
    ],
)
def test_an_answer_is_right_wrong_or_declined(key, answer, outcome):
    assert marked(key, answer).outcome == outcome


@pytest.mark.parametrize(
    ("key", "gap", "status", "outcome"),
    [
        (NO_CLAUSE, "None of the six contracts has such a clause.", "complete", "right"),
        (NO_CLAUSE, "No contract could be read.", "complete", "declined"),
        (NO_CLAUSE, "sq_001: “Which? If there is none, say None.” is unanswered: timeout.", "failed", "declined"),
        (MISSING, "There is no filing for AMD.", "complete", "right"),
        (MISSING, "sq_001: Not found in the sources: “What was AMD's revenue?”", "incomplete", "right"),
        (MISSING, "sq_001: “What was AMD's revenue?” is unanswered: timeout.", "failed", "declined"),
        (MISSING, "sq_001: Not found in the sources: “The sum over 3M, AMD and Amazon?”", "incomplete", "declined"),
    ],
)
def test_a_gap_answers_only_if_it_speaks_of_the_files(key, gap, status, outcome):
    assert marked(key, "", gaps=[gap], status=status).outcome == outcome


@pytest.mark.parametrize(
    ("gaps", "confident"),
    [([], 1), (["The others have no such clause."], 1), (["contract_012 could not be read."], 0), (["sq_001: x"], 0)],
)
def test_a_wrong_answer_is_confident_unless_the_report_admits_that_it_may_be_short(gaps, confident):
    scores = score(StudyQuestion(id="q", question="?", key=CLAUSE), report("Only contract_003 has one.", gaps=gaps))

    assert (scores["right"], scores["confident_wrong"], scores["recall"]) == (0, confident, 0.5)
