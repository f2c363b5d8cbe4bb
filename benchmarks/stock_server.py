"""The baseline: the SDK's server, with its own defaults, on an environment that does nothing."""

import socket
import sys

from openreward.environments import Environment, JSONObject, Server, TextBlock, ToolOutput, tool
from pydantic import BaseModel

COMMAND = (sys.executable, "-m", "benchmarks.stock_server")


class Empty(BaseModel):
    pass


class Idle(Environment):
    @classmethod
    def list_splits(cls) -> list[str]:
        return ["test"]

    @classmethod
    async def list_tasks(cls, split: str) -> list[JSONObject]:
        return [{"id": "idle"}]

    async def setup(self) -> None:
        """A hook that is not async would cost the baseline a trip to a thread."""

    async def teardown(self) -> None:
        """As for `setup`."""

    async def get_prompt(self) -> list[TextBlock]:
        return [TextBlock(text="Do nothing.")]

    @tool
    async def nothing(self, params: Empty) -> ToolOutput:
        """Do nothing."""
        return ToolOutput(blocks=[TextBlock(text="ok")], metadata={"status": "ok"}, reward=0.0)


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    print(f"http://127.0.0.1:{port}", flush=True)
    sys.stdout = sys.stderr
    Server([Idle]).run(host="127.0.0.1", port=port)
