"""The tetrahedron tasks, solved from explicit intertwiners and the commutator itself."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import prod
from random import Random

from flint import fmpq, fmpq_mat

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.intertwiners import Tensors, coordinates, eigenvalues, moduli
from qgdiscovery.authoring.solvers.rounding import MP, enclose, to_rational, to_real
from qgdiscovery.certificate import Certificate
from qgdiscovery.exact.numbers import ONE, ZERO, Rows
from qgdiscovery.families.tetrahedron import WIDTH, Parameters, Similarity, Spectrum, Volumes
from qgdiscovery.physics.spins import Legs
from qgdiscovery.physics.volume import chi_from_matrix, tetrahedron_chi


class TetrahedronAuthor(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        return (
            WorkbenchTask("tetra_similarity", "train", Similarity((4, 5, 5, 6))),
            WorkbenchTask("tetra_spectrum", "train", Spectrum((4, 5, 6, 7))),
            WorkbenchTask("tetra_volumes", "test", Volumes((6, 6, 7, 7))),
        )

    def solve(self, problem: Parameters) -> Certificate:
        matrix = _commutator(Legs(problem.twice_spins))
        if isinstance(problem, Similarity):
            return Certificate(rows=_rational_form(matrix))
        chi = chi_from_matrix(matrix)
        if isinstance(problem, Spectrum):
            enclosures = [enclose(q, WIDTH) for q, _ in eigenvalues(chi)]
            return Certificate(rows=[chi.coeffs(), *enclosures])
        volumes = [(to_rational(MP.sqrt(2 * to_real(q)) / 3), count) for q, count in moduli(chi)]
        return Certificate(rows=[[fmpq(count), *enclose(v, WIDTH)] for v, count in volumes])

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        rows, size = self.solve(problem).rows, problem.dimension
        if isinstance(problem, Similarity):
            path = [[fmpq(int(abs(i - n) == 1)) for n in range(size)] for i in range(size)]
            return {"unit couplings": [Certificate(rows=[*path, [ONE] * size])]}
        head = rows[:1] if isinstance(problem, Spectrum) else []
        body = rows[len(head) :]
        wide = [[*row[:-2], fmpq(-1000), fmpq(1000)] for row in body]
        return {
            "wide enclosures": [Certificate(rows=head + wide)],
            "one valid row repeated": [Certificate(rows=head + [row] * len(body)) for row in body],
        }

    def identity(self, problem: Parameters) -> Hashable:
        if isinstance(problem, Similarity):
            return repr(problem)
        return type(problem).__name__, str(tetrahedron_chi(problem.twice_spins))


def _commutator(legs: Legs) -> fmpq_mat:
    """K in an eigenbasis of (J1 + J2)^2."""
    tensors = Tensors(legs)
    basis, dot = tensors.invariants(), tensors.dot
    images = [dot(0, 1, dot(1, 2, v)) - dot(1, 2, dot(0, 1, v)) for v in basis]
    return coordinates(legs, list(map(tensors.row, images)), list(map(tensors.row, basis)))


def _rational_form(matrix: fmpq_mat) -> Rows:
    """A and g. A square-free g keeps the entries short, where a product of couplings would grow."""
    size = matrix.nrows()
    rows, metric = [[ZERO] * size for _ in range(size)], [ONE]
    for i in range(size - 1):
        coupling = -matrix[i, i + 1] * matrix[i + 1, i]
        product = coupling * metric[i]
        primes = (product.p * product.q).factor()
        metric.append(fmpq(prod(int(prime) for prime, power in primes if power % 2)))
        rows[i][i + 1] = (coupling * metric[i + 1] / metric[i]).sqrt()
        rows[i + 1][i] = coupling / rows[i][i + 1]
    return [*rows, metric]


AUTHOR = TetrahedronAuthor()
