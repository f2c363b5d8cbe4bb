"""The same requests to the SDK's stock server and to ours: the same statuses and shapes.

The intended differences are the five tests at the end.
"""

import json
import uuid

import pytest
import requests
from openreward.environments import ListToolsOutput, RunToolOutput, Server

from qgdiscovery.harness.local import local_server
from tests.server import stock_server
from tests.server.raw import events

#: Objects whose keys are the environment's own business.
OPAQUE = {"metadata", "input_schema", "task", "tasks"}
CREATE = {"task_spec": {"id": "sums"}}
INSPECT = {"name": "inspect_problem", "input": {}}
FINISH = {"name": "submit_certificate", "input": {}}

CATALOGUE = [
    ("GET", "/tools", None),
    ("GET", "/splits", None),
    *(
        ("POST", path, body)
        for path in ("/tasks", "/num_tasks", "/task_range")
        for body in (
            {"split": "test"},
            {"split": "no"},
            {},
            {"split": 1},
            {"split": "test", "x": 1},
        )
    ),
    *(
        ("POST", "/task", {"split": "test", "index": at})
        for at in (0, -1, "1", 10**6, -(10**6), "x")
    ),
    ("POST", "/task", {"split": "no", "index": 0}),
    ("POST", "/task", {"split": "test"}),
    ("POST", "/task_range", {"split": "test", "start": -1, "stop": 10**6}),
    ("POST", "/task_range", {"split": "test", "start": "x"}),
    *(("POST", "/tasks", body) for body in (b"{", b"", b"[]", b"[" * 10**5, b"9" * 5000)),
    ("GET", "/tasks", None),
    ("POST", "/tools", None),
    ("GET", "/nothing", None),
]
IN_SESSION = [
    ("GET", "/prompt", None),
    ("GET", "/messages", None),
    ("GET", "/task_tools", None),
    ("POST", "/score_group", {"candidates": []}),
    ("POST", "/call", INSPECT),
    ("POST", "/call", FINISH),
    ("POST", "/call", {"name": "nothing", "input": {}}),
    ("POST", "/call", INSPECT | {"task_id": "nothing"}),
    ("POST", "/call", INSPECT | {"task_id": None}),
    ("POST", "/call", INSPECT | {"x": 1}),
    ("POST", "/call", {"name": "inspect_problem"}),
    ("POST", "/call", {"name": "inspect_problem", "input": []}),
    ("POST", "/call", {"name": 1, "input": {}}),
    ("GET", "/call", None),
    ("POST", "/prompt", None),
]
AT_ROOT = [
    *(("GET", path, None) for path in ("/health", "/version", "/list_environments", "/create")),
    *(("POST", path, None) for path in ("/ping", "/delete", "/delete_session", "/health")),
    ("GET", "/create_session", None),
    ("POST", "/create_session", {}),
    ("GET", "/other/tools", None),
    *(
        ("POST", "/create", body)
        for body in (
            CREATE,
            CREATE | {"env_name": "QG-Discovery"},
            {"split": "test", "index": 1},
            {"split": "test", "index": -1},
            {},
            {"split": "test"},
            {"task_spec": "sums"},
            CREATE | {"index": 0},
            CREATE | {"split": "test", "index": 0},
            CREATE | {"x": 1},
        )
    ),
]


@pytest.fixture(scope="module")
def stock():
    with local_server(command=stock_server.COMMAND) as running:
        yield running


def shape(value, key=None):
    if key in OPAQUE or key == "detail":
        return type(value).__name__
    if isinstance(value, dict):
        return {name: shape(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [shape(item) for item in value[:1]]
    return value if key in ("ok", "reason", "finished", "type", "role") else type(value).__name__


def send(url, sid, method, path, body, **options):
    headers = {"Content-Type": "application/json"} | ({"X-Session-ID": sid} if sid else {})
    data = body if body is None or isinstance(body, bytes) else json.dumps(body)
    return requests.request(method, url + path, headers=headers, data=data, **options)


def describe(reply):
    kind = reply.headers["content-type"]
    if not kind.startswith("text/event-stream"):
        return reply.status_code, kind, shape(reply.json())
    stream = [
        (name, shape(json.loads(data)) if name == "end" and data else bool(data))
        for name, data in events(reply.text)
    ]
    return reply.status_code, kind, stream


def session_in(state, url):
    sid = None if state == "no header" else uuid.uuid4().hex
    if state in ("open", "deleted"):
        send(url, sid, "POST", "/create", CREATE).raise_for_status()
    if state == "deleted":
        send(url, sid, "POST", "/delete", None).raise_for_status()
    return sid


def compare(stock, server, state, *request):
    theirs, ours = (
        describe(send(side.url, session_in(state, side.url), *request)) for side in (stock, server)
    )
    assert ours == theirs, (state, str(request)[:200])


@pytest.mark.parametrize("prefix", ["", "/qg-discovery", "/QG-Discovery"])
def test_catalogue_routes(stock, server, prefix):
    for method, path, body in CATALOGUE:
        compare(stock, server, "no header", method, prefix + path, body)


@pytest.mark.parametrize("state", ["no header", "unknown", "open", "deleted"])
def test_session_routes(stock, server, state):
    for request in AT_ROOT:
        compare(stock, server, state, *request)
    for prefix in "", "/qg-discovery":
        for method, path, body in IN_SESSION:
            compare(stock, server, state, method, prefix + path, body)


def test_refused_creations_and_unreadable_calls(stock, server):
    for body in (
        {"split": "no", "index": 0},
        {"split": "test", "index": 10**6},
        CREATE | {"env_name": "other"},
        CREATE | {"toolset_name": "nothing"},
        b"{",
    ):
        compare(stock, server, "unknown", "POST", "/create", body)
    for body in b"{", b"[" * 10**5, b'{"name": "read", "input": {"a": ' + b"9" * 5000 + b"}}":
        compare(stock, server, "open", "POST", "/call", body)


def test_every_stock_route_is_compared():
    routes = {
        route.path.removeprefix("/{env_name}") for route in Server([stock_server.Stock]).app.routes
    }
    compared = {path for _, path, _ in CATALOGUE + IN_SESSION + AT_ROOT}
    assert routes - compared == {"/docs", "/docs/oauth2-redirect", "/openapi.json", "/redoc"}


def test_our_replies_fit_the_sdk_types(server):
    sid = session_in("open", server.url)
    assert len(ListToolsOutput(**send(server.url, sid, "GET", "/tools", None).json()).tools) == 13
    for call, ok in (INSPECT, True), ({"name": "nothing", "input": {}}, False), (FINISH, True):
        data = events(send(server.url, sid, "POST", "/call", call).text)[-1][1]
        assert RunToolOutput.model_validate_json(data).root.ok == ok


def both(stock, server, *requests_in_order, state="open", **options):
    """The last reply of the stock server, and ours."""
    for side in stock, server:
        sid = session_in(state, side.url)
        yield [send(side.url, sid, *request, **options) for request in requests_in_order][-1]


def outcome(reply):
    result = json.loads(events(reply.text)[-1][1])
    return result["output"]["metadata"]["status"] if result["ok"] else result["reason"]


def test_difference_no_redirect(stock, server):
    replies = both(stock, server, ("GET", "/prompt", None), allow_redirects=False)
    assert [reply.status_code for reply in replies] == [308, 200]


def test_difference_a_body_limit(stock, server):
    body = json.dumps(INSPECT).encode().ljust(2**20 + 1)
    replies = both(stock, server, ("POST", "/qg-discovery/call", body))
    assert [reply.status_code for reply in replies] == [200, 413]


def test_difference_no_toolsets(stock, server):
    request = "POST", "/create", CREATE | {"toolset_name": "backsearch"}
    theirs, ours = both(stock, server, request, state="unknown")
    assert (theirs.status_code, ours.status_code) == (200, 400)
    assert "toolset" in ours.json()["detail"]


def test_difference_bad_arguments_get_a_normal_result(stock, server):
    replies = both(stock, server, ("POST", "/call", INSPECT | {"input": {"x": 1}}))
    assert list(map(outcome, replies)) == ["input_validation", "invalid"]


def test_difference_a_call_after_the_end_gets_a_normal_result(stock, server):
    replies = both(stock, server, ("POST", "/call", FINISH), ("POST", "/call", INSPECT))
    assert list(map(outcome, replies)) == ["episode_finished", "refused"]
