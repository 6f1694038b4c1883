"""The HTML viewer, in which each figure opens on its source's own page. Saved reports and the app share it.

`viewer` makes the page, as one file or, with `Viewer`, for a server. `markup` turns an outline into HTML, and `panels`
makes what a figure opens on: its source's text (`passages`), or its page (`pictures`, `source_pages` and `marks`).
"""

from .viewer import Viewer

__all__ = ["Viewer"]
