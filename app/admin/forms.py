"""What every action's form shares."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import flash, request

from app.accounts.caller import require_user
from app.admin.actions import logged

ID = "int(max=2147483647)"


def page_asked_for(default: str) -> str:
    """Where `?next=` says to go afterwards, provided that it is in the console."""
    wanted = request.args.get("next", "")
    return wanted if wanted.startswith("/admin/") and wanted.isprintable() else default


@contextmanager
def acting(name: str, subject: str, *, user_id: int | None = None) -> Iterator[str]:
    """Do something as the operator who is signed in, for the reason in their form."""
    typed = request.form.get("reason", "")
    with logged(require_user(), name, subject, typed, user_id=user_id) as reason:
        yield reason
    flash(f"{name} {subject}.", "success")
