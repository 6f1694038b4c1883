import pytest

import vmao
from vmao.agents.meter import Meter
from vmao.agents.workspace import Workspace
from vmao.schema.errors import ToolError
from vmao.schema.evidence import Evidence
from vmao.schema.task import Job, Note, Task
from vmao.schema.usage import Allowance
from vmao.tools.tool import ToolResult, tool

URL = "https://crates.example/prices"


def fetch(url: str):
    """Opens nothing."""
    return ToolResult(note=f"Opened {url}")


@pytest.mark.parametrize("kind", ["query", "python", "tool"])
def test_a_url_may_be_opened_if_a_passage_holds_it_but_not_if_a_tool_echoed_it(kind):
    task, allowance = Task(id="sq_001", question="Prices?", agent_type="rag"), Allowance(tokens=10_000)
    job = Job(run_id="r", query="Prices?", overrides={}, task=task, allowance=allowance)
    workspace = Workspace(job, [tool(fetch, opens_url=True)], Meter("execute", allowance, 60), vmao.Settings())

    workspace.show(Evidence(kind=kind, source="t.csv", text=URL))
    with pytest.raises(ToolError, match="Only a URL from"):
        workspace.run("fetch", {"url": URL})

    workspace.show(Evidence(source="memo.txt", text=f"See {URL}."))
    assert workspace.run("fetch", {"url": URL}).note == f"Opened {URL}"


def test_what_counts_as_a_search_or_as_memory_does_not_depend_on_a_tools_name():
    def look_up(query: str):
        """Finds nothing."""
        return ToolResult(note="<b>Nothing</b>")

    task, allowance = Task(id="sq_001", question="Prices?", agent_type="rag"), Allowance(tokens=10_000)
    memory = (Note(kind="conflict", text="Prices differ."),)
    job = Job(run_id="r", query="Prices?", overrides={}, task=task, allowance=allowance, memory=memory)
    workspace = Workspace(job, [tool(look_up)], Meter("execute", allowance, 60), vmao.Settings())
    workspace.tools["recall"] = tool(workspace.search_memory)

    assert workspace.use("look_up", {"query": "fees"})[0].startswith("&lt;b>")
    assert workspace.use("recall", {"query": "prices"})[0].startswith("<note")
    assert [(search.query, search.found) for search in workspace.searches] == [("fees", False)]


def test_a_searchs_lesser_pages_are_cut_to_what_matches_and_can_still_be_quoted_anywhere():
    filler = [f"Line {n} says nothing of note about the weather in the valley this season." for n in range(60)]
    text = "\n".join([*filler[:30], "Crate prices rose.", "They rose on freight.", *filler[30:]])
    pages = tuple(Evidence(source="a.pdf", page=page, locator=f"page {page}", text=text) for page in (1, 2))

    def search_documents(query: str):
        """Finds two pages."""
        return ToolResult(evidence=pages, ranked_for=query)

    task, allowance = Task(id="sq_001", question="Prices?", agent_type="rag"), Allowance(tokens=100_000)
    job = Job(run_id="r", query="Prices?", overrides={}, task=task, allowance=allowance)
    workspace = Workspace(job, [tool(search_documents)], Meter("execute", allowance, 60), vmao.Settings())

    best, lesser = workspace.use("search_documents", {"query": "crate prices"})[0].split("</evidence>")[:2]

    assert text in best
    assert ("They rose on freight." in lesser, filler[0] in lesser, len(lesser) < len(best) / 3) == (True, False, True)
    assert workspace.shown[pages[1].id].text == text
