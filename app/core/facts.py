"""Single values that belong to this installation. Callers commit."""

import secrets

from sqlalchemy import select

from app.core.database import db, insert
from app.core.models import Fact

# Marks our customers at Stripe, where another installation may have some too.
INSTALLATION = "installation"


def read(name: str) -> str | None:
    return db.session.scalar(select(Fact.value).where(Fact.name == name))


def write(name: str, value: str) -> None:
    statement = insert(Fact).values(name=name, value=value)
    db.session.execute(
        statement.on_conflict_do_update(index_elements=["name"], set_={"value": value})
    )


def random_once(name: str) -> str:
    """A random value that is made on first use and never changes."""
    if (value := read(name)) is not None:
        return value
    statement = insert(Fact).values(name=name, value=secrets.token_hex(16))
    db.session.execute(statement.on_conflict_do_nothing())
    return random_once(name)
