"""When sandboxes start, wait, are replaced and are freed."""

import asyncio
import time

import pytest

from qgdiscovery.episode import Episode
from qgdiscovery.errors import Flaw
from qgdiscovery.registry import Registry
from qgdiscovery.workspace import stream
from qgdiscovery.workspace.base import COMMAND_SECONDS, CommandResult, WorkspaceFault
from qgdiscovery.workspace.sandbox import SandboxLost
from tests.workspace.support import FILES, KEY, LOCAL, Remains, running, until

pytestmark = pytest.mark.timeout(600)
ALL = [*LOCAL, "openreward"]


async def test_the_real_time_limit_is_30_seconds():
    async def stopped(backend):
        return await backend.open(FILES, KEY).run("sleep 28; echo late; sleep 4; echo too late")

    async with running("docker") as docker, running("bubblewrap") as bubblewrap:
        started = time.monotonic()
        results = await asyncio.gather(stopped(docker), stopped(bubblewrap))
        assert time.monotonic() - started >= COMMAND_SECONDS
    assert results == [CommandResult("late\n", 124, timed_out=True)] * 2


@pytest.mark.parametrize("name", ALL)
async def test_past_the_cap_commands_wait_and_files_do_not(name):
    async with running(name, max_sandboxes=1, command_seconds=2) as backend:
        first, second, third = (backend.open(FILES, KEY) for _ in range(3))
        await first.run("touch first")
        await second.write("note", b"kept")
        assert await second.read("note", 9) == b"kept"
        abandoned = asyncio.create_task(third.run("true"))
        waiting = asyncio.create_task(second.run("ls; cat note"))
        await asyncio.sleep(2.1)
        assert (backend.live, waiting.done(), abandoned.done()) == (1, False, False)
        await third.close()
        with pytest.raises(Flaw, match="closed"):
            await abandoned
        await first.close()
        assert await waiting == CommandResult("note\nproblem.json\nkept", 0)
        await second.close()
        assert (backend.live, backend.users) == (0, set())


@pytest.mark.parametrize("name", ALL)
async def test_closing_frees_a_sandbox_that_is_starting_or_running(name):
    remains = Remains()
    async with running(name, warm=0, max_sandboxes=2) as backend:
        for delay in (0, 0.001, 0.02, 0.2, 1):
            workspace = backend.open(FILES, KEY)
            call = asyncio.create_task(workspace.run("sleep 1000"))
            await asyncio.sleep(delay)
            await asyncio.gather(workspace.close(), workspace.close())
            with pytest.raises(Flaw, match="closed"):
                await call
            assert backend.live == 0
        calls = [asyncio.create_task(backend.open(FILES, KEY).run("sleep 99")) for _ in range(3)]
        await asyncio.sleep(0.5)
        await backend.stop()
        outcomes = await asyncio.gather(*calls, return_exceptions=True)
        assert [type(outcome) for outcome in outcomes] == [Flaw] * 3
        with pytest.raises(WorkspaceFault, match="stopping"):
            await backend.open(FILES, KEY).run("true")
        assert not (backend.platform and backend.platform.sandboxes)
    assert remains.left() == []


@pytest.mark.parametrize("name", ALL)
async def test_a_lost_sandbox_is_replaced_and_that_is_no_fault(name):
    remains = Remains()
    async with running(name, warm=2, max_sandboxes=3) as backend:
        workspace = backend.open(FILES, KEY)
        await workspace.run("touch made")
        for call in (lambda: workspace.run("true"), lambda: workspace.read("made", 1)):
            await asyncio.sleep(1)
            await (backend.platform.evict() if backend.platform else remains.kill())
            try:
                message = (await call()).output
            except Flaw as flaw:
                message = str(flaw)
            assert "was replaced" in message
            assert await workspace.run("ls") == CommandResult("problem.json\n", 0)
            assert backend.live == 1


async def test_a_sandbox_that_stops_answering_is_replaced(monkeypatch):
    remains = Remains()
    monkeypatch.setattr(stream, "GRACE_SECONDS", 4)
    async with running("docker", warm=0, command_seconds=1) as backend:
        workspace = backend.open(FILES, KEY)
        await workspace.write("early", b"")
        await workspace.run("true")
        (container,) = remains.containers()
        container.pause()
        assert "was replaced" in (await workspace.run("true")).output
    assert remains.left() == []


async def test_a_sandbox_that_will_not_start_is_a_fault_that_costs_nothing(monkeypatch):
    def refuse(cleanup):
        raise SandboxLost("no room")

    async with (
        running("bubblewrap", warm=0, max_sandboxes=1) as backend,
        Episode(next(iter(Registry())), backend=backend) as episode,
    ):
        first = backend.open(FILES, KEY)
        await first.run("true")
        await first.close()
        await episode.apply("write", {"path": "note", "content": "kept"})
        with monkeypatch.context() as patch:
            patch.setattr(backend, "_start_process", refuse)
            result = await episode.apply("bash", {"command": "true"})
        assert (result.status, result.metadata["bash_calls_left"], backend.live) == (
            "fault",
            100,
            0,
        )
        assert "kept" in (await episode.apply("bash", {"command": "cat note"})).text


async def test_no_file_written_before_the_first_command_can_spoil_the_start():
    async with running("bubblewrap") as backend:
        workspace = backend.open(FILES, KEY)
        await workspace.write("a/b", b"")
        await workspace.write("d/" * 511 + "f", b"deep")
        await workspace.write("\u00e9" * 127, b"")
        for path in ("a", "a/b/c", "problem.json/x", "\u00e9" * 128, "\U0001f600/" * 511 + "f"):
            with pytest.raises(Flaw, match=r"folder|too long"):
                await workspace.write(path, b"")
        assert backend.live == 0
        assert (await workspace.run("find . -type f | wc -l")).output == "4\n"


async def test_warm_sandboxes_count_toward_the_cap():
    remains = Remains()
    async with running("docker", warm=2, max_sandboxes=3) as backend:
        await until(lambda: len(remains.containers()) == 2)
        for _ in range(2):
            await backend.open(FILES, KEY).run("true")
        await until(lambda: len(remains.containers()) >= 3)
        await asyncio.sleep(1)
        assert (backend.live, len(remains.containers())) == (2, 3)
