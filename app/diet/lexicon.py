"""What the label reader may ask of the vocabulary, to repair and to judge a read."""

from app.diet.parser import parse
from app.diet.spelling import spell


def knows_word(word: str) -> bool:
    """Whether this is a word of food labels in one of our languages, inflected or compounded."""
    return bool(spell(word.strip()))


def recognised_share(text: str) -> float:
    """The share of a list's ingredients that we recognise as food, from 0 to 1."""
    items = [node.item for node in parse(text).nodes]
    recognised = sum(item.is_food and not item.unknown for item in items)
    ingredients = sum(bool(item.is_food or item.unknown) for item in items)
    return recognised / ingredients if ingredients else 0.0
