"""A basis of the contact amplitudes that crossing symmetry allows a scalar effective theory."""

from functools import cached_property
from typing import Annotated

from flint import fmpq
from msgspec import Meta

from qgdiscovery.certificate import Certificate
from qgdiscovery.contract import BinaryProblem
from qgdiscovery.exact.bounds import check_small
from qgdiscovery.exact.numbers import height
from qgdiscovery.physics.amplitudes import MAX_DEGREE, AmplitudeSpace, Symmetry

_QUICK_BITS = 2_000

# Below 2, a space has only monomials in t, and unit vectors would be paid.
Power = Annotated[int, Meta(ge=2, le=MAX_DEGREE)]


class Parameters(BinaryProblem, frozen=True):
    total: fmpq
    symmetry: Symmetry
    degree: Power
    regge: Power | None = None

    def __post_init__(self) -> None:
        check_small("total", [self.total], 100)
        if self.total < 0:
            raise ValueError("total: a sum of squared masses cannot be negative")

    @cached_property
    def space(self) -> AmplitudeSpace:
        return AmplitudeSpace(self.total, self.symmetry, self.degree, self.regge)

    def statement(self) -> str:
        process = "four identical scalars" if self.symmetry == "stu" else "two scalars, AB -> AB"
        return f"""\
In an effective field theory, local interactions add polynomials in the Mandelstam variables \
s, t, u to the two-to-two amplitude, with two derivatives for each power. Crossing symmetry limits \
which polynomials can occur, and so does any bound on growth in s at fixed t (`regge`; null for \
none). This task concerns the scattering of {process}, where s + t + u is `total`, the sum of the \
four squared masses. Find a basis of the allowed amplitudes.

{self.space.describe()}

The certificate's `rows` are that basis and nothing else, in the shape \
{{"rows": [["5", "0", "0", "0", "-1/2", ...], ["0", "7", "1", ...], ...]}}."""

    def is_quick(self, certificate: Certificate) -> bool:
        return height(certificate.rows) <= _QUICK_BITS

    def check_shape(self, certificate: Certificate) -> None:
        self.space.check_shape(certificate.rows)

    def verify(self, certificate: Certificate) -> None:
        self.space.verify_basis(certificate.rows)
