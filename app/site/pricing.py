"""What the price slider shows: the bill for each number of products added in a month."""

from dataclasses import dataclass

from app.billing.prices import format_money, price, saving
from app.core.settings import settings
from app.rewards.decisions import terms_for


@dataclass(frozen=True)
class Quote:
    effort: str
    bill: str


def quotes(currency: str) -> list[Quote]:
    """From no products up to a free month. The script picks from these and works nothing out."""
    return [_quote(count, currency) for count in range(settings().products_for_free_month + 1)]


def _quote(products: int, currency: str) -> Quote:
    amount = price(currency)
    terms = terms_for(products * settings().percent_per_product, amount, currency)
    left = amount - saving(terms.coupon, currency)
    return Quote(
        effort=f"{products} product{'' if products == 1 else 's'} · {terms.percent}% off",
        bill=format_money(left, currency) if left else "Free",
    )
