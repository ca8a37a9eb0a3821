"""What one item says: the words between two punctuation marks, without the list around them.

Labels repeat the same few thousand items, so each is read once and cached.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from app.diet.negation import NEGATIONS, find_denials
from app.diet.rules import rules
from app.diet.spelling import one_letter_from_allergen, resembled_triggers, split_words
from app.diet.terms import UNKNOWN, Term, find_terms
from app.diet.vocabulary import DE, EN, ES, FR, IT, NL, Kind, Meaning

NOTHING: frozenset[str] = frozenset()
_LONGEST_CACHED = 160
_LONGEST_NAME = 6  # terms; in a longer item we mark the term at fault and not the whole item
_PERCENT = re.compile(r"(?<![\d.,])(\d{1,3}(?:[.,]\d{1,4})?)[\s_*]*%")
_TRIMMED = "_* \t\r\n"


class Stance(Enum):
    """How a label speaks of a food."""

    LISTED = auto()
    DECLARED = auto()  # "contains milk"
    WARNED = auto()  # "may contain milk"
    UNSURE = auto()  # either part of a warning or an ingredient that follows it
    MISREAD = auto()  # an unknown word that resembles it
    DENIED = auto()  # "no milk"


_OPENS = {
    Kind.HEADING: Stance.LISTED,
    Kind.MINOR: Stance.LISTED,
    Kind.CONTAINS: Stance.DECLARED,
    Kind.WARNING: Stance.WARNED,
    Kind.FACTORY: Stance.WARNED,
    Kind.DISCLAIMER: Stance.WARNED,
}
_NEEDS_MORE = frozenset({Kind.AND, Kind.OR, Kind.OF, Kind.CONTAINS, Kind.MINOR, Kind.WARNING})


class Mention(NamedTuple):
    food: str
    meaning: Meaning
    start: int
    end: int
    stance: Stance | None  # None: that of the sentence
    deniable: bool = False  # denied if the item is a sentence of its own
    sourced: bool = False  # "rice flour" is not the wheat that "flour" is
    softeners: frozenset[str] = NOTHING  # rules of its neighbours that replace its own


@dataclass(slots=True, eq=False)
class Item:
    words: str
    start: int
    end: int
    mentions: tuple[Mention, ...]
    triggers: tuple[Mention, ...]  # the mentions to which some rule applies
    unknown: tuple[tuple[int, int], ...]
    kinds: frozenset[Kind]
    traits: frozenset[str]
    language: int  # 0 unless the item can only be in one
    ambiguous: bool
    percent: float | None
    is_food: bool
    names_only: bool  # nothing but what warnings and claims name: "milk", "soya and egg"
    allergens_only: bool
    suspect: bool  # "mild powder": known words, no food, and one letter from an allergen
    dangling: bool  # ends on "and" or "may contain"
    leads_on: bool  # starts with "and"
    opens: Stance | None
    claims: frozenset[str]
    explains: frozenset[str]  # its rules that replace those of a name in its brackets
    runs_on: Kind | None
    runs_back: bool
    footnote: bool
    plain: bool = False  # a recognised food that says nothing about its neighbours


def read_item(text: str, list_languages: int = 0) -> Item | None:
    """None if the text holds no word or number."""
    return (_cached if len(text) <= _LONGEST_CACHED else _read)(text, list_languages)


def _read(text: str, list_languages: int) -> Item | None:
    words = split_words(text)
    if not words:
        return None
    terms, languages, ambiguous = find_terms(words, list_languages)
    kinds = frozenset(term.meaning.kind for term in terms)
    percent = _percent(text)
    denials = find_denials(terms) if kinds & NEGATIONS else None
    if denials and percent and 90 <= percent < 100 and len(terms) == 3:
        denials = None  # "99% dairy free"
    start, end = _trim(text, words[0].start, words[-1].end)
    if denials:
        mentions, opens = _mentions(text, terms, denials.denied, denials.denied_in_sentence)
    else:
        mentions, opens = _mentions(text, terms, set(), set())
    if len(terms) <= _LONGEST_NAME and not opens and Kind.AND not in kinds:
        named = [term for term in terms if term.meaning.kind is not Kind.LETTER] or terms
        whole = _trim(text, named[0].start, named[-1].end)
        mentions = [Mention(each.food, each.meaning, *whole, *each[4:]) for each in mentions]

    present = [each.meaning for each in mentions if each.stance not in _ABSENT]
    foods = [meaning for meaning in present if meaning.kind <= Kind.ROLE]
    traits = NOTHING.union(*[meaning.has for meaning in present])
    unknown = tuple(_trim(text, term.start, term.end) for term in terms if term.meaning is UNKNOWN)
    names_only = bool(foods) and Kind.FORM not in kinds and all(m.nameable for m in foods)
    item = Item(
        words=" ".join([word.stem for word in words]),
        start=start,
        end=end,
        mentions=tuple(mentions),
        triggers=tuple([each for each in mentions if each.meaning.conditions]),
        unknown=unknown,
        kinds=kinds,
        traits=traits,
        language=languages if languages.bit_count() == 1 else 0,
        ambiguous=ambiguous,
        percent=percent,
        is_food=bool(foods),
        names_only=names_only and not unknown,
        allergens_only=all(meaning.allergen for meaning in foods),
        suspect=min(kinds) >= Kind.STAPLE and _is_suspect(terms),
        dangling=terms[-1].meaning.kind in _NEEDS_MORE and _is_dangling(terms),
        leads_on=terms[0].meaning.kind in (Kind.AND, Kind.OR) and len(terms[0].key) > 1,
        opens=opens,
        claims=_claims(mentions, kinds, foods) if denials else NOTHING,
        explains=_softening(foods[-1]) if foods and _is_simple(foods[:-1]) else NOTHING,
        runs_on=denials.runs_on if denials else None,
        runs_back=bool(denials and denials.runs_back),
        footnote=text.lstrip()[:1] in "*†" and not text.rstrip().endswith("*"),
    )
    item.plain = item.is_food and not (
        unknown or item.suspect or item.dangling or opens or denials or Kind.NOT in kinds
    )
    return item


_cached = lru_cache(maxsize=30_000)(_read)
_ABSENT = (Stance.DENIED, Stance.MISREAD)


def _mentions(
    text: str, terms: list[Term], denied: set[int], deniable: set[int]
) -> tuple[list[Mention], Stance | None]:
    """The foods that the terms name, and the stance that the item leaves open."""
    mentions = []
    opens = None
    doubted = after_food = False
    for at, (key, food, meaning, _, start, end) in enumerate(terms):
        kind = meaning.kind
        if meaning is UNKNOWN:
            for name, entry in resembled_triggers(key):
                span = _trim(text, start, end)
                mentions.append(
                    Mention(f"{name},{entry.food}", entry.meaning, *span, Stance.MISREAD)
                )
        elif kind <= Kind.FORM or meaning.has or meaning.usually:
            stance = opens
            if at in denied:
                stance = Stance.UNSURE if doubted else Stance.DENIED
            elif opens is Stance.WARNED and after_food and kind < Kind.STAPLE:
                stance = Stance.UNSURE
            sourced = bool(meaning.unless_from) and _is_sourced(terms, at, denied)
            softeners = _softeners(terms, at) if len(terms) > 1 and meaning.has else NOTHING
            span = _trim(text, start, end)
            mentions.append(
                Mention(food, meaning, *span, stance, at in deniable, sourced, softeners)
            )
        opens = _OPENS.get(kind, opens)
        doubted = doubted or kind is Kind.NOT
        after_food = kind <= Kind.FORM
    return mentions, opens


def _percent(text: str) -> float | None:
    stated = _PERCENT.search(text) if "%" in text else None
    return float(stated[1].replace(",", ".")) if stated else None


def _claims(
    mentions: list[Mention], kinds: frozenset[Kind], foods: list[Meaning]
) -> frozenset[str]:
    """In "gluten free rice and oats" nothing says which the claim covers, so it covers neither."""
    if Kind.ADDED in kinds or sum(food.kind < Kind.STAPLE for food in foods) > 1:
        return NOTHING
    return NOTHING.union(*[each.meaning.claim for each in mentions if each.stance is Stance.DENIED])


def _is_simple(foods: list[Meaning]) -> bool:
    return all(food.kind is not Kind.DISH for food in foods)


def _source(terms: list[Term], at: int) -> int | None:
    """The term that this one is made from: "rice flour", "farine complète de riz"."""
    languages = terms[at].languages
    linked = False
    for after in range(at + 1, min(at + 6, len(terms))):
        kind = terms[after].meaning.kind
        if kind < Kind.FORM:
            if linked or (languages & (FR | ES | IT) and not languages & EN):
                return after
            break
        if kind not in (Kind.OF, Kind.DESCRIPTOR, Kind.FORM, Kind.LETTER, Kind.ADDED):
            break
        linked = linked or kind is Kind.OF
    if languages & (EN | DE | NL):
        for before in range(at - 1, max(at - 4, -1), -1):
            kind = terms[before].meaning.kind
            if kind < Kind.FORM:
                return before
            # "Rice, plain flour" that has lost its comma is not rice flour.
            joined = terms[before].start == terms[at].start
            if not (kind is Kind.FORM or joined or "milled" in terms[before].meaning.has):
                break
    return None


def _is_sourced(terms: list[Term], at: int, denied: set[int]) -> bool:
    source = _source(terms, at)
    if source is None or source in denied:
        return False
    return terms[source].meaning.kind in terms[at].meaning.unless_from


def _softeners(terms: list[Term], at: int) -> frozenset[str]:
    """The rules of whatever is made from this term: the oil in "walnut oil"."""
    return NOTHING.union(
        *[
            softening
            for other in range(max(at - 3, 0), min(at + 2, len(terms)))
            if terms[other].meaning.kind is Kind.STAPLE
            and (softening := _softening(terms[other].meaning))
            and _source(terms, other) == at
        ]
    )


@lru_cache(maxsize=4096)
def _softening(meaning: Meaning) -> frozenset[str]:
    return frozenset(name for name in meaning.has if rules()[name].replaces)


def _is_suspect(terms: list[Term]) -> bool:
    return len(terms) <= 3 and any(
        term.meaning.kind in (Kind.DESCRIPTOR, Kind.PROSE) and one_letter_from_allergen(term.key)
        for term in terms
    )


def _is_dangling(terms: list[Term]) -> bool:
    """A lone letter is more often a vitamin's than the Italian or Spanish for "and"."""
    if len(terms[-1].key) > 1:
        return True
    return len(terms) > 1 and terms[-1].key != "d" and terms[-2].meaning.kind < Kind.ADDITIVE


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without emphasis marks at its ends."""
    part = text[start:end]
    return end - len(part.lstrip(_TRIMMED)), start + len(part.rstrip(_TRIMMED))
