"""Reads a downloaded page or PDF as passages, and picks those that answer a query."""

import re
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import tantivy

from ...config.settings import Settings
from ...schema.errors import InputError
from ...schema.evidence import Evidence
from ..readers import read_bytes
from ..text import decode
from .download import Reply, ServiceUnavailable

_SUFFIXES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "application/json": "json",
    "text/markdown": "md",
    **dict.fromkeys(("text/plain", "text/csv", "text/xml", "application/xml"), "txt"),
}
# What a paywall or a check for robots says in place of the page, though its status is 200.
_WALL = re.compile(
    r"captcha|just a moment|access denied|enable (javascript|cookies)|(are you|you are) (not )?(a )?(human|robot)"
    r"|unusual traffic|undeclared automated tool|too many requests|(subscribe|sign in|log in) to (continue|read)",
    re.IGNORECASE,
)
_WALL_SIZE = 700


def passages(url: str, reply: Reply, settings: Settings) -> list[Evidence]:
    """Return the reply as evidence, dated if it says when it was published. Raises `ToolError` if it is no page."""
    suffix = "pdf" if reply.body.startswith(b"%PDF-") else _SUFFIXES.get(reply.media_type)
    if suffix is None:
        raise ServiceUnavailable(reply.service, "sent a file that isn't a page, a PDF or text")
    data, day = reply.body, None
    try:
        if suffix != "pdf":
            text = _text(reply, settings)
            text, day = _article(text) if suffix == "html" else (text, None)
            data = text.encode("utf-8-sig")
        read = read_bytes(data, f"download.{suffix}", settings)
    except InputError as error:
        # Without the parser's own words, which may quote the page.
        cause = str(error).partition(" (")[0]
        raise ServiceUnavailable(reply.service, f"sent a page that can't be read: {cause}") from None
    if sum(len(p.text) for p in read) < _WALL_SIZE and any(_WALL.search(f"{p.heading} {p.text}") for p in read):
        raise ServiceUnavailable(
            reply.service, "blocked the request: it sent a sign-in or a check for robots, not the page"
        )
    on_page = partial(Evidence, source=url, url=url)
    return [on_page(locator=p.locator, page=p.page, heading=p.heading, text=p.text, date=p.date or day) for p in read]


def best_matches(found: list[Evidence], query: str, k: int) -> list[Evidence]:
    """Return the `k` passages that best match the query's words."""
    if not (words := re.findall(r"\w+", query.lower())):
        return []
    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem")
    index = tantivy.Index(schema.add_integer_field("n", stored=True).build())
    writer = index.writer(num_threads=1)
    for n, passage in enumerate(found):
        writer.add_document(tantivy.Document(text=f"{passage.heading} {passage.text}", n=n))
    writer.commit()
    index.reload()
    searcher = index.searcher()
    hits = searcher.search(index.parse_query(" ".join(words), ["text"]), k).hits
    return [found[searcher.doc(address)["n"][0]] for _, address in hits]


def _text(reply: Reply, settings: Settings) -> str:
    if reply.charset:
        # Browsers read Latin-1 as its Windows superset, and so pages are written.
        with suppress(LookupError, UnicodeError):
            return reply.body.decode({"iso-8859-1": "cp1252"}.get(reply.charset, reply.charset)).lstrip("\ufeff")
    return decode(reply.body, settings)


def _article(text: str) -> tuple[str, str | None]:
    """Return the page without its menus, and its date. Article extractors would also drop its tables."""
    from ..readers.html import parsed_html

    root = parsed_html(text)
    for menu in root.xpath("//nav | //*[@role='navigation' or @role='contentinfo'] | /html/body/footer"):
        if menu.getparent() is not None:
            menu.drop_tree()
    return import_module("lxml.html").tostring(root, encoding="unicode"), _published(root)


def _published(root: Any) -> str | None:
    """Return the date that the page declares. One guessed from its text is as likely to be its subject's."""
    described = " ".join(root.xpath("//script[@type='application/ld+json']/text()"))
    declared = [
        *re.findall(r'"datePublished"\s*:\s*"([^"]+)', described),
        *root.xpath("//*[@itemprop='datePublished']/@*[name()='content' or name()='datetime']"),
    ]
    return next((day[0] for stamp in declared if (day := re.match(r"\d{4}-\d\d-\d\d", stamp))), None)
