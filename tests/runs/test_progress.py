"""The account of a run's progress that the terminal and the app share."""

from bedrock import sub_question
from sample_leases import read_leases, write_leases

import vmao
from vmao.runs.progress import RunProgress, read_event


def test_a_sub_question_counts_as_running_while_its_rows_are_filled(bedrock, tmp_path):
    bedrock.on["cells"] = read_leases
    bedrock.plans(
        sub_question(1, "Are pets allowed?", for_each_file=True),
        sub_question(2, "How many?", after=[1], agent="reasoning"),
    )
    progress, while_filling = RunProgress(), set()

    def on_event(raw):
        progress.take(read_event(raw))
        if raw["type"] == "filled":
            while_filling.update(progress.running)

    report = vmao.ask("Which leases allow pets?", docs=[write_leases(tmp_path / "leases", 3)], on_event=on_event)

    assert (while_filling, progress.running) == ({"sq_001"}, set())
    assert (progress.rows_done, [*progress.plan]) == ((3, 3), ["sq_001", "sq_002"])
    assert progress.usage.total_tokens == report.usage.total_tokens
