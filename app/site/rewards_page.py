"""`/rewards`, which brings contributions, referrals and the ledger together."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from app.accounts.caller import require_user
from app.contributions.periods import month_name
from app.core.web import is_htmx
from app.rewards.outlook import outlook

SOURCES = {
    "referral_sponsor": "A friend you referred",
    "referral_referee": "Joining through a friend",
    "voucher": "Free month voucher",
    "restored": "An earlier reward",
}

blueprint = Blueprint("rewards_page", __name__)


@blueprint.get("/rewards")
def rewards() -> ResponseReturnValue:
    coming = outlook(require_user())
    # Stripe sends the buyer back a moment before its webhook reaches us.
    confirming = "checkout" in request.args and coming.subscription is None
    if is_htmx():
        return "", 204, {} if confirming else {"HX-Refresh": "true"}
    return render_template("rewards/rewards.html", coming=coming, confirming=confirming)


@blueprint.app_template_filter()
def reward_source(origin: str) -> str:
    """An origin may hold a Stripe id, which a user never sees."""
    kind, *details = origin.split(":")
    return SOURCES.get(kind) or f"Products added in {month_name(details[1])}"
