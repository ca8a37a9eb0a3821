"""Words that we do not know, and items that stand where a food should and name none."""

from collections.abc import Iterator
from itertools import pairwise

from app.diet.findings import Span
from app.diet.item.mentions import Stance
from app.diet.item.negation import NEGATIONS
from app.diet.item.spelling import NUMBER
from app.diet.parser import IN_LIST, Flaw, Node
from app.diet.vocabulary.meanings import DE, ES, FR, IT, Kind

_MERE_LETTERS = frozenset({Kind.LETTER, Kind.AND, Kind.OR, Kind.OF})
_HEADS = (":", "(")
_GAPS = ((Kind.CONTAINS, Kind.AND), (Kind.WARNING, Kind.AND))
_LONE_NEGATIONS = NEGATIONS | {Kind.NOT}
_LONGEST_DESCRIPTION = 4  # items
_KOSHER_DAIRY = ("ou d", "u d", "k d")  # as names, these would be found inside French


def flaws_in_sentence(sentence: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    in_prose = False
    mixtures = {node.parent for node in sentence if node.item.is_food}
    for at, node in enumerate(sentence):
        item = node.item
        in_prose |= node.in_advice
        if item.plain or node.outside_list:
            continue
        for start, end in item.unknown:
            yield Flaw.UNRECOGNISED, (node.offset + start, node.offset + end)
        may_dangle = in_prose and node.after and not item.opens
        if (item.dangling and not _is_completed(node) and not may_dangle) or _has_gap(node):
            yield Flaw.CUT_OFF, node.span
        previous = sentence[max(at - 1, 0)]
        is_empty = _names_no_food(node) or _is_stray_letter(node, previous)
        is_empty = is_empty or _is_stray_number(node, previous)
        is_empty = is_empty and not _describes_neighbour(sentence, at)
        is_empty = is_empty and (node.parent in mixtures or not _is_part_of_a_food(node))
        if is_empty and not item.unknown and not in_prose:
            yield Flaw.UNRECOGNISED, node.span
        in_prose |= node.before == "." and Kind.PROSE in item.kinds and not item.is_food


def _has_gap(node: Node) -> bool:
    """Allergens are printed in bold, which a read may lose: "may contain and nuts", "(with )"."""
    terms = node.item.terms
    if not node.item.opens:
        is_alone = node.after == ")" and len(terms) == 1
        return is_alone and not node.item.traits.isdisjoint(("with", "partial"))
    kinds = (term.meaning.kind for term in terms if len(term.key) > 1)
    return any(pair in _GAPS for pair in pairwise(kind for kind in kinds if kind is not Kind.OF))


def _is_stray_letter(node: Node, previous: Node) -> bool:
    """Letters stand alone only as vitamins ("A, D") and as initials ("L. casei")."""
    if node.before == "." and node.item.words in _KOSHER_DAIRY:
        return True
    if node.before == ")" and f"{previous.item.words} {node.item.words}" in _KOSHER_DAIRY:
        return True
    if not (node.item.kinds <= _MERE_LETTERS and node.item.words.isalpha()):
        return False
    kinds = previous.item.kinds
    after_vitamin = Kind.ADDITIVE in kinds or (kinds <= _MERE_LETTERS and previous is not node)
    return node.before in IN_LIST and node.after in (*IN_LIST, "") and not after_vitamin


def _is_stray_number(node: Node, previous: Node) -> bool:
    """One that has lost its food ("rice, 8%, salt") or a figure ("preservatives (211, 22)")."""
    if node.item.words != NUMBER:
        return False
    if node.parent:
        return node.percent is None and Kind.ROLE in node.parent.item.kinds
    last = previous.item.terms[-1].meaning
    follows_food = node.before in IN_LIST and last.kind < Kind.ADDITIVE
    return node.after in IN_LIST and (follows_food or last.kind is Kind.HEADING)


def _describes_neighbour(sentence: list[Node], at: int) -> bool:
    """As in "mango, purée", "Mandeln, geröstet" or, at the start, "whole, peeled tomatoes"."""
    item = sentence[at].item
    if item.suspect:
        return False
    is_adjective = item.kinds == {Kind.DESCRIPTOR}
    if not at:
        rest = sentence[1].item if len(sentence) > 1 else item
        return is_adjective and rest.plain and rest.terms[0].meaning.kind is Kind.DESCRIPTOR
    previous = sentence[at - 1].item
    if "pressed" in item.traits:
        return Kind.FRUIT in previous.kinds
    if "offal" in item.traits and item.kinds == {Kind.FORM}:  # "chicken, heart, liver"
        return not previous.traits.isdisjoint(("savoury", "offal"))
    if _is_one_dairy_food(sentence):
        return True
    # Before a noun, a German participle would have an ending.
    key, (start, end) = item.terms[-1].key, item.terms[-1].span
    is_participle = item.language == DE and key.endswith("t") and end - start == len(key)
    return is_adjective and is_participle and previous.is_food and bool(sentence[at].after)


def _is_one_dairy_food(sentence: list[Node]) -> bool:
    """As in "Milk, pasteurised." Where adjectives follow their noun, no cut can leave one alone."""
    if len(sentence) > _LONGEST_DESCRIPTION or Kind.DAIRY not in sentence[0].item.kinds:
        return False
    is_whole = sentence[-1].after == "." or sentence[-1].item.language in (FR, ES, IT)
    return is_whole and all(node.item.kinds == {Kind.DESCRIPTOR} for node in sentence[1:])


def _is_part_of_a_food(node: Node) -> bool:
    """As in "chicken (breast, thigh)" and "orange (juice, pulp)"."""
    whole = node.parent and min(node.parent.item.kinds)
    return whole in (Kind.MEAT, Kind.FRUIT) and not node.item.suspect


def _is_completed(node: Node) -> bool:
    """As "contains" is by a colon, or "less than 2%" by a dash."""
    return node.after in _HEADS or (node.after == "," and Kind.MINOR in node.item.kinds)


def _names_no_food(node: Node) -> bool:
    """Whether an item of known words stands where an ingredient should, and names none."""
    item, kinds = node.item, node.item.kinds
    is_prose = Kind.PROSE in kinds
    if item.terms[-1].meaning.kind is Kind.HEADING:  # "sugar and secret ingredients"
        in_list = node.before in IN_LIST and node.stance is Stance.LISTED and not node.depth
        return in_list and node.after not in _HEADS and not is_prose and not item.names_only
    if item.suspect:
        is_sentence = node.before == "." and node.after in (".", "")
        return bool(item.opens) or not (is_prose and is_sentence)
    if len(item.terms) == 1 and kinds <= _LONE_NEGATIONS:  # it has lost its noun, or is an answer
        return node.after not in _HEADS
    if max(kinds) > Kind.NOT:
        return False
    if item.is_food or node.after in _HEADS or node.before == ")" or kinds <= _MERE_LETTERS:
        return False
    if (is_prose and len(item.terms) > 2) or ("aside" in item.traits and Kind.FORM not in kinds):
        return False
    if node.depth:  # "(dried, organic)" describes the food before it
        return Kind.FORM in kinds and node.before in IN_LIST
    return node.before in IN_LIST or (node.after in IN_LIST and not is_prose)
