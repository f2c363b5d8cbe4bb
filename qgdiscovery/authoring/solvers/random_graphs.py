"""Random graphs in which every bulk vertex matters."""

from collections.abc import Sequence
from itertools import combinations
from random import Random

from qgdiscovery.physics.graphs import Graph


def random_graph(parties: int, bulk: int, edges: int, weights: Sequence[int], rng: Random) -> Graph:
    """A graph with no isolated vertex, and no edge between two boundary vertices."""
    vertices = range(parties + 1 + bulk)
    pairs = [pair for pair in combinations(vertices, 2) if pair[1] > parties]
    while True:
        chosen = {pair: rng.choice(weights) for pair in sorted(rng.sample(pairs, edges))}
        met = [[weight for pair, weight in chosen.items() if v in pair] for v in vertices]
        # A bulk vertex with three edges, or with one that outweighs the rest, can be removed.
        if all(met) and all(len(w) > 3 and 2 * max(w) < sum(w) for w in met[parties + 1 :]):
            return Graph(parties, bulk, chosen)
