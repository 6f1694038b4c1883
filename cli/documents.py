"""`vmao index` and `vmao search`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from ..schema.errors import InputError
from ..schema.text import counted, json_text
from .options import AsJson, Given, flags, given, nonempty_path
from .terminal import show, tell

if TYPE_CHECKING:
    from ..config.settings import Settings
    from ..sources.documents.library import Library

commands = Typer()


@commands.command()
@flags(keys=("docs", "config"))
def index(
    keys: Given,
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="PATH...", parser=nonempty_path, help="Folders and files.", show_default=False),
    ] = None,
) -> None:
    """Read and index documents now, rather than at the first question."""
    from ..config.settings import Settings

    settings = Settings(**keys | given(docs=[*(paths or ()), *keys.get("docs", ())]))
    if not settings.docs:
        raise InputError("Name a folder or file to index.")
    library = _indexed_library(settings, each=True)
    library.prepare()
    entries = [document.entry for document in library.documents()]
    files, passages = len(entries), sum(entry.passages for entry in entries)
    show(f"Indexed {counted(files, 'file')} in {counted(passages, 'passage')}.")


@commands.command()
@flags(keys=("docs", "config"))
def search(
    query: Annotated[str, Argument(metavar="QUERY", help="What to look for. Name the entity and period.")],
    keys: Given,
    k: Annotated[int, Option("-k", metavar="N", min=1, max=10_000, help="How many results.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Search documents as an agent does. It needs no key."""
    from ..config.settings import Settings, has_documents
    from ..prompts.tables import with_columns
    from ..sources.documents.search.snippets import snippet

    if not query.strip():
        raise InputError("The query is empty.")
    settings = Settings(**keys)
    if not has_documents(settings):
        raise InputError("There is nothing to search: give --docs.")
    library = _indexed_library(settings)
    found = library.find(query.encode(errors="replace").decode(), k)
    shown = [item.but(text=with_columns(item.text, library.with_page_cells(item).cells)) for item in found.evidence]
    for warning in found.warnings:
        tell(f"Warning: {warning}")
    if as_json:
        fields = {"id", "source", "locator", "page", "heading", "text", "ocr"}
        show(json_text([item.model_dump(include=fields) for item in shown]))
        return
    for number, item in enumerate(shown, 1):
        place = ", ".join(filter(None, (item.source, item.locator, "OCR" if item.ocr else "")))
        show("\n   ".join([f"{number}. {place}", *snippet(item.text, query)]) + "\n")
    if not found.evidence:
        tell("Nothing found.")


def _indexed_library(settings: "Settings", *, each: bool = False) -> "Library":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from ..sources.documents.library import Library

    library, console = Library(settings), Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading files", total=None)
        warnings = library.refresh(lambda done, total: bar.update(task, completed=done, total=total), each=each)
    for warning in warnings:
        tell(f"Warning: {warning}")
    return library
