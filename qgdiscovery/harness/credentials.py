"""The two keys, and the addresses that they go to. Nothing here changes `os.environ`."""

import io
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values

from qgdiscovery.errors import InputError, file_errors

OPENAI_URL = "https://api.openai.com/v1"
MODEL_KEY = "OPENAI_API_KEY"
PLATFORM_KEY = "OPENREWARD_API_KEY"

#: A key this short is a placeholder, such as "local", which may well be a word of a transcript.
_PLACEHOLDER_LENGTH = 8


@dataclass(frozen=True)
class Keys:
    model: str = field(default="", repr=False)
    platform: str = field(default="", repr=False)

    def hide(self, text: str) -> str:
        """Text from a server, with neither key in it, that can be written as UTF-8."""
        for key in sorted((self.model, self.platform), key=len, reverse=True):
            if len(key) > _PLACEHOLDER_LENGTH:
                text = text.replace(key, "[key]")
        return text.encode(errors="replace").decode()

    def describe(self, error: BaseException) -> str:
        """An error as one short line that is safe for a log and for a terminal."""
        text = self.hide(str(error) or type(error).__name__)[:600]
        return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def model_access(agent_env: Path | None, url: str | None) -> tuple[str, str]:
    """The model endpoint and its key. An option beats the file, and the file the shell."""
    values = _variables(agent_env, MODEL_KEY)
    url = check_url(url or values.get("OPENAI_BASE_URL") or OPENAI_URL, "the model's URL")
    key = _key(values, MODEL_KEY)
    if url == OPENAI_URL and not key:
        raise InputError(f"set {MODEL_KEY}, or give --agent-env FILE or --model-url URL")
    return url, key


def platform_access(platform_env: Path | None, url: str | None, local: bool) -> tuple[str, str]:
    """Where the environment is ("hosted", "local" or a URL), and its key."""
    if local and url:
        raise InputError("give --local or --base-url, not both")
    values = _variables(platform_env, PLATFORM_KEY)
    key = _key(values, PLATFORM_KEY)
    if local:
        return "local", key
    if url := url or values.get("OPENREWARD_SESSION_URL"):
        return check_url(url, "the environment's URL"), key
    if not key:
        raise InputError(
            f"the hosted environment needs {PLATFORM_KEY}: set it, or give --platform-env FILE, "
            "--base-url URL or --local"
        )
    return "hosted", key


def check_url(url: str, name: str) -> str:
    """The URL goes in the log, so it must not carry a secret. Nor is it echoed in an error."""
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or " " in url:
        raise InputError(f"{name} must be like http://127.0.0.1:8080")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(f"{name} must have no user, password or query; put a key in an env file")
    return url.rstrip("/")


def _variables(path: Path | None, needed: str) -> dict[str, str]:
    if path is None:
        return dict(os.environ)
    try:
        with file_errors(path):
            text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 (UTF-16?); save it as UTF-8") from None
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    if not values.get(needed):
        raise InputError(f"{path} does not set {needed}")
    return dict(os.environ) | {name: value for name, value in values.items() if value}


def _key(values: dict[str, str], name: str) -> str:
    key = values.get(name, "").strip()
    if not re.fullmatch("[!-~]*", key):
        raise InputError(f"{name} has a space, or a character that is not printable ASCII")
    return key
