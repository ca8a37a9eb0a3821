"""The Stripe client, and the boundary at which its objects become plain values."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import stripe
from flask import current_app

from app.billing.pace import Pace
from app.core.errors import Refusal

Json = dict[str, Any]

# Connect and read. With one retry, a call ends well inside a lease.
TIMEOUT_SECONDS = (5, 25)

stripe.enable_telemetry = False


class PacedHttp(stripe.RequestsClient):
    def __init__(self, pace: Pace | None) -> None:
        super().__init__(timeout=TIMEOUT_SECONDS)
        self._pace = pace

    def request(self, *args: Any, **kwargs: Any) -> Any:
        if self._pace:
            self._pace.wait()
        return super().request(*args, **kwargs)


def client() -> stripe.StripeClient:
    if "stripe" not in current_app.extensions:
        config = current_app.config
        base, redis_url = config["STRIPE_API_BASE"], config["REDIS_URL"]
        pace = Pace(config["STRIPE_REQUESTS_PER_SECOND"], redis_url) if redis_url else None
        current_app.extensions["stripe"] = stripe.StripeClient(
            config["STRIPE_SECRET_KEY"],
            base_addresses={"api": base, "files": base, "connect": base, "meter_events": base},
            http_client=PacedHttp(pace),
            max_network_retries=1,
        )
    found: stripe.StripeClient = current_app.extensions["stripe"]
    return found


def plain(reply: stripe.StripeObject) -> Json:
    return reply.to_dict(for_json=True)


def listed(resource: str, **params: object) -> Iterator[Json]:
    """All of a list such as "invoices", through every page.

    The SDK's `list` methods spend longer building their objects than the rest of a visit takes,
    and we would only turn those back into plain values.
    """
    while True:
        page: Any = client().raw_request("get", f"/v1/{resource}", limit=100, **params).data
        yield from page["data"]
        if not page["has_more"]:
            return
        params["starting_after"] = page["data"][-1]["id"]


def id_of(field: str | Json | None) -> str | None:
    """The id in a field that may or may not have been expanded."""
    return field["id"] if isinstance(field, dict) else field


def subscription_details(invoice: Json) -> Json:
    """Empty for an invoice that no subscription made."""
    return (invoice["parent"] or {}).get("subscription_details") or {}


@contextmanager
def stripe_errors_refused() -> Iterator[None]:
    """For commands, which end on one line and not on a traceback."""
    try:
        yield
    except stripe.StripeError as error:
        reason = " ".join((error.user_message or repr(error)).split())
        raise Refusal("stripe_failed", f"Stripe: {reason}", 502) from error
