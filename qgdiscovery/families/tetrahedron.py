"""The quantum tetrahedron: a rational form of its volume operator, its spectrum and volumes."""

from functools import cached_property

from flint import fmpq, fmpq_poly

from qgdiscovery.certificate import WIDE_LIMITS, Certificate
from qgdiscovery.contract import BinaryProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.enclosures import check_widths, describe
from qgdiscovery.exact.numbers import Row, height
from qgdiscovery.exact.roots import RealRoots
from qgdiscovery.physics.spins import (
    CONVENTIONS,
    INVARIANTS,
    FourLegs,
    check_dimension,
    intermediate_spins,
)
from qgdiscovery.physics.volume import Moduli, tetrahedron_chi, tetrahedron_couplings

WIDTH = fmpq(1, 10**6)

_QUICK_DIMENSION = 7
_QUICK_BITS = 1_000

_MODEL = f"""\
A quantum tetrahedron is a spin-network vertex with four legs, one for each face. Its states are \
the SU(2)-invariant tensors of the legs.

{CONVENTIONS}

{INVARIANTS} The commutator K = [J1.J2, J2.J3] maps that space to itself. There the oriented \
volume operator Q = iK = J1.(J2 x J3) is Hermitian, and its d eigenvalues q are symmetric about 0. \
Below, Q always means this operator on the invariants."""


class _Tetrahedron(BinaryProblem, frozen=True, tag_field="kind"):
    twice_spins: FourLegs

    def __post_init__(self) -> None:
        check_dimension(self.dimension)

    @cached_property
    def dimension(self) -> int:
        return len(intermediate_spins(*self.twice_spins))

    def is_quick(self, certificate: Certificate) -> bool:
        return self.dimension <= _QUICK_DIMENSION and height(certificate.rows) <= _QUICK_BITS


class Similarity(_Tetrahedron, frozen=True, tag="similarity"):
    @cached_property
    def _couplings(self) -> Row:
        return tetrahedron_couplings(self.twice_spins)

    def statement(self) -> str:
        return f"""\
{_MODEL}

On the invariants, (J1 + J2)^2 = j1(j1 + 1) + j2(j2 + 1) + 2 J1.J2 has d distinct eigenvalues. \
Write Q as a matrix in an orthonormal basis of its eigenvectors, by ascending eigenvalue. Find a \
rational matrix A = S^-1 Q S, where S is any invertible diagonal matrix with complex entries, and \
a diagonal metric g in which A is self-adjoint.

The certificate has d + 1 rows of d entries:
- Rows 0 to d - 1: the matrix A. Every such A is accepted. S is not submitted.
- Row d: positive numbers g_0, ..., g_(d-1), with g_i A[i][l] = g_l A[l][i] for all i and l.

The shape if d were 2, with made-up numbers: {{"rows": [["5", "2"], ["1", "-3"], ["1", "2"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        count = max(len(certificate.rows), 2)
        check_lengths(certificate.rows, [count - 1] * count)

    def verify(self, certificate: Certificate) -> None:
        *matrix, metric = certificate.rows
        if len(matrix) != self.dimension:
            raise Flaw("wrong count of rows")
        # Q is tridiagonal with a zero diagonal. A diagonal S keeps that pattern and the products
        # of opposite entries, and can change anything else.
        for i, row in enumerate(matrix):
            stray = any(entry for column, entry in enumerate(row) if abs(column - i) != 1)
            if stray or (i and row[i - 1] * matrix[i - 1][i] != self._couplings[i - 1]):
                raise Flaw(f"row {i}: no diagonal S gives a matrix that starts with these rows")
        if min(metric) <= 0:
            raise Flaw(f"row {len(matrix)}: every g must be positive")
        for i in range(1, len(matrix)):
            if metric[i] * matrix[i][i - 1] != metric[i - 1] * matrix[i - 1][i]:
                raise Flaw(f"row {len(matrix)}: g_i A[i][l] is not symmetric at {i - 1}, {i}")


class Spectrum(_Tetrahedron, frozen=True, tag="spectrum"):
    def __post_init__(self) -> None:
        super().__post_init__()
        if any(abs(c.p) >= 10 ** (WIDE_LIMITS.digits - 1) for c in self._chi.coeffs()):
            raise ValueError("twice_spins gives a polynomial too long for a certificate")

    @cached_property
    def _chi(self) -> fmpq_poly:
        return tetrahedron_chi(self.twice_spins)

    @cached_property
    def _roots(self) -> RealRoots:
        return RealRoots(self._chi)

    def statement(self) -> str:
        return f"""\
{_MODEL}

Find the spectrum of Q. {describe(WIDTH)}

The certificate has d + 1 rows:
- Row 0: the d + 1 coefficients, by ascending power, of the monic polynomial det(x - Q).
- Rows 1 to d: [lo, hi], an enclosure of each eigenvalue of Q, in ascending order.

The shape if d were 2, with made-up numbers: \
{{"rows": [["7", "5", "1"], ["-3.000001", "-3"], ["2", "2.000001"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        count = len(certificate.rows)
        check_lengths(certificate.rows, [count] + [2] * (count - 1))

    def verify(self, certificate: Certificate) -> None:
        coefficients, *rows = certificate.rows
        check_widths(((index, lo, hi) for index, (lo, hi) in enumerate(rows, 1)), WIDTH)
        if coefficients != self._chi.coeffs():
            raise Flaw("row 0 is not the characteristic polynomial of Q")
        # No coupling vanishes, so the d eigenvalues are distinct.
        for place, (lo, hi) in enumerate(rows):
            if not self._roots.encloses(place, lo, hi):
                raise Flaw(f"row {place + 1} does not enclose the value at its place in the order")


class Volumes(_Tetrahedron, frozen=True, tag="volumes"):
    @cached_property
    def _moduli(self) -> Moduli:
        return Moduli(tetrahedron_chi(self.twice_spins))

    def statement(self) -> str:
        return f"""\
{_MODEL}

An eigenvalue q gives the volume V = (sqrt(2)/3) sqrt(|q|). Find every distinct volume. \
{describe(WIDTH)}

The certificate has one row [multiplicity, lo, hi] for each distinct volume, in ascending order, \
with zero included if it occurs. The multiplicity is how many of the d eigenvalues give that \
volume, so it counts both q and -q. [lo, hi] is an enclosure of V, and lo may be negative.

The shape, with made-up numbers: {{"rows": [["4", "0.5", "0.500001"], ["2", "9", "9.000001"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        check_lengths(certificate.rows, [3] * len(certificate.rows))

    def verify(self, certificate: Certificate) -> None:
        self._moduli.check(certificate.rows, WIDTH, lambda volume: 9 * volume * abs(volume) / 2)


Parameters = Similarity | Spectrum | Volumes
