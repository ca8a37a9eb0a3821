"""What every route shares: reading a request, and answering a page, a fragment or the API."""

from collections.abc import Callable
from contextlib import closing
from io import BytesIO
from typing import IO, Any, TypeVar
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, Response, current_app, has_request_context, redirect, request
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from pydantic import BaseModel, ValidationError
from werkzeug.wrappers import Response as BaseResponse
from werkzeug.wsgi import ClosingIterator

from app.core.errors import Refusal
from app.core.settings import settings

MAX_BODY_BYTES = 1 << 20
# The largest photo, and room for the rest of its form.
MAX_UPLOAD_BYTES = 21 << 20

Body = TypeVar("Body", bound=BaseModel)


class MemoryRequest(Request):
    """Keeps uploads in memory. Werkzeug would spool a large photo to a temporary file."""

    max_form_parts = 100

    @property  # type: ignore[misc]
    def max_content_length(self) -> int:  # type: ignore[override]
        return MAX_UPLOAD_BYTES if self.mimetype == "multipart/form-data" else MAX_BODY_BYTES

    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        return BytesIO()


class Sessions(SecureCookieSessionInterface):
    """Makes no signer for a request with no cookie, which is every request of an API client."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if "HTTP_COOKIE" not in request.environ:
            return SecureCookieSession()
        return super().open_session(app, request)


class App(Flask):
    request_class = MemoryRequest
    session_interface = Sessions()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        """Nothing here streams. Given a list, Granian sends it in one go and on fewer threads."""
        with closing(ClosingIterator(self.wsgi_app(environ, start_response))) as body:
            return list(body)

    def ensure_sync(self, func: Callable[..., Any]) -> Callable[..., Any]:
        """Nothing here is async, and Flask would inspect every hook on every request to see."""
        return func


def is_api() -> bool:
    return request.path.startswith(("/api/", "/webhooks/")) or request.is_json


def is_htmx() -> bool:
    return "HX-Request" in request.headers


def json_body(shape: type[Body]) -> Body:
    """The request's JSON as `shape`. No body at all is an empty object."""
    try:
        return shape.model_validate_json(request.get_data() or b"{}")
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = ".".join(map(str, first["loc"])) or "body"
        status = 400 if first["type"] == "json_invalid" else 422
        raise Refusal("invalid_request", f"{where}: {first['msg']}", status) from None


def go_to(url: str) -> BaseResponse:
    """Send the whole window elsewhere, from a form or from a fragment's request."""
    if is_htmx():
        return Response(status=204, headers={"HX-Redirect": url})
    return redirect(url, 303)


def absolute_url(path: str) -> str:
    """A link for an e-mail or for Stripe, from a request or from a job."""
    seen = request.host_url if has_request_context() else current_app.config["BASE_URL"]
    base: str = settings().base_url or seen
    return base.rstrip("/") + path
