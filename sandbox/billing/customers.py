"""Customers and their balances. A negative balance is credit."""

from typing import Any

from sandbox.errors import ApiError
from sandbox.kinds import Json
from sandbox.transaction import Transaction


def create(tx: Transaction, **fields: Any) -> Json:
    customer = tx.build(
        "customer",
        balance=0,
        currency=None,
        delinquent=False,
        discount=None,
        email=None,
        name=None,
        invoice_settings={"default_payment_method": None},
        metadata={},
        preferred_locales=[],
        tax_exempt="none",
        test_clock=tx.clock,
        _balances={},
        _invoices=0,
    )
    customer["invoice_prefix"] = customer["id"][-8:].upper()
    return tx.add(customer | fields)


def live_subscriptions(tx: Transaction, customer: Json) -> list[Json]:
    return [sub for sub in tx.find("subscription", customer=customer["id"]) if not sub["ended_at"]]


def refuse_second_currency(tx: Transaction, customer: Json, currency: str) -> None:
    checkouts = tx.find("checkout.session", customer=customer["id"], status="open")
    for other in live_subscriptions(tx, customer) + checkouts:
        if other["currency"] != currency:
            raise ApiError(
                "You cannot combine currencies on a single customer. This customer has an active"
                f" subscription or checkout session with currency {other['currency']}."
            )


def balance(customer: Json, currency: str) -> int:
    amount: int = customer["_balances"].get(currency, 0)
    return amount


def use_currency(customer: Json, currency: str) -> None:
    customer.update(currency=currency, balance=balance(customer, currency))


def move_balance(
    tx: Transaction, customer: Json, amount: int, currency: str, type: str, **fields: Any
) -> Json:
    ending = customer["_balances"][currency] = balance(customer, currency) + amount
    use_currency(customer, customer["currency"] or currency)
    return tx.create(
        "customer_balance_transaction",
        customer=customer["id"],
        amount=amount,
        currency=currency,
        ending_balance=ending,
        type=type,
        **{"metadata": {}, **fields},
    )
