"""Boundary regions: their names, their bit masks, and the order of an entropy vector."""

from functools import cache
from itertools import combinations

from qgdiscovery.certificate import MAX_PARTIES

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:MAX_PARTIES]


@cache
def regions(parties: int) -> dict[str, int]:
    """Each region's name and mask (bit 0 is A), by size and then alphabetically."""
    return {
        "".join(LETTERS[party] for party in members): sum(1 << party for party in members)
        for size in range(1, parties + 1)
        for members in combinations(range(parties), size)
    }
