"""Bounds on rational parameters, which keep a task's answer within the digit limit."""

from collections.abc import Collection

from flint import fmpq

from qgdiscovery.exact.numbers import over_common_denominator


def check_small(field: str, values: Collection[fmpq], most: int) -> None:
    """Require that over their common denominator, it and every numerator are at most `most`."""
    numerators, common = over_common_denominator(values)
    if common > most or any(abs(numerator) > most for numerator in numerators):
        raise ValueError(
            f"{field}: the least common denominator, and each numerator over it, must be at most "
            f"{most:,} in size"
        )


def check_range(name: str, value: fmpq, bounds: tuple[fmpq, fmpq], digits: int = 12) -> None:
    """Refuse a parameter that is out of bounds, or too long to check quickly."""
    if max(abs(value.p), value.q) >= 10**digits:
        raise ValueError(f"{name} has more than {digits} digits in its numerator or denominator")
    if not bounds[0] <= value <= bounds[1]:
        raise ValueError(f"{name} must be from {bounds[0]} to {bounds[1]}; it is {value}")
