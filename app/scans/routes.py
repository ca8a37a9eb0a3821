from flask import Blueprint

from app.diet.conditions import ALLERGENS, Condition
from app.scans import profiles

blueprint = Blueprint("scans", __name__)


@blueprint.app_template_global()
def condition_picker() -> dict[str, object]:
    return {
        "groups": {
            "Digestion": [condition for condition in Condition if condition not in ALLERGENS],
            "Allergies": ALLERGENS,
        },
        "peanuts_with_nuts": profiles.PEANUTS_WITH_NUTS,
    }
