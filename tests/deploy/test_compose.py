"""The real client against nginx and three replicas, while replicas die, return and stop."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest
from openreward.api.errors import SessionTerminatedError

from qgdiscovery.authoring.generation import reference
from qgdiscovery.harness.client import connect
from qgdiscovery.harness.smoke_episodes import Example, quick_tasks
from qgdiscovery.registry import Registry
from qgdiscovery.server.wire import BODY_BYTES
from qgdiscovery.tools import PROBES
from tests.deploy import engine
from tests.deploy.engine import docker, metric

pytestmark = pytest.mark.deploy

ENGINE_SOCKET = Path("/var/run/docker.sock")
LOST = "The replica that holds this session is not answering"


@pytest.fixture(scope="module")
def shared_stack(server_image, router_image):
    with engine.running_stack(server_image, router_image) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack):
    """With all three replicas up, whatever the last test did."""
    shared_stack.up()
    assert len(shared_stack.replicas) == 3
    return shared_stack


@pytest.fixture
async def examples(stack):
    async with connect(stack.url) as environment:
        yield [Example(environment, task, reference(task)) for task in quick_tasks(Registry())]


async def play(examples, number, midway=None):
    """Episodes differ in task, probes and answer, so a call that strays or runs twice shows."""
    example, probes = examples[number % len(examples)], 1 + number % 2
    async with example.episode() as script:
        for _ in range(probes):
            await script.call("submit_certificate", {"rows": "junk"}, "invalid")
        if midway:
            await midway(script)
        if number % 5:
            await script.call("submit_certificate", example.solution.as_json(), "accepted", 1, True)
        else:
            await script.call("submit_certificate", example.mistake.as_json(), "rejected", 0, True)
        assert script.metadata["probes_left"] == PROBES - probes
        assert script.metadata["evidence"]["task_id"] == example.task.id


@asynccontextmanager
async def half_played(examples, count, busy=False):
    """Episodes that stay open, and maybe keep calling, during the block, and are then finished.

    Yields a list, which afterwards holds the errors of those that failed.
    """
    opened, resume, errors = asyncio.Barrier(count + 1), asyncio.Event(), []

    async def midway(script):
        await opened.wait()
        for _ in range(200 if busy else 0):
            if not resume.is_set():
                await script.call("inspect_problem", {}, "ok")
        await resume.wait()

    episodes = [asyncio.create_task(play(examples, number, midway)) for number in range(count)]
    try:
        all_open = asyncio.create_task(opened.wait())
        # An episode that ends before all are open has failed: raise its error now.
        ended, _ = await asyncio.wait([all_open, *episodes], return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*ended)
        yield errors
    finally:
        resume.set()
        await opened.abort()
        errors += filter(None, await asyncio.gather(*episodes, return_exceptions=True))


def totals(stack, name):
    return [metric(replica, name) for replica in stack.replicas]


def connections_accepted(replica):
    lines = docker("exec", replica, "grep", "^Tcp:", "/proc/net/snmp").splitlines()
    return int(dict(zip(*map(str.split, lines), strict=True))["PassiveOpens"])


def is_draining(replica):
    return "Stopping once" in engine.log_since_start(replica)


async def test_two_thousand_episodes_two_hundred_at_once(stack, examples):
    before = totals(stack, "qg_episode_reward_sum")
    connections = sum(map(connections_accepted, stack.replicas))

    async def player(first):
        for number in range(10 * first, 10 * first + 10):
            await play(examples, number)

    await asyncio.gather(*map(player, range(200)))
    after = totals(stack, "qg_episode_reward_sum")
    paid = [late - early for early, late in zip(before, after, strict=True)]
    assert sum(paid) == 1_600
    assert min(paid) > 300
    assert totals(stack, "qg_live_episodes") == [0, 0, 0]
    # There were over 12,000 requests.
    assert sum(map(connections_accepted, stack.replicas)) - connections < 2_000


async def test_a_killed_replica_takes_only_its_own_episodes(stack, examples):
    victim = stack.replicas[0]
    async with half_played(examples, 200, busy=True) as errors:
        held = await asyncio.to_thread(metric, victim, "qg_live_episodes")
        await asyncio.to_thread(docker, "kill", victim)
    assert 0 < len(errors) == held < 200
    assert all(isinstance(error, SessionTerminatedError) and LOST in str(error) for error in errors)


async def test_sessions_made_while_a_replica_is_down_outlive_its_return(stack, examples):
    victim = stack.replicas[1]
    async with half_played(examples, 60) as older_errors:
        held = metric(victim, "qg_live_episodes")
        docker("kill", victim)
        async with half_played(examples, 60) as errors:
            docker("start", victim)
            engine.wait_for_server(victim)
        assert errors == []
    assert 0 < len(older_errors) == held
    assert all(
        error.status == 404 and "lost with its server" in str(error) for error in older_errors
    )
    async with half_played(examples, 60) as errors:
        assert metric(victim, "qg_live_episodes") > 0
    assert errors == []


async def test_a_replica_told_to_stop_finishes_its_episodes(stack, examples):
    leaving = stack.replicas[2]
    async with half_played(examples, 60) as errors:
        held = metric(leaving, "qg_live_episodes")
        stopping = asyncio.create_task(asyncio.to_thread(docker, "stop", leaving))
        await asyncio.to_thread(engine.wait_until, lambda: is_draining(leaving), "it drains")
        await asyncio.gather(*(play(examples, number) for number in range(30)))
        assert metric(leaving, "qg_live_episodes") == held > 0
    assert errors == []
    await stopping
    assert engine.state(leaving, "ExitCode") == "0"


async def test_the_router_outlasts_the_replicas_when_all_stop(stack, examples):
    async with half_played(examples, 60) as errors:
        stopping = asyncio.create_task(asyncio.to_thread(stack.compose, "stop"))
        await asyncio.to_thread(
            engine.wait_until, lambda: all(map(is_draining, stack.replicas)), "they all drain"
        )
    assert errors == []
    await stopping
    assert engine.state(stack.router, "Status") == "exited"


def test_the_smoke_check_passes_through_the_router(stack, tmp_path):
    assert "passed" in engine.smoke(stack.url, tmp_path)


def test_requests_of_ones_own(stack):
    def post(path, body, session=None):
        headers = {"X-Session-ID": session} if session else {}
        status, text = engine.request(stack.url + path, body, headers)
        return status, json.loads(text)

    for session in ("chosen-by-the-client", ".", "a.b.c"):
        assert post("/create", b'{"split": "test", "index": 0}', session) == (200, {"sid": session})
        assert [post("/ping", b" " * BODY_BYTES, session)[0] for _ in range(4)] == [200] * 4
        assert post("/delete", b"", session)[0] == 200
    for session in ("any", None):
        status, reply = post("/tasks", b" " * (BODY_BYTES + 1), session)
        assert (status, f"{BODY_BYTES:,} bytes" in reply["detail"]) == (413, True)
    assert post("/call", b"{}")[0] == 400
    assert "scrape the replicas" in engine.request(stack.url + "/metrics")[1]
    docker("kill", stack.replicas[0])
    assert [post("/num_tasks", b'{"split": "test"}')[0] for _ in range(6)].count(200) >= 5
    docker("kill", *stack.replicas[1:])
    assert post("/create_session", b"{}") == (503, {"detail": "No replica is answering"})


@pytest.mark.skipif(not ENGINE_SOCKET.is_socket(), reason=f"no engine is at {ENGINE_SOCKET}")
async def test_two_replicas_with_docker_sandboxes(server_image, router_image, tmp_path):
    key = engine.unique_name()
    settings = {
        "DOCKER_GID": engine.run("stat", "-c", "%g", ENGINE_SOCKET),
        "QGDISCOVERY_API_KEY": key,
        "QGDISCOVERY_MAX_SANDBOXES": "2",
        "QGDISCOVERY_REPLICAS": "2",
        "QGDISCOVERY_SANDBOX_IMAGE": engine.run(
            sys.executable, "-m", "qgdiscovery.workspace.image"
        ),
    }
    with engine.running_stack(
        server_image, router_image, "compose.docker.yaml", **settings
    ) as stack:
        assert len(stack.replicas) == 2
        assert engine.request(stack.url + "/splits")[0] == 401
        assert "ok    workspace" in engine.smoke(stack.url, tmp_path, "--workspace", key=key)
        # A call's ID must reach the client while the call runs, or it could not be resumed.
        headers = {"X-API-Key": key, "X-Session-ID": "streaming"}
        async with aiohttp.ClientSession(stack.url, headers=headers, raise_for_status=True) as http:
            await http.post("/create", json={"split": "test", "index": 0})
            call = {"name": "bash", "input": {"command": "sleep 20"}}
            async with http.post("/call", json=call) as reply:
                first = await reply.content.readany()
            assert first.startswith(b"event: task_id") and b"event: end" not in first
            await http.post("/delete")
