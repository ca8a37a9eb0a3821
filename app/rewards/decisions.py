"""The next thing to do about one user's rewards. Nothing here reads or writes anything.

Each decision rests on what Stripe shows and never on what we meant to happen, so a lost reply, a
crash and an edit in the dashboard all come out the same way.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from app.billing.models import RUNNING, UNPAID, Invoice, Subscription
from app.billing.prices import is_too_small_to_charge, percent_of
from app.rewards.models import LIVE, Redemption, State
from app.rewards.position import Position

FINALISED = ("open", "paid", "uncollectible")
HOUR = timedelta(hours=1)


@dataclass(frozen=True)
class Terms:
    percent: int
    coupon: int


@dataclass(frozen=True)
class Attach:
    subscription: Subscription
    terms: Terms


@dataclass(frozen=True)
class Confirm:
    redemption: Redemption
    discount_id: str


@dataclass(frozen=True)
class Spend:
    redemption: Redemption
    invoice: Invoice
    discount_id: str


@dataclass(frozen=True)
class Close:
    redemption: Redemption
    state: State


@dataclass(frozen=True)
class Adopt:
    """A closed try's coupon has turned up after all, and is paid for from the bank."""

    earlier: Redemption


@dataclass(frozen=True)
class Detach:
    """Take every reward coupon off a subscription and its drafts."""

    subscription: Subscription


@dataclass(frozen=True)
class Strip:
    """Take every reward coupon off one draft."""

    draft: Invoice


@dataclass(frozen=True)
class Expire:
    checkout_session_id: str


Step = Attach | Confirm | Spend | Close | Adopt | Detach | Strip | Expire


def terms_for(banked: int, amount: int, currency: str) -> Terms:
    """What to redeem against a bill. Stripe would add too small a remainder to the next one."""
    percent = min(banked, 100)
    left = amount - percent_of(amount, percent)
    return Terms(percent, 100 if percent and is_too_small_to_charge(left, currency) else percent)


def next_step(position: Position) -> Step | None:
    live = position.live
    if returned := _return_voided(position):
        return returned
    if live and live.awaits_checkout:
        return _expire_unwanted(position, live)
    if step := _account_for_invoices(position) or _strip_held_drafts(position):
        return step
    if live:
        return _follow(position, live)
    return _account_for_strays(position) or _attach(position)


def next_look(position: Position, now: datetime) -> datetime | None:
    """With no step left: when to read Stripe again, in case no webhook prompts us."""
    live, subscription = position.live, position.subscription
    if live and subscription and not (live.awaits_checkout or position.next_draft(subscription)):
        return max(now, subscription.period_end) + HOUR
    held_up = position.free and subscription and subscription.renews
    return now + HOUR if live or held_up else None


def _return_voided(position: Position) -> Close | None:
    void = {invoice.id for invoice in position.invoices if invoice.status == "void"}
    for redemption in position.redemptions:
        if redemption.state is State.SPENT and redemption.invoice_id in void:
            return Close(redemption, State.VOIDED)
    return None


def _expire_unwanted(position: Position, live: Redemption) -> Expire | None:
    subscribed = any(subscription.status in RUNNING for subscription in position.subscriptions)
    unwanted = subscribed or position.deleted or position.holds_withdrawn_reward
    return Expire(live.checkout_session_id) if unwanted and live.checkout_session_id else None


def _account_for_invoices(position: Position) -> Step | None:
    """Every reward discount that took something off a finalised invoice is paid for once."""
    live = position.live
    explained = position.explained
    for invoice in position.invoices:
        if invoice.status not in FINALISED or invoice.id in explained:
            continue
        taken = {position.coupon_of(d): d["id"] for d in position.ours(invoice) if d["amount"] > 0}
        carried = [
            redemption
            for redemption in position.redemptions
            if redemption.coupon in taken
            and redemption.subscription_id == invoice.subscription_id
            and redemption.after_invoice < invoice.id
        ]
        if live and live in carried:
            return Spend(live, invoice, taken[live.coupon])
        available = position.free + (live.percent if live else 0)
        if earlier := _closed_try(position, carried, available):
            # The live one holds the very rewards that this invoice has used.
            return _abandon(position, live) if live else Adopt(earlier)
    return None


def _strip_held_drafts(position: Position) -> Strip | None:
    """A reward would wait on one for ever, or be billed on it and on the next invoice too."""
    for subscription in position.subscriptions:
        for draft in position.drafts(subscription):
            if position.ours(draft) and draft is not position.next_draft(subscription):
                return Strip(draft)
    return None


def _follow(position: Position, live: Redemption) -> Step | None:
    subscription = _subscription_of(position, live)
    waiting = position.waiting(subscription)
    ours = [discount for discount in waiting if position.coupon_of(discount) == live.coupon]
    if not ours and (discount_id := _nameless_discount(position, live)):
        return Confirm(live, discount_id)
    if not ours or _must_come_off(subscription) or position.holds_withdrawn_reward:
        return _abandon(position, live)
    if _is_stacked(position, subscription) or _hides_a_discount(position, subscription):
        return Detach(subscription)
    if live.state is State.SENDING or live.discount_id is None:
        return Confirm(live, ours[0]["id"])
    return None


def _nameless_discount(position: Position, live: Redemption) -> str | None:
    """Its discount, if the coupon was deleted before we saw the id that the discount now has."""
    subscription = _subscription_of(position, live)
    # Someone else's discount that outlasts a bill is on both the bill and the subscription.
    lasting = position.nameless(subscription)
    explained = position.explained
    for invoice in position.invoices:
        later = invoice.subscription_id == subscription.id and invoice.id > live.after_invoice
        if not later or invoice.id in explained or invoice.status not in (*FINALISED, "draft"):
            continue
        nameless, left = position.nameless(invoice), subscription.amount
        for discount in invoice.discounts:
            # Stripe may round either way.
            fits = discount["amount"] and abs(discount["amount"] * 100 - left * live.coupon) < 100
            if fits and discount in nameless and len(nameless) > len(lasting):
                return discount["id"]
            left -= discount["amount"]
    # The reply was lost, but the stamp shows that the write landed, and it put our coupon last.
    landed = live.state is State.SENDING and _is_stamped(position, live)
    return lasting[-1]["id"] if landed and lasting else None


def _abandon(position: Position, live: Redemption) -> Detach | Close:
    """Its rewards return to the bank only once Stripe no longer shows its coupon."""
    subscription = _subscription_of(position, live)
    if any(position.coupon_of(d) == live.coupon for d in position.waiting(subscription)):
        return Detach(subscription)
    arrived = live.state is State.ATTACHED or _is_stamped(position, live)
    return Close(live, State.GONE if arrived else State.NO_TRACE)


def _account_for_strays(position: Position) -> Adopt | Detach | None:
    """With nothing live, a reward coupon at Stripe is a write that landed late, or is not ours."""
    for subscription in position.subscriptions:
        coupons = {position.coupon_of(discount) for discount in position.waiting(subscription)}
        if not coupons:
            continue
        tries = [
            redemption
            for redemption in position.redemptions
            if {redemption.coupon} == coupons and redemption.subscription_id == subscription.id
        ]
        earlier = _closed_try(position, tries, position.free)
        if earlier and not _must_come_off(subscription):
            return Adopt(earlier)
        return Detach(subscription)
    return None


def _attach(position: Position) -> Attach | None:
    subscription = position.subscription
    if not (position.free and subscription and subscription.renews):
        return None
    if position.next_draft(subscription) or _may_come_back(position, subscription):
        return None
    amount = position.before_rewards(subscription)
    return Attach(subscription, terms_for(position.free, amount, subscription.currency))


def _may_come_back(position: Position, subscription: Subscription) -> bool:
    """A plan change voids an unpaid bill and makes the next in one go.

    If voiding puts that bill's coupon back, a coupon that we had attached would share the new one.
    """
    latest = position.latest_invoice(subscription)
    return bool(latest and latest.status in UNPAID and position.ours(latest))


def _closed_try(position: Position, tries: list[Redemption], available: int) -> Redemption | None:
    """Of the closed tries that the bank can pay for, the one that is stamped, or else the last."""
    closed = [r for r in tries if r.state not in (*LIVE, State.SPENT) and r.percent <= available]
    return max(closed, key=lambda r: (_is_stamped(position, r), r.id), default=None)


def _must_come_off(subscription: Subscription) -> bool:
    """A reward is a share of one month, on a bill that will really be sent."""
    return subscription.ended or not (subscription.monthly and subscription.collecting)


def _is_stacked(position: Position, subscription: Subscription) -> bool:
    holders: list[Subscription | Invoice] = [subscription, *position.drafts(subscription)]
    return any(len(position.ours(holder)) > 1 for holder in holders)


def _hides_a_discount(position: Position, subscription: Subscription) -> bool:
    """The customer was given one after ours went on. Attaching afresh keeps both."""
    inherited = any(other.get("inherited") for other in position.others(subscription))
    return inherited and bool(position.ours(subscription)) and not position.next_draft(subscription)


def _is_stamped(position: Position, redemption: Redemption) -> bool:
    return _subscription_of(position, redemption).stamp == str(redemption.id)


def _subscription_of(position: Position, redemption: Redemption) -> Subscription:
    return next(s for s in position.subscriptions if s.id == redemption.subscription_id)
