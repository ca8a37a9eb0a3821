"""Open Food Facts allergen and trace tags: what they name, and what follows from them."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from app.diet.conditions import ALLERGENS, Condition, Fodmap, Needs
from app.diet.findings import Finding, Verdict
from app.diet.item.mentions import Stance
from app.diet.parser import parse
from app.diet.reading import Reading
from app.diet.vocabulary.rules import rules

_STANDARD_TAGS = {f"en:{allergen}": allergen for allergen in ALLERGENS} | {
    "en:sesame-seeds": Condition.SESAME,
    "en:sulphur-dioxide-and-sulphites": Condition.SULPHITES,
}
_LANGUAGE_PREFIX = re.compile(r"\b[a-z]{2}:")
_DECLARED = "Open Food Facts records this as an allergen in the product."
_TRACE = "Open Food Facts records that the product may contain traces of this."

# For whom, the verdict, the allergen that was tagged, and the reason.
Consequence = tuple[Condition, Verdict, Condition, str]


def from_tags(
    allergen_tags: tuple[str, ...],
    trace_tags: tuple[str, ...],
    reading: Reading,
    needs: Needs,
    known: list[Finding],
) -> list[Finding]:
    """What the tags say that the text has not said already."""
    said = {(finding.condition, finding.verdict) for finding in known}
    findings = []
    for condition, verdict, allergen, reason in chain(
        _declared(conditions_from_tags(allergen_tags), reading, needs.tolerated),
        _traces(conditions_from_tags(trace_tags)),
    ):
        if condition in needs.conditions and (condition, verdict) not in said:
            said.add((condition, verdict))
            findings.append(Finding(condition, verdict, allergen.label, reason, None))
    return findings


def conditions_from_tags(tags: Iterable[str]) -> frozenset[Condition]:
    """The allergens that tags name: `en:milk`, `fr:lait` or free text."""
    return frozenset().union(*map(_allergens_in, tags))


@lru_cache(maxsize=4096)
def _allergens_in(tag: str) -> frozenset[Condition]:
    """A tag exists to name an allergen, so a misspelt one counts as what it resembles."""
    if tag in _STANDARD_TAGS:
        return frozenset({_STANDARD_TAGS[tag]})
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


def _declared(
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


def _traces(allergens: frozenset[Condition]) -> Iterator[Consequence]:
    for allergen in sorted(allergens):
        yield allergen, Verdict.CAUTION, allergen, _TRACE
        if allergen is Condition.GLUTEN:
            yield Condition.COELIAC, Verdict.CAUTION, allergen, _TRACE
        elif allergen is Condition.NUTS:
            reason = f"{_TRACE} On a pack, a warning about nuts can mean peanuts too."
            yield Condition.PEANUTS, Verdict.CAUTION, allergen, reason
