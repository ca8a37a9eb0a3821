"""Which currency someone sees and pays in, and where they seem to be."""

import iptocc
from babel.numbers import get_territory_currencies
from flask import request, session
from sqlalchemy import select, update

from app.accounts.caller import current_caller
from app.accounts.models import User
from app.billing.models import Subscription
from app.core.database import db
from app.core.errors import Refusal
from app.core.settings import settings

EU = frozenset({
    "AT", "BE", "BG", "CY", "CZ", "DE", "DK", "EE", "ES", "FI", "FR", "GR", "HR", "HU",
    "IE", "IT", "LT", "LU", "LV", "MT", "NL", "PL", "PT", "RO", "SE", "SI", "SK",
})  # fmt: skip


def parse_currency(typed: str) -> str:
    currency = typed.strip().upper()
    if currency not in settings().prices:
        offered = ", ".join(settings().prices)
        raise Refusal("unknown_currency", f"We have no price in that currency. Try {offered}.")
    return currency


def currency_of(user_id: int) -> str:
    """For e-mails and jobs, which have no request to go by."""
    return _stored_currency(user_id) or settings().default_currency


def current_currency() -> str:
    """The subscription's currency, else the visitor's choice, else their country's."""
    user_id = current_caller().user_id
    asked = request.args.get("currency", "").strip().upper()
    if asked in settings().prices:
        choose_currency(asked)
    return (
        (user_id and _stored_currency(user_id))
        or session.get("currency")
        or _currency_in(current_country())
    )


def choose_currency(currency: str) -> None:
    if user_id := current_caller().user_id:
        db.session.execute(update(User).where(User.id == user_id).values(currency=currency))
        db.session.commit()
    else:
        session["currency"] = currency


def keep_visitors_currency(user_id: int) -> None:
    """At sign-up, so that e-mails name the money that the pages did."""
    currency = session.get("currency") or _currency_in(current_country())
    db.session.execute(update(User).where(User.id == user_id).values(currency=currency))


def current_country() -> str | None:
    """By the proxy's header, else the address, else the region of the preferred language."""
    header = settings().country_header
    language, _, region = (request.accept_languages.best or "").rpartition("-")
    guesses = (
        request.headers.get(header) if header else None,
        iptocc.country_code(request.remote_addr or ""),
        # Browsers all over the world ship as en-US, so that one says nothing about the country.
        region if language and region.upper() != "US" else None,
    )
    return next((guess.upper() for guess in guesses if guess and len(guess) == 2), None)


def _stored_currency(user_id: int) -> str | None:
    billed = select(Subscription.currency).where(
        Subscription.user_id == user_id, ~Subscription.ended
    )
    query = select(billed.limit(1).scalar_subquery(), User.currency).where(User.id == user_id)
    return next(
        (code for code in db.session.execute(query).one() if code in settings().prices), None
    )


def _currency_in(country: str | None) -> str:
    local = get_territory_currencies(country) if country else []
    candidates = [*local, "EUR"] if country in EU else local
    return next((c for c in candidates if c in settings().prices), settings().default_currency)
