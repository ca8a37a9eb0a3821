import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.catalog.wording import agree, words_missing
from tests.catalog.support import RICE, RICE_MISREAD, WHEAT


@pytest.mark.parametrize(
    "other",
    [RICE.upper(), RICE_MISREAD, RICE.replace(", ", ";\n"), RICE.replace("rice", "_ríce_")],
)
def test_case_punctuation_a_heading_and_a_misread_letter_do_not_make_another_list(other):
    assert agree(RICE, other)


@pytest.mark.parametrize("extra", ["egg", "soya", "May contain nuts"])
def test_one_more_word_makes_another_list_however_long_it_is(extra):
    assert not agree(RICE * 20, f"{RICE * 10} {extra}, {RICE * 10}")


def test_a_short_list_has_no_room_for_a_slip():
    assert not agree("Rice, salt", "Rice, malt")


@given(st.text(), st.text())
def test_agreeing_goes_both_ways(one, other):
    assert agree(RICE + one, RICE + other) == agree(RICE + other, RICE + one)


def test_the_words_that_only_one_list_has_are_named_once():
    assert words_missing("Ingredients: SALT, Milk, wheat, milk", WHEAT) == ["milk"]
