from fractions import Fraction

from sympy import Matrix, Rational, Symbol, expand


def score(parameters, certificate):
    return Fraction(bool(_is_valid(parameters, certificate["rows"])))


def _is_valid(parameters, text):
    rows = [[Rational(entry) for entry in row] for row in text]
    if len(rows) != 6 or rows[0] != [2, 1, 2]:
        return False
    _, a, b, m, nodes, weights = rows
    n = parameters["order"]
    if (len(a), len(b), len(m)) != (n + 1, n, 2 * n + 1):
        return False
    if not 1 <= len(nodes) == len(weights) <= n + 1:
        return False
    y = [Rational(entry) for entry in parameters["data"]]
    s = [Rational(entry) for entry in parameters["errors"]]
    times = range(2 * n + 1)

    x = Symbol("x")
    first, second = (sum(c * x**i for i, c in enumerate(row)) for row in (a, b))
    polynomial = expand(first**2 + x * (1 - x) * second**2)
    p = [polynomial.coeff(x, t) for t in times]
    value = sum(p[t] * y[t] for t in times)
    if value >= 0:
        return False
    bound = value**2 / sum((s[t] * p[t]) ** 2 for t in times)
    cost = sum(((m[t] - y[t]) / s[t]) ** 2 for t in times)
    fitted = [sum(w * node**t for node, w in zip(nodes, weights, strict=True)) for t in times]
    return (
        bound >= Rational(parameters["min_bound"])
        and is_semidefinite(Matrix(n + 1, n + 1, lambda i, j: m[i + j]))
        and is_semidefinite(Matrix(n, n, lambda i, j: m[i + j + 1] - m[i + j + 2]))
        and cost <= Rational(parameters["ratio"]) * bound
        and all(0 <= node <= 1 for node in nodes)
        and min(weights) >= 0
        and all(abs(fitted[t] - m[t]) <= Rational(1, 10**30) for t in times)
    )


def is_semidefinite(matrix):
    """A symmetric M has no negative eigenvalue when det(x + M) has no negative coefficient."""
    return all(coefficient >= 0 for coefficient in (-matrix).charpoly().all_coeffs())
