"""Contraction maps, by a SAT solver."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, count

from pysat.solvers import Gluecard4

from qgdiscovery.families.entropy_inequality import Inequality

_CONFLICTS = 200_000


def find_contraction(problem: Inequality) -> list[str] | None:
    """A valid mapping, or None if there is none or the budget of conflicts runs out."""
    points, length = 1 << len(problem.lhs), problem.image_length
    variables = count(1)
    images = [[next(variables) for _ in range(length)] for _ in range(points)]
    with Gluecard4() as solver:
        # A point that lies nearly between two boundary points can leave few of the characters
        # that their images share. This is implied by the rest, but a solver cannot count.
        for (p, first), (q, second) in combinations_with_replacement(problem.boundary, 2):
            shared = [k for k in range(length) if first[k] == second[k]]
            for x, image in enumerate(images):
                spare = distance(problem, x, p) + distance(problem, x, q) - length + len(shared)
                if spare < 0:
                    return None
                if spare // 2 < len(shared):
                    changes = [image[k] if first[k] == "0" else -image[k] for k in shared]
                    solver.add_atmost(changes, spare // 2)
        for x, y, allowed in neighbours(problem):
            changes = [next(variables) for _ in range(length)]
            for a, b, change in zip(images[x], images[y], changes, strict=True):
                solver.add_clause([a, -b, change])
                solver.add_clause([-a, b, change])
            solver.add_atmost(changes, allowed)
        solver.conf_budget(_CONFLICTS)
        if not solver.solve_limited():
            return None
        model = solver.get_model()
    return ["".join("01"[model[variable - 1] > 0] for variable in image) for image in images]


def neighbours(problem: Inequality) -> Iterator[tuple[int, int, int]]:
    """Each edge of the cube of points, with its length."""
    for bit, length in enumerate(problem.lhs.values()):
        for point in range(1 << len(problem.lhs)):
            if not point >> bit & 1:
                yield point, point | 1 << bit, length


def distance(problem: Inequality, x: int, y: int) -> int:
    return sum(length for bit, length in enumerate(problem.lhs.values()) if (x ^ y) >> bit & 1)
