"""Coupons becoming discounts, and discounts reaching invoices."""

from sandbox.billing import money
from sandbox.errors import ApiError, no_such, not_modelled
from sandbox.kinds import Json, public
from sandbox.transaction import Transaction

MOST_DISCOUNTS = 20


def usable_coupon(tx: Transaction, entry: Json, currency: str | None, param: str) -> Json:
    """The coupon that a `{coupon}` or `{promotion_code}` entry stands for."""
    id = entry.get("coupon", "")
    if "promotion_code" in entry:
        code = tx.get("promotion_code", entry["promotion_code"], f"{param}[promotion_code]")
        if not code["active"]:
            raise ApiError("This promotion code cannot be redeemed.", param=param)
        id = code["_coupon"]
    coupon = tx.get("coupon", id, f"{param}[coupon]")
    if not coupon["valid"]:
        raise ApiError(f"Coupon expired: {id}", code="coupon_expired", param=param)
    if coupon.get("_applies_to"):
        raise not_modelled("redeeming a coupon that is limited to some products", param)
    if currency and coupon["currency"] not in (None, currency):
        raise ApiError(f"The coupon {id} is not in {currency}.", param=param)
    return coupon


def _surviving(tx: Transaction, terms: Json) -> Json | None:
    """The coupon that these terms were copied from. If its id was since reused, that is another."""
    coupon = tx.peek("coupon", terms["id"])
    return coupon if coupon and coupon["_life"] == terms["_life"] else None


def standing(tx: Transaction, terms: Json) -> Json:
    return _surviving(tx, terms) or terms | {"valid": False}


def source(tx: Transaction, id: str) -> Json:
    """A discount's `source`, as it is shown now."""
    made_from = tx.load("discount", id)["_coupon"]
    named = tx.switches.discount_names_deleted_coupon or _surviving(tx, made_from)
    return {"type": "coupon", "coupon": made_from["id"] if named else None}


def redeem(
    tx: Transaction, coupon: Json, customer: str, subscription: str | None, code: str | None = None
) -> Json:
    """A new discount, which keeps the coupon's terms whatever becomes of the coupon."""
    _count_use(coupon, "valid")
    if code:
        _count_use(tx.load("promotion_code", code), "active")
    months = coupon["duration_in_months"]
    return tx.add(
        {
            "id": tx.new_id("di"),
            "object": "discount",
            "customer": customer,
            "subscription": subscription,
            "promotion_code": code,
            "source": {"type": "coupon", "coupon": coupon["id"]},
            "start": tx.now,
            "end": money.after(tx.now, "month", months) if months else None,
            "_coupon": dict(coupon),
        }
    )


def resolve(tx: Transaction, entries: list[Json], subscription: Json, kept: list[str]) -> list[str]:
    """The ids for a `discounts` parameter. It may reuse any of `kept`, or the customer's own."""
    if len(entries) > MOST_DISCOUNTS:
        raise ApiError(f"At most {MOST_DISCOUNTS} discounts are allowed.", param="discounts")
    customer = subscription["customer"]
    reusable = kept + of_customer(tx.load("customer", customer))
    found = []
    for index, entry in enumerate(entries):
        param = f"discounts[{index}]"
        if len(entry) != 1:
            raise ApiError("Give one of coupon, discount and promotion_code.", param=param)
        if "discount" not in entry:
            coupon = usable_coupon(tx, entry, subscription["currency"], param)
            code = entry.get("promotion_code")
            found.append(redeem(tx, coupon, customer, subscription["id"], code))
        elif entry["discount"] in reusable:
            found.append(tx.load("discount", entry["discount"]))
        else:
            raise no_such("discount", entry["discount"], f"{param}[discount]")
    if len({discount["source"]["coupon"] for discount in found}) < len(found):
        raise ApiError("The same coupon cannot be applied more than once.", param="discounts")
    return [discount["id"] for discount in found]


def replace(tx: Transaction, subscription: Json, ids: list[str]) -> None:
    for id in subscription["discounts"]:
        if id not in ids:
            tx.emit("customer.discount.deleted", tx.load("discount", id))
    subscription["discounts"] = ids


def give_customer(tx: Transaction, customer: Json, coupon_id: str) -> Json:
    coupon = usable_coupon(tx, {"coupon": coupon_id}, customer["currency"], "discount")
    take_from_customer(tx, customer)
    customer["discount"] = public(redeem(tx, coupon, customer["id"], None))
    return customer


def take_from_customer(tx: Transaction, customer: Json) -> None:
    if customer["discount"]:
        tx.emit("customer.discount.deleted", customer["discount"])
        customer["discount"] = None


def of_customer(customer: Json) -> list[str]:
    return [customer["discount"]["id"]] if customer["discount"] else []


def terms(tx: Transaction, ids: list[str]) -> list[Json]:
    return [tx.load("discount", id)["_coupon"] for id in ids]


def for_invoice(tx: Transaction, subscription: Json) -> list[str]:
    """The subscription's discounts or, only while it has none, the customer's."""
    customer = tx.load("customer", subscription["customer"])
    held = subscription["discounts"] + of_customer(customer)
    ends = {id: tx.load("discount", id)["end"] for id in held}
    _drop(tx, subscription, [id for id, end in ends.items() if end and end <= tx.now])
    ids = subscription["discounts"] or of_customer(customer)
    return list(ids) if tx.switches.invoice_keeps_discount_id else [_copy(tx, id) for id in ids]


def use_up(tx: Transaction, invoice: Json, subscription: Json) -> None:
    _drop(tx, subscription, _once(tx, invoice))


def restore(tx: Transaction, invoice: Json, subscription: Json) -> None:
    held = subscription["discounts"]
    subscription["discounts"] = held + [id for id in _once(tx, invoice) if id not in held]


def _once(tx: Transaction, invoice: Json) -> list[str]:
    """The invoice's once discounts, by the ids that they had before it."""
    shown = [tx.load("discount", id) for id in invoice["discounts"]]
    return [d.get("_original") or d["id"] for d in shown if d["_coupon"]["duration"] == "once"]


def _drop(tx: Transaction, subscription: Json, ids: list[str]) -> None:
    replace(tx, subscription, [id for id in subscription["discounts"] if id not in ids])
    customer = tx.load("customer", subscription["customer"])
    if set(of_customer(customer)) & set(ids):
        take_from_customer(tx, customer)


def _copy(tx: Transaction, original: str) -> str:
    id = tx.new_id("di")
    tx.keep(tx.load("discount", original) | {"id": id, "_original": original}, tx.now)
    return id


def _count_use(obj: Json, usable: str) -> None:
    obj["times_redeemed"] += 1
    if obj["times_redeemed"] == obj["max_redemptions"]:
        obj[usable] = False
