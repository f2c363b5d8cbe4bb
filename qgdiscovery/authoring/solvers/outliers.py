"""Find the sound samples of a sum of decaying exponentials, without knowing the exponentials.

Model the spectrum as white noise on the nodes. The samples are then a Gaussian process with a
covariance C, and a subset y of them has the energy y^T C^-1 y + log det C. The first term, the
roughness, explodes if the subset has an error that the other samples can expose. The second favours
subsets whose samples check one another well. The search adds noise to C and lowers it in stages,
so that large errors are met first, and at each stage exchanges samples by tabu search.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.typing import NDArray

_BITS = 384
_LOWEST_NODE = 0.05
_NOISES = [10.0**-digits for digits in range(3, 24, 3)]
#: A subset is smooth if its roughness is below this many times the number of samples.
_SMOOTH = 10
#: A stage that takes this many exchanges is stuck, and the search starts again.
_PATIENCE = 250
#: A sample is well checked if the others predict it to within this fraction of a typical error.
_MARGIN = 30

Floats = NDArray[np.float64]


class _Subset:
    """The matrix [[-C, y], [y^T, 0]], swept on the kept samples as in stepwise regression."""

    def __init__(self, times: Sequence[int], samples: Sequence[int], noise: float) -> None:
        powers = range(1, 2 * times[-1] + 2)
        integrals = [(1 - arb(_LOWEST_NODE) ** k) / k for k in powers]
        values = [arb(sample) / samples[0] for sample in samples]
        rows = [
            [*(-integrals[s + t] - (noise**2 if s == t else 0) for s in times), value]
            for t, value in zip(times, values, strict=True)
        ]
        self.table = arb_mat([*rows, [*values, 0]]).mid()
        self.size = len(times)
        self.kept: set[int] = set()

    @property
    def dropped(self) -> list[int]:
        return [index for index in range(self.size) if index not in self.kept]

    @property
    def roughness(self) -> float:
        return float(self.table[self.size, self.size])

    def toggle(self, index: int) -> None:
        column = [self.table[row, index] for row in range(self.size + 1)]
        pivot = column[index]
        ratios = [entry / pivot for entry in column]
        table = self.table - arb_mat(len(column), 1, column) * arb_mat(1, len(column), ratios)
        for row, ratio in enumerate(ratios):
            table[row, index] = table[index, row] = ratio if index in self.kept else -ratio
        table[index, index] = -1 / pivot
        self.table = table.mid()
        self.kept ^= {index}

    def exchange_costs(self, dropped: Sequence[int], kept: Sequence[int]) -> Floats:
        """The change in energy on taking in each of `dropped` for each of `kept`."""
        residual, variance = self._floats(dropped, self.size), -self._diagonal(dropped)
        cross = np.array([self._floats(kept, index) for index in dropped])
        residual, variance = residual[:, None], variance[:, None]
        pull = self._floats(kept, self.size) + cross * residual / variance
        precision = self._diagonal(kept) + cross**2 / variance
        costs: Floats = residual**2 / variance - pull**2 / precision + np.log(variance * precision)
        return costs

    def ranked(self) -> list[int]:
        """The kept samples: first those in which an error would show, by time, then the rest.

        Early samples are the least well checked, but late ones have lost the low nodes.
        """
        errors = abs(self._floats(self.dropped, self.size))
        kept = sorted(self.kept)
        blur = np.maximum(self._diagonal(kept) ** -0.5, np.median(errors) / _MARGIN)
        return [kept[rank] for rank in np.argsort(blur, kind="stable")]

    def _diagonal(self, indices: Sequence[int]) -> Floats:
        """Given the other kept samples: 1 / variance for a kept sample, else -variance."""
        return np.array([float(self.table[index, index]) for index in indices])

    def _floats(self, rows: Sequence[int], column: int) -> Floats:
        return np.array([float(self.table[row, column]) for row in rows])


def smooth_subsets(
    times: Sequence[int], samples: Sequence[int], keep: int, exchanges: int
) -> Iterator[list[int]]:
    """Smooth sets of `keep` indices, each with those most fit to be trusted first."""
    if keep == len(times):
        yield list(range(keep))
        return
    rng = Random(0)
    budget = iter(range(exchanges))
    for _ in budget:
        kept = set(rng.sample(range(len(times)), keep))
        for noise in _NOISES:
            with ctx.workprec(_BITS):
                subset = _Subset(times, samples, noise)
                for index in kept:
                    subset.toggle(index)
                if not _settle(subset, islice(budget, _PATIENCE), rng):
                    break
            kept = subset.kept
        else:
            yield subset.ranked()


def _settle(subset: _Subset, budget: Iterator[int], rng: Random) -> bool:
    """Exchange samples until the subset is smooth and no exchange helps, or the budget ends."""
    frozen_until = np.zeros(subset.size)
    for step in budget:
        kept, dropped = sorted(subset.kept), subset.dropped
        costs = subset.exchange_costs(dropped, kept)
        if subset.roughness > _SMOOTH * subset.size:
            costs[frozen_until[dropped] > step, :] = np.inf
            costs[:, frozen_until[kept] > step] = np.inf
        elif costs.min() > -1:
            return True
        row, column = divmod(int(costs.argmin()), len(kept))
        for index, others in ((dropped[row], len(kept)), (kept[column], len(dropped))):
            subset.toggle(index)
            frozen_until[index] = step + 1 + rng.randint(0, others // 2)
    return False
