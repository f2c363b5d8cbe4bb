"""The cheapest repair of noisy moments, and its proof, by fitting atoms.

At the best fit the scaled residuals are the coefficients of a polynomial with a double root at each
atom. With the right number of atoms it is non-negative on [0, 1], and so it splits into a witness.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from flint import acb, acb_poly, arb, arb_mat, arb_poly, ctx, fmpq, fmpz_poly

from qgdiscovery.certificate import Certificate, join_milestones
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.moments import moments
from qgdiscovery.exact.numbers import Row, Rows
from qgdiscovery.families.spectral_repair import Parameters

#: Decimal places that leave one of a certificate's 40 digits spare.
PLACES = 38
_BITS = 512
_ITERATIONS = 25


def solve(problem: Parameters) -> Certificate:
    """A complete certificate, or an empty one if no fit with atoms inside (0, 1) gives one."""
    for count in range(1, problem.order + 1):
        with ctx.workprec(_BITS):
            atoms = _fit(problem, count)
            witness = atoms and _witness(problem, *atoms)
            spectrum = [[_rounded(entry) for entry in row] for row in atoms or ()]
        if witness and problem.bound(*witness) >= problem.min_bound:
            return complete(problem, witness, *spectrum) or Certificate()
    return Certificate()


def complete(problem: Parameters, witness: Rows, nodes: Row, weights: Row) -> Certificate | None:
    """A certificate from the best atoms, whose repair is cheap enough to follow any valid witness.

    Faint extra atoms make both matrices definite, so that the moments can be rounded.
    """
    size = problem.order + 1
    grid = [fmpq(1000 * (2 * index + 1) // (2 * size), 1000) for index in range(size)]
    grid.sort(key=lambda point: min(abs(point - node) for node in nodes))
    extra = grid[len(nodes) :]
    faint = round_down((problem.ratio - 1) * min(problem.errors) / 100, PLACES)
    spectrum = [nodes + extra, weights + [faint] * len(extra)]
    exact = islice(moments(spectrum[0], spectrum[1]), len(problem.data))
    repair = [round_down(fmpq(*moment), PLACES) for moment in exact]
    try:
        problem.verify_repair(repair, problem.min_bound)
    except Flaw:
        return None
    return join_milestones(witness, [repair], spectrum)


def round_down(value: fmpq, places: int) -> fmpq:
    return fmpq((value * 10**places).floor(), 10**places)


def _fit(problem: Parameters, count: int) -> tuple[list[arb], list[arb]] | None:
    """Nodes and weights at a minimum of chi2: Prony's method, then Gauss-Newton."""
    data = [arb(value) for value in problem.data]
    windows = range(len(data) - count)
    recurrence = _least_squares(
        [data[t : t + count] for t in windows], [-data[t + count] for t in windows]
    )
    nodes = [root.real.mid() for root in _roots([*recurrence, arb(1)]) if root.imag.is_zero()]
    if len(nodes) < count:
        return None
    errors = [arb(error) for error in problem.errors]
    targets = [value / error for value, error in zip(data, errors, strict=True)]
    for _ in range(_ITERATIONS):
        jacobian = [
            [*(x**t / s for x in nodes), *(t * x ** (t - 1) / s for x in nodes)]
            for t, s in enumerate(errors)
        ]
        solution = _least_squares(jacobian, targets)
        weights = solution[:count]
        shifts = [moved / weight for moved, weight in zip(solution[count:], weights, strict=True)]
        nodes = [(node + shift).mid() for node, shift in zip(nodes, shifts, strict=True)]
        if not all(0 < node < 1 for node in nodes):
            return None
        if all(abs(shift) < 1e-36 for shift in shifts):
            break
    return (nodes, weights) if all(weight > 0 for weight in weights) else None


def _witness(problem: Parameters, nodes: Sequence[arb], weights: Sequence[arb]) -> Rows:
    """Write the residual polynomial as q^2 R, and split R as A^2 + x (1 - x) B^2.

    With u^2 = x / (x - 1), R is a multiple of G(u) G(-u), where G has one of the two roots u for
    each root of R. The even and odd parts of G give A and B.
    """
    residuals = [
        (sum(w * x**t for x, w in zip(nodes, weights, strict=True)) - y) / s**2
        for t, (y, s) in enumerate(zip(problem.data, problem.errors, strict=True))
    ]
    q = arb_poly.from_roots(list(nodes))
    roots = _roots((arb_poly(residuals) // (q * q)).coeffs())
    g = acb_poly.from_roots([-(z / (z - 1)).sqrt() for z in roots]).coeffs()
    minus_x, rest = arb_poly([0, -1]), arb_poly([1, -1])
    parts = []
    for half, length in ((g[::2], problem.order + 1), (g[1::2], problem.order)):
        terms = (c.real * minus_x**i * rest ** (len(half) - 1 - i) for i, c in enumerate(half))
        product = q * sum(terms, arb_poly([0]))
        parts.append([product[power].mid() for power in range(length)])
    largest = max(abs(entry) for part in parts for entry in part)
    return [[_rounded(entry / largest) for entry in part] for part in parts]


def _least_squares(rows: Sequence[Sequence[arb]], targets: Sequence[arb]) -> list[arb]:
    matrix = arb_mat(rows)
    across = matrix.transpose()
    right = across * arb_mat(len(targets), 1, targets)
    solution: list[arb] = (across * matrix).solve(right, nonstop=True, algorithm="approx").entries()
    return solution


def _roots(coefficients: Sequence[arb]) -> list[acb]:
    integers = [_rounded(entry, 2 * PLACES) * 10 ** (2 * PLACES) for entry in coefficients]
    # The stub says that this returns bare roots, but each comes with its multiplicity.
    found: list[Any] = fmpz_poly([entry.p for entry in integers]).complex_roots()
    return [root for root, multiplicity in found for _ in range(multiplicity)]


def _rounded(value: arb, places: int = PLACES) -> fmpq:
    return round_down(value.mid().fmpq(), places)
