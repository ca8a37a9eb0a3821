from flask import Blueprint, render_template, url_for
from flask.typing import ResponseReturnValue

from app.admin.forms import ID, acting, choice, page_asked_for
from app.admin.models import REFERRAL_SUBJECT
from app.admin.pages.people import back_to
from app.core.database import db
from app.core.web import go_to
from app.referrals import oversight
from app.referrals.models import Referral, Voucher

DECISIONS = {"approve": ("Approved", oversight.approve), "refuse": ("Refused", oversight.refuse)}

blueprint = Blueprint("referrals", __name__)


@blueprint.get("/referrals")
def queue() -> str:
    return render_template("admin/referrals.html", cases=oversight.queue())


@blueprint.post(f"/referrals/<{ID}:referral_id>")
def decide(referral_id: int) -> ResponseReturnValue:
    name, carry_out = choice(DECISIONS)
    sponsor_id = db.get_or_404(Referral, referral_id).sponsor_id
    with acting(name, f"{REFERRAL_SUBJECT}{referral_id}", user_id=sponsor_id) as reason:
        carry_out(referral_id, reason)
    return go_to(page_asked_for(url_for(".queue")))


@blueprint.post(f"/vouchers/<{ID}:voucher_id>/withdraw")
def withdraw_voucher(voucher_id: int) -> ResponseReturnValue:
    user_id = db.get_or_404(Voucher, voucher_id).user_id
    with acting("Withdrew", f"voucher {voucher_id}", user_id=user_id) as reason:
        oversight.delete_voucher(voucher_id, reason)
    return back_to(user_id)
