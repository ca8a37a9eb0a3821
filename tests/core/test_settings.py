import pytest

from app.core.errors import Refusal
from app.core.settings import settings


@pytest.mark.parametrize(
    ("name", "value", "named"),
    [
        ("MUNCHABLE_PERCENT_PER_PRODUCT", "two", "MUNCHABLE_PERCENT_PER_PRODUCT"),
        ("RATELIMIT_ENABLED", "perhaps", "RATELIMIT_ENABLED"),
        ("MUNCHABLE_DEFAULT_CURRENCY", "BRL", "MUNCHABLE_DEFAULT_CURRENCY"),
        ("MUNCHABLE_REFERRAL_GIVE_UP_DAYS", "16", "MUNCHABLE_REFERRAL_GIVE_UP_DAYS"),
        ("MUNCHABLE_PRICES", "GBP=1000", "prices"),
    ],
)
def test_a_bad_setting_is_refused_by_name(configure, name, value, named):
    configure(**{name: value})
    with pytest.raises(Refusal, match=named):
        settings()
