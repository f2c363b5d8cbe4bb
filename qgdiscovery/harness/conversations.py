"""One conversation with a model, in either of the two OpenAI dialects.

What the model said goes back to it unchanged, so encrypted reasoning and the like survive. The
exception is arguments that are not a JSON object, over which servers refuse a whole request.
"""

import json
from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec import Struct, convert
from msgspec.structs import asdict

from qgdiscovery.harness.records import Api, Call, Settings, ToolInfo, Turn

Json = dict[str, Any]


class BadReply(Exception):
    """The endpoint answered, but not with a reply from the model."""


class Reply(Struct):
    turn: Turn
    #: Why the reply was cut off, if it was.
    cut_off: str
    input_tokens: int
    output_tokens: int


class Conversation:
    path: ClassVar[str]

    def __init__(self, settings: Settings, tools: Sequence[ToolInfo], prompt: str) -> None:
        self._settings = settings
        self._tools = tools
        self._history: list[Json] = []
        #: For each call of the last reply, the object in the history that holds its arguments.
        self._holders: list[Json] = []
        self.say(prompt)

    def say(self, text: str) -> None:
        self._history.append({"role": "user", "content": text})

    def request(self) -> Json:
        common = {
            "model": self._settings.model,
            "temperature": self._settings.temperature,
            "parallel_tool_calls": False,
        }
        return _filled(common | self._fields())

    def read(self, body: object) -> Reply:
        """Add a reply to the history. Raises BadReply or msgspec.ValidationError."""
        raise NotImplementedError

    def blank_arguments(self, index: int) -> None:
        self._holders[index]["arguments"] = "{}"

    def answer(self, call: Call) -> None:
        raise NotImplementedError

    def _fields(self) -> Json:
        raise NotImplementedError

    def _call(self, call_id: str, name: str, holder: Json) -> Call:
        """Some servers send the arguments as an object, or none for a tool that takes none."""
        given = holder.get("arguments") or "{}"
        holder["arguments"] = given if isinstance(given, str) else json.dumps(given)
        self._holders.append(holder)
        return Call(call_id, name, holder["arguments"])


class _Part(Struct):
    text: str = ""
    refusal: str = ""


class _Item(Struct):
    type: str
    status: str | None = None
    content: list[_Part] | str | None = None
    summary: list[_Part] | None = None
    call_id: str = ""
    name: str = ""


class _Usage(Struct):
    input_tokens: int | None = None
    output_tokens: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Response(Struct):
    output: list[Json]
    status: str | None = None
    incomplete_details: dict[str, Any] | None = None
    usage: _Usage | None = None


class Responses(Conversation):
    path = "/responses"

    def _fields(self) -> Json:
        effort = self._settings.reasoning_effort
        return {
            "input": self._history,
            "tools": [
                {"type": "function", **asdict(tool), "strict": False} for tool in self._tools
            ],
            "max_output_tokens": self._settings.max_output_tokens,
            "reasoning": effort and {"effort": effort},
            "store": False,
        }

    def read(self, body: object) -> Reply:
        response = convert(body, _Response)
        if response.status not in (None, "completed", "incomplete"):
            raise BadReply(f"the response's status is {response.status}")
        turn, cut_off = Turn(), response.status == "incomplete"
        self._holders = []
        for raw in response.output:
            item = convert(raw, _Item)
            cut_off |= item.status == "incomplete"
            if item.type == "message":
                turn.text += _text(item.content)
            elif item.type == "reasoning":
                turn.reasoning += _text(item.content or item.summary)
            elif item.type == "function_call":
                turn.calls.append(self._call(item.call_id, item.name, raw))
        self._history += response.output
        cause = str((response.incomplete_details or {}).get("reason") or "incomplete")
        usage = response.usage or _Usage()
        return Reply(turn, cause * cut_off, usage.input_tokens or 0, usage.output_tokens or 0)

    def answer(self, call: Call) -> None:
        output = {"type": "function_call_output", "call_id": call.id, "output": call.result}
        self._history.append(output)


class _Function(Struct):
    name: str | None = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct):
    content: list[_Part] | str | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: Json
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class Chat(Conversation):
    path = "/chat/completions"

    def _fields(self) -> Json:
        return {
            "messages": self._history,
            "tools": [chat_tool(tool) for tool in self._tools],
            "max_completion_tokens": self._settings.max_output_tokens,
            "reasoning_effort": self._settings.reasoning_effort,
        }

    def read(self, body: object) -> Reply:
        completion = convert(body, _Completion)
        if not completion.choices or completion.choices[0].finish_reason in ("error", "abort"):
            raise BadReply("the completion has no finished choice")
        choice = completion.choices[0]
        message = convert(choice.message, _Message)
        turn = Turn(
            _text(message.content or message.refusal),
            message.reasoning_content or message.reasoning or "",
        )
        self._holders = []
        for index, call in enumerate(message.tool_calls or ()):
            raw = choice.message["tool_calls"][index]
            raw["id"] = call.id or f"call_{len(self._history)}_{index}"
            turn.calls.append(self._call(raw["id"], call.function.name or "", raw["function"]))
        self._history.append({"role": "assistant", "content": ""} | _filled(choice.message))
        cut_off = choice.finish_reason in ("length", "model_length", "content_filter")
        usage = completion.usage or _Usage()
        cause = str(choice.finish_reason) * cut_off
        return Reply(turn, cause, usage.prompt_tokens or 0, usage.completion_tokens or 0)

    def answer(self, call: Call) -> None:
        self._history.append(chat_result(call))


DIALECTS: dict[Api, type[Conversation]] = {"responses": Responses, "chat": Chat}


def chat_tool(tool: ToolInfo) -> Json:
    return {"type": "function", "function": asdict(tool)}


def chat_result(call: Call) -> Json:
    return {"role": "tool", "tool_call_id": call.id, "content": call.result}


def _filled(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None and value != []}


def _text(content: list[_Part] | str | None) -> str:
    if isinstance(content, list):
        return "\n".join(part.text or part.refusal for part in content)
    return content or ""
