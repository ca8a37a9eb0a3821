import pytest

from app.diet.parser import MAX_CHARACTERS, MAX_DEPTH, Flaw, parse
from app.diet.reading import read
from tests.diet.support import verdict


def items(text):
    return [(text[slice(*node.span)], node.depth, node.percent) for node in parse(text).nodes]


def test_a_decimal_comma_does_not_split_ingredients():
    assert items("Maïs (91,75%), huile de colza 7,5 %, sel (0,75%).") == [
        ("Maïs", 0, 91.75),
        ("huile de colza", 0, 7.5),
        ("sel", 0, 0.75),
    ]


def test_a_warning_adds_no_ingredients():
    text = "CASHEWS, salt. May contain other nuts and sesame."
    assert read(text).places == 2
    assert [verdict(text, each) for each in ("nuts", "peanuts", "sesame")] == [
        "avoid",
        "caution",
        "caution",
    ]


def test_brackets_of_any_shape_nest():
    depths = [depth for _, depth, _ in items("Sauce [water, pesto {basil (dried), oil}], rice")]
    assert depths == [0, 1, 1, 2, 3, 2, 0]


def test_a_bracket_that_never_closes_keeps_its_items_and_is_a_flaw():
    text = "Rice, sauce (water, mustard"
    assert [name for name, _, _ in items(text)] == ["Rice", "sauce", "water", "mustard"]
    assert [flaw for flaw, _ in parse(text).flaws] == [Flaw.CUT_OFF]


@pytest.mark.parametrize(
    "separator", [", ", ",", "; ", " - ", " – ", " • ", " · ", " | ", "\n", ". "]
)
def test_any_usual_separator_splits_ingredients(separator):
    names = ["cocoa", "butter", "semi-skimmed milk"]
    assert [name for name, _, _ in items(separator.join(names))] == names


def test_places_index_the_text_as_it_was_given():
    text = "İ&quot;Œufs&quot;,  <b>Weißwein</b>, _lait_ 3%"
    assert [name for name, _, _ in items(text)][1:] == ["Weißwein", "lait"]


def test_the_limits_are_ten_thousand_characters_and_ten_levels():
    longest = ("rice, " * 1600 + "salt").ljust(MAX_CHARACTERS)
    deepest = "rice (" * MAX_DEPTH + "rice" + ")" * MAX_DEPTH
    assert (verdict(longest, "milk"), verdict(deepest, "milk")) == ("clear", "clear")
    assert read(longest + " ").flaws == [(Flaw.TOO_LONG, None)]
    assert read(f"rice ({deepest})").flaws == [(Flaw.TOO_DEEP, None)]


def test_a_trigger_still_shows_past_a_limit():
    assert verdict("milk, " + "rice, " * 100_000, "milk") == "avoid"
    assert verdict("(" * 5000 + "milk", "milk") == "avoid"
