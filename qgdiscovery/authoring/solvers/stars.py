"""A finite set of stars that decides an inequality on all graphs with at most one bulk vertex.

A star's entropies are linear in its weights between the planes on which a weight is zero or two
cuts tie, so the corners of those planes decide. A boundary edge is a star with two spokes, and
adding boundary edges to a star adds their entropies.
"""

from functools import cache
from itertools import combinations_with_replacement, permutations
from math import gcd
from operator import mul
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat

from qgdiscovery.authoring.solvers.coefficients import coefficients
from qgdiscovery.authoring.solvers.cut_space import Integers
from qgdiscovery.families.entropy_inequality import Inequality
from qgdiscovery.physics.graphs import Graph, merge_edges
from qgdiscovery.physics.regions import regions

# By Cramer's rule, a corner's weights for n parties are at most the largest determinant of an
# n x n matrix of signs, divided by 2^(n - 1). This lists that bound from n = 0.
_HEAVIEST_SPOKE = (1, 1, 1, 1, 2, 3, 5, 9)


class Stars(NamedTuple):
    #: By star and boundary vertex.
    spokes: Integers
    #: By region and star.
    entropies: Integers


@cache
def corner_stars(parties: int) -> Stars:
    ends = range(parties + 1)
    ties = [[1 if mask >> v & 1 else -1 for v in ends] for mask in regions(parties).values()]
    planes = ties + [[int(u == v) for v in ends] for u in ends]
    corners: set[tuple[int, ...]] = set()
    for weights in combinations_with_replacement(range(_HEAVIEST_SPOKE[parties] + 1), len(ends)):
        through = [plane for plane in planes if not sum(map(mul, plane, weights))]
        if gcd(*weights) == 1 and fmpz_mat(through).rank() == parties:
            corners.update(permutations(weights))
    spokes = np.array(sorted(corners))
    return Stars(spokes, (spokes.sum(axis=1) - np.abs(np.array(ties) @ spokes.T)) // 2)


def worst_star(problem: Inequality) -> Graph:
    """A star that violates the inequality, if any graph with at most one bulk vertex does."""
    stars, centre = corner_stars(problem.parties), problem.parties + 1
    spokes = stars.spokes[(coefficients(problem) @ stars.entropies).argmin()].tolist()
    return Graph(problem.parties, 1, merge_edges((v, centre, w) for v, w in enumerate(spokes)))
