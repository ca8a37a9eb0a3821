"""The answer to "can I eat this?": verdicts, and the findings behind them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from app.diet.conditions import Condition

Span = tuple[int, int]


class Verdict(StrEnum):
    """In order of precedence."""

    AVOID = "avoid"
    CAUTION = "caution"
    UNKNOWN = "unknown"
    CLEAR = "clear"


PRECEDENCE = {verdict: place for place, verdict in enumerate(Verdict)}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict that takes precedence; clear if there is none."""
    return min(verdicts, key=PRECEDENCE.__getitem__, default=Verdict.CLEAR)


class Finding(NamedTuple):
    """One reason for a verdict. A finding whose verdict is clear is a note.

    `condition` is None for the personal avoid list. `span` indexes the text that is shown; it is
    None when the finding comes from another revision, from a tag or from a doubt.
    """

    condition: Condition | None
    verdict: Verdict
    ingredient: str
    reason: str
    span: Span | None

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
    """`verdict` is the worst of all, or None with nothing to check. Findings come worst first."""

    verdict: Verdict | None
    verdicts: dict[Condition, Verdict]
    findings: tuple[Finding, ...]
