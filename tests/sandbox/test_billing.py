from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandbox import ApiError, Switches
from sandbox.billing import cards, money
from tests.contract.shop import DAY, HOUR, period_end, refusal

both_ways = pytest.mark.parametrize("switches", [Switches(), Switches.opposite()], ids=["", "not"])


def test_a_jump_in_time_runs_every_renewal_at_its_own_time(world):
    subscription = world.buy()
    world.wait(95 * DAY)
    paid = [t["paid_at"] for (t,) in world.invoices(subscription, "status_transitions")]
    assert [f"{datetime.fromtimestamp(time, UTC):%d %b %H}" for time in paid] == [
        "31 Jan 12",
        "28 Feb 13",
        "31 Mar 13",
        "30 Apr 13",
    ]


def test_nothing_happens_until_the_caller_pumps(world):
    assert world.box.next_due() is None
    subscription = world.buy()
    world.now = world.box.next_due()
    assert world.now == period_end(subscription)
    assert len(world.invoices(subscription)) == 1
    assert (world.box.run_due(), world.box.run_due()) == (1, 0)
    assert world.box.next_due() == world.now + HOUR


def test_a_failing_renewal_is_tried_four_times_and_then_the_subscription_ends(world):
    subscription = world.buy()
    world.act.change_card(subscription.customer, cards.FAILS_LATER)
    world.wait(100 * DAY)
    tries = [charge["created"] for charge in world.box.objects("charge", status="failed")]
    assert [(time - tries[0]) / DAY for time in tries] == [0, 3, 8, 15]
    ended = world.again(subscription)
    assert (ended.ended_at, ended.cancellation_details.reason) == (tries[-1], "payment_failed")
    assert world.invoices(subscription, "status") == [("paid",), ("open",)]
    assert world.box.next_due() is None


def test_a_new_card_pays_at_the_next_retry(world):
    subscription = world.buy()
    world.act.remove_cards(subscription.customer)
    invoice = world.renew(subscription)
    world.act.change_card(subscription.customer, cards.MASTERCARD)
    assert world.again(subscription).status == "past_due"
    world.wait(3 * DAY)
    assert world.again(subscription).status == "active"
    assert world.charge_for(invoice.id).payment_method_details.card.last4 == "4444"


def test_the_card_that_fails_later_passes_only_a_checkout_with_nothing_to_pay(world):
    with pytest.raises(ApiError, match="declined"):
        world.buy(cards.FAILS_LATER)
    assert world.renew(world.buy(cards.FAILS_LATER, percent=100)).status == "open"


def test_a_bank_debit_makes_a_subscription_active_days_before_money_arrives(world):
    session = world.act.pay_checkout(world.checkout().id, cards.BANK_DEBIT)
    assert session["payment_status"] == "unpaid"
    assert world.api.subscriptions.retrieve(session["subscription"]).status == "active"
    assert "pending" in str(refusal(world.api.invoices.void_invoice, session["invoice"]))
    world.wait(4 * DAY)
    invoice = world.api.invoices.retrieve(session["invoice"])
    assert invoice.status_transitions.paid_at == invoice.created + 4 * DAY
    assert world.charge_for(invoice.id).payment_method_details.bacs_debit.fingerprint
    assert world.api.checkout.sessions.retrieve(session["id"]).payment_status == "paid"


@both_ways
def test_a_first_bank_debit_that_fails_voids_the_invoice_and_leaves_it_active(world):
    world.listen("checkout.session.async_payment_failed")
    subscription = world.buy(cards.FAILING_BANK_DEBIT, percent=30)
    world.wait(4 * DAY)
    assert world.invoices(subscription, "status", "total") == [("void", 700)]
    assert world.again(subscription).status == "active"
    assert len(world.deliveries()) == 1
    world.wait(60 * DAY)
    assert world.again(subscription).status == "canceled"


def test_wallets_hide_the_card_behind_them(world):
    link, apple, plain = (
        world.charge_for(world.buy(card).latest_invoice).payment_method_details
        for card in (cards.WALLET, cards.APPLE_PAY, cards.VISA)
    )
    assert link.link.funding_sources is None
    assert apple.card.fingerprint != plain.card.fingerprint


@pytest.mark.parametrize(
    ("behavior", "percent", "total", "tax"),
    [
        ("inclusive", 40, 600, 100),
        ("exclusive", 40, 720, 120),
        ("unspecified", None, 1200, 200),
        ("exclusive", 100, 0, 0),
    ],
)
def test_vat_follows_the_discount_and_is_added_unless_included(
    world, behavior, percent, total, tax
):
    session = world.checkout(percent, True, world.new_price(1000, tax_behavior=behavior))
    assert (session.amount_total, session.total_details.amount_tax) == (total, tax)
    invoice = world.api.invoices.retrieve(world.act.pay_checkout(session.id)["invoice"])
    assert (invoice.amount_paid, invoice.total_taxes[0].amount) == (total, tax)


def test_managed_payments_needs_a_tax_code_and_keeps_payment_methods_to_itself(world):
    subscription = world.buy(managed=True)
    method = {"default_payment_method": subscription.default_payment_method}
    assert "Managed" in str(refusal(world.api.subscriptions.update, subscription.id, method))
    with pytest.raises(ApiError, match="bank debits"):
        world.buy(cards.BANK_DEBIT, managed=True)
    world.api.products.update(world.product, {"tax_code": ""})
    assert "tax code" in str(refusal(world.checkout, None, True))


@pytest.mark.parametrize("switches", [Switches.opposite()])
def test_a_checkout_that_accepts_too_little_adds_it_to_the_next_invoice(world):
    subscription = world.buy(percent=98)
    world.renew(subscription)
    assert world.invoices(subscription, "amount_paid") == [(0,), (1020,)]


def test_a_checkout_expires_by_the_clock_even_before_the_timer_runs(world):
    session = world.checkout(expires_at=world.now + HOUR)
    world.now += HOUR
    with pytest.raises(ApiError, match="expired"):
        world.act.pay_checkout(session.id)
    world.box.run_due()
    assert world.api.checkout.sessions.retrieve(session.id).status == "expired"


def test_nothing_stops_a_customer_subscribing_twice(world):
    first = world.buy()
    world.buy(customer=first.customer)
    assert len(world.api.subscriptions.list({"customer": first.customer}).data) == 2


@both_ways
def test_a_customers_discount_is_hidden_by_the_subscriptions_unless_it_is_kept(world):
    subscription = world.buy()
    own = world.act.discount_customer(subscription.customer, world.coupon(10, "forever"))
    world.discount(subscription, 20)
    assert [world.renew(subscription).total for _ in range(2)] == [800, 900]
    both = [{"discount": own["discount"]["id"]}, {"coupon": world.coupon(20)}]
    world.update(subscription, discounts=both)
    assert [world.renew(subscription).total for _ in range(2)] == [720, 900]


def test_a_repeating_coupon_runs_out_and_a_limited_one_is_used_up(world):
    coupon = world.coupon(50, "repeating", duration_in_months=2, max_redemptions=1)
    subscription = world.subscribe(discounts=[{"coupon": coupon}])
    assert [world.renew(subscription).total for _ in range(2)] == [500, 1000]
    assert refusal(lambda: world.subscribe(discounts=[{"coupon": coupon}])).code == "coupon_expired"


def test_the_portal_cancels_by_date_alone(world):
    subscription = world.buy()
    ending = world.act.cancel_in_portal(subscription.id)
    assert (ending["cancel_at"], ending["cancel_at_period_end"]) == (
        period_end(subscription),
        False,
    )
    preview = {"subscription": subscription.id}
    assert refusal(world.api.invoices.create_preview, preview).code == "invoice_upcoming_none"
    world.act.resume_in_portal(subscription.id)
    assert world.renew(subscription).billing_reason == "subscription_cycle"


def test_cancelling_in_the_draft_hour_leaves_a_draft_for_ever(world):
    subscription = world.buy()
    world.draft(subscription)
    world.api.subscriptions.cancel(subscription.id)
    world.wait(60 * DAY)
    assert world.invoices(subscription, "status") == [("paid",), ("draft",)]


def test_a_plan_change_voids_an_unpaid_invoice_and_bills_afresh(world):
    subscription = world.buy()
    world.discount(subscription, 30)
    world.act.change_card(subscription.customer, cards.FAILS_LATER)
    world.renew(subscription)
    world.act.change_card(subscription.customer, cards.VISA)
    assert world.act.change_plan(subscription.id)["status"] == "active"
    assert world.invoices(subscription, "status", "total")[1:] == [("void", 700), ("paid", 1000)]


def test_a_plan_change_credits_what_was_paid_for_the_unused_time(world):
    subscription = world.buy(percent=20)
    world.wait(14 * DAY)
    world.discount(subscription, 10)
    world.act.change_plan(subscription.id, world.new_price(9000, recurring={"interval": "year"}))
    invoice = world.latest_invoice(subscription)
    assert ([line.amount for line in invoice.lines], invoice.total) == ([-400, 9000], 7700)


def test_prorations_wait_for_the_renewal_and_are_never_discounted(world):
    subscription = world.buy()
    world.wait(14 * DAY)
    world.update(subscription, items=[{"id": subscription["items"].data[0].id, "quantity": 2}])
    world.discount(subscription, 100)
    assert world.renew(subscription).total == 500


def test_a_mid_cycle_invoice_takes_a_discount_for_nothing(world):
    subscription = world.buy()
    discount = world.discount(subscription, 30)
    invoice = world.act.mid_cycle_invoice(subscription.id)
    assert invoice["total_discount_amounts"] == [{"amount": 0, "discount": discount}]
    assert world.renew(subscription).total == 1000


def test_a_preview_leaves_no_trace(world):
    subscription = world.buy()
    coupon = world.coupon(25)
    before = [world.box.objects(kind) for kind in ("event", "invoice", "subscription", "coupon")]
    query = {"subscription": subscription.id, "discounts": [{"coupon": coupon}]}
    assert world.api.invoices.create_preview(query | {"expand": ["discounts"]}).total == 750
    assert before == [world.box.objects(k) for k in ("event", "invoice", "subscription", "coupon")]


def test_voiding_gives_back_the_balance_that_the_invoice_used(world):
    subscription = world.subscribe()
    world.api.customers.update(subscription.customer, {"balance": -300})
    invoice = world.fail_renewal(subscription)
    assert world.api.customers.retrieve(subscription.customer).balance == 0
    world.api.invoices.void_invoice(invoice.id)
    assert world.api.customers.retrieve(subscription.customer).balance == -300


def test_an_open_invoice_can_be_credited_or_paid_out_of_band(world):
    subscription = world.subscribe()
    invoice = world.fail_renewal(subscription)
    note = world.api.credit_notes.create({"invoice": invoice.id, "amount": 400})
    assert (note.type, world.latest_invoice(subscription).amount_due) == ("pre_payment", 600)
    world.api.credit_notes.void_credit_note(note.id)
    paid = world.api.invoices.pay(invoice.id, {"paid_out_of_band": True})
    assert (paid.status, paid.amount_paid_off_stripe) == ("paid", 1000)
    assert world.api.invoice_payments.list({"invoice": invoice.id}).data[0].status == "canceled"


def test_a_disputed_charge_cannot_be_refunded_until_the_dispute_is_won(world):
    invoice = world.buy().latest_invoice
    dispute = world.act.dispute(invoice)
    with pytest.raises(ApiError, match="charged back"):
        world.act.refund(invoice)
    world.act.close_dispute(dispute["id"], won=True)
    assert world.act.refund(invoice, 250)["amount"] == 250
    assert world.charge_for(invoice).disputed


def test_deleting_a_customer_ends_their_subscription_and_leaves_a_stub(world):
    subscription = world.buy()
    world.api.customers.delete(subscription.customer)
    assert world.again(subscription).status == "canceled"
    assert world.api.customers.retrieve(subscription.customer).deleted
    assert world.api.customers.list({"email": "buyer@example.com"}).data == []
    assert refusal(world.api.customers.update, subscription.customer, {}).http_status == 404


@given(
    st.integers(0, 10**6),
    st.lists(st.integers(1, 100), max_size=4),
    st.sampled_from([None, "inclusive", "exclusive"]),
    st.booleans(),
)
def test_every_minor_unit_of_a_price_is_either_taken_off_or_billed(amount, percents, tax, half_up):
    totals = money.totals(amount, 0, [{"percent_off": float(p)} for p in percents], tax, half_up)
    added = totals.tax if tax == "exclusive" else 0
    assert sum(totals.discounts) + totals.total - added == amount
    assert 0 <= totals.tax <= totals.total
    assert 100 not in percents or totals.total == 0
