"""What a PDF page draws besides its text: pictures, and the thin lines that may strike words out."""

import ctypes
import re
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2

raw: Any = pypdfium2.raw
Rect = tuple[float, float, float, float]
"""Left, bottom, right and top, in the page's own space, where up is positive."""


def _untyped(function: Any, result: Any, *arguments: Any) -> Any:
    """Make `function` take plain addresses. A page may have an object for each letter, and typed pointers are slow."""
    untyped: Any = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    untyped.argtypes = arguments or None
    return untyped


_OF_PAGE = _untyped(raw.FPDFPage_GetObject, ctypes.c_void_p)
_TYPE = _untyped(raw.FPDFPageObj_GetType, ctypes.c_int, ctypes.c_void_p)
_BOUNDS = _untyped(raw.FPDFPageObj_GetBounds, ctypes.c_int)


class Graphics(NamedTuple):
    pictures: list[Rect]
    rules: list[Rect]
    paths: int


def graphics_on(page: Any) -> Graphics:
    handle = repeat(ctypes.byref(page.raw.contents))
    found = list(_shapes(list(map(_OF_PAGE, handle, range(raw.FPDFPage_CountObjects(page))))))
    paths = [rect for kind, rect in found if kind == raw.FPDF_PAGEOBJ_PATH]
    rules = [rect for rect in paths if rect[3] - rect[1] < min(4, rect[2] - rect[0])]
    return Graphics([rect for kind, rect in found if kind == raw.FPDF_PAGEOBJ_IMAGE], rules, len(paths))


def hide_text(page: Any) -> None:
    """Leave the page's own text out of what is rendered from now on."""
    for item in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        raw.FPDFPageObj_SetIsActive(item, False)


def annotations(page: Any, subtype: int) -> Iterator[Any]:
    """Yield the page's annotations of one kind, but for hidden ones. Each is valid until the next is asked for."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        mark = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(mark) == subtype and not raw.FPDFAnnot_GetFlags(mark) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            yield mark
        raw.FPDFPage_CloseAnnot(mark)


def rect_of(mark: Any) -> Rect:
    raw.FPDFAnnot_GetRect(mark, box := raw.FS_RECTF())
    (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
    return left, bottom, right, top


def struck_areas(page: Any) -> Iterator[Rect]:
    """Yield the areas that a reviewer has struck out with an annotation."""
    quad = raw.FS_QUADPOINTSF()
    for mark in annotations(page, raw.FPDF_ANNOT_STRIKEOUT):
        if not (count := raw.FPDFAnnot_CountAttachmentPoints(mark)):
            yield rect_of(mark)
        for index in range(count):
            raw.FPDFAnnot_GetAttachmentPoints(mark, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            yield min(xs), min(ys), max(xs), max(ys)


def _shapes(addresses: list[int]) -> Iterator[tuple[int, Rect]]:
    """The kind and bounds of each object that isn't text, and of those in any group among them."""
    kinds, sides = bytes(map(_TYPE, addresses)), (ctypes.c_float * 4)()
    pointers = [ctypes.byref(sides, 4 * n) for n in range(4)]
    for found in re.finditer(b"[^%c]" % raw.FPDF_PAGEOBJ_TEXT, kinds):
        address, kind = addresses[found.start()], kinds[found.start()]
        if kind == raw.FPDF_PAGEOBJ_FORM:
            group = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
            raw.FPDFPageObj_GetMatrix(group, stored := raw.FS_MATRIX())
            matrix: Any = pypdfium2.PdfMatrix.from_raw(stored)  # pyright: ignore[reportUnknownMemberType]
            members = (raw.FPDFFormObj_GetObject(group, n) for n in range(raw.FPDFFormObj_CountObjects(group)))
            inside = _shapes([ctypes.cast(member, ctypes.c_void_p).value or 0 for member in members])
            yield from ((kind, matrix.on_rect(*rect)) for kind, rect in inside)
        elif _BOUNDS(ctypes.c_void_p(address), *pointers):
            yield kind, (sides[0], sides[1], sides[2], sides[3])
