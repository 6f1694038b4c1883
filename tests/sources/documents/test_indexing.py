import os
import re
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.message import EmailMessage

import pytest
from sample_files import folder_of, pdf
from sample_report import sample

import vmao
from vmao import Settings
from vmao.schema.errors import InputError, SettingsError
from vmao.sources.documents.library import Library
from vmao.sources.documents.rows import rows_of


def library_of(*folders, **settings):
    return Library(Settings(docs=folders, **settings))


def files_read(library):
    totals = [0]
    library.refresh(lambda done, total: totals.append(total))
    return totals[-1]


def sources_of(library):
    return [file.source for file in library.files()]


def test_only_new_and_changed_files_are_read_again_and_deleted_ones_are_gone(docs):
    library = library_of(docs)
    assert files_read(library) == 12
    [before] = library.find("150").evidence
    assert files_read(library_of(docs)) == 0
    status = (docs / "region_1.txt").stat()
    folder_of(docs, {"region_1.txt": "The sales of region 1 were 999 crates.\n", "new.md": "Llamas"})
    os.utime(docs / "region_1.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
    (docs / "region_2.txt").unlink()
    assert files_read(library) == 2
    assert {item.source for item in library.find("999 llamas").evidence} == {"region_1.txt", "new.md"}
    assert library.find("150 250").evidence == []
    assert not library.is_unchanged(before)
    assert library.is_unchanged(library.read("region_3.txt")[0])


def test_a_deleted_files_text_is_dropped_from_the_catalog(docs, tmp_path):
    library_of(docs).refresh()
    (docs / "region_1.txt").unlink()
    library_of(docs).refresh()
    [catalog] = (tmp_path / "home/index").glob("*/catalog.sqlite")
    with closing(sqlite3.connect(catalog)) as db:
        kept = "\n".join(db.iterdump())
    assert ("region 1 were" in kept, "region 2 were" in kept) == (False, True)


def test_a_file_is_read_again_under_settings_that_change_its_text(tmp_path):
    docs = folder_of(tmp_path / "docs", {"a.txt": "Выручка выросла".encode("cp1251")})
    texts = [library_of(docs, encodings=[name]).read("a.txt")[0].text for name in ("cp1252", "cp1251")]
    assert texts == ["Âûðó÷êà âûðîñëà", "Выручка выросла"]


def test_a_search_follows_a_change_that_another_library_took_in(docs):
    first = library_of(docs)
    assert first.find("150").evidence
    folder_of(docs, {"region_1.txt": "Now 150 pallets."})
    library_of(docs).refresh()
    assert [item.text for item in first.find("150").evidence] == ["Now 150 pallets."]


def test_bad_files_are_named_every_time_and_the_rest_are_used(docs):
    folder_of(docs, {"bad.json": "{", "empty.txt": "", "song.mp3": "la"})
    for library in (library_of(docs), library_of(docs)):
        assert [warning.split()[0] for warning in library.refresh()] == ["bad.json", "empty.txt", "song.mp3"]
        assert len(library.files()) == 12


def test_lock_files_hidden_folders_links_out_and_the_index_itself_are_skipped(tmp_path):
    docs = folder_of(tmp_path / "docs", {"a.txt": "Kept", "~$a.docx": "x", ".git/b.txt": "x"})
    outside = folder_of(tmp_path / "docs_private", {"secret.txt": "x"})
    (docs / "link.txt").symlink_to(outside / "secret.txt")
    (docs / "folder").symlink_to(outside)
    (docs / "twin.txt").symlink_to(docs / "a.txt")
    os.mkfifo(docs / "pipe.txt")
    library = library_of(docs, docs / "a.txt", home=docs / "home")
    [warning] = library.refresh()
    assert "folder, link.txt." in warning
    assert (library.refresh(), sources_of(library)) == ([warning], ["a.txt"])
    assert library_of(docs, docs / "folder", home=docs / "home").refresh() == []


def test_reports_in_a_folder_are_skipped_with_one_warning_unless_given_by_their_own_path(tmp_path):
    lookalikes = {"a.md": "We use vmao.", "b.json": '{"format": 1, "run": "Two"}', "c.pdf": pdf("Ours")}
    docs = folder_of(tmp_path / "docs", lookalikes)
    reports = [sample().save(docs / f"r.{ending}") for ending in ("csv", "docx", "html", "json", "md", "pdf")]
    for library in (library_of(docs, ocr=False), library_of(docs, ocr=False)):
        [warning] = library.refresh()
        assert "r.csv, r.docx, r.html, r.json, r.md and 1 more." in warning
        assert [file.source for file in library.files()] == list(lookalikes)
    assert sources_of(library_of(docs, *reports, ocr=False)) == [*lookalikes, *(report.name for report in reports)]


def test_files_of_one_name_in_two_folders_stay_apart(tmp_path):
    one, two = (folder_of(tmp_path / name, {"notes.txt": f"Notes of {name}"}) for name in ("one", "two"))
    library = library_of(one, two)
    assert len(library.find("notes").evidence) == 2
    assert [item.text for item in library.read("notes.txt", folder=str(two))] == ["Notes of two"]


@pytest.mark.parametrize(
    ("files", "message"),
    [({}, "no file or folder"), ({".hidden": "x"}, "empty"), ({"a.json": "{"}, "nothing to read.*a.json")],
)
def test_a_folder_with_nothing_to_read_is_an_error(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        library_of(folder_of(tmp_path / "docs", files)).refresh()


def test_a_home_that_cannot_be_written_is_an_error_that_names_the_setting(docs):
    with pytest.raises(SettingsError, match="VMAO_HOME"):
        library_of(docs, home=docs / "region_1.txt").refresh()


@pytest.mark.parametrize("pattern", ["catalog.sqlite", "*/meta.json"])
def test_a_damaged_index_is_made_again(docs, tmp_path, pattern):
    library_of(docs).prepare()
    [stored] = (tmp_path / "home/index").glob(f"*/{pattern}")
    stored.write_bytes(b"damage" * 1000)
    assert library_of(docs).find("150").evidence[0].source == "region_1.txt"


def test_a_zeroed_page_anywhere_in_the_catalog_is_mended(tmp_path):
    text = "Llamas graze. " * 190
    docs = folder_of(tmp_path / "docs", {"a.txt": f"{text}\n" * 2, "b.md": "Llamas " + "é" * 2_700})
    expected = library_of(docs).find("llamas").evidence
    [catalog] = (tmp_path / "home/index").glob("*/catalog.sqlite")
    sound = catalog.read_bytes()
    for start in range(0, len(sound), 4096):
        catalog.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        assert library_of(docs).find("llamas").evidence == expected


def test_zeroed_keyword_files_are_mended(docs, tmp_path):
    library_of(docs).prepare()
    for stored in (tmp_path / "home/index").glob("*/*/*.idx"):
        stored.write_bytes(bytes(60) + stored.read_bytes()[60:])
    assert len(library_of(docs).find("crates", 50).evidence) == 12


def test_a_full_disk_is_named_and_indexing_goes_on_once_there_is_room(tmp_path, monkeypatch):
    docs, connect = folder_of(tmp_path / "docs", {"a.txt": "Llamas graze.\n" * 9_000}), sqlite3.connect

    def cramped(*arguments, **options):
        (db := connect(*arguments, **options)).execute("PRAGMA max_page_count = 12")
        return db

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(SettingsError, match="is full"):
            library_of(docs).refresh()
    assert library_of(docs).find("llamas").evidence


def test_a_report_names_the_unread_files_that_could_bear_on_it_and_counts_the_rest(docs):
    def mail(text):
        (message := EmailMessage()).set_content(text)
        message.add_attachment(b"junk", "application", "pdf", filename="bad.pdf")
        return message.as_bytes()

    folder_of(docs, {"depot.eml": mail("The Hull depot shipped 4,210 pallets."), "party.eml": mail("Cake at noon.")})
    folder_of(docs, {"scan.pdf": "junk"})
    report = vmao.ask("How many pallets did the Hull depot ship?", docs=[docs], engine="extractive")
    assert [warning.split()[0] for warning in report.warnings] == ["depot.eml", "scan.pdf", "Files"]
    assert report.warnings[-1].count(": 1.") == 1
    assert len(library_of(docs).refresh()) == 3


def test_an_unreadable_file_of_another_company_is_only_counted(tmp_path):
    files = {f"{name}_2023.pdf": pdf(*[f"{name} sold crates."] * 30) for name in ("Acme", "Borex")}
    library = library_of(folder_of(tmp_path / "docs", files | {"Acme_2022.pdf": "junk", "Borex_2022.pdf": "junk"}))
    warnings = library.report_warnings(library.refresh(), "What did Acme sell?", ())
    assert [warning.split()[0] for warning in warnings] == ["Acme_2022.pdf", "Files"]


def test_a_recording_is_warned_of_and_is_no_row_of_a_grid_but_an_unreadable_document_is_one(tmp_path):
    docs = folder_of(tmp_path / "docs", {"a.txt": "Rent is 40.", "call.MP3": "la", "lease.doc": "x", "scan": "x"})

    report = vmao.grid(["Rent"], docs=[docs], engine="extractive")

    failed = {row.label: row.cells[0].status == "failed" for row in report.grid.rows}
    assert failed == {"a.txt": False, "lease.doc": True, "scan": True}
    assert "call.MP3" in [warning.split()[0] for warning in report.warnings]
    assert [row.label for row in rows_of(library_of(docs), ["call.MP3"])] == ["call.MP3"]


def test_a_file_that_changes_in_the_middle_of_a_run_is_passed_over(docs):
    library = library_of(docs)
    earlier = library.documents()
    folder_of(docs, {"region_1.txt": "Now 150 pallets."})
    library.refresh()

    assert [document.source for document in library.best_matching("150 250", earlier)] == ["region_2.txt"]


def test_libraries_that_start_together_read_each_file_once(docs):
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(files_read, [library_of(docs) for _ in range(4)])) == [0, 0, 0, 12]
        found = pool.map(lambda _: len(library_of(docs).find("crates", 50).evidence), range(4))
    assert list(found) == [12] * 4


def test_indexing_that_was_killed_goes_on_where_it_stopped(docs):
    script = (
        "import os, sys, vmao; from vmao.sources.documents.library import Library\n"
        "Library(vmao.Settings(docs=[sys.argv[1]])).refresh(lambda done, total: done == 5 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script, docs]).returncode == 9
    library = library_of(docs)
    assert files_read(library) <= 7
    assert len(library.find("crates", 50).evidence) == 12


def test_a_parser_that_crashes_costs_one_file_which_is_tried_again(tmp_path, monkeypatch):
    docs = folder_of(tmp_path / "docs", {"a.pdf": pdf("Fees"), "b.html": "<p>Rent", "c.html": "<p>Tax"})
    with monkeypatch.context() as patch:
        patch.syspath_prepend(folder_of(tmp_path / "broken", {"pypdfium2.py": "import os; os.kill(os.getpid(), 9)"}))
        library = library_of(docs)
        [warning] = library.refresh()
        assert re.match("a.pdf.*crashed.*-9", warning)
        assert sources_of(library) == ["b.html", "c.html"]
    assert (library.refresh(), len(library.files())) == ([], 3)


def test_a_file_that_takes_too_long_is_given_up(docs):
    folder_of(docs, {"a.pdf": pdf("Fees")})
    [warning] = library_of(docs, read_timeout=0.01).refresh()
    assert "read_timeout" in warning
    assert not any(thread.name.startswith("vmao-index") for thread in threading.enumerate())


def test_an_unchanged_folder_opens_without_importing_a_parser_or_a_model(docs):
    library_of(folder_of(docs, {"a.pdf": pdf("Fees")})).refresh()
    script = (
        "import sys, vmao; from vmao.sources.documents.library import Library\n"
        "library = Library(vmao.Settings(docs=[sys.argv[1]])); library.refresh(); library.overview()\n"
        "print({'numpy', 'pypdfium2', 'onnxruntime', 'tantivy', 'chardet', 'lxml'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", script, docs], capture_output=True, text=True).stdout == "set()\n"


def test_the_overview_and_warnings_stay_small_however_many_files_there_are(tmp_path):
    files = {f"team_{n % 3}/minutes_of_meeting_{n}.{suffix}": "Agreed" for n in range(120) for suffix in ("txt", "wav")}
    library = library_of(folder_of(tmp_path / "docs", files))
    assert (len(library.refresh()), len(library.refresh(each=True))) == (1, 120)
    assert library.overview().startswith("120 files (120 text)")
    assert len(library.overview()) <= 2_500


def test_what_vmao_keeps_is_no_source_though_its_home_is_the_source_folder(bedrock, docs):
    (docs / "sales.csv").write_text("region,crates\nNorth,150\n")
    settings = Settings(docs=[docs], home=docs)
    before = sorted(path.name for path in docs.iterdir())

    vmao.ask("What were the sales of region 1?", settings=settings)

    assert ((library := Library(settings)).refresh(), sources_of(library)) == ([], before)
