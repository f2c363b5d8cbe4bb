"""Recover three positive spectra from correlator samples of which some are corrupted."""

from itertools import islice, pairwise
from typing import Annotated

from flint import fmpq
from msgspec import Meta, Struct

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import Score, SearchProblem
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.moments import moments
from qgdiscovery.exact.numbers import ONE, Row

SECTORS = 3
#: A sample is at least this many tolerances, so that no rough guess matches it.
_LEAST_SAMPLE = 10**9
_QUICK_WORK = 4_200
_QUICK_BITS = 1_000

_STATEMENT = """\
A boundary operator that excites finitely many bulk states, of energies E_j >= 0, has a Euclidean \
correlator that is a sum of decaying exponentials with non-negative weights. You are given \
high-precision measurements of three independent correlators (`sectors`). In each, a few \
measurements are corrupted, and you are not told which. Recover the three spectra.

Definitions. A spectrum is a list of atoms: nodes x_j = max_node * exp(-E_j) with weights w_j. Its \
correlator at the integer time t is
    M(t) = sum_j w_j * (x_j / max_node)^t.
In a sector, samples[i] was measured at times[i]. A spectrum matches that sample if \
|M(times[i]) - samples[i]| <= tolerance, in exact arithmetic. The tolerance is absolute; it covers \
the rounding of the sound samples to integers. A corrupted sample may be off by only a tiny \
fraction of its value, so work with many more digits than a float has.

A sector is solved by any spectrum of at most max_atoms atoms that fails to match at most \
max_outliers of its samples. Each sector has a solution with integer nodes and integer weights. It \
need not be the only one, and every rational solution counts.

Certificate. `rows` has six rows: the nodes of sector 0, its weights, then the same for sectors 1 \
and 2. A sector's two rows have equal length, from 1 to its max_atoms. Every node needs \
0 < x_j <= max_node and every weight w_j >= 0; the order is free. To skip a sector, give it the \
rows ["1"], ["0"]. The shape, with sector 1 skipped:
    {"rows": [["250", "801/2"], ["7", "12"], ["1"], ["0"], ["640"], ["5/3"]]}

Score. 1 if all three sectors are solved; otherwise 1/6 for each solved sector. Matching some \
samples of an unsolved sector earns nothing. The reply lists the times that your spectra miss."""


class Sector(Struct, frozen=True, forbid_unknown_fields=True):
    max_atoms: Annotated[int, Meta(ge=1, le=16)]
    max_outliers: Annotated[int, Meta(ge=0, le=64)]
    times: Annotated[tuple[Annotated[int, Meta(ge=1, le=80)], ...], Meta(max_length=80)]
    samples: Annotated[tuple[fmpq, ...], Meta(max_length=80)]

    def __post_init__(self) -> None:
        if any(early >= late for early, late in pairwise(self.times)):
            raise ValueError("times must increase")
        if len(self.samples) != len(self.times):
            raise ValueError("samples must have one entry for each of times")
        if any(sample.q != 1 for sample in self.samples):
            raise ValueError("samples must be integers")
        # A spectrum has 2 * max_atoms free numbers, so it can be fitted to that many samples.
        if len(self.times) - self.max_outliers <= 2 * self.max_atoms:
            raise ValueError("max_outliers must leave more than 2 * max_atoms samples to match")


class Parameters(SearchProblem, frozen=True):
    max_node: Annotated[int, Meta(ge=1, le=10**6)]
    tolerance: Annotated[int, Meta(ge=0, le=10**6)]
    sectors: Annotated[tuple[Sector, ...], Meta(min_length=SECTORS, max_length=SECTORS)]

    def __post_init__(self) -> None:
        least = _LEAST_SAMPLE * max(self.tolerance, 1)
        if any(min(sector.samples) < least for sector in self.sectors):
            raise ValueError(f"samples must be at least {least:,} at this tolerance")

    def statement(self) -> str:
        return _STATEMENT

    def is_quick(self, certificate: Certificate) -> bool:
        rows = certificate.rows
        # Denominators in the nodes are what make the powers long.
        return (
            sum(map(len, rows)) * max(sector.times[-1] for sector in self.sectors) <= _QUICK_WORK
            and all(node.q == 1 for row in rows[::2] for node in row)
            and sum(weight.q.bit_length() for row in rows[1::2] for weight in row) <= _QUICK_BITS
        )

    def check_shape(self, certificate: Certificate) -> None:
        rows = certificate.rows
        if len(rows) != 2 * SECTORS:
            raise Flaw(f"expected 6 rows, nodes then weights for each sector; got {len(rows)}")
        for index, sector in zip(range(0, len(rows), 2), self.sectors, strict=True):
            nodes, weights = rows[index : index + 2]
            if len(nodes) > sector.max_atoms:
                raise Flaw(f"row {index} has {len(nodes)} nodes; max_atoms is {sector.max_atoms}")
            if len(weights) != len(nodes):
                raise Flaw(f"row {index + 1} must have one weight for each node of row {index}")
            for entry, (node, weight) in enumerate(zip(nodes, weights, strict=True)):
                if not 0 < node <= self.max_node:
                    raise Flaw(f"row {index}, entry {entry}: a node needs 0 < x <= {self.max_node}")
                if weight < 0:
                    raise Flaw(f"row {index + 1}, entry {entry}: the weight is negative")

    def score(self, certificate: Certificate) -> Score:
        solved = 0
        lines = []
        for index, sector in enumerate(self.sectors):
            missed = self.missed_times(sector, *certificate.rows[2 * index : 2 * index + 2])
            passes = len(missed) <= sector.max_outliers
            solved += passes
            lines.append(
                f"Sector {index} is {'solved' if passes else 'not solved'}: it misses "
                f"{len(missed)} samples (at most {sector.max_outliers} allowed), at times {missed}."
            )
        value = ONE if solved == SECTORS else fmpq(solved, 2 * SECTORS)
        return Score(value, "\n".join([f"{solved} of {SECTORS} sectors solved.", *lines]))

    def missed_times(self, sector: Sector, nodes: Row, weights: Row) -> list[int]:
        """The times of the samples that a spectrum does not match."""
        correlator = list(islice(moments(nodes, weights, self.max_node), sector.times[-1] + 1))
        missed = []
        for time, sample in zip(sector.times, sector.samples, strict=True):
            total, scale = correlator[time]
            if abs(total - sample.p * scale) > self.tolerance * scale:
                missed.append(time)
        return missed
