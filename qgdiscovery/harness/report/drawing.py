"""Where the vertices and edges of a submitted graph go, in a square centred on the origin."""

from cmath import phase, rect
from collections import defaultdict
from dataclasses import dataclass
from math import pi, tau

from flint import fmpq

from qgdiscovery.certificate import WIDE_LIMITS, parse_certificate
from qgdiscovery.errors import Flaw
from qgdiscovery.harness.records import Call
from qgdiscovery.physics.regions import LETTERS
from qgdiscovery.task import Task

_BOUNDARY_RADIUS = 130
_BULK_RADIUS = 72
#: Past these, weights would hide the graph, and are left to each edge's tooltip.
_LABELLED_EDGES = 24
_LABEL_CHARACTERS = 7


@dataclass(frozen=True)
class Vertex:
    at: complex
    name: str
    kind: str


@dataclass(frozen=True)
class Line:
    start: Vertex
    end: Vertex
    weight: str
    width: float
    label_at: complex | None


@dataclass(frozen=True)
class Drawing:
    vertices: list[Vertex]
    lines: list[Line]


def draw(task: Task | None, call: Call) -> Drawing | None:
    """Parties and the purifier on a circle, and the bulk inside. None if no graph was graded."""
    parties = task and getattr(task.problem, "parties", None)
    if not parties or call.evidence is None:
        return None
    try:
        graph = parse_certificate(
            call.evidence.get("certificate"), WIDE_LIMITS, ("edges", "bulk_vertices")
        )
    except Flaw:
        return None
    weights: defaultdict[tuple[int, int], fmpq] = defaultdict(fmpq)
    for u, v, weight in graph.edges:
        if weight and u != v:
            weights[min(u, v), max(u, v)] += weight
    if not weights:
        return None

    vertices = {
        index: Vertex(
            rect(_BOUNDARY_RADIUS, tau * index / (parties + 1) - pi / 2),
            "O" if index == parties else LETTERS[index],
            "purifier" if index == parties else "party",
        )
        for index in range(parties + 1)
    }
    # Each bulk vertex goes towards its boundary neighbours, which spares most crossings.
    pull = {v: 0j for pair in weights for v in pair if v > parties}
    for u, v in weights:
        if u <= parties < v:
            pull[v] += vertices[u].at
    bulk = sorted(pull, key=lambda v: phase(pull[v]))
    turn = phase(sum(pull[v] * rect(1, -tau * rank / len(bulk)) for rank, v in enumerate(bulk)))
    for rank, v in enumerate(bulk):
        # The small twist keeps a vertex off the straight line between two others.
        at = rect(_BULK_RADIUS if len(bulk) > 1 else 0, turn + 0.15 + tau * rank / len(bulk))
        vertices[v] = Vertex(at, str(v), "bulk")

    heaviest, lines = max(weights.values()), []
    for (u, v), weight in weights.items():
        start, end, text = vertices[u], vertices[v], str(weight)
        legible = len(weights) <= _LABELLED_EDGES and len(text) <= _LABEL_CHARACTERS
        label_at = 0.6 * start.at + 0.4 * end.at if legible else None
        lines.append(Line(start, end, text, 1 + 3 * float(weight / heaviest), label_at))
    return Drawing(list(vertices.values()), lines)
