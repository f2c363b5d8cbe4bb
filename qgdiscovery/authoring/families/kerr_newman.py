"""The three Kerr-Newman tasks, solved from M, J and sigma alone."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from random import Random
from typing import Any

from flint import fmpq
from sympy import QQ, field
from sympy.polys.matrices import DomainMatrix

from qgdiscovery.authoring.contract import Author, WorkbenchTask
from qgdiscovery.authoring.solvers.rounding import MP, enclose, to_rational, to_real
from qgdiscovery.authoring.solvers.symbolic import relations, to_row
from qgdiscovery.certificate import Certificate
from qgdiscovery.exact import dense
from qgdiscovery.exact.numbers import ONE, ZERO, Row, Rows
from qgdiscovery.families.kerr_newman import (
    CONJUGATES,
    Davies,
    FirstLaw,
    Parameters,
    Response,
    Responses,
)

_FIELD = field("r,a,Q", QQ)[0]
_HEAT_CAPACITY = Response("sigma", "tau", ("J", "Q"), times="tau")


class KerrNewmanAuthor(Author[Parameters]):
    def workbench(self) -> Sequence[WorkbenchTask[Parameters]]:
        responses = (
            _HEAT_CAPACITY,
            Response("sigma", "tau", ("Omega", "Phi"), times="tau"),
            Response("J", "Omega", ("tau", "Q")),
            Response("Q", "Phi", ("tau", "J")),
        )
        return (
            WorkbenchTask("kn_first_law", "train", FirstLaw()),
            WorkbenchTask("kn_response", "validation", Responses(responses)),
            WorkbenchTask(
                "kn_davies", "test", Davies((ZERO, fmpq(1, 3), fmpq(1, 2)), fmpq(1, 10**6))
            ),
        )

    def solve(self, problem: Parameters) -> Certificate:
        if isinstance(problem, FirstLaw):
            rows = [*_term_rows(_state()[name] for name in CONJUGATES), _smarr()]
        elif isinstance(problem, Responses):
            rows = _term_rows(map(_response, problem.responses))
        else:
            curve = _davies_curve()
            rows = [curve, *(enclose(_point(curve, y), problem.width) for y in problem.y_values)]
        return Certificate(rows=rows)

    def shortcuts(self, problem: Parameters, rng: Random) -> Mapping[str, Iterable[Certificate]]:
        if isinstance(problem, Davies):
            wide = [[ZERO, ONE]] * len(problem.y_values)
            return {
                "zero_curve": [Certificate(rows=[[ZERO] * 6, *wide])],
                "wide_enclosures": [Certificate(rows=[_davies_curve(), *wide])],
            }
        # Zero over zero would pass a cross-multiplication, however it is spelled.
        spellings = ([ZERO] * 4, [ONE, ZERO, ZERO, ZERO, -ONE, ZERO, ZERO, ZERO])
        if isinstance(problem, FirstLaw):
            attempts = [[zero] * 6 + [_smarr()] for zero in spellings]
        else:
            attempts = [[zero] * 2 * len(problem.responses) for zero in spellings]
        return {"zero_over_zero": [Certificate(rows=rows) for rows in attempts]}


@cache
def _state() -> dict[str, Any]:
    r, a, q = _FIELD.gens
    mass = (r**2 + a**2 + q**2) / (2 * r)
    state = {"M": mass, "J": a * mass, "Q": q, "sigma": r**2 + a**2}
    potentials = _expand(mass, [state[name] for name in CONJUGATES.values()])
    return state | dict(zip(CONJUGATES, potentials, strict=True))


def _expand(function: Any, coordinates: Sequence[Any]) -> list[Any]:
    """The coefficients of d(function) in the differentials of three coordinates."""
    gradients = [[f.diff(x) for f in (*coordinates, function)] for x in _FIELD.gens]
    reduced, _ = DomainMatrix(gradients, (3, 4), _FIELD.to_domain()).rref(method="GJ")
    return [row[-1] for row in reduced.to_list()]


@cache
def _response(response: Response) -> Any:
    state = _state()
    slope, *_ = _expand(state[response.of], [state[x] for x in (response.by, *response.fixed)])
    return slope * state[response.times] if response.times else slope


def _term_rows(functions: Iterable[Any]) -> Rows:
    return [
        to_row(entry for powers, value in part.terms() for entry in (value, *powers))
        for function in functions
        for part in (function.numer, function.denom)
    ]


def _numerators(functions: Sequence[Any]) -> list[Any]:
    """The numerators over a common denominator."""
    common = reduce(lambda a, b: a.lcm(b), (function.denom for function in functions))
    return [function.numer * common.exquo(function.denom) for function in functions]


def _smarr() -> Row:
    state = _state()
    terms = [state[left] * state[right] for left, right in CONJUGATES.items()]
    [[*weights, last]] = relations(_numerators([*terms, state["M"]]))
    return [-weight / last for weight in weights]


def _davies_curve() -> Row:
    """The one quadratic in x and y that the heat capacity's denominator divides."""
    state, pole = _state(), _response(_HEAT_CAPACITY).denom
    x, y = (state["J"] / state["M"] ** 2) ** 2, (state["Q"] / state["M"]) ** 2
    monomials = _numerators([x**i * y**j for i, j in dense.exponents(2)])
    [curve] = relations([monomial % pole for monomial in monomials])
    return curve


def _point(curve: Row, y: fmpq) -> fmpq:
    """Nearly the x of the curve at this y."""
    terms = list(zip(curve, dense.exponents(2), strict=True))
    section = [sum(to_real(c * y**j) for c, (i, j) in terms if i == n) for n in (2, 1, 0)]
    return to_rational(max(MP.polyroots(section)))


AUTHOR = KerrNewmanAuthor()
