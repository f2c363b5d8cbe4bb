"""A staged episode with no server, where the reference solution stands in for a policy.

python examples/in_process.py
"""

import asyncio

from qgdiscovery.authoring.generation import reference
from qgdiscovery.certificate import Certificate, split_milestones
from qgdiscovery.episode import Episode
from qgdiscovery.registry import Registry


def policy(task):
    """Each tool and its arguments. A model would choose them from the prompt and the results."""
    certificate = reference(task)
    for step, rows in enumerate(split_milestones(certificate.rows), 1):
        yield "submit_milestone", {"step": step, "rows": Certificate(rows=rows).as_json()["rows"]}
    yield "submit_certificate", certificate.as_json()


async def main():
    task = next(task for task in Registry().splits["train"] if task.workflow == "staged")
    rewards = []
    async with Episode(task, reward_mode="increments") as episode:
        print(f"{task.id}: a prompt of {len(episode.prompt):,} characters")
        for tool, arguments in policy(task):
            result = await episode.apply(tool, arguments)
            rewards.append(result.reward)
            print(result.text)
    print(f"Rewards: {rewards}. Score: {sum(rewards)}")


if __name__ == "__main__":
    asyncio.run(main())
