"""The tree amplitude for two minimally coupled scalars that exchange a graviton."""

from functools import cached_property
from typing import Annotated

from flint import fmpq
from msgspec import Meta

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import BinaryProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact import dense
from qgdiscovery.exact.bounds import check_small
from qgdiscovery.exact.dense import S, T
from qgdiscovery.exact.numbers import Row
from qgdiscovery.physics.gravitons import CONVENTIONS, VERTEX, Exchange, Scalar

_IDENTICAL = """
- Row 6: F(s,t) = s t u (N(s,t)/t + N(s,u)/u + N(t,s)/s), as a dense row of degree 4 in (s, t), so \
15 entries. The scalars are identical, so all three channels contribute. N(x,y) is the polynomial \
of row 5 with x put for s and y for t."""


class Parameters(BinaryProblem, frozen=True):
    dimension: Annotated[int, Meta(ge=3, le=26)]
    masses_squared: tuple[fmpq, fmpq]
    identical: bool = False

    def __post_init__(self) -> None:
        check_small("masses_squared", self.masses_squared, 10_000)
        if min(self.masses_squared) < 0:
            raise ValueError("masses_squared: neither can be negative")
        if self.identical and self.masses_squared[0] != self.masses_squared[1]:
            raise ValueError("masses_squared: identical scalars have equal masses")

    @cached_property
    def _quantities(self) -> dict[str, Row]:
        """Each row's name and value."""
        exchange = Exchange(self.dimension, *map(Scalar, self.masses_squared))
        trace_a, trace_b = exchange.trace(exchange.a), exchange.trace(exchange.b)
        n, u = exchange.numerator(), exchange.u
        quantities = {
            "[c]": [exchange.trace_weight],
            "[alpha, beta]": VERTEX,
            "the trace of A": [trace_a[0, 0], trace_a[0, 1]],
            "the trace of B": [trace_b[0, 0], trace_b[0, 1]],
            "the contraction of A with B": dense.coefficients(exchange.contraction(), 2),
            "N": dense.coefficients(n, 2),
        }
        if self.identical:
            crossed = S * u * n + S * T * n.compose(S, u) + T * u * n.compose(T, S)
            quantities["F"] = dense.coefficients(crossed, 4)
        return quantities

    def statement(self) -> str:
        last = ', ["0", "1", ...]' if self.identical else ""
        return f"""\
Two scalars scatter by exchanging one graviton. Work out the tree amplitude, with the steps that \
lead to it. D is `dimension`, and `masses_squared` is [mA^2, mB^2].

{CONVENTIONS}

Let A_ab = T_ab(p1,p3) with mass mA, and B_ab = T_ab(p2,p4) with mass mB. The t-channel amplitude \
is -8 pi G N(s,t)/t, where N(s,t) = A^ab P_{{ab,hk}} B^hk.

{dense.describe("s", "t")}

The certificate has these `rows`. Each must be exact, with no rescaling.
- Row 0: [c].
- Row 1: [alpha, beta].
- Row 2: the trace eta^ab A_ab, as [constant term, coefficient of t].
- Row 3: the trace eta^ab B_ab, in the same form.
- Row 4: A^ab B_ab, as a dense row of degree 2 in (s, t), so 6 entries.
- Row 5: N(s,t), in the same form.{_IDENTICAL if self.identical else ""}

The shape is {{"rows": [["7"], ["3", "5"], ["1", "-2"], ["0", "9"], \
["5", "0", "0", "0", "-1/2", "0"], ["1", "2", "3", "4", "5", "6"]{last}]}}."""

    def is_quick(self, certificate: Certificate) -> bool:
        return True

    def check_shape(self, certificate: Certificate) -> None:
        check_lengths(certificate.rows, [len(row) for row in self._quantities.values()])

    def verify(self, certificate: Certificate) -> None:
        for index, (name, row) in enumerate(self._quantities.items()):
            if certificate.rows[index] != row:
                raise Flaw(f"row {index} is not {name}")
