from collections import Counter
from random import Random

import msgspec
import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational
from sympy.physics.wigner import wigner_6j

from qgdiscovery.authoring.families.su2 import AUTHOR
from qgdiscovery.families.su2 import Decomposition, OrthogonalBasis, Recoupling
from tests.families.checked import (
    agreed_score,
    disturbed,
    heavy_rows,
    known,
    non_zero,
    verdict,
    with_row,
)
from tests.support import make_task, text_rows

DECOMPOSE, FIVE_VALENT, RECOUPLING = PROBLEMS = [task.problem for task in AUTHOR.workbench()]
SMALL = [Decomposition((1, 1, 2)), OrthogonalBasis((1, 1, 2, 2)), Recoupling((1, 2, 2, 1))]


def solution(problem):
    return AUTHOR.solve(problem).rows


def rejection(problem, rows):
    result = verdict("su2", problem, rows)
    assert result.status == "rejected"
    return result.message


def scaled(row, factor):
    return [factor * entry for entry in row]


def added(one, other):
    return [a + b for a, b in zip(one, other, strict=True)]


def test_known_values():
    assert Counter(str(row[0]) for row in solution(DECOMPOSE)) == known(
        "su2_decompose.multiplicities"
    )
    assert [len(solution(FIVE_VALENT)[0]), len(solution(FIVE_VALENT))] == known(
        "su2_five_valent.size"
    )
    rows = solution(RECOUPLING)
    assert [len(rows[0]), len(rows) // 4] == known("su2_recoupling.size")
    assert text_rows(rows[9:]) == known("su2_recoupling.probabilities")


def test_two_spin_halves_are_a_triplet_and_a_singlet():
    rows = [[fmpq(2), fmpq(1)], [fmpq(0), fmpq(1), fmpq(-1)]]
    assert agreed_score("su2", Decomposition((1, 1)), rows) == 1


def test_the_probabilities_are_squared_6j_symbols():
    j1, j2, j3, j4 = (Rational(n, 2) for n in RECOUPLING.twice_spins)
    expected = [
        [(2 * k + 1) * (2 * n + 1) * wigner_6j(j1, j2, k, j3, j4, n) ** 2 for n in (1, 2, 3)]
        for k in (Rational(1, 2), Rational(3, 2), Rational(5, 2))
    ]
    assert text_rows(solution(RECOUPLING)[9:]) == text_rows(expected)


@pytest.mark.parametrize(
    "problem",
    [
        *PROBLEMS,
        Decomposition((20, 20)),
        Decomposition((1,) * 7),
        OrthogonalBasis((1,) * 8),
        Recoupling((4, 4, 4, 4)),
        Recoupling((1, 20, 1, 20)),
        Recoupling((1, 3, 2, 2)),
    ],
)
def test_references_are_valid(problem):
    assert agreed_score("su2", problem, solution(problem)) == 1


@given(st.data())
def test_summands_may_be_mixed_rescaled_and_reordered(data):
    rows = []
    for label, *vector in solution(DECOMPOSE):
        vector = scaled(vector, data.draw(non_zero))
        for earlier in rows:
            if earlier[0] == label:
                vector = added(vector, scaled(earlier[1:], data.draw(non_zero)))
        rows.append([label, *vector])
    assert verdict("su2", DECOMPOSE, data.draw(st.permutations(rows))).complete


@given(st.data())
def test_any_orthogonal_basis_is_accepted(data):
    first, second, *rest = solution(FIVE_VALENT)
    norms, angle = (
        FIVE_VALENT.legs.inner_products([first, second], [first, second]),
        data.draw(non_zero),
    )
    one = added(first, scaled(second, angle))
    other = added(scaled(first, angle * norms[1, 1]), scaled(second, -norms[0, 0]))
    rows = [scaled(row, data.draw(non_zero)) for row in (one, other, *rest)]
    assert verdict("su2", FIVE_VALENT, data.draw(st.permutations(rows))).complete


@given(st.lists(non_zero, min_size=6, max_size=6))
def test_recoupling_follows_the_scales_of_the_submitted_vectors(factors):
    rows = solution(RECOUPLING)
    vectors = [scaled(row, factor) for row, factor in zip(rows, factors, strict=False)]
    change = [
        [x * factors[i] / factors[3 + n] for n, x in enumerate(rows[6 + i])] for i in range(3)
    ]
    assert verdict("su2", RECOUPLING, vectors + change + rows[9:]).complete


@given(st.sampled_from(SMALL), st.data())
def test_nearly_valid_certificates_agree_with_the_oracle(problem, data):
    assert agreed_score("su2", problem, data.draw(disturbed(solution(problem)))) in (0, 1)


def test_a_decomposition_needs_every_summand_once():
    rows = sorted(solution(DECOMPOSE))
    assert rejection(DECOMPOSE, rows[1:]) == "wrong count of rows"
    assert "dependent" in rejection(DECOMPOSE, with_row(rows, 1, rows[0]))
    assert "row 10 is the zero" in rejection(DECOMPOSE, with_row(rows, 10, [fmpq(9), fmpq(0)]))
    assert "J+" in rejection(DECOMPOSE, with_row(rows, 0, [*rows[0][:-1], rows[0][-1] + 1]))
    for row in ([fmpq(8), fmpq(1)], [fmpq(9)], [fmpq(9), fmpq(1), fmpq(0)]):
        assert "row 10: wrong count" in rejection(DECOMPOSE, with_row(rows, 10, row))


@pytest.mark.parametrize("label", [fmpq(-1), fmpq(10), fmpq(9, 2)])
def test_a_label_that_is_no_twice_spin_is_invalid(label):
    assert verdict("su2", DECOMPOSE, [[label, fmpq(1)]]).status == "invalid"


def test_a_basis_must_be_complete_invariant_and_orthogonal():
    rows = solution(FIVE_VALENT)
    assert rejection(FIVE_VALENT, rows[:-1]) == "wrong count of rows"
    assert "dependent" in rejection(FIVE_VALENT, [*rows, rows[0]])
    assert "zero vector" in rejection(FIVE_VALENT, with_row(rows, 4, [fmpq(0)] * 44))
    assert "row 4: the total J+" in rejection(FIVE_VALENT, with_row(rows, 4, [fmpq(1)] * 44))
    slanted = with_row(rows, 4, added(rows[4], scaled(rows[3], fmpq(1, 10**30))))
    assert rejection(FIVE_VALENT, slanted) == "rows 3 and 4 are not orthogonal"
    assert verdict("su2", FIVE_VALENT, with_row(rows, 4, rows[4][1:])).status == "invalid"


@pytest.mark.parametrize("first", [0, 3])
def test_recoupling_needs_eigenvectors_in_ascending_order(first):
    rows = solution(RECOUPLING)
    swapped = with_row(with_row(rows, first + 1, rows[first + 2]), first + 2, rows[first + 1])
    for sign in (1, -1):
        signed = [scaled(row, sign) for row in swapped]
        assert f"row {first + 1} is not an eigenvector" in rejection(RECOUPLING, signed)
    zero = with_row(rows, first + 2, [fmpq(0)] * 40)
    assert f"row {first + 2} is the zero" in rejection(RECOUPLING, zero)


def test_recoupling_checks_both_matrices_and_their_orientation():
    rows = solution(RECOUPLING)
    for first in (6, 9):
        flipped = fmpq_mat(rows[first : first + 3]).transpose().tolist()
        assert f"row {first}:" in rejection(RECOUPLING, rows[:first] + flipped + rows[first + 3 :])
        negated = with_row(rows, first + 2, scaled(rows[first + 2], -1))
        assert f"row {first + 2}:" in rejection(RECOUPLING, negated)


def test_the_shape_of_a_recoupling_does_not_tell_the_dimension():
    rows = solution(RECOUPLING)
    assert rejection(RECOUPLING, [rows[0], rows[3], [fmpq(1)], [fmpq(1)]]) == "wrong count of rows"
    for misshapen in (rows[:-1], [*rows, rows[-1]], with_row(rows, 11, rows[11][1:])):
        assert verdict("su2", RECOUPLING, misshapen).status == "invalid"


def test_the_heaviest_rows_are_rejected():
    problem = OrthogonalBasis((1, 1, 1, 1, 2, 2, 2))
    assert "row 0" in rejection(problem, heavy_rows(Random(0), 64, problem.legs.length))


@pytest.mark.parametrize(
    ("kind", "spins"),
    [
        ("decomposition", [3]),
        ("decomposition", [0, 2]),
        ("decomposition", [21, 2]),
        ("decomposition", [1] * 8),
        ("decomposition", [7, 7, 14]),
        ("orthogonal_basis", [1, 1, 1, 2]),
        ("orthogonal_basis", [1, 1]),
        ("orthogonal_basis", [20] * 8),
        ("orthogonal_basis", [1] * 9),
        ("recoupling", [1, 1, 2, 2, 2]),
        ("recoupling", [1, 1, 1, 3]),
        ("recoupling", [5, 5, 5, 5]),
    ],
)
def test_bad_parameters(kind, spins):
    with pytest.raises(msgspec.ValidationError, match="twice_spins"):
        make_task("su2", {"kind": kind, "twice_spins": spins}).problem  # noqa: B018


def test_a_recoupling_with_a_part_of_a_block_names_the_cause():
    assert "four blocks" in verdict("su2", RECOUPLING, solution(RECOUPLING)[:-1]).message
