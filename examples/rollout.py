"""A plain rollout loop: the OpenReward SDK, and any model behind Chat Completions.

    python examples/rollout.py MODEL [COUNT]

Both clients take their addresses and keys from environment variables: see docs/training.md.
"""

import asyncio
import json
import sys

from openai import AsyncOpenAI
from openreward import AsyncOpenReward
from openreward.api.errors import ToolCallError

MAX_TURNS = 50


async def rollout(environment, task, client, model):
    """An episode's score, or None if the infrastructure failed and it should be dropped."""
    score = 0.0
    async with environment.session(task=task) as session:
        tools = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.input_schema,
                },
            }
            for tool in await session.list_tools()
        ]
        [prompt] = await session.get_prompt()
        messages = [{"role": "user", "content": prompt.text}]
        for _ in range(MAX_TURNS):
            reply = await client.chat.completions.create(
                model=model, messages=messages, tools=tools
            )
            [choice] = reply.choices
            if choice.finish_reason == "length" or not choice.message.tool_calls:
                break
            messages.append(choice.message)
            for call in choice.message.tool_calls:
                try:
                    arguments = json.loads(call.function.arguments)
                    result = await session.call_tool(call.function.name, arguments)
                except (ValueError, ToolCallError) as error:
                    # Some servers refuse a history that holds arguments which are not JSON.
                    call.function.arguments = "{}"
                    text = f"The call was not made: {error}"
                else:
                    if result.metadata.get("faulted"):
                        return None
                    # This is right in either reward mode. With increments, it is their sum.
                    score, text = result.metadata["total_reward"], result.blocks[0].text
                    if result.finished:
                        return score
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})
    return score


async def main(model, count=4):
    async with AsyncOpenReward().environments as environments, AsyncOpenAI() as client:
        environment = environments.get(name="GeneralReasoning/qg-discovery")
        tasks = (await environment.list_tasks("train"))[: int(count)]
        scores = await asyncio.gather(*(rollout(environment, t, client, model) for t in tasks))
    for task, score in zip(tasks, scores, strict=True):
        print(task.task_spec["id"], score)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    asyncio.run(main(*sys.argv[1:]))
