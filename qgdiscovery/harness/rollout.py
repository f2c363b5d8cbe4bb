"""One episode: a model and an environment session, turn by turn."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aiohttp import ClientResponseError
from openreward.api.environments.client import AsyncEnvironment, AsyncSession
from openreward.api.environments.types import Task, TextBlock

from qgdiscovery import strict_json
from qgdiscovery.errors import Flaw, InputError, quote
from qgdiscovery.harness.conversations import DIALECTS, BadReply, Conversation, Reply
from qgdiscovery.harness.credentials import Keys
from qgdiscovery.harness.model import ContextFull, Model
from qgdiscovery.harness.records import Call, Ending, Settings, ToolInfo, Transcript
from qgdiscovery.tools import PROBES

#: The tools that would start a sandbox.
WORKSPACE_TOOLS = ("bash", "read", "write", "submit_file")
NO_WORKSPACE = (
    f"\n\nThere is no workspace in this episode, so do not use {', '.join(WORKSPACE_TOOLS)}. "
    "Give each certificate as the arguments of a tool."
)
REMINDER = (
    "Only tool calls are graded. Call a tool, or end the episode with submit_certificate. "
    "Another reply with no call ends the episode."
)

#: Just under what the server takes in one request.
_ARGUMENT_BYTES = 1_000_000
_KEPT_CHARACTERS = 2_000


@dataclass(frozen=True)
class Player:
    settings: Settings
    tools: Sequence[ToolInfo]
    model: Model
    environment: AsyncEnvironment
    keys: Keys

    async def play(self, task: Task, sample: int) -> Transcript:
        """A failure is a transcript that ends in a fault, unless it is an InputError."""
        record = Transcript(str(task.task_spec["id"]), sample, "fault")
        began = time.monotonic()
        try:
            async with self.environment.session(task=task) as session:
                record.ending = await self._converse(session, record)
        except InputError:
            raise
        except ContextFull as error:
            record.ending, record.detail = "cut_off", f"the context is full: {error}"
        except BadReply as error:
            record.detail = f"model: {self.keys.describe(error)}"
        except Exception as error:
            # The SDK's errors have no common base.
            record.detail = f"environment: {type(error).__name__}: {self.keys.describe(error)}"
        record.seconds = round(time.monotonic() - began, 3)
        return record

    async def _converse(self, session: AsyncSession, record: Transcript) -> Ending:
        record.prompt = self._text(await session.get_prompt())
        if self.settings.workspace_mode == "disabled":
            record.prompt += NO_WORKSPACE
        conversation = DIALECTS[self.settings.api](self.settings, self.tools, record.prompt)
        while record.steps < self.settings.max_steps:
            reply = await self.model.reply(conversation)
            reminded = bool(record.turns and record.turns[-1].reminder)
            record.turns.append(reply.turn)
            record.steps += 1
            record.input_tokens += reply.input_tokens
            record.output_tokens += reply.output_tokens
            if ending := await self._act(session, conversation, reply, record):
                return ending
            if not reply.turn.calls:
                if reminded or record.complete:
                    return "no_call"
                reply.turn.reminder = REMINDER
                conversation.say(REMINDER)
        return "step_limit"

    async def _act(
        self, session: AsyncSession, conversation: Conversation, reply: Reply, record: Transcript
    ) -> Ending | None:
        """Make a reply's calls, in order, until one ends the episode."""
        calls = reply.turn.calls
        parsed = [_parse(call) for call in calls]
        # Some servers call a reply complete although it ran into the limit.
        spent = reply.output_tokens >= self.settings.max_output_tokens
        if reply.cut_off or (spent and all(arguments is None for arguments in parsed)):
            record.detail = f"the reply was cut off: {reply.cut_off or 'max_output_tokens'}"
            return "cut_off"
        for index, (call, arguments) in enumerate(zip(calls, parsed, strict=True)):
            if arguments is None:
                conversation.blank_arguments(index)
            elif all(call.name != tool.name for tool in self.tools):
                call.result = _refusal(f"There is no tool {quote(call.name)}")
            elif ending := await self._call(session, call, arguments, record):
                return ending
            conversation.answer(call)
        return None

    async def _call(
        self, session: AsyncSession, call: Call, arguments: dict[str, Any], record: Transcript
    ) -> Ending | None:
        try:
            output = await session.call_tool(call.name, arguments)
        except (ClientResponseError, RecursionError) as error:
            if isinstance(error, ClientResponseError) and error.status not in (400, 413, 422):
                raise
            call.result = _refusal("The arguments are too large or nested too deeply")
            return None
        metadata: Any = output.metadata
        call.status, call.result = metadata["status"], self._text(output.blocks)
        call.evidence = metadata.get("evidence")
        call.evidence_sha256 = metadata.get("evidence_sha256", "")
        record.reward, record.complete = float(metadata["total_reward"]), metadata["complete"]
        record.probes = PROBES - metadata["probes_left"]
        if metadata.get("timed_out"):
            return "time_limit"
        if metadata.get("faulted") or (output.finished and call.status == "refused"):
            record.detail = f"environment: {call.result.splitlines()[0]}"
            return "fault"
        return "submitted" if output.finished else None

    def _text(self, blocks: Sequence[object]) -> str:
        return self.keys.hide("\n".join(b.text for b in blocks if isinstance(b, TextBlock)))


def _parse(call: Call) -> dict[str, Any] | None:
    """A call's arguments. If they cannot be sent, the call gets its answer here."""
    try:
        arguments = strict_json.loads(call.arguments.encode())
        if not isinstance(arguments, dict):
            raise Flaw(f"they must be a JSON object, not {quote(arguments)}")
        if len(json.dumps(arguments)) > _ARGUMENT_BYTES:
            raise Flaw(f"they are over the limit of {_ARGUMENT_BYTES:,} bytes")
    except (Flaw, RecursionError) as flaw:
        call.result = _refusal(f"Bad arguments: {flaw}")
        if len(call.arguments) > _KEPT_CHARACTERS:
            size = len(call.arguments)
            call.arguments = f"{call.arguments[:_KEPT_CHARACTERS]}... [{size:,} characters in all]"
        return None
    return arguments


def _refusal(cause: str) -> str:
    return f"[invalid] {cause}. The call was not made, and cost nothing."
