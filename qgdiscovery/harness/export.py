"""Solved episodes as chat JSON Lines, for fine-tuning."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import msgspec

from qgdiscovery.errors import InputError
from qgdiscovery.harness.conversations import Json, chat_result, chat_tool
from qgdiscovery.harness.records import NOT_RUN, Outcome, Transcript
from qgdiscovery.harness.run_log import Run


def chat_lines(runs: Sequence[Run], splits: Collection[str], reasoning: bool) -> Iterator[bytes]:
    """Raises InputError, before any line is made, if there would be none."""
    found: Counter[str] = Counter()
    chosen: list[tuple[Run, list[Outcome]]] = []
    for run in runs:
        split = {task.id: task.split for task in run.header.tasks}
        solved = [outcome for outcome in run.in_order() if outcome.scored and outcome.complete]
        found.update(split[outcome.task_id] for outcome in solved)
        chosen.append((run, [outcome for outcome in solved if split[outcome.task_id] in splits]))
    if not any(outcomes for _, outcomes in chosen):
        others = ", ".join(f"{count:,} in {split}" for split, count in sorted(found.items()))
        hint = f"; there are {others}, which --split can choose" if found else ""
        raise InputError(f"no solved episode is in the split {' or '.join(splits)}{hint}")
    return (
        _line(run, transcript, reasoning)
        for run, outcomes in chosen
        for transcript in run.transcripts(outcomes)
    )


def _line(run: Run, transcript: Transcript, reasoning: bool) -> bytes:
    """Calls that never reached the environment changed nothing, and are not worth learning."""
    messages: list[Json] = [{"role": "user", "content": transcript.prompt}]
    for turn in transcript.turns:
        if calls := [call for call in turn.calls if call.status != NOT_RUN]:
            asked = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.name, "arguments": c.arguments},
                }
                for c in calls
            ]
            thought = {"reasoning_content": turn.reasoning} if reasoning and turn.reasoning else {}
            said = {"role": "assistant", "content": turn.text, **thought, "tool_calls": asked}
            messages += [said, *map(chat_result, calls)]
    while messages[-1]["role"] == "tool":
        messages.pop()
    tools = [chat_tool(tool) for tool in run.header.tools]
    return msgspec.json.encode({"messages": messages, "tools": tools}) + b"\n"
