from fractions import Fraction

from sympy import Matrix, Rational, sqrt

from tests.plain.real_numbers import encloses, read_rows
from tests.plain.spin_tensors import chi, commutator, dot, inner, moduli, raised, tuples

WIDTH = Rational(1, 10**6)


def score(parameters, certificate):
    check = {"similarity": similar, "spectrum": spectrum, "volumes": volumes}[parameters["kind"]]
    return Fraction(bool(check(operator(parameters["twice_spins"]), read_rows(certificate))))


def operator(spins):
    """K on the invariants, in an eigenbasis of J1.J2 by ascending eigenvalue."""
    states, above = tuples(spins), tuples(spins, 2)
    images = [raised(spins, {state: Rational(1)}) for state in states]
    raising = Matrix([[image.get(state, 0) for image in images] for state in above])
    kernel = raising.to_DM().to_field().nullspace().to_Matrix().tolist()
    basis = [dict(zip(states, row, strict=True)) for row in kernel]

    def products(left, right):
        return Matrix([[inner(spins, a, b) for b in right] for a in left])

    inverse = products(basis, basis).inv()
    pair = inverse * products(basis, [dot(spins, 0, 1, v) for v in basis])
    k = inverse * products(basis, [commutator(spins, 0, 1, 2, v) for v in basis])
    change, _ = pair.diagonalize(sort=True)
    return change.inv() * k * change


def similar(k, rows):
    d = k.rows
    if len(rows) != d + 1 or any(len(row) != d for row in rows):
        return False
    *a, g = rows
    return min(g) > 0 and all(
        (a[i][n] == 0) == (k[i, n] == 0)
        and a[i][n] * a[n][i] == -k[i, n] * k[n, i]
        and g[i] * a[i][n] == g[n] * a[n][i]
        for i in range(d)
        for n in range(d)
    )


def spectrum(k, rows):
    polynomial = chi(k)
    if len(rows) != k.rows + 1 or rows[0] != polynomial.all_coeffs()[::-1]:
        return False
    roots = polynomial.real_roots()
    return all(encloses(row, root, WIDTH) for row, root in zip(rows[1:], roots, strict=True))


def volumes(k, rows):
    values = moduli(chi(k))
    return len(rows) == len(values) and all(
        row[0] == count and encloses(row[1:], sqrt(2 * q) / 3, WIDTH)
        for row, (q, count) in zip(rows, values, strict=True)
    )
