"""Events and webhook endpoints."""

from sandbox.api import fields
from sandbox.api.lists import PAGING, page, readable
from sandbox.api.routing import route
from sandbox.api.views import stub
from sandbox.errors import ApiError, no_such, not_modelled
from sandbox.kinds import API_VERSION, EVENTS_LAST, Json
from sandbox.records import Condition
from sandbox.transaction import Transaction

MOST_TYPES = 20
MOST_ENDPOINTS = 16
ENDPOINT = "description enabled_events url"

readable("webhook_endpoints", "webhook_endpoint")


@route("GET events/{event}", "EventRetrieve")
def retrieve(tx: Transaction, params: Json, event: Json) -> Json:
    if event["created"] < tx.now - EVENTS_LAST:
        raise no_such("event", event["id"])
    return event


@route("GET events", "EventList", f"{PAGING} delivery_success type types")
def list_events(tx: Transaction, params: Json) -> Json:
    if "type" in params and "types" in params:
        raise ApiError("You may only specify one of these parameters: type, types.")
    if len(params.get("types", [])) > MOST_TYPES:
        raise ApiError(f"Invalid types: at most {MOST_TYPES} are allowed.", param="types")
    conditions: list[Condition] = [("created >= ?", [tx.now - EVENTS_LAST])]
    if "type" in params:
        conditions.append(("tag GLOB ?", [params["type"]]))
    if "delivery_success" in params:
        delivered = "(json_extract(body, '$.pending_webhooks') = 0) = ?"
        conditions.append((delivered, [params["delivery_success"]]))
    return page(tx, params, "events", "event", *conditions, **fields.picked(params, "types:type"))


@route("POST webhook_endpoints", "WebhookEndpointCreate", f"{ENDPOINT} api_version metadata")
def create(tx: Transaction, params: Json) -> Json:
    if params.get("api_version", API_VERSION) != API_VERSION:
        raise not_modelled(f"an API version other than {API_VERSION}", "api_version")
    if len(tx.find("webhook_endpoint")) >= MOST_ENDPOINTS:
        raise ApiError(f"You have reached the maximum of {MOST_ENDPOINTS} webhook endpoints.")
    endpoint = tx.create(
        "webhook_endpoint",
        status="enabled",
        api_version=params.get("api_version"),
        metadata={},
        _secret=tx.new_id("whsec"),
    )
    return update(tx, params, endpoint) | {"secret": endpoint["_secret"]}


@route(
    "POST webhook_endpoints/{webhook_endpoint}",
    "WebhookEndpointUpdate",
    f"{ENDPOINT} disabled metadata",
)
def update(tx: Transaction, params: Json, endpoint: Json) -> Json:
    fields.check_urls(params, "url")
    if "disabled" in params:
        endpoint["status"] = "disabled" if params["disabled"] else "enabled"
    if params.get("disabled"):
        _stop_deliveries(tx, endpoint)
    return fields.assign(endpoint, params, ENDPOINT)


@route("DELETE webhook_endpoints/{webhook_endpoint}", "WebhookEndpointDelete")
def delete(tx: Transaction, params: Json, endpoint: Json) -> Json:
    _stop_deliveries(tx, endpoint)
    tx.remove(endpoint)
    return stub(endpoint)


def _stop_deliveries(tx: Transaction, endpoint: Json) -> None:
    tx.db.execute("DELETE FROM deliveries WHERE endpoint = ?", (endpoint["id"],))
