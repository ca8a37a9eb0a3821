"""What happened at Stripe between the payment and the check."""

from app.billing import payments
from app.site import everything
from sandbox.faults import Faults
from tests.referrals.support import new_card, rewards


def test_what_became_of_a_payment_is_seen_though_no_webhook_came(world, stripe, sponsor, refer):
    refunded, disputed, credited, ended = (refer() for _ in range(4))
    world.stripe.faults = Faults(drop_webhook=1)
    world.stripe.act.refund(refunded.invoices[0]["id"], 1)
    world.stripe.act.dispute(disputed.invoices[0]["id"])
    stripe.credit_notes.create(
        {"invoice": credited.invoices[0]["id"], "amount": 100, "credit_amount": 100}
    )
    stripe.subscriptions.cancel(ended.subscription["id"])

    refunded.reach_day(16)
    assert refunded.faults == {"invoice": "The invoice has a refund."}
    assert disputed.faults == {"invoice": "The invoice has a dispute."}
    assert credited.faults == {"invoice": "The invoice has a credit note."}
    assert ended.faults == {"subscription": "The referee's subscription has ended."}
    assert rewards(sponsor) == []


def test_two_partial_refunds_in_any_order_and_repeated_block_the_referral(world, friend):
    world.stripe.faults = Faults(seed=1, repeat_webhook=1, shuffle_webhooks=True)
    for amount in (300, 200):
        world.stripe.act.refund(friend.invoices[0]["id"], amount)
    friend.reach_day(16)
    assert [payment.refunded for payment in payments.history(friend.id)] == [500]
    assert friend.decisions[-1].reason == "The invoice has a refund."


def test_a_refund_of_a_later_invoice_does_not_matter(world, friend):
    friend.set_clock(friend.day(33))
    world.stripe.run_due()
    world.stripe.act.refund(friend.invoices[1]["id"])
    world.catch_up()
    assert friend.state == "validated"


def test_the_sponsors_card_is_remembered_when_nobody_has_it_saved(world, stripe, sponsor, refer):
    card = new_card()
    sponsor.subscribe(card)
    replaced, removed = refer(card), refer(card)
    world.stripe.act.change_card(replaced.customer, new_card())
    world.stripe.act.remove_cards(removed.customer)
    stripe.customers.delete(sponsor.customer)

    replaced.reach_day(16)
    assert list(replaced.faults) == list(removed.faults) == ["own_method"]
    assert rewards(sponsor) == []


def test_a_history_with_no_current_method_passes(world, friend):
    world.stripe.act.remove_cards(friend.customer)
    friend.reach_day(16)
    assert friend.state == "validated"


def test_a_card_that_the_sponsor_has_only_saved_is_still_theirs(sponsor, refer):
    card = new_card()
    sponsor.grant(100)
    sponsor.subscribe(card)
    friend = refer(card)
    friend.reach_day(16)
    assert payments.history(sponsor.id) == []
    assert list(friend.faults) == ["own_method"]


def test_a_card_pays_for_one_referral_ever_even_after_its_owner_has_gone(make_buyer, refer):
    card = new_card()
    first = refer(card)
    first.reach_day(16)
    everything.erase(first.id)

    second = refer(card, by=make_buyer())
    second.reach_day(16)
    assert list(second.faults) == ["unused_method"]


def test_a_suspended_or_deleted_sponsor_earns_nothing(make_buyer, sponsor, refer):
    gone = make_buyer()
    of_suspended, of_deleted = refer(), refer(by=gone)
    sponsor.user.active = False
    everything.erase(gone.id)
    of_suspended.reach_day(16)
    assert list(of_suspended.faults) == list(of_deleted.faults) == ["sponsor"]
