"""Open Food Facts allergen and trace tags: what they name, and what follows from them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from app.diet.conditions import ALLERGENS, Condition, Fodmap
from app.diet.findings import Verdict
from app.diet.mentions import Stance
from app.diet.parser import parse
from app.diet.reading import Reading
from app.diet.rules import rules

_LANGUAGE_PREFIX = re.compile(r"\b[a-z]{2}:")
_DECLARED = "Open Food Facts records this as an allergen in the product."
_TRACE = "Open Food Facts records that the product may contain traces of this."

# For whom, the verdict, the allergen that was tagged, and the reason.
Consequence = tuple[Condition, Verdict, Condition, str]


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


def declared(
    allergens: frozenset[Condition], reading: Reading, tolerated: frozenset[Fodmap]
) -> Iterator[Consequence]:
    for allergen in sorted(allergens):
        yield allergen, Verdict.AVOID, allergen, _DECLARED
    if (gluten := Condition.GLUTEN) in allergens:
        claimed = "gluten-free" in reading.traits or "gluten-free" in reading.claims
        if claimed and reading.traits & {"oats", "wheat-starch", "malt-extract"}:
            reason = f"{_DECLARED} That may only be the cereal that the pack calls gluten-free."
            yield Condition.COELIAC, Verdict.CAUTION, gluten, reason
        else:
            yield Condition.COELIAC, Verdict.AVOID, gluten, _DECLARED
    if (milk := Condition.MILK) in allergens and "milk" not in reading.traits:
        reason = f"{_DECLARED} The list does not show in what form, so it may hold lactose."
        yield Condition.LACTOSE, Verdict.CAUTION, milk, reason
        if Fodmap.LACTOSE not in tolerated:
            yield Condition.IBS, Verdict.CAUTION, milk, reason


def traces(allergens: frozenset[Condition]) -> Iterator[Consequence]:
    for allergen in sorted(allergens):
        yield allergen, Verdict.CAUTION, allergen, _TRACE
        if allergen is Condition.GLUTEN:
            yield Condition.COELIAC, Verdict.CAUTION, allergen, _TRACE
        elif allergen is Condition.NUTS:
            reason = f"{_TRACE} On a pack, a warning about nuts can mean peanuts too."
            yield Condition.PEANUTS, Verdict.CAUTION, allergen, reason
