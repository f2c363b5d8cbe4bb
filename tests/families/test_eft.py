from functools import partial
from random import Random

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given, settings
from hypothesis import strategies as st

from qgdiscovery.authoring.families.eft import AUTHOR
from qgdiscovery.certificate import Certificate
from qgdiscovery.exact import dense
from qgdiscovery.exact.dense import S, T
from qgdiscovery.families.eft import Parameters
from qgdiscovery.physics.amplitudes import AmplitudeSpace
from tests.families import checked
from tests.families.checked import known, long_number, non_zero, refusal, shifted, with_row
from tests.support import final, make_task

judge = partial(checked.judge, "eft")
TASKS = {task.id: task.problem for task in AUTHOR.workbench()}
SMALL = Parameters(fmpq(4), "stu", 4)
U = 4 - S - T
X, Y = S**2 + T**2 + U**2, S * T * U

problems = st.builds(
    Parameters,
    st.builds(fmpq, st.integers(0, 9), st.integers(1, 4)),
    st.sampled_from(["su", "stu"]),
    st.integers(2, 4),
    st.none() | st.integers(2, 4),
)


def rows_of(*polynomials):
    return [dense.coefficients(polynomial, 4) for polynomial in polynomials]


@pytest.mark.parametrize("name", TASKS)
def test_known_dimensions(name):
    rows = AUTHOR.solve(TASKS[name]).rows
    assert len(rows) == known(f"{name}.dimension")
    assert judge(TASKS[name], rows).startswith("accepted")


def test_known_series_of_dimensions():
    by_degree = [AmplitudeSpace(fmpq(3), "stu", n).dimension for n in range(9)]
    by_regge = [AmplitudeSpace(fmpq(4), "stu", 8, n).dimension for n in range(9)]
    assert by_degree == known("eft.identical_by_degree")
    assert by_regge == known("eft.regge_dimensions")


@pytest.mark.parametrize("symmetry", ["su", "stu"])
@pytest.mark.parametrize("total", [fmpq(0), fmpq(100, 99)])
def test_counting_invariants_gives_the_nullity(symmetry, total):
    for degree in range(2, 11):
        for regge in (None, *range(2, degree + 1)):
            problem = Parameters(total, symmetry, degree, regge)
            assert final(make_task("eft", problem), AUTHOR.solve(problem)).complete


@settings(max_examples=25)
@given(problems, st.data())
def test_any_basis_is_accepted_and_changes_follow_the_oracle(problem, data):
    rows = AUTHOR.solve(problem).rows
    size = len(rows)
    triangular = [[data.draw(non_zero) * (j <= i) for j in range(size)] for i in range(size)]
    mixed = data.draw(st.permutations((fmpq_mat(triangular) * fmpq_mat(rows)).tolist()))
    assert judge(problem, mixed).startswith("accepted")
    cell = data.draw(st.integers(0, size - 1)), data.draw(st.integers(0, len(rows[0]) - 1))
    assert judge(problem, shifted(mixed, *cell)).startswith(("accepted", "rejected"))


@pytest.mark.parametrize(
    ("polynomials", "outcome"),
    [
        ((X**0, X, Y, X**2), "accepted"),
        ((X**0, X, S * U, X**2), "rejected: row 2 does not satisfy A(s,t) = A(t,s)"),
        ((X**0, X, Y, S * T), "rejected: row 3 does not satisfy A(s,t) = A(u,t)"),
        ((X**0, X, S * T * (S + T), X**2), "rejected: row 2 does not satisfy A(s,t) = A(u,t)"),
        ((X**0, X, Y), "rejected: wrong count"),
        ((X**0, X, Y, X - Y), "rejected: the rows are linearly dependent"),
        ((X**0, X, Y, 0 * X), "rejected: the rows are linearly dependent"),
        ((X**0, X, Y, X**2, X + 1), "rejected: the rows are linearly dependent"),
    ],
)
def test_bases_from_symmetric_polynomials(polynomials, outcome):
    assert judge(SMALL, rows_of(*polynomials)).startswith(outcome)


def test_the_regge_bound_is_on_s_and_is_inclusive():
    assert judge(Parameters(fmpq(4), "stu", 4, 2), rows_of(X**0, X, Y)).startswith("accepted")
    assert "row 2 has a power" in judge(Parameters(fmpq(4), "stu", 4, 3), rows_of(X**0, X, X**2))
    elastic = rows_of(*(T**n for n in range(5)), *(S * U * T**n for n in range(3)))
    assert judge(Parameters(fmpq(4), "su", 4, 2), elastic).startswith("accepted")


def test_repeating_a_row_does_not_reveal_the_dimension():
    task = make_task("eft", SMALL)
    assert len({final(task, Certificate(rows=rows_of(X) * n)).message for n in range(2, 9)}) == 1


@pytest.mark.parametrize("length", [14, 16])
def test_a_row_of_another_length_is_invalid(length):
    rows = with_row(rows_of(X**0, X, Y, X**2), 3, [0] * length)
    assert judge(SMALL, rows).startswith("invalid: row 3 has")


@pytest.mark.parametrize("name", TASKS)
def test_shortcuts_earn_nothing(name):
    task = make_task("eft", TASKS[name])
    for attempts in AUTHOR.shortcuts(TASKS[name], Random(0)).values():
        assert {final(task, attempt).status for attempt in attempts} == {"rejected"}


def test_the_heaviest_rows_are_decided_but_not_inline():
    problem, rng = Parameters(fmpq(0), "su", 10), Random(0)
    task, powers = make_task("eft", problem), dense.exponents(10)
    basis = fmpq_mat(AUTHOR.solve(problem).rows)

    def heavy_row(first_degree):
        # Without masses the degrees decouple, so each can have its own denominator.
        scales = [fmpq(n >= first_degree, rng.randrange(10**39, 10**40)) for n in range(11)]
        mixed = fmpq_mat([[rng.randrange(10**34) for _ in range(36)]]) * basis
        return [c * scales[i + j] for c, (i, j) in zip(mixed.entries(), powers, strict=True)]

    full, deficient = (Certificate(rows=[heavy_row(n) for _ in range(36)]) for n in (0, 1))
    junk = Certificate(rows=[[long_number(rng) for _ in powers]] * 64)
    assert final(task, full).complete
    assert "dependent" in final(task, deficient).message
    assert final(task, junk).status == "rejected"
    assert not problem.is_quick(full)
    assert SMALL.is_quick(AUTHOR.solve(SMALL))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("total", "-1/2"),
        ("total", "101"),
        ("total", "1/101"),
        ("symmetry", "st"),
        ("degree", 1),
        ("degree", 11),
        ("regge", 1),
    ],
)
def test_bad_parameters_name_the_field(field, value):
    assert field in refusal("eft", {"total": "4", "symmetry": "su", "degree": 4, field: value})


def test_the_statement_lists_just_the_conditions_that_apply():
    elastic, bounded = (TASKS[x].statement() for x in ("eft_two_species", "eft_massive_regge"))
    for condition in ("A(s,t) = A(t,s)", "degree at most 4 in s", "45 entries"):
        assert condition in bounded
        assert condition not in elastic
