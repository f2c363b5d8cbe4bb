"""The ten workbench inequalities and their solver."""

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.contraction import find_contraction
from qgdiscovery.authoring.solvers.counterexample import find_counterexample
from qgdiscovery.certificate import Certificate
from qgdiscovery.families.entropy_inequality import Inequality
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


class InequalityAuthor(Author[Inequality]):
    def workbench(self) -> list[WorkbenchTask[Inequality]]:
        return [
            WorkbenchTask(f"entropy_{number:02}", split, parse_claim(claim))
            for number, (split, claim) in enumerate(_WORKBENCH, 1)
        ]

    def solve(self, problem: Inequality) -> Certificate:
        if mapping := find_contraction(problem):
            return Certificate(mapping=mapping)
        graph = find_counterexample(problem)
        return graph.certificate() if graph else Certificate()


AUTHOR = InequalityAuthor()
