"""Graphs as arrays of weights, for searches that try very many of them."""

from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from qgdiscovery.physics.graphs import Graph
from qgdiscovery.physics.regions import regions

Integers = NDArray[np.int64]


class CutSpace:
    """The complete graph on the parties, the purifier and `bulk` more vertices."""

    def __init__(self, parties: int, bulk: int) -> None:
        self.parties, self.bulk = parties, bulk
        # In this order the pairs of a smaller space come first.
        self.pairs = sorted(combinations(range(parties + 1 + bulk), 2), key=lambda p: p[::-1])
        masks = np.array(list(regions(parties).values()))
        inside = np.arange(1 << bulk)[:, None] << (parties + 1) | masks
        #: By pair, set of bulk vertices and region: 1 if that cut separates the pair.
        self.crosses: Integers = np.array([(inside >> u ^ inside >> v) & 1 for u, v in self.pairs])

    def array(self, graph: Graph) -> Integers:
        return np.array([graph.weights.get(pair, 0) for pair in self.pairs])

    def graph(self, weights: Integers, scale: int) -> Graph:
        edges = {pair: int(w) for pair, w in zip(self.pairs, weights, strict=True) if w}
        return Graph(self.parties, self.bulk, edges, scale)

    def table(self, weights: Integers) -> Integers:
        """The weight of each cut, by set of bulk vertices and region."""
        table: Integers = np.einsum("e,ebr->br", weights, self.crosses)
        return table

    def matches(self, weights: Integers, target: Integers) -> int:
        return int((self.table(weights).min(axis=0) == target).sum())


@cache
def cut_space(parties: int, bulk: int) -> CutSpace:
    return CutSpace(parties, bulk)
