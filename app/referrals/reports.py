"""What both jobs say about each row, and how they keep one bad row from stopping the rest."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import stripe

from app.billing.claims import LeaseLost
from app.core.alerts import alert
from app.core.database import db
from app.core.errors import Refusal
from app.referrals.models import Check

FAILED = "failed"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    # "referral" or "voucher".
    kind: str
    id: int
    outcome: str
    reason: str
    checks: list[Check] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        record = {self.kind: self.id, "outcome": self.outcome, "reason": self.reason}
        return {**record, "checks": self.checks} if self.checks else record

    def __str__(self) -> str:
        checks = (f"\n  {c['name']:14} {c['result']:18} {c['reads']}" for c in self.checks)
        return f"{self.kind.title()} {self.id}: {self.outcome}. {self.reason}{''.join(checks)}"


def tally(reports: Iterable[Report]) -> Counter[str]:
    return Counter(report.outcome for report in reports)


def attempt(kind: str, row_id: int, work: Callable[[int], Report]) -> Report:
    """Do one row's work in its own transaction. Whatever goes wrong becomes its outcome."""
    try:
        report = work(row_id)
        db.session.commit()
    except Exception as error:
        db.session.rollback()
        expected = isinstance(error, stripe.StripeError | Refusal | LeaseLost)
        log.warning("Work on %s %d failed: %r", kind, row_id, error, exc_info=not expected)
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        if not expected:
            alert(f"{kind}-failing", f"Work on {kind} {row_id} failed. {reason}")
            db.session.commit()
        return Report(kind, row_id, FAILED, reason)
    return report
