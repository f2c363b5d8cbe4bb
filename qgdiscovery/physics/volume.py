"""The oriented volume operator Q = iK of a spin-network vertex, and checks on its spectrum.

K is rational and antisymmetric in the inner product, so Q has real eigenvalues in pairs q, -q.
"""

from collections.abc import Callable, Sequence
from itertools import combinations, permutations

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.enclosures import check_widths
from qgdiscovery.exact.numbers import ZERO, Rows
from qgdiscovery.exact.roots import RealRoots
from qgdiscovery.physics.spins import Legs, intermediate_spins


def operator_times_four(legs: Legs, signs: Sequence[int]) -> fmpz_mat:
    """4K at weight 0, where K is the sum of sign x [Ja.Jb, Jb.Jc] over the triples a < b < c.

    The commutator is -i Ja.(Jb x Jc): half the signed sum of J+ J- Jz over the orders of the legs.
    """
    spins = legs.twice_spins
    thirds: dict[tuple[int, ...], list[tuple[int, int]]] = {
        pair: [] for pair in permutations(range(len(spins)), 2)
    }
    for (a, b, c), sign in zip(combinations(range(len(spins)), 3), signs, strict=True):
        if sign:
            for up, down, third in ((a, b, c), (b, c, a), (c, a, b)):
                thirds[up, down].append((third, sign))
                thirds[down, up].append((third, -sign))
    matrix = fmpz_mat(legs.length, legs.length)
    for pair, terms in thirds.items():
        if terms:
            for state, place, image, factor in legs.exchanges(*pair):
                twice_jz = sum([sign * (spins[leg] - 2 * state[leg]) for leg, sign in terms])
                matrix[place, image] = factor * twice_jz
    return matrix


def chi_from_matrix(matrix: fmpq_mat) -> fmpq_poly:
    """det(x - Q), from the matrix of K in any basis."""
    size = matrix.nrows()
    coefficients = matrix.charpoly().coeffs()
    return fmpq_poly([-c if (size - n) % 4 else c for n, c in enumerate(coefficients)])


def tetrahedron_couplings(twice_spins: Sequence[int]) -> list[fmpq]:
    """The squared moduli of the entries next to Q's diagonal, in the eigenbasis of (J1 + J2)^2."""
    j1, j2, j3, j4 = (fmpq(n, 2) for n in twice_spins)

    def triangle(a: fmpq, b: fmpq, k: fmpq) -> fmpq:
        return ((a + b + 1) ** 2 - k**2) * (k**2 - (a - b) ** 2)

    return [
        triangle(j1, j2, k) * triangle(j3, j4, k) / (16 * (4 * k**2 - 1))
        for k in intermediate_spins(*twice_spins)[1:]
    ]


def tetrahedron_chi(twice_spins: Sequence[int]) -> fmpq_poly:
    previous, current = fmpq_poly([1]), fmpq_poly([0, 1])
    for coupling in tetrahedron_couplings(twice_spins):
        previous, current = current, current.left_shift(1) - coupling * previous
    return current


class Moduli:
    """The distinct |q| over the roots q of chi, ascending, each counting both q and -q."""

    def __init__(self, chi: fmpq_poly) -> None:
        self.roots = RealRoots(chi)
        factors = [(RealRoots(factor), power) for factor, power in chi.factor_squarefree()[1]]
        zeros = next(power for power, c in enumerate(chi.coeffs()) if c)
        # The squares of the positive roots add up to minus this coefficient.
        above_all = 1 - chi[chi.degree() - 2]
        positive = _multiplicities(factors, ZERO, above_all)
        self.multiplicities = ([zeros] if zeros else []) + [2 * power for power in positive]

    def check(self, rows: Rows, width: fmpq, modulus: Callable[[fmpq], fmpq] = fmpq) -> None:
        """Require one row [multiplicity, lo, hi] for each. `modulus` must be increasing.

        It takes the enclosed quantity to |q|.
        """
        check_widths(((index, lo, hi) for index, (_, lo, hi) in enumerate(rows)), width)
        if len(rows) != len(self.multiplicities):
            raise Flaw("wrong count of enclosures")
        first = self.roots.total - len(rows)
        for index, (multiplicity, lo, hi) in enumerate(rows):
            if not self.roots.encloses(first + index, modulus(lo), modulus(hi)):
                raise Flaw(f"row {index} does not enclose the value at its place in the order")
            if multiplicity != self.multiplicities[index]:
                raise Flaw(f"row {index}: the multiplicity is wrong")


def _multiplicities(factors: list[tuple[RealRoots, int]], lo: fmpq, hi: fmpq) -> list[int]:
    """Those of the roots in (lo, hi], in order, by halving until one coprime factor is left."""
    present = [(roots, power) for roots, power in factors if roots.up_to(hi) > roots.up_to(lo)]
    if len(present) <= 1:
        return [power for roots, power in present for _ in range(roots.up_to(lo), roots.up_to(hi))]
    middle = (lo + hi) / 2
    return _multiplicities(present, lo, middle) + _multiplicities(present, middle, hi)
