"""One module for each family, found by its name.

A module has `Parameters`: its Problem class, or a union of tagged ones that share a workflow.
"""

import importlib
import pkgutil
from functools import cache
from typing import Any, get_args

import msgspec
from flint import fmpq

from qgdiscovery.contract import Problem, Workflow
from qgdiscovery.errors import InputError, quote
from qgdiscovery.exact.numbers import parse_number

PARAMETER_DIGITS = 400


@cache
def names() -> tuple[str, ...]:
    return tuple(module.name for module in pkgutil.iter_modules(__path__))


def parameters_type(family: str) -> Any:
    if family not in names():
        raise InputError(f"unknown family {quote(family)}; the families are {', '.join(names())}")
    return importlib.import_module(f"{__name__}.{family}").Parameters


@cache
def workflow(family: str) -> Workflow:
    parameters = parameters_type(family)
    kind: type[Problem] = (get_args(parameters) or [parameters])[0]
    return kind.workflow


def decode(family: str, parameters: bytes) -> Problem:
    """Raises msgspec.ValidationError, naming the field, if the parameters are out of bounds."""
    problem: Problem = msgspec.json.decode(
        parameters, type=parameters_type(family), dec_hook=_decode_rational
    )
    return problem


def encode(problem: Problem) -> bytes:
    return msgspec.json.encode(problem, enc_hook=str)


def _decode_rational(_: type, value: object) -> fmpq:
    return parse_number(value, PARAMETER_DIGITS)
