from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from app.accounts.caller import current_caller, require_account
from app.billing.currency import (
    EU,
    choose_currency,
    current_country,
    current_currency,
    parse_currency,
)
from app.core.throttle import throttle
from app.core.web import go_to, json_body
from app.rewards.checkout import checkout_url
from app.rewards.outlook import Outlook, outlook

blueprint = Blueprint("rewards", __name__)

# Only an EU country uses these, so choosing one says where a buyer is when nothing else does.
EU_CURRENCIES = ("EUR", "SEK", "DKK", "PLN")


class CheckoutRequest(BaseModel):
    currency: str | None = None


@blueprint.post("/api/checkout")
def api_checkout() -> ResponseReturnValue:
    return {"url": _start_checkout(json_body(CheckoutRequest).currency)}


@blueprint.post("/checkout")
def checkout() -> ResponseReturnValue:
    return go_to(_start_checkout(request.form.get("currency")))


@blueprint.app_template_global()
def current_outlook() -> Outlook | None:
    user_id = current_caller().user_id
    return outlook(user_id) if user_id else None


def _start_checkout(typed_currency: str | None) -> str:
    user_id = require_account()
    throttle("checkout", str(user_id), "20/minute")
    currency = parse_currency(typed_currency) if typed_currency else current_currency()
    country = current_country()
    managed = country in EU if country else currency in EU_CURRENCIES
    url = checkout_url(user_id, currency, managed=managed)
    choose_currency(currency)
    return url
