"""Who is answered, and what is never served as a page."""

import re

import pytest
from starlette.testclient import TestClient

import vmao
from vmao.runs.backend import Backend
from vmao.web.server import create_app

HERE = "http://127.0.0.1:8750"
MARKUP = "<script>alert(1)</script>"


@pytest.fixture
def backend(docs):
    return Backend(vmao.Settings(docs=[docs], engine="extractive", max_file_mb=0.01))


@pytest.fixture
def stranger(backend):
    return TestClient(create_app(backend, "the-token", 8750), base_url=HERE)


@pytest.fixture
def client(stranger):
    stranger.get("/?token=the-token")
    return stranger


@pytest.fixture
def sources(backend):
    return f"/sources/{backend.sets.all()[0].id}"


def test_nothing_is_served_without_the_token(stranger, sources):
    routes = stranger.app.openapi()["paths"]
    requests = [(method, re.sub(r"{.*?}", "x", path)) for path in routes for method in routes[path]]
    requests += [("GET", path) for path in (sources, "/static/app.js", "/?token=another", "/?token=é", "/?token=")]

    assert len(requests) > 30
    assert {stranger.request(*request).status_code for request in requests} == {403}
    assert not stranger.cookies


def test_the_token_becomes_a_cookie_that_scripts_cannot_read(stranger):
    first = stranger.get("/history?token=the-token")

    assert (first.status_code, stranger.get("/").status_code) == (200, 200)
    assert "HttpOnly" in first.headers["set-cookie"]
    assert "the-token" not in first.text


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com:8750"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:8751"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(client, backend, headers):
    assert client.post("/sources", json={"name": "New"}, headers=headers).status_code == 403
    assert len(backend.sets.all()) == 1
    assert client.post("/sources", json={"name": "New"}, headers={"Origin": HERE}).status_code == 200


def test_every_page_allows_only_its_own_scripts(client, sources):
    for path in ("/", "/grid", "/audit", "/history", "/model", sources, "/nowhere"):
        policy = client.get(path, headers={"Accept": "text/html"}).headers["content-security-policy"]

        assert policy.startswith("default-src 'none'; script-src 'self';")
        assert "unsafe" not in policy


def test_an_uploaded_page_is_only_ever_text_or_a_download(client, sources):
    name = "<img src=x>.html"
    client.put(f"{sources}/files", params={"name": name}, content=f"<p>Rent &lt;b&gt;due</p>{MARKUP}")

    download = client.get(f"{sources}/download", params={"name": name})
    pages = [
        client.get(f"{sources}/file", params={"name": name}),
        client.get(sources, params={"q": f'rent ">{MARKUP}'}),
    ]

    assert download.headers["content-type"] == "application/octet-stream"
    assert download.headers["content-disposition"].startswith("attachment")
    for page in pages:
        assert "&lt;img src=x&gt;.html" in page.text
        assert not re.search("<img src=x|<b>due|<script>", page.text)


def test_a_file_is_found_among_the_sources_and_never_by_its_path(client, sources, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("Not a source.")

    for route in ("file", "download", "picture"):
        for name in ("../outside.txt", str(outside)):
            assert client.get(f"{sources}/{route}", params={"name": name, "at": 1}).status_code == 404
    assert client.delete(f"{sources}/files", params={"name": str(outside)}).status_code == 400
    assert "150 crates" in client.get(f"{sources}/download", params={"name": "region_1.txt"}).text


def test_what_is_too_large_is_refused_with_the_limit(client, sources, backend):
    for content in (b"x" * 20_000, iter([b"x" * 20_000])):
        assert "max_file_mb" in client.put(f"{sources}/files?name=a.txt", content=content).json()["error"]

    assert client.post("/ask", json={"query": "x" * 2_000_000}).status_code == 413
    assert backend.sets.all()[0].docs == backend.settings.docs


def test_a_run_on_a_set_with_no_files_is_refused_before_it_starts(client, backend):
    choices = {"sources": backend.sets.create("Empty").id}

    replies = [
        client.post("/ask", json={"query": "Why?", "choices": choices}),
        client.post("/grid", json={"columns": [{"name": "Rent"}], "choices": choices}),
        client.put("/audit", params={"name": "memo.md"} | choices, content="Rent was $5."),
    ]

    assert ([reply.status_code for reply in replies], backend.history()) == ([400] * 3, [])


def test_with_no_key_it_falls_back_to_the_extractive_engine_and_says_how_to_connect_a_model():
    backend = Backend(vmao.Settings())

    page = TestClient(create_app(backend, "t", 8750), base_url=HERE).get("/model?token=t").text

    assert backend.settings.engine == "extractive"
    assert "AWS_BEARER_TOKEN_BEDROCK" in page
