from fractions import Fraction
from itertools import combinations, pairwise
from math import prod

from tests.plain.real_numbers import read_rows
from tests.plain.spin_tensors import basis_of_invariants, combine, dot, highest_vectors, inner


def score(parameters, certificate):
    check = {"decomposition": decomposes, "orthogonal_basis": orthogonal, "recoupling": recouples}
    return Fraction(check[parameters["kind"]](parameters["twice_spins"], read_rows(certificate)))


def decomposes(spins, rows):
    labels = [row[0] for row in rows]
    if any(label < 0 for label in labels) or sum(labels) + len(rows) != prod(n + 1 for n in spins):
        return False
    return all(
        len(rows[labels.index(label)]) > 1
        and highest_vectors(spins, [row[1:] for row in rows if row[0] == label], label)
        for label in set(labels)
    )


def orthogonal(spins, rows):
    basis = basis_of_invariants(spins, rows)
    return bool(basis) and all(inner(spins, *pair) == 0 for pair in combinations(basis, 2))


def eigenbasis(spins, leg, rows):
    basis, values = basis_of_invariants(spins, rows) or [], []
    for vector in basis:
        image = dot(spins, leg, leg + 1, vector)
        values.append(inner(spins, vector, image) / inner(spins, vector, vector))
        if image != combine((values[-1], vector)):
            return None
    return basis if all(low < high for low, high in pairwise(values)) else None


def recouples(spins, rows):
    d = len(rows) // 4
    u, w = eigenbasis(spins, 0, rows[:d]), eigenbasis(spins, 1, rows[d : 2 * d])
    if not u or not w or any(len(row) != d for row in rows[2 * d :]):
        return False
    expanded = [combine(*zip(row, w, strict=True)) for row in rows[2 * d : 3 * d]]
    chances = [
        [inner(spins, a, b) ** 2 / inner(spins, a, a) / inner(spins, b, b) for b in w] for a in u
    ]
    return expanded == u and rows[3 * d :] == chances
