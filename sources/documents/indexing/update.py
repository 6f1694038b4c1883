"""Brings the catalog up to date with the source folders, reading only the files that are new or have changed."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from pathlib import Path

from ....config.settings import Settings
from ....schema.errors import InputError
from ....schema.record import content_id
from ....schema.warning_forms import WarningForm
from ...cutting import brief
from ...passage import Passage
from ...readers import RetryableError, check_size, format_of
from ...readers.labels import first_line
from ...readers.ocr import why_no_ocr
from ..document import CatalogEntry, Document, ListedFile
from ..reports import is_report
from ..unread import unread_warnings
from .catalog import Catalog
from .folders import a_few, list_files
from .parsers import Parsers
from .unpacking import archives_folder, drop_orphans, unpack

Progress = Callable[[int, int], None]
"""Is told how many files have been read, and of how many."""
MOST_PARSERS = 8


def update_catalog(settings: Settings, catalog: Catalog, progress: Progress) -> tuple[list[Document], list[str]]:
    """Return every file, readable or not, and the warnings of what was skipped. Raises `InputError` if none is read."""
    listed, warnings = list_files(settings.docs, settings.home)
    listed = [member for file in listed for member in unpack(file, settings)]
    drop_orphans(settings)
    roots = (*settings.docs, archives_folder(settings))
    known = {path: entry for root in roots for path, entry in catalog.entries(root).items()}
    catalog.forget(path for path in known.keys() - {file.path for file in listed} if not os.path.exists(path))
    recipe = _recipe(settings)
    entries: dict[str, CatalogEntry] = {}
    for file in listed:
        if problem := file.problem or _why_refused(file, settings):
            entries[file.path] = CatalogEntry([problem])
        elif not (entry := known.get(file.path)) or not _suits_settings(entry, file, recipe):
            known.pop(file.path, None)
        elif entry.stamp == file.stamp:
            entries[file.path] = entry
    if stale := [file for file in listed if file.path not in entries]:
        with catalog.held_open():
            entries |= _read_all(stale, known, settings, catalog, progress)
    named = {os.path.realpath(root) for root in settings.docs}
    reports = dict.fromkeys(f for f in listed if entries[f.path].is_report and os.path.realpath(f.path) not in named)
    if reports:
        warnings.append(WarningForm.REPORTS_SKIPPED.format(files=a_few([file.source for file in reports])))
    documents = [Document(file, entries[file.path]) for file in listed if file not in reports]
    if not any(document.entry.passages for document in documents):
        causes = [*warnings, *unread_warnings(documents)][:5]
        raise InputError(" ".join([f"There is nothing to read in {', '.join(map(str, settings.docs))}.", *causes]))
    return documents, warnings


def _why_refused(file: ListedFile, settings: Settings) -> str | None:
    try:
        format_of(file.source)
        check_size(file.size, settings)
    except InputError as error:
        return str(error)


def _recipe(settings: Settings) -> str:
    names = ("encodings", "max_file_mb", "read_timeout", "date_order", "decimal_mark", "search_csv_mb")
    return f"{why_no_ocr(settings)}/{content_id('', *(getattr(settings, name) for name in names))}"


def _suits_settings(entry: CatalogEntry, file: ListedFile, recipe: str) -> bool:
    # PDFs take most of the time, and of all the settings only OCR changes one that was read whole.
    if format_of(file.source).kind == "pdf" and not entry.causes:
        return entry.recipe.rpartition("/")[0] == recipe.rpartition("/")[0]
    return entry.recipe == recipe


def _read_all(
    files: Sequence[ListedFile],
    known: Mapping[str, CatalogEntry],
    settings: Settings,
    catalog: Catalog,
    progress: Progress,
) -> dict[str, CatalogEntry]:
    parsers, recipe = Parsers(settings), _recipe(settings)

    def read(file: ListedFile) -> CatalogEntry:
        try:
            data = Path(file.path).read_bytes()
        except OSError as error:
            return CatalogEntry([error.strerror or str(error)])
        digest = hashlib.sha256(data).hexdigest()
        if (entry := known.get(file.path)) and entry.hash == digest:
            catalog.put(file.path, entry := replace(entry, stamp=file.stamp))
            return entry
        try:
            passages, causes = parsers.read(data, file.source)
        except (OSError, RetryableError) as error:  # Nothing is stored, so the file is tried again next time.
            return CatalogEntry([getattr(error, "strerror", None) or str(error)])
        except InputError as error:
            passages, causes = [], [str(error)]
        entry = CatalogEntry(causes, stamp=file.stamp, recipe=recipe, hash=digest, is_report=is_report(data))
        catalog.put(file.path, entry := _with_summary(entry, file, passages) if passages else entry, passages)
        return entry

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ThreadPoolExecutor(min(cores, MOST_PARSERS), thread_name_prefix="vmao-index")
    try:
        progress(0, len(files))
        # Largest first, so that no core is left alone with a long file at the end.
        jobs = {pool.submit(read, file): file.path for file in sorted(files, key=lambda file: -file.size)}
        for done, _ in enumerate(as_completed(jobs), 1):
            if done == len(files) or done % (len(files) // 200 + 1) == 0:
                progress(done, len(files))
        return {path: job.result() for job, path in jobs.items()}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        parsers.close()
        pool.shutdown()


def _with_summary(entry: CatalogEntry, file: ListedFile, passages: Sequence[Passage]) -> CatalogEntry:
    digest = hashlib.sha256(os.fsencode(file.path))
    for passage in passages:
        digest.update(repr(passage).encode())
    first = passages[0]
    return replace(
        entry,
        key=int.from_bytes(digest.digest()[:7]),
        passages=len(passages),
        pages=max(passage.page or 0 for passage in passages),
        title=brief(first.heading.partition(" › ")[0] or first_line(first.text), 130),
        opening=brief(first.text, 300),
        date=first.date,
    )
