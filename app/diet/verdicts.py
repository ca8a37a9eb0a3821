"""Whether someone can eat a product, and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from app.diet.avoid_list import find_avoided
from app.diet.conditions import Condition, Fodmap, conditions_from_tags
from app.diet.effects import effects
from app.diet.findings import PRECEDENCE, Assessment, Finding, Span, Verdict, worst
from app.diet.mentions import Stance
from app.diet.reading import Reading, amount, read, stance_of
from app.diet.recipes import is_spelled_out
from app.diet.rules import STRICT
from app.diet.vocabulary import NOTHING

__all__ = ["Assessment", "Doubt", "Evidence", "Finding", "Needs", "Verdict", "assess", "worst"]


class Doubt(StrEnum):
    LOW_CONFIDENCE = "low_confidence"
    REPORTED = "reported"
    UNCONFIRMED = "unconfirmed"


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that we hold on a product.

    `text` is the revision shown. Triggers in `other_texts` count, but their flaws do not. Tags are
    as Open Food Facts gives them.
    """

    text: str
    other_texts: tuple[str, ...] = ()
    allergen_tags: tuple[str, ...] = ()
    trace_tags: tuple[str, ...] = ()
    doubts: frozenset[Doubt] = frozenset()


@dataclass(frozen=True, slots=True)
class Needs:
    """One person's conditions, their own foods to avoid, and the FODMAPs that they tolerate."""

    conditions: tuple[Condition, ...]
    avoid: tuple[str, ...] = ()
    tolerated: frozenset[Fodmap] = frozenset()


_MOST_FLAWS = 20
_DOUBTS = {
    Doubt.LOW_CONFIDENCE: "The photo of this label was hard to read, so words may be missing.",
    Doubt.REPORTED: "Someone has reported this list as wrong, and we have yet to check it.",
    Doubt.UNCONFIRMED: "This list comes from one person's photo, and nobody has confirmed it yet.",
}


def assess(evidence: Evidence, needs: Needs) -> Assessment:
    """Never raises: a text that we cannot read is unknown, with a finding that says why."""
    checked = (*needs.conditions, None) if needs.avoid else needs.conditions
    if not checked:
        return Assessment(None, {}, ())
    text = evidence.text
    reading = read(text)
    findings = _triggers(text, reading, needs)
    if evidence.allergen_tags or evidence.trace_tags:
        findings += _from_tags(evidence, reading, needs, findings)
    for other in evidence.other_texts:
        findings += _from_other_revision(other, needs, findings)
    for flaw, span in reading.flaws[:_MOST_FLAWS]:
        words = _quote(text, span) if span else ""
        findings += [Finding(each, Verdict.UNKNOWN, words, flaw.value, span) for each in checked]
    for doubt in sorted(evidence.doubts):
        findings += [
            Finding(each, Verdict.UNKNOWN, "", _DOUBTS[doubt], None)
            for each in checked
            if doubt != Doubt.UNCONFIRMED or each in STRICT
        ]

    findings.sort(key=lambda finding: PRECEDENCE[finding.verdict])
    verdicts = dict.fromkeys(needs.conditions, Verdict.CLEAR)
    for finding in reversed(findings):
        if finding.condition:
            verdicts[finding.condition] = finding.verdict
    return Assessment(findings[0].verdict if findings else Verdict.CLEAR, verdicts, tuple(findings))


def _triggers(text: str, reading: Reading, needs: Needs) -> list[Finding]:
    found: dict[object, Finding] = {}
    savoury = "savoury" in reading.traits
    setting = frozenset({"american"}) if "american" in reading.traits else NOTHING
    savoury_setting = setting | {"savoury"}
    claims = _product_softeners(reading)
    for at, node in enumerate(reading.nodes):
        for mention in node.item.triggers:
            meaning = mention.meaning
            if meaning.conditions.isdisjoint(needs.conditions):
                continue
            stance = stance_of(node, mention)
            if stance is Stance.DENIED:
                continue
            span = node.offset + mention.span[0], node.offset + mention.span[1]
            for condition, verdict, reason, fodmap in effects(
                meaning,
                stance,
                amount(node),
                bool(meaning.made_with or meaning.usually)
                and is_spelled_out(reading.nodes, at, mention),
                claims | node.softeners | mention.softeners,
                savoury_setting if savoury or node.offset < reading.sweet_from else setting,
            ):
                if condition in needs.conditions and fodmap not in needs.tolerated:
                    key = condition, verdict, span, fodmap
                    found[key] = Finding(condition, verdict, _quote(text, span), reason, span)
    findings = list(found.values())
    for term in needs.avoid:
        for verdict, reason, span in find_avoided(reading, term):
            findings.append(Finding(None, verdict, _quote(text, span), reason, span))
    return list(dict.fromkeys(findings)) if needs.avoid else findings


def _product_softeners(reading: Reading) -> frozenset[str]:
    """A claim for the whole product counts for less than one beside an ingredient."""
    if not reading.claims:
        return NOTHING
    softeners = {"gluten-free-product"} if "gluten-free" in reading.claims else set()
    if "lactose-free" in reading.claims:
        softeners.add("lactose-free" if "lactase" in reading.traits else "lactose-free-product")
    return frozenset(softeners)


def _quote(text: str, span: Span) -> str:
    return " ".join(text[span[0] : span[1]].replace("_", "").split())


def _from_other_revision(text: str, needs: Needs, known: list[Finding]) -> list[Finding]:
    """The triggers in another revision that are worse than what we have already."""
    so_far: dict[Condition | None, int] = {}
    for finding in known:
        place = PRECEDENCE[finding.verdict]
        so_far[finding.condition] = min(place, so_far.get(finding.condition, place))
    preface = "Another version of this label lists this. "
    return [
        Finding(each.condition, each.verdict, each.ingredient, preface + each.reason, None)
        for each in _triggers(text, read(text), needs)
        if PRECEDENCE[each.verdict] < min(so_far.get(each.condition, 2), 2)
    ]


def _from_tags(
    evidence: Evidence, reading: Reading, needs: Needs, known: list[Finding]
) -> list[Finding]:
    said = {(finding.condition, finding.verdict) for finding in known}
    findings = []
    for condition, verdict, allergen, reason in _tagged(evidence, reading, needs):
        if condition in needs.conditions and (condition, verdict) not in said:
            said.add((condition, verdict))
            findings.append(Finding(condition, verdict, allergen.label, reason, None))
    return findings


def _tagged(
    evidence: Evidence, reading: Reading, needs: Needs
) -> Iterator[tuple[Condition, Verdict, Condition, str]]:
    declared = "Open Food Facts records this as an allergen in the product."
    for allergen in sorted(conditions_from_tags(evidence.allergen_tags)):
        yield allergen, Verdict.AVOID, allergen, declared
        if allergen is Condition.GLUTEN:
            claimed = "gluten-free" in reading.traits or "gluten-free" in reading.claims
            if claimed and reading.traits & {"oats", "wheat-starch", "malt-extract"}:
                reason = f"{declared} That may only be the cereal that the pack calls gluten-free."
                yield Condition.COELIAC, Verdict.CAUTION, allergen, reason
            else:
                yield Condition.COELIAC, Verdict.AVOID, allergen, declared
        elif allergen is Condition.MILK and "milk" not in reading.traits:
            reason = f"{declared} The list does not show in what form, so it may hold lactose."
            yield Condition.LACTOSE, Verdict.CAUTION, allergen, reason
            if Fodmap.LACTOSE not in needs.tolerated:
                yield Condition.IBS, Verdict.CAUTION, allergen, reason
    trace = "Open Food Facts records that the product may contain traces of this."
    for allergen in sorted(conditions_from_tags(evidence.trace_tags)):
        yield allergen, Verdict.CAUTION, allergen, trace
        if allergen is Condition.GLUTEN:
            yield Condition.COELIAC, Verdict.CAUTION, allergen, trace
        elif allergen is Condition.NUTS:
            reason = f"{trace} On a pack, a warning about nuts can mean peanuts too."
            yield Condition.PEANUTS, Verdict.CAUTION, allergen, reason
