"""Periods, discounts, tax and minimum charges: arithmetic alone, in minor units."""

import math
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from sandbox.kinds import Json

VAT_PERCENT = 20
HALF = Fraction(1, 2)

INTERVALS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}

# Stripe's own, which differ from ISO's: it sends ISK and UGX with two.
DECIMALS = {
    **dict.fromkeys(("bif", "clp", "djf", "gnf", "jpy", "kmf", "krw", "mga"), 0),
    **dict.fromkeys(("pyg", "rwf", "vnd", "vuv", "xaf", "xof", "xpf"), 0),
    **dict.fromkeys(("bhd", "jod", "kwd", "omr", "tnd"), 3),
}

USUAL_MINIMUM = 50
MINIMUMS = {
    "gbp": 30,
    **dict.fromkeys(("pln", "ron", "aed", "myr"), 200),
    "dkk": 250,
    **dict.fromkeys(("sek", "nok"), 300),
    "hkd": 400,
    **dict.fromkeys(("mxn", "thb"), 1000),
    "czk": 1500,
    "huf": 17500,
}


class Totals(NamedTuple):
    discounts: list[int]
    tax: int
    total: int


def in_major_units(amount: int, currency: str) -> Decimal:
    return Decimal(amount).scaleb(-DECIMALS.get(currency, 2))


def below_minimum(amount: int, currency: str) -> bool:
    return 0 < amount < MINIMUMS.get(currency, USUAL_MINIMUM)


def totals(
    discountable: int, prorated: int, coupons: list[Json], tax_behavior: str | None, half_up: bool
) -> Totals:
    """Each coupon works on what the one before it left, and tax comes last."""
    left, discounts = discountable, []
    for coupon in coupons:
        if coupon["percent_off"]:
            exact = left * Fraction(str(coupon["percent_off"])) / 100
            off = math.floor(exact + HALF) if half_up else math.ceil(exact - HALF)
        else:
            off = min(left, coupon["amount_off"])
        discounts.append(off)
        left -= off
    net = left + prorated
    if tax_behavior is None:
        return Totals(discounts, 0, net)
    if tax_behavior == "inclusive":
        return Totals(discounts, share(net, VAT_PERCENT, 100 + VAT_PERCENT), net)
    tax = share(net, VAT_PERCENT, 100)
    return Totals(discounts, tax, net + tax)


def share(amount: int, part: int, whole: int) -> int:
    return math.floor(Fraction(amount * part, whole) + HALF)


def after(start: int, interval: str, count: int) -> int:
    """So many intervals on. A month that lacks the day ends on its last."""
    return int((datetime.fromtimestamp(start, UTC) + INTERVALS[interval] * count).timestamp())
