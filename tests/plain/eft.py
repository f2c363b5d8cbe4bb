"""Amplitude bases: substitute into each row, and find the dimension as a nullity."""

from fractions import Fraction

from sympy import Matrix, Poly, Rational, expand, symbols

s, t = symbols("s t")


def read_rows(certificate):
    return [[Rational(entry) for entry in row] for row in certificate["rows"]]


def monomials(degree, x=s, y=t):
    return [x ** (n - k) * y**k for n in range(degree + 1) for k in range(n + 1)]


def from_dense(row, degree, x=s, y=t):
    return sum(c * m for c, m in zip(row, monomials(degree, x, y), strict=True))


def violations(amplitude, total, symmetry, regge):
    """The non-zero coefficients of everything that has to vanish."""
    polynomial = Poly(amplitude, s, t)
    parts = [Poly(expand(amplitude - amplitude.subs(s, total - s - t)), s, t).as_dict()]
    if symmetry == "stu":
        swapped = amplitude.subs({s: t, t: s}, simultaneous=True)
        parts.append(Poly(amplitude - swapped, s, t).as_dict())
    if regge is not None:
        parts.append({powers: c for powers, c in polynomial.as_dict().items() if powers[0] > regge})
    return {(n, powers): c for n, part in enumerate(parts) for powers, c in part.items()}


def dimension(total, symmetry, degree, regge):
    columns = [violations(m, total, symmetry, regge) for m in monomials(degree)]
    matrix = Matrix([[column.get(key, 0) for column in columns] for key in set().union(*columns)])
    return len(columns) - matrix.to_DM().rank()


def is_basis(rows, total, symmetry, degree, regge):
    if any(len(row) != len(monomials(degree)) for row in rows):
        return False
    if any(violations(from_dense(row, degree), total, symmetry, regge) for row in rows):
        return False
    return len(rows) == Matrix(rows).to_DM().rank() == dimension(total, symmetry, degree, regge)


def score(parameters, certificate):
    total, regge = Rational(parameters["total"]), parameters.get("regge")
    rows = read_rows(certificate)
    return Fraction(is_basis(rows, total, parameters["symmetry"], parameters["degree"], regge))
