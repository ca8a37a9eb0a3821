"""Judges a simulation from Stripe's invoices and from what the people did. It uses no app code."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

NEVER = datetime(9000, 1, 1, tzinfo=UTC)
REWARD = re.compile(r"munchable-reward-(\d+)pct")
# With another 10% off, 97% leaves under the minimum charge and so goes out as the 100% coupon.
LEAST_THAT_IS_FREE = 97
# Low enough for three people to reach.
TIERS = (1, 2)
STATES = """
    SELECT 'redemption ' || state FROM redemptions
    UNION ALL SELECT 'referral ' || state FROM referrals
    UNION ALL SELECT 'voucher' FROM vouchers
"""
ROUNDED_UP_FROM = """
    SELECT sum(allocations.percent) FROM allocations
    JOIN redemptions ON redemptions.id = allocations.redemption_id
    JOIN invoices ON invoices.id = redemptions.invoice_id
    WHERE invoices.stripe_id = ?
"""


@dataclass
class Balance:
    earned: int
    taken: int

    @property
    def lost(self):
        return max(0, self.earned - self.taken)

    @property
    def doubled(self):
        return max(0, self.taken - self.earned)


def rewards_on(invoice):
    """The percent of each reward discount on an invoice, and what it took off."""
    amounts = {line["discount"]: line["amount"] for line in invoice["total_discount_amounts"] or []}
    named = ((REWARD.fullmatch(d["source"]["coupon"]), d["id"]) for d in invoice["discounts"])
    return [(int(match[1]), amounts.get(discount, 0)) for match, discount in named if match]


def billed(invoices):
    """Each invoice that stands and that a reward took something off, with that percent."""
    for invoice in invoices:
        rewards = rewards_on(invoice)
        assert len(rewards) <= 1, f"{invoice['id']} carries two reward discounts"
        if rewards and rewards[0][1] and invoice["status"] not in ("draft", "void"):
            yield invoice, rewards[0][0]


def check_so_far(invoices, subscriptions, most_earned):
    """What must hold at every moment, whatever is failing."""
    least = sum(min(percent, LEAST_THAT_IS_FREE) for _, percent in billed(invoices))
    assert least <= most_earned, f"{least}% has come off bills, of {most_earned}% earned"
    running = [s for s in subscriptions if s["status"] not in ("canceled", "incomplete_expired")]
    assert len(running) <= 1, "two subscriptions are running"
    for invoice, _ in billed(invoices):
        # A plan change credits unused time, which was unknown when the coupon went on.
        if all(line["amount"] >= 0 for line in invoice["lines"]["data"]):
            assert not 0 < invoice["total"] < 30, f"{invoice['id']} is too small to charge"


def balance(invoices, earned, database):
    """Once every bank is empty. An invoice cannot say whether its 100% stood for 98, so for that
    one figure this asks the database, and accepts only an answer that the terms allow."""
    taken = 0
    for invoice, percent in billed(invoices):
        if percent == 100:
            (percent,) = database.execute(ROUNDED_UP_FROM, [invoice["id"]]).fetchone()
            assert percent in range(LEAST_THAT_IS_FREE, 101), f"{invoice['id']} was free"
        taken += percent
    return Balance(earned, taken)


def earned_by_referrals(person, referees, database):
    """Which referrals validated depends on when the job ran, and `check_referral` judges that."""
    validated = sum(_referral(referee, database)[1] is not None for referee in referees)
    own = _referral(person, database)[1] is not None
    return 50 * validated + 25 * own + 100 * sum(validated >= tier for tier in TIERS)


def check_referral(referee, sponsor, database, storm_ended):
    """After the storm an operator gives each missed referral its check, however late."""
    state, validated_at = _referral(referee, database)
    invoices = [invoice for invoice in referee.objects("invoice") if invoice["amount_paid"]]
    if not invoices:
        assert validated_at is None, "a referral validated with no payment"
        return
    invoice = min(invoices, key=lambda paid: paid["status_transitions"]["paid_at"])
    paid_at = datetime.fromtimestamp(invoice["status_transitions"]["paid_at"], UTC)
    if validated_at is None:
        blameless = (referee.troubled_at or NEVER) > paid_at + timedelta(days=46)
        if blameless and sponsor.troubled_at is None and len(_cards(referee)) == 1:
            assert state != "given_up", "a sound referral was given up"
        return
    age = (validated_at.date() - paid_at.date()).days
    assert age >= 16, "it validated too soon"
    assert age < 46 or validated_at > storm_ended, "the daily job validated it too late"
    assert referee.reversed_at.get(invoice["id"], NEVER) > validated_at, "its payment was reversed"
    shared = _cards(referee, paid_at) & _cards(sponsor, validated_at - timedelta(seconds=1))
    assert not shared, "the referee paid with the sponsor's card"


def _referral(referee, database):
    query = "SELECT state, validated_at FROM referrals WHERE referee_id = ?"
    state, validated_at = database.execute(query, [referee.id]).fetchone() or (None, None)
    return state, validated_at and datetime.fromisoformat(validated_at).replace(tzinfo=UTC)


def _cards(person, until=NEVER):
    return {
        charge["payment_method_details"]["card"]["fingerprint"]
        for charge in person.objects("charge")
        if charge["status"] == "succeeded" and charge["created"] <= until.timestamp()
    }
