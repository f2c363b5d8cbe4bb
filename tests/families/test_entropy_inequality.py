import json
from collections import Counter
from functools import cache
from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from qgdiscovery.authoring.families.entropy_inequality import AUTHOR, parse_claim
from qgdiscovery.authoring.solvers.inequality_twins import sparse_graph, unrefuted_twin, violated_by
from qgdiscovery.authoring.solvers.stars import corner_stars
from qgdiscovery.certificate import FILE_BYTES, WORKBENCH_LIMITS, Certificate
from qgdiscovery.families.entropy_inequality import Inequality
from qgdiscovery.grading import Submission, grade, grade_if_quick
from qgdiscovery.physics.regions import regions
from tests.families.graphs import graph, graphs, heaviest, star
from tests.support import final, make_task, plain_score

WORKBENCH = {entry.id: entry for entry in AUTHOR.workbench()}
STRONG = "AB + BC >= B + ABC"
REVERSED = "A + B + C + ABC >= AB + AC + BC"


def task(claim, **changes):
    problem = parse_claim(claim) if isinstance(claim, str) else claim
    return make_task("entropy_inequality", replace(problem, **changes))


def proof(mapping):
    return Certificate(mapping=list(mapping)).as_json()


@cache
def reference(name):
    return AUTHOR.solve(WORKBENCH[name].problem)


def test_the_workbench_is_solved_within_its_limits_and_balanced_in_each_split():
    kinds = Counter()
    for name, entry in WORKBENCH.items():
        ours = make_task("entropy_inequality", entry.problem, WORKBENCH_LIMITS)
        certificate = reference(name).as_json()
        file = json.dumps(certificate, indent=2).encode()
        assert len(file) <= FILE_BYTES
        assert grade(ours, Submission("final", file)).complete
        assert plain_score(ours, certificate) == 1
        kinds[entry.split, bool(certificate["mapping"])] += 1
    each = {"train": 3, "validation": 1, "test": 1}
    assert kinds == {(split, true): each[split] for split in each for true in (False, True)}


def test_prompts_of_the_same_size_differ_only_in_the_claim():
    true, false = parse_claim(STRONG).statement(), parse_claim("AB + BC >= AC + ABC").statement()
    assert true.replace(">= S(B)", ">= S(AC)") == false


def test_the_prompt_says_when_a_proof_cannot_fit():
    def statement(left_terms, characters):
        lhs = dict.fromkeys(list(regions(5))[:left_terms], 1)
        return Inequality(5, lhs, {"ABCDE": characters}).statement()

    assert "fit in a file" not in statement(12, 12)
    assert "does not fit in a file" in statement(12, 13)
    assert "no proof can be submitted" in statement(13, 1)


def test_strong_subadditivity_has_just_one_proof():
    images = ["00", "01", "10", "11"]
    every = [[images[code >> 2 * x & 3] for x in range(4)] for code in range(256)]
    ours = task(STRONG)
    assert [m for m in every if final(ours, proof(m)).complete] == [["00", "01", "01", "11"]]


@pytest.mark.parametrize(
    ("mapping", "broken"),
    [
        (["01", "01", "01", "11"], "entry 0 breaks the boundary condition of the purifier"),
        (["00", "10", "01", "11"], "entry 1 breaks the boundary condition of party A"),
        (["00", "01", "01", "01"], "entry 3 breaks the boundary condition of party B"),
        (["00", "01", "10", "11"], "entry 2 breaks the boundary condition of party C"),
    ],
)
def test_each_boundary_condition_is_checked(mapping, broken):
    verdict = final(task(STRONG), proof(mapping))
    assert (verdict.status, verdict.message) == ("rejected", f"mapping {broken}")


def test_parties_that_share_a_point_must_both_be_satisfied():
    for claim in "AB >= A", "AB >= B", "A >= AB":
        for mapping in ["0", "0"], ["0", "1"], ["1", "0"], ["1", "1"]:
            assert final(task(claim), proof(mapping)).status == "rejected"


def test_a_coefficient_is_the_exact_bound_for_its_own_bit():
    mapping = proof(["000", "110", "001", "111"])
    assert final(task("2 A + B >= 2 A + B"), mapping).complete
    assert not final(task("A + 2 B >= 2 A + B"), mapping).score
    verdict = final(task("2 A + B >= A + 2 B"), proof(["000", "100", "011", "111"]))
    assert verdict.message.startswith("mapping entries 0 and 2, neighbours across bit 1 (B),")


@pytest.mark.parametrize(
    "certificate",
    [
        {"mapping": ["00", "01", "01"]},
        {"mapping": ["00", "01", "01", "11", "11"]},
        {"mapping": ["00", "01", "01", "011"]},
        {"mapping": ["0", "01", "01", "11"]},
        {"mapping": ["00", "01", "01", "11"], "bulk_vertices": 1},
        {"mapping": ["00", "01", "01", "11"], "edges": [{"u": 0, "v": 1, "weight": "1"}]},
        graph((0, 4, 1)),
        graph((5, 0, 1), bulk=1),
    ],
)
def test_a_wrong_shape_is_invalid(certificate):
    assert final(task(STRONG), certificate).status == "invalid"


@given(st.sampled_from(["entropy_02", "entropy_04", "entropy_07"]), st.data())
def test_changed_proofs_agree_with_the_plain_check(name, data):
    ours, mapping = task(WORKBENCH[name].problem), list(reference(name).mapping)
    point = data.draw(st.integers(0, len(mapping) - 1))
    length = len(mapping[0])
    mapping[point] = (
        f"{int(mapping[point], 2) ^ 1 << data.draw(st.integers(0, length - 1)):0{length}b}"
    )
    assert final(ours, proof(mapping)).complete == plain_score(ours, proof(mapping))


@given(st.lists(st.sampled_from("01"), min_size=4, max_size=4))
def test_points_off_the_boundary_are_free(free):
    mapping = ["0", "1", "1", free[0], "1", *free[1:]]
    assert final(task("A + B + C >= ABC"), proof(mapping)).complete


def test_the_largest_mapping_is_checked_to_its_last_entry():
    names = list(regions(7))[10:22]
    ours = task(Inequality(7, dict.fromkeys(names, 10), dict.fromkeys(names, 10)))
    mapping = ["".join(bit * 10 for bit in f"{x:012b}"[::-1]) for x in range(4096)]
    assert final(ours, proof(mapping)).complete
    assert not ours.problem.is_quick(Certificate(mapping=mapping))
    mapping[-1] = mapping[-1][:-1] + "0"
    assert final(ours, proof(mapping)).message.startswith("mapping entries 4094 and 4095")


def test_a_counterexample_must_be_strict():
    assert final(task(REVERSED), star(1, 1, 1, 1)).complete
    assert final(task(REVERSED), star(1, 1, 1, f"1/{10**39}")).complete
    assert final(task(REVERSED), star(1, 1, 1, 0)).status == "rejected"
    assert final(task(STRONG), star(1, 1, 1, 1)).status == "rejected"
    assert final(task(REVERSED), {"bulk_vertices": 1}).status == "rejected"


def test_coefficients_weigh_on_both_sides():
    edge = graph((0, 1, 1))
    assert final(task("2 A >= 3 B"), edge).complete
    assert not final(task("2 A >= 2 B"), edge).score
    assert not final(task("3 A >= 2 B"), edge).score


def test_a_counterexample_keeps_to_the_bulk_budget():
    assert final(task(REVERSED, max_bulk_vertices=1), star(1, 1, 1, 1)).complete
    assert final(task(REVERSED, max_bulk_vertices=0), star(1, 1, 1, 1)).status == "rejected"


@given(graphs(3), st.sampled_from([REVERSED, STRONG, "2 A + BC >= AB + 2 C"]))
def test_graphs_agree_with_the_plain_check(certificate, claim):
    assert final(task(claim), certificate).complete == plain_score(task(claim), certificate)


def test_no_heavy_graph_violates_a_theorem():
    ours = task(STRONG, parties=7, max_bulk_vertices=12)
    assert grade_if_quick(ours, Submission("final", heaviest())) is None
    assert final(ours, heaviest()).status == "rejected"


def test_evaluate_gives_the_entropies_and_the_slack_inline_and_pays_nothing():
    reply = grade_if_quick(task(REVERSED), Submission("evaluate", star(*["1/2"] * 4)))
    assert (reply.status, reply.score) == ("ok", 0)
    assert reply.message == (
        "Entropies: A=1/2, B=1/2, C=1/2, AB=1, AC=1, BC=1, ABC=1/2\n"
        "Slack (left minus right): -1. This graph violates the inequality."
    )
    tight = grade(task(REVERSED), Submission("evaluate", star(1, 1, 1, 0)))
    assert tight.message.endswith(": 0. This graph satisfies the inequality.")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("parties", 8),
        ("lhs", {}),
        ("rhs", {}),
        ("lhs", {"BA": 1}),
        ("rhs", {"F": 1}),
        ("lhs", {"A": 0}),
        ("rhs", {"A": -1}),
        ("rhs", {"A": 64, "B": 65}),
        ("lhs", dict.fromkeys(list(regions(5))[:16], 1)),
        ("max_bulk_vertices", 13),
    ],
)
def test_bad_parameters_name_their_field(field, value):
    lhs = dict.fromkeys(list(regions(5))[:15], 1)
    widest = {"parties": 5, "lhs": lhs, "rhs": {"A": 128}, "max_bulk_vertices": 12}
    assert make_task("entropy_inequality", widest).problem.image_length == 128
    with pytest.raises(msgspec.ValidationError, match=field):
        _ = make_task("entropy_inequality", widest | {field: value}).problem


def test_the_corner_stars_of_three_parties():
    shapes = {tuple(sorted(spokes)) for spokes in corner_stars(3).spokes.tolist()}
    assert shapes == {(0, 0, 0, 1), (0, 0, 1, 1), (1, 1, 1, 1)}


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_generated_claims_are_of_both_kinds_and_beat_every_shortcut(level):
    rng, kinds = Random(level), set()
    while kinds != set(AUTHOR.varieties(level)):
        if planted := AUTHOR.plant(level, rng):
            ours = task(planted.problem)
            assert plain_score(ours, planted.certificate.as_json()) == 1
            assert final(ours, planted.certificate).complete
            for attempts in AUTHOR.shortcuts(planted.problem, rng).values():
                assert not any(final(ours, attempt).score for attempt in attempts)
            kinds.add(AUTHOR.variety(planted.problem, planted.certificate))


def test_twins_have_the_same_sizes():
    rng, false = Random(0), None
    while false is None or (twin := unrefuted_twin(false, rng)) in (None, false):
        false = violated_by(sparse_graph(6, 2, rng), [2, 1, 1, 1, 1, -2, -1, -1], rng)
    assert AUTHOR.identity(twin) != AUTHOR.identity(false)
    assert AUTHOR.sides(twin, Certificate()) == AUTHOR.sides(false, Certificate())


def test_identity_ignores_order_scale_and_swaps_with_the_purifier():
    weak_monotonicity = parse_claim("2 BC + 2 AB >= 2 A + 2 C")
    assert AUTHOR.identity(parse_claim(STRONG)) == AUTHOR.identity(weak_monotonicity)
    assert AUTHOR.identity(parse_claim(STRONG)) != AUTHOR.identity(
        parse_claim("B + ABC >= AB + BC")
    )
