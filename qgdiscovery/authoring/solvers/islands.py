"""Island saddles by high-precision numerics, which share nothing with the verifiers."""

from functools import lru_cache

from flint import fmpq

from qgdiscovery.authoring.solvers.rounding import MP, Real, to_real


def cold_saddle(k: Real, b: Real) -> tuple[Real, Real]:
    """a* and z*."""
    a = (b + k + MP.sqrt((b + k) ** 2 + 4 * k * b)) / 2
    return a, k / a + 2 * MP.log(a + b) - MP.log(a)


def thermal_entropy(x: Real, k: fmpq, bath: fmpq) -> Real:
    """h, in its hyperbolic form."""
    u, v = MP.log(x), MP.log(to_real(bath))
    return to_real(k) * MP.coth(u) + MP.log(2 * MP.sinh((u + v) / 2) ** 2 / MP.sinh(u))


@lru_cache(maxsize=64)
def thermal_saddle(k: fmpq, bath: fmpq) -> tuple[Real, Real]:
    """x* and h*."""
    scale, b = to_real(k), to_real(bath)

    def cleared_derivative(x: Real) -> Real:
        excess = x * x - 1
        return b * excess**2 - (2 * scale + excess) * x * (b * x - 1)

    # The function is convex to the right of x*, so secants from there cannot overshoot.
    start = b * (1 + 2 * scale) + 1
    x = MP.findroot(cleared_derivative, (start + 1, start), maxsteps=100)
    return x, thermal_entropy(x, k, bath)


def position_guesses(k: fmpq, bath: fmpq) -> dict[str, fmpq]:
    """Closed forms near x*, from its expansion for a distant bath."""
    leading = bath * (1 + 2 * k)
    return {"leading": leading, "corrected": leading - (2 * k - 1) / leading - bath / leading**2}
