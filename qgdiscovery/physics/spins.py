"""Tensor products of SU(2) representations, in a basis that keeps every operator rational.

A vector is a row, and an operator acts on it from the right. A vector of weight m has one entry
for each tuple (k_1, ..., k_N) whose sum, its depth, is (the sum of the spins) - m.
"""

from collections.abc import Sequence
from functools import cached_property
from math import comb, prod
from typing import Annotated

from flint import fmpq, fmpq_mat, fmpz_mat, fmpz_poly
from msgspec import Meta

from qgdiscovery.certificate import WIDE_LIMITS
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import Row, Rows

State = tuple[int, ...]
TwiceSpin = Annotated[int, Meta(ge=1, le=20)]
FourLegs = Annotated[tuple[TwiceSpin, ...], Meta(min_length=4, max_length=4)]
MAX_LEGS = 8
MAX_DIMENSION = 21
#: The longest vector. A row has room for it, for one label, and for one entry to spare.
MAX_STATES = WIDE_LIMITS.entries - 2

CONVENTIONS = """\
`twice_spins` lists n = 2j for each of the N legs, which are numbered from 1. A leg has the basis \
e_0, ..., e_n, which is orthogonal but not normalised:
  Jz e_k = (n/2 - k) e_k,   J+ e_k = k e_(k-1),   J- e_k = (n - k) e_(k+1),
  <e_k, e_k> = 1 / binomial(n, k).
The inner product of two basis tensors is the product over the legs. For two legs a and b,
  Ja.Jb = Jz_a Jz_b + (J+_a J-_b + J-_a J+_b) / 2.
The total J+ is the sum of J+ over the legs. A vector of weight m (its total Jz) is written as its \
coefficients on the tensors e_k1 x ... x e_kN with k1 + ... + kN = (n1 + ... + nN)/2 - m. The \
tuples (k1, ..., kN) are in ascending lexicographic order, leg 1 the most significant: for three \
legs and a sum of 1, that is (0,0,1), (0,1,0), (1,0,0)."""

INVARIANTS = """\
An invariant is a vector of weight 0 that the total J+ sends to zero. Write d for the dimension of \
the space of invariants."""


class Legs:
    def __init__(self, twice_spins: Sequence[int]) -> None:
        self.twice_spins = tuple(twice_spins)
        self.total = sum(twice_spins)
        sizes = prod((fmpz_poly([1] * (n + 1)) for n in twice_spins), start=fmpz_poly([1]))
        #: How many tuples there are at each depth.
        self.sizes = [int(size) for size in sizes.coeffs()]
        #: The depth of weight 0, or of weight 1/2 if there is no weight 0.
        self.middle = self.total // 2
        #: The length of a vector at that depth, which is the longest.
        self.length = self.sizes[self.middle]
        #: The dimension of the invariants.
        self.dimension = 0 if self.total % 2 else self.length - self.sizes[self.middle - 1]
        self._states: dict[int, dict[State, int]] = {}
        self._raising: dict[int, fmpz_mat] = {}

    def check_size(self) -> None:
        """Refuse, as a task's parameters, legs whose vectors or invariants would not fit."""
        if self.length > MAX_STATES:
            raise ValueError(
                f"twice_spins gives vectors of {self.length} entries; the limit is {MAX_STATES}"
            )
        check_dimension(self.dimension)

    def states(self, depth: int) -> dict[State, int]:
        """The tuples at a depth, in order, each with its place."""
        if depth not in self._states:
            found: list[tuple[State, int]] = [((), depth)]
            room = self.total
            for n in self.twice_spins:
                room -= n
                found = [
                    ((*start, k), left - k)
                    for start, left in found
                    for k in range(max(left - room, 0), min(n, left) + 1)
                ]
            self._states[depth] = {state: place for place, (state, _) in enumerate(found)}
        return self._states[depth]

    def raising(self, depth: int) -> fmpz_mat:
        """The total J+, from a depth to the one before."""
        if depth not in self._raising:
            source, target = self.states(depth), self.states(depth - 1)
            matrix = fmpz_mat(len(source), len(target))
            for state, place in source.items():
                for leg, k in enumerate(state):
                    if k:
                        matrix[place, target[(*state[:leg], k - 1, *state[leg + 1 :])]] = k
            self._raising[depth] = matrix
        return self._raising[depth]

    def exchanges(self, a: int, b: int) -> list[tuple[State, int, int, int]]:
        """J+_a J-_b at weight 0, legs counted from 0: (tuple, its place, new place, factor)."""
        states, top = self.states(self.middle), self.twice_spins[b]
        found = []
        for state, place in states.items():
            if state[a] and state[b] < top:
                image = list(state)
                image[a] -= 1
                image[b] += 1
                found.append((state, place, states[tuple(image)], state[a] * (top - state[b])))
        return found

    def casimir(self, a: int, b: int) -> fmpq_mat:
        """(Ja + Jb)^2 at weight 0, legs counted from 0."""
        first, second = self.twice_spins[a], self.twice_spins[b]
        constant = first * (first + 2) + second * (second + 2)
        matrix = fmpz_mat(self.length, self.length)
        for state, place in self.states(self.middle).items():
            matrix[place, place] = constant + 2 * (first - 2 * state[a]) * (second - 2 * state[b])
        for _, place, image, factor in self.exchanges(a, b) + self.exchanges(b, a):
            matrix[place, image] = 4 * factor
        return fmpq_mat(matrix) / 4

    @cached_property
    def _norms(self) -> Row:
        states = self.states(self.middle)
        return [fmpq(1, prod(map(comb, self.twice_spins, state))) for state in states]

    def inner_products(self, left: Rows, right: Rows) -> fmpq_mat:
        """The matrix of <left_i, right_l>, for vectors of weight 0."""
        weighted = [[x * norm for x, norm in zip(row, self._norms, strict=True)] for row in left]
        return fmpq_mat(weighted) * fmpq_mat(right).transpose()

    def check_highest(self, rows: dict[int, Row], depth: int) -> None:
        """Require independent vectors that the total J+ kills. The keys are their row numbers."""
        vectors = []
        for index, row in rows.items():
            vector = fmpq_mat([row]).numer_denom()[0]
            if vector.is_zero():
                raise Flaw(f"row {index} is the zero vector")
            if not (vector * self.raising(depth)).is_zero():
                raise Flaw(f"row {index}: the total J+ does not send the vector to zero")
            vectors.append(vector.entries())
        rank = fmpz_mat(vectors).rank()
        if rank < len(rows):
            listed = ", ".join(map(str, rows))
            raise Flaw(f"the vectors in rows {listed} are linearly dependent: their rank is {rank}")

    def check_basis(self, rows: Rows, first: int = 0) -> None:
        """Require a basis of the invariants. Its rows are numbered from `first`."""
        # If there are too many rows, the first d + 1 fail already. That bounds the work.
        self.check_highest(dict(enumerate(rows[: self.dimension + 1], first)), self.middle)
        if len(rows) != self.dimension:
            raise Flaw("wrong count of rows")


def check_dimension(dimension: int) -> None:
    if not 2 <= dimension <= MAX_DIMENSION:
        raise ValueError(
            f"twice_spins gives {dimension} invariants; there must be 2 to {MAX_DIMENSION}"
        )


def intermediate_spins(first: int, second: int, third: int, fourth: int) -> list[fmpq]:
    """The spins, ascending, that the first two of four legs can have in an invariant."""
    if (first + second + third + fourth) % 2:
        return []
    low, high = max(abs(first - second), abs(third - fourth)), min(first + second, third + fourth)
    return [fmpq(twice, 2) for twice in range(low, high + 1, 2)]
