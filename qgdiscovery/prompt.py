"""The prompt: a family's statement, and the rules that every task shares."""

from functools import lru_cache

from qgdiscovery.certificate import FILE_BYTES
from qgdiscovery.defaults import TIME_LIMIT
from qgdiscovery.task import Task
from qgdiscovery.tools import BASH_CALLS, PROBES
from qgdiscovery.workflows import LEDGERS
from qgdiscovery.workspace.base import COMMAND_SECONDS

_FILE_USE = {
    "binary": "as the final submission. With mode check it is only checked",
    "staged": (
        'with step 1, 2 or 3 as that milestone ({"rows": [...]}, with no header), and with step 0 '
        'as the final submission ({"rows": [[n1, n2, n3], ...]})'
    ),
    "search": (
        "as a candidate. With mode check it is only scored, and with mode final it is the final "
        "submission"
    ),
}


@lru_cache(maxsize=2048)
def prompt(task: Task, shell: bool = True, time_limit: float = TIME_LIMIT) -> str:
    problem, limits = task.problem, task.limits
    size = (
        f" There may be up to {limits.rows} rows of up to {limits.entries} entries, with no "
        "padding; rows and entries count from 0."
        if "rows" in problem.uses
        else ""
    )
    matrix = (
        " analyze_matrix gives the rank and other exact facts about a matrix of your own."
        if "analyze_matrix" in problem.probes
        else ""
    )
    computing = (
        f"bash: {BASH_CALLS} calls of up to {COMMAND_SECONDS:g} s each, in a sandbox with 1 CPU, "
        "2 GB, no network, and Python with SymPy, NumPy and SciPy. Files persist between calls; "
        "background jobs do not."
        if shell
        else "bash is not available in this episode."
    )
    return f"""\
{problem.statement().strip()}

## Parameters
These are also in the workspace file problem.json.
{task.parameters_text}

## Certificate format
A certificate is a JSON object. This task uses {", ".join(problem.uses)}; leave out any other \
field.{size} Write each rational number exactly, as a string: "2", "-1/3" or "0.25", with no \
exponent or expression. A numerator or denominator may have up to {limits.digits} digits (a \
decimal with k places, not counting trailing zeros, has the denominator 10^k). A certificate file \
holds that JSON object alone, in up to {FILE_BYTES:,} bytes.

## Reward
{LEDGERS[task.workflow].rule}

## Tools and budgets
- Free: inspect_problem, read, write.
- {computing}
- {PROBES} probes in all, one for each call of: {", ".join(problem.probes)}. Any other checking \
tool does not apply here, and wastes a probe.{matrix}
- submit_certificate is the one final submission. It needs no probe, and ends the episode, right \
or wrong. A malformed one costs a probe instead, if one is left, and the episode goes on. An empty \
one ends the episode as unresolved.
- submit_file submits a certificate file {_FILE_USE[task.workflow]}. It costs what that submission \
or check costs.
- The episode ends after {time_limit:,g} s. Only what you submit through the tools is graded."""
