"""Intertwiners by coupling one leg at a time, and the spectrum of the volume operator on them.

A tensor is a polynomial with one variable y for each leg, in which e_k is y^k. Then J+ is d/dy.
"""

from collections.abc import Iterator, Sequence
from math import comb, gcd

from flint import ctx, fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from qgdiscovery.exact.logarithms import root_balls
from qgdiscovery.exact.numbers import ZERO, Row, Rows
from qgdiscovery.physics.spins import Legs


class Tensors:
    def __init__(self, legs: Legs) -> None:
        self._legs = legs
        self._spins = legs.twice_spins
        self._ring = fmpq_mpoly_ctx.get(("y", len(self._spins)))
        self._y = self._ring.gens()

    def dot(self, a: int, b: int, tensor: fmpq_mpoly) -> fmpq_mpoly:
        """Ja.Jb, legs counted from 0."""
        exchange = self._lower(b, tensor).derivative(a) + self._lower(a, tensor).derivative(b)
        return self._jz(a, self._jz(b, tensor)) + exchange / 2

    def highest_vectors(self) -> Iterator[tuple[int, fmpq_mpoly]]:
        """2J and a highest-weight vector, for each irreducible summand."""
        return self._couple(self._ring.constant(1), 0, range(len(self._spins)), self._legs.total)

    def invariants(self, order: Sequence[int] = ()) -> list[fmpq_mpoly]:
        """An orthogonal basis, ascending in the spin of the first two legs of `order`."""
        legs = order or range(len(self._spins))
        return [tensor for _, tensor in self._couple(self._ring.constant(1), 0, legs, 0)]

    def row(self, tensor: fmpq_mpoly, twice_weight: int = 0) -> Row:
        states = self._legs.states((self._legs.total - twice_weight) // 2)
        terms = tensor.to_dict()
        return [terms.get(state, ZERO) for state in states]

    def _jz(self, leg: int, tensor: fmpq_mpoly) -> fmpq_mpoly:
        return tensor * fmpq(self._spins[leg], 2) - self._y[leg] * tensor.derivative(leg)

    def _lower(self, leg: int, tensor: fmpq_mpoly) -> fmpq_mpoly:
        return self._y[leg] * (tensor * self._spins[leg] - self._y[leg] * tensor.derivative(leg))

    def _couple(
        self, highest: fmpq_mpoly, twice_spin: int, rest: Sequence[int], most: int
    ) -> Iterator[tuple[int, fmpq_mpoly]]:
        """Add the legs `rest` to a multiplet, in every way that ends at 2J <= most."""
        if not rest:
            entries = fmpq_mat([highest.coeffs()]).numer_denom()
            content = gcd(*map(int, entries[0].entries()))
            yield twice_spin, highest * fmpq(entries[1], content)
            return
        leg, n = rest[0], self._spins[rest[0]]
        coupled = [other for other in range(len(self._spins)) if other not in rest]
        ladder = [highest]
        for step in range(min(twice_spin, n)):
            lowered = sum((self._lower(other, ladder[-1]) for other in coupled), 0 * highest)
            ladder.append(lowered / (twice_spin - step))
        reach = most + sum(self._spins[other] for other in rest[1:])
        for drop in reversed(range(len(ladder))):
            if twice_spin + n - 2 * drop <= reach:
                terms = (
                    (-1) ** i * comb(drop, i) * ladder[i] * self._y[leg] ** (drop - i)
                    for i in range(drop + 1)
                )
                tensor = sum(terms, 0 * highest)
                yield from self._couple(tensor, twice_spin + n - 2 * drop, rest[1:], most)


def coordinates(legs: Legs, vectors: Rows, basis: Rows) -> fmpq_mat:
    """Row i expands vector i in an orthogonal basis of the invariants."""
    return legs.inner_products(vectors, basis) * legs.inner_products(basis, basis).inv()


def eigenvalues(chi: fmpq_poly) -> list[tuple[fmpq, int]]:
    """The distinct roots to about 75 digits, ascending, each with its multiplicity."""
    with ctx.workprec(256):
        return sorted((root.mid().fmpq(), count) for root, count in root_balls(chi))


def moduli(chi: fmpq_poly) -> list[tuple[fmpq, int]]:
    """The same for the distinct |q|."""
    roots = eigenvalues(chi)
    pairs, zero = divmod(len(roots), 2)
    positive = [(root, 2 * count) for root, count in roots[pairs + zero :]]
    return [(ZERO, roots[pairs][1]), *positive] if zero else positive
