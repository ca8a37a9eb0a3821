"""Products and prices."""

from sandbox.api import fields
from sandbox.api.lists import PAGING, page
from sandbox.api.routing import retrievable, route
from sandbox.errors import ApiError
from sandbox.kinds import Json
from sandbox.transaction import Transaction

PRODUCT = "active description name statement_descriptor tax_code unit_label url"
PRICE = "active lookup_key nickname"
PRICE_EDITS = f"{PRICE} metadata currency_options tax_behavior transfer_lookup_key"
LARGEST_AMOUNT = 99_999_999
MOST_INTERVALS = {"day": 1095, "week": 156, "month": 36, "year": 3}

retrievable("products", "product")
retrievable("prices", "price")


@route("GET products", "ProductList", f"{PAGING} active ids")
def list_products(tx: Transaction, params: Json) -> Json:
    return page(tx, params, "products", "product", **fields.picked(params, "active ids:id"))


@route("POST products", "ProductCreate", f"{PRODUCT} id metadata")
def create_product(tx: Transaction, params: Json) -> Json:
    product = tx.build(
        "product",
        id=fields.unused_id(tx, "product", params),
        active=True,
        images=[],
        marketing_features=[],
        metadata={},
        tax_code=None,
        type="service",
        updated=tx.now,
    )
    return tx.add(fields.assign(product, params, PRODUCT))


@route("POST products/{product}", "ProductUpdate", f"{PRODUCT} default_price metadata")
def update_product(tx: Transaction, params: Json, product: Json) -> Json:
    if params.get("default_price"):
        tx.get("price", params["default_price"], "default_price")
    product["updated"] = tx.now
    return fields.assign(product, params, f"{PRODUCT} default_price")


@route("GET prices", "PriceList", f"{PAGING} active currency lookup_keys product type")
def list_prices(tx: Transaction, params: Json) -> Json:
    filters = fields.picked(params, "active currency lookup_keys:lookup_key product type")
    return page(tx, params, "prices", "price", **filters)


@route(
    "POST prices",
    "PriceCreate",
    f"{PRICE_EDITS} currency unit_amount product product_data recurring.interval"
    " recurring.interval_count",
)
def create_price(tx: Transaction, params: Json) -> Json:
    if "product_data" in params:
        product = create_product(tx, params["product_data"])
    else:
        product = tx.get("product", fields.required(params, "product"), "product")
    recurring = params.get("recurring")
    if recurring:
        recurring = {"interval_count": 1, "usage_type": "licensed"} | recurring
        most = MOST_INTERVALS[recurring["interval"]]
        fields.within(recurring["interval_count"], 1, most, "recurring[interval_count]")
    currency = fields.currency(params["currency"])
    option = _option({}, params)
    price = tx.build(
        "price",
        active=True,
        billing_scheme="per_unit",
        currency=currency,
        product=product["id"],
        recurring=recurring,
        type="recurring" if recurring else "one_time",
        lookup_key=None,
        metadata={},
        _currency_options={currency: option},
    )
    return tx.add(update_price(tx, params, price))


@route("POST prices/{price}", "PriceUpdate", PRICE_EDITS)
def update_price(tx: Transaction, params: Json, price: Json) -> Json:
    if key := params.get("lookup_key"):
        _free_lookup_key(tx, key, price, params.get("transfer_lookup_key", False))
    options, own = price["_currency_options"], price["currency"]
    for code, given in (params.get("currency_options") or {}).items():
        currency = fields.currency(code)
        if currency == own:
            message = f"`currency_options` cannot hold the price's own currency, {own}."
            raise ApiError(message, param="currency_options")
        options[currency] = _option(options.get(currency, {}), given)
    options[own] = _option(options[own], params)
    price |= options[own]
    return fields.assign(price, params, PRICE)


def _option(current: Json, given: Json) -> Json:
    option = {"tax_behavior": "unspecified"} | current
    settled = option["tax_behavior"]
    option |= fields.picked(given, "unit_amount tax_behavior")
    if settled not in ("unspecified", option["tax_behavior"]):
        raise ApiError("A price's `tax_behavior` cannot change once set.", param="tax_behavior")
    amount = fields.within(fields.required(option, "unit_amount"), 0, LARGEST_AMOUNT, "unit_amount")
    return option | {"unit_amount_decimal": str(amount)}


def _free_lookup_key(tx: Transaction, key: str, price: Json, transfer: bool) -> None:
    for holder in tx.find("price", lookup_key=key):
        if holder is not price and not transfer:
            message = f"A price (`{holder['id']}`) already uses that lookup key."
            raise ApiError(message, param="lookup_key")
        holder["lookup_key"] = None
