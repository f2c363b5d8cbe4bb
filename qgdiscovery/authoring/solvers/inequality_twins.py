"""False inequalities that no star violates, and twins of the same sizes that may be true.

All in integers, with random numbers from the caller alone, so a seed gives the same everywhere.
"""

from collections.abc import Sequence
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from qgdiscovery.authoring.solvers.boundary_symmetry import relabellings
from qgdiscovery.authoring.solvers.coefficients import coefficients, from_coefficients
from qgdiscovery.authoring.solvers.random_graphs import random_graph
from qgdiscovery.authoring.solvers.stars import corner_stars
from qgdiscovery.families.entropy_inequality import Inequality
from qgdiscovery.physics.graphs import Graph
from qgdiscovery.physics.regions import regions

_STEPS = 60
_TABU_STEPS = 4
_HEEDED_AT_ONCE = 16
_SAMPLE_GRAPHS = 30
_BARRED = 2**30

#: Entropy vectors as columns.
Stock = NDArray[np.int16]


def sparse_graph(parties: int, bulk: int, rng: Random) -> Graph:
    """Few edges and many tied cuts, as in the graphs that lie on the edge of the cone."""
    edges = max(parties + bulk + 1, 3 * bulk + 2) + rng.randrange(2)
    return random_graph(parties, bulk, edges, (1, 1, 2), rng)


def violated_by(graph: Graph, counts: Sequence[int], rng: Random) -> Inequality | None:
    """An inequality with these signed coefficients that `graph` violates and no star does."""
    vector, stock = _vector(graph), _stars(graph.parties)
    places = rng.sample(range(len(vector)), len(counts))
    barred = np.zeros((len(counts), len(vector)), dtype=bool)
    return _search(dict(zip(places, counts, strict=True)), stock, barred, vector, rng)


def unrefuted_twin(problem: Inequality, rng: Random) -> Inequality | None:
    """`problem` with regions swapped for others of their size, until no sample graph refutes it."""
    terms = {place: count for place, count in enumerate(coefficients(problem)) if count}
    sizes = np.array(list(map(len, regions(problem.parties))))
    barred = sizes[list(terms), None] != sizes
    return _search(terms, _stars_and_sample(problem.parties), barred, None, rng)


def _search(
    terms: dict[int, int],
    stock: Stock,
    barred: NDArray[np.bool_],
    violator: Stock | None,
    rng: Random,
) -> Inequality | None:
    """A tabu search, a term at a time, until all of `stock` obeys and `violator` does not.

    It heeds only the columns that have been in its way, and looks at the rest when those obey.
    """
    places, counts = np.array(list(terms)), np.array(list(terms.values()), dtype=np.int16)
    # The violator is negated, so that its slack must be positive, and doubled to weigh more.
    heeded = stock[:, :0] if violator is None else -2 * violator[:, None]
    margins = 2 * np.ones(heeded.shape[1], dtype=np.int16)
    left_at = np.full(len(stock), -_STEPS)
    for step in range(_STEPS):
        if (counts @ heeded[places] >= margins).all():
            slacks = np.einsum("t,tg->g", counts, stock[places])
            violated = np.flatnonzero(slacks < 0)
            if not len(violated):
                terms = dict(zip(places.tolist(), counts.tolist(), strict=True))
                row = [terms.get(place, 0) for place in range(len(stock))]
                return from_coefficients(len(stock).bit_length(), row)
            added = violated[:: len(violated) // _HEEDED_AT_ONCE + 1]
            heeded = np.hstack([heeded, stock[:, added]])
            margins = np.pad(margins, (0, len(added)))
        changes = counts[:, None, None] * (heeded - heeded[places, None])
        shortfall = np.maximum(margins - counts @ heeded[places] - changes, 0).sum(axis=2)
        shortfall[:, left_at >= step - _TABU_STEPS] = _BARRED // 2
        shortfall[barred] = shortfall[:, places] = _BARRED
        term, place = rng.choice(np.argwhere(shortfall == shortfall.min()).tolist())
        left_at[places[term]], places[term] = step, place
    return None


def _vector(graph: Graph) -> Stock:
    return np.array(graph.cuts(), dtype=np.int16)[list(regions(graph.parties).values())]


@cache
def _stars(parties: int) -> Stock:
    return corner_stars(parties).entropies.astype(np.int16)


@cache
def _stars_and_sample(parties: int) -> Stock:
    """The stars, and a fixed sample of larger graphs in every labelling."""
    rng = Random(parties)
    graphs = [sparse_graph(parties, 2 + index % 3, rng) for index in range(_SAMPLE_GRAPHS)]
    labelled = [_vector(graph)[relabellings(parties)].T for graph in graphs]
    return np.ascontiguousarray(np.hstack([_stars(parties), *labelled]))
