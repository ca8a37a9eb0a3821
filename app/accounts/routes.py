from flask import Blueprint
from flask.typing import ResponseReturnValue

from app.accounts.caller import current_caller, new_device

blueprint = Blueprint("accounts", __name__)
blueprint.add_app_template_global(current_caller)


@blueprint.post("/api/devices")
def create_device() -> ResponseReturnValue:
    _, token = new_device()
    return {"token": token}
