"""Sandboxes behind a real server, used through the SDK's own client."""

import asyncio
import signal

import aiohttp
import pytest

from qgdiscovery.harness.client import connect
from qgdiscovery.harness.local import local_server
from tests.workspace.support import KEY, LOCAL, Remains, require, until

pytestmark = pytest.mark.timeout(900)

MONOGAMY = {"id": "entropy_02"}
#: A depth-first search for a contraction map, which the agent would write.
SOLVER = """
import json
problem = json.load(open("problem.json"))
left, right = list(problem["lhs"]), list(problem["rhs"])
def point(terms, party):
    return sum(1 << n for n, term in enumerate(terms) if party in term)
fixed = {0: 0} | {point(left, party): point(right, party) for party in "ABC"}
def extend(images):
    x = len(images)
    if x == 1 << len(left):
        return images
    for y in [fixed[x]] if x in fixed else range(1 << len(right)):
        if all((y ^ old).bit_count() <= (x ^ n).bit_count() for n, old in enumerate(images)):
            if found := extend([*images, y]):
                return found
mapping = [format(y, f"0{len(right)}b")[::-1] for y in extend([])]
json.dump({"mapping": mapping}, open("answer.json", "w"))
"""


@pytest.mark.parametrize("name", LOCAL)
async def test_a_client_solves_a_task_with_a_script(name):
    require(name)
    with local_server("--workspace", name) as server:
        assert f"workspace {name}" in server.banner
        async with connect(server.url, KEY) as environment:
            tasks = await environment.list_tasks("train")
            task = next(task for task in tasks if task.task_spec["id"] == MONOGAMY["id"])
            async with environment.session(task=task) as session:
                await session.call_tool("write", {"path": "solve.py", "content": SOLVER})
                ran = await session.call_tool("bash", {"command": "python solve.py"})
                assert "Exit code 0" in ran.blocks[0].text
                result = await session.call_tool("submit_file", {"path": "answer.json"})
    assert (result.reward, result.finished) == (1, True)


class Client:
    """Speaks the wire protocol itself, because the SDK's client never abandons a session."""

    def __init__(self, http, server):
        self.http, self.url = http, server.url

    async def post(self, route, sid, body=None):
        headers = {"X-Session-ID": sid}
        async with self.http.post(self.url + route, json=body, headers=headers) as response:
            assert response.status == 200
            return await response.text()

    async def episode(self, sid, command, abandon):
        await self.post("/create", sid, {"task_spec": MONOGAMY})
        await self.post("/call", sid, {"name": "write", "input": {"path": "a", "content": sid}})
        if command:
            call = {"name": "bash", "input": {"command": f"{command} && cat a"}}
            assert f"Exit code 0.\\n{sid}" in await self.post("/call", sid, call)
        if not abandon:
            await self.post("/delete", sid)

    async def episodes(self, count, one_in):
        async def in_turn(numbers):
            for n in numbers:
                command = "test ! -e used && touch used && { setsid sleep 1000 & }"
                await self.episode(f"episode-{n}", None if n % one_in else command, n % 10 == 0)

        await asyncio.gather(*(in_turn(range(start, count, 4)) for start in range(4)))

    async def busy(self, sid):
        """An episode in the middle of a command, for as long as the server lasts."""
        await self.episode(sid, "true", abandon=True)
        call = {"name": "bash", "input": {"command": "sleep 1000"}}
        return await self.http.post(self.url + "/call", json=call, headers={"X-Session-ID": sid})


@pytest.mark.parametrize(("name", "one_in"), [("docker", 5), ("bubblewrap", 1)])
async def test_nothing_is_left_after_200_episodes_and_a_killed_server(name, one_in, tmp_path):
    """One episode in `one_in` runs a command, since a container costs the engine much CPU."""
    require(name)
    options = ("--workspace", name, "--max-sandboxes", "16", "--idle-timeout", "10")
    every = []
    for ending in (signal.SIGKILL, signal.SIGINT):
        with local_server(*options, env={"TMPDIR": str(tmp_path)}) as server:
            every.append(remains := Remains(server.process.pid))
            async with aiohttp.ClientSession() as http:
                client = Client(http, server)
                await client.episodes(100, one_in)
                # The abandoned episodes idle out, which leaves only the two warm sandboxes.
                await until(lambda remains=remains: remains.sandboxes() == 2)
                calls = [await client.busy(f"busy-{n}") for n in range(2)]
                assert remains.sandboxes() >= 2
                server.process.send_signal(ending)
                await asyncio.to_thread(server.process.wait)
                for call in calls:
                    call.close()
    assert every[1].sandboxes() == 0
    await until(lambda: not any(remains.left() for remains in every))
    assert list(tmp_path.iterdir()) == []
