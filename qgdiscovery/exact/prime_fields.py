"""Subsets of a small space F_p^d as bit sets: bit sum(h_t p^t) stands for the vector h.

Intersecting subspaces is then one AND, far quicker than elimination while p^d is a few thousand.
"""

from collections.abc import Iterable
from functools import lru_cache

Vector = tuple[int, ...]


@lru_cache(maxsize=4096)
def level_sets(prime: int, vector: Vector) -> tuple[int, ...]:
    """For each value 0..p-1, the set of h for which h . vector has that value."""
    if not vector:
        return (1,) + (0,) * (prime - 1)
    shorter = level_sets(prime, vector[:-1])
    stride = prime ** (len(vector) - 1)
    sets = [0] * prime
    for digit in range(prime):
        for value, members in enumerate(shorter, digit * vector[-1]):
            sets[value % prime] |= members << digit * stride
    return tuple(sets)


def hyperplane(prime: int, vector: Vector) -> int:
    """The set of h with h . vector = 0."""
    return level_sets(prime, vector)[0]


@lru_cache(maxsize=256)
def with_coordinate(prime: int, dimension: int, position: int, value: int) -> int:
    """The set of h with h[position] = value."""
    return level_sets(prime, tuple(int(t == position) for t in range(dimension)))[value]


def spans_space(hyperplanes: Iterable[int]) -> bool:
    """Whether the vectors with these hyperplanes span F_p^d: only 0 is orthogonal to them all."""
    common = -1
    for members in hyperplanes:
        common &= members
    return common == 1
