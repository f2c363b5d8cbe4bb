from functools import partial
from random import Random

import pytest
from flint import fmpq_mat
from hypothesis import given
from hypothesis import strategies as st

from qgdiscovery.authoring.families.exchange import AUTHOR
from qgdiscovery.authoring.solvers.symbolic import dense_row
from qgdiscovery.authoring.solvers.tensors import contract
from qgdiscovery.exact import dense
from qgdiscovery.families.exchange import Parameters
from qgdiscovery.physics.gravitons import Exchange, Scalar
from tests.families import checked
from tests.families.checked import known, long_number, rationals, refusal, shifted, with_row

judge = partial(checked.judge, "exchange")
TASKS = {task.id: task.problem for task in AUTHOR.workbench()}
IDENTICAL = TASKS["exchange_identical_6d"]
dimensions = st.integers(3, 26)
masses = rationals.map(abs)


def values(rows, s, t):
    """The traces, A.B and N at a point."""
    traces = [constant + slope * t for constant, slope in rows[2:4]]
    return traces + [dense.polynomial(row, 2)(s, t) for row in rows[4:6]]


@pytest.mark.parametrize("name", TASKS)
def test_known_values(name):
    rows = AUTHOR.solve(TASKS[name]).rows
    assert list(map(str, values(rows, 17, -3))) == known(f"{name}.values")
    assert judge(TASKS[name], rows).startswith("accepted")


def test_the_known_sum_of_channels():
    row = AUTHOR.solve(IDENTICAL).rows[6]
    assert str(dense.polynomial(row, 4)(17, -3)) == known("exchange_identical_6d.F")


@pytest.mark.parametrize("dimension", [3, 4, 7])
def test_against_tensors_written_out_in_components(dimension):
    indices = range(dimension)
    eta = fmpq_mat([[(i == j) * (-1 if i else 1) for j in indices] for i in indices])
    p1, p2, p3, p4 = (
        fmpq_mat(dimension, 1, [*p, *[0] * (dimension - 3)])
        for p in ((6, 5, 0), (7, -5, 0), (6, 3, 4), (7, -3, -4))
    )

    def dot(p, k):
        return (p.transpose() * eta * k)[0, 0]

    def trace(matrix):
        return sum(matrix[i, i] for i in indices)

    a, b = (
        (p * k.transpose() + k * p.transpose() + eta * (dot(p, p) - dot(p, k))) * eta
        for p, k in ((p1, p3), (p2, p4))
    )
    assert not any((a * (p1 - p3)).entries())
    problem = Parameters(dimension, (dot(p1, p1), dot(p2, p2)))
    rows = AUTHOR.solve(problem).rows
    numerator = trace(a * b) - trace(a) * trace(b) / (dimension - 2)
    found = values(rows, dot(p1 + p2, p1 + p2), dot(p1 - p3, p1 - p3))
    assert found == [trace(a), trace(b), trace(a * b), numerator]
    assert judge(problem, rows).startswith("accepted")


@given(dimensions, masses, masses, st.booleans())
def test_solver_verifier_and_oracle_agree(dimension, first, second, identical):
    problem = Parameters(dimension, (first, first if identical else second), identical)
    assert judge(problem, AUTHOR.solve(problem).rows).startswith("accepted")


@given(dimensions, st.builds(Scalar, masses, rationals), st.builds(Scalar, masses, rationals))
def test_the_closed_form_holds_with_masses_and_couplings_together(dimension, a, b):
    expected = dense_row(contract(dimension, a, b).numerator, 2)
    assert dense.coefficients(Exchange(dimension, a, b).numerator(), 2) == expected


@pytest.mark.parametrize("index", range(7))
def test_each_row_is_exact(index):
    rows = AUTHOR.solve(IDENTICAL).rows
    row, rng = rows[index], Random(0)
    for wrong in (
        shifted(rows, index, -1),
        with_row(rows, index, [2 * entry for entry in row]),
        with_row(rows, index, [long_number(rng) for _ in row]),
    ):
        assert judge(IDENTICAL, wrong).startswith(f"rejected: row {index} is not")
    assert judge(IDENTICAL, with_row(rows, index, [*row, 0])).startswith("invalid")


def test_only_identical_scalars_have_the_last_row():
    rows, distinct = AUTHOR.solve(IDENTICAL).rows, Parameters(6, IDENTICAL.masses_squared)
    assert judge(distinct, rows[:6]).startswith("accepted")
    assert judge(distinct, rows).startswith("invalid")
    assert judge(IDENTICAL, rows[:6]).startswith("invalid")
    assert "Row 6" in IDENTICAL.statement()
    assert "Row 6" not in distinct.statement()


@pytest.mark.parametrize("name", TASKS)
def test_shortcuts_earn_nothing(name):
    [[attempt]] = AUTHOR.shortcuts(TASKS[name], Random(0)).values()
    assert judge(TASKS[name], attempt.rows).startswith("rejected")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dimension": 2}, "dimension"),
        ({"dimension": 27}, "dimension"),
        ({"masses_squared": [1, "-1/2"]}, "negative"),
        ({"masses_squared": [10_001, 1]}, "at most 10,000"),
        ({"masses_squared": ["1/101", "1/103"]}, "at most 10,000"),
        ({"identical": True}, "equal masses"),
    ],
)
def test_bad_parameters_name_the_cause(change, cause):
    assert cause in refusal("exchange", {"dimension": 4, "masses_squared": [1, 2], **change})
