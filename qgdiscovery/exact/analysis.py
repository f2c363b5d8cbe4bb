"""Exact facts about an agent's own matrix, within a bound on the work."""

import math
from itertools import pairwise

from flint import fmpq_mat, fmpz_mat

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import Rows, brief, over_common_denominator

#: Limits on (the smaller side) x (the bits of the largest entry once denominators are cleared).
RANK_BITS = 20_000
POLYNOMIAL_BITS = 10_000
_PRINTED_BITS = 12_000


def analyze_matrix(rows: Rows) -> str:
    """The rank and, where they apply, the determinant, characteristic polynomial and inertia."""
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise Flaw(f"row {index} has {len(row)} entries, but row 0 has {len(rows[0])}")
    height, width = len(rows), len(rows[0])
    cleared = [over_common_denominator(row)[0] for row in rows]
    size = min(height, width) * max(entry.bit_length() for row in cleared for entry in row)
    if size > RANK_BITS:
        raise Flaw(
            f"the matrix is over this tool's limit: its smaller side times the bits of its largest "
            f"entry, with each row's denominators cleared, is {size:,}; the limit is {RANK_BITS:,}"
        )
    lines = [f"{height} x {width} matrix over the rationals. Rank: {fmpz_mat(cleared).rank()}."]
    if height == width:
        lines += _analyze_square(rows)
    return "\n".join(lines)


def _analyze_square(rows: Rows) -> list[str]:
    matrix = fmpq_mat(rows)
    lines = [f"Determinant: {brief(matrix.det(), _PRINTED_BITS // 4)}."]
    entries = [entry for row in rows for entry in row]
    common = 1
    for entry in entries:
        common = math.lcm(common, int(entry.q))
        if len(rows) * (common.bit_length() + entry.height_bits()) > POLYNOMIAL_BITS:
            return [
                *lines,
                "No characteristic polynomial or inertia: the side times the bits of an entry and "
                f"of the common denominator is over the limit of {POLYNOMIAL_BITS:,}.",
            ]
    coefficients = matrix.charpoly().coeffs()
    shown = ", ".join(brief(value, _PRINTED_BITS // len(coefficients)) for value in coefficients)
    lines.append(f"Characteristic polynomial det(x - A), by ascending power: [{shown}].")
    if matrix == matrix.transpose():
        # Every root is real, so Descartes' rule of signs counts the positive ones exactly.
        signs = [value > 0 for value in coefficients if value]
        positive = sum(left != right for left, right in pairwise(signs))
        zero = next(power for power, value in enumerate(coefficients) if value)
        negative = len(rows) - positive - zero
        lines.append(f"Inertia: {positive} positive, {negative} negative, {zero} zero.")
    return lines
