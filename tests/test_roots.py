import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given
from hypothesis import strategies as st

from qgdiscovery.exact.roots import RealRoots, is_non_negative

points = st.integers(-6, 6).map(lambda n: fmpq(n, 2))
scales = st.sampled_from([fmpq(-7, 3), fmpq(-1), fmpq(1), fmpq(5, 2)])


def with_roots(roots, scale, complex_pairs):
    polynomial = scale * fmpq_poly([1, 1, 1]) ** complex_pairs
    for root in roots:
        polynomial *= fmpq_poly([-root, 1])
    return polynomial


@given(st.lists(points, max_size=8), scales, st.integers(0, 2), points, points)
def test_counts_match_planted_roots(planted, scale, complex_pairs, a, b):
    roots = RealRoots(with_roots(planted, scale, complex_pairs))
    distinct = sorted(set(planted))
    lo, hi = sorted([a, b])
    assert roots.total == len(distinct)
    assert roots.below(a) == sum(root < a for root in distinct)
    assert roots.up_to(a) == sum(root <= a for root in distinct)
    for index, root in enumerate(distinct):
        assert roots.encloses(index, lo, hi) == (lo <= root <= hi)


def test_an_irrational_root_is_placed_to_forty_digits():
    roots = RealRoots(fmpq_poly([-2, 0, 1]) ** 2)
    lo, step = fmpq((2 * fmpq(10) ** 78).p.isqrt(), 10**39), fmpq(1, 10**39)
    assert [n for n in (-1, 0, 1) if roots.encloses(1, lo + n * step, lo + (n + 1) * step)] == [0]


def test_the_zero_polynomial_is_refused_but_non_negative():
    with pytest.raises(ValueError, match="zero polynomial"):
        RealRoots(fmpq_poly())
    assert is_non_negative(fmpq_poly(), fmpq(0), fmpq(1))


@given(st.lists(points, max_size=6), scales, st.integers(0, 1), points, st.integers(1, 4))
def test_non_negativity_matches_samples_between_the_roots(planted, scale, pairs, lo, halves):
    polynomial = with_roots(planted, scale, pairs)
    expected = all(polynomial(lo + fmpq(n, 4)) >= 0 for n in range(2 * halves + 1))
    assert is_non_negative(polynomial, lo, lo + fmpq(halves, 2)) == expected
