"""What is typed and ticked in a PDF form, and where in the page's text it belongs."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .pdf_objects import Rect, annotations, raw, rect_of
from .sections import tick

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)


class FormField(NamedTuple):
    text: str
    rect: Rect
    is_box: bool = False

    @property
    def line(self) -> Rect:
        """Its rectangle, no taller than a line of text."""
        left, bottom, right, top = self.rect
        excess = max(top - bottom - 12, 0) / 2
        return left, bottom + excess, right, top - excess


def fields_on(page: Any) -> list[FormField]:
    """Return the page's filled fields and check boxes, and any text typed straight onto it, in reading order."""
    notes = annotations(page, raw.FPDF_ANNOT_FREETEXT)
    fields = [FormField(_string(raw.FPDFAnnot_GetStringValue, note, b"Contents"), rect_of(note)) for note in notes]
    fields += _widgets(page, page.formenv) if page.formenv else ()
    return sorted((f for f in fields if f.text), key=lambda f: (-round((f.rect[1] + f.rect[3]) / 12), f.rect[0]))


def place_of(field: FormField, words: Sequence[tuple[int, str, Rect]]) -> tuple[int, str]:
    """Return the index of the letter that a field follows, and the field's text with the space that it needs."""
    left, bottom, right, top = field.rect
    level = [(at, word, rect) for at, word, rect in words if bottom - 2 < (rect[1] + rect[3]) / 2 < top + 2]
    before = min(((left - rect[2], -rect[3], at) for at, _, rect in level if rect[0] < left), default=None)
    after = min(((rect[0] - right, at - len(word)) for at, word, rect in level if rect[0] >= left), default=None)
    if after and field.is_box and not (before and before[0] < after[0]):
        return after[1], f"{field.text} "
    if before:
        return before[2], f" {field.text}"
    # Its label stands above it.
    above = [(round(r[1] - top), -at) for at, _, r in words if r[1] > top - 6 and r[0] < right and r[2] > left]
    if above and (min(above)[0] < 20 or not after):
        return -min(above)[1], f" {field.text}" if min(above)[0] < 20 else f"\n{field.text}"
    return after[1] if after else -1, f"{field.text} "


def _widgets(page: Any, form: Any) -> Iterator[FormField]:
    for mark in annotations(page, raw.FPDF_ANNOT_WIDGET):
        if (kind := raw.FPDFAnnot_GetFormFieldType(form, mark)) in _BOXES:
            yield FormField(tick(raw.FPDFAnnot_IsChecked(form, mark)), rect_of(mark), is_box=True)
        elif kind in _TYPED and not raw.FPDFAnnot_GetFormFieldFlags(form, mark) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
            # A list stores a code for its choice, and shows a label.
            options = range(raw.FPDFAnnot_GetOptionCount(form, mark))
            chosen = (n for n in options if raw.FPDFAnnot_IsOptionSelected(form, mark, n))
            labels = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, mark, n) for n in chosen)
            yield FormField(labels or _string(raw.FPDFAnnot_GetFormFieldValue, form, mark), rect_of(mark))


def _string(function: Any, *arguments: Any) -> str:
    size: int = function(*arguments, None, 0)
    function(*arguments, buffer := (ctypes.c_ushort * (size // 2))(), size)
    return " ".join(bytes(buffer)[:-2].decode("utf-16-le", "ignore").split())
