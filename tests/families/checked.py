"""Grading rows with a verifier and with its plain oracle at once."""

import importlib
import json

import msgspec
import pytest
from flint import fmpq
from hypothesis import strategies as st

from qgdiscovery.certificate import Certificate
from tests.support import OUTSIDE_DATA, final, make_task

HAIR = fmpq(1, 10**20)

rationals = st.builds(fmpq, st.integers(-9, 9), st.integers(1, 9))
non_zero = rationals.filter(bool)


def known(key):
    path = OUTSIDE_DATA / "design" / "known_values.json"
    if not path.exists():
        pytest.skip("the file of independently computed values is not on this machine")
    return json.loads(path.read_text())[key]["value"]


def judge(family, problem, rows):
    """The status and message for a final certificate, on which the oracle must agree."""
    task, certificate = make_task(family, problem), Certificate(rows=rows).as_json()
    verdict = final(task, certificate)
    oracle = importlib.import_module(f"tests.plain.{family}")
    assert oracle.score(json.loads(task.parameters), certificate) == int(verdict.complete)
    return f"{verdict.status}: {verdict.message}"


def refusal(family, parameters):
    """The error that loading these parameters gives."""
    with pytest.raises(msgspec.ValidationError) as caught:
        _ = make_task(family, parameters).problem
    return str(caught.value)


def with_row(rows, index, row):
    return [*rows[:index], [fmpq(entry) for entry in row], *rows[index + 1 :]]


def shifted(rows, index, position, change=HAIR):
    row = list(rows[index])
    row[position] += change
    return with_row(rows, index, row)


def long_number(rng):
    return fmpq(rng.randrange(1, 10**40), rng.randrange(1, 10**40))
