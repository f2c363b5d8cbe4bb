from functools import cache
from itertools import islice
from random import Random

import msgspec
import pytest
from flint import fmpq, fmpq_mat, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from qgdiscovery.authoring.contract import LEVELS
from qgdiscovery.authoring.families import su2, tetrahedron
from qgdiscovery.authoring.families.geometric_operators import AUTHOR
from qgdiscovery.certificate import join_milestones, split_milestones
from qgdiscovery.families.geometric_operators import Parameters
from qgdiscovery.physics.volume import Moduli, tetrahedron_chi
from tests.families.checked import (
    TINY,
    agreed_score,
    around,
    disturbed,
    heavy_rows,
    invertible,
    known,
    misses,
    non_zero,
    with_row,
)
from tests.support import final, make_task, milestone, rational

FAMILY = "geometric_operators"
WIDTH = fmpq(1, 10**6)
ZERO = fmpq(0)
STUDY = AUTHOR.workbench()[0].problem
SMALL = Parameters((2, 2, 2, 2), (1, 0, 0, 0), WIDTH)
#: chi = x^2 (x^2 - 5/4) (x^2 - 9/4): zero is repeated, and the largest modulus is rational.
RATIONAL = Parameters((3, 3, 3, 1, 2), (-1, -1, -1, 1, 1, -1, 1, 1, 0, -1), WIDTH)


@cache
def solution(problem):
    return split_milestones(AUTHOR.solve(problem).rows)


@cache
def planted(level):
    drawn = (AUTHOR.plant(level, Random(f"{level} {seed}")) for seed in range(200))
    return list(islice(filter(None, drawn), 120 if level == 1 else 30))


def judge(problem, step, rows):
    return milestone(make_task(FAMILY, problem), *solution(problem)[: step - 1], rows)


def rejection(problem, step, rows):
    result = judge(problem, step, rows)
    assert result.status == "rejected"
    return result.message


@pytest.mark.parametrize("key", ["level1", "level2", "level3", "level4", "repeated", "study"])
def test_known_spectra_to_thirty_places(key):
    if key == "study":
        problem, chi = STUDY, known("tetra.chi.3_3_4_4")
        moduli = known("study_tetra_spectrum.moduli")
    else:
        sample = known(f"{FAMILY}.{key}")
        chi, moduli = sample["chi"], sample["moduli"]
        problem = Parameters(tuple(sample["twice_spins"]), tuple(sample["signs"]), TINY)
    _, second, third = solution(problem)
    assert list(map(str, second[-1])) == chi
    assert judge(problem, 2, second).status == judge(problem, 3, third).status == "accepted"
    for index, (count, digits) in enumerate(moduli):
        assert third[index][0] == count
        assert third[index][1] <= rational(digits) <= third[index][2]
        for miss in misses(rational(digits)):
            rows = with_row(third, index, [fmpq(count), *miss])
            assert f"row {index} does not" in rejection(problem, 3, rows)


def test_four_legs_give_the_closed_form_of_the_tetrahedron():
    for sample in planted(1)[:20]:
        chi = split_milestones(sample.certificate.rows)[1][-1]
        assert chi == tetrahedron_chi(sample.problem.twice_spins).coeffs()


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_has_enough_distinct_tasks_and_they_are_solved(level):
    samples = planted(level)
    assert len({AUTHOR.identity(sample.problem) for sample in samples}) >= 16
    assert len({AUTHOR.kin(sample.problem) for sample in samples}) >= 3
    for sample in samples[:8]:
        assert final(make_task(FAMILY, sample.problem), sample.certificate).complete
    smallest = min(samples, key=lambda sample: sample.problem.legs.length)
    assert agreed_score(FAMILY, smallest.problem, smallest.certificate.rows) == 1


def test_generated_tasks_do_not_repeat_the_workbench():
    tetrahedra = [STUDY, *(task.problem for task in tetrahedron.AUTHOR.workbench())]
    polynomials = [tetrahedron_chi(problem.twice_spins).coeffs() for problem in tetrahedra]
    spins = {tuple(sorted(task.problem.twice_spins)) for task in su2.AUTHOR.workbench()}
    for sample in planted(1) + planted(2):
        assert split_milestones(sample.certificate.rows)[1][-1] not in polynomials
        assert AUTHOR.kin(sample.problem) not in spins


def test_identity_ignores_leg_order_reflection_and_from_five_legs_the_scale():
    def identity(spins, signs):
        return AUTHOR.identity(Parameters(spins, signs, WIDTH))

    assert identity((4, 3, 4, 3), (-1, 0, 0, 0)) == AUTHOR.identity(STUDY) != AUTHOR.identity(SMALL)
    # Closure makes K_123 + K_124 + K_125 zero, so the second operator is twice the first.
    once, twice = (1, 0, 0) + (0,) * 7, (1, -1, -1) + (0,) * 7
    assert identity((1, 2, 2, 2, 3), once) == identity((1, 2, 2, 2, 3), twice)


@settings(max_examples=20)
@given(invertible(4), non_zero)
def test_any_basis_carries_through_the_later_milestones(change, factor):
    basis, (*matrix, chi), (*enclosures, state) = solution(STUDY)
    parts = (
        (change * fmpq_mat(basis)).tolist(),
        [*(change * fmpq_mat(matrix) * change.inv()).tolist(), chi],
        [*enclosures, (fmpq_mat([state]) * change.inv() * factor).entries()],
    )
    assert final(make_task(FAMILY, STUDY), join_milestones(*parts)).complete


@settings(max_examples=40)
@given(st.integers(0, 2), st.data())
def test_nearly_valid_certificates_agree_with_the_oracle(step, data):
    parts = with_row(solution(SMALL), step, data.draw(disturbed(solution(SMALL)[step])))
    assert agreed_score(FAMILY, SMALL, join_milestones(*parts).rows) in (0, 1)


def test_the_basis_must_be_complete_independent_and_invariant():
    basis = solution(STUDY)[0]
    assert "wrong count" in rejection(STUDY, 1, basis[:-1])
    assert "dependent" in rejection(STUDY, 1, with_row(basis, 3, basis[0]))
    assert "dependent" in rejection(STUDY, 1, [*basis, basis[0]])
    assert "row 3" in rejection(STUDY, 1, with_row(basis, 3, [basis[3][0] + TINY, *basis[3][1:]]))


def test_the_matrix_is_that_of_k_by_rows_and_the_polynomial_that_of_q():
    *matrix, chi = solution(STUDY)[1]
    for wrong in (fmpq_mat(matrix).transpose(), -fmpq_mat(matrix)):
        assert "row 0 " in rejection(STUDY, 2, [*wrong.tolist(), chi])
    assert "row 3 " in rejection(STUDY, 2, [*matrix[:3], [*matrix[3][:3], TINY], chi])
    for wrong in (fmpq_mat(matrix).charpoly().coeffs(), [2 * c for c in chi], [-c for c in chi]):
        assert "row 4 " in rejection(STUDY, 2, [*matrix, wrong])


def test_counts_that_depend_on_the_answer_are_rejected_and_not_invalid():
    third = solution(STUDY)[2]
    assert "wrong count" in rejection(STUDY, 2, [[ZERO], [ZERO, fmpq(1)]])
    assert "wrong count" in rejection(STUDY, 3, third[1:])
    assert "wrong count" in rejection(STUDY, 3, [*third[:-1], third[-1][1:]])
    assert "wrong count" in rejection(STUDY, 2, [[ZERO] * 5] * 5 + [[ZERO] * 6])
    assert "wrong count" in rejection(STUDY, 3, [*third[:-1], [*third[-1], ZERO]])


@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_short_row_is_invalid(step):
    rows = solution(STUDY)[step - 1]
    assert judge(STUDY, step, with_row(rows, 0, rows[0][1:])).status == "invalid"
    assert judge(STUDY, step, [[ZERO, ZERO]]).status == "invalid"


def test_each_enclosure_holds_its_own_modulus_with_its_multiplicity():
    third = solution(RATIONAL)[2]
    assert "row 1 does not" in rejection(RATIONAL, 3, with_row(third, 1, third[2]))
    assert "row 1 does not" in rejection(RATIONAL, 3, with_row(third, 1, third[0]))
    assert "multiplicity" in rejection(RATIONAL, 3, with_row(third, 0, [fmpq(1), ZERO, ZERO]))
    wide = [*third[2][:2], third[2][2] + TINY]
    assert "width" in rejection(RATIONAL, 3, [third[1], third[0], wide, third[3]])


def test_repeated_roots_keep_their_places():
    def pair(q):
        return fmpq_poly([-(q**2), 0, 1])

    chi = pair(fmpq(1)) ** 2 * pair(1 + TINY) * pair(fmpq(2)) ** 3 * pair(fmpq(3))
    assert Moduli(chi).multiplicities == [4, 2, 6, 2]
    assert Moduli(chi.left_shift(3)).multiplicities == [3, 4, 2, 6, 2]


def test_an_exact_eigenvector_meets_the_bound_with_equality():
    _, (*matrix, _), third = solution(RATIONAL)
    square, top = fmpq_mat(matrix) ** 2, fmpq(3, 2)
    state = next(row for row in (square * square + square * fmpq(5, 4)).tolist() if any(row))
    rows = [*third[:2], [fmpq(2), top, top], state]
    assert judge(RATIONAL, 3, rows).status == "accepted"
    nudged = [entry + fmpq(i, 10**20) for i, entry in enumerate(state)]
    assert "<Kv, Kv>" in rejection(RATIONAL, 3, with_row(rows, 3, nudged))
    looser = [*third[:2], [fmpq(2), *around(top)], nudged]
    assert judge(RATIONAL, 3, looser).status == "accepted"
    assert "zero state" in rejection(RATIONAL, 3, with_row(rows, 3, [ZERO] * 6))


def test_the_heaviest_rows_are_rejected():
    problem, rng = Parameters((1, 1, 1, 1, 2, 2, 2), (1, 0, -1, 1, 1) * 7, TINY), Random(0)
    rejection(problem, 1, heavy_rows(rng, 64, 96))
    rejection(problem, 2, heavy_rows(rng, 13, 13) + heavy_rows(rng, 1, 14))
    rejection(problem, 3, solution(problem)[2][:-1] + heavy_rows(rng, 1, 13))


@pytest.mark.parametrize(
    ("key", "entry"),
    [
        ("signs", [1, 0, 0]),
        ("signs", [2, 0, 0, 0]),
        ("signs", [0, 0, 0, 0]),
        ("signs", [1, 1, 0, 0]),
        ("twice_spins", [2, 2, 2, 3]),
        ("twice_spins", [1, 1, 1, 3]),
        ("twice_spins", [6, 6, 6, 6]),
        ("width", "1/1000"),
        ("width", "0"),
    ],
)
def test_bad_parameters(key, entry):
    parameters = {"twice_spins": [2, 2, 2, 2], "signs": [1, 0, 0, 0], "width": str(WIDTH)}
    with pytest.raises(msgspec.ValidationError, match=key):
        make_task(FAMILY, parameters | {key: entry}).problem  # noqa: B018
