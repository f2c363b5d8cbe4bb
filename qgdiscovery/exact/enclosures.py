"""The width rule for closed intervals [lo, hi] that are claimed to hold a real number."""

from collections.abc import Iterable

from flint import fmpq

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import brief


def check_widths(rows_with_index: Iterable[tuple[int, fmpq, fmpq]], width: fmpq) -> None:
    """Require 0 <= hi - lo <= width of each (row index, lo, hi).

    Pass every enclosure of a submission through this before testing what any of them holds.
    Otherwise the verdicts on wide intervals could be used to bisect for the answer.
    """
    for index, lo, hi in rows_with_index:
        if hi < lo:
            raise Flaw(f"row {index}: hi is less than lo")
        if hi - lo > width:
            raise Flaw(f"row {index}: the width is {brief(hi - lo)}; the limit is {brief(width)}")


def describe(width: fmpq | str) -> str:
    """The rule, for a prompt. `width` is a number, or words such as a parameter's key."""
    return (
        "An enclosure of a real number is a pair of rationals lo, hi such that the exact number "
        f"lies in the closed interval [lo, hi], and 0 <= hi - lo <= {width}."
    )
