"""A page as lines, and each line as the pieces that stand apart in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import median
from typing import Literal, NamedTuple

from ..parse.periods import YEAR

_MONEY = r"(?:(?:US|[ACRS]|HK|NZ)?\$|[€£¥₹₩])"
_AMOUNT = r"[-+–]?(?:\d(?:[\d.,'\xa0]*\d)?|\.\d+)"
_BLANK = re.compile(rf"{_MONEY}?\s*(?:[-–—]+|[Nn][/.]?[AaMm]\.?|\*+)\s*%?")
_VALUE = re.compile(
    rf"[-+(]?\s?{_MONEY}?\s*\(?\s?{_AMOUNT}\s?(?:%|[mkxp]|bn|bps|pp?ts?|pp)?\s?\)?\s?(?:%|bps|pp?ts?|pp|€)?"
    rf"(?:\s?(?:\^\w+|\*+|\([a-z]\)|\[\w+]))?|{_BLANK.pattern}"
)
_CURRENCY = re.compile(rf"\(?{_MONEY}\(?|\(")
_SUFFIX = re.compile(r"\)?%?\)?|bps|pp?ts?|pp")
_YEAR, _MARK = re.compile(YEAR), re.compile(r"(?!st|[nr]d|th)\(?\w{1,2}\)?,?|(?:\(\w\),?)+|\d(?:,\d)+")
_LEADER = re.compile(r"[.…·_]{2,}|\.$")
_RULE = re.compile(r"[\s|:+=-]*")
_VERB = re.compile(r"\b(?:is|are|was|were|of|by|to|at|in|and|or|has|had|about)\s*\Z|[.!?]\s")
_GAP = 0.55
"""The space between two pieces, in heights of their letters. Words stand half as far apart."""
_LONGEST = 2_000

Kind = Literal["placed", "ruled", "spaced"]
"""How a line shows its columns: by where its words stand, by bars or tabs, or not at all."""


class Word(NamedTuple):
    """A run of characters in a text, and where it stands on the page. Down is positive."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


class Piece(NamedTuple):
    """A label, head or value: words that stand together, apart from the rest of their line."""

    text: str
    word: Word
    """Its extent. A value's leaves out a currency sign that stands apart."""
    lead: float
    """Where it begins, with any such sign."""

    @property
    def middle(self) -> float:
        return (self.word.left + self.word.right) / 2

    @property
    def is_blank(self) -> bool:
        return bool(_BLANK.fullmatch(self.text))


@dataclass(frozen=True)
class PageLine:
    kind: Kind
    pieces: Sequence[Piece]
    width: int = 0
    """How many cells a ruled line has, with the empty ones."""

    @cached_property
    def text(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @cached_property
    def values(self) -> list[Piece]:
        """Its amounts and blanks, if it is a table's row. A header of years is none."""
        found = [piece for piece in self.pieces if _VALUE.fullmatch(piece.text)]
        if found and found[0] is self.pieces[0] and self._opens_with_label:
            found = found[1:]
        amounts = [p for p in found if not p.is_blank and not _YEAR.fullmatch(p.text)]
        years = [int(piece.text) for piece in found if _YEAR.fullmatch(piece.text)]
        if years and max(years) - min(years) < 15 and all(re.fullmatch(r"\(\d\)", p.text) for p in amounts):
            return []
        return found if len(self.pieces) > 1 or (found and re.search("[,$]", self.text)) else []

    @property
    def _opens_with_label(self) -> bool:
        """Whether a number at its start is a year, a key or a list's mark."""
        first = self.pieces[0]
        if self.kind == "ruled":
            return first.word.left == 0
        return len(self.pieces) > 1 and (bool(_YEAR.fullmatch(first.text)) or not _VALUE.fullmatch(self.pieces[1].text))

    @cached_property
    def label(self) -> str:
        """Its words. On a page, those of a second column of text are set apart."""
        words = [piece.text for piece in self.pieces if piece not in self.values]
        described = self.kind == "placed" and words[1:] and len(words[0]) > 3 and words[1][0].isupper()
        return f"{words[0]} · {' '.join(words[1:])}" if described else " ".join(words)


def placed_lines(text: str, words: Sequence[Word]) -> Iterator[PageLine]:
    """Yield the lines of a page whose words have positions, from the top down, whatever their order in `text`."""
    row: list[Word] = []
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        tallest = max(row, key=_height) if row else word
        if abs(word.top + word.bottom - tallest.top - tallest.bottom) > 0.9 * max(_height(word), _height(tallest)):
            yield from _placed_line(text, row)
            row = []
        row.append(word)
    yield from _placed_line(text, row)


def _placed_line(text: str, words: list[Word]) -> Iterator[PageLine]:
    usual = median(map(_height, words)) if words else 0
    marks = [w for w in words if _height(w) < 0.8 * usual and _MARK.fullmatch(text, w.start, w.end)]
    pieces = _pieces(text, sorted((word for word in words if word not in marks), key=lambda word: word.left))
    if pieces and not (len(pieces[0].text) < 4 and all(_MARK.fullmatch(piece.text) for piece in pieces)):
        yield PageLine("placed", pieces)


def text_lines(text: str) -> Iterator[PageLine]:
    """Yield the lines of a text that has no page. An empty line has no pieces."""
    for ruled, group in groupby(enumerate(re.finditer(r"(?m)^.*", text)), lambda pair: _is_ruled(pair[1][0])):
        lines = [(number, line) for number, line in group if len(line[0]) <= _LONGEST]
        framed = ruled and all(line[0].strip()[0] == line[0].strip()[-1] == "|" for _, line in lines)
        for number, line in lines:
            if not ruled:
                yield _spaced_line(text, line, number)
            elif not _RULE.fullmatch(line[0]):
                yield _ruled_line(line, number, framed)


def _is_ruled(line: str) -> bool:
    return "|" in line or "\t" in line.strip()


def _ruled_line(line: re.Match[str], number: int, framed: bool) -> PageLine:
    cells = [*re.finditer(r"(?:^|(?<=[|\t]))[^|\t]*", line[0])]
    cells = cells[1:-1] if framed else cells
    pieces: list[Piece] = []
    sign = ""
    for column, cell in enumerate(cells):
        words = cell[0].strip().removeprefix("**").removesuffix("**")
        start = line.start() + cell.start() + cell[0].find(words)
        if _CURRENCY.fullmatch(words):
            sign = f"{words} "
        elif words and pieces and _SUFFIX.fullmatch(words) and _is_amount(pieces[-1].text):
            pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + words)
        elif words:
            # A number takes the place of its sign's own cell, where the other rows' numbers start.
            left = column - 1 if sign and _CURRENCY.fullmatch(cells[column - 1][0].strip()) else column
            word = Word(start, start + len(words), left, number, column + 1, number + 1)
            pieces.append(Piece(sign + words, word, left))
            sign = ""
    return PageLine("ruled", pieces, len(cells))


def _spaced_line(text: str, line: re.Match[str], number: int) -> PageLine:
    at = line.start()
    if len(line[0]) > 200 and "  " not in line[0] and not line[0][-1].isdigit():  # A paragraph.
        whole = Word(at, line.end(), 0, 3 * number, len(line[0]), 3 * number + 3)
        return PageLine("spaced", [Piece(line[0].strip(), whole, 0)])
    words = [
        Word(at + word.start(), at + word.end(), word.start(), 3 * number, word.end(), 3 * number + 3)
        for word in re.finditer(r"[^ \t\r]+", line[0])
    ]
    if re.search(r"\S {2,}[^\sa-z]|^ {8}", line[0]):
        return PageLine("placed", _pieces(text, words))
    # With single spaces, the values are the numbers at the line's end.
    first = len(words)
    while first and _may_be_value(text[words[first - 1].start : words[first - 1].end]):
        first -= 1
    label, values = _pieces(text, words[:first], parting=False), _pieces(text, words[first:])
    if label and values[1:] and _YEAR.fullmatch(values[0].text) and not _YEAR.fullmatch(values[1].text):
        label, values = [_join(text, label[0], values[0].word)], values[1:]
    wordy = label and (len(words[:first]) > 6 or _VERB.search(label[0].text))
    if len(values) == 1 and (wordy or (values[0].text.isdecimal() and len(values[0].text) < 3)):
        return PageLine("spaced", _pieces(text, words, parting=False))
    return PageLine("spaced", [*label, *values])


def _may_be_value(word: str) -> bool:
    return bool(_VALUE.fullmatch(word) or _CURRENCY.fullmatch(word) or _SUFFIX.fullmatch(word))


def _pieces(text: str, words: Sequence[Word], *, parting: bool = True) -> list[Piece]:
    """Words in order from the left, joined where they stand close. Two values always stay apart."""
    pieces: list[Piece] = []
    sign: Word | None = None
    for n, word in enumerate(words):
        own = text[word.start : word.end]
        if leader := _LEADER.search(own) if ".." in own or "…" in own or own == "." else None:
            kept = leader.start() / len(own)
            own, word = own[: leader.start()], word._replace(right=word.left + kept * (word.right - word.left))
        if not own:
            continue
        last = pieces[-1] if pieces else None
        gap = ((sign or word).left - last.word.right) / max(_height(word), _height(last.word), 1e-9) if last else 9
        after_value = last is not None and parting and _is_amount(last.text)
        following = text[words[n + 1].start : words[n + 1].end] if words[n + 1 :] else ""
        if parting and not sign and _CURRENCY.fullmatch(own):
            trails = after_value and (
                not following or (own == "€" and gap < _GAP) or _is_trailing(text, pieces, words, n)
            )
            if last and trails:
                pieces[-1] = last._replace(text=f"{own} {last.text}")
                continue
            heads_years = _YEAR.fullmatch(following) and not after_value
            if (_VALUE.fullmatch(following) or _CURRENCY.fullmatch(following)) and not heads_years:
                sign = word
                continue
        if last and parting and _SUFFIX.fullmatch(own) and (after_value or last.is_blank) and gap < 2:
            pieces[-1] = last._replace(text=last.text + own)
        elif last and (not parting or gap < _GAP) and not (parting and _are_two_values(last.text, own, bool(sign))):
            pieces[-1] = _join(text, _join(text, last, sign) if sign else last, word, own)
        else:
            before = f"{text[sign.start : sign.end]} " if sign else ""
            pieces.append(Piece(before + own, word, (sign or word).left))
        sign = None
    return pieces


def _is_trailing(text: str, pieces: Sequence[Piece], words: Sequence[Word], n: int) -> bool:
    """Whether a row's text runs `5,144 $ 20.1`. A sign that leads would stand before its first value too."""
    values = [piece for piece in pieces if _is_amount(piece.text)]
    last_is_sign = _CURRENCY.fullmatch(text, words[-1].start, words[-1].end)
    first_is_bare = values[0] is pieces[-1] and not re.search(rf"{_MONEY}|%", values[0].text)
    ratio_follows = re.fullmatch(r"\(?\d\d?\d?\.\d\)?%?", text[words[n + 1].start : words[n + 1].end])
    signed_so_far = len(values) > 1 and text[values[0].word.end : values[0].word.end + 2] == " $"
    in_text_order = words[n].left - words[n - 1].right == 1
    bare = not re.search(rf"{_MONEY}|%", pieces[-1].text)
    return bool(in_text_order and bare and (last_is_sign or (ratio_follows and (first_is_bare or signed_so_far))))


def _are_two_values(before: str, word: str, signed: bool) -> bool:
    return bool(_VALUE.fullmatch(before)) and (signed or bool(_VALUE.fullmatch(word)))


def _is_amount(text: str) -> bool:
    return bool(_VALUE.fullmatch(text)) and not _BLANK.fullmatch(text) and not _YEAR.fullmatch(text)


def _join(text: str, piece: Piece, word: Word, own: str = "") -> Piece:
    old = piece.word
    # The raised ending of "53rd" may stand anywhere in the page's text.
    is_ending = own in ("st", "nd", "rd", "th")
    end = old.end if is_ending and word.start > old.end + 1 else word.end
    extent = Word(old.start, end, old.left, min(old.top, word.top), word.right, max(old.bottom, word.bottom))
    # A PDF may break a word in two, with no room between the halves.
    apart = word.left - old.right > 0.08 * _height(word) or word.start != old.end
    hyphenated = piece.text[-2:-1].isalpha() and piece.text.endswith("-")
    space = " " if apart and not is_ending and not hyphenated else ""
    return Piece(f"{piece.text}{space}{own or text[word.start : word.end]}", extent, piece.lead)


def _height(word: Word) -> float:
    return word.bottom - word.top
