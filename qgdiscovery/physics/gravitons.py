"""One graviton exchanged between two scalars, in de Donder gauge, as polynomials in s and t."""

from flint import fmpq, fmpq_mpoly
from msgspec import Struct

from qgdiscovery.exact.dense import S, T
from qgdiscovery.exact.numbers import ZERO

#: [alpha, beta]. The divergence of the vertex is q_nu ((1 + alpha) p.p' + (beta - 1) m^2).
VERTEX = [fmpq(-1), fmpq(1)]

CONVENTIONS = """\
Spacetime has D dimensions and the metric eta = diag(+1, -1, ..., -1), which raises and lowers \
every index. Scalar A goes from momentum p1 to p3, and scalar B from p2 to p4. All four are on \
shell (p^2 = m^2), and p1 + p2 = p3 + p4. Set s = (p1 + p2)^2 and t = (p1 - p3)^2. Wherever \
u = (p1 - p4)^2 appears, eliminate it with u = 2 mA^2 + 2 mB^2 - s - t.

Let I_{ab,hk} = (eta_ah eta_bk + eta_ak eta_bh)/2. The numerator of the de Donder propagator is \
P_{ab,hk} = I_{ab,hk} - c eta_ab eta_hk, with the constant c that makes it the inverse of \
I_{ab,hk} - eta_ab eta_hk/2 as a map on symmetric tensors.

The minimal vertex of a scalar of mass m that goes from p to p' is
  T_ab(p,p') = p_a p'_b + p'_a p_b + eta_ab (alpha p.p' + beta m^2),
with the constants alpha and beta for which (p - p')^a T_ab = 0 on shell, whatever p.p' and m^2 \
are."""


class Scalar(Struct, frozen=True):
    mass_squared: fmpq = ZERO
    #: Its coupling xi to curvature.
    coupling: fmpq = ZERO


class Exchange(Struct, frozen=True):
    """Each vertex is the minimal one plus 2 xi K, where K = q q - eta q^2 and q^2 = t."""

    dimension: int
    a: Scalar
    b: Scalar

    @property
    def u(self) -> fmpq_mpoly:
        return 2 * (self.a.mass_squared + self.b.mass_squared) - S - T

    @property
    def trace_weight(self) -> fmpq:
        """The constant c of the propagator."""
        return fmpq(1, self.dimension - 2)

    def trace(self, scalar: Scalar) -> fmpq_mpoly:
        return self._minimal_trace(scalar) - 2 * scalar.coupling * (self.dimension - 1) * T

    def contraction(self) -> fmpq_mpoly:
        """A^ab B_ab."""
        a, b = self.a, self.b
        both = a.mass_squared + b.mass_squared
        minimal = ((S - both) ** 2 + (self.u - both) ** 2) / 2 + both * T
        minimal += fmpq(self.dimension - 4, 4) * T**2
        # A minimal vertex is conserved, so its contraction with K is -t times its trace.
        mixed = -2 * T * (a.coupling * self._minimal_trace(b) + b.coupling * self._minimal_trace(a))
        return minimal + mixed + 4 * a.coupling * b.coupling * (self.dimension - 1) * T**2

    def numerator(self) -> fmpq_mpoly:
        """N(s, t) = A^ab P_{ab,hk} B^hk."""
        return self.contraction() - self.trace_weight * self.trace(self.a) * self.trace(self.b)

    def _minimal_trace(self, scalar: Scalar) -> fmpq_mpoly:
        return 2 * scalar.mass_squared + fmpq(self.dimension - 2, 2) * T
