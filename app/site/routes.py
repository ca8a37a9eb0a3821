"""The pages that anyone can read."""

from flask import Blueprint, render_template, request

from app.accounts.caller import current_caller
from app.billing.currency import current_currency
from app.billing.plan import is_premium
from app.core.web import is_htmx
from app.site.pricing import quotes

SLIDER_START = 15

blueprint = Blueprint("site", __name__)


@blueprint.get("/")
def home() -> str:
    return _with_prices("site/home.html")


@blueprint.get("/pricing")
def pricing() -> str:
    return _with_prices("site/_plans.html" if is_htmx() else "site/pricing.html")


@blueprint.get("/licenses")
def licenses() -> str:
    return render_template("site/licenses.html")


@blueprint.get("/privacy")
def privacy() -> str:
    return render_template("site/privacy.html")


def _with_prices(template: str) -> str:
    currency = current_currency()
    offers = quotes(currency)
    products = request.args.get("products", SLIDER_START, type=int)
    user_id = current_caller().user_id
    return render_template(
        template,
        currency=currency,
        quotes=offers,
        products=max(0, min(products, len(offers) - 1)),
        premium=user_id is not None and is_premium(user_id),
    )
