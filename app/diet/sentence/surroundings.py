"""The words around a list: the product's name, advice, the maker's address, codes and nutrition.

They list no ingredients, so a word in them that we do not know is not an unknown ingredient.
Foods and near misses of allergens in them still count.
"""

import re
from itertools import dropwhile, pairwise

from app.diet.item.items import Item
from app.diet.item.mentions import OPENERS
from app.diet.item.spelling import NUMBER
from app.diet.item.terms import UNKNOWN, Term
from app.diet.parser import Node
from app.diet.vocabulary.meanings import Kind

_STATEMENTS = OPENERS.keys() - {Kind.HEADING}
_LEAST_KNOWN = 2
_LONGEST_TITLE = 4  # items, with the heading
_LONGEST_ADDRESS = 6  # items
_LONGEST_NAME = 3  # unknown words in one item of an address
# Too many figures for a misread allergen, and not the start of an E-number.
_CODE = re.compile(r"(?!e)(?:[a-z]{0,3}\d){4,}[a-z]{0,2}")
# Delaware's "DE" is left out, because a German plant's number starts with it too.
_STATES = (
    "ak al ar az ca co ct dc fl ga hi ia id il in ks ky la ma md me mi mn mo ms mt nc nd ne nh nj "
    "nm nv ny oh ok or pa ri sc sd tn tx ut va vt wa wi wv wy"
)
_STATE_AND_ZIP = re.compile(rf"\b(?:{_STATES.replace(' ', '|')})\.?\s+\d{{5}}\b", re.IGNORECASE)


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


def mark_small_print(sentence: list[Node], previous: Node) -> None:
    """For a sentence after the list. `previous` ends the one before it."""
    if any(_may_warn(node.item) for node in sentence):
        return
    first = sentence[0].item
    if _starts_address(sentence) or (previous.in_address and _ends_on_initials(previous.item)):
        _mark_address(sentence)
    if _starts_advice(first):
        _mark_advice(sentence)
    _mark_nutrients(sentence)
    if not any(node.item.is_food for node in sentence):
        _mark_codes(sentence)


def has_american_address(text: str, after_list: list[Node]) -> bool:
    """As in "Chicago, IL 60601"."""
    return bool(_STATE_AND_ZIP.search(text, after_list[0].offset))


def _mark_advice(sentence: list[Node]) -> None:
    """Advice ends where a list could have started, as when a full stop is lost."""
    for node in sentence:
        if node.item.opens or not _is_prose(node.item):
            return
        node.in_advice = True


def _mark_address(sentence: list[Node]) -> None:
    """Names and places are words that nobody can list. They end at the first hint of a food."""
    for node in sentence[:_LONGEST_ADDRESS]:
        item = node.item
        has_food = "with" in item.traits or any(each.meaning.is_thing for each in item.mentions)
        names = sum(_is_unknown(term) and term.key.isalpha() for term in item.terms)
        if has_food or item.opens or names > _LONGEST_NAME:
            return
        node.in_address = True


def _mark_nutrients(sentence: list[Node]) -> None:
    for node in dropwhile(lambda node: "nutrition" not in node.item.traits, sentence):
        kinds = node.item.kinds
        if Kind.HEADING in kinds:
            return
        has_amount = Kind.LETTER in kinds or node.after == ":"
        node.is_nutrient = has_amount and "protein" in node.item.traits


def _mark_codes(sentence: list[Node]) -> None:
    """As in "Lot L2345A"."""
    for node in sentence:
        unknown = [term.key for term in node.item.terms if _is_unknown(term)]
        if unknown and all(map(_CODE.fullmatch, unknown)):
            node.in_advice = True


def _starts_address(sentence: list[Node]) -> bool:
    """A firm's name, or "made by" and a number or "S.p.A": not "made by adding velorin"."""
    first = sentence[0].item
    if "maker" not in first.traits:
        return "firm" in first.traits
    terms = (term for node in sentence for term in node.item.terms)
    return "firm" in first.traits or _ends_on_initials(first) or any(map(_is_number, terms))


def _ends_on_initials(item: Item) -> bool:
    """The full stop after "Ltd" or inside "S.p.A" ends nothing."""
    last = item.terms[-1]
    return "firm" in last.meaning.has or (len(last.key) == 1 and last.key.isalpha())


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


def _is_number(term: Term) -> bool:
    return term.key == NUMBER or term.key.isdecimal()


def _is_unknown(term: Term) -> bool:
    return term.meaning is UNKNOWN
