"""Graphs that violate an inequality, by linear programming.

Label each vertex with the set of left cuts that contain it: a point of the cube of a contraction
map. The left side is then at most the sum of weight times distance over the edges, and the right
side is a sum of maximum flows. So on the whole cube one linear programme finds a violation if any
graph has one. What remains is to get by with few of the points.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import lcm

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from qgdiscovery.authoring.solvers.contraction import distance, neighbours
from qgdiscovery.families.entropy_inequality import Inequality
from qgdiscovery.physics.graphs import Graph, merge_edges
from qgdiscovery.physics.regions import regions

_TOLERANCE = 1e-7
_MAX_LEFT_TERMS = 10  # The programme grows with the cube, and takes many minutes past this.

Pair = tuple[int, int]


def find_counterexample(problem: Inequality) -> Graph | None:
    if len(problem.lhs) > _MAX_LEFT_TERMS:
        return None
    first = problem.parties + 1
    pairs = [(vertex, first + point) for vertex, (point, _) in enumerate(problem.boundary)]
    pairs += [(first + x, first + y) for x, y, _ in neighbours(problem)]
    weights = _most_violating(problem, list(range(1 << len(problem.lhs))), pairs)
    if not weights:
        return None
    # A vertex with two edges only passes flow along, which one longer edge does as well.
    degrees = Counter(vertex for pair in weights for vertex in pair if vertex >= first)
    points = sorted(
        (v - first for v in degrees if degrees[v] > 2), key=lambda x: degrees[x + first]
    )
    weights = _on_complete_graph(problem, points)
    for point in list(points):
        if len(points) <= problem.max_bulk_vertices:
            break
        fewer = [other for other in points if other != point]
        if found := _on_complete_graph(problem, fewer):
            points, weights = fewer, found
    if not weights or len(points) > problem.max_bulk_vertices:
        return None
    least = min(weights.values())
    exact = {pair: Fraction(w / least).limit_denominator(100) for pair, w in weights.items()}
    scale = lcm(*(weight.denominator for weight in exact.values()))
    edges = merge_edges((u, v, int(weight * scale)) for (u, v), weight in exact.items())
    graph = Graph(problem.parties, len(points), edges)
    return graph if problem.slack(graph.cuts()) < 0 else None


def _on_complete_graph(problem: Inequality, points: list[int]) -> dict[Pair, float]:
    pairs = list(combinations(range(problem.parties + 1 + len(points)), 2))
    return _most_violating(problem, points, pairs)


def _most_violating(problem: Inequality, points: list[int], pairs: list[Pair]) -> dict[Pair, float]:
    """Weights for `pairs`, with a bulk vertex at each of `points`. Empty if none violate.

    The variables are the weights, and then a signed flow along each edge for each right term.
    """
    place = [point for point, _ in problem.boundary] + points
    first, edges, terms = problem.parties + 1, len(pairs), len(problem.rhs)
    outflow = sparse.csr_array(
        (np.tile([1.0, -1.0], edges), (np.ravel(pairs), np.repeat(np.arange(edges), 2))),
        shape=(len(place), edges),
    )
    cost = [np.array([distance(problem, place[u], place[v]) for u, v in pairs])]
    for name, count in problem.rhs.items():
        sources = regions(problem.parties)[name] >> np.arange(first) & 1
        cost.append(-count * sources @ outflow[:first])
    capacity = sparse.vstack([-sparse.eye_array(edges)] * terms)
    flow = sparse.eye_array(edges * terms)
    conservation = sparse.block_diag([np.ones((1, edges))] + [outflow[first:]] * terms)
    result = linprog(
        np.concatenate(cost),
        A_ub=sparse.block_array([[capacity, flow], [capacity, -flow]]),
        b_ub=np.zeros(2 * edges * terms),
        A_eq=conservation,
        b_eq=np.eye(1, conservation.shape[0])[0],
        bounds=[(0, None)] * edges + [(None, None)] * (edges * terms),
    )
    if not result.success or result.fun > -_TOLERANCE:
        return {}
    return {pair: w for pair, w in zip(pairs, result.x[:edges], strict=True) if w > _TOLERANCE}
