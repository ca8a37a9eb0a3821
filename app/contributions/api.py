from flask import Blueprint, request
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from app.accounts.caller import known_caller, require_user
from app.billing.currency import current_currency
from app.catalog.barcodes import canonical
from app.contributions import photos, saving
from app.contributions.months import months
from app.core.web import json_body

blueprint = Blueprint("api", __name__, url_prefix="/api")


class ContributionBody(BaseModel):
    barcode: str
    text: str
    receipt: str
    name: str | None = None
    brand: str | None = None


@blueprint.post("/barcode")
def read_barcode() -> ResponseReturnValue:
    return {"barcode": photos.read_barcode()}


@blueprint.post("/ocr")
def read_label() -> ResponseReturnValue:
    caller = known_caller()
    draft = photos.read_draft(caller, canonical(request.form.get("barcode", "")))
    return {
        "barcode": draft.barcode,
        "text": draft.read.text,
        "confidence": draft.read.confidence,
        "confident": draft.read.confident,
        "advice": draft.read.advice,
        "notice": draft.notice,
        "receipt": draft.receipt,
    }


@blueprint.post("/contributions")
def contribute() -> ResponseReturnValue:
    caller, body = known_caller(), json_body(ContributionBody)
    contribution = saving.save(
        caller,
        canonical(body.barcode),
        body.text,
        body.receipt,
        name=body.name or "",
        brand=body.brand or "",
    )
    return contribution.as_json()


@blueprint.get("/contributions")
def list_months() -> ResponseReturnValue:
    theirs, currency = months(require_user()), current_currency()
    return {
        "current": theirs.current.as_json(currency),
        "history": [month.as_json(currency) for month in theirs.history],
    }
