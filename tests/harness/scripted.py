"""A model server that follows a script, in both dialects, and is as strict as a real one."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from qgdiscovery.certificate import split_milestones
from tests.support import text_rows

INPUT_TOKENS = 100


@dataclass
class Say:
    """A reply. A call is a tool's name and its arguments: JSON, or the very text to send."""

    calls: list = field(default_factory=list)
    text: str = ""
    reasoning: str = ""
    cut_off: bool = False
    tokens: int = 10


@dataclass
class Raw:
    status: int
    body: object


@dataclass
class Request:
    headers: dict
    body: dict

    @property
    def history(self):
        return self.body.get("input") or self.body["messages"]

    @property
    def prompt(self):
        return self.history[0]["content"]

    @property
    def step(self):
        """How many replies the model has made."""
        return sum(item.get("role") == "assistant" for item in self.history)

    @property
    def results(self):
        """The call ID and the text of each tool result."""
        return [
            (item.get("call_id") or item["tool_call_id"], item.get("output") or item["content"])
            for item in self.history
            if item.get("type") == "function_call_output" or item.get("role") == "tool"
        ]

    @property
    def tool_names(self):
        return [tool.get("function", tool)["name"] for tool in self.body["tools"]]

    def check(self):
        calls = [item for item in self.history if item.get("type") == "function_call"]
        for item in self.history:
            calls += [c["function"] | {"call_id": c["id"]} for c in item.get("tool_calls", ())]
        assert [call["call_id"] for call in calls] == [call_id for call_id, _ in self.results]
        assert all(isinstance(json.loads(call["arguments"]), dict) for call in calls)


def call(name, arguments=None, **fields):
    return Say([(name, arguments or {})], **fields)


def failure(status, message, code=None):
    return Raw(status, {"error": {"message": message, "code": code}})


def in_turn(*replies):
    """A policy that makes these replies in every episode, and then repeats the last."""
    return lambda request: replies[min(request.step, len(replies) - 1)]


def solution(task, certificate):
    """The replies that solve a task, by way of its probes."""
    whole = {name: value for name, value in certificate.as_json().items() if value}
    if task.workflow == "staged":
        parts = enumerate(split_milestones(certificate.rows), 1)
        probes = [call("submit_milestone", {"step": n, "rows": text_rows(p)}) for n, p in parts]
    elif task.workflow == "search":
        probes = [call("submit_candidate", whole)]
    else:
        probes = [call("inspect_problem")]
    return [*probes, call("submit_certificate", whole)]


def _calls(say, step):
    return [
        (f"call_{step}_{index}", name, given if isinstance(given, str) else json.dumps(given))
        for index, (name, given) in enumerate(say.calls)
    ]


def _response(say, step):
    status = "incomplete" if say.cut_off else "completed"
    summary = [{"type": "summary_text", "text": say.reasoning}] if say.reasoning else []
    content = [{"type": "output_text", "text": say.text, "annotations": []}]
    calls = [
        {"type": "function_call", "call_id": i, "name": name, "arguments": text, "status": status}
        for i, name, text in _calls(say, step)
    ]
    return {
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if say.cut_off else None,
        "output": [
            {"type": "reasoning", "summary": summary, "encrypted_content": f"sealed-{step}"},
            {"type": "message", "role": "assistant", "phase": "commentary", "content": content},
            *calls,
        ],
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": say.tokens},
    }


def _completion(say, step):
    message = {
        "role": "assistant",
        "content": say.text or None,
        "reasoning_content": say.reasoning or None,
        "tool_calls": [
            {"id": i, "type": "function", "function": {"name": name, "arguments": text}}
            for i, name, text in _calls(say, step)
        ],
    }
    reason = "length" if say.cut_off else "tool_calls" if say.calls else "stop"
    return {
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": say.tokens,
            "total_tokens": INPUT_TOKENS + say.tokens,
        },
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(failure(404, "no such route"))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request({name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        render = {"/v1/responses": _response, "/v1/chat/completions": _completion}[self.path]
        try:
            request.check()
        except (AssertionError, ValueError):
            return self._send(failure(400, "the history is malformed"))
        reply = self.server.policy(request)
        return self._send(
            reply if isinstance(reply, Raw) else Raw(200, render(reply, request.step))
        )

    def _send(self, reply):
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        """Keep the tests' output clean."""


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, policy):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.policy = policy
        self.requests = []


@contextmanager
def scripted_model(policy=None):
    with ScriptedModel(policy) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
