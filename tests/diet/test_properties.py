import gc
import re
import string
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.diet.conditions import Condition
from app.diet.findings import PRECEDENCE
from app.diet.item.items import read_item
from app.diet.item.misreads import one_letter_away
from app.diet.parser import Flaw
from app.diet.reading import read
from app.diet.verdicts import Evidence, Needs, assess
from app.diet.vocabulary.files import rows
from app.diet.vocabulary.index import vocabulary
from app.diet.vocabulary.meanings import Kind
from app.diet.vocabulary.rules import STRICT, rules
from tests.diet.support import EVERYTHING, traps, verdict, verdicts

quick = settings(max_examples=250, derandomize=True, deadline=None, database=None)

NAMES = [
    (" ".join(name.split()), meaning)
    for _, meaning, _, names in rows()
    for name in names.split(",")
    if name.strip()
]
FOODS = [name for name, meaning in NAMES if meaning.kind <= Kind.ADDITIVE]
GRAMMAR = [name for name, meaning in NAMES if meaning.kind > Kind.PROSE or meaning.nameable]
TRAPS = sorted({text for group in traps().values() for text, _, _ in group})


def one_of(values):
    return st.integers(0, len(values) - 1).map(values.__getitem__)


ingredient = st.one_of(
    one_of(FOODS),
    st.builds("{} ({}%)".format, one_of(FOODS), st.integers(1, 99)),
    st.builds("{} ({}, {})".format, one_of(FOODS), one_of(FOODS), one_of(FOODS)),
)
ending = st.sampled_from(["", ".", ". May contain nuts.", ". Gluten free.", ". Contains milk."])
label = st.builds(
    lambda foods, end: ", ".join(foods) + end, st.lists(ingredient, min_size=1), ending
)
jumble = st.lists(one_of(GRAMMAR) | one_of(FOODS) | st.sampled_from(",.;:()[]-%\n_*&")).map(
    " ".join
)


def improved(before, after):
    old, new = verdicts(before), verdicts(after)
    return [c for c in Condition if PRECEDENCE[new[c]] > PRECEDENCE[old[c]]]


@quick
@given(label, ingredient)
def test_adding_an_ingredient_at_the_end_never_improves_a_verdict(text, added):
    """A list that only looked short of its end may be made whole, though."""
    is_short = any(flaw in (Flaw.CUT_OFF, Flaw.PARTIAL) for flaw, _ in read(text).flaws)
    better = improved(text, f"{text.rstrip('.')}, {added}")
    assert [c for c in better if not (is_short and verdicts(text)[c] == "unknown")] == []


@quick
@given(label | one_of(TRAPS), st.sampled_from(["milk", "peanuts", "sesame", "celery"]))
def test_an_allergen_added_to_any_label_is_never_clear(text, allergen):
    assert verdict(f"{text}, {allergen} powder", allergen) != "clear"


@pytest.mark.parametrize(
    "restyle",
    [
        str.upper,
        str.lower,
        str.title,
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: f"\n  {text}\t\r\n",
        lambda text: re.sub(r"(?<!\d), ", ",", text),
        lambda text: re.sub(r"([:;()]|,(?!\d))", r" \1 ", text),
        lambda text: text.replace(", ", ",\n"),
        lambda text: re.sub(r"(?<![&<#/\w\xad])([^\W\d_]{3,})(?![\w\xad])", r"_\1_", text),
        lambda text: re.sub(r"(?<![&<#/\w\xad*])([^\W\d_]{3,})(?![\w\xad])", r"**\1**", text),
        lambda text: re.sub(r"(?<![&<#/\w\xad])([^\W\d_]{3,})(?![\w\xad])", r"<b>\1</b>", text),
    ],
)
def test_case_spacing_and_emphasis_never_change_a_verdict(restyle):
    texts = [text for text in TRAPS if "&e" not in text and "*" not in text]
    assert [text for text in texts if verdicts(restyle(text)) != verdicts(text)] == []


@pytest.mark.parametrize("width", [10, 16, 24])
def test_wrapping_a_label_never_hides_an_allergen(width):
    def is_hidden(text):
        wrapped = verdicts(textwrap.fill(text, width, break_long_words=False))
        flagged = [c for c, found in verdicts(text).items() if found in ("avoid", "caution")]
        return any(wrapped[c] == "clear" for c in STRICT.intersection(flagged))

    assert [text for text in TRAPS if "\n" not in text and is_hidden(text)] == []


def misreads(word):
    for at in range(len(word)):
        yield word[:at] + word[at + 1 :]
        for letter in string.ascii_lowercase + "01":
            yield word[:at] + letter + word[at + 1 :]


def is_real_food(word):
    """A name in the files, or an inflection of one; not something pieced together."""
    item = read_item(word)
    return item.is_food and len(item.terms) == 1


def test_a_one_letter_misread_of_an_allergen_is_never_clear_unless_it_spells_another_food():
    wrongly_clear = []
    for name, meaning in NAMES:
        if meaning.nameable and meaning.allergens and name.isalpha() and len(name) < 8:
            [condition, *_] = (
                condition
                for rule in map(rules().get, sorted(meaning.has))
                for condition in rule.conditions
                if rule.verdict == "avoid" and condition in STRICT
            )
            for word in set(misreads(name)):
                if verdict(f"sugar, {word}, salt", condition) == "clear" and not is_real_food(word):
                    wrongly_clear.append((name, word))
    assert wrongly_clear == []


@quick
@given(st.text() | jumble | st.text("(),.:-%_* \n1eİß\ud800"))
def test_no_text_raises_and_every_span_is_inside_it(text):
    needs = Needs(tuple(Condition), avoid=("onion", text[:30]))
    for finding in assess(Evidence(text, (text[::-1],), (text,), (text,)), needs).findings:
        assert finding.reason
        assert finding.span is None or 0 <= finding.span[0] < finding.span[1] <= len(text)


def test_every_allergen_in_the_vocabulary_is_found_in_a_list():
    missed = []
    for name, meaning in NAMES:
        if meaning.allergens and meaning.is_food:
            certain = [rules()[rule] for rule in meaning.has | meaning.made_with]
            expected = {c for rule in certain if rule.verdict == "avoid" for c in rule.conditions}
            found = assess(Evidence(f"{name}, kiwi"), Needs(tuple(expected & STRICT))).verdicts
            missed += [(name, c) for c, each in found.items() if each != "avoid"]
    assert missed == []
    assert len(vocabulary().entries) > 10_000


def test_a_label_that_was_read_for_one_person_gives_the_next_the_same_answer():
    first = Needs((Condition.IBS,), avoid=("milk",))
    for text in TRAPS[::5]:
        assess(Evidence(text, allergen_tags=("en:gluten",)), first)
        # With a space after it, this is a text that has not been read.
        assert assess(Evidence(text), EVERYTHING) == assess(Evidence(f"{text} "), EVERYTHING)


def test_a_verdict_leaves_nothing_for_the_garbage_collector():
    too_long_to_keep = " ".join(TRAPS[::10])
    verdicts(too_long_to_keep)
    # What earlier tests left behind can take several rounds.
    while gc.collect():
        pass
    gc.disable()
    try:
        verdicts(too_long_to_keep)
        assert gc.collect() == 0
    finally:
        gc.enable()


@pytest.mark.parametrize("name", ["ei", "soy", "milk", "wheat", "hazelnut"])
def test_an_allergen_is_found_from_a_letter_changed_lost_or_gained_in_any_place(name):
    gained = {name[:at] + "x" + name[at:] for at in range(len(name) + 1)}
    words = (gained | set(misreads(name))) - {name}
    assert [word for word in words if name not in dict(one_letter_away(word))] == []
    assert name not in dict(one_letter_away(f"x{name}x"))
