"""Templates. Their libraries load with the first page, since most runs never show one."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sandbox.billing.money import in_major_units
from sandbox.messages import Reply

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).parent / "templates"
HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def page(name: str, status: int, /, **context: Any) -> Reply:
    text = _environment().get_template(f"{name}.html").render(context)
    return Reply(status, text.encode(), HEADERS)


def stylesheet() -> Reply:
    return Reply(200, (TEMPLATES / "style.css").read_bytes(), {"Content-Type": "text/css"})


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)
    environment.filters.update(money=_money, day=_day)
    return environment


def _money(amount: int, currency: str) -> str:
    from babel.numbers import format_currency

    return format_currency(in_major_units(amount, currency), currency.upper(), locale="en_GB")


def _day(time: int) -> str:
    date = datetime.fromtimestamp(time, UTC)
    return f"{date.day} {date:%B %Y}"
