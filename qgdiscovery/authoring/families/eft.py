"""The three tasks on bases of scalar amplitudes."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

from flint import fmpq

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.amplitudes import basis, lazy_bases
from qgdiscovery.certificate import Certificate
from qgdiscovery.families.eft import Parameters


class EftAuthor(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        return (
            WorkbenchTask("eft_massless_12", "train", Parameters(fmpq(0), "stu", 6)),
            WorkbenchTask("eft_two_species", "validation", Parameters(fmpq(10), "su", 5)),
            WorkbenchTask("eft_massive_regge", "test", Parameters(fmpq(4), "stu", 8, regge=4)),
        )

    def solve(self, problem: Parameters) -> Certificate:
        return Certificate(rows=basis(problem.space))

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        return {
            name: [Certificate(rows=rows) for rows in series]
            for name, series in lazy_bases(problem.space).items()
        }


AUTHOR = EftAuthor()
