import json
from fractions import Fraction
from functools import cache
from itertools import combinations, count, islice, product
from random import Random

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qgdiscovery import families
from qgdiscovery.authoring.contract import LEVELS
from qgdiscovery.authoring.families.encoder_completion import AUTHOR
from qgdiscovery.authoring.solvers.encoder_fills import random_fills
from qgdiscovery.certificate import Certificate
from qgdiscovery.families.encoder_completion import Constraint, as_query, column_hyperplanes
from qgdiscovery.grading import SCORE_GRID
from tests.plain import encoder_completion as plain
from tests.support import final, make_task, rational, text_rows

FAMILY = "encoder_completion"
#: The three-qutrit code: any two qutrits hold the whole logical qutrit, and one holds nothing.
QUTRIT_CODE = [[0, 1, 2], [1, 1, 1]]


def constraint(operator="X", index=0, region=(0, 1), reconstructable=True):
    return {
        "operator": operator,
        "index": index,
        "region": list(region),
        "reconstructable": reconstructable,
    }


def qutrit_parameters(**changes):
    regions = [*combinations(range(3), 1), *combinations(range(3), 2)]
    return {
        "prime": 3,
        "logical": 1,
        "stabilizers": 1,
        "qudits": 3,
        "template": [[None] * 3, [None] * 3],
        "max_nonzero": 5,
        "constraints": [constraint(o, 0, r, len(r) == 2) for o in "XZ" for r in regions],
        "floor": 6,
    } | changes


def judge(matrix, **changes):
    return final(make_task(FAMILY, qutrit_parameters(**changes)), {"rows": text_rows(matrix)})


@cache
def generated(level):
    for seed in count():
        rng = Random(seed)
        planted = AUTHOR.plant(level, rng)
        if planted and (problem := AUTHOR.calibrate(planted.problem, level, rng)):
            break
    return problem, planted.certificate


def assert_oracle_agrees(task, certificate):
    expected = plain.score(json.loads(task.parameters), certificate)
    floored = Fraction(int(expected * SCORE_GRID), SCORE_GRID)
    assert final(task, certificate).score == rational(floored)
    return expected


def held_by_state_vector(matrix, prime, logical, operator, index, region):
    """A region holds an operator when it commutes with all that the rest can do to the code."""
    matrix = np.array(matrix)
    height, qudits = matrix.shape
    isometry = np.zeros((prime,) * (qudits + logical))
    for word in product(range(prime), repeat=height):
        isometry[(*(word @ matrix % prime), *word[:logical])] = 1
    rest = [j for j in range(qudits) if j not in region]
    isometry = isometry.transpose([*region, *rest, *range(qudits, qudits + logical)])
    isometry = isometry.reshape(prime ** len(region), prime ** len(rest), prime**logical)
    errors = np.einsum("rax,rby->abxy", isometry, isometry)
    shift = np.roll(np.eye(prime), 1, axis=0)
    clock = np.diag(np.exp(2j * np.pi * np.arange(prime) / prime))
    single = np.kron(np.eye(prime**index), shift if operator == "X" else clock)
    whole = np.kron(single, np.eye(prime ** (logical - 1 - index)))
    return np.allclose(errors @ whole, whole @ errors)


@pytest.mark.parametrize(
    ("prime", "logical", "height", "qudits"),
    [(2, 1, 2, 4), (2, 2, 4, 5), (2, 2, 2, 3), (3, 2, 3, 4), (5, 1, 2, 3), (7, 1, 2, 2)],
)
def test_ranks_and_bit_sets_agree_with_state_vectors(prime, logical, height, qudits):
    template = [[None] * qudits] * height
    regions = [r for size in range(qudits + 1) for r in combinations(range(qudits), size)]
    for matrix in islice(random_fills(prime, template, height * qudits * 2 // 3 + 1, Random(0)), 2):
        assert plain.rank(matrix, prime) == height
        hyperplanes = column_hyperplanes(prime, matrix)
        for question in product("XZ", range(logical), regions):
            held = held_by_state_vector(matrix, prime, logical, *question)
            assert plain.reconstructable(matrix, prime, logical, *question) == held
            query = as_query(Constraint(*question, True), prime, logical, height, qudits)
            assert query.is_met(hyperplanes) == held


def test_every_qutrit_encoder_scores_as_the_oracle_says():
    task = make_task(FAMILY, qutrit_parameters())
    scores = [
        assert_oracle_agrees(task, {"rows": text_rows([cells[:3], cells[3:]])})
        for cells in product(range(3), repeat=6)
    ]
    # Eight stabilizer rows without a zero, each with six logical rows of distinct ratios to it.
    assert scores.count(1) == 48


def test_partial_credit_and_its_diagnostics():
    constraints = qutrit_parameters()["constraints"]
    constraints[4]["reconstructable"] = False
    verdict = judge(QUTRIT_CODE, constraints=constraints, floor=8)
    assert (verdict.status, verdict.score) == ("accepted", rational("9/32"))
    assert verdict.message.startswith("11 of 12 ")
    assert "from 0: 4.\n" in verdict.message
    assert judge(QUTRIT_CODE, constraints=constraints, floor=10).score == rational("1/8")
    assert judge(QUTRIT_CODE, constraints=constraints, floor=11).score == 0
    assert "Unmet" not in judge(QUTRIT_CODE).message


@pytest.mark.parametrize(("i", "j"), list(product(range(2), range(3))))
def test_each_template_cell_binds(i, j):
    for value in range(3):
        template = [[None] * 3, [None] * 3]
        template[i][j] = value
        verdict = judge(QUTRIT_CODE, template=template, floor=11)
        if value == QUTRIT_CODE[i][j]:
            assert verdict.complete
        else:
            assert verdict.status == "rejected"
            assert f"row {i}, entry {j} differs" in verdict.message


def test_the_budget_is_inclusive_and_counts_fixed_cells():
    template = [[None, 1, None], [None] * 3]
    assert judge(QUTRIT_CODE, template=template, floor=11).complete
    verdict = judge(QUTRIT_CODE, template=template, floor=11, max_nonzero=4)
    assert verdict.status == "rejected"
    assert "5 non-zero" in verdict.message


@pytest.mark.parametrize(
    "matrix", [[[0, 1, 2], [0, 2, 1]], [[0, 0, 0], [1, 1, 1]], [[1, 1, 0], [0, 0, 0]]]
)
def test_dependent_rows_are_rejected(matrix):
    verdict = judge(matrix)
    assert verdict.status == "rejected"
    assert "dependent" in verdict.message


@pytest.mark.parametrize("entry", ["3", "5", "-1", "1/2", "2/3", "9" * 40])
def test_entries_are_not_reduced_modulo_the_prime(entry):
    verdict = judge([[0, 1, entry], [1, 1, 1]])
    assert verdict.status == "invalid"
    assert "row 0, entry 2 must be an integer in 0..2" in verdict.message


@pytest.mark.parametrize(
    "matrix", [QUTRIT_CODE[:1], QUTRIT_CODE * 2, [[0, 1], [1, 1]], [[0, 1, 2], [1, 1, 1, 0]]]
)
def test_wrong_shapes_are_invalid(matrix):
    assert judge(matrix).status == "invalid"


@given(st.sampled_from(LEVELS), st.randoms(use_true_random=False))
def test_an_equivalent_encoder_is_accepted_where_the_template_allows(level, rng):
    problem, certificate = generated(level)
    parameters, prime = json.loads(families.encode(problem)), problem.prime
    parameters["template"] = [[None] * problem.qudits] * problem.height
    parameters["max_nonzero"] = problem.qudits * problem.height
    parameters["floor"] = len(problem.constraints) - 1
    matrix = np.array([[int(entry) for entry in row] for row in certificate.rows])
    matrix[:-1] += np.outer([rng.randrange(prime) for _ in matrix[1:]], matrix[-1])
    matrix *= [rng.randrange(1, prime) for _ in range(problem.qudits)]
    assert final(make_task(FAMILY, parameters), {"rows": text_rows(matrix % prime)}).complete


@pytest.mark.parametrize("level", LEVELS)
def test_the_oracle_agrees_near_a_solution(level):
    problem, certificate = generated(level)
    task, rng = make_task(FAMILY, problem), Random(level)
    assert len(task.parameters) < 15_000
    assert problem.is_quick(certificate)
    assert assert_oracle_agrees(task, certificate.as_json()) == 1
    neighbours = [AUTHOR.nudge(problem, certificate, rng).as_json() for _ in range(8)]
    assert any(0 < score < 1 for score in [assert_oracle_agrees(task, n) for n in neighbours])


@pytest.mark.parametrize("level", LEVELS)
def test_shortcuts_earn_next_to_nothing_and_nudges_are_admissible(level):
    problem, _ = generated(level)
    task, rng = make_task(FAMILY, problem), Random(0)
    assert 5 * problem.floor <= 4 * len(problem.constraints)
    for attempts in AUTHOR.shortcuts(problem, rng).values():
        attempts = list(attempts)
        assert max(final(task, attempt).score for attempt in attempts) < rational("0.05")
        for start in Certificate(), attempts[0], attempts[1]:
            assert "constraints are met" in final(task, AUTHOR.nudge(problem, start, rng)).message


def test_the_solver_completes_small_tasks_over_both_fields():
    for task in make_task(FAMILY, generated(1)[0]), make_task(FAMILY, qutrit_parameters()):
        assert final(task, AUTHOR.solve(task.problem)).complete


def test_identity_ignores_the_order_of_columns():
    problem, _ = generated(1)
    parameters = json.loads(families.encode(problem))
    parameters["template"] = [row[::-1] for row in parameters["template"]]
    for item in parameters["constraints"]:
        item["region"] = sorted(problem.qudits - 1 - column for column in item["region"])
    assert AUTHOR.identity(make_task(FAMILY, parameters).problem) == AUTHOR.identity(problem)
    assert AUTHOR.identity(AUTHOR.plant(1, Random("other")).problem) != AUTHOR.identity(problem)


def test_the_largest_problem_is_graded_off_the_event_loop():
    rng, template = Random(0), [[None] * 32] * 8
    matrix = next(random_fills(3, template, 200, rng))
    regions = [sorted(rng.sample(range(32), 28)) for _ in range(512)]
    questions = sorted({(rng.choice("XZ"), rng.randrange(4), tuple(r)) for r in regions})
    sizes = {"logical": 4, "stabilizers": 4, "qudits": 32, "max_nonzero": 200}
    constraints = [constraint(*q, plain.reconstructable(matrix, 3, 4, *q)) for q in questions]
    parameters = qutrit_parameters(template=template, constraints=constraints, **sizes)
    task = make_task(FAMILY, parameters | {"floor": len(constraints) - 1})
    assert not task.problem.is_quick(Certificate())
    assert final(task, {"rows": text_rows(matrix)}).complete


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"prime": 4}, "prime"),
        ({"logical": 0}, "logical"),
        ({"stabilizers": 3}, "at most qudits"),
        ({"stabilizers": 8, "qudits": 12}, "prime to that power"),
        ({"qudits": 33}, "qudits"),
        ({"template": [[None] * 3]}, "template must"),
        ({"template": [[None] * 3, [None] * 2]}, "template must"),
        ({"template": [[3, None, None], [None] * 3]}, "template entries"),
        ({"template": [[-1, None, None], [None] * 3]}, "template"),
        ({"template": [[1, 1, 1], [None] * 3], "max_nonzero": 2}, "max_nonzero"),
        ({"max_nonzero": 1}, "max_nonzero"),
        ({"constraints": []}, "constraints"),
        ({"constraints": [constraint(operator="Y")]}, "operator"),
        ({"constraints": [constraint(index=1)]}, "index"),
        ({"constraints": [constraint(region=[0, 3])]}, "region"),
        ({"constraints": [constraint(region=[1, 1])]}, "region"),
        ({"constraints": [constraint(region=[1, 0])]}, "region"),
        ({"constraints": [constraint(), constraint(reconstructable=False)]}, "twice"),
        ({"floor": 12}, "floor"),
        ({"floor": 5}, "floor"),
        ({"template": QUTRIT_CODE, "floor": 11}, "floor"),
    ],
)
def test_bad_parameters_name_their_field(changes, field):
    with pytest.raises(msgspec.ValidationError, match=field):
        families.decode(FAMILY, json.dumps(qutrit_parameters(**changes)).encode())
