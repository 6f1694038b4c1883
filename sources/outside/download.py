"""Makes one HTTP request, bounded in size and time, and reports any failure in a sentence for the reader."""

import logging
import os
import socket
import ssl
import threading
import time
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import httpx2
from pydantic import TypeAdapter, ValidationError

from ...config.settings import Settings
from ...schema.errors import ToolError

logger = logging.getLogger(__name__)

T = TypeVar("T")

USER_AGENT = "Mozilla/5.0 (compatible; vmao)"
LARGEST_MB = 40
_REFUSALS = {
    # DuckDuckGo and some firewalls answer 202 with a challenge for robots.
    **dict.fromkeys((202, 429), "throttled the request"),
    **dict.fromkeys((401, 402, 403, 407, 451), "blocked the request"),
    **dict.fromkeys((404, 410), "has nothing at the address asked for"),
    **dict.fromkeys((432, 433), "says that the plan's limit is reached"),
}


class ServiceUnavailable(ToolError):
    """A service gave no usable reply. The message reaches the report, so it never quotes the request or reply."""

    def __init__(self, service: str, failure: str, status: int | None = None) -> None:
        super().__init__(f"{service} {failure}{f' (HTTP {status})' if status else ''}.", "integration")
        self.status = status


class ServiceUnreachable(ServiceUnavailable):
    """No connection was made."""


def check_status(service: str, status: int) -> None:
    """Raise `ServiceUnavailable`, with what the status means, unless it is 200."""
    if status != 200:
        raise ServiceUnavailable(service, _REFUSALS.get(status, "failed"), status)


@dataclass(frozen=True)
class Reply:
    service: str
    body: bytes = b""
    media_type: str = ""
    charset: str | None = None
    redirect: str | None = None

    def parsed(self, shape: type[T]) -> T:
        """Return the body, read as JSON of this shape. Raises `ServiceUnavailable` if it has another."""
        try:
            return TypeAdapter(shape).validate_json(self.body)
        except ValidationError:
            raise ServiceUnavailable(self.service, "sent a reply that isn't the data asked for") from None


def download(
    service: str,
    url: str | httpx2.URL,
    settings: Settings,
    *,
    headers: dict[str, str] | None = None,
    json: object = None,
    server_name: str | None = None,
    deadline: float | None = None,
) -> Reply:
    """GET `url`, or POST `json` to it. Raises `ServiceUnavailable`, naming `service`, unless a whole reply comes.

    `server_name` says that `url` holds an address which the caller has checked for that name. The
    connection is then direct, and a redirect is handed back to be checked too. None is ever followed.
    """
    deadline = deadline or time.monotonic() + settings.web_timeout
    timed_out = ServiceUnavailable(service, f"didn't answer within {settings.web_timeout:g} seconds")
    if (seconds := deadline - time.monotonic()) <= 0:
        raise timed_out
    context = _ssl_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
    direct = httpx2.HTTPTransport(verify=context) if server_name else None
    try:
        with (
            _hang_up_at(deadline) as trace,
            httpx2.Client(transport=direct, verify=context, timeout=seconds) as client,
            client.stream(
                "GET" if json is None else "POST",
                url,
                json=json,
                headers={"User-Agent": USER_AGENT} | (headers or {}),
                extensions={"trace": trace, "sni_hostname": server_name},
            ) as response,
        ):
            logger.info("%s answered with HTTP %d", service, response.status_code)
            if server_name and response.has_redirect_location:
                return Reply(service, redirect=response.headers["Location"])
            check_status(service, response.status_code)
            body = _body(service, response)
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        if isinstance(error, httpx2.TimeoutException) or time.monotonic() >= deadline:
            raise timed_out from None
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise ServiceUnavailable(service, "has a certificate that can't be trusted") from None
        if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
            raise ServiceUnreachable(service, "can't be reached") from None
        raise ServiceUnavailable(service, f"failed ({type(error).__name__})") from None
    # A reply of no stated length looks whole when it is hung up on.
    if time.monotonic() >= deadline:
        raise timed_out
    if not body.strip():
        raise ServiceUnavailable(service, "sent an empty reply")
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Reply(service, body, media_type, response.charset_encoding)


@cache
def _ssl_context(*_variables: str | None) -> ssl.SSLContext:
    """Cached by the variables that name the authorities, since loading those costs more than most requests."""
    return httpx2.create_ssl_context()


def _body(service: str, response: httpx2.Response) -> bytes:
    body, stated = bytearray(), int(response.headers.get("Content-Length", 0))
    # httpx2 unpacks a megabyte at a time, so a small reply that unpacks to gigabytes is stopped here too.
    for chunk in response.iter_bytes():
        body += chunk
        if max(stated, response.num_bytes_downloaded, len(body)) > LARGEST_MB * 1e6:
            raise ServiceUnavailable(
                service, f"sent more than {LARGEST_MB} MB: download the file, and give it with --docs"
            )
    return bytes(body)


@contextmanager
def _hang_up_at(deadline: float) -> Generator[Any]:
    """A trace hook that ends the connection at `deadline`. Timeouts alone let a server drip bytes for ever."""
    with ExitStack() as stack:

        def hang_up(connection: socket.socket) -> None:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

        def trace(event: str, info: dict[str, Any]) -> None:
            if event.endswith("connect_tcp.complete"):
                # A copy, because TLS takes the original over.
                connection = stack.enter_context(info["return_value"].get_extra_info("socket").dup())
                timer = threading.Timer(deadline - time.monotonic(), hang_up, [connection])
                timer.daemon = True
                timer.start()
                stack.callback(timer.cancel)

        yield trace
