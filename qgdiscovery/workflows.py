"""The three reward ledgers. A ledger pays what a verdict adds to its total, in rationals."""

from collections.abc import Sequence
from typing import Any, ClassVar

import msgspec
from flint import fmpq

from qgdiscovery.certificate import TextRows
from qgdiscovery.contract import Workflow
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import ZERO
from qgdiscovery.grading import Action, Verdict

_SHOWN_CHARACTERS = 6_000


class Ledger:
    #: The reward rule, as the prompt states it.
    rule: ClassVar[str]
    #: What each mode of `submit_file` stands for, with step 0 and with step 1 to 3.
    _file_actions: ClassVar[dict[str, Action]]
    _file_step_actions: ClassVar[dict[str, Action]] = {}

    def __init__(self) -> None:
        self.total = ZERO
        self.milestones: Sequence[TextRows] = ()

    def record(self, verdict: Verdict) -> fmpq:
        """Enter a verdict, and return what it pays."""
        if verdict.status != "accepted" or verdict.score <= self.total:
            return ZERO
        assert verdict.evidence is not None
        self._keep(verdict.evidence)
        paid, self.total = verdict.score - self.total, verdict.score
        return paid

    def file_action(self, mode: str, step: int) -> Action:
        actions = self._file_step_actions if step else self._file_actions
        if mode not in actions:
            hint = f"use mode {' or '.join(actions)}" if actions else "use step 0"
            raise Flaw(f"mode {mode} with step {step} does not apply to this task; {hint}")
        return actions[mode]

    def progress(self) -> str:
        """What has been accepted so far, for `inspect_problem`."""
        return "Nothing has been accepted."

    def _keep(self, evidence: dict[str, Any]) -> None:
        """Remember what later calls need of a submission that raised the total."""


class BinaryLedger(Ledger):
    rule = "A valid final submission earns 1, and anything else 0."
    _file_actions: ClassVar = {"auto": "final", "check": "check", "final": "final"}


class StagedLedger(Ledger):
    rule = (
        "Milestones 1, 2 and 3 earn 0.2, 0.3 and 0.5, in order. Submit each as its rows alone. "
        "Each is checked against your accepted earlier ones, which cannot be changed. A final "
        "certificate is a header row [n1, n2, n3] of the milestones' row counts, then all their "
        "rows in order; the header counts toward the row limit, and parts already accepted must "
        "be equal to what was accepted. It earns the unpaid balance if all three parts are valid, "
        "and otherwise nothing more. What you have earned is kept however the episode ends."
    )
    _file_actions: ClassVar = {"auto": "final", "final": "final"}
    _file_step_actions: ClassVar = {"auto": "milestone", "accept": "milestone"}

    def progress(self) -> str:
        lines = [
            f"Accepted milestone {step}: {_show(rows, _SHOWN_CHARACTERS // 2)}"
            for step, rows in enumerate(self.milestones, 1)
        ]
        return "\n".join(lines) or super().progress()

    def _keep(self, evidence: dict[str, Any]) -> None:
        if evidence["action"] == "milestone":
            rows = [list(row) for row in evidence["certificate"]["rows"]]
            self.milestones = (*self.milestones, rows)


class SearchLedger(Ledger):
    rule = (
        "A submitted candidate, the final submission too, earns what its score adds to your best "
        "accepted score, so the episode earns your best score, at most 1. Scores are rounded down "
        "to multiples of 2^-20. What you have earned is kept however the episode ends."
    )
    _file_actions: ClassVar = {
        "auto": "accept",
        "check": "check",
        "accept": "accept",
        "final": "final",
    }
    _best = ""

    def progress(self) -> str:
        if not self._best:
            return super().progress()
        return f"Best candidate, with score {float(self.total):.6g}: {self._best}"

    def _keep(self, evidence: dict[str, Any]) -> None:
        filled = {key: value for key, value in evidence["certificate"].items() if value}
        self._best = _show(filled, _SHOWN_CHARACTERS)


LEDGERS: dict[Workflow, type[Ledger]] = {
    "binary": BinaryLedger,
    "staged": StagedLedger,
    "search": SearchLedger,
}


def _show(value: object, limit: int) -> str:
    text = msgspec.json.encode(value).decode()
    return text if len(text) <= limit else f"{text[:limit]}... [cut at {limit:,} characters]"
