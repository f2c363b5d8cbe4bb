"""An episode: the 13 tools, the budgets and the clock. This is also the in-process API."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, Self, get_args

from msgspec import Struct

from qgdiscovery import computing
from qgdiscovery.certificate import FILE_BYTES
from qgdiscovery.contract import VERIFIER_VERSION
from qgdiscovery.defaults import TIME_LIMIT, RewardMode
from qgdiscovery.errors import Flaw, InputError, quote
from qgdiscovery.exact.numbers import parse_integer
from qgdiscovery.grading import Status, Submission, Verdict, grade, grade_if_quick
from qgdiscovery.prompt import prompt
from qgdiscovery.task import Task
from qgdiscovery.tools import BASH_CALLS, FILE_MODES, PROBES, TOOLS, Tool
from qgdiscovery.workflows import LEDGERS
from qgdiscovery.workspace.base import Backend, NoShell, Workspace, WorkspaceFault
from qgdiscovery.workspace.disabled import DisabledBackend

REWARD_MODES = get_args(RewardMode)
EndReason = Literal["submitted", "time_limit", "closed"]
Grader = Callable[[Task, Submission], Awaitable[Verdict]]

_ENDINGS = {
    "submitted": "the final submission was made",
    "time_limit": "its time ran out",
    "closed": "it was closed",
}
_WORKSPACE_TOOLS = {"read": computing.read, "write": computing.write, "bash": computing.bash}

_log = logging.getLogger(__name__)


class Result(Struct, frozen=True):
    text: str
    reward: float
    finished: bool
    metadata: dict[str, Any]

    @property
    def status(self) -> Status:
        status: Status = self.metadata["status"]
        return status


#: A result now, or the work that leads to one.
_Step = Result | Awaitable[Result]


class Episode:
    """One attempt at one task. Calls take effect one at a time, in the order made.

    `backend` is a started workspace back end; without one, `bash` is refused. `grader` takes
    the verdicts that may be slow; without one they are worked out in the calling thread.
    """

    def __init__(
        self,
        task: Task,
        *,
        backend: Backend | None = None,
        reward_mode: RewardMode = "increments",
        time_limit: float = TIME_LIMIT,
        api_key: str = "",
        grader: Grader | None = None,
    ) -> None:
        if reward_mode not in REWARD_MODES:
            raise InputError(
                f"reward_mode must be {' or '.join(REWARD_MODES)}; it is {quote(reward_mode)}"
            )
        self.task = task
        self.reward_mode = reward_mode
        self.probes_left = PROBES
        self.bash_calls_left = BASH_CALLS
        self.total_reward = 0.0
        self.faulted = False
        self.end_reason: EndReason | None = None
        self.started = time.monotonic()
        #: How many calls are running or waiting their turn.
        self.pending = 0
        self._ledger = LEDGERS[task.workflow]()
        self._backend = backend or DisabledBackend()
        self._has_shell = self._backend.has_shell(api_key)
        self._time_limit = time_limit
        self._api_key = api_key
        self._grader = grader
        self._grading = False
        self._workspace: Workspace | None = None
        self._last_call: asyncio.Task[Result] | None = None
        self._freeing: asyncio.Task[None] | None = None

    @property
    def prompt(self) -> str:
        return prompt(self.task, self._has_shell, self._time_limit)

    @property
    def finished(self) -> bool:
        return self.end_reason is not None

    @property
    def complete(self) -> bool:
        return self.total_reward == 1

    async def apply(self, tool: str, arguments: Mapping[str, Any] | None = None) -> Result:
        """Call a tool. A mistake in the call is an ordinary result, never an exception."""
        outcome = self.dispatch(tool, {} if arguments is None else arguments)
        return outcome if isinstance(outcome, Result) else await asyncio.shield(outcome)

    def dispatch(self, tool: str, arguments: object) -> "Result | asyncio.Task[Result]":
        """As `apply`, for a server: the result if it is ready at once, else its running task."""
        step = None if self.pending else self._step(tool, arguments)
        if isinstance(step, Result):
            return step
        self.pending += 1
        self._last_call = asyncio.create_task(self._in_turn(self._last_call, step, tool, arguments))
        return self._last_call

    def check_clock(self) -> None:
        """End the episode if its time is up. A verdict already under way is still paid."""
        if time.monotonic() - self.started > self._time_limit and not self._grading:
            self._end("time_limit")

    async def close(self) -> None:
        """End the episode, if it is still going, and free its workspace."""
        self._end("closed")
        if self._freeing:
            await asyncio.shield(self._freeing)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _in_turn(
        self, previous: asyncio.Task[Result] | None, step: _Step | None, tool: str, given: object
    ) -> Result:
        try:
            if previous:
                await asyncio.wait([previous])
            step = step or self._step(tool, given)
            return step if isinstance(step, Result) else await step
        except Exception as error:
            return self._fault(error)
        finally:
            self.pending -= 1
            if not self.pending:
                self._last_call = None

    def _step(self, name: str, arguments: object) -> _Step:
        self.check_clock()
        if self.end_reason:
            return self._too_late()
        tool = TOOLS.get(name) if isinstance(name, str) else None
        if tool is None:
            return self._result("invalid", f"There is no tool {quote(name)}.")
        try:
            if tool.action:
                return self._submit(tool, arguments)
            if name == "submit_file":
                return self._submit_file(tool, arguments)
            given = tool.given(arguments)
            return self._compute(name, given) if name in _WORKSPACE_TOOLS else self._inspect()
        except Flaw as flaw:
            return self._result("invalid", str(flaw))
        except Exception as error:
            return self._fault(error)

    def _inspect(self) -> Result:
        text = f"Parameters: {self.task.parameters_text}\n{self._ledger.progress()}"
        return self._result("ok", text)

    async def _compute(self, name: str, given: dict[str, Any]) -> Result:
        if name == "bash" and not self.bash_calls_left:
            return self._result("refused", "No bash calls are left.")
        status: Status
        try:
            status, text = "ok", await _WORKSPACE_TOOLS[name](self._open_workspace(), given)
        except Flaw as flaw:
            status, text = "invalid", str(flaw)
        except NoShell:
            status, text = "refused", "bash is not available in this episode."
        if self.end_reason:
            return self._too_late()
        if name == "bash" and status == "ok":
            self.bash_calls_left -= 1
        return self._result(status, text)

    def _submit(self, tool: Tool, arguments: object) -> _Step:
        assert tool.action
        if tool.action != "final":
            if not self.probes_left:
                return self._out_of_probes()
            if tool.name not in self.task.problem.probes:
                usable = ", ".join(self.task.problem.probes)
                text = f"{tool.name} does not apply to this task, whose probes are {usable}."
                return self._settle(Verdict("inapplicable", text))
        try:
            given = tool.given(arguments)
            step = parse_integer(given.pop("step"), "step", 1, 3) if "step" in given else 0
        except Flaw as flaw:
            return self._settle(Verdict("invalid", str(flaw)))
        return self._grade(Submission(tool.action, given, step, self._ledger.milestones))

    async def _submit_file(self, tool: Tool, arguments: object) -> Result:
        try:
            given = tool.given(arguments)
            mode, step = (
                given.get("mode", "auto"),
                parse_integer(given.get("step", 0), "step", 0, 3),
            )
            if mode not in FILE_MODES:
                raise Flaw(f"mode must be one of {', '.join(FILE_MODES)}; it is {quote(mode)}")
            action = self._ledger.file_action(mode, step)
            if action != "final" and not self.probes_left:
                return self._out_of_probes()
            path = computing.path_argument(given)
            data = await self._open_workspace().read(path, FILE_BYTES + 1)
        except Flaw as flaw:
            return self._settle(Verdict("invalid", str(flaw)))
        outcome = self._grade(Submission(action, data, step, self._ledger.milestones))
        return outcome if isinstance(outcome, Result) else await outcome

    def _grade(self, submission: Submission) -> _Step:
        verdict = (grade_if_quick if self._grader else grade)(self.task, submission)
        if verdict is None:
            self._grading = True
            return self._grade_elsewhere(submission)
        return self._settle(verdict, submission.action == "final")

    async def _grade_elsewhere(self, submission: Submission) -> Result:
        assert self._grader
        try:
            verdict = await self._grader(self.task, submission)
        finally:
            self._grading = False
        return self._settle(verdict, submission.action == "final")

    def _settle(self, verdict: Verdict, final: bool = False) -> Result:
        """The one place where a probe is charged or a reward is paid."""
        if self.end_reason:
            return self._too_late()
        if final and verdict.status != "invalid":
            self._end("submitted")
        elif self.probes_left:
            self.probes_left -= 1
        paid = float(self._ledger.record(verdict))
        if paid:
            self.total_reward = float(self._ledger.total)
        result = self._result(verdict.status, verdict.message, paid)
        if verdict.evidence:
            result.metadata["evidence"] = verdict.evidence
            result.metadata["evidence_sha256"] = verdict.evidence_sha256
        return result

    def _open_workspace(self) -> Workspace:
        if self.end_reason:
            raise Flaw("the episode is over")
        if self._workspace is None:
            files = {"problem.json": self.task.parameters_text.encode() + b"\n"}
            self._workspace = self._backend.open(files, self._api_key)
        return self._workspace

    def _end(self, reason: EndReason) -> None:
        if self.end_reason is None:
            self.end_reason = reason
            if self._workspace:
                self._freeing = asyncio.create_task(self._workspace.close())

    def _out_of_probes(self) -> Result:
        return self._result("refused", "No probes are left. The final submission is still open.")

    def _too_late(self) -> Result:
        return self._result("refused", "Nothing was done.")

    def _fault(self, error: Exception) -> Result:
        if self.end_reason:
            return self._too_late()
        self.faulted = True
        trace = None if isinstance(error, WorkspaceFault) else error
        _log.error("fault in task %s: %s", self.task.id, error, exc_info=trace)
        part = "environment" if trace else "sandbox"
        return self._result(
            "fault", f"The {part} failed, through no fault of yours. It cost nothing."
        )

    def _result(self, status: Status, text: str, paid: float = 0.0) -> Result:
        total = self.total_reward
        if self.end_reason:
            state = f"The episode is over: {_ENDINGS[self.end_reason]}. Stop; call no more tools."
        else:
            state = f"Probes left: {self.probes_left}."
            if self._has_shell:
                state += f" Bash calls left: {self.bash_calls_left}."
            if total == 1:
                state += " The task is complete: end the episode with submit_certificate."
        earned = f"Earned {paid:.6g} now and {total:.6g} in all." if total else "Earned 0 so far."
        metadata = {
            "status": status,
            "probes_left": self.probes_left,
            "bash_calls_left": self.bash_calls_left,
            "total_reward": total,
            "complete": total == 1,
            "reward_mode": self.reward_mode,
            "verifier_version": VERIFIER_VERSION,
            "novelty": "not_evaluated",
        }
        if self.faulted:
            metadata["faulted"] = True
        if self.end_reason == "time_limit":
            metadata["timed_out"] = True
        reward = total if self.reward_mode == "cumulative" else paid
        return Result(f"[{status}] {text}\n{earned} {state}", reward, self.finished, metadata)
