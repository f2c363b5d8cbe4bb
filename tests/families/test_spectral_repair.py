import json
from functools import cache
from itertools import count
from random import Random

import mpmath
import msgspec
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sympy import Matrix

from qgdiscovery import families
from qgdiscovery.authoring.contract import LEVELS
from qgdiscovery.authoring.families.spectral_repair import AUTHOR
from qgdiscovery.authoring.solvers.moment_repair import round_down
from qgdiscovery.certificate import Certificate, join_milestones, split_milestones
from qgdiscovery.exact.moments import indefinite_pivot
from tests.plain import spectral_repair as plain
from tests.support import final, make_task, milestone, rational

FAMILY = "spectral_repair"
TINY = fmpq(1, 10**35)
# The moments (1, 1/2, 1/4) of an atom at 1/2, less (1, -4, 4) / 100, which is P = (1 - 2x)^2.
# So L = -33/100, sum (s P)^2 = 33/10^4, and b and the atom's chi2 are both 33.
TOY = {
    "order": 1,
    "data": ["0.99", "0.54", "0.21"],
    "errors": ["0.01"] * 3,
    "min_bound": "33",
    "ratio": "2",
}
WITNESS = [[1, -2], [0]]
REPAIR = [[1, "1/2", "1/4"]]
# Here y_1 - y_2 < 0, and P = x (1 - x) gives b = 50.
LOOSE = TOY | {"data": ["1", "0.45", "0.55"], "min_bound": "1"}
LOOSE_WITNESS = [[0, 0], [1]]


def check(parameters, *parts):
    return milestone(make_task(FAMILY, parameters), *parts)


@cache
def kept(level, start=0):
    for seed in count(100 * start):
        planted = AUTHOR.plant(level, Random(seed))
        if planted and AUTHOR.calibrate(planted.problem, level, Random(seed)):
            return planted
    raise AssertionError


def test_a_task_worked_by_hand():
    spectrum = [["1/2"], [1]]
    scores = [check(TOY, *[WITNESS, REPAIR, spectrum][:step]).score for step in (1, 2, 3)]
    assert scores == [fmpq(1, 5), fmpq(1, 2), 1]
    assert check(LOOSE | {"min_bound": "50"}, LOOSE_WITNESS).status == "accepted"
    assert check(LOOSE | {"min_bound": "50"}, [[0, 0], [-3]]).status == "accepted"


@pytest.mark.parametrize(
    ("parameters", "witness", "cause"),
    [
        (TOY | {"min_bound": str(33 + TINY)}, WITNESS, "below min_bound"),
        (LOOSE | {"min_bound": str(50 + TINY)}, LOOSE_WITNESS, "below min_bound"),
        (TOY, [[0, 0], [0]], "not negative"),
        (TOY, [[1, 0], [0]], "not negative"),
        (TOY, [[0, 0], [1]], "not negative"),
    ],
)
def test_weak_witnesses_are_rejected(parameters, witness, cause):
    verdict = check(parameters, witness)
    assert (verdict.status, cause in verdict.message) == ("rejected", True)


def test_the_cost_is_held_to_the_agents_own_bound():
    repair = [["1.01", "1/2", "1/4"]]  # chi2 = 4 + 16 + 16
    sharp = TOY | {"ratio": "36/33", "min_bound": "1"}
    assert check(sharp, WITNESS, repair).status == "accepted"
    assert "chi2" in check(sharp | {"ratio": str(fmpq(36, 33) - TINY)}, WITNESS, repair).message
    weaker = [[1, "-2.1"], [0]]
    assert check(sharp, weaker).status == "accepted"
    assert "chi2" in check(sharp, weaker, repair).message


def test_each_error_bar_weighs_its_own_moment():
    # s_0 = 1/50 makes sum (s P)^2 = 36/10^4, so b = 121/4; the repair costs 1/4 + 32.
    uneven = TOY | {"errors": ["0.02", "0.01", "0.01"], "min_bound": "121/4", "ratio": "129/121"}
    assert check(uneven, WITNESS).status == check(uneven, WITNESS, REPAIR).status == "accepted"
    assert check(uneven | {"min_bound": "30.26"}, WITNESS).status == "rejected"
    assert check(uneven | {"ratio": "1.066"}, WITNESS, REPAIR).status == "rejected"


def test_both_matrices_must_be_semidefinite():
    half = fmpq(1, 2)
    assert "H is not" in check(TOY, WITNESS, [[1, half, half**2 - TINY]]).message
    assert check(LOOSE, LOOSE_WITNESS, [[1, half, half]]).status == "accepted"
    assert "K is not" in check(LOOSE, LOOSE_WITNESS, [[1, half, half + TINY]]).message


@pytest.mark.parametrize(
    ("sequence", "pivot"),
    [
        ([0, 0, 0], None),
        ([0, 0, 1], None),
        ([-1], 0),
        ([0, 1, 5], 0),
        ([0, 0, 1, 0, 5], 0),
        ([0, 0, -1], 1),
        ([1, 1, 1, 1, 2], None),
        ([1, 1, 1, 2, 9], 1),
        ([1, 1, 1, 1, 0], 2),
    ],
)
def test_zero_pivots(sequence, pivot):
    assert indefinite_pivot(list(map(fmpq, sequence))) == pivot


@given(
    st.lists(st.tuples(st.integers(-3, 3), st.integers(0, 3)), max_size=5),
    st.integers(0, 8),
    st.integers(-1, 1),
)
def test_elimination_agrees_with_eigenvalues(atoms, time, change):
    values = [sum(w * x**t for x, w in atoms) + change * (t == time) for t in range(9)]
    expected = plain.is_semidefinite(Matrix(5, 5, lambda i, j: values[i + j]))
    assert (indefinite_pivot([fmpq(value, 6) for value in values]) is None) == expected


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("time", range(3))
def test_the_moment_tolerance_is_sharp(time, sign):
    spectrum = [["1/4", "3/4"], ["1/2", "1/2"]]
    for excess, status in ((0, "accepted"), (TINY, "rejected")):
        repair = [fmpq(1), fmpq(1, 2), fmpq(5, 16)]
        repair[time] += sign * (fmpq(1, 10**30) + excess)
        assert check(TOY, WITNESS, [repair], spectrum).status == status


def test_atoms_may_sit_at_both_ends_or_weigh_nothing():
    assert check(LOOSE, LOOSE_WITNESS, [[1, "1/2", "1/2"]], [[0, 1], ["1/2", "1/2"]]).complete
    assert check(TOY, WITNESS, REPAIR, [["1/2", "1/3"], [1, 0]]).complete


@pytest.mark.parametrize(
    "parts",
    [
        [[[1, -2]]],
        [[[1, -2, 0], [0]]],
        [[[1, -2], [0, 0]]],
        [WITNESS, [[1, "1/2"]]],
        [WITNESS, REPAIR * 2],
        [WITNESS, REPAIR, [["1/2"]]],
        [WITNESS, REPAIR, [["1/2"], [1, 0]]],
        [WITNESS, REPAIR, [["1/2", 0, 1], [1, 0, 0]]],
        [WITNESS, REPAIR, [["1/2", -TINY], [1, 0]]],
        [WITNESS, REPAIR, [["1/2", 1 + TINY], [1, 0]]],
        [WITNESS, REPAIR, [["1/2", 1], [1, -TINY]]],
    ],
)
def test_misshapen_milestones_are_invalid(parts):
    assert check(TOY, *parts).status == "invalid"


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"order": 0}, "order"),
        ({"order": 13}, "order"),
        ({"data": ["1", "1"]}, "data"),
        ({"errors": ["1"] * 4}, "errors"),
        ({"errors": ["1", "0", "1"]}, "errors"),
        ({"min_bound": "0"}, "min_bound"),
        ({"min_bound": "1/" + "7" * 61}, "60 digits"),
        ({"ratio": "1"}, "ratio"),
        ({"ratio": "2.1"}, "ratio"),
        ({"data": ["1000000", "1", "1"]}, "too large"),
        ({"errors": ["1", "1/10000000", "1"]}, "too large"),
    ],
)
def test_bad_parameters_are_refused(changes, field):
    with pytest.raises(msgspec.ValidationError, match=field):
        families.decode(FAMILY, json.dumps(TOY | changes).encode())


@pytest.mark.parametrize("level", LEVELS)
def test_kept_tasks_are_solved_and_resist_closed_forms(level):
    planted = kept(level)
    task = make_task(FAMILY, planted.problem)
    for certificate in (planted.certificate, AUTHOR.solve(planted.problem)):
        assert final(task, certificate).complete
        assert plain.score(json.loads(families.encode(planted.problem)), certificate.as_json()) == 1
        assert max(entry.height_bits() for row in certificate.rows for entry in row) < 129
    for attempts in AUTHOR.shortcuts(planted.problem, Random(0)).values():
        assert len(attempts) <= 24
        for attempt in attempts:
            assert milestone(task, split_milestones(attempt.rows)[0]).status == "rejected"


def test_calibration_drops_a_task_that_an_eigenvector_passes():
    problem = kept(1).problem
    easy = replace(problem, min_bound=problem.min_bound * fmpq(11, 20), ratio=fmpq(2))
    assert not AUTHOR.solve(easy).is_empty
    assert AUTHOR.calibrate(easy, 1, Random(0)) is None


@pytest.mark.parametrize("level", LEVELS)
def test_the_weakest_accepted_witness_can_be_continued(level):
    planted = kept(level)
    problem = planted.problem
    (a, b), repair, spectrum = split_milestones(planted.certificate.rows)
    good, bad = fmpq(1), fmpq(0)
    assert problem.bound(a, [0 * entry for entry in b]) < problem.min_bound
    for _ in range(25):
        middle = (good + bad) / 2
        passes = problem.bound(a, [middle * entry for entry in b]) >= problem.min_bound
        good, bad = (middle, bad) if passes else (good, middle)
    weakest = [a, [round_down(good * entry, 36) for entry in b]]
    assert final(make_task(FAMILY, problem), join_milestones(weakest, repair, spectrum)).complete


@pytest.mark.parametrize("level", LEVELS)
def test_a_spectrum_within_the_digit_limit_follows_from_the_repair_alone(level):
    planted = kept(level)
    witness, repair, _ = split_milestones(planted.certificate.rows)
    n = planted.problem.order
    with mpmath.workdps(120):
        m = [mpmath.mpf(int(value.p)) / int(value.q) for value in repair[0]]
        hankel = mpmath.matrix([[m[i + j + 1] for j in range(n)] for i in range(n)])
        lower = mpmath.lu_solve(hankel, [-value for value in m[n + 1 :]])
        nodes = [0, *mpmath.polyroots([1, *list(lower)[::-1]], maxsteps=500, extraprec=400)]
        powers = mpmath.matrix([[x**t for x in nodes] for t in range(n + 1)])
        weights = mpmath.lu_solve(powers, m[: n + 1])
        spectrum = [[fmpq(int(v * 10**38), 10**38) for v in row] for row in (nodes, weights)]
    assert check(planted.problem, witness, repair, spectrum).complete


@given(st.fractions(1, 99, max_denominator=9), st.booleans(), st.permutations(range(4)))
@settings(max_examples=20)
def test_other_scales_signs_and_orders_are_accepted(scale, flip, order):
    planted = kept(1)
    (a, b), repair, spectrum = split_milestones(planted.certificate.rows)
    scale = rational(scale)
    witness = [[scale * x for x in a], [(-scale if flip else scale) * x for x in b]]
    spectrum = [[row[index] for index in order] for row in spectrum]
    certificate = join_milestones(witness, repair, spectrum)
    assert final(make_task(FAMILY, planted.problem), certificate).complete


@given(st.integers(1, 5), st.integers(0, 6), st.integers(1, 37), st.sampled_from([1, -1]))
def test_the_plain_check_agrees_on_small_changes(row, entry, places, sign):
    planted = kept(1, 1)
    rows = [list(values) for values in planted.certificate.rows]
    rows[row][entry % len(rows[row])] += fmpq(sign, 10**places)
    certificate = Certificate(rows=rows)
    expected = plain.score(json.loads(families.encode(planted.problem)), certificate.as_json())
    assert final(make_task(FAMILY, planted.problem), certificate).complete == (expected == 1)


def test_the_heaviest_input_is_graded_but_not_inline():
    rng = Random(0)

    def near(values, digits=40):
        bottoms = (rng.randrange(10 ** (digits - 1), 10**digits) for _ in values)
        return [fmpq((value * q).floor(), q) for value, q in zip(values, bottoms, strict=True)]

    uniform = [fmpq(1, t + 1) for t in range(25)]
    data = near([-value for value in uniform], 60)
    errors = near([fmpq(1, 2)] * 25, 60)
    parameters = TOY | {"order": 12, "data": list(map(str, data)), "errors": list(map(str, errors))}
    problem = families.decode(FAMILY, json.dumps(parameters | {"min_bound": "1/9"}).encode())
    witness, repair = [near(uniform[:13]), near(uniform[:12])], [near(uniform)]
    spectrum = [near(uniform[1:14]), near(uniform[1:14])]
    assert check(problem, witness).status == "accepted"
    assert "chi2" in check(problem, witness, repair).message
    assert "moment 0" in check(problem, witness, repair, spectrum).message
    assert not problem.is_quick(Certificate(rows=repair))
    assert kept(1).problem.is_quick(kept(1).certificate)


def test_identity_ignores_a_common_scale():
    problem = kept(1).problem
    data, errors = (tuple(3 * value for value in row) for row in (problem.data, problem.errors))
    assert AUTHOR.identity(replace(problem, data=data, errors=errors)) == AUTHOR.identity(problem)
    assert AUTHOR.identity(replace(problem, data=data)) != AUTHOR.identity(problem)
