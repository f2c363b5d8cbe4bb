"""A run: many episodes at once, each logged as it ends."""

import asyncio
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from openreward.api.environments.client import AsyncEnvironment
from openreward.api.environments.types import AuthenticationError, Task

from qgdiscovery import __version__
from qgdiscovery.errors import InputError
from qgdiscovery.harness.client import connect
from qgdiscovery.harness.credentials import MODEL_KEY, Keys
from qgdiscovery.harness.local import local_server
from qgdiscovery.harness.model import Model
from qgdiscovery.harness.records import Header, Settings, TaskInfo, ToolInfo, Transcript
from qgdiscovery.harness.rollout import WORKSPACE_TOOLS, Player
from qgdiscovery.harness.run_log import Key, Run, Writer, open_run
from qgdiscovery.harness.selection import Selection

#: A run stops after this many episodes in a row with a fault, or with no room for a first reply.
MAX_FAILURES_IN_A_ROW = 10


@dataclass(frozen=True)
class Plan:
    settings: Settings
    selection: Selection
    keys: Keys
    output: Path
    packs: Sequence[Path]
    concurrency: int
    retries: int
    timeout: float


#: Told of the run when it is open, and again with each episode that ends.
Watcher = Callable[[Run, Transcript | None], None]


async def evaluate(plan: Plan, watch: Watcher) -> Run:
    """Play every episode of the plan that its log has not scored."""
    settings = plan.settings
    async with AsyncExitStack() as stack:
        model = Model(settings.model_url, plan.keys, plan.retries, plan.timeout)
        stack.push_async_callback(model.close)
        await model.check_reachable()
        url = None if settings.environment == "hosted" else settings.environment
        if url == "local":
            options = ["--workspace", settings.workspace_mode, *(f"--pack={p}" for p in plan.packs)]
            url = stack.enter_context(local_server(*options, env={MODEL_KEY: ""})).url
        environment = await stack.enter_async_context(connect(url, plan.keys.platform))
        tasks, tools = await _catalogue(environment, plan)
        header = Header(
            version=__version__,
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=settings,
            tasks=plan.selection.apply(list(tasks)),
            tools=tools,
        )
        writer = stack.enter_context(open_run(plan.output, header))
        watch(writer.run, None)
        player = Player(settings, tools, model, environment, plan.keys)
        by_id = {info.id: task for info, task in tasks.items()}
        await _play_all(player, by_id, writer, plan.concurrency, watch)
        return writer.run


async def _catalogue(
    environment: AsyncEnvironment, plan: Plan
) -> tuple[dict[TaskInfo, Task], list[ToolInfo]]:
    withheld = WORKSPACE_TOOLS if plan.settings.workspace_mode == "disabled" else ()
    try:
        tasks = {
            msgspec.convert({**task.task_spec, "split": split}, TaskInfo): task
            for split in await environment.list_splits()
            for task in await environment.list_tasks(split)
        }
        tools = msgspec.convert(await environment.list_tools("openai"), list[ToolInfo])
    except Exception as error:
        # The SDK's errors have no common base.
        bad_key = isinstance(error, AuthenticationError)
        cause = (
            "it refused the OpenReward API key; set OPENREWARD_API_KEY to its key"
            if bad_key
            else plan.keys.describe(error)
        )
        raise InputError(
            f"cannot list the tasks of the environment ({plan.settings.environment}): {cause}"
        ) from None
    return tasks, [tool for tool in tools if tool.name not in withheld]


async def _play_all(
    player: Player, tasks: Mapping[str, Task], writer: Writer, concurrency: int, watch: Watcher
) -> None:
    waiting, folder = _waiting(writer.run), writer.run.path.parent
    failures = 0

    async def work() -> None:
        nonlocal failures
        for task_id, sample in waiting:
            transcript = await player.play(tasks[task_id], sample)
            writer.append(transcript)
            watch(writer.run, transcript)
            failures = 0 if transcript.scored and transcript.steps else failures + 1
            if failures >= MAX_FAILURES_IN_A_ROW:
                raise InputError(
                    f"stopped after {failures} failures in a row; --output {folder} resumes. "
                    f"The last was: {transcript.detail}"
                )

    workers = [asyncio.create_task(work()) for _ in range(min(concurrency, writer.run.planned))]
    try:
        done, _ = await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
    finally:
        # The SDK swallows a cancellation that comes as a session closes, so end the queue too.
        waiting.close()
        for worker in workers:
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
    for worker in done:
        worker.result()


def _waiting(run: Run) -> Generator[Key, None, None]:
    """One sample of every task before a second of any, so that part of a run is a fair sample.

    Earlier faults come last: if they recur, they do not hold up the rest.
    """
    faulted = [outcome.key for outcome in run.in_order() if not outcome.scored]
    for sample in range(run.header.settings.samples):
        for task in run.header.tasks:
            if (task.id, sample) not in run.outcomes:
                yield task.id, sample
    yield from faulted
