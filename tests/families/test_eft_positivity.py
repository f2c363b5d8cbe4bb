from itertools import product
from random import Random

import pytest
from flint import fmpq, fmpq_mat, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from qgdiscovery.authoring.families.eft_positivity import AUTHOR
from qgdiscovery.certificate import Certificate, join_milestones, split_milestones
from qgdiscovery.exact import dense
from qgdiscovery.exact.dense import S, T
from qgdiscovery.families.eft_positivity import Parameters
from tests.families import checked
from tests.families.checked import HAIR, known, long_number, non_zero, refusal, shifted, with_row
from tests.support import final, make_task, milestone

FAMILY = "eft_positivity"
PROBLEM = AUTHOR.workbench()[0].problem
TASK = make_task(FAMILY, PROBLEM)
BASIS, TABLE, ENDS = split_milestones(AUTHOR.solve(PROBLEM).rows)


def judge(basis=BASIS, table=TABLE, ends=ENDS, problem=PROBLEM):
    return checked.judge(FAMILY, problem, join_milestones(basis, table, ends).rows)


def last_step(ends):
    verdict = milestone(TASK, BASIS, TABLE, ends)
    return f"{verdict.status}: {verdict.message}".replace("milestone 3: ", "")


def third_moment(measure):
    return sum(x**3 * weight for x, weight in zip(measure[::2], measure[1::2], strict=True))


def test_known_values():
    assert len(BASIS) == known("study_eft_positivity.dimension")
    assert [str(third_moment(ENDS[n])) for n in (1, 4)] == known("study_eft_positivity.range")


def test_the_range_is_where_the_hankel_determinants_vanish():
    m0, m1, m2 = PROBLEM.moments
    assert third_moment(ENDS[1]) == m2**2 / m1
    assert third_moment(ENDS[4]) == m2 - (m1 - m2) ** 2 / (m0 - m1)
    assert judge().startswith("accepted")


def test_moments_of_a_basis_of_invariants():
    u = 2 - S - T
    # At t = 0 and s = 1 + nu, the first invariant is nu^2 and the second is zero.
    x, y = 1 - S * T - T * u - u * S, S * T * u
    powers = [(a, b) for b in range(3) for a in range(5) if 2 * a + 3 * b <= 8]
    basis = [dense.coefficients(x**a * y**b, 8) for a, b in powers]
    table = [[fmpq(each == (n + 1, 0)) for each in powers] for n in range(4)]
    assert milestone(TASK, basis, table).status == "accepted"
    assert milestone(TASK, basis, TABLE).status == "rejected"


@settings(max_examples=5)
@given(st.data())
def test_other_bases_measures_and_scales_are_accepted(data):
    change = fmpq_mat(10, 10)
    for i in range(10):
        change[i, i], change[i, (i + 1) % 10] = 1, data.draw(st.integers(-3, 3)) * (i < 9)
    change *= data.draw(non_zero)
    ends = []
    for coordinates, (x, w, *rest), cubic in (ENDS[:3], ENDS[3:]):
        scale, spare = abs(data.draw(non_zero)), fmpq(data.draw(st.integers(0, 7)), 7)
        ends += [
            (fmpq_mat([coordinates]) * change.inv()).entries(),
            [*rest, x, w / 3, spare, fmpq(0), x, 2 * w / 3],
            [scale * p for p in cubic],
        ]
    basis, table = change * fmpq_mat(BASIS), fmpq_mat(TABLE) * change.transpose()
    assert judge(basis.tolist(), table.tolist(), ends).startswith("accepted")
    changed = shifted(ends, data.draw(st.integers(0, 5)), data.draw(st.integers(0, 3)))
    assert judge(basis.tolist(), table.tolist(), changed)


@pytest.mark.parametrize("degree", [8, 9, 10])
@pytest.mark.parametrize("moments", [(3, 2, "3/2"), (10_000, 9_998, 9_997), (1, "1/99", "1/100")])
def test_other_parameters_are_solved(degree, moments):
    task = make_task(FAMILY, {"degree": degree, "moments": moments})
    assert final(task, AUTHOR.solve(task.problem)).complete


def test_the_first_two_milestones_are_checked():
    assert "wrong count" in judge(basis=BASIS[1:])
    assert judge(basis=with_row(BASIS, 1, [1])).startswith("invalid")
    for n in range(4):
        assert f"row {n} is not" in milestone(TASK, BASIS, shifted(TABLE, n, 9)).message
    for length in (9, 11):
        verdict = milestone(TASK, BASIS, with_row(TABLE, 0, (TABLE[0] * 2)[:length]))
        assert (verdict.status, "wrong count" in verdict.message) == ("rejected", True)
    for table in (TABLE[:3], [*TABLE, TABLE[0]]):
        assert milestone(TASK, BASIS, table).status == "invalid"


@pytest.mark.parametrize("start", [0, 3])
def test_an_end_must_be_attained(start):
    for n, sign in product(range(3), (1, -1)):
        moments = [m + sign * fmpq(i == n, 100) for i, m in enumerate(PROBLEM.moments)]
        other = split_milestones(AUTHOR.solve(Parameters(8, tuple(moments))).rows)[2]
        ends = [*ENDS[:start], *other[start : start + 3], *ENDS[start + 3 :]]
        assert last_step(ends).startswith(f"rejected: row {start}: the amplitude")
    for coordinates in (ENDS[start][:-1], [*ENDS[start], 0]):
        assert f"rejected: row {start}: wrong count" in last_step(
            with_row(ENDS, start, coordinates)
        )
    wrong_mu_3, wrong_mu_0 = ENDS[4 - start], [*ENDS[start + 1], 0, HAIR]
    for measure in (wrong_mu_3, wrong_mu_0, [0, 0]):
        assert f"rejected: row {start + 1}" in last_step(with_row(ENDS, start + 1, measure))


@pytest.mark.parametrize("start", [0, 3])
def test_an_end_must_be_proved(start):
    # The other end is attained, but no cubic of this sign proves it.
    ends = [*ENDS[:start], *ENDS[3 - start : 5 - start], *ENDS[start + 2 :]]
    assert f"row {start + 2}: the sum" in judge(ends=ends)
    negated = [-p for p in ENDS[5 - start]]
    assert f"row {start + 2}: the cubic is negative" in last_step(
        with_row(ends, start + 2, negated)
    )
    # This one is zero at both masses, but dips below zero beside the inner one.
    inner, _, end, _ = ENDS[start + 1]
    dip = fmpq_poly([end, 1 - 2 * end]) * fmpq_poly([-inner, 1]) * fmpq_poly([-inner - HAIR, 1])
    assert "the cubic is negative" in judge(ends=with_row(ENDS, start + 2, dip.coeffs()))


@pytest.mark.parametrize("start", [0, 3])
def test_stated_ranges_are_matters_of_shape(start):
    measure, cubic = ENDS[start + 1 : start + 3]
    extras = ([0], [0, 0] * 3, [-HAIR, 0], [1 + HAIR, 0], [0, -HAIR, 0, HAIR])
    for extra in extras:
        ends = with_row(ENDS, start + 1, measure + extra)
        assert last_step(ends).startswith(f"invalid: row {start + 1}")
    for row in ([0] * 4, [-p for p in cubic], [*cubic[:3], 0], cubic[1:], [0, *cubic]):
        assert last_step(with_row(ENDS, start + 2, row)).startswith(f"invalid: row {start + 2}")
    assert last_step(ENDS[:5]).startswith("invalid")
    assert last_step([*ENDS, ENDS[0]]).startswith("invalid")


def test_long_numbers_are_rejected_but_not_inline():
    rng = Random(0)
    cubic = [long_number(rng) for _ in range(4)]
    assert last_step(with_row(ENDS, 2, cubic)).startswith("rejected: row 2")
    assert not PROBLEM.is_quick(Certificate(rows=[cubic] * 6))
    assert PROBLEM.is_quick(Certificate(rows=BASIS + TABLE + ENDS))


def test_shortcuts_earn_nothing():
    for attempts in AUTHOR.shortcuts(PROBLEM, Random(0)).values():
        firsts = (split_milestones(attempt.rows)[0] for attempt in attempts)
        assert {milestone(TASK, rows).status for rows in firsts} == {"rejected"}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("degree", 7),
        ("degree", 11),
        ("moments", [4, 2, 1]),
        ("moments", [2, 1, 1]),
        ("moments", [-9, 1, -1]),
        ("moments", [10_001, 2, 1]),
        ("moments", [2, 1]),
    ],
)
def test_bad_parameters_name_the_field(field, value):
    assert field in refusal(FAMILY, {"degree": 8, "moments": [5, 2, 1], field: value})
