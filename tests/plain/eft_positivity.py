"""Positivity bounds: expand each amplitude, and minimise each cubic by calculus."""

from fractions import Fraction

from sympy import Poly, Rational, expand, symbols

from tests.plain.eft import from_dense, is_basis, read_rows, s, t

nu, x = symbols("nu x")


def milestones(certificate):
    """The three parts of a final certificate, or None if its header is wrong."""
    header, *rows = read_rows(certificate) or [[]]
    if len(header) != 3 or not all(n.is_integer and n > 0 for n in header):
        return None
    a, b, c = header
    return (rows[:a], rows[a : a + b], rows[a + b :]) if a + b + c == len(rows) else None


def moments(amplitude):
    forward = expand(amplitude.subs(t, 0).subs(s, 1 + nu))
    return [forward.coeff(nu, 2 * n + 2) for n in range(4)]


def is_extreme(amplitudes, given, sign, coordinates, measure, cubic):
    if len(coordinates) != len(amplitudes) or len(measure) not in (2, 4, 6, 8) or len(cubic) != 4:
        return False
    mu = moments(sum(c * b for c, b in zip(coordinates, amplitudes, strict=True)))
    atoms = list(zip(measure[::2], measure[1::2], strict=True))
    if mu[:3] != given or sign * cubic[3] <= 0:
        return False
    p = Poly(cubic[::-1], x)
    candidates = [0, 1, *(root for root in p.diff().real_roots() if 0 < root < 1)]
    return (
        all(0 <= point <= 1 and weight >= 0 for point, weight in atoms)
        and mu == [sum(weight * point**n for point, weight in atoms) for n in range(4)]
        and all(expand(p.as_expr().subs(x, point)) >= 0 for point in candidates)
        and sum(a * b for a, b in zip(cubic, mu, strict=True)) == 0
    )


def score(parameters, certificate):
    parts, degree = milestones(certificate), parameters["degree"]
    if parts is None or not is_basis(parts[0], 2, "stu", degree, None):
        return Fraction(0)
    basis, table, ends = parts
    amplitudes = [from_dense(row, degree) for row in basis]
    given = [Rational(moment) for moment in parameters["moments"]]
    return Fraction(
        table == [list(row) for row in zip(*map(moments, amplitudes), strict=True)]
        and len(ends) == 6
        and is_extreme(amplitudes, given, 1, *ends[:3])
        and is_extreme(amplitudes, given, -1, *ends[3:])
    )
