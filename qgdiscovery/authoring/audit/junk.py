"""Certificates that take no work in any family. They are given the reference's shape for free."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations, cycle, islice
from random import Random

from flint import fmpq

from qgdiscovery.certificate import Certificate
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import parse_number
from qgdiscovery.task import Task
from qgdiscovery.tools import PROBES

#: The entry for a row and a column.
Fill = Callable[[int, int], fmpq]


def junk(task: Task, shape: Certificate, rng: Random) -> dict[str, list[Certificate]]:
    copied = cycle(list(_numbers(json.loads(task.parameters), task.limits.digits)) or [fmpq(1)])
    fills: dict[str, Fill] = {
        "zeros": lambda row, column: fmpq(0),
        "ones": lambda row, column: fmpq(1),
        "identity": lambda row, column: fmpq(int(row == column)),
        "parameters": lambda row, column: next(copied),
    }
    attempts = {name: [filled(task, shape, fill, rng)] for name, fill in fills.items()}
    attempts["empty"] = [Certificate()]
    attempts["random"] = [
        filled(task, shape, _random_fill(rng, *bounds), rng)
        for bounds in islice(cycle([(0, 1), (0, 2), (0, 3), (1, 9), (-9, 9)]), PROBES)
    ]
    return attempts


def filled(task: Task, shape: Certificate, fill: Fill, rng: Random) -> Certificate:
    """The sizes of `shape` with new entries. A graph keeps its counts but not its edges."""
    mapping = [
        "".join("1" if fill(row, column) > 0 else "0" for column in range(len(image)))
        for row, image in enumerate(shape.mapping)
    ]
    last = max((max(u, v) for u, v, _ in shape.edges), default=0)
    pairs = list(combinations(range(last + 1), 2))
    chosen = rng.sample(pairs, min(len(pairs), len(shape.edges)))
    edges = [(u, v, abs(fill(u, v - 1))) for u, v in chosen]
    header, body = [], shape.rows
    numbers = list(range(len(body)))
    if task.workflow == "staged" and body:
        header, body = body[:1], body[1:]
        numbers = [number for count in header[0] for number in range(int(count.p))]
    rows = [
        [fill(number, column) for column in range(len(row))]
        for number, row in zip(numbers, body, strict=True)
    ]
    return Certificate(mapping, edges, shape.bulk_vertices, header + rows)


def _random_fill(rng: Random, low: int, high: int) -> Fill:
    return lambda row, column: fmpq(rng.randint(low, high))


def _numbers(value: object, digits: int) -> Iterator[fmpq]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers(item, digits)
    else:
        with suppress(Flaw):
            yield parse_number(value, digits)
