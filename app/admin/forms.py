"""What every action's form shares."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

from flask import flash, request

from app.accounts.caller import require_user
from app.admin.actions import logged
from app.core.errors import Refusal

ID = "int(max=2147483647)"

Choice = TypeVar("Choice")


def page_asked_for(default: str) -> str:
    """Where `?next=` says to go afterwards, provided that it is in the console."""
    wanted = request.args.get("next", "")
    return wanted if wanted.startswith("/admin/") and wanted.isprintable() else default


def choice(decisions: Mapping[str, Choice]) -> Choice:
    """What the button that was pressed stands for."""
    if (pressed := request.form.get("decision", "")) not in decisions:
        raise Refusal("unknown_decision", f"Choose one of: {', '.join(decisions)}.")
    return decisions[pressed]


@contextmanager
def acting(name: str, subject: str, *, user_id: int | None = None) -> Iterator[str]:
    """Do something as the operator who is signed in, for the reason in their form."""
    typed = request.form.get("reason", "")
    with logged(require_user(), name, subject, typed, user_id=user_id) as reason:
        yield reason
    flash(f"{name} {subject}.", "success")
