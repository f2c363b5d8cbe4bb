"""Passing exact values between SymPy and certificates, and linear relations of polynomials."""

from collections.abc import Iterable, Sequence
from typing import Any

from flint import fmpq
from sympy import QQ, Rational, ring
from sympy.polys.matrices import DomainMatrix

from qgdiscovery.exact import dense
from qgdiscovery.exact.numbers import Row, Rows

MANDELSTAM, S, T = ring("s,t", QQ)


def to_sympy(value: fmpq) -> Any:
    return Rational(int(value.p), int(value.q))


def to_row(values: Iterable[Any]) -> Row:
    return [fmpq(int(value.numerator), int(value.denominator)) for value in values]


def dense_row(polynomial: Any, degree: int) -> Row:
    return to_row(polynomial.get(powers, 0) for powers in dense.exponents(degree))


def relations(*conditions: Sequence[Any]) -> Rows:
    """A basis of the weights under which each list of polynomials adds up to zero."""
    equations = [
        [polynomial.get(powers, QQ.zero) for polynomial in polynomials]
        for polynomials in conditions
        for powers in sorted(set().union(*polynomials))
    ]
    matrix = DomainMatrix(equations, (len(equations), len(conditions[0])), QQ)
    return [to_row(row) for row in matrix.nullspace(divide_last=True).to_list()]
