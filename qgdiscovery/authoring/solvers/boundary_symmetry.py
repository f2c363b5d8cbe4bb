"""Vectors over the regions, up to scale and permutations of the parties and the purifier."""

from collections.abc import Sequence
from functools import cache
from itertools import permutations
from math import gcd

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from qgdiscovery.exact.numbers import over_common_denominator
from qgdiscovery.physics.regions import regions


@cache
def relabellings(parties: int) -> NDArray[np.uint8]:
    """For each permutation of the boundary, the position to which each region's entry goes."""
    masks = np.array(list(regions(parties).values()), dtype=np.uint8)
    # A set that holds the purifier stands for its complement, which has the same entropy.
    position = np.zeros(2 << parties, dtype=np.uint8)
    position[masks] = position[masks ^ (len(position) - 1)] = np.arange(len(masks))
    members = masks >> np.arange(parties + 1, dtype=np.uint8)[:, None] & 1
    moved = (1 << np.array(list(permutations(range(parties + 1))), dtype=np.uint8)) @ members
    return position[moved]


def canonical_vector(parties: int, vector: Sequence[fmpq]) -> tuple[int, ...]:
    """The least of the vector's relabellings, in coprime integers."""
    whole = list(map(int, over_common_denominator(vector)[0]))
    values = sorted(set(whole))
    ranks = np.array([values.index(value) for value in whole])
    orders = relabellings(parties)
    for column in range(len(whole)):
        entries = ranks[orders[:, column]]
        orders = orders[entries == entries.min()]
    divisor = gcd(*whole) or 1
    return tuple(whole[index] // divisor for index in orders[0])
