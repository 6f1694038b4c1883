"""A worker's conversation under Claude's rules. The scripted server fails any test that breaks one."""

import itertools
import json
import sys

import pytest
from bedrock import Error, Reply, call, quote_best_line, sub_question

import vmao
from vmao.agents.calls.tool_schemas import plain_object

QUERY = "What were the sales of region 3?"


@pytest.fixture
def filing(docs):
    """A long document, in which a search for `topicN` gives a full page that no other search does."""
    for topic in range(40):
        text = "\n\n".join(f"Note {n} on topic{topic}. " + "Nothing more was said of it. " * 70 for n in range(8))
        (docs / f"topic_{topic}.txt").write_text(text)
    return docs


def searching(times):
    def answer(request):
        searches = [("search_documents", {"query": f"topic{request.turn}"}), ("list_documents", {})]
        return Reply(searches, text="Looking.") if request.turn < times else quote_best_line(request)

    return answer


def said(request):
    return [block for block in request.blocks if "cachePoint" not in block]


def test_a_conversation_only_grows_and_keeps_all_its_thinking(bedrock, filing):
    bedrock.on["answer"] = searching(4)

    report = vmao.ask(QUERY, docs=[filing])

    requests = bedrock.asked("answer")
    assert (report.status, report.warnings) == ("complete", [])
    assert [request.thoughts for request in requests] == [0, 2, 4, 6, 8]
    for earlier, later in itertools.pairwise(requests):
        assert said(later)[: len(said(earlier))] == said(earlier)


def test_a_long_search_shrinks_seldom_and_stays_with_its_model(bedrock, filing):
    bedrock.on["answer"] = searching(14)

    report = vmao.ask(QUERY, docs=[filing], max_total_tokens=5_000_000)

    requests = bedrock.asked("answer")
    assert (report.status, report.warnings, len(requests)) == ("complete", [], 15)
    assert max(request.tokens for request in requests) < 30_000
    steps = list(itertools.pairwise(requests))
    shrunk = [later.tokens < earlier.tokens for earlier, later in steps]
    assert [later.thoughts == 0 for _, later in steps] == shrunk
    assert 0 < sum(shrunk) <= len(steps) / 4


def test_the_last_call_still_reads_the_cache(bedrock, filing):
    bedrock.caching = True
    bedrock.on["answer"] = searching(1)

    report = vmao.ask(QUERY, docs=[filing], max_tool_calls=3)

    first, last = bedrock.asked("answer")
    assert "submit_answer now" in last.last
    assert report.usage.cached_tokens > 0.9 * first.tokens


def test_thinking_that_is_refused_all_the_same_is_dropped_and_the_same_model_goes_on(bedrock, filing):
    usual = searching(1)
    bedrock.on["answer"] = lambda request: Error(400, message="Bad signature.") if request.thoughts else usual(request)

    report = vmao.ask(QUERY, docs=[filing])

    assert [(r.model.split("-")[1], r.thoughts > 0) for r in bedrock.asked("answer")] == [
        ("sonnet", False),
        ("sonnet", True),
        ("sonnet", False),
    ]
    assert (report.status, report.warnings) == ("complete", [])


@pytest.mark.parametrize("first", [Reply(thinking=10**6), Reply()], ids=["cut off", "silent"])
def test_a_reply_of_nothing_but_thinking_is_not_sent_back(bedrock, docs, first):
    bedrock.on["answer"] = lambda request: quote_best_line(request) if request.turn else first

    assert vmao.ask(QUERY, docs=[docs]).status == "complete"

    assert [(r.effort, r.thoughts) for r in bedrock.asked("answer")] == [
        ("medium", 0),
        ("low" if first.thinking else "medium", 0),
    ]


@pytest.mark.parametrize(("limit", "closing"), [(10, False), (3, True)])
def test_forty_calls_in_a_turn_get_whole_results_as_far_as_they_fit_and_one_instruction(
    bedrock, filing, limit, closing
):
    flood = Reply([("search_documents", {"query": f"topic{n}"}) for n in range(40)])
    bedrock.on["answer"] = lambda request: quote_best_line(request) if request.turn else flood

    report = vmao.ask(QUERY, docs=[filing], max_repeated_calls=limit)

    told, ran = bedrock.asked("answer")[1], report.usage.tool_calls - 1
    assert 3 <= ran < 9
    assert told.last.count("Not run") == 40 - ran
    assert ("again" in told.last, "cut for length" in told.last) == (False, False)
    assert ("submit_answer now" in told.last) == closing
    assert (report.status, told.tokens < 30_000) == ("complete", True)


def test_passages_are_said_to_be_shortened_only_if_they_were(bedrock, docs):
    usual, overflow = bedrock.on["verdicts"], Error(400, message="Input is too long for requested model.")
    bedrock.on["verdicts"] = lambda request: overflow

    warnings = " ".join(vmao.ask(QUERY, docs=[docs], max_iterations=1).warnings)

    assert ("shortened" in warnings, "too long for requested model" in warnings) == (False, True)
    assert len(bedrock.asked("verdicts")) == 1

    (docs / "region_3.txt").write_text("The sales of region 3 were 350 crates.\n" + "Nothing else.\n" * 150)
    bedrock.on["verdicts"] = lambda request: usual(request) if "[cut for length]" in request.text else overflow
    assert ["shortened" in warning for warning in vmao.ask(QUERY, docs=[docs]).warnings] == [True]


BY_ID = {"properties": {"id": {"type": "integer"}, "kind": {"const": "id"}}, "required": ["id", "kind"]}
BY_NAME = {"properties": {"name": {"type": "string"}, "kind": {"const": "name"}}, "required": ["name", "kind"]}
SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    result = {
        "initialize": {"protocolVersion": "2024-11-05", "capabilities": {}, "serverInfo": {"name": "", "version": ""}},
        "tools/list": {"tools": [{"name": "customer", "inputSchema": json.loads(sys.argv[1])}]},
        "tools/call": {"content": [{"type": "text", "text": "Found " + json.dumps(request.get("params"))}]},
    }.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def test_a_foreign_tool_with_a_choice_at_the_top_of_its_schema_can_be_used(bedrock, docs):
    schema = json.dumps({"type": "object", "anyOf": [BY_ID, BY_NAME]})
    servers = {"crm": {"command": sys.executable, "args": ["-c", SERVER, schema]}}
    bedrock.plans(sub_question(3))
    bedrock.on["answer"] = lambda r: quote_best_line(r) if r.turn else call("customer", kind="name", name="Müller")

    report = vmao.ask(QUERY, docs=[docs], mcp_servers=servers)

    assert (report.status, report.warnings) == ("complete", [])
    assert "Found" in bedrock.asked("answer")[1].last


@pytest.mark.parametrize("choice", ["anyOf", "oneOf"])
def test_alternatives_become_one_object_that_says_what_to_give(choice):
    schema = {choice: [{"$ref": "#/$defs/by_id"}, BY_NAME], "$defs": {"by_id": BY_ID}}

    assert plain_object(schema) == {
        "type": "object",
        "properties": {
            "id": {"type": "integer"},
            "kind": {"anyOf": [{"const": "id"}, {"const": "name"}]},
            "name": {"type": "string"},
        },
        "required": ["kind"],
        "description": "Give id and kind, or name and kind.",
        "$defs": {"by_id": BY_ID},
    }


def test_all_parts_are_required_and_a_circle_of_references_ends():
    circle = {"allOf": [{"$ref": "#/$defs/circle"}, BY_ID, True]}

    plain = plain_object({"allOf": [{"$ref": "#/$defs/circle"}, BY_NAME], "$defs": {"circle": circle}})

    assert plain["required"] == ["id", "kind", "name"]
    assert plain_object(BY_ID | {"type": "object"}) == BY_ID | {"type": "object"}
