"""Mappings written down by a rule, with no search."""

import numpy as np

from qgdiscovery.families.entropy_inequality import Inequality


def trivial_maps(problem: Inequality) -> dict[str, list[str]]:
    """Each rule's mapping by name, with the boundary conditions written over it."""
    fixed = np.array([point for point, _ in problem.boundary])
    images = np.array([list(map(int, image)) for _, image in problem.boundary])
    points = np.arange(1 << len(problem.lhs))
    bits = points[:, None] >> np.arange(len(problem.lhs)) & 1
    distances = (bits[:, None] ^ bits[fixed]) @ np.array(list(problem.lhs.values()))
    nearest = distances == distances.min(axis=1, keepdims=True)
    votes = nearest @ (2 * images - 1)
    below = (fixed & ~points[:, None]) == 0
    above = (points[:, None] & ~fixed) == 0
    closest_bit = (bits[fixed][:, :, None] ^ images[:, None, :]).sum(axis=0).argmin(axis=0)
    tables = {
        "zero_map": 0 * votes,
        "copied_bits": bits[:, closest_bit],
        "nearest_boundary": images[distances.argmin(axis=1)],
        "nearest_majority": votes > 0,
        "nearest_majority_or_tie": votes >= 0,
        "least_monotone": below @ images > 0,
        "greatest_monotone": above @ (1 - images) == 0,
    }
    for table in tables.values():
        table[fixed] = images
    return {
        name: [row.tobytes().decode() for row in table.astype(np.uint8) + ord("0")]
        for name, table in tables.items()
    }
