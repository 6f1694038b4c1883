"""Handing a report over: to its files, to stdout, and as an exit code."""

import os
import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from rich.console import Console
from typer import Exit

from ..report.outline import Outline
from ..report.redaction import client_json
from ..report.renderers.markdown import as_text, page
from ..report.report import Report
from ..schema.errors import InputError, VmaoError
from ..schema.text import json_text
from ..sources.documents.reports import is_report
from .terminal import show, tell


@dataclass(frozen=True)
class Delivery:
    """Where a report goes, as `--out`, `--json` and `--client` say."""

    out: Sequence[Path] = ()
    as_json: bool = False
    client: bool = False

    def refuse_overwriting(self, sources: Iterable[str | Path]) -> None:
        """Raise `InputError` if an output is a file among `sources`, unless it is an earlier report."""
        roots = {Path(form(root)) for root in sources for form in (os.path.abspath, os.path.realpath)}
        for path in filter(Path.is_file, self.out):
            places = (Path(os.path.abspath(path)), path.resolve())
            is_source = any(place.is_relative_to(root) for place in places for root in roots)
            if is_source and not is_report(path.read_bytes()):
                raise InputError(f"{path} is one of the sources, and --out would overwrite it: choose another name.")

    def deliver(self, report: Report) -> NoReturn:
        """Save and print the report. Exit with 2 if it can't be saved, or 1 if it failed or a figure differs."""
        # Files first, since whatever reads stdout may close it early.
        outcomes = [self._save(report, path) for path in self.out]
        audience = "client" if self.client else "author"
        if self.as_json:
            show(json_text(client_json(report)) if self.client else report.to_json())
        elif sys.stdout.isatty():
            from rich.markdown import Markdown

            console = Console()
            console.print(Markdown(as_text(Outline(report, audience).abridged())), width=min(console.width, 110))
            whole = f"vmao show {report.run_id} --out {report.run_id}.html"
            tell("" if self.out else f"\nFor every figure with its source: `{whole}`.")
        else:
            show(page(Outline(report, audience)).rstrip())
        for _, message in outcomes:
            tell(message)
        differs = report.audit is not None and any(figure.status == "differs" for figure in report.audit.figures)
        raise Exit(int(report.status == "failed" or differs) if all(saved for saved, _ in outcomes) else 2)

    def _save(self, report: Report, path: Path) -> tuple[bool, str]:
        try:
            with warnings.catch_warnings(record=True) as caught:
                report.save(path, client=self.client)
        except VmaoError as error:
            return False, f"vmao: {error} The report is kept: `vmao show {report.run_id} --out FILE`."
        return True, "\n".join([f"Saved {path}", *(f"Warning: {warning.message}" for warning in caught)])
