"""When a read is not confident, and what the user is told."""

import pytest

from app.labels.doubts import GLARE, MOVE_CLOSER, NOT_FOOD, WHOLE_LIST
from tests.labels.typeset import read_text

FIRST = "Ingredients: Rice flour, sugar, palm oil,\n"
SECOND = "glucose syrup, cocoa powder, maize starch,\n"
THIRD = "dried whole milk, sunflower lecithin, salt,\n"
LAST = "natural flavouring."


def test_a_whole_list_is_confident_and_needs_no_advice():
    read = read_text(FIRST + SECOND + THIRD + LAST)
    assert (read.confident, read.advice) == (True, ())


@pytest.mark.parametrize(
    "aside",
    [
        "For allergens, including cereals containing\ngluten, see ingredients in bold.",
        "Sin gluten, puede contener leche.",
        "Rub oil into the skin and roast.",
        "For allergens see ingredients in bold.\nBest before: see base.",
        "Unsere Kühe bekommen regionale Futtermittel.",
    ],
)
def test_what_foods_say_of_themselves_raises_no_doubt(aside):
    assert read_text(f"{FIRST}{LAST}\n{aside}").confident


def test_a_short_list_needs_no_full_stop_if_there_is_room_under_it():
    assert read_text("Ingredients: Black tea").confident
    assert read_text("Ingredients: Black tea", rows_below=0).advice == (WHOLE_LIST,)


@pytest.mark.parametrize(
    ("page", "advice"),
    [
        pytest.param(SECOND + THIRD + LAST, WHOLE_LIST, id="no heading"),
        pytest.param(FIRST + SECOND, WHOLE_LIST, id="ends in a comma"),
        pytest.param(FIRST + SECOND[:-2], WHOLE_LIST, id="ends in a full row"),
        pytest.param(FIRST + "chocolate (sugar", WHOLE_LIST, id="open bracket"),
        pytest.param(FIRST + LAST + "\nMay contain nuts and", WHOLE_LIST, id="open warning"),
        pytest.param(FIRST + LAST + "\nMade in a factory that handles", WHOLE_LIST, id="no object"),
        pytest.param(FIRST + LAST + "\nKann Erdnüsse", WHOLE_LIST, id="no verb"),
        pytest.param(FIRST + "salt...", WHOLE_LIST, id="ellipsis"),
        pytest.param(FIRST + LAST + "\nContinued on the back.", WHOLE_LIST, id="continued"),
        pytest.param(FIRST + LAST + "\nAllergens: see base.", WHOLE_LIST, id="advice elsewhere"),
        pytest.param("Only natural ingredients: fruit, sugar.", WHOLE_LIST, id="slogan"),
        pytest.param("Ingredients: 100 g flour, 300 ml milk.", WHOLE_LIST, id="recipe"),
        pytest.param(
            "Ingredients: Rice, sugar,        onion powder, salt.\nsunflower oil",
            WHOLE_LIST,
            id="second column",
        ),
        pytest.param(FIRST + SECOND + "\n" + LAST, GLARE, id="missing line"),
        pytest.param(FIRST + "glucose syrup,\n" + THIRD + LAST, GLARE, id="short row"),
        pytest.param(
            FIRST + SECOND.replace("cocoa powder,", " " * 13) + THIRD + LAST, GLARE, id="hole"
        ),
        pytest.param(FIRST + "glvcse~ svrnp~ cccoa~ pwdr~.", MOVE_CLOSER, id="blurred"),
        pytest.param(FIRST + SECOND + "salt~, yeast.", MOVE_CLOSER, id="salt or malt"),
        pytest.param(FIRST + LAST + "\nMay contain nuts, sxzqme~.", MOVE_CLOSER, id="lost word"),
        pytest.param(FIRST + LAST + "\nMay contain nuts, sola.", MOVE_CLOSER, id="sola or soia"),
        pytest.param(FIRST + LAST + "\nrnxv~ cqxtxln~ zzgq~", MOVE_CLOSER, id="unread line"),
    ],
)
def test_a_label_that_may_not_be_whole_is_not_confident(page, advice):
    read = read_text(page)
    assert not read.confident
    assert advice in read.advice


@pytest.mark.parametrize(
    "page",
    [
        "Ingredients: Aqua, sodium laureth sulfate,\nglycerin, citric acid, parfum.",
        "Ingredients: Coconut oil, beeswax, honey.\nFor external use only.",
        "Ingredients: Chicken, rice, peas.\nComplete food for adult dogs.",
        "Ingredients: Coconut oil, shea butter.\nApply to damp skin.",
        "Ingrédients : huile d'olive, eau, sel.\nSavon doux. Ne pas avaler.",
        "Ingrédients : poulet, riz.\nAliment complet pour chiens.",
        "Zutaten: Huhn, Reis.\nErgänzungsfuttermittel für Hunde.",
        "Ingredientes: pollo, arroz.\nAlimento completo para gatos.",
        "Ingredienti: pollo, riso.\nAlimento complementare per cani.",
        "Ingrediënten: kip, rijst.\nVolledig diervoeder voor honden.",
        "Ingredients: lactose, maize starch.\nRead the package leaflet.",
    ],
)
def test_what_is_not_food_for_people_is_not_confident(page):
    read = read_text(page)
    assert (read.confident, read.advice) == (False, (NOT_FOOD,))
