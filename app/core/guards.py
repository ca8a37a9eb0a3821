"""The checks on every request and the headers on every answer."""

import re
from collections.abc import Callable
from typing import TypeVar

from flask import Flask, Response, current_app, request
from flask_wtf.csrf import CSRFProtect

from app.core.errors import Refusal

View = TypeVar("View", bound=Callable[..., object])

POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob:; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'; form-action 'self' {stripe}"
)
STRIPE_PAGES = "https://checkout.stripe.com https://billing.stripe.com"
JSON_NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")

csrf = CSRFProtect()


def without_csrf(view: View) -> View:
    """Mark a view that no cookie can authorise."""
    view.without_csrf = True  # type: ignore[attr-defined]
    return view


def init_guards(app: Flask) -> None:
    # A token lasts as long as its session: an hour is shorter than a shopping trip.
    app.config.update(WTF_CSRF_CHECK_DEFAULT=False, WTF_CSRF_TIME_LIMIT=None)
    # A form that was open while the key was rotated still works. The last key signs.
    app.config["WTF_CSRF_SECRET_KEY"] = [*app.config["SECRET_KEY_FALLBACKS"], app.secret_key]
    app.config.setdefault("STRIPE_PAGES", STRIPE_PAGES)
    csrf.init_app(app)
    app.before_request(_check_request)

    headers = [
        ("X-Content-Type-Options", "nosniff"),
        ("Referrer-Policy", "same-origin"),
        ("Permissions-Policy", "camera=(self), microphone=(), geolocation=()"),
    ]
    if app.config["SESSION_COOKIE_SECURE"]:
        headers.append(("Strict-Transport-Security", "max-age=31536000"))

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.extend(headers)
        policy = POLICY.format(stripe=app.config["STRIPE_PAGES"])
        response.headers.add("Content-Security-Policy", policy)
        # Pages hold verdicts, so nothing is kept unless its route says that it may be.
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _check_request() -> None:
    if b"%00" in request.query_string or "\0" in request.path:
        raise _nul()
    if request.method in ("GET", "HEAD", "OPTIONS") or request.endpoint is None:
        return
    if hasattr(current_app.view_functions[request.endpoint], "without_csrf"):
        return
    # The API reads JSON whatever the content type says, so its bytes must outlive form parsing.
    if request.mimetype != "multipart/form-data" and JSON_NUL.search(request.get_data()):
        raise _nul()
    if any("\0" in value for values in request.form.listvalues() for value in values):
        raise _nul()
    if not _is_program():
        csrf.protect()


def _is_program() -> bool:
    """Another site can make a browser send its cookie, but never an Authorization header."""
    if not request.path.startswith("/api/"):
        return False
    bearer = request.authorization is not None and request.authorization.type == "bearer"
    return bearer or not request.cookies


def _nul() -> Refusal:
    return Refusal("invalid_request", "The request holds a NUL character.", 400)
