from io import BytesIO

import pytest
from openapi_schema_validator import OAS31Validator
from openapi_spec_validator import validate

from app.contributions import months
from app.contributions.earning import Reason
from app.diet.conditions import Condition
from app.diet.verdicts import Doubt, Verdict
from app.labels.render import render_label
from app.scans import household
from app.site.openapi import description
from tests.contributions.support import barcode_photo
from tests.support import ROOT, program

BARCODE = "9529900000015"
SPEC = description()
OPERATIONS = {(method, path) for path, methods in SPEC["paths"].items() for method in methods}


def closed(schema):
    """The same schema, refusing any field that it does not describe."""
    if isinstance(schema, list):
        return [closed(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(part) for key, part in schema.items()}
    return inner | {"additionalProperties": False} if "properties" in schema else inner


def conforms(value, body):
    schema = body["content"]["application/json"]["schema"]
    OAS31Validator(closed({**schema, "components": SPEC["components"]})).validate(value)


def test_the_description_is_valid_and_names_exactly_the_routes_that_exist(app, client):
    validate(client.get("/api/openapi.json").json)
    routes = {
        (method.lower(), rule.rule)
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.rule.startswith("/api/")
    }
    assert routes - {("get", "/api/openapi.json")} == OPERATIONS


def test_the_manual_names_every_operation():
    manual = (ROOT / "docs" / "api.md").read_text()
    assert [path for method, path in OPERATIONS if f"`{method.upper()} {path}" not in manual] == []


@pytest.mark.parametrize("words", [Condition, Verdict, Doubt, Reason])
def test_the_described_words_are_the_codes_own(words):
    assert SPEC["components"]["schemas"][words.__name__]["enum"] == list(words)


def test_the_described_statuses_are_the_codes_own():
    described = SPEC["components"]["schemas"]["Month"]["properties"]["status"]["enum"]
    assert set(described) == {months.PROVISIONAL, *months.STATUSES}


def test_every_operation_answers_as_described(client, buyer, bearer, clock):
    program("tesseract")
    token, answered = bearer(buyer.user), set()

    def call(method, path, status=200, headers=token, **request):
        operation = SPEC["paths"][path][method]
        if "json" in request:
            conforms(request["json"], operation["requestBody"])
        response = client.open(path, method=method, headers=headers, **request)
        assert response.status_code == status, response.text
        if status < 400:
            conforms(response.json, operation["responses"][str(status)])
            answered.add((method, path))
        else:
            conforms(response.json, SPEC["components"]["responses"]["Refused"])
        return response.json

    def look_up(barcode=BARCODE, **options):
        return call("get", "/api/lookup", query_string={"barcode": barcode}, **options)

    assert look_up()["product"] is None
    look_up("123", status=422)
    device = call("post", "/api/devices", headers={})["token"]
    call("get", "/api/contributions", 403, {"Authorization": f"Bearer {device}"})
    call("put", "/api/profile", json={"conditions": ["milk"], "consent": True})
    call("get", "/api/profile")
    call("post", "/api/barcode", data={"photo": (BytesIO(barcode_photo(BARCODE)), "bars.jpg")})
    label = BytesIO(render_label("Sugar, cocoa butter, whole milk powder, salt."))
    read = call("post", "/api/ocr", data={"barcode": BARCODE, "photo": (label, "label.jpg")})
    saved = {key: read[key] for key in ("barcode", "text", "receipt")}
    call("post", "/api/contributions", json={**saved, "name": "White chocolate"})
    assert call("get", "/api/search", query_string={"q": "chocolate"})["products"]
    clock.advance(days=25)
    assert call("get", "/api/contributions")["history"]
    call("post", "/api/checkout", json={"currency": "GBP"})
    buyer.subscribe()
    household.add_person(buyer.id, "Sam", ["eggs"], consent=True)
    call("post", "/api/reports", 201, json={"barcode": BARCODE, "reason": "Another pack."})
    answer = look_up()
    assert all([answer["findings"], answer["household"], answer["product"]["doubts"]])

    assert answered == OPERATIONS
