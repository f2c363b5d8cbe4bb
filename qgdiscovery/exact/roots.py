"""The real roots of a rational polynomial, counted exactly by Sturm's theorem."""

from collections.abc import Iterable
from itertools import pairwise

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly


class RealRoots:
    """The distinct real roots of a non-zero polynomial, numbered from 0 in ascending order."""

    def __init__(self, polynomial: fmpq_poly) -> None:
        if polynomial.is_zero():
            raise ValueError("every number is a root of the zero polynomial")
        # With simple roots only, the count of sign changes is right even at a root.
        simple = polynomial // polynomial.gcd(polynomial.derivative())
        self._chain = [_primitive(simple)]
        following = simple.derivative()
        while not following.is_zero():
            self._chain.append(_primitive(following))
            following = -(fmpq_poly(self._chain[-2]) % fmpq_poly(self._chain[-1]))
        leading = [(p.leading_coefficient(), p.degree()) for p in self._chain]
        self._far_left = _sign_changes(-c if degree % 2 else c for c, degree in leading)
        #: How many there are.
        self.total = self._far_left - _sign_changes(c for c, _ in leading)

    def up_to(self, point: fmpq) -> int:
        """How many are <= point."""
        return self._far_left - _sign_changes(p(point).p for p in self._chain)

    def below(self, point: fmpq) -> int:
        """How many are < point."""
        return self.up_to(point) - (self._chain[0](point) == 0)

    def encloses(self, index: int, lo: fmpq, hi: fmpq) -> bool:
        """Whether root number `index` is in [lo, hi]. Other roots may be there too."""
        return self.below(lo) <= index < self.up_to(hi)


def is_non_negative(polynomial: fmpq_poly, lo: fmpq, hi: fmpq) -> bool:
    """Whether the polynomial is >= 0 throughout [lo, hi], where lo < hi."""
    scale, factors = polynomial.factor_squarefree()
    # Squares do not change the sign, and what remains changes it at each of its roots.
    odd = fmpq_poly([scale])
    for factor, multiplicity in factors:
        odd *= factor ** (multiplicity % 2)
    if odd.is_zero():
        return True
    roots = RealRoots(odd)
    return roots.below(hi) == roots.up_to(lo) and odd((lo + hi) / 2) > 0


def _primitive(polynomial: fmpq_poly) -> fmpz_poly:
    """The least positive multiple with integer coefficients, which keeps the chain small."""
    whole = polynomial.numer()
    return whole // whole.content()


def _sign_changes(values: Iterable[fmpz]) -> int:
    return sum(a != b for a, b in pairwise(value > 0 for value in values if value))
