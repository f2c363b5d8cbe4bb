import json
from functools import cache
from itertools import islice
from random import Random

import msgspec
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from qgdiscovery import families
from qgdiscovery.authoring.contract import LEVELS
from qgdiscovery.authoring.families.entropy_saddles import AUTHOR
from qgdiscovery.certificate import join_milestones, split_milestones
from qgdiscovery.families.entropy_saddles import Parameters, Saddle
from tests.families.checked import (
    TINY,
    agreed_score,
    around,
    disturbed,
    known,
    misses,
    with_row,
)
from tests.support import final, make_task, milestone, rational

FAMILY = "entropy_saddles"
ZERO, ONE = fmpq(0), fmpq(1)
STUDY = AUTHOR.workbench()[0].problem
#: x* = 3 and h* = 1/3 + log(25/16). This q cancels the logarithm, so E is exactly 8.
EIGHT = Saddle(r=fmpq(23, 3), q=fmpq(16, 25), w=1, k=fmpq(4, 15), B=fmpq(2))
#: x* = 4 and h* = 17/28 + log(49/30), and E is 8 too.
ALSO_EIGHT = Saddle(r=8 - fmpq(17, 14), q=fmpq(30, 49) ** 2, w=2, k=fmpq(15, 28), B=fmpq(2))
WIDTH, POSITION_WIDTH = fmpq(1, 10**6), fmpq(1, 10**4)


def exact(*saddles):
    return Parameters(saddles, POSITION_WIDTH, WIDTH, fmpq(1, 100))


TIED = exact(EIGHT, STUDY.saddles[0], ALSO_EIGHT)


@cache
def solution(problem):
    return split_milestones(AUTHOR.solve(problem).rows)


@cache
def planted(level):
    drawn = (AUTHOR.plant(level, Random(f"{level} {seed}")) for seed in range(100))
    return list(islice(filter(None, drawn), 24))


def judge(problem, *parts):
    """The verdict on the last part. Where a part is None, the reference's is used."""
    filled = [part or solution(problem)[step] for step, part in enumerate(parts)]
    return milestone(make_task(FAMILY, problem), *filled)


def accepts(problem, *parts):
    return judge(problem, *parts).status == "accepted"


def rejection(problem, *parts):
    result = judge(problem, *parts)
    assert result.status == "rejected"
    return result.message


def numbers(*entries):
    return list(map(rational, entries))


@pytest.mark.parametrize("key", ["level1", "level2", "level3", "level4_tie", "level4_near_tie"])
def test_known_instances(key):
    sample = known(f"{FAMILY}.{key}")
    entropies, ranks = sample.pop("entropies"), sample.pop("ranks")
    problem = make_task(FAMILY, sample).problem
    assert final(make_task(FAMILY, problem), AUTHOR.solve(problem)).complete
    assert solution(problem)[2][0] == ranks
    for saddle, digits in zip(problem.saddles, entropies, strict=True):
        assert saddle.entropy.lies_in(*around(rational(digits), TINY / 10**6))


def test_the_known_study_to_thirty_places():
    x, entropy, y = map(rational, known("study_page_transition"))
    first, second = [around(x)], [around(entropy)]
    assert accepts(STUDY, first)
    assert accepts(STUDY, first, second)
    assert accepts(STUDY, first, second, [[ZERO], around(y, 1000 * TINY)])
    for side in (0, 1):
        rejection(STUDY, [misses(x)[side]])
        rejection(STUDY, first, [misses(entropy)[side]])
        rejection(STUDY, first, second, [[ZERO], misses(y)[side]])


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_has_enough_distinct_tasks_and_they_are_solved(level):
    samples = planted(level)
    assert len({AUTHOR.identity(sample.problem) for sample in samples}) >= 16
    varieties = {AUTHOR.variety(sample.problem, sample.certificate) for sample in samples}
    assert varieties == set(AUTHOR.varieties(level))
    for sample in samples:
        assert len(sample.problem.saddles) == level + 2
        assert final(make_task(FAMILY, sample.problem), sample.certificate).complete
    assert agreed_score(FAMILY, samples[0].problem, samples[0].certificate.rows) == 1


def test_sweeping_around_a_closed_form_finds_no_position():
    for problem in (sample.problem for sample in planted(1)[:6]):
        task = make_task(FAMILY, problem)
        for attempts in AUTHOR.shortcuts(problem, Random(0)).values():
            for attempt in attempts:
                assert milestone(task, split_milestones(attempt.rows)[0]).status == "rejected"


def test_a_near_tie_cannot_pass_as_a_tie_nor_a_tie_as_an_order():
    for sample in planted(4)[:10]:
        problem = sample.problem
        ranks, page, *_ = solution(problem)[2]
        roots = [saddle.end_point.rational_saddle for saddle in problem.saddles]
        pair = [[fmpq(index), x] for index, x in enumerate(roots) if x]
        ((is_tie, _),) = AUTHOR.sides(problem, sample.certificate)
        if is_tie:
            ordered = with_row([[rank] for rank in ranks], int(pair[0][0]), [ONE])
            rows = [[rank for (rank,) in ordered], page]
            assert "do not put" in rejection(problem, None, None, rows)
        else:
            rows = [[ZERO if rank == 1 else rank for rank in ranks], page, *pair]
            assert "equal entropies" in rejection(problem, None, None, rows)


@pytest.mark.parametrize("change", [{"r": ALSO_EIGHT.r + 3 * WIDTH}, {"q": ALSO_EIGHT.q * 2}])
def test_a_tie_needs_both_the_rational_part_and_the_logarithm(change):
    problem = exact(EIGHT, replace(ALSO_EIGHT, **change))
    rows = [[ZERO, ZERO], solution(problem)[2][1], numbers(0, 3), numbers(1, 4)]
    assert "equal entropies" in rejection(problem, None, None, rows)


def test_a_tie_is_proved_by_exact_positions_in_order():
    ranks, page, one, other = solution(TIED)[2]
    assert [ranks, one, other] == [[0, 2, 0], [0, 3], [2, 4]]
    assert agreed_score(FAMILY, TIED, AUTHOR.solve(TIED).rows) == 1
    for ties in ([], [one], [other, one], [one, other, other], [one, numbers(1, 4)]):
        assert "share a rank" in rejection(TIED, None, None, [ranks, page, *ties])
    for x in (3 - TINY, 3 + TINY, ONE, ZERO, -ONE):
        assert "row 2: x" in rejection(TIED, None, None, [ranks, page, [ZERO, x], other])
    assert "row 3: x" in rejection(TIED, None, None, [ranks, page, one, numbers(2, 3)])


def test_ranks_count_the_smaller_entropies():
    _, *rest = solution(TIED)[2]
    for ranks in (numbers(0, 1, 0), numbers(1, 2, 1)):
        assert "smaller entries" in rejection(TIED, None, None, [ranks, *rest])
    assert "do not put" in rejection(TIED, None, None, [numbers(1, 0, 1), *rest])


def test_an_order_needs_enclosures_that_do_not_touch():
    problem, points = exact(EIGHT, ALSO_EIGHT), [numbers(3, 3), numbers(4, 4)]
    touching = [numbers(8, 8), numbers(8, "8.000001")]
    assert accepts(problem, points, touching)
    rows = [numbers(0, 1), solution(problem)[2][1]]
    assert "do not put" in rejection(problem, points, touching, rows)


def test_exact_values_may_be_end_points():
    problem, point = exact(EIGHT), [numbers(3, 3)]
    assert accepts(problem, point)
    assert accepts(problem, point, [numbers(8, 8)])
    for ends in ([8 + TINY, 8 + WIDTH], [8 - WIDTH, 8 - TINY]):
        rejection(problem, point, [ends])
    for ends in ([3 + TINY, 3 + WIDTH], [3 - WIDTH, 3 - TINY]):
        rejection(problem, [ends])
    assert "greater than 1" in rejection(problem, [[ONE, 1 + WIDTH]])


@pytest.mark.parametrize("ends", [[3 - POSITION_WIDTH, fmpq(3)], [fmpq(3), 3 + POSITION_WIDTH]])
def test_an_entropy_enclosure_must_cover_both_ends_of_the_agents_interval(ends):
    assert accepts(exact(EIGHT), [ends], [[fmpq(8), 8 + WIDTH]])
    rejection(exact(EIGHT), [ends], [[fmpq(8), 8 + TINY]])


def test_the_page_time_spans_the_agents_own_least_enclosure():
    # G(y) = 8 at y = 109.18714144..., and G(y) = 8 + 10^-6 at y = 109.18719604...
    problem, entropies = exact(EIGHT), [[fmpq(8), 8 + WIDTH]]
    assert accepts(problem, None, entropies, [[ZERO], numbers("109.187141", "109.187197")])
    messages = {
        rejection(problem, None, entropies, [[ZERO], numbers(*ends)])
        for ends in (("109.187142", "109.187197"), ("109.187141", "109.187196"))
    }
    assert len(messages) == 1
    # G(1/y) = G(y), so this interval would span it too.
    for ends in (("0.009", "0.0092"), (0, 0)):
        assert "at least 1" in rejection(problem, None, entropies, [[ZERO], numbers(*ends)])


def test_a_higher_saddle_does_not_loosen_the_page_time():
    problem = exact(EIGHT, replace(EIGHT, r=EIGHT.r + 1))
    entropies, ranks = [[fmpq(8), 8 + WIDTH], [fmpq(9), 9 + WIDTH]], numbers(0, 1)
    assert accepts(problem, None, entropies, [ranks, numbers("109.187141", "109.187197")])
    late = [ranks, numbers("109.187142", "109.187197")]
    assert "does not span" in rejection(problem, None, entropies, late)


@pytest.mark.parametrize("step", [0, 1, 2])
def test_widths_are_bounded_and_are_checked_first(step):
    width = (TIED.position_width, TIED.entropy_width, TIED.page_width)[step]
    rows, index = solution(TIED)[step], 1 if step == 2 else 2
    lo = rows[index][0]
    assert accepts(TIED, *[None] * step, with_row(rows, index, [lo, lo + width]))
    wrong = with_row(rows, 0, [fmpq(2)] * len(rows[0]))
    wide = with_row(wrong, index, [lo, lo + width + TINY])
    assert f"row {index}: the width" in rejection(TIED, *[None] * step, wide)


@given(st.integers(-24, 24))
def test_other_enclosures_are_accepted(percent):
    first, second, (ranks, (y_lo, y_hi), *ties) = solution(TIED)
    parts = (
        [[x + POSITION_WIDTH * percent / 100 for x in row] for row in first],
        [[x + WIDTH * percent / 100 for x in row] for row in second],
        [ranks, [y_lo - fmpq(1, 1000), y_hi + fmpq(1, 1000)], *ties],
    )
    assert final(make_task(FAMILY, TIED), join_milestones(*parts)).complete


@settings(max_examples=30)
@given(st.integers(0, 2), st.data())
def test_nearly_valid_certificates_agree_with_the_oracle(step, data):
    parts = with_row(solution(TIED), step, data.draw(disturbed(solution(TIED)[step])))
    assert agreed_score(FAMILY, TIED, join_milestones(*parts).rows) in (0, 1)


def test_other_shapes_are_invalid():
    first, second, (ranks, *rest) = solution(TIED)
    for parts in (
        [first[1:]],
        [first, [*second, second[0]]],
        [first, second, [ranks]],
        [first, second, [ranks[1:], *rest]],
        [first, second, [ranks, *rest, [ZERO]]],
        *([first, second, [[*ranks[1:], rank], *rest]] for rank in numbers(3, -1, "1/2")),
    ):
        assert judge(TIED, *parts).status == "invalid"


def test_the_most_saddles_at_the_least_widths_can_be_solved():
    corners = [(k, bath) for k in numbers("0.01", "1/3", 100) for bath in numbers("1.1", 7, 100)]
    saddles = [Saddle(fmpq(i), ONE, 1 + i % 4, *corners[i % 9]) for i in range(2, 14)]
    problem = Parameters(tuple(saddles), TINY, TINY, 100 * TINY)
    assert final(make_task(FAMILY, problem), AUTHOR.solve(problem)).complete


def as_json(saddle, **changes):
    return json.loads(families.encode(saddle)) | changes


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"saddles": []}, "saddles"),
        ({"saddles": [as_json(EIGHT, B="1")]}, "B must"),
        ({"saddles": [as_json(EIGHT, k="0")]}, "k must"),
        ({"saddles": [as_json(EIGHT, q="0")]}, "q must"),
        ({"saddles": [as_json(EIGHT, r="1001")]}, "r must"),
        ({"saddles": [as_json(EIGHT, w=0)]}, r"\.w"),
        ({"saddles": [as_json(EIGHT, r="0")]}, "least entropy must"),
        ({"saddles": [as_json(EIGHT, r="24")]}, "least entropy must"),
        ({"saddles": [as_json(STUDY.saddles[0])] * 2}, "rational positions"),
        ({"saddles": [as_json(EIGHT), as_json(EIGHT, r=str(EIGHT.r + 2 * WIDTH))]}, "twice"),
        ({"position_width": "1/100"}, "position_width is too large"),
        ({"position_width": "0"}, "position_width must"),
        ({"entropy_width": "1/100"}, "entropy_width must"),
        ({"page_width": "1/10000"}, "page_width must be at least"),
        ({"page_width": "2"}, "page_width must be below"),
        ({"page_width": "11"}, "page_width must be from"),
    ],
)
def test_bad_parameters(changes, cause):
    with pytest.raises(msgspec.ValidationError, match=cause):
        make_task(FAMILY, as_json(exact(EIGHT), **changes)).problem  # noqa: B018
