"""What a customer can do for themselves in the billing portal."""

from sandbox.billing import customers, endings, methods
from sandbox.billing.invoices import item_of
from sandbox.kinds import Json
from sandbox.transaction import Transaction


def cancel(tx: Transaction, subscription: Json) -> Json:
    """The portal sets `cancel_at`, and leaves `cancel_at_period_end` false."""
    endings.plan(tx, subscription, item_of(subscription)["current_period_end"])
    return subscription


def resume(tx: Transaction, subscription: Json) -> Json:
    endings.plan(tx, subscription, None)
    return subscription


def change_card(tx: Transaction, customer: Json, card: str) -> Json:
    """Make it the default everywhere. An unpaid invoice meets it at its next retry."""
    method = methods.attach(tx, methods.create(tx, card, customer["currency"]), customer)
    for holder in (customer["invoice_settings"], *customers.live_subscriptions(tx, customer)):
        holder["default_payment_method"] = method["id"]
    return method


def remove_cards(tx: Transaction, customer: Json) -> Json:
    for method in tx.find("payment_method", customer=customer["id"]):
        methods.detach(tx, method)
    return customer
