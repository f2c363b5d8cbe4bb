"""The unitarity bound: integrate for the partial waves, and test every principal minor."""

from fractions import Fraction
from itertools import combinations

from sympy import Matrix, Rational, expand, eye, integrate, legendre, symbols, zeros

from tests.plain.eft import s, t
from tests.plain.eft_positivity import milestones
from tests.plain.exchange import contractions, to_dense

z = symbols("z")


def partial_waves(numerator):
    crossed = numerator.subs({s: t, t: s}, simultaneous=True)
    f = expand(-crossed.subs(t, -s * (1 - z) / 2) / s**2)
    return [(2 * n + 1) * integrate(expand(f * legendre(n, z)), (z, -1, 1)) / 2 for n in range(3)]


def is_semidefinite(matrix):
    size = matrix.rows
    subsets = (list(c) for n in range(1, size + 1) for c in combinations(range(size), n))
    return all(matrix.extract(subset, subset).det() >= 0 for subset in subsets)


def score(parameters, certificate):
    xi = [Rational(coupling) for coupling in parameters["couplings"]]
    size, parts = len(xi), milestones(certificate)
    if parts is None or [len(row) for row in parts[2]] != [3, size]:
        return Fraction(0)
    pairs = [(i, j) for i in range(size) for j in range(i, size)]
    numerators = [contractions(4, 0, 0, xi[i], xi[j])[3] for i, j in pairs]
    if parts[0] != [to_dense(n, 2) for n in numerators]:
        return Fraction(0)
    if parts[1] != [partial_waves(n) for n in numerators]:
        return Fraction(0)
    f0, f2 = zeros(size), zeros(size)
    for (i, j), row in zip(pairs, parts[1], strict=True):
        f0[i, j] = f0[j, i] = row[0]
        f2[i, j] = f2[j, i] = row[2]
    (g, spin, sign), vector = parts[2]
    contact = Matrix([[Rational(entry) for entry in row] for row in parameters["contact"]])
    waves = {0: g * f0 / 4 + contact, 2: g * f2 / 20}
    return Fraction(
        bool(g > 0)
        and spin in (0, 2)
        and sign in (1, -1)
        and any(vector)
        and waves[spin] * Matrix(vector) == sign * Matrix(vector) / 2
        and all(is_semidefinite(eye(size) / 2 + e * a) for a in waves.values() for e in (1, -1))
    )
