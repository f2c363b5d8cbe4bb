"""Where the vertices and edges of a submitted graph go, in a square centred on the origin."""

from cmath import phase, rect
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from math import pi, tau

from flint import fmpq

from qgdiscovery.certificate import WIDE_LIMITS, parse_certificate
from qgdiscovery.errors import Flaw
from qgdiscovery.harness.records import Call
from qgdiscovery.physics.regions import LETTERS
from qgdiscovery.task import Task

_BOUNDARY_RADIUS = 130
_BULK_RADII = (72, 55, 42)
_TWISTS = (0, -0.2, 0.2, -0.4, 0.4, -0.6, 0.6)
#: Past these, weights would hide the graph, and are left to each edge's tooltip.
_LABELLED_EDGES = 24
_LABEL_CHARACTERS = 7

_Places = dict[int, complex]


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
    boundary = {index: vertex.at for index, vertex in vertices.items()}
    for index, at in _place_bulk(boundary, weights).items():
        vertices[index] = Vertex(at, str(index), "bulk")

    heaviest, lines = max(weights.values()), []
    taken = [vertex.at for vertex in vertices.values()]
    for (u, v), weight in weights.items():
        start, end, text = vertices[u], vertices[v], str(weight)
        label_at = None
        if len(weights) <= _LABELLED_EDGES and len(text) <= _LABEL_CHARACTERS:
            spots = [start.at + share * (end.at - start.at) for share in (0.5, 0.35, 0.65, 0.2)]
            label_at = max(spots, key=lambda spot: min(abs(spot - other) for other in taken))
            taken.append(label_at)
        lines.append(Line(start, end, text, 1 + 3 * float(weight / heaviest), label_at))
    return Drawing(list(vertices.values()), lines)


def _place_bulk(boundary: _Places, pairs: Collection[tuple[int, int]]) -> _Places:
    """On a ring, each towards its boundary neighbours, and clear of the edges of the others."""
    pull = {v: 0j for pair in pairs for v in pair if v not in boundary}
    if len(pull) < 2:
        return pull
    for u, v in pairs:
        if u in boundary and v in pull:
            pull[v] += boundary[u]
    order = sorted(pull, key=lambda v: phase(pull[v]))
    angles = {v: tau * rank / len(order) for rank, v in enumerate(order)}
    turn = phase(sum(pull[v] * rect(1, -angle) for v, angle in angles.items()))

    def clearance(bulk: _Places) -> float:
        at = boundary | bulk
        gaps = (_distance(at[w], at[u], at[v]) for u, v in pairs for w in bulk if w not in (u, v))
        return min(gaps, default=0)

    rings = (
        {v: rect(radius, turn + twist + angle) for v, angle in angles.items()}
        for radius in _BULK_RADII
        for twist in _TWISTS
    )
    return max(rings, key=clearance)


def _distance(point: complex, start: complex, end: complex) -> float:
    """From a point to a segment."""
    along = min(1, max(0, ((point - start) / (end - start)).real))
    return abs(start + along * (end - start) - point)
