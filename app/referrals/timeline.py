"""When a referral may be checked. Days are UTC calendar days, and the payment's is day 0."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta


@dataclass(frozen=True)
class Window:
    first_day: date
    last_day: date

    def __contains__(self, day: date) -> bool:
        return self.first_day <= day <= self.last_day


def window_after(paid_at: datetime, first_check_days: int, give_up_days: int) -> Window:
    """The day of giving up is not in the window: nothing is rewarded on it."""
    day_0 = paid_at.date()
    return Window(day_0 + timedelta(first_check_days), day_0 + timedelta(give_up_days - 1))
