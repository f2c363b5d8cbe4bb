"""Entropy vectors of planted graphs, kept when graphs of one bulk vertex fall well short."""

from collections import defaultdict
from collections.abc import Hashable
from random import Random
from types import MappingProxyType
from typing import NamedTuple

from flint import fmpq
from msgspec.structs import replace

from qgdiscovery.authoring.contract import Generator, Planted
from qgdiscovery.authoring.solvers.boundary_symmetry import canonical_vector
from qgdiscovery.authoring.solvers.cheap_graphs import cheap_graphs
from qgdiscovery.authoring.solvers.random_graphs import random_graph
from qgdiscovery.authoring.solvers.realization import find_graph
from qgdiscovery.authoring.solvers.stock_search import walk_graph
from qgdiscovery.certificate import Certificate
from qgdiscovery.families.graph_realization import Realization
from qgdiscovery.physics.regions import regions


class _Size(NamedTuple):
    parties: int
    bulk: int
    edges: int


# With five parties, one bulk vertex and some boundary edges match nearly all of any vector.
_SIZES = {1: _Size(6, 2, 12), 2: _Size(6, 3, 16), 3: _Size(7, 5, 25), 4: _Size(7, 8, 40)}
_WEIGHTS = range(5, 21)
_SPARE_EDGES = 2


def zero_effort_floor(problem: Realization) -> int:
    """The most entries that a cheap graph matches, but less than all, as a floor must be."""
    best = max((count for _, _, count in cheap_graphs(problem)), default=0)
    return min(max(best, problem.target.count(fmpq(0))), len(problem.target) - 1)


class RealizationAuthor(Generator[Realization]):
    shipped = MappingProxyType({1: (50, 7, 7), 2: (50, 7, 7), 3: (50, 7, 7), 4: (52, 6, 6)})

    def plant(self, level: int, rng: Random) -> Planted[Realization]:
        parties, bulk, edges = _SIZES[level]
        graph = random_graph(parties, bulk, edges, _WEIGHTS, rng)
        cuts = graph.cuts()
        target = [fmpq(cuts[mask]) for mask in regions(parties).values()]
        problem = Realization(parties, target, bulk, edges + _SPARE_EDGES, len(target) - 1)
        return Planted(problem, graph.certificate())

    def calibrate(self, problem: Realization, level: int, rng: Random) -> Realization | None:
        total, floor = len(problem.target), zero_effort_floor(problem)
        return replace(problem, floor=floor) if 5 * (total - floor) >= total else None

    def solve(self, problem: Realization) -> Certificate:
        graph = find_graph(problem)
        return graph.certificate() if graph else Certificate()

    def stock_search(self, problem: Realization, rng: Random) -> Certificate:
        return walk_graph(problem, rng)

    def identity(self, problem: Realization) -> Hashable:
        return canonical_vector(problem.parties, problem.target)

    def shortcuts(self, problem: Realization, rng: Random) -> dict[str, list[Certificate]]:
        attempts = defaultdict(list)
        for name, graph, _ in cheap_graphs(problem):
            heaviest = sorted(graph.certificate().edges, key=lambda edge: -edge[2])
            attempts[name].append(Certificate(edges=heaviest[: problem.max_edges], bulk_vertices=1))
        return attempts

    def nudge(self, problem: Realization, candidate: Certificate, rng: Random) -> Certificate:
        """Change one weight by 1, or add an edge, which pushes out the lightest if it must."""
        edges = sorted(candidate.edges, key=lambda edge: -edge[2])[: problem.max_edges]
        bulk = problem.max_bulk_vertices
        if edges and rng.random() < 0.7:
            u, v, weight = edges.pop(rng.randrange(len(edges)))
            weight += rng.choice((-1, 1)) if weight > 1 else 1
        else:
            u, v = rng.sample(range(problem.parties + 1 + bulk), 2)
            weight = fmpq(rng.randint(1, 3))
        kept = edges[: problem.max_edges - 1]
        return Certificate(edges=[*kept, (u, v, weight)], bulk_vertices=bulk)


AUTHOR = RealizationAuthor()
