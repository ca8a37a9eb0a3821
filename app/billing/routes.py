import logging

import stripe
from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from app.accounts.caller import require_user
from app.billing import customers, inbox, prices
from app.billing.claims import LeaseLost
from app.billing.currency import current_currency
from app.core.error_pages import refused
from app.core.errors import Refusal
from app.core.guards import without_csrf
from app.core.throttle import throttle
from app.core.web import go_to

log = logging.getLogger(__name__)

blueprint = Blueprint("billing", __name__)
blueprint.add_app_template_filter(prices.format_money, "money")
blueprint.add_app_template_filter(prices.saving)
blueprint.add_app_template_global(current_currency)


@blueprint.post("/webhooks/stripe")
@without_csrf
def webhook() -> ResponseReturnValue:
    inbox.receive(request.get_data(), request.headers.get("Stripe-Signature"))
    return {"received": True}


@blueprint.post("/billing/portal")
def portal() -> ResponseReturnValue:
    user_id = require_user()
    throttle("portal", str(user_id), "20/minute")
    return go_to(customers.portal_url(user_id))


@blueprint.app_errorhandler(stripe.StripeError)
@blueprint.app_errorhandler(LeaseLost)
def stripe_failed(error: Exception) -> ResponseReturnValue:
    log.error("A request to Stripe failed: %r", error)
    message = "We could not reach our payment provider. Nothing was charged; try again shortly."
    return refused(Refusal("stripe_unavailable", message, 503))
