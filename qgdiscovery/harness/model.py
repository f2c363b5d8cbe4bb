"""The model endpoint, and whose fault each of its failures is."""

import json
import re

import httpx2
import msgspec
import openai

from qgdiscovery.errors import InputError
from qgdiscovery.harness.conversations import BadReply, Conversation, Reply
from qgdiscovery.harness.credentials import Keys

_CONNECT_SECONDS = 10.0
#: Servers share no error code for this, so it takes their wording.
_CONTEXT_FULL = re.compile(
    r"context[ _](length|size|window)|maximum model length|max_model_len|prompt is too long",
    re.IGNORECASE,
)
_REFUSALS = (400, 403, 404, 405, 422, 501)
_HINTS = {
    400: "\nIf it does not take a reasoning effort, add --reasoning-effort omit.",
    404: "\nCheck --model, and that --model-url ends in /v1. With no /responses, add --api chat.",
}
#: Refusals of one prompt, which say nothing about the next.
_FILTERED = ("invalid_prompt", "content_filter", "content_policy_violation")


class ContextFull(Exception):
    """The conversation no longer fits the model's context."""


class Model:
    """Raises InputError for a failure that every episode would meet, and BadReply for the rest."""

    def __init__(self, url: str, keys: Keys, retries: int, timeout: float) -> None:
        self._url = url
        self._keys = keys
        self._has_replied = False
        # The client insists on a key, even for a server that does not.
        key = keys.model or "none"
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=key,
            # Else a key in the shell's OPENAI_CUSTOM_HEADERS would be sent in its place.
            default_headers={"Authorization": f"Bearer {key}"},
            max_retries=retries,
            timeout=openai.Timeout(timeout, connect=_CONNECT_SECONDS),
        )

    async def close(self) -> None:
        await self._client.close()

    async def check_reachable(self) -> None:
        """Find out now, not after a round of retries. Any answer at all will do."""
        once = self._client.with_options(max_retries=0, timeout=_CONNECT_SECONDS)
        try:
            await once.get("/models", cast_to=bytes)
        except openai.APIError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                cause = self._keys.describe(error.__cause__)
                raise InputError(f"cannot reach the model at {self._url}: {cause}") from None

    async def reply(self, conversation: Conversation) -> Reply:
        try:
            data = await self._client.post(
                conversation.path, body=conversation.request(), cast_to=bytes
            )
        except openai.APIStatusError as error:
            raise self._blame(error) from None
        except openai.APIError as error:
            raise BadReply(self._keys.describe(error)) from None
        try:
            # The round trip undoes JSON's escapes, behind which a key or a lone surrogate may be.
            body = json.loads(self._keys.hide(json.dumps(json.loads(data), ensure_ascii=False)))
            if isinstance(body, dict) and body.get("error"):
                cause = self._keys.describe(BadReply(body["error"]))
                raise ContextFull(cause) if _CONTEXT_FULL.search(cause) else BadReply(cause)
            reply = conversation.read(body)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise BadReply(f"unreadable reply: {self._keys.describe(error)}") from None
        self._has_replied = True
        return reply

    def _blame(self, error: openai.APIStatusError) -> Exception:
        status, cause = error.status_code, self._keys.describe(error)
        if error.response.text and not isinstance(error.body, dict):
            cause += f" - {self._keys.describe(BadReply(error.response.text))}"
        if status == 413 or (status != 429 and _CONTEXT_FULL.search(error.response.text)):
            return ContextFull(cause)
        # Once one request has worked, the model's name and the settings are known to be good.
        misdirected = status in _REFUSALS and error.code not in _FILTERED and not self._has_replied
        if misdirected or status in (401, 402) or error.code == "insufficient_quota":
            hint = _HINTS.get(status, "")
            return InputError(f"the model at {self._url} refused the request: {cause}{hint}")
        return BadReply(cause)
