"""Spaces of crossing-symmetric polynomial amplitudes, and the check of a basis for one."""

from typing import Literal

from flint import fmpq, fmpq_mat, fmpz_mat
from msgspec import Struct

from qgdiscovery.contract import check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact import dense
from qgdiscovery.exact.dense import S, T
from qgdiscovery.exact.numbers import Rows

MAX_DEGREE = 10

Symmetry = Literal["su", "stu"]


class AmplitudeSpace(Struct, frozen=True):
    """The A(s, t) of at most this degree with this symmetry, where s + t + u = total."""

    total: fmpq
    symmetry: Symmetry
    degree: int
    #: The highest power of s allowed at fixed t.
    regge: int | None = None

    @property
    def dimension(self) -> int:
        """The number of products of the two basic invariants that are within both bounds.

        The invariants are t and su, or st + tu + us and stu. Their products have independent
        leading parts, in total degree and in s alike, so no sum of them drops below a bound.
        """
        (first, first_in_s), second = ((1, 0), 2) if self.symmetry == "su" else ((2, 2), 3)
        return sum(
            self.regge is None or a * first_in_s + 2 * b <= self.regge
            for b in range(self.degree // second + 1)
            for a in range((self.degree - second * b) // first + 1)
        )

    def check_shape(self, rows: Rows) -> None:
        check_lengths(rows, [len(dense.exponents(self.degree))] * len(rows))

    def verify_basis(self, rows: Rows) -> None:
        u = self.total - S - T
        for index, row in enumerate(rows):
            amplitude = dense.polynomial(row, self.degree)
            if self.regge is not None and amplitude.degrees()[0] > self.regge:
                raise Flaw(f"row {index} has a power of s above the Regge bound")
            if self.symmetry == "stu" and amplitude.compose(T, S) != amplitude:
                raise Flaw(f"row {index} does not satisfy A(s,t) = A(t,s)")
            if amplitude.compose(u, T) != amplitude:
                raise Flaw(f"row {index} does not satisfy A(s,t) = A(u,t)")
        # The count comes last, or copies of one row could be used to probe for the dimension.
        dimension = self.dimension
        if len(rows) > dimension or _rank(rows) < len(rows):
            raise Flaw("the rows are linearly dependent")
        if len(rows) < dimension:
            raise Flaw("wrong count: the rows do not span the space")

    def describe(self) -> str:
        """The space and the layout of a basis, for a prompt."""
        conditions = ["A(s,t) = A(u,t) identically in s and t"]
        if self.symmetry == "stu":
            conditions.append("A(s,t) = A(t,s) identically in s and t")
        if self.regge is not None:
            conditions.append(
                f"the Regge bound: written in s and t alone, A has degree at most {self.regge} in s"
            )
        listed = "".join(f"- {condition}.\n" for condition in conditions)
        return (
            f"Eliminate u by s + t + u = {self.total}. The space V consists of all polynomials "
            f"A(s,t) with rational coefficients and total degree at most {self.degree}, constants "
            f"included, that satisfy:\n{listed}\n{dense.describe('s', 't')}\n\n"
            f"A basis of V is written with one polynomial per row, each a dense row of degree "
            f"{self.degree} in (s, t), so {len(dense.exponents(self.degree))} entries. Any basis "
            "is accepted, in any order: every row must lie in V, and the rows must be linearly "
            "independent and span V. Finding their number is part of the task."
        )


def _rank(rows: Rows) -> int:
    whole = fmpz_mat([fmpq_mat([row]).numer_denom()[0].entries() for row in rows])
    # FLINT finds a rank by row reduction, which leaves nothing to solve for in a tall matrix.
    return int(whole.transpose().rank())
