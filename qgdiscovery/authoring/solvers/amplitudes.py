"""A basis of a space of amplitudes, as the null space of its conditions on the monomials."""

from qgdiscovery.authoring.solvers.symbolic import MANDELSTAM, S, T, relations, to_sympy
from qgdiscovery.exact import dense
from qgdiscovery.exact.numbers import ONE, ZERO, Rows
from qgdiscovery.physics.amplitudes import AmplitudeSpace
from qgdiscovery.tools import PROBES


def basis(space: AmplitudeSpace) -> Rows:
    powers = dense.exponents(space.degree)
    u = MANDELSTAM(to_sympy(space.total)) - S - T
    conditions = [[(S**i - u**i) * T**j for i, j in powers]]
    if space.symmetry == "stu":
        conditions.append([S**i * T**j - S**j * T**i for i, j in powers])
    if space.regge is not None:
        conditions.append([S**i * T**j * int(i > space.regge) for i, j in powers])
    return relations(*conditions)


def lazy_bases(space: AmplitudeSpace) -> dict[str, list[Rows]]:
    """Series of rows that take no solving, with each count of rows tried in turn."""
    powers = dense.exponents(space.degree)
    units = {mine: [ONE if other == mine else ZERO for other in powers] for mine in powers}
    series = {
        "unit_vectors": list(units.values()),
        "constants": [[n * entry for entry in units[0, 0]] for n in range(1, 25)],
        "powers_of_t": [row for (i, _), row in units.items() if i == 0],
    }
    return {
        name: [rows[:count] for count in range(1, min(len(rows), PROBES) + 1)]
        for name, rows in series.items()
    }
