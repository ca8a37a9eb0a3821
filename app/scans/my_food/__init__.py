"""The pages under /me. Anyone may look; `app.scans.premium` decides who may add."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.accounts.caller import known_caller
from app.scans import profiles, saved
from app.scans.my_food import people, products
from app.scans.people import current_household

blueprint = Blueprint("me", __name__, url_prefix="/me")
blueprint.register_blueprint(people.blueprint)
blueprint.register_blueprint(products.blueprint)


@blueprint.get("")
def hub() -> ResponseReturnValue:
    household = current_household()
    return render_template(
        "scans/me/hub.html",
        household=household,
        saved=len(saved.barcodes(household)),
        changed=len(saved.changes(household)),
    )


@blueprint.post("/consent")
def consent() -> ResponseReturnValue:
    """For a member who wants Premium's lists and has no condition of their own."""
    caller = known_caller()
    profiles.save_profile(caller, profiles.own_conditions(caller), "consent" in request.form)
    return redirect(url_for(".hub"), 303)
