"""The ten workbench inequalities, and fresh ones that come in true and false twins."""

from collections.abc import Hashable, Mapping
from random import Random
from typing import NamedTuple

from flint import fmpq

from qgdiscovery.authoring.contract import Generator, Planted, WorkbenchTask
from qgdiscovery.authoring.solvers.boundary_symmetry import canonical_vector
from qgdiscovery.authoring.solvers.coefficients import coefficients
from qgdiscovery.authoring.solvers.contraction import find_contraction
from qgdiscovery.authoring.solvers.counterexample import find_counterexample
from qgdiscovery.authoring.solvers.inequality_twins import sparse_graph, unrefuted_twin, violated_by
from qgdiscovery.authoring.solvers.stars import worst_star
from qgdiscovery.authoring.solvers.trivial_proofs import trivial_maps
from qgdiscovery.certificate import Certificate
from qgdiscovery.errors import Flaw
from qgdiscovery.families.entropy_inequality import Inequality
from qgdiscovery.physics.graphs import Graph
from qgdiscovery.physics.regions import LETTERS

_WORKBENCH = (
    ("train", "BE + CD + ABC + BCDE >= ABE + BCD + BDE"),
    ("train", "AB + AC + BC >= A + B + C + ABC"),
    ("test", "AD + AE + CE + ABC + ABE + ACD + ACDE >= ACE + ADE + BCD + BCE + CDE"),
    ("validation", "ABC + ABD + ACE + BCD + BCE >= A + BC + BD + CE + ABCD + ABCE"),
    ("train", "AB + BC >= B + ABC"),
    ("train", "ABC + 2 ABD + 2 ACE + 2 ADE >= AD + CE + ABE + BCD + BDE + ACDE"),
    (
        "test",
        "2 ABC + ABD + ABE + ACD + ADE + BCE + BDE"
        " >= AB + AC + AD + BC + BE + DE + ABCD + ABCE + ABDE",
    ),
    ("train", "A + B + C + ABC >= AB + AC + BC"),
    ("validation", "AB + AC + AD + BC + BD + CD + ABCD >= A + B + C + D + ABC + ABD + ACD + BCD"),
    (
        "train",
        "3 ABC + 3 ABD + ABE + ACD + 3 ACE + ADE + BCD + BCE + BDE + CDE"
        " >= 2 AB + 2 AC + AD + AE + BC + 2 BD + 2 CE + DE + 2 ABCD + 2 ABCE + ABDE + ACDE",
    ),
)


def parse_claim(text: str) -> Inequality:
    """An inequality from text such as "2 AB + C >= ABC"."""
    lhs, rhs = (
        {term.split()[-1]: int(term.rpartition(" ")[0] or 1) for term in side.split(" + ")}
        for side in text.split(" >= ")
    )
    return Inequality(LETTERS.index(max(text)) + 1, lhs, rhs)


class _Size(NamedTuple):
    left_terms: int
    right_terms: int
    #: Of the planted counterexample.
    bulk: int


# Five parties leave too few inequalities that no star decides.
_PARTIES = 6
_SIZES = {1: _Size(6, 4, 2), 2: _Size(7, 5, 3), 3: _Size(8, 5, 3), 4: _Size(8, 6, 4)}
#: A majority vote proves 5 (strong subadditivity) and 2 (monogamy), a star refutes 8 and 9, and
#: a counterexample to one of the harder claims refutes 1 too.
_ELEMENTARY = (5, 2, 8, 9, 1)


class InequalityAuthor(Generator[Inequality]):
    def workbench(self) -> list[WorkbenchTask[Inequality]]:
        return [
            WorkbenchTask(f"entropy_{number:02}", split, parse_claim(claim), number in _ELEMENTARY)
            for number, (split, claim) in enumerate(_WORKBENCH, 1)
        ]

    def solve(self, problem: Inequality) -> Certificate:
        if mapping := find_contraction(problem):
            return Certificate(mapping=mapping)
        graph = find_counterexample(problem)
        return graph.certificate() if graph else Certificate()

    def plant(self, level: int, rng: Random) -> Planted[Inequality] | None:
        left, right, bulk = _SIZES[level]
        first = rng.choice((1, 1, 2))
        counts = [first, *[1] * (left - 1), -first, *[-1] * (right - 1)]
        graph = sparse_graph(_PARTIES, bulk, rng)
        false = violated_by(graph, counts, rng)
        if false is None or (twin := unrefuted_twin(false, rng)) is None:
            return None
        mapping = find_contraction(twin)
        if mapping is None or any(_proves(twin, rule) for rule in trivial_maps(twin).values()):
            return None
        # The coin comes after every filter, so both answers have the same sizes equally often.
        if rng.getrandbits(1):
            return Planted(twin, Certificate(mapping=mapping))
        return Planted(false, graph.certificate())

    def identity(self, problem: Inequality) -> Hashable:
        return canonical_vector(problem.parties, [fmpq(c) for c in coefficients(problem)])

    def variety(self, problem: Inequality, solution: Certificate) -> bool:
        return bool(solution.mapping)

    def varieties(self, level: int) -> tuple[bool, bool]:
        return True, False

    def sides(
        self, problem: Inequality, solution: Certificate
    ) -> list[tuple[bool, Mapping[str, int]]]:
        sizes = {"parties": problem.parties}
        for side, terms in ("left", problem.lhs), ("right", problem.rhs):
            sizes[f"{side} terms"] = len(terms)
            sizes[f"{side} coefficient sum"] = sum(terms.values())
            sizes[f"{side} letters"] = sum(len(name) * count for name, count in terms.items())
        return [(bool(solution.mapping), sizes)]

    def shortcuts(self, problem: Inequality, rng: Random) -> dict[str, list[Certificate]]:
        ends = range(problem.parties + 1)
        edges = [Graph(problem.parties, 0, {(u, v): 1}) for v in ends for u in range(v)]
        edge = min(edges, key=lambda graph: problem.slack(graph.cuts()))
        maps = {name: [Certificate(mapping=m)] for name, m in trivial_maps(problem).items()}
        star = worst_star(problem)
        return {"boundary_edge": [edge.certificate()], "star": [star.certificate()], **maps}


def _proves(problem: Inequality, mapping: list[str]) -> bool:
    try:
        problem.verify(Certificate(mapping=mapping))
    except Flaw:
        return False
    return True


AUTHOR = InequalityAuthor()
