"""Words that we do not know, items that name no food, and warnings that name no allergen."""

from collections.abc import Iterator

from app.diet.findings import Span
from app.diet.item.mentions import Stance
from app.diet.item.negation import NEGATIONS
from app.diet.item.spelling import NUMBER
from app.diet.parser import IN_LIST, Flaw, Node
from app.diet.vocabulary.meanings import DE, ES, FR, IT, Kind

_MERE_LETTERS = frozenset({Kind.LETTER, Kind.AND, Kind.OR, Kind.OF})
_HEADS = (":", "(")
_STATEMENTS = (Stance.DECLARED, Stance.WARNED)
_BEFORE_NAMES = (Kind.CONTAINS, Kind.WARNING)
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
        if item.dangling and not _is_completed(node) and not (in_prose and node.after):
            yield Flaw.CUT_OFF, node.span
        is_empty = _names_no_food(node) or _is_stray_letter(node, sentence[max(at - 1, 0)])
        is_empty = is_empty or _is_broken_additive(node)
        is_empty = is_empty and not _describes_neighbour(sentence, at)
        is_empty = is_empty and (node.parent in mixtures or not _is_part_of_a_food(node))
        if is_empty and not item.unknown and not in_prose:
            yield Flaw.UNRECOGNISED, node.span
        in_prose |= node.before == "." and Kind.PROSE in item.kinds and not item.is_food


def vague_warning(sentence: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    """As in "Packed on shared equipment" and "Not suitable for allergy sufferers"."""
    opener = next((node for node in sentence if node.item.opens in _STATEMENTS), None)
    if opener and _needs_a_name(sentence) and not any(map(_warns_of_something, sentence)):
        yield Flaw.VAGUE_WARNING, opener.span


def _needs_a_name(sentence: list[Node]) -> bool:
    """It speaks of traces or allergies, or is "contains" and one word that may be misread."""
    first, *rest = sentence[0].item.terms
    is_short = len(sentence) == len(rest) == 1 and first.meaning.kind in _BEFORE_NAMES
    return is_short or any("cross-contact" in node.item.traits for node in sentence)


def _warns_of_something(node: Node) -> bool:
    return any(
        mention.meaning.is_thing and (node.disclaimed or mention.stance is not Stance.DENIED)
        for mention in node.item.mentions
    )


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


def _is_broken_additive(node: Node) -> bool:
    """A number that is no additive's, where one belongs: "preservatives (211, 22)"."""
    is_number = node.item.words == NUMBER and node.percent is None
    return is_number and node.parent is not None and Kind.ROLE in node.parent.item.kinds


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
