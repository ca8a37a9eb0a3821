"""Who is behind a revision or a report, as SQL. Queries that use these outer-join `users`."""

from sqlalchemy import ColumnElement, FromClause, String, and_, cast, func, literal_column, or_

from app.accounts.caller import Caller
from app.accounts.models import User

users = User.__table__

# A suspended account's word stops counting. A deleted one's does not.
is_account = and_(
    users.c.confirmed_at.is_not(None), or_(users.c.active, users.c.deleted_at.is_not(None))
)


def author(rows: FromClause) -> ColumnElement[str]:
    """One name for each person, spelt as `Caller.key` is."""
    return func.coalesce(
        literal_column("'user:'", String) + cast(rows.c.user_id, String),
        literal_column("'device:'", String) + cast(rows.c.device_id, String),
        rows.c.former_account,
    )


def by_account(rows: FromClause) -> ColumnElement[bool]:
    return or_(is_account, rows.c.former_account.is_not(None))


def viewer(caller: Caller) -> str | None:
    return caller.key if caller.known else None
