"""The one certificate shape, its limits, and how it is read from JSON."""

from collections.abc import Collection
from typing import Any

from flint import fmpq
from msgspec import Struct

from qgdiscovery import strict_json
from qgdiscovery.errors import Flaw, quote
from qgdiscovery.exact.numbers import Row, Rows, parse_integer, parse_number

FIELDS = ("mapping", "edges", "bulk_vertices", "rows")
FILE_BYTES = 65_536
MAX_PARTIES = 7
MAX_BULK_VERTICES = 12
MAX_EDGES = 128
MAX_MAPPING_ENTRIES = 4_096
MAX_IMAGE_LENGTH = 128

_LAST_VERTEX = MAX_PARTIES + MAX_BULK_VERTICES
_EDGE_KEYS = {"u", "v", "weight"}
#: Whole rows of these, the bulk of most large certificates, are read by looking them up.
_SMALL_INTEGERS = {str(number): fmpq(number) for number in range(-255, 256)}

Edge = tuple[int, int, fmpq]
TextRows = list[list[str]]


class Limits(Struct, frozen=True):
    rows: int
    entries: int
    digits: int


WORKBENCH_LIMITS = Limits(rows=32, entries=65, digits=9)
WIDE_LIMITS = Limits(rows=64, entries=128, digits=40)


class Certificate(Struct, frozen=True):
    """A certificate in exact numbers. An edge is (u, v, weight)."""

    mapping: list[str] = []
    edges: list[Edge] = []
    bulk_vertices: int = 0
    rows: Rows = []

    @property
    def is_empty(self) -> bool:
        return not (self.mapping or self.edges or self.bulk_vertices or self.rows)

    def as_json(self) -> dict[str, Any]:
        """The canonical form: all four fields, each number a reduced rational string."""
        return _canonical(self, [list(map(str, row)) for row in self.rows])


def read_file(data: bytes) -> Any:
    """The JSON in a certificate file."""
    if len(data) > FILE_BYTES:
        raise Flaw(f"the file is over the limit of {FILE_BYTES:,} bytes")
    return strict_json.loads(data)


def parse_certificate(value: object, limits: Limits, used: Collection[str]) -> Certificate:
    """Read JSON as a certificate in which only the fields `used` may be filled."""
    return parse_with_canonical(value, limits, used)[0]


def parse_with_canonical(
    value: object, limits: Limits, used: Collection[str]
) -> tuple[Certificate, dict[str, Any]]:
    """The certificate and its canonical form, which is often the very text just read."""
    if not isinstance(value, dict):
        raise Flaw(f"a certificate is a JSON object, but this is {quote(value)}")
    for key in value:
        if key not in FIELDS:
            raise Flaw(f"unknown key {quote(key)}; a certificate has {', '.join(FIELDS)}")
    mapping, edges, bulk, rows = map(value.get, FIELDS)
    numbers, text = ([], []) if rows is None else parse_rows(rows, limits)
    certificate = Certificate(
        [] if mapping is None else _parse_mapping(mapping),
        [] if edges is None else _parse_edges(edges, limits),
        0 if bulk is None else parse_integer(bulk, "bulk_vertices", 0, MAX_BULK_VERTICES),
        numbers,
    )
    for key in value:
        if key not in used and getattr(certificate, key):
            raise Flaw(f"this task does not use {key}; leave it empty")
    return certificate, _canonical(certificate, text)


def parse_rows(value: object, limits: Limits) -> tuple[Rows, TextRows]:
    """The rows as numbers, and as canonical text."""
    rows: Rows = []
    text: TextRows = []
    for index, cells in enumerate(_list(value, "rows", limits.rows, "row")):
        if not _list(cells, f"row {index}", limits.entries, "entry"):
            raise Flaw(f"row {index} is empty")
        try:
            rows.append(list(map(_SMALL_INTEGERS.__getitem__, cells)))
            text.append(list(cells))
        except (KeyError, TypeError):
            rows.append(_parse_row(cells, index, limits.digits))
            text.append(list(map(str, rows[-1])))
    return rows, text


def _parse_row(cells: list[Any], index: int, digits: int) -> Row:
    row: Row = []
    try:
        for cell in cells:
            row.append(parse_number(cell, digits))
    except Flaw as flaw:
        raise Flaw(f"row {index}, entry {len(row)}: {flaw}") from None
    return row


def _canonical(certificate: Certificate, rows: TextRows) -> dict[str, Any]:
    return {
        "mapping": certificate.mapping,
        "edges": [{"u": u, "v": v, "weight": str(weight)} for u, v, weight in certificate.edges],
        "bulk_vertices": certificate.bulk_vertices,
        "rows": rows,
    }


def _parse_mapping(value: object) -> list[str]:
    images = _list(value, "mapping", MAX_MAPPING_ENTRIES, "entry")
    for index, image in enumerate(images):
        if type(image) is not str or not 0 < len(image) <= MAX_IMAGE_LENGTH or image.strip("01"):
            raise Flaw(
                f"mapping entry {index} must be a string of 1 to {MAX_IMAGE_LENGTH} characters "
                f"0 and 1; it is {quote(image)}"
            )
    return list(images)


def _parse_edges(value: object, limits: Limits) -> list[Edge]:
    edges: list[Edge] = []
    listed = _list(value, "edges", MAX_EDGES, "edge")
    try:
        for edge in listed:
            if not isinstance(edge, dict) or edge.keys() != _EDGE_KEYS:
                raise Flaw('it must be an object like {"u": 0, "v": 1, "weight": "3/2"}')
            u = parse_integer(edge["u"], "u", 0, _LAST_VERTEX)
            v = parse_integer(edge["v"], "v", 0, _LAST_VERTEX)
            weight = parse_number(edge["weight"], limits.digits)
            if weight.p < 0:
                raise Flaw("the weight is negative")
            edges.append((u, v, weight))
    except Flaw as flaw:
        raise Flaw(f"edge {len(edges)}: {flaw}") from None
    return edges


def _list(value: object, name: str, most: int, item: str) -> list[Any]:
    if not isinstance(value, list):
        raise Flaw(f"{name} must be a list; it is {quote(value)}")
    if len(value) > most:
        raise Flaw(f"{name}: {item} {most} is one too many; the limit is {most}, counted from 0")
    return value


def join_milestones(*parts: Rows) -> Certificate:
    """The final certificate of a staged task: a header of row counts, then the rows."""
    header = [fmpq(len(part)) for part in parts]
    return Certificate(rows=[header, *(row for part in parts for row in part)])


def split_milestones(rows: Rows) -> list[Rows]:
    """The three parts of a staged task's final certificate."""
    header, body = rows[0], rows[1:]
    if len(header) != 3 or any(count.q != 1 or count < 0 for count in header):
        raise Flaw("row 0 must be the header [n1, n2, n3]: the row counts of the three milestones")
    first, second, third = (int(count.p) for count in header)
    if first + second + third != len(body):
        raise Flaw(f"the header in row 0 does not add up to the {len(body)} rows that follow it")
    return [body[:first], body[first : first + second], body[first + second :]]
