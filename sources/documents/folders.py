"""The former path of these names."""

from .document import Listed as Listed
from .indexing.folders import a_few as a_few
from .indexing.folders import list_files as list_files
from .indexing.folders import require_paths as require_paths
