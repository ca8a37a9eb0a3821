"""Coupons and promotion codes."""

from sandbox.api import fields
from sandbox.api.lists import PAGING, page, readable
from sandbox.api.routing import retrievable, route
from sandbox.api.views import stub
from sandbox.errors import ApiError
from sandbox.kinds import Json
from sandbox.transaction import Transaction

TERMS = "amount_off currency duration duration_in_months max_redemptions percent_off"
LONGEST_NAME = 40

readable("coupons", "coupon")
retrievable("promotion_codes", "promotion_code")


@route("POST coupons", "CouponCreate", f"{TERMS} applies_to id name metadata")
def create(tx: Transaction, params: Json) -> Json:
    terms = dict.fromkeys(TERMS.split()) | {"duration": "once"} | fields.picked(params, TERMS)
    if ("percent_off" in params) == ("amount_off" in params):
        raise ApiError("Give exactly one of percent_off and amount_off.")
    if "amount_off" in params:
        fields.within(params["amount_off"], 1, 99_999_999, "amount_off")
        terms["currency"] = fields.currency(fields.required(params, "currency"))
    elif not 0 < params["percent_off"] <= 100:
        raise ApiError("Invalid percent_off: must be over 0, up to 100.", param="percent_off")
    if (terms["duration"] == "repeating") != ("duration_in_months" in params):
        message = "A coupon has duration_in_months if, and only if, it is repeating."
        raise ApiError(message, param="duration_in_months")
    fields.within(params.get("duration_in_months", 1), 1, 1200, "duration_in_months")
    for product in params.get("applies_to", {}).get("products", []):
        tx.get("product", product, "applies_to[products]")
    coupon = tx.build(
        "coupon",
        id=fields.unused_id(tx, "coupon", params),
        valid=True,
        times_redeemed=0,
        metadata={},
        _applies_to=params.get("applies_to"),
        # An id can be used again after a deletion. This tells the two coupons apart.
        _life=tx.new_id("life"),
        **terms,
    )
    return tx.add(update(tx, params, coupon))


@route("POST coupons/{coupon}", "CouponUpdate", "name metadata")
def update(tx: Transaction, params: Json, coupon: Json) -> Json:
    fields.at_most(params.get("name", ""), LONGEST_NAME, "name")
    return fields.assign(coupon, params, "name")


@route("DELETE coupons/{coupon}", "CouponDelete")
def delete(tx: Transaction, params: Json, coupon: Json) -> Json:
    for code in tx.find("promotion_code", _coupon=coupon["id"]):
        code["active"] = False
    tx.emit("coupon.deleted", coupon | {"valid": False})
    tx.remove(coupon)
    return stub(coupon)


@route("GET promotion_codes", "PromotionCodeList", f"{PAGING} active code coupon")
def list_codes(tx: Transaction, params: Json) -> Json:
    filters = fields.picked(params, "active coupon:_coupon")
    if "code" in params:
        filters["_code"] = params["code"].casefold()
    return page(tx, params, "promotion_codes", "promotion_code", **filters)


@route(
    "POST promotion_codes", "PromotionCodeCreate", "promotion active code max_redemptions metadata"
)
def create_code(tx: Transaction, params: Json) -> Json:
    coupon = tx.get("coupon", fields.required(params["promotion"], "coupon"), "promotion[coupon]")
    id = tx.new_id("promo")
    code = params.get("code", id[-8:].upper())
    if tx.find("promotion_code", _code=code.casefold(), active=True):
        raise ApiError(f"An active promotion code with `code: {code}` already exists.")
    return tx.create(
        "promotion_code",
        id=id,
        code=code,
        active=params.get("active", True),
        promotion=params["promotion"],
        max_redemptions=params.get("max_redemptions"),
        times_redeemed=0,
        restrictions={"first_time_transaction": False},
        metadata=fields.metadata(params),
        _code=code.casefold(),
        _coupon=coupon["id"],
    )


@route("POST promotion_codes/{promotion_code}", "PromotionCodeUpdate", "active metadata")
def update_code(tx: Transaction, params: Json, code: Json) -> Json:
    return fields.assign(code, params, "active")
