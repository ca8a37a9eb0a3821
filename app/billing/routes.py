import logging

import flask_security
import stripe
from flask import Blueprint, Flask, request
from flask.typing import ResponseReturnValue

from app.accounts import signals
from app.accounts.caller import require_user
from app.accounts.models import User
from app.billing import checkouts, inbox, prices
from app.billing.claims import LeaseLost, mark_due
from app.billing.currency import current_currency, keep_visitors_currency
from app.billing.models import Customer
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
signals.signed_up.connect(keep_visitors_currency)


@blueprint.post("/webhooks/stripe")
@without_csrf
def webhook() -> ResponseReturnValue:
    inbox.receive(request.get_data(), request.headers.get("Stripe-Signature"))
    return {"received": True}


@blueprint.post("/billing/portal")
def portal() -> ResponseReturnValue:
    user_id = require_user()
    throttle("portal", str(user_id), "20/minute")
    return go_to(checkouts.portal_url(user_id))


@blueprint.app_errorhandler(stripe.StripeError)
@blueprint.app_errorhandler(LeaseLost)
def stripe_failed(error: Exception) -> ResponseReturnValue:
    log.error("A request to Stripe failed: %r", error)
    message = "We could not reach our payment provider. Nothing was charged; try again shortly."
    return refused(Refusal("stripe_unavailable", message, 503))


def pass_on_new_address(_app: Flask, user: User, **_: object) -> None:
    mark_due(Customer.user_id == user.id)


flask_security.change_email_confirmed.connect(pass_on_new_address)
