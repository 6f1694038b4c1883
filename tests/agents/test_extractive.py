import pytest
from hypothesis import given
from hypothesis import strategies as st

import vmao
from vmao.agents.extractive.choice import QuoteChooser
from vmao.agents.extractive.follow_ups import in_context
from vmao.agents.extractive.questions import Question, split
from vmao.agents.extractive.quotes import quotes
from vmao.schema.evidence import Evidence

ACME = """Acme Corporation annual report 2024
Consolidated Statement of Operations
(Dollars in millions)
Years ended December 31, 2024 2023
Total revenues $1,240 $1,100
Cost of revenues (800) (760)
Deferred revenue 31 28
Net loss (45) (12)

Revenues increased by $140 million in 2024 compared with 2023, driven by higher crate
deliveries. Revenues increased by $90 million in 2023 compared with 2022 due to prices.

Cost of revenues increased in 2024 due to dearer timber. Intangible assets were $77 million in 2024.
"""
BOLT = """Bolt plc annual report 2024
(in thousands)
2023 2024
Net sales:
Nails 300 350
Screws 200 130
Total 500 480

Net sales decreased 4% in 2024, primarily reflecting weak demand for screws.
"""


@pytest.fixture
def ask(tmp_path):
    (folder := tmp_path / "filings").mkdir()
    (folder / "ACME_2024.txt").write_text(ACME)
    (folder / "scan_0017.txt").write_text(BOLT)
    return lambda query, **keys: vmao.ask(query, docs=[folder], engine="extractive", **keys)


def quoted(report):
    sources = {item.id: item.source for item in report.evidence}
    return {
        entry.question: [
            (sources[c.citations[0].id], c.citations[0].quote) for c in report.claims if c.sub_question == entry.id
        ]
        for entry in report.plan
    }


@pytest.mark.parametrize(
    ("query", "parts"),
    [
        (
            "Why did quality fall and what is the impact on profit?",
            ["Why did quality fall?", "What is the impact on profit?"],
        ),
        (
            "What were sales at Acme, Bolt and Crate Co?",
            [f"What were sales at {n}?" for n in ("Acme", "Bolt", "Crate Co")],
        ),
        ("What were acme's and bolt's sales?", ["What were acme's sales?", "What were bolt's sales?"]),
        (
            "What was Acme's debt in 2024? What was its cash?",
            ["What was Acme's debt in 2024?", "What was its cash (Acme 2024)?"],
        ),
        (
            "What was debt in H2? How does that compare with H1?",
            ["What was debt in H2?", "How does debt in H2 compare with H1?"],
        ),
        ("What was debt in H2 2025, and what was cash?", ["What was debt in H2 2025?", "What was cash (H2 2025)?"]),
        (
            "What was debt at June 30, 2024? What was cash?",
            ["What was debt at June 30, 2024?", "What was cash (June 30, 2024)?"],
        ),
        ("How did Acme's debt change, and why?", ["How did Acme's debt change?", "Why (Acme's debt change)?"]),
        (
            "What was research and development expense? Answer in millions.",
            ["What was research and development expense?"],
        ),
    ],
)
def test_a_query_splits_by_clause_and_name_into_parts_that_stand_alone(query, parts):
    assert split(query) == parts


def test_each_company_gets_its_own_figure_and_cause(ask):
    report = ask("What were Acme's and Bolt's revenues in 2024, and why did they change?")

    rose = "Revenues increased by $140 million in 2024 compared with 2023, driven by higher crate\ndeliveries."
    assert quoted(report) == {
        "What were Acme's revenues in 2024?": [("ACME_2024.txt", "Total revenues $1,240 $1,100")],
        "What were Bolt's revenues in 2024?": [("scan_0017.txt", "Total 500 480")],
        "Why did Acme's revenues in 2024 change?": [("ACME_2024.txt", rose)],
        "Why did Bolt's revenues in 2024 change?": [("scan_0017.txt", BOLT.splitlines()[-1])],
    }
    assert (report.status, len(report.summary), report.usage.total_tokens) == ("complete", 4, 0)
    assert not any(claim.reviewed for claim in report.claims)


def test_a_line_is_looked_up_and_its_figure_confirmed(ask):
    [claim] = ask("What was Acme's net income in 2024?").claims

    assert claim.text == "Net loss of $45 million for the year ended December 31, 2024."
    assert [citation.quote for citation in claim.citations] == ["Net loss (45) (12)"]
    assert {figure.status for figure in claim.figures} == {"confirmed"}


@pytest.mark.parametrize(
    "query",
    [
        "What were Zenith's revenues in 2024?",
        "What were Acme's revenues in 2019?",
        "What were Acme's revenues in Q3 2024?",
        "What were Acme's revenues from pizza?",
        "What was Bolt's net loss?",
        "Why did Acme's net loss grow?",
        "Who won the cup?",
        "???",
    ],
)
def test_what_the_sources_do_not_say_is_not_found(ask, query):
    report = ask(query)

    assert (report.status, report.claims, report.summary) == ("failed", [], [])
    assert report.gaps


def test_what_is_uncovered_is_retried_and_then_named(ask):
    report = ask("What were Acme's revenues and dividends in 2024?")

    assert (report.status, report.plan[0].attempts, len(report.claims)) == ("partial", 2, 1)
    assert "dividends 2024" in report.gaps[0]


def test_a_sub_question_is_blocked_when_its_dependency_finds_nothing(ask):
    questions = {"first": ("Who is Acme's auditor?", []), "second": ("What were Acme's revenues in 2024?", ["first"])}
    plan = [{"id": id_, "question": q, "agent_type": "rag", "dependencies": d} for id_, (q, d) in questions.items()]

    assert [entry.status for entry in ask("Who and what?", plan=plan).plan] == ["incomplete", "blocked"]


def test_a_part_of_a_measure_is_not_passed_off_as_the_whole(ask):
    assert ask("What were Acme's assets in 2024?").status == "partial"


def test_parts_beyond_the_limit_are_named(ask):
    report = ask("What were Acme's and Bolt's revenues?", max_sub_questions=1)

    assert any("Bolt's revenues" in warning for warning in report.warnings)


def test_a_page_gives_whole_sentences_under_their_own_headings():
    text = (
        "the end of a sentence from the page before.\nAsia\n"
        "Net revenue increased 21%, reflecting higher prices at Acme Inc. and growth in U.S. exports of its\n"
        "crates, which the company makes in its three plants and sells through a network of many dealers.\nEurope\n"
        "Net revenue decreased 2%. Volume declined, and this sentence goes on to the page that comes after"
    )

    found = [(q.caption, q.text[:25], q.text[-8:]) for q in quotes(Evidence(source="a.pdf", page=2, text=text))]

    assert found == [
        ("Asia", "Net revenue increased 21%", "dealers."),
        ("Europe", "Net revenue decreased 2%.", "ased 2%."),
    ]


def test_the_example_gets_its_cause_its_costs_and_both_sides_of_a_dispute(repository):
    def said(query):
        report = vmao.ask(query, docs=[repository / "examples" / "data_room"], engine="extractive")
        assert (report.status, report.warnings) == ("complete", [])
        return [statement.text for statement in (*report.summary, *report.findings)]

    cause, impact, *findings = said("Why did service quality decline and what is the profit impact?")
    assert "because the outsourced team is understaffed" in cause
    assert "reduced profit in three ways" in impact
    for fact in ("42.3 hours", "$968,000", "$1,022,000", "Without that gain, profit fell"):
        assert fact in " ".join(findings)
    agents = " ".join(said("How many agents did Pellinor have in December 2025?"))
    assert "96 agents" in agents
    assert "71 Pellinor agents" in agents


WORDS = st.sampled_from([*ACME.split(" "), *"What why and they Acme's Bolt's ? ; | # \n , ( FY24 売上 。 '".split(" ")])


@given(st.lists(WORDS, max_size=15).map(" ".join), st.lists(WORDS, max_size=60).map(" ".join))
def test_whatever_is_asked_of_whatever_text_only_its_own_words_are_quoted(query, text):
    passage = Evidence(source="a.txt", text=f"{text}\n{ACME}")

    choosers = [
        QuoteChooser(Question.read(part), [passage], {}, query) for part in (*split(query), "What were revenues?")
    ]
    quotes = [citation.quote for chooser in choosers for claim in chooser.claims() for citation in claim.citations]

    assert quotes
    assert [quote for quote in quotes if " ".join(quote.split()) not in " ".join(passage.text.split())] == []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("in 2024", "$900 thousand for the year ended June 1, 2024"),
        ("in the 13 weeks ended June 1, 2024", "$250 thousand for the quarter ended June 1, 2024"),
    ],
)
def test_a_row_keeps_its_span_of_time_and_a_quarter_does_not_answer_for_a_year(tmp_path, question, answer):
    table = (
        "Statements of Income\n(In thousands)\n{} Weeks Ended\nJune 1, June 2,\n2024 2023\n(Unaudited)\nNet sales {}\n"
    )
    (tmp_path / "results.txt").write_text(table.format(13, "$ 250 $ 210") + table.format(52, "$ 900 $ 800"))

    report = vmao.ask(f"What were net sales {question}?", docs=[tmp_path / "results.txt"], engine="extractive")

    assert [claim.text for claim in report.claims] == [f"Net sales of {answer}."]


def test_a_line_with_a_figure_for_a_span_of_time_is_a_quote_and_no_header():
    line = "Sales rose 5% in the year ended June 2024"

    assert [quote.text for quote in quotes(Evidence(source="a.md", text=f"- {line}"))] == [line]


@pytest.mark.parametrize(
    ("later", "parts"),
    [
        (["What was its net income?"], ["What was its net income (Acme 2024)?"]),
        (["And Bolt?"], ["What was Bolt's revenue in FY2024?"]),
        (["What about Bolt and Crate Co?"], [f"What was {n}'s revenue in FY2024?" for n in ("Bolt", "Crate Co")]),
        (["And in 2023?"], ["What was Acme's revenue in 2023?"]),
        (["And EBITDA?"], ["Ebitda (Acme 2024)?"]),
        (["and gross margin?"], ["Gross margin (Acme 2024)?"]),
        (["What was its net income?", "And Bolt?"], ["What was its net income (Bolt 2024)?"]),
        (["And gross margin?", "And Bolt?"], ["Gross margin (Bolt 2024)?"]),
        (["Why?"], ["Why (Acme's revenue in FY2024)?"]),
        (["What was Bolt's debt in 2020?"], ["What was Bolt's debt in 2020?"]),
        (["Which company has debt?"], ["Which company has debt?"]),
    ],
)
def test_a_follow_up_takes_what_it_leaves_out_from_the_questions_before(later, parts):
    before = ["What was Acme's revenue in FY2024?"]
    for query in later:
        before = in_context(query, before)

    assert before == parts


def test_quotes_that_answer_no_part_in_full_are_not_called_answers(ask):
    report = ask("What were Acme's assets in 2024?")
    unanswered = report.model_copy(update={"status": "partial", "plan": [e.but(status="partial") for e in report.plan]})

    assert "No full answer found" in unanswered.to_markdown()


def test_a_margin_that_no_table_gives_is_calculated_and_a_follow_up_keeps_its_company(ask):
    first = ask("How did Acme's net margin change from 2023 to 2024?")
    second = ask("And in 2023?", follow_up=ask("What was Acme's revenue in 2024?").run_id)

    margins = {f.text for claim in first.claims if claim.kind == "calculated" for f in claim.figures if "%" in f.text}
    assert margins == {"-1.09%", "-3.63%"}
    assert ["$1,100 million" in statement.text for statement in second.summary] == [True]
