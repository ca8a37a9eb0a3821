"""Whether someone can eat a product, and why."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from app.diet.conditions import ALLERGENS, Condition, Fodmap, conditions_from_tags
from app.diet.lexicon import TRIGGERS, knows_word


class Verdict(StrEnum):
    AVOID = "avoid"
    CAUTION = "caution"
    UNKNOWN = "unknown"
    CLEAR = "clear"


class Doubt(StrEnum):
    LOW_CONFIDENCE = "low_confidence"
    REPORTED = "reported"
    UNCONFIRMED = "unconfirmed"


@dataclass(frozen=True, slots=True)
class Evidence:
    text: str
    other_texts: tuple[str, ...] = ()
    allergen_tags: tuple[str, ...] = ()
    trace_tags: tuple[str, ...] = ()
    doubts: frozenset[Doubt] = frozenset()


@dataclass(frozen=True, slots=True)
class Needs:
    conditions: tuple[Condition, ...]
    avoid: tuple[str, ...] = ()
    tolerated: frozenset[Fodmap] = frozenset()


@dataclass(frozen=True, slots=True)
class Finding:
    condition: Condition | None
    verdict: Verdict
    ingredient: str
    reason: str
    span: tuple[int, int] | None

    def as_json(self) -> dict[str, object]:
        return {
            "condition": self.condition,
            "verdict": self.verdict,
            "ingredient": self.ingredient,
            "reason": self.reason,
            "span": self.span and list(self.span),
        }


@dataclass(frozen=True, slots=True)
class Assessment:
    verdict: Verdict | None
    verdicts: dict[Condition, Verdict]
    findings: tuple[Finding, ...]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.CLEAR)


def assess(evidence: Evidence, needs: Needs) -> Assessment:
    found = []
    for need in (*needs.conditions, *([None] if needs.avoid else [])):
        triggers = TRIGGERS.get(need, need or "").split() if need else needs.avoid
        for number, text in enumerate((evidence.text, *evidence.other_texts)):
            for word in re.finditer(r"[^\W\d_]+", text):
                span = None if number else word.span()
                if word[0].lower() in triggers:
                    found.append(Finding(need, Verdict.AVOID, word[0], "It is listed.", span))
                elif span and not knows_word(word[0]):
                    found.append(Finding(need, Verdict.UNKNOWN, word[0], "Not recognised.", span))
        if need in conditions_from_tags(evidence.allergen_tags):
            found.append(Finding(need, Verdict.AVOID, "", "It is declared.", None))
        if need in conditions_from_tags(evidence.trace_tags):
            found.append(Finding(need, Verdict.CAUTION, "", "It may be present.", None))
        strict = need in (*ALLERGENS, Condition.COELIAC)
        if not evidence.text or evidence.doubts - (set() if strict else {Doubt.UNCONFIRMED}):
            found.append(Finding(need, Verdict.UNKNOWN, "", "The list is in doubt.", None))
    verdicts = {c: worst(f.verdict for f in found if f.condition is c) for c in needs.conditions}
    overall = worst(f.verdict for f in found) if needs.conditions or needs.avoid else None
    return Assessment(overall, verdicts, tuple(found))
