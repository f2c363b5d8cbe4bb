"""The figures of a run. The task, not the episode, is the unit of every estimate."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean

from msgspec import Struct

from qgdiscovery.harness.records import ENDINGS, FORMAT, Ending, Outcome, Settings
from qgdiscovery.harness.run_log import Run

_Z = NormalDist().inv_cdf(0.975)


class Estimate(Struct, frozen=True):
    mean: float
    low: float
    high: float


class Group(Struct, frozen=True):
    """The episodes of a family and a level, where None is all. Faults count only in `endings`."""

    family: str | None
    level: int | None
    tasks: int
    episodes: int
    reward: Estimate | None
    complete: Estimate | None
    pass_at: dict[int, float]
    probes: float | None
    input_tokens: float | None
    output_tokens: float | None
    endings: dict[Ending, int]


class Summary(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    settings: Settings
    planned: int
    overall: Group
    groups: list[Group]


def estimate(task_means: Sequence[float]) -> Estimate:
    """A 95% Wilson interval with one trial for each task, however many samples it had.

    A value in [0, 1] with mean p has a variance of at most p(1 - p), which is what the interval
    takes. So it allows for partial rewards, and for any dependence among one task's samples.
    """
    mean, share = fmean(task_means), _Z**2 / len(task_means)
    centre = (mean + share / 2) / (1 + share)
    radius = sqrt(share * mean * (1 - mean) + share**2 / 4) / (1 + share)
    low, high = max(0.0, centre - radius), min(1.0, centre + radius)
    return Estimate(mean, min(low, mean), max(high, mean))


def pass_at(k: int, samples: int, solved: int) -> float:
    """The share of the ways to choose k of a task's samples that hold a solved one."""
    return 1 - comb(samples - solved, k) / comb(samples, k)


def summarize(run: Run) -> Summary:
    tasks = {task.id: task for task in run.header.tasks}
    members: defaultdict[tuple[str | None, int | None], list[Outcome]] = defaultdict(list)
    for outcome in run.in_order():
        task = tasks[outcome.task_id]
        for key in ((task.family, task.level), (task.family, None), (None, task.level)):
            members[key].append(outcome)
    samples = run.header.settings.samples
    ks = sorted({samples} | {2**power for power in range(samples.bit_length())})
    order = sorted(members, key=lambda key: (key[0] is None, key[0] or "", key[1] or 0))
    return Summary(
        settings=run.header.settings,
        planned=run.planned,
        overall=_group(None, None, run.in_order(), ks),
        groups=[_group(*key, members[key], ks) for key in order],
    )


def _group(
    family: str | None, level: int | None, outcomes: Sequence[Outcome], ks: Sequence[int]
) -> Group:
    scored = [outcome for outcome in outcomes if outcome.scored]
    by_task: defaultdict[str, list[Outcome]] = defaultdict(list)
    for outcome in scored:
        by_task[outcome.task_id].append(outcome)
    rewards = [fmean(each.reward for each in tried) for tried in by_task.values()]
    counts = [(len(tried), sum(each.complete for each in tried)) for tried in by_task.values()]
    passes = {k: [pass_at(k, n, solved) for n, solved in counts if n >= k] for k in ks}
    endings = Counter(outcome.ending for outcome in outcomes)
    return Group(
        family,
        level,
        len(by_task),
        len(scored),
        estimate(rewards) if scored else None,
        estimate([solved / n for n, solved in counts]) if scored else None,
        {k: fmean(values) for k, values in passes.items() if values},
        fmean(each.probes for each in scored) if scored else None,
        fmean(each.input_tokens for each in scored) if scored else None,
        fmean(each.output_tokens for each in scored) if scored else None,
        {ending: endings[ending] for ending in ENDINGS},
    )
