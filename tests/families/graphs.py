"""Graphs for the tests of the two entropy families."""

from itertools import combinations
from random import Random

from hypothesis import strategies as st


def graph(*edges, bulk=0):
    """A canonical certificate from (u, v, weight) triples."""
    listed = [{"u": u, "v": v, "weight": str(weight)} for u, v, weight in edges]
    return {"mapping": [], "edges": listed, "bulk_vertices": bulk, "rows": []}


def star(*weights):
    centre = len(weights)
    return graph(*((vertex, centre, weight) for vertex, weight in enumerate(weights)), bulk=1)


def heaviest(digits=40):
    """7 parties, 12 bulk vertices and 128 edges, with long and unrelated denominators."""
    rng = Random(0)
    pairs = rng.sample([pair for pair in combinations(range(20), 2) if pair[1] > 7], 128)
    low, high = 10 ** (digits - 1), 10**digits
    edges = [(u, v, f"{rng.randrange(low, high)}/{rng.randrange(low, high)}") for u, v in pairs]
    return graph(*edges, bulk=12)


LONG = st.integers(10**39, 10**40 - 1)
WEIGHTS = (
    st.integers(0, 4)
    | st.fractions(0, 9, max_denominator=6)
    | st.builds("{}/{}".format, LONG, LONG)
)


@st.composite
def graphs(draw, parties, most_bulk=4):
    """With loops, zeros and parallel edges."""
    bulk = draw(st.integers(0, most_bulk))
    vertex = st.integers(0, parties + bulk)
    return graph(
        *draw(st.lists(st.tuples(vertex, vertex, WEIGHTS), min_size=1, max_size=20)), bulk=bulk
    )
