"""Checks on the data files, for whoever edits them."""

import tomllib
from collections import Counter

import pytest

from app.contributions.food_words import FoodWords
from app.diet.conditions import ALLERGENS, Condition
from app.diet.item.items import read_item
from app.diet.lexicon import knows_word, recognised_share
from app.diet.vocabulary import files
from app.diet.vocabulary.files import rows
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import LANGUAGES, Kind
from app.diet.vocabulary.rules import DATA, rules

SETTINGS = {"american", "savoury", "warned", "stated", "dried", "concentrated"}
SETTINGS |= {"milkless", "fishless", "meat", "second", "heavy"}
ENTRIES = [(key, entry) for key, entries in vocabulary().entries.items() for entry in entries]


def test_every_rule_has_a_source_and_every_source_is_used():
    sources = tomllib.loads((DATA / "rules.toml").read_text("utf-8"))["sources"]
    assert {rule.source for rule in rules().values()} == set(sources)


def test_every_rule_with_a_verdict_gives_a_reason_in_whole_sentences():
    for rule in rules().values():
        has_verdict = bool(rule.verdict or rule.if_major or rule.if_main)
        assert has_verdict == bool(rule.conditions) == rule.reason.endswith("."), rule.name
        is_for_ibs = Condition.IBS in rule.conditions and rule.verdict != "unknown"
        assert is_for_ibs == bool(rule.fodmap), rule.name
        assert rule.when <= SETTINGS, rule.name


def test_every_rule_is_used_and_refers_only_to_rules_that_exist():
    used = {"gluten-free-product", "lactose-free-product"}  # claims for the whole product
    for _, entry in ENTRIES:
        used |= entry.meaning.traits | entry.meaning.claim
    for rule in rules().values():
        used |= {*rule.replaces, *rule.replaces.values()} - {""}
    assert used == set(rules())


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_names_every_allergen_and_over_a_thousand_foods(language):
    meanings = [e.meaning for _, e in ENTRIES if e.languages & LANGUAGES[language]]
    named = {c for meaning in meanings if meaning.nameable for c in meaning.conditions}
    assert named >= set(ALLERGENS)
    assert sum(meaning.is_food for meaning in meanings) > 1000
    assert {meaning.kind for meaning in meanings} >= set(Kind) - {Kind.MINOR, Kind.FREE}


def test_every_name_is_recognised_as_it_is_written():
    names = (name for *_, cell in rows() for name in cell.split(",") if name.strip())
    assert [name for name in names if "#" not in name and read_item(name).unknown] == []


def test_no_word_of_grammar_is_hidden_by_another_sense_in_its_language():
    hidden = [
        key
        for key, entry in ENTRIES
        for other in vocabulary().entries[key]
        if entry.meaning.kind >= Kind.NOT > other.meaning.kind and entry.languages & other.languages
    ]
    assert hidden == []


def test_no_row_repeats_a_name():
    for food, _, _, cell in rows():
        counts = Counter(name.strip() for name in cell.split(",") if name.strip())
        assert max(counts.values(), default=1) == 1, (food, counts.most_common(1))


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("[food]\nrice | riz", "line 2"),
        ("[food; has nuttiness]\nrice", "nuttiness"),
        ("[food; lacks nut]\nrice", "lacks"),
        ("[snack]\nrice", "SNACK"),
        ("rice", "before any"),
    ],
)
def test_a_mistake_in_a_file_is_reported_with_its_place(tmp_path, monkeypatch, content, fault):
    (tmp_path / "mine.txt").write_text(content)
    monkeypatch.setattr(files, "DATA", tmp_path)
    with pytest.raises(ValueError, match=rf"mine\.txt, .*{fault}"):
        list(rows())


@pytest.mark.parametrize("word", ["Wheat", "œufs", "Magermilchpulver", "tomatoes", "E330", "keep"])
def test_words_of_labels_are_known(word):
    assert knows_word(word)


@pytest.mark.parametrize("word", ["", "whfat", "hazeln", "xqzt"])
def test_misreads_and_fragments_are_not_known(word):
    assert not knows_word(word)


def test_a_food_list_is_recognised_and_a_shampoo_is_not():
    shampoo = (
        "Aqua, Sodium Laureth Sulfate, Cocamidopropyl Betaine, Sodium Chloride, Glycerin, "
        "Dimethiconol, Parfum, Citric Acid, Polyquaternium-10, Sodium Benzoate, Limonene, Linalool"
    )
    assert recognised_share("Rice, sugar, vegetable oils (palm, sunflower), salt.") == 1
    assert recognised_share("Rice, florbex") == 0.5
    assert recognised_share(shampoo) < 0.3
    assert recognised_share("") == 0


def test_a_dusting_of_flour_names_gluten_to_the_label_reader_as_a_warning_would():
    assert "gluten" in FoodWords().allergens_by_name("Dusted with flour")
    assert "gluten" not in FoodWords().allergens_by_name("Dusted with rice flour")
