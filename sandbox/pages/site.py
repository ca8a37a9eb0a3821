"""Answering a browser. A form posts to its own page, which shows a refusal or moves on."""

from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import parse_qsl

from sandbox.account import Account
from sandbox.errors import ApiError
from sandbox.kinds import Json
from sandbox.messages import Reply, Request
from sandbox.pages import html, views
from sandbox.transaction import Transaction


class Page(NamedTuple):
    kind: str
    show: Callable[[Transaction, Json], Json]
    # Gives the address to go to next.
    submit: Callable[[Transaction, Json, dict[str, str]], str]


PAGES = {
    "checkout": Page("checkout.session", views.show_checkout, views.submit_checkout),
    "invoice": Page("invoice", views.show_invoice, views.submit_invoice),
    "portal": Page("billing_portal.session", views.show_portal, views.submit_portal),
}


def answer(account: Account, request: Request) -> Reply:
    if request.path == "/style.css":
        return html.stylesheet()
    name, _, id = request.path[1:].partition("/")
    if name not in PAGES:
        return html.page("notice", 404, error="There is no such page.")
    page, status, context = PAGES[name], 200, {}
    if request.method == "POST":
        try:
            with account.transaction(base=request.base) as tx:
                obj = tx.follow(tx.get(page.kind, id))
                return Reply(303, b"", {"Location": page.submit(tx, obj, _form(request))})
        except ApiError as error:
            status, context = error.status, {"error": str(error)}
    try:
        with account.transaction(write=False, base=request.base) as tx:
            shown = page.show(tx, tx.follow(tx.get(page.kind, id)))
    except ApiError as error:
        return html.page("notice", error.status, error=str(error))
    return html.page(name, status, **shown, **context)


def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl(request.form))
