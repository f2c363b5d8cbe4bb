from random import Random

import numpy as np
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from qgdiscovery.authoring.families.graviton_unitarity import AUTHOR
from qgdiscovery.certificate import Certificate, join_milestones, split_milestones
from qgdiscovery.families.graviton_unitarity import Parameters
from tests.families import checked
from tests.families.checked import (
    HAIR,
    known,
    long_number,
    non_zero,
    refusal,
    shifted,
)
from tests.support import final, make_task, milestone

FAMILY = "graviton_unitarity"
PROBLEM = AUTHOR.workbench()[0].problem
TASK = make_task(FAMILY, PROBLEM)
NUMERATORS, WAVES, SATURATION = split_milestones(AUTHOR.solve(PROBLEM).rows)


def judge(last, problem=PROBLEM):
    first, second, _ = split_milestones(AUTHOR.solve(problem).rows)
    rows = [[fmpq(entry) for entry in row] for row in last]
    return checked.judge(FAMILY, problem, join_milestones(first, second, rows).rows)


@st.composite
def problems(draw):
    sixths = draw(st.lists(st.integers(-6, 6), min_size=2, max_size=3, unique=True))
    size = range(len(sixths))
    drawn = [[fmpq(draw(st.integers(-3, 3)), 20) for _ in size] for _ in size]
    contact = tuple(tuple(drawn[min(i, j)][max(i, j)] for j in size) for i in size)
    return Parameters(tuple(fmpq(n, 6) for n in sixths), contact)


def test_the_known_bound():
    assert str(SATURATION[0][0]) == known("study_graviton_unitarity.g")


def test_the_bound_against_numerical_eigenvalues():
    weights = [1 - 6 * float(xi) for xi in PROBLEM.couplings]
    contact = np.array([[float(entry) for entry in row] for row in PROBLEM.contact])
    wave = float(SATURATION[0][0]) * np.outer(weights, weights) / 24 + contact
    assert np.abs(np.linalg.eigvalsh(wave)).max() == pytest.approx(0.5)
    assert judge(SATURATION).startswith("accepted")


@settings(max_examples=12)
@given(problems(), non_zero, st.integers(0, 1))
def test_any_scale_is_accepted_and_changes_follow_the_oracle(problem, scale, index):
    point, vector = AUTHOR.solve(problem).rows[-2:]
    rows = [point, [scale * entry for entry in vector]]
    assert judge(rows, problem).startswith("accepted")
    assert judge(shifted(rows, index, 0), problem)


@pytest.mark.parametrize("index", range(6))
@pytest.mark.parametrize("change", [HAIR, -HAIR])
def test_each_row_of_the_first_two_milestones_is_checked(index, change):
    first, second = shifted(NUMERATORS, index, 5, change), shifted(WAVES, index, 1, change)
    for parts in ([first], [NUMERATORS, second]):
        verdict = milestone(TASK, *parts)
        assert (verdict.status, f"row {index} is not" in verdict.message) == ("rejected", True)


def test_the_first_two_milestones_have_fixed_shapes():
    for parts in ([NUMERATORS[1:]], [WAVES], [NUMERATORS, NUMERATORS], [NUMERATORS, WAVES * 2]):
        assert milestone(TASK, *parts).status == "invalid"


def test_a_wrong_g_gets_the_same_answer_on_either_side():
    [message] = {judge(shifted(SATURATION, 0, 0, change)) for change in (HAIR, -HAIR)}
    assert "rejected: milestone 3: row 1 does not satisfy" in message


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ([SATURATION[0], [0, 0, 0]], "zero vector"),
        ([[SATURATION[0][0], 0, -1], SATURATION[1]], "does not satisfy"),
        ([[SATURATION[0][0], 2, 1], SATURATION[1]], "does not satisfy"),
        ([[20, 2, -1], [1, 1, 1]], "the unitarity bound does not hold"),
        ([[0, 0, 1], [1, 1, 1]], "invalid"),
        ([[HAIR, 0, 1], [1, 1, 1]], "does not satisfy"),
        ([[-20, 2, 1], [1, 1, 1]], "invalid"),
        ([[1, 1, 1], [1, 1, 1]], "invalid"),
        ([[1, 2, 0], [1, -1, 0]], "invalid"),
        ([[1, 2, 2], [1, 1, 1]], "invalid"),
        ([SATURATION[0], [1, 1]], "invalid"),
        ([SATURATION[0]], "invalid"),
    ],
)
def test_false_saturations(rows, outcome):
    assert outcome in judge(rows)


@pytest.mark.parametrize("excess", [-1, 0, 1])
def test_whichever_spin_saturates_first_sets_the_bound(excess):
    # Spin 2 saturates at g = 30. Spin 0 has the one growing eigenvalue g/96 + corner.
    corner, zero = fmpq(3, 16) + fmpq(excess, 800), fmpq(0)
    problem = Parameters((fmpq(1, 12), fmpq(1, 6)), ((corner, zero), (zero, zero)))
    spin_0 = judge([[96 * (fmpq(1, 2) - corner), 0, 1], [1, 0]], problem)
    spin_2 = judge([[30, 2, -1], [1, 1]], problem)
    assert ("accepted" if excess >= 0 else "bound does not hold") in spin_0
    assert ("accepted" if excess <= 0 else "bound does not hold") in spin_2
    assert final(make_task(FAMILY, problem), AUTHOR.solve(problem)).complete


def test_the_largest_parameters_have_an_answer_within_the_limits():
    rng = Random(0)
    drawn = [[fmpq(rng.randrange(-80, 80), 997) for _ in range(6)] for _ in range(6)]
    contact = tuple(tuple(drawn[min(i, j)][max(i, j)] for j in range(6)) for i in range(6))
    problem = Parameters(tuple(fmpq(n, 97) for n in (-100, -89, -53, 71, 83, 100)), contact)
    task, certificate = make_task(FAMILY, problem), AUTHOR.solve(problem)
    junk = [[long_number(rng), fmpq(0), fmpq(1)], [long_number(rng) for _ in range(6)]]
    assert final(task, certificate).complete
    assert final(task, Certificate(rows=certificate.rows[:-2] + junk)).status == "rejected"
    assert not problem.is_quick(certificate)
    assert not PROBLEM.is_quick(Certificate(rows=junk * 3))
    assert PROBLEM.is_quick(AUTHOR.solve(PROBLEM))


def test_shortcuts_earn_nothing():
    [[attempt]] = AUTHOR.shortcuts(PROBLEM, Random(0)).values()
    assert milestone(TASK, split_milestones(attempt.rows)[0]).status == "rejected"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"couplings": [0]}, "couplings"),
        ({"couplings": list(range(7))}, "length <= 6"),
        ({"couplings": [1, 1]}, "different couplings"),
        ({"couplings": [0, 101]}, "at most 100"),
        ({"couplings": [0, -101]}, "at most 100"),
        ({"contact": [[0, 0]]}, "a row and a column"),
        ({"contact": [[0, 0], [0]]}, "a row and a column"),
        ({"contact": [["1/1001", 0], [0, 0]]}, "at most 1,000"),
        ({"contact": [[0, "1/9"], [0, 0]]}, "symmetric"),
        ({"contact": [["1/4", "1/4"], ["1/4", "1/4"]]}, "strictly between"),
        ({"contact": [[0, 0], [0, "-1/2"]]}, "strictly between"),
        ({"contact": [[1, 0], [0, -1]]}, "strictly between"),
    ],
)
def test_bad_parameters_name_the_cause(change, cause):
    assert cause in refusal(FAMILY, {"couplings": [0, 1], "contact": [[0, 0], [0, 0]], **change})
