"""Kerr-Newman: differentiate M, J and sigma, and compare rational functions in SymPy."""

from fractions import Fraction

from sympy import QQ, Rational, field, sqrt

from tests.plain.eft import from_dense, read_rows

FIELD, r, a, Q = field("r,a,Q", QQ)


def jacobian(*functions):
    (b, c, d), (e, f, g), (h, i, j) = ([F.diff(x) for x in (r, a, Q)] for F in functions)
    return b * (f * j - g * i) - c * (e * j - g * h) + d * (e * i - f * h)


def partial(of, by, *fixed):
    return jacobian(of, *fixed) / jacobian(by, *fixed)


def state():
    mass, sigma = (r**2 + a**2 + Q**2) / (2 * r), r**2 + a**2
    spin = a * mass
    return {
        "M": mass,
        "J": spin,
        "Q": Q,
        "sigma": sigma,
        "tau": partial(mass, sigma, spin, Q),
        "Omega": partial(mass, spin, sigma, Q),
        "Phi": partial(mass, Q, sigma, spin),
    }


def read_polynomial(row):
    terms = [row[n : n + 4] for n in range(0, len(row), 4)]
    if len(row) % 4 or len(terms) > 16 or any(e not in range(13) for t in terms for e in t[1:]):
        return None
    return sum(FIELD(c) * r ** int(i) * a ** int(j) * Q ** int(k) for c, i, j, k in terms)


def are_functions(rows, functions):
    parts = [read_polynomial(row) for row in rows]
    if len(parts) != 2 * len(functions) or any(part is None for part in parts):
        return False
    return all(
        bottom != 0 and top - function * bottom == 0
        for top, bottom, function in zip(parts[::2], parts[1::2], functions, strict=True)
    )


def first_law(_, rows, v):
    if len(rows) != 7 or len(rows[6]) != 3:
        return False
    alpha, beta, gamma = map(FIELD, rows[6])
    smarr = alpha * v["tau"] * v["sigma"] + beta * v["Omega"] * v["J"] + gamma * v["Phi"] * Q
    return smarr - v["M"] == 0 and are_functions(rows[:6], [v["tau"], v["Omega"], v["Phi"]])


def response(parameters, rows, v):
    functions = [
        v.get(each.get("times"), 1)
        * partial(*(v[x] for x in (each["of"], each["by"], *each["fixed"])))
        for each in parameters["responses"]
    ]
    return are_functions(rows, functions)


def davies(parameters, rows, v):
    ys = [Rational(y) for y in parameters["y_values"]]
    if [len(row) for row in rows] != [6] + [2] * len(ys) or not any(rows[0]):
        return False
    pole = (v["tau"] * partial(v["sigma"], v["tau"], v["J"], Q)).denom
    curve = from_dense(map(FIELD, rows[0]), 2, v["J"] ** 2 / v["M"] ** 4, Q**2 / v["M"] ** 2)
    return curve.numer % pole == 0 and all(
        hi - lo <= Rational(parameters["width"]) and lo <= sqrt(12 - 4 * y) - 3 <= hi
        for y, (lo, hi) in zip(ys, rows[1:], strict=True)
    )


def score(parameters, certificate):
    check = {"first_law": first_law, "response": response, "davies": davies}[parameters["kind"]]
    return Fraction(bool(check(parameters, read_rows(certificate), state())))
