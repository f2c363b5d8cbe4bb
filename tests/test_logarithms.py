import pytest
from flint import arb, ctx, fmpq

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.logarithms import LogSum
from tests.families.checked import around, known, misses
from tests.support import rational


def log_two(terms):
    """Rationals either side of log 2, from the series of 2 atanh(1/3)."""
    below = 2 * sum(fmpq(1, (2 * n + 1) * 3 ** (2 * n + 1)) for n in range(terms))
    return below, below + fmpq(1, 9**terms)


def test_known_logarithms():
    for argument, digits in known("log").items():
        number = LogSum(argument=rational(argument))
        assert number.lies_in(*around(rational(digits)))
        assert not any(number.lies_in(*miss) for miss in misses(rational(digits)))


@pytest.mark.parametrize("terms", [5, 100, 1000])
def test_the_precision_rises_until_the_comparison_is_decided_and_is_then_restored(terms):
    before = ctx.prec
    below, above = log_two(terms)
    number = LogSum(argument=fmpq(2))
    assert (number.compare(below), number.compare(above)) == (1, -1)
    assert ctx.prec == before


def test_a_comparison_that_stays_open_is_never_guessed():
    with pytest.raises(Flaw, match="unresolved"):
        LogSum(argument=fmpq(2)).compare(log_two(1500)[0])


def test_logarithms_that_cancel_leave_an_exact_rational():
    number = LogSum(fmpq(1, 3), fmpq(2)) * 2 - LogSum(fmpq(1, 3), fmpq(4))
    assert [number.compare(fmpq(n, 3)) for n in (0, 1, 2)] == [1, 0, -1]
    assert number.lies_in(fmpq(1, 3), fmpq(1, 3))


def test_only_closed_forms_are_proved_equal():
    number = LogSum(fmpq(1), fmpq(2))
    ball = LogSum(others=((1, arb.pi),))
    assert number.provably_equals(LogSum(fmpq(1), fmpq(2)))
    for other in (LogSum(fmpq(2), fmpq(2)), LogSum(fmpq(1), fmpq(3)), number + ball):
        assert not number.provably_equals(other)
        assert not other.provably_equals(number)
    assert (ball * -2).lies_in(rational("-6.2832"), rational("-6.2831"))
