import random

from hypothesis import given
from hypothesis import strategies as st

from app.contributions import likeness, past_earnings
from app.contributions.likeness import keys, near_identical
from tests.contributions.support import contribute, label

WARNING = "Packed in a factory that also handles peanuts, sesame seeds, milk and other tree nuts."


def misread(text, letters, seed):
    chooser, changed = random.Random(seed), list(text)
    for place in chooser.sample(range(len(text)), letters):
        changed[place] = chooser.choice("il1eo")
    return "".join(changed)


def test_case_accents_spacing_and_punctuation_make_no_difference():
    one, other = "Farine de blé, sucre, œufs frais.", "FARINE DE BLE ; SUCRE\nŒUFSFRAIS"
    assert near_identical(one, other)
    assert keys(one) == keys(other)


def test_different_foods_above_the_same_warning_are_different_labels():
    assert not near_identical(f"Almonds. {WARNING}", f"Cashews. {WARNING}")
    assert near_identical(f"Almonds. {WARNING}", f"Almonds, {WARNING}")


def test_a_label_with_a_few_letters_misread_is_found_and_recognised():
    for seed in range(200):
        text = f"{label(seed)} {label(-seed - 1)}"
        again = misread(text, 3, seed)
        assert near_identical(text, again)
        assert keys(text) & keys(again)


def test_other_recipes_from_the_same_larder_are_different_labels():
    assert not any(near_identical(label(0), label(seed)) for seed in range(1, 500))


@given(st.text(), st.text())
def test_any_text_can_be_filed_and_compared(one, other):
    assert all(0 <= key < 2**31 for key in keys(one))
    assert near_identical(one, one)
    assert near_identical(one, other) == near_identical(other, one)


def test_only_a_few_earlier_labels_are_compared_however_many_are_alike(user, monkeypatch):
    monkeypatch.setattr(past_earnings, "LABELS_COMPARED", 3)
    texts = [f"{label(seed)} {WARNING} {WARNING}" for seed in range(12)]
    for text in (texts[0], *texts):
        assert contribute(user, text=text).reason.earned
    compared = []
    monkeypatch.setattr(
        likeness, "near_identical", lambda *pair: compared.append(pair) or near_identical(*pair)
    )

    assert contribute(user, text=texts[0]).reason == "same_label"
    assert len(compared) == 3


def test_a_heading_that_only_one_photo_caught_does_not_make_another_label():
    assert near_identical("Ingredients: Rice, oil, salt.", "Rice, oil, salt.")
