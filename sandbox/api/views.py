"""How a stored object looks from outside: every field present, and ids unless expanded."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from sandbox.api.params import sdk_class
from sandbox.billing import customers, discounts
from sandbox.errors import ApiError
from sandbox.kinds import KINDS, Json, listing, public
from sandbox.transaction import Transaction

DEEPEST_EXPANSION = 4

# The kind of object behind each field that holds an id.
EXPANDABLE = {
    **{kind: kind for kind in KINDS},
    "configuration": "billing_portal.configuration",
    "default_payment_method": "payment_method",
    "default_price": "price",
    "discounts": "discount",
    "latest_charge": "charge",
    "latest_invoice": "invoice",
    "test_clock": "test_helpers.test_clock",
}
PLAIN_IDS = {
    ("billing_portal.session", "customer"),
    ("charge", "payment_method"),
    ("discount", "invoice"),
    ("discount", "subscription"),
    ("line_item", "invoice"),
    ("subscription_item", "subscription"),
}
# Fields that Stripe leaves out, where it gives null for the rest.
ABSENT = {"cash_balance", "deleted", "secret", "sources", "tax", "tax_ids", "tiers"}
OWN_PAGES = {
    "billing_portal.session": "url",
    "checkout.session": "url",
    "invoice": "hosted_invoice_url",
}


def render(tx: Transaction, obj: Json, expand: Sequence[str] = ()) -> Json:
    shown = _show(tx, obj)
    for path in expand:
        if path.count(".") >= DEEPEST_EXPANSION:
            message = f"You cannot expand more than {DEEPEST_EXPANSION} levels of a property."
            raise ApiError(f"{message} Property: {path}", param="expand")
        shown = _expand(tx, shown, path.split("."), shown)
    return shown


def stub(obj: Json) -> Json:
    return {"id": obj["id"], "object": obj["object"], "deleted": True}


def line_items(tx: Transaction, session: Json) -> list[Json]:
    price = tx.load("price", session["_price"])
    item = {
        "id": session["id"].replace("cs_test", "li"),
        "object": "item",
        "amount_discount": session["total_details"]["amount_discount"],
        "amount_tax": session["total_details"]["amount_tax"],
        "description": tx.load("product", price["product"])["name"],
        "price": public(price),
        "quantity": session["_quantity"],
    }
    return [item | {key: session[key] for key in ("amount_subtotal", "amount_total", "currency")}]


# Fields that are left out unless they are expanded.
INCLUDABLE: dict[tuple[str, str], Callable[[Transaction, Json], Any]] = {
    ("charge", "refunds"): lambda tx, charge: tx.find("refund", charge=charge["id"])[::-1],
    ("checkout.session", "line_items"): line_items,
    ("coupon", "applies_to"): lambda tx, coupon: coupon.get("_applies_to"),
    ("customer", "subscriptions"): customers.live_subscriptions,
    ("invoice", "payments"): lambda tx, invoice: tx.find("invoice_payment", invoice=invoice["id"]),
    ("price", "currency_options"): lambda tx, price: price["_currency_options"],
}


@cache
def _nulls(kind: str) -> Json:
    # A payment method has only the one hash that is named after its type.
    if kind not in KINDS or kind == "payment_method":
        return {}
    return dict.fromkeys(
        name
        for name in sdk_class("stripe", KINDS[kind].sdk_class).__annotations__
        if name.islower() and name[0] != "_"
        if name not in ABSENT and (kind, name) not in INCLUDABLE
    )


def _show(tx: Transaction, obj: Json) -> Json:
    kind = obj["object"]
    if obj.get("deleted"):
        return stub(obj)
    if kind == "list":
        return obj | {"data": [_show(tx, each) for each in obj["data"]]}
    shown = _nulls(kind) | public(obj)
    if kind == "event":
        shown["data"] = obj["data"] | {"object": _show(tx, obj["data"]["object"])}
    elif kind == "discount":
        shown["source"] = discounts.source(tx, obj["id"])
    elif kind == "customer" and shown["discount"]:
        shown["discount"] = shown["discount"] | {
            "source": discounts.source(tx, shown["discount"]["id"])
        }
    elif kind in OWN_PAGES and shown[OWN_PAGES[kind]]:
        shown[OWN_PAGES[kind]] = tx.base + shown[OWN_PAGES[kind]]
    return shown


def _expand(tx: Transaction, node: Any, path: list[str], owner: Json) -> Any:
    """A copy of `node` with the path expanded. `owner` is the nearest API object around it."""
    if isinstance(node, list):
        return [_expand(tx, each, path, owner) for each in node]
    if not path or node is None or node.get("deleted"):
        return node
    owner = node if "object" in node else owner
    name, kind = path[0], owner["object"]
    if name in node:
        value = _fetch(tx, node[name], name, owner)
    elif (kind, name) in INCLUDABLE:
        value = INCLUDABLE[kind, name](tx, tx.load(kind, owner["id"]))
        if isinstance(value, list):
            value = _show(tx, listing(value, f"/v1/{name}"))
    else:
        raise _unexpandable(name, "data" in node)
    return node | {name: _expand(tx, value, path[1:], owner)}


def _fetch(tx: Transaction, value: Any, name: str, owner: Json) -> Any:
    if isinstance(value, list):
        return [_fetch(tx, each, name, owner) for each in value]
    if value is None or isinstance(value, dict):
        return value
    if name not in EXPANDABLE or (owner["object"], name) in PLAIN_IDS:
        raise _unexpandable(name)
    if name == "coupon" and owner["object"] == "discount":
        return _show(tx, discounts.standing(tx, tx.load("discount", owner["id"])["_coupon"]))
    gone = {"id": value, "object": EXPANDABLE[name], "deleted": True}
    return _show(tx, tx.peek(EXPANDABLE[name], value) or gone)


def _unexpandable(name: str, on_a_list: bool = False) -> ApiError:
    hint = f" You may want to try expanding 'data.{name}' instead." if on_a_list else ""
    return ApiError(f"This property cannot be expanded ({name}).{hint}", param="expand")
