"""A PDF page's own text as a person reads it: footnote marks apart, struck words gone, a form's values in place."""

import ctypes
import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ..passage import SUPERSCRIPTS, Placing
from .pdf_forms import FormField, place_of
from .pdf_objects import Rect, raw, struck_areas

# PDFium puts U+FFFE for a hyphen at a line's end, which joins two words that stand far apart.
_WORD = re.compile(rf"[^\s\ufffe\x00-\x1f{SUPERSCRIPTS}]+\ufffe?")
_LINE = re.compile(r"\S(?:[^\r\n\ufffe]*[^\s\ufffe])?")
_FROM_A_DIGIT = re.compile(r"\d(?:\S*[^\W_])?")
_AFTER_A_FIGURE = re.compile(r"[(\[].*|[a-z](?:,.*)?")
"""Marks that would change a figure, though they aren't digits. The `th` of a date is none."""


class PageText:
    def __init__(self, page: Any, rules: Sequence[Rect], fields: Sequence[FormField]) -> None:
        self._page, self._fields = page, fields
        self.size: tuple[float, float] = page.get_size()
        self._letters = page.get_textpage()
        self._handle, self._rect = self._letters.raw, raw.FS_RECTF()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._raw: str = self._letters.get_text_range()
        if len(self._raw) != (count := self._letters.count_chars()):
            codes = (raw.FPDFText_GetUnicode(self._handle, n) for n in range(count))
            self._raw = "".join("\ufffe" if code == 2 else chr(min(code, 0x10FFFF) or 32) for code in codes)
        self._edits = dict(self._mark_edits()) | dict.fromkeys(self._struck_letters(rules), "")
        """What stands in place of a letter, by its index."""

    @cached_property
    def text(self) -> str:
        edits = dict(self._edits)
        for at, written, _ in self._placed_fields:
            edits[at] = edits.get(at, self._raw[at] if at >= 0 else "") + written
        text = edits.pop(-1, "") + _apply_edits(self._raw, edits)
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").replace("\ufffe", "-")
        # Characters beyond the basic plane come in two halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").strip()

    @cached_property
    def placing(self) -> Placing:
        """Its words with their boxes as the page is displayed. Footnote marks are left out."""
        words = [*self._words, *((at + 0.5, field.text, field.line) for at, _, field in self._placed_fields)]
        words.sort(key=lambda word: word[0])
        return Placing(self.size, [(word, *self.displayed(rect)) for _, word, rect in words])

    def displayed(self, rect: Rect) -> tuple[float, float, float, float]:
        """Left, top, right and bottom, from the top left of the page as it is shown."""
        (left, bottom, right, top), turns = self._frame
        xs, ys = [rect[0] - left, rect[2] - left], [top - rect[3], top - rect[1]]
        width, height = right - left, top - bottom
        for _ in range(turns):
            xs, ys, width, height = [height - y for y in ys], xs, height, width
        return min(xs), min(ys), max(xs), max(ys)

    @property
    def is_invisible(self) -> bool:
        """Whether it is the layer that a scanner's own OCR lays over a picture."""
        sample = (raw.FPDFText_GetTextObject(self._handle, at) for at, _, _ in self._words[::5])
        modes = [raw.FPDFTextObj_GetTextRenderMode(item) for item in sample if item]
        return modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes) / 2

    @cached_property
    def _frame(self) -> tuple[Rect, int]:
        return self._page.get_bbox(), self._page.get_rotation() // 90

    @cached_property
    def _words(self) -> list[tuple[int, str, Rect]]:
        """Each word's last letter's index, its text and its rectangle."""
        words: list[tuple[int, str, Rect]] = []
        for word in _WORD.finditer(_apply_edits(self._raw, dict.fromkeys(self._edits, " "))):
            a, b = self._box(word.start()), self._box(word.end() - 1)
            rect = min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
            words.append((word.end() - 1, word[0].replace("\ufffe", "-"), rect))
        return words

    @cached_property
    def _placed_fields(self) -> list[tuple[int, str, FormField]]:
        """For each field, the letter that it follows, and what is written there."""
        return [(*place_of(field, self._words), field) for field in self._fields]

    def _mark_edits(self) -> Iterator[tuple[int, str]]:
        """Edits that write raised marks as `^1`. Only a number that leaves its baseline is looked at closely."""
        text, done = self._raw, 0
        for number in _FROM_A_DIGIT.finditer(text):
            start, end = number.span()
            # A lone number of a digit or two may be a mark that PDFium has set apart from what it follows.
            reach = 3 if end - start < 3 or "," in text[start + 1 : start + 2] else 1
            before = start - 1 - (len(gap := text[max(0, start - reach) : start]) - len(gap.rstrip()))
            first = before if before >= 0 and not text[before].isspace() else start
            if end > done and first < end - 1 and abs(self._baseline(first) - self._foot(end - 1)) > 0.8:
                for at in range(max(first, done), end - 1):
                    if at >= done and not text[at].isspace() and (edits := self._mark_after(at, first == start == at)):
                        yield from edits.items()
                        done = max(edits) + 1

    def _mark_after(self, base: int, may_lead: bool) -> dict[int, str]:
        """The edits for a mark that follows the letter at `base`, or that starts there and leads a word."""
        text = self._raw
        start = base + 1 + len(text[base + 1 : base + 4]) - len(text[base + 1 : base + 4].lstrip())
        end = start
        while end < len(text) and self._is_raised(
            end + (text[end - 1 : end + 1] == ", " and end + 1 < len(text)), base
        ):
            end += 1
        mark = text[start:end].replace(" ", "")
        if mark[:1].isdigit() or (text[base] in "0123456789%" and _AFTER_A_FIGURE.fullmatch(mark)):
            edits = dict.fromkeys(range(base + 1, end), "") | {start: f"^{mark}"}
            # PDFium takes the drop back to the baseline for a new line.
            if text.startswith("\r\n", end) and end + 2 < len(text) and abs(self._offset(end + 2, base)[1]) < 0.1:
                edits |= {end: "", end + 1: "" if text[end + 2] in " ,.;:)" else " "}
            return edits | ({end - 1: f"{edits[end - 1]} "} if text[end : end + 1].isalnum() else {})
        for end in range(base + 1, min(base + 3, len(text))) if may_lead else ():
            if text[base:end].isdigit() and text[end].isalnum() and self._is_raised(end - 1, end):
                return dict.fromkeys(range(base, end), "") | {base: f"^{text[base:end]} "}
        return {}

    def _is_raised(self, index: int, base: int) -> bool:
        if self._raw[index].isspace():
            return False
        along, up = self._offset(index, base)
        smaller = self._size(index) < 0.9 * self._size(base)
        apart = self._raw[base + 1].isspace() if base < index else False
        is_near = abs(along) < 1.3 + 0.5 * abs(index - base)
        return (0.15 if smaller else 0.25) < up < 0.75 and is_near and (smaller or not apart)

    def _offset(self, index: int, base: int) -> tuple[float, float]:
        """How far one letter stands along and above the line of another, in that one's size."""
        raw.FPDFText_GetMatrix(self._handle, base, matrix := raw.FS_MATRIX())
        direction = complex(matrix.a, matrix.b) or 1
        step = (self._origin(index) - self._origin(base)) / direction * abs(direction) / (self._size(base) or 1)
        return step.real, step.imag

    def _size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._handle, index, matrix := raw.FS_MATRIX())
        return abs(raw.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)

    def _struck_letters(self, rules: Sequence[Rect]) -> Iterator[int]:
        """The letters under a strike-out annotation, or with a line through their middle that ends where they do."""
        for left, bottom, right, top in struck_areas(self._page):
            boxes = enumerate(map(self._box, range(len(self._raw))))
            inside = (n for n, b in boxes if left < (b[0] + b[2]) / 2 < right and bottom < (b[1] + b[3]) / 2 < top)
            yield from (n for n in inside if self._raw[n] not in "\r\n")
        levels = sorted(((bottom + top) / 2, left, right) for left, bottom, right, top in rules)
        for line in _LINE.finditer(self._raw) if levels else ():
            near: set[tuple[float, float, float]] = set()
            for _, bottom, _, top in map(self._box, (line.start(), line.end() - 1)):
                low, high = (bisect_left(levels, (bottom + part * (top - bottom),)) for part in (0.3, 0.7))
                near.update(levels[low:high])
            boxes = {n: self._box(n) for n in range(*line.span())} if near else {}
            for level, left, right in near:
                crossed = [n for n, b in boxes.items() if left < (b[0] + b[2]) / 2 < right and self._crosses(level, n)]
                if crossed and re.search(r"\w", self._raw[crossed[0] : crossed[-1] + 1]):
                    slack = self._size(crossed[0])
                    if boxes[crossed[0]][0] - left < slack and right - boxes[crossed[-1]][2] < slack:
                        yield from range(crossed[0], crossed[-1] + 1)

    def _crosses(self, level: float, index: int) -> bool:
        height = (level - self._baseline(index)) / (self._size(index) or 1)
        return not self._raw[index].isspace() and 0.15 < height < 0.5

    def _origin(self, index: int) -> complex:
        foot, baseline = self._foot(index), self._baseline(index)
        return complex(self._x.value, foot if foot - baseline > 0.2 * self._size(index) else baseline)

    def _foot(self, index: int) -> float:
        """Where a letter stands. A font may have raised digits of its own, which only their ink gives away."""
        if not self._raw[index].isdecimal():
            return self._baseline(index)
        raw.FPDFText_GetCharBox(self._handle, index, self._x, self._x, self._y, self._x)
        return self._y.value

    def _baseline(self, index: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._y.value

    def _box(self, index: int) -> Rect:
        raw.FPDFText_GetLooseCharBox(self._handle, index, box := self._rect)
        return box.left, box.bottom, box.right, box.top


def _apply_edits(text: str, edits: dict[int, str]) -> str:
    if not edits:
        return text
    letters = list(text)
    for index, written in edits.items():
        letters[index] = written
    return "".join(letters)
