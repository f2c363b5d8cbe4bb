"""Witnesses against positivity that come from one factorisation, with no optimisation.

mpmath computes in software, so every machine gets the same digits.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import mpmath
from flint import fmpq, fmpq_mat

from qgdiscovery.exact.moments import hausdorff_sequences, indefinite_pivot
from qgdiscovery.exact.numbers import ONE, ZERO, Row, Rows
from qgdiscovery.families.spectral_repair import Parameters, witness_polynomial

_DIGITS = 40
_SCALE = 10**20


def cheap_witnesses(problem: Parameters) -> dict[str, list[Rows]]:
    """By method: a direction for A alone, one for B alone, and the best mixture of the two."""
    sequences = hausdorff_sequences(problem.data)
    bars = [problem.errors, problem.errors[1:-1]]
    with mpmath.workdps(_DIGITS):
        methods = {
            "lowest eigenvector": [_lowest(values, [ONE] * len(values)) for values in sequences],
            "lowest eigenvector at unit diagonal": [_lowest(v, v) for v in sequences],
            "lowest eigenvector in error bars": list(map(_lowest, sequences, bars)),
            "failing pivot": [_failing_pivot(values) for values in sequences],
        }
    witnesses = {name: list(_uses(problem, a, b)) for name, (a, b) in methods.items()}
    pairs = product(*zip(*methods.values(), strict=True))
    mixtures = [witness for a, b in pairs for witness in _mixture(problem, a, b)]
    return witnesses | {"any two directions mixed": mixtures}


def _lowest(sequence: Sequence[fmpq], scales: Sequence[fmpq]) -> Row:
    """The lowest eigenvector of a Hankel matrix, relative to the diagonal of another."""
    units = [mpmath.sqrt(abs(_real(scale))) or 1 for scale in scales[::2]]
    matrix = [
        [_real(sequence[i + j]) / (left * right) for j, right in enumerate(units)]
        for i, left in enumerate(units)
    ]
    _, vectors = mpmath.eigsy(mpmath.matrix(matrix))
    return _normalised([vectors[i, 0] / unit for i, unit in enumerate(units)])


def _failing_pivot(sequence: Sequence[fmpq]) -> Row:
    """The orthogonal polynomial whose squared norm is the first negative pivot."""
    size = (len(sequence) + 1) // 2
    degree = indefinite_pivot(sequence) or 0
    block = fmpq_mat(
        degree, degree, [sequence[i + j] for i in range(degree) for j in range(degree)]
    )
    lower = block.solve(fmpq_mat(degree, 1, [-value for value in sequence[degree : 2 * degree]]))
    return _normalised([*map(_real, lower.entries()), 1, *[0] * (size - 1 - degree)])


def _uses(problem: Parameters, a: Row, b: Row) -> Iterator[Rows]:
    yield from ([a, [ZERO] * len(b)], [[ZERO] * len(a), b], [a, b])
    yield from _mixture(problem, a, b)


def _mixture(problem: Parameters, a: Row, b: Row) -> Iterator[Rows]:
    """The multiples of `a` and `b` with the highest bound, if that uses both."""
    parts = witness_polynomial(a, []), witness_polynomial([], b)
    scaled = fmpq_mat([[part[t] * s for t, s in enumerate(problem.errors)] for part in parts])
    data = fmpq_mat([[-y / s] for y, s in zip(problem.data, problem.errors, strict=True)])
    # A^2 has even order at 0 and x (1 - x) B^2 odd, so the two rows are independent.
    shares = (scaled * scaled.transpose()).solve(scaled * data).entries()
    if min(shares) > 0:
        factors = [fmpq((share / max(shares) * _SCALE).floor().isqrt(), 10**10) for share in shares]
        yield [[entry * k for entry in row] for row, k in zip((a, b), factors, strict=True)]


def _real(value: fmpq) -> Any:
    return mpmath.mpf(int(value.p)) / int(value.q)


def _normalised(vector: Sequence[Any]) -> Row:
    largest = max(map(abs, vector))
    return [fmpq(int(mpmath.mpf(entry) / largest * _SCALE), _SCALE) for entry in vector]
