"""The deployment check of a real sandbox."""

import json
import re
from typing import Any

from qgdiscovery.harness.smoke_episodes import CheckFailed, Example, Script, expect
from qgdiscovery.tools import BASH_CALLS

# It reads each interface's flags (SIOCGIFFLAGS), and sends nothing anywhere.
_SURVEY = """
import fcntl, json, platform, socket, struct
import numpy, scipy, sympy

def is_up(name):
    with socket.socket(socket.AF_UNIX) as handle:
        return fcntl.ioctl(handle, 0x8913, struct.pack("40s", name.encode()))[16] & 1

versions = {module.__name__: module.__version__ for module in (numpy, scipy, sympy)}
print(json.dumps({
    "versions": {"python": platform.python_version(), **versions},
    "interfaces_up": [name for _, name in socket.if_nameindex() if is_up(name)],
    "problem": json.load(open("problem.json")),
}))
"""


async def check(example: Example) -> dict[str, Any]:
    """The libraries import, no network is up, files last, and bash calls run out."""
    async with example.episode() as script:
        await script.call("write", {"path": "survey.py", "content": _SURVEY}, "ok")
        output = await _bash(script, "python3 survey.py")
        if not (line := re.search(r"^\{.*\}$", output, re.MULTILINE)):
            raise CheckFailed(f"the survey of the sandbox printed no result: {output}")
        survey: dict[str, Any] = json.loads(line[0])
        expect("problem.json", survey.pop("problem"), json.loads(example.task.parameters_text))
        if outside := [name for name in survey["interfaces_up"] if name != "lo"]:
            raise CheckFailed(
                f"the sandbox may have a network: these interfaces are up: {', '.join(outside)}"
            )
        draft = {"path": "draft.json", "content": json.dumps(example.solution.as_json())}
        await script.call("write", draft, "ok")
        await _bash(script, "mv draft.json answer.json")
        for left in range(BASH_CALLS - 2, 0, -1):
            expect("bash_calls_left", script.metadata["bash_calls_left"], left)
            await _bash(script, "true")
        await script.call("bash", {"command": "true"}, "refused")
        await script.call(
            "submit_file", {"path": "answer.json", "mode": "final"}, "accepted", 1, True
        )
    return survey


async def _bash(script: Script, command: str) -> str:
    text = await script.call("bash", {"command": command}, "ok")
    if not text.startswith("[ok] Exit code 0."):
        raise CheckFailed(f"`{command}` failed in the sandbox: {text}")
    return text
