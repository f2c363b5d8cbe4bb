"""The three milestones checked with Stim's Pauli strings and tableaux."""

from fractions import Fraction

import stim
from sympy import GF
from sympy.polys.matrices import DomainMatrix


def pauli(digits):
    return stim.PauliString("".join("IXZY"[int(digit)] for digit in digits))


def product(factors, bits):
    result = stim.PauliString(len(factors[0]))
    for factor, bit in zip(factors, bits, strict=True):
        if bit:
            result *= factor
    return result


class Code:
    def __init__(self, parameters):
        self.k = parameters["logical"]
        self.erased = parameters["erased"]
        self.stabilizers = [pauli(text) for text in parameters["stabilizers"]]
        encoder = stim.Tableau.from_stabilizers(self.stabilizers, allow_underconstrained=True)
        # This takes stabilizer i to Z on qubit i.
        self.decoder = encoder.inverse()

    def equivalent(self, first, second):
        xs, zs = self.decoder(first * second).to_numpy()
        return not xs.any() and not zs[len(self.stabilizers) :].any()

    def is_frame(self, frame):
        return all(f.commutes(s) for f in frame for s in self.stabilizers) and all(
            a.commutes(b) == (abs(i - j) != self.k)
            for i, a in enumerate(frame)
            for j, b in enumerate(frame)
        )

    def holds(self, claim, factors):
        side, bits, operator = claim
        on_side = all((qubit in self.erased) == side for qubit in operator.pauli_indices())
        return on_side and self.equivalent(operator, product(factors, bits))

    def are_bases(self, bases, frame):
        by_side = [[bits for side, bits, _ in bases if side == wanted] for wanted in (0, 1)]
        return all(self.holds(claim, frame) for claim in bases) and all(
            DomainMatrix.from_list(vectors, GF(2)).rank() == len(vectors)
            for vectors in by_side
            if vectors
        )

    def settles(self, claim, bases, target, max_weight):
        side, bits, operator = claim
        return (
            all(basis[0] == side for basis, bit in zip(bases, bits, strict=True) if bit)
            and self.holds(claim, [basis[2] for basis in bases])
            and operator.weight <= max_weight
            and (not operator.commutes(target) if side else self.equivalent(operator, target))
        )


def score(parameters, certificate):
    n, size, targets = parameters["qubits"], 2 * parameters["logical"], parameters["targets"]
    rows = [[Fraction(entry) for entry in row] for row in certificate["rows"]]
    lengths = [3] + [n] * size + [1 + size + n] * (size + len(targets))
    if [len(row) for row in rows] != lengths or rows[0] != [size, size, len(targets)]:
        return Fraction(0)
    for row in rows[1:]:
        if any(x not in (0, 1) for x in row[:-n]) or any(x not in (0, 1, 2, 3) for x in row[-n:]):
            return Fraction(0)
    frame = [pauli(row) for row in rows[1 : 1 + size]]
    claims = [(row[0], [int(x) for x in row[1:-n]], pauli(row[-n:])) for row in rows[1 + size :]]
    bases, verdicts = claims[:size], claims[size:]
    code = Code(parameters)
    return Fraction(
        code.is_frame(frame)
        and code.are_bases(bases, frame)
        and all(
            code.settles(claim, bases, pauli(target), parameters["max_weight"])
            for claim, target in zip(verdicts, targets, strict=True)
        )
    )
