"""Competing island saddles: their positions, their entropies, their order and the Page time."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, permutations
from typing import Annotated

from flint import fmpq
from msgspec import Meta, Struct

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import StagedProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.bounds import check_range
from qgdiscovery.exact.enclosures import check_widths, describe
from qgdiscovery.exact.logarithms import LogSum
from qgdiscovery.exact.numbers import ONE, ZERO, Rows, as_integer, height
from qgdiscovery.physics.islands import (
    BATH_RANGE,
    SCALE_RANGE,
    THERMAL,
    ThermalEndPoint,
    entropy_without_island,
)

_LEAST_WIDTH = fmpq(1, 10**30)
_OFFSET_DIGITS = 80
_QUICK_SADDLES = 6
_QUICK_BITS = 4_000


class Saddle(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    r: fmpq
    q: fmpq
    w: Annotated[int, Meta(ge=1, le=4)]
    k: fmpq
    B: fmpq

    def __post_init__(self) -> None:
        check_range("r", self.r, (fmpq(-1000), fmpq(1000)), _OFFSET_DIGITS)
        check_range("q", self.q, (fmpq(1, 10**20), fmpq(10**20)), _OFFSET_DIGITS)
        check_range("k", self.k, SCALE_RANGE)
        check_range("B", self.B, BATH_RANGE)

    @cached_property
    def end_point(self) -> ThermalEndPoint:
        return ThermalEndPoint(self.k, self.B)

    @cached_property
    def entropy(self) -> LogSum:
        return self.total(self.end_point.minimum)

    def total(self, each_end: LogSum) -> LogSum:
        return LogSum(self.r, self.q) + each_end * self.w

    def stays_in(self, x_lo: fmpq, x_hi: fmpq, lo: fmpq, hi: fmpq) -> bool:
        """Whether F maps [x_lo, x_hi], which holds the minimum, into [lo, hi]."""
        return self.entropy.compare(lo) >= 0 and all(
            self.total(self.end_point.entropy_at(x)).compare(hi) <= 0 for x in (x_lo, x_hi)
        )


class Parameters(StagedProblem, frozen=True):
    saddles: Annotated[tuple[Saddle, ...], Meta(min_length=1, max_length=12)]
    position_width: fmpq
    entropy_width: fmpq
    page_width: fmpq

    def __post_init__(self) -> None:
        """Refuse widths with which an accepted milestone could leave the next one impossible."""
        check_range("position_width", self.position_width, (_LEAST_WIDTH, fmpq(1, 100)), 40)
        check_range("entropy_width", self.entropy_width, (_LEAST_WIDTH, fmpq(1, 1000)), 40)
        check_range("page_width", self.page_width, (_LEAST_WIDTH, fmpq(10)), 40)
        self._check_position_width()
        self._check_gaps()
        self._check_page_width()

    def _check_position_width(self) -> None:
        for index, saddle in enumerate(self.saddles):
            for shift in (self.position_width, -self.position_width):
                rise = saddle.total(saddle.end_point.entropy_beside_saddle(shift)) - saddle.entropy
                if rise.compare(self.entropy_width / 2) > 0:
                    raise ValueError(
                        f"position_width is too large: across it, the entropy of saddle {index} "
                        "rises by more than half of entropy_width"
                    )

    def _check_gaps(self) -> None:
        least = 2 * self.entropy_width
        for (one, first), (other, second) in combinations(enumerate(self.saddles), 2):
            tied = first.entropy.provably_equals(second.entropy)
            if not tied and (first.entropy - second.entropy).lies_in(-least, least):
                raise ValueError(
                    f"saddles {one} and {other} must differ in entropy by more than twice "
                    "entropy_width, or tie exactly with both at rational positions"
                )

    def _check_page_width(self) -> None:
        def least_is_above(bound: LogSum) -> bool:
            return all((saddle.entropy - bound).compare(ZERO) > 0 for saddle in self.saddles)

        if not least_is_above(LogSum(ONE)) or least_is_above(LogSum(fmpq(24))):
            raise ValueError("saddles: the least entropy must be above 1 and at most 24")
        # At entropy E > 1, y is nearly 2 exp(E/2), and dy/dE is below 1.3 exp(E/2).
        if least_is_above(LogSum(argument=self.page_width / self.entropy_width / 2) * 2):
            raise ValueError("page_width must be at least 2 entropy_width exp(least entropy / 2)")
        if not least_is_above(LogSum(argument=50 * self.page_width) * 2):
            raise ValueError("page_width must be below exp(least entropy / 2) / 50")

    def statement(self) -> str:
        return f"""\
A black hole in Jackiw-Teitelboim gravity is in equilibrium with a flat bath at inverse \
temperature beta. Island saddles compete to give the entropy of its radiation, and the least \
entropy wins. Entropies are in units of c/6, and log is the natural logarithm.

`saddles` lists n = {len(self.saddles)} of them, numbered from 0. Saddle i has w end points, a \
dilaton scale k, a bath end point B and an offset r + log q. With its end points at x, its \
generalised entropy is
  F_i(x) = r + log q + w h(x; k, B), where
  {THERMAL}.
F_i has one stationary point x*_i, where it takes its minimum E_i. The saddle with no island has \
the entropy G(y) = 2 log((y + 1/y)/2), where y = exp(2 pi t / beta) >= 1. The Page time is the y \
at which G reaches the least E_i. Every comparison below is exact.

{describe("the limit named below")}

Milestone 1: n rows [x_lo, x_hi]. Row i is an enclosure of x*_i, at most `position_width` \
wide, with x_lo > 1.

Milestone 2: n rows [lo, hi], each at most `entropy_width` wide. Row i must hold every value that \
F_i takes on your own interval from milestone 1: lo <= E_i, hi >= F_i(x_lo) and hi >= F_i(x_hi).

Milestone 3: below, lo_i and hi_i are from your own milestone 2.
- Row 0: n ranks, in the order of `saddles`. The rank of saddle i is the number of saddles whose \
entropy is strictly below E_i. If i has a lower rank than l, then hi_i < lo_l must hold. Saddles \
share a rank only if their entropies are exactly equal.
- Row 1: [y_lo, y_hi], at most `page_width` wide, with y_lo >= 1, G(y_lo) <= the least lo_i, and \
G(y_hi) >= the least hi_i.
- Then, by ascending i, one row [i, x] for each saddle i that shares its rank with another, where \
the rational x is exactly x*_i. This proves the tie. If no rank is shared, there are no such rows.

The shapes for three saddles, with made-up numbers and widths:
  milestone 1: [["2.5", "2.6"], ["7", "7.1"], ["4.2", "4.3"]]
  milestone 2: [["3", "3.1"], ["5", "5.1"], ["3", "3.1"]]
  milestone 3, with a tie: [["0", "2", "0"], ["8", "10"], ["0", "5/2"], ["2", "17/4"]]
  milestone 3, with none: [["1", "2", "0"], ["8", "10"]]"""

    def is_quick(self, certificate: Certificate) -> bool:
        return len(self.saddles) <= _QUICK_SADDLES and height(certificate.rows) <= _QUICK_BITS

    def check_shape(self, step: int, rows: Rows) -> None:
        count = len(self.saddles)
        if step < 3:
            check_lengths(rows, [2] * count)
            return
        check_lengths(rows, [count] + [2] * max(len(rows) - 1, 1))
        for index, rank in enumerate(rows[0]):
            as_integer(rank, f"row 0, entry {index}", 0, count - 1)

    def verify(self, step: int, rows: Rows, earlier: Sequence[Rows]) -> None:
        if step == 1:
            self._verify_positions(rows)
        elif step == 2:
            self._verify_entropies(rows, earlier[0])
        else:
            self._verify_order(rows, earlier[1])

    def _verify_positions(self, rows: Rows) -> None:
        check_widths(((i, lo, hi) for i, (lo, hi) in enumerate(rows)), self.position_width)
        for index, (saddle, (lo, hi)) in enumerate(zip(self.saddles, rows, strict=True)):
            if lo <= 1:
                raise Flaw(f"row {index}: x_lo must be greater than 1")
            if not saddle.end_point.saddle_lies_in(lo, hi):
                raise Flaw(f"row {index} does not enclose the stationary point")

    def _verify_entropies(self, rows: Rows, positions: Rows) -> None:
        check_widths(((i, lo, hi) for i, (lo, hi) in enumerate(rows)), self.entropy_width)
        for index, saddle in enumerate(self.saddles):
            if not saddle.stays_in(*positions[index], *rows[index]):
                raise Flaw(f"row {index} does not hold every value of F on your interval")

    def _verify_order(self, rows: Rows, entropies: Rows) -> None:
        ranks = [int(rank.p) for rank in rows[0]]
        y_lo, y_hi = rows[1]
        lows, highs = zip(*entropies, strict=True)
        check_widths([(1, y_lo, y_hi)], self.page_width)
        if y_lo < 1:
            raise Flaw("row 1: y_lo must be at least 1")
        for index, rank in enumerate(ranks):
            if rank != sum(other < rank for other in ranks):
                raise Flaw(f"row 0, entry {index} is not the number of smaller entries in the row")
        for lower, upper in permutations(range(len(ranks)), 2):
            if ranks[lower] < ranks[upper] and highs[lower] >= lows[upper]:
                raise Flaw(f"row 0: your enclosures do not put saddle {lower} below saddle {upper}")
        self._verify_ties(ranks, rows[2:])
        if (
            entropy_without_island(y_lo).compare(min(lows)) > 0
            or entropy_without_island(y_hi).compare(min(highs)) < 0
        ):
            raise Flaw("row 1: G on this interval does not span the least lo and the least hi")

    def _verify_ties(self, ranks: list[int], witnesses: Rows) -> None:
        sharing = Counter(ranks)
        tied = [index for index, rank in enumerate(ranks) if sharing[rank] > 1]
        if [index for index, _ in witnesses] != tied:
            raise Flaw(f"the rows after row 1 must be for the saddles that share a rank: {tied}")
        for row, (index, (_, x)) in enumerate(zip(tied, witnesses, strict=True), 2):
            saddle, first = self.saddles[index], ranks.index(ranks[index])
            if not saddle.end_point.saddle_lies_in(x, x):
                raise Flaw(f"row {row}: x is not exactly the stationary point of saddle {index}")
            if not saddle.entropy.provably_equals(self.saddles[first].entropy):
                raise Flaw(f"row {row}: saddles {first} and {index} do not have equal entropies")
