"""Sets of sources, uploads into them, and saved sets of columns."""

import io
import zipfile

import pytest

import vmao
from vmao.runs import column_sets
from vmao.runs.indexing import SetIndex
from vmao.runs.source_sets import SourceSets
from vmao.runs.uploads import NameTaken, save_upload
from vmao.schema.grid import Column


@pytest.fixture
def settings():
    return vmao.Settings(max_file_mb=0.01)


@pytest.fixture
def deal(settings):
    return SourceSets(settings).create("Harbour")


def kept(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_sets_keep_their_files_apart_and_outlast_a_restart(settings, deal):
    other = SourceSets(settings).create("Airport")
    save_upload(deal.uploads, "legal/a.txt", [b"one"], settings)

    again = SourceSets(settings)

    assert [(each.name, each.docs) for each in again.all()] == [("Airport", ()), ("Harbour", (deal.uploads,))]
    assert again.holding([str(deal.uploads)]) == deal
    with pytest.raises(vmao.VmaoError, match="already"):
        again.rename(other.id, " harbour ")


def test_the_users_own_folder_is_never_written_to_or_deleted(docs):
    sets, before = SourceSets(settings := vmao.Settings(docs=[docs])), kept(docs)
    (given,) = sets.all()

    save_upload(given.uploads, "new.txt", [b"new"], settings)
    with pytest.raises(vmao.VmaoError, match="--docs"):
        sets.delete(given.id)
    with pytest.raises(vmao.VmaoError, match="uploaded"):
        given.remove("region_1.txt")

    assert (kept(docs), given.docs) == (before, (docs, given.uploads))
    assert sets.holding([docs]) == sets.holding(given.docs) == given


@pytest.mark.parametrize("name", ["../a.txt", "/a.txt", "a/../../b.txt", "..\\a.txt", ".env", "", "a\0", "x" * 300])
def test_a_name_that_is_not_plain_is_refused(settings, deal, name):
    with pytest.raises(vmao.VmaoError, match="rename it"):
        save_upload(deal.uploads, name, [b"text"], settings)

    assert kept(settings.home) == [f"sets/{deal.id}/name.txt"]


def test_an_endless_upload_is_cut_off_at_the_limit_and_leaves_nothing(settings, deal):
    with pytest.raises(vmao.VmaoError, match="max_file_mb"):
        save_upload(deal.uploads, "big.txt", iter(lambda: b"x" * 1000, None), settings)

    assert (list(deal.uploads.iterdir()), deal.docs) == ([], ())


def test_another_version_replaces_a_file_only_when_that_is_asked_for(settings, deal):
    path = save_upload(deal.uploads, "a.txt", [b"one"], settings)
    save_upload(deal.uploads, "a.txt", [b"one"], settings)
    with pytest.raises(NameTaken):
        save_upload(deal.uploads, "a.txt", [b"two"], settings)
    assert path.read_text() == "one"

    save_upload(deal.uploads, "a.txt", [b"two"], settings, replace=True)

    assert path.read_text() == "two"


def test_a_reading_tells_each_files_state_and_notices_a_change(settings, deal):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("inner/b.txt", "Rent is due.")
    save_upload(deal.uploads, "room.zip", [packed.getvalue()], settings)
    save_upload(deal.uploads, "old/a.doc", [b"binary"], settings)

    (reading := SetIndex(deal, settings)).ended.wait()

    states = [(file.name, file.upload, file.readable, len(file.causes)) for file in reading.files]
    assert states == [("old/a.doc", "old/a.doc", False, 1), ("room.zip/inner/b.txt", "room.zip", True, 0)]
    assert reading.is_current(deal)
    deal.remove("old/a.doc")
    assert not reading.is_current(deal)


def test_saved_columns_come_back_as_they_were_beside_those_that_are_shipped(settings):
    columns = (
        Column(name='2023, "net"', type="money", question="Größe?"),
        Column(name="007", type="number", formula='[2023, "net"] * 2'),
    )

    column_sets.save("Mine", columns, settings)

    *shipped, mine = column_sets.saved(settings)
    assert [each.name for each in shipped] == ["Contract review", "Financial statements", "Liquidity and debt"]
    assert (mine.name, mine.columns, mine.own) == ("Mine", columns, True)
    with pytest.raises(vmao.VmaoError, match="already"):
        column_sets.save("mine", columns[:1], settings)
    column_sets.delete("Mine", settings)
    assert column_sets.saved(settings) == shipped
