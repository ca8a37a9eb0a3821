"""Products that matter to a member: history, saved ones and alternatives."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from app.accounts.caller import current_caller, require_user
from app.catalog.barcodes import canonical
from app.core.web import is_htmx
from app.scans import history, saved
from app.scans.alternatives import alternatives
from app.scans.lookup import answer_for, answers_for
from app.scans.people import Household, current_household, household_of

blueprint = Blueprint("products", __name__)


@blueprint.get("/history", defaults={"page": 1})
@blueprint.get("/history/<int(min=1, max=1000000):page>")
def scans(page: int) -> ResponseReturnValue:
    household = current_household()
    found, has_older = history.page(household, page)
    answers = answers_for((scan.barcode for scan in found), current_caller())
    return render_template(
        "scans/me/history.html",
        household=household,
        rows=list(zip(answers, found, strict=True)),
        page=page,
        has_older=has_older,
    )


@blueprint.post("/history/keep")
def keep_history() -> ResponseReturnValue:
    history.keep(_own_household(), "keep" in request.form)
    return redirect(url_for(".scans"), 303)


@blueprint.post("/history/clear")
def clear_history() -> ResponseReturnValue:
    history.clear(_own_household())
    flash("Your history has been erased.", "success")
    return redirect(url_for(".scans"), 303)


@blueprint.get("/saved")
def saved_products() -> ResponseReturnValue:
    household = current_household()
    return render_template(
        "scans/me/saved.html",
        household=household,
        answers=answers_for(saved.barcodes(household), current_caller()),
        changes=saved.changes(household),
    )


# These take the barcode from the form, so that no address says what someone has saved.
@blueprint.post("/saved")
def save() -> ResponseReturnValue:
    user_id, barcode = require_user(), _barcode()
    saved.save(user_id, barcode)
    return _back(barcode, is_saved=True)


@blueprint.post("/saved/remove")
def unsave() -> ResponseReturnValue:
    household, barcode = _own_household(), _barcode()
    saved.remove(household, barcode)
    return _back(barcode, is_saved=False)


@blueprint.post("/saved/seen")
def acknowledge() -> ResponseReturnValue:
    household, barcode = _own_household(), _barcode()
    revision_id = request.form.get("revision", 0, type=int)
    if 0 < revision_id < 2**31:
        saved.acknowledge(household, barcode, revision_id)
    return _back(barcode, is_saved=True)


@blueprint.get("/alternatives")
@blueprint.get("/alternatives/<barcode>")
def find_alternatives(barcode: str | None = None) -> ResponseReturnValue:
    caller = current_caller()
    answer = answer_for(canonical(barcode), caller) if barcode else None
    household = answer.household if answer else household_of(caller)
    found = alternatives(answer, caller) if answer and household.premium else []
    return render_template(
        "scans/me/alternatives.html", household=household, answer=answer, found=found
    )


def _own_household() -> Household:
    require_user()
    return current_household()


def _barcode() -> str:
    return canonical(request.form.get("barcode", ""))


def _back(barcode: str, is_saved: bool) -> ResponseReturnValue:
    if is_htmx():
        household = current_household()
        return render_template(
            "scans/_save.html", barcode=barcode, household=household, is_saved=is_saved
        )
    if "from_list" in request.form:
        return redirect(url_for(".saved_products"), 303)
    return redirect(url_for("scans.product", barcode=barcode), 303)
