"""Open Food Facts allergen tags that are free text, in any of our languages."""

import re
from functools import lru_cache

from app.diet.conditions import ALLERGENS, Condition
from app.diet.mentions import Stance
from app.diet.parser import parse
from app.diet.rules import rules

_LANGUAGE_PREFIX = re.compile(r"\b[a-z]{2}:")


@lru_cache(maxsize=4096)
def allergens_in_tag(tag: str) -> frozenset[Condition]:
    """A tag exists to name an allergen, so a misspelt one counts as what it resembles."""
    names: set[str] = set()
    for node in parse(_LANGUAGE_PREFIX.sub(",", tag)).nodes:
        for mention in node.item.triggers:
            if mention.stance is not Stance.DENIED:
                names |= mention.meaning.has
                names |= frozenset() if mention.sourced else mention.meaning.made_with
    return frozenset(
        condition
        for rule in map(rules().__getitem__, names)
        if rule.verdict == "avoid" or rule.foods or rule.when == {"stated"}
        for condition in rule.conditions
        if condition in ALLERGENS
    )
