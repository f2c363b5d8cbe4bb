from fractions import Fraction

from sympy import Rational


def score(parameters, certificate):
    rows = [[Rational(entry) for entry in row] for row in certificate["rows"]]
    if len(rows) != 6:
        return Fraction(0)
    top = parameters["max_node"]
    solved = 0
    for sector, nodes, weights in zip(parameters["sectors"], rows[::2], rows[1::2], strict=True):
        if not 1 <= len(nodes) == len(weights) <= sector["max_atoms"]:
            return Fraction(0)
        if min(nodes) <= 0 or max(nodes) > top or min(weights) < 0:
            return Fraction(0)
        misses = 0
        for time, sample in zip(sector["times"], sector["samples"], strict=True):
            value = sum(w * (x / top) ** time for x, w in zip(nodes, weights, strict=True))
            if abs(value - Rational(sample)) > parameters["tolerance"]:
                misses += 1
        solved += misses <= sector["max_outliers"]
    return Fraction(1) if solved == 3 else Fraction(solved, 6)
