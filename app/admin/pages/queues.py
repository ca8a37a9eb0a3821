from flask import Blueprint, abort, render_template, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from app.accounts.models import User
from app.admin.forms import ID, acting, choice, page_asked_for
from app.catalog import corrections, reports
from app.catalog.models import Product, Revision
from app.contributions import oversight
from app.contributions.models import Earning
from app.core.database import db
from app.core.web import go_to

DECISIONS = {
    "dismiss": ("Dismissed the reports on", reports.dismiss),
    "vouch": ("Vouched for", reports.vouch),
    "replace": ("Retired the lists before", corrections.replace_old_lists),
    "retire": ("Retired", reports.retire),
}

blueprint = Blueprint("queues", __name__)


@blueprint.get("/reports")
def open_reports() -> str:
    return render_template("admin/reports.html", reported=reports.open_reports())


@blueprint.get("/corrections")
def open_corrections() -> str:
    return render_template("admin/corrections.html", corrections=corrections.open_corrections())


@blueprint.get("/months")
def large_months() -> str:
    return render_template("admin/months.html", months=oversight.large_months())


@blueprint.get(f"/months/<{ID}:user_id>/<period>")
def month(user_id: int, period: str) -> str:
    """The labels that someone gave the public catalogue. Nothing that they scanned is here."""
    labels = db.session.execute(
        select(Product, Revision)
        .join_from(Earning, Revision)
        .join(Product)
        .where(Earning.user_id == user_id, Earning.period == period)
        .order_by(Revision.id)
    ).all()
    if not labels:
        abort(404)
    user = db.session.get_one(User, user_id)
    return render_template("admin/month.html", user=user, period=period, labels=labels)


@blueprint.post(f"/revisions/<{ID}:revision_id>")
def decide(revision_id: int) -> ResponseReturnValue:
    name, carry_out = choice(DECISIONS)
    with acting(name, f"revision {revision_id}"):
        carry_out(revision_id)
    return go_to(page_asked_for(url_for(".open_reports")))
