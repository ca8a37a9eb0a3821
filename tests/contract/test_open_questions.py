"""One experiment for each switch. Where Stripe disagrees, change that switch's default."""

import dataclasses

import pytest
import stripe

from sandbox import Switches
from tests.contract.shop import DAY, period_end


def accepted(call, complaint):
    """Whether the call works. Only a refusal that is about the question counts as a no."""
    try:
        call()
    except stripe.InvalidRequestError as error:
        if complaint not in f"{error.code} {error.param} {error}":
            raise
        return False
    return True


def discounted(shop):
    subscription = shop.subscribe()
    return subscription, shop.discount(subscription, 30)


def checkout_refuses_below_minimum(shop):
    return not accepted(lambda: shop.checkout(98), "amount_too_small")


def managed_checkout_keeps_currency(shop):
    session = shop.checkout(managed=True, currency="eur")
    return (session.currency, session.amount_total) == ("eur", 1200)


def managed_payments_on_by_default(shop):
    managed = shop.checkout(managed=None).managed_payments
    return managed is not None and managed.enabled


def proration_invoice_takes_discount(shop):
    subscription, _ = discounted(shop)
    shop.advance(subscription, subscription.created + 10 * DAY)
    items = [{"id": subscription["items"].data[0].id, "quantity": 2}]
    shop.update(subscription, items=items, proration_behavior="always_invoice")
    invoice = shop.latest_invoice(subscription)
    assert invoice.billing_reason == "subscription_update"
    assert invoice.total == invoice.subtotal
    return {2000: True, 1400: False}[shop.renew(subscription).total]


def trial_invoice_takes_discount(shop):
    subscription = shop.subscribe(trial_period_days=7, discounts=[{"coupon": shop.coupon(30)}])
    return {1000: True, 700: False}[shop.renew(subscription).total]


def void_restores_discount(shop):
    subscription, _ = discounted(shop)
    shop.api.invoices.void_invoice(shop.fail_renewal(subscription).id)
    return {700: True, 1000: False}[shop.renew(subscription).total]


def draft_takes_late_discount(shop):
    subscription = shop.subscribe()
    end = period_end(subscription)
    assert shop.draft(subscription).status == "draft"
    shop.discount(subscription, 30)
    shop.advance(subscription, end + DAY)
    totals = shop.latest_invoice(subscription).total, shop.renew(subscription).total
    return {(700, 1000): True, (1000, 700): False}[totals]


def discount_listed_during_draft(shop):
    subscription, discount = discounted(shop)
    assert shop.draft(subscription).status == "draft"
    return discount in shop.again(subscription).discounts


def invoice_keeps_discount_id(shop):
    subscription, discount = discounted(shop)
    [taken] = shop.renew(subscription).total_discount_amounts
    return taken.discount == discount


def discount_names_deleted_coupon(shop):
    coupon = shop.api.coupons.create({"percent_off": 30}).id
    subscription = shop.subscribe(discounts=[{"coupon": coupon}])
    shop.api.coupons.delete(coupon)
    invoice = shop.api.invoices.retrieve(
        shop.latest_invoice(subscription).id, {"expand": ["discounts"]}
    )
    return {coupon: True, None: False}[invoice.discounts[0].source.coupon]


def ended_subscription_lists_discounts(shop):
    subscription, discount = discounted(shop)
    shop.api.subscriptions.cancel(subscription.id)
    return discount in shop.again(subscription).discounts


def discount_rounds_half_up(shop):
    subscription = shop.subscribe(
        price=shop.new_price(799), discounts=[{"coupon": shop.coupon(50)}]
    )
    return {399: True, 400: False}[shop.latest_invoice(subscription).total]


def last_failure_writes_off(shop):
    subscription = shop.subscribe()
    invoice = shop.fail_renewal(subscription)
    shop.advance(subscription, invoice.created + 25 * DAY)
    assert shop.again(subscription).status == "canceled", "set failed payments to cancel"
    return {"uncollectible": True, "open": False}[shop.api.invoices.retrieve(invoice.id).status]


def uncollectible_can_be_paid(shop):
    subscription = shop.subscribe()
    invoice = shop.api.invoices.mark_uncollectible(shop.fail_renewal(subscription).id)
    card = {"payment_method": shop.use_card(subscription.customer, "visa").id}
    return accepted(lambda: shop.api.invoices.pay(invoice.id, card), "uncollectible")


def free_checkout_reports_paid(shop, pay):
    session = pay(shop.checkout(100))
    assert session.subscription.default_payment_method
    return {"paid": True, "no_payment_required": False}[session.payment_status]


def managed_subscription_takes_coupons(shop, pay):
    subscription = pay(shop.checkout(managed=True)).subscription
    if not accepted(lambda: shop.discount(subscription, 40), "discount"):
        return False
    invoice = shop.api.invoices.create_preview({"subscription": subscription.id})
    [tax] = invoice.total_taxes
    assert (invoice.total, tax.tax_behavior) == (600, "inclusive")
    assert tax.taxable_amount + tax.amount == 600
    return True


def wallets_show_card_fingerprint(shop, pay):
    details = shop.charge_for(pay(shop.checkout(), "link").invoice).payment_method_details.to_dict()
    link = details.get("link") or details["card"]["wallet"]["link"]
    return any(source["card"]["fingerprint"] for source in link.get("funding_sources") or [])


ON_A_CHECKOUT_PAGE = [
    "free_checkout_reports_paid",
    "managed_subscription_takes_coupons",
    "wallets_show_card_fingerprint",
]
THE_REST = [f.name for f in dataclasses.fields(Switches) if f.name not in ON_A_CHECKOUT_PAGE]


@pytest.mark.parametrize("switch", THE_REST)
def test_the_switch_says_what_happens(shop, switches, switch):
    assert globals()[switch](shop) == getattr(switches, switch)


@pytest.mark.parametrize("switch", ON_A_CHECKOUT_PAGE)
def test_the_switch_says_what_happens_after_paying_on_the_page(shop, pay, switches, switch):
    assert globals()[switch](shop, pay) == getattr(switches, switch)
