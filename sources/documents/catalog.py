"""The former path of these names."""

from .document import FORMAT as FORMAT
from .indexing.catalog import index_folder as index_folder
