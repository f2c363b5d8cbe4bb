import json
from fractions import Fraction
from random import Random

import msgspec
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from qgdiscovery.authoring.families.graph_realization import AUTHOR, zero_effort_floor
from qgdiscovery.certificate import WIDE_LIMITS, Certificate, parse_certificate
from qgdiscovery.families.graph_realization import Realization
from qgdiscovery.grading import SCORE_GRID, Submission, grade
from qgdiscovery.physics import cuts
from qgdiscovery.physics.graphs import Graph, merge_edges, read_graph
from qgdiscovery.physics.regions import regions
from tests.families.graphs import graph, graphs, heaviest, star
from tests.plain import graph_realization as plain
from tests.support import final, make_task, rational

# The star with four unit spokes.
PERFECT = {
    "parties": 3,
    "target": ["1", "1", "1", "2", "2", "2", "1"],
    "max_bulk_vertices": 1,
    "max_edges": 4,
    "floor": 2,
}


def task(**changes):
    return make_task("graph_realization", PERFECT | changes)


def parse(certificate):
    return parse_certificate(certificate, WIDE_LIMITS, Realization.uses)


def generated(level, seed=0):
    rng = Random(seed)
    while True:
        planted = AUTHOR.plant(level, rng)
        if problem := AUTHOR.calibrate(planted.problem, level, rng):
            return problem, planted.certificate


def test_regions_go_by_size_and_then_alphabetically():
    assert regions(3) == {"A": 1, "B": 2, "C": 4, "AB": 3, "AC": 5, "BC": 6, "ABC": 7}
    assert list(regions(3)) == ["A", "B", "C", "AB", "AC", "BC", "ABC"]


@pytest.mark.parametrize("table_bits", [0, 2**25], ids=["flow", "table"])
@given(data=st.data(), parties=st.integers(1, 4))
def test_cuts_agree_with_max_flow(table_bits, data, parties):
    certificate = data.draw(graphs(parties, most_bulk=5))
    ours = read_graph(parties, parse(certificate), 12)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cuts, "_TABLE_BITS", table_bits)
        found = ours.cuts()
    theirs = plain.read_graph({"parties": parties, "max_bulk_vertices": 12}, certificate)
    vector = [Fraction(found[mask], ours.scale) for mask in regions(parties).values()]
    assert vector == plain.entropies(theirs, parties)


def test_flow_agrees_with_the_table_on_large_sparse_graphs(monkeypatch):
    rng = Random(0)
    samples = [
        Graph(3, 12, merge_edges((*rng.sample(range(16), 2), rng.randint(1, 3)) for _ in range(36)))
        for _ in range(150)
    ]
    by_table = [sample.cuts() for sample in samples]
    monkeypatch.setattr(cuts, "_TABLE_BITS", 0)
    assert [sample.cuts() for sample in samples] == by_table


def test_flow_takes_back_a_shortest_path_that_blocks_two_others(monkeypatch):
    monkeypatch.setattr(cuts, "_TABLE_BITS", 0)
    # The first path, 0-2-3-1, fills the edge 2-3, and the best flow uses that edge from 3 to 2.
    edges = [(0, 2, 1), (2, 3, 1), (3, 1, 1), (0, 4, 2), (4, 3, 2), (2, 5, 2), (5, 1, 2)]
    assert Graph(1, 4, merge_edges(edges)).cuts() == [0, 3]


@pytest.mark.parametrize("digits", [1, 40])
def test_the_heaviest_graphs_are_exact(digits):
    certificate = heaviest(digits)
    ours = read_graph(7, parse(certificate), 12)
    theirs = plain.read_graph({"parties": 7, "max_bulk_vertices": 12}, certificate)
    found = ours.cuts()
    for region in [0], [1, 4, 6], range(7):
        mask = sum(1 << party for party in region)
        assert Fraction(found[mask], ours.scale) == plain.entropy(theirs, 7, region)
    wide = task(parties=7, target=["1"] * 127, max_bulk_vertices=12, max_edges=128)
    assert not wide.problem.is_quick(parse(certificate))
    reply = grade(wide, Submission("evaluate", certificate))
    assert reply.status == "ok"
    assert len(reply.message) < 8_000


@pytest.mark.parametrize(
    ("floor", "score"), [(0, "9/98"), (2, "1/50"), (3, "0"), (4, "0"), (6, "0")]
)
def test_partial_credit_starts_above_the_floor(floor, score):
    # A triangle of half weights has entropies 1, 1, 1, 1, 1, 1, 0.
    triangle = parse(graph((0, 1, "1/2"), (1, 2, "1/2"), (0, 2, "1/2")))
    scored = task(floor=floor).problem.score(triangle)
    assert scored.value == rational(score)
    assert scored.message == "3 of 7 entropies match the target. These differ: AB, AC, BC, ABC."
    assert final(task(floor=floor), star(1, 1, 1, 1)).complete


def test_a_match_is_exact():
    assert not final(task(), star(2, 2, 2, 2)).score
    for weight in f"{10**39 + 1}/{10**39}", f"{10**39 - 1}/{10**39}":
        assert final(task(), star(weight, 1, 1, 1)).message.startswith(("3 of 7", "6 of 7"))
    thirds = task(target=[f"{value}/3" for value in PERFECT["target"]])
    assert final(thirds, star(*["1/3"] * 4)).message.startswith(
        "7 of 7 entropies match the target.\n"
    )
    assert not final(thirds, star(1, 1, 1, 1)).score


def test_edges_are_counted_after_merging():
    spokes = [(1, 4, 1), (4, 2, 1), (3, 4, 1), (0, 4, "1/3"), (4, 0, "2/3"), (4, 4, 7), (0, 1, 0)]
    assert final(task(), graph(*spokes, bulk=1)).complete
    over = final(task(max_edges=3), graph(*spokes, bulk=1))
    assert (over.status, over.score) == ("rejected", 0)
    assert "4 distinct edges" in over.message


def test_the_bulk_budget_counts_unused_vertices():
    padded = star(1, 1, 1, 1) | {"bulk_vertices": 2}
    assert final(task(max_bulk_vertices=2), padded).complete
    assert final(task(), padded).status == "rejected"
    assert grade(task(), Submission("evaluate", padded)).status == "rejected"


def test_a_graph_with_no_edges_is_not_paid_for_the_zeros_of_a_target():
    pair = task(target=["1", "1", "0", "0", "1", "1", "0"], floor=0)
    assert final(pair, graph((0, 1, 0), (2, 2, 1))).status == "rejected"
    assert final(pair, graph((0, 1, 1))).complete


@pytest.mark.parametrize("edge", [(5, 0, 1), (0, 5, 0), (0, 1, -1)])
def test_a_bad_edge_is_invalid(edge):
    verdict = final(task(), graph((0, 4, 1), edge, bulk=1))
    assert verdict.status == "invalid"
    assert verdict.message.startswith("edge 1")


def test_evaluate_lists_entropies_and_differences():
    reply = grade(task(), Submission("evaluate", graph((0, 3, 1), (1, 2, "1/2"))))
    assert (reply.status, reply.score) == ("ok", 0)
    assert reply.message == (
        "Entropies: A=1, B=1/2, C=1/2, AB=3/2, AC=3/2, BC=0, ABC=1\n"
        "2 of 7 entropies match the target. These differ: B, C, AB, AC, BC."
    )


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("parties", 8),
        ("parties", 0),
        ("target", ["1"] * 6),
        ("target", ["1"] * 8),
        ("target", ["0"] * 7),
        ("target", ["1"] * 6 + ["-1/2"]),
        ("floor", 7),
        ("floor", -1),
        ("max_edges", 0),
        ("max_edges", 129),
        ("max_bulk_vertices", 13),
    ],
)
def test_bad_parameters_name_their_field(field, value):
    with pytest.raises(msgspec.ValidationError, match=field):
        _ = task(**{field: value}).problem


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(0, 2))
def test_agreement_with_the_plain_score(seed, nudges):
    rng = Random(seed)
    planted = AUTHOR.plant(1, rng)
    problem, candidate = replace(planted.problem, floor=10), planted.certificate
    for _ in range(nudges):
        candidate = AUTHOR.nudge(problem, candidate, rng)
    ours = make_task("graph_realization", problem)
    expected = plain.score(json.loads(ours.parameters), candidate.as_json())
    assert final(ours, candidate).score == fmpq(int(expected * SCORE_GRID), SCORE_GRID)


@given(st.randoms(use_true_random=False), st.fractions(0, 1, max_denominator=999))
def test_a_realization_may_be_renumbered_reordered_and_split(rng, share):
    planted, share = AUTHOR.plant(2, Random(0)), rational(share)
    label = [*range(7), *rng.sample(range(7, 10), 3)]
    edges = [(label[u], label[v], w * share) for u, v, w in planted.certificate.edges]
    edges += [(label[v], label[u], w * (1 - share)) for u, v, w in planted.certificate.edges]
    rng.shuffle(edges)
    assert planted.problem.score(Certificate(edges=edges, bulk_vertices=3)).value == 1


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_generated_tasks_leave_room_above_every_shortcut(level):
    problem, reference = generated(level)
    assert generated(level) == (problem, reference)
    ours = make_task("graph_realization", problem)
    assert final(ours, reference).complete
    assert 5 * (len(problem.target) - problem.floor) >= len(problem.target)
    attempts = [c for series in AUTHOR.shortcuts(problem, Random(0)).values() for c in series]
    assert len(attempts) > 5
    assert not any(final(ours, attempt).score for attempt in attempts)


def test_the_floor_leaves_no_partial_credit_where_a_star_is_complete():
    assert zero_effort_floor(task().problem) == 6


def test_the_solver_completes_level_one_which_is_graded_inline():
    problem, reference = generated(1)
    assert problem.is_quick(reference)
    assert problem.score(AUTHOR.solve(problem)).value == 1


@pytest.mark.parametrize(
    "changes",
    [
        {"parties": 1, "target": ["5/3"], "floor": 0},
        {"target": ["1", "1", "0", "0", "1", "1", "0"], "max_bulk_vertices": 0, "max_edges": 1},
        {},
    ],
)
def test_the_solver_handles_the_smallest_tasks(changes):
    assert final(task(**changes), AUTHOR.solve(task(**changes).problem)).complete


def test_identity_ignores_scale_and_swaps_with_the_purifier():
    def identity(*spokes):
        theirs = plain.read_graph({"parties": 4, "max_bulk_vertices": 1}, star(*spokes))
        return AUTHOR.identity(
            Realization(4, list(map(rational, plain.entropies(theirs, 4))), 1, 5, 0)
        )

    assert identity(1, 2, 3, 4, 6) == identity(3, "1/2", 2, 1, "3/2")
    assert identity(1, 2, 3, 4, 6) != identity(1, 2, 3, 5, 6)
