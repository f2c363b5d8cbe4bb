"""Limits, the API key, idling out, stopping, and what an operator can see."""

import json
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
import requests

from qgdiscovery.errors import InputError
from qgdiscovery.harness.client import connect
from qgdiscovery.harness.local import local_server
from tests.core.examples import CANDIDATES
from tests.server.example_server import COMMAND
from tests.server.raw import RawSession, metric, spec, until
from tests.staged_example import rows


def test_a_huge_body_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=20) as link:
        link.sendall(b"POST /call HTTP/1.1\r\nHost: x\r\nContent-Length: 50000000\r\n\r\n")
        assert link.recv(4096).startswith(b"HTTP/1.1 413")


def test_bad_requests_leave_the_episode_as_it_was(server):
    session = RawSession(server.url)
    session.call("submit_milestone", {"step": 1, "rows": rows(1)})
    for body, status in [
        (iter([b" " * 2**16] * 17), 413),
        (b'{"name": "submit_certificate", "input": {"rows": [], "rows": []}}', 400),
        ('{"name": "submit_certificate", "input": {}}'.encode("utf-16"), 400),
        (rb'{"\ud800": 1}', 422),
    ]:
        assert session.post("/call", data=body).status_code == status
    state = session.call("inspect_problem", {})["metadata"]
    assert (state["total_reward"], state["probes_left"]) == (0.2, 23)
    for headers in {"X-Secrets": "e30x"}, {"X-Session-ID": "x" * 257}:
        assert RawSession(server.url, headers=headers).created.status_code == 400


def test_calls_past_the_limit_in_flight_are_refused(server):
    session = RawSession(server.url)
    replies = [
        session.post(
            "/call", json={"name": "bash", "input": {"command": str(60 + at)}}, stream=True
        )
        for at in range(129)
    ]
    assert [reply.status_code for reply in replies] == [200] * 128 + [429]
    assert session.post("/delete").ok


def test_an_abandoned_episode_and_its_workspace_go_and_make_room():
    with local_server("--idle-timeout", "2", "--max-episodes", "1", command=COMMAND) as server:
        session = RawSession(server.url)
        session.call("bash", {"command": "0"})
        assert metric(server.url, "qg_live_sandboxes") == 1
        assert RawSession(server.url).created.status_code == 503
        until(lambda: metric(server.url, "qg_live_episodes") == 0)
        until(lambda: metric(server.url, "qg_live_sandboxes") == 0)
        assert session.post("/ping").status_code == 404
        assert RawSession(server.url).created.ok


def test_the_time_limit_frees_the_workspace_of_a_client_that_still_pings():
    with local_server(
        "--time-limit", "2", "--reward-mode", "cumulative", command=COMMAND
    ) as server:
        session = RawSession(server.url, "star")
        session.call("bash", {"command": "0"})
        session.call("submit_candidate", CANDIDATES[7])
        until(lambda: session.post("/ping").ok and metric(server.url, "qg_live_sandboxes") == 0)
        late = session.call("inspect_problem", {})
    assert (late["metadata"]["status"], late["finished"], late["reward"]) == ("refused", True, 1)


def test_a_server_told_to_stop_finishes_its_episodes_and_logs_each():
    with local_server(command=COMMAND) as server:
        session = RawSession(server.url, "star")
        server.process.send_signal(signal.SIGTERM)
        until(lambda: "Stopping" in server.log.read_text())
        assert RawSession(server.url).created.status_code == 503
        assert session.call("submit_certificate", CANDIDATES[7])["reward"] == 1
        assert (
            metric(server.url, 'qg_calls_total{status="accepted",tool="submit_certificate"}') == 1
        )
        session.post("/delete")
        assert server.process.wait(30) == 0
        [line] = [
            json.loads(line) for line in server.log.read_text().splitlines() if line[0] == "{"
        ]
    assert (line["task"], line["end"], line["total_reward"]) == ("star", "submitted", 1)


def test_a_killed_worker_costs_nothing_and_a_killed_server_leaves_none():
    with local_server(command=COMMAND) as server, ThreadPoolExecutor() as threads:
        parent, session = psutil.Process(server.process.pid), RawSession(server.url, "slow")

        def workers():
            return [child for child in parent.children() if "spawn_main" in str(child.cmdline())]

        running = threads.submit(session.call, "submit_milestone", {"step": 1, "rows": rows(1)})
        until(workers)
        time.sleep(1)
        workers()[0].kill()
        assert (running.result()["reward"], running.result()["metadata"]["probes_left"]) == (
            0.2,
            23,
        )
        [worker] = workers()
        server.process.kill()
        until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_a_local_server_stops_when_its_owner_is_gone():
    with local_server("--workspace", "disabled") as server:
        server.process.stdin.close()
        assert server.process.wait(30) == 0


def test_a_log_that_nobody_reads_does_not_stall_the_server():
    with subprocess.Popen(
        COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            url = next(word for word in process.stdout.readline().split() if "://" in word)[:-1]
            for _ in range(400):
                assert RawSession(url).post("/delete", timeout=20).ok
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()


async def test_an_api_key_is_the_one_that_the_client_already_sends():
    with local_server(command=COMMAND, env={"QGDISCOVERY_API_KEY": "secret"}) as server:
        assert requests.get(f"{server.url}/health").ok  # noqa: ASYNC210
        for key in "", "secre", "secrets":
            session = RawSession(server.url, headers={"X-API-Key": key})
            assert (session.created.status_code, session.post("/tasks").status_code) == (401, 401)
        async with (
            connect(server.url, "secret") as environment,
            environment.session(spec("star")) as session,
        ):
            assert (await session.call_tool("submit_certificate", CANDIDATES[7])).reward == 1
        assert "secret" not in server.log.read_text()


@pytest.mark.parametrize("workspace", ["docker", "bubblewrap"])
def test_a_local_sandbox_is_not_offered_beyond_loopback_without_a_key(workspace):
    options = "--host", "0.0.0.0", "--workspace", workspace
    with pytest.raises(InputError, match="QGDISCOVERY_API_KEY"), local_server(*options):
        pass


def test_the_default_address_is_loopback_and_a_busy_port_is_named(server):
    port = str(urlsplit(server.url).port)
    assert server.url.startswith("http://127.0.0.1:")
    with (
        pytest.raises(InputError, match=f"cannot listen on 127.0.0.1, port {port}"),
        local_server("--port", port),
    ):
        pass
