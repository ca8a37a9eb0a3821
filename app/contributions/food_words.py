"""What the label reader may ask about food, answered by the verdict engine."""

from functools import cache

from app.diet.conditions import ALLERGENS
from app.diet.lexicon import knows_word, recognised_share
from app.diet.parser import parse
from app.diet.verdicts import Evidence, Needs, Verdict, assess


class FoodWords:
    """A `labels.read.Vocabulary`. It remembers its answers, so each read has its own."""

    def __init__(self) -> None:
        self.knows_word = cache(knows_word)
        self.recognised_share = cache(recognised_share)
        self.allergens = cache(_allergens)
        self.allergens_by_name = _allergens_by_name


def _allergens(text: str) -> frozenset[str]:
    """Those named outright. A verdict also warns of look-alikes, which any prose is full of."""
    warned_of = {food for _, food in _findings(text, Verdict.CAUTION)}
    named = (_findings(words, Verdict.AVOID) for words in (text, *warned_of))
    return frozenset(allergen for pairs in named for allergen, _ in pairs)


def _findings(text: str, verdict: Verdict) -> set[tuple[str, str]]:
    found = assess(Evidence(text), Needs(ALLERGENS)).findings
    return {(str(each.condition), each.ingredient) for each in found if each.verdict is verdict}


def _allergens_by_name(text: str) -> frozenset[str]:
    meanings = (each.meaning for node in parse(text).nodes for each in node.item.mentions)
    return frozenset(str(name) for each in meanings if each.nameable for name in each.allergens)
