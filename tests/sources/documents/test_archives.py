import re
import stat
import zipfile
from email.message import EmailMessage

import pytest
from drawn_files import archive, at, page
from sample_files import folder_of

import vmao
from vmao import Settings
from vmao.report.recheck import recheck
from vmao.sources.documents.library import Library
from vmao.sources.readers import read_file
from vmao.sources.readers.archives import MOST_FILES
from vmao.sources.tables.inventory import overview

TABLE = page(
    at(200, 700, "2024") + at(50, 685, "Revenue") + at(194, 685, "4,210") + at(50, 670, "Costs") + at(194, 670, "3,975")
)


def room(tmp_path, content, **settings):
    files = {"room.zip": content if isinstance(content, bytes) else archive(content), "note.txt": "Kept"}
    return Library(Settings(docs=[folder_of(tmp_path / "room", files)], **settings))


def sources_of(library):
    return [file.source for file in library.files()][1:]


def test_an_archives_files_are_read_like_any_others(tmp_path):
    inner = archive({"b.txt": "Llamas"})
    files = {"dir/a.pdf": TABLE, "dir\\sales.csv": "site,crates\nHull,5\n", "old.zip": inner, "__MACOSX/._a.pdf": "x"}
    library = room(tmp_path, files)
    assert library.refresh() == []
    assert sources_of(library) == ["room.zip/dir/a.pdf", "room.zip/dir/sales.csv", "room.zip/old.zip/b.txt"]
    assert library.find("llamas").evidence[0].source == "room.zip/old.zip/b.txt"
    assert [cell.text for cell in library.page("a.pdf", 1).cells if cell.box] == ["4,210", "3,975"]
    assert "crates" in overview(library, Settings(docs=[tmp_path / "room"]))


def test_an_archive_is_unpacked_once_followed_when_it_changes_and_dropped_when_it_goes(tmp_path):
    library = room(tmp_path, {"a.txt": "Llamas"})
    first = library.files()[1].path.stat().st_ctime_ns
    library.refresh()
    assert library.files()[1].path.stat().st_ctime_ns == first
    library.files()[1].path.write_text("Damage")
    library.refresh()
    assert library.read("room.zip/a.txt")[0].text == "Llamas"
    library = room(tmp_path, {"a.txt": "Alpacas"})
    assert library.read("room.zip/a.txt")[0].text == "Alpacas"
    (tmp_path / "room/room.zip").unlink()
    library.refresh()
    assert list((tmp_path / "home").rglob("a.txt")) == []


def test_paths_that_leave_an_archive_and_links_are_named_and_the_rest_are_used(tmp_path):
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = stat.S_IFLNK << 16
    library = room(tmp_path, {"../out.txt": "x", f"{tmp_path}/out.txt": "x", link: "note.txt", "in.txt": "Kept"})
    causes = [re.search("outside the archive|a link", warning)[0] for warning in library.refresh()]
    assert causes == ["outside the archive", "outside the archive", "a link"]
    assert (sources_of(library), list(tmp_path.rglob("out.txt"))) == (["room.zip/in.txt"], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"PK cut off", "room.zip can't be read: it is corrupt"),
        (lambda: {}, "empty of files"),
        (lambda: {"a.txt": " " * 3_000_000}, "unpacks to 3 MB, over twice the `max_file_mb`"),
        (lambda: {"a.txt": " " * 1_500_000}, "room.zip/a.txt can't be read: it is too large"),
        (lambda: {f"{n}.txt": "" for n in range(MOST_FILES + 1)}, "10,001 files"),
        (
            lambda: {"b.zip": archive({"c.zip": archive({"d.zip": archive({"a.txt": "x"})})})},
            "d.zip can't be read: it lies",
        ),
    ],
)
def test_an_archive_past_a_limit_is_refused_with_the_cause(tmp_path, content, cause):
    library = room(tmp_path, content(), max_file_mb=1.3)
    [warning] = library.refresh()
    assert (cause in warning, sources_of(library)) == (True, [])


def test_a_report_on_an_archive_is_checked_against_it(tmp_path):
    room(tmp_path, {"dir/a.txt": "The Hull depot shipped 4,210 crates."})
    report = vmao.ask(
        "How many crates did the Hull depot ship?", docs=[tmp_path / "room/room.zip"], engine="extractive"
    )
    assert [(item.source, item.text[-13:]) for item in report.evidence] == [("room.zip/dir/a.txt", "4,210 crates.")]
    assert {outcome.ok for outcome in recheck(report, Settings())} == {True}
    room(tmp_path, {"dir/a.txt": "The Hull depot shipped 5,000 crates."})
    assert "has changed" in recheck(report, Settings())[0].reason


def test_an_attached_archive_is_read():
    message = EmailMessage()
    message.add_attachment(archive({"a.txt": "Llamas"}), "application", "zip", filename="b.zip")
    [passage], _ = read_file(message.as_bytes(), "a.eml", Settings())
    assert (passage.locator, passage.text) == ("attachment b.zip/a.txt, line 1", "Llamas")


def test_an_attached_archive_that_is_damaged_is_named():
    message = EmailMessage()
    message.set_content("See attached.")
    message.add_attachment(b"PK cut off", "application", "zip", filename="a.zip")
    message.add_attachment(archive({"c.zip": "junk"}), "application", "zip", filename="b.zip")
    _, causes = read_file(message.as_bytes(), "a.eml", Settings())
    assert [re.search(r"(\S+): .*corrupt", cause)[1] for cause in causes] == ["a.zip", "b.zip/c.zip"]
