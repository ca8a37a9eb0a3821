"""Whether a sentence that names a food is an ingredient list.

A photo of the wrong side of a pack names foods too: in a title, a warning or a nutrition table.
"""

from app.diet.item.mentions import Stance
from app.diet.parser import Node
from app.diet.vocabulary.meanings import Kind

_AMOUNTS = ([Kind.STAPLE, Kind.LETTER], [Kind.ADDITIVE, Kind.LETTER])
_START_A_BOAST = (Kind.PROSE, Kind.WITHOUT, Kind.FREE_FROM)
_LONGEST_BOAST = 2  # items


def could_be_list(sentence: list[Node], *, is_first: bool) -> bool:
    """One item with no heading is a list only where the text starts."""
    is_alone = len(sentence) == 1 and not _has_heading(sentence)
    if is_alone and (not is_first or _is_caption(sentence[0])):
        return False
    return not any(
        test(sentence) for test in (_is_allergy_advice, _is_nutrition, _is_boast, _is_method)
    )


def _is_allergy_advice(sentence: list[Node]) -> bool:
    """As in "Contains: wheat, coconut". A drink's list may start "Contains: water"."""
    first = sentence[0].item
    opens = next((each.stance for each in first.mentions if each.meaning.is_food), first.opens)
    if opens is Stance.DECLARED:
        return next((node.item.allergens_only for node in sentence if node.item.is_food), True)
    return opens is Stance.WARNED and not _has_heading(sentence)


def _is_caption(only: Node) -> bool:
    """As in "Strawberry flavour", "70% cocoa" and "*Organic sugar"."""
    traits = only.item.traits
    is_strength = "cocoa" in traits and 0 < (only.percent or 0) < 100
    return only.is_footnote or is_strength or "flavour" in traits


def _is_nutrition(sentence: list[Node]) -> bool:
    """As in "Energy 450 kJ, sugars 3g" and "Fat 12g, sugars 3g"."""
    first = sentence[0]
    if not first.percent and [term.meaning.kind for term in first.item.terms] in _AMOUNTS:
        return True
    start = sentence[: 3 if first.after == ":" else 2]
    return any("nutrition" in node.item.traits for node in start)


def _is_boast(sentence: list[Node]) -> bool:
    """As in "Made with real fruit", "High in iron" and "You will need: rice, salt"."""
    first = sentence[0]
    word = first.item.terms[0].meaning
    if word.kind not in _START_A_BOAST and (word.is_thing or not word.leads_on):
        return False
    is_claim = word.kind is Kind.FREE_FROM or (word.kind is Kind.PROSE and word.leads_on)
    runs_on = is_claim or first.after == ":" or "advice" in word.has
    is_prose = runs_on or len(sentence) <= _LONGEST_BOAST
    return is_prose and not _has_heading(sentence)


def _is_method(sentence: list[Node]) -> bool:
    """As in "Drain, add oil"."""
    tells_cook = any("method" in node.item.traits for node in sentence[:3])
    return tells_cook and not _has_heading(sentence)


def _has_heading(sentence: list[Node]) -> bool:
    return any(Kind.HEADING in node.item.kinds for node in sentence)
