"""The former place of these names."""

from .outline.blocks import OutlineTable as TableBlock
from .outline.lines import Reviewable, plain

__all__ = ["Reviewable", "TableBlock", "plain"]
