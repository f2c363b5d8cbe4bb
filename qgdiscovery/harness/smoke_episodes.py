"""Scripted episodes for the deployment check, in which every reply is known beforehand."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace
from openreward.api.environments.client import AsyncEnvironment, AsyncSession
from openreward.api.environments.types import Task as ListedTask
from openreward.api.environments.types import TextBlock

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import VERIFIER_VERSION
from qgdiscovery.defaults import ENVIRONMENT
from qgdiscovery.grading import Status, Submission, evidence_hash, grade
from qgdiscovery.registry import Registry
from qgdiscovery.task import Task
from qgdiscovery.workflows import LEDGERS


class CheckFailed(Exception):
    """The server did not do what this version does."""


def expect(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        raise CheckFailed(f"{what} is {found!r:.200}, not {wanted!r:.200}")


def quick_tasks(registry: Registry) -> list[Task]:
    """A task of each workflow that has any, chosen for a reference that is quick to find."""

    def effort(task: Task) -> tuple[bool, int, int]:
        # Outside the entropy inequalities, the workbench's solvers work symbolically.
        symbolic = task.catalog in ("foundation", "studies") and task.family != "entropy_inequality"
        return symbolic, task.level, len(task.parameters)

    groups = ([task for task in registry if task.workflow == workflow] for workflow in LEDGERS)
    return [min(tasks, key=effort) for tasks in groups if tasks]


class Script:
    """One open episode. Each call states the status and the reward that it must get."""

    def __init__(self, session: AsyncSession, task: Task) -> None:
        self.session = session
        self.rewards: list[float] = []
        self._task = task
        #: Of the latest reply.
        self.metadata: dict[str, Any] = {}

    async def call(
        self,
        tool: str,
        arguments: dict[str, Any],
        status: Status,
        earns: float = 0.0,
        finished: bool = False,
    ) -> str:
        """The text of the reply."""
        output = await self.session.call_tool(tool, arguments)
        text = "".join(block.text for block in output.blocks if isinstance(block, TextBlock))
        self.metadata = metadata = dict(output.metadata or {})
        self.rewards.append(earns)
        where = f"{self._task.id}, call {len(self.rewards)} ({tool})"
        if metadata.get("status") != status:
            raise CheckFailed(f"{where}: the status is not {status}: {text}")
        total = sum(self.rewards)
        due = total if metadata.get("reward_mode") == "cumulative" else earns
        amounts = ("reward", output.reward, due), ("total", metadata.get("total_reward"), total)
        for name, found, wanted in amounts:
            if not (isinstance(found, int | float) and math.isclose(found, wanted, rel_tol=1e-12)):
                raise CheckFailed(f"{where}: the {name} is {found}, not {wanted:g}")
        expect(f"{where}: finished", output.finished, finished)
        expect(f"{where}: the verifier", metadata.get("verifier_version"), VERIFIER_VERSION)
        if status in ("accepted", "rejected"):
            digest = evidence_hash(self.metadata.get("evidence", {}))
            expect(f"{where}: the hash of the evidence", metadata.get("evidence_sha256"), digest)
        return text


@dataclass(frozen=True)
class Example:
    """A task on a server, with a right answer and a wrong one."""

    environment: AsyncEnvironment
    task: Task
    solution: Certificate

    @cached_property
    def mistake(self) -> Certificate:
        """A well-formed certificate that is worth nothing."""
        return next(
            altered
            for altered in _alterations(self.solution)
            if grade(self.task, Submission("final", altered.as_json())).status == "rejected"
        )

    @asynccontextmanager
    async def episode(self) -> AsyncIterator[Script]:
        environment = self.environment
        listed = ListedTask(
            environment.server, ENVIRONMENT, self.task.spec(), environment.namespace
        )
        async with environment.session(listed) as session:
            yield Script(session, self.task)


def _alterations(solution: Certificate) -> Iterator[Certificate]:
    """The solution with one entry changed, and then with all of them."""
    rows = solution.rows
    for index, row in reversed(list(enumerate(rows))):
        yield replace(solution, rows=[*rows[:index], [*row[:-1], row[-1] + 1], *rows[index + 1 :]])
    yield replace(
        solution,
        mapping=["0" * len(image) for image in solution.mapping],
        edges=[(u, v, 0 * weight) for u, v, weight in solution.edges],
        rows=[[0 * entry for entry in row] for row in rows],
    )
