"""The findings that a label's own words give for one person."""

import re

from app.diet.conditions import Condition, Fodmap, Needs
from app.diet.findings import Finding
from app.diet.item.mentions import Mention
from app.diet.judging.avoid_list import find_avoided
from app.diet.judging.effects import Effect, effects
from app.diet.judging.recipes import is_spelled_out
from app.diet.parser import Node
from app.diet.reading import Reading, amount, stance_of
from app.diet.vocabulary.meanings import NOTHING, Kind

_ROOM_FOR_A_SECOND = 82.5  # per cent: a first ingredient above this leaves no large share
_HIGH_IN_FAT = 17.5  # grams
_WEIGHT = re.compile(
    r"""(?:(?!(?<![^\W_])(?:per|pour|pro|por|je|net|netto)(?![^\W_]))[^\d.,;]){1,60}  # not a pack's
    (?:(?:per|pour|pro|por|je)[^\d.,;]{0,8}100\s*+g[\s:]++)?
    (\d{2,3}(?:[.,]\d{1,2})?)\s*g\b""",
    re.IGNORECASE | re.VERBOSE,
)


def find_triggers(reading: Reading, needs: Needs) -> list[Finding]:
    findings = _for_conditions(reading, frozenset(needs.conditions), needs.tolerated)
    avoided = (place for term in needs.avoid for place in find_avoided(reading, term))
    for verdict, reason, span in dict.fromkeys(avoided) if needs.avoid else ():
        findings.append(Finding(None, verdict, reading.quote(span), reason, span))
    return findings


def _for_conditions(
    reading: Reading, conditions: frozenset[Condition], tolerated: frozenset[Fodmap]
) -> list[Finding]:
    found: dict[object, Finding] = {}
    claims = _product_softeners(reading)
    for at, node in enumerate(reading.nodes):
        for mention in node.item.triggers:
            if mention.meaning.conditions.isdisjoint(conditions):
                continue
            span = node.offset + mention.span[0], node.offset + mention.span[1]
            words = ""
            for condition, verdict, reason, fodmap in _effects_of(mention, at, reading, claims):
                if condition in conditions and fodmap not in tolerated:
                    words = words or reading.quote(span)
                    finding = Finding(condition, verdict, words, reason, span)
                    found[condition, verdict, span, fodmap] = finding
    return list(found.values())


def _effects_of(
    mention: Mention, at: int, reading: Reading, claims: frozenset[str]
) -> tuple[Effect, ...]:
    node, meaning, softeners = reading.nodes[at], mention.meaning, mention.softeners
    if claims or node.softeners:
        softeners |= claims | node.softeners
    asks = meaning.asks
    setting = asks and frozenset([name for name in asks if _holds(name, node, reading)])
    is_assumed = bool(meaning.made_with or meaning.usually)
    spelled_out = is_assumed and is_spelled_out(reading.nodes, at, mention)
    return effects(meaning, stance_of(node, mention), amount(node), spelled_out, softeners, setting)


def _holds(circumstance: str, node: Node, reading: Reading) -> bool:
    """What a rule's `when` may test, apart from how the label speaks of the food."""
    match circumstance:
        case "american":
            return "american" in reading.traits
        case "savoury":
            return node.offset < reading.sweet_from
        case "milkless":
            return "milk" not in reading.traits
        case "fishless":
            return reading.traits.isdisjoint(("fish", "crustacean", "mollusc"))
        case "meat":
            return Kind.MEAT in node.item.kinds and not node.parts
        case "second":
            is_second = node.place == 1 and not node.depth and node.percent is None
            return is_second and (reading.leading[0].percent or 0) < _ROOM_FOR_A_SECOND
        case "heavy":
            weight = _WEIGHT.match(reading.text, node.offset)
            return bool(weight and float(weight[1].replace(",", ".")) > _HIGH_IN_FAT)
        case "dried" | "concentrated":
            return circumstance in node.item.traits
    return False


def _product_softeners(reading: Reading) -> frozenset[str]:
    """A claim for the whole product counts for less than one beside an ingredient."""
    if not reading.claims:
        return NOTHING
    softeners = {"gluten-free-product"} if "gluten-free" in reading.claims else set()
    if "lactose-free" in reading.claims:
        softeners.add("lactose-free" if "lactase" in reading.traits else "lactose-free-product")
    return frozenset(softeners)
