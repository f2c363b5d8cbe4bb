"""The SU(2) tasks, solved by Clebsch-Gordan coupling."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from flint import fmpq

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.intertwiners import Tensors, coordinates
from qgdiscovery.certificate import Certificate
from qgdiscovery.families.su2 import Decomposition, OrthogonalBasis, Parameters, Recoupling
from qgdiscovery.tools import PROBES


class SU2Author(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        return (
            WorkbenchTask("su2_decompose", "train", Decomposition((2, 3, 4))),
            WorkbenchTask("su2_five_valent", "validation", OrthogonalBasis((1, 2, 2, 2, 3))),
            WorkbenchTask("su2_recoupling", "test", Recoupling((2, 3, 3, 4))),
        )

    def solve(self, problem: Parameters) -> Certificate:
        legs = problem.legs
        tensors = Tensors(legs)
        if isinstance(problem, Decomposition):
            summands = tensors.highest_vectors()
            return Certificate(rows=[[fmpq(n), *tensors.row(tensor, n)] for n, tensor in summands])
        u = [tensors.row(tensor) for tensor in tensors.invariants()]
        if isinstance(problem, OrthogonalBasis):
            return Certificate(rows=u)
        w = [tensors.row(tensor) for tensor in tensors.invariants((1, 2, 0, 3))]
        there, back = coordinates(legs, u, w).tolist(), coordinates(legs, w, u)
        chances = [[x * back[n, i] for n, x in enumerate(row)] for i, row in enumerate(there)]
        return Certificate(rows=u + w + there + chances)

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        rows = self.solve(problem).rows
        return {
            "one valid row": [Certificate(rows=[row]) for row in rows[:PROBES]],
            "one valid row repeated": [
                Certificate(rows=[row] * len(rows)) for row in rows[:PROBES]
            ],
        }


AUTHOR = SU2Author()
