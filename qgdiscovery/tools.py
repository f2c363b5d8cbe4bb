"""The 13 tools as clients see them, and the budgets.

Some trainers drop everything in a schema but names and types, so each description gives the
shape in prose too. The schemas set no `maxItems`: llama.cpp unrolls it into a grammar that it then
finds too large. Each task states and enforces its own limits.
"""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from qgdiscovery import certificate
from qgdiscovery.errors import Flaw, quote
from qgdiscovery.grading import Action
from qgdiscovery.workspace.base import COMMAND_SECONDS, FOLDER

PROBES = 24
BASH_CALLS = 100
FILE_MODES = ("auto", "check", "accept", "final")

_NUMBER = {"type": "string"}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "mapping": {
        "type": "array",
        "items": {"type": "string"},
        "description": 'A contraction map: a list of strings of 0 and 1, like ["00", "01"].',
    },
    "edges": {
        "type": "array",
        "items": {
            "type": "object",
            "properties": {"u": {"type": "integer"}, "v": {"type": "integer"}, "weight": _NUMBER},
            "required": ["u", "v", "weight"],
        },
        "description": 'A list of edges, each an object like {"u": 0, "v": 4, "weight": "3/2"}.',
    },
    "bulk_vertices": {"type": "integer", "description": "How many bulk vertices the graph has."},
    "rows": {
        "type": "array",
        "items": {"type": "array", "items": _NUMBER},
        "description": 'A list of rows, each a list of rational strings, like [["1", "-1/3"]].',
    },
    "step": {"type": "integer", "description": "The milestone: 1, 2 or 3. In submit_file, or 0."},
    "path": {"type": "string", "description": f"A file's path, relative to {FOLDER}."},
    "offset": {"type": "integer", "description": "How many lines to skip. The default is 0."},
    "limit": {"type": "integer", "description": "The most lines to return. The default is all."},
    "content": {"type": "string", "description": "The whole text of the file."},
    "command": {"type": "string", "description": "A bash command or script."},
    "mode": {
        "type": "string",
        "enum": list(FILE_MODES),
        "default": "auto",
        "description": 'What to do with the file. (choices: ["auto", "check", "accept", "final"])',
    },
}


class Tool(Struct, frozen=True):
    name: str
    description: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    #: What the grader does with the arguments, for a tool that goes straight to it.
    action: Action | None = None

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {name: _ARGUMENTS[name] for name in self.required + self.optional},
            "required": list(self.required),
        }

    def given(self, arguments: object) -> dict[str, Any]:
        """The arguments that are not null. Raises Flaw for an unknown or missing one."""
        if not isinstance(arguments, dict | Mapping):
            raise Flaw(f"the arguments must be a JSON object; they are {quote(arguments)}")
        given = {}
        for name, value in arguments.items():
            if name not in self.required and name not in self.optional:
                takes = ", ".join(self.required + self.optional) or "no arguments"
                raise Flaw(f"unknown argument {quote(name)}; {self.name} takes {takes}")
            if value is not None:
                given[name] = value
        for name in self.required:
            if name not in given:
                raise Flaw(f"{self.name} needs the argument {name}")
        return given


_TABLE = (
    Tool(
        "inspect_problem",
        "Show the parameters, your accepted milestones or best candidate, and the budgets. Free.",
    ),
    Tool("read", "Read a text file in the workspace. Free.", ("path",), ("offset", "limit")),
    Tool(
        "write",
        f"Write a text file of up to {certificate.FILE_BYTES:,} bytes in the workspace. Free.",
        ("path", "content"),
    ),
    Tool(
        "bash",
        f"Run a command for up to {COMMAND_SECONDS:g} s in a fresh shell in {FOLDER}, with no "
        f"network. Files persist. Python has SymPy, NumPy and SciPy. Uses 1 of {BASH_CALLS} calls.",
        ("command",),
    ),
    Tool(
        "evaluate_graph",
        "Entropy tasks: your graph's entropies, with the slack or the differences. Uses a probe.",
        ("edges",),
        ("bulk_vertices",),
        "evaluate",
    ),
    Tool(
        "check_contraction",
        "Entropy inequalities: say whether a contraction map is valid, or name the first broken "
        "condition. Uses a probe and pays nothing.",
        ("mapping",),
        action="check",
    ),
    Tool(
        "check_calculation",
        "Single calculations: say whether the rows are valid, or name the first failed check. "
        "Uses a probe and pays nothing.",
        ("rows",),
        action="check",
    ),
    Tool(
        "analyze_matrix",
        "Staged and search tasks: the exact rank of your own matrix over the rationals and, where "
        "they apply, its determinant, characteristic polynomial and inertia. Uses a probe.",
        ("rows",),
        action="analyze",
    ),
    Tool(
        "submit_milestone",
        "Staged tasks: submit the rows of the next milestone, paid if valid. Uses a probe.",
        ("step", "rows"),
        action="milestone",
    ),
    Tool(
        "check_candidate",
        "Search tasks: score a candidate. Uses a probe; pays and records nothing.",
        optional=certificate.FIELDS,
        action="check",
    ),
    Tool(
        "submit_candidate",
        "Search tasks: score a candidate, and be paid what it adds to your best. Uses a probe.",
        optional=certificate.FIELDS,
        action="accept",
    ),
    Tool(
        "submit_file",
        "Submit a workspace file that holds a certificate as a JSON object, at the cost of the "
        "tool that it stands for. Mode check is a diagnostic, accept submits a candidate or (with "
        "step 1 to 3) a milestone, and final is the final submission. Mode auto is accept in a "
        "search task or with step 1 to 3, and final otherwise.",
        ("path",),
        ("mode", "step"),
    ),
    Tool(
        "submit_certificate",
        "Make the one final submission. If it is well formed the episode ends, right or wrong. "
        "Leave out the fields that the task does not use; with none, it means unresolved.",
        optional=certificate.FIELDS,
        action="final",
    ),
)
TOOLS = {tool.name: tool for tool in _TABLE}


def text_argument(value: object, name: str) -> bytes:
    """A string argument as UTF-8, within the size of a file."""
    if not isinstance(value, str):
        raise Flaw(f"{name} must be a string; it is {quote(value)}")
    try:
        data = value.encode()
    except UnicodeEncodeError as error:
        raise Flaw(f"{name} has a lone surrogate at character {error.start}") from None
    if len(data) > certificate.FILE_BYTES:
        raise Flaw(f"{name} has {len(data):,} bytes; the limit is {certificate.FILE_BYTES:,}")
    return data
