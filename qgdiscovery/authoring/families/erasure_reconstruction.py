"""Plant light logical operators on both sides of an erasure, and hide them among stabilizers."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from flint import fmpq

from qgdiscovery.authoring.contract import LEVELS, Generator, Planted
from qgdiscovery.authoring.solvers.stabilizer_codes import (
    Pairs,
    commutant,
    coordinates,
    independent_of,
    light_member,
    logical_frame,
    project,
    subgroup_on,
)
from qgdiscovery.certificate import Certificate, join_milestones
from qgdiscovery.exact.binary_span import Span, combine
from qgdiscovery.exact.numbers import Row, Rows
from qgdiscovery.families.erasure_reconstruction import ERASED, KEPT, Parameters
from qgdiscovery.physics import paulis


class Size(NamedTuple):
    qubits: int
    targets: int
    #: Bell pairs that the stabilizers share between the sides.
    bell_pairs: int
    max_weight: int


SIZES = {1: Size(16, 2, 1, 3), 2: Size(36, 3, 2, 4), 3: Size(72, 3, 3, 8), 4: Size(112, 3, 4, 13)}
#: Eliminations that the solver may spend on a target.
_ROUNDS = 1_500
#: The most generators of a group whose weights are counted one member at a time.
_ENUMERABLE = 12

#: A side, and a Pauli on it.
_Sided = tuple[int, int]


class ErasureAuthor(Generator[Parameters]):
    shipped: Mapping[int, tuple[int, int, int]] = dict.fromkeys(LEVELS, (12, 2, 2))

    def plant(self, level: int, rng: Random) -> Planted[Parameters] | None:
        """Pairs 0..T-1 of each side are logical qubits; pair T is a classical bit seen by both."""
        size = SIZES[level]
        n, count = size.qubits, size.targets
        order = rng.sample(range(n), n)
        kept, lost = (_random_pairs(half, size, rng) for half in (order[: n // 2], order[n // 2 :]))
        shared = 2 * count + 1
        local = shared + 1 + 2 * size.bell_pairs
        generators = [kept[at] ^ lost[at] for at in range(shared, local)]
        generators += kept[local + 1 :: 2] + lost[local + 1 :: 2]
        logicals = [[*pairs[: 2 * count], pairs[shared]] for pairs in (kept, lost)]
        targets, witnesses = [], []
        for j in range(count):
            side = rng.choice((KEPT, ERASED))
            witnesses.append((side, logicals[side][2 * j + 1]))
            obstructed = lost[2 * j] ^ _random_product(logicals[KEPT], rng)
            bare = kept[2 * j + 1] if side == KEPT else obstructed
            targets.append(bare ^ _random_product(generators, rng))
        problem = Parameters(
            qubits=n,
            logical=n - len(generators),
            stabilizers=[paulis.to_text(pauli, n) for pauli in _mixed(generators, rng)],
            erased=sorted(order[n // 2 :]),
            targets=[paulis.to_text(pauli, n) for pauli in targets],
            max_weight=size.max_weight,
        )
        # A target that misses a side, or is light there, would show its verdict or its witness.
        parts = (target & mask for target in targets for mask in problem.side_masks)
        if min(map(paulis.weight, parts)) <= size.max_weight:
            return None
        xs = [*kept[: 2 * count : 2], *lost[: 2 * count : 2], kept[shared - 1] ^ lost[shared - 1]]
        zs = [*kept[1 : 2 * count : 2], *lost[1 : 2 * count : 2], kept[shared]]
        bases = [(side, pauli) for side in (KEPT, ERASED) for pauli in logicals[side]]
        return Planted(problem, _certificate(problem, xs + zs, bases, witnesses))

    def solve(self, problem: Parameters) -> Certificate:
        generators, erased = problem.generators, problem.erased
        qubits = [q for q in range(problem.qubits) if q not in erased], erased
        local = [subgroup_on(generators, mask) for mask in problem.side_masks]
        logicals = [independent_of(generators, commutant(generators, side)) for side in qubits]
        witnesses = []
        for target in problem.target_paulis:
            clashes = paulis.syndrome(target, logicals[ERASED])
            if any(clashes):
                side, start = ERASED, logicals[ERASED][clashes.index(1)]
                evened = (p ^ start * odd for p, odd in zip(logicals[ERASED], clashes, strict=True))
                directions = local[ERASED] + [pauli for pauli in evened if pauli]
            else:
                side, directions = KEPT, local[KEPT]
                start = combine(logicals[KEPT], coordinates(target, logicals[KEPT], generators))
            light = light_member(start, directions, qubits[side], problem.max_weight, _ROUNDS)
            witnesses.append((side, light))
        bases = [(side, pauli) for side in (KEPT, ERASED) for pauli in logicals[side]]
        return _certificate(problem, logical_frame(generators, problem.qubits), bases, witnesses)

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        """Frames made of what is in plain sight. No later milestone is paid without a frame."""
        n, k = problem.qubits, problem.logical
        targets, generators = problem.target_paulis, problem.generators
        frames = {
            "targets_as_frame": targets,
            "stabilizers_as_frame": generators,
            "targets_and_stabilizers_as_frame": targets + generators,
            "split_targets_as_frame": [t & mask for mask in problem.side_masks for t in targets],
            "bare_qubits_as_frame": [digit << 2 * q for digit in (1, 2) for q in range(k)],
        }
        return {
            name: [join_milestones([_row(p, n) for p in islice(cycle(frame), 2 * k)], [], [])]
            for name, frame in frames.items()
        }

    def identity(self, problem: Parameters) -> Hashable:
        """The weight enumerators of the stabilizers on each side, where those are few.

        Large random codes do not repeat. They get a form that ignores only the choice of
        generators, the order of the targets, and stabilizer factors in a target.
        """
        local = [subgroup_on(problem.generators, mask) for mask in problem.side_masks]
        if max(map(len, local)) <= _ENUMERABLE:
            return problem.qubits, problem.logical, *map(_weight_enumerator, local)
        group = problem.group
        tops = (1 << vector.bit_length() - 1 for vector in group.basis())
        reduced = sorted(top ^ group.least(top) for top in tops)
        targets = sorted(map(group.least, problem.target_paulis))
        return tuple(problem.erased), tuple(reduced), tuple(targets)

    def sides(
        self, problem: Parameters, solution: Certificate
    ) -> Sequence[tuple[bool, Mapping[str, int]]]:
        kept, erased = problem.side_masks
        verdicts = solution.rows[-len(problem.targets) :]
        return [
            (
                verdicts[position][0] == KEPT,
                {
                    "position": position,
                    "weight": paulis.weight(target),
                    "kept_weight": paulis.weight(target & kept),
                    "erased_weight": paulis.weight(target & erased),
                },
            )
            for position, target in enumerate(problem.target_paulis)
        ]


def _certificate(
    problem: Parameters, frame: list[int], bases: list[_Sided], witnesses: list[_Sided]
) -> Certificate:
    n, generators = problem.qubits, problem.group.basis()

    def claims(sided: list[_Sided], factors: Sequence[list[int]]) -> Rows:
        return [_row(p, n, side, *coordinates(p, factors[side], generators)) for side, p in sided]

    # The other side's rows stand as the identity, which `coordinates` never selects.
    own = [[pauli * (side == wanted) for side, pauli in bases] for wanted in (KEPT, ERASED)]
    return join_milestones(
        [_row(pauli, n) for pauli in frame], claims(bases, (frame, frame)), claims(witnesses, own)
    )


def _row(pauli: int, qubits: int, *flags: int) -> Row:
    return list(map(fmpq, (*flags, *paulis.digits(pauli, qubits))))


def _random_pairs(qubits: list[int], size: Size, rng: Random) -> Pairs:
    """A random symplectic basis of these qubits, whose first z's have weight `max_weight`."""
    light: list[int] = []
    span = Span()
    while len(light) < size.targets:
        z = sum(rng.randint(1, 3) << 2 * qubit for qubit in rng.sample(qubits, size.max_weight))
        if not any(paulis.syndrome(z, light)) and span.add(z):
            light.append(z)
    mask = paulis.mask(qubits)
    pairs: Pairs = []

    def draw() -> int:
        return project(rng.getrandbits(2 * size.qubits) & mask, pairs)

    while len(pairs) < 2 * len(qubits):
        z, *later = light[len(pairs) // 2 :] or [draw()]
        x = draw()
        if paulis.anticommute(x, z) and not any(paulis.syndrome(x, later)):
            pairs += x, z
    return pairs


def _random_product(factors: Sequence[int], rng: Random) -> int:
    return combine(factors, [rng.getrandbits(1) for _ in factors])


def _mixed(generators: list[int], rng: Random) -> list[int]:
    """A uniformly random basis of the same group."""
    span, mixed = Span(), list[int]()
    while len(mixed) < len(generators):
        if span.add(product := _random_product(generators, rng)):
            mixed.append(product)
    return mixed


def _weight_enumerator(generators: list[int]) -> tuple[tuple[int, int], ...]:
    members = [0]
    for generator in generators:
        members += [member ^ generator for member in members]
    return tuple(sorted(Counter(map(paulis.weight, members)).items()))


AUTHOR = ErasureAuthor()
