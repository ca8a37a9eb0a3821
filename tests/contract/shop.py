"""A small business that sells one plan, through nothing but Stripe's public API."""

import time
import uuid
from functools import cached_property

import pytest
import stripe

HOUR = 3600
DAY = 24 * HOUR
VISA = "4242424242424242"
SOFTWARE_AS_A_SERVICE = "txcd_10103000"


def connect(key, base=None, retries=0):
    hosts = dict.fromkeys(("api", "files", "connect", "meter_events"), base) if base else {}
    return stripe.StripeClient(key, base_addresses=hosts, max_network_retries=retries).v1


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:12]}"


def eventually(check, seconds=120):
    """Stripe advances clocks and lists events a little later. The sandbox never makes this wait."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"nothing happened within {seconds} seconds"
        time.sleep(1)
    return result


def refusal(call, *args):
    with pytest.raises(stripe.StripeError) as caught:
        call(*args)
    return caught.value


def period_end(subscription):
    return subscription["items"].data[0].current_period_end


class Shop:
    def __init__(self, api):
        self.api = api
        self._clean_up = []

    def close(self):
        for undo, *args in reversed(self._clean_up):
            undo(*args)

    @cached_property
    def product(self):
        product = self.api.products.create({"name": "Plan", "tax_code": SOFTWARE_AS_A_SERVICE})
        self._clean_up.append((self.api.products.update, product.id, {"active": False}))
        return product.id

    @cached_property
    def price(self):
        euros = {"unit_amount": 1200, "tax_behavior": "inclusive"}
        return self.new_price(1000, tax_behavior="inclusive", currency_options={"eur": euros})

    def new_price(self, amount, **more):
        terms = {"currency": "gbp", "unit_amount": amount, "recurring": {"interval": "month"}}
        return self.api.prices.create({"product": self.product, **terms, **more}).id

    def coupon(self, percent, duration="once", **more):
        terms = {"percent_off": percent, "duration": duration, **more}
        coupon = self.api.coupons.create(terms)
        self._clean_up.append((self.api.coupons.delete, coupon.id))
        return coupon.id

    def customer(self, **more):
        """A customer on a test clock of their own, which takes them with it when it is deleted."""
        clocks = self.api.test_helpers.test_clocks
        clock = clocks.create({"frozen_time": int(time.time())})
        self._clean_up.append((clocks.delete, clock.id))
        return self.api.customers.create({"test_clock": clock.id, **more}).id

    def use_card(self, customer, name):
        method = self.api.payment_methods.attach(f"pm_card_{name}", {"customer": customer})
        settings = {"invoice_settings": {"default_payment_method": method.id}}
        self.api.customers.update(customer, settings)
        return method

    def subscribe(self, card="visa", price=None, **more):
        customer = self.customer()
        self.use_card(customer, card)
        items = [{"price": price or self.price}]
        return self.api.subscriptions.create({"customer": customer, "items": items, **more})

    def checkout(self, percent=None, managed=False, price=None, **more):
        params = {
            "mode": "subscription",
            "customer": more.get("customer") or self.customer(email="buyer@example.com"),
            "line_items": [{"price": price or self.price, "quantity": 1}],
            "success_url": "http://127.0.0.1/thanks?session={CHECKOUT_SESSION_ID}",
            "managed_payments": None if managed is None else {"enabled": managed},
            "discounts": percent and [{"coupon": self.coupon(percent)}],
        }
        return self.api.checkout.sessions.create(params | more)

    def discount(self, subscription, percent, duration="once"):
        discounts = [{"coupon": self.coupon(percent, duration)}]
        return self.update(subscription, discounts=discounts).discounts[0]

    def update(self, subscription, **params):
        return self.api.subscriptions.update(subscription.id, params)

    def again(self, subscription):
        return self.api.subscriptions.retrieve(subscription.id)

    def latest_invoice(self, subscription):
        return self.api.invoices.retrieve(self.again(subscription).latest_invoice)

    def charge_for(self, invoice):
        expand = ["data.payment.payment_intent.latest_charge"]
        query = {"invoice": invoice, "status": "paid", "expand": expand}
        [payment] = self.api.invoice_payments.list(query).data
        return payment.payment.payment_intent.latest_charge

    def advance(self, subscription, to):
        clocks = self.api.test_helpers.test_clocks
        clocks.advance(subscription.test_clock, {"frozen_time": to})
        eventually(lambda: clocks.retrieve(subscription.test_clock).status == "ready")

    def renew(self, subscription, then=2 * HOUR):
        """Go to a little after the period's end, and give the invoice that it brought."""
        self.advance(subscription, period_end(self.again(subscription)) + then)
        return self.latest_invoice(subscription)

    def draft(self, subscription):
        return self.renew(subscription, then=60)

    def fail_renewal(self, subscription):
        self.use_card(subscription.customer, "chargeCustomerFail")
        return self.renew(subscription)
