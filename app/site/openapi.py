"""The JSON API's description. Tests hold it to the route table and to real answers."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml
from flask import Blueprint

blueprint = Blueprint("openapi", __name__)


@blueprint.get("/api/openapi.json")
@cache
def description() -> Any:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
