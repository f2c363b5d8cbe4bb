from fractions import Fraction

from sympy import Rational, log

from tests.plain.qes import X, minimum, stationary, thermal
from tests.plain.real_numbers import encloses, read_milestones, value


def score(parameters, certificate):
    parts = read_milestones(certificate)
    return Fraction(bool(parts and is_valid(parameters, *parts)))


def entropy(saddle):
    r, q, w, k, bath = (Rational(saddle[key]) for key in ("r", "q", "w", "k", "B"))
    return r + log(q) + w * thermal(k, bath)


def is_valid(parameters, positions, entropies, third):
    functions = [entropy(saddle) for saddle in parameters["saddles"]]
    x_width, width, y_width = (
        Rational(parameters[f"{name}_width"]) for name in ("position", "entropy", "page")
    )
    if len(positions) != len(functions) or len(entropies) != len(functions):
        return False
    least = list(map(minimum, functions))
    for f, minimal, xs, row in zip(functions, least, positions, entropies, strict=True):
        if not (encloses(xs, stationary(f), x_width) and xs[0] > 1):
            return False
        if not all(encloses(row, e, width) for e in (minimal, *(f.subs(X, x) for x in xs))):
            return False
    ranks, *pairs = third
    if len(ranks) != len(functions) or not pairs or any(len(row) != 2 for row in pairs):
        return False
    (y_lo, y_hi), *ties = pairs
    lows, highs = zip(*entropies, strict=True)
    early, late = (value(2 * log((y + 1 / y) / 2)) if y >= 1 else None for y in (y_lo, y_hi))
    if not (1 <= y_lo <= y_hi <= y_lo + y_width and early <= min(lows) and late >= min(highs)):
        return False
    tied = [i for i, rank in enumerate(ranks) if ranks.count(rank) > 1]
    if ties != [[i, stationary(functions[i])] for i in tied]:
        return False
    for i, rank in enumerate(ranks):
        if rank != len([other for other in ranks if other < rank]):
            return False
        for n, other in enumerate(ranks):
            if rank < other and highs[i] >= lows[n]:
                return False
            if n < i and rank == other and value(least[i] - least[n]) != 0:
                return False
    return True
