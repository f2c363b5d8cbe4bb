"""Prove a holographic entropy inequality by a contraction map, or refute it by a graph."""

from functools import cached_property
from operator import xor
from typing import Annotated

from msgspec import Meta

from qgdiscovery.certificate import (
    FILE_BYTES,
    MAX_BULK_VERTICES,
    MAX_IMAGE_LENGTH,
    MAX_MAPPING_ENTRIES,
    MAX_PARTIES,
    Certificate,
)
from qgdiscovery.contract import BinaryProblem
from qgdiscovery.errors import Flaw, quote
from qgdiscovery.physics.graphs import check_vertices, describe_model, is_small, read_graph
from qgdiscovery.physics.regions import LETTERS, regions

MAX_LEFT_TERMS = 15

_QUICK_MAPPING_ENTRIES = 512

Coefficient = Annotated[int, Meta(ge=1, le=MAX_IMAGE_LENGTH)]


class Inequality(BinaryProblem, frozen=True):
    """The claim that sum(lhs) >= sum(rhs) on every graph. The order of the terms matters."""

    uses = ("mapping", "edges", "bulk_vertices")
    probes = ("evaluate_graph", "check_contraction")

    parties: Annotated[int, Meta(ge=1, le=MAX_PARTIES)]
    lhs: Annotated[dict[str, Coefficient], Meta(min_length=1, max_length=MAX_LEFT_TERMS)]
    rhs: Annotated[dict[str, Coefficient], Meta(min_length=1)]
    max_bulk_vertices: Annotated[int, Meta(ge=0, le=MAX_BULK_VERTICES)] = 8

    def __post_init__(self) -> None:
        for field, terms in ("lhs", self.lhs), ("rhs", self.rhs):
            for name in terms:
                if name not in regions(self.parties):
                    raise ValueError(
                        f"{field}: {quote(name)} is not a region; write distinct letters of "
                        f"{LETTERS[: self.parties]} in alphabetical order"
                    )
        if self.image_length > MAX_IMAGE_LENGTH:
            raise ValueError(f"rhs: the coefficients add up to more than {MAX_IMAGE_LENGTH}")

    @property
    def image_length(self) -> int:
        return sum(self.rhs.values())

    @cached_property
    def boundary(self) -> list[tuple[int, str]]:
        """For each party and then the purifier: its point, and the image that it must have."""
        return [
            (
                sum((letter in name) << bit for bit, name in enumerate(self.lhs)),
                "".join("01"[letter in name] * count for name, count in self.rhs.items()),
            )
            for letter in LETTERS[: self.parties] + "O"
        ]

    @cached_property
    def _signed_terms(self) -> list[tuple[int, int]]:
        masks = regions(self.parties)
        left = [(masks[name], count) for name, count in self.lhs.items()]
        return left + [(masks[name], -count) for name, count in self.rhs.items()]

    def slack(self, cuts: list[int]) -> int:
        """The left side minus the right, for entropies indexed by region mask."""
        return sum([cuts[mask] * count for mask, count in self._signed_terms])

    def check_shape(self, certificate: Certificate) -> None:
        if not certificate.mapping:
            check_vertices(self.parties, certificate)
            return
        if certificate.edges or certificate.bulk_vertices:
            raise Flaw("give a mapping or a graph, not both")
        entries, length = 1 << len(self.lhs), self.image_length
        if len(certificate.mapping) != entries:
            raise Flaw(f"mapping has {len(certificate.mapping)} entries; it must have {entries}")
        for index, image in enumerate(certificate.mapping):
            if len(image) != length:
                raise Flaw(
                    f"mapping entry {index} has {len(image)} characters; it must have {length}"
                )

    def verify(self, certificate: Certificate) -> None:
        if certificate.mapping:
            self._check_boundary(certificate.mapping)
            self._check_neighbours(certificate.mapping)
            return
        graph = read_graph(self.parties, certificate, self.max_bulk_vertices)
        if self.slack(graph.cuts()) >= 0:
            raise Flaw("the graph is no counterexample: its left side is not less than its right")

    def _check_boundary(self, mapping: list[str]) -> None:
        for vertex, (point, image) in enumerate(self.boundary):
            if mapping[point] != image:
                owner = f"party {LETTERS[vertex]}" if vertex < self.parties else "the purifier"
                raise Flaw(f"mapping entry {point} breaks the boundary condition of {owner}")

    def _check_neighbours(self, mapping: list[str]) -> None:
        images = [int(image, 2) for image in mapping]
        for bit, (name, allowed) in enumerate(self.lhs.items()):
            # Evens before odds rotates the index bits, so the bit in hand is always the lowest.
            evens, odds = images[::2], images[1::2]
            if max(map(int.bit_count, map(xor, evens, odds))) > allowed:
                point = next(
                    x
                    for x, image in enumerate(mapping)
                    if (int(image, 2) ^ int(mapping[x ^ 1 << bit], 2)).bit_count() > allowed
                )
                raise Flaw(
                    f"mapping entries {point} and {point ^ 1 << bit}, neighbours across bit {bit} "
                    f"({name}), differ in more than {allowed} of their characters"
                )
            images = evens + odds

    def evaluate(self, certificate: Certificate) -> str:
        graph = read_graph(self.parties, certificate, self.max_bulk_vertices)
        cuts = graph.cuts()
        slack = self.slack(cuts)
        return (
            f"{graph.write_entropies(cuts)}\nSlack (left minus right): {graph.write(slack)}. "
            f"This graph {'violates' if slack < 0 else 'satisfies'} the inequality."
        )

    def is_quick(self, certificate: Certificate) -> bool:
        if certificate.mapping:
            return len(certificate.mapping) <= _QUICK_MAPPING_ENTRIES
        return is_small(self.parties, certificate)

    def statement(self) -> str:
        return f"""\
{describe_model(self.parties)}

Task. Prove or refute the claim that every graph satisfies
  {_write_sum(self.lhs)} >= {_write_sum(self.rhs)}
The two sides are `lhs` and `rhs` in the parameters. Submit either a proof or a counterexample, \
never both. A claim that has neither within the limits below stays unresolved.

A counterexample is a graph with at most {self.max_bulk_vertices} bulk vertices on which the left \
side is strictly less than the right. Equality is not enough.

{self._describe_proof()}"""

    def _describe_proof(self) -> str:
        entries, length = 1 << len(self.lhs), self.image_length
        if entries > MAX_MAPPING_ENTRIES:
            return (
                f"A proof would be a contraction map, `mapping`, with 2^{len(self.lhs)} entries. "
                f"That is over the limit of {MAX_MAPPING_ENTRIES:,}, so no proof can be submitted "
                "here, and only a counterexample can be paid. This follows from the size of the "
                "claim alone: it may still be true, and then the task has no solution."
            )
        # Compact JSON spends three bytes around each string, and thirteen around the list.
        fits = entries * (length + 3) + 13 <= FILE_BYTES
        note = "" if fits else "\nA mapping of this size does not fit in a file; submit it inline."
        return f"""\
A proof is a contraction map, `mapping`: a list of exactly {entries} strings, each of {length} \
characters 0 or 1. Entry x, counted from 0, is the image of the point x. Bit l of x, which is \
(x >> l) & 1, belongs to left term l, counted from 0 in the order written above. The characters of \
a string, from left to right, belong to the right terms in the order written; a term with \
coefficient c has c consecutive characters. The map is accepted if both conditions hold:
1. Boundary. For each party, take the x whose bit l is 1 exactly when left term l contains the \
party. Entry x has a 1 at exactly the characters whose right term contains the party. For the \
purifier, which is in no term, entry 0 is all zeros.
2. Contraction. For every x and l, the entries x and x XOR 2^l differ in at most as many \
characters as the coefficient of left term l.
The shape for two left terms and three characters, not an answer:
{{"mapping": ["000", "011", "101", "010"]}}{note}"""


def _write_sum(terms: dict[str, int]) -> str:
    return " + ".join(f"{count} S({name})".removeprefix("1 ") for name, count in terms.items())


Parameters = Inequality
