"""`vmao check`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

from ..schema.errors import InputError
from .options import AsJson, Config, given
from .terminal import show, tell

commands = Typer()
Row = dict[str, Any]


@commands.command()
def check(
    file: Annotated[
        Path, Argument(help="A report saved as JSON, or JSON Lines of {claim, passage, quote?, expression?}.")
    ],
    docs: Annotated[
        list[Path] | None,
        Option("--docs", metavar="PATH", help="Where the report's files are, if they have moved. Repeatable."),
    ] = None,
    config: Config = None,
    as_json: AsJson = False,
) -> None:
    """Check claims against their sources, with no model. Exits 1 if any fails."""
    from ..config.settings import Settings
    from ..sources.json_lines import objects_in

    settings = Settings(**given(config=config))
    try:
        records = objects_in(file.expanduser(), settings)
    except InputError as error:
        raise InputError(f"{error} `vmao show RUN --out report.json` saves a run as a report to check.") from None
    if any(key in records[0][1] for key in ("claims", "run_id")) and "claim" not in records[0][1]:
        from ..report.recheck import recheck
        from ..report.report import Report

        outcomes = recheck(Report.load(file), settings, [path.expanduser() for path in docs or ()])
        checked = [(outcome.id or "wording", outcome.text, outcome.model_dump()) for outcome in outcomes]
    else:
        checked = [(f"line {line}", row.get("claim", ""), _outcome(file, line, row)) for line, row in records]
    for place, text, outcome in checked:
        if as_json:
            show(json.dumps(outcome))
        else:
            remark = outcome["reason"] or outcome.get("note")
            show(f"{'ok  ' if outcome['ok'] else 'FAIL'}  {place}: {' '.join(text.split())}")
            if remark:
                show(f"      {' '.join(remark.split())}")
    failed = sum(not outcome["ok"] for _, _, outcome in checked)
    tell(f"{len(checked) - failed} of {len(checked)} hold." if checked else "The report has no claims to check.")
    raise Exit(int(failed > 0))


def _outcome(file: Path, line: int, row: Row) -> Row:
    from ..grounding.check import check_claim

    try:
        return check_claim(row["claim"], row["passage"], row.get("quote"), row.get("expression")).model_dump()
    except KeyError as key:
        raise InputError(f"{file}, line {line}, has no {key}.") from None
    except InputError as error:
        raise InputError(f"{file}, line {line}: {error}") from None
