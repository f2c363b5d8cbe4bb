"""An inequality as one row c, in the order of an entropy vector S, that claims c . S >= 0."""

from collections.abc import Sequence

from qgdiscovery.families.entropy_inequality import Inequality
from qgdiscovery.physics.regions import regions


def coefficients(problem: Inequality) -> list[int]:
    return [problem.lhs.get(x, 0) - problem.rhs.get(x, 0) for x in regions(problem.parties)]


def from_coefficients(parties: int, row: Sequence[int]) -> Inequality:
    terms = list(zip(regions(parties), row, strict=True))
    lhs = {name: count for name, count in terms if count > 0}
    rhs = {name: -count for name, count in terms if count < 0}
    return Inequality(parties, lhs, rhs)
