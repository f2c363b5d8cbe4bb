"""Logical operators of a stabilizer code by elimination, and light ones by random elimination."""

from collections.abc import Sequence
from itertools import combinations
from random import Random

from qgdiscovery.exact.binary_span import Span, kernel
from qgdiscovery.physics import paulis

#: A list x_0, z_0, x_1, z_1, ... in which only x_i and z_i anticommute.
Pairs = list[int]


def project(pauli: int, pairs: Pairs) -> int:
    """The Pauli times whichever members of the pairs make it commute with them all."""
    for at, odd in enumerate(paulis.syndrome(pauli, pairs)):
        if odd:
            pauli ^= pairs[at ^ 1]
    return pauli


def commutant(generators: Sequence[int], qubits: Sequence[int]) -> list[int]:
    """A basis of the Paulis on these qubits that commute with all the generators."""
    singles = [digit << 2 * qubit for qubit in qubits for digit in (1, 2)]
    syndromes = (paulis.syndrome(single, generators) for single in singles)
    return kernel(singles, (int("".join(map(str, bits)), 2) for bits in syndromes))


def subgroup_on(generators: Sequence[int], mask: int) -> list[int]:
    """A basis of the products of independent generators that lie within the mask."""
    return kernel(generators, (generator & ~mask for generator in generators))


def logical_frame(generators: Sequence[int], qubits: int) -> list[int]:
    """All the logical X's, then all the Z's, by symplectic Gram-Schmidt."""
    pairs: Pairs = []
    left = independent_of(generators, commutant(generators, range(qubits)))
    while left:
        first = left.pop()
        pair = [first, left.pop(paulis.syndrome(first, left).index(1))]
        left = [project(pauli, pair) for pauli in left]
        pairs += pair
    return pairs[::2] + pairs[1::2]


def independent_of(generators: Sequence[int], candidates: Sequence[int]) -> list[int]:
    """The candidates that extend the generators to a basis of the span of both."""
    span = Span(generators)
    return [candidate for candidate in candidates if span.add(candidate)]


def coordinates(pauli: int, basis: Sequence[int], generators: Sequence[int]) -> list[int]:
    """The bits that select a product of the basis equal to the Pauli, up to the generators."""
    size = len(basis)
    tagged = [vector << size | 1 << at for at, vector in enumerate(basis)]
    tags = Span([*tagged, *(generator << size for generator in generators)]).least(pauli << size)
    return [tags >> at & 1 for at in range(size)]


def light_member(
    start: int, directions: Sequence[int], qubits: Sequence[int], most: int, rounds: int
) -> int:
    """A member of start + span(directions) of weight at most `most`, else the lightest seen.

    This is Lee and Brickell's information-set decoding. Each round clears as many randomly chosen
    qubits as it can, and hopes that the answer has at most two bits set there.
    """
    rng = Random(0)
    best, order = start, list(qubits)
    for _ in range(rounds):
        if paulis.weight(best) <= most:
            break
        rng.shuffle(order)
        start, directions = _clear(start, directions, order)
        near = (start ^ a ^ b for a, b in combinations([0, *directions], 2))
        best = min(best, start, *near, key=paulis.weight)
    return best


def _clear(start: int, directions: Sequence[int], order: Sequence[int]) -> tuple[int, list[int]]:
    """Gauss-Jordan elimination, with the pivots on the earliest qubits possible."""
    left, done = list(directions), [start]
    for bit in (digit << 2 * qubit for qubit in order for digit in (1, 2)):
        if pivot := next((vector for vector in left if vector & bit), 0):
            left.remove(pivot)
            left = [vector ^ pivot if vector & bit else vector for vector in left]
            done = [vector ^ pivot if vector & bit else vector for vector in done]
            done.append(pivot)
    return done[0], done[1:]
