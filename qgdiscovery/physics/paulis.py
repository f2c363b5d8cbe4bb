"""Pauli operators without phases, as ints: base-4 digit q is I, X, Z or Y (0 to 3) on qubit q.

A product is an XOR, so Paulis are the vectors of `exact.binary_span`.
"""

from collections.abc import Iterable

_MAX_QUBITS = 128
_X_BITS = int("01" * _MAX_QUBITS, 2)


def from_text(text: str) -> int:
    return int(text[::-1], 4)


def digits(pauli: int, qubits: int) -> list[int]:
    return [pauli >> 2 * qubit & 3 for qubit in range(qubits)]


def to_text(pauli: int, qubits: int) -> str:
    return "".join(map(str, digits(pauli, qubits)))


def mask(qubits: Iterable[int]) -> int:
    """The bits that a Pauli on these distinct qubits may use."""
    return sum(3 << 2 * qubit for qubit in qubits)


def weight(pauli: int) -> int:
    return ((pauli | pauli >> 1) & _X_BITS).bit_count()


def syndrome(pauli: int, others: Iterable[int]) -> list[int]:
    """For each of `others`, 1 if the Pauli anticommutes with it and 0 if they commute."""
    swapped = (pauli & _X_BITS) << 1 | pauli >> 1 & _X_BITS
    return [(swapped & other).bit_count() & 1 for other in others]


def anticommute(first: int, second: int) -> bool:
    return syndrome(first, (second,)) == [1]
