"""The audit's findings by family and level, and the thresholds that they must meet."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import fmean

import msgspec

from qgdiscovery.authoring.audit.findings import Finding, group_of
from qgdiscovery.authoring.audit.leaks import Prediction, predict
from qgdiscovery.authoring.families import author
from qgdiscovery.registry import WORKBENCH_CATALOGS

MAX_ZERO_EFFORT = 0.05
MIN_P_VALUE = 0.001
SOLVER_AT_LEVEL_1 = 0.9
SOLVER_AT_LEVEL_4 = 0.5


@dataclass(frozen=True)
class Group:
    catalog: str
    family: str
    level: int
    tasks: int
    played: int
    least_reference_reward: float
    mean_reference_bytes: int
    #: The mean reward of each zero-effort policy.
    zero_effort: dict[str, float]
    solver: float | None
    stock_search: float | None

    @property
    def name(self) -> str:
        return f"{self.family}, level {self.level} ({self.catalog})"


@dataclass(frozen=True)
class Report:
    groups: list[Group]
    #: The IDs of tasks that are the same up to symmetry.
    duplicates: list[list[str]]
    predictions: dict[str, Prediction]
    #: Fixed tasks that are declared elementary, and the policies that are paid on each.
    elementary: dict[str, dict[str, float]]
    failures: list[str]

    def as_json(self) -> str:
        return msgspec.json.encode({"passed": not self.failures, **vars(self)}).decode()

    def as_markdown(self) -> str:
        lines = [
            "| family | catalog | level | tasks | played | reference | reference bytes "
            "| best zero-effort policy | its mean | stock search | public solver |",
            "|---" * 11 + "|",
            *map(_row, self.groups),
            "",
            f"Duplicates up to symmetry, within and across splits: {len(self.duplicates)}.",
        ]
        if self.predictions:
            lines += [
                "",
                "| either-or answers of | questions | commoner answer | best feature "
                "| its accuracy | p |",
                "|---" * 6 + "|",
            ]
        for name, found in self.predictions.items():
            lines.append(
                f"| {name} | {found.questions} | {found.majority:.2f} | {found.feature} "
                f"| {found.accuracy:.2f} | {found.p_value:.3f} |"
            )
        if self.elementary:
            lines += ["", "Fixed tasks that a simple construction is paid on, left out above:", ""]
        for task_id, rewards in self.elementary.items():
            lines.append(f"- {task_id}: {max(rewards.values()):g}, by {'; '.join(rewards)}")
        verdict = [f"FAILED: {failure}" for failure in self.failures] or ["Passed."]
        return "\n".join([*lines, "", *verdict])


def summarize(findings: Sequence[Finding]) -> Report:
    """`findings` come in the order of the plan, a group at a time."""
    groups = [_group(list(same)) for _, same in groupby(findings, lambda one: group_of(one.task))]
    by_identity = defaultdict(list)
    for finding in findings:
        by_identity[finding.identity].append(finding.task.id)
    duplicates = [ids for ids in by_identity.values() if len(ids) > 1]
    predictions = _predictions(findings)
    failures = [
        *_task_failures(findings),
        *_group_failures(groups),
        *(f"{' and '.join(ids)} are the same task" for ids in duplicates),
        *(
            f"{found.feature} predicts the answer in {name}"
            for name, found in predictions.items()
            if found.p_value < MIN_P_VALUE
        ),
    ]
    elementary = {
        one.task.id: {name: reward for name, reward in one.rewards.items() if reward}
        for one in findings
        if _is_elementary(one) and any(one.rewards.values())
    }
    return Report(groups, duplicates, predictions, elementary, failures)


def _is_elementary(finding: Finding) -> bool:
    task = finding.task
    fixed = author(task.family).workbench() if task.catalog in WORKBENCH_CATALOGS else ()
    return any(entry.elementary for entry in fixed if entry.id == task.id)


def _completers(finding: Finding) -> list[str]:
    return [name for name, reward in finding.rewards.items() if reward == 1]


def _group(findings: list[Finding]) -> Group:
    played = [one.rewards for one in findings if one.rewards and not _is_elementary(one)]
    names = sorted({name for rewards in played for name in rewards})
    return Group(
        *group_of(findings[0].task),
        tasks=len(findings),
        played=len(played),
        least_reference_reward=min(one.reference_reward for one in findings),
        mean_reference_bytes=round(fmean(one.reference_bytes for one in findings)),
        zero_effort={name: fmean(rewards.get(name, 0) for rewards in played) for name in names},
        solver=_mean(one.solver_reward for one in findings),
        stock_search=_mean(one.stock_search_reward for one in findings),
    )


def _mean(rewards: Iterable[float | None]) -> float | None:
    measured = [reward for reward in rewards if reward is not None]
    return fmean(measured) if measured else None


def _predictions(findings: Sequence[Finding]) -> dict[str, Prediction]:
    questions = defaultdict(list)
    for finding in findings:
        task = finding.task
        number = re.search(r"[0-9a-f]{1,12}$", task.id)
        tail = int(number[0], 16) if number else 0
        surface = {"level": task.level, "ID": tail, "ID parity": tail % 2}
        for answer, sizes in finding.sides:
            questions[f"{task.family} ({task.catalog})"].append((answer, {**sizes, **surface}))
    return {name: predict(asked) for name, asked in questions.items() if len(asked) > 1}


def _task_failures(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        if finding.reference_reward != 1:
            yield f"the reference of {finding.task.id} earns {finding.reference_reward:g}"
        if _completers(finding) and not _is_elementary(finding):
            yield f"{finding.task.id} is completed by {', '.join(_completers(finding))}"


def _group_failures(groups: Sequence[Group]) -> Iterator[str]:
    for group in groups:
        for name, mean in group.zero_effort.items():
            if mean > MAX_ZERO_EFFORT:
                yield f"{name} earns {mean:.3f} on average in {group.name}"
    # A sample is too small to hold to the difficulty targets.
    whole = [group for group in groups if group.catalog == "search" and group.played == group.tasks]
    for family, levels in groupby(whole, lambda group: group.family):
        means = [group.solver for group in levels if group.solver is not None]
        falls = all(easier >= harder for easier, harder in pairwise(means))
        if means and not (
            falls and means[0] >= SOLVER_AT_LEVEL_1 and means[-1] <= SOLVER_AT_LEVEL_4
        ):
            yield (
                f"the public solver's reward in {family} must fall from {SOLVER_AT_LEVEL_1} or "
                f"more to {SOLVER_AT_LEVEL_4} or less"
            )


def _row(group: Group) -> str:
    name, mean = max(group.zero_effort.items(), key=lambda item: item[1], default=("", 0))
    unpaid = f"none of {len(group.zero_effort)} is paid" if group.played else "listed below"
    cells = (
        *(group.family, group.catalog, group.level, group.tasks, group.played),
        f"{group.least_reference_reward:g}",
        f"{group.mean_reference_bytes:,}",
        name if mean else unpaid,
        f"{mean:.4f}",
        *("" if value is None else f"{value:.2f}" for value in (group.stock_search, group.solver)),
    )
    return f"| {' | '.join(map(str, cells))} |"
