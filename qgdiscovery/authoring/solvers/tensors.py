"""Graviton exchange from the definitions, by contracting tensors through a Gram matrix."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sympy import Matrix, Rational, eye, solve, symbols

from qgdiscovery.authoring.solvers.symbolic import MANDELSTAM, to_sympy
from qgdiscovery.physics.gravitons import Scalar


@dataclass(frozen=True)
class Tensor:
    """The sum of dyads[i, j] p_i p_j over the momenta p1, p2, p3, plus `metric` times eta."""

    dyads: Any
    metric: Any


@dataclass(frozen=True)
class Contractions:
    """The constant c, then polynomials in s and t."""

    trace_weight: Any
    trace_a: Any
    trace_b: Any
    product: Any
    numerator: Any


@cache
def vertex_constants() -> tuple[Any, Any]:
    """The alpha and beta that conserve the vertex."""
    alpha, beta, mass, dot = symbols("alpha beta mass dot")
    gram, (p, k) = Matrix([[mass, dot], [dot, mass]]), eye(2).columnspace()
    divergence = (p * k.T + k * p.T) * gram * (p - k) + (alpha * dot + beta * mass) * (p - k)
    found = solve([entry.diff(x) for entry in divergence for x in (mass, dot)], [alpha, beta])
    return found[alpha], found[beta]


def contract(dimension: int, a: Scalar, b: Scalar) -> Contractions:
    s, t = MANDELSTAM.symbols
    mass_a, mass_b = to_sympy(a.mass_squared), to_sympy(b.mass_squared)
    p12, p13 = (s - mass_a - mass_b) / 2, mass_a - t / 2
    p23 = mass_a + p12 - p13  # From p4^2 = p2^2.
    gram = Matrix([[mass_a, p12, p13], [p12, mass_b, p23], [p13, p23, mass_a]])
    p1, p2, p3 = eye(3).columnspace()
    left, right = _vertex(gram, p1, p3, a), _vertex(gram, p2, p1 + p2 - p3, b)
    trace_a, trace_b = ((x.dyads * gram).trace() + dimension * x.metric for x in (left, right))
    product = (left.dyads * gram * right.dyads * gram).trace()
    product += left.metric * trace_b + right.metric * (left.dyads * gram).trace()
    # Both maps fix traceless tensors, and they scale eta by 1 - cD and 1 - D/2.
    c = (1 - 1 / (1 - Rational(dimension, 2))) / dimension
    polynomials = (trace_a, trace_b, product, product - c * trace_a * trace_b)
    return Contractions(c, *map(MANDELSTAM, polynomials))


def _vertex(gram: Any, p: Any, k: Any, scalar: Scalar) -> Tensor:
    alpha, beta = vertex_constants()
    q, improvement = p - k, 2 * to_sympy(scalar.coupling)
    minimal = alpha * p.dot(gram * k) + beta * to_sympy(scalar.mass_squared)
    return Tensor(
        p * k.T + k * p.T + improvement * q * q.T, minimal - improvement * q.dot(gram * q)
    )
