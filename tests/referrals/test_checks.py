from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.referrals.checks import Evidence, outcome_of, run_checks
from app.referrals.timeline import window_after

CLEAN = Evidence(
    referee_has_account=True,
    sponsor_has_account=True,
    subscription_status="active",
    cancellation_scheduled=False,
    credited=False,
    refunded=False,
    disputed=False,
    paid_with=frozenset({"theirs"}),
    referee_methods=frozenset({"theirs"}),
    sponsor_methods=frozenset({"mine"}),
    used_methods=frozenset(),
    sponsor_validations=0,
)
FAULTS = [
    ("subscription", {"subscription_status": None}),
    ("subscription", {"subscription_status": "past_due"}),
    ("subscription", {"subscription_status": "a status that Stripe adds later"}),
    ("subscription", {"cancellation_scheduled": True}),
    ("invoice", {"credited": True}),
    ("invoice", {"refunded": True}),
    ("invoice", {"disputed": True}),
    ("referee", {"referee_has_account": False}),
    ("sponsor", {"sponsor_has_account": False}),
    ("own_method", {"sponsor_methods": frozenset({"mine", "theirs"})}),
    ("unused_method", {"used_methods": frozenset({"theirs"})}),
]
NO_FINGERPRINT = {"paid_with": frozenset({None})}


def outcome(last_chance=False, **changes):
    return outcome_of(run_checks(replace(CLEAN, **changes), 3), last_chance=last_chance)


@given(st.lists(st.sampled_from(FAULTS)))
def test_every_check_is_recorded_and_exactly_those_at_fault_fail(faults):
    changes = {field: value for _, change in faults for field, value in change.items()}
    checks = run_checks(replace(CLEAN, **changes), 3)
    assert len({check["name"] for check in checks}) == 7
    assert all(check["reads"] for check in checks)
    failed = {check["name"] for check in checks if check["result"] == "failed" and check["reason"]}
    assert failed == {name for name, _ in faults}
    assert outcome(**changes) == ("pending" if faults else "validated")
    assert outcome(last_chance=True, **changes) == ("given_up" if faults else "validated")


@pytest.mark.parametrize(("earlier", "expected"), [(2, "validated"), (3, "waiting")])
def test_no_fingerprint_passes_for_a_sponsors_first_three(earlier, expected):
    assert outcome(sponsor_validations=earlier, **NO_FINGERPRINT) == expected
    assert outcome(sponsor_validations=earlier) == "validated"


def test_an_operator_is_not_asked_about_a_referral_that_fails_anyway():
    assert outcome(sponsor_validations=3, refunded=True, **NO_FINGERPRINT) == "pending"


@given(st.datetimes(max_value=datetime(2100, 1, 1), timezones=st.just(UTC)))  # noqa: DTZ001
def test_the_window_is_days_16_to_45_whatever_the_hour(paid_at):
    window = window_after(paid_at, 16, 46)
    assert (window.first_day - paid_at.date()).days == 16
    assert (window.last_day - paid_at.date()).days == 45
