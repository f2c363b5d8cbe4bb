"""What a family implements: a Problem, which is a task's parameters and their verifier.

A check has two phases, and both report by raising Flaw. One raised by `check_shape` makes the
submission `invalid`, which does not end an episode and may be free. So `check_shape` looks only
at what the prompt states outright: counts, lengths and ranges. Everything that depends on the
answer belongs in `verify` or `score`, where a Flaw makes the submission `rejected`.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal

from flint import fmpq
from msgspec import Struct

from qgdiscovery.certificate import Certificate
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import Rows

VERIFIER_VERSION = "qg-certificates-v4"

Workflow = Literal["binary", "staged", "search"]


class Problem(Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """The fields of a subclass are its public parameters, as in a pack.

    Bound each field with `msgspec.Meta`, and check the rest in `__post_init__`, raising a
    ValueError that names the field. An `fmpq` field is a rational string in JSON. Work that
    depends on the parameters alone goes in a `functools.cached_property`.
    """

    workflow: ClassVar[Workflow]
    #: The certificate fields that the task uses.
    uses: ClassVar[tuple[str, ...]] = ("rows",)
    #: The tools that cost a probe and apply to the task.
    probes: ClassVar[tuple[str, ...]]

    def statement(self) -> str:
        """The setting, conventions, layout with an example, and acceptance conditions, in ASCII.

        The prompt adds the parameters as JSON, the number format, the tools and the budgets.
        """
        raise NotImplementedError

    def is_quick(self, certificate: Certificate) -> bool:
        """Whether checking this is sure to take under about a millisecond, whatever its shape.

        The server checks everything else in a worker process. In a staged task the rows are
        those of the accepted milestones followed by those submitted.
        """
        return False

    def evaluate(self, certificate: Certificate) -> str:
        """The reply to `evaluate_graph`, in a family that lists that tool."""
        raise NotImplementedError


class BinaryProblem(Problem, frozen=True):
    workflow = "binary"
    probes: ClassVar[tuple[str, ...]] = ("check_calculation",)

    def check_shape(self, certificate: Certificate) -> None:
        raise NotImplementedError

    def verify(self, certificate: Certificate) -> None:
        """Return only if the certificate, whose shape has passed, is valid."""
        raise NotImplementedError


class StagedProblem(Problem, frozen=True):
    workflow = "staged"
    probes = ("analyze_matrix", "submit_milestone")

    def check_shape(self, step: int, rows: Rows) -> None:
        """`step` is 1 to 3. There is at least one row, and no row is empty."""
        raise NotImplementedError

    def verify(self, step: int, rows: Rows, earlier: Sequence[Rows]) -> None:
        """Return only if the milestone is valid. `earlier` has the step - 1 verified ones."""
        raise NotImplementedError


class Score(Struct, frozen=True):
    """A value in [0, 1], which is 1 only for a complete solution, and the diagnostics.

    The message starts "k of M", the count that the value is worked out from.
    """

    value: fmpq
    message: str


class SearchProblem(Problem, frozen=True):
    workflow = "search"
    probes: ClassVar[tuple[str, ...]] = ("analyze_matrix", "check_candidate", "submit_candidate")

    def check_shape(self, certificate: Certificate) -> None:
        raise NotImplementedError

    def score(self, certificate: Certificate) -> Score:
        """Score a candidate whose shape has passed, or raise Flaw if it is not admissible."""
        raise NotImplementedError


def credit_above_floor(count: int, floor: int, total: int) -> fmpq:
    """1 for a full count, else half the squared share of the way from the floor to it."""
    if count == total:
        return fmpq(1)
    return fmpq(0) if count <= floor else fmpq(count - floor, total - floor) ** 2 / 2


def check_lengths(rows: Rows, lengths: Sequence[int]) -> None:
    """Require exactly one row for each of `lengths`, of that length."""
    if len(rows) != len(lengths):
        fault = "missing" if len(rows) < len(lengths) else "one too many"
        first = min(len(rows), len(lengths))
        raise Flaw(f"expected {len(lengths)} rows; row {first} is {fault}")
    for index, (row, length) in enumerate(zip(rows, lengths, strict=True)):
        if len(row) != length:
            raise Flaw(f"row {index} has {len(row)} entries; it must have {length}")
