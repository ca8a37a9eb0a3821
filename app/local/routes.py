"""`/sandbox`: the controls of the pretend world. Production has none of these routes."""

from datetime import UTC, datetime, timedelta

from flask import Blueprint, Response, abort, current_app, flash, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel
from sqlalchemy import exists, func, select

from app.billing.models import Customer, Invoice, Subscription
from app.contributions.models import Earning
from app.contributions.periods import period_of, settles_at
from app.core import clock, facts
from app.core.database import db
from app.core.errors import Refusal
from app.core.guards import without_csrf
from app.core.models import Mail
from app.core.web import go_to, json_body
from app.local import demo, samples
from app.local.home import home_lock
from app.local.world import current_world
from sandbox.errors import ApiError

LONGEST_MOVE = timedelta(days=2 * 366)
# A renewal is a draft for its first hour.
RENEWAL_TAKES = timedelta(hours=2)
SHOWN = 20

blueprint = Blueprint("local", __name__, url_prefix="/sandbox")


class ClockRequest(BaseModel):
    to: str


@blueprint.get("")
def controls() -> ResponseReturnValue:
    invoices = select(Invoice, Customer.email).join(Customer, Customer.user_id == Invoice.user_id)
    subscribers = select(Customer).join(Subscription, Subscription.user_id == Customer.user_id)
    renewal = db.session.scalar(
        select(func.min(Subscription.period_end)).where(~Subscription.ended)
    )
    return render_template(
        "local/sandbox.html",
        now=clock.now(),
        settlement=_next_settlement(clock.now()),
        renewal=renewal and renewal + RENEWAL_TAKES,
        mail=db.session.scalars(select(Mail).order_by(Mail.id.desc()).limit(SHOWN)).all(),
        invoices=db.session.execute(invoices.order_by(Invoice.id.desc()).limit(SHOWN)).all(),
        subscribers=db.session.scalars(subscribers.where(~Subscription.ended).limit(SHOWN)).all(),
    )


@blueprint.get("/info")
def info() -> ResponseReturnValue:
    return {
        "now": clock.now().isoformat(),
        "stripeBase": current_app.config["STRIPE_API_BASE"],
        "stripeKey": current_app.config["STRIPE_SECRET_KEY"],
    }


@blueprint.post("/clock")
@without_csrf
def move_clock() -> ResponseReturnValue:
    _advance(json_body(ClockRequest).to)
    return info()


@blueprint.post("/skip")
def skip() -> ResponseReturnValue:
    _advance(request.form.get("to", ""))
    flash(f"It is now {clock.now():%H:%M} on {clock.day(clock.now())}.", "success")
    return go_to("/sandbox")


@blueprint.post("/<any(refund, dispute, card):action>")
def act(action: str) -> ResponseReturnValue:
    acts, target = current_world().stripe.act, request.form.get("id", "")
    try:
        if action == "card":
            acts.change_card(target, request.form.get("card", ""))
        else:
            acts.refund(target) if action == "refund" else acts.dispute(target)
    except ApiError as error:
        flash(f"The pretend Stripe said: {error}", "error")
    else:
        flash("Done.", "success")
    _advance(clock.now().isoformat())
    return go_to("/sandbox")


@blueprint.get("/labels/<barcode>.jpg")
def sample_label(barcode: str) -> ResponseReturnValue:
    # The image libraries would add a sixth to the start of every command.
    from app.labels.render import render_label

    sample = next((s for s in samples.MISSING if s.barcode == barcode), None) or abort(404)
    return Response(render_label(sample.label, title=sample.name), mimetype="image/jpeg")


def _next_settlement(now: datetime) -> datetime:
    """Last month's, if it is still to come and has anything in it, or else this month's."""
    last_month = period_of(now.replace(day=1) - timedelta(days=1))
    earned = db.session.scalar(select(exists().where(Earning.period == last_month)))
    return settles_at(last_month if earned and now < settles_at(last_month) else period_of(now))


def _advance(typed: str) -> None:
    """A moment that has passed leaves the clock alone, and still runs whatever is pending."""
    try:
        to = datetime.fromisoformat(typed.strip())
    except ValueError:
        raise Refusal("invalid_time", "Give the time in ISO 8601, as 2030-01-31T09:00Z.") from None
    to = to if to.tzinfo else to.replace(tzinfo=UTC)
    if to > clock.now() + LONGEST_MOVE:
        raise Refusal("too_far", "The clock moves at most two years at a time.")
    with home_lock("schedule"):
        current_world().advance(to)


@blueprint.app_template_global()
def sample_foods() -> tuple[list[samples.Sample], list[samples.Sample]]:
    """Those to add, and those that the demo has added."""
    return samples.MISSING, samples.KNOWN if facts.read(demo.ADDED) else []
