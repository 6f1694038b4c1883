"""How each kind of cell looks. As in a banker's model, what comes from a source is blue and a formula is black."""

from enum import Enum

Properties = dict[str, str | int | bool]

FONT: Properties = {"font_name": "Arial", "font_size": 10}
_NAVY, _BLUE, _BLACK, _GREY, _AMBER = "#1F3864", "#0000FF", "#000000", "#595959", "#FFF2CC"
_CELL: Properties = {"valign": "top", "text_wrap": True, "bottom": 1, "bottom_color": "#D9D9D9"}


class Look(Enum):
    PLAIN = _CELL
    STRONG = _CELL | {"bold": True}
    QUIET = _CELL | {"font_color": _GREY}
    ASIDE = {"font_color": _GREY, "valign": "top", "text_wrap": True}
    LINK = _CELL | {"font_color": _NAVY, "underline": 1}
    TITLE = {"bold": True, "font_size": 14, "font_color": _NAVY, "valign": "top", "text_wrap": True}
    CAPTION = {"bold": True, "font_size": 12, "font_color": _NAVY}
    HEADING = {"bold": True, "font_color": _NAVY, "bottom": 2, "bottom_color": _NAVY, "text_wrap": True}
    HEADER = _CELL | {"bold": True, "font_color": "#FFFFFF", "bg_color": _NAVY}
    SOURCED = _CELL | {"font_color": _BLUE}
    FORMULA = _CELL | {"font_color": _BLACK}
    FLAGGED = _CELL | {"font_color": _BLUE, "bg_color": _AMBER}
    FLAGGED_FORMULA = _CELL | {"font_color": _BLACK, "bg_color": _AMBER}
    CORRECTED = _CELL | {"font_color": "#7030A0", "bg_color": "#EADCF4", "bold": True}
    UNREVIEWED = _CELL | {"font_color": "#1F4E5F", "bg_color": "#E3F1F4", "italic": True}
    EMPTY = _CELL | {"font_color": _GREY, "bg_color": "#F2F2F2", "italic": True}
    FAILED = _CELL | {"font_color": "#9C0006", "bg_color": "#FFC7CE", "bold": True}
    PASSED = _CELL | {"font_color": "#1E5C1E", "bg_color": "#E2F0D9"}
