"""What a month costs, in integer minor units, and how an amount is written."""

from decimal import Decimal
from functools import lru_cache

from babel.numbers import format_currency

from app.core.settings import settings

# Both tables are Stripe's. Display data such as Babel's disagrees with it about decimals.
ZERO_DECIMAL = {"JPY", "KRW", "CLP", "VND"}
MINIMUM_CHARGE = {
    "GBP": 30,
    "PLN": 200,
    "RON": 200,
    "DKK": 250,
    "SEK": 300,
    "NOK": 300,
    "HKD": 400,
    "MXN": 1000,
    "CZK": 1500,
    "HUF": 17500,
}
USUAL_MINIMUM_CHARGE = 50


def price(currency: str) -> int:
    return settings().prices[currency]


def percent_of(amount: int, percent: int) -> int:
    return (amount * percent + 50) // 100


def saving(percent: int, currency: str) -> int:
    """What a percent is worth against one month."""
    return percent_of(price(currency), percent)


def is_too_small_to_charge(amount: int, currency: str) -> bool:
    return 0 < amount < MINIMUM_CHARGE.get(currency, USUAL_MINIMUM_CHARGE)


@lru_cache(maxsize=4096)
def format_money(minor: int, currency: str) -> str:
    """As a shop would write it: 60p, £9.40, £10."""
    if currency == "GBP" and 0 < minor < 100:
        return f"{minor}p"
    amount = Decimal(minor).scaleb(0 if currency in ZERO_DECIMAL else -2)
    pattern = "¤#,##0" if amount == amount.to_integral() else "¤#,##0.00"
    written = format_currency(amount, currency, pattern, locale="en_GB", currency_digits=False)
    return written.replace(currency, f"{currency}\N{NO-BREAK SPACE}")
