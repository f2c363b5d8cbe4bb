"""Complete the encoder of a CSS code so that given regions do or do not hold given operators."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import Score, SearchProblem, check_lengths, credit_above_floor
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import Rows, as_integer
from qgdiscovery.exact.prime_fields import hyperplane, spans_space, with_coordinate

#: The most vectors that F_p^(k+s) may have, since its subsets are kept as bit sets.
MAX_VECTORS = 3**8
_QUICK_VECTORS = 3**7
_QUICK_QUDITS = 20
_QUICK_CONSTRAINTS = 160

Matrix = list[list[int]]
_Natural = Annotated[int, Meta(ge=0)]


class Constraint(Struct, frozen=True, forbid_unknown_fields=True):
    operator: Literal["X", "Z"]
    index: _Natural
    region: tuple[_Natural, ...]
    reconstructable: bool


class Query(NamedTuple):
    """A constraint restated: is some h in `among` orthogonal to all of these columns of G?"""

    among: int
    columns: tuple[int, ...]
    wanted: bool

    def is_met(self, hyperplanes: Sequence[int]) -> bool:
        left, columns, wanted = self
        for column in columns:
            left &= hyperplanes[column]
        return bool(left) is wanted


def as_query(constraint: Constraint, prime: int, logical: int, height: int, qudits: int) -> Query:
    """`height` is the number of rows of G."""
    index, region = constraint.index, constraint.region
    among = with_coordinate(prime, height, index, 1)
    if constraint.operator == "Z":
        # e_i is outside the span of some columns exactly when an h with h_i = 1 annihilates them.
        return Query(among, region, not constraint.reconstructable)
    # hG stands for X_i when the logical part of h is e_i. It must vanish off the region.
    for other in range(logical):
        if other != index:
            among &= with_coordinate(prime, height, other, 0)
    outside = tuple([column for column in range(qudits) if column not in region])
    return Query(among, outside, constraint.reconstructable)


def column_hyperplanes(prime: int, matrix: Matrix) -> list[int]:
    return [hyperplane(prime, column) for column in zip(*matrix, strict=True)]


def count_nonzero(matrix: Matrix) -> int:
    return sum(len(row) - row.count(0) for row in matrix)


class Parameters(SearchProblem, frozen=True):
    prime: Literal[2, 3, 5, 7]
    logical: Annotated[int, Meta(ge=1, le=12)]
    stabilizers: Annotated[int, Meta(ge=0, le=11)]
    qudits: Annotated[int, Meta(ge=2, le=32)]
    template: list[list[_Natural | None]]
    max_nonzero: _Natural
    constraints: Annotated[list[Constraint], Meta(min_length=1, max_length=512)]
    floor: _Natural

    def __post_init__(self) -> None:
        if self.height > self.qudits or self.prime**self.height > MAX_VECTORS:
            raise ValueError(
                "logical + stabilizers must be at most qudits, "
                f"and prime to that power at most {MAX_VECTORS}"
            )
        if [len(row) for row in self.template] != [self.qudits] * self.height:
            raise ValueError("template must have logical + stabilizers rows of qudits entries")
        fixed = self.zero_fill()
        if max(map(max, fixed)) >= self.prime:
            raise ValueError("template entries must be null or less than prime")
        if self.max_nonzero < max(self.height, count_nonzero(fixed)):
            raise ValueError("max_nonzero is too small for the template or for full rank")
        for number, constraint in enumerate(self.constraints):
            if constraint.index >= self.logical:
                raise ValueError(f"constraints[{number}].index must be less than logical")
            region = list(constraint.region)
            if region != sorted(set(region)) or max(region, default=0) >= self.qudits:
                raise ValueError(f"constraints[{number}].region must increase, below qudits")
        if len({(c.operator, c.index, c.region) for c in self.constraints}) < len(self.constraints):
            raise ValueError("constraints must not name an operator and a region twice")
        if not self.count_met(fixed) <= self.floor < len(self.constraints):
            raise ValueError(
                "floor must be less than the number of constraints, "
                "and at least the number met by filling the template with zeros"
            )

    @property
    def height(self) -> int:
        return self.logical + self.stabilizers

    @cached_property
    def queries(self) -> list[Query]:
        sizes = self.prime, self.logical, self.height, self.qudits
        return [as_query(constraint, *sizes) for constraint in self.constraints]

    def zero_fill(self) -> Matrix:
        return [[entry or 0 for entry in row] for row in self.template]

    def count_met(self, matrix: Matrix) -> int:
        """How many constraints a matrix meets, admissible or not."""
        hyperplanes = column_hyperplanes(self.prime, matrix)
        return sum(query.is_met(hyperplanes) for query in self.queries)

    def statement(self) -> str:
        return f"""\
In holography a bulk operator can be rebuilt from some regions of the boundary and not from \
others, as in a quantum error-correcting code. Design a small code with a prescribed pattern of \
this kind.

Let p = `prime` = {self.prime}, k = `logical` = {self.logical}, s = `stabilizers` = \
{self.stabilizers} and n = `qudits` = {self.qudits}. All arithmetic is modulo p, and all indices \
start at 0. An encoder is a matrix G with k + s rows and n columns: first k logical rows, then s \
stabilizer rows, and one column for each boundary qudit. It defines the CSS code that sends |x>, \
for x in F_p^k, to the equal superposition of |(x, y)G> over all y in F_p^s. X_i adds 1 to x_i, \
and Z_i multiplies |x> by exp(2 pi sqrt(-1) x_i / p). For a region R, which is a set of columns:
- Z_i is reconstructable on R when the unit column vector e_i, of length k + s, is a linear \
combination of the columns of G in R.
- X_i is reconstructable on R when, with the columns in R deleted, row i of G is a linear \
combination of the s stabilizer rows.
The zero vector always counts as a linear combination.

Certificate: `rows` is G, so {self.height} rows of {self.qudits} integers in 0..{self.prime - 1}. \
For the shape only, a 2 by 3 matrix is written {{"rows": [["1", "0", "1"], ["0", "1", "1"]]}}.

G is rejected, and scores 0, unless all of these hold:
1. It equals `template` wherever that is not null. The null cells are yours to choose.
2. It has at most `max_nonzero` = {self.max_nonzero} non-zero entries, the template's included.
3. It has rank k + s over F_p.

Each item of `constraints` names X_i or Z_i (`operator`, with i = `index`) and a `region`. It is \
met if that operator is reconstructable there when `reconstructable` is true, and is not when it \
is false. With c of the M = {len(self.constraints)} constraints met and f = `floor` = \
{self.floor}, the score is 1 if c = M, and otherwise (max(0, c - f) / (M - f))^2 / 2. A check \
lists the unmet constraints by their positions in `constraints`."""

    def is_quick(self, certificate: Certificate) -> bool:
        return (
            self.prime**self.height <= _QUICK_VECTORS
            and self.qudits <= _QUICK_QUDITS
            and len(self.constraints) <= _QUICK_CONSTRAINTS
        )

    def check_shape(self, certificate: Certificate) -> None:
        check_lengths(certificate.rows, [self.qudits] * self.height)
        for i, row in enumerate(certificate.rows):
            for j, entry in enumerate(row):
                if entry.q != 1 or not 0 <= int(entry.p) < self.prime:
                    as_integer(entry, f"row {i}, entry {j}", 0, self.prime - 1)

    def score(self, certificate: Certificate) -> Score:
        matrix = as_matrix(certificate.rows)
        hyperplanes = self.admit(matrix)
        unmet = [str(at) for at, query in enumerate(self.queries) if not query.is_met(hyperplanes)]
        total = len(self.constraints)
        met = total - len(unmet)
        message = f"{met} of {total} constraints are met; the floor is {self.floor}."
        if unmet:
            message += f" Unmet, counted from 0: {', '.join(unmet)}."
        return Score(credit_above_floor(met, self.floor, total), message)

    def admit(self, matrix: Matrix) -> list[int]:
        """The hyperplanes of the matrix's columns. Raises Flaw if it is not an allowed encoder."""
        for i, (row, pattern) in enumerate(zip(matrix, self.template, strict=True)):
            for j, fixed in enumerate(pattern):
                if fixed is not None and row[j] != fixed:
                    raise Flaw(f"row {i}, entry {j} differs from the template")
        if (used := count_nonzero(matrix)) > self.max_nonzero:
            raise Flaw(f"there are {used} non-zero entries, which is more than max_nonzero")
        hyperplanes = column_hyperplanes(self.prime, matrix)
        if not spans_space(hyperplanes):
            raise Flaw(f"the rows are linearly dependent modulo {self.prime}")
        return hyperplanes


def as_matrix(rows: Rows) -> Matrix:
    """Rows that are known to hold integers."""
    return [[int(entry.p) for entry in row] for row in rows]
