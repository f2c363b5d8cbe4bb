"""Tasks from a copy of the Holographic Entropy Cone database, with its proofs and graphs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from flint import fmpq
from msgspec import Meta, Struct
from msgspec.structs import replace

from qgdiscovery import families, packs, strict_json
from qgdiscovery.authoring.families.graph_realization import zero_effort_floor
from qgdiscovery.authoring.solvers.coefficients import coefficients, from_coefficients
from qgdiscovery.certificate import (
    MAX_BULK_VERTICES,
    MAX_EDGES,
    MAX_IMAGE_LENGTH,
    MAX_MAPPING_ENTRIES,
    MAX_PARTIES,
    WIDE_LIMITS,
    Certificate,
    parse_certificate,
)
from qgdiscovery.errors import Flaw, InputError, quote
from qgdiscovery.families.entropy_inequality import MAX_LEFT_TERMS, Inequality
from qgdiscovery.families.graph_realization import Realization
from qgdiscovery.grading import Submission, grade
from qgdiscovery.physics.graphs import read_graph
from qgdiscovery.physics.regions import LETTERS, regions
from qgdiscovery.task import Task

_log = logging.getLogger(__name__)

T = TypeVar("T")
Imported = tuple[Task, Certificate | None]
_Terms = list[tuple[str, Annotated[int, Meta(ge=1)]]]


class _Contraction(Struct):
    lhs: _Terms
    rhs: _Terms
    images: list[str] = []


class _Graph(Struct):
    edges: list[tuple[str, str]]
    weights: list[int | str]


def import_hec(folder: Path, include_open: bool) -> list[Imported]:
    """Each task with its published solution, if there is one. Every solution has been graded."""
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder")
    sizes = {f"n={parties}": parties for parties in range(1, MAX_PARTIES + 1)}
    imported: list[Imported] = []
    for part in sorted(folder.glob("n=*")):
        parties = sizes.get(part.name)
        if parties is None:
            _log.warning("%s: skipped; tasks have 1 to %d parties", part, MAX_PARTIES)
            continue
        imported += _facets(part, parties)
        imported += _rays(part, parties)
        if include_open:
            imported += _open_inequalities(part, parties)
    if not imported:
        raise InputError(
            f"{folder}: nothing to import; give the database's data folder, which has files such "
            "as n=3/contractions.json, n=3/rays.json and n=3/graphs.json"
        )
    if include_open and all(task.split != "research" for task, _ in imported):
        _log.warning("%s: no open inequalities in n=*/inconclusive/noncontracting.json", folder)
    return imported


def _facets(part: Path, parties: int) -> Iterator[Imported]:
    path, proved = part / "contractions.json", set()
    contractions, count = _read(path, _Contraction), 0
    for index, entry in enumerate(contractions):
        length = sum(coefficient for _, coefficient in entry.rhs)
        if not (0 < len(entry.images) <= MAX_MAPPING_ENTRIES and 0 < length <= MAX_IMAGE_LENGTH):
            continue
        with _blame(path, index):
            problem = Inequality(parties, _side(entry.lhs), _side(entry.rhs))
            proof = Certificate(mapping=entry.images)
            yield _task(f"inequality_{index:04}", problem, proof)
        proved.add(tuple(coefficients(problem)))
        count += 1
    _log_skipped(path, len(contractions) - count, "the map is not inline, or is outside the limits")
    path = part / "facets.json"
    unproved = sum(tuple(row) not in proved for row in _read_rows(path, parties))
    _log_skipped(path, unproved, "no inline contraction map was imported for them")


def _side(terms: _Terms) -> dict[str, int]:
    """The database may write 2 AB as AB + AB. Merging them leaves an image as it is."""
    runs = [(name, sum(count for _, count in run)) for name, run in groupby(terms, itemgetter(0))]
    if len(dict(runs)) < len(runs):
        raise Flaw("a region is listed in two separate places on one side")
    return dict(runs)


def _rays(part: Path, parties: int) -> Iterator[Imported]:
    ray_path, graph_path = part / "rays.json", part / "graphs.json"
    rays, graphs = _read_rows(ray_path, parties), _read(graph_path, _Graph)
    if rays and graphs and len(rays) != len(graphs):
        raise InputError(f"{graph_path}: it has {len(graphs)} graphs for {len(rays)} rays")
    for index in range(max(len(rays), len(graphs))):
        with _blame(ray_path, index):
            target = list(map(fmpq, rays[index])) if rays else None
            if target:
                # With no graph to measure, the budgets are the widest.
                problem = Realization(parties, target, MAX_BULK_VERTICES, MAX_EDGES, 0)
        with _blame(graph_path if graphs else ray_path, index):
            solution = None
            if graphs:
                problem, solution = _realized(parties, _certificate(parties, graphs[index]), target)
            problem = replace(problem, floor=zero_effort_floor(problem))
            yield _task(f"ray_{index:04}", problem, solution)


def _certificate(parties: int, graph: _Graph) -> Certificate:
    if len(graph.edges) != len(graph.weights):
        raise Flaw(f"it has {len(graph.edges)} edges but {len(graph.weights)} weights")
    vertices = {name: vertex for vertex, name in enumerate(LETTERS[:parties] + "O")}
    for name in sorted({name for edge in graph.edges for name in edge} - vertices.keys()):
        if not name.startswith("x"):
            raise Flaw(f"the vertex {quote(name)} is not a party, the purifier O, or x1, x2, ...")
        vertices[name] = len(vertices)
    edges = [
        {"u": vertices[u], "v": vertices[v], "weight": weight}
        for (u, v), weight in zip(graph.edges, graph.weights, strict=True)
    ]
    value = {"bulk_vertices": len(vertices) - parties - 1, "edges": edges}
    return parse_certificate(value, WIDE_LIMITS, Realization.uses)


def _realized(
    parties: int, published: Certificate, ray: list[fmpq] | None
) -> tuple[Realization, Certificate]:
    """The task that a graph sets, and the graph scaled to its ray."""
    graph = read_graph(parties, published, MAX_BULK_VERTICES)
    cuts = graph.cuts()
    entropies = [fmpq(cuts[mask], graph.scale) for mask in regions(parties).values()]
    if not any(entropies):
        raise Flaw("all the entropies of the graph are zero")
    target = ray or entropies
    factor = max(target) / max(entropies)
    if [entropy * factor for entropy in entropies] != target:
        raise Flaw("the entropies of the graph are not a multiple of its ray")
    edges = [(u, v, weight * factor) for u, v, weight in published.edges]
    problem = Realization(parties, target, graph.bulk, len(graph.weights), 0)
    return problem, replace(published, edges=edges)


def _open_inequalities(part: Path, parties: int) -> Iterator[Imported]:
    path, skipped = part / "inconclusive" / "noncontracting.json", 0
    for index, row in enumerate(_read_rows(path, parties)):
        if sum(count > 0 for count in row) > MAX_LEFT_TERMS:
            skipped += 1
            continue
        with _blame(path, index):
            problem = replace(from_coefficients(parties, row), max_bulk_vertices=MAX_BULK_VERTICES)
            yield _task(f"open_{index:04}", problem, None, "research")
    _log_skipped(path, skipped, f"they have more than {MAX_LEFT_TERMS} terms on the left")


def _task(
    name: str, problem: Inequality | Realization, solution: Certificate | None, split: str = "test"
) -> Imported:
    family = "entropy_inequality" if isinstance(problem, Inequality) else "graph_realization"
    level = min(max(problem.parties - 3, 1), 4)
    task = Task(f"hec_n{problem.parties}_{name}", family, families.encode(problem), split, level)
    _ = task.problem  # Decoding checks the bounds of the fields, as loading the pack will.
    if solution is not None:
        verdict = grade(task, Submission("final", solution.as_json()))
        if not verdict.complete:
            raise Flaw(f"the published solution fails: {verdict.message}")
    return task, solution


def _read_rows(path: Path, parties: int) -> list[list[int]]:
    rows, length = _read(path, list[int]), len(regions(parties))
    for index, row in enumerate(rows):
        with _blame(path, index):
            if len(row) != length:
                raise Flaw(f"it has {len(row)} numbers; {parties} parties need {length}")
    return rows


def _read(path: Path, kind: type[T]) -> list[T]:
    """The entries of a file; none if it is absent, or is only an index of data kept elsewhere."""
    try:
        with path.open("rb") as file:
            data = file.read(packs.MAX_BYTES + 1)
        if len(data) > packs.MAX_BYTES:
            raise Flaw(f"it is over the limit of {packs.MAX_BYTES // 2**20} MiB")
        document: Any = strict_json.loads(data)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except Flaw as flaw:
        raise InputError(f"{path}: {flaw}") from None
    if isinstance(document, dict) and document.keys() & {"kind", "format"}:
        _log.warning("%s: skipped; it is an index, and its entries are not inline", path)
        return []
    if not isinstance(document, list):
        raise InputError(f"{path}: expected a list of entries, but it is {quote(document)}")
    entries = []
    for index, entry in enumerate(document):
        with _blame(path, index):
            entries.append(msgspec.convert(entry, kind))
    return entries


@contextmanager
def _blame(path: Path, index: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, msgspec.ValidationError) as error:
        raise InputError(f"{path}: entry {index}: {str(error)[:400]}") from None


def _log_skipped(path: Path, count: int, reason: str) -> None:
    if count:
        _log.warning("%s: skipped %d of its entries: %s", path, count, reason)
