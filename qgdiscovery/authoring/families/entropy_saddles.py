"""Saddles tuned to nearly equal entropies, with planted ties and near ties at level 4."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from random import Random
from typing import NamedTuple

from flint import fmpq
from msgspec.structs import replace

from qgdiscovery.authoring.contract import LEVELS, Generator, Planted, WorkbenchTask
from qgdiscovery.authoring.solvers.islands import position_guesses, thermal_entropy, thermal_saddle
from qgdiscovery.authoring.solvers.rounding import (
    MP,
    Real,
    enclose,
    round_to,
    scan,
    to_rational,
    to_real,
)
from qgdiscovery.certificate import Certificate, join_milestones, split_milestones
from qgdiscovery.exact.numbers import ONE, ZERO, Row
from qgdiscovery.families.entropy_saddles import Parameters, Saddle


class _Level(NamedTuple):
    saddles: int
    gap: fmpq
    #: Far below what 24 probes can sweep around any closed form for x*.
    position_width: fmpq


_LEVELS = {
    1: _Level(3, fmpq(1, 10**2), fmpq(1, 10**6)),
    2: _Level(4, fmpq(1, 10**8), fmpq(1, 10**10)),
    3: _Level(5, fmpq(1, 10**18), fmpq(1, 10**16)),
    4: _Level(6, fmpq(1, 10**28), fmpq(1, 10**24)),
}
#: Fractions with denominators this long lie far closer together than level 4's gap.
_LEAST_DENOMINATOR = 10**18


class EntropySaddles(Generator[Parameters]):
    shipped = dict.fromkeys(LEVELS, (12, 2, 2))

    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        study = Parameters(
            saddles=(Saddle(r=fmpq(6), q=ONE, w=2, k=fmpq(5, 4), B=fmpq(3)),),
            position_width=fmpq(1, 100),
            entropy_width=fmpq(1, 10**6),
            page_width=fmpq(1, 500),
        )
        # At this width, a sweep down from the cubic's leading root estimate meets milestone 1.
        return (WorkbenchTask("study_page_transition", "validation", study, elementary=True),)

    def plant(self, level: int, rng: Random) -> Planted[Parameters] | None:
        count, gap, position_width = _LEVELS[level]
        grid = gap / 100
        target = 12 + grid * rng.randrange(int((1 / grid).p))

        def rise() -> fmpq:
            return grid * rng.randint(200, 900)

        saddles = [_tuned(_draw(rng, rational=level == 4), target, grid)]
        if level == 4:
            step = rise()
            twin = _twin(
                _draw(rng, rational=True), saddles[0], step if rng.getrandbits(1) else ZERO
            )
            if twin is None:
                return None
            saddles.append(twin)
            target += step
        while len(saddles) < count:
            saddle = _draw(rng, rational=False)
            if saddle.end_point.rational_saddle is None:
                target += rise()
                saddles.append(_tuned(saddle, target, grid))
        if len({(saddle.k, saddle.B) for saddle in saddles}) < count:
            return None
        if level < 4 and saddles[0].end_point.rational_saddle is not None:
            return None
        rng.shuffle(saddles)
        problem = Parameters(tuple(saddles), position_width, gap / 10, 200 * gap)
        return Planted(problem, self.solve(problem))

    def solve(self, problem: Parameters) -> Certificate:
        saddles, width = problem.saddles, problem.entropy_width
        least = [_least_entropy(saddle) for saddle in saddles]
        entropies = [enclose(entropy, width) for entropy in least]
        positions = [
            _position(saddle, problem.position_width, hi)
            for saddle, (_, hi) in zip(saddles, entropies, strict=True)
        ]
        # Parameters load only if entropies are equal or over two widths apart.
        ranks = [sum(other < entropy - width for other in least) for entropy in least]
        ties = [
            [fmpq(index), x]
            for index, saddle in enumerate(saddles)
            if ranks.count(ranks[index]) > 1 and (x := saddle.end_point.rational_saddle)
        ]
        early, late = (_page_time(min(ends)) for ends in zip(*entropies, strict=True))
        margin = problem.page_width / 10
        page = [enclose(early, margin)[0], enclose(late, margin)[1]]
        return join_milestones(positions, entropies, [list(map(fmpq, ranks)), page, *ties])

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        """Closed forms for x*, and sweeps from them in which a failed row moves on by a width."""
        guesses = [position_guesses(saddle.k, saddle.B) for saddle in problem.saddles]
        attempts = {"wide enclosures": [[[fmpq(101, 100), fmpq(10**5)]] * len(guesses)]}
        for name in guesses[0]:
            sweeps = [scan(guess[name], problem.position_width) for guess in guesses]
            for direction in sweeps[0]:
                tries = [sweep[direction] for sweep in sweeps]
                attempts[f"{name} guess, swept {direction}"] = _follow_verdicts(problem, tries)
        return {
            name: [join_milestones(rows, [], []) for rows in series]
            for name, series in attempts.items()
        }

    def identity(self, problem: Parameters) -> Hashable:
        return tuple(sorted((str(s.k), str(s.B), s.w) for s in problem.saddles))

    def variety(self, problem: Parameters, solution: Certificate) -> Hashable:
        if sum(saddle.end_point.rational_saddle is not None for saddle in problem.saddles) < 2:
            return None
        return "tie" if len(split_milestones(solution.rows)[2]) > 2 else "near tie"

    def varieties(self, level: int) -> Sequence[Hashable]:
        return ("tie", "near tie") if level == 4 else (None,)

    def sides(
        self, problem: Parameters, solution: Certificate
    ) -> Sequence[tuple[bool, Mapping[str, int]]]:
        variety, saddles = self.variety(problem, solution), problem.saddles
        sizes = {
            "bits of r": sum(saddle.r.height_bits() for saddle in saddles),
            "bits of q": sum(saddle.q.height_bits() for saddle in saddles),
            "bits of k": sum(saddle.k.height_bits() for saddle in saddles),
            "end points": sum(saddle.w for saddle in saddles),
        }
        return () if variety is None else ((variety == "tie", sizes),)


def _draw(rng: Random, rational: bool) -> Saddle:
    """A saddle with r = 0. The grids are fine, so that few tasks have a position in common."""
    w, q = rng.randint(1, 2), fmpq(rng.randint(1, 9), rng.randint(1, 9))
    bath = fmpq(rng.randint(150, 600), 100)
    if not rational:
        return Saddle(ZERO, q, w, fmpq(rng.randint(25, 300), 100), bath)
    x = bath + fmpq(rng.randint(50, 600), 100)
    return Saddle(ZERO, q, w, (x * x - 1) * (x - bath) / (2 * x * (bath * x - 1)), bath)


def _tuned(saddle: Saddle, target: fmpq, grid: fmpq) -> Saddle:
    return replace(saddle, r=round_to(target - _least_entropy(saddle), grid))


def _twin(saddle: Saddle, model: Saddle, lift: fmpq) -> Saddle | None:
    """`saddle` with the offset that puts it `lift` above `model`. Both positions are rational.

    The lift goes into q, as another fraction of the same length. In r it would show: the two r
    of a tie differ by a short fraction, and those of a near tie would differ by a long one.
    """
    lacking = model.entropy - saddle.entropy
    tied = saddle.q * lacking.argument
    if tied.q < _LEAST_DENOMINATOR:
        return None
    lifted = tied * (1 + lift)
    q = Fraction(int(lifted.p), int(lifted.q)).limit_denominator(3 * int(tied.q) // 2)
    return replace(saddle, r=saddle.r + lacking.rational, q=fmpq(q.numerator, q.denominator))


def _total(saddle: Saddle, each_end: Real) -> fmpq:
    return saddle.r + to_rational(MP.log(to_real(saddle.q)) + saddle.w * each_end)


def _least_entropy(saddle: Saddle) -> fmpq:
    return _total(saddle, thermal_saddle(saddle.k, saddle.B)[1])


def _position(saddle: Saddle, width: fmpq, ceiling: fmpq) -> Row:
    """An enclosure of x* on which F stays below `ceiling`."""
    x = to_rational(thermal_saddle(saddle.k, saddle.B)[0])
    while True:
        ends = enclose(x, width)
        values = (thermal_entropy(to_real(end), saddle.k, saddle.B) for end in ends)
        if all(_total(saddle, value) < ceiling for value in values):
            return ends
        width /= 10


def _page_time(entropy: fmpq) -> fmpq:
    return to_rational(MP.exp(MP.acosh(MP.exp(to_real(entropy) / 2))))


def _follow_verdicts(problem: Parameters, tries: list[list[Row]]) -> list[list[Row]]:
    """The submissions of a policy that moves only the row which each verdict names."""
    places, series = [0] * len(tries), []
    for _ in tries[0]:
        rows = [row[place] for row, place in zip(tries, places, strict=True)]
        series.append(rows)
        held = [
            saddle.end_point.saddle_lies_in(*row)
            for saddle, row in zip(problem.saddles, rows, strict=True)
        ]
        if all(held):
            break
        places[held.index(False)] += 1
    return series


AUTHOR = EntropySaddles()
