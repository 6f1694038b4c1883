"""Every connection here goes to a server of the test's own. Other addresses meet only the pure rule."""

import gzip
import socket
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from outside import CONTACT, Outside, Page

from vmao.config.settings import Settings
from vmao.schema.errors import ToolError
from vmao.sources.outside.fetch import fetch, is_public


@pytest.fixture
def world():
    with Outside() as world:
        yield world


@pytest.fixture
def private():
    """A server that no setting allows."""
    with Outside() as server:
        yield server


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """A name server for which every name is this machine, and the names that it was asked."""
    asked, real = [], socket.getaddrinfo

    def resolve(host, port, *arguments, **options):
        try:
            return real(host, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)
        except socket.gaierror:
            asked.append(host)
            if host == "missing.test":
                raise
            return real("127.0.0.1", port, type=socket.SOCK_STREAM)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


def opened(world, url, **settings):
    return fetch(world.url + url if url.startswith("/") else url, Settings(**world.settings | settings))


@pytest.mark.parametrize(
    "address",
    """0.0.0.0 127.0.0.1 127.9.9.9 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.100.100.200 192.0.0.192
    168.63.129.16 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fd00:ec2::254 fec0::1
    ff0e::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1""".split(),
)
def test_an_internal_address_is_not_public_however_it_is_wrapped(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_an_ordinary_address_is_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "news.test", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_a_private_server_gets_no_request_directly_or_by_redirect(world, private, host):
    url = f"http://{host}:{private.port}/story"
    world.at["/moved"] = Page(status=302, headers={"Location": url})

    for start in (url, "/moved"):
        with pytest.raises(ToolError, match="its address isn't public"):
            opened(world, start)
    assert private.requests == []


@pytest.mark.parametrize(
    "form", ["file://{file}", "ftp://{host}/", "http://me:pw@{host}/", "http://", "story", "http://{host}99999/"]
)
def test_only_plain_web_addresses_are_opened(world, tmp_path, form):
    url = form.format(file=tmp_path / "notes.txt", host=f"127.0.0.1:{world.port}")

    with pytest.raises(ToolError, match="Only an http or https URL"):
        opened(world, url)
    assert world.requests == []


def test_a_name_with_one_private_address_among_public_ones_is_refused(world, private, monkeypatch):
    # Two spellings of the test's own server, of which the first is taken for public.
    found = [(0, 0, 0, "", (address, 0)) for address in ("127.0.0.1", "::ffff:127.0.0.1")]
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda h, *a, **o: found if h == "both.test" else resolve(h, *a, **o))
    monkeypatch.setattr("vmao.sources.outside.fetch.is_public", lambda address: address == "127.0.0.1")

    with pytest.raises(ToolError, match="its address isn't public"):
        opened(world, f"http://both.test:{private.port}/story")
    assert private.requests == []


def test_a_redirect_to_a_file_is_refused(world, tmp_path):
    world.at["/moved"] = Page(status=301, headers={"Location": (tmp_path / "notes.txt").as_uri()})

    with pytest.raises(ToolError, match="isn't a web page"):
        opened(world, "/moved")


def test_a_name_is_looked_up_once_so_the_address_checked_is_the_one_used(world, lookups):
    opened(world, f"http://wiki.test:{world.port}/story", intranet_hosts=["Wiki.test"])

    assert lookups == ["wiki.test"]
    assert world.requests[0].headers["Host"] == f"wiki.test:{world.port}"


def test_a_proxy_is_not_used_since_it_would_choose_the_address(world, private, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", private.url)

    assert b"4,200 crates" in opened(world, "/story")[1].body
    assert private.requests == []


def test_redirects_are_followed_but_not_for_ever(world):
    world.at["/moved"] = Page(status=302, headers={"Location": "story"})
    world.at["/loop"] = Page(status=302, headers={"Location": "/loop"})

    assert opened(world, "/moved")[0] == f"{world.url}/story"
    with pytest.raises(ToolError, match="redirected more than 5 times"):
        opened(world, "/loop")
    assert len(world.asked("/loop")) == 1 + 5


def test_redirects_share_one_time_limit(world):
    world.at["/loop"] = lambda request: world.closing.wait(0.1) or Page(status=302, headers={"Location": "/loop"})

    with pytest.raises(ToolError, match=r"didn't answer within 0\.4 seconds"):
        opened(world, "/loop", web_timeout=0.4)


def test_the_contact_goes_to_the_sec_and_nowhere_else(world):
    world.at["/moved"] = Page(status=302, headers={"Location": f"http://notsec.gov:{world.port}/story"})

    opened(world, f"http://www.sec.gov:{world.port}/moved", intranet_hosts=["www.sec.gov", "notsec.gov"])

    assert [r.headers["User-Agent"] == CONTACT for r in world.requests] == [True, False]


@pytest.mark.parametrize(
    "page",
    [
        lambda request: Page(b"x" * 40_000_001),
        lambda request: Page(iter(lambda: b"x" * 1_000_000, None)),
        lambda request: Page(gzip.compress(b"x" * 50_000_000), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["long", "endless", "packed"],
)
def test_a_reply_past_the_size_limit_is_refused(world, page):
    world.at["/big"] = page

    with pytest.raises(ToolError, match=r"more than 40 MB"):
        opened(world, "/big")


def test_a_server_that_drips_is_hung_up_on_and_its_part_page_not_used(world):
    world.at["/drip"] = Page(iter(lambda: world.closing.wait(0.02) or b"x", True))

    with pytest.raises(ToolError, match=r"didn't answer within 0\.3 seconds"):
        opened(world, "/drip", web_timeout=0.3)


def test_a_page_cut_short_is_not_used(world):
    world.at["/cut"] = Page(iter([b"<p>Sales were 1,2"]), headers={"Content-Length": "900"})

    with pytest.raises(ToolError, match="failed"):
        opened(world, "/cut")


def test_an_unknown_name_is_reported(world):
    with pytest.raises(ToolError, match=r"missing\.test can't be reached"):
        opened(world, "http://missing.test/")


def test_a_certificate_is_checked_against_the_name_though_the_address_is_dialled(tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, pem = x509.Name.from_rfc4514_string("CN=wiki.test"), serialization.Encoding.PEM
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = unsigned.add_extension(x509.SubjectAlternativeName([x509.DNSName("wiki.test")]), False).sign(
        key, hashes.SHA256()
    )
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "wiki.pem").write_bytes(signed.public_bytes(pem) + secret)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    context, world = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), Outside()
    context.load_cert_chain(path)
    world.server.socket = context.wrap_socket(world.server.socket, server_side=True)
    hosts = ["wiki.test", "other.test"]

    with world:
        assert b"4,200" in opened(world, f"https://wiki.test:{world.port}/story", intranet_hosts=hosts)[1].body
        with pytest.raises(ToolError, match="certificate that can't be trusted"):
            opened(world, f"https://other.test:{world.port}/story", intranet_hosts=hosts)
