"""Kerr-Newman thermodynamics: the first law, response functions and the Davies curve."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated

from flint import fmpq, fmpq_mpoly, fmpq_poly
from msgspec import Meta, Struct

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import BinaryProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact import dense, enclosures
from qgdiscovery.exact.bounds import check_small
from qgdiscovery.exact.numbers import ZERO, Row, Rows, height
from qgdiscovery.exact.roots import RealRoots
from qgdiscovery.physics.black_holes import (
    CONVENTIONS,
    QUANTITIES,
    RING,
    Quantity,
    Ratio,
    derivative,
)

MAX_TERMS = 16
MAX_EXPONENT = 12
#: Each potential, and the quantity whose change it multiplies in the first law.
CONJUGATES: Mapping[Quantity, Quantity] = {"tau": "sigma", "Omega": "J", "Phi": "Q"}
#: x^2 + 6x + 4y - 3 as a dense row. In (r, a, Q) it is a multiple of the denominator of the heat
#: capacity. It is irreducible, so it divides every polynomial that vanishes on the curve.
DAVIES = [fmpq(value) for value in (-3, 6, 4, 1, 0, 0)]

_QUICK_BITS = 1_500

_RATIO_LAYOUT = f"""\
A rational function of (r, a, Q) takes two rows: its numerator, then its denominator. Each row is \
a polynomial of 1 to {MAX_TERMS} terms, written end to end. A term is four entries c, i, j, k, for \
c r^i a^j Q^k, with c rational and i, j, k integers in 0..{MAX_EXPONENT}. For example, \
(r^2 - 3aQ)/(5r) is the two rows ["1", "2", "0", "0", "-3", "0", "1", "1"], ["5", "1", "0", "0"]. \
Terms may be in any order, like terms add up, and the two rows may share a factor. The denominator \
must not be the zero polynomial. Your function must equal the true one identically."""


class _KerrNewman(BinaryProblem, frozen=True, tag_field="kind"):
    def is_quick(self, certificate: Certificate) -> bool:
        return height(certificate.rows) <= _QUICK_BITS


class FirstLaw(_KerrNewman, frozen=True, tag="first_law"):
    def statement(self) -> str:
        return f"""\
{CONVENTIONS}

Find tau, Omega and Phi as functions of (r, a, Q), and the Smarr relation between them and M.

{_RATIO_LAYOUT}

The certificate has 7 `rows`:
- Rows 0 and 1: tau.
- Rows 2 and 3: Omega.
- Rows 4 and 5: Phi.
- Row 6: the three constants [alpha, beta, gamma] for which M = alpha tau sigma + beta Omega J + \
gamma Phi Q identically, in the shape ["7", "-1/2", "3"]."""

    def check_shape(self, certificate: Certificate) -> None:
        rows = certificate.rows
        _check_count(rows, 7)
        _check_terms(rows[:6])
        if len(rows[6]) != 3:
            raise Flaw(f"row 6 has {len(rows[6])} entries; it must have 3")

    def verify(self, certificate: Certificate) -> None:
        _verify_ratios(certificate.rows, {name: QUANTITIES[name] for name in CONJUGATES})
        mass = Ratio(RING.constant(0), RING.constant(1))
        for weight, (left, right) in zip(certificate.rows[6], CONJUGATES.items(), strict=True):
            top, bottom = QUANTITIES[left].times(QUANTITIES[right])
            mass = mass.plus(Ratio(weight * top, bottom))
        if not mass.equals(QUANTITIES["M"]):
            raise Flaw("row 6: the Smarr relation does not hold with these constants")


class Response(Struct, frozen=True, forbid_unknown_fields=True):
    """`times` (1 if None) times the derivative of `of` by `by`, with two quantities fixed."""

    of: Quantity
    by: Quantity
    fixed: tuple[Quantity, Quantity]
    times: Quantity | None = None

    def __str__(self) -> str:
        factor = f"{self.times} * " if self.times else ""
        return f"{factor}d({self.of})/d({self.by}) at fixed {' and '.join(self.fixed)}"

    def value(self) -> Ratio:
        ratio = derivative(self.of, self.by, self.fixed)
        return (ratio.times(QUANTITIES[self.times]) if self.times else ratio).reduced()


class Responses(_KerrNewman, frozen=True, tag="response"):
    responses: Annotated[tuple[Response, ...], Meta(min_length=1, max_length=8)]

    def __post_init__(self) -> None:
        for response in self.responses:
            if len({response.of, response.by, *response.fixed}) != 4:
                raise ValueError(f"responses: {response} must name four different quantities")
        if len(self._values) != len(self.responses):
            raise ValueError("responses: one is listed twice")
        for name, ratio in self._values.items():
            if all(part.is_constant() for part in ratio):
                raise ValueError(f"responses: {name} is a constant")
            if any(len(part) > MAX_TERMS for part in ratio):
                raise ValueError(f"responses: {name} needs over {MAX_TERMS} terms in a row")

    @cached_property
    def _values(self) -> dict[str, Ratio]:
        return {str(response): response.value() for response in self.responses}

    def statement(self) -> str:
        listed = "\n".join(
            f"- Rows {2 * index} and {2 * index + 1}: {response}."
            for index, response in enumerate(self.responses)
        )
        return f"""\
{CONVENTIONS}

A response function, such as a heat capacity, says how one of these quantities changes with \
another while two more are held fixed. Find those below, which `responses` also lists, as \
functions of (r, a, Q). Each d(X)/d(Y) is a partial derivative.

{_RATIO_LAYOUT} Cancel common factors if a row would otherwise be too long.

The certificate has {2 * len(self.responses)} `rows`:
{listed}"""

    def check_shape(self, certificate: Certificate) -> None:
        _check_count(certificate.rows, 2 * len(self.responses))
        _check_terms(certificate.rows)

    def verify(self, certificate: Certificate) -> None:
        _verify_ratios(certificate.rows, self._values)


class Davies(_KerrNewman, frozen=True, tag="davies"):
    y_values: Annotated[tuple[fmpq, ...], Meta(min_length=1, max_length=8)]
    width: fmpq

    def __post_init__(self) -> None:
        check_small("y_values", self.y_values, 10**6)
        if not all(0 <= y < fmpq(3, 4) for y in self.y_values):
            raise ValueError("y_values: the curve has a point with x > 0 only for 0 <= y < 3/4")
        if not fmpq(1, 10**30) <= self.width <= fmpq(1, 1000):
            raise ValueError("width: it must be between 10^-30 and 10^-3")

    @cached_property
    def _sections(self) -> list[RealRoots]:
        """At each y, the two values of x where DAVIES is zero. Only the second is positive."""
        one, x, y, xx, xy, yy = DAVIES
        return [
            RealRoots(fmpq_poly([one + y * at + yy * at**2, x + xy * at, xx]))
            for at in self.y_values
        ]

    def statement(self) -> str:
        listed = "\n".join(
            f"- Row {index}: an enclosure [lo, hi] of x on the curve at y = {y}."
            for index, y in enumerate(self.y_values, 1)
        )
        return f"""\
{CONVENTIONS}

Take r > 0 and r^2 > a^2 + Q^2, so that the temperature is positive. The heat capacity at fixed J \
and Q, which is proportional to tau * d(sigma)/d(tau) at fixed J and Q, diverges for some of these \
black holes. In the variables x = J^2/M^4 >= 0 and y = Q^2/M^2 they form a curve, the Davies \
curve. Find its equation, and its one point above each of `y_values`.

{dense.describe("x", "y")}

{enclosures.describe(self.width)}

The certificate has {len(self.y_values) + 1} `rows`:
- Row 0: a non-zero polynomial P(x,y) that vanishes on the whole curve, as a dense row of degree 2 \
in (x, y), so 6 entries. Its scale is free.
{listed}

The shape is {{"rows": [["5", "0", "0", "0", "-1/2", "0"], ["2", "2"], ...]}}."""

    def check_shape(self, certificate: Certificate) -> None:
        check_lengths(certificate.rows, [len(DAVIES)] + [2] * len(self.y_values))

    def verify(self, certificate: Certificate) -> None:
        curve, *intervals = certificate.rows
        numbered = [(index, lo, hi) for index, (lo, hi) in enumerate(intervals, 1)]
        enclosures.check_widths(numbered, self.width)
        scale = curve[0] / DAVIES[0]
        if not scale or curve != [scale * value for value in DAVIES]:
            raise Flaw("row 0 is not a non-zero polynomial that vanishes on the Davies curve")
        for (index, lo, hi), roots in zip(numbered, self._sections, strict=True):
            if not roots.encloses(1, lo, hi):
                raise Flaw(f"row {index} does not enclose x")


Parameters = FirstLaw | Responses | Davies


def _check_count(rows: Rows, count: int) -> None:
    if len(rows) != count:
        raise Flaw(f"expected {count} rows, but there are {len(rows)}")


def _check_terms(rows: Rows) -> None:
    for index, row in enumerate(rows):
        if len(row) % 4 or len(row) > 4 * MAX_TERMS:
            raise Flaw(f"row {index} must be 1 to {MAX_TERMS} terms of four entries: c, i, j, k")
        for position, entry in enumerate(row):
            if position % 4 and not (entry.q == 1 and 0 <= entry.p <= MAX_EXPONENT):
                raise Flaw(
                    f"row {index}, entry {position}: an exponent must be an integer in "
                    f"0..{MAX_EXPONENT}"
                )


def _verify_ratios(rows: Rows, expected: Mapping[str, Ratio]) -> None:
    for position, (name, ratio) in enumerate(expected.items()):
        index = 2 * position
        given = Ratio(_polynomial(rows[index]), _polynomial(rows[index + 1]))
        if given.bottom.is_zero():
            raise Flaw(f"row {index + 1}: the denominator is the zero polynomial")
        if not given.equals(ratio):
            raise Flaw(f"row {index} over row {index + 1} is not {name}")


def _polynomial(row: Row) -> fmpq_mpoly:
    terms: dict[tuple[int, ...], fmpq] = {}
    for start in range(0, len(row), 4):
        value, i, j, k = row[start : start + 4]
        powers = int(i.p), int(j.p), int(k.p)
        terms[powers] = terms.get(powers, ZERO) + value
    return RING.from_dict(terms)
