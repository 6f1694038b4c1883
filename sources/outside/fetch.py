"""Downloads a page from a public address, and from nowhere else."""

import socket
import time
from contextlib import suppress
from ipaddress import IPv4Address, ip_address, ip_network

import httpx2

from ...config.settings import Settings
from ...schema.errors import ToolError
from .download import Reply, ServiceUnavailable, ServiceUnreachable, download
from .edgar import wait_for_sec

MAX_REDIRECTS = 5
_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Python calls these global: protocol assignments, 6to4 tunnels, and Azure's service for its own machines.
_INTERNAL = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16", "168.63.129.16/32")]


def is_public(address: str) -> bool:
    """Whether an IP address is on the public internet, and not a private, reserved or cloud-internal one."""
    ip = ip_address(address)
    if ip in _NAT64:
        ip = IPv4Address(ip.packed[-4:])
    routed = not ip.is_multicast if ip.version == 4 else ip in _UNICAST
    return routed and ip.is_global and not any(ip in network for network in _INTERNAL)


def fetch(url: str, settings: Settings) -> tuple[str, Reply]:
    """Return where `url` leads after its redirects, and the reply. Raises `ToolError` if it can't or mayn't be read."""
    if (place := _web_address(url)) is None:
        raise ToolError("Only an http or https URL, with no user name or password, can be opened.")
    deadline = time.monotonic() + settings.web_timeout
    for _ in range(MAX_REDIRECTS + 1):
        reply = _visit(place, settings, deadline)
        if reply.redirect is None:
            return str(place), reply
        if (place := _web_address(reply.redirect, place)) is None:
            raise ServiceUnavailable(reply.service, "redirected to something that isn't a web page")
    raise ServiceUnavailable(f"The site {place.host}", f"redirected more than {MAX_REDIRECTS} times")


def _web_address(url: str, base: httpx2.URL | None = None) -> httpx2.URL | None:
    try:
        place = base.join(url) if base else httpx2.URL(url)
        usable = place.scheme in ("http", "https") and place.host and not place.userinfo
    except (httpx2.InvalidURL, ValueError):
        return None
    return place if usable and 0 <= (place.port or 0) < 2**16 else None


def _visit(place: httpx2.URL, settings: Settings, deadline: float) -> Reply:
    site, name = f"The site {place.host}", place.raw_host.decode()
    try:
        found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise ServiceUnreachable(site, "can't be reached: its name wasn't found") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    port = place.port or (443 if place.scheme == "https" else 80)
    listed = {name, f"{name}:{port}"} & {host.lower() for host in settings.intranet_hosts}
    if not listed and not all(map(is_public, addresses)):
        raise ServiceUnavailable(site, "wasn't opened, because its address isn't public")
    headers = {"Host": place.netloc.decode()} | (wait_for_sec(settings) if f".{name}".endswith(".sec.gov") else {})
    for address in addresses:
        # By address: a second look-up of the name could give another answer than the one checked.
        checked = place.copy_with(host=address)
        with suppress(ServiceUnreachable):
            return download(site, checked, settings, headers=headers, server_name=name, deadline=deadline)
    raise ServiceUnreachable(site, "can't be reached")
