"""The graph model of holographic entropy, as an agent submits it and reads about it."""

from collections.abc import Iterable
from math import lcm

from flint import fmpq
from msgspec import Struct

from qgdiscovery.certificate import MAX_EDGES, Certificate
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import brief
from qgdiscovery.physics.cuts import Weights, minimum_cuts
from qgdiscovery.physics.regions import LETTERS, regions

_QUICK_EDGES = 40
_QUICK_WEIGHT_BITS = 128
_QUICK_TABLE_BITS = 2**18
_SHORT = 2**128  # `brief` writes an integer below this exactly.


class Graph(Struct, frozen=True):
    """A simple graph whose true weights are `weights` divided by `scale`."""

    parties: int
    bulk: int
    weights: Weights
    scale: int = 1

    def cuts(self) -> list[int]:
        """The entropies times `scale`, by region mask."""
        return minimum_cuts(self.parties, self.bulk, self.weights)

    def certificate(self) -> Certificate:
        edges = [(u, v, fmpq(weight, self.scale)) for (u, v), weight in self.weights.items()]
        return Certificate(edges=edges, bulk_vertices=self.bulk)

    def write(self, value: int) -> str:
        """A cut, or a sum of cuts, in the units of the true weights."""
        if self.scale == 1 and -_SHORT < value < _SHORT:
            return str(value)
        return brief(fmpq(value, self.scale))

    def write_entropies(self, cuts: list[int]) -> str:
        entries = [f"{name}={self.write(cuts[x])}" for name, x in regions(self.parties).items()]
        return "Entropies: " + ", ".join(entries)


def merge_edges(edges: Iterable[tuple[int, int, int]]) -> dict[tuple[int, int], int]:
    """Add up parallel edges, and drop loops and zeros."""
    weights: dict[tuple[int, int], int] = {}
    for u, v, weight in edges:
        if weight and u != v:
            pair = (u, v) if u < v else (v, u)
            weights[pair] = weights.get(pair, 0) + weight
    return weights


def check_vertices(parties: int, certificate: Certificate) -> None:
    last = parties + certificate.bulk_vertices
    for index, (u, v, _) in enumerate(certificate.edges):
        if u > last or v > last:
            raise Flaw(
                f"edge {index}: there is no vertex {max(u, v)}; with {parties} parties and "
                f"bulk_vertices = {certificate.bulk_vertices} the vertices are 0..{last}"
            )


def read_graph(parties: int, certificate: Certificate, max_bulk: int) -> Graph:
    """The graph of a certificate whose vertices have been checked."""
    bulk = certificate.bulk_vertices
    if bulk > max_bulk:
        raise Flaw(f"the graph has {bulk} bulk vertices; this task allows {max_bulk}")
    edges = certificate.edges
    scale = lcm(*[int(weight.q) for _, _, weight in edges])
    if scale > 1:
        edges = [(u, v, weight * scale) for u, v, weight in edges]
    return Graph(parties, bulk, merge_edges([(u, v, int(w.p)) for u, v, w in edges]), scale)


def is_small(parties: int, certificate: Certificate) -> bool:
    """Whether the entropies of a certificate's graph take well under a millisecond."""
    if len(certificate.edges) > _QUICK_EDGES:
        return False
    # A bound on the bits of a cut once the denominators are cleared.
    weights = [weight for _, _, weight in certificate.edges]
    bits = 8 + max(map(fmpq.height_bits, weights), default=0)
    bits += sum(
        [denominator.bit_length() for denominator in map(fmpq.denom, weights) if denominator > 1]
    )
    lanes = 1 << (parties + certificate.bulk_vertices)
    return bits <= _QUICK_WEIGHT_BITS and bits * lanes <= _QUICK_TABLE_BITS


def describe_model(parties: int) -> str:
    """The part of a prompt that defines graphs and their entropies."""
    return f"""\
In holography, the Ryu-Takayanagi formula gives the entanglement entropy of a boundary region as \
the area of a minimal surface in the bulk. Weighted graphs model this, with minimum cuts in the \
place of minimal surfaces.

Graphs. There are {parties} parties, {", ".join(LETTERS[:parties])}, which are the vertices \
0..{parties - 1} in that order. Vertex {parties} is the purifier. A graph with b bulk vertices \
numbers them {parties + 1}..{parties}+b; b may be 0. Edges are undirected, may join any two \
vertices, and have non-negative rational weights. Parallel edges add; loops and zero weights have \
no effect. A region X is a non-empty set of parties, written as its letters. Its entropy S(X) is \
the least total weight of the edges that leave a vertex set W, over all W made of exactly the \
parties of X and any of the bulk vertices. The purifier is never in W.

A graph is submitted as `edges` (at most {MAX_EDGES}) and `bulk_vertices` (the number b). The \
shape, not an answer:
{{"edges": [{{"u": 0, "v": {parties + 1}, "weight": "3/2"}}], "bulk_vertices": 1}}"""
