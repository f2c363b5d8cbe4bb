"""Fit r positive exponentials to 2r samples at irregular times, then make the fit exact.

Mixing the samples with those of a known spectrum gives samples of a positive spectrum again, and
these always have one fit. So the fit can be followed, by Newton's method, from the known spectrum
to the unknown one. Only the linear solves need high precision: the atoms can be held as floats.
"""

from collections.abc import Sequence

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from numpy.typing import NDArray

from qgdiscovery.exact.numbers import Rows

_BITS = 384
_STEPS = 100
#: A step may move a node by this share of its gap to the next, and a weight by twice this share.
_REACH = 0.45
_LADDER = np.geomspace(1e-8, 3, 60)
_ADVANCES = np.array([*-_LADDER[::-1], 0, *_LADDER])

Floats = NDArray[np.float64]


def _fit_nodes(times: Sequence[int], samples: Sequence[int]) -> Floats | None:
    """The nodes x_j, ascending, of sum w_j x_j^t with w_j > 0, or None if no such fit is found.

    Late samples are ruled by the top nodes. So each fit, with one more node below it, is a good
    start for the fit to two more, earlier samples.
    """
    values = [arb(sample) / max(samples) for sample in samples]
    atoms = np.array([[0.9], [1.0]])
    for used in range(2, len(times) + 1, 2):
        fitted = _follow(times[-used:], values[-used:], atoms)
        if fitted is None:
            return None
        atoms = np.hstack([fitted[:, :1] * [[0.75], [1]], fitted])
    return atoms[0, 1:]


def _follow(times: Sequence[int], values: Sequence[arb], start: Floats) -> Floats | None:
    """Deform the atoms `start`, a row of nodes over a row of weights, until they fit `values`."""
    nodes, weights = start
    known = arb_mat(_powers(list(map(arb, nodes)), times)) * arb_mat([[w] for w in weights])
    ends = arb_mat(list(zip(values, known.entries(), strict=True)))
    # The unknown spectrum's share of the mixture is 1 / (1 + exp(-position)).
    position = None
    for _ in range(_STEPS):
        powers = zip(times, _powers(list(map(arb, nodes)), times), strict=True)
        jacobian = arb_mat([[*row, *(entry * time for entry in row)] for time, row in powers])
        solved = jacobian.solve(ends, nonstop=True, algorithm="approx")
        newton = np.array([float(entry) for entry in solved.entries()]).reshape(-1, 2)
        if not np.isfinite(newton).all():
            return None
        if position is None:
            position = -np.log(abs(newton[:, 0]).max()) - 3
        # Newton's step is linear in the target, so one solve prices every advance.
        ahead = position + _ADVANCES
        new_weights, pulls = np.split(newton @ (1 / (1 + np.exp([-ahead, ahead]))), 2)
        growth = new_weights / weights[:, None] - 1
        shift = pulls * (nodes / weights)[:, None]
        gaps = np.diff(nodes, prepend=0, append=np.inf)
        room = np.minimum(gaps[:-1], gaps[1:])[:, None]
        sizes = np.maximum(abs(growth) / 2, abs(shift) / room).max(axis=0)
        if sizes[-1] < 1e-5:
            return np.array([nodes + shift[:, -1], new_weights[:, -1]])
        choice = max(np.flatnonzero(sizes <= _REACH), default=sizes.argmin())
        damping = _REACH / max(sizes[choice], _REACH)
        nodes = nodes + damping * shift[:, choice]
        weights = weights * (1 + damping * growth[:, choice])
        position = ahead[choice]
    return None


def integer_spectrum(
    times: Sequence[int], samples: Sequence[int], trusted: Sequence[int], keep: int, max_node: int
) -> Rows | None:
    """Integer nodes and weights from the 2r samples `trusted`, refitted to the best `keep`."""
    trusted = sorted(trusted)
    with ctx.workprec(_BITS):
        fitted = _fit_nodes([times[i] for i in trusted], [samples[i] for i in trusted])
    if fitted is None:
        return None
    nodes = sorted({min(max(round(node * max_node), 1), max_node) for node in fitted})
    with ctx.workprec(2 * _BITS):
        powers = _powers([arb(node) / max_node for node in nodes], times)

        def least_squares(indices: Sequence[int]) -> arb_mat:
            design = arb_mat([powers[i] for i in indices])
            values = arb_mat([[samples[i]] for i in indices])
            across = design.transpose()
            return (across * design).solve(across * values, algorithm="approx")

        model = (arb_mat(powers) * least_squares(trusted)).entries()
        ranked = sorted(range(len(times)), key=lambda i: abs(float(model[i] - samples[i])))
        weights = [entry.mid().fmpq().floor() for entry in least_squares(ranked[:keep]).entries()]
    if not all(0 <= weight < 10**39 for weight in weights):
        return None
    return [[fmpq(node) for node in nodes], [fmpq(weight) for weight in weights]]


def _powers(nodes: Sequence[arb], times: Sequence[int]) -> list[list[arb]]:
    return [[node**time for node in nodes] for time in times]
