"""The product page, and what other features' templates need to draw our fragments."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from app.accounts.caller import current_caller
from app.core.errors import Refusal
from app.diet.conditions import ALLERGENS, Condition
from app.scans import api, explain, my_food, profiles, saved
from app.scans.lookup import Answer, answer_for, scan

blueprint = Blueprint("scans", __name__)
blueprint.register_blueprint(api.blueprint)
blueprint.register_blueprint(my_food.blueprint)
blueprint.add_app_template_global(explain.marked)
blueprint.add_app_template_global(explain.reasons)
blueprint.add_app_template_global(explain.checked)


# A path, and with its slashes left alone, because a GS1 Digital Link is a barcode too.
@blueprint.get("/products/<path:barcode>", merge_slashes=False)
def product(barcode: str) -> ResponseReturnValue:
    try:
        answer = scan(barcode, request.args.get("symbology"), current_caller())
    except Refusal as refusal:
        return render_template("scans/refused.html", typed=barcode, refusal=refusal), refusal.status
    if answer.product is None:
        return render_template("scans/missing.html", barcode=answer.barcode, answer=answer)
    is_saved = saved.is_saved(answer.household, answer.barcode)
    change = saved.change_to(answer.household, answer.barcode) if is_saved else None
    return render_template("scans/product.html", answer=answer, is_saved=is_saved, change=change)


@blueprint.app_template_global()
def current_answer(barcode: str) -> Answer:
    return answer_for(barcode, current_caller())


@blueprint.app_template_global()
def condition_picker() -> dict[str, object]:
    return {
        "groups": {
            "Digestion": [condition for condition in Condition if condition not in ALLERGENS],
            "Allergies": ALLERGENS,
        },
        "peanuts_with_nuts": profiles.PEANUTS_WITH_NUTS,
    }
