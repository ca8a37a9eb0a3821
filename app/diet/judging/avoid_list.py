"""A personal list of foods to avoid, matched through the vocabulary in all its languages."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from app.diet.findings import Span, Verdict
from app.diet.item.mentions import Mention, Stance
from app.diet.judging.recipes import is_spelled_out
from app.diet.parser import Node, parse
from app.diet.reading import Reading, stance_of
from app.diet.vocabulary.folding import singular
from app.diet.vocabulary.meanings import Kind
from app.diet.vocabulary.rules import STRICT, rules

_E_NUMBER = re.compile(r"\be\d{3}")


class _Food(NamedTuple):
    names: frozenset[str]  # in English
    family: frozenset[str]  # the rules that answer for it: "pork" is also bacon
    is_allergen: bool
    is_additive: bool


class _Wanted(NamedTuple):
    words: str
    foods: tuple[_Food, ...]  # empty if we do not know the term


def find_avoided(reading: Reading, term: str) -> Iterator[tuple[Verdict, str, Span]]:
    """Each place where the label has, or may have, what the term names."""
    for wanted in _wanted(term):
        for at, node in enumerate(reading.nodes):
            if verdict := _match(reading, at, node, wanted):
                hedge = "is" if verdict is Verdict.AVOID else "may be, or hold,"
                yield verdict, f"This {hedge} something on your avoid list: {term}.", node.span
            elif _is_opaque(reading, at, node):
                yield Verdict.UNKNOWN, "The label does not say what this is made of.", node.span
            elif _may_be_by_number(node, wanted):
                yield Verdict.UNKNOWN, f"We cannot tell whether this is {term}.", node.span


@lru_cache(maxsize=2048)
def _wanted(term: str) -> tuple[_Wanted, ...]:
    found = []
    for item in (node.item for node in parse(term).nodes):
        # "Palm oil" is also the palm in "vegetable oils (palm, rapeseed)".
        named = [each for each in item.mentions if each.meaning.kind < Kind.STAPLE]
        if len(named) > 1 and all(each.meaning.kind is Kind.ADDITIVE for each in named):
            # "Sodium benzoate" is any benzoate, which is the part that has an E-number.
            named = [each for each in named if _E_NUMBER.search(each.food)] or named
        named = [] if item.unknown else named or list(item.mentions)
        foods = tuple(map(_food, named))
        if item.kinds & {Kind.AND, Kind.OR} and foods:
            found += [_Wanted(item.words, (food,)) for food in foods]
        else:
            found.append(_Wanted(item.words, foods))
    return tuple(found)


def _food(mention: Mention) -> _Food:
    names = _names(mention.food)
    family = [rule for rule in rules().values() if names.intersection(map(singular, rule.foods))]
    is_allergen = any(STRICT.intersection(rule.conditions) for rule in family)
    is_additive = mention.meaning.kind is Kind.ADDITIVE and not is_allergen
    return _Food(names, frozenset(rule.name for rule in family), is_allergen, is_additive)


@lru_cache(maxsize=8192)
def _names(food: str) -> frozenset[str]:
    return frozenset(" ".join(name.split()) for name in food.split(",")) - {""}


def _match(reading: Reading, at: int, node: Node, wanted: _Wanted) -> Verdict | None:
    if not wanted.foods:
        words = f" {node.item.words} "
        found = f" {wanted.words} " in words or (len(wanted.words) > 4 and wanted.words in words)
        if not found:
            return None
        is_listed = (node.item.opens or node.stance) in (Stance.LISTED, Stance.DECLARED)
        return Verdict.AVOID if is_listed else Verdict.CAUTION
    verdicts = [_match_food(reading, at, node, food) for food in wanted.foods]
    if None in verdicts:
        return None
    return Verdict.CAUTION if Verdict.CAUTION in verdicts else Verdict.AVOID


def _match_food(reading: Reading, at: int, node: Node, food: _Food) -> Verdict | None:
    verdict = None
    for mention in node.item.mentions:
        stance, meaning = stance_of(node, mention), mention.meaning
        if stance is Stance.DENIED:
            continue
        certain = [name for name in food.family & meaning.has if not rules()[name].when]
        if certain or _is_called(mention, food):
            if stance in (Stance.LISTED, Stance.DECLARED):
                return Verdict.AVOID
            verdict = Verdict.CAUTION
        elif food.family & meaning.traits and not is_spelled_out(reading.nodes, at, mention):
            verdict = Verdict.CAUTION
    return verdict


def _is_called(mention: Mention, food: _Food) -> bool:
    """A spring onion is an onion. Allergens go by their rule alone: coconut milk is not milk."""
    names = _names(mention.food)
    if food.is_allergen:
        return not names.isdisjoint(food.names)
    return any(f" {wanted} " in f" {name} " for wanted in food.names for name in names)


def _is_opaque(reading: Reading, at: int, node: Node) -> bool:
    return Kind.DISH in node.item.kinds and any(
        mention.meaning.kind is Kind.DISH
        and stance_of(node, mention) is Stance.LISTED
        and not is_spelled_out(reading.nodes, at, mention)
        for mention in node.item.mentions
    )


def _may_be_by_number(node: Node, wanted: _Wanted) -> bool:
    """Whether one is an E-number and the other a name, and the files link neither to its twin."""
    if Kind.ADDITIVE not in node.item.kinds:
        return False
    ours = {_numbering(food.names) for food in wanted.foods if food.is_additive}
    additives = (each for each in node.item.mentions if each.meaning.kind is Kind.ADDITIVE)
    theirs = {_numbering(_names(each.food)) for each in additives}
    return len(ours) == len(theirs) == 1 and ours | theirs == {(True, False), (False, True)}


def _numbering(names: frozenset[str]) -> tuple[bool, bool]:
    """Whether these names include an E-number, and whether they include anything else."""
    numbered = [bool(_E_NUMBER.match(name)) for name in names]
    return any(numbered), not all(numbered)
