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


def every(page: stripe.ListObject[Any]) -> Iterator[Json]:
    """All of a list, through every page."""
    return map(plain, page.auto_paging_iter())


def id_of(field: str | Json | None) -> str | None:
    """The id in a field that may or may not have been expanded."""
    return field["id"] if isinstance(field, dict) else field


@contextmanager
def stripe_errors_refused() -> Iterator[None]:
    """For commands, which end on one line and not on a traceback."""
    try:
        yield
    except stripe.StripeError as error:
        reason = " ".join((error.user_message or repr(error)).split())
        raise Refusal("stripe_failed", f"Stripe: {reason}", 502) from error
