"""Quantum extremal surfaces in JT gravity: a saddle, its entropy, and an island transition."""

from functools import cached_property
from typing import ClassVar

from flint import fmpq, fmpq_poly

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import BinaryProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.bounds import check_range
from qgdiscovery.exact.enclosures import check_widths, describe
from qgdiscovery.exact.logarithms import LogSum
from qgdiscovery.exact.numbers import ZERO, height
from qgdiscovery.physics.islands import (
    BATH_RANGE,
    SCALE_RANGE,
    THERMAL,
    ZERO_TEMPERATURE,
    ColdEndPoint,
    EndPoint,
    ThermalEndPoint,
)

WIDTH = fmpq(1, 10**6)
BRACKET_WIDTH = fmpq(1, 10**3)

_QUICK_BITS = 400

_SETTING = """\
Jackiw-Teitelboim gravity is joined to a flat bath. The entropy of a region of the bath is found \
by extremising a generalised entropy over the end points of an island in the gravitating region. \
Entropies are in units of c/6 with cutoff constants dropped, and log is the natural logarithm. \
The parameter s0 is the extremal entropy, and k is the scale of the dilaton."""


class _Surface(BinaryProblem, frozen=True, tag_field="kind"):
    s0: fmpq
    k: fmpq

    def __post_init__(self) -> None:
        check_range("s0", self.s0, (ZERO, fmpq(10)))
        check_range("k", self.k, SCALE_RANGE)

    def is_quick(self, certificate: Certificate) -> bool:
        return height(certificate.rows) <= _QUICK_BITS


class _OneSaddle(_Surface, frozen=True):
    coefficients: ClassVar[int]

    @cached_property
    def end_point(self) -> EndPoint:
        raise NotImplementedError

    @cached_property
    def entropy(self) -> LogSum:
        return LogSum(self.s0) + self.end_point.minimum

    def _layout(self, position: str, function: str) -> str:
        count = self.coefficients
        example = ", ".join(f'"{entry}"' for entry in ("7", "-1/2", "0", "1")[:count])
        return f"""\
It has one stationary point {position}*, where it takes its minimum {function}*. Find both.

{describe(WIDTH)}

The certificate has three rows:
- Row 0: the {count} rational coefficients, by ascending power, of a non-zero polynomial of degree \
at most {count - 1} with {position}* as an exact root. It may have other roots, and any scale.
- Row 1: [lo, hi], an enclosure of {position}*.
- Row 2: [lo, hi], an enclosure of s0 + {function}*.

The shape, with made-up numbers: \
{{"rows": [[{example}], ["1.5", "1.500001"], ["2.25", "2.250001"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        check_lengths(certificate.rows, [self.coefficients, 2, 2])

    def verify(self, certificate: Certificate) -> None:
        coefficients, (x_lo, x_hi), (lo, hi) = certificate.rows
        check_widths([(1, x_lo, x_hi), (2, lo, hi)], WIDTH)
        polynomial = fmpq_poly(coefficients)
        if polynomial.is_zero():
            raise Flaw("row 0 is the zero polynomial")
        if polynomial % self.end_point.minimal_polynomial:
            raise Flaw("row 0: the polynomial does not vanish at the stationary point")
        if not self.end_point.saddle_lies_in(x_lo, x_hi):
            raise Flaw("row 1 does not enclose the stationary point")
        if not self.entropy.lies_in(lo, hi):
            raise Flaw("row 2 does not enclose the entropy")


class ZeroTemperature(_OneSaddle, frozen=True, tag="zero_temperature"):
    b: fmpq

    coefficients = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("b", self.b, SCALE_RANGE)

    @cached_property
    def end_point(self) -> EndPoint:
        return ColdEndPoint(self.k, self.b)

    def statement(self) -> str:
        return f"""\
{_SETTING}

At zero temperature, let the bath region end at distance b from the boundary, and the island at \
distance a on the other side. The generalised entropy is s0 + z, with
  {ZERO_TEMPERATURE}.
{self._layout("a", "z")}"""


class Thermal(_OneSaddle, frozen=True, tag="thermal"):
    B: fmpq

    coefficients = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("B", self.B, BATH_RANGE)

    @cached_property
    def end_point(self) -> EndPoint:
        return ThermalEndPoint(self.k, self.B)

    def statement(self) -> str:
        return f"""\
{_SETTING}

At inverse temperature beta, let the bath region end at distance b from the boundary, and the \
island at distance a on the other side. With B = exp(2 pi b / beta) and x = exp(2 pi a / beta), \
the generalised entropy is s0 + h, with
  {THERMAL}.
{self._layout("x", "h")}"""


class IntervalTransition(_Surface, frozen=True, tag="interval_transition"):
    b1: fmpq

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("b1", self.b1, SCALE_RANGE)

    @cached_property
    def near_entropy(self) -> LogSum:
        return LogSum(self.s0) + ColdEndPoint(self.k, self.b1).minimum

    def delta(self, b: fmpq) -> LogSum:
        """The entropy of [b1, b] without an island, less that with one. Needs b > b1."""
        far_entropy = LogSum(self.s0) + ColdEndPoint(self.k, b).minimum
        return LogSum(argument=(b - self.b1) ** 2) - self.near_entropy - far_entropy

    def statement(self) -> str:
        return f"""\
{_SETTING}

At zero temperature, a bath end point at distance b from the boundary and an island end point at \
distance a on the other side contribute s0 + z, with
  {ZERO_TEMPERATURE}.
Write z*(b) for the minimum of z over a. Take the bath interval [b1, b], and treat the two ends of \
its island as independent. The entropy without the island, less that with it, is
  Delta(b) = 2 log(b - b1) - 2 s0 - z*(b1) - z*(b), for b > b1.
Delta increases with b. Bracket the transition, where it is zero.

{describe(WIDTH)}

The certificate has four rows of two entries:
- Row 0: [lo, hi], an enclosure of s0 + z*(b1).
- Row 1: [L, H], with L > b1 and 0 <= H - L <= {BRACKET_WIDTH}.
- Row 2: [lo, hi], an enclosure of Delta(L), with hi < 0 strictly.
- Row 3: [lo, hi], an enclosure of Delta(H), with lo > 0 strictly.

The shape, with made-up numbers: {{"rows": [["1.5", "1.500001"], ["200", "200.001"], \
["-0.000003", "-0.000002"], ["0.000004", "0.000005"]]}}"""

    def check_shape(self, certificate: Certificate) -> None:
        check_lengths(certificate.rows, [2, 2, 2, 2])

    def verify(self, certificate: Certificate) -> None:
        (lo, hi), (low, high), (low_lo, low_hi), (high_lo, high_hi) = certificate.rows
        check_widths([(0, lo, hi), (2, low_lo, low_hi), (3, high_lo, high_hi)], WIDTH)
        check_widths([(1, low, high)], BRACKET_WIDTH)
        if low <= self.b1:
            raise Flaw("row 1: L must be greater than b1")
        # Only the agent's own signs are reported. The true sign of Delta could be bisected on.
        if low_hi >= 0:
            raise Flaw("row 2: hi must be negative")
        if high_lo <= 0:
            raise Flaw("row 3: lo must be positive")
        if not self.near_entropy.lies_in(lo, hi):
            raise Flaw("row 0 does not enclose s0 + z*(b1)")
        if not self.delta(low).lies_in(low_lo, low_hi):
            raise Flaw("row 2 does not enclose Delta(L)")
        if not self.delta(high).lies_in(high_lo, high_hi):
            raise Flaw("row 3 does not enclose Delta(H)")


Parameters = ZeroTemperature | Thermal | IntervalTransition
