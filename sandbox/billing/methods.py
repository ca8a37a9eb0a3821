"""Payment methods: making them, saving them to a customer, and choosing the one to charge."""

from sandbox.billing import cards, customers
from sandbox.errors import ApiError, Declined
from sandbox.kinds import Json
from sandbox.transaction import Transaction


def create(tx: Transaction, typed: str, currency: str | None = None) -> Json:
    instrument = cards.read(typed, currency, tx.switches.wallets_show_card_fingerprint)
    # What funds a Link payment shows on its charges alone.
    shown = {"email": None} if instrument.type == "link" else instrument.details
    return tx.create(
        "payment_method",
        type=instrument.type,
        customer=None,
        billing_details=dict.fromkeys(("address", "email", "name", "phone")),
        metadata={},
        _details=instrument.details,
        _failure=instrument.failure,
        _can_be_saved=instrument.can_be_saved,
        _gets_disputed=instrument.gets_disputed,
        **{instrument.type: shown},
    )


def named(tx: Transaction, id: str, param: str | None = None) -> Json:
    """A stored method, or a new one for a test name such as `pm_card_visa`."""
    number = cards.TEST_NAMES.get(id.removeprefix("pm_card_"))
    return create(tx, number) if number else tx.get("payment_method", id, param)


def is_debit(method: Json) -> bool:
    return bool(method["type"].endswith("_debit"))


def savable(method: Json) -> Json:
    if not method["_can_be_saved"]:
        raise Declined(*method["_failure"])
    return method


def attach(tx: Transaction, method: Json, customer: Json) -> Json:
    savable(method)
    if method.get("_detached") or method["customer"] not in (None, customer["id"]):
        raise ApiError("This payment method was used with a customer, and may not be used again.")
    if not method["customer"]:
        method["customer"] = customer["id"]
        tx.emit("payment_method.attached", method)
    return method


def detach(tx: Transaction, method: Json) -> Json:
    if not method["customer"]:
        raise ApiError("The payment method you provided is not attached to a customer.")
    customer = tx.load("customer", method["customer"])
    for holder in (customer["invoice_settings"], *customers.live_subscriptions(tx, customer)):
        if holder["default_payment_method"] == method["id"]:
            holder["default_payment_method"] = None
    method.update(customer=None, _detached=True)
    tx.emit("payment_method.detached", method, previous_attributes={"customer": customer["id"]})
    return method


def owned(tx: Transaction, id: str, customer: str, param: str) -> Json:
    method = tx.get("payment_method", id, param)
    if method["customer"] != customer:
        raise ApiError(
            f"The customer does not have a payment method with the ID {id}. The payment method"
            " must be attached to the customer.",
            param=param,
        )
    return method


def current(tx: Transaction, subscription: Json) -> Json | None:
    settings = tx.load("customer", subscription["customer"])["invoice_settings"]
    id = subscription["default_payment_method"] or settings["default_payment_method"]
    return tx.load("payment_method", id) if id else None
