from functools import partial
from itertools import combinations, permutations
from random import Random

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from qgdiscovery.authoring.families.kerr_newman import AUTHOR
from qgdiscovery.certificate import Certificate
from qgdiscovery.families.kerr_newman import Davies, Response, Responses
from qgdiscovery.physics.black_holes import QUANTITIES, derivative
from tests.families import checked
from tests.families.checked import HAIR, known, long_number, non_zero, refusal, shifted, with_row
from tests.support import final, make_task, rational

judge = partial(checked.judge, "kerr_newman")
PROBLEMS = FIRST_LAW, RESPONSE, DAVIES = [task.problem for task in AUTHOR.workbench()]
ROWS = {problem: AUTHOR.solve(problem).rows for problem in PROBLEMS}
#: At y = 23/64 the curve has exactly x = 1/4.
EXACT = Davies((fmpq(23, 64),), fmpq(1, 1000))
EVERY_RESPONSE = [
    Response(of, by, fixed, times)
    for of, by in permutations(QUANTITIES, 2)
    for fixed in combinations([name for name in QUANTITIES if name not in (of, by)], 2)
    for times in (None, *QUANTITIES)
]


def terms(row):
    return [row[start : start + 4] for start in range(0, len(row), 4)]


def values(rows, r, a, q):
    parts = [sum(c * r**i.p * a**j.p * q**k.p for c, i, j, k in terms(row)) for row in rows]
    return [top / bottom for top, bottom in zip(parts[::2], parts[1::2], strict=True)]


def test_known_values():
    names = ("M", "J", "sigma", "tau", "Omega", "Phi")
    state = [top(5, 2, 3) / bottom(5, 2, 3) for top, bottom in map(QUANTITIES.get, names)]
    assert list(map(str, state)) == known("kn.state")
    assert values(ROWS[FIRST_LAW][:6], 5, 2, 3) == state[3:]
    assert list(map(str, values(ROWS[RESPONSE], 5, 2, 3))) == known("kn.responses")
    tight = Davies(DAVIES.y_values, fmpq(1, 10**30))
    middles = [rational(digits[:37]) for digits in known("kn_davies.x")]
    intervals = [[x - tight.width / 2, x + tight.width / 2] for x in middles]
    assert judge(tight, [ROWS[DAVIES][0], *intervals]).startswith("accepted")


def test_the_schwarzschild_limit():
    # At r = 2M = 2, T = 1/(8 pi), the heat capacity is -2S, and the capacitance is r.
    assert values(ROWS[FIRST_LAW][:6], 2, 0, 0) == [fmpq(1, 8), 0, 0]
    assert values(ROWS[RESPONSE], 2, 0, 0) == [-8, -8, 4, 2]
    assert ROWS[FIRST_LAW][6] == [2, 2, 1]


@settings(max_examples=20)
@given(st.sampled_from([FIRST_LAW, RESPONSE]), non_zero, st.integers(0, 2), st.data())
def test_any_spelling_is_accepted_and_changes_follow_the_oracle(problem, scale, power, data):
    rows, start = ROWS[problem], 2 * data.draw(st.integers(0, 2))
    for index in (start, start + 1):
        (c, *first), *rest = [
            [scale * c, i, j + power, k + power] for c, i, j, k in terms(rows[index])
        ]
        spelled = data.draw(st.permutations([[c + 1, *first], [-1, *first], *rest]))
        rows = with_row(rows, index, [entry for term in spelled for entry in term])
    assert judge(problem, rows).startswith("accepted")
    position = data.draw(st.integers(0, len(rows[start]) - 1))
    assert judge(problem, shifted(rows, start, position, 1))


@pytest.mark.parametrize("problem", [FIRST_LAW, RESPONSE])
def test_each_function_is_checked(problem):
    rows = ROWS[problem]
    for index in range(0, len(rows) - 1, 2):
        assert judge(problem, shifted(rows, index, 0)).startswith(f"rejected: row {index} over")
        nothing = with_row(with_row(rows, index, [0] * 4), index + 1, [1, 2, 0, 0, -1, 2, 0, 0])
        assert judge(problem, nothing).startswith(f"rejected: row {index + 1}: the denominator")
    for wrong in (rows[:-1], [*rows, rows[0]], with_row(rows, 5, rows[5][:-1])):
        assert judge(problem, wrong).startswith("invalid")
    assert judge(problem, with_row(rows, len(rows) - 1, [*rows[-1], 0])).startswith("invalid")


@pytest.mark.parametrize("position", range(3))
def test_each_smarr_constant_is_checked(position):
    assert judge(FIRST_LAW, shifted(ROWS[FIRST_LAW], 6, position)).startswith("rejected: row 6")


def test_a_missing_smarr_constant_is_invalid():
    assert judge(FIRST_LAW, with_row(ROWS[FIRST_LAW], 6, [2, 2])).startswith("invalid: row 6")


@pytest.mark.parametrize(
    ("extra", "outcome"),
    [
        ([0, 12, 12, 12] * 15, "accepted"),
        ([0, 0, 0, 0] * 16, "invalid"),
        ([0, 13, 0, 0], "invalid"),
        ([0, 0, -1, 0], "invalid"),
        ([0, 0, 0, fmpq(1, 2)], "invalid"),
    ],
)
def test_the_bounds_on_terms_and_exponents(extra, outcome):
    rows = ROWS[FIRST_LAW]
    assert judge(FIRST_LAW, with_row(rows, 2, rows[2] + extra)).startswith(outcome)


def test_every_response_is_defined_and_fits_the_exponents():
    for response in EVERY_RESPONSE:
        assert all(0 <= max(part.degrees()) <= 12 for part in response.value())


def test_other_responses_agree_with_the_solver():
    for response in Random(0).sample(EVERY_RESPONSE, 12):
        problem = Responses((response,))
        assert judge(problem, AUTHOR.solve(problem).rows).startswith("accepted")


def test_the_potentials_obey_the_first_law():
    assert derivative("M", "sigma", ("J", "Q")).equals(QUANTITIES["tau"])
    assert derivative("M", "J", ("sigma", "Q")).equals(QUANTITIES["Omega"])
    assert derivative("M", "Q", ("sigma", "J")).equals(QUANTITIES["Phi"])


@settings(max_examples=10)
@given(non_zero, st.integers(0, 74), st.integers(3, 29), st.integers(0, 9))
def test_any_scale_and_any_enclosure_of_the_davies_curve(scale, percent, places, tenths):
    ys, width = (fmpq(percent, 100),), fmpq(1, 10**places)
    curve, (lo, _) = AUTHOR.solve(Davies(ys, width / 10)).rows
    lo -= width * tenths / 10
    rows = [[scale * entry for entry in curve], [lo, lo + width]]
    assert judge(Davies(ys, width), rows).startswith("accepted")


@pytest.mark.parametrize(
    ("below", "above", "outcome"),
    [
        (0, 0, "accepted"),
        (EXACT.width, 0, "accepted"),
        (0, EXACT.width, "accepted"),
        (HAIR, EXACT.width, "rejected: row 1: the width"),
        (-HAIR, -HAIR, "rejected: row 1: hi is less"),
        (-HAIR, EXACT.width, "rejected: row 1 does not enclose x"),
        (EXACT.width, -HAIR, "rejected: row 1 does not enclose x"),
        (fmpq(13, 2), fmpq(-13, 2), "rejected: row 1 does not enclose x"),  # The negative root.
    ],
)
def test_the_ends_of_an_enclosure(below, above, outcome):
    x = fmpq(1, 4)
    assert judge(EXACT, [ROWS[DAVIES][0], [x - below, x + above]]).startswith(outcome)


def test_each_davies_row_is_checked_and_widths_come_first():
    rows = ROWS[DAVIES]
    near = [shifted(rows, 0, at, change)[0] for at in range(6) for change in (HAIR, -HAIR)]
    for curve in ([0] * 6, *near):
        assert judge(DAVIES, with_row(rows, 0, curve)).startswith("rejected: row 0")
    for index in (1, 2, 3):
        missed = with_row(rows, index, rows[index % 3 + 1])
        assert judge(DAVIES, missed).startswith(f"rejected: row {index} does not")
    wide_after_a_miss = with_row(with_row(rows, 1, [0, 0]), 3, [0, 1])
    assert judge(DAVIES, wide_after_a_miss).startswith("rejected: row 3: the width")
    assert judge(DAVIES, rows[:-1]).startswith("invalid")


@pytest.mark.parametrize("problem", PROBLEMS)
def test_shortcuts_earn_nothing(problem):
    for attempts in AUTHOR.shortcuts(problem, Random(0)).values():
        assert all(judge(problem, attempt.rows).startswith("rejected") for attempt in attempts)


def test_the_heaviest_rows_are_rejected_but_not_inline():
    rng = Random(0)
    row = [fmpq(rng.randrange(13)) if n % 4 else long_number(rng) for n in range(64)]
    heavy = Certificate(rows=[row] * 8)
    assert final(make_task("kerr_newman", RESPONSE), heavy).status == "rejected"
    assert not RESPONSE.is_quick(heavy)
    assert RESPONSE.is_quick(Certificate(rows=ROWS[RESPONSE]))


def responses(*listed, times=None):
    keys = [{"of": of, "by": by, "fixed": fixed} for of, by, *fixed in map(str.split, listed)]
    return {"kind": "response", "responses": [{**each, "times": times} for each in keys]}


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"kind": "second_law"}, "kind"),
        (responses(), "responses"),
        (responses("M T J Q"), "responses[0].by"),
        (responses("M J J Q"), "four different"),
        (responses("M tau J Q", "M tau J Q"), "twice"),
        (responses("sigma M J Q", times="tau"), "is a constant"),
        (responses("M tau J Phi", times="M"), "over 16 terms"),
        ({"kind": "davies", "y_values": [], "width": "1/1000"}, "y_values"),
        ({"kind": "davies", "y_values": ["3/4"], "width": "1/1000"}, "y_values"),
        ({"kind": "davies", "y_values": ["-1/9"], "width": "1/1000"}, "y_values"),
        ({"kind": "davies", "y_values": ["1/1000001"], "width": "1/1000"}, "y_values"),
        ({"kind": "davies", "y_values": [0], "width": "1/999"}, "width"),
        ({"kind": "davies", "y_values": [0], "width": f"1/{10**30 + 1}"}, "width"),
    ],
)
def test_bad_parameters_name_the_cause(parameters, cause):
    assert cause in refusal("kerr_newman", parameters)
