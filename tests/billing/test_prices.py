import pytest

from app.billing import coupons
from app.billing.currency import current_currency
from app.billing.prices import format_money, saving
from app.core.settings import settings


@pytest.mark.parametrize(
    ("minor", "currency", "written"),
    [
        (60, "GBP", "60p"),
        (940, "GBP", "£9.40"),
        (1000, "GBP", "£10"),
        (0, "GBP", "£0"),
        (24, "EUR", "€0.24"),
        (1300, "USD", "US$13"),
        (12900, "SEK", "SEK\N{NO-BREAK SPACE}129"),
        (1900, "JPY", "JP¥1,900"),
    ],
)
def test_money_is_written_as_a_shop_would(minor, currency, written):
    assert format_money(minor, currency) == written


def test_every_whole_percent_of_every_price_is_exact():
    for currency, price in settings().prices.items():
        assert all(saving(percent, currency) * 100 == price * percent for percent in range(101))


@pytest.mark.parametrize("percent", [0, 101, -2, 2.5, 34.0, True, "34"])
def test_a_coupon_is_a_whole_percent_from_1_to_100(percent):
    with pytest.raises(ValueError, match="whole percent"):
        coupons.coupon_id(percent)


@pytest.mark.parametrize(
    ("path", "language", "currency"),
    [
        ("/", "", "GBP"),
        ("/", "de-DE,de;q=0.9", "EUR"),
        ("/", "en-AU", "AUD"),
        ("/", "cs-CZ", "EUR"),
        ("/", "pt-BR", "GBP"),
        ("/", "fr", "GBP"),
        ("/", "es-419", "GBP"),
        ("/", "*", "GBP"),
        ("/?currency=jpy", "de-DE", "JPY"),
        ("/?currency=XXX", "de-CH", "CHF"),
    ],
)
def test_currency_is_the_choice_then_the_country_then_pounds(app, path, language, currency):
    with app.app_context(), app.test_request_context(path, headers={"Accept-Language": language}):
        assert current_currency() == currency


def test_a_country_header_counts_only_when_the_operator_names_it(app, configure):
    def seen():
        with app.app_context(), app.test_request_context(headers={"CF-IPCountry": "se"}):
            return current_currency()

    assert seen() == "GBP"
    configure(MUNCHABLE_COUNTRY_HEADER="CF-IPCountry")
    assert seen() == "SEK"


def test_a_subscriber_sees_the_currency_that_they_pay_in(app, buyer, bearer):
    buyer.subscribe(currency="PLN")
    headers = bearer(buyer.user)
    with app.app_context(), app.test_request_context("/api/x?currency=USD", headers=headers):
        assert current_currency() == "PLN"
