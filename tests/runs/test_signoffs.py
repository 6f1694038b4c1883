"""Sign-offs: kept beside a run, shown in its report, and lapsing with their cell."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sample_leases import lease, read_leases, write_leases

import vmao
from vmao.runs.databases import open_runs
from vmao.runs.signoffs import Decision, RunReview

COLUMNS = ["Monthly rent:money", "Yearly rent:money=[Monthly rent] * 12"]


@pytest.fixture
def grid(bedrock, tmp_path):
    bedrock.on["cells"] = read_leases
    return vmao.grid(COLUMNS, docs=[write_leases(tmp_path / "leases", 3)], run_id="q3")


def sign(cell, state="ok", name="Ana", run_id="q3", **fields):
    with open_runs(vmao.Settings()) as runs:
        decision = Decision(target=cell.id, state=state, name=name, **fields)
        RunReview(runs.unsigned_report(run_id)).sign(runs.signoffs(run_id), decision)


def stored(run_id="q3"):
    with open_runs(vmao.Settings()) as runs:
        return runs.report(run_id)


def test_a_correction_stands_beside_the_sources_value_and_its_formula_follows(grid):
    sign(grid.grid.rows[0].cells[0], "flagged", corrected="$2,000", note="See the amendment.")

    rent, yearly = (report := stored()).grid.rows[0].cells

    assert (rent.value, rent.correction.value, rent.correction.by) == (1000, 2000, "Ana")
    assert (yearly.value, yearly.correction.value) == (12000, 24000)
    assert (report.evidence, report.claims) == (grid.evidence, grid.claims)
    with open_runs(vmao.Settings()) as runs:
        RunReview(grid).take_back(runs.signoffs("q3"), rent.id)
    assert stored() == grid


def test_a_correction_of_the_wrong_type_the_same_value_or_no_cell_is_refused_and_not_kept(grid):
    cell = grid.grid.rows[0].cells[0]

    with pytest.raises(vmao.VmaoError, match="money"):
        sign(cell, corrected="plenty")
    for same in ("$1,000", "1000", "$1 thousand"):
        with pytest.raises(vmao.VmaoError, match="corrects nothing"):
            sign(cell, "flagged", corrected=same)
    with pytest.raises(vmao.VmaoError, match="no such figure"):
        sign(cell.but(id="g00000000"))

    assert stored().signoffs == []


def test_people_who_sign_off_at_once_lose_nothing(grid):
    cells = [cell for row in grid.grid.rows for cell in row.cells]

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda pair: sign(pair[0], name=pair[1]), [(c, name) for c in cells for name in ("Ana", "Bo")]))

    with open_runs(vmao.Settings()) as runs:
        marks = runs.signoffs("q3").by_target()
    assert {id_: sorted(mark.name for mark in both) for id_, both in marks.items()} == {
        c.id: ["Ana", "Bo"] for c in cells
    }
    assert {mark.target: mark for mark in stored().signoffs} == {id_: both[-1] for id_, both in marks.items()}


def test_a_mark_that_was_not_seen_is_not_signed_over(grid):
    sign(cell := grid.grid.rows[0].cells[0], "flagged", corrected="$5", seen=0)

    with pytest.raises(vmao.VmaoError, match="another tab"):
        sign(cell, name="Bo", seen=0)

    assert stored().signoffs[0].corrected == "$5"
    sign(cell, name="Bo", seen=1)
    assert [mark.name for mark in stored().signoffs] == ["Bo"]


def test_a_signoff_survives_a_refresh_only_while_its_cell_is_unchanged(grid, tmp_path):
    same, changing = (row.cells[0] for row in grid.grid.rows[:2])
    sign(same, "flagged", corrected="$5")
    sign(changing)
    (tmp_path / "leases/lease_1.txt").write_text(lease(7))

    again = vmao.grid(start_from="q3", run_id="q30")

    assert [mark.target for mark in again.signoffs] == [same.id]
    assert again.grid.rows[0].cells[1].correction.value == 60
    assert (stored("q30"), len(stored("q3").signoffs)) == (again, 2)
    assert [("lease_0.txt" in warning, "lease_1.txt" in warning) for warning in again.warnings] == [(False, True)]


def test_signoffs_stay_on_a_text_column_that_a_later_formula_makes_a_number(bedrock, tmp_path):
    bedrock.on["cells"] = read_leases
    first = vmao.grid(["Monthly rent"], docs=[write_leases(tmp_path / "leases", 3)], run_id="q3")
    for row, corrected in zip(first.grid.rows, (None, "$2,000", "see the side letter"), strict=True):
        sign(row.cells[0], corrected=corrected)

    again = vmao.grid(["Yearly rent=[Monthly rent] * 12"], start_from="q3")

    rents, yearly = zip(*(row.cells for row in again.grid.rows), strict=True)
    assert [cell.value for cell in yearly] == [12_000, 12_012, 12_024]
    assert [signoff.target for signoff in again.signoffs] == [rents[0].id, rents[1].id]
    assert (yearly[1].correction.value, again.grid.changes) == (24_000, ())
    assert ["lease_2.txt" in warning for warning in again.warnings] == [True]
    assert again.usage.model_calls == 0


@pytest.mark.parametrize("said", ["waived (normally $1,000)", "$1,000 per quarter"])
def test_a_text_that_says_more_than_a_number_is_asked_again_and_its_signoff_lapses(bedrock, tmp_path, said):
    bedrock.on["cells"] = lambda request: read_leases(request, Monthly={"value": said})
    first = vmao.grid(["Monthly rent"], docs=[write_leases(tmp_path / "leases", 1)], run_id="q3")
    assert first.grid.rows[0].cells[0].value == said
    sign(first.grid.rows[0].cells[0])
    bedrock.on["cells"] = read_leases

    again = vmao.grid(["Yearly rent=[Monthly rent] * 12"], start_from="q3")

    assert (len(bedrock.asked("cells")), again.grid.rows[0].cells[0].value, again.signoffs) == (2, 1_000, [])


def test_deleting_a_run_deletes_its_signoffs_and_no_others(grid):
    sign(grid.grid.rows[0].cells[0])
    vmao.grid(start_from="q3", run_id="q30")

    with open_runs(vmao.Settings()) as runs:
        runs.delete("q3")

        assert (runs.signoffs("q3").by_target(), len(runs.report("q30").signoffs)) == ({}, 1)
