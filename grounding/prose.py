"""The check on what a model writes for the reader, other than claims."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from ..schema.evidence import Claim, Statement
from .claims import Check, as_check
from .counts import count_problem
from .match.figures import is_given
from .match.support import Support
from .match.verdicts import check_numbers
from .parse.figures import Figure, numbers
from .parse.vocabulary import OPENERS
from .references import reference_problem, uncited_quotations, uncited_references

BLANK = "[…]"
_SPAN_OF_TIME = re.compile(
    r"(?i)\s?(?:fiscal\s)?(?:years|quarters|months|weeks|jahren?|quartalen?|monaten?|年間|か月|四半期)"
)
_FILES = re.compile(r"(?i)\s(?:\S+\s){0,2}(?:files?|filings?|documents?|contracts?|agreements?|reports?|10-[KQ]s)\b")
_VERB = re.compile(
    r"is|are|was|were|be|has|have|had|says?|gives?|shows?|sold|rose|fell|grew|\w+ed|betrug|war|ist|lag|bei"
)
_NO_NOUN = re.compile(r"\s?(?:[^\w\s]|\Z)|\s(?:of|in|and|or|for|to|on|at|by|with|is|was|has|had|did|does)\b")


def check_statement(statement: Statement, claims: Mapping[str, Claim], *, query: str, label: str = "") -> Check:
    """Check a statement against the `claims` that it cites. For a table's cell, `label` is its row and column."""
    if unknown := [id_ for id_ in statement.claims if id_ not in claims]:
        return as_check(reason=f"{unknown[0][:40]} is not a claim that you were shown.")
    if not statement.claims:
        return as_check(reason="It cites no claim.")
    cited = [claims[id_] for id_ in dict.fromkeys(statement.claims)]
    copied = next((claim for claim in cited if statement.text == claim.text), None)
    if copied and copied.figures:
        return as_check([figure.but(cites=copied.id) for figure in copied.figures])
    # The query lends names (Boeing 737) but no figures: a question's premise isn't a finding.
    figures = check_numbers(statement.text, [Support.of(claim) for claim in cited], query=query, label=label)
    if copied:
        return as_check([figure for figure in figures if not figure.fails])
    held = "\n".join(claim.text for claim in cited)
    quotes = " ".join(c.quote for claim in cited if claim.kind == "quoted" for c in claim.citations)
    text = statement.text
    problem = reference_problem(text, held, quotes, f"{quotes}\n{query}")
    return as_check(figures, problem or count_problem(text, statement.claims, claims, quotes, len(cited)))


def marks_absence(text: str) -> bool:
    """Return whether a table's cell only shows that it has no value, and so needs no claim."""
    return text.strip().lower() in ("", "-", "–", "—", "n/a", "n.a.")


def redactor(allowed: Iterable[str], file_counts: Collection[int] = ()) -> Callable[[str], str]:
    """Return a function that blanks any figure, quotation, link or source name that the `allowed` texts lack.

    `file_counts` are the numbers of files that code has counted itself, which may stand before "files" or the like.
    """
    held = "\n\n".join(allowed)
    known = [Support("claim", held)]

    def counted(number: Figure, text: str) -> bool:
        return number.bare and any(v in file_counts for v in number.values) and bool(_FILES.match(text, number.end))

    def redact(text: str) -> str:
        spans = [(r.start, r.end) for r in (*uncited_references(text, held), *uncited_quotations(text, held))]
        spans += [(n.start, n.end) for n in numbers(text) if not (counted(n, text) or _may_be_kept(n, text, known))]
        kept: list[str] = []
        done = 0
        for start, end in sorted(spans):
            if start >= done:
                kept += [text[done:start], BLANK]
            done = max(done, end)
        return "".join(kept) + text[done:]

    return redact


def _may_be_kept(number: Figure, text: str, known: list[Support]) -> bool:
    if number.role == "label":
        # A name that has come up, but not `Why 987 crates?`.
        mentioned = any(re.search(rf"(?<!\d){re.escape(number.text)}(?!\d)", source.page) for source in known)
        return mentioned or text.startswith("-", number.end) or _only_frames(number, text)
    # A short span of time, a 90-day trial and "two reasons" say what was looked at.
    framing = number.is_count and (number.values[0] <= 12 or text.startswith("-", number.end))
    return number.role != "figure" or framing or _only_frames(number, text) or is_given(number, known)


def _only_frames(figure: Figure, text: str) -> bool:
    """`The last 5 years` and `sales of store 3` say what was looked at, not what was found."""
    if not figure.bare or not figure.text.isdigit() or figure.values[0] > 30:
        return False
    noun = re.search(r"(\w+) \Z", text[max(0, figure.start - 30) : figure.start])
    named = noun and noun[1].lower() not in OPENERS and not _VERB.fullmatch(noun[1])
    return bool(_SPAN_OF_TIME.match(text, figure.end) or (named and _NO_NOUN.match(text, figure.end)))
