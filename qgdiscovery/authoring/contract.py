"""What a family's authoring module implements."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Generic, TypeVar

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import Problem

LEVELS = (1, 2, 3, 4)

P = TypeVar("P", bound=Problem)


@dataclass(frozen=True)
class WorkbenchTask(Generic[P]):
    id: str
    split: str
    problem: P
    #: A simple construction is its answer, or part of it. The audit lists it apart, by name.
    elementary: bool = False


@dataclass(frozen=True)
class Planted(Generic[P]):
    problem: P
    #: A complete certificate, in final form.
    certificate: Certificate


class Author(Generic[P]):
    """The solver of a family, its workbench tasks, and the cheap tricks that must not pay."""

    def workbench(self) -> Sequence[WorkbenchTask[P]]:
        return ()

    def solve(self, problem: P) -> Certificate:
        """The public solver: the best final certificate that it finds from the parameters alone.

        A search has a fixed budget of steps, not of seconds, so the result is repeatable.
        """
        raise NotImplementedError

    def shortcuts(self, problem: P, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        """Zero-effort constructions by name, each a series of up to 24 attempts in final form.

        A staged attempt may leave its later milestones empty.
        """
        return {}

    def stock_search(self, problem: P, rng: Random) -> Certificate | None:
        """What a textbook optimiser finds, where one applies. The audit reports its reward."""
        return None

    def identity(self, problem: P) -> Hashable:
        """Equal for two problems that are the same up to the family's symmetry."""
        return repr(problem)

    def sides(self, problem: P, solution: Certificate) -> Sequence[tuple[bool, Mapping[str, int]]]:
        """For each either-or question in the task: its answer, and sizes that must not tell it."""
        return ()


class Generator(Author[P]):
    """An author that also makes tasks at four levels. The same seed gives the same bytes."""

    #: For each level, how many tasks are shipped in train, validation and test.
    shipped: Mapping[int, tuple[int, int, int]] = {}

    def plant(self, level: int, rng: Random) -> Planted[P] | None:
        """A problem with a solution, or None to discard the seed. This must be quick."""
        raise NotImplementedError

    def calibrate(self, problem: P, level: int, rng: Random) -> P | None:
        """The slower half: set a floor, or return None for a problem that is too easy.

        The planted certificate stays complete, so a reference needs only `plant`.
        """
        return problem

    def kin(self, problem: P) -> Hashable:
        """Shipped problems with equal values share work, and so go in the same split."""
        return self.identity(problem)

    def opening(self, problem: P) -> Hashable:
        """What alone decides the first thing that is paid. No two shipped problems share it."""
        return problem

    def variety(self, problem: P, solution: Certificate) -> Hashable:
        """The kind of a problem, where a level has several that are to be equally common."""
        return None

    def varieties(self, level: int) -> Sequence[Hashable]:
        return (None,)

    def nudge(self, problem: P, candidate: Certificate, rng: Random) -> Certificate:
        """In a search family: an admissible neighbour of a candidate, for blind hill-climbing."""
        raise NotImplementedError
