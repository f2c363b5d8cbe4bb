from itertools import combinations
from random import Random
from statistics import fmean

import pytest
from msgspec.structs import replace
from scipy.stats import binomtest

from qgdiscovery.harness.records import Outcome
from qgdiscovery.harness.run_log import Run, read_run
from qgdiscovery.harness.summary import estimate, pass_at, summarize


@pytest.fixture
def summary_of(solved_run):
    """The summary of a run with these rewards for each task, where None is a fault."""
    real = read_run(solved_run)

    def summary_of(**rewards):
        settings = replace(real.header.settings, samples=max(map(len, rewards.values())))
        run = Run(real.path, replace(real.header, settings=settings))
        for task_id, values in rewards.items():
            for sample, value in enumerate(values):
                ending = "fault" if value is None else "submitted"
                run.enter(Outcome(task_id, sample, ending, value or 0, value == 1), 0)
        return summarize(run)

    return summary_of


@pytest.mark.parametrize(("solved", "tasks"), [(0, 1), (1, 1), (3, 10), (0, 120), (120, 120)])
def test_the_interval_is_scipys_wilson_interval(solved, tasks):
    found = estimate([1.0] * solved + [0.0] * (tasks - solved))
    expected = binomtest(solved, tasks).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize("spread", [0.02, 1, 50], ids=["all-or-nothing", "mixed", "alike"])
def test_the_interval_covers_the_truth_however_samples_depend(spread):
    rng, hits = Random(0), 0
    for _ in range(300):
        chances = [rng.betavariate(0.3 * spread, 0.7 * spread) for _ in range(20)]
        found = estimate([fmean(rng.random() < p for _ in range(8)) for p in chances])
        hits += found.low <= 0.3 <= found.high
    assert hits >= 0.93 * 300


def test_repeating_a_task_does_not_narrow_the_interval(summary_of):
    once = summary_of(binary=[1], staged=[0]).overall
    often = summary_of(binary=[1] * 50, staged=[0] * 50).overall
    assert (often.reward, often.complete) == (once.reward, once.complete)


def test_pass_at_k_is_the_mean_over_every_choice_of_k_samples():
    for solved in range(7):
        samples = [True] * solved + [False] * (6 - solved)
        for k in range(1, 7):
            assert pass_at(k, 6, solved) == pytest.approx(fmean(map(any, combinations(samples, k))))


def test_each_task_counts_once_whatever_its_faults(summary_of):
    summary = summary_of(binary=[1, None, None], staged=[0.5, 0, 1], search=[None] * 3)
    overall = summary.overall
    assert (overall.tasks, overall.episodes, overall.endings["fault"]) == (2, 4, 5)
    assert (overall.reward.mean, overall.complete.mean) == pytest.approx((3 / 4, 2 / 3))
    assert overall.pass_at == pytest.approx({1: 2 / 3, 2: 2 / 3, 3: 1})
    groups = {(group.family, group.level): group for group in summary.groups}
    assert groups["entropy_saddles", 1].reward.mean == 0.5
    assert groups["graph_realization", 1].reward is None
