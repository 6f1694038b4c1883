"""Getting from a search result or an empty cell to the place in a file."""

import re
from html import unescape

import pytest
from starlette.testclient import TestClient

import vmao
from vmao.runs.backend import Backend
from vmao.sources.documents.search.snippets import snippet
from vmao.web.server import create_app


@pytest.fixture
def client(docs):
    backend = Backend(vmao.Settings(docs=[docs], engine="extractive"))
    client = TestClient(create_app(backend, "the-token", 8750), base_url="http://127.0.0.1:8750")
    client.get("/?token=the-token")
    return client


def test_a_snippet_shows_where_lines_are_left_out():
    text = "rent one\nrent two\nother\nrent three\nrent four"

    assert snippet(text, "rent") == ["rent one", "rent two", "… rent three", "rent four"]


def test_an_empty_cell_links_to_what_was_searched_which_opens_at_its_words(docs, client):
    vmao.grid(["Crates seized by customs officers abroad:date"], docs=[docs], engine="extractive", run_id="g")

    panel = client.get("/runs/g/viewer/panel/figure-0").json()
    opened = client.get(unescape(re.search(r'href="(/sources/[^"]+)"', panel)[1]))

    assert re.search(r'id="found">[^\n]*<mark>crates</mark>', opened.text)


def test_a_command_in_an_error_is_set_as_code(client):
    assert "<code>vmao runs</code>" in client.get("/runs/gone", headers={"accept": "text/html"}).text
