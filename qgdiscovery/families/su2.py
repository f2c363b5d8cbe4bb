"""SU(2) tensor products: a decomposition, a basis of intertwiners, and a recoupling."""

from functools import cached_property
from itertools import combinations
from typing import Annotated

from flint import fmpq, fmpq_mat
from msgspec import Meta

from qgdiscovery.certificate import WIDE_LIMITS, Certificate
from qgdiscovery.contract import BinaryProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import Row, Rows, as_integer, height
from qgdiscovery.physics.spins import (
    CONVENTIONS,
    INVARIANTS,
    MAX_LEGS,
    FourLegs,
    Legs,
    TwiceSpin,
    intermediate_spins,
)

_QUICK_STATES = 48
_QUICK_BITS = 2_000

_SETTING = """\
In loop quantum gravity, each edge of a spin network carries a representation of SU(2), and each \
vertex a tensor that couples the edges, or legs, that meet there."""


class _Vertex(BinaryProblem, frozen=True, tag_field="kind"):
    twice_spins: Annotated[tuple[TwiceSpin, ...], Meta(min_length=2, max_length=MAX_LEGS)]

    @cached_property
    def legs(self) -> Legs:
        return Legs(self.twice_spins)

    def is_quick(self, certificate: Certificate) -> bool:
        return self.legs.length <= _QUICK_STATES and height(certificate.rows) <= _QUICK_BITS


class Decomposition(_Vertex, frozen=True, tag="decomposition"):
    def __post_init__(self) -> None:
        # Each summand has exactly one vector of weight 0 or 1/2.
        if self.legs.length >= WIDE_LIMITS.rows:
            raise ValueError(
                f"twice_spins gives {self.legs.length} summands; "
                f"the limit is {WIDE_LIMITS.rows - 1}"
            )

    def statement(self) -> str:
        return f"""\
{_SETTING} Decompose the tensor product of the legs into irreducible representations.

{CONVENTIONS}

The certificate has one row for each irreducible summand, in any order. A spin J that occurs \
several times has that many rows. A row is the integer 2J, followed by a highest-weight vector: a \
non-zero vector of weight J that the total J+ sends to zero. So rows differ in length, and are not \
padded. Vectors may have any scale. Those with the same J must be linearly independent, and the \
sum of 2J + 1 over the rows must be the dimension of the tensor product.

The shape of two rows, with made-up numbers: {{"rows": [["7", "1", "5", "-1/2"], ["9", "3"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        for index, row in enumerate(certificate.rows):
            as_integer(row[0], f"row {index}: 2J", 0, self.legs.total)

    def verify(self, certificate: Certificate) -> None:
        legs = self.legs
        by_depth: dict[int, dict[int, Row]] = {}
        for index, (twice_spin, *vector) in enumerate(certificate.rows):
            depth, odd = divmod(legs.total - int(twice_spin.p), 2)
            if odd or len(vector) != legs.sizes[depth]:
                raise Flaw(f"row {index}: wrong count of entries for a vector of weight J")
            by_depth.setdefault(depth, {})[index] = vector
        for depth, vectors in by_depth.items():
            legs.check_highest(vectors, depth)
        if sum(row[0] + 1 for row in certificate.rows) != sum(legs.sizes):
            raise Flaw("wrong count of rows")


class OrthogonalBasis(_Vertex, frozen=True, tag="orthogonal_basis"):
    def __post_init__(self) -> None:
        self.legs.check_size()

    def statement(self) -> str:
        return f"""\
{_SETTING} Find an orthogonal basis of the invariant tensors, or intertwiners, of one vertex.

{CONVENTIONS}

{INVARIANTS}

The certificate has d rows of {self.legs.length} entries: non-zero invariants that are pairwise \
orthogonal in the inner product above. Any such basis is accepted, in any order and with any norms.

The shape, with made-up numbers and shorter rows: \
{{"rows": [["1", "0", "-1/2"], ["0", "3", "2"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        check_lengths(certificate.rows, [self.legs.length] * len(certificate.rows))

    def verify(self, certificate: Certificate) -> None:
        rows = certificate.rows
        self.legs.check_basis(rows)
        products = self.legs.inner_products(rows, rows)
        for one, other in combinations(range(len(rows)), 2):
            if products[one, other]:
                raise Flaw(f"rows {one} and {other} are not orthogonal")


class Recoupling(_Vertex, frozen=True, tag="recoupling"):
    twice_spins: FourLegs

    def __post_init__(self) -> None:
        self.legs.check_size()

    def statement(self) -> str:
        return f"""\
{_SETTING} The invariant tensors of a vertex with four legs have one natural basis for each way of \
pairing the legs. Find two of these bases and the change of basis between them.

{CONVENTIONS}

{INVARIANTS} The operator (Ja + Jb)^2 is ja(ja + 1) + jb(jb + 1) + 2 Ja.Jb. On the invariants it \
has d distinct eigenvalues.

The certificate has four blocks of d rows, one after another, with no header:
- u_0, ..., u_(d-1): non-zero invariants of {self.legs.length} entries that are eigenvectors of \
(J1 + J2)^2, one for each eigenvalue, by ascending eigenvalue. Each may have any scale and sign.
- w_0, ..., w_(d-1): the same for (J2 + J3)^2.
- The d x d matrix R for your own vectors: u_i = the sum over l of R[i][l] w_l.
- The d x d matrix P of probabilities: P[i][l] = <u_i, w_l>^2 / (<u_i, u_i> <w_l, w_l>).

The shape if d were 2, with made-up numbers and shorter vectors: {{"rows": [["1", "0", "2"], \
["0", "1", "1"], ["1", "1", "3"], ["1", "-1", "1"], ["1/2", "1/2"], ["1/2", "-1/2"], \
["1/9", "8/9"], ["8/9", "1/9"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        size, extra = divmod(len(certificate.rows), 4)
        if extra:
            raise Flaw("the rows must be four blocks of equal size")
        check_lengths(certificate.rows, [self.legs.length] * 2 * size + [size] * 2 * size)

    def verify(self, certificate: Certificate) -> None:
        size = len(certificate.rows) // 4
        u, w, change, chances = (certificate.rows[i * size : (i + 1) * size] for i in range(4))
        self._check_channel(u, 0)
        self._check_channel(w, 1)
        for index, row in enumerate((fmpq_mat(change) * fmpq_mat(w)).tolist()):
            if row != u[index]:
                raise Flaw(f"row {2 * size + index}: this row of R does not give u_{index}")
        products = self.legs.inner_products(u + w, u + w)
        for i, row in enumerate(chances):
            if row != [
                products[i, n] ** 2 / (products[i, i] * products[n, n])
                for n in range(size, 2 * size)
            ]:
                raise Flaw(f"row {3 * size + i}: this row of P is not that of your vectors")

    @cached_property
    def _channels(self) -> list[tuple[fmpq_mat, list[fmpq]]]:
        """For the legs (1, 2) and (2, 3): the squared spin of the pair, and the pair's spins."""
        spins = self.twice_spins
        return [
            (self.legs.casimir(leg, leg + 1), intermediate_spins(*spins[leg:], *spins[:leg]))
            for leg in (0, 1)
        ]

    def _check_channel(self, vectors: Rows, leg: int) -> None:
        first = leg * len(vectors)
        self.legs.check_basis(vectors, first)
        casimir, spins = self._channels[leg]
        images = (fmpq_mat(vectors) * casimir).tolist()
        for index, spin in enumerate(spins):
            eigenvalue = spin * (spin + 1)
            if images[index] != [eigenvalue * entry for entry in vectors[index]]:
                raise Flaw(
                    f"row {first + index} is not an eigenvector of (J{leg + 1} + J{leg + 2})^2 "
                    "with the eigenvalue at its place in the order"
                )


Parameters = Decomposition | OrthogonalBasis | Recoupling
