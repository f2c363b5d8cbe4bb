"""Kerr-Newman thermodynamics, as rational functions of the state (r, a, Q)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from flint import fmpq_mpoly, fmpq_mpoly_ctx

RING = fmpq_mpoly_ctx.get(("r", "a", "Q"), "lex")

Quantity = Literal["M", "J", "Q", "sigma", "tau", "Omega", "Phi"]

CONVENTIONS = """\
A Kerr-Newman black hole is described, in units G = c = hbar = k_B = 1, by three independent \
variables: the radius r of its outer horizon, its spin parameter a and its charge Q. Its mass, its \
angular momentum, and its entropy S divided by pi are
  M = (r^2 + a^2 + Q^2)/(2r),  J = a M,  sigma = r^2 + a^2.
The first law, dM = tau d(sigma) + Omega dJ + Phi dQ, defines tau (pi times the temperature), the \
angular velocity Omega and the electric potential Phi."""


class Ratio(NamedTuple):
    top: fmpq_mpoly
    bottom: fmpq_mpoly

    def times(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def plus(self, other: "Ratio") -> "Ratio":
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def equals(self, other: "Ratio") -> bool:
        return self.top * other.bottom == other.top * self.bottom

    def reduced(self) -> "Ratio":
        common = self.top.gcd(self.bottom)
        return Ratio(self.top / common, self.bottom / common)


def _quantities() -> dict[Quantity, Ratio]:
    r, a, q = RING.gens()
    one, sigma = RING.constant(1), r**2 + a**2
    return {
        "M": Ratio(sigma + q**2, 2 * r),
        "J": Ratio(a * (sigma + q**2), 2 * r),
        "Q": Ratio(q, one),
        "sigma": Ratio(sigma, one),
        "tau": Ratio(r**2 - a**2 - q**2, 4 * r * sigma),
        "Omega": Ratio(a, sigma),
        "Phi": Ratio(q * r, sigma),
    }


QUANTITIES = _quantities()


def derivative(of: Quantity, by: Quantity, fixed: Sequence[Quantity]) -> Ratio:
    """A partial derivative with two quantities held fixed: a ratio of Jacobians in (r, a, Q).

    Its denominator is zero if `by` and the two are not independent.
    """
    b, c = (_scaled_gradient(QUANTITIES[name]) for name in fixed)
    # The one direction in which neither of the two changes.
    tangent = [b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2] for i in range(3)]

    def rate(quantity: Ratio) -> Ratio:
        x, y, z = (g * t for g, t in zip(_scaled_gradient(quantity), tangent, strict=True))
        return Ratio(x + y + z, quantity.bottom**2)

    top, bottom = rate(QUANTITIES[by])
    return rate(QUANTITIES[of]).times(Ratio(bottom, top))


def _scaled_gradient(quantity: Ratio) -> list[fmpq_mpoly]:
    """The gradient times the square of the denominator."""
    top, bottom = quantity
    return [top.derivative(i) * bottom - top * bottom.derivative(i) for i in range(3)]
