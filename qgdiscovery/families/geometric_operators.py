"""The volume operator of a spin-network vertex: a basis, a matrix, and a certified spectrum."""

from collections.abc import Sequence
from functools import cached_property
from math import comb
from typing import Annotated

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz_mat
from msgspec import Meta

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import StagedProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.enclosures import describe
from qgdiscovery.exact.numbers import ZERO, Rows, height
from qgdiscovery.physics.spins import CONVENTIONS, INVARIANTS, MAX_LEGS, Legs, TwiceSpin
from qgdiscovery.physics.volume import Moduli, chi_from_matrix, operator_times_four

_QUICK_DIMENSION = 5
_QUICK_BITS = 2_500


class Parameters(StagedProblem, frozen=True):
    twice_spins: Annotated[tuple[TwiceSpin, ...], Meta(min_length=4, max_length=MAX_LEGS)]
    signs: tuple[Annotated[int, Meta(ge=-1, le=1)], ...]
    width: fmpq

    def __post_init__(self) -> None:
        triples = comb(len(self.twice_spins), 3)
        if len(self.signs) != triples:
            raise ValueError(f"signs must have {triples} entries, one for each triple of legs")
        if not fmpq(1, 10**30) <= self.width <= fmpq(1, 10**6):
            raise ValueError("width must be from 10^-30 to 10^-6")
        self.legs.check_size()
        # With K = 0, the last two milestones would be paid for rows of zeros.
        kernel, _ = self.legs.raising(self.legs.middle).transpose().nullspace()
        invariants = fmpz_mat(kernel.transpose().tolist()[: self.legs.dimension])
        if (invariants * self.four_k).is_zero():
            raise ValueError("signs make the operator zero on the invariants")

    @cached_property
    def legs(self) -> Legs:
        return Legs(self.twice_spins)

    @cached_property
    def four_k(self) -> fmpz_mat:
        return operator_times_four(self.legs, self.signs)

    def apply(self, vectors: fmpq_mat) -> fmpq_mat:
        """The image under K of each row."""
        whole, denominator = vectors.numer_denom()
        return fmpq_mat(whole * self.four_k) / (4 * denominator)

    def statement(self) -> str:
        return f"""\
In loop quantum gravity, the states of a spin-network vertex are the SU(2)-invariant tensors of \
its legs, and its volume comes from an operator on them. Find that operator and its spectrum.

{CONVENTIONS}

{INVARIANTS}

`signs` has one number s_abc for each triple of legs a < b < c, in lexicographic order: (1,2,3), \
(1,2,4), and so on. It is the orientation of the three legs. With [X, Y] = XY - YX, let
  K = the sum over the triples of s_abc [Ja.Jb, Jb.Jc].
K maps the invariants to themselves. There the oriented volume operator Q = iK is Hermitian, and \
its d eigenvalues q are symmetric about 0. {describe("`width`")}

Milestone 1: d rows of {self.legs.length} entries: any basis b_0, ..., b_(d-1) of the invariants. \
It need not be orthogonal. Keep its entries small: the later milestones are written in this basis, \
and must fit the digit limit too.

Milestone 2: d + 1 rows.
- First, d rows of d entries: the matrix A of K, not of Q, in your basis. Row i is the image of \
b_i, that is, K b_i = the sum over l of A[i][l] b_l.
- Then the d + 1 coefficients, by ascending power, of the monic polynomial det(x - Q) on the \
invariants. This is the polynomial of Q = iK, not of A.

Milestone 3:
- First, one row [multiplicity, lo, hi] for each distinct value of |q|, in ascending order, with \
zero included if it occurs. The multiplicity is how many of the d eigenvalues have that modulus, \
so it counts both q and -q. [lo, hi] is an enclosure of |q|, and lo may be negative.
- Then one row of d rational coordinates c_i, of a non-zero state v = the sum of c_i b_i with \
<Kv, Kv> >= max(lo, 0)^2 <v, v>, exactly, where lo is from your last enclosure.

The shapes if d were 2, with made-up numbers and shorter vectors:
  milestone 1: [["1", "0", "-1/2"], ["0", "3", "2"]]
  milestone 2: [["2", "-8"], ["1/9", "4"], ["7", "5", "1"]]
  milestone 3: [["2", "3", "3"], ["1", "-2/3"]]"""

    def is_quick(self, certificate: Certificate) -> bool:
        return self.legs.dimension <= _QUICK_DIMENSION and height(certificate.rows) <= _QUICK_BITS

    def check_shape(self, step: int, rows: Rows) -> None:
        count = len(rows)
        if step == 1:
            check_lengths(rows, [self.legs.length] * count)
        elif step == 2:
            check_lengths(rows, [count - 1] * (count - 1) + [count])
        else:
            check_lengths(rows, [3] * max(count - 1, 1) + [len(rows[-1])])

    def verify(self, step: int, rows: Rows, earlier: Sequence[Rows]) -> None:
        if step == 1:
            self.legs.check_basis(rows)
        elif step == 2:
            self._verify_matrix(rows, fmpq_mat(earlier[0]))
        else:
            self._verify_spectrum(rows, fmpq_mat(earlier[0]), fmpq_poly(earlier[1][-1]))

    def _verify_matrix(self, rows: Rows, basis: fmpq_mat) -> None:
        *entries, coefficients = rows
        if len(entries) != basis.nrows():
            raise Flaw("wrong count of rows")
        matrix = fmpq_mat(entries)
        claimed, images = matrix * basis, self.apply(basis)
        if claimed != images:
            errors = (claimed - images).tolist()
            index = next(index for index, error in enumerate(errors) if any(error))
            raise Flaw(f"row {index} does not give K b_{index} in your basis")
        if coefficients != chi_from_matrix(matrix).coeffs():
            raise Flaw(f"row {len(entries)} is not the characteristic polynomial of Q")

    def _verify_spectrum(self, rows: Rows, basis: fmpq_mat, chi: fmpq_poly) -> None:
        *enclosures, coordinates = rows
        Moduli(chi).check(enclosures, self.width)
        last = len(enclosures)
        if len(coordinates) != basis.nrows():
            raise Flaw(f"row {last}: wrong count of coordinates")
        if not any(coordinates):
            raise Flaw(f"row {last} gives the zero state")
        state = fmpq_mat([coordinates]) * basis
        pair = [state.entries(), self.apply(state).entries()]
        products = self.legs.inner_products(pair, pair)
        if products[1, 1] < max(enclosures[-1][1], ZERO) ** 2 * products[0, 0]:
            raise Flaw(f"row {last}: <Kv, Kv> is below max(lo, 0)^2 <v, v>")
