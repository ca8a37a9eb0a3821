"""Calendar months in UTC, written `YYYY-MM` so that they sort as text."""

from datetime import UTC, datetime, timedelta

from app.core.settings import settings


def period_of(moment: datetime) -> str:
    return f"{moment:%Y-%m}"


def start_of(period: str) -> datetime:
    return datetime.strptime(period, "%Y-%m").replace(tzinfo=UTC)


def following(period: str) -> str:
    return period_of(start_of(period) + timedelta(days=31))


def settles_at(period: str) -> datetime:
    day, hour = settings().settlement_day, settings().settlement_hour
    return start_of(following(period)).replace(day=day, hour=hour)


def month_name(period: str) -> str:
    return f"{start_of(period):%B %Y}"
