"""Bounds on rational parameters, which keep a task's answer within the digit limit."""

import math
from collections.abc import Collection

from flint import fmpq


def check_small(field: str, values: Collection[fmpq], most: int) -> None:
    """Require that over their common denominator, it and every numerator are at most `most`."""
    common = math.lcm(*(int(value.q) for value in values))
    if common > most or any(abs(value * common) > most for value in values):
        raise ValueError(
            f"{field}: the least common denominator, and each numerator over it, must be at most "
            f"{most:,} in size"
        )
