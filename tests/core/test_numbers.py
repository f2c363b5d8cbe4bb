from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from qgdiscovery.errors import Flaw
from qgdiscovery.exact.numbers import brief, decimal, height, parse_integer, parse_number
from tests.support import rational

SPACES = st.text(" \t\n\r\u00a0\u2003\u202f\u3000", max_size=3)


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (" \u22121 / 3 ", "-1/3"),
        ("+2", "2"),
        ("2/4", "1/2"),
        ("0.25", "1/4"),
        ("-.5", "-1/2"),
        ("10.", "10"),
        ("100.00", "100"),
        (".0", "0"),
        ("-0", "0"),
        ("0/7", "0"),
        (7, "7"),
        (-999_999_999, "-999999999"),
        ("0" * 5000 + "3/" + "0" * 5000 + "4", "3/4"),
        ("0.5" + "0" * 5000, "1/2"),
        ("999999999/999999998", "999999999/999999998"),
        ("0.00000001", "1/100000000"),
        (".1234567", "1234567/10000000"),
    ],
)
def test_other_spellings_mean_the_clean_form(written, clean):
    assert str(parse_number(written, 9)) == clean


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("1e999999999", "exponent"),
        ("1.5E-3", "exponent"),
        ("1/0", "zero denominator"),
        ("0/000", "zero denominator"),
        *((text, "not a plain number") for text in ("nan", "1_000", "2**9**9", "", " ", ".", "-")),
        *((text, "not a plain number") for text in ("/3", "1/-3", "1/2/3", "1.5/2", "1 2", "1,5")),
        *((text, "not a plain number") for text in ("\u0663", "\uff11", "\u00b2", "1\0", "\ud800")),
        (True, "boolean"),
        (0.1, "float"),
        (2.0, "float"),
        (float("nan"), "float"),
        (None, "null"),
        (["1"], "list"),
        ("1000000000", "9 digits"),
        ("1/1000000000", "9 digits"),
        ("2000000000/2000000000", "9 digits"),
        ("0.000000001", "9 digits"),
        (10**9, "9 digits"),
        (-(10**9), "9 digits"),
        pytest.param(10**5000, "9 digits", id="huge integer"),
        pytest.param("9" * 10**6, "9 digits", id="huge string"),
        pytest.param(" " * 10**6 + "x", "not a plain number", id="long blank"),
    ],
)
def test_anything_else_is_refused_with_its_cause(written, cause):
    with pytest.raises(Flaw, match=cause) as caught:
        parse_number(written, 9)
    assert str(caught.value).isascii()
    assert len(str(caught.value)) < 200


@given(
    st.integers(-(10**40) + 1, 10**40 - 1),
    st.integers(1, 10**40 - 1),
    st.lists(SPACES, min_size=4, max_size=4),
)
def test_fractions_agree_with_python(top, bottom, spaces):
    text = f"{spaces[0]}{top:+}{spaces[1]}/{spaces[2]}{bottom}{spaces[3]}"
    assert str(parse_number(text, 40)) == str(Fraction(top, bottom))


@given(st.decimals(-(10**15), 10**15, places=20))
def test_decimals_agree_with_python(value):
    assert str(parse_number(f"{value:f}", 40)) == str(Fraction(value))


def test_integers_may_be_strings_but_must_be_whole_and_in_range():
    assert [parse_integer(value, "n", 1, 3) for value in (1, 3, "1", "6/2")] == [1, 3, 1, 3]
    for value in (0, 4, "0", "4", "3/2", 2.0, True, None, 10**5000):
        with pytest.raises(Flaw, match=r"n must be an integer in 1\.\.3"):
            parse_integer(value, "n", 1, 3)


def test_an_integer_written_as_a_fraction_has_the_usual_forty_digits():
    assert parse_integer(f"{10**39}/{10**39}", "n", 1, 3) == 1
    with pytest.raises(Flaw, match="n must be"):
        parse_integer(f"{10**40}/{10**40}", "n", 1, 3)


@given(st.fractions().filter(bool), st.integers(-6000, 6000))
def test_a_decimal_has_the_leading_digits(value, power):
    exact = value * Fraction(10) ** power
    assert 0 <= 1 - Fraction(decimal(rational(exact))) / exact < Fraction(1, 10**7)


def test_a_huge_number_is_described_briefly():
    assert brief(fmpq(10**5000, 3)) == "about 3.3333333e4999"
    assert brief(fmpq(-1, 3)) == "-1/3"
    assert decimal(fmpq(0)) == "0"


def test_height_counts_the_larger_side_of_each_entry():
    assert height([[fmpq(255, 2), fmpq(1, 16)], [fmpq(3)]]) == 8 + 5 + 2
