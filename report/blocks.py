"""The former place of these names."""

from .outline.blocks import TableBlock
from .outline.lines import Reviewable, plain

__all__ = ["Reviewable", "TableBlock", "plain"]
