import pytest
from bedrock import call

import vmao
from vmao.nodes.writing.language import language_warnings
from vmao.schema.evidence import Statement
from vmao.schema.state import Turn
from vmao.schema.submissions import Draft

ENGLISH = "The sales of region 3 were 350 crates."
GERMAN = "Der Umsatz der Region 3 betrug 350 Kisten."
JAPANESE = "地域3の売上は350箱でした。"


@pytest.mark.parametrize(
    ("query", "planned", "prose", "named"),
    [
        ("Wie hoch war der Umsatz der Region 3?", "de", ENGLISH, "(en) than the question (de)"),
        ("Wie hoch war der Umsatz der Region 3?", "en", ENGLISH, "(en) than the question (de)"),
        ("What were the sales of region 3?", "en", GERMAN, "(de) than the question (en)"),
        ("Sales?", "en", JAPANESE, "(ja) than the question (en)"),
        ("地域3の売上は？", "ja-JP", ENGLISH, "(en) than the question (ja)"),
        ("Wie hoch war der Umsatz der Region 3?", "en", GERMAN, None),
        ("売上高推移", "en", JAPANESE, None),
        ("Société Générale net income?", "en", ENGLISH, None),
        ("What were the sales of region 3? Answer in German.", "de", GERMAN, None),
        ("Wie hoch war der Umsatz?", "de", "EBITDA 2023: 4.3", None),
        ("Wie hoch war der Umsatz?", "de", "", None),
    ],
)
def test_only_a_plain_difference_of_language_is_told(query, planned, prose, named):
    warnings = language_warnings(Turn(query=query, language=planned), Draft(summary=(Statement(text=prose),)))

    assert warnings == ([f"The report is in another language {named}."] if named else [])


def test_a_report_in_another_language_carries_the_warning(bedrock, docs):
    bedrock.on["report"] = lambda r: call("submit_report", summary=[{"text": GERMAN, "claims": list(r.claims)}])

    report = vmao.ask("What were the sales of region 3?", docs=[docs])

    assert ["(de)" in warning and "(en)" in warning for warning in report.warnings] == [True]
