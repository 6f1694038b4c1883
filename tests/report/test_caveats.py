"""Which gaps and warnings the reader must see, and which only tell how the run went."""

import re

import pytest
from bedrock import call, claim, sub_question
from sample_grids import grid_report
from sample_report import sample
from saved_reports import section

import vmao
from vmao.report.caveats import caveats_of
from vmao.report.outline import Outline
from vmao.schema.warning_forms import WarningForm


def test_before_you_use_this_has_no_id_search_or_news_of_the_run(bedrock, docs):
    def answer(request):
        return call("submit_answer", claims=[claim("Sales were 987 crates.", next(iter(request.evidence)), "sales")])

    bedrock.plans(sub_question(1))
    bedrock.on["answer"] = answer

    text = vmao.ask("Sales?", docs=[docs], max_iterations=1).to_markdown()

    assert re.fullmatch(
        r"- \*\*Gap:\*\* Not found in the sources: “[^”]+”", section(text, "Before you use this").strip()
    )
    assert re.search("sq_001: Searched for: .*\n- Claims that failed", section(text, "How this was researched"))


@pytest.mark.parametrize(
    ("warning", "is_routine"),
    [
        (WarningForm.ATTEMPT_FAILED.format(task="a", cause="it timed out"), True),
        (WarningForm.REPORTS_SKIPPED.format(files="r.md"), True),
        (WarningForm.LINKS_SKIPPED.format(files="bid"), False),
        (WarningForm.UNREAD.format(files="a.pdf", cause="it is empty"), False),
        ("A warning of a later version.", False),
        # As the first release stored them.
        ("Claims that failed a check and were left out: 2.", True),
        ("Bedrock was busy, so the fallback model haiku stood in.", True),
    ],
)
@pytest.mark.parametrize("audience", ["author", "colleague"])
def test_only_a_warning_of_what_the_run_mended_is_routine(warning, is_routine, audience):
    caveats = Outline(sample(warnings=[warning]), audience).caveats

    assert (len(caveats.routine), len(caveats.warnings)) == (is_routine, not is_routine)


def test_files_that_are_unread_for_one_cause_share_a_warning():
    warnings = [WarningForm.PARTLY_READ.format(files=f"{n}.pdf", cause=f"it lacks page {n}") for n in range(1, 8)]

    caveats = caveats_of(grid_report(warnings=warnings))

    files = WarningForm.MANY_FILES.format(count=7, names="1.pdf, 2.pdf, 3.pdf, 4.pdf, 5.pdf, …")
    assert caveats.warnings == [WarningForm.PARTLY_READ.format(files=files, cause="it lacks some pages")]
    assert caveats.routine == warnings
