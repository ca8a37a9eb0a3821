import click
from flask import Flask

from app.billing.client import stripe_errors_refused
from app.billing.setup import set_up
from app.core.errors import Refusal
from app.core.output import emit, json_option
from app.core.settings import settings


@click.group()
def stripe() -> None:
    """Set up a Stripe account."""


@stripe.command()
@json_option
def setup(as_json: bool) -> None:
    """Create or check the product, price, portal and webhook endpoint.

    The endpoint is made when MUNCHABLE_BASE_URL is set.
    """
    config = settings()
    if not config.stripe_secret_key:
        raise Refusal("missing_settings", "Set STRIPE_SECRET_KEY. Local mode needs no set-up.")
    # This runs before there is a webhook secret or a database, so it needs no more of the app.
    app = Flask(__name__)
    app.config.update(
        STRIPE_SECRET_KEY=config.stripe_secret_key,
        STRIPE_API_BASE=config.stripe_api_base,
        REDIS_URL="",
    )
    with app.app_context(), stripe_errors_refused():
        steps = set_up(config.base_url and f"{config.base_url.rstrip('/')}/webhooks/stripe")
    for step in steps:
        advice = f"\nSet STRIPE_WEBHOOK_SECRET={step.secret}" if step.secret else ""
        emit(as_json, vars(step), f"{step.kind} {step.id}: {step.outcome}{advice}")
    if not config.base_url:
        click.echo("No webhook endpoint was made: set MUNCHABLE_BASE_URL for one.", err=True)
