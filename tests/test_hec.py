import asyncio
import codecs
import json
from fractions import Fraction
from itertools import combinations
from operator import ne

import pytest

from qgdiscovery import packs
from qgdiscovery.authoring.hec import import_hec
from qgdiscovery.errors import InputError
from qgdiscovery.harness.client import connect
from qgdiscovery.harness.local import local_server
from tests.plain import graph_realization as plain
from tests.support import OUTSIDE_DATA, final

PUBLISHED = OUTSIDE_DATA / "hec"
needs_data = pytest.mark.skipif(
    not PUBLISHED.is_dir(), reason="no copy of the Holographic Entropy Cone database"
)

STRONG = {"lhs": [["AB", 1], ["BC", 1]], "rhs": [["B", 1], ["ABC", 1]]}
PROOF = STRONG | {"images": ["00", "01", "01", "11"]}
STAR = {"edges": [[name, "x1"] for name in "ABCO"], "weights": [2, 2, 2, "2"]}
PAIR = {"edges": [["C", "O"]], "weights": [1]}
FILES = {
    "facets.json": [[0, -1, 0, 1, 0, 1, -1], [0, 1, 1, 0, 0, -1, 0]],
    "contractions.json": [PROOF, {"lhs": [["B", 1], ["C", 1]], "rhs": [["BC", 1]]}],
    "rays.json": [[1, 1, 1, 2, 2, 2, 1], [0, 0, 1, 0, 1, 1, 1]],
    "graphs.json": [STAR, PAIR],
    "inconclusive/noncontracting.json": [[1, 0, 0, 0, 0, 2, -3]],
}


def write(folder, files, start=b"", line_end="\n"):
    for name, content in files.items():
        path = folder / "n=3" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=1)
        path.write_bytes(start + text.replace("\n", line_end).encode())
    return folder


def parameters(task):
    return json.loads(task.parameters)


def test_a_folder_with_a_byte_order_mark_and_crlf(tmp_path, caplog):
    imported = import_hec(write(tmp_path, FILES, codecs.BOM_UTF8, "\r\n"), False)
    assert [(task.id, task.split) for task, _ in imported] == [
        ("hec_n3_inequality_0000", "test"),
        ("hec_n3_ray_0000", "test"),
        ("hec_n3_ray_0001", "test"),
    ]
    assert all(final(task, solution).complete for task, solution in imported)
    task, solution = imported[1]
    assert parameters(task) == {
        "parties": 3,
        "target": ["1", "1", "1", "2", "2", "2", "1"],
        "max_bulk_vertices": 1,
        "max_edges": 4,
        "floor": 6,
    }
    assert [weight for _, _, weight in solution.edges] == [1, 1, 1, 1]
    assert "contractions.json: skipped 1 " in caplog.text
    assert "facets.json: skipped 1 " in caplog.text


def test_open_inequalities_come_only_when_asked_for(tmp_path):
    task, solution = import_hec(write(tmp_path, FILES), True)[-1]
    assert (task.split, solution) == ("research", None)
    assert parameters(task) == {
        "parties": 3,
        "lhs": {"A": 1, "BC": 2},
        "rhs": {"ABC": 3},
        "max_bulk_vertices": 12,
    }


@pytest.mark.parametrize(
    ("name", "solved"),
    [("contractions.json", [True]), ("graphs.json", [True, True]), ("rays.json", [False, False])],
)
def test_one_file_is_enough(tmp_path, name, solved):
    imported = import_hec(write(tmp_path, {name: FILES[name]}), True)
    assert [solution is not None for _, solution in imported] == solved


def test_a_repeated_right_term_is_merged(tmp_path):
    entry = {"lhs": [["A", 2]], "rhs": [["A", 1], ["A", 1]], "images": ["00", "11"]}
    [(task, _)] = import_hec(write(tmp_path, {"contractions.json": [entry]}), False)
    assert parameters(task)["rhs"] == {"A": 2}


def test_packed_maps_and_too_many_parties_are_skipped_aloud(tmp_path, caplog):
    (tmp_path / "n=8").mkdir()
    write(tmp_path, FILES | {"contractions.json": {"kind": "packed-contractions"}})
    assert {task.family for task, _ in import_hec(tmp_path, False)} == {"graph_realization"}
    for warning in "contractions.json: skipped;", "facets.json: skipped 2 ", "n=8: skipped":
        assert warning in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rays.json", "[[1,", "not valid JSON"),
        ("rays.json", {"rays": []}, "expected a list"),
        ("rays.json", [[1] * 7, [1] * 6], "entry 1: it has 6 numbers"),
        ("rays.json", [[1.5] * 7], "entry 0: Expected `int`"),
        ("rays.json", [[1, 1, 1, 2, 2, 2, 1], [0] * 7], "entry 1: target"),
        ("facets.json", [[1, -1]], "entry 0: it has 2 numbers"),
        ("graphs.json", [STAR], "1 graphs for 2 rays"),
        ("graphs.json", [STAR, STAR], "entry 1: .* not a multiple of its ray"),
        ("graphs.json", [STAR, PAIR | {"weights": []}], "entry 1: .* 0 weights"),
        ("graphs.json", [STAR, PAIR | {"weights": [0]}], "entry 1: .* zero"),
        ("graphs.json", [STAR, PAIR | {"weights": [-1]}], "entry 1: .* negative"),
        ("graphs.json", [STAR, PAIR | {"edges": [["D", "O"]]}], "entry 1: the vertex 'D'"),
        ("contractions.json", [STRONG | {"images": ["00"] * 4}], "entry 0: .* boundary condition"),
        ("contractions.json", [PROOF, PROOF | {"lhs": [["AZ", 1]]}], "entry 1: lhs: 'AZ'"),
        ("contractions.json", [PROOF | {"rhs": [["A", 1], ["B", 1], ["A", 1]]}], "two separate"),
        ("inconclusive/noncontracting.json", [[1] * 7], "entry 0: .*rhs"),
    ],
)
def test_bad_data_names_the_file_and_the_entry(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"n=3/{name}: .*{cause}"):
        import_hec(write(tmp_path, FILES | {name: content}), True)


def test_a_folder_with_nothing_usable(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        import_hec(tmp_path / "missing", False)
    with pytest.raises(InputError, match="nothing to import"):
        import_hec(write(tmp_path, {"facets.json": FILES["facets.json"]}), False)


def spoiled(task, certificate):
    """The certificate with one bit or one weight changed, so that it is sure to be wrong."""
    if certificate["mapping"]:
        # The point of party A has a prescribed image.
        point = sum(1 << bit for bit, name in enumerate(parameters(task)["lhs"]) if "A" in name)
        mapping = list(certificate["mapping"])
        mapping[point] = "10"[int(mapping[point][0])] + mapping[point][1:]
        return certificate | {"mapping": mapping}
    first, *rest = certificate["edges"]
    changed = certificate | {
        "edges": [first | {"weight": str(Fraction(first["weight"]) / 2)}, *rest]
    }
    graph, parties = plain.read_graph(parameters(task), changed), task.problem.parties
    members = (x for size in range(parties) for x in combinations(range(parties), size + 1))
    found = (plain.entropy(graph, parties, region) for region in members)
    assert any(map(ne, found, map(Fraction, parameters(task)["target"])))
    return changed


@needs_data
async def test_every_published_solution_is_paid_and_no_spoiled_one_is(tmp_path):
    imported = import_hec(PUBLISHED, True)
    research = [task for task, _ in imported if task.split == "research"]
    assert len(research) == 116
    for task in research:
        too_large = len(task.problem.lhs) > 12
        assert ("no proof can be submitted" in task.problem.statement()) == too_large
    solved = [(task, solution.as_json()) for task, solution in imported if solution]
    assert len(solved) == len(imported) - 116 > 1000
    pack = tmp_path / "hec.json"
    pack.write_bytes(packs.encode_pack(task for task, _ in imported))

    with local_server("--pack", pack, "--workspace", "disabled") as server:
        async with connect(server.url) as environment:
            assert len(await environment.list_tasks("research")) == 116
            listed = {task.task_spec["id"]: task for task in await environment.list_tasks("test")}
            slots = asyncio.Semaphore(16)

            async def submit(task, certificate):
                async with slots, environment.session(task=listed[task.id]) as session:
                    output = await session.call_tool("submit_certificate", certificate)
                assert output.finished, task.id
                return output.reward

            right = await asyncio.gather(*(submit(task, given) for task, given in solved))
            wrong = await asyncio.gather(*(submit(t, spoiled(t, given)) for t, given in solved))
    assert set(right) == {1}
    # A graph that is nearly right keeps its partial credit; a proof has none.
    for (task, given), reward in zip(solved, wrong, strict=True):
        assert reward == 0 if given["mapping"] else reward < 0.5, task.id
