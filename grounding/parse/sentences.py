"""What a sentence says of each of its figures: which measure it is, for which period, and in which direction."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...schema.cells import Period
from .figures import Figure
from .notation import blank_out
from .periods import mentions
from .terms import CHANGE, Glossary, Wording, glossary
from .timing import BREAK, IN_ORDER, RELATIVE, timings, whole_periods

_NEW_CLAUSE = re.compile(
    r"(?i)[,;:]|\((?![A-Z][a-z]+ only)|\.\s"
    r"|\b(?:driven|due|owing|because|reflecting|as(?! of| an? )|while|which|but|despite|after|amid"
    r"|thanks|helped|led|mainly|primarily|largely|partly|when|with|making|including|versus|vs|against|compared|than)\b"
)
_WORDS_END = re.compile(rf"{BREAK.pattern}|\bon\b")
_LEADING = re.compile(
    r"(?i)\A\s*(?:driven|due|helped|led|thanks|despite|after|amid|with|as|while|although|though)\b[^,]*,"
)
_FULL_STOP = re.compile(r";|\.\s(?=[A-Z][a-z])(?<![A-Z]\.\s)(?<!Inc\.\s)")
OTHER_BASIS = r"excluding|ex-\w+|pro forma|constant[ -]currency"
_OTHER_BASIS = re.compile(rf"(?i)\b(?:{OTHER_BASIS}|would|if)\b")
_OWN_BASIS = re.compile(r"(?i)\b(?:reported|GAAP|total|overall)\b(?! (?:in|for|at|a|the|last)\b)")
UP = r"increas\w+|r[io]s(?:e[ns]?|ing)|gr[eo]w(?:s|n|th|ing)?|improve[ds]?|climbed|jumped|surged|expanded|higher|up"
DOWN = (
    r"decreas\w+|declin\w+|f[ae]ll(?:s|en|ing)?|drop(?:s|ped)?|reduc\w+|slipped|slid|dipped|shrank|plunged|lower|down"
)
_ROUGHLY = r"(?:(?:by|of|about|around|nearly|almost|roughly|approximately|some|over|more than|an?|\w+ly)\s)*"
_MOVED_BY = re.compile(rf"(?i)\b(?:{UP}|{DOWN}|changed|widened|narrowed)\s{_ROUGHLY}\Z|\bby\s{_ROUGHLY}\Z")
MOVE_AFTER = r"increase|decrease|rise|fall|drop|decline|higher|lower|more|less"
_MOVED = re.compile(rf"(?i)\s(?:year-o\w+-year\s)?(?:{MOVE_AFTER})\b")
_LOSS = re.compile(r"(?i)\b(?:loss(?:es)?|lost|deficit|negative|burn(?:ed|t)?|used|outflows?|consumed)\b")
_NAME = re.compile(r"(?:\b\d*[A-Z][\w&.-]*\s?)+")
_SUBJECT = re.compile(
    rf"{_NAME.pattern}(?=['’]s?\s|(?<=\s)(?:\w+ed|ha[ds]|held|spent|paid|made|took|put|bought|sold)\b)"
)


class Description(NamedTuple):
    """What a text says about one figure, or what a lookup asks for."""

    own: Wording = Wording()
    """The terms of the words that are about it."""
    background: frozenset[str] = frozenset()
    """The terms of the sentence's earlier clauses, which may bear on it or not."""
    periods: tuple[Period, ...] = ()
    """The periods that it may be for. Empty if that isn't clear."""
    is_implied: bool = False
    """Whether its period is only the likely one, and so can prove nothing wrong."""
    negative: bool = False
    """Whether it is called a loss, an outflow or a fall."""
    names: tuple[str, ...] = ()
    """The sentence's runs of capitalised words."""
    subject: str = ""
    """The name that the sentence is about, if it plainly has one."""


def describe(words: str, sentence: str = "", terms: Glossary | None = None) -> Description:
    """Return the description that all of `words` give. Use `descriptions` for a text with several figures."""
    terms, dated = terms or glossary(), mentions(words)
    return Description(
        own=terms.read(words),
        background=terms.read(sentence).terms,
        periods=whole_periods(dated, dated, words),
        negative=bool(_LOSS.search(re.sub(r"(?i)\((?:loss|used|deficit)[^)]*\)", "", words))),
        names=tuple(name.strip() for name in _NAME.findall(sentence or words)),
        subject=found[0] if (found := _SUBJECT.search(sentence or words)) else "",
    )


def descriptions(text: str, figures: Sequence[Figure]) -> dict[int, Description]:
    """Return the description of each of the `figures` of a plain `text`, keyed by where the figure starts."""
    wordy = blank_out(text, ((figure.start, figure.end) for figure in figures))
    dated = mentions(wordy)
    bare = blank_out(wordy, ((mention.start, mention.end) for mention in dated))
    # In "A and B were 1 and 2, respectively", the words don't tell which is which.
    unclear = IN_ORDER.search(text) and len(figures) != len(dated)
    basis = " ".join(_OTHER_BASIS.findall(bare))
    said: dict[int, Description] = {}
    low, last, last_is_money = 0, Description(), True
    following = [*(figure.start for figure in figures[1:]), None]
    for figure, limit, timing in zip(figures, following, timings(text, bare, figures, dated), strict=False):
        high = _end_of_words(bare, figure.end, limit)
        words = _FULL_STOP.split(bare[low : figure.start])[-1] + " %" * bool(figure.rate) + bare[figure.end : high]
        this = describe(f"{_LEADING.sub(' ', RELATIVE.sub(' ', words))} , {basis}", bare[:high])
        if said and not this.own.needed - {CHANGE} - glossary().read(f"{this.subject} , {basis}").terms:
            # A price that follows a count is not that count's measure, nor is reported growth organic growth's.
            alike = (figure.rate or bool(figure.currency) == last_is_money) and not _OWN_BASIS.search(words)
            own = last.own._replace(needed=last.own.needed - {CHANGE} | this.own.needed) if alike else Wording()
            this = this._replace(own=own, negative=this.negative or (last.negative and CHANGE not in last.own.needed))
        last, low, last_is_money = this, high, last_is_money if figure.rate else bool(figure.currency)
        moved = _MOVED_BY.search(text, max(0, figure.start - 50), figure.start) or _MOVED.match(text, figure.end)
        if moved or CHANGE in this.own.needed:
            falls = re.search(rf"(?i)\b(?:{DOWN}|less)\b", words)
            this = this._replace(own=this.own._replace(needed=this.own.needed | {CHANGE}), negative=bool(falls))
        said[figure.start] = this._replace(
            own=Wording() if unclear else this.own, negative=this.negative or figure.sign < 0, **timing._asdict()
        )
    return said


def _end_of_words(bare: str, start: int, next_figure: int | None) -> int:
    limit = len(bare) if next_figure is None else next_figure
    patterns = (_NEW_CLAUSE,) if next_figure is None else (_NEW_CLAUSE, _WORDS_END)
    return min((found.start() for p in patterns if (found := p.search(bare, start, limit))), default=limit)
