"""Every setting and every figure of the product, read once from the environment."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from app.core.errors import Refusal

PREFIX = "MUNCHABLE_"

Percent = Annotated[int, Field(ge=1, le=100)]
CommaSeparated = BeforeValidator(
    lambda value: value.replace(",", " ").split() if isinstance(value, str) else value
)


class Settings(BaseSettings):
    """A field is set by its name in capitals after `MUNCHABLE_`, unless it names an alias."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    # Where things are
    home: Path = Field(default_factory=lambda: Path.home() / ".munchable")
    base_url: str = ""
    database_url: str = Field("", alias="DATABASE_URL")
    redis_url: str = Field("", alias="REDIS_URL")
    smtp_url: str = Field("", alias="SMTP_URL")
    mail_from: str = "Munchable <hello@localhost>"

    # Secrets
    secret_key: str = Field("", alias="SECRET_KEY")
    secret_key_fallbacks: Annotated[list[str], NoDecode, CommaSeparated] = Field(
        [], alias="SECRET_KEY_FALLBACKS"
    )
    stripe_secret_key: str = Field("", alias="STRIPE_SECRET_KEY")
    stripe_webhook_secret: str = Field("", alias="STRIPE_WEBHOOK_SECRET")
    metrics_token: str = ""

    # Serving
    ratelimit_enabled: bool = Field(True, alias="RATELIMIT_ENABLED")
    trusted_proxies: int = Field(0, ge=0)
    country_header: str = ""
    stripe_api_base: str = "https://api.stripe.com"
    stripe_requests_per_second: PositiveInt = 20
    lease_seconds: PositiveInt = 300
    overdue_minutes: PositiveInt = 30
    console_hours: PositiveInt = 8

    # Reading labels
    ocr_engine: Literal["pp-ocr", "tesseract"] | None = None
    ocr_models: Path | None = None
    ocr_slots: PositiveInt = 2

    # Capturing
    receipt_minutes: PositiveInt = 30
    daily_earning_limit: PositiveInt = 25
    barcodes_per_label: PositiveInt = 2
    reports_to_suspend: PositiveInt = 2

    # Settling
    percent_per_product: Percent = 2
    settlement_day: int = Field(8, ge=1, le=28)
    settlement_hour: int = Field(4, ge=0, le=23)
    large_month_products: PositiveInt = 25

    # Referrals
    sponsor_percent: Percent = 50
    referee_percent: Percent = 25
    referral_first_check_days: PositiveInt = 16
    referral_give_up_days: PositiveInt = 46
    referral_check_hour: int = Field(5, ge=0, le=23)
    referrals_without_fingerprint: int = Field(3, ge=0)
    voucher_tiers: Annotated[list[PositiveInt], NoDecode, CommaSeparated] = [3, 10, 25]

    # Premium
    household_size: PositiveInt = 8
    avoid_list_size: PositiveInt = 50
    saved_products: PositiveInt = 200
    alternatives_checked: PositiveInt = 60
    alternatives_shown: PositiveInt = 8

    # The monthly price in minor units, tax included. Each is authored; none is converted.
    prices: dict[str, PositiveInt] = {
        "GBP": 1000,
        "EUR": 1200,
        "USD": 1300,
        "CAD": 1800,
        "AUD": 2000,
        "NZD": 2200,
        "CHF": 1100,
        "SEK": 12900,
        "NOK": 13900,
        "DKK": 8900,
        "PLN": 4900,
        "JPY": 1900,
    }
    default_currency: str = "GBP"
    charge_notice_days: PositiveInt = 7

    @model_validator(mode="after")
    def _figures_agree(self) -> Self:
        if self.default_currency not in self.prices:
            raise ValueError(f"{PREFIX}PRICES has no price in {PREFIX}DEFAULT_CURRENCY")
        if self.referral_give_up_days <= self.referral_first_check_days:
            raise ValueError(f"{PREFIX}REFERRAL_GIVE_UP_DAYS must come after the first check")
        return self

    @property
    def products_for_free_month(self) -> int:
        return -(-100 // self.percent_per_product)

    @property
    def has_live_stripe_key(self) -> bool:
        return "_live_" in self.stripe_secret_key

    @property
    def is_production(self) -> bool:
        """Whether a command is meant for production, and not for the local data folder."""
        servers = (self.database_url, self.redis_url, self.stripe_secret_key)
        return self.has_live_stripe_key or all(servers)

    @property
    def missing_for_production(self) -> list[str]:
        """The variables that production needs and does not have."""
        needed = {
            "DATABASE_URL": self.database_url,
            "REDIS_URL": self.redis_url,
            "SECRET_KEY": self.secret_key,
            "STRIPE_SECRET_KEY": self.stripe_secret_key,
            "STRIPE_WEBHOOK_SECRET": self.stripe_webhook_secret,
        }
        # Real customers need mail, and mail needs an address for its links.
        if self.has_live_stripe_key:
            needed["SMTP_URL"] = self.smtp_url
        if self.has_live_stripe_key or self.smtp_url:
            needed["MUNCHABLE_BASE_URL"] = self.base_url
        return [name for name, value in needed.items() if not value]


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        problems = (": ".join([*map(_variable, e["loc"][:1]), e["msg"]]) for e in invalid.errors())
        raise Refusal("bad_setting", "; ".join(problems), 500) from None
    except SettingsError as unparsed:
        raise Refusal("bad_setting", f"A setting is not JSON: {unparsed}", 500) from None


def _variable(field: str | int) -> str:
    name = str(field)
    return name if name.isupper() else PREFIX + name.upper()
