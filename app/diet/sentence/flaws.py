"""Words that we do not know, items that name no food, and lists that are torn at an end."""

from collections.abc import Iterator
from itertools import takewhile

from app.diet.findings import Span
from app.diet.item.mentions import Stance
from app.diet.item.negation import NEGATIONS
from app.diet.parser import Flaw, Node
from app.diet.vocabulary.meanings import DE, Kind

_MERE_LETTERS = frozenset({Kind.LETTER, Kind.AND, Kind.OR, Kind.OF})
_IN_LIST = (",", ";")
_HEADS = (":", "(")
_WARNINGS = (Kind.FACTORY, Kind.DISCLAIMER)
_STATEMENTS = (Stance.DECLARED, Stance.WARNED)
_BEFORE_A_NAME = frozenset({Kind.AND, Kind.OR, Kind.WARNING})
_LONGEST_HALF_NAME = 3  # terms
_LONE_NEGATIONS = NEGATIONS | {Kind.NOT}


def flaws_in_sentence(sentence: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    in_prose = False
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
        is_empty = is_empty and not _describes_neighbour(sentence, at)
        if is_empty and not item.unknown and not in_prose:
            yield Flaw.UNRECOGNISED, node.span
        in_prose |= node.before == "." and Kind.PROSE in item.kinds and not item.is_food


def vague_warning(sentence: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    """As in "Packed on shared equipment" and "Not suitable for allergy sufferers"."""
    opener = next((node for node in sentence if node.item.opens in _STATEMENTS), None)
    if not opener:
        return
    is_short = len(sentence) == 1 and len(opener.item.terms) == 2  # "Contains so"
    is_short = is_short and opener.item.terms[0].meaning.kind in (Kind.CONTAINS, Kind.WARNING)
    if is_short or any("cross-contact" in node.item.traits for node in sentence):
        named = (
            mention.meaning.is_thing and (node.disclaimed or mention.stance is not Stance.DENIED)
            for node in sentence
            for mention in node.item.mentions
        )
        if not any(named):
            yield Flaw.VAGUE_WARNING, opener.span


def torn_start(first: Node) -> Iterator[tuple[Flaw, Span]]:
    """A list that starts "and salt"."""
    term = first.item.terms[0]
    if len(term.key) > 1 and term.meaning.kind in (Kind.AND, Kind.OR):
        yield Flaw.CUT_OFF, first.span


def torn_end(sentence: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    """For the last sentence, if it has no full stop."""
    last = sentence[-1]
    if not last.after and (_leads_on(last) or _is_half_a_warning(sentence)):
        yield Flaw.CUT_OFF, last.span


def _leads_on(last: Node) -> bool:
    """As "sugar with", "made in a", "emulsifier" and "preservative: sodium" do."""
    *earlier, final = last.item.terms
    word = (earlier[-1] if earlier and final.key == "a" else final).meaning
    is_role = word.kind is Kind.ROLE and bool(word.usually) and last.before in _IN_LIST
    is_half_a_name = not earlier and (is_role or "half-a-name" in word.has)
    return (word.leads_on and not word.is_thing) or is_half_a_name


def _is_half_a_warning(sentence: list[Node]) -> bool:
    last = sentence[-1]
    item = last.item
    first, final = item.terms[0].meaning, item.terms[-1].meaning
    if "hedge" in first.has and len(item.terms) <= 2 and not item.is_food:  # "May also"
        return last.before != ":"  # "Best before: May 2027"
    if final.kind in _WARNINGS:  # "Made in a factory that handles"
        return last.before == "." and not item.is_food and not item.denials.is_claim
    if "verb-last" in sentence[0].item.terms[0].meaning.has and final.is_thing:  # "Kann Soja"
        return not any(Kind.PROSE in node.item.kinds for node in sentence)
    if (item.opens or last.stance) is not Stance.WARNED or Kind.DISCLAIMER in item.kinds:
        return False
    # "Peut contenir des fruits" may have gone on "à coque".
    words = (term.meaning for term in reversed(item.terms))
    name = list(takewhile(lambda word: word.kind not in _BEFORE_A_NAME, words))
    is_whole = any(word.allergens or word.kind is Kind.FORM for word in name)
    return 0 < len(name) <= _LONGEST_HALF_NAME and not is_whole


def _is_stray_letter(node: Node, previous: Node) -> bool:
    """Letters stand alone only as vitamins ("A, D") and as initials ("L. casei")."""
    if not (node.item.kinds <= _MERE_LETTERS and node.item.words.isalpha()):
        return False
    kinds = previous.item.kinds
    after_vitamin = Kind.ADDITIVE in kinds or (kinds <= _MERE_LETTERS and previous is not node)
    return node.before in _IN_LIST and node.after in (*_IN_LIST, "") and not after_vitamin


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
    # Before a noun, a German participle would have an ending.
    key, (start, end) = item.terms[-1].key, item.terms[-1].span
    is_participle = item.language == DE and key.endswith("t") and end - start == len(key)
    return is_adjective and is_participle and previous.is_food and bool(sentence[at].after)


def _is_completed(node: Node) -> bool:
    """As "contains" is by a colon, or "less than 2%" by a dash."""
    return node.after in _HEADS or (node.after == "," and Kind.MINOR in node.item.kinds)


def _names_no_food(node: Node) -> bool:
    """Whether an item of known words stands where an ingredient should, and names none."""
    item, kinds = node.item, node.item.kinds
    is_prose = Kind.PROSE in kinds
    if item.terms[-1].meaning.kind is Kind.HEADING:  # "sugar and secret ingredients"
        in_list = node.before in _IN_LIST and node.stance is Stance.LISTED and not node.depth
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
        return Kind.FORM in kinds and node.before in _IN_LIST
    return node.before in _IN_LIST or (node.after in _IN_LIST and not is_prose)
