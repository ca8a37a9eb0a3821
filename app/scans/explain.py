"""Findings arranged for reading: marked in the list, and each reason said once."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from app.diet.conditions import Condition
from app.diet.findings import PRECEDENCE
from app.diet.verdicts import Assessment, Finding, Needs, Verdict, worst

AVOID_LIST = "Avoid list"


class Reason(NamedTuple):
    verdict: Verdict
    ingredients: str
    sentence: str
    needs: str


def marked(text: str, findings: Iterable[Finding]) -> list[tuple[str, Verdict | None]]:
    """The whole text in pieces, each with the worst that was found in it."""
    faults = {(f.span, f.verdict) for f in findings if f.span and f.verdict is not Verdict.CLEAR}
    cuts = sorted({0, len(text), *(edge for span, _ in faults for edge in span)})
    piece_at = {cut: number for number, cut in enumerate(cuts)}
    marks: list[Verdict | None] = [None] * (len(cuts) - 1)
    # The worst goes on last, over whatever it overlaps.
    for (start, end), verdict in sorted(faults, key=lambda fault: -PRECEDENCE[fault[1]]):
        marks[piece_at[start] : piece_at[end]] = [verdict] * (piece_at[end] - piece_at[start])
    # Underscores are how Open Food Facts writes bold type.
    pieces = (text[start:end].replace("_", "") for start, end in pairwise(cuts))
    return list(zip(pieces, marks, strict=True))


def reasons(findings: Iterable[Finding]) -> tuple[list[Reason], list[Reason]]:
    """The reasons that decide the verdict, and the lesser ones, worst first.

    Ingredients that share a reason, for the same needs, share a line.
    """
    needs_of: dict[tuple[Verdict, str, str], dict[str, None]] = {}
    for finding in findings:
        key = finding.verdict, finding.reason, finding.ingredient
        needs_of.setdefault(key, {})[_label(finding.condition)] = None
    lines: dict[tuple[Verdict, str, str], list[str]] = {}
    for (verdict, sentence, ingredient), needs in needs_of.items():
        lines.setdefault((verdict, sentence, ", ".join(needs)), []).append(ingredient)
    found = [
        Reason(verdict, ", ".join(filter(None, ingredients)), sentence, needs)
        for (verdict, sentence, needs), ingredients in lines.items()
    ]
    found.sort(key=lambda reason: PRECEDENCE[reason.verdict])
    deciding = [reason for reason in found if reason.verdict is found[0].verdict]
    return deciding, found[len(deciding) :]


def checked(needs: Needs, assessment: Assessment) -> list[tuple[str, Verdict]]:
    """Everything that was checked for one person, with its own verdict."""
    found = [(condition.label, verdict) for condition, verdict in assessment.verdicts.items()]
    if needs.avoid:
        listed = (finding.verdict for finding in assessment.findings if finding.condition is None)
        found.append((AVOID_LIST, worst(listed)))
    return found


def _label(condition: Condition | None) -> str:
    return condition.label if condition else AVOID_LIST
