"""A bash call, from the real client through a Docker sandbox, against the docker command.

Episodes start one at a time, so each finds a warm sandbox. In a burst that empties the pool, a
first call waits for a container to start.
"""

import asyncio
import subprocess
import time
from statistics import median

import docker

from benchmarks.table import Ratio, print_table
from qgdiscovery.harness.client import connect
from qgdiscovery.harness.local import local_server
from qgdiscovery.workspace.image import ensure_image

EPISODES = 7
COMMAND = "echo hello"
#: Time for the pool to refill, so that the engine is idle when a baseline is timed.
PAUSE_SECONDS = 1.5


def _docker_ms(*arguments: str) -> float:
    started = time.perf_counter()
    subprocess.run(["docker", *arguments, "bash", "-c", COMMAND], check=True, capture_output=True)
    return 1000 * (time.perf_counter() - started)


async def _calls_ms(url: str) -> list[float]:
    """The times of the first two bash calls of an episode."""
    times = []
    async with connect(url, "benchmark") as environment:
        task = (await environment.list_tasks("test"))[0]
        async with environment.session(task=task) as session:
            for _ in range(2):
                started = time.perf_counter()
                result = await session.call_tool("bash", {"command": COMMAND})
                times.append(1000 * (time.perf_counter() - started))
                assert "Exit code 0.\nhello" in result.blocks[0].text
    return times


def measure() -> list[Ratio]:
    engine = docker.from_env()
    image = ensure_image(engine)
    idle = engine.containers.run(image, ["sleep", "600"], detach=True, auto_remove=True)
    rounds = []
    try:
        with local_server("--workspace", "docker") as server:
            for _ in range(EPISODES):
                ours = asyncio.run(_calls_ms(server.url))
                time.sleep(PAUSE_SECONDS)
                rounds.append(
                    (*ours, _docker_ms("run", "--rm", image), _docker_ms("exec", idle.id))
                )
    finally:
        idle.kill()
    first, later, run, execute = map(median, zip(*rounds, strict=True))
    return [
        Ratio("an episode's first bash call", "docker run", first, run, 2),
        Ratio("a later bash call", "docker exec", later, execute, 2),
    ]


if __name__ == "__main__":
    print_table(measure())
