"""`/rewards`, which brings contributions, referrals and the ledger together."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from app.accounts.caller import require_user
from app.contributions.periods import month_name
from app.contributions.rewards import ORIGIN_PREFIX
from app.core.web import is_htmx
from app.rewards.ledger import Standing
from app.rewards.outlook import outlook

SOURCES = {
    "referral_sponsor": "A friend you referred",
    "referral_referee": "Joining through a friend",
    "voucher": "Free month voucher",
}

blueprint = Blueprint("rewards_page", __name__)


@blueprint.get("/rewards")
def rewards() -> ResponseReturnValue:
    coming = outlook(require_user())
    # Stripe sends the buyer back a moment before we have read their subscription and its invoice.
    confirming = "checkout" in request.args and not (coming.subscription and coming.has_invoices)
    if is_htmx():
        return "", 204, {} if confirming else {"HX-Refresh": "true"}
    return render_template("rewards/rewards.html", coming=coming, confirming=confirming)


@blueprint.app_template_filter()
def reward_source(reward: Standing) -> str:
    if reward.origin.startswith(ORIGIN_PREFIX):
        return f"Products added in {month_name(reward.origin.split(':')[2])}"
    return SOURCES.get(reward.kind, "An earlier reward")
