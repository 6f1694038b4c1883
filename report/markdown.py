"""The former place of these names."""

from .renderers.markdown import as_table, as_text, escaped, page

__all__ = ["as_table", "as_text", "escaped", "page"]
