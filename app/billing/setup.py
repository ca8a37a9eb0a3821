"""The product, price, portal and webhook endpoint that Munchable needs on a Stripe account.

Each step finds its object, makes it if it is missing, and corrects it if it differs.
"""

from dataclasses import dataclass
from typing import Any

import stripe

from app.billing.client import Json, client, listed, plain
from app.billing.inbox import EVENT_TYPES
from app.core.errors import Refusal
from app.core.settings import settings

PRODUCT_ID = "munchable-premium"
PRICE_KEY = "munchable-premium-monthly"
# Software as a service, for personal use. Managed Payments needs a tax code.
TAX_CODE = "txcd_10103000"
PORTAL_MARK = {"munchable": "portal"}
PORTAL_FEATURES: Any = {
    "subscription_cancel": {"enabled": True, "mode": "at_period_end"},
    "payment_method_update": {"enabled": True},
    "invoice_history": {"enabled": True},
    # With this on, the portal would be a second writer of discounts.
    "subscription_update": {"enabled": False},
}


@dataclass(frozen=True)
class Step:
    kind: str
    id: str
    outcome: str
    # Stripe shows an endpoint's signing secret only when it is made.
    secret: str | None = None


def set_up(webhook_url: str | None) -> list[Step]:
    steps = [_product(), _price(), _portal()]
    return [*steps, _endpoint(webhook_url)] if webhook_url else steps


def price_id() -> str:
    """Refuses a price that differs from ours: the price shown is the price charged."""
    price = _find_price()
    if price is None or not _is_as_authored(price):
        raise _not_set_up()
    return str(price["id"])


def portal_id() -> str:
    if (portal := _find_portal()) is None:
        raise _not_set_up()
    return str(portal["id"])


def _not_set_up() -> Refusal:
    message = "Billing is not set up yet. The operator needs to run `munchable stripe setup`."
    return Refusal("billing_not_set_up", message, 503)


def _product() -> Step:
    products = client().v1.products
    try:
        product = products.retrieve(PRODUCT_ID)
    except stripe.InvalidRequestError:
        products.create({"id": PRODUCT_ID, "name": "Munchable Premium", "tax_code": TAX_CODE})
        return Step("product", PRODUCT_ID, "created")
    if product.active and product.tax_code:
        return Step("product", PRODUCT_ID, "unchanged")
    products.update(PRODUCT_ID, {"active": True, "tax_code": TAX_CODE})
    return Step("product", PRODUCT_ID, "corrected")


def _price() -> Step:
    found = _find_price()
    if found and _is_as_authored(found):
        return Step("price", found["id"], "unchanged")
    # A price cannot be edited. A new one takes over the key, and subscribers stay on theirs.
    default = settings().default_currency
    price = client().v1.prices.create(
        {
            "product": PRODUCT_ID,
            "lookup_key": PRICE_KEY,
            "transfer_lookup_key": True,
            "recurring": {"interval": "month"},
            "currency": default.lower(),
            "unit_amount": settings().prices[default],
            "tax_behavior": "inclusive",
            "currency_options": {
                currency.lower(): {"unit_amount": amount, "tax_behavior": "inclusive"}
                for currency, amount in settings().prices.items()
                if currency != default
            },
        }
    )
    return Step("price", price.id, "replaced" if found else "created")


def _find_price() -> Json | None:
    prices = listed(
        "prices", lookup_keys=[PRICE_KEY], active=True, expand=["data.currency_options"]
    )
    return next(prices, None)


def _is_as_authored(price: Json) -> bool:
    options = {**(price.get("currency_options") or {}), price["currency"]: price}
    charged = {code.upper(): (o["unit_amount"], o["tax_behavior"]) for code, o in options.items()}
    authored = {code: (amount, "inclusive") for code, amount in settings().prices.items()}
    return charged == authored and _holds(
        price["recurring"], {"interval": "month", "interval_count": 1}
    )


def _portal() -> Step:
    portals = client().v1.billing_portal.configurations
    if (portal := _find_portal()) is None:
        made = portals.create({"features": PORTAL_FEATURES, "metadata": PORTAL_MARK})
        return Step("portal", made.id, "created")
    if _holds(portal["features"], PORTAL_FEATURES):
        return Step("portal", portal["id"], "unchanged")
    portals.update(portal["id"], {"features": PORTAL_FEATURES})
    return Step("portal", portal["id"], "corrected")


def _find_portal() -> Json | None:
    portals = listed("billing_portal/configurations", active=True)
    return next((portal for portal in portals if _holds(portal["metadata"], PORTAL_MARK)), None)


def _endpoint(url: str) -> Step:
    endpoints = client().v1.webhook_endpoints
    events: Any = list(EVENT_TYPES)
    found = next((e for e in listed("webhook_endpoints") if e["url"] == url), None)
    if found is None:
        version: Any = stripe.api_version
        made = plain(
            endpoints.create({"url": url, "enabled_events": events, "api_version": version})
        )
        return Step("webhook endpoint", made["id"], "created", made["secret"])
    if set(found["enabled_events"]) == set(events) and found["status"] == "enabled":
        return Step("webhook endpoint", found["id"], "unchanged")
    endpoints.update(found["id"], {"enabled_events": events, "disabled": False})
    return Step("webhook endpoint", found["id"], "corrected")


def _holds(actual: Any, wanted: Any) -> bool:
    """Whether `actual` has everything in `wanted`, at any depth."""
    if not isinstance(wanted, dict):
        return bool(actual == wanted)
    return bool(actual) and all(_holds(actual.get(key), value) for key, value in wanted.items())
