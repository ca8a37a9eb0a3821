"""What a redemption writes in a subscription's metadata. Each invoice keeps a copy of it."""

from collections.abc import Iterable, Iterator

from app.billing.client import listed, subscription_details

STAMP = "munchable_redemption"
REWARDS = "munchable_rewards"
LONGEST_VALUE = 500

# A ledger entry's origin, and its whole percent.
Named = tuple[str, int]


def stamp(redemption_id: int, rewards: Iterable[Named]) -> dict[str, str]:
    """It names as many of the rewards as Stripe has room for, from the first."""
    names = "".join(f"{origin}={percent} " for origin, percent in rewards)
    names = names[: LONGEST_VALUE + 1].rpartition(" ")[0]
    return {STAMP: str(redemption_id)} | ({REWARDS: names} if names else {})


def rewards_named(customer_id: str) -> Iterator[Named]:
    """Those that the stamps on this customer's subscriptions and invoices name, once each."""
    copies = [found["metadata"] for found in listed("subscriptions", customer=customer_id)]
    for invoice in listed("invoices", customer=customer_id):
        copies.append(subscription_details(invoice).get("metadata") or {})
    for name in sorted({name for copy in copies for name in copy.get(REWARDS, "").split()}):
        origin, _, percent = name.partition("=")
        if percent.isdecimal():
            yield origin, int(percent)
