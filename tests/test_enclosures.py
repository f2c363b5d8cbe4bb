import pytest
from flint import fmpq

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.enclosures import check_widths, describe

WIDTH = fmpq(1, 1000)
HAIR = fmpq(1, 10**30)


@pytest.mark.parametrize(
    ("width", "message"), [(-HAIR, "row 7: hi is less"), (WIDTH + HAIR, "row 7: the width")]
)
def test_a_point_and_the_full_width_pass_but_nothing_beyond(width, message):
    lo = fmpq(-5, 3)
    with pytest.raises(Flaw, match=message):
        check_widths([(5, lo, lo), (6, lo, lo + WIDTH), (7, lo, lo + width)], WIDTH)


def test_the_rule_states_the_width():
    assert "hi - lo <= 1/1000." in describe(WIDTH)
