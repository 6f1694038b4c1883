"""What a question's report says, read from its Markdown."""

import re
import subprocess
import sys
import tomllib
from string import Formatter

import pytest
from bedrock import call, sub_question
from sample_report import said, sample

import vmao
from vmao import Report
from vmao.report.outline import Outline
from vmao.report.phrases import phrases
from vmao.schema.evidence import Citation, Claim, Evidence


def note(text, number):
    return re.search(rf"\*\*\[{number}\]\*\*.*?(?=\n\*\*\[|\n## )", text, re.DOTALL)[0]


def test_the_answer_its_coverage_a_table_and_the_caveats_come_first():
    text = sample().to_markdown()

    order = ["3 of 5", "Tickets took", "| Measure", "Before you use this", "Contradiction", "Gap:", "Assumption:"]
    order += ["encrypted", "Key findings", "Analysis", "Conclusions", "Sources", "How this was", "added little"]
    places = [text.index(part) for part in order]
    assert places == sorted(places)


def test_a_sub_question_that_was_split_is_not_counted():
    plan = [entry.but(status="split") if entry.status == "partial" else entry for entry in sample().plan]

    assert "3 of 4 sub-questions" in sample(plan=plan).to_markdown()


def test_a_note_gives_the_file_page_and_quote_under_its_header_and_unit():
    found = note(sample().to_markdown(), 4)

    assert "finance/report 2025.pdf, page 2" in found
    assert "> In US dollars.  \n> H1 2025 H2 2025  \n> …  \n> Service credits (174,000) (968,000)" in found
    assert "Revenue" not in found


@pytest.mark.parametrize(
    ("number", "shown", "absent"),
    [
        (
            2,
            ["(968000 - 174000)", "Input:", "Repeat visit cost (371,000)", "found in the source ✓ Meaning rev"],
            "not rev",
        ),
        (3, ["(judgement)", "Rests on:** The audit counted 71 agents. [5]"], "Figures found"),
        (6, ["○ Figures found in the source ○ Meaning not reviewed", "Read by OCR"], "✓ Meaning"),
        (7, ["Output of model-written code", "print(corr(wait, churn))"], "SQL"),
        (9, ["reasoning without a source"], "Figures found"),
        (10, ["SQL query: tickets.csv", "SELECT month", "July \\| 30.5"], "Meaning"),
        (11, ["Peers resolve", "(https://example.org/a_%28b%29)"], "file:"),
    ],
)
def test_each_kind_of_support_is_labelled_as_what_it_is(number, shown, absent):
    found = note(sample().to_markdown(), number)

    assert [part for part in shown if part not in found] == []
    assert absent not in found


def test_judgement_looks_different_from_fact():
    text = sample().to_markdown()

    assert "- *Hold the vendor to its staffing level.* [5] (judgement)" in text
    assert "*Understaffing at the vendor is the likeliest cause.* [3] (judgement)" in text
    assert "*A queue grows without bound above 100% utilisation.* [9] (reasoning without a source)" in text
    assert "- Service credits rose from $174,000 to $968,000. [4]\n" in text


def test_a_contradictions_sides_share_a_row():
    assert re.search(r"^\| The audit counted 71.*\| The vendor reports 96", sample().to_markdown(), re.MULTILINE)


def test_a_chart_is_a_table_with_signed_steps_for_a_waterfall():
    text = sample().to_markdown()

    assert "| July | 30.5 [10] | 14.1 [10] |" in text
    assert "| Credits, H1 | 174,000 [4] |\n| Rise | +1,445,000 [2] |\n| Visits, H1 | -371,000 [8] |" in text


def test_a_run_without_the_code_check_earns_no_mark_for_it():
    text = sample(checked=False).to_markdown()

    assert "Figures found" not in text
    assert "Figures not checked" in text


def test_an_unknown_price_is_not_shown_as_free():
    assert phrases("en")["cost_unknown"] in sample(usage={"total_tokens": 5, "cost_usd": None}).to_markdown()


def test_an_extractive_report_says_so_and_puts_the_source_beside_a_row():
    row, header = "Service credits (174,000) (968,000)", "H1 2025 H2 2025"
    citations = [{"id": "e1", "quote": row}, {"id": "e1", "quote": header}]
    claims = [{"id": "c1", "text": row, "kind": "quoted", "citations": citations}]

    text = sample(engine="extractive", claims=claims, summary=[said(row, "c1")]).to_markdown()

    assert "chosen by keyword" in text
    assert f"- “{row}” [1]  \n  — finance/report 2025.pdf, page 2" in text
    assert "verifier's confidence" not in text


def test_german_gets_its_own_words_and_decimal_mark_but_quotes_as_written():
    text = sample(language="de-DE").to_markdown()

    assert "## Quellen" in text
    assert "| +1.445.000 [2] |" in text
    assert "> Service credits (174,000) (968,000)" in text


@pytest.mark.parametrize("language", ["de", "ja"])
def test_a_translation_has_every_phrase_with_the_same_blanks(repository, language):
    def blanks(name):
        table = tomllib.loads((repository / f"report/phrases/{name}.toml").read_text(encoding="utf-8"))
        return {key: {field for _, field, _, _ in Formatter().parse(text) if field} for key, text in table.items()}

    assert blanks(language) == blanks("en")


def test_markdown_loads_nothing_heavy():
    heavy = {"docx", "typst", "vl_convert", "jinja2", "rich", "lxml", "langgraph"}
    code = "import sys, vmao.report.renderers.markdown; print(*sys.modules)"

    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout

    assert not heavy & set(loaded.split())


@pytest.mark.parametrize("status", ["complete", "partial"])
@pytest.mark.parametrize("language", ["en", "de", "ja"])
def test_an_extractive_report_says_that_quotes_were_found_and_not_that_it_answered(language, status):
    lines = sample(engine="extractive", language=language, status=status).to_markdown().splitlines()
    about = next(line for line in lines if " · " in line)

    assert about.startswith("○ " + phrases(language)[f"extractive_{status}"])
    assert not re.search("✓|answered|beantwortet|回答", about)


def test_a_report_prints_as_its_markdown():
    assert str(sample()) == sample().to_markdown()


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [("34.6359195729", "Result in percent", "34.6359%"), ("1,445,000.126", "", "1,445,000.13"), ("7", "", "7")],
)
def test_a_result_is_shown_short_with_its_unit_and_without_the_name_that_a_model_gave_it(value, unit, shown):
    result = Evidence(kind="calculation", source="calculation", heading=unit, text=f"m22 = {value}", expression="3 + 4")
    claim = Claim(id="c1", text="It is 7.", kind="calculated", citations=[Citation(id=result.id)])
    keys = {"run_id": "r", "query": "?", "engine": "model", "status": "complete", "stop_reason": "ready", "title": "T"}

    assert f"3 + 4\n= {shown}\n" in Report(**keys, claims=[claim], evidence=[result]).to_markdown()


@pytest.mark.parametrize(
    ("answer", "unsupported", "kept"),
    [("Yes: it sold 150 crates.", [], True), ("Yes: it sold 987 crates.", [], False), ("Yes: a record.", [1], False)],
)
def test_a_yes_or_no_leads_as_a_judgement_if_it_passes_both_checks(bedrock, docs, answer, unsupported, kept):
    def write(request):
        cited = {"claims": list(request.claims)}
        return call("submit_report", answer=cited | {"text": answer}, summary=[cited | {"text": "It sold 150 crates."}])

    bedrock.plans(sub_question(1))
    bedrock.on |= {"report": write, "review": lambda request: call("submit_review", unsupported=unsupported)}

    text = vmao.ask("Did region 1 sell well?", docs=[docs]).to_markdown()

    assert (f"**Answer:** *{answer}* [1] (judgement)\n\nIt sold 150 crates." in text, answer in text) == (kept, kept)


def test_a_name_with_digits_is_no_figure_to_review():
    text = "Sales in lease_3.txt and the 10-K were 42 crates."
    verdicts = [{"text": t, "status": "found", "start": text.index(t)} for t in ("lease_3.txt", "10-K", "42")]
    claims = [{"id": "c1", "text": text, "kind": "quoted", "figures": verdicts}]

    report = sample(claims=claims, summary=[{"text": text, "claims": ["c1"]}], findings=[], analysis=[], tables=[])

    assert [f.text for f in Outline(report).figures if f.where == text] == ["42"]
