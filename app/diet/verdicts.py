"""Whether someone can eat a product, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain

from app.diet.avoid_list import find_avoided
from app.diet.conditions import Condition, Fodmap, conditions_from_tags
from app.diet.effects import effects
from app.diet.findings import PRECEDENCE, Assessment, Finding, Span, Verdict, worst
from app.diet.reading import Reading, amount, read, stance_of
from app.diet.recipes import is_spelled_out
from app.diet.rules import STRICT
from app.diet.tags import declared, traces
from app.diet.vocabulary import NOTHING, Kind

__all__ = [
    "Assessment",
    "Doubt",
    "Evidence",
    "Finding",
    "Needs",
    "Verdict",
    "assess",
    "assess_each",
    "worst",
]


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
# By whether the label is American: what rules may test in a sweet food, and in a savoury one.
_SETTINGS = {
    False: (NOTHING, frozenset({"savoury"})),
    True: (frozenset({"american"}), frozenset({"american", "savoury"})),
}
_STATES_OF_FRUIT = frozenset({"dried", "concentrated"})
_DOUBTS = {
    Doubt.LOW_CONFIDENCE: "The photo of this label was hard to read, so words may be missing.",
    Doubt.REPORTED: "Someone has reported this list as wrong, and we have yet to check it.",
    Doubt.UNCONFIRMED: "This list comes from one person's photo, and nobody has confirmed it yet.",
}


class _Readings(dict[str, Reading]):
    def __missing__(self, text: str) -> Reading:
        return self.setdefault(text, read(text))


def assess(evidence: Evidence, needs: Needs) -> Assessment:
    """Never raises: a text that we cannot read is unknown, with a finding that says why."""
    return _assess(evidence, needs, _Readings())


def assess_each(evidence: Evidence, people: Iterable[Needs]) -> list[Assessment]:
    """The same for several people, reading each text once."""
    readings = _Readings()
    return [_assess(evidence, needs, readings) for needs in people]


def _assess(evidence: Evidence, needs: Needs, readings: _Readings) -> Assessment:
    checked = (*needs.conditions, None) if needs.avoid else needs.conditions
    if not checked:
        return Assessment(None, {}, ())
    text = evidence.text
    reading = readings[text]
    findings = _triggers(text, reading, needs)
    if evidence.allergen_tags or evidence.trace_tags:
        findings += _from_tags(evidence, reading, needs, findings)
    for other in evidence.other_texts:
        findings += _from_other_revision(other, readings[other], needs, findings)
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
    findings = _for_conditions(text, reading, frozenset(needs.conditions), needs.tolerated)
    avoided = (place for term in needs.avoid for place in find_avoided(reading, term))
    for verdict, reason, span in dict.fromkeys(avoided) if needs.avoid else ():
        findings.append(Finding(None, verdict, _quote(text, span), reason, span))
    return findings


def _for_conditions(
    text: str, reading: Reading, conditions: frozenset[Condition], tolerated: frozenset[Fodmap]
) -> list[Finding]:
    found: dict[object, Finding] = {}
    sweet_setting, savoury_setting = _SETTINGS["american" in reading.traits]
    sweet_from = len(text) if "savoury" in reading.traits else reading.sweet_from
    claims = _product_softeners(reading)
    for at, node in enumerate(reading.nodes):
        for mention in node.item.triggers:
            meaning = mention.meaning
            if meaning.conditions.isdisjoint(conditions):
                continue
            is_assumed = bool(meaning.made_with or meaning.usually)
            softeners = mention.softeners
            if claims or node.softeners:
                softeners = softeners | claims | node.softeners
            setting = savoury_setting if node.offset < sweet_from else sweet_setting
            if meaning.kind is Kind.FRUIT:
                setting |= node.item.traits & _STATES_OF_FRUIT
            for condition, verdict, reason, fodmap in effects(
                meaning,
                stance_of(node, mention),
                amount(node),
                is_assumed and is_spelled_out(reading.nodes, at, mention),
                softeners,
                setting,
            ):
                if condition in conditions and fodmap not in tolerated:
                    start, end = mention.span
                    span = node.offset + start, node.offset + end
                    finding = Finding(condition, verdict, _quote(text, span), reason, span)
                    found[condition, verdict, span, fodmap] = finding
    return list(found.values())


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


def _from_other_revision(
    text: str, reading: Reading, needs: Needs, known: list[Finding]
) -> list[Finding]:
    """The triggers in another revision that are worse than what we have already."""
    so_far: dict[Condition | None, int] = {}
    for finding in known:
        place = PRECEDENCE[finding.verdict]
        so_far[finding.condition] = min(place, so_far.get(finding.condition, place))
    preface = "Another version of this label lists this. "
    return [
        Finding(each.condition, each.verdict, each.ingredient, preface + each.reason, None)
        for each in _triggers(text, reading, needs)
        if each.verdict in (Verdict.AVOID, Verdict.CAUTION)
        and PRECEDENCE[each.verdict] < so_far.get(each.condition, len(Verdict))
    ]


def _from_tags(
    evidence: Evidence, reading: Reading, needs: Needs, known: list[Finding]
) -> list[Finding]:
    """What the tags say that the text has not said already."""
    said = {(finding.condition, finding.verdict) for finding in known}
    findings = []
    tagged = chain(
        declared(conditions_from_tags(evidence.allergen_tags), reading, needs.tolerated),
        traces(conditions_from_tags(evidence.trace_tags)),
    )
    for condition, verdict, allergen, reason in tagged:
        if condition in needs.conditions and (condition, verdict) not in said:
            said.add((condition, verdict))
            findings.append(Finding(condition, verdict, allergen.label, reason, None))
    return findings
