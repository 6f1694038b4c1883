"""Reads e-mail, with its attachments."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from email import message_from_bytes, policy
from typing import Any

from ...config.settings import Settings
from ...schema.errors import InputError
from ..cutting import brief
from ..passage import Contents, Passage, UnreadPart
from ..text import decode
from . import read_file
from .archives import is_archive, members
from .html import html_blocks
from .sections import Block, sections, with_column_bars


def read_eml(data: bytes, name: str, settings: Settings) -> Contents:
    message: Any = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=policy.default)
    if message.get_content_type() in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise InputError("it is encrypted")
    body: list[Block] = []
    attachments: list[tuple[str, bytes]] = []
    for part in _leaves(message):
        kind, filename = part.get_content_type(), part.get_filename()
        if kind == "message/rfc822":
            attachments.append((f"{(filename or 'message').removesuffix('.eml')}.eml", part.get_content().as_bytes()))
        elif kind in ("text/plain", "text/html") and not filename:
            text = part.get_content() if part.get_content_charset() else decode(part.get_payload(decode=True), settings)
            body += html_blocks(text) if kind == "text/html" else _paragraphs(text)
        # Logos in signatures would otherwise be read, or warned of, in every message.
        elif filename and not (kind.startswith("image/") and part["Content-ID"] and not part.is_attachment()):
            attachments.append((filename, part.get_payload(decode=True) or b""))
    headers = {key: str(message[key] or "") for key in ("From", "To", "Cc", "Date", "Subject")}
    return _message(headers, getattr(message["Date"], "datetime", None), body, attachments, settings)


def read_msg(data: bytes, name: str, settings: Settings) -> Contents:
    from oxmsg import Message

    message = Message.load(data)
    headers = {
        "From": message.sender or "",
        "To": ", ".join(recipient.email_address or recipient.name for recipient in message.recipients),
        "Date": str(message.sent_date or ""),
        "Subject": message.subject,
    }
    body = _paragraphs(message.body) if message.body else html_blocks(message.html_body or "")
    attachments = [(item.file_name or "unnamed", item.file_bytes or b"") for item in message.attachments]
    return _message(headers, message.sent_date, body, attachments, settings)


def _leaves(part: Any) -> list[Any]:
    """The parts that have content, with one of each set of alternatives."""
    if part.get_content_maintype() != "multipart":
        return [part]
    options = [_leaves(child) for child in part.iter_parts()]
    if part.get_content_subtype() == "alternative":
        # The last is the richest: its tables keep their columns.
        options = [o for o in options if any(leaf.get_content_subtype() in ("plain", "html") for leaf in o)][-1:]
    return [leaf for leaves in options for leaf in leaves]


def _paragraphs(text: str) -> list[Block]:
    return [*text.replace("\r\n", "\n").split("\n\n")]


def _message(
    headers: Mapping[str, str],
    sent: datetime | None,
    body: Iterable[Block],
    attachments: Iterable[tuple[str, bytes]],
    settings: Settings,
) -> Contents:
    date = sent.date().isoformat() if sent else None
    top = "\n".join(f"{key}: {value}" for key, value in headers.items() if value)
    yield from sections([top, *body], title=brief(headers["Subject"]), place="message", date=date)
    for name, data in attachments:
        yield from _attachment(name, data, date, settings)


def _attachment(name: str, data: bytes | InputError, date: str | None, settings: Settings) -> Contents:
    try:
        if isinstance(data, InputError):
            raise data
        if is_archive(name):
            for inner, item in members(io.BytesIO(data), settings):
                yield from _attachment(f"{name}/{inner}", item, date, settings)
            return
        passages, causes = read_file(data, name, settings)
    except InputError as error:
        yield UnreadPart(f"its attachment {name}: {error}")
        return
    yield from (UnreadPart(f"its attachment {name}: {cause}") for cause in causes)
    pages = Counter(passage.page for passage in passages)
    for passage in passages:
        text, locator = _with_columns(passage, data, pages[passage.page] == 1), f"attachment {name}, {passage.locator}"
        yield replace(passage, text=text, locator=locator, page=None, date=passage.date or date, placing=None)


def _with_columns(passage: Passage, data: bytes, is_whole_page: bool) -> str:
    """An attached page can't be opened again to lay it out, so its columns are marked now."""
    from .pdf import page_words

    placing = passage.placing
    if not placing and passage.page and not passage.ocr and is_whole_page:
        placing = page_words(data, passage.page)
    return with_column_bars(passage.text, placing) if placing else passage.text
