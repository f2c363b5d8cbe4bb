"""Shorthand for the tests of the families: checked verdicts, and near misses."""

import json
from fractions import Fraction

import msgspec
import pytest
from flint import fmpq, fmpq_mat
from hypothesis import strategies as st

from qgdiscovery.certificate import Certificate
from tests.support import OUTSIDE_DATA, final, make_task, plain_score

HAIR = fmpq(1, 10**20)
TINY = fmpq(1, 10**30)

rationals = st.builds(fmpq, st.integers(-9, 9), st.integers(1, 9))
non_zero = rationals.filter(bool)


def known(key):
    path = OUTSIDE_DATA / "design" / "known_values.json"
    if not path.exists():
        pytest.skip("the file of independently computed values is not on this machine")
    return json.loads(path.read_text())[key]["value"]


def verdict(family, problem, rows):
    return final(make_task(family, problem), Certificate(rows=rows))


def agreed_verdict(family, problem, rows):
    """The verdict on a final certificate, whose score must be the plain oracle's too."""
    found = verdict(family, problem, rows)
    assert plain_score(make_task(family, problem), Certificate(rows=rows)) == Fraction(
        str(found.score)
    )
    return found


def agreed_score(family, problem, rows):
    return agreed_verdict(family, problem, rows).score


def judge(family, problem, rows):
    found = agreed_verdict(family, problem, rows)
    return f"{found.status}: {found.message}"


def refusal(family, parameters):
    """The error that loading these parameters gives."""
    with pytest.raises(msgspec.ValidationError) as caught:
        _ = make_task(family, parameters).problem
    return str(caught.value)


def with_row(rows, index, row):
    return [*rows[:index], list(row), *rows[index:][1:]]


def shifted(rows, index, position, change=HAIR):
    row = list(rows[index])
    row[position] += change
    return with_row(rows, index, row)


def around(number, radius=TINY):
    """A narrow enclosure of a number known to more digits, short enough for a certificate."""
    centre = (number / radius).floor() * radius
    return [centre - radius, centre + radius]


def misses(number):
    """Narrow intervals just below and just above such a number."""
    lo, hi = around(number)
    return [[lo - TINY, lo], [hi + TINY, hi + 2 * TINY]]


@st.composite
def disturbed(draw, rows, first=0):
    """`rows`, with one entry, or the presence or place of one row, changed."""
    index = draw(st.integers(first, len(rows) - 1))
    kind = draw(st.sampled_from(["entry", "entry", "entry", "drop", "repeat", "move"]))
    if kind == "entry":
        row = list(rows[index])
        step = draw(non_zero) / 10 ** draw(st.sampled_from([0, 4, 7, 8, 12]))
        row[draw(st.integers(0, len(row) - 1))] += step
        return with_row(rows, index, row)
    rest = rows if kind == "repeat" else [*rows[:index], *rows[index + 1 :]]
    return rest if kind == "drop" else [*rest, rows[index]]


def invertible(size):
    entries = st.lists(rationals, min_size=size * size, max_size=size * size)
    shift = fmpq_mat([[100 * (i == n) for n in range(size)] for i in range(size)])
    # Diagonal dominance keeps the matrix invertible.
    return entries.map(lambda drawn: fmpq_mat(size, size, drawn) + shift)


def long_number(rng):
    return fmpq(rng.randrange(10**39, 10**40), rng.randrange(10**39, 10**40))


def heavy_rows(rng, count, length):
    """Entries of 40 digits over unrelated denominators."""
    return [[long_number(rng) for _ in range(length)] for _ in range(count)]
