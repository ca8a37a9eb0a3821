"""Who earns, and how much. Pure decisions over plain values."""

from dataclasses import dataclass
from enum import StrEnum

from app.core.settings import settings


class Reason(StrEnum):
    """Why a contribution earned, or the condition that it failed. API clients see these words."""

    NEW_PRODUCT = "new_product"
    MONTH_ALREADY_FREE = "month_already_free"

    NO_ACCOUNT = "no_account"
    LOW_CONFIDENCE = "low_confidence"
    ALREADY_KNOWN = "already_known"
    ALREADY_CONTRIBUTED = "already_contributed"
    ALREADY_PAID = "already_paid"
    DAILY_LIMIT = "daily_limit"
    SAME_LABEL = "same_label"

    @property
    def earned(self) -> bool:
        return self in (Reason.NEW_PRODUCT, Reason.MONTH_ALREADY_FREE)

    @property
    def message(self) -> str:
        return MESSAGES[self].format(settings=settings())


MESSAGES = {
    Reason.NEW_PRODUCT: "+1 towards your free month",
    Reason.MONTH_ALREADY_FREE: "Thank you. You have already earned a whole free month this month.",
    Reason.NO_ACCOUNT: "Only an account earns money off, so this one did not.",
    Reason.LOW_CONFIDENCE: "We were not sure of this read, so it earns nothing.",
    Reason.ALREADY_KNOWN: "We already had this product, so it earns no money off.",
    Reason.ALREADY_CONTRIBUTED: "You have added this product before, and a product earns once.",
    Reason.ALREADY_PAID: "Someone has been rewarded for this product, and a product earns once.",
    Reason.DAILY_LIMIT: (
        "You have earned {settings.daily_earning_limit} times today, which is the most for one "
        "day. The count starts again at midnight UTC."
    ),
    Reason.SAME_LABEL: (
        "This label has already earned for you under {settings.barcodes_per_label} other "
        "barcodes, which is the most for one label."
    ),
}


@dataclass(frozen=True, slots=True)
class History:
    """What a user and a barcode have been through before this contribution."""

    added_it_before: bool = False
    barcode_paid_for: bool = False
    earned_today: int = 0
    barcodes_with_this_label: int = 0
    products_this_month: int = 0


def decide(
    *, confident: bool, held_servable: bool, repeat: bool, history: History | None
) -> Reason:
    """The first condition that fails, if any does.

    `repeat` means that the caller has saved this very list before. A device has no `history`.
    """
    if history is None:
        return Reason.NO_ACCOUNT
    if not confident:
        return Reason.LOW_CONFIDENCE
    if held_servable:
        return Reason.ALREADY_KNOWN
    if repeat or history.added_it_before:
        return Reason.ALREADY_CONTRIBUTED
    if history.barcode_paid_for:
        return Reason.ALREADY_PAID
    if history.earned_today >= settings().daily_earning_limit:
        return Reason.DAILY_LIMIT
    if history.barcodes_with_this_label >= settings().barcodes_per_label:
        return Reason.SAME_LABEL
    if history.products_this_month >= settings().products_for_free_month:
        return Reason.MONTH_ALREADY_FREE
    return Reason.NEW_PRODUCT


def percent_for(products: int) -> int:
    return min(100, settings().percent_per_product * products)
