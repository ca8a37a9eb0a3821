"""One way to say no: JSON for the API, a fragment for htmx, and a page for the rest."""

import logging

from flask import Flask, jsonify, make_response, render_template, request, url_for
from flask_wtf.csrf import CSRFError
from sqlalchemy.exc import OperationalError
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from app.core.database import db
from app.core.errors import Refusal
from app.core.web import go_to, is_api, is_htmx

MESSAGES = {
    404: "There is nothing at this address.",
    413: "That is too large. A photo can be up to 20 MB.",
    500: "Something went wrong on our side. Try again in a moment.",
}

log = logging.getLogger(__name__)


def init_error_pages(app: Flask) -> None:
    app.register_error_handler(Refusal, refused)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(CSRFError, _stale_page)
    app.register_error_handler(OperationalError, _database_down)


def refused(refusal: Refusal) -> Response:
    db.session.rollback()
    if is_api():
        response: Response = jsonify(error=refusal.error, message=refusal.message)
    elif refusal.status == 401:
        back = request.full_path.rstrip("?") if request.method == "GET" and not is_htmx() else None
        return go_to(url_for("security.login", next=back))
    else:
        template = "_error.html" if is_htmx() else "error.html"
        response = make_response(render_template(template, refusal=refusal))
    response.status_code = refusal.status
    if refusal.status in (429, 503):
        response.headers["Retry-After"] = "60" if refusal.status == 429 else "2"
    return response


def _http_error(error: HTTPException) -> Response:
    status = error.code or 500
    word = error.name.lower().replace(" ", "_")
    message = MESSAGES.get(status) or error.description or error.name
    if request.url_rule is None and status == 400:
        # The host name was refused, so no page with links can be drawn.
        return Response(message, status, mimetype="text/plain")
    return refused(Refusal(word, message, status))


def _stale_page(_error: CSRFError) -> Response:
    return refused(Refusal("csrf", "This page has expired. Reload it and try again.", 400))


def _database_down(error: OperationalError) -> Response:
    log.error("The database is unavailable: %s", error.orig)
    db.session.rollback()
    message = "Munchable is briefly unavailable. Try again in a moment."
    # A page's frame asks the database who is signed in, so this answer goes without one.
    response = jsonify(error="unavailable", message=message) if is_api() else Response(message)
    response.status_code = 503
    return response
