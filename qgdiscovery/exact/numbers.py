"""Exact rationals: reading them as data, and describing them briefly."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from flint import fmpq, fmpz

from qgdiscovery.errors import Flaw, quote

Row = list[fmpq]
Rows = list[Row]

ZERO = fmpq(0)
ONE = fmpq(1)

_NUMBER = re.compile(r"\s*+([-+\u2212]?)([0-9]*+)(?:\s*+/\s*+([0-9]++)|\.([0-9]*+))?\s*+")
_EXPONENT = re.compile(r"[0-9.][eE][-+\u2212]?[0-9]")
_SHORT = 8  # Strings this short repeat often, and fit every digit limit.


def parse_number(value: object, digits: int) -> fmpq:
    """The rational that a JSON string or integer stands for. Nothing is ever evaluated.

    `digits` (9 or more) bounds the numerator and the denominator as written, without leading
    zeros. A decimal with k places, not counting trailing zeros, has the denominator 10^k.
    """
    if type(value) is str:
        return _parse_short(value) if len(value) <= _SHORT else _parse(value, digits)
    if type(value) is int:
        if abs(value) >= 10**digits:
            raise Flaw(f"the integer has more than {digits} digits")
        return fmpq(value)
    if type(value) is float:
        raise Flaw('a JSON float is not exact; write a string such as "1/4" or "0.25"')
    raise Flaw(f'expected a rational string such as "-1/3", but it is {quote(value)}')


@lru_cache(maxsize=4096)
def _parse_short(text: str) -> fmpq:
    return _parse(text, _SHORT)


def _parse(text: str, digits: int) -> fmpq:
    match = _NUMBER.fullmatch(text)
    if match is None or not (match[2] or match[4]):
        cause = "has an exponent" if _EXPONENT.search(text, 0, 200) else "is not a plain number"
        raise Flaw(f'{quote(text)} {cause}; write ASCII digits, as in "2", "-1/3" or "0.25"')
    sign, top, bottom, places = match.groups()
    if places:
        places = places.rstrip("0")
        top, bottom = top + places, "1" + "0" * len(places)
    top, bottom = top.lstrip("0") or "0", (bottom or "1").lstrip("0")
    if not bottom:
        raise Flaw(f"{quote(text)} has a zero denominator")
    if len(top) > digits or len(bottom) > digits:
        raise Flaw(f"{quote(text)} has more than {digits} digits in its numerator or denominator")
    return fmpq(int(top) if sign in "+" else -int(top), int(bottom))


def parse_integer(value: object, name: str, low: int, high: int) -> int:
    """An integer in low..high, given as a JSON integer or as a string."""
    if type(value) is int and low <= value <= high:
        return value
    try:
        number = parse_number(value, 40)
    except Flaw:
        raise Flaw(f"{name} must be an integer in {low}..{high}; it is {quote(value)}") from None
    return as_integer(number, name, low, high)


def as_integer(number: fmpq, name: str, low: int, high: int) -> int:
    """`number` as an int. Raises Flaw unless it is an integer in low..high."""
    if number.q != 1 or not low <= number <= high:
        raise Flaw(f"{name} must be an integer in {low}..{high}; it is {brief(number)}")
    return int(number.p)


def over_common_denominator(values: Collection[fmpq]) -> tuple[list[fmpz], fmpz]:
    """The numerators over the least common denominator, and that denominator."""
    common = fmpz(math.lcm(*(int(value.q) for value in values)))
    return [value.p * (common // value.q) for value in values], common


def height(rows: Iterable[Sequence[fmpq]]) -> int:
    """The bits of the larger of numerator and denominator, summed over all entries."""
    return sum(entry.height_bits() for row in rows for entry in row)


def decimal(number: fmpq, figures: int = 8) -> str:
    """`number` in scientific notation, cut to `figures` digits. For messages only."""
    if not number:
        return "0"
    top, bottom = abs(number.p), number.q
    shift = figures + 2 - (top.bit_length() - bottom.bit_length()) * 30103 // 100000
    text = str(top * 10**shift // bottom if shift >= 0 else top // (bottom * 10**-shift))
    return f"{'-' if number < 0 else ''}{text[0]}.{text[1:figures]}e{len(text) - 1 - shift}"


def brief(number: fmpq, bits: int = 140) -> str:
    """`number` exactly if it has at most `bits` bits, else approximately."""
    return str(number) if number.height_bits() <= bits else f"about {decimal(number)}"
