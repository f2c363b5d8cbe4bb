"""Long calls and broken connections: a call runs once, and still gets its result."""

import asyncio
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import pytest

from qgdiscovery.harness.client import connect
from tests.core.examples import CANDIDATES
from tests.server.raw import RawSession, events, spec
from tests.staged_example import rows


@asynccontextmanager
async def cutting_proxy(url, keep):
    """Breaks the connection of the first call, after passing on `keep(its reply so far)`."""
    cuts = []

    async def relay(reader, writer):
        upstream, to_server = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        doomed = False

        async def forward():
            nonlocal doomed
            while data := await reader.read(2**16):
                doomed = doomed or (data.startswith(b"POST /call") and not cuts)
                to_server.write(data)
            to_server.close()

        forwarding = asyncio.create_task(forward())
        held = b""
        with suppress(ConnectionError):
            while data := await upstream.read(2**16):
                held += data if doomed else b""
                if not doomed:
                    writer.write(data)
                elif b"event: task_id" in held:
                    cuts.append(held)
                    writer.write(keep(held))
                    await asyncio.sleep(0.1)
                    break
        forwarding.cancel()
        writer.close()
        to_server.close()

    proxy = await asyncio.start_server(relay, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
    finally:
        proxy.close()
    assert len(cuts) == 1


def up_to_the_result(reply):
    return reply.partition(b"event: end")[0]


async def test_a_call_of_forty_seconds_runs_once(environment):
    async with environment.session(spec("sums")) as session:
        result = await session.call_tool("bash", {"command": "40"})
    assert "run 1 of 40" in result.blocks[0].text
    assert result.metadata["bash_calls_left"] == 99


@pytest.mark.parametrize("keep", [up_to_the_result, lambda reply: b""], ids=["id", "nothing"])
async def test_a_running_call_whose_connection_drops_runs_once(server, keep):
    async with (
        cutting_proxy(server.url, keep) as url,
        connect(url) as environment,
        environment.session(spec("sums")) as session,
    ):
        first = await session.call_tool("bash", {"command": "2"})
        second = await session.call_tool("bash", {"command": "0"})
    assert "run 1 of 2" in first.blocks[0].text
    assert "run 2 of 0" in second.blocks[0].text
    assert second.metadata["bash_calls_left"] == 98


async def test_a_reward_whose_reply_is_cut_is_replayed(server):
    async with (
        cutting_proxy(server.url, up_to_the_result) as url,
        connect(url) as environment,
        environment.session(spec("star")) as session,
    ):
        result = await session.call_tool("submit_candidate", CANDIDATES[7])
    assert (result.reward, result.metadata["probes_left"]) == (1, 23)


async def test_after_a_cancelled_call_each_reply_is_its_own(environment):
    async with environment.session(spec("sums")) as session:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(session.call_tool("bash", {"command": "1.5"}), 0.7)
        assert "run 2 of 0" in (await session.call_tool("bash", {"command": "0"})).blocks[0].text
        assert (
            "run 3 of 1.5" in (await session.call_tool("bash", {"command": "1.5"})).blocks[0].text
        )


def test_a_resumed_call_is_not_replayed_to_a_later_repeat(server):
    session = RawSession(server.url, "slow")
    call = {"name": "submit_milestone", "input": {"step": 1, "rows": rows(1)}}
    first = session.post("/call", json=call, stream=True)
    chunks = first.iter_content(None)
    resumed = session.post(
        "/call", json=call | {"task_id": events(next(chunks).decode())[0][1]}, stream=True
    )
    first.close()
    assert '"reward":0.2' in resumed.text
    assert session.call(*call.values())["reward"] == 0


def test_a_result_is_replayed_only_in_its_own_session(server):
    mine, other = RawSession(server.url, "star"), RawSession(server.url, "star")
    call = {"name": "submit_candidate", "input": CANDIDATES[7]}
    first = mine.post("/call", json=call).text
    again = call | {"task_id": events(first)[0][1]}
    assert mine.post("/call", json=again).text == first
    assert events(other.post("/call", json=again).text) == [("error", "unknown task_id")]
    assert other.call("inspect_problem", {})["metadata"]["total_reward"] == 0
