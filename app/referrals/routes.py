import segno
from flask import Blueprint, flash, render_template, request, session
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue
from flask_security import FormInfo
from markupsafe import Markup

from app.accounts.caller import current_caller, require_user
from app.core.database import db
from app.core.errors import Refusal
from app.core.settings import settings
from app.core.throttle import throttle
from app.core.web import absolute_url, go_to
from app.referrals import codes, overview, sponsors

blueprint = Blueprint("referrals", __name__)


@blueprint.record_once
def _check_codes_at_sign_up(state: BlueprintSetupState) -> None:
    security = state.app.extensions["security"]
    security.set_form_info("register_form", FormInfo(cls=sponsors.SignUpForm))


@blueprint.get("/r/<code>", strict_slashes=False)
def follow_link(code: str) -> ResponseReturnValue:
    throttle("referral-link", request.remote_addr, "60/minute")
    sponsor_id, user_id = codes.owner_of(code), current_caller().user_id
    if sponsor_id is None:
        message = "We do not know that referral link. Ask your friend to send it again."
        raise Refusal("no_such_code", message, 404)
    if user_id:
        own = "That is your own link, and it works. Send it to a friend."
        flash(own if user_id == sponsor_id else "A referral link is for new accounts.", "info")
        return go_to("/referrals")
    session[sponsors.SESSION_CODE] = codes.normalise(code)
    session.permanent = True
    flash(
        "A friend has invited you to Munchable: scan a barcode and learn whether you can eat it. "
        f"If you go on to Premium, you get {settings().referee_percent}% off a later month.",
        "info",
    )
    return go_to("/register")


@blueprint.get("/referrals")
def referrals() -> str:
    user_id = require_user()
    if not current_caller().confirmed:
        return render_template("referrals/unconfirmed.html")
    code = codes.code_of(user_id)
    db.session.commit()
    link, page = absolute_url(f"/r/{code}"), max(request.args.get("page", 1, type=int), 1)
    return render_template(
        "referrals/referrals.html",
        code=code,
        link=link,
        qr=_qr_code(link),
        page=page,
        mine=overview.sponsorship(user_id, page),
    )


@blueprint.app_template_global()
def referral_welcome() -> overview.Welcome | None:
    user_id = current_caller().user_id
    return overview.welcome(user_id) if user_id else None


def _qr_code(link: str) -> Markup:
    # Black on white in a dark theme too, because many cameras cannot read the reverse.
    return Markup(segno.make_qr(link).svg_inline(dark="#000", light="#fff", omitsize=True))
