"""The SDK's own server, with an environment of our name and one tool of ours."""

import socket
import sys

import uvicorn
from openreward.environments import Environment, Server, TextBlock, ToolOutput, tool
from pydantic import BaseModel

COMMAND = (sys.executable, "-m", "tests.server.stock_server")


class Nothing(BaseModel, extra="forbid"):
    pass


class Stock(Environment):
    @classmethod
    def name(cls):
        return "qg-discovery"

    @classmethod
    def list_splits(cls):
        return ["train", "validation", "test"]

    @classmethod
    def list_tasks(cls, split):
        return [{"id": "sums"}] * 2

    def get_prompt(self):
        return [TextBlock(text="prompt")]

    @tool
    async def inspect_problem(self, params: Nothing) -> ToolOutput:
        """Look."""
        return ToolOutput(blocks=[TextBlock(text="ok")], metadata={}, reward=0.0)

    @tool
    async def submit_certificate(self, params: Nothing) -> ToolOutput:
        """End."""
        return ToolOutput(blocks=[TextBlock(text="ok")], metadata={}, reward=0.0, finished=True)


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    sys.stdout = sys.stderr
    uvicorn.Server(uvicorn.Config(Server([Stock]).app, access_log=False)).run([listener])
