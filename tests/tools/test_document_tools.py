import base64
import json

import pytest
from sample_files import folder_of, pdf
from statements import annual_report

from vmao import Settings
from vmao.schema.errors import ToolError
from vmao.sources.documents.library import Library
from vmao.tools.documents import tools


@pytest.fixture(scope="module")
def toolset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    files = {
        "report.pdf": pdf("Annual Report\nAll is well.", "Legal Proceedings\nThere are none."),
        "quill.pdf": annual_report("Quill Corporation", 2024, (7_770, 7_550)),
        "review.md": "".join(f"# Step {letter}\n{'Words. ' * 350}\n" for letter in "ABC"),
    }
    settings = Settings(docs=[folder_of(folder / "docs", files)], home=folder / "home", search="keyword")
    return {tool.name: tool for tool in tools(settings, Library(settings))}


@pytest.fixture
def call(toolset):
    return lambda tool, **arguments: toolset[tool].run(arguments, {})


def test_an_outline_leads_to_a_page_that_can_be_read_and_seen(call):
    assert "p2 Legal Proceedings" in call("list_documents", name="report.pdf").note
    [page] = call("read_document", source="report.pdf", page=2).evidence
    assert page == call("search_documents", query="lawsuits").evidence[0]
    seen = call("view_page", source="report.pdf", page=2)
    assert base64.b64decode(seen.image).startswith(b"\x89PNG")
    assert seen.evidence == (page,)


def test_reading_goes_on_from_the_place_that_the_last_read_names(call):
    first = call("read_document", source="review")
    rest = call("read_document", source="review.md", at=first.note.removeprefix("Next is at: "))
    assert [item.text[:8] for item in (*first.evidence, *rest.evidence)] == ["# Step A", "# Step B", "# Step C"]
    assert rest.note == "That is the end."


def test_a_search_says_what_it_is_ranked_for_and_a_lookup_gives_claims_that_cite_its_rows(call):
    found = call("look_up", measure="revenue", period="FY2024", company="Quill")

    assert call("search_documents", query="lawsuits").ranked_for == "lawsuits"
    [statement], [row] = found.statements, found.evidence
    assert "$7,770 million" in statement.text
    assert [(citation.id, citation.quote) for citation in statement.citations] == [(row.id, row.text)]


def test_an_empty_lookup_tells_a_company_with_no_file_from_a_line_that_is_missing(call):
    no_file = call("look_up", measure="revenue", company="Zenith")
    no_line = call("look_up", measure="goodwill impairment", company="Quill")

    assert no_file.evidence == no_line.evidence == ()
    assert ("No file" in no_file.note, "No file" in no_line.note) == (True, False)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("read_document", {"source": "../private.txt"}, "No document"),
        ("read_document", {"source": "re"}, "any of 2 files"),
        ("read_document", {"source": "report.pdf", "page": 9}, "page 9"),
        ("view_page", {"source": "report.pdf", "page": 9}, "no page 9"),
        ("view_page", {"source": "review.md"}, "neither a PDF"),
        ("search_documents", {"query": " "}, "empty"),
        ("search_documents", {"query": "x", "since": "March"}, "since"),
    ],
)
def test_a_mistaken_call_is_told_what_is_wrong(call, tool, arguments, message):
    with pytest.raises(ToolError, match=message):
        call(tool, **arguments)


def test_the_schemas_are_lean(toolset):
    assert len(json.dumps([(tool.name, tool.description, tool.parameters) for tool in toolset.values()])) < 2_000
