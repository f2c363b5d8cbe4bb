"""Graviton exchange: multiply out the vertices term by term, using a table of dot products."""

from fractions import Fraction

from sympy import Poly, Rational, cancel, expand

from tests.plain.eft import monomials, read_rows, s, t


def to_dense(expression, degree):
    polynomial = Poly(expression, s, t)
    return [polynomial.coeff_monomial(m) for m in monomials(degree)]


def contractions(dimension, mass_a, mass_b, xi_a=0, xi_b=0):
    """tr A, tr B, A.B and N."""
    u = 2 * mass_a + 2 * mass_b - s - t
    products = {(1, 1): mass_a, (3, 3): mass_a, (2, 2): mass_b, (4, 4): mass_b}
    products[1, 2] = products[3, 4] = (s - mass_a - mass_b) / 2
    products[1, 4] = products[2, 3] = (mass_a + mass_b - u) / 2
    products[1, 3], products[2, 4] = mass_a - t / 2, mass_b - t / 2

    def dot(i, j):
        return products[min(i, j), max(i, j)]

    def vertex(p, k, xi):
        """Terms (weight, i, j) for p_i p_j, and the weight of the metric."""
        dyads = [(1 - 2 * xi, p, k), (1 - 2 * xi, k, p), (2 * xi, p, p), (2 * xi, k, k)]
        return dyads, dot(p, p) - dot(p, k) - 2 * xi * t

    (a, metric_a), (b, metric_b) = vertex(1, 3, xi_a), vertex(2, 4, xi_b)
    bare_a, bare_b = (sum(w * dot(i, j) for w, i, j in dyads) for dyads in (a, b))
    product = sum(v * w * dot(i, m) * dot(j, n) for v, i, j in a for w, m, n in b)
    product += metric_a * bare_b + metric_b * bare_a + dimension * metric_a * metric_b
    trace_a, trace_b = bare_a + dimension * metric_a, bare_b + dimension * metric_b
    numerator = product - trace_a * trace_b / (dimension - 2)
    return [expand(value) for value in (trace_a, trace_b, product, numerator)]


def score(parameters, certificate):
    dimension = parameters["dimension"]
    mass_a, mass_b = map(Rational, parameters["masses_squared"])
    trace_a, trace_b, product, n = contractions(dimension, mass_a, mass_b)
    expected = [[Rational(1, dimension - 2)], [-1, 1]]
    expected += [[trace.coeff(t, 0), trace.coeff(t, 1)] for trace in (trace_a, trace_b)]
    expected += [to_dense(product, 2), to_dense(n, 2)]
    if parameters.get("identical"):
        u = 4 * mass_a - s - t
        channels = n / t + n.subs(t, u) / u + n.subs({s: t, t: s}, simultaneous=True) / s
        expected.append(to_dense(cancel(s * t * u * channels), 4))
    return Fraction(read_rows(certificate) == expected)
