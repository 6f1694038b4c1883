"""Scripted OpenAI (chat and Responses), Anthropic and Ollama on loopback, for their real clients to talk to.

Each plays the script of a `Bedrock`, so `bedrock.on[...]` drives it too. `requests` holds what was sent, as it was
sent. A request that breaks the provider's rules gets a 400, and fails the test when the `Bedrock` closes.
"""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bedrock import Error, Request

ANTHROPIC_BLOCKS = {"text", "image", "thinking", "tool_use", "tool_result"}


class Providers:
    def __init__(self, bedrock):
        self.bedrock, self.requests = bedrock, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.providers = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "dummy-openai-key",
            "ANTHROPIC_API_URL": self.url,
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "dummy-anthropic-key",
            "OLLAMA_HOST": self.url,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, body):
        self.requests.append(body)
        messages = body.get("messages") or body["input"]
        if rule := _broken_rule(path, messages):
            self.bedrock.broken_rules.append(rule)
        request = _as_converse(body, messages)
        reply = Error(400, message=rule) if rule else self.bedrock.on[request.phase](request)
        if isinstance(reply, Error):
            return reply.status, {"error": {"message": reply.message, "code": reply.code}}
        calls = [(f"call_{request.turn}_{n}", name, arguments) for n, (name, arguments) in enumerate(reply.calls)]
        return 200, {"id": "reply", "model": body["model"]} | _FORMS[path](reply, calls)


def _parts(message):
    return message["content"] if isinstance(message.get("content"), list) else []


def _broken_rule(path, messages):
    kinds = {(message.get("role"), part["type"]) for message in messages for part in _parts(message)}
    if path == "/v1/chat/completions":
        if ("tool", "image_url") in kinds:
            return "Image URLs are only allowed for messages with role 'user'"
        for message, following in itertools.pairwise(messages):
            if following["role"] == "tool" and message["role"] not in ("assistant", "tool"):
                return "a tool's result must follow its call"
    if path == "/v1/messages" and not {kind for _, kind in kinds} <= ANTHROPIC_BLOCKS:
        return "a block is of no known type"
    return None


def _texts(value):
    if isinstance(value, dict):
        return _texts(value.get("text") or value.get("content") or value.get("output") or "")
    return "\n".join(map(_texts, value)) if isinstance(value, list) else value


def _as_converse(body, messages):
    def role(message):
        return "assistant" if message.get("role") == "assistant" or message.get("type") == "function_call" else "user"

    said = [{"role": role(m), "content": [{"text": _texts(m)}]} for m in messages if m.get("role") != "system"]
    tools = [{"toolSpec": tool.get("function", tool)} for tool in body.get("tools") or ()]
    return Request(body["model"], {"messages": said, "toolConfig": {"tools": tools}}, {})


def _chat(reply, calls):
    sent = [{"id": i, "type": "function", "function": {"name": n, "arguments": json.dumps(a)}} for i, n, a in calls]
    message = {"role": "assistant", "refusal" if reply.stop == "refusal" else "content": reply.text, "tool_calls": sent}
    return {
        "choices": [{"message": message, "finish_reason": "length" if reply.stop == "max_tokens" else "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _responses(reply, calls):
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    output = [
        {"type": "function_call", "id": i, "call_id": i, "name": n, "arguments": json.dumps(a)} for i, n, a in calls
    ]
    return {"object": "response", "created_at": 0, "output": output, "status": "completed"} | (
        cut if reply.stop == "max_tokens" else {}
    )


def _anthropic(reply, calls):
    content = [{"type": "thinking", "thinking": "", "signature": "signed"}]
    content += [{"type": "tool_use", "id": id_, "name": name, "input": arguments} for id_, name, arguments in calls]
    details = {"stop_details": {"type": "refusal", "explanation": reply.text}} if reply.stop == "refusal" else {}
    usage = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 50}
    ending = {"stop_reason": reply.stop or "tool_use", "usage": usage}
    return {"type": "message", "role": "assistant", "content": content} | ending | details


def _ollama(reply, calls):
    sent = [{"function": {"name": name, "arguments": arguments}} for _, name, arguments in calls]
    message = {"role": "assistant", "content": reply.text, "tool_calls": sent}
    return {"message": message, "done": True, "done_reason": "length" if reply.stop == "max_tokens" else "stop"}


_FORMS = {"/v1/chat/completions": _chat, "/v1/responses": _responses, "/v1/messages": _anthropic, "/api/chat": _ollama}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, reply = self.server.providers.answer(self.path.partition("?")[0], body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass
