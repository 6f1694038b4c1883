"""The former path of these names."""

from .search.snippets import best_lines as best_lines
from .search.snippets import marked as marked
from .search.snippets import snippet as snippet
