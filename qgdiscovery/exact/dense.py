"""Polynomials in two variables, and the dense rows of coefficients that stand for them."""

from functools import cache

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from qgdiscovery.exact.numbers import Row

RING = fmpq_mpoly_ctx.get(("s", "t"), "lex")
S, T = RING.gens()


@cache
def exponents(degree: int) -> tuple[tuple[int, int], ...]:
    """The powers of the two variables at each position of a row."""
    return tuple((total - j, j) for total in range(degree + 1) for j in range(total + 1))


def polynomial(row: Row, degree: int) -> fmpq_mpoly:
    return RING.from_dict(dict(zip(exponents(degree), row, strict=True)))


def coefficients(value: fmpq_mpoly, degree: int) -> Row:
    """The row of a polynomial whose total degree is at most `degree`."""
    return [value[powers] for powers in exponents(degree)]


def describe(x: str, y: str) -> str:
    """The layout for a prompt, in the variables named."""
    return (
        f"A dense row of degree n in ({x}, {y}) has all (n+1)(n+2)/2 coefficients of a polynomial, "
        f"zeros included, by ascending total degree and then by falling power of {x}: "
        f"1, {x}, {y}, {x}^2, {x}*{y}, {y}^2, {x}^3, {x}^2*{y}, ... For example, 5 - {x}*{y}/2 "
        'as a dense row of degree 2 is ["5", "0", "0", "0", "-1/2", "0"].'
    )
