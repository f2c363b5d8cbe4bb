import json

import pytest
from flint import fmpq

from qgdiscovery.certificate import (
    FIELDS,
    WIDE_LIMITS,
    WORKBENCH_LIMITS,
    Certificate,
    join_milestones,
    parse_with_canonical,
    read_file,
    split_milestones,
)
from qgdiscovery.contract import check_lengths, credit_above_floor
from qgdiscovery.errors import Flaw

EDGE = {"u": 0, "v": 1, "weight": "1"}
CLEAN = '{\n  "rows": [["1", "2"]]\n}\n'


def parse(value, limits=WORKBENCH_LIMITS, used=FIELDS):
    certificate, canonical = parse_with_canonical(value, limits, used)
    assert canonical == certificate.as_json()
    return certificate


def test_the_canonical_form_has_every_field_and_reduced_numbers():
    given = {
        "rows": [[2, "2/4"], ["-255", "0"], ["1", "01"]],
        "edges": [{"u": "1", "v": 19, "weight": "1.5"}],
        "mapping": None,
    }
    assert parse(given).as_json() == {
        "mapping": [],
        "edges": [{"u": 1, "v": 19, "weight": "3/2"}],
        "bulk_vertices": 0,
        "rows": [["2", "1/2"], ["-255", "0"], ["1", "1"]],
    }


def test_only_a_certificate_with_nothing_in_it_is_empty():
    assert parse({}).is_empty
    assert parse(dict.fromkeys(FIELDS)).is_empty
    assert parse(Certificate().as_json(), used=()).is_empty
    for filled in {"mapping": ["0"]}, {"edges": [EDGE]}, {"bulk_vertices": 1}, {"rows": [[0]]}:
        assert not parse(filled).is_empty
        with pytest.raises(Flaw, match=f"does not use {next(iter(filled))}"):
            parse(filled, used=set(FIELDS) - set(filled))


@pytest.mark.parametrize(
    ("limits", "rows", "entries", "digits"),
    [(WORKBENCH_LIMITS, 32, 65, 9), (WIDE_LIMITS, 64, 128, 40)],
)
def test_each_limit_is_exact(limits, rows, entries, digits):
    assert len(parse({"rows": [["9" * digits] * entries] * rows}, limits).rows) == rows
    for value, place in [
        ([["1"]] * (rows + 1), f"row {rows}"),
        ([["1"], ["1"] * (entries + 1)], "row 1"),
        ([["1", "1" + "0" * digits]], "row 0, entry 1"),
    ]:
        with pytest.raises(Flaw, match=place):
            parse({"rows": value}, limits)


def test_graphs_and_maps_at_their_limits_are_read():
    edges = [{"u": 19, "v": 0, "weight": "0"}] * 128
    largest = parse({"edges": edges, "bulk_vertices": 12, "mapping": ["1" * 128] * 4096})
    assert (len(largest.edges), largest.bulk_vertices, len(largest.mapping)) == (128, 12, 4096)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([], "JSON object"),
        ({"row": []}, "unknown key 'row'"),
        ({"rows": "[[1]]"}, "rows must be a list"),
        ({"rows": ""}, "rows must be a list"),
        ({"rows": ["1"]}, "row 0 must be a list"),
        ({"rows": [["1"], []]}, "row 1 is empty"),
        ({"rows": [[["1"]]]}, "row 0, entry 0"),
        ({"rows": [["1", True]]}, "row 0, entry 1"),
        ({"mapping": ["01", "0x1"]}, "mapping entry 1"),
        ({"mapping": ["0_1"]}, "mapping entry 0"),
        ({"mapping": [""]}, "mapping entry 0"),
        ({"mapping": [10]}, "mapping entry 0"),
        ({"mapping": ["0" * 129]}, "mapping entry 0"),
        ({"mapping": ["0"] * 4097}, "limit is 4096"),
        ({"edges": [EDGE] * 129}, "limit is 128"),
        ({"edges": [[0, 1, "1"]]}, "edge 0: it must be an object"),
        ({"edges": [EDGE | {"w": 1}]}, "edge 0: it must be an object"),
        ({"edges": [{"u": 0, "v": 1}]}, "edge 0: it must be an object"),
        ({"edges": [EDGE, EDGE | {"weight": "-1/999999999"}]}, "edge 1: the weight is negative"),
        ({"edges": [EDGE | {"weight": "1000000000"}]}, "9 digits"),
        ({"edges": [EDGE | {"u": -1}]}, "u must be"),
        ({"edges": [EDGE | {"u": 20}]}, "u must be"),
        ({"edges": [EDGE | {"v": -1}]}, "v must be"),
        ({"edges": [EDGE | {"v": 20}]}, "v must be"),
        ({"edges": [EDGE | {"v": True}]}, "v must be"),
        ({"bulk_vertices": 13}, "bulk_vertices must be"),
        ({"bulk_vertices": -1}, "bulk_vertices must be"),
        ({"bulk_vertices": False}, "bulk_vertices must be"),
    ],
)
def test_a_wrong_shape_is_named(value, cause):
    with pytest.raises(Flaw, match=cause):
        parse(value)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.ljust(65_536).encode(),
    ],
    ids=["byte-order mark", "CRLF", "CR", "largest"],
)
def test_files_as_people_save_them(data):
    assert read_file(data) == json.loads(CLEAN)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.encode("utf-16-le"), "UTF-16"),
        (CLEAN.encode("utf-16-be"), "UTF-16"),
        (f"```json\n{CLEAN}```".encode(), "Markdown fence"),
        (b'{"rows": [["1"], ]}', "trailing comma"),
        (b'{"rows": [["1"]],\n}', "trailing comma"),
        (CLEAN.ljust(65_537).encode(), "65,536 bytes"),
        (b'{"rows": [], "rows": []}', "duplicate key 'rows'"),
        (b'{"rows": [[' + b"9" * 5000 + b"]]}", "too many digits"),
        (b"[" * 60_000, "nested too deeply"),
        (b" \n", "empty"),
        (b"{'rows': []}", "line 1, column 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(Flaw, match=cause):
        read_file(data)


def test_milestones_split_as_they_were_joined():
    parts = [[[fmpq(1)]], [[fmpq(2)], [fmpq(3)]], [[fmpq(4)], [fmpq(5)], [fmpq(6)]]]
    assert join_milestones(*parts).as_json()["rows"][0] == ["1", "2", "3"]
    assert split_milestones(join_milestones(*parts).rows) == parts


@pytest.mark.parametrize(
    "header", [[1, 2], [1, 1, 1, 0], [2, 2, -1], ["1/2", 1, 1], [1, 1, 2], [1, 1, 0]]
)
def test_a_wrong_header_is_refused(header):
    with pytest.raises(Flaw, match="header"):
        split_milestones(parse({"rows": [header, [0], [0], [0]]}).rows)


def test_lengths_must_match_exactly():
    rows = [[fmpq(0)], [fmpq(0)] * 2]
    check_lengths(rows, [1, 2])
    for lengths, cause in [
        ([1], "row 1 is one too many"),
        ([1, 2, 1], "row 2 is missing"),
        ([1, 1], "row 1 has 2 entries"),
        ([1, 3], "row 1 has 2 entries"),
    ]:
        with pytest.raises(Flaw, match=cause):
            check_lengths(rows, lengths)


def test_credit_starts_above_the_floor_and_jumps_at_completion():
    scores = [str(credit_above_floor(count, 6, 10)) for count in (0, 5, 6, 7, 9, 10)]
    assert scores == ["0", "0", "0", "1/32", "9/32", "1"]
