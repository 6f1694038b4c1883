"""The links to a quote's source."""

import pytest

from vmao.report.provenance.quotes import link_to
from vmao.schema.evidence import Evidence


@pytest.mark.parametrize(
    ("place", "link"),
    [
        ({"folder": "/a b", "page": 3}, "file:///a%20b/x%23.pdf#page=3"),
        ({"folder": "C:\\Data"}, "file:///C:/Data/x%23.pdf"),
        ({"folder": "relative"}, None),
        ({"url": "HTTPS://example.org/a"}, "HTTPS://example.org/a"),
        ({"url": "javascript:alert(1)//https://x"}, None),
        ({"url": "file:///notes.txt"}, None),
        ({}, None),
    ],
)
def test_only_files_and_web_addresses_become_links(place, link):
    assert link_to(Evidence(source="x#.pdf", text="", **place)) == link
