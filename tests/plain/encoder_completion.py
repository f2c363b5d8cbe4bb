"""Reconstructability straight from its definition, as ranks over GF(p) in SymPy."""

from fractions import Fraction

from sympy import GF
from sympy.polys.matrices import DomainMatrix


def rank(vectors, prime):
    return DomainMatrix.from_list(vectors, GF(prime)).rank() if vectors and vectors[0] else 0


def in_span(vector, vectors, prime):
    return rank([*vectors, vector], prime) == rank(vectors, prime)


def reconstructable(matrix, prime, logical, operator, index, region):
    if operator == "Z":
        unit = [int(i == index) for i in range(len(matrix))]
        return in_span(unit, [[row[j] for row in matrix] for j in region], prime)
    rest = [[entry for j, entry in enumerate(row) if j not in region] for row in matrix]
    return in_span(rest[index], rest[logical:], prime)


def score(parameters, certificate):
    prime, logical, floor = parameters["prime"], parameters["logical"], parameters["floor"]
    rows = [[Fraction(entry) for entry in row] for row in certificate["rows"]]
    if [len(row) for row in rows] != [len(row) for row in parameters["template"]]:
        return Fraction(0)
    for row, pattern in zip(rows, parameters["template"], strict=True):
        for entry, fixed in zip(row, pattern, strict=True):
            if entry not in range(prime) or fixed not in (None, entry):
                return Fraction(0)
    matrix = [[int(entry) for entry in row] for row in rows]
    nonzero = sum(entry != 0 for row in matrix for entry in row)
    if nonzero > parameters["max_nonzero"] or rank(matrix, prime) < len(matrix):
        return Fraction(0)
    met = sum(
        reconstructable(matrix, prime, logical, item["operator"], item["index"], item["region"])
        == item["reconstructable"]
        for item in parameters["constraints"]
    )
    total = len(parameters["constraints"])
    return Fraction(1) if met == total else Fraction(max(0, met - floor), total - floor) ** 2 / 2
