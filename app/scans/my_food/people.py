"""Who is checked, and for what: the household, avoid lists and FODMAP tolerance."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.accounts.caller import require_user
from app.core.database import db
from app.core.errors import Refusal
from app.diet.conditions import Fodmap
from app.scans import household
from app.scans.people import current_household

blueprint = Blueprint("people", __name__)

PERSON = "<int(max=2147483647):person_id>"


@blueprint.context_processor
def _every_page() -> dict[str, object]:
    return {"household": current_household()}


@blueprint.get("/household")
def people() -> ResponseReturnValue:
    return render_template("scans/me/household.html")


@blueprint.post("/household")
def add_person() -> ResponseReturnValue:
    user_id, form = require_user(), request.form
    try:
        household.add_person(
            user_id, form.get("name", ""), form.getlist("conditions"), "consent" in form
        )
    except Refusal as refusal:
        return _again("scans/me/household.html", refusal)
    return _done("Added. Every scan now checks for them too.", ".people")


@blueprint.get(f"/household/{PERSON}")
def person(person_id: int) -> ResponseReturnValue:
    profile = household.member(require_user(), person_id)
    return render_template("scans/me/person.html", person=profile)


@blueprint.post(f"/household/{PERSON}")
def change_person(person_id: int) -> ResponseReturnValue:
    user_id, form = require_user(), request.form
    try:
        household.change_person(
            user_id, person_id, form.get("name", ""), form.getlist("conditions")
        )
    except Refusal as refusal:
        return _again("scans/me/person.html", refusal, person=household.member(user_id, person_id))
    return _done("Saved.", ".people")


@blueprint.post(f"/household/{PERSON}/remove")
def remove_person(person_id: int) -> ResponseReturnValue:
    household.remove_person(require_user(), person_id)
    return _done("Removed, with everything that we held on them.", ".people")


@blueprint.get("/avoid")
def avoid_lists() -> ResponseReturnValue:
    return render_template("scans/me/avoid.html")


@blueprint.post(f"/avoid/{PERSON}")
def avoid(person_id: int) -> ResponseReturnValue:
    user_id = require_user()
    try:
        household.avoid(user_id, person_id, request.form.get("foods", ""))
    except Refusal as refusal:
        return _again("scans/me/avoid.html", refusal, person_id=person_id)
    return redirect(url_for(".avoid_lists"), 303)


@blueprint.post(f"/avoid/{PERSON}/remove")
def stop_avoiding(person_id: int) -> ResponseReturnValue:
    household.stop_avoiding(require_user(), person_id, request.form.get("food", ""))
    return redirect(url_for(".avoid_lists"), 303)


@blueprint.get("/fodmap")
def tolerances() -> ResponseReturnValue:
    return render_template("scans/me/fodmap.html", groups=Fodmap)


@blueprint.post(f"/fodmap/{PERSON}")
def tolerate(person_id: int) -> ResponseReturnValue:
    household.tolerate(require_user(), person_id, request.form.getlist("groups"))
    return _done("Saved. It applies from the next scan.", ".tolerances")


def _done(message: str, endpoint: str) -> ResponseReturnValue:
    # A flash travels in the cookie, so it names no person and no food.
    flash(message, "success")
    return redirect(url_for(endpoint), 303)


def _again(template: str, refusal: Refusal, **context: object) -> ResponseReturnValue:
    """The form's own page, with the mistake and what was typed."""
    db.session.rollback()
    return render_template(template, refusal=refusal, **context), refusal.status
