"""What the deployment check asks of every server. A check returns details for the report."""

from collections import Counter
from typing import Any

from openreward.api.environments.client import AsyncEnvironment

from qgdiscovery.certificate import Certificate, split_milestones
from qgdiscovery.harness.smoke_episodes import CheckFailed, Example, expect
from qgdiscovery.registry import Registry
from qgdiscovery.tools import BASH_CALLS, PROBES, TOOLS

_MILESTONE_REWARDS = (0.2, 0.3, 0.5)


async def splits(environment: AsyncEnvironment, registry: Registry) -> dict[str, Any]:
    """Each shipped task is listed once, in its own split. The server may have packs besides."""
    listed = {
        split: [task.task_spec for task in await environment.list_tasks(split)]
        for split in await environment.list_splits()
    }
    for task_id, count in Counter(
        spec["id"] for specs in listed.values() for spec in specs
    ).items():
        expect(f"the number of tasks named {task_id}", count, 1)
    for split, tasks in registry.splits.items():
        specs = {spec["id"]: spec for spec in listed.get(split, [])}
        for task in tasks:
            if task.id not in specs:
                raise CheckFailed(f"the {split} split lacks {task.id}")
            expect(f"the spec of {task.id}", specs[task.id], task.spec())
    return {split: len(specs) for split, specs in listed.items()}


async def tools(environment: AsyncEnvironment) -> dict[str, Any]:
    schemas = {tool.name: tool.input_schema for tool in await environment.list_tools(None)}
    if odd := sorted(schemas.keys() ^ TOOLS.keys()):
        raise CheckFailed(f"missing or unknown tools: {', '.join(odd)}")
    for name, tool in TOOLS.items():
        expect(f"the schema of {name}", schemas[name], tool.schema())
    return {"names": list(schemas)}


async def rewards(example: Example) -> dict[str, Any]:
    """A solution earns 1, by its workflow's own steps and only once. A mistake earns nothing."""
    task, solution = example.task, example.solution.as_json()
    async with example.episode() as script:
        prompt = "".join(getattr(block, "text", "") for block in await script.session.get_prompt())
        if task.parameters_text not in prompt:
            raise CheckFailed(f"the prompt of {task.id} lacks the task's parameters")
        await script.call("inspect_problem", {}, "ok")
        if task.workflow == "staged":
            for step, part in enumerate(split_milestones(example.solution.rows), 1):
                milestone = {"step": step, "rows": Certificate(rows=part).as_json()["rows"]}
                earns = _MILESTONE_REWARDS[step - 1]
                await script.call("submit_milestone", milestone, "accepted", earns)
                await script.call("submit_milestone", milestone, "rejected")
        elif task.workflow == "search":
            await script.call("check_candidate", solution, "ok")
            await script.call("submit_candidate", solution, "accepted", 1)
            await script.call("submit_candidate", solution, "accepted")
        balance = 1 if task.workflow == "binary" else 0
        await script.call("submit_certificate", solution, "accepted", balance, finished=True)
        await script.call("submit_certificate", solution, "refused", finished=True)
    async with example.episode() as wrong:
        await wrong.call("submit_certificate", example.mistake.as_json(), "rejected", finished=True)
    async with example.episode() as empty:
        await empty.call("submit_certificate", {}, "unresolved", finished=True)
    mode = script.metadata["reward_mode"]
    return {"task": task.id, "increments": script.rewards, "reward_mode": mode}


async def budgets(example: Example) -> dict[str, Any]:
    """Probes are counted and then refused, and the final submission is still paid."""
    async with example.episode() as script:
        await script.call("inspect_problem", {}, "ok")
        expect("the budget of bash calls", script.metadata["bash_calls_left"], BASH_CALLS)
        for used in range(PROBES):
            expect(
                f"probes_left after {used} probes", script.metadata["probes_left"], PROBES - used
            )
            await script.call("submit_certificate", {"rows": [["1/0"]]}, "invalid")
        await script.call(example.task.problem.probes[0], {}, "refused")
        solution = example.solution.as_json()
        await script.call("submit_certificate", solution, "accepted", 1, finished=True)
    return {"probes": PROBES, "bash_calls": BASH_CALLS}
