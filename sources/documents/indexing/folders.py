"""Lists the files in the source folders. Nothing in them is ever written to."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ....schema.errors import InputError
from ....schema.warning_forms import WarningForm
from ...readers.archives import is_shown
from ..document import ListedFile

_OURS = {"index", "sec.lock", "runs.lock", "runs.sqlite", "runs.sqlite-shm", "runs.sqlite-wal"}
"""What vmao keeps in its home, should that be a source folder too."""


def require_paths(paths: Sequence[Path]) -> None:
    """Raise `InputError` if any of the paths doesn't exist."""
    if missing := [path for path in paths if not os.path.exists(path)]:
        raise InputError(f"There is no file or folder {missing[0]}.")


def list_files(roots: Sequence[Path], home: Path) -> tuple[list[ListedFile], list[str]]:
    """Return each file under `roots` once, and warnings of what can't be listed and of links that weren't followed.

    Raises `InputError` if a root is missing or has no files.
    """
    listed: dict[str, ListedFile] = {}
    warnings: list[str] = []
    links: list[str] = []

    def warn(error: OSError) -> None:
        warnings.append(WarningForm.UNREAD.format(files=_printable_name(str(error.filename)), cause=error.strerror))

    require_paths(roots)
    for root in roots:
        folder, earlier = root if root.is_dir() else root.parent, len(warnings)
        paths = _walk(root, home, warn, links.append) if root.is_dir() else [(str(root), os.path.realpath(root))]
        if not (found := [(real, file) for path, real in paths if (file := _list_file(path, str(folder), warn))]):
            causes = [*warnings[earlier:], *_link_warnings(links, roots)] or ["It is empty of files."]
            raise InputError(" ".join([f"There is nothing to read in {root}.", *causes]))
        for real, file in found:
            listed.setdefault(real, file)
    return list(listed.values()), [*warnings, *_link_warnings(links, roots)]


def a_few(names: Sequence[str], most: int = 5) -> str:
    """Return the first names and a count of the rest, as in "a, b and 3 more"."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def _link_warnings(links: Sequence[str], roots: Sequence[Path]) -> list[str]:
    held = [os.path.realpath(root) for root in roots]
    lost = [link for link in links if not any(map(Path(os.path.realpath(link)).is_relative_to, held))]
    names = a_few([_printable_name(os.path.basename(link)) for link in dict.fromkeys(lost)])
    return [WarningForm.LINKS_SKIPPED.format(files=names)] if lost else []


def _walk(
    root: Path, home: Path, on_error: Callable[[OSError], None], on_link: Callable[[str], None]
) -> Iterator[tuple[str, str]]:
    """Yield each file's path and real path, links last. `on_link` is called for every link, followed or not."""
    inside, own = root.resolve(), os.path.realpath(home)
    links: list[str] = []
    for folder, folders, names in os.walk(root, onerror=on_error):
        real = os.path.realpath(folder)
        ours = _OURS if real == own else set[str]()
        folders[:] = sorted(n for n in folders if is_shown(n) and os.path.join(real, n) != own and n not in ours)
        links += filter(os.path.islink, (os.path.join(folder, name) for name in folders))
        for name in sorted(filter(is_shown, set(names) - ours)):
            if os.path.islink(path := os.path.join(folder, name)):
                links.append(path)
            else:
                yield path, os.path.join(real, name)
    for link in links:
        on_link(link)
        if Path(real := os.path.realpath(link)).is_relative_to(inside):
            yield link, real


def _list_file(path: str, folder: str, on_error: Callable[[OSError], None]) -> ListedFile | None:
    try:
        status = os.stat(path)
    except OSError as error:
        return on_error(error)
    if not stat.S_ISREG(status.st_mode):
        return None
    source = _printable_name(path[len(folder) :].lstrip(os.sep).replace(os.sep, "/"))
    return ListedFile(path, source, _printable_name(folder)).with_status(status)


def _printable_name(name: str) -> str:
    """Escape the bytes of a name that aren't UTF-8, so that it can be stored and printed."""
    return os.fsencode(name).decode(errors="backslashreplace")
