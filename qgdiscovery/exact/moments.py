"""Moments of finitely many atoms, and the Hankel test for moments of a measure on [0, 1]."""

from collections.abc import Iterator, Sequence
from operator import mul

from flint import fmpq, fmpz

from qgdiscovery.exact.numbers import over_common_denominator


def moments(
    nodes: Sequence[fmpq], weights: Sequence[fmpq], unit: int = 1
) -> Iterator[tuple[fmpz, fmpz]]:
    """sum w_j (x_j / unit)^t for t = 0, 1, ..., as a numerator and a positive denominator.

    The fractions are not reduced, which spares a gcd at every operation.
    """
    factors, step = over_common_denominator(nodes)
    terms, scale = over_common_denominator(weights)
    step *= unit
    while True:
        yield sum(terms[1:], terms[0]), scale
        terms = list(map(mul, terms, factors))
        scale *= step


def hausdorff_sequences(values: Sequence[fmpq]) -> tuple[list[fmpq], list[fmpq]]:
    """From the moments of a measure, those of it times 1 and times x (1 - x)."""
    return list(values), [values[t + 1] - values[t + 2] for t in range(len(values) - 2)]


def indefinite_pivot(sequence: Sequence[fmpq]) -> int | None:
    """Where elimination shows that the matrix (sequence[i + j]) is not positive semidefinite.

    This is Bareiss's elimination on the upper triangle. Its pivots have the signs of the usual
    ones, as every divisor is an earlier positive pivot.
    """
    entries, _ = over_common_denominator(sequence)
    size = (len(entries) + 1) // 2
    rows = [entries[2 * index : index + size] for index in range(size)]
    divisor = fmpz(1)
    for index in range(size):
        head, *rows = rows
        pivot = head[0]
        if pivot > 0:
            rows = [
                [(pivot * a - head[k] * b) // divisor for a, b in zip(row, head[k:], strict=True)]
                for k, row in enumerate(rows, 1)
            ]
            divisor = pivot
        elif any(head):
            return index
    return None
