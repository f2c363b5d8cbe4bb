import re
from random import Random

import pytest
import sympy
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.analysis import analyze_matrix
from tests.support import rational

ENTRIES = st.fractions(-3, 3, max_denominator=3)


def matrices(height, width):
    return st.lists(
        st.lists(ENTRIES, min_size=width, max_size=width), min_size=height, max_size=height
    )


def analyze(rows):
    return analyze_matrix([[rational(entry) for entry in row] for row in rows])


@given(st.integers(1, 4).flatmap(lambda side: matrices(side, side)))
def test_a_square_matrix_agrees_with_sympy(rows):
    matrix, text = sympy.Matrix(rows), analyze(rows)
    assert f"Rank: {matrix.rank()}." in text
    assert f"Determinant: {matrix.det()}." in text
    assert str(matrix.charpoly().all_coeffs()[::-1]) in text
    assert ("Inertia" in text) == matrix.is_symmetric()


@given(st.lists(st.integers(-2, 2), min_size=4, max_size=4), matrices(4, 4))
def test_inertia_is_that_of_a_congruent_diagonal(diagonal, rows):
    change = sympy.Matrix(rows).upper_triangular(1) + sympy.eye(4)
    matrix = change.T * sympy.diag(*diagonal) * change
    signs = [sympy.sign(value) for value in diagonal]
    expected = f"{signs.count(1)} positive, {signs.count(-1)} negative, {signs.count(0)} zero"
    assert expected in analyze([[str(entry) for entry in row] for row in matrix.tolist()])


def test_a_rectangle_has_only_a_rank_and_a_ragged_one_is_refused():
    assert analyze([[1, 2, 3], ["1/2", 1, "3/2"]]) == "2 x 3 matrix over the rationals. Rank: 1."
    assert analyze([[1], [2]]) == "2 x 1 matrix over the rationals. Rank: 1."
    for ragged in [1], [1, 2, 3]:
        with pytest.raises(Flaw, match=f"row 1 has {len(ragged)} entries"):
            analyze([[1, 2], ragged])


def test_small_negative_eigenvalues_are_negative():
    assert "1 positive, 1 negative" in analyze([["1/3", 0], [0, "-1/2"]])


def test_the_limit_of_the_rank_is_the_smaller_side_times_the_most_bits():
    assert "Rank: 1." in analyze([[1, 2**19_999]])
    for rows in [[1, 2**20_000]], [[1, 0], [0, 2**10_000]]:
        with pytest.raises(Flaw, match="the limit is 20,000"):
            analyze(rows)


def test_the_limit_of_the_polynomial_counts_an_entry_and_the_common_denominator():
    assert "Characteristic" in analyze([[2**9_998]])
    for rows in [[2**9_999]], [[1, 0], [0, 2**4_999]]:
        assert "No characteristic polynomial" in analyze(rows)


@pytest.mark.parametrize("unrelated", [False, True])
@pytest.mark.parametrize("size", [(64, 128), (64, 64), (12, 12), (5, 5)])
def test_heavy_matrices_get_a_short_answer_or_name_the_limit(size, unrelated):
    rng = Random(1)
    rows = [
        [
            fmpq(rng.randrange(10**40), rng.randrange(10**40) if unrelated else 1)
            for _ in range(size[1])
        ]
        for _ in range(size[0])
    ]
    try:
        text = analyze_matrix(rows)
    except Flaw as flaw:
        text = str(flaw)
    assert re.search(f"Rank: {size[0]}|the limit is", text)
    assert len(text) < 12_000
