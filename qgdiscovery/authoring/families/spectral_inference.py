"""Planted spectra with hidden outliers, the public solver, and cheap ways to pick sound samples.

Samples are rounded because exact ones cannot hide their outliers. Modulo a prime p an exact
correlator has period p - 1, so an error that p does not divide breaks the period; and if p divides
every error, the samples are all sound modulo p and spell out the nodes modulo p. Rounding leaves
no residue to read.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from random import Random
from typing import NamedTuple

from flint import fmpq

from qgdiscovery.authoring.contract import Generator, Planted
from qgdiscovery.authoring.solvers.exponentials import integer_spectrum
from qgdiscovery.authoring.solvers.outliers import smooth_subsets
from qgdiscovery.certificate import Certificate
from qgdiscovery.exact.numbers import ONE, ZERO, Rows
from qgdiscovery.families.spectral_inference import Parameters, Sector

MAX_NODE = 1000
TOLERANCE = 100
#: The public solver's budget for a sector: exchanges of samples, and fits of atoms.
_EXCHANGES = 180
_FITS = 2
_WEIGHT_DIGITS = 36
_PRIMES = (3, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61)
_DIFFERENCE_ORDER = 6
#: Any 12 samples in a row hold at most 8 outliers. After a longer stretch of them, the sound
#: samples that can be identified are so late that rounding has swallowed the low nodes.
_STRETCH, _STRETCH_OUTLIERS = 12, 8


class Shape(NamedTuple):
    atoms: int
    samples: int
    outliers: int
    span: int
    #: An error is 1 to 10 parts in 10^depth: too small for a local test of smoothness to see,
    #: and large enough to spoil a fit of this many atoms.
    depth: int


SHAPES = {
    1: (Shape(4, 24, 5, 24, 6), Shape(5, 28, 6, 28, 6), Shape(6, 32, 7, 32, 7)),
    2: (Shape(6, 36, 10, 40, 7), Shape(7, 44, 16, 48, 8), Shape(8, 52, 21, 56, 9)),
    3: (Shape(7, 44, 16, 48, 8), Shape(8, 56, 26, 60, 9), Shape(9, 60, 28, 64, 10)),
    4: (Shape(8, 52, 22, 56, 9), Shape(9, 64, 32, 68, 10), Shape(10, 70, 35, 74, 11)),
}

#: Orders the indices of (times, samples) from the most trusted to the least.
Ranking = Callable[[Sequence[int], Sequence[int]], Sequence[int]]


def by_congruence(times: Sequence[int], samples: Sequence[int]) -> list[int]:
    """Trust a sample whose MAX_NODE^t M(t) recurs, modulo a prime p, a multiple of p - 1 away."""
    trust = [1] * len(times)
    for prime in _PRIMES:
        classes = [
            (time % (prime - 1), sample * pow(MAX_NODE, time, prime) % prime)
            for time, sample in zip(times, samples, strict=True)
        ]
        counts = Counter(classes)
        for index, key in enumerate(classes):
            trust[index] *= prime if counts[key] > 1 else 1
    return sorted(range(len(times)), key=lambda index: -trust[index])


def by_smoothness(times: Sequence[int], samples: Sequence[int]) -> list[int]:
    """Trust a sample that lies close to the polynomial through its neighbours."""

    def bump(index: int) -> fmpq:
        start = min(max(index - _DIFFERENCE_ORDER // 2, 0), len(times) - _DIFFERENCE_ORDER - 1)
        window = range(start, start + _DIFFERENCE_ORDER + 1)
        terms = {
            i: fmpq(samples[i], math.prod(times[i] - times[j] for j in window if j != i))
            for i in window
        }
        return abs(sum(terms.values(), ZERO) / terms[index])

    return sorted(range(len(times)), key=bump)


RANKINGS: Mapping[str, Ranking] = {
    "first samples": lambda times, _: range(len(times)),
    "middle samples": lambda times, _: sorted(
        range(len(times)), key=lambda index: abs(2 * index + 1 - len(times))
    ),
    "last samples": lambda times, _: range(len(times))[::-1],
    "congruences": by_congruence,
    "local smoothness": by_smoothness,
}


class SpectralInference(Generator[Parameters]):
    shipped = {1: (50, 7, 7), 2: (50, 7, 7), 3: (52, 6, 6), 4: (50, 7, 7)}  # noqa: RUF012

    def plant(self, level: int, rng: Random) -> Planted[Parameters]:
        sectors, rows = [], []
        for shape in SHAPES[level]:
            nodes = _draw_nodes(shape.atoms, rng)
            weights = [rng.randrange(10 ** (_WEIGHT_DIGITS - 1), 10**_WEIGHT_DIGITS) for _ in nodes]
            sectors.append(_measure(nodes, weights, shape, level == 1, rng))
            rows += [[fmpq(node) for node in nodes], [fmpq(weight) for weight in weights]]
        return Planted(Parameters(MAX_NODE, TOLERANCE, tuple(sectors)), Certificate(rows=rows))

    def solve(self, problem: Parameters) -> Certificate:
        return _certificate(solve_sector(problem, sector) for sector in problem.sectors)

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        def attempts(ranking: Ranking) -> Iterator[Certificate]:
            yield _certificate(
                _fit(problem, sector, ranking(sector.times, _integers(sector)))
                for sector in problem.sectors
            )

        return {f"fit by {name}": attempts(ranking) for name, ranking in RANKINGS.items()}

    def identity(self, problem: Parameters) -> Hashable:
        """Blind to the order of sectors, to a shift in time, and to scaling nodes or weights."""
        return tuple(sorted(map(_sector_identity, problem.sectors)))

    def nudge(self, problem: Parameters, candidate: Certificate, rng: Random) -> Certificate:
        """Move one node, and give it the weight that matches one of its sector's samples."""
        rows = [list(row) for row in candidate.rows]
        index = rng.randrange(len(problem.sectors))
        sector, nodes, weights = problem.sectors[index], rows[2 * index], rows[2 * index + 1]
        atom, sample = rng.randrange(len(nodes)), rng.randrange(len(sector.times))
        nodes[atom], weights[atom] = fmpq(rng.randint(1, problem.max_node)), ZERO
        decays = [(node / problem.max_node) ** sector.times[sample] for node in nodes]
        rest = sector.samples[sample] - sum(w * d for w, d in zip(weights, decays, strict=True))
        weights[atom] = fmpq(min(max(int((rest / decays[atom]).floor()), 0), 10**39))
        return Certificate(rows=rows)


def solve_sector(problem: Parameters, sector: Sector, effort: int = 1) -> Rows | None:
    """A sector's two rows, if the search for its sound samples succeeds in `effort` budgets."""
    keep = len(sector.times) - sector.max_outliers
    subsets = smooth_subsets(sector.times, _integers(sector), keep, effort * _EXCHANGES)
    for ranked in islice(subsets, effort * _FITS):
        rows = _fit(problem, sector, ranked)
        if rows and len(problem.missed_times(sector, *rows)) <= sector.max_outliers:
            return rows
    return None


def _fit(problem: Parameters, sector: Sector, ranked: Sequence[int]) -> Rows | None:
    trusted, keep = ranked[: 2 * sector.max_atoms], len(sector.times) - sector.max_outliers
    return integer_spectrum(sector.times, _integers(sector), trusted, keep, problem.max_node)


def _certificate(spectra: Iterable[Rows | None]) -> Certificate:
    return Certificate(rows=[row for rows in spectra for row in rows or [[ONE], [ZERO]]])


def _integers(sector: Sector) -> list[int]:
    return [int(sample.p) for sample in sector.samples]


def _sector_identity(sector: Sector) -> tuple[tuple[int, ...], int]:
    """The pattern of times, and twelve digits of a ratio from which both scales cancel."""
    (t0, t1, t2), (y0, y1, y2) = sector.times[:3], sector.samples[:3]
    ratio = y0 ** (t2 - t1) * y2 ** (t1 - t0) / y1 ** (t2 - t0)
    return tuple(time - t0 for time in sector.times), int((ratio * 10**12).floor())


def _draw_nodes(count: int, rng: Random) -> list[int]:
    """A top node near MAX_NODE keeps late samples far above the tolerance."""
    while True:
        nodes = sorted(rng.sample(range(200, MAX_NODE + 1), count))
        if nodes[-1] >= 900 and all(high - low >= 10 for low, high in pairwise(nodes)):
            return nodes


def _measure(
    nodes: Sequence[int], weights: Sequence[int], shape: Shape, with_run: bool, rng: Random
) -> Sector:
    """Samples of a spectrum, such that every cheap ranking trusts an outlier."""
    exact = {
        time: sum(w * x**time for w, x in zip(weights, nodes, strict=True)) // MAX_NODE**time
        for time in range(1, shape.span + 1)
    }
    needed = 2 * shape.atoms
    while True:
        times = sorted(rng.sample(range(1, shape.span + 1), shape.samples))
        corrupt = sorted(rng.sample(range(shape.samples), shape.outliers))
        spreads = zip(corrupt, corrupt[_STRETCH_OUTLIERS:], strict=False)
        if any(last - first < _STRETCH for first, last in spreads):
            continue
        sound = {time for index, time in enumerate(times) if index not in corrupt}
        if has_run(sound, needed) != with_run:
            continue
        samples = [exact[time] for time in times]
        for index in corrupt:
            unit = samples[index] // 10**shape.depth
            samples[index] += rng.choice((-1, 1)) * rng.randint(unit, 10 * unit)
        trusted = (ranking(times, samples)[:needed] for ranking in RANKINGS.values())
        if all(set(corrupt).intersection(indices) for indices in trusted):
            return Sector(shape.atoms, shape.outliers, tuple(times), tuple(map(fmpq, samples)))


def has_run(times: set[int], length: int) -> bool:
    """Whether `length` of the times are evenly spaced, which is what Prony's method needs."""
    return any(
        times.issuperset(range(start, start + length * step, step))
        for step in range(1, max(times) // (length - 1) + 1)
        for start in times
    )


AUTHOR = SpectralInference()
