from random import Random

import msgspec
import pytest
from flint import fmpq, fmpq_poly
from hypothesis import given, settings
from hypothesis import strategies as st

from qgdiscovery.authoring.families.qes import AUTHOR
from qgdiscovery.families.qes import (
    BRACKET_WIDTH,
    WIDTH,
    IntervalTransition,
    Thermal,
    ZeroTemperature,
)
from tests.families.checked import (
    TINY,
    agreed_score,
    around,
    disturbed,
    heavy_rows,
    known,
    misses,
    non_zero,
    verdict,
    with_row,
)
from tests.support import make_task, rational

COLD, THERMAL, INTERVAL = PROBLEMS = [task.problem for task in AUTHOR.workbench()]
ZERO, ONE = fmpq(0), fmpq(1)
#: a* = 4/9 and (a* + b)^2 = a*, so the entropy is the rational 1 + k/a* = 4/3.
EXACT = ZeroTemperature(s0=ONE, k=fmpq(4, 27), b=fmpq(2, 9))


def solution(problem):
    return AUTHOR.solve(problem).rows


def judge(problem, rows):
    return verdict("qes", problem, rows)


def rejection(problem, rows):
    result = judge(problem, rows)
    assert result.status == "rejected"
    return result.message


@pytest.mark.parametrize(("problem", "key"), [(COLD, "zero_temperature"), (THERMAL, "thermal")])
def test_known_saddles_to_thirty_places(problem, key):
    values = list(map(rational, known(f"qes_{key}")))
    rows = [solution(problem)[0], *map(around, values)]
    assert judge(problem, rows).complete
    for index, number in enumerate(values, 1):
        for miss in misses(number):
            assert f"row {index} " in rejection(problem, with_row(rows, index, miss))


def test_known_transition_to_thirty_places():
    near, point = map(rational, known("qes_interval_transition"))
    signs = [[-WIDTH, -TINY / 1000], [TINY / 1000, WIDTH]]
    lo, hi = around(point)
    assert judge(INTERVAL, [around(near), [lo, hi + TINY], *signs]).complete
    for miss in misses(point):
        assert "Delta" in rejection(INTERVAL, [around(near), miss, *signs])


@pytest.mark.parametrize("problem", [*PROBLEMS, EXACT])
def test_references_agree_with_the_oracle(problem):
    assert agreed_score("qes", problem, solution(problem)) == 1


extremes = st.sampled_from([fmpq(1, 100), fmpq(2, 7), fmpq(123456789011, 10**10), fmpq(100)])


@given(st.sampled_from([ZERO, fmpq(10)]), extremes, extremes)
def test_parameters_that_load_can_be_solved(s0, k, b):
    bath = max(b, fmpq(11, 10))
    for problem in (ZeroTemperature(s0, k, b), Thermal(s0, k, bath), IntervalTransition(s0, k, b)):
        assert judge(problem, solution(problem)).complete


@given(st.sampled_from(PROBLEMS), non_zero, st.integers(-24, 24))
def test_other_scales_and_enclosures_are_accepted(problem, factor, percent):
    rows = [
        [x + WIDTH * percent / 1000 if len(row) == 2 else x * factor for x in row]
        for row in solution(problem)
    ]
    assert judge(problem, rows).complete


@settings(max_examples=30)
@given(st.sampled_from([*PROBLEMS, EXACT]), st.data())
def test_nearly_valid_certificates_agree_with_the_oracle(problem, data):
    assert agreed_score("qes", problem, data.draw(disturbed(solution(problem)))) in (0, 1)


def test_rational_answers_may_be_end_points():
    position, entropy = fmpq(4, 9), fmpq(4, 3)
    rows = [[-position, ONE, ZERO], [position] * 2, [entropy] * 2]
    assert agreed_score("qes", EXACT, rows) == 1
    for index, number in ((1, position), (2, entropy)):
        for miss in ([number + TINY, number + WIDTH], [number - WIDTH, number - TINY]):
            assert f"row {index} " in rejection(EXACT, with_row(rows, index, miss))


def test_a_reducible_cubic_needs_only_the_factor_of_the_saddle():
    problem = Thermal(s0=ONE, k=fmpq(4, 15), B=fmpq(2))
    rows = solution(problem)
    other, remainder = divmod(fmpq_poly(rows[0]), fmpq_poly([-3, 1]))
    assert not remainder
    assert agreed_score("qes", problem, with_row(rows, 0, map(fmpq, [0, -3, 1, 0]))) == 1
    assert "vanish" in rejection(problem, with_row(rows, 0, [*other.coeffs(), ZERO]))


@pytest.mark.parametrize(
    ("position", "b"), [("4/9", "2/9"), ("3", "1"), ("2", "1"), ("7/3", "1/2")]
)
def test_a_reducible_quadratic_needs_the_factor_of_its_positive_root(position, b):
    a, b = rational(position), rational(b)
    problem = ZeroTemperature(s0=ONE, k=a * (a - b) / (a + b), b=b)
    rows, negative_root = solution(problem), -problem.k * b / a
    assert judge(problem, with_row(rows, 0, [-a, ONE, ZERO])).complete
    assert "vanish" in rejection(problem, with_row(rows, 0, [-negative_root, ONE, ZERO]))
    assert problem.end_point.saddle_lies_in(negative_root - 1, a)


def test_a_rational_root_below_the_domain_is_not_taken_for_the_saddle():
    problem = Thermal(s0=ONE, k=fmpq(35, 48), B=fmpq(2))
    rows = solution(problem)
    quadratic, remainder = divmod(fmpq_poly(rows[0]), fmpq_poly([-3, 4]))
    assert not remainder
    assert agreed_score("qes", problem, with_row(rows, 0, [*quadratic.coeffs(), ZERO])) == 1
    assert "vanish" in rejection(problem, with_row(rows, 0, map(fmpq, [-3, 4, 0, 0])))


@pytest.mark.parametrize("problem", [COLD, THERMAL])
def test_the_polynomial_must_be_non_zero_and_vanish(problem):
    rows = solution(problem)
    assert "zero polynomial" in rejection(problem, with_row(rows, 0, [ZERO] * len(rows[0])))
    assert "vanish" in rejection(problem, with_row(rows, 0, [rows[0][0] + TINY, *rows[0][1:]]))


def test_the_roots_outside_the_domain_are_not_saddles():
    for problem, lo in ((COLD, "-0.646"), (THERMAL, "0.747"), (THERMAL, "-0.556")):
        rows = solution(problem)
        polynomial = fmpq_poly(rows[0])
        ends = [rational(lo) + step * WIDTH for step in range(-2000, 2000)]
        lo = next(x for x in ends if polynomial(x) * polynomial(x + WIDTH) < 0)
        assert "row 1 " in rejection(problem, with_row(rows, 1, [lo, lo + WIDTH]))


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_width_is_bounded_and_is_checked_first(problem):
    rows = solution(problem)
    wrong = [[x + 1 for x in row] for row in rows]
    for index, row in enumerate(rows):
        if len(row) == 2:
            assert row[1] - row[0] == (
                BRACKET_WIDTH if (problem, index) == (INTERVAL, 1) else WIDTH
            )
            wide = with_row(wrong, index, [row[0], row[1] + TINY])
            assert f"row {index}: the width" in rejection(problem, wide)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_enclosure_is_checked_on_both_sides(problem):
    rows = solution(problem)
    for index in (0, 2, 3) if problem == INTERVAL else (1, 2):
        for end in rows[index]:
            assert f"row {index} does not" in rejection(problem, with_row(rows, index, [end, end]))


def test_the_bracket_needs_strict_signs_and_an_interval_of_positive_length():
    rows = solution(INTERVAL)
    assert "negative" in rejection(INTERVAL, with_row(rows, 2, [-WIDTH, ZERO]))
    assert "positive" in rejection(INTERVAL, with_row(rows, 3, [ZERO, WIDTH]))
    for low in (ONE, ZERO, -ONE):
        assert "b1" in rejection(INTERVAL, with_row(rows, 1, [low, low]))


def test_the_verdict_does_not_tell_which_side_of_the_transition_a_bracket_is_on():
    rows = solution(INTERVAL)
    messages = {rejection(INTERVAL, with_row(rows, 1, [fmpq(b)] * 2)) for b in (2, 82, 83, 10**30)}
    assert len(messages) == 1


@pytest.mark.parametrize("problem", PROBLEMS)
def test_other_shapes_are_invalid(problem):
    rows = solution(problem)
    for misshapen in (rows[:-1], [*rows, rows[-1]], with_row(rows, 0, [*rows[0], ZERO])):
        assert judge(problem, misshapen).status == "invalid"


def test_the_heaviest_bracket_is_rejected():
    ((x,),) = heavy_rows(Random(0), 1, 1)
    assert "Delta(L)" in rejection(INTERVAL, with_row(solution(INTERVAL), 1, [max(x, 1 / x)] * 2))


@pytest.mark.parametrize(
    ("kind", "key", "entry"),
    [
        ("thermal", "B", "1"),
        ("thermal", "s0", "-1"),
        ("thermal", "k", "1.000000000001"),
        ("thermal", "k", "0.999999999999"),
        ("zero_temperature", "b", "0"),
        ("zero_temperature", "k", "101"),
        ("interval_transition", "b1", "-1"),
        ("interval_transition", "s0", "11"),
    ],
)
def test_bad_parameters(kind, key, entry):
    own = {"thermal": "B", "zero_temperature": "b", "interval_transition": "b1"}[kind]
    parameters = {"kind": kind, "s0": "1", "k": "1", own: "2", key: entry}
    with pytest.raises(msgspec.ValidationError, match=f"^{key} "):
        make_task("qes", parameters).problem  # noqa: B018
