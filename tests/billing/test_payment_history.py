from datetime import timedelta

from app.billing import payments
from sandbox.billing import cards


def test_only_money_that_arrived_is_a_payment(buyer):
    buyer.grant(100)
    buyer.subscribe()
    assert payments.history(buyer.id) == []
    buyer.renew()
    assert [payment.amount for payment in payments.history(buyer.id)] == [1000]


def test_a_debit_is_dated_when_it_settles(buyer, clock):
    subscribed = clock.now
    buyer.subscribe(card=cards.BANK_DEBIT)
    assert payments.history(buyer.id) == []
    buyer.skip_to(subscribed + timedelta(days=14))
    assert payments.history(buyer.id)[0].paid_at > subscribed + timedelta(days=1)


def test_a_payment_keeps_what_it_was_paid_with_after_the_card_has_gone(world, make_buyer):
    one, other = make_buyer(), make_buyer()
    one.subscribe()
    other.subscribe()
    world.stripe.act.remove_cards(one.customer)
    world.catch_up()
    assert payments.current_method_hashes(one.id) == set()
    assert {payments.history(one.id)[0].method_hash} == payments.current_method_hashes(other.id)
