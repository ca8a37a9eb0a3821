"""Sentences that speak of allergens or of more ingredients, and do not name them."""

from collections.abc import Iterator

from app.diet.findings import Span
from app.diet.item.mentions import Stance
from app.diet.item.negation import NEGATIONS
from app.diet.parser import Flaw, Node
from app.diet.vocabulary.meanings import Kind

_STATEMENTS = (Stance.DECLARED, Stance.WARNED)
_BEFORE_NAMES = (Kind.CONTAINS, Kind.WARNING)


def left_unnamed(sentence: list[Node]) -> Iterator[tuple[Flaw, Span]]:
    opener = next((node for node in sentence if node.item.opens in _STATEMENTS), None)
    if opener and _needs_a_name(sentence) and not any(map(_warns_of_something, sentence)):
        yield Flaw.VAGUE_WARNING, opener.span
    elif not any(node.item.is_food for node in sentence) and _points_elsewhere(sentence):
        yield Flaw.ELSEWHERE, (sentence[0].span[0], sentence[-1].span[1])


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


def _points_elsewhere(sentence: list[Node]) -> bool:
    """As "Ingredients: see lid" and "Allergens: 1, 7" do, but not "Allergens are in bold"."""
    traits = {trait for node in sentence for trait in node.item.traits}
    kinds = {kind for node in sentence for kind in node.item.kinds}
    if Kind.HEADING in kinds:
        return "elsewhere" in traits
    if traits >= {"allergy-heading", "elsewhere"}:
        return True
    says_none = Kind.NOT not in kinds and not NEGATIONS.isdisjoint(kinds)
    return "any-allergen" in traits and "emphasis" not in traits and not says_none
