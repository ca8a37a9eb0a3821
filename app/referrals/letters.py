from typing import Any

from app.accounts.users import notify
from app.billing.currency import currency_of
from app.rewards.outlook import outlook


def announce(user_id: int, origin: str, template: str, **context: Any) -> None:
    """Tell a user of a reward just granted, once, and name the bill that it comes off."""
    coming = outlook(user_id)
    notify(
        user_id,
        template,
        once_key=origin,
        currency=currency_of(user_id),
        bill_date=coming.bill_date_for(origin),
        subscribed=coming.subscription is not None,
        **context,
    )
