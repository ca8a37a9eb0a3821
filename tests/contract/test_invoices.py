from tests.contract.shop import eventually, period_end, refusal


def test_a_renewal_is_a_draft_first_and_buys_the_next_period(shop):
    subscription = shop.subscribe()
    draft = shop.draft(subscription)
    assert (draft.status, draft.billing_reason) == ("draft", "subscription_cycle")
    assert draft.parent.subscription_details.subscription == subscription.id
    assert draft.lines.data[0].period.start == period_end(subscription)
    assert shop.again(subscription).status == "active"


def test_a_free_invoice_is_paid_with_no_payment(shop):
    invoice = shop.latest_invoice(shop.subscribe(discounts=[{"coupon": shop.coupon(100)}]))
    assert (invoice.status, invoice.amount_paid) == ("paid", 0)
    assert shop.api.invoice_payments.list({"invoice": invoice.id, "status": "paid"}).data == []


def test_an_amount_under_the_minimum_charge_joins_the_next_invoice(shop):
    subscription = shop.subscribe()
    shop.discount(subscription, 98)
    small = shop.renew(subscription)
    assert (small.status, small.total, small.amount_paid) == ("paid", 20, 0)
    [carried] = shop.api.customers.balance_transactions.list(subscription.customer).data
    assert (carried.type, carried.amount) == ("invoice_too_small", 20)
    assert shop.renew(subscription).amount_paid == 1020


def test_a_credit_balance_pays_before_the_card_does(shop):
    subscription = shop.subscribe()
    credit = {"amount": -1300, "currency": "gbp"}
    shop.api.customers.balance_transactions.create(subscription.customer, credit)
    first, second = shop.renew(subscription), shop.renew(subscription)
    assert (first.amount_paid, first.starting_balance, first.ending_balance) == (0, -1300, -300)
    assert (second.amount_paid, second.ending_balance) == (700, 0)


def test_a_failed_renewal_is_past_due_until_it_is_paid(shop):
    subscription = shop.subscribe()
    invoice = shop.fail_renewal(subscription)
    assert (invoice.status, invoice.attempt_count) == ("open", 1)
    assert shop.again(subscription).status == "past_due"
    assert refusal(shop.api.invoices.pay, invoice.id).http_status == 402
    card = shop.use_card(subscription.customer, "visa")
    assert shop.api.invoices.pay(invoice.id, {"payment_method": card.id}).status == "paid"
    assert shop.again(subscription).status == "active"


def test_only_an_unpaid_invoice_can_be_voided_and_that_is_final(shop):
    subscription = shop.subscribe()
    assert refusal(shop.api.invoices.void_invoice, subscription.latest_invoice).http_status == 400
    invoice = shop.api.invoices.void_invoice(shop.fail_renewal(subscription).id)
    assert invoice.status == "void"
    assert refusal(shop.api.invoices.pay, invoice.id).http_status == 400


def test_an_invoice_freezes_the_subscriptions_metadata(shop):
    subscription = shop.subscribe(metadata={"stamp": "1"})
    shop.update(subscription, metadata={"stamp": "2"})
    invoices = shop.latest_invoice(subscription), shop.renew(subscription)
    assert [each.parent.subscription_details.metadata["stamp"] for each in invoices] == ["1", "2"]


def test_one_card_has_one_fingerprint_whoever_pays_with_it(shop):
    charges = [
        shop.charge_for(shop.subscribe(card).latest_invoice)
        for card in ("visa", "visa", "mastercard")
    ]
    first, same, other = (charge.payment_method_details.card.fingerprint for charge in charges)
    assert first == same != other


def test_refunds_show_on_the_charge_and_not_on_the_invoice(shop):
    subscription = shop.subscribe()
    charge = shop.charge_for(subscription.latest_invoice)
    states = []
    for amount in (300, None):
        shop.api.refunds.create({"payment_intent": charge.payment_intent, "amount": amount})
        now = shop.api.charges.retrieve(charge.id)
        states.append((now.amount_refunded, now.refunded))
    assert states == [(300, False), (1000, True)]
    invoice = shop.latest_invoice(subscription)
    assert (invoice.status, invoice.amount_paid) == ("paid", 1000)
    assert refusal(shop.api.refunds.create, {"charge": charge.id}).code == "charge_already_refunded"


def test_a_dispute_leads_to_its_invoice_through_the_payment(shop):
    invoice = shop.subscribe("createDispute").latest_invoice
    charge = shop.charge_for(invoice)
    [dispute] = eventually(lambda: shop.api.disputes.list({"charge": charge.id}).data)
    payment = {"type": "payment_intent", "payment_intent": dispute.payment_intent}
    assert shop.api.invoice_payments.list({"payment": payment}).data[0].invoice == invoice


def test_a_credit_note_on_a_paid_invoice_must_say_where_the_money_goes(shop):
    subscription = shop.subscribe()
    note = {"invoice": subscription.latest_invoice, "amount": 500}
    assert refusal(shop.api.credit_notes.create, note | {"credit_amount": 1}).http_status == 400
    made = shop.api.credit_notes.create(note | {"refund_amount": 200, "credit_amount": 300})
    assert made.type == "post_payment"
    assert shop.latest_invoice(subscription).post_payment_credit_notes_amount == 500
    assert shop.charge_for(subscription.latest_invoice).amount_refunded == 200
    assert shop.api.customers.retrieve(subscription.customer).balance == -300
