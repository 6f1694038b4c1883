import csv
import json
from collections import Counter
from statistics import fmean

import pypdfium2
import pytest

from vmao import Settings, VmaoError
from vmao.evals.datasets import load
from vmao.evals.facts import found
from vmao.evals.questions import StudyQuestion, draw


def saved(path, *lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture
def examples(repository):
    return load(repository / "examples/questions.jsonl", Settings()).questions


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = '{"question": " Café sales? ", "facts": [2.70, ["a", "b"]]}\r\n\r\n{"id": 7, "question": "Why?"}\r\n'
    (tmp_path / "q.jsonl").write_bytes(text.encode(encoding))

    first, second = load(tmp_path / "q.jsonl", Settings()).questions

    assert (first.id, first.question, first.facts, second.id) == ("q1", "Café sales?", (("2.70",), ("a", "b")), "7")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ('{"question": "a"}\n{"question": ', "line 2 isn't valid JSON"),
        ('[{"question": "a"}]', "one on each line"),
        ('{"question": "a", "fact": ["b"]}', "Did you mean 'facts'"),
        ('{"question": " "}', "Line 1 of .* question"),
        ('{"question": "a", "facts": ["?"]}', "facts"),
        ('{"question": "a", "id": "../up"}', "id"),
        ('{"question": "a", "id": "x"}\n{"question": "b", "id": "X"}', "2 questions with the id 'x'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "q.jsonl").write_text(text)

    with pytest.raises(VmaoError, match=message):
        load(tmp_path / "q.jsonl", Settings())


def test_financebench_answers_take_their_unit_from_the_question(tmp_path):
    (tmp_path / "filings").mkdir()
    answers = {"Capex (in USD millions)?": "$1200.00", "Answer in USD billions.": "$3.40", "Margin?": "Down, to 4.5%."}
    lines = [
        {"id": f"f{n}", "question": question, "answer": answer, "source": "ACME_10K.pdf", "pages": [6]}
        for n, (question, answer) in enumerate(answers.items())
    ]

    dataset = load(saved(tmp_path / "q.jsonl", *lines), Settings())

    assert [q.facts for q in dataset.questions] == [(("1200 million",),), (("3.4 billion",),), (("4.5%",),)]
    assert dataset.questions[0].sources[0].pages == (6,)
    assert dataset.documents(tmp_path / "unused", Settings()) == tmp_path / "filings"


def test_musique_paragraphs_become_the_files_that_its_steps_name(tmp_path):
    saved(tmp_path / "corpus.jsonl", {"id": "p1", "title": "Mill", "text": "It is in Avon."})
    steps = [{"question": "?", "answer": "", "paragraph_id": id_} for id_ in ("p1", "p2")]
    line = {"id": "2hop__1", "question": "Where?", "answer": "Avon", "answer_aliases": ["AV"], "steps": steps}

    dataset = load(saved(tmp_path / "q.jsonl", line), Settings())

    [question] = dataset.questions
    assert (question.category, question.facts) == ("2 hops", (("Avon", "AV"),))
    folder = dataset.documents(tmp_path / "corpus", Settings())
    assert (folder / question.sources[0].source).read_text() == "# Mill\n\nIt is in Avon.\n"


def test_a_draw_is_seeded_and_takes_the_categories_in_turn(examples):
    draws = [draw(examples, "all", 4, seed) for seed in (1, 1, 2)]

    assert draws[0] == draws[1] != draws[2]
    assert all(len({question.category for question in drawn}) == 4 for drawn in draws)
    with pytest.raises(VmaoError, match="26 questions from 25"):
        draw(examples, "all", 26)


def test_unmarked_questions_fall_in_one_split_each_and_stay_there():
    questions = [StudyQuestion(id=f"q{n}", question="?") for n in range(90)]

    validation, test = ({q.id for q in draw(questions, split)} for split in ("validation", "test"))

    assert len(validation) + len(test) == len(validation | test) == 90
    assert 20 < len(validation) < 40
    assert {q.id for q in draw(questions[40:], "validation")} <= validation


class Room:
    """The data room, read with no help from vmao."""

    def __init__(self, path):
        self.path = path

    def rows(self, table, **where):
        with (self.path / f"tables/{table}.csv").open() as file:
            return [row for row in csv.DictReader(file) if all(row[key] in want for key, want in where.items())]

    def column(self, table, name, **where):
        return [float(row[name]) for row in self.rows(table, **where)]

    def total(self, table, name, **where):
        return sum(self.column(table, name, **where))

    def rise(self, table, name, **where):
        return self.total(table, name, half="H2", **where) - self.total(table, name, half="H1", **where)

    def nps(self, **where):
        return 100 * fmean((score >= 9) - (score <= 6) for score in self.column("survey", "nps_score", **where))

    def text(self, source, page=None):
        if source.endswith(".pdf"):
            return pypdfium2.PdfDocument(self.path / source)[page - 1].get_textpage().get_text_range()
        return (self.path / source).read_text()


@pytest.fixture
def room(repository):
    return Room(repository / "examples/data_room")


def worked(room):
    """Each question's figures that have to be computed from the tables."""
    accounts, sales = "monthly_accounts", "sales_by_product"
    underlying = room.total(accounts, "operating_profit_usd", half="H2") - room.total(
        accounts, "gain_on_depot_sale_usd"
    )
    fall = room.total(accounts, "operating_profit_usd", half="H1") - underlying
    saving = -room.rise(accounts, "support_cost_usd")
    costs = room.rise(accounts, "service_credits_usd") + room.rise(accounts, "repeat_visit_cost_usd")
    price = 2 * room.total(sales, "subscribers_billed", half="H2", product="Home 500")
    home = room.total(sales, "revenue_usd", half="H2", product="Home 500")
    counts = room.column("competitors", "closing_subscribers")
    return {
        "performance_1": [fall],
        "performance_7": [fmean(room.column("tickets", "resolution_hours", team="outsourced", category="install"))],
        "performance_8": [room.total("subscribers", "cancellations", region="North", half=h) for h in ("H1", "H2")],
        "competitive_3": [max(room.column("competitors", "nps", period="2025-H2")) - room.nps(half="H2")],
        "competitive_6": [late - early for early, late in zip(counts[:4], counts[4:], strict=True)],
        "financial_1": [underlying, fall],
        "financial_3": [room.rise(sales, "revenue_usd"), price, room.rise(sales, "revenue_usd") - price],
        "financial_4": [saving, costs, costs - saving],
        "financial_5": [home / room.total(sales, "revenue_usd", half="H2")],
        "strategic_3": [30 - room.nps(half="H2")],
        "strategic_4": [underlying - 5_000_000],
    }


def test_the_examples_are_in_the_papers_categories_and_marked_model_labelled(examples):
    assert Counter(q.category for q in examples) == {"performance": 8, "competitive": 7, "financial": 5, "strategic": 5}
    assert {q.labels for q in examples} == {"model-labelled"}


def test_every_expected_fact_is_in_its_gold_sources_or_follows_from_the_tables(examples, room):
    computed = worked(room)
    for question in examples:
        texts = [room.text(gold.source, page) for gold in question.sources for page in gold.pages or [None]]
        figures = [f"{abs(value):.6f}" for value in computed.get(question.id, [])]
        lines = [line for text in texts for line in text.splitlines()]

        assert [fact for fact in question.facts if not found(fact, [*lines, *figures])] == [], question.id
        assert all(any(found(fact, [figure]) for fact in question.facts) for figure in figures), question.id


def test_the_prose_agrees_with_the_tables(room):
    review, survey = room.text("operations/service_review.md"), room.text("operations/customer_survey_summary.txt")
    statement = room.text("finance/finance_report_2025.pdf", 2)
    for half in ("H1", "H2"):
        for region in ("North East", "South West"):
            where = {"half": half, "region": region}
            churn = room.total("subscribers", "cancellations", **where)
            churn /= room.total("subscribers", "opening_subscribers", **where)
            assert f"{fmean(room.column('tickets', 'resolution_hours', **where)):.1f} hours in {half}" in review
            assert f"{churn:.2%} in {half}" in review
            assert f"{room.nps(**where):.1f} in {half}" in survey
        assert f"{fmean(score >= 4 for score in room.column('survey', 'csat_score', half=half)):.1%}" in survey
        for line in [name for name in room.rows("monthly_accounts")[0] if name.endswith("_usd")]:
            assert f"{room.total('monthly_accounts', line, half=half):,.0f}" in statement
    assert room.total("sales_by_product", "revenue_usd") == room.total("monthly_accounts", "revenue_usd")


def test_every_document_says_that_it_is_fictional(room):
    sources = [path.relative_to(room.path).as_posix() for path in room.path.rglob("*.*")]

    assert len(sources) == 15
    assert [source for source in sources if "fictional" not in room.text(source, 1)] == []
