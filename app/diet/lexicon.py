"""What the label reader may ask of the vocabulary, to repair and to judge a read."""

from app.diet.item.spelling import spell
from app.diet.parser import parse
from app.diet.vocabulary.meanings import Kind


def knows_word(word: str) -> bool:
    """Whether this is a word of food labels in one of our languages, inflected or compounded."""
    return bool(spell(word.strip()))


def recognised_share(text: str) -> float:
    """The share of a list's ingredients that we recognise as food, from 0 to 1."""
    items = [node.item for node in parse(text).nodes]
    others = sum(bool(item.unknown) or "not-food" in item.traits for item in items)
    foods = [item for item in items if item.is_food and not item.unknown]
    total = len(foods) + others
    if sum("not-food" in item.traits for item in items) > 1:
        # Citric acid and glycerin are in shampoo too, where they say nothing of food.
        foods = [item for item in foods if min(item.kinds) < Kind.ADDITIVE]
    return len(foods) / total if total else 0.0
