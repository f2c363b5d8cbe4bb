"""Shorthand for grading in tests."""

import importlib
import json
from fractions import Fraction
from pathlib import Path

from flint import fmpq

from qgdiscovery import families
from qgdiscovery.certificate import WIDE_LIMITS, Certificate
from qgdiscovery.grading import Submission, grade
from qgdiscovery.task import Task

ROOT = Path(__file__).parents[1]
#: Reference data that is not ours to commit. Tests that need it skip where it is absent.
OUTSIDE_DATA = ROOT.parent / "shared"


def make_task(family, problem, limits=WIDE_LIMITS):
    """A task from a Problem, or from its parameters as a dict."""
    plain = isinstance(problem, dict)
    parameters = json.dumps(problem).encode() if plain else families.encode(problem)
    return Task("example", family, parameters, limits=limits)


def as_json(certificate):
    return certificate.as_json() if isinstance(certificate, Certificate) else certificate


def text_rows(rows):
    return [[str(entry) for entry in row] for row in rows]


def final(task, certificate):
    """The verdict on a final submission: a Certificate, or JSON."""
    return grade(task, Submission("final", as_json(certificate)))


def plain_score(task, certificate):
    """The score that the family's slow, obvious check gives."""
    oracle = importlib.import_module(f"tests.plain.{task.family}")
    return oracle.score(json.loads(task.parameters), as_json(certificate))


def milestone(task, *parts):
    """The verdict on the last of `parts`, taking those before it as accepted."""
    *earlier, rows = map(text_rows, parts)
    return grade(task, Submission("milestone", {"rows": rows}, len(parts), earlier))


def rational(value):
    """An fmpq from an int, a Fraction or a string such as "0.25"."""
    value = Fraction(value)
    return fmpq(value.numerator, value.denominator)
