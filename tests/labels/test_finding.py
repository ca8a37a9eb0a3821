"""Which words of a pack are the list, and which are statements."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.core.errors import Refusal
from bench.recipes import HEADINGS, RECIPES, STORAGE
from tests.labels.typeset import read_text

FOODS = ("rice", "milk", "sea salt", "cane sugar", "egg", "sunflower oil", "wheat flour", "yeast")


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.language)
def test_the_list_and_its_warning_are_found_in_each_language(recipe):
    page = f"{HEADINGS[recipe.language]} {recipe.ingredients} {recipe.warning} "
    read = read_text(textwrap.fill(page + STORAGE[recipe.language], 56))
    assert (read.ingredients, read.may_contain) == (recipe.ingredients, recipe.warning)
    assert read.text == f"{recipe.ingredients} {recipe.warning}"
    assert read.confident


@pytest.mark.parametrize(
    "heading",
    [
        "INGREDIENTS\n",
        "Ingredients / Ingrédients: ",
        "lNGREDlENTS: ",
        "(GB) Ingredients ",
        "Biscuits. Ingredients:",
    ],
)
def test_a_heading_is_known_however_it_is_printed(heading):
    assert read_text(f"{heading}Rice, sugar, salt.").ingredients == "Rice, sugar, salt."


def test_a_nutrition_table_beside_the_list_stays_out_of_it():
    read = read_text(
        "Energy 400 kcal    Ingredients: Rice, sugar,\n"
        "Sugars 12 g        sunflower oil, cocoa powder,\n"
        "Protein 3 g        salt, vanilla extract.\n"
        "Salt 1 g           Contains soya."
    )
    assert read.ingredients == "Rice, sugar, sunflower oil, cocoa powder, salt, vanilla extract."
    assert read.contains == "Contains soya."


@settings(max_examples=60)
@given(st.permutations(FOODS), st.integers(20, 50))
def test_no_word_is_lost_however_the_rows_break(foods, width):
    listed = f"{', '.join(foods)}."
    assert read_text(textwrap.fill(f"Ingredients: {listed}", width)).ingredients == listed


def test_a_list_goes_on_past_a_comma_that_was_read_as_a_stop():
    read = read_text("Ingredients: Corn syrup, sugar. water,\nxqzwhltes, creamoftxrtar, blue 1")
    assert read.ingredients.endswith("blue 1")


def test_a_list_goes_on_through_its_parts_and_its_minor_ingredients():
    read = read_text(
        "Ingredients: Filling: pork, onion, salt.\n"
        "Pastry: wheat flour, water, lard.\n"
        "Contains 2% or less of yeast, egg, sugar.\n"
        "Keep refrigerated."
    )
    assert read.ingredients.endswith("lard. Contains 2% or less of yeast, egg, sugar.")


def test_statements_with_no_full_stops_are_kept_apart():
    read = read_text(
        "INGREDIENTS: RICE FLOUR, SUGAR, WHOLE MILK\n"
        "FREE FROM GLUTEN\n"
        "MADE IN A FACILITY THAT ALSO\n"
        "HANDLES EGG INGREDIENTS\n"
        "DISTRIBUTED BY EXAMPLE FOODS"
    )
    assert read.text == (
        "RICE FLOUR, SUGAR, WHOLE MILK. FREE FROM GLUTEN. "
        "MADE IN A FACILITY THAT ALSO HANDLES EGG INGREDIENTS"
    )


@pytest.mark.parametrize(
    "warning",
    [
        "May contain sesame.",
        "Not suitable for people with a sesame allergy.",
        "Our bakery also uses sesame.",
        "Warning: there may be some sesame in this pack.",
        "Mav contaln sesame.",
        "sesame, peanuts and mustard.",
        "Sesame is handled on the same site.",
        "Mix packed beside peanuts.",
        "This spread comes from a site handling sesame.",
        "Milk solids 14% minimum.",
        "Preservative: E220.",
        "Although we try our best, some egg may get in.",
        "Fabriqué sur une ligne qui utilise du sésame.",
        "Auf der Anlage wird auch Erdnuss verarbeitet.",
        "Erdnussspuren möglich.",
        "Posible presencia de cacahuetes.",
        "Possibile presenza di arachidi.",
        "Gemaakt in een bakkerij waar ook sesam wordt verwerkt.",
    ],
)
def test_a_warning_is_kept_wherever_it_is_and_however_it_is_worded(warning):
    read = read_text(f"Ingredients: Rice, salt.\nKeep dry.{chr(10) * 12}{' ' * 30}{warning}")
    assert read.may_contain == warning


@pytest.mark.parametrize(
    "rows",
    [
        "NOT CERTIFIED\nGLUTEN FREE",
        "NOT CERTIFIED\nAS GLUTEN FREE",
        "These oats aren't\nGluten Free",
        "ALSO AVAILABLE\nGLUTEN FREE",
        "NICHT GARANTIERT\nGLUTENFREI",
        "NON GARANTI\nSANS GLUTEN",
    ],
)
def test_a_claim_is_never_saved_without_the_row_above_that_undoes_it(rows):
    read = read_text(f"Ingredients: Oats, salt.\n{rows}")
    assert read.text == f"Oats, salt. {' '.join(rows.split())}"


def test_a_claim_under_another_boast_stands_alone():
    read = read_text("Ingredients: Oats, salt.\nNO ADDED COLOURS\nGLUTEN FREE")
    assert read.text == "Oats, salt. GLUTEN FREE"


def test_an_allergen_just_under_the_list_is_kept_whatever_its_sentence_is_about():
    sentence = "Packed in Britain next to sesame."
    assert read_text(f"Ingredients: Rice, salt.\n{sentence}").may_contain == sentence


@pytest.mark.parametrize(
    "aside", ["Lovely with a splash of cold milk.", "Schmeckt mit Milch.", "1 bar (34g)", "220 g"]
)
def test_a_serving_suggestion_or_size_far_from_the_list_is_left_out(aside):
    page = "Ingredients: Rice, salt.\nKeep dry." + "\n" * 12 + aside
    assert read_text(page).text == "Rice, salt."


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("Ingredients: Rice, flavouring*.\n*from milk", "*from milk"),
        ("INGREDIENTS Milk Chocolate (20%): sugar, cocoa.", "Milk Chocolate (20%): sugar"),
        ("Zutaten Vollmilchschokolade: Zucker, Kakao.", "Vollmilchschokolade: Zucker"),
        ("Ingredients(milk): Rice, salt.", "milk"),
        ("Made with milk\n\nIngredients: Rice, salt.", "Made with milk"),
        ("Ingredients: Rice, salt.\nMay contain peanuts" + " " * 14 + "sesame", "sesame"),
        ("Ingredients: Rice, salt." + "\n" * 9 + "Dip mix: salt, onion, cream.", "onion, cream"),
        ("Ingredients: Rice, salt." + "\n" * 9 + "Contains mlk.", "Contains mlk."),
        ("Ingredients: Rice, salt." + "\n" * 9 + "This pack contains sesme.", "sesme"),
    ],
)
def test_an_allergen_outside_the_list_and_its_warning_is_saved(page, words):
    assert words in read_text(page).text


def test_of_several_languages_english_is_saved_with_every_warning():
    read = read_text(
        "Zutaten: Reis, Zucker, Salz.\nKann Senf enthalten.\n"
        "Ingredients: Rice, sugar, salt.\nRiz soufflé.\nIngrédients : riz, sucre, sel."
    )
    assert read.text == "Rice, sugar, salt. Kann Senf enthalten."


def test_every_list_of_a_variety_pack_is_saved():
    read = read_text(
        "Ingredients: Potatoes, sunflower oil, salt.\n\n"
        "Ingredients: Potatoes, sunflower oil, cheese, onion."
    )
    assert read.text == "Potatoes, sunflower oil, salt. Potatoes, sunflower oil, cheese, onion."


@pytest.mark.parametrize(
    ("printed", "saved"),
    [
        ("hazel-\nnuts", "hazelnuts"),
        ("mono-\nand diglycerides", "mono- and diglycerides"),
        ("lecit hin", "lecithin"),
    ],
)
def test_broken_words_are_rejoined(printed, saved):
    read = read_text(f"Ingredients: Rice, {printed}, salt.")
    assert read.ingredients == f"Rice, {saved}, salt."


@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from(["wheot", "mlk", "salt", "pea", "nuts", "s0ya", "rice"]),
        min_size=2,
        max_size=9,
    )
)
def test_no_letter_of_a_list_is_ever_changed(words):
    read = read_text(f"Ingredients: Sugar, {', '.join(words)}.")
    assert read.text == f"Sugar, {', '.join(words)}."


@settings(max_examples=60)
@given(st.text("Ingredients:mlk,.()-*~ \n", max_size=60))
def test_any_page_gives_a_read_or_a_refusal(text):
    try:
        assert 0 <= read_text(f"Ingredients: {text}").confidence <= 1
    except Refusal as refusal:
        assert refusal.error == "no_ingredients"  # noqa: PT017


def test_a_pack_with_no_list_is_refused_with_what_to_try():
    with pytest.raises(Refusal, match="headed “Ingredients”"):
        read_text("Nutrition Facts\nTotal Fat 3 g\nMade with natural ingredients.")
