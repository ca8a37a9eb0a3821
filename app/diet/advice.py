"""Sentences after the list that say how to keep or cook a food, or where it is from.

They list no ingredients, so one word in them that we do not know is not an unknown ingredient.
Foods and near misses of allergens in them still count.
"""

from itertools import pairwise

from app.diet.items import Item
from app.diet.parser import Node
from app.diet.terms import UNKNOWN, Term
from app.diet.vocabulary import Kind

_LEAST_KNOWN = 2


def mark_advice(sentence: list[Node]) -> None:
    """Advice ends where a warning or a list could have started, as when a full stop is lost."""
    if not _starts_advice(sentence[0].item) or any(_may_warn(node.item) for node in sentence):
        return
    for node in sentence:
        if not _is_prose(node.item):
            return
        node.is_advice = True


def _starts_advice(item: Item) -> bool:
    for term in item.terms:
        if term.meaning is UNKNOWN or "advice" in term.meaning.has:
            return term.meaning is not UNKNOWN
    return False


def _may_warn(item: Item) -> bool:
    return bool(item.opens) or any("hedge" in term.meaning.has for term in item.terms)


def _is_prose(item: Item) -> bool:
    """Two unknown words together may be another language, and "velorin powder" is a food."""
    if Kind.PROSE not in item.kinds:
        return False
    if not item.unknown:
        return True
    beside = [b for pair in pairwise(item.terms) for a, b in (pair, pair[::-1]) if _is_unknown(a)]
    known = len(item.terms) - len(item.unknown)
    return known >= _LEAST_KNOWN and not any(_is_unknown(b) or b.meaning.is_thing for b in beside)


def _is_unknown(term: Term) -> bool:
    return term.meaning is UNKNOWN
