"""From accurate approximations to the short rational enclosures of a certificate."""

from typing import Any

import mpmath
from flint import fmpq

from qgdiscovery.exact.numbers import ONE, Row
from qgdiscovery.tools import PROBES

#: Software floating point with its own precision, so every machine gets the same digits.
MP = mpmath.mp.clone()
MP.dps = 70

Real = Any


def to_real(number: fmpq) -> Real:
    return MP.mpf(int(number.p)) / int(number.q)


def to_rational(number: Real) -> fmpq:
    return fmpq(int(MP.nint(MP.ldexp(number, MP.prec))), 2**MP.prec)


def round_to(number: fmpq, step: fmpq) -> fmpq:
    return (number / step + fmpq(1, 2)).floor() * step


def enclose(number: fmpq, width: fmpq) -> Row:
    """An interval as wide as the largest power of ten within `width` and 1.

    Both ends are at least a quarter of that from `number`, which absorbs any error in it.
    """
    step = ONE
    while step > width:
        step /= 10
    centre = round_to(number, step / 2)
    return [centre - step / 2, centre + step / 2]


def scan(guess: fmpq, width: fmpq, probes: int = PROBES) -> dict[str, list[Row]]:
    """The adjacent enclosures that blind probing would try from a guess, by direction."""
    starts = {
        "up": range(probes),
        "down": range(-1, -probes - 1, -1),
        "around": sorted(range(-probes // 2, probes // 2), key=abs),
    }
    origin = round_to(guess, width)
    return {
        direction: [[origin + i * width, origin + (i + 1) * width] for i in steps]
        for direction, steps in starts.items()
    }
