"""A scripted Bedrock on loopback, for the real boto3 client to talk to.

By default it plays a sensible model in every phase. A test replaces a phase with a function from
`Request` to a reply: `bedrock.on["answer"] = lambda request: Error(500)`.

It holds every request to the rules of Converse and of the current Claude models. It thinks before each reply, signs
the thinking over all that came before, and keeps a prompt cache. A request that breaks a rule gets the 400 that Bedrock
gives, and fails the test when the server closes, even if the run went on.
"""

import hashlib
import html
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

CODES = {400: "ValidationException", 403: "AccessDeniedException", 404: "ResourceNotFoundException"}
CODES[429] = "ThrottlingException"
LEAST_CACHED = 512
THINKS = re.compile(r"claude-[a-z]+-[5-9]|application-inference-profile")


@dataclass
class Error:
    status: int
    code: str = ""
    message: str = "scripted failure"


@dataclass
class Reply:
    calls: list[tuple[str, dict]] = field(default_factory=list)
    text: str = ""
    stop: str = ""
    output_tokens: int | None = None
    thinking: int = 0
    """Hidden tokens of thinking. If they don't fit in `maxTokens`, the reply is cut off in the middle of them."""


def call(tool, /, **arguments):
    return Reply([(tool, arguments)])


def sub_question(number, question=None, *, after=(), agent="rag", **keys):
    return {
        "id": f"sq_{number:03}",
        "question": question or f"What were the sales of region {number}?",
        "agent_type": agent,
        "dependencies": [f"sq_{n:03}" for n in after],
        **keys,
    }


def claim(text, id_=None, quote=""):
    return {"text": text, "citations": [{"id": id_, "quote": quote}] if id_ else []}


def verdict(id_, score=0.9, **keys):
    return {
        "id": id_,
        "score": score,
        "confidence": score,
        "recommendation": "accept" if score > 0.7 else "retry",
    } | keys


def _texts(blocks):
    for block in blocks:
        yield from _texts(block["toolResult"]["content"]) if "toolResult" in block else [block.get("text", "")]


@dataclass
class Request:
    model: str
    body: dict
    headers: dict
    started: float = field(default_factory=time.monotonic)
    ended: float = 0.0
    used: int = 0
    """Tokens in and out, once it has been answered."""

    @property
    def tools(self):
        return [
            tool["toolSpec"]["name"] for tool in self.body.get("toolConfig", {}).get("tools", []) if "toolSpec" in tool
        ]

    @property
    def phase(self):
        """plan, answer, cells, verdicts, replan, report or review."""
        return next((name.removeprefix("submit_") for name in self.tools if name.startswith("submit_")), "other")

    @property
    def tokens(self):
        return len(json.dumps(self.body, ensure_ascii=False)) // 4

    @property
    def max_tokens(self):
        return self.body.get("inferenceConfig", {}).get("maxTokens", 4096)

    @property
    def effort(self):
        return self.body.get("additionalModelRequestFields", {}).get("output_config", {}).get("effort")

    @property
    def blocks(self):
        """Tools, instructions and messages, in the order in which the model reads them."""
        said = (block for message in self.body["messages"] for block in message["content"])
        return [*self.body.get("toolConfig", {}).get("tools", []), *self.body.get("system", []), *said]

    @property
    def thoughts(self):
        return sum("reasoningContent" in block for block in self.blocks)

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def instructions(self):
        return "\n".join(_texts(self.body.get("system", [])))

    @property
    def text(self):
        """All that the model has been told, but for its instructions."""
        return "\n".join(t for m in self.body["messages"] if m["role"] == "user" for t in _texts(m["content"]))

    @property
    def last(self):
        return "\n".join(_texts(self.body["messages"][-1]["content"]))

    @property
    def task(self):
        return next(iter(re.findall(r'<task id="([^"]+)"', self.text)), None)

    @property
    def columns(self):
        return [html.unescape(name) for name in re.findall(r'<column name="([^"]+)"', self.text)]

    @property
    def results(self):
        return re.findall(r'<result id="([^"]+)"', self.text)

    @property
    def evidence(self):
        """By id, without the user's own words."""
        return self._tagged("evidence")

    @property
    def claims(self):
        return self._tagged("claim")

    def _tagged(self, tag):
        found = re.findall(rf'<{tag} id="([^"]+)"(?! source="the question")[^>]*>(.*?)</{tag}>', self.text, re.DOTALL)
        return {id_: html.unescape(text.strip()) for id_, text in found}


def plan_one(request):
    query = re.search(r"<query>(.*?)</query>", request.text, re.DOTALL)[1]
    return call("submit_plan", sub_questions=[sub_question(1, query)])


def quote_best_line(request):
    """Quote the line that shares most words with the task, or else lean on a claim that was given."""
    wanted = set(re.findall(r"\w+", re.search(r"<task [^>]*>(.*?)</task>", request.text, re.DOTALL)[1].lower()))
    lines = [
        (id_, line.strip()) for id_, text in request.evidence.items() for line in text.splitlines() if line.strip()
    ]
    if lines:
        id_, line = max(lines, key=lambda pair: len(wanted & set(re.findall(r"\w+", pair[1].lower()))))
        claims = [claim(line, id_, line)]
    else:
        claims = [claim(f"It follows that {text}", id_) for id_, text in list(request.claims.items())[:1]]
    return call("submit_answer", claims=claims, confidence=0.9, gaps=[])


def accept_all(request):
    return call("submit_verdicts", verdicts=[verdict(id_) for id_ in request.results])


def restate_claims(request):
    said = [{"text": text, "claims": [id_]} for id_, text in request.claims.items()]
    return call("submit_report", title="What was found", summary=said[:1], findings=said[1:])


class Bedrock:
    def __init__(self, latency=0.0, tls=None):
        self.latency = latency
        self.requests = []
        self.broken_rules = []
        self.caching = False
        """Whether usage tells of the prompt cache, which makes a run's cost depend on the order of its calls."""
        self._cached = set()
        self.closing = threading.Event()
        self.on = {
            "plan": plan_one,
            "answer": quote_best_line,
            "cells": lambda request: call("submit_cells", cells=[{"column": name} for name in request.columns]),
            "verdicts": accept_all,
            "replan": lambda request: call("submit_replan"),
            "report": restate_claims,
            "review": lambda request: call("submit_review", unsupported=[]),
            "other": lambda request: Reply(text="OK"),
        }
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.bedrock = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._server.server_port}"
        self.environment = {
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "AWS_ACCESS_KEY_ID": "dummy-key-id",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.broken_rules, self.broken_rules

    def plans(self, *sub_questions, **keys):
        self.on["plan"] = lambda request: call("submit_plan", sub_questions=list(sub_questions), **keys)

    def hang(self, request=None):
        self.closing.wait(120)
        return Error(500)

    def asked(self, phase, task=None):
        return [r for r in self.requests if r.phase == phase and task in (None, r.task)]

    def answer(self, request):
        self.requests.append(request)
        time.sleep(self.latency)
        if rule := _broken_rule(request):
            self.broken_rules.append(rule)
        reply = Error(400, message=rule) if rule else self.on[request.phase](request)
        request.ended = time.monotonic()
        if isinstance(reply, Error):
            return (
                reply.status,
                reply.code or CODES.get(reply.status, "InternalServerException"),
                {"message": reply.message},
            )
        blocks = [{"text": reply.text}] if reply.text else []
        for number, (name, arguments) in enumerate(reply.calls):
            blocks.append({"toolUse": {"toolUseId": f"call_{request.turn}_{number}", "name": name, "input": arguments}})
        made = min(request.max_tokens, reply.output_tokens or reply.thinking + len(json.dumps(blocks)) // 4)
        stop = reply.stop or ("tool_use" if reply.calls else "end_turn")
        if reply.thinking >= request.max_tokens:
            blocks, stop = [], "max_tokens"
        if THINKS.search(request.model):
            blocks = _with_thinking(request.blocks, blocks)
        read, written = self._cache(request) if self.caching else (0, 0)
        request.used = request.tokens + made
        usage = {"inputTokens": request.tokens - read - written, "outputTokens": made, "totalTokens": request.used}
        body = {
            "output": {"message": {"role": "assistant", "content": blocks}},
            "stopReason": stop,
            "usage": usage | {"cacheReadInputTokens": read, "cacheWriteInputTokens": written},
            "metrics": {"latencyMs": 0},
        }
        return 200, "", body

    def _cache(self, request):
        """The tokens read from the cache, and written to it. Nothing past the last cache point is either."""
        prefix, known, read, marked = request.model, 0, 0, 0
        for block in request.blocks:
            if "cachePoint" not in block:
                prefix += json.dumps(block, ensure_ascii=False)
                known = len(prefix) // 4 if prefix in self._cached else known
            elif len(prefix) // 4 >= LEAST_CACHED:
                self._cached.add(prefix)
                read, marked = known, len(prefix) // 4
        return read, min(marked, request.tokens) - read


def _signature(before):
    signed = [block for block in before if "cachePoint" not in block]
    return hashlib.sha256(json.dumps(signed, sort_keys=True).encode()).hexdigest()[:16]


def _with_thinking(before, blocks):
    """A thought before the first block and another before the second, so that their order matters too."""
    said = []
    for part in filter(None, (blocks[:1] or [None], blocks[1:])):
        said.append({"reasoningContent": {"reasoningText": {"text": "", "signature": _signature([*before, *said])}}})
        said += filter(None, part)
    return said


def _broken_rule(request):
    """What the Converse API, or a current Claude model behind it, would refuse."""
    body, asked = request.body, set()
    for number, message in enumerate(body["messages"]):
        blocks = message["content"]
        if message["role"] != ("user", "assistant")[number % 2]:
            return "roles must alternate, starting with the user"
        if not blocks or any(not block["text"].strip() for block in blocks if "text" in block):
            return "text must not be blank"
        if "reasoningContent" in blocks[-1]:
            return "the final block in an assistant message cannot be thinking"
        if asked != {block["toolResult"]["toolUseId"] for block in blocks if "toolResult" in block}:
            return "tool calls and results must pair up"
        asked = {block["toolUse"]["toolUseId"] for block in blocks if "toolUse" in block}
    blocks = request.blocks
    for number, block in enumerate(blocks):
        thought = block.get("reasoningContent", {}).get("reasoningText")
        if thought and thought.get("signature") != _signature(blocks[:number]):
            return "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
        schema = block.get("toolSpec", {}).get("inputSchema", {}).get("json")
        if schema is not None and (schema.get("type") != "object" or {"anyOf", "oneOf", "allOf"} & schema.keys()):
            return "input_schema must be an object, and does not support oneOf, allOf, or anyOf at the top level"
    if sum("cachePoint" in block for block in blocks) > 4:
        return "too many cache points"
    if "temperature" in body.get("inferenceConfig", {}) or "auto" not in body.get("toolConfig", {}).get(
        "toolChoice", ["auto"]
    ):
        return "this model takes no temperature or forced tool"
    if request.effort and not THINKS.search(request.model) and not re.search(r"claude-\w+-4-[6-9]", request.model):
        return "adaptive thinking is not supported on this model"
    return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(unquote(self.path.split("/")[2]), body, dict(self.headers))
        status, code, reply = self.server.bedrock.answer(request)
        data = json.dumps(reply).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            if code:
                self.send_header("x-amzn-ErrorType", code)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass
