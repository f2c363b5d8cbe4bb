"""Decide which logical operators of a stabilizer code survive an erasure, with light witnesses."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, NamedTuple

from flint import fmpq_poly
from msgspec import Meta

from qgdiscovery.certificate import WIDE_LIMITS, Certificate
from qgdiscovery.contract import StagedProblem, check_lengths
from qgdiscovery.errors import Flaw
from qgdiscovery.exact.binary_span import Span, combine
from qgdiscovery.exact.numbers import Row, Rows, as_integer
from qgdiscovery.physics import paulis

KEPT, ERASED = 0, 1
_QUICK_QUBITS = 24

_PauliText = Annotated[str, Meta(pattern=r"\A[0-3]+\Z")]


class _Claim(NamedTuple):
    """A row of milestone 2 or 3."""

    side: int
    bits: list[int]
    pauli: int


class Parameters(StagedProblem, frozen=True):
    qubits: Annotated[int, Meta(ge=2, le=120)]
    logical: Annotated[int, Meta(ge=1)]
    stabilizers: Annotated[list[_PauliText], Meta(min_length=1)]
    erased: Annotated[list[Annotated[int, Meta(ge=0)]], Meta(min_length=1)]
    targets: Annotated[list[_PauliText], Meta(min_length=1)]
    max_weight: Annotated[int, Meta(ge=1)]

    def __post_init__(self) -> None:
        n, k, erased = self.qubits, self.logical, self.erased
        if len(self.stabilizers) != n - k:
            raise ValueError("stabilizers must have qubits - logical items")
        if len(self.targets) >= 2 * k:
            raise ValueError("targets must be fewer than 2 * logical, or they could be a frame")
        if 1 + 4 * k + len(self.targets) > WIDE_LIMITS.rows or 1 + 2 * k + n > WIDE_LIMITS.entries:
            raise ValueError("logical is too large: a certificate would not fit the limits")
        if erased != sorted(set(erased)) or erased[-1] >= n or len(erased) == n:
            raise ValueError("erased must increase, stay below qubits, and leave a qubit kept")
        for name, texts in ("stabilizers", self.stabilizers), ("targets", self.targets):
            if any(len(text) != n for text in texts):
                raise ValueError(f"each item of {name} must have one digit for each qubit")
        if len(self.group) != n - k:
            raise ValueError("stabilizers must be independent")
        for index, generator in enumerate(self.generators):
            if any(paulis.syndrome(generator, self.generators[:index])):
                raise ValueError(f"stabilizers[{index}] must commute with the others")
        for index, target in enumerate(self.target_paulis):
            if any(paulis.syndrome(target, self.generators)) or target in self.group:
                raise ValueError(f"targets[{index}] must be logical, and not a stabilizer")

    @cached_property
    def generators(self) -> list[int]:
        return [paulis.from_text(text) for text in self.stabilizers]

    @cached_property
    def group(self) -> Span:
        return Span(self.generators)

    @cached_property
    def target_paulis(self) -> list[int]:
        return [paulis.from_text(text) for text in self.targets]

    @cached_property
    def side_masks(self) -> tuple[int, int]:
        erased = paulis.mask(self.erased)
        return (4**self.qubits - 1) ^ erased, erased

    def statement(self) -> str:
        n, k, count = self.qubits, self.logical, len(self.targets)
        return f"""\
Holography stores the bulk in the boundary as an error-correcting code does. When part of the \
boundary is lost, a bulk operator either can still be rebuilt on the rest, or is obstructed by \
an operator on the lost part that fails to commute with it. Settle this for some operators of a \
stabilizer code, with witnesses that act on few qubits.

The code has n = `qubits` = {n} physical and k = `logical` = {k} logical qubits. All indices \
start at 0. A Pauli is n digits, for qubit 0 first: 0 = I, 1 = X, 2 = Z, 3 = Y. Phases are \
ignored, so a product of Paulis is the XOR of their digits, place by place, and the empty product \
is all zeros. Two Paulis anticommute if the number of places where their digits are non-zero and \
different is odd; otherwise they commute. The weight of a Pauli is its number of non-zero digits.
`stabilizers` lists n - k independent, commuting Paulis. A Pauli is logical if it commutes with \
all of them. P ~ Q means that PQ is a product of stabilizers. `targets` lists {count} logical \
Paulis. Side 1 is the set of qubits in `erased`, and side 0 is all the others. A Pauli is on a \
side if its digit is 0 at every qubit of the other side.

Every entry of a row is a single digit.

Milestone 1, a frame: {2 * k} rows of {n} digits, the logical Paulis F_0 to F_{2 * k - 1}. F_i \
and F_j must anticommute if |i - j| = {k}, and commute otherwise.

Milestone 2, the logical operators of each side: {2 * k} rows, in any order, of {1 + 2 * k + n} \
entries: [side (0 or 1), {2 * k} bits, {n} digits of a Pauli]. The Pauli must be on that side, \
and ~ the product of those F_i of your frame for which bit i is 1. Among the rows that have the \
same side, the bit vectors must be linearly independent modulo 2. How many rows each side gets \
is for you to find.

Milestone 3, the verdicts: {count} rows, one for each target in order, laid out as in milestone \
2. Now bit i selects row i of your milestone 2, and every selected row must have the side that \
you state. The Pauli must have weight at most `max_weight` = {self.max_weight}, be on that side, \
and be ~ the product of the Paulis of the selected rows. With side 0 it is a reconstruction, and \
must be ~ the target. With side 1 it is an obstruction, and must anticommute with the target. \
For each target only one of the two sides can work.

For the shape only: if n were 3 and k were 1, the Pauli X I Y would be the milestone 1 row \
["1", "0", "3"]. With side 0 and bits 0, 1 it would be the milestone 2 or 3 row \
["0", "0", "1", "1", "0", "3"]."""

    def is_quick(self, certificate: Certificate) -> bool:
        return self.qubits <= _QUICK_QUBITS and self.logical <= _QUICK_QUBITS // 4

    def check_shape(self, step: int, rows: Rows) -> None:
        count = len(self.targets) if step == 3 else 2 * self.logical
        flags = 0 if step == 1 else 1 + 2 * self.logical
        check_lengths(rows, [flags + self.qubits] * count)
        for index, row in enumerate(rows):
            if not (_are_digits(row[:flags], 1) and _are_digits(row[flags:], 2)):
                for place, entry in enumerate(row):
                    as_integer(entry, f"row {index}, entry {place}", 0, 1 if place < flags else 3)

    def verify(self, step: int, rows: Rows, earlier: Sequence[Rows]) -> None:
        if step == 1:
            self._verify_frame(list(map(_pack, rows)))
        elif step == 2:
            self._verify_bases(self._claims(rows), list(map(_pack, earlier[0])))
        else:
            self._verify_verdicts(self._claims(rows), self._claims(earlier[1]))

    def _claims(self, rows: Rows) -> list[_Claim]:
        flags = 1 + 2 * self.logical
        claims = []
        for packed in map(_pack, rows):
            side, *bits = paulis.digits(packed, flags)
            claims.append(_Claim(side, bits, packed >> 2 * flags))
        return claims

    def _verify_frame(self, frame: list[int]) -> None:
        for i, pauli in enumerate(frame):
            if any(paulis.syndrome(pauli, self.generators)):
                raise Flaw(f"row {i} is not logical: it anticommutes with a stabilizer")
            for j, odd in enumerate(paulis.syndrome(pauli, frame[:i])):
                if odd != (i - j == self.logical):
                    raise Flaw(f"rows {j} and {i} must {'commute' if odd else 'anticommute'}")

    def _verify_bases(self, claims: list[_Claim], frame: list[int]) -> None:
        """The two sides' dimensions sum to 2k (the cleaning lemma), so 2k rows leave none out."""
        spans = Span(), Span()
        for index, claim in enumerate(claims):
            self._verify_claim(index, claim, frame)
            # A frame is independent, so products of it are independent just when their bits are.
            if not spans[claim.side].add(combine(frame, claim.bits)):
                raise Flaw(f"row {index}: its bits are zero or a sum of earlier ones of its side")

    def _verify_verdicts(self, claims: list[_Claim], bases: list[_Claim]) -> None:
        for index, (claim, target) in enumerate(zip(claims, self.target_paulis, strict=True)):
            if (weight := paulis.weight(claim.pauli)) > self.max_weight:
                raise Flaw(f"row {index}: its Pauli has weight {weight}, more than max_weight")
            if any(bit and b.side != claim.side for bit, b in zip(claim.bits, bases, strict=True)):
                raise Flaw(f"row {index}: its bits select a milestone 2 row of the other side")
            self._verify_claim(index, claim, [basis.pauli for basis in bases])
            if claim.side == KEPT and claim.pauli ^ target not in self.group:
                raise Flaw(f"row {index}: its Pauli is not equivalent to its target")
            if claim.side == ERASED and not paulis.anticommute(claim.pauli, target):
                raise Flaw(f"row {index}: its Pauli commutes with its target")

    def _verify_claim(self, index: int, claim: _Claim, factors: list[int]) -> None:
        if claim.pauli & ~self.side_masks[claim.side]:
            raise Flaw(f"row {index}: its Pauli acts on a qubit off the stated side")
        if claim.pauli ^ combine(factors, claim.bits) not in self.group:
            raise Flaw(f"row {index}: its Pauli is not equivalent to the product its bits select")


# Reading a row as a polynomial lets FLINT go through its entries, several times quicker than a
# Python loop. A certificate has thousands.
def _are_digits(row: Row, bits: int) -> bool:
    """Whether every entry is an integer in 0..2^bits - 1."""
    polynomial = fmpq_poly(row)
    # The signed height is negative if any coefficient is.
    return polynomial.denom() == 1 and 0 <= polynomial.numer().height_bits(signed=True) <= bits


def _pack(row: Row) -> int:
    """The integer whose base-4 digits, lowest first, are the row."""
    return int(fmpq_poly(row).numer()(4))
