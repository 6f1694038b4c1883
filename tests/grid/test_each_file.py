"""A question that is asked of each file, and what may be said of all the files."""

import pytest
from bedrock import Error, call, claim, sub_question, verdict
from sample_leases import read_leases, write_leases

import vmao

PETS = sub_question(1, "Does the lease allow pets?", for_each_file=True)


@pytest.fixture
def leases(bedrock, tmp_path):
    bedrock.on["cells"] = read_leases
    return write_leases(tmp_path / "leases", 7)


def test_every_file_is_asked_and_a_dependant_gets_codes_count(bedrock, leases, cli):
    bedrock.plans(PETS, sub_question(2, "How many allow pets?", after=[1], agent="reasoning"))
    (leases / "broken.pdf").write_bytes(b"%PDF-1.7 and nothing more")

    report = vmao.ask("Which leases allow pets?", docs=[leases])

    count = next(iter(bedrock.asked("answer")[0].claims.values()))
    assert "8 files" in count
    assert "3 say yes (lease_0.txt, lease_3.txt, lease_6.txt)" in count
    assert "4 don't state it" in count
    assert "1 could not be settled (broken.pdf)" in count
    assert report.claims[0].tally.model_dump() == {"files": 8, "yes": 3, "others": (4,)}
    assert [row.cells[0].status for row in report.grid.rows].count("answered") == 3
    assert [(entry.id, entry.status) for entry in report.plan] == [("sq_001", "partial"), ("sq_002", "complete")]
    assert (len(bedrock.asked("cells")), len(bedrock.asked("answer")), report.summary[0].text) == (7, 1, count)
    assert cli("check", report.save("report.json")).returncode == 0


def test_a_count_of_one_file_reads_as_one_and_still_binds_the_writer(bedrock, tmp_path):
    def write(request):
        said = ["All of the files allow pets.", "None of the files allow pets."]
        return call("submit_report", summary=[{"text": text, "claims": list(request.claims)[:1]} for text in said])

    bedrock.plans(PETS)
    bedrock.on |= {"cells": read_leases, "report": write}

    report = vmao.ask("Which leases allow pets?", docs=[write_leases(tmp_path / "one", 1)])

    assert [statement.text for statement in report.summary] == [
        "All of the files allow pets.",
        "Of the 1 file asked “Does the lease allow pets?”, 1 says yes (lease_0.txt).",
    ]


def test_the_writer_may_spell_out_codes_count_but_not_change_it(bedrock, leases):
    def write(request):
        said = ["Three leases say that pets are allowed.", "Five leases say that pets are allowed."]
        return call("submit_report", summary=[{"text": text, "claims": list(request.claims)[:1]} for text in said])

    bedrock.plans(PETS)
    bedrock.on["report"] = write

    said = [statement.text for statement in vmao.ask("How many leases allow pets?", docs=[leases]).summary]

    assert (said[0], any("Five" in text for text in said)) == ("Three leases say that pets are allowed.", False)


def test_code_ranks_and_adds_up_a_column_of_amounts(bedrock, leases):
    bedrock.plans(PETS | {"columns": [{"name": "Monthly rent", "type": "money"}]})

    report = vmao.ask("What is the total rent?", docs=[leases])

    said = " ".join(statement.text for statement in (*report.summary, *report.findings))
    assert "from the highest: lease_6.txt with $1,006; lease_5.txt" in said
    assert "the total is $7,021" in said
    assert (report.status, bedrock.asked("answer")) == ("complete", [])


def test_code_counts_the_files_on_each_side_of_the_questions_threshold(bedrock, leases):
    bedrock.plans(
        PETS | {"question": "Which rents are over $1,004?", "columns": [{"name": "Monthly rent", "type": "money"}]}
    )

    [sides] = [claim.text for claim in vmao.ask("Which are dear?", docs=[leases]).claims if "above" in claim.text]

    assert "2 are above $1,004 (lease_6.txt, lease_5.txt); 1 is exactly at $1,004 (lease_4.txt); 4 are below" in sides


def test_a_file_that_the_planner_misses_is_a_gap_and_the_report_is_partial(bedrock, leases):
    bedrock.plans(PETS, gaps=["There is no lease for the shop."])

    report = vmao.ask("Do the leases and the shop's allow pets?", docs=[leases])

    assert (report.status, report.gaps) == ("partial", ["There is no lease for the shop."])


def test_a_count_leaves_out_what_the_verifier_withdrew_and_follows_a_repair(bedrock, leases):
    def doubt_the_first(request):
        first = [f"{next(iter(request.claims))}: a goldfish"] if "row_0001" in request.results[0] else []
        return call("submit_verdicts", verdicts=[verdict(id_, unsupported_claims=first) for id_ in request.results])

    def fail_at_first(request):
        return Error(400) if request.task.endswith("4") and not bedrock.asked("answer") else read_leases(request)

    bedrock.plans(PETS, sub_question(2, "How many allow pets?", after=[1], agent="reasoning"))
    bedrock.on |= {"verdicts": doubt_the_first, "cells": fail_at_first}

    report = vmao.ask("Which leases allow pets?", docs=[leases], max_iterations=2)

    assert "1 says yes (lease_6.txt)" in bedrock.asked("answer")[0].text
    counts = [claim.text for claim in report.claims if "say yes" in claim.text]
    assert len(counts) == 2
    assert all("2 say yes (lease_3.txt, lease_6.txt)" in count for count in counts)


def test_too_many_files_is_a_gap_and_no_row_is_dropped_in_silence(bedrock, leases):
    bedrock.plans(PETS)

    report = vmao.ask("Which leases allow pets?", docs=[leases], max_rows=3)

    assert (report.status, bedrock.asked("cells")) == ("failed", [])
    assert "7 rows" in report.gaps[0]


def test_neither_a_worker_nor_the_writer_may_speak_for_the_other_files(bedrock, docs):
    rest = "None of the other filings gives sales."

    def answer(request):
        asked = request.text.split('" source="the question"')[0][-9:]
        id_, line = next(iter(request.evidence.items()))
        return call("submit_answer", claims=[claim(line, id_, line), claim(rest, asked)])

    bedrock.on["answer"] = answer
    bedrock.on["report"] = lambda r: call("submit_report", summary=[{"text": rest, "claims": list(r.claims)}])

    report = vmao.ask("Which of these 40 filings give sales?", docs=[docs])

    assert (len(report.claims), report.summary[0].text) == (1, report.claims[0].text)
