"""What a price costs in a currency."""

from sandbox.errors import ApiError, not_modelled
from sandbox.kinds import Json
from sandbox.transaction import Transaction


def for_sale(tx: Transaction, id: str, param: str) -> Json:
    price = tx.get("price", id, param)
    if not price["active"]:
        raise ApiError("The price specified is inactive.", param=param)
    if not price["recurring"]:
        raise ApiError("A subscription needs a recurring price.", param=param)
    return price


def only_item(items: list[Json], param: str) -> Json:
    if len(items) > 1:
        raise not_modelled("a subscription with several items", param)
    return items[0]


def option(price: Json, currency: str) -> Json:
    """The authored `unit_amount` and `tax_behavior`."""
    options: dict[str, Json] = price["_currency_options"]
    if currency not in options:
        raise ApiError(
            f"The price specified only supports {', '.join(options)}. This doesn't match the"
            f" expected currency: {currency}.",
            param="currency",
        )
    return options[currency]


def tax_behavior(price: Json, currency: str, sale: Json) -> str | None:
    """How tax meets this price in a checkout or subscription. None if it collects no tax."""
    if not (sale["managed_payments"]["enabled"] or sale["automatic_tax"]["enabled"]):
        return None
    return "inclusive" if option(price, currency)["tax_behavior"] == "inclusive" else "exclusive"
