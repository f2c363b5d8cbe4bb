"""The energy at which s-channel graviton exchange between scalars breaks tree unitarity."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Annotated

from flint import fmpq, fmpq_mat
from msgspec import Meta

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import StagedProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact import dense
from qgdiscovery.exact.bounds import check_small
from qgdiscovery.exact.numbers import ZERO, Row, Rows, height
from qgdiscovery.physics.gravitons import CONVENTIONS, Exchange, Scalar

BOUND = fmpq(1, 2)
SPINS = (0, 2)
_QUICK_SPECIES = 3
_QUICK_BITS = 2_000


class Parameters(StagedProblem, frozen=True):
    couplings: Annotated[tuple[fmpq, ...], Meta(min_length=2, max_length=6)]
    contact: tuple[tuple[fmpq, ...], ...]

    def __post_init__(self) -> None:
        size = len(self.couplings)
        check_small("couplings", self.couplings, 100)
        if len(set(self.couplings)) != size:
            raise ValueError("couplings: the species must have different couplings")
        if [len(row) for row in self.contact] != [size] * size:
            raise ValueError("contact: it needs a row and a column for each of the couplings")
        check_small("contact", [entry for row in self.contact for entry in row], 1_000)
        if self._contact != self._contact.transpose():
            raise ValueError("contact: the matrix must be symmetric")
        # With room to spare at g = 0, convexity makes a g that saturates the bound the largest.
        if not all(margin > 0 for margin in _margins(self._contact)):
            raise ValueError("contact: every eigenvalue must be strictly between -1/2 and 1/2")

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The two species of each row of milestones 1 and 2, counted from 0."""
        return list(combinations_with_replacement(range(len(self.couplings)), 2))

    @cached_property
    def _contact(self) -> fmpq_mat:
        return fmpq_mat([list(row) for row in self.contact])

    @cached_property
    def _numerators(self) -> Rows:
        species = [Scalar(coupling=coupling) for coupling in self.couplings]
        exchanges = (Exchange(4, species[i], species[j]) for i, j in self.pairs)
        return [dense.coefficients(exchange.numerator(), 2) for exchange in exchanges]

    def statement(self) -> str:
        size, count = len(self.couplings), len(self.pairs)
        order = ", ".join(f"({i + 1},{j + 1})" for i, j in self.pairs)
        return f"""\
Amplitudes from graviton exchange grow with energy until they break tree-level unitarity. Find \
where that happens for {size} species of massless real scalar in D = 4. Species i, counted from 1, \
couples to curvature with the strength xi_i listed in `couplings`.

{CONVENTIONS}

The full vertex of species i is the minimal one, with m = 0, plus 2 xi_i (q_a q_b - eta_ab q^2), \
where q = p - p'. Let A_ab be the full vertex of species i from p1 to p3, and B_ab that of species \
l from p2 to p4. Define the polynomial N_il(s,t) = A^ab P_{{ab,hk}} B^hk.

For the process i i -> l l, the model keeps s-channel exchange alone, even when i = l. That \
amplitude is 8 pi G s f_il(z), where z is the cosine of the scattering angle and
  f_il(z) = -N_il(t,s)/s^2 at t = -s(1 - z)/2.
N_il(t,s) is N_il(s,t) with its two arguments exchanged. Expand in Legendre polynomials:
  f_il(z) = f0_il + f1_il z + f2_il (3z^2 - 1)/2.
With g = G s, the symmetric {size} x {size} partial-wave matrices of spin J = 0 and J = 2 are
  a0 = g f0/4 + C and a2 = g f2/20,
where C is the matrix `contact`. The unitarity bound is that every eigenvalue of both a0 and a2 \
lies in [-1/2, 1/2]. Find the largest g at which it holds.

{dense.describe("s", "t")}

Milestone 1. {count} rows, for (i,l) = {order} in that order. Each is N_il(s,t), with no \
rescaling, as a dense row of degree 2 in (s, t): [["5", "0", "0", "0", "-1/2", "0"], ...].

Milestone 2. {count} rows in the same order, each [f0_il, f1_il, f2_il]: [["2", "1/3", "-1"], ...].

Milestone 3. Two rows. Row 0 is [g, J, epsilon], with g > 0, J equal to 0 or 2, and epsilon equal \
to 1 or -1. Row 1 is a non-zero vector v of {size} entries, of any scale, with \
aJ v = (epsilon/2) v at your g. The unitarity bound must hold at that g for both spins. \
The shape is [["7/3", "2", "1"], ["4", "-1", ...]]."""

    def is_quick(self, certificate: Certificate) -> bool:
        return len(self.couplings) <= _QUICK_SPECIES and height(certificate.rows) <= _QUICK_BITS

    def check_shape(self, step: int, rows: Rows) -> None:
        if step < 3:
            check_lengths(rows, [6 if step == 1 else 3] * len(self.pairs))
            return
        check_lengths(rows, [3, len(self.couplings)])
        g, spin, sign = rows[0]
        if g <= 0 or spin not in SPINS or abs(sign) != 1:
            raise Flaw("row 0 needs g > 0, J equal to 0 or 2, and epsilon equal to 1 or -1")

    def verify(self, step: int, rows: Rows, earlier: Sequence[Rows]) -> None:
        if step == 3:
            self._verify_saturation(rows, earlier[1])
            return
        expected = self._numerators if step == 1 else [_legendre(row) for row in earlier[0]]
        for index, (i, j) in enumerate(self.pairs):
            if rows[index] != expected[index]:
                name = "N" if step == 1 else "[f0, f1, f2]"
                raise Flaw(f"row {index} is not {name} for the pair ({i + 1},{j + 1})")

    def _verify_saturation(self, rows: Rows, legendre: Rows) -> None:
        (g, spin, sign), vector = rows
        if not any(vector):
            raise Flaw("row 1 is the zero vector")
        waves = {spin: self._wave(g, spin, legendre) for spin in SPINS}
        column = fmpq_mat(len(vector), 1, vector)
        # This needs g exactly, so it goes first: the bound alone would tell which side g is on.
        if waves[int(spin.p)] * column != column * (sign * BOUND):
            raise Flaw("row 1 does not satisfy aJ v = (epsilon/2) v for your row 0")
        if any(margin < 0 for wave in waves.values() for margin in _margins(wave)):
            raise Flaw("row 0: the unitarity bound does not hold at this g")

    def _wave(self, g: fmpq, spin: int, legendre: Rows) -> fmpq_mat:
        wave = fmpq_mat(len(self.couplings), len(self.couplings))
        for (i, j), row in zip(self.pairs, legendre, strict=True):
            wave[i, j] = wave[j, i] = g * row[spin] / (4 * (2 * spin + 1))
        return wave + self._contact if spin == 0 else wave


def _legendre(numerator: Row) -> Row:
    """[f0, f1, f2] from a massless N, which has only terms of degree 2."""
    ss, st, tt = numerator[3:]
    # f = -(ss x^2 + st x + tt), where x = (z - 1)/2 and x^2 = 1/3 - P1/2 + P2/6.
    return [st / 2 - ss / 3 - tt, (ss - st) / 2, -ss / 6]


def _margins(wave: fmpq_mat) -> Row:
    """Numbers that are all >= 0 just if a symmetric matrix is within the bound; > 0 if strictly.

    They are the coefficients of the product of x + 1/4 - e^2 over the eigenvalues e. Its roots
    are real, so it has no positive root exactly when no coefficient is negative.
    """
    size = wave.nrows()
    limit = fmpq_mat([[BOUND**2 if i == j else ZERO for j in range(size)] for i in range(size)])
    margins: Row = (wave * wave - limit).charpoly().coeffs()
    return margins
