"""Whether a referral passes. Nothing here reads or writes anything."""

from dataclasses import dataclass
from enum import StrEnum

from app.referrals.models import Check, State


class Reads(StrEnum):
    NOW = "now"
    PAYMENT = "at the payment"
    BOTH = "at each payment, and now"


class Result(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NEEDS_OPERATOR = "needs an operator"


@dataclass(frozen=True)
class Evidence:
    """A method is the keyed hash of a card or bank account."""

    referee_has_account: bool
    sponsor_has_account: bool
    # Of the referee's subscription that has not ended, if there is one.
    subscription_status: str | None
    cancellation_scheduled: bool
    # What has become of the payment's invoice.
    credited: bool
    refunded: bool
    disputed: bool
    # What settled that invoice. None stands for a payment with no fingerprint.
    paid_with: frozenset[str | None]
    # All that each has ever paid with, and all that each has saved now.
    referee_methods: frozenset[str]
    sponsor_methods: frozenset[str]
    # Those of the referee's methods that made another validated referral's payment.
    used_methods: frozenset[str]
    sponsor_validations: int


def run_checks(evidence: Evidence, allowed_without_fingerprint: int) -> list[Check]:
    """Every check, whatever the others found."""
    return [
        _check("subscription", Reads.NOW, _subscription_fault(evidence)),
        _check("invoice", Reads.NOW, _invoice_fault(evidence)),
        _check(
            "referee",
            Reads.NOW,
            None if evidence.referee_has_account else "The referee is deleted or unconfirmed.",
        ),
        _check(
            "sponsor",
            Reads.NOW,
            None if evidence.sponsor_has_account else "The sponsor is deleted or suspended.",
        ),
        _check(
            "own_method",
            Reads.BOTH,
            "The referee and the sponsor share a card or bank account."
            if evidence.referee_methods & evidence.sponsor_methods
            else None,
        ),
        _check(
            "unused_method",
            Reads.BOTH,
            "The referee's card or bank account paid for another validated referral."
            if evidence.used_methods
            else None,
        ),
        _check(
            "fingerprint",
            Reads.PAYMENT,
            _fingerprint_doubt(evidence, allowed_without_fingerprint),
            otherwise=Result.NEEDS_OPERATOR,
        ),
    ]


def outcome_of(checks: list[Check], *, last_chance: bool) -> State:
    """An operator is asked only about a referral that has nothing else against it."""
    results = {check["result"] for check in checks}
    if Result.FAILED in results:
        return State.GIVEN_UP if last_chance else State.PENDING
    return State.WAITING if Result.NEEDS_OPERATOR in results else State.VALIDATED


def summary(checks: list[Check]) -> str:
    return " ".join(filter(None, (check["reason"] for check in checks))) or "Every check passed."


def _check(name: str, reads: Reads, fault: str | None, otherwise: Result = Result.FAILED) -> Check:
    result = otherwise if fault else Result.PASSED
    return {"name": name, "reads": reads.value, "result": result.value, "reason": fault}


def _subscription_fault(evidence: Evidence) -> str | None:
    if evidence.subscription_status is None:
        return "The referee's subscription has ended."
    if evidence.subscription_status != "active":
        return f"The referee's subscription is {evidence.subscription_status}, and not active."
    if evidence.cancellation_scheduled:
        return "The referee's subscription has a cancellation scheduled."
    return None


def _invoice_fault(evidence: Evidence) -> str | None:
    reversals = {
        "a credit note": evidence.credited,
        "a refund": evidence.refunded,
        "a dispute": evidence.disputed,
    }
    found = [name for name, happened in reversals.items() if happened]
    return f"The invoice has {' and '.join(found)}." if found else None


def _fingerprint_doubt(evidence: Evidence, allowed: int) -> str | None:
    if None not in evidence.paid_with or evidence.sponsor_validations < allowed:
        return None
    return (
        "The payment has no fingerprint, and the sponsor already has "
        f"{evidence.sponsor_validations} validated."
    )
