import json
from fractions import Fraction
from functools import cache
from random import Random

import msgspec
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from qgdiscovery import families
from qgdiscovery.authoring.contract import LEVELS
from qgdiscovery.authoring.families.spectral_inference import (
    AUTHOR,
    RANKINGS,
    by_congruence,
    has_run,
    solve_sector,
)
from qgdiscovery.certificate import Certificate
from tests.plain import spectral_inference as plain
from tests.support import final, make_task, text_rows

FAMILY = "spectral_inference"
SKIP = [[1], [0]]
# One atom at half of max_node with weight 2^50: M(t) = 2^(50 - t).
ATOM = [[5], [2**50]]


@cache
def planted(level, seed=0):
    return AUTHOR.plant(level, Random(seed))


def toy(offsets=(0, 0, 0, 0), tolerance=3, **changes):
    times = [1, 2, 4, 7]
    samples = [str(2 ** (50 - time) + offset) for time, offset in zip(times, offsets, strict=True)]
    sector = {"max_atoms": 1, "max_outliers": 1, "times": times, "samples": samples} | changes
    return {"max_node": 10, "tolerance": tolerance, "sectors": [sector] * 3}


def grade(problem, rows):
    return final(make_task(FAMILY, problem), {"rows": text_rows(rows)})


def load(parameters):
    return families.decode(FAMILY, json.dumps(parameters).encode())


def exact_score(problem, rows):
    return problem.score(Certificate(rows=[list(map(fmpq, row)) for row in rows])).value


def outliers(level, seed, index):
    task = planted(level, seed)
    sector = task.problem.sectors[index]
    rows = task.certificate.rows[2 * index : 2 * index + 2]
    return sector, set(task.problem.missed_times(sector, *rows))


@pytest.mark.parametrize("solved", range(8))
def test_only_whole_sectors_score(solved):
    rows = [row for index in range(3) for row in (ATOM if solved >> index & 1 else SKIP)]
    count = solved.bit_count()
    assert exact_score(load(toy()), rows) == (1 if count == 3 else fmpq(count, 6))
    assert grade(toy(), rows).message.startswith(f"{count} of 3")


@pytest.mark.parametrize(
    ("offsets", "missed"),
    [
        ((3, -3, 3, -3), []),
        ((4, 0, 0, 0), [1]),
        ((0, 0, 3, -4), [7]),
        ((4, 4, 0, 0), [1, 2]),
        ((0, 0, -4, -4), [4, 7]),
    ],
)
def test_tolerance_and_outlier_count_are_sharp(offsets, missed):
    verdict = grade(toy(offsets), ATOM * 3)
    assert verdict.score == (len(missed) <= 1)
    assert f"at times {missed}" in verdict.message


def test_the_tolerance_is_not_rounded():
    problem = toy((-3, -3, 0, 0))
    assert grade(problem, [[5], [2**50 - fmpq(1, 10**20)]] * 3).complete
    assert grade(problem, [[5], [2**50 + fmpq(1, 10**20)]] * 3).score == 0


def test_a_node_may_be_max_node_or_a_fraction():
    assert grade(toy(samples=[str(10**12)] * 4), [[10], [10**12]] * 3).complete
    thirds = [str(3 ** (40 - time)) for time in (1, 2, 4, 7)]
    assert grade(toy(tolerance=0, samples=thirds), [["10/3"], [3**40]] * 3).complete


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (ATOM * 2, "expected 6 rows"),
        (ATOM * 4, "expected 6 rows"),
        ([*ATOM, *ATOM, [5, 5], [2**49, 2**49]], "row 4 has 2 nodes"),
        ([*ATOM, [5], [2**50, 0], *ATOM], "row 3 must have"),
        ([[0], [1], *ATOM, *ATOM], "row 0, entry 0"),
        ([*ATOM, *ATOM, ["10.001"], [1]], "row 4, entry 0"),
        ([*ATOM, *ATOM, [5], ["-1/1000"]], "row 5, entry 0"),
    ],
)
def test_misshapen_rows_are_invalid(rows, cause):
    verdict = grade(toy(), rows)
    assert (verdict.status, cause in verdict.message) == ("invalid", True)
    assert plain.score(toy(), {"rows": text_rows(rows)}) == 0


def test_a_node_without_a_weight_is_invalid():
    problem = toy(max_atoms=2, max_outliers=0, times=[1, 2, 3, 4, 5], samples=[str(10**12)] * 5)
    verdict = grade(problem, [[5, 6], [1], *ATOM, *ATOM])
    assert (verdict.status, "row 1 must have" in verdict.message) == ("invalid", True)


@pytest.mark.parametrize(
    ("parameters", "field"),
    [
        (toy(times=[1, 2, 2, 7]), "times"),
        (toy(times=[0, 2, 4, 7]), "times"),
        (toy(times=[1, 2, 4, 81]), "times"),
        (toy(times=[1, 2, 4, 7, 8]), "samples"),
        (toy(samples=[f"{10**12 + 1}/2"] * 4), "samples"),
        (toy(samples=[str(10**12)] * 3 + [str(3 * 10**9 - 1)]), "samples"),
        (toy(tolerance=0, samples=["0"] * 4), "samples"),
        (toy(max_outliers=2), "max_outliers"),
        (toy(max_atoms=17), "max_atoms"),
        (toy(tolerance=-1), "tolerance"),
        (toy() | {"sectors": toy()["sectors"][:2]}, "sectors"),
    ],
)
def test_bad_parameters_are_refused(parameters, field):
    with pytest.raises(msgspec.ValidationError, match=field):
        load(parameters)


@given(st.randoms(use_true_random=False))
@settings(max_examples=15)
def test_other_orders_and_nearby_rationals_are_accepted(rng):
    task = planted(1)
    rows = []
    for nodes, weights in zip(task.certificate.rows[::2], task.certificate.rows[1::2], strict=True):
        atoms = rng.sample(list(zip(nodes, weights, strict=True)), len(nodes))
        rows.append([x - fmpq(rng.randint(0, 1), 10**36) for x, _ in atoms])
        rows.append([w + fmpq(rng.randint(-50, 50), 7) for _, w in atoms])
    assert grade(task.problem, rows).complete


@given(st.integers(0, 2), st.lists(st.integers(-400, 400), min_size=3, max_size=3))
@settings(max_examples=25)
def test_the_plain_check_agrees_near_the_tolerance(seed, changes):
    task = planted(1, seed)
    rows = [list(row) for row in task.certificate.rows]
    for weights, change in zip(rows[1::2], changes, strict=True):
        weights[-1] += change
    parameters = json.loads(families.encode(task.problem))
    expected = plain.score(parameters, {"rows": text_rows(rows)})
    assert Fraction(str(exact_score(task.problem, rows))) == expected


def test_the_heaviest_input_is_graded_but_not_inline():
    rng = Random(0)
    sector = {"max_atoms": 16, "times": list(range(1, 81)), "samples": ["9" * 400] * 80}
    problem = load(toy(**sector) | {"max_node": 10**6})
    rows = [[fmpq(*(rng.randrange(10**39, 10**40) for _ in "pq")) for _ in range(16)]] * 6
    assert grade(problem, rows).status == "rejected"
    assert not problem.is_quick(Certificate(rows=rows))
    assert planted(1).problem.is_quick(planted(1).certificate)


@pytest.mark.parametrize("level", LEVELS)
def test_planted_tasks(level):
    task = planted(level)
    assert grade(task.problem, task.certificate.rows).complete
    assert task == AUTHOR.plant(level, Random(0))
    assert len(families.encode(task.problem)) < 15_000
    for index in range(3):
        sector, corrupt = outliers(level, 0, index)
        needed = 2 * sector.max_atoms
        assert len(corrupt) == sector.max_outliers
        for start in range(len(sector.times)):
            assert len(corrupt.intersection(sector.times[start : start + 12])) <= 8
        assert has_run(set(sector.times) - corrupt, needed) == (level == 1)
        for ranking in RANKINGS.values():
            trusted = ranking(sector.times, [int(y) for y in sector.samples])[:needed]
            assert corrupt & {sector.times[i] for i in trusted}


@pytest.mark.parametrize("level", [1, 4])
def test_shortcuts_and_nudges_earn_nothing(level):
    problem, rng = planted(level).problem, Random(0)
    for attempts in AUTHOR.shortcuts(problem, rng).values():
        for attempt in attempts:
            for candidate in (attempt, AUTHOR.nudge(problem, attempt, rng)):
                assert grade(problem, candidate.rows).status == "rejected"


def test_congruences_expose_outliers_only_in_exact_samples():
    exact_hits = rounded_hits = expected_by_chance = 0
    for seed in range(20):
        sector, corrupt = outliers(4, seed, 2)
        nodes, weights = planted(4, seed).certificate.rows[4:]
        rng = Random(seed)
        exact = [
            int(sum(w * 1000**80 * (x / 1000) ** t for x, w in zip(nodes, weights, strict=True)))
            + (rng.randrange(10**30) if t in corrupt else 0)
            for t in sector.times
        ]
        exact_hits += sum(
            sector.times[i] in corrupt for i in by_congruence(sector.times, exact)[:20]
        )
        rounded = by_congruence(sector.times, [int(y) for y in sector.samples])
        rounded_hits += sum(sector.times[i] in corrupt for i in rounded[:20])
        expected_by_chance += 20 * len(corrupt) / len(sector.times)
    assert exact_hits < 0.05 * expected_by_chance
    assert 0.85 * expected_by_chance < rounded_hits < 1.15 * expected_by_chance


def test_the_public_solver_completes_level_1():
    for seed in range(3):
        problem = planted(1, seed).problem
        assert grade(problem, AUTHOR.solve(problem).rows).complete


def test_the_public_solver_copes_with_other_tasks():
    for parameters in (toy(), toy(max_outliers=0), toy((10**9, 0, 0, 0))):
        problem = load(parameters)
        assert grade(problem, AUTHOR.solve(problem).rows).status in ("accepted", "rejected")
    problem = load(toy(max_outliers=0))
    assert grade(problem, AUTHOR.solve(problem).rows).complete


def test_a_larger_budget_solves_the_hardest_sector():
    task = planted(4)
    rows = solve_sector(task.problem, task.problem.sectors[2], effort=40)
    assert rows[0] == task.certificate.rows[4]


def test_identity_ignores_order_shift_and_scale():
    problem = planted(1).problem
    sectors = [
        replace(
            sector,
            times=tuple(time + 3 for time in sector.times),
            samples=tuple(7 * 2**t * y for t, y in zip(sector.times, sector.samples, strict=True)),
        )
        for sector in reversed(problem.sectors)
    ]
    assert AUTHOR.identity(replace(problem, sectors=tuple(sectors))) == AUTHOR.identity(problem)
    assert AUTHOR.identity(planted(1, 1).problem) != AUTHOR.identity(problem)
