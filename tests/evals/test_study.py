import csv
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bedrock import Error, call, claim, quote_best_line, sub_question, verdict

from vmao import Report, Settings, VmaoError
from vmao.evals.study import Study

OUT = Path("out")


@pytest.fixture
def questions(tmp_path):
    """The second expects a fact that no document holds."""
    lines = [
        {"id": "one", "question": "What were the sales of region 1?", "category": "north", "facts": ["150"]},
        {"id": "two", "question": "What were the sales of region 2?", "category": "south", "facts": ["250", "tons"]},
    ]
    lines[0] |= {"split": "validation", "sources": [{"source": "region_1.txt"}]}
    lines[1] |= {"split": "test"}
    path = tmp_path / "questions.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture
def study(bedrock, docs, questions, monkeypatch):
    """Runs a study, as if without the `export` extra: a chart takes a second."""
    monkeypatch.setitem(sys.modules, "vl_convert", None)
    bedrock.on["scores"] = lambda r: call(
        "submit_scores", reasons="=1+1", completeness=5 if "region 1" in r.text else 2, source_quality=4
    )

    def run(*methods, settings=(), **options):
        return Study(questions, OUT, methods, **options).run(Settings(**{"docs": [docs], **dict(settings)}))

    return run


def summary(results, method, category="all"):
    return next(s for s in results.summaries if (s.method, s.category) == (method, category))


def phases(bedrock):
    return [request.phase for request in bedrock.requests]


def test_three_methods_are_scored_as_worked_independently_and_charged_what_the_model_billed(study, bedrock):
    billed = {}
    for method in ("single", "static", "vmao"):
        bedrock.requests.clear()
        study(method, no_judge=True)
        billed[method] = sum(request.used for request in bedrock.requests)
    bedrock.requests.clear()

    results = study(jobs=3)

    assert phases(bedrock) == ["scores"] * 6
    for method, tokens in billed.items():
        overall = summary(results, method)
        means = {name: overall.scores[name].mean for name in ("completion", "facts", "pages", "grounded")}
        assert means == {"completion": 0.5, "facts": 0.75, "pages": 1, "grounded": 1}
        # A quarter of the resamples of two questions are all the one, and a quarter all the other.
        assert (overall.scores["facts"].interval, overall.scores["completeness"].interval) == ((0.5, 1), (2, 5))
        assert (overall.scores["tokens"].mean, overall.tokens_to_single) == (tokens / 2, tokens / billed["single"])
        assert summary(results, method, "south").scores["facts"].mean == 0.5
    single = summary(results, "single").differences
    assert (single["facts"].interval, single["tokens"].mean) == ((0, 0), (billed["single"] - billed["vmao"]) / 2)
    assert f"| Median | {billed['single'] / 2:,.0f} |" in (OUT / "results.md").read_text(encoding="utf-8")
    assert "150 crates" in Report.load(OUT / "reports/static/one.json").summary[0].text


def test_the_single_agent_makes_only_its_own_calls_with_every_tool(study, bedrock):
    study("vmao", no_judge=True, sample=1)
    specialist = set(bedrock.asked("answer")[0].tools)
    bedrock.requests.clear()

    study("single", no_judge=True, sample=1)

    assert phases(bedrock) == ["answer"]
    assert set(bedrock.requests[0].tools) > specialist


def test_the_static_pipeline_skips_what_is_off_and_goes_on_after_an_empty_stage(study, bedrock):
    bedrock.on["answer"] = lambda r: call("submit_answer", claims=[]) if r.task == "sq_001" else think(r)

    def think(request):
        return call("submit_answer", claims=[claim("Nothing follows from nothing.")])

    study("static", no_judge=True, split="test")

    plan = Report.load(OUT / "reports/static/two.json").plan
    assert [(entry.agent_type, entry.attempts) for entry in plan] == [("rag", 1), ("reasoning", 1)]
    assert phases(bedrock) == ["answer", "answer", "report"]


def test_without_the_verifier_or_replanning_weak_work_is_not_retried(study, bedrock):
    bedrock.on["verdicts"] = lambda request: call("submit_verdicts", verdicts=[verdict("sq_001", 0.55)])

    rows = study("vmao", "no_verifier", "no_replanning", no_judge=True, split="test").rows

    assert [Report.load(OUT / f"reports/{row.method}/two.json").plan[0].attempts for row in rows] == [2, 1, 1]
    assert ["verify" in row.usage.by_phase for row in rows] == [True, False, True]


@pytest.mark.parametrize(
    ("method", "dependency", "memory"),
    [("vmao", True, True), ("no_dependency_context", False, True), ("no_memory", True, False)],
)
def test_an_ablation_takes_away_its_own_part_of_a_workers_brief(study, bedrock, method, dependency, memory):
    bedrock.plans(sub_question(1), sub_question(2), sub_question(3, after=[1]))

    study(method, no_judge=True, split="test")

    brief = bedrock.asked("answer", "sq_003")[0].text
    assert ("<dependency" in brief, "<memory>" in brief) == (dependency, memory)


def test_an_invented_figure_reaches_the_reader_only_without_the_claim_check(study, bedrock):
    def embellish(request):
        [true] = quote_best_line(request).calls[0][1]["claims"]
        return call("submit_answer", claims=[true, true | {"text": "Returns were 987 crates."}])

    bedrock.on["answer"] = embellish

    results = study("ablations", no_judge=True, split="test")

    grounded = {row.method: row.scores["grounded"] for row in results.rows}
    assert grounded.pop("no_claim_check") < 1
    assert list(grounded.values()) == [1] * 5
    assert summary(results, "no_claim_check").ungrounded_figures == 1


def test_the_judge_cannot_tell_the_methods_apart(study, bedrock):
    study("single", "vmao", "no_verifier", judge="mistral.judge", split="test")

    first, *others = bedrock.asked("scores")
    assert [request.body for request in others] == [first.body] * 2
    assert first.model == "mistral.judge"
    assert "region_2.txt" in first.text


def test_the_judge_reads_a_gap_without_the_plans_ids(study, bedrock):
    bedrock.on["answer"] = lambda request: call("submit_answer", claims=[])

    study("single", split="test")

    [request] = bedrock.asked("scores")
    assert ("<gap>" in request.text, "sq_001" in request.text) == (True, False)


def test_another_judge_scores_the_kept_answers_again(study, bedrock):
    for judge in ("mistral.first", "mistral.first", "mistral.second"):
        study("single", judge=judge, split="test")

    assert [request.model for request in bedrock.asked("scores")] == ["mistral.first", "mistral.second"]


def test_a_failed_judge_is_owned_up_to_and_retried_without_answering_again(study, bedrock):
    working, bedrock.on["scores"] = bedrock.on["scores"], lambda r: call("submit_scores", completeness=9)
    failed = study("single")
    bedrock.on["scores"] = working
    bedrock.requests.clear()

    mended = study("single")

    assert (failed.unjudged, mended.unjudged) == (2, 0)
    assert "completeness" not in summary(failed, "single").scores
    assert any("failed to score: 2" in note for note in failed.notes)
    assert phases(bedrock) == ["scores"] * 2


def test_a_persons_marks_replace_the_judges_and_are_kept(study, bedrock):
    study("single")
    with (OUT / "scores.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["judge_reasons"] == "'=1+1"
    rows[1]["completeness"] = "3,5"
    with Path("marks.csv").open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    bedrock.requests.clear()

    study("single", corrections=Path("marks.csv"))
    later = study("single")

    assert summary(later, "single").scores["completeness"].mean == (5 + 3.5) / 2
    assert [row.corrected for row in later.rows] == [(), ("completeness",)]
    assert bedrock.requests == []


def test_corrections_with_a_bad_line_change_nothing(study):
    study("single")
    for line, message in [("single,two,6", "Line 3 .* from 1 to 5"), ("single,ten,3", "no such answer")]:
        Path("marks.csv").write_text(f"method,question,completeness\nsingle,one,1\n{line}\n")
        with pytest.raises(VmaoError, match=message):
            study("single", corrections=Path("marks.csv"))

    assert summary(study("single"), "single").scores["completeness"].mean == 3.5


def test_a_sweep_runs_each_point_on_the_validation_split(study, bedrock):
    bedrock.on["verdicts"] = lambda request: call("submit_verdicts", verdicts=[verdict("sq_001", 0.74)])

    results = study(sweeps=["complete_threshold=0.65,0.8 max_iterations=1", "cost_weight=0.2"], no_judge=True)

    assert [(row.method, row.question, row.status) for row in results.rows] == [
        ("vmao", "one", "complete"),
        ("vmao complete_threshold=0.65 max_iterations=1", "one", "complete"),
        ("vmao complete_threshold=0.8 max_iterations=1", "one", "partial"),
        ("vmao cost_weight=0.2", "one", "complete"),
    ]
    assert any("only when slots or budget are short" in note for note in results.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sweeps": ["threshold=0.5"]}, "Did you mean"),
        ({"sweeps": ["complete_threshold=0.5,7"]}, "complete_threshold"),
        ({"sweeps": ["complete_threshold"]}, "a setting and its values"),
        ({"sweeps": ["database_url=hush"]}, "is secret"),
        ({"settings": {"docs": ["."]}}, "would find the answers"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_spent(study, bedrock, options, message):
    with pytest.raises(VmaoError, match=message):
        study(**options)

    assert bedrock.requests == []


def test_answers_given_under_other_conditions_are_not_mixed(study, docs, questions):
    study("single", no_judge=True)
    study("single", no_judge=True, settings={"worker_timeout": 900, "max_iterations": 3})

    with pytest.raises(VmaoError, match="other values of fallback_model, model, verifier_model"):
        study("vmao", settings={"model": "another"})
    questions.write_text(questions.read_text().replace("region 2", "region 3"))
    with pytest.raises(VmaoError, match="two was another question"):
        study("vmao")
    (docs / "region_1.txt").write_text("Restated.")
    with pytest.raises(VmaoError, match="other values of documents"):
        study("vmao")


def test_a_study_that_lost_its_access_goes_on_where_it_stopped(study, bedrock):
    bedrock.on["answer"] = lambda r: Error(403) if "region 2?" in r.text else quote_best_line(r)
    with pytest.raises(VmaoError):
        study("single", no_judge=True)
    bedrock.on["answer"] = quote_best_line
    bedrock.requests.clear()

    results = study("single", no_judge=True)

    assert ["region 2?" in request.text for request in bedrock.requests] == [True]
    assert [row.scores["facts"] for row in results.rows] == [1, 0.5]


def test_jobs_run_questions_at_once(study, bedrock):
    together = threading.Barrier(2, timeout=30)
    bedrock.on["answer"] = lambda request: (together.wait(), quote_best_line(request))[1]

    assert [row.scores["facts"] for row in study("single", no_judge=True, jobs=2).rows] == [1, 0.5]


@pytest.mark.slow
def test_ctrl_c_keeps_finished_answers_and_none_that_it_cut_short(bedrock, docs, questions):
    waiting = threading.Event()
    bedrock.on["answer"] = lambda r: (waiting.set(), bedrock.hang())[1] if "region 2?" in r.text else quote_best_line(r)
    command = [Path(sys.executable).with_name("vmao"), "eval", questions, "--docs", docs, "--out", OUT, "--no-judge"]
    with subprocess.Popen(
        [*command, "--methods", "vmao"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert waiting.wait(100)
        process.send_signal(signal.SIGINT)
        told = process.communicate(timeout=30)[1]

    assert (process.returncode, "Traceback" in told) == (130, False)
    assert [path.name for path in OUT.glob("reports/*/*")] == ["one.json"]


def test_a_category_stays_text_in_the_table_the_sheet_and_the_chart(bedrock, docs, questions):
    category = "=A1|<script>![x](y)"
    questions.write_text(questions.read_text().replace("north", category))

    Study(questions, OUT, ["single"], no_judge=True).run(Settings(docs=[docs]))

    assert r"## =A1\|&lt;script>!\[x\](y)" in (OUT / "results.md").read_text(encoding="utf-8")
    assert f",'{category}," in (OUT / "scores.csv").read_text(encoding="utf-8")
    assert {category, "single", "Facts found"} <= set(ElementTree.parse(OUT / "chart.svg").getroot().itertext())


@pytest.mark.slow
def test_the_extractive_engine_is_scored_on_the_examples_with_no_key(cli, repository):
    examples = repository / "examples"
    arguments = ["--docs", examples / "data_room", "--engine", "extractive", "--out", OUT, "--json"]

    done = cli("eval", examples / "questions.jsonl", *arguments)

    assert done.returncode == 0, done.stderr
    overall = json.loads(done.stdout)["summaries"][0]
    assert (overall["n"], overall["ungrounded_figures"], overall["usage"]["total_tokens"]) == (25, 0, 0)
    assert overall["scores"]["facts"]["mean"] > 0.25
