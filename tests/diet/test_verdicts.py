import json

import pytest

from app.core.errors import Refusal
from app.diet.conditions import ALLERGENS, Condition, Fodmap, parse_conditions
from app.diet.judging.tags import conditions_from_tags
from app.diet.verdicts import Doubt, Evidence, Needs, Verdict, assess, worst
from tests.diet.support import EVERYTHING

MILK = Needs((Condition.MILK,))
PLAIN = "Rice, salt."


def not_clear(evidence, needs=EVERYTHING):
    return {c: v for c, v in assess(evidence, needs).verdicts.items() if v != "clear"}


def test_with_nothing_to_check_there_is_no_verdict():
    assert assess(Evidence("Milk"), Needs(())).verdict is None


def test_the_verdict_is_the_worst_and_findings_come_worst_first():
    needs = Needs((Condition.EGGS, Condition.SESAME, Condition.MILK))
    assessment = assess(Evidence("Florbex, milk. May contain sesame."), needs)
    assert assessment.verdict == "avoid"
    assert assessment.verdicts == {"eggs": "unknown", "sesame": "caution", "milk": "avoid"}
    assert [f.verdict for f in assessment.findings] == ["avoid", "caution", *["unknown"] * 3]
    assert worst([Verdict.CLEAR, Verdict.UNKNOWN, Verdict.CAUTION]) == "caution"


def test_a_finding_names_the_ingredient_its_place_and_the_reason():
    [finding] = assess(Evidence("Sugar, Skimmed _MILK_ Powder (8%), salt."), MILK).findings
    assert json.loads(json.dumps(finding.as_json())) == {
        "condition": "milk",
        "verdict": "avoid",
        "ingredient": "Skimmed MILK Powder",
        "reason": "This is milk, or is made from it.",
        "span": [7, 28],
    }


def test_a_warning_marks_only_what_it_names():
    [finding] = assess(Evidence("Rice. May contain egg and milk."), MILK).findings
    assert (finding.ingredient, finding.verdict) == ("milk", "caution")


def test_an_unrecognised_word_is_named():
    [finding] = assess(Evidence("Rice, dried florbex."), MILK).findings
    assert (finding.ingredient, finding.verdict, finding.span) == ("florbex", "unknown", (12, 19))


def test_gluten_free_oats_are_clear_with_a_note():
    assessment = assess(Evidence("Gluten free rolled oats, sugar."), Needs((Condition.COELIAC,)))
    assert assessment.verdict == "clear"
    assert "avenin" in assessment.findings[0].reason


def test_an_artificial_flavor_is_clear_with_a_note_on_what_the_law_leaves_unsaid():
    assessment = assess(Evidence("Sugar, artificial flavor."), Needs((Condition.COELIAC,)))
    assert assessment.verdict == "clear"
    assert "need not be named" in assessment.findings[0].reason


@pytest.mark.parametrize("doubt", [Doubt.LOW_CONFIDENCE, Doubt.REPORTED])
def test_a_doubtful_read_is_never_clear_and_hides_no_trigger(doubt):
    found = not_clear(Evidence("Rice, egg.", doubts=frozenset({doubt})))
    assert found == dict.fromkeys(Condition, "unknown") | {"eggs": "avoid"}


def test_an_unconfirmed_read_is_unknown_only_for_allergens_and_coeliac():
    found = not_clear(Evidence(PLAIN, doubts=frozenset({Doubt.UNCONFIRMED})))
    assert found == dict.fromkeys([*ALLERGENS, Condition.COELIAC], "unknown")


def test_a_trigger_in_another_revision_still_shows():
    [finding] = assess(Evidence(PLAIN, ("Rice, whey.", "Rice, cream.")), MILK).findings
    assert (finding.verdict, finding.ingredient, finding.span) == ("avoid", "whey", None)
    assert "Another version" in finding.reason


def test_an_unrecognised_word_in_another_revision_does_not_block_clear():
    assert not_clear(Evidence(PLAIN, ("Rice, florbex,",))) == {}


def test_allergen_tags_give_avoid_and_trace_tags_caution():
    evidence = Evidence(PLAIN, allergen_tags=("en:gluten",), trace_tags=("en:sesame-seeds",))
    assert not_clear(evidence) == {"gluten": "avoid", "coeliac": "avoid", "sesame": "caution"}


def test_a_trace_of_nuts_is_caution_for_peanuts_too():
    found = not_clear(Evidence(PLAIN, trace_tags=("en:nuts",)))
    assert found == {"nuts": "caution", "peanuts": "caution"}


def test_gluten_free_oats_soften_a_gluten_tag_but_do_not_clear_it():
    found = not_clear(Evidence("Gluten free oats.", allergen_tags=("en:gluten",)))
    assert found == {"gluten": "avoid", "coeliac": "caution"}


def test_a_milk_tag_counts_for_lactose_only_if_the_list_does_not_explain_it():
    lactose = Needs((Condition.LACTOSE,))
    assert assess(Evidence(PLAIN, allergen_tags=("en:milk",)), lactose).verdict == "caution"
    assert assess(Evidence("Rice, ghee.", allergen_tags=("en:milk",)), lactose).verdict == "clear"
    assert assess(Evidence(PLAIN, trace_tags=("en:milk",)), lactose).verdict == "clear"


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("en:sulphur-dioxide-and-sulphites", {"sulphites"}),
        ("fr:lait", {"milk"}),
        ("fr:fruits-a-coque", {"nuts"}),
        ("de:Erdnüsse", {"peanuts"}),
        ("en:wheat-and-soy", {"gluten", "soybeans"}),
        ("en:soy-milk", {"soybeans", "milk"}),
        ("en:shellfish", {"crustaceans", "molluscs"}),
        ("en:milk,en:eggs", {"milk", "eggs"}),
        ("it:glutinne", {"gluten"}),
        ("en:none", set()),
        ("en:coconut", set()),
        ("en:gluten-free", set()),
    ],
)
def test_tags_may_be_free_text_in_any_language(tag, expected):
    assert conditions_from_tags([tag]) == expected


def test_a_tolerated_fodmap_group_is_not_held_against_a_food():
    needs = Needs((Condition.IBS,), tolerated=frozenset({Fodmap.FRUCTOSE}))
    assert assess(Evidence("Honey, rice."), needs).verdict == "clear"
    assert assess(Evidence("Apples, rice."), needs).verdict == "avoid"  # polyols as well


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("onion", "Riz, oignons, sel.", "avoid"),
        ("Onions ", "Rice, onion powder.", "avoid"),
        ("oignon", "Reis, Zwiebelpulver.", "avoid"),
        ("onion", "Rice, salt. No onion.", "clear"),
        ("onion", "Chicken, spices.", "caution"),
        ("onion", "Rice, florbex.", "unknown"),
        ("kiwi", "Rice, sauce.", "unknown"),
        ("kiwi", "Rice. May contain kiwi.", "caution"),
        ("apple", "Pommes de terre, pineapple.", "clear"),
        ("pork", "Rice, bacon.", "avoid"),
        ("dairy", "Rice, whey.", "avoid"),
        ("milk", "Rice, coconut milk.", "clear"),
        ("coconut", "Rice, coconut milk.", "avoid"),
        ("corn", "Rice, cornstarch.", "avoid"),
        ("almond", "Rice, marzipan.", "avoid"),
        ("palm oil", "Vegetable oils (palm, rapeseed).", "avoid"),
        ("palm oil", "Sunflower oil.", "clear"),
        ("MSG", "Rice, E621.", "avoid"),
        ("E330", "Rice, citric acid.", "avoid"),
        ("citric acid", "Riz, acide citrique.", "avoid"),
        ("citric acid", "Rice, E 330.", "avoid"),
        ("citric acid", "Rice, malic acid.", "clear"),
        ("sodium benzoate", "Rice, E211.", "avoid"),
        ("red 40", "Sugar, colour (E129).", "avoid"),
        ("natamycin", "Rice, E235.", "unknown"),
        ("kiwi, banana", "Rice, Bananen.", "avoid"),
        ("florbex", "Rice, dried Florbex.", "avoid"),
        ("florbex", PLAIN, "clear"),
    ],
)
def test_a_personal_avoid_list_is_matched_through_the_vocabulary(term, text, expected):
    assessment = assess(Evidence(text), Needs((), avoid=(term,)))
    assert assessment.verdict == expected
    assert all(finding.condition is None for finding in assessment.findings)


def test_conditions_are_parsed_whatever_their_case_and_an_unknown_one_is_named():
    assert parse_conditions([" IBS", "Milk ", "ibs"]) == (Condition.IBS, Condition.MILK)
    with pytest.raises(Refusal, match="'keto' is not a condition"):
        parse_conditions(["milk", "keto"])


def test_nuts_are_shown_as_tree_nuts():
    assert (Condition.NUTS.label, len(Condition), len(ALLERGENS)) == ("Tree nuts", 18, 14)
