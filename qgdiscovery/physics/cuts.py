"""The minimum cut of every boundary region of a graph with integer weights.

Vertices 0..n-1 are the parties, n is the purifier, and the rest are bulk. A result is indexed by
the region's mask, so entry 0 is the empty region.
"""

from collections.abc import Mapping
from itertools import pairwise

#: Positive weights by pair of vertices (u, v), with u < v.
Weights = Mapping[tuple[int, int], int]

# Past this size a table of all cuts is slower than one maximum flow for each region.
_TABLE_BITS = 2**25


def minimum_cuts(parties: int, bulk: int, weights: Weights) -> list[int]:
    # A lane holds any cut, and has a spare top bit for comparisons.
    lane = sum(weights.values()).bit_length() + 1
    if lane << (parties + bulk) <= _TABLE_BITS:
        return _by_table(parties, bulk, weights, lane)
    return [_by_flow(parties, bulk, weights, region) for region in range(1 << parties)]


def _by_table(parties: int, bulk: int, weights: Weights, lane: int) -> list[int]:
    """All cuts side by side in the lanes of one integer, so that one addition serves them all.

    Bit k of a lane's index says whether vertex k is inside the cut. The purifier is always
    outside and has no bit, so here the bulk vertices are numbered one lower.
    """
    size = parties + bulk
    # Row k has the weights from k to each earlier vertex, and last to the purifier.
    rows = [[0] * (k + 1) for k in range(size)]
    for (u, v), weight in weights.items():
        if v == parties:
            rows[u][-1] = weight
        elif u == parties:
            rows[v - 1][-1] = weight
        else:
            rows[v - (v > parties)][u - (u > parties)] = weight

    table, ones = 0, [1]  # ones[k] has a 1 in each of 2^k lanes.
    for k, row in enumerate(rows):
        inward = 0  # The weight from k to the earlier vertices that are inside.
        for j in range(k):
            inward |= (inward + row[j] * ones[j]) << (lane << j)
        table = (table + inward) | (table + sum(row) * ones[k] - inward) << (lane << k)
        ones.append(ones[k] | ones[k] << (lane << k))

    for k in range(size - 1, parties - 1, -1):
        inside = table >> (lane << k)
        outside = table ^ inside << (lane << k)
        tops = ones[k] << (lane - 1)
        # A lane's top bit survives the subtraction where the cut with k inside is no heavier.
        lighter = ((outside | tops) - inside) & tops
        table = outside ^ ((outside ^ inside) & (lighter - (lighter >> (lane - 1))))

    full = (1 << lane) - 1
    return [table >> shift & full for shift in range(0, lane << parties, lane)]


def _by_flow(parties: int, bulk: int, weights: Weights, region: int) -> int:
    """Shortest augmenting paths, whose number is bounded whatever the size of the weights."""
    source, sink = bulk, bulk + 1
    node = [source if region >> vertex & 1 else sink for vertex in range(parties + 1)]
    node += range(bulk)
    spare = [[0] * (bulk + 2) for _ in range(bulk + 2)]
    for (u, v), weight in weights.items():
        spare[node[u]][node[v]] += weight
        spare[node[v]][node[u]] += weight
    flow = 0
    while path := _shortest_path(spare, source, sink):
        amount = min(spare[a][b] for a, b in path)
        flow += amount
        for a, b in path:
            spare[a][b] -= amount
            spare[b][a] += amount
    return flow


def _shortest_path(spare: list[list[int]], source: int, sink: int) -> list[tuple[int, int]]:
    paths, seen = [[source]], {source}
    for path in paths:
        row = spare[path[-1]]
        if row[sink]:
            return list(pairwise([*path, sink]))
        for node, capacity in enumerate(row):
            if capacity and node not in seen:
                seen.add(node)
                paths.append([*path, node])
    return []
