"""Billing portal configurations and sessions."""

from sandbox.api import fields
from sandbox.api.lists import readable
from sandbox.api.routing import route
from sandbox.errors import ApiError, not_modelled
from sandbox.kinds import Json
from sandbox.transaction import Transaction

CONFIGURATION = "billing_portal.configuration"
PLAIN = "active business_profile default_return_url name"
MODELLED = f"{PLAIN} features metadata"

NO_FEATURES: dict[str, Json] = {
    "customer_update": {"enabled": False, "allowed_updates": []},
    "invoice_history": {"enabled": False},
    "payment_method_update": {"enabled": False},
    "subscription_cancel": {
        "enabled": False,
        "mode": "at_period_end",
        "proration_behavior": "none",
        "cancellation_reason": {"enabled": False, "options": []},
    },
    "subscription_pause": {"enabled": False},
    "subscription_update": {
        "enabled": False,
        "default_allowed_updates": [],
        "proration_behavior": "none",
    },
}
DEFAULT_FEATURES = {
    name: {"enabled": True}
    for name in ("invoice_history", "payment_method_update", "subscription_cancel")
}

readable("billing_portal/configurations", CONFIGURATION, "active is_default")


@route("POST billing_portal/configurations", "billing_portal.ConfigurationCreate", MODELLED)
def create_configuration(tx: Transaction, params: Json) -> Json:
    configuration = tx.create(
        CONFIGURATION,
        active=True,
        is_default=False,
        business_profile={},
        default_return_url=None,
        features=NO_FEATURES,
        login_page={"enabled": False, "url": None},
        metadata={},
    )
    return update_configuration(tx, params, configuration)


@route(
    f"POST billing_portal/configurations/{{{CONFIGURATION}}}",
    "billing_portal.ConfigurationUpdate",
    MODELLED,
)
def update_configuration(tx: Transaction, params: Json, configuration: Json) -> Json:
    fields.check_urls(params, "default_return_url")
    given, features = params.get("features", {}), configuration["features"]
    changed = {name: features.get(name, {}) | feature for name, feature in given.items()}
    configuration.update(features=features | changed, updated=tx.now)
    return fields.assign(configuration, params, PLAIN)


@route(
    "POST billing_portal/sessions",
    "billing_portal.SessionCreate",
    "configuration customer flow_data.type locale return_url",
)
def create_session(tx: Transaction, params: Json) -> Json:
    fields.check_urls(params, "return_url")
    customer = tx.get("customer", fields.required(params, "customer"), "customer")
    configuration = _configuration(tx, params)
    flow = params.get("flow_data")
    if flow and flow["type"] != "payment_method_update":
        raise not_modelled(f"the {flow['type']} flow", "flow_data")
    id = tx.new_id("bps")
    return tx.create(
        "billing_portal.session",
        id=id,
        url=f"/portal/{id}",
        customer=customer["id"],
        configuration=configuration["id"],
        flow=flow,
        locale=params.get("locale"),
        return_url=params.get("return_url", configuration["default_return_url"]),
    )


def _configuration(tx: Transaction, params: Json) -> Json:
    if "configuration" in params:
        chosen = tx.get(CONFIGURATION, params["configuration"], "configuration")
        if not chosen["active"]:
            raise ApiError("This portal configuration is not active.", param="configuration")
        return chosen
    if defaults := tx.find(CONFIGURATION, is_default=True):
        return defaults[0]
    # The default is the one saved in the dashboard, never one made through the API.
    default = create_configuration(tx, {"features": DEFAULT_FEATURES})
    default["is_default"] = True
    return default
