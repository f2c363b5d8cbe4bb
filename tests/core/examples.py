"""One small task of each workflow, with answers worked out by hand."""

from tests import staged_example
from tests.support import make_task


def graph(*edges, bulk=0):
    listed = [{"u": u, "v": v, "weight": str(weight)} for u, v, weight in edges]
    return {"edges": listed, "bulk_vertices": bulk}


SUBADDITIVITY = make_task(
    "entropy_inequality", {"parties": 2, "lhs": {"A": 1, "B": 1}, "rhs": {"AB": 1}}
)
PROOF = {"mapping": ["0", "1", "1", "0"]}
BROKEN_PROOF = {"mapping": ["0", "1", "0", "0"]}

#: Three parties and the purifier on a star of unit edges.
STAR_PARAMETERS = {
    "parties": 3,
    "target": ["1", "1", "1", "2", "2", "2", "1"],
    "max_bulk_vertices": 1,
    "max_edges": 6,
    "floor": 2,
}
STAR = make_task("graph_realization", STAR_PARAMETERS)
#: Candidates by how many of the seven entropies they match.
CANDIDATES = {
    0: graph((0, 1, 5), (2, 3, 7)),
    3: graph((0, 4, 1), (1, 4, 1), (2, 4, 1), bulk=1),
    6: graph((0, 3, 1), (1, 3, 1), (2, 3, 1)),
    7: graph((0, 4, 1), (1, 4, 1), (2, 4, 1), (3, 4, 1), bulk=1),
}
#: Half of ((matches - 2) / 5)^2, rounded down to a multiple of 2^-20.
SCORES = {0: 0.0, 3: 20971 / 2**20, 6: 335544 / 2**20, 7: 1.0}

SUMS = staged_example.TASK
