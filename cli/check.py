"""`vmao check`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from ..schema.errors import InputError
from .options import AsJson, Given, flags, nonempty_path
from .terminal import one_line, show, tell

if TYPE_CHECKING:
    from ..sources.documents.library import Library

commands = Typer()

_FILE = "A report saved as JSON, or JSON Lines of claims, each with a passage or a source and page."
_DOCS = "Where the claims' sources are, or a report's files if they have moved. Repeatable."


@commands.command()
@flags(keys=["config"])
def check(
    file: Annotated[Path, Argument(help=_FILE)],
    keys: Given,
    docs: Annotated[list[Path] | None, Option(metavar="PATH", parser=nonempty_path, help=_DOCS)] = None,
    as_json: AsJson = False,
) -> None:
    """Check claims against their sources, with no model. Exits 1 if any fails."""
    from ..config.settings import Settings, with_changes
    from ..sources.audit.reading import AUDITED
    from ..sources.documents.library import Library
    from ..sources.json_lines import objects_in

    settings = Settings(**keys)
    try:
        records = objects_in(file.expanduser(), settings)
    except InputError as error:
        saved = "`vmao show RUN --out report.json` saves a run as a report to check."
        if file.suffix.lower() in AUDITED and file.suffix.lower() != ".txt":
            command = shlex.join(["vmao", "audit", str(file), "--docs", *map(str, (docs or ["FOLDER"])[:1])])
            raise InputError(
                f"`vmao check` reads JSON. To tie out a document's figures: `{command}`. {saved}"
            ) from None
        raise InputError(f"{error} {saved}") from None
    if any(key in records[0][1] for key in ("claims", "run_id")) and "claim" not in records[0][1]:
        from ..report.recheck import recheck
        from ..report.report import Report

        outcomes = recheck(Report.load(file), settings, [path.expanduser() for path in docs or ()])
        checked = [(outcome.id or "wording", outcome.text, outcome.model_dump()) for outcome in outcomes]
    else:
        library = Library(with_changes(settings, docs=docs) if docs else settings)
        checked = [(f"line {n}", row.get("claim", ""), _check_line(file, n, row, library)) for n, row in records]
    for place, text, outcome in checked:
        if as_json:
            show(json.dumps(outcome))
        else:
            remark = outcome["reason"] or outcome.get("note")
            show(f"{'ok  ' if outcome['ok'] else 'FAIL'}  {place}: {one_line(text)}")
            if statuses := ", ".join(f"{f['text']} {f['status']}" for f in outcome["figures"]):
                show(f"      {one_line(statuses)}")
            if remark:
                show(f"      {one_line(remark)}")
    failed = sum(not outcome["ok"] for _, _, outcome in checked)
    tell(f"{len(checked) - failed} of {len(checked)} hold." if checked else "The report has no claims to check.")
    raise Exit(int(failed > 0))


def _check_line(file: Path, line: int, row: dict[str, Any], library: "Library") -> dict[str, Any]:
    from ..grounding.check import check_against, check_claim

    try:
        given = (row.get("quote"), row.get("expression"))
        if "passage" in row or "source" not in row:
            return check_claim(row["claim"], row["passage"], *given).model_dump()
        return check_against(row["claim"], library.page(row["source"], row.get("page")), *given).model_dump()
    except KeyError as key:
        raise InputError(f"{file}, line {line}, has no {key}.") from None
    except InputError as error:
        raise InputError(f"{file}, line {line}: {error}") from None
