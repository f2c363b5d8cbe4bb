"""Spin operators on tensors held as {tuple: coefficient}, for the oracles that need them."""

from collections import defaultdict
from itertools import product

import sympy
from sympy import Matrix, Rational, binomial


def tuples(spins, twice_weight=0):
    every = product(*(range(n + 1) for n in spins))
    return [state for state in every if sum(spins) - 2 * sum(state) == twice_weight]


def combine(*scaled):
    total = defaultdict(int)
    for factor, tensor in scaled:
        for state, value in tensor.items():
            total[state] += factor * value
    return {state: value for state, value in total.items() if value != 0}


def act(spins, name, leg, tensor):
    image = {}
    for state, value in tensor.items():
        n, k = spins[leg], state[leg]
        factor, shift = {"z": (Rational(n, 2) - k, 0), "+": (k, -1), "-": (n - k, 1)}[name]
        if factor != 0:
            image[(*state[:leg], k + shift, *state[leg + 1 :])] = factor * value
    return image


def raised(spins, tensor):
    return combine(*((1, act(spins, "+", leg, tensor)) for leg in range(len(spins))))


def dot(spins, a, b, tensor):
    terms = ((1, "z", "z"), (Rational(1, 2), "+", "-"), (Rational(1, 2), "-", "+"))
    return combine(*((c, act(spins, x, a, act(spins, y, b, tensor))) for c, x, y in terms))


def commutator(spins, a, b, c, tensor):
    one = dot(spins, a, b, dot(spins, b, c, tensor))
    other = dot(spins, b, c, dot(spins, a, b, tensor))
    return combine((1, one), (-1, other))


def inner(spins, left, right):
    return sum(
        value * right.get(state, 0) / sympy.prod(map(binomial, spins, state))
        for state, value in left.items()
    )


def highest_vectors(spins, rows, twice_weight=0):
    """The rows as tensors, or None unless they are independent and killed by the total J+."""
    states = tuples(spins, twice_weight)
    if not rows or any(len(row) != len(states) for row in rows):
        return None
    tensors = [combine((1, dict(zip(states, row, strict=True)))) for row in rows]
    if any(raised(spins, tensor) for tensor in tensors):
        return None
    return tensors if Matrix(rows).to_DM().rank() == len(rows) else None


def basis_of_invariants(spins, rows):
    complete = len(rows) == len(tuples(spins)) - len(tuples(spins, 2))
    return highest_vectors(spins, rows) if complete else None


def chi(matrix_of_k):
    """det(x - iK), as a polynomial."""
    x = sympy.Symbol("x")
    of_k = matrix_of_k.charpoly(x).as_expr()
    return sympy.Poly(sympy.expand(sympy.I**matrix_of_k.rows * of_k.subs(x, -sympy.I * x)), x)


def moduli(polynomial):
    """Each distinct |q|, ascending, with its multiplicity."""
    roots = polynomial.real_roots(multiple=False, radicals=False)
    upper = roots[len(roots) // 2 :]
    return [(root, count if root == 0 else 2 * count) for root, count in upper]
