"""Linear algebra over F_2. A vector is a non-negative int, and addition is XOR."""

from collections.abc import Iterable, Sequence


class Span:
    """A subspace, kept as a basis in which no two vectors have the same highest bit."""

    def __init__(self, vectors: Iterable[int] = ()) -> None:
        self._by_length: dict[int, int] = {}
        for vector in vectors:
            self.add(vector)

    def __len__(self) -> int:
        return len(self._by_length)

    def __contains__(self, vector: int) -> bool:
        return not self._reduce(vector)

    def add(self, vector: int) -> bool:
        """Include the vector, and say whether the subspace grew."""
        if rest := self._reduce(vector):
            self._by_length[rest.bit_length()] = rest
        return bool(rest)

    def basis(self) -> list[int]:
        return list(self._by_length.values())

    def least(self, vector: int) -> int:
        """The smallest member of the vector's coset, which depends on the subspace alone."""
        for length in sorted(self._by_length, reverse=True):
            vector = min(vector, vector ^ self._by_length[length])
        return vector

    def _reduce(self, vector: int) -> int:
        find = self._by_length.get
        while pivot := find(vector.bit_length()):
            vector ^= pivot
        return vector


def combine(vectors: Sequence[int], bits: Iterable[int]) -> int:
    """The sum of the vectors whose bit is 1."""
    total = 0
    for vector, bit in zip(vectors, bits, strict=True):
        if bit:
            total ^= vector
    return total


def kernel(vectors: Sequence[int], images: Iterable[int]) -> list[int]:
    """A basis of the kernel of the linear map that takes each of `vectors` to its image."""
    width = max(vectors, default=0).bit_length()
    graph = Span(image << width | vector for vector, image in zip(vectors, images, strict=True))
    return [vector for vector in graph.basis() if not vector >> width]
