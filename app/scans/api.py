"""The JSON API for lookups and profiles."""

import json

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, StrictBool

from app.accounts.caller import Caller, current_caller, known_caller
from app.catalog.listing import Listing
from app.core.web import json_body
from app.diet.conditions import parse_conditions
from app.scans import profiles
from app.scans.lookup import Answer, Check, scan

blueprint = Blueprint("api", __name__, url_prefix="/api")

CREDIT = "Open Food Facts contributors, under the Open Database License (ODbL) 1.0"


class ProfileBody(BaseModel):
    conditions: list[str]
    # Left out, it is neither given nor withdrawn.
    consent: StrictBool | None = None


@blueprint.get("/lookup")
def lookup() -> ResponseReturnValue:
    query = request.args
    answer = scan(query.get("barcode", ""), query.get("symbology"), current_caller())
    own, *others = answer.checks
    body = {
        "barcode": answer.barcode,
        "product": answer.product and _product(answer.product, answer),
        **_check(own),
        "household": [{"name": check.person.name, **_check(check)} for check in others],
    }
    return Response(json.dumps(body), content_type="application/json")


@blueprint.get("/profile")
def read_profile() -> ResponseReturnValue:
    return _profile(current_caller())


@blueprint.put("/profile")
def write_profile() -> ResponseReturnValue:
    caller, body = known_caller(), json_body(ProfileBody)
    if body.consent is False and (profiles.own_profile(caller) or not body.conditions):
        profiles.forget(caller)
    else:
        profiles.save_profile(caller, parse_conditions(body.conditions), bool(body.consent))
    return _profile(caller)


def _profile(caller: Caller) -> dict[str, object]:
    profile = profiles.own_profile(caller)
    return {"conditions": profile.conditions if profile else [], "consent": profile is not None}


def _product(product: Listing, answer: Answer) -> dict[str, object]:
    return {
        "name": product.name,
        "brand": product.brand,
        "text": product.text,
        "source": product.source,
        "readAt": product.read_at.isoformat(timespec="seconds"),
        "doubts": sorted(answer.doubts),
        "credit": CREDIT if product.uses_import else None,
    }


def _check(check: Check) -> dict[str, object]:
    return {
        "verdict": check.assessment.verdict,
        "verdicts": check.assessment.verdicts,
        "findings": [finding.as_json() for finding in check.assessment.findings],
    }
