"""Whether someone can eat a product, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from app.diet.conditions import Condition, Needs
from app.diet.findings import PRECEDENCE, Assessment, Finding, Verdict, worst
from app.diet.judging.tags import from_tags
from app.diet.judging.triggers import find_triggers
from app.diet.reading import Reading, read
from app.diet.vocabulary.rules import STRICT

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
    reading = read(evidence.text)
    findings = find_triggers(reading, needs)
    if evidence.allergen_tags or evidence.trace_tags:
        findings += from_tags(evidence.allergen_tags, evidence.trace_tags, reading, needs, findings)
    for other in evidence.other_texts:
        findings += _from_other_revision(read(other), needs, findings)
    for flaw, span in reading.flaws[:_MOST_FLAWS]:
        words, reason = reading.quote(span) if span else "", str(flaw)
        findings += [Finding(each, Verdict.UNKNOWN, words, reason, span) for each in checked]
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


def assess_each(evidence: Evidence, people: Iterable[Needs]) -> list[Assessment]:
    return [assess(evidence, needs) for needs in people]


def _from_other_revision(reading: Reading, needs: Needs, known: list[Finding]) -> list[Finding]:
    """The triggers in another revision that are worse than what we have already."""
    so_far: dict[Condition | None, int] = {}
    for finding in known:
        place = PRECEDENCE[finding.verdict]
        so_far[finding.condition] = min(place, so_far.get(finding.condition, place))
    preface = "Another version of this label lists this. "
    return [
        Finding(each.condition, each.verdict, each.ingredient, preface + each.reason, None)
        for each in find_triggers(reading, needs)
        if each.verdict in (Verdict.AVOID, Verdict.CAUTION)
        and PRECEDENCE[each.verdict] < so_far.get(each.condition, len(Verdict))
    ]
