from fractions import Fraction
from itertools import combinations

from sympy import Matrix, Rational

from tests.plain.real_numbers import encloses, read_milestones
from tests.plain.spin_tensors import basis_of_invariants, chi, combine, commutator, inner, moduli


def score(parameters, certificate):
    parts = read_milestones(certificate)
    return Fraction(bool(parts and is_valid(parameters, *parts)))


def is_valid(parameters, first, second, third):
    spins, width = parameters["twice_spins"], Rational(parameters["width"])
    triples = list(zip(parameters["signs"], combinations(range(len(spins)), 3), strict=True))

    def k(tensor):
        return combine(
            *((sign, commutator(spins, *legs, tensor)) for sign, legs in triples if sign)
        )

    basis = basis_of_invariants(spins, first)
    (*matrix, coefficients), (*enclosures, state) = second, third
    if not basis or len(matrix) != len(basis):
        return False
    if any(len(row) != len(basis) for row in (*matrix, state)):
        return False
    if [k(b) for b in basis] != [combine(*zip(row, basis, strict=True)) for row in matrix]:
        return False
    polynomial = chi(Matrix(matrix))
    values = moduli(polynomial)
    if coefficients != polynomial.all_coeffs()[::-1] or len(enclosures) != len(values):
        return False
    for row, (q, count) in zip(enclosures, values, strict=True):
        if row[0] != count or not encloses(row[1:], q, width):
            return False
    v = combine(*zip(state, basis, strict=True))
    return v and inner(spins, k(v), k(v)) >= max(enclosures[-1][1], 0) ** 2 * inner(spins, v, v)
