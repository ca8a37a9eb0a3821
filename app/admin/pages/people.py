from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.accounts import users
from app.accounts.caller import require_user
from app.accounts.models import User
from app.admin import actions
from app.admin.forms import ID, acting
from app.admin.trail import identify, trail_of
from app.billing.claims import mark_due
from app.billing.models import Customer
from app.core.database import db
from app.core.errors import Refusal
from app.core.web import go_to
from app.rewards import ledger
from app.rewards.models import LedgerEntry

blueprint = Blueprint("people", __name__)


@blueprint.get("/users")
def find() -> ResponseReturnValue:
    typed = request.args.get("q", "")
    if not typed.strip():
        return render_template("admin/find.html")
    try:
        return back_to(identify(typed).id)
    except Refusal as refusal:
        page = render_template("admin/find.html", typed=typed, error=refusal.message)
        return page, refusal.status


@blueprint.get(f"/users/<{ID}:user_id>")
def show(user_id: int) -> str:
    trail = trail_of(db.get_or_404(User, user_id))
    return render_template("admin/user.html", trail=trail, actions=actions.latest(user_id=user_id))


@blueprint.post(f"/users/<{ID}:user_id>/suspend")
def suspend(user_id: int) -> ResponseReturnValue:
    if db.get_or_404(User, user_id).id == require_user():
        raise Refusal("own_account", "You cannot suspend yourself.", 409)
    with acting("Suspended", f"user {user_id}", user_id=user_id):
        users.suspend(user_id)
    return back_to(user_id)


@blueprint.post(f"/users/<{ID}:user_id>/reinstate")
def reinstate(user_id: int) -> ResponseReturnValue:
    with acting("Reinstated", f"user {user_id}", user_id=db.get_or_404(User, user_id).id):
        users.reinstate(user_id)
    return back_to(user_id)


@blueprint.post(f"/users/<{ID}:user_id>/reread")
def reread(user_id: int) -> ResponseReturnValue:
    db.get_or_404(Customer, user_id)
    with acting("Queued", f"a reading of Stripe for user {user_id}", user_id=user_id):
        mark_due(Customer.user_id == user_id, invoices_changed=True)
    return back_to(user_id)


@blueprint.post(f"/rewards/<{ID}:entry_id>/withdraw")
def withdraw(entry_id: int) -> ResponseReturnValue:
    entry = db.get_or_404(LedgerEntry, entry_id)
    with acting("Withdrew", f"reward {entry_id}", user_id=entry.user_id) as reason:
        ledger.withdraw(entry.origin, reason)
    return back_to(entry.user_id)


def back_to(user_id: int) -> ResponseReturnValue:
    return go_to(url_for("admin.console.people.show", user_id=user_id))
