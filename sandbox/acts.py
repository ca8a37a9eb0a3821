"""What a buyer, a bank or someone at the dashboard would do. A refusal raises `ApiError`."""

from collections.abc import Callable
from typing import Any

from sandbox.account import Account
from sandbox.api.views import render
from sandbox.billing import cards, checkout, collection, discounts, plans, portal, reversals
from sandbox.kinds import Json


class Acts:
    """Each takes an object's id, and gives back what it changed or made, in the API's shape."""

    def __init__(self, account: Account) -> None:
        self._account = account

    def pay_checkout(
        self, session_id_or_url: str, card: str = cards.VISA, promotion_code: str = ""
    ) -> Json:
        session = session_id_or_url.rpartition("/")[2]
        return self._do(checkout.pay, "checkout.session", session, card, promotion_code)

    def change_card(self, customer: str, card: str) -> Json:
        return self._do(portal.change_card, "customer", customer, card)

    def remove_cards(self, customer: str) -> Json:
        return self._do(portal.remove_cards, "customer", customer)

    def cancel_in_portal(self, subscription: str) -> Json:
        return self._do(portal.cancel, "subscription", subscription)

    def resume_in_portal(self, subscription: str) -> Json:
        return self._do(portal.resume, "subscription", subscription)

    def pay_invoice(self, invoice: str, card: str = cards.VISA) -> Json:
        return self._do(collection.pay_with_card, "invoice", invoice, card)

    def refund(self, invoice: str, amount: int | None = None) -> Json:
        return self._do(reversals.refund_invoice, "invoice", invoice, amount)

    def dispute(self, invoice: str) -> Json:
        return self._do(reversals.dispute_invoice, "invoice", invoice)

    def close_dispute(self, dispute: str, won: bool) -> Json:
        return self._do(reversals.close_dispute, "dispute", dispute, won)

    def discount_customer(self, customer: str, coupon: str) -> Json:
        return self._do(discounts.give_customer, "customer", customer, coupon)

    def change_plan(self, subscription: str, price: str | None = None) -> Json:
        """Start a new period now, on this price or the same one. An unpaid invoice is voided."""
        return self._do(plans.switch, "subscription", subscription, price)

    def mid_cycle_invoice(self, subscription: str, amount: int = 0) -> Json:
        """Bill nothing but prorations, which come to `amount`."""
        return self._do(plans.adjust, "subscription", subscription, amount)

    def _do(self, act: Callable[..., Json], kind: str, id: str, *args: Any) -> Json:
        with self._account.transaction() as tx:
            return render(tx, act(tx, tx.follow(tx.get(kind, id)), *args))
