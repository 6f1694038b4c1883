"""Checking a draft report. A statement that fails is replaced by the words of the claims that it cites."""

from collections.abc import Callable, Collection, Iterable

from ...grounding.prose import check_statement, marks_absence, redactor
from ...schema.artifacts import Section, Table, labelled, statements_in
from ...schema.evidence import Statement
from ...schema.state import State
from ...schema.submissions import MOST_FINDINGS, Draft


class DraftCheck:
    """Checks a draft against a run's accepted claims. A draft may also mention any of the `file_counts`."""

    checks_figures = True

    def __init__(self, state: State, file_counts: Collection[int]) -> None:
        self.state = state
        self._redact = redactor([state.turn.query, *(claim.text for claim in state.claims.values())], file_counts)

    def redact(self, text: str) -> str:
        """Return `text` with each figure or source blanked that neither the query nor a claim has."""
        return self._redact(text)

    def problem_with(self, statement: Statement, label: str) -> str | None:
        """Return why a statement doesn't follow from the claims that it cites, or None if code finds no reason."""
        check = check_statement(statement, self.state.claims, query=self.state.turn.query, label=label)
        return None if check.ok else check.reason

    def problems(self, draft: Draft) -> list[str]:
        """Return what the writer must mend in a draft, or nothing if it passes code's check."""
        found = [
            f'"{s.text[:100]}": {problem}' for s, label in _statements(draft) if (problem := self._problem(s, label))
        ]
        titles = [
            draft.title,
            *(s.heading for s in draft.analysis),
            *(x for t in draft.tables for x in (t.title, *t.columns)),
        ]
        found += [
            f'"{title}" holds a figure or source that no claim has.' for title in titles if self.redact(title) != title
        ]
        found += [
            f'Each row of "{t.title}" needs {len(t.columns)} cells.' for t in draft.tables if not _is_rectangular(t)
        ]
        found += [] if draft.summary else ["The summary is empty."]
        return found and [*found, "Submit the whole report again, with these mended or left out."]

    def _problem(self, statement: Statement, label: str | None = None) -> str | None:
        """`label` is None for prose, and a cell's row and column for a cell."""
        if label is not None and not statement.claims:
            # A row's label, or a cell that only marks an absence.
            plain = self.redact(statement.text) == statement.text and (not label or marks_absence(statement.text))
            return None if plain else "It cites no claim."
        return self.problem_with(statement, label or "")

    def statements_to_review(self, draft: Draft) -> list[Statement]:
        """Return the statements and headings for the verifier: those that pass code's check, each with its context."""
        sound = [(s, label) for s, label in _statements(draft) if s.claims and not self._problem(s, label)]
        shown = (_as_judgement(s) if s is draft.answer else _in_context(s, label, draft) for s, label in sound)
        statements = list(dict.fromkeys(shown))
        return statements and [*statements, *self._headings(draft).values()]

    def _headings(self, draft: Draft) -> dict[str, Statement]:
        """The title, headings and tables' titles as statements, each resting on all that is cited under it."""
        covered = [
            *((section.heading, section.statements) for section in draft.analysis),
            *((table.title, [cell for row in table.rows for cell in row]) for table in draft.tables),
            (draft.title, [statement for statement, _ in _statements(draft)]),
        ]
        return {
            text: Statement(
                text=f"(Heading) {self.redact(text)}",
                claims=tuple(dict.fromkeys(id_ for s in under for id_ in s.claims if id_ in self.state.claims)),
            )
            for text, under in covered
            if text
        }

    def without_failures(self, draft: Draft, unsupported: set[Statement]) -> tuple[Draft, int]:
        """Return the draft without the statements that fail code's check or are `unsupported`, and their number."""

        def fails(statement: Statement, label: str | None = None) -> bool:
            return bool(self._problem(statement, label)) or _in_context(statement, label, draft) in unsupported

        overstated = {text for text, statement in self._headings(draft).items() if statement in unsupported}

        def heading(text: str) -> str:
            return "" if text in overstated else self.redact(text)

        answer = draft.answer
        dropped = bool(answer and (self._problem(answer) or _as_judgement(answer) in unsupported))
        draft = draft.but(answer=None)
        told = {id_ for s, label in _statements(draft) if label is None and not fails(s) for id_ in s.claims}

        def prose(statements: Iterable[Statement], told: set[str] = told) -> tuple[Statement, ...]:
            kept: list[Statement] = []
            for statement in statements:
                if not fails(statement):
                    kept.append(statement)
                    continue
                untold = [
                    id_ for id_ in dict.fromkeys(statement.claims) if id_ in self.state.claims and id_ not in told
                ]
                told.update(untold)
                kept += [Statement(text=self.state.claims[id_].text, claims=(id_,)) for id_ in untold]
            return tuple(kept)

        summary, findings = prose(draft.summary, set()), prose(draft.findings)
        sections = [Section(heading=heading(s.heading), statements=prose(s.statements)) for s in draft.analysis]
        sections.append(Section(heading="", statements=findings[MOST_FINDINGS:]))
        tables = [
            self._checked_table(table, fails).but(title=heading(table.title))
            for table in draft.tables
            if _is_rectangular(table)
        ]
        clean = Draft(
            title=draft.title if heading(draft.title) == draft.title else "",
            answer=None if dropped else answer,
            summary=summary,
            findings=findings[:MOST_FINDINGS],
            analysis=tuple(section for section in sections if section.statements),
            conclusions=prose(draft.conclusions),
            tables=tuple(table for table in tables if table.rows),
        )
        return clean, dropped + sum(fails(*part) for part in _statements(draft))

    def _checked_table(self, table: Table, fails: Callable[[Statement, str], bool]) -> Table:
        rows = [
            tuple(Statement(text="") if fails(cell, label) else cell for cell, label in labelled(table, row))
            for row in table.rows
        ]
        return table.but(
            columns=tuple(map(self.redact, table.columns)),
            rows=tuple(row for row in rows if row[0].text and any(cell.claims for cell in row)),
        )


def _is_rectangular(table: Table) -> bool:
    return bool(table.columns) and all(len(row) == len(table.columns) for row in table.rows)


def _statements(draft: Draft) -> list[tuple[Statement, str | None]]:
    return statements_in(draft.but(tables=tuple(filter(_is_rectangular, draft.tables))))


def _as_judgement(answer: Statement) -> Statement:
    return answer.but(text=f"(Judgement) {answer.text}")


def _in_context(statement: Statement, label: str | None, draft: Draft) -> Statement:
    """Return a cell with its table's title, row and column before it. Any other statement is returned as it is."""
    titles = (table.title for table in draft.tables if any(statement in row for row in table.rows))
    return statement.but(text=f"{next(titles, '')}, {label}: {statement.text}".lstrip(", ")) if label else statement
