"""The viewer's page: as one file that makes no request, or as a page whose parts a server hands out."""

import gzip
import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...schema.cells import FigureStatus
from ...schema.record import Json
from ...sources.documents.reports import HTML_MARK
from ..content import ReportContent
from ..outline import Outline
from ..outline.blocks import Group, Heading, MarkedDocument
from ..outline.lines import Reviewable
from .markup import Markup, anchor
from .panels import BATCH, MOST_WITH_CONTEXT, Panels
from .pictures import EmbeddedPictures, ServedPictures

_MEDIA_TYPES = {"viewer.js": "text/javascript", "viewer.css": "text/css"}
_PARTS = {"viewer.js": ("tables.js", "panel.js"), "viewer.css": ("viewer.css",)}
"""The scripts are joined into one, since a saved page can't import a module."""
_TEMPLATES = Environment(
    loader=PackageLoader("vmao.report"), autoescape=True, undefined=StrictUndefined, keep_trailing_newline=True
)


class Viewer:
    """A report for a server to show under a policy that allows no inline script or style.

    `page()` asks for all else at addresses that begin with `base`, and `resource` answers those requests.
    `reader` is the address, if there is one, that shows the `part` of the file `name` with the words `q` marked.
    """

    def __init__(self, report: ReportContent, base: str, reader: str = "") -> None:
        self._outline, self._base = Outline(report), base
        self._pictures = ServedPictures(report, f"{base}page/")
        self._panels = Panels(self._outline, self._pictures, reader)

    @property
    def figures(self) -> list[Reviewable]:
        """All that can be signed off, in reading order."""
        return self._outline.figures

    def page(self) -> str:
        """Return the page's HTML."""
        return _page(self._outline, {"base": self._base}, base=self._base)

    def resource(self, name: str) -> tuple[bytes, str] | None:
        """Return the content and media type of the address `base + name`, or None if there is no such thing."""
        kind, _, key = name.partition("/")
        if name in _MEDIA_TYPES:
            return _asset(name).encode(), f"{_MEDIA_TYPES[name]}; charset=utf-8"
        if kind == "panel" and (panel := self._panels.panel(key)):
            return json.dumps(panel).encode(), "application/json"
        if kind == "page" and (picture := self._pictures.webp(key)):
            return picture, "image/webp"
        return None


def render(outline: Outline) -> bytes:
    """Return the report as one HTML file, with its panels and pictures inside."""
    pictures = EmbeddedPictures(outline.original, crops_only=outline.client)
    batches = Panels(outline, pictures).batches()
    panels = list(map(_packed, batches) if len(outline.figures) > MOST_WITH_CONTEXT else batches)
    style, script = _asset("viewer.css"), _asset("viewer.js")
    # A second defence behind escaping: no other script runs, and nothing is fetched.
    policy = f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}"
    data = {"panels": panels, "batch": BATCH, "pictures": pictures.addresses}
    return _page(outline, data, policy=policy, style=style, script=script, over_limit=pictures.overflowed).encode()


def notebook_frame(outline: Outline) -> str:
    """Return the page for a notebook, in a frame that keeps each one's styles and scripts from the other."""
    return (
        f'<iframe title="{escape(outline.title)}" sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox" '
        'allow="clipboard-write" style="width:100%;height:44rem;border:1px solid #8884" '
        f'srcdoc="{escape(render(outline).decode())}"></iframe>'
    )


def _page(outline: Outline, data: Json, **values: object) -> str:
    """`data` is for the script. `values` give a served page its `base`, and a saved one its style and script."""
    titles = [
        block.text if isinstance(block, Heading) else block.title
        for block in outline.blocks
        if isinstance(block, MarkedDocument)
        or (isinstance(block, Group) and block.kind == "appendix")
        or (isinstance(block, Heading) and block.level == 2)
    ]
    # No text in the JSON can end the script element that holds it.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/").replace("<!", "\\u003c!")
    return _TEMPLATES.get_template("viewer.html").render(
        values,
        outline=outline,
        words=outline.words,
        generator=HTML_MARK,
        contents=[(anchor(title), title) for title in titles],
        main=Markup(outline).blocks(outline.blocks),
        statuses=dict.fromkeys(f.status for f in outline.figures if f.status in get_args(FigureStatus)),
        data=text,
    )


def _packed(value: object) -> str:
    return b64encode(gzip.compress(json.dumps(value).encode(), compresslevel=3, mtime=0)).decode()


def _asset(name: str) -> str:
    return "".join((files("vmao.report.viewer") / part).read_text(encoding="utf-8") for part in _PARTS[name])


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
