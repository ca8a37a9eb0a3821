"""The progress card: the caller's month so far, and the bill that it will come off."""

from dataclasses import dataclass
from datetime import datetime

from app.accounts.caller import current_caller
from app.contributions.months import Month, current_month
from app.rewards.outlook import Outlook, outlook


@dataclass(frozen=True, slots=True)
class Progress:
    month: Month
    # None while no bill is coming.
    bill_date: datetime | None
    subscribed: bool


def current_progress(coming: Outlook | None = None) -> Progress | None:
    """A page that has the caller's outlook passes it in."""
    user_id = current_caller().user_id
    if user_id is None:
        return None
    month, coming = current_month(user_id), coming or outlook(user_id)
    bill_date = coming.bill_date_if_granted(month.settles_at)
    return Progress(month, bill_date, subscribed=coming.subscription is not None)
