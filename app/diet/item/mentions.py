"""The foods that one item names, each with how the item speaks of it and what it is made from."""

from dataclasses import dataclass
from enum import IntEnum, auto

from app.diet.findings import Span
from app.diet.item.misreads import resembled
from app.diet.item.negation import Denials
from app.diet.item.terms import UNKNOWN, Term
from app.diet.vocabulary.meanings import DE, EN, ES, FR, IT, NL, NOTHING, Kind, Meaning


class Stance(IntEnum):
    """How a label speaks of a food."""

    LISTED = auto()
    DECLARED = auto()  # "contains milk"
    WARNED = auto()  # "may contain milk"
    UNSURE = auto()  # either part of a warning or an ingredient that follows it
    MISREAD = auto()  # an unknown word that resembles it
    RUN_ON = auto()  # an ingredient, if a comma is missing beside it
    DENIED = auto()  # "no milk"


OPENERS = {
    Kind.HEADING: Stance.LISTED,
    Kind.MINOR: Stance.LISTED,
    Kind.CONTAINS: Stance.DECLARED,
    Kind.WARNING: Stance.WARNED,
    Kind.FACTORY: Stance.WARNED,
    Kind.DISCLAIMER: Stance.WARNED,
}
_BETWEEN = frozenset({Kind.OF, Kind.DESCRIPTOR, Kind.FORM, Kind.LETTER, Kind.ADDED})


@dataclass(slots=True)
class Mention:
    food: str
    meaning: Meaning
    span: Span
    stance: Stance | None  # None: that of the sentence
    deniable: bool = False  # denied if the item is a sentence of its own
    sourced: bool = False  # "rice flour" is not the wheat that "flour" is
    softeners: frozenset[str] = NOTHING  # rules of its neighbours that replace its own


def find_mentions(terms: list[Term], denials: Denials, whole: Span | None) -> list[Mention]:
    """Each is marked at `whole` if that is given, and otherwise at its own words."""
    mentions = []
    opened = None
    doubted = after_food = False
    for at, term in enumerate(terms):
        meaning, span = term.meaning, whole or term.span
        kind = meaning.kind
        if meaning is UNKNOWN:
            for name, entry in resembled(term.key):
                both = f"{name},{entry.food}"
                mentions.append(Mention(both, entry.meaning, span, Stance.MISREAD))
        elif meaning.is_thing or meaning.has:
            stance = opened
            if at in denials.denied:
                stance = Stance.UNSURE if doubted else Stance.DENIED
            elif opened and after_food and opened is Stance.WARNED and kind < Kind.STAPLE:
                stance = Stance.UNSURE
            deniable = at in denials.denied_in_sentence
            sourced = bool(meaning.unless_from) and _is_sourced(terms, at, denials)
            softeners = _softeners(terms, at) if meaning.conditions and len(terms) > 1 else NOTHING
            mentions.append(Mention(term.food, meaning, span, stance, deniable, sourced, softeners))
        if not meaning.is_thing and kind > Kind.PROSE:
            opened = OPENERS.get(kind, opened)
            if "looks-back" in meaning.has:  # "Milk may be present"
                for earlier in mentions:
                    earlier.stance = earlier.stance or Stance.UNSURE
            # "Not" cancels a later claim, and so does the "no" of "no longer dairy free".
            is_idle = kind is Kind.WITHOUT and at not in denials.active
            doubted = doubted or is_idle or kind is Kind.NOT
        after_food = meaning.is_thing
    return mentions


def _is_sourced(terms: list[Term], at: int, denials: Denials) -> bool:
    source = _source(terms, at)
    if source is None or source in denials.denied:
        return False
    return terms[source].meaning.kind in terms[at].meaning.unless_from


def _softeners(terms: list[Term], at: int) -> frozenset[str]:
    """The rules of whatever is made from this term: the oil in "walnut oil"."""
    found = NOTHING
    for other in range(max(at - 3, 0), min(at + 2, len(terms))):
        meaning = terms[other].meaning
        if meaning.softens and meaning.kind is Kind.STAPLE and _source(terms, other) == at:
            found |= meaning.softens
    return found


def _source(terms: list[Term], at: int) -> int | None:
    """The term that this one is made from: "rice flour", "farine complète de riz"."""
    languages = terms[at].languages
    linked = bool(languages & (FR | ES | IT)) and not languages & EN
    for after in range(at + 1, min(at + 6, len(terms))):
        kind = terms[after].meaning.kind
        if kind not in _BETWEEN or "with" in terms[after].meaning.has:
            if linked and kind < Kind.FORM:
                return after
            break
        linked = linked or kind is Kind.OF
    if languages & (EN | DE | NL):
        for before in range(at - 1, max(at - 4, -1), -1):
            meaning = terms[before].meaning
            if meaning.kind < Kind.FORM:
                return before
            # "Rice, fine flour" that has lost its comma is not rice flour.
            joined = terms[before].span == terms[at].span
            if not (meaning.is_thing or joined or "milled" in meaning.has):
                break
    return None
