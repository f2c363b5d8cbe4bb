"""The environment as an Inspect task.

    inspect eval examples/inspect_task.py --model PROVIDER/MODEL --limit 20

The SDK takes the server's address from environment variables: see docs/training.md.
"""

from inspect_ai import Task, task
from inspect_openreward import openreward_dataset, openreward_scorer, openreward_solver
from openreward import OpenReward


@task
def qg_discovery(split="test"):
    with OpenReward() as client:
        environment = client.environments.get("GeneralReasoning/qg-discovery")
        dataset = openreward_dataset(environment, split)
    for sample in dataset:
        spec = sample.metadata["openreward_task"].task_spec
        # The scorer reads only the last reward, so that must be the running total.
        spec["reward_mode"] = "cumulative"
        sample.id = spec["id"]
    return Task(
        dataset=dataset,
        solver=openreward_solver(environment),
        scorer=openreward_scorer(),
        message_limit=100,
    )
