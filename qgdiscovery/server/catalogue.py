"""The routes that need no session, in FastAPI.

They mirror the SDK's. Importing the SDK would alone take longer than the server may take to start.
"""

import os
from importlib.metadata import version
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST

from qgdiscovery.defaults import ENVIRONMENT
from qgdiscovery.registry import SPLITS, Registry
from qgdiscovery.server import wire
from qgdiscovery.server.telemetry import Telemetry
from qgdiscovery.task import Task
from qgdiscovery.tools import TOOLS

TOOL_LIST = wire.encode(
    {
        "tools": [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema()}
            for tool in TOOLS.values()
        ],
        "terminal_tool": None,
        "supports_score_group": False,
        "message_block_types": ["text", "image", "reasoning", "tool_call", "tool_result"],
    }
)


class _Split(msgspec.Struct, forbid_unknown_fields=True):
    split: str


class _Index(_Split):
    index: int


class _Range(_Split):
    start: int | None = None
    stop: int | None = None


def split_tasks(registry: Registry, split: str) -> list[Task]:
    if split not in registry.splits:
        raise wire.Refusal(400, f"Invalid split; the splits are {', '.join(registry.splits)}")
    return registry.splits[split]


def task_at(registry: Registry, split: str, index: int) -> Task:
    tasks = split_tasks(registry, split)
    if not -len(tasks) <= index < len(tasks):
        raise wire.Refusal(400, f"Invalid index; the split has {len(tasks)} tasks")
    return tasks[index]


def add_catalogue(app: FastAPI, registry: Registry, telemetry: Telemetry) -> None:
    """The application has already read each body, within its limit, into the scope."""

    def listing(tasks: list[Task]) -> Response:
        return _json({"tasks": [task.spec() for task in tasks], "env_name": ENVIRONMENT})

    @app.get("/health")
    async def health() -> Response:
        return _json({"status": "ok"})

    @app.get("/version")
    async def sdk_version() -> Response:
        build = os.getenv("OPENREWARD_BUILD_SHA")
        return _json({"version": version("openreward"), "build_sha": build})

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(telemetry.render(), media_type=CONTENT_TYPE_LATEST)

    @app.get("/list_environments")
    async def environments() -> Response:
        return _json([ENVIRONMENT])

    @app.get("/v1/environments/{owner}/{name}/required-secrets")
    async def required_secrets() -> Response:
        return _json({"secrets": []})

    @app.get("/tools")
    async def tools() -> Response:
        return _json(msgspec.Raw(TOOL_LIST))

    @app.get("/splits")
    async def splits() -> Response:
        kinds = {name: name if name in SPLITS else "validation" for name in registry.splits}
        return _json([{"name": name, "type": kind} for name, kind in kinds.items()])

    @app.post("/tasks")
    async def tasks(request: Request) -> Response:
        return listing(split_tasks(registry, wire.parse(request.scope["body"], _Split).split))

    @app.post("/task_range")
    async def task_range(request: Request) -> Response:
        asked = wire.parse(request.scope["body"], _Range)
        return listing(split_tasks(registry, asked.split)[asked.start : asked.stop])

    @app.post("/num_tasks")
    async def num_tasks(request: Request) -> Response:
        asked = wire.parse(request.scope["body"], _Split)
        return _json({"num_tasks": len(split_tasks(registry, asked.split))})

    @app.post("/task")
    async def task(request: Request) -> Response:
        asked = wire.parse(request.scope["body"], _Index)
        spec = task_at(registry, asked.split, asked.index).spec()
        return _json({"task": spec, "env_name": ENVIRONMENT})


def _json(value: Any) -> Response:
    return Response(wire.encode(value), media_type="application/json")
