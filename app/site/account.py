"""The account page, and what is done from it."""

from flask import Blueprint, Response, flash, render_template, request, session
from flask.typing import ResponseReturnValue
from flask_security import logout_user
from pydantic_core import to_json

from app.accounts import tokens, users
from app.accounts.caller import current_caller, require_user
from app.core.throttle import throttle
from app.core.web import go_to
from app.scans import personal_data as health_data
from app.scans import profiles
from app.site import everything

MAX_TOKENS = 20
MAX_TOKEN_NAME = 60

blueprint = Blueprint("account", __name__, url_prefix="/account")


@blueprint.get("")
def show() -> str:
    caller = current_caller()
    return render_template(
        "site/account.html",
        user=users.get_user(caller.user_id) if caller.user_id else None,
        has_health_data=profiles.own_profile(caller) is not None,
        chosen=profiles.own_conditions(caller),
    )


@blueprint.post("/conditions")
def change_conditions() -> ResponseReturnValue:
    caller = current_caller()
    consented = profiles.own_profile(caller) is not None
    profiles.save_profile(caller, request.form.getlist("conditions"), consented)
    flash("Your conditions are saved.", "success")
    return go_to("/account")


@blueprint.get("/forget")
def confirm_forgetting() -> str:
    return render_template("site/forget.html")


@blueprint.post("/forget")
def forget() -> ResponseReturnValue:
    profiles.forget(current_caller())
    flash("Your health data is erased.", "success")
    return go_to("/account")


@blueprint.get("/export")
def export() -> Response:
    caller = current_caller()
    throttle("export", caller.key if caller.known else request.remote_addr, "10/minute")
    if caller.device_id:
        held: dict[str, object] = {"scans": health_data.export_device(caller.device_id)}
    else:
        held = everything.export(require_user())
    download = {"Content-Disposition": "attachment; filename=munchable.json"}
    return Response(to_json(held, indent=2), mimetype="application/json", headers=download)


@blueprint.get("/tokens")
def list_tokens() -> str:
    return _tokens_page(require_user())


@blueprint.post("/tokens")
def create_token() -> ResponseReturnValue:
    user_id = require_user()
    name = " ".join(request.form.get("name", "").split())
    if not 0 < len(name) <= MAX_TOKEN_NAME:
        error = f"Give the token a name of up to {MAX_TOKEN_NAME} characters."
        return _tokens_page(user_id, error=error), 422
    if len(tokens.api_tokens(user_id)) >= MAX_TOKENS:
        return _tokens_page(user_id, error=f"You have {MAX_TOKENS} tokens. Revoke one first."), 422
    # Drawn here and not after a redirect, which would have to carry the token in a cookie.
    return _tokens_page(user_id, new_token=tokens.issue_api_token(user_id, name))


@blueprint.post("/tokens/<int(max=2147483647):token_id>/revoke")
def revoke_token(token_id: int) -> ResponseReturnValue:
    tokens.revoke_api_token(require_user(), token_id)
    flash("The token is revoked.", "success")
    return go_to("/account/tokens")


@blueprint.get("/delete")
def confirm_deletion() -> str:
    require_user()
    return render_template("site/delete.html")


@blueprint.post("/delete")
def delete() -> ResponseReturnValue:
    user = users.get_user(require_user())
    throttle("delete-account", str(user.id), "10/hour")
    if not request.form.get("understood"):
        return render_template("site/delete.html", unticked=True), 422
    password = users.normalise_password(request.form.get("password", ""))
    if not (user.password and user.verify_and_update_password(password)):
        return render_template("site/delete.html", error="That is not your password."), 422
    everything.erase(user.id)
    logout_user()
    session.clear()
    flash("Your account is deleted.", "success")
    return go_to("/")


def _tokens_page(user_id: int, **context: str) -> str:
    held = tokens.api_tokens(user_id)
    return render_template("site/tokens.html", tokens=held, longest=MAX_TOKEN_NAME, **context)
