"""Find a graph, within budgets of vertices and edges, that has a given entropy vector."""

from functools import cached_property
from itertools import islice
from typing import Annotated

from flint import fmpq
from msgspec import Meta

from qgdiscovery.certificate import MAX_BULK_VERTICES, MAX_EDGES, MAX_PARTIES, Certificate
from qgdiscovery.contract import Score, SearchProblem, credit_above_floor
from qgdiscovery.errors import Flaw
from qgdiscovery.physics.graphs import Graph, check_vertices, describe_model, is_small, read_graph
from qgdiscovery.physics.regions import regions


class Realization(SearchProblem, frozen=True):
    uses = ("edges", "bulk_vertices")
    probes = ("evaluate_graph", *SearchProblem.probes)

    parties: Annotated[int, Meta(ge=1, le=MAX_PARTIES)]
    target: Annotated[list[fmpq], Meta(max_length=2**MAX_PARTIES - 1)]
    max_bulk_vertices: Annotated[int, Meta(ge=0, le=MAX_BULK_VERTICES)]
    max_edges: Annotated[int, Meta(ge=1, le=MAX_EDGES)]
    #: Matching this many entries, or fewer, earns nothing.
    floor: Annotated[int, Meta(ge=0)]

    def __post_init__(self) -> None:
        total = 2**self.parties - 1
        if len(self.target) != total:
            raise ValueError(f"target: {self.parties} parties need {total} entries")
        if min(self.target) < 0 or not any(self.target):
            raise ValueError("target: the entries must be non-negative, and not all zero")
        if self.floor >= total:
            raise ValueError(f"floor: it must be less than {total}, the length of target")

    @cached_property
    def _wanted(self) -> list[tuple[str, int, int, int]]:
        """Each region's name and mask, and the numerator and denominator of its target."""
        pairs = zip(regions(self.parties).items(), self.target, strict=True)
        return [(name, mask, int(value.p), int(value.q)) for (name, mask), value in pairs]

    def check_shape(self, certificate: Certificate) -> None:
        check_vertices(self.parties, certificate)

    def score(self, certificate: Certificate) -> Score:
        graph = self._admit(certificate)
        count, message = self._compare(graph.cuts(), graph.scale)
        return Score(credit_above_floor(count, self.floor, len(self.target)), message)

    def evaluate(self, certificate: Certificate) -> str:
        graph = self._admit(certificate)
        cuts = graph.cuts()
        return f"{graph.write_entropies(cuts)}\n{self._compare(cuts, graph.scale)[1]}"

    def _admit(self, certificate: Certificate) -> Graph:
        graph = read_graph(self.parties, certificate, self.max_bulk_vertices)
        edges = len(graph.weights)
        if not edges:
            raise Flaw("the graph has no edge of positive weight between two different vertices")
        if edges > self.max_edges:
            raise Flaw(f"the graph has {edges} distinct edges; this task allows {self.max_edges}")
        return graph

    def _compare(self, cuts: list[int], scale: int) -> tuple[int, str]:
        wrong = [name for name, x, top, bottom in self._wanted if cuts[x] * bottom != top * scale]
        count = len(self.target) - len(wrong)
        message = f"{count} of {len(self.target)} entropies match the target."
        return count, f"{message} These differ: {', '.join(wrong)}." if wrong else message

    def is_quick(self, certificate: Certificate) -> bool:
        return is_small(self.parties, certificate)

    def statement(self) -> str:
        total, floor = len(self.target), self.floor
        order = ", ".join(islice(regions(self.parties), self.parties + 3))
        return f"""\
{describe_model(self.parties)}

Task. Find a graph whose entropies are exactly `target`, not a multiple of it. `target` lists S(X) \
for all {total} regions, ordered by size and then alphabetically: {order}, and so on.

The graph may have at most {self.max_bulk_vertices} bulk vertices (`max_bulk_vertices`). It must \
have from 1 to {self.max_edges} edges (`max_edges`), counted after parallel edges are merged and \
loops and zero weights are dropped. Any other graph is rejected and scores 0.

Score. Let k be the number of regions whose entropy equals its target exactly; a near miss counts \
for nothing. Any graph with k = {total} is complete and scores 1. Otherwise the score is 0 if \
k <= {floor} (`floor`), and ((k - {floor}) / {total - floor})^2 / 2 if k is greater."""


Parameters = Realization
