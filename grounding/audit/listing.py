"""Listing a document's figures, each with its company, its measure and its period."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice, takewhile

from ...schema.audit import Audit, DocumentBlock
from ...schema.cells import Period
from ...schema.errors import InputError
from ..match.verdicts import parts_of
from ..parse.figures import Figure, numerals
from ..parse.notation import blank_out, plain
from ..parse.sentences import describe
from ..parse.terms import CHANGE, glossary
from ..parse.units import currencies, scales_in, unit_lines
from ..parse.vocabulary import DESIGNATORS
from .dating import date_figure, is_base
from .memo_figure import MemoFigure
from .phrases import describe_figures
from .scopes import Companies, ScopeTracker, is_forecast

MOST_FIGURES = 5_000
_LONGEST_SENTENCE = 1_000
_SENTENCE_END = re.compile(
    r"(?<![A-Z]\.[A-Z])(?<!\b(?:Inc|Ltd|Mio|Mrd|Cos|Fig|Jan|Feb|Aug|Sep|Oct|Nov|Dec))(?<!\b(?:Co|No|vs|St|Mr|Ms|ca|pp))"
    r"(?<!\bp)(?<!\bc)(?<!Corp)(?<!approx)[.!?][”\"')]?(?:\^\w+|\[\w+]|\u2060\d+)?\s+(?![a-z])|。"
)
_NO_FIGURES = re.compile(
    r"(?i)\A\(?\d+(?:\.\d+)*[.)](?=\s)|\A(?:(?:\d+\.)+\d+|\d\d?)(?=\s+(?-i:[A-Z][a-z]))"
    r"|\^\w+|\[\^?\d+(?:[,–-] ?\d+)*]|\u2060\d+(?:,\u2060? ?\d+)*|(?<=[a-z]{2}\.)\d{1,3}\b|https?://\S+|\S+@\S+"
    r"|\S+\.(?:pdf|docx|pptx|xlsx|csv|md|html?|txt)\b|\+\d[\d ().-]{8,}\d|\(?\d{3}\)?[ -]\d{3}-\d{4}"
    r"|(?:\b(?:pages?|pp?\.|slides?|clauses?|sections?|paragraphs?|para\.?|articles?|notes?|items?|exhibits?|tables?"
    r"|figures?|fig\.|charts?|appendix|schedules?|version)\s|§\s?)\d+(?:\.\d+)*[a-z]?(?![\d,.]*\d|\s?%|\s[mb]illion)"
    r"(?:\s?(?:of|and|to|[-–/])\s?\d+(?:\.\d+)*(?![\d,.]*\d|\s?%|\s[mb]illion))?"
)
"""List markers, clause and page numbers, footnote marks, links and telephone numbers."""
_UNSCALED = re.compile(r"(?i)\bper\b|\bEPS\b|\b(?:number of|count|price|ratio|days|years|employees|headcount)\b|\(x\)")
_IN_PERCENT = re.compile(r"(?i)(?<![\d.])%|\bper ?cent")
_NO_MEASURE = re.compile(r"[$€£] ?(?:m|mn|bn|k|000s?)\b|\b(?:Series \d|Value|Amount|Actual)\b|\bincluding\b[^,]*")
_NUMBERING = re.compile(r"(?i)#|no\.?|item|ref\.?|notes?|pages?|rank|step|clause|slide|source")


def figures_in(blocks: Sequence[DocumentBlock], companies: Companies, period: Period | None = None) -> list[MemoFigure]:
    """Return each figure of the blocks, in reading order. `companies` maps a name to the sources' companies.

    `period` is the one to take the document to be about, if its title names none.
    """
    tracker, found = ScopeTracker(blocks, companies, period), list[MemoFigure]()
    for table, group in groupby(enumerate(blocks), key=lambda entry: entry[1].position and entry[1].position[:1]):
        numbered = list(group)
        if table:
            found += _in_table(numbered, tracker, _caption(blocks, numbered[0][0], numbered[-1][0]))
            continue
        for number, block in numbered:
            tracker.enter(block)
            for start, sentence in _sentences(block.text):
                found += _in_sentence(sentence, number, start, tracker)
    return found


def require_figures(audit: Audit) -> None:
    """Raise `InputError` if the document has no figures, or more than `MOST_FIGURES`."""
    texts = [block.text for block in audit.blocks]
    if not _has_more_than(0, texts):
        raise InputError(f"{audit.document} has no figures to audit. Dates, page numbers and list markers don't count.")
    refuse_too_many(audit.document, texts)


def refuse_too_many(name: str, texts: Sequence[str], slack: float = 1) -> None:
    """Raise `InputError` if the texts have more than `slack` times `MOST_FIGURES`. It reads no further than that."""
    if _has_more_than(int(slack * MOST_FIGURES), texts):
        raise InputError(f"{name} has more than {MOST_FIGURES:,} figures. Audit it in parts.")


def _has_more_than(count: int, texts: Sequence[str]) -> bool:
    found = (figure for text in texts for _, sentence in _sentences(text) for figure in _figures(sentence)[1])
    # Finding numbers is quick, and telling figures from dates is not.
    has_numbers = next(islice((n for text in texts for n in numerals(text, 0, len(text))), count, None), None)
    return bool(has_numbers and next(islice(found, count, None), None))


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for end in (*(stop.end() for stop in _SENTENCE_END.finditer(text)), len(text)):
        while end - start > _LONGEST_SENTENCE:
            cut = max(text.rfind(mark, start, start + _LONGEST_SENTENCE) + 2 for mark in (", ", "; "))
            cut = cut if cut > start + 1 else text.find(" ", start + _LONGEST_SENTENCE, end) + 1 or end
            yield start, text[start:cut]
            start = cut
        if end > start and not re.fullmatch(r"\(?[\d.]+[.)]\s+", text[start:end]):
            yield start, text[start:end]
        start = end


def _figures(sentence: str, marks: str = "") -> tuple[str, list[Figure]]:
    """The sentence as it is read, and its figures with any numbers that may be names."""
    text = plain(sentence)
    text = blank_out(text, (found.span() for found in _NO_FIGURES.finditer(text)))

    def counts(number: Figure) -> bool:
        before = text[: number.start].lower().split()[-1:]
        is_mark = number.role == "name" and (not before or before[0].strip(".") in DESIGNATORS or len(number.text) < 2)
        is_word = number.is_count and number.text.isalpha()
        is_code = not number.values or abs(number.values[0].adjusted()) > 17 or len(number.text) > 45
        return number.role in ("figure", "label", "name") and not (is_mark or is_word or is_code)

    return text, [number for number in parts_of(text, marks)[0] if counts(number)]


def _in_sentence(sentence: str, block: int, offset: int, tracker: ScopeTracker, lead: str = "") -> Iterator[MemoFigure]:
    """In a table, `lead` is the label of the row in which the sentence stands."""
    text, found = _figures(sentence, tracker.marks)
    scope = tracker.read(text)
    measured = [figure for figure in found if figure.role == "figure"]
    said, earlier = describe_figures(text, measured), list[MemoFigure]()
    for n, figure in enumerate(found):
        low, high = found[n - 1].end if n else 0, found[n + 1].start if found[n + 1 :] else len(text)
        words = f"{text[low : figure.start]} {re.split(r'[,;:(]', text[figure.end : high])[0]}"
        own, words = said.get(figure.start) or (describe(words, text), words)
        if lead and not own.own.needed - {CHANGE}:
            own = own._replace(own=own.own._replace(needed=own.own.needed | glossary().read(lead).needed))
        own_scope = tracker.of_figure(text, figure, words, scope)
        closing = text[figure.end : figure.end + 1] == ")" and figure.text.count("(") > figure.text.count(")")
        is_multiple = figure.bare and bool(re.match(r"[x×]\b", text[figure.end :]))
        written = MemoFigure(
            figure,
            sentence[figure.start : figure.end + (closing or is_multiple)],
            block,
            offset + figure.start,
            text,
            sentence.strip(),
            own,
            own_scope,
            words,
            is_base(text, figure, words, own, own_scope, earlier),
        )
        written = date_figure(written, earlier)
        earlier += [written] if figure.role == "figure" else []
        yield written


def _caption(blocks: Sequence[DocumentBlock], first: int, last: int) -> str:
    """What introduces the table with these first and last cells, and any unit line under it."""
    nearest_first = blocks[max(0, first - 2) : first][::-1]
    above = takewhile(lambda block: not block.position and block.locator == blocks[first].locator, nearest_first)
    below = (b.text for b in blocks[last + 1 : last + 2] if len(b.text) < 120 and unit_lines(plain(b.text)))
    return " ; ".join([*below, *[block.text for block in above][::-1]])[-400:]


def _in_table(cells: Sequence[tuple[int, DocumentBlock]], tracker: ScopeTracker, caption: str) -> Iterator[MemoFigure]:
    rows = [list(row) for _, row in groupby(cells, key=lambda entry: entry[1].position and entry[1].position[1])]
    values = {number: _only_figure(block.text, tracker.marks) for number, block in cells}
    first = next((n for n, row in enumerate(rows) if any(values[number] for number, _ in row[1:])), 1)
    depth = min(first, 1 + sum(any(block.text for _, block in row[1:]) for row in rows[1:first]))
    heads = _heads([[block.text for _, block in row] for row in rows[:depth]], len(rows[0]))
    above = ""
    for row in rows:
        label = row[0][1].text
        if label and not any(block.text for _, block in row[1:]):
            above = label
        for (number, block), head in zip(row, heads, strict=False):
            if _NUMBERING.fullmatch(head):
                continue
            if (figure := values[number]) and number != row[0][0]:
                yield _cell(figure, number, block, (label, head, above, heads[0], caption), tracker)
                continue
            for start, sentence in _sentences(block.text):
                tracker.enter(block)
                found = _in_sentence(sentence, number, start, tracker, label * (number != row[0][0]))
                # The number in a label or a head, such as "Home 500", is a part of its name.
                is_label = number == row[0][0] or row in rows[:depth]
                yield from (w for w in found if not is_label or not w.figure.bare)
        above = "" if label.lower().startswith("total") else above


def _heads(header: Sequence[Sequence[str]], width: int) -> list[str]:
    """Each column's whole head. Above the last line of the header, a head spans the empty cells to its right."""
    heads = [""] * width
    for line in header:
        last = ""
        for n, text in enumerate(line[:width]):
            last = text or last if n > 1 and line is not header[-1] else text
            heads[n] = f"{heads[n]} {last}".strip()
    return heads


def _only_figure(text: str, marks: str) -> Figure | None:
    read, found = _figures(text, marks) if re.search(r"\d", text) and len(text) < 40 else ("", [])
    if len(found) != 1 or re.search(r"[^\W\d]{2}", read[: found[0].start] + read[found[0].end :]):
        return None
    return found[0]._replace(role="figure", sign=-1 if re.match(r"\W*\(", read) else found[0].sign)


def _cell(
    figure: Figure, number: int, block: DocumentBlock, around: Sequence[str], tracker: ScopeTracker
) -> MemoFigure:
    """`around` are the cell's row label, its column's head, its sub-heading, and its table's corner and caption."""
    label, head, *titles = (plain(_NO_FIGURES.sub(" ", text)).replace("Category", "") for text in around)
    words = _NO_MEASURE.sub(" ", f"{label} , {head}")
    scope, said = tracker.of_cell(f"{words} , {titles[0]}", *titles[1:]), describe(words)
    said = said._replace(
        own=said.own._replace(needed=said.own.needed | _measure_from_titles(said.own.needed, titles)),
        background=glossary().read(" , ".join(titles[:2])).terms,
        negative=said.negative or figure.sign < 0,
    )
    is_bracketed = block.text[: figure.start] == "(" and block.text.endswith(")")
    start, end = (0, len(block.text)) if is_bracketed else (figure.start, figure.end + ("(" in figure.text))
    written = MemoFigure(
        _with_unit(figure, label, head, titles),
        block.text[start:end],
        number,
        start,
        block.text,
        " · ".join(filter(None, (around[2], around[0], around[1]))),
        said,
        replace(scope, is_forecast=scope.is_forecast or is_forecast(f"{label} , {head}")),
        words,
        is_base(block.text, figure, words, said, scope, ()),
        block.position,
        label.strip(),
        head.strip(),
    )
    return date_figure(written)


def _measure_from_titles(own: frozenset[str], titles: Sequence[str]) -> frozenset[str]:
    """Where a cell's own words name no measure, the one that its sub-heading, corner or caption names."""
    measures = glossary().measures
    for terms in () if own & measures else (glossary().read(text[-120:], label=True).needed for text in titles):
        if len(terms & measures) == 1 or (terms and not own - {CHANGE}):
            return terms & measures if len(terms & measures) == 1 and own - {CHANGE} else terms
    return frozenset()


def _with_unit(figure: Figure, label: str, head: str, titles: Sequence[str]) -> Figure:
    """A cell's figure with the scale, currency or percent that its table gives it."""
    axes = f"{label} , {head}"
    if figure.bare and _IN_PERCENT.search(axes):
        return figure._replace(rate="percent")
    if figure.rate or figure.scale is not None:
        return figure
    stated = next(filter(unit_lines, [axes] if _UNSCALED.search(axes) else [label, head, *titles]), "")
    money = figure.currency or currencies("" if "shares" in axes.lower() else stated or axes)
    # The table's unit may not be meant for a row of counts, nor need a chart say that it is of percents.
    others = [] if figure.currency or stated in ("", label) else [figure]
    if not money and (value := figure.values[0]) < 100:
        others.append(figure._replace(rate="percent", values=(value.scaleb(2 * (value < 1)),)))
    scales = scales_in(stated)
    return figure._replace(scale=scales.amounts or scales.shares or None, currency=money, others=tuple(others))
