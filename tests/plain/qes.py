from fractions import Fraction

from sympy import Poly, Rational, Symbol, log, minimal_polynomial, real_roots

from tests.plain.real_numbers import encloses, read_rows, value

X = Symbol("x")
WIDTH = Rational(1, 10**6)


def cold(k, b):
    return k / X + log((X + b) ** 2 / X)


def thermal(k, bath):
    return k * (X**2 + 1) / (X**2 - 1) + log((bath * X - 1) ** 2 / (bath * (X**2 - 1)))


def stationary(entropy):
    """The largest zero of the derivative."""
    return real_roots(entropy.diff(X).cancel().as_numer_denom()[0], radicals=False)[-1]


def minimum(entropy):
    position = stationary(entropy)
    return entropy.subs(X, position if position.is_Rational else position.evalf(130))


def score(parameters, certificate):
    given = {key: Rational(entry) for key, entry in parameters.items() if key != "kind"}
    rows = read_rows(certificate)
    if parameters["kind"] == "interval_transition":
        return Fraction(bool(brackets(rows, **given)))
    if parameters["kind"] == "thermal":
        return Fraction(bool(locates(rows, given["s0"] + thermal(given["k"], given["B"]), 4)))
    return Fraction(bool(locates(rows, given["s0"] + cold(given["k"], given["b"]), 3)))


def locates(rows, entropy, coefficients):
    if list(map(len, rows)) != [coefficients, 2, 2] or not any(rows[0]):
        return False
    position = stationary(entropy)
    return (
        Poly(rows[0][::-1], X, domain="QQ").rem(minimal_polynomial(position, X, polys=True)).is_zero
        and encloses(rows[1], position, WIDTH)
        and encloses(rows[2], minimum(entropy), WIDTH)
    )


def brackets(rows, s0, k, b1):
    if list(map(len, rows)) != [2, 2, 2, 2]:
        return False
    near, (low, high) = s0 + minimum(cold(k, b1)), rows[1]

    def delta(b):
        return value(2 * log(b - b1) - near - s0 - minimum(cold(k, b)))

    return (
        b1 < low <= high <= low + Rational(1, 1000)
        and rows[2][1] < 0 < rows[3][0]
        and encloses(rows[0], near, WIDTH)
        and encloses(rows[2], delta(low), WIDTH)
        and encloses(rows[3], delta(high), WIDTH)
    )
