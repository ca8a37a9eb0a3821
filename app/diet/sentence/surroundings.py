"""The words around a list: the product's name, and advice on how to keep or serve it.

They list no ingredients, so a word in them that we do not know is not an unknown ingredient.
Foods and near misses of allergens in them still count.
"""

from itertools import pairwise

from app.diet.item.items import Item
from app.diet.item.mentions import OPENERS
from app.diet.item.terms import UNKNOWN, Term
from app.diet.parser import Node
from app.diet.vocabulary.meanings import Kind

_STATEMENTS = OPENERS.keys() - {Kind.HEADING}
_LEAST_KNOWN = 2
_LONGEST_TITLE = 4  # items, with the heading


def mark_title(nodes: list[Node]) -> None:
    """What comes before "Ingredients:", unless it could be a list or a warning itself."""
    for at, node in enumerate(nodes[:_LONGEST_TITLE]):
        if _may_warn(node.item):
            return
        if node.after == ":" and _ends_on_heading(node.item):
            for title in nodes[: at + 1]:
                title.in_title = True
            return
        if node.after != ".":
            return


def mark_advice(sentence: list[Node]) -> None:
    """Advice ends where a warning or a list could have started, as when a full stop is lost."""
    if not _starts_advice(sentence[0].item) or any(_may_warn(node.item) for node in sentence):
        return
    for node in sentence:
        if node.item.opens or not _is_prose(node.item):
            return
        node.in_advice = True


def _ends_on_heading(item: Item) -> bool:
    """Not "inactive ingredients", which heads a second list."""
    *earlier, last = item.terms
    follows_name = not earlier or earlier[-1].meaning.is_thing or _is_unknown(earlier[-1])
    return last.meaning.kind is Kind.HEADING and follows_name


def _starts_advice(item: Item) -> bool:
    for term in item.terms:
        if term.meaning is UNKNOWN or "advice" in term.meaning.has:
            return term.meaning is not UNKNOWN
    return False


def _may_warn(item: Item) -> bool:
    return "hedge" in item.traits or not _STATEMENTS.isdisjoint(item.kinds)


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
